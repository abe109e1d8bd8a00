"""Other players with the same system, each on fair shoes of their own.

When stakes follow results, other results would have brought other stakes: most Martingale players
win a little and a few lose everything. Only playing the system again shows that.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from advisor.execution.sources import Source
from advisor.game.rounds import Rounds
from advisor.game.settlement import Integers
from advisor.jobs.backtest.run import Contender, Job
from advisor.jobs.backtest.tally import Tally
from advisor.ledger.bettor import Bettor
from advisor.ledger.layout import STOPS
from advisor.records.dealer import deal
from advisor.strategy.protocol import PlayContext, pricer_for

# The most rounds that each player plays. Over more, staking matters less to the shape of luck.
_HORIZON = 15_000
_FEWEST_PLAYERS, _MOST_PLAYERS = 200, 1000
_ROUNDS_IN_ALL = 400_000  # sets the number of players between those two
_ROUNDS_A_BATCH = 40_000
_FIRST_SHOE = 2**41  # of seed 0; no run reaches this far
# A horizon short of the run's end serves only if this share of players have stopped by then.
_NEARLY_ALL = 0.9


def follows_results(contender: Contender, tally: Tally) -> bool:
    """Whether what it stakes, or when it stops, goes by its wins and losses."""
    traits, has_stopped = contender.strategy.traits, any(tally.counts[str(s)] for s in STOPS[1:])
    has_quit_points = contender.staking.stop_loss or contender.staking.win_goal
    return bool(traits.follows_results or traits.reads_bankroll or has_stopped or has_quit_points)


def other_players(
    job: Job, source: Source, tallies: Sequence[Tally], rounds: int
) -> list[Integers | None]:
    """For each contender, the other players' profits; None where they cannot be had or add nothing.

    Each plays as many trips, shoes and rounds as the contender was dealt.
    """
    profits: list[Integers | None] = [None] * len(tallies)
    is_whole = rounds <= _HORIZON
    chosen = [
        place
        for place, (each, tally) in enumerate(zip(job.contenders, tallies, strict=True))
        if each.strategy.traits.is_blind
        and tally.total("bets")
        and follows_results(each, tally)
        and (is_whole or (tally.counts["trips"] == 1 and tally.moments["rounds"] < _HORIZON))
    ]
    if not chosen:
        return profits
    pattern = _first_rounds(job, source)
    players = min(max(_ROUNDS_IN_ALL // len(pattern), _FEWEST_PLAYERS), _MOST_PLAYERS)
    contenders = [job.contenders[place] for place in chosen]
    accounts = _play(job, contenders, pattern, players)
    for place, (_, staking), ended in zip(chosen, contenders, accounts, strict=True):
        if is_whole or (ended["stopped"] > 0).mean() >= _NEARLY_ALL:
            profits[place] = (ended["bankroll"] - staking.bankroll).reshape(players, -1).sum(axis=1)
    return profits


def _first_rounds(job: Job, source: Source) -> Rounds:
    """The shoes that lie within the horizon. Only their lengths and round numbers matter."""
    if source.recorded is None:
        shoes = int(1.1 * _HORIZON / source.rounds_a_shoe(job.table)) + 1
        source = source.part(source.first, source.first + shoes)
    rounds = source.rounds(job.table)
    return _rows(rounds, slice(_HORIZON), rounds.shoe[:_HORIZON], rounds.number[:_HORIZON])


def _play(
    job: Job, contenders: Sequence[Contender], pattern: Rounds, players: int
) -> list[np.ndarray]:
    """For each contender, the account of each trip of each player."""
    pricer = pricer_for(job.table, [each.strategy for each in contenders], job_rounds=1)
    shoe = pattern.shoe - pattern.shoe[0]
    trip = shoe // (job.trip_shoes or pattern.shoe_count)
    accounts: list[list[np.ndarray]] = [[] for _ in contenders]
    done = played = 0
    for rounds in _fair_rounds(job, pattern, players):
        priced, count = pricer.without_prices(rounds), len(rounds) // len(pattern)
        trips = np.add.outer(np.arange(count) * (trip[-1] + 1), trip).ravel()
        for (strategy, staking), ended in zip(contenders, accounts, strict=True):
            bettor = Bettor(
                strategy.staker(PlayContext(pricer, staking.unit, job.record)), pricer, staking
            )
            ended.append(bettor.play(priced, trips, valued=False).accounts)
            played += int(ended[-1]["rounds"].sum())
        # A player who has stopped costs no time, so only play itself shows how much work is left.
        done += count
        pricer.job_rounds = played * (players - done) // done
    return [np.concatenate(each) for each in accounts]


def _fair_rounds(job: Job, pattern: Rounds, players: int) -> Iterator[Rounds]:
    """Newly dealt rounds for a few players at a time, cut into shoes like those of `pattern`."""
    at_once, first = max(_ROUNDS_A_BATCH // len(pattern), 1), _FIRST_SHOE
    rounds_a_shoe = Source(first, first + 50, 0).rounds_a_shoe(job.table)
    for done in range(0, players, at_once):
        count = min(at_once, players - done)
        shoes = int(1.02 * count * len(pattern) / rounds_a_shoe) + 2
        while len(dealt := deal(job.table, 0, first, shoes)) < count * len(pattern):
            shoes *= 2
        first += shoes
        shoe = np.add.outer(np.arange(count) * pattern.shoe_count, pattern.shoe - pattern.shoe[0])
        yield _rows(dealt, slice(shoe.size), shoe.ravel(), np.tile(pattern.number, count))


def _rows(rounds: Rounds, rows: slice, shoe: Integers, number: Integers) -> Rounds:
    return Rounds(
        shoe,
        number,
        rounds.cards[rows],
        rounds.result[rows],
        rounds.shown_before[:0],
        rounds.shown_card[:0],
    )

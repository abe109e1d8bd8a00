"""Simulate other players of the same system, each on separate fair shoes.

When stakes depend on results, other results would have led to other stakes: most Martingale
players win a little, and a few lose everything. Only replaying the system shows that.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from advisor.arrays import Integers, Records
from advisor.execution.sources import Source
from advisor.game.rounds import Rounds
from advisor.jobs.backtest.result import OtherPlayers
from advisor.jobs.backtest.run import Contender, Job
from advisor.jobs.backtest.tally import Tally
from advisor.ledger.bettor import Bettor
from advisor.ledger.kernel import OUT_OF_ROUNDS, SHORT, STOPS
from advisor.records.dealer import deal
from advisor.strategy.protocol import PlayContext, pricer_for

# The most rounds per player. In longer runs, staking affects the distribution of luck less.
_HORIZON = 15_000
_FEWEST_PLAYERS, _MOST_PLAYERS = 200, 1000
_ROUNDS_IN_ALL = 400_000  # sets the number of players between those two
_ROUNDS_PER_BATCH = 40_000
_FIRST_SHOE = 2**41  # of seed 0; no run reaches this far
# A horizon shorter than the run is used only if this share of players have stopped by then.
_NEARLY_ALL = 0.9


def follows_results(contender: Contender, tally: Tally) -> bool:
    """Whether the contender's stakes, or its stopping, depend on its wins and losses."""
    traits = contender.strategy.traits
    has_stopped = any(tally.counts[str(stop)] for stop in (*STOPS[1:OUT_OF_ROUNDS], "sat_out"))
    has_quit_points = contender.staking.stop_loss or contender.staking.win_goal
    return bool(traits.follows_results or traits.reads_bankroll or has_stopped or has_quit_points)


def other_players(
    job: Job, source: Source, tallies: Sequence[Tally], rounds: int
) -> list[OtherPlayers | None]:
    """The other players for each contender; None where unavailable or not needed.

    Each plays as many trips, shoes and rounds as the contender was dealt.
    """
    found: list[OtherPlayers | None] = [None] * len(tallies)
    is_whole = rounds <= _HORIZON
    chosen = [
        place
        for place, (contender, tally) in enumerate(zip(job.contenders, tallies, strict=True))
        if contender.strategy.traits.is_blind
        and tally.total("bets")
        and follows_results(contender, tally)
        and (is_whole or (tally.counts["trips"] == 1 and tally.moments["rounds"] < _HORIZON))
    ]
    if not chosen:
        return found
    pattern = _first_rounds(job, source)
    players = min(max(_ROUNDS_IN_ALL // len(pattern), _FEWEST_PLAYERS), _MOST_PLAYERS)
    contenders = [job.contenders[place] for place in chosen]
    charted = [tallies[place].curve.points["round"].astype(np.int64) for place in chosen]
    played = _play_others(job, contenders, charted, pattern, players)
    for place, (_, staking), (ended, paths) in zip(chosen, contenders, played, strict=True):
        if is_whole or (ended["stopped"] > 0).mean() >= _NEARLY_ALL:
            found[place] = OtherPlayers(
                profits=(ended["bankroll"] - staking.bankroll).reshape(players, -1).sum(axis=1),
                short=float((ended["stopped"] == SHORT).mean()),
                band=np.percentile(paths, (2.5, 97.5), axis=0) / 100,
            )
    return found


def _first_rounds(job: Job, source: Source) -> Rounds:
    """The shoes that lie within the horizon. Only their lengths and round numbers matter."""
    if source.recorded is None:
        shoes = int(1.1 * _HORIZON / source.rounds_a_shoe(job.table)) + 1
        source = source.part(source.first, source.first + shoes)
    rounds = source.rounds(job.table)
    return _renumbered_rounds(
        rounds, slice(_HORIZON), rounds.shoe[:_HORIZON], rounds.number[:_HORIZON]
    )


def _play_others(
    job: Job,
    contenders: Sequence[Contender],
    charted: Sequence[Integers],
    pattern: Rounds,
    players: int,
) -> list[tuple[np.ndarray, ...]]:
    """For each contender, every trip's account, and each player's profit at `charted` rounds."""
    pricer = pricer_for(job.table, [contender.strategy for contender in contenders], job_rounds=1)
    shoe = pattern.shoe - pattern.shoe[0]
    trip = shoe // (job.trip_shoes or pattern.shoe_count)
    batches: list[list[tuple[Records, Integers]]] = [[] for _ in contenders]
    done = work = 0
    for rounds in _fair_rounds(job, pattern, players):
        priced, count = pricer.without_prices(rounds), len(rounds) // len(pattern)
        trips = np.add.outer(np.arange(count) * (trip[-1] + 1), trip).ravel()
        for (strategy, staking), marks, kept in zip(contenders, charted, batches, strict=True):
            staker = strategy.staker(PlayContext(pricer, staking.unit, job.record))
            played = Bettor(staker, pricer, staking).play(priced, trips, valued=False)
            kept.append((played.accounts, _profits_after(played.rounds.reshape(count, -1), marks)))
            work += int(played.accounts["rounds"].sum())
        # A player who has stopped costs no time, so only play itself shows how much work is left.
        done += count
        pricer.job_rounds = work * (players - done) // done
    return [tuple(map(np.concatenate, zip(*kept, strict=True))) for kept in batches]


def _profits_after(logs: Records, rounds: Integers) -> Integers:
    """By player, the profit after so many rounds played. Those that a trip missed do not count."""
    played_first = np.argsort(logs["age"] == 0, axis=1, kind="stable")[:, : rounds[-1]]
    running = np.take_along_axis(logs["profit"], played_first, axis=1).cumsum(axis=1)
    return np.pad(running, ((0, 0), (1, 0)))[:, rounds]


def _fair_rounds(job: Job, pattern: Rounds, players: int) -> Iterator[Rounds]:
    """Newly dealt rounds for a few players at a time, cut into shoes like those of `pattern`."""
    at_once, first = max(_ROUNDS_PER_BATCH // len(pattern), 1), _FIRST_SHOE
    rounds_a_shoe = Source(first, first + 50, 0).rounds_a_shoe(job.table)
    for done in range(0, players, at_once):
        count = min(at_once, players - done)
        shoes = int(1.02 * count * len(pattern) / rounds_a_shoe) + 2
        while len(dealt := deal(job.table, 0, first, shoes)) < count * len(pattern):
            shoes *= 2
        first += shoes
        shoe = np.add.outer(np.arange(count) * pattern.shoe_count, pattern.shoe - pattern.shoe[0])
        yield _renumbered_rounds(
            dealt, slice(shoe.size), shoe.ravel(), np.tile(pattern.number, count)
        )


def _renumbered_rounds(rounds: Rounds, rows: slice, shoe: Integers, number: Integers) -> Rounds:
    return Rounds(
        shoe,
        number,
        rounds.cards[rows],
        rounds.result[rows],
        rounds.shown_before[:0],
        rounds.shown_card[:0],
    )

"""The decision behind a strategy's verdict. docs/verdicts.md gives it with its error rates."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from advisor.arrays import Integers
from advisor.execution.sources import Source
from advisor.execution.statistics import Moments
from advisor.game.rounds import Rounds
from advisor.jobs.backtest.result import Ruling, Verdict
from advisor.jobs.backtest.run import Contender, Job
from advisor.jobs.backtest.tally import Tally
from advisor.ledger.bettor import Bettor
from advisor.ledger.kernel import OUT_OF_ROUNDS, REASONS, STOPS
from advisor.ledger.luck import ROUNDS, Luck, luck_of
from advisor.ledger.priced import RoundPricer
from advisor.records.dealer import deal
from advisor.strategy.protocol import PlayContext, pricer_for

# --- Simulate other players of the same system, each on separate fair shoes
#
# When stakes depend on results, other results would have led to other stakes: most Martingale
# players win a little, and a few lose everything. Only replaying the system shows that.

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
) -> list[Integers | None]:
    """The other players' profits for each contender; None where unavailable or not needed.

    Each plays as many trips, shoes and rounds as the contender was dealt.
    """
    profits: list[Integers | None] = [None] * len(tallies)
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
        return profits
    pattern = _first_rounds(job, source)
    players = min(max(_ROUNDS_IN_ALL // len(pattern), _FEWEST_PLAYERS), _MOST_PLAYERS)
    contenders = [job.contenders[place] for place in chosen]
    accounts = _play_others(job, contenders, pattern, players)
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
    return _renumbered_rounds(
        rounds, slice(_HORIZON), rounds.shoe[:_HORIZON], rounds.number[:_HORIZON]
    )


def _play_others(
    job: Job, contenders: Sequence[Contender], pattern: Rounds, players: int
) -> list[np.ndarray]:
    """For each contender, the account of each trip of each player."""
    pricer = pricer_for(job.table, [contender.strategy for contender in contenders], job_rounds=1)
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
    return [np.concatenate(batches) for batches in accounts]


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


# --- The decision behind a strategy's verdict. docs/verdicts.md gives it with its error rates.

# The test's nominal false-positive rate. It is below the promised 2.5%, because Student's t is only
# approximate for sums as skewed as these.
_FALSE_EDGE = 0.01
_FEWEST_WITH_A_STAKE = 10  # shoes or trips
# Over this many shoes or trips, every player places much the same mix of stakes.
_LONG_RUN = 1000


def judge(
    contender: Contender,
    tally: Tally,
    pricer: RoundPricer,
    others: Integers | None,
    *,
    is_recorded: bool,
    is_doubtful: bool,
) -> Verdict:
    """Decide a strategy's verdict. `others` are the profits of its simulated players, if any."""
    luck = _luck(contender, tally, pricer, others)
    ruling = _ruling(contender, tally, pricer, luck, is_doubtful)
    moments, rebate = tally.moments, tally.counts["loss_rebate"]
    edge = moments.ratio("worth", "shoes", 1 / contender.staking.unit)
    if ruling is Ruling.EDGE_IN_LOSS_REBATE:
        edge = moments.estimate(lambda sums: sums["worth"] / moments.units / 100)
    return Verdict(
        ruling,
        (tally.total("profit") + rebate) / 100,
        moments["expected"] / 100,
        luck,
        rebate / 100,
        edge,
        follows_results(contender, tally) and moments.units < _LONG_RUN,
        contender.strategy.traits.runs_user_code,
        is_recorded,
    )


def _ruling(
    contender: Contender, tally: Tally, pricer: RoundPricer, luck: Luck, is_doubtful: bool
) -> Ruling:
    traits, counts, moments = contender.strategy.traits, tally.counts, tally.moments
    if not tally.total("bets"):
        if counts["short"]:
            return Ruling.COULD_NOT_PAY
        return Ruling.REFUSED if any(counts[reason] for reason in REASONS) else Ruling.NEVER_BET
    if luck.beyond_luck:
        return Ruling.BEYOND_LUCK
    if is_doubtful:
        return Ruling.DOUBTFUL_RECORD
    if traits.is_blind and _terms_favour_every_bet(contender, pricer):
        return Ruling.EDGE_IN_TERMS
    if moments["worth"] <= 0:
        return Ruling.NO_EDGE
    if traits.only_when_positive and not counts["rounds_expected_to_lose"]:
        return Ruling.EDGE
    stakes_can_win = moments["expected"] > 0 and (
        not traits.is_blind or _worth_from_a_full_shoe(tally, pricer) > 0
    )
    if not stakes_can_win and not counts["loss_rebate"]:
        return Ruling.ACCIDENT
    if not _data_show_an_edge(
        tally, stakes_can_jump=traits.follows_results or counts["sat_out"] > 0
    ):
        return Ruling.UNPROVEN
    if not stakes_can_win:
        return Ruling.EDGE_IN_LOSS_REBATE
    return Ruling.EDGE_IN_TERMS if traits.is_blind else Ruling.EDGE


def _data_show_an_edge(tally: Tally, *, stakes_can_jump: bool) -> bool:
    """A one-sided t test on what each shoe or trip was expected to win.

    Where stakes can jump, a small sample may lack the rare shoe that costs most. So the test adds
    one more shoe, as bad as the most extreme one seen.
    """
    from scipy.special import stdtrit

    if tally.counts["units_with_a_stake"] < _FEWEST_WITH_A_STAKE:
        return False
    moments = tally.moments
    if stakes_can_jump:
        nothing = {name: np.zeros(1) for name in moments.names}
        moments += Moments.of(nothing | {"worth": np.array([-tally.largest_worth])})
    worth = moments.estimate(lambda sums: sums["worth"])
    assert worth is not None and worth.error is not None
    return bool(worth > stdtrit(moments.units - 1, 1 - _FALSE_EDGE) * worth.error)


def _terms_favour_every_bet(contender: Contender, pricer: RoundPricer) -> bool:
    """Whether one unit on each bet that it may place is expected to win from a full shoe."""
    own = contender.strategy.bets(pricer.table)
    stakes = np.eye(len(pricer.ids), dtype=np.int64) * contender.staking.unit
    return all(
        _full_shoe_mean(pricer, stakes[column]) > 0
        for column, bet in enumerate(pricer.ids)
        if bet in own
    )


def _worth_from_a_full_shoe(tally: Tally, pricer: RoundPricer) -> float:
    groups = tally.stake_groups
    return sum(
        float(rounds) * _full_shoe_mean(pricer, groups.stakes(group))
        for group, rounds in enumerate(groups.sums[:, ROUNDS])
    )


def _full_shoe_mean(pricer: RoundPricer, stakes: Integers) -> float:
    profits, chances = pricer.full_shoe_profits(stakes)
    return round(float(profits @ chances), 9)


def _luck(contender: Contender, tally: Tally, pricer: RoundPricer, others: Integers | None) -> Luck:
    profit, moments = tally.total("profit"), tally.moments
    luck = luck_of(
        tally.stake_groups,
        pricer,
        profit,
        moments["expected"],
        moments["variance"],
        stakes_follow_results=follows_results(contender, tally),
    )
    if others is None:
        return luck
    worse, better = int((others <= profit).sum()), int((others >= profit).sum())
    if not (worse and better) and min(luck.worse, luck.better) < 1 / len(others):
        return luck  # too rare to measure with so few players
    # The player being judged is one of them.
    players = len(others) + 1
    return replace(
        luck, worse=(worse + 1) / players, better=(better + 1) / players, players=players
    )

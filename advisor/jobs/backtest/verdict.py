"""The decision behind a strategy's verdict. docs/reference/verdicts.md has its error rates."""

from dataclasses import replace

import numpy as np

from advisor.arrays import Integers
from advisor.execution.sources import Sample
from advisor.execution.statistics import Moments
from advisor.jobs.backtest.intervals import expected_rate
from advisor.jobs.backtest.other_players import follows_results
from advisor.jobs.backtest.result import OtherPlayers, Ruling, Verdict
from advisor.jobs.backtest.run import Contender
from advisor.jobs.backtest.tally import Tally
from advisor.ledger.kernel import REASONS
from advisor.ledger.luck import ROUNDS, Luck, luck_of
from advisor.ledger.priced import RoundPricer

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
    others: OtherPlayers | None,
    sample: Sample,
) -> Verdict:
    luck = luck_at(tally.total("profit"), contender, tally, pricer, others)
    ruling = _ruling(contender, tally, pricer, luck, sample.is_implausible)
    moments, counts, rebate = tally.moments, tally.counts, tally.counts["loss_rebate"]
    per = None if ruling is Ruling.EDGE_IN_LOSS_REBATE else "shoes"
    return Verdict(
        ruling=ruling,
        profit=(tally.total("profit") + rebate) / 100,
        expected_profit=moments["expected"] / 100,
        luck=luck,
        loss_rebate=rebate / 100,
        edge=expected_rate(contender, tally, "worth", per, 1 / 100),
        luck_of_these_stakes=follows_results(contender, tally) and moments.units < _LONG_RUN,
        runs_user_code=contender.strategy.traits.runs_user_code,
        is_recorded=sample.source.recorded is not None,
        is_doubtful=sample.is_implausible,
        trips=counts["trips"],
        trips_ahead=counts["ahead"],
        others=others,
        also_bust=others.short if others and counts["ruined"] == counts["trips"] == 1 else 0.0,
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

    The loss rebate that was paid grows with bad luck. Adding the rebate's share of the luck, which
    averages zero, gives a second measure that grows with good luck instead. Both must pass.
    """
    from scipy.special import stdtrit

    if tally.counts["units_with_a_stake"] < _FEWEST_WITH_A_STAKE:
        return False
    moments = tally.moments
    if stakes_can_jump:
        nothing = {name: np.zeros(1) for name in moments.names}
        worst = dict.fromkeys(("worth", "profit"), np.array([-tally.largest_worth]))
        moments += Moments.of(nothing | worst)

    def is_above_zero(share_of_luck: float) -> bool:
        worth = moments.estimate(
            lambda sums: sums["worth"] + share_of_luck * (sums["profit"] - sums["worth"])
        )
        assert worth is not None and worth.error is not None
        return bool(worth > stdtrit(moments.units - 1, 1 - _FALSE_EDGE) * worth.error)

    return is_above_zero(0.0) and is_above_zero(float(tally.staking.loss_rebate))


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


def luck_at(
    profit: int,
    contender: Contender,
    tally: Tally,
    pricer: RoundPricer,
    others: OtherPlayers | None,
) -> Luck:
    """How this profit, in hundredths, would rank among players who stake as the contender does."""
    moments = tally.moments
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
    worse, better = int((others.profits <= profit).sum()), int((others.profits >= profit).sum())
    if not (worse and better) and min(luck.worse, luck.better) < 1 / len(others.profits):
        return luck  # too rare to measure with so few players
    # The player being judged is one of them.
    players = len(others.profits) + 1
    return replace(
        luck, worse=(worse + 1) / players, better=(better + 1) / players, players=players
    )

"""Intervals that cover as stated, or none. docs/reference/verdicts.md has the measured rates."""

from math import sqrt

from advisor.execution.statistics import Moments
from advisor.jobs.backtest.other_players import follows_results
from advisor.jobs.backtest.run import Contender
from advisor.jobs.backtest.tally import Tally
from advisor.results import Estimate

_FEWEST = 3  # shoes or trips
_FEWEST_IF_UNEVEN = 30  # with a stake
# How many times the most extreme shoe or trip an unseen one may be worth. Stakes sized from the
# bankroll, as Kelly's are, grow with the edge, so a rare shoe holds even more of their worth.
_UNSEEN_EXTREME, _UNSEEN_IF_FROM_BANKROLL = 5, 10


def real_rate(moments: Moments, per: str, times: float, variance: float) -> Estimate | None:
    """Real profit over the sum named `per`. `variance` is that of all the stakes."""
    rate = moments.ratio("profit", per, times)
    if rate is None or rate.error is None:
        return rate
    # A sample without the rare big win or loss understates the spread; the variance is exact.
    error = max(rate.error, times * sqrt(variance) / moments[per])
    if moments.units < _FEWEST or not variance:
        return Estimate(rate.value, error)
    return moments.with_interval(rate.value, error)


def expected_rate(
    contender: Contender, tally: Tally, total: str, per: str | None, times: float
) -> Estimate | None:
    """The sum named `total` over that named `per`, or else over the number of shoes or trips.

    If stakes vary, a few shoes hold much of the expected profit, and a sample that lacks such a
    shoe looks steadier than it is.
    """
    moments, staked = tally.moments, tally.counts["units_with_a_stake"]
    rate = moments.estimate(
        lambda sums: times * sums[total] / (sums[per] if per else moments.units)
    )
    if rate is None or rate.interval is None or rate.interval[1] is None:
        return rate
    is_blind = contender.strategy.traits.is_blind
    is_even = is_blind and staked == moments.units and not follows_results(contender, tally)
    if staked < (_FEWEST if is_even else _FEWEST_IF_UNEVEN):
        return Estimate(rate.value, rate.error)
    one_shoe = times * tally.largest_worth / (moments[per] if per else moments.units)
    reach = one_shoe * (_UNSEEN_IF_FROM_BANKROLL if tally.read_bankroll else _UNSEEN_EXTREME)
    if is_even or reach <= rate.interval[1] - rate:
        return rate
    return Estimate(rate.value, rate.error, (rate - reach, rate + reach))

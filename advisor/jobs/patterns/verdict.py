"""The overall verdict from all the tests, and the size of bias that it could have missed."""

from collections.abc import Sequence

from scipy.special import betaincinv

from advisor import reports
from advisor.jobs.patterns.chance import CountDistribution, ObservedCount, chance_of_any
from advisor.jobs.patterns.result import (
    ALARM_LEVEL,
    POWER,
    Comparison,
    CouldMiss,
    FairnessTest,
    HiddenShare,
)

# Below this p-value, but above the alarm level, the most extreme count is mentioned.
_MENTION_LEVEL = 0.02


def overall_p_value(tests: Sequence[FairnessTest]) -> float:
    """The chance, in fair shoes, that the smallest of this many p-values is as small."""
    return chance_of_any(len(tests), min((test.p_value for test in tests), default=1))


def level_of_one(tests: Sequence[FairnessTest]) -> float:
    """The p-value below which any one of these tests raises the alarm."""
    return chance_of_any(1 / len(tests), ALARM_LEVEL)


def verdict(
    tests: Sequence[FairnessTest], ties: Comparison, could_miss: CouldMiss, skipped: int
) -> str:
    p_value = overall_p_value(tests)
    oddest = min(tests, key=lambda test: test.p_value).standout
    failed = [test.standout for test in tests if test.p_value < level_of_one(tests)]
    if failed == [ties] and not ties.observed:
        return reports.patterns.only_ties_missing(ties)
    if failed:
        standouts = list(dict.fromkeys([*failed[:2], oddest, *failed]))[:3]
        # Leaving out n rounds moves a count by at most n, and its range is about this wide.
        may_be_cause = skipped > ties.high - ties.low
        return reports.patterns.not_like_fair_shoes(
            p_value, tuple(standouts), skipped if may_be_cause else 0
        )
    if p_value < _MENTION_LEVEL:
        return reports.patterns.somewhat_odd(p_value, oddest)
    if could_miss.banker.is_any:
        return reports.patterns.too_short_to_judge()
    return reports.patterns.no_sign_of_bias(p_value)


def hidden_share(count: ObservedCount, fair: float, level: float) -> HiddenShare:
    """The true shares at which a binomial test with this many trials just reaches POWER."""
    tries = count.out_of or 0
    fewest, most = CountDistribution.binomial(tries, fair).unremarkable(level)
    low = betaincinv(fewest, tries - fewest + 1, 1 - POWER) if fewest > 0 else 0
    high = betaincinv(most + 1, tries - most, POWER) if most < tries else 1
    return HiddenShare(fair=fair, low=float(low), high=float(high))

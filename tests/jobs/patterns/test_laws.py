"""The distributions behind the ranges, against enumeration and scipy's exact ones."""

from collections import Counter
from itertools import groupby, product
from math import prod

import numpy as np
import pytest
from scipy import stats

from advisor.jobs.patterns.chance import (
    CountDistribution,
    ObservedCount,
    chance_of_any,
    chance_of_streak,
    chi_square_test,
    streak_count,
)

BANKER = 0.6  # far from a half, so that a swap of the sides shows


def every_shoe(decisions):
    for sides in product("BP", repeat=decisions):
        chance = prod(BANKER if side == "B" else 1 - BANKER for side in sides)
        yield chance, [(side, len(list(run))) for side, run in groupby(sides)]


@pytest.mark.parametrize("or_more", [False, True])
@pytest.mark.parametrize("length", [1, 2, 4])
def test_streak_counts_have_the_moments_of_every_shoe(length, or_more):
    lengths, mean, variance = {0: 1, 1: 2, 3: 1, 4: 3, 5: 1, 9: 2, 11: 1}, 0, 0
    for decisions, shoes in lengths.items():
        chances = Counter()
        for chance, streaks in every_shoe(decisions):
            own = [n for side, n in streaks if side == "B"]
            chances[sum(n == length or (or_more and n > length) for n in own)] += chance
        first, second = (sum(n**power * p for n, p in chances.items()) for power in (1, 2))
        mean, variance = mean + shoes * first, variance + shoes * (second - first**2)
    law = streak_count(lengths, BANKER, length, or_more=or_more)
    assert (law.mean, law.variance) == pytest.approx((mean, variance))


def test_the_chance_of_a_long_streak_is_that_of_every_shoe():
    for decisions, length in product((0, 1, 4, 10), (1, 2, 4, 7)):
        shoes = every_shoe(decisions)
        truth = sum(p for p, streaks in shoes if any(n >= length for _, n in streaks))
        assert chance_of_streak(np.array([decisions]), BANKER, length) == pytest.approx([truth])


def test_the_formula_for_very_long_streaks_carries_on_from_the_chain():
    chances = [chance_of_streak(np.array([5000.0]), 0.5, length)[0] for length in range(45, 51)]
    assert np.divide(chances[1:], chances[:-1]) == pytest.approx(0.5, rel=1e-3)


@pytest.mark.parametrize(("tries", "chance"), [(1, 0.5), (73, 0.507), (80, 0.095), (10**6, 0.095)])
def test_a_binomial_count_is_exact(tries, chance):
    law, exact = CountDistribution.binomial(tries, chance), stats.binom(tries, chance)
    assert law.usual() == tuple(exact.ppf([0.025, 0.975]))
    for count in exact.ppf([1e-12, 1e-4, 0.3, 0.9, 1 - 1e-9]).astype(int):
        half = exact.pmf(count) / 2
        truth = 2 * min(exact.cdf(count - 1) + half, exact.sf(count) + half)
        assert law.p_value(count) == pytest.approx(truth, rel=1e-6)


def test_a_count_that_varies_more_than_its_mean_is_negative_binomial():
    exact = stats.nbinom(7, 0.4)
    assert CountDistribution(exact.mean(), exact.var()).usual() == tuple(exact.ppf([0.025, 0.975]))


@pytest.mark.parametrize("seen", [40, 200, 394])
def test_three_moments_give_the_far_tails_of_the_nines_seen(seen):
    exact = stats.hypergeom(416, 32, seen)
    mean, variance, skew = exact.stats("mvs")
    law = CountDistribution(mean, variance, skew * variance**1.5)
    few, many = int(exact.ppf(1e-5)), int(exact.isf(1e-5))
    assert law.tails(few)[0] == pytest.approx(exact.cdf(few), rel=0.25)
    assert law.tails(many - 1)[1] == pytest.approx(exact.sf(many - 1), rel=0.25)


def test_large_counts_together_give_the_chi_square_test():
    hits = (5100, 4880, 5010)
    (test,) = chi_square_test("", [ObservedCount.at_chance(str(n), n, 10_000, 0.5) for n in hits])
    assert test.p_value == pytest.approx(stats.chi2.sf(2**2 + 2.4**2 + 0.2**2, 3), rel=0.01)
    assert test.standout.observed == 4880


def test_p_values_allow_for_the_number_of_tests():
    assert chance_of_any(3, 0.1) == pytest.approx(1 - 0.9**3)
    assert chance_of_any(14, 1e-20) == pytest.approx(14e-20, abs=0)


def test_tails_hold_beyond_both_ends_of_a_law():
    """They call `betainc` with a zero there, which gave NaN before scipy 1.16."""
    at_most, more = CountDistribution.binomial(4, 0.5).tails(np.array([-1, 4, 5]))
    assert (at_most.tolist(), more.tolist()) == ([0, 1, 1], [1, 0, 0])

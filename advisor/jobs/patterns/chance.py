"""The distribution of a count in fair shoes, and ways to combine p-values."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from math import ceil, expm1, floor, log1p, sqrt
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, chdtrc, ndtri

from advisor.arrays import Floats
from advisor.jobs.patterns.result import RANGE_SHARE, Comparison, FairnessTest

RANGE_TAIL = (1 - RANGE_SHARE) / 2

# Above this variance, a count is treated as continuous.
_SMOOTH_VARIANCE = 50
# A binomial with this chance is a Poisson distribution for all purposes.
_TINY_CHANCE = 1e-6


@dataclass(frozen=True)
class CountDistribution:
    """The distribution of a count under fair dealing, known by its moments.

    It is the binomial with this mean and variance, or the negative binomial if the variance exceeds
    the mean. That is exact for trials with one probability, and close for the other counts here.
    Given a third central moment, the binomial is also shifted to match it.
    """

    mean: float
    variance: float
    third_moment: float | None = None

    @classmethod
    def binomial(cls, tries: int, chance: float) -> Self:
        return cls(tries * chance, tries * chance * (1 - chance))

    @property
    def is_certain(self) -> bool:
        return self.variance <= 1e-300 or self.variance < 1e-12 * self.mean

    def tails(self, count: Any) -> tuple[Any, Any]:
        """The chances of at most this count, and of more. Each is accurate however small."""
        if self.is_certain:
            return 1.0 * (count >= round(self.mean)), 1.0 * (count < round(self.mean))
        if self.third_moment is not None:
            chance = max((1 - self.third_moment / self.variance) / 2, _TINY_CHANCE)
        elif self.variance <= self.mean * (1 + _TINY_CHANCE):
            chance = max(1 - self.variance / self.mean, _TINY_CHANCE)
        else:
            chance = 1 - self.mean / self.variance
            size, more = self.mean * (1 - chance) / chance, np.maximum(count + 1, 0)
            return betainc(size, more, 1 - chance), betainc(more, size, chance)
        hits = self.mean if self.third_moment is None else self.variance / (1 - chance)
        more = np.maximum(count + 1 - (self.mean - hits), 0)
        rest = np.maximum(hits / chance + 1 - more, 0)
        return betainc(rest, more, 1 - chance), betainc(more, rest, chance)

    def mid_tails(self, count: Any) -> tuple[Any, Any]:
        """The mid-p tails: the chances of less and of more, each plus half the chance of this
        count.

        Full tails would make a test on small counts raise far fewer alarms than its stated level.
        """
        (below, at_least), (at_most, above) = self.tails(count - 1), self.tails(count)
        return (below + at_most) / 2, (at_least + above) / 2

    def p_value(self, count: int) -> float:
        """The two-sided p-value of this count."""
        return min(2 * float(min(self.mid_tails(count))), 1.0)

    def usual(self) -> tuple[int, int]:
        """The lowest and highest counts of the range that is usual in fair shoes."""
        return (
            self._first(lambda count: self.tails(count)[0] > RANGE_TAIL),
            self._first(lambda count: self.tails(count)[1] <= RANGE_TAIL),
        )

    def unremarkable(self, level: float) -> tuple[int, int]:
        """The least and the greatest count whose p-value is not below this level."""
        return (
            self._first(lambda count: self.mid_tails(count)[0] >= level / 2),
            self._first(lambda count: self.mid_tails(count)[1] < level / 2) - 1,
        )

    def squared_score(self, count: Any) -> Any:
        """The squared z-score that has the same tail probability as this count."""
        return ndtri(np.maximum(np.minimum(*self.mid_tails(count)), 1e-300)) ** 2

    def squared_score_moments(self) -> tuple[float, float]:
        """The mean and variance of `squared_score`. For small counts they are below
        chi-square's 1 and 2.
        """
        if self.variance > _SMOOTH_VARIANCE:
            return 1.0, 2.0
        counts = np.array(self._within_reach())
        chances, squares = np.diff(self.tails(counts)[0], prepend=0), self.squared_score(counts)
        mean = float(chances @ squares)
        return mean, float(chances @ (squares - mean) ** 2)

    def _first(self, holds: Callable[[int], bool]) -> int:
        counts = self._within_reach()
        return counts.start + bisect_left(counts, True, key=holds)

    def _within_reach(self) -> range:
        reach = 8 * sqrt(max(self.variance, 0)) + 6
        return range(max(floor(self.mean - reach), 0), ceil(self.mean + reach))


class ObservedCount(NamedTuple):
    """Something counted in the record, with its distribution under fair dealing."""

    name: str
    observed: int
    out_of: int | None
    law: CountDistribution

    @classmethod
    def at_chance(cls, name: str, observed: int, tries: int, chance: float) -> Self:
        return cls(name, int(observed), int(tries), CountDistribution.binomial(int(tries), chance))

    @classmethod
    def of_trials(cls, name: str, sums: Floats) -> Self:
        """From a row of `trial_sums`."""
        tries, hits, mean, variance = sums.tolist()
        return cls(name, round(hits), round(tries), CountDistribution(mean, variance))

    @property
    def p_value(self) -> float:
        return self.law.p_value(self.observed)

    def compared(self) -> Comparison:
        low, high = self.law.usual()
        return Comparison(
            name=self.name,
            observed=self.observed,
            out_of=self.out_of,
            expected=self.law.mean,
            low=low,
            high=high if self.out_of is None else min(high, self.out_of),
            p_value=self.p_value,
        )


def trial_sums(group: NDArray[Any], groups: int, hit: NDArray[Any], chance: Floats) -> Floats:
    """For each group of tries: their number, their hits, and the hits' mean and variance."""
    weights = (None, hit, chance, chance * (1 - chance))
    return np.stack([np.bincount(group, weight, groups) for weight in weights], axis=1, dtype=float)


def chi_square_test(name: str, counts: Sequence[ObservedCount]) -> list[FairnessTest]:
    """A chi-square test of independent counts; no test if all of them are certain."""
    counts = [count for count in counts if not count.law.is_certain]
    if len(counts) < 2:
        return [
            FairnessTest(name=name, p_value=count.p_value, standout=count.compared())
            for count in counts
        ]
    squares = [count.law.squared_score(count.observed) for count in counts]
    mean, variance = np.sum([count.law.squared_score_moments() for count in counts], axis=0)
    # Satterthwaite: the multiple of a chi-square variable that has this mean and variance.
    scale = variance / (2 * mean)
    p_value = float(chdtrc(mean / scale, sum(squares) / scale))
    return [
        FairnessTest(name=name, p_value=p_value, standout=counts[np.argmax(squares)].compared())
    ]


def most_extreme_test(name: str, counts: Sequence[ObservedCount]) -> list[FairnessTest]:
    """A test of the most extreme count, corrected for the number of counts."""
    counts = [count for count in counts if not count.law.is_certain]
    if not counts:
        return []
    oddest = min(counts, key=lambda count: count.p_value)
    return [
        FairnessTest(
            name=name,
            p_value=chance_of_any(len(counts), oddest.p_value),
            standout=oddest.compared(),
        )
    ]


def chance_of_any(tries: float, chance: float) -> float:
    """The chance that something happens at least once. As a p-value, this is Šidák's rule."""
    return 1.0 if chance >= 1 else abs(expm1(tries * log1p(-chance)))

"""What fair shoes produce: the distributions of counts and streaks, and the tests built on them."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cache, lru_cache
from math import ceil, expm1, floor, log1p, sqrt
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, chdtrc, ndtri

from advisor.arrays import Floats
from advisor.game.roads import BANKER
from advisor.game.rounds import States
from advisor.game.rules import WINNERS
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.jobs.patterns.result import RANGE_SHARE, Comparison, FairnessTest
from advisor.pricing.prices import BatchPricer, exact_prices
from advisor.tables.load import load_table

TIE = WINNERS.index("tie")

# --- Tallies that can be added, so that a record can be counted in pieces


@dataclass(frozen=True, eq=False)
class AdditiveTally:
    """Adds field by field. A field that is None is not being counted."""

    def __add__(self, other: Self) -> Self:
        pairs = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(self))
        return type(self)(*(None if own is None else own + more for own, more in pairs))


def frequencies(values: NDArray[Any]) -> Counter[int]:
    """How often each value occurs."""
    distinct, times = np.unique(values, return_counts=True)
    return Counter(dict(zip(distinct.tolist(), times.tolist(), strict=True)))


# --- The distribution of a count in fair shoes, and ways to combine p-values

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
        """The chances of less and of more, each plus half the chance of this count ("mid-p").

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
        """The mean and variance of `squared_score`: chi-square's, or less for small counts."""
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

    def standing_out(self, test: str, p_value: float) -> FairnessTest:
        """The test in which this count was the farthest out."""
        return FairnessTest(name=test, p_value=p_value, standout=self.compared())


def trial_sums(group: NDArray[Any], groups: int, hit: NDArray[Any], chance: Floats) -> Floats:
    """For each group of tries: their number, their hits, and the hits' mean and variance."""
    weights = (None, hit, chance, chance * (1 - chance))
    return np.stack([np.bincount(group, weight, groups) for weight in weights], axis=1, dtype=float)


def chi_square_test(name: str, given: Iterable[ObservedCount]) -> list[FairnessTest]:
    """A chi-square test of independent counts; no test if all of them are certain."""
    counts = [count for count in given if not count.law.is_certain]
    if len(counts) < 2:
        return [count.standing_out(name, count.p_value) for count in counts]
    squares = [count.law.squared_score(count.observed) for count in counts]
    mean, variance = np.sum([count.law.squared_score_moments() for count in counts], axis=0)
    # Satterthwaite: the multiple of a chi-square variable that has this mean and variance.
    scale = variance / (2 * mean)
    p_value = float(chdtrc(mean / scale, sum(squares) / scale))
    return [counts[np.argmax(squares)].standing_out(name, p_value)]


def most_extreme_test(name: str, given: Iterable[ObservedCount]) -> list[FairnessTest]:
    """A test of the most extreme count, corrected for the number of counts."""
    counts = [count for count in given if not count.law.is_certain]
    if not counts:
        return []
    oddest = min(counts, key=lambda count: count.p_value)
    return [oddest.standing_out(name, chance_of_any(len(counts), oddest.p_value))]


def chance_of_any(tries: float, chance: float) -> float:
    """The chance that something happens at least once. As a p-value, this is Šidák's rule."""
    return 1.0 if chance >= 1 else abs(expm1(tries * log1p(-chance)))


# --- The distribution of streaks in fair shoes, given each shoe's number of decisions
#
# `lengths` maps a number of decisions to the number of shoes with that many.

# A streak this long is so rare that the chance of one equals the expected number of them.
_VERY_LONG = 48


def streak_count(
    lengths: Mapping[int, int], chance: float, length: int, *, or_more: bool = False
) -> CountDistribution:
    """The number of one side's streaks of this length. Its mean and variance are exact."""
    decisions, shoes = np.array(list(lengths.items()), float).reshape(-1, 2).T
    mean, pairs = _streaks_and_pairs(decisions, chance, length, or_more)
    return CountDistribution(float(shoes @ mean), float(shoes @ (2 * pairs + mean - mean**2)))


def _streaks_and_pairs(
    decisions: Floats, chance: float, length: int, or_more: bool
) -> tuple[Floats, Floats]:
    """The expected number of such streaks in a shoe, and of pairs of them.

    Each is a sum over the ways to share out the spare decisions before, between and after the
    streaks. A stretch that borders a streak must end in the other side, unless it is empty.
    """
    other, streak = 1 - chance, chance**length
    spare, spare_of_two = decisions - length, decisions - 2 * length - 1
    if or_more:
        one = 1 + spare * other
        two = (spare_of_two + 1) * (1 + spare_of_two * other / 2)
    else:
        one = np.where(spare == 0, 1, 2 * other + (spare - 1) * other**2)
        inner = spare_of_two - 1
        with_stretches = 3 * other + 3 * inner * other**2 + inner * (inner - 1) / 2 * other**3
        two = np.where(spare_of_two == 0, 1, with_stretches)
    return (
        np.where(spare >= 0, streak * one, 0),
        np.where(spare_of_two >= 0, streak**2 * other * two, 0),
    )


def chance_of_streak(decisions: Floats, banker: float, length: int) -> Floats:
    """For shoes with these numbers of decisions: the chance of a streak at least this long."""
    if length >= _VERY_LONG:
        sides = (_streaks_and_pairs(decisions, side, length, True) for side in (banker, 1 - banker))
        return np.asarray(np.minimum(sum(streaks for streaks, _ in sides), 1))
    return np.array([_chance_within(int(count), banker, length) for count in decisions])


@lru_cache(maxsize=16_384)
def _chance_within(decisions: int, banker: float, length: int) -> float:
    if decisions < length or length <= 1:
        return float(decisions >= length)
    # A Markov chain on the present streak: Banker's of 1 to length - 1, Player's, then "reached".
    short = length - 1
    step = np.zeros((2 * short + 1, 2 * short + 1))
    step[-1, -1] = 1
    first = np.zeros(len(step))
    for start, other_start, chance in ((0, short, banker), (short, 0, 1 - banker)):
        states = np.arange(start, start + short)
        step[states, np.append(states[1:], -1)] = chance
        step[states, other_start] = 1 - chance
        first[start] = chance
    return min(float(first @ np.linalg.matrix_power(step, decisions - 1)[:, -1]), 1.0)


# --- The fair chances of Banker, Player and Tie: from a full shoe, and round by round

# Any payout would work. This one keeps evs away from zero, where they are recomputed slowly.
_PAYS = 999


@dataclass(frozen=True)
class FairChances:
    of_round: tuple[float, ...]  # by WINNERS

    @property
    def banker(self) -> float:
        """Banker's share of decisions."""
        return self.of_round[BANKER] / (1 - self.of_round[TIE])

    @property
    def chop(self) -> float:
        """The chance that two decisions in a row go to different sides."""
        return 2 * self.banker * (1 - self.banker)


@cache
def fair_chances(decks: int) -> FairChances:
    chances = exact_prices(Shoe(decks), _plain_bets(decks)).probabilities
    return FairChances(tuple(float(chances[winner]) for winner in WINNERS))


def exact_chances(states: States, *, job_rounds: int) -> tuple[Floats, Floats]:
    """The chance of a Banker win, and of a tie, in each state."""
    chances = (_pricer(states.decks, job_rounds).ev(states) + 1) / (_PAYS + 1)
    banker, tie = chances.clip(0, 1).T
    return banker, tie


@cache
def _plain_bets(decks: int) -> Table:
    """A bet on Banker and one on a tie that never push, so that their evs give their chances."""
    bets = {
        f"{winner}_wins": {"lines": [{"winner": winner, "pays": _PAYS}]}
        for winner in ("banker", "tie")
    }
    return load_table({"name": "chances", "decks": decks, "bets": bets})


@lru_cache(maxsize=4)
def _pricer(decks: int, job_rounds: int) -> BatchPricer:
    table = _plain_bets(decks)
    return BatchPricer(table, list(table.bets.values()), job_rounds=job_rounds)

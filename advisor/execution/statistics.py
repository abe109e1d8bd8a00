"""Estimates with error bars, from sums over independent units (shoes or trips)."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from math import sqrt
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.results import Estimate

_TAIL = (1 - 0.95) / 2  # on each side of a 95% interval

Sums = Mapping[str, Any]


@dataclass(frozen=True, eq=False)
class Moments:
    """The sums and cross products of some quantities over units. They add up across workers."""

    names: tuple[str, ...]
    products: Floats  # the first row and column belong to the constant 1

    @classmethod
    def of(cls, columns: Mapping[str, NDArray[Any]]) -> Self:
        rows = np.array([np.ones(len(next(iter(columns.values())))), *columns.values()])
        return cls(tuple(columns), rows @ rows.T)

    def __add__(self, other: Self) -> Self:
        return type(self)(self.names, self.products + other.products)

    @property
    def units(self) -> int:
        return int(self.products[0, 0])

    def __getitem__(self, name: str) -> float:
        return float(self.products[0, 1 + self.names.index(name)])

    def estimate(self, formula: Callable[[Sums], Any]) -> Estimate | None:
        """A smooth function of the sums, with its error by the delta method; None if undefined."""
        sums, tiny = self.products[0, 1:], 1e-20
        # Complex-step differentiation gives each derivative without rounding error.
        stepped = sums[:, None] + 1j * tiny * np.eye(len(sums))
        with np.errstate(all="ignore"):
            value = float(formula(dict(zip(self.names, sums, strict=True))))
            slope = np.imag(formula(dict(zip(self.names, stepped, strict=True)))) / tiny
        if not np.isfinite(value):
            return None
        if self.units < 2:
            return Estimate(value)
        scatter = self.products[1:, 1:] - np.outer(sums, sums) / self.units
        variance = float(slope @ scatter @ slope) * self.units / (self.units - 1)
        if not np.isfinite(variance):
            return Estimate(value)
        return self.with_interval(value, sqrt(max(variance, 0.0)))

    def ratio(self, top: str, bottom: str, times: float = 1.0) -> Estimate | None:
        return self.estimate(lambda sums: times * sums[top] / sums[bottom])

    def with_interval(self, value: float, error: float) -> Estimate:
        """An estimate with a Student's t interval from this standard error."""
        from scipy.special import stdtrit

        reach = float(stdtrit(self.units - 1, 1 - _TAIL)) * error
        return Estimate(value, error, (value - reach, value + reach))


def desirability(expected: Any, squares: Any, rounds: Any) -> Any:
    """1000 × mean / standard deviation of profit per round watched, from sums over rounds."""
    mean = expected / rounds
    return 1000 * mean / np.sqrt(squares / rounds - mean**2)


def share_of(hits: int, tries: int) -> Estimate:
    """A proportion with its Clopper-Pearson interval, which is valid for rare events too."""
    from scipy.special import betaincinv

    low = float(betaincinv(hits, tries - hits + 1, _TAIL)) if hits else 0.0
    high = float(betaincinv(hits + 1, tries - hits, 1 - _TAIL)) if hits < tries else 1.0
    share = hits / tries
    return Estimate(share, sqrt(share * (1 - share) / tries), (low, high))


def quantile_ranks(count: int, share: float) -> tuple[int, int, int]:
    """Places in a sorted sample: the quantile, and its interval's ends, which may lie outside."""
    from scipy.special import bdtr

    below = bdtr(np.arange(count + 1), count, share)
    low, high = np.searchsorted(below, (_TAIL, 1 - _TAIL))
    return int(np.ceil(count * share - 1e-9)) - 1, int(low) - 1, int(high)

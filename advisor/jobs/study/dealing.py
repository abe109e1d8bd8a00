"""Shoes dealt for a study, and the sums that are taken over them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.execution.sources import Source
from advisor.execution.statistics import Moments, Sums
from advisor.game.states import States
from advisor.game.table import Table
from advisor.records.dealer import deal_with_depth, shuffle
from advisor.results import Estimate


class DealtShoes:
    """Shoes dealt to the very end, so that one pass serves every position of the cut card.

    Its arrays, and those that its methods take, have one row per round.
    """

    def __init__(self, table: Table, batch: Source, *, suits: bool) -> None:
        assert batch.seed is not None
        shuffled = shuffle(table.decks, batch.seed, batch.first, len(batch))
        rounds, cards_left = deal_with_depth(replace(table, cut_card=0), shuffled)
        self.cards, self.shoes = 52 * table.decks, len(batch)
        self._most_rounds = self.cards // 4  # a round takes four cards or more
        self.shoe, self.number, self._starts = rounds.shoe, rounds.number, rounds.starts
        self.states = States.before(rounds, table.decks, suits=suits)
        # A round is dealt if the one before it began with more cards than the cut card's figure.
        self._last_cut = np.where(rounds.number == 1, self.cards, np.roll(cards_left, 1) - 1)
        self.is_dealt = self._last_cut >= table.cut_card  # with the table's own cut card

    def per_shoe(self, values: Any) -> Floats:
        """Each shoe's sum, up to the table's own cut card."""
        return np.add.reduceat(np.where(self.is_dealt, values, 0.0), self._starts)

    def shoes_and_rounds(self) -> dict[str, Floats]:
        """The denominators of figures per shoe and per round."""
        return {"shoes": np.ones(self.shoes), "rounds": self.per_shoe(1.0)}

    def by_cut(self, values: Floats) -> Floats:
        """Each shoe's sum for every position of the cut card, from 0 cards to all of them."""
        return self._running_sums(self.cards - self._last_cut, values, self.cards + 1)[:, ::-1]

    def total_by_cut(self, values: Floats) -> Floats:
        """As `by_cut`, for all the shoes together."""
        by_depth = np.bincount(self.cards - self._last_cut, values, self.cards + 1)
        return np.cumsum(by_depth, dtype=np.float64)[::-1]

    def by_last_round(self, values: Floats) -> Floats:
        """Each shoe's sum up to round 0, 1, 2…, and never past the table's own cut card."""
        return self._running_sums(self.number, values * self.is_dealt, self._most_rounds + 1)

    def total_by_number(self) -> Floats:
        """How many of the shoes deal a round 0, 1, 2… with the table's own cut card."""
        return np.asarray(np.bincount(self.number, self.is_dealt, self._most_rounds + 1), float)

    def _running_sums(self, column: NDArray[Any], values: Floats, width: int) -> Floats:
        rows = np.flatnonzero(values)
        place = self.shoe[rows] * width + column[rows]
        sums = np.bincount(place, values[rows], self.shoes * width).astype(np.float64, copy=False)
        return sums.reshape(-1, width).cumsum(axis=1)


@dataclass(frozen=True)
class SumsBySetting:
    """A per-shoe sum at each of several settings, paired with the sum at the table's own setting.

    Every setting uses the same shoes, so differences are much more precise than either value.
    """

    shoes: int
    sums: Floats  # by setting: of the value, of its square, and of its product with the present one
    present: Floats  # of the present value, and of its square

    @classmethod
    def of(cls, by_shoe_and_setting: Floats, present: Floats) -> Self:
        values = by_shoe_and_setting
        sums = [values.sum(axis=0), np.einsum("sc,sc->c", values, values), present @ values]
        return cls(len(values), np.array(sums), np.array([present.sum(), present @ present]))

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.shoes + other.shoes, self.sums + other.sums, self.present + other.present
        )

    @property
    def means(self) -> Floats:
        means: Floats = self.sums[0] / self.shoes
        return means

    @property
    def errors(self) -> Floats:
        variance = np.maximum(self.sums[1] / self.shoes - self.means**2, 0)
        errors: Floats = np.sqrt(variance / max(self.shoes - 1, 1))
        return errors

    def at(self, setting: int) -> Moments:
        """The sums named "shoes", "present" and "changed", for this setting."""
        (changed, squares, cross), (present, present_squares) = self.sums[:, setting], self.present
        of_ones = [self.shoes, self.shoes, present, changed]
        products = [
            of_ones,
            of_ones,
            [present, present, present_squares, cross],
            [changed, changed, cross, squares],
        ]
        return Moments(("shoes", "present", "changed"), np.array(products))

    def mean(self, setting: int, times: float = 1.0) -> Estimate:
        return mean_per_shoe(self.at(setting), "changed", times)


def mean_per_shoe(moments: Moments, name: str, times: float = 1.0) -> Estimate:
    return always_defined(moments, lambda sums: times * sums[name] / sums["shoes"])


def always_defined(moments: Moments, formula: Callable[[Sums], Any]) -> Estimate:
    """An estimate whose formula divides by nothing but shoes or rounds, which are never 0."""
    estimate = moments.estimate(formula)
    assert estimate is not None
    return estimate


@dataclass(frozen=True)
class Measured:
    """All the sums over some shoes. Two of these can be added."""

    moments: Mapping[str, Moments]
    curves: Mapping[str, SumsBySetting]
    totals: Mapping[str, Floats]  # sums that need no error bar

    def __add__(self, other: Self) -> Self:
        return type(self)(
            {name: sums + other.moments[name] for name, sums in self.moments.items()},
            {name: curve + other.curves[name] for name, curve in self.curves.items()},
            {name: total + other.totals[name] for name, total in self.totals.items()},
        )

    @property
    def shoes(self) -> int:
        return next(iter(self.moments.values())).units

    @property
    def rounds_per_shoe(self) -> float:
        return next(iter(self.moments.values()))["rounds"] / self.shoes

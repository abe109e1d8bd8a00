"""Effects of removal, and the small whole tags that follow them best."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np

from advisor.arrays import Floats
from advisor.game.bets import Bet
from advisor.game.cards import SOME_TEN, Card
from advisor.game.counts import CountKind, tags_by_rank
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.odds.prices import price

Tags = tuple[float, ...]

_CANDIDATES = 40
# A running count's tags must also drift at the right rate. An error in their mean grows with every
# card dealt, while other errors mostly cancel, so it weighs this many times as much.
_WEIGHT_OF_DRIFT = 5


@dataclass(frozen=True)
class Effects:
    """The exact change in a bet's ev when one card leaves a full shoe."""

    full_shoe_ev: float
    by_rank: tuple[float, ...]  # ace to king
    of_some_ten: float  # a ten-value card of unknown rank

    @classmethod
    def of(cls, table: Table, bet: Bet) -> Self:
        alone, full = replace(table, bets={bet.id: bet}), Shoe(table.decks)
        before = price(full, alone).bets[bet.id].ev_exact
        after = (price(full.without([Card(rank)]), alone) for rank in (*range(1, 14), SOME_TEN))
        *by_rank, of_some_ten = (float(prices.bets[bet.id].ev_exact - before) for prices in after)
        return cls(float(before), tuple(by_rank), of_some_ten)

    @property
    def by_value(self) -> tuple[float, ...]:
        """Ace to ten."""
        return (*self.by_rank[:9], self.of_some_ten)

    @property
    def are_all_alike(self) -> bool:
        return len(set(self.by_rank)) == 1

    @property
    def tell_tens_apart(self) -> bool:
        return len(set(self.by_rank[9:])) > 1

    def correlation(self, tags: Sequence[float]) -> float | None:
        """The correlation of tags and effects over the 13 ranks; None if either is constant."""
        if len(set(tags)) == 1 or self.are_all_alike:
            return None
        return float(np.corrcoef(tags_by_rank(tags), self.by_rank)[0, 1])


def ideal_tags(by_rank: Floats, full_shoe_ev: float, decks: int, kind: CountKind) -> Floats:
    """The thirteen real-valued tags that track a bet's ev best.

    With n of N cards unseen, the ev is about `full_shoe_ev + (N − 1) / n × Σ effects seen`. It is
    positive when `Σ (effect − full_shoe_ev / (N − 1))` passes a number that does not depend on n.
    Those terms are therefore the tags of a running count, which needs no dividing.
    """
    return by_rank if kind == "true" else by_rank - full_shoe_ev / (52 * decks - 1)


def candidate_tags(ideal: Floats, level: int, kind: CountKind) -> list[Tags]:
    """Whole tags no larger than `level` that are nearest to the 13 ideal ones, best first.

    There are ten tags unless the ideal distinguishes the tens. A true count's tags are balanced.
    """
    if np.ptp(ideal) <= 1e-9 * np.abs(ideal).max():
        return []
    width = 13 if np.ptp(ideal[9:]) > 1e-9 * np.ptp(ideal) else 10
    shape = ideal[:width] / np.abs(ideal).max()
    below = np.unique([np.floor(shape * level * s) for s in np.linspace(0.5, 2, 31)], axis=0)
    up_or_down = np.array(list(product((0, 1), repeat=width)), np.int8)
    near = np.clip(below.astype(np.int8)[:, None] + up_or_down, -level, level).reshape(-1, width)
    by_rank = near[:, np.minimum(np.arange(13), width - 1)].astype(np.float64)
    usable = near.any(axis=1) & ((by_rank.sum(axis=1) == 0) | (kind == "running"))
    likeness = _likeness(by_rank[usable], ideal)
    best: dict[Tags, None] = {}
    for tags in near[usable][np.argsort(-likeness, kind="stable")]:
        best[tuple(tags.tolist())] = None
        if len(best) == _CANDIDATES:
            break
    return list(best)


def _likeness(tags: Floats, ideal: Floats) -> Floats:
    """The cosine of the angle to the ideal. For balanced tags that is their correlation."""

    def weighted(rows: Floats) -> Floats:
        stretched = rows + (_WEIGHT_OF_DRIFT - 1) * rows.mean(axis=-1, keepdims=True)
        return np.asarray(stretched / np.linalg.norm(stretched, axis=-1, keepdims=True))

    return weighted(tags) @ weighted(ideal)


def as_written(tags: Sequence[float]) -> Tags:
    """Whole tags as ints, so that they print without a point."""
    return tuple(int(tag) if tag == int(tag) else tag for tag in tags)

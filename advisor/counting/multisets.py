"""The counting table: how many orderings of each multiset of six cards end in each case.

It does not depend on the shoe, so it is built once. The ways to reach a case from a shoe are then
this table times the ways to draw each multiset.
"""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from itertools import combinations_with_replacement
from math import perm
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Indices, Integers
from advisor.game.cards import TEN
from advisor.game.deals import BY_RANK, BY_VALUE, Deals
from advisor.game.rules import ROUND_CARDS
from advisor.game.shoe import MAX_DECKS

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SIZES = range(ROUND_CARDS + 1)


def sequences(unseen: int, cards: int, *, infinite: bool = False) -> int:
    """How many ways there are to deal this many cards in order."""
    return int(unseen**cards) if infinite else perm(unseen, cards)


class Multisets:
    """Every multiset of six cards: 5,005 of the ten values, or 18,564 of the 13 ranks.

    The kinds of card are split into two halves. A multiset has a *part* in each, and the ways to
    draw it are the product of the ways to draw the two parts. There are far fewer parts than
    multisets, so all that is computed for a shoe is the ways to draw each part.

    Multisets are listed by how many of their cards are in the first half. For each such split, they
    are every pairing of the parts with fewer cards (slowest) and those with more.
    """

    def __init__(self, kinds: int) -> None:
        self.kinds = kinds
        halves = range(kinds // 2), range(kinds // 2, kinds)
        groups = [
            list(combinations_with_replacement(half, size)) for size in _SIZES for half in halves
        ]
        parts = [part for group in groups for part in group]
        starts = np.cumsum([0, *map(len, groups)]).tolist()
        # Parts are listed by size, and then by half. The first two are empty.
        self.of_size = [slice(starts[2 * size], starts[2 * size + 2]) for size in _SIZES]
        # A part's parent is the part without its last card. Its ways are the parent's, times the
        # copies left of that card. `last_card` is the card's kind × 6 + its copies in the parent.
        place = {part: index for index, part in enumerate(parts)}
        self.parent = np.array([place[part[:-1]] for part in parts], np.uint32)
        last = [part[-1] * ROUND_CARDS + part.count(part[-1]) - 1 for part in parts[2:]]
        self.last_card = np.array([0, 0, *last], np.uint32)
        self._copies = np.zeros((len(parts), kinds), np.intp)  # by part and kind
        for same_size in self.of_size[1:]:
            one_more = np.eye(kinds, dtype=np.intp)[self.last_card[same_size] // ROUND_CARDS]
            self._copies[same_size] = self._copies[self.parent[same_size]] + one_more

        # For each split, the parts of the half with fewer cards, and those of the other.
        self.splits: list[tuple[range, range]] = []
        for size in _SIZES:
            own, other = 2 * size, 2 * (ROUND_CARDS - size) + 1
            narrow, wide = (range(starts[at], starts[at + 1]) for at in sorted((own, other)))
            self.splits.append((narrow, wide))
        self.narrow_part = np.concatenate([np.repeat(n, len(w)) for n, w in self.splits])
        self.wide_part = np.concatenate([np.tile(w, len(n)) for n, w in self.splits])

    def __len__(self) -> int:
        return len(self.narrow_part)

    @cached_property
    def tens_in_part(self) -> Indices:
        """The number of ten-value cards in each part. They are all in the second half."""
        assert self.kinds == BY_RANK
        return np.asarray(self._copies[:, TEN - 1 :].sum(axis=1))

    @cached_property
    def tens(self) -> Indices:
        """How many ten-value cards each multiset of ranks holds."""
        return np.asarray(self.tens_in_part[self.narrow_part] + self.tens_in_part[self.wide_part])

    def of_deals(self, deals: Deals) -> NDArray[np.int32]:
        """The multiset of each deal."""
        # A multiset's key has a digit, in base 7, for the copies of each kind.
        digit = (ROUND_CARDS + 1) ** np.arange(self.kinds, dtype=np.int64)
        part_keys = self._copies @ digit
        keys = part_keys[self.narrow_part] + part_keys[self.wide_part]
        by_key = np.argsort(keys).astype(np.int32)
        card = digit[deals.ranks % TEN if self.kinds == BY_VALUE else deals.ranks - 1]
        hand = card[deals.low - 1] + card[deals.high - 1]
        fours, four = np.unique(hand[:, None] + hand, return_inverse=True)
        sixes = by_key[np.searchsorted(keys[by_key], fours[:, None, None] + card[:, None] + card)]
        return np.asarray(sixes[four.reshape(deals.shape[:2])])

    @cached_property
    def _factors(self) -> Indices:
        """The indices of each part's factors in a flat table of sequences by kind and copies."""
        place = np.arange(self.kinds) * len(_SIZES) + self._copies
        # A part has at most six kinds. Any others add a factor of 1, and are left out.
        held_first = np.argsort(self._copies == 0, axis=1)[:, : self.kinds // 2]
        return np.ascontiguousarray(np.take_along_axis(place, held_first, axis=1).T)

    def exact_ways(self, counts: tuple[int, ...], *, infinite: bool = False) -> Integers:
        """For each multiset, the ways to draw one given ordering of it from these unseen cards."""
        by_kind = _sequence_table(infinite).take(counts, axis=0)
        parts = by_kind.take(self._factors).prod(axis=0)
        return np.asarray(parts.take(self.narrow_part) * parts.take(self.wide_part))

    def part_ways(self, counts: NDArray[Any], thinning: Floats | None = None) -> Floats:
        """The ways to draw each part, by part and state. `counts` is by kind and state.

        `thinning` is the chance that 0 to 6 given ten-value cards are all still unseen, by state.
        """
        taken = np.arange(ROUND_CARDS, dtype=np.float64)[:, None]
        left = (counts[:, None] - taken).reshape(-1, counts.shape[1])
        ways = np.ones((len(self.parent), counts.shape[1]))
        for parts in self.of_size[1:]:
            np.multiply(ways[self.parent[parts]], left[self.last_card[parts]], out=ways[parts])
        return ways if thinning is None else ways * thinning[self.tens_in_part]


@cache
def multisets(kinds: int) -> Multisets:
    return Multisets(kinds)


@lru_cache(maxsize=2)
def _multiset_of_deal(deals: Deals) -> NDArray[np.int32]:
    return multisets(deals.kinds).of_deals(deals)


@cache
def _sequence_table(infinite: bool) -> Integers:
    counts = range(16 * MAX_DECKS + 1)
    return np.array([[sequences(n, k, infinite=infinite) for k in _SIZES] for n in counts])


def counting_table(deals: Deals, case_of_deal: NDArray[Any]) -> csr_array[Any]:
    """Count the orderings by case and multiset. Case 0 is left empty, and found by subtraction."""
    from scipy.sparse import csr_array

    counted = np.flatnonzero(case_of_deal)
    orders = 1 + (deals.low != deals.high).astype(np.int64)
    orderings = np.outer(orders, orders).take(counted // deals.kinds**2)
    places = case_of_deal.take(counted), _multiset_of_deal(deals).take(counted)
    shape = int(case_of_deal.max()) + 1, len(multisets(deals.kinds))
    return csr_array((orderings, places), shape=shape)

"""Count six-card rounds by multisets: the counting table, and two ways to apply it to shoes."""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from itertools import combinations_with_replacement
from math import perm, prod
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Indices, Integers, Mask
from advisor.game.cards import TEN
from advisor.game.conditions import BY_RANK, BY_VALUE, Deals
from advisor.game.rules import ROUND_CARDS
from advisor.game.shoe import MAX_DECKS
from advisor.jit import Compiled

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# --- The counting table: how many orderings of each multiset of six cards end in each case
#
# It does not depend on the shoe, so it is built once. The ways to reach a case from a shoe are then
# this table times the ways to draw each multiset.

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


def counting_table(
    deals: Deals, case_of_deal: NDArray[Any], fits: Mask | None = None
) -> csr_array[Any]:
    """Count the orderings by case and multiset. Case 0 is left empty, and found by subtraction.

    `fits` marks the ranks that each of the six cards may have. Other orderings are not counted.
    """
    from scipy.sparse import csr_array

    if fits is None:
        fits = np.ones((ROUND_CARDS, BY_RANK), dtype=bool)
    elif deals.kinds == BY_VALUE:
        fits = np.logical_or.reduceat(fits, np.arange(BY_VALUE), axis=1)  # T stands for T to K
    first, second, third, fourth, fifth, sixth = fits[:, : deals.kinds].astype(np.int8)
    low, high = deals.low - 1, deals.high - 1
    player = first[low] * third[high] + first[high] * third[low] * (low != high)
    banker = second[low] * fourth[high] + second[high] * fourth[low] * (low != high)
    by_deal = np.outer(np.outer(player, banker), np.outer(fifth, sixth)).ravel()
    counted = np.flatnonzero((by_deal > 0) & (case_of_deal.ravel() > 0))
    orderings = by_deal.take(counted).astype(np.int64)
    places = case_of_deal.take(counted), _multiset_of_deal(deals).take(counted)
    shape = int(case_of_deal.max()) + 1, len(multisets(deals.kinds))
    return csr_array((orderings, places), shape=shape)


# --- Apply a few rows of the counting table to many shoe states, as seven matrix products
#
# For each split of the six cards between the two halves, the sum over multisets is
# (ways to draw each narrow part) × (a block of the table) × (ways to draw each wide part).

# States per block: enough to fill vector registers, and few enough to stay in the CPU cache.
STATES_PER_BLOCK = 64


def aligned(*shape: int) -> Floats:
    """Ones aligned to a cache line, which nearly halves the time of a vector multiply."""
    spare = np.ones(prod(shape) + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + prod(shape)].reshape(shape)


def in_whole_blocks(counts: NDArray[Any], block: int) -> NDArray[np.int16]:
    """Counts by kind and state, with empty states added to fill the last block."""
    kinds, states = counts.shape
    padded = np.zeros((kinds, -(-states // block) * block), np.int16)
    padded[:, :states] = counts
    return padded


class BlockCounter:
    """Multiplies shoe states by some rows of a counting table (one column per multiset)."""

    def __init__(self, multisets: Multisets, rows: NDArray[Any]) -> None:
        self._multisets, self._rows = multisets, len(rows)
        ends = np.cumsum([len(narrow) * len(wide) for narrow, wide in multisets.splits])
        self._blocks = tuple(
            np.ascontiguousarray(block.reshape(-1, len(wide)), np.float64)
            for block, (_, wide) in zip(np.hsplit(rows, ends[:-1]), multisets.splits, strict=True)
        )
        self._first_parts = np.array(
            [[parts.start for parts in split] for split in multisets.splits]
        )

    def ways(self, counts: NDArray[Any], thinning: Floats | None, job_rounds: int = 0) -> Floats:
        """Ways by row and state. The first two arguments are those of `Multisets.part_ways`."""
        if thinning is None and _COUNT_BLOCKS.repays(job_rounds * len(self._multisets)):
            return self._by_compiled_loop(counts)
        return _COUNT_BLOCKS.timing(self._by_numpy)(counts, thinning)

    def _by_numpy(self, counts: NDArray[Any], thinning: Floats | None) -> Floats:
        ways = np.zeros((self._rows, counts.shape[1]))
        for start in range(0, counts.shape[1], 2 * STATES_PER_BLOCK):
            at = np.s_[:, start : start + 2 * STATES_PER_BLOCK]
            parts = self._multisets.part_ways(
                counts[at], None if thinning is None else thinning[at]
            )
            for block, (narrow, wide) in zip(self._blocks, self._multisets.splits, strict=True):
                summed = (block @ parts[wide.start : wide.stop]).reshape(len(ways), len(narrow), -1)
                ways[at] += np.einsum("rks,ks->rs", summed, parts[narrow.start : narrow.stop])
        return ways

    def _by_compiled_loop(self, counts: NDArray[Any]) -> Floats:
        multisets, padded = self._multisets, in_whole_blocks(counts, STATES_PER_BLOCK)
        ways = np.zeros((self._rows, padded.shape[1]))
        _COUNT_BLOCKS(
            padded,
            multisets.parent,
            multisets.last_card,
            self._blocks,
            self._first_parts,
            aligned(multisets.kinds * ROUND_CARDS, STATES_PER_BLOCK),
            aligned(len(multisets.parent), STATES_PER_BLOCK),
            aligned(max(map(len, self._blocks)), STATES_PER_BLOCK),
            ways,
        )
        return ways[:, : counts.shape[1]]


def _count_blocks(
    counts: Any,
    parent: Any,
    last_card: Any,
    blocks: Any,
    first_parts: Any,
    left: Any,
    parts: Any,
    summed: Any,
    ways: Any,
) -> None:
    """`BlockCounter._by_numpy` as loops for numba. `left`, `parts` and `summed` are scratch."""
    for start in range(0, counts.shape[1], STATES_PER_BLOCK):
        for card in range(len(left)):
            unseen, copies = counts[card // ROUND_CARDS, start:], left[card]
            for state in range(STATES_PER_BLOCK):
                copies[state] = unseen[state] - card % ROUND_CARDS
        for part in range(2, len(parent)):
            own, smaller, copies = parts[part], parts[parent[part]], left[last_card[part]]
            for state in range(STATES_PER_BLOCK):
                own[state] = smaller[state] * copies[state]
        for split in range(ROUND_CARDS + 1):
            block = blocks[split]
            first_narrow, first_wide = first_parts[split, 0], first_parts[split, 1]
            np.dot(block, parts[first_wide : first_wide + block.shape[1]], summed[: len(block)])
            narrow_parts = len(block) // len(ways)
            for row in range(len(ways)):
                total = ways[row, start:]
                for part in range(narrow_parts):
                    wide, narrow = summed[row * narrow_parts + part], parts[first_narrow + part]
                    for state in range(STATES_PER_BLOCK):
                        total[state] += wide[state] * narrow[state]


# Its unit of work is one multiset in one state.
_COUNT_BLOCKS = Compiled(_count_blocks, compile_seconds=1, saves_microseconds=0.0004)


# --- Apply hundreds of rows of the counting table to many shoe states, as a sparse matrix

# Without numba, the ways to draw every multiset are held at once, and must fit the CPU cache.
_STATES_AT_ONCE = 16


class SparseCounter:
    """Multiplies shoe states by a scipy sparse matrix with one column per multiset."""

    def __init__(self, multisets: Multisets, rows: Any) -> None:
        self._multisets, self._rows = multisets, rows.astype(np.float64).tocsc()

    def ways(self, counts: NDArray[Any], thinning: Floats | None, job_rounds: int = 0) -> Floats:
        """Ways by row and state. The first two arguments are those of `Multisets.part_ways`."""
        compiled = _ADD_SPARSE_TERMS.repays(job_rounds * self._rows.nnz)
        multiply = self._by_compiled_loop if compiled else _ADD_SPARSE_TERMS.timing(self._by_scipy)
        sets, at_once = self._multisets, STATES_PER_BLOCK if compiled else _STATES_AT_ONCE
        ways = np.empty((self._rows.shape[0], counts.shape[1]))
        for start in range(0, counts.shape[1], at_once):
            at = np.s_[:, start : start + at_once]
            parts = sets.part_ways(counts[at], None if thinning is None else thinning[at])
            ways[at] = multiply(parts)
        return ways

    def _by_scipy(self, parts: Floats) -> Floats:
        narrow, wide = self._multisets.narrow_part, self._multisets.wide_part
        return np.asarray(self._rows @ (parts.take(narrow, axis=0) * parts.take(wide, axis=0)))

    def _by_compiled_loop(self, parts: Floats) -> Floats:
        sets, rows, states = self._multisets, self._rows, parts.shape[1]
        ways = aligned(rows.shape[0], states)
        ways.fill(0)
        terms = rows.indptr, rows.indices, rows.data
        _ADD_SPARSE_TERMS(parts, sets.narrow_part, sets.wide_part, *terms, aligned(states), ways)
        return ways


def _add_sparse_terms(
    parts: Any, narrow: Any, wide: Any, starts: Any, rows: Any, factors: Any, drawn: Any, ways: Any
) -> None:
    for multiset in range(len(narrow)):
        one, other = parts[narrow[multiset]], parts[wide[multiset]]
        for state in range(len(drawn)):
            drawn[state] = one[state] * other[state]
        for term in range(starts[multiset], starts[multiset + 1]):
            found, factor = ways[rows[term]], factors[term]
            for state in range(len(drawn)):
                found[state] += factor * drawn[state]


# Its unit of work is one term in one state.
_ADD_SPARSE_TERMS = Compiled(
    _add_sparse_terms, compile_seconds=0.3, saves_microseconds=0.0005, allocates=False
)

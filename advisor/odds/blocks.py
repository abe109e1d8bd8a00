"""The counting table applied to many shoe states at once, as seven matrix products.

The ten values are split into two halves. The ways to draw a multiset are the product of the ways
to draw its part in each half, so for each split of the six cards the sum over multisets is
(ways in one half) × (a block of the table) × (ways in the other).
"""

from collections.abc import Iterator
from functools import cache
from math import comb, prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.game.rules import ROUND_CARDS
from advisor.odds.counting import multiset_index

Floats = NDArray[np.float64]

_HALF = 5
# States a block: enough to keep BLAS busy, few enough to stay in the processor's cache.
BLOCK = 384


def _parts(cards: int, values: int = _HALF) -> int:
    """How many multisets of this many cards there are over this many values."""
    return comb(cards + values - 1, cards)


def _exponents(cards: int, values: int = _HALF) -> list[tuple[int, ...]]:
    """Those multisets, ordered so that any with fewer of the last value come first."""
    if values == 1:
        return [(cards,)]
    return [
        (*rest, last) for last in range(cards + 1) for rest in _exponents(cards - last, values - 1)
    ]


def _aligned(*shape: int) -> Floats:
    """Ones that start on a cache line, which nearly halves the time of a vector multiply."""
    spare = np.ones(prod(shape) + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + prod(shape)].reshape(shape)


@cache
def _multisets_of_split(in_first: int) -> NDArray[np.intp]:
    first, second = _exponents(in_first), _exponents(ROUND_CARDS - in_first)
    return multiset_index(np.array([[one + other for other in second] for one in first]))


class BlockCounter:
    """Applies fixed rows of the table. It reuses its buffers, so it serves one thread."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self._rows = len(rows)
        # The first BLOCK columns of each buffer are the first half's, the rest the second's.
        self._ways = [_aligned(_parts(cards), 2 * BLOCK) for cards in range(ROUND_CARDS + 1)]
        self._falling = _aligned(ROUND_CARDS + 1, _HALF, 2 * BLOCK)
        self._products = [self._product(rows, cards) for cards in range(ROUND_CARDS + 1)]
        self._multiplications = list(self._plan())

    def _product(self, rows: NDArray[Any], in_first: int) -> tuple[Floats, ...]:
        table = rows[:, _multisets_of_split(in_first)]
        narrow = self._ways[in_first][:, :BLOCK]
        wide = self._ways[ROUND_CARDS - in_first][:, BLOCK:]
        if len(narrow) > len(wide):
            table, narrow, wide = table.transpose(0, 2, 1), wide, narrow
        matrix = np.ascontiguousarray(table.reshape(-1, len(wide)), dtype=np.float64)
        return matrix, wide, narrow, _aligned(len(matrix), BLOCK)

    def _plan(self) -> Iterator[tuple[Floats, Floats, Floats]]:
        """The multiplications that fill `_ways`, as (factor, factor, destination) views."""
        for cards in range(1, ROUND_CARDS + 1):
            yield self._ways[0], self._falling[cards, 0], self._ways[cards][:1]
            for value in range(1, _HALF):
                at = _parts(cards, value)
                for last in range(1, cards + 1):
                    rest = self._ways[cards - last][: _parts(cards - last, value)]
                    yield rest, self._falling[last, value], self._ways[cards][at : at + len(rest)]
                    at += len(rest)

    def ways(self, values: NDArray[Any]) -> Floats:
        """Ways by row and state, from unseen cards by state and value."""
        ways = np.zeros((self._rows, len(values)))
        left = self._falling[1]
        for start in range(0, len(values), BLOCK):
            block = values[start : start + BLOCK].T
            size = block.shape[1]
            left[:, :size], left[:, BLOCK : BLOCK + size] = block[:_HALF], block[_HALF:]
            for taken in range(1, ROUND_CARDS):
                np.subtract(left, taken, self._falling[taken + 1])
                self._falling[taken + 1] *= self._falling[taken]
            for one, other, destination in self._multiplications:
                np.multiply(one, other, destination)
            total = ways[:, start : start + size]
            for matrix, wide, narrow, product in self._products:
                np.matmul(matrix, wide, product)
                by_row = product.reshape(self._rows, -1, BLOCK)
                total += np.einsum("rks,ks->rs", by_row, narrow)[:, :size]
        return ways

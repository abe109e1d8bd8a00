"""The counting table applied to many shoe states at once, as seven matrix products.

The ten values are split into two halves. The ways to draw a multiset are the product of the ways
to draw its part in each half, so for each split of the six cards the sum over multisets is
(ways in one half) × (a block of the table) × (ways in the other).
"""

from functools import cache
from itertools import combinations_with_replacement
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.game.rules import ROUND_CARDS
from advisor.jit import compile_cached
from advisor.odds.counting import multiset_index

Floats = NDArray[np.float64]

# From here on, loading the compiled loop costs less than it saves.
STATES_WORTH_COMPILING = 150_000

_HALF = 5
# States a block: enough to keep BLAS busy, few enough to stay in the processor's cache.
_BLOCK = 64

# The 462 parts of a multiset that one half can hold, fewest cards first.
_PARTS = [
    part
    for cards in range(ROUND_CARDS + 1)
    for part in combinations_with_replacement(range(_HALF), cards)
]
_FIRST_WITH = np.searchsorted([len(part) for part in _PARTS], range(ROUND_CARDS + 2))
# A part's ways are those of the part without its last card, times the copies left of that card.
_PARENT = np.array([0, *(_PARTS.index(part[:-1]) for part in _PARTS[1:])], np.uint32)
_LAST_CARD = np.array(
    [0, *(part[-1] * ROUND_CARDS + part[:-1].count(part[-1]) for part in _PARTS[1:])], np.uint32
)


def _with(cards: int) -> slice:
    return slice(_FIRST_WITH[cards], _FIRST_WITH[cards + 1])


@cache
def _multisets_of_split(in_first: int) -> NDArray[np.intp]:
    """By part of the half with fewer cards, and part of the other."""
    counts = np.array([np.bincount(part, minlength=_HALF) for part in _PARTS[1:]])
    counts = np.vstack([np.zeros_like(counts[0]), counts])
    first, second = counts[_with(in_first), None], counts[None, _with(ROUND_CARDS - in_first)]
    index = multiset_index(np.concatenate(np.broadcast_arrays(first, second), axis=2))
    return index if 2 * in_first <= ROUND_CARDS else index.T


def _aligned(*shape: int) -> Floats:
    """Ones that start on a cache line, which nearly halves the time of a vector multiply."""
    spare = np.ones(prod(shape) + 8)
    start = -spare.ctypes.data % 64 // 8
    return spare[start : start + prod(shape)].reshape(shape)


class BlockCounter:
    """Applies fixed rows of the table."""

    def __init__(self, rows: NDArray[Any]) -> None:
        self._rows = len(rows)
        blocks = (rows[:, _multisets_of_split(cards)] for cards in range(ROUND_CARDS + 1))
        self._blocks = tuple(
            np.ascontiguousarray(block.reshape(-1, block.shape[2]), np.float64) for block in blocks
        )

    def ways(self, values: NDArray[Any], *, compiled: bool = False) -> Floats:
        """Ways by row and state, from unseen cards by state and value."""
        padded = np.zeros((2 * _HALF, -(-len(values) // _BLOCK) * _BLOCK), np.int16)
        padded[:, : len(values)] = values.T
        ways = np.zeros((self._rows, padded.shape[1]))
        if compiled:
            halves, left = _aligned(2, len(_PARTS), _BLOCK), _aligned(_HALF * ROUND_CARDS, _BLOCK)
            product = _aligned(max(map(len, self._blocks)), _BLOCK)
            _compiled_loop()(padded, self._blocks, halves, left, product, ways)
        else:
            for start in range(0, padded.shape[1], 4 * _BLOCK):
                states = slice(start, start + 4 * _BLOCK)
                ways[:, states] = self._in_numpy(padded[:, states])
        return ways[:, : len(values)]

    def _in_numpy(self, values: NDArray[Any]) -> Floats:
        size, taken = values.shape[1], np.arange(ROUND_CARDS, dtype=np.float64)[:, None]
        left = (values[:, None] - taken).reshape(2, -1, size)
        halves = np.ones((2, len(_PARTS), size))
        for parts in map(_with, range(1, ROUND_CARDS + 1)):
            halves[:, parts] = halves[:, _PARENT[parts]] * left[:, _LAST_CARD[parts]]
        ways = np.zeros((self._rows, size))
        for in_first, block in enumerate(self._blocks):
            split = halves[0, _with(in_first)], halves[1, _with(ROUND_CARDS - in_first)]
            narrow, wide = sorted(split, key=len)
            ways += np.einsum("rks,ks->rs", (block @ wide).reshape(self._rows, -1, size), narrow)
        return ways


def _loop(values: Any, blocks: Any, halves: Any, left: Any, product: Any, ways: Any) -> None:
    """`_in_numpy`, spelt out for the compiler."""
    for start in range(0, values.shape[1], _BLOCK):
        for half in range(2):
            for card in range(len(left)):
                unseen, copies = values[half * _HALF + card // ROUND_CARDS, start:], left[card]
                for state in range(_BLOCK):
                    copies[state] = unseen[state] - card % ROUND_CARDS
            for part in range(1, len(_PARENT)):
                own, parent = halves[half, part], halves[half, _PARENT[part]]
                copies = left[_LAST_CARD[part]]
                for state in range(_BLOCK):
                    own[state] = parent[state] * copies[state]
        for in_first in range(ROUND_CARDS + 1):
            fewer = min(in_first, ROUND_CARDS - in_first)
            more, narrow_half = ROUND_CARDS - fewer, int(in_first != fewer)
            block, parts = blocks[in_first], _FIRST_WITH[fewer + 1] - _FIRST_WITH[fewer]
            wide = halves[1 - narrow_half, _FIRST_WITH[more] : _FIRST_WITH[more + 1]]
            np.dot(block, wide, product[: len(block)])
            for row in range(len(ways)):
                total = ways[row, start:]
                for part in range(parts):
                    summed = product[row * parts + part]
                    narrow = halves[narrow_half, _FIRST_WITH[fewer] + part]
                    for state in range(_BLOCK):
                        total[state] += summed[state] * narrow[state]


@cache
def _compiled_loop() -> Any:
    return compile_cached(_loop, error_model="numpy")

"""Apply a few rows of the counting table to many shoe states, as seven matrix products.

For each split of the six cards between the two halves, the sum over multisets is
(ways to draw each narrow part) × (a block of the table) × (ways to draw each wide part).
"""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.counting.multisets import Multisets
from advisor.game.rules import ROUND_CARDS
from advisor.jit import Compiled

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

    def ways(self, counts: NDArray[Any], thinning: Floats | None = None) -> Floats:
        """Ways by row and state. The arguments are those of `Multisets.part_ways`."""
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

    def compiled_ways(self, counts: NDArray[Any]) -> Floats:
        multisets, padded = self._multisets, in_whole_blocks(counts, STATES_PER_BLOCK)
        ways = np.zeros((self._rows, padded.shape[1]))
        COMPILED_BLOCKS(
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
    """`BlockCounter.ways`, written as loops for numba. `left`, `parts` and `summed` are scratch."""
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
COMPILED_BLOCKS = Compiled(_count_blocks, compile_seconds=1, saves_microseconds=0.0004)

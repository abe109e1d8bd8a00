"""Apply hundreds of rows of the counting table to many shoe states, as a sparse matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.counting.blocks import STATES_PER_BLOCK, aligned
from advisor.counting.multisets import Multisets
from advisor.jit import Compiled

# Without numba, the ways to draw every multiset are held at once, and must fit the CPU cache.
_STATES_AT_ONCE = 16


class SparseCounter:
    """Multiplies shoe states by a scipy sparse matrix with one column per multiset."""

    def __init__(self, multisets: Multisets, rows: Any) -> None:
        self._multisets, self._rows = multisets, rows.astype(np.float64).tocsc()

    def ways(self, counts: NDArray[Any], thinning: Floats | None, *, job_rounds: int) -> Floats:
        compiled = _ADD_SPARSE_TERMS.repays(job_rounds * self._rows.nnz)
        multiply = self._by_compiled_loop if compiled else _ADD_SPARSE_TERMS.timing(self._by_scipy)
        """Ways by row and state. The first two arguments are those of `Multisets.part_ways`."""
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

"""The same formula as loops for numba, for shoes whose seen cards are fully known."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.counting.blocks import STATES_PER_BLOCK, aligned
from advisor.jit import Compiled

_Uint32s = NDArray[np.uint32]


class SparseTerms(NamedTuple):
    """A sparse matrix by rows: where each row's terms start, and their columns and factors."""

    starts: _Uint32s
    columns: _Uint32s
    factors: Floats

    @classmethod
    def of(cls, matrix: Any) -> "SparseTerms":
        from scipy.sparse import csr_array

        rows = csr_array(matrix)
        starts, columns = rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32)
        return cls(starts, columns, rows.data.astype(np.float64))


class CellTerms(NamedTuple):
    """An *entry* is a cell and a card that some partner puts in it: one R[c, a]."""

    entries: _Uint32s  # by entry: its cell, its card, and 1 if the card is a partner of its own
    partners: SparseTerms  # by entry and card
    pairs: _Uint32s  # by pair of cells: the two
    shared: _Uint32s  # by term of the sum over shared cards: its two entries
    shared_in_pair: SparseTerms  # by pair of cells and such term
    one_hand: SparseTerms  # by cell and case
    two_hands: SparseTerms  # by pair of cells and case


def compiled_chances(terms: CellTerms, pool: NDArray[np.int16], cases: int) -> Floats:
    """The chance moved from the base case, by case and state. `pool` is by state and card."""
    entries, cells = len(terms.entries), len(terms.one_hand.starts) - 1
    rows = (pool.shape[1], entries, entries, cells, 3, cases)
    chances = np.empty((cases, len(pool)))
    scratch = tuple(aligned(row, STATES_PER_BLOCK) for row in rows)
    _COMPILED_CELLS.bind(terms, np.require(pool, requirements=["C", "W"]), scratch, chances)()
    return chances


def _count_cells(terms: CellTerms, pool: Any, scratch: Any, chances: Any) -> None:
    unseen, partners, with_card, hands, spare, moved = scratch
    # Ways are summed as whole numbers and divided once, so that the result is numpy's exactly.
    both, second_hands, deals = spare[0], spare[1], spare[2]
    for start in range(0, len(pool), STATES_PER_BLOCK):
        states = min(STATES_PER_BLOCK, len(pool) - start)
        for state in range(states):
            counts, cards = pool[start + state], 0
            for card in range(len(unseen)):
                unseen[card, state] = counts[card]
                cards += counts[card]
            second_hands[state] = (cards - 2) * (cards - 3)
            deals[state] = cards * (cards - 1) * second_hands[state]
        _clear(hands)
        _clear(moved)
        for entry in range(len(terms.entries)):
            own, weighted = partners[entry], with_card[entry]
            in_cell, copies = hands[terms.entries[entry, 0]], unseen[terms.entries[entry, 1]]
            itself = float(terms.entries[entry, 2])
            for state in range(STATES_PER_BLOCK):
                own[state] = -itself
            for term in range(terms.partners.starts[entry], terms.partners.starts[entry + 1]):
                partner = unseen[terms.partners.columns[term]]
                for state in range(STATES_PER_BLOCK):
                    own[state] += partner[state]
            for state in range(STATES_PER_BLOCK):
                weighted[state] = own[state] * copies[state]
                in_cell[state] += weighted[state]
        for cell in range(len(hands)):
            _move(terms.one_hand, cell, hands[cell], moved)
        for case in range(len(moved)):
            for state in range(STATES_PER_BLOCK):
                moved[case, state] *= second_hands[state]
        for pair in range(len(terms.pairs)):
            first, second = hands[terms.pairs[pair, 0]], hands[terms.pairs[pair, 1]]
            same = 2.0 if terms.pairs[pair, 0] == terms.pairs[pair, 1] else 0.0
            for state in range(STATES_PER_BLOCK):
                both[state] = first[state] * (second[state] + same)
            in_pair = terms.shared_in_pair
            for term in range(in_pair.starts[pair], in_pair.starts[pair + 1]):
                entries = terms.shared[in_pair.columns[term]]
                one, other = with_card[entries[0]], partners[entries[1]]
                for state in range(STATES_PER_BLOCK):
                    both[state] -= 4 * one[state] * other[state]
            _move(terms.two_hands, pair, both, moved)
        for case in range(len(moved)):
            found, own = chances[case, start:], moved[case]
            for state in range(states):
                found[state] = own[state] / deals[state]


def _clear(rows: Any) -> None:
    for row in range(len(rows)):
        for state in range(STATES_PER_BLOCK):
            rows[row, state] = 0


def _move(to_cases: SparseTerms, row: int, ways: Any, moved: Any) -> None:
    for term in range(to_cases.starts[row], to_cases.starts[row + 1]):
        found, factor = moved[to_cases.columns[term]], to_cases.factors[term]
        for state in range(STATES_PER_BLOCK):
            found[state] += factor * ways[state]


# Its unit of work is one number in one state.
_COMPILED_CELLS = Compiled(
    _count_cells,
    compile_seconds=1.1,
    saves_microseconds=0.004,
    allocates=False,
    fastmath={"contract"},
)

"""Chances of cases that the first four cards decide, in closed form.

Two-card hands are sorted into cells. With n[a] unseen copies of card a, let R[c, a] count the
partners that put a in cell c, and H[c] = Σ n[a]·R[c, a] the hands in that cell. By inclusion and
exclusion over the cards that two hands would share, Player holds c and Banker d in

    H[c]·H[d] − 4·Σ n[a]·R[c, a]·R[d, a] + 2·H[c]·[c = d]

ways. A card known in part thins its rank, or the ten-value cards, evenly; cells are then split by
rank, and each count is scaled by the chance that its cards were not among those taken.
"""

from functools import cached_property, lru_cache
from math import lcm, prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.game.cards import TEN
from advisor.game.cases import CaseCounter, label_distinct
from advisor.game.rounds import States
from advisor.game.shoe import Shoe
from advisor.jit import Compiled
from advisor.pricing.multisets import STATES_PER_BLOCK, aligned, sequences

Array = NDArray[Any]
Matrix = Any  # a numpy array or, if large, a scipy sparse one

_FIRST_TEN = TEN - 1
_TENS, _UNTHINNED = 13, 14  # rows of the thinning table that follow the 13 ranks
_DRAWN = np.arange(4)
_NUMBERS_AT_ONCE = 100_000
_LARGEST_DENSE_MATRIX = 30_000


class OpeningCounter(CaseCounter):
    """Counts the cases of the first four cards.

    `hand_type` is indexed by a hand's two cards (52 cards or 13 ranks), and `case_of` by Player's
    type and Banker's.
    """

    def __init__(self, hand_type: Array, case_of: Array) -> None:
        self._hand_type, self._case_of = hand_type, case_of
        self._uses_suits = len(hand_type) == 52
        # Cached, because the counts by card never change in a shoe entered without suits.
        self._unthinned = lru_cache(maxsize=1)(self._count_unthinned)

    @cached_property
    def _cells(self) -> "_Cells":
        return _Cells(self._hand_type, self._case_of, by_rank=False)

    @cached_property
    def _cells_by_rank(self) -> "_Cells":
        return _Cells(self._hand_type, self._case_of, by_rank=True)

    def ways(self, shoe: Shoe) -> tuple[Array, int]:
        counts = shoe.cards if self._uses_suits else shoe.ranks
        unseen, infinite = shoe.unseen, shoe.is_infinite
        out_of = sequences(unseen, 4, infinite=infinite)
        other_hand = out_of // sequences(unseen, 2, infinite=infinite)
        if sum(counts) == unseen:
            cells = self._cells
            hands, both = cells.count(np.array(counts, np.float64)[:, None], infinite=infinite)
            ways = (cells.one_hand @ hands * other_hand + cells.two_hands @ both)[:, 0]
            ways[cells.base] += out_of
            return ways.astype(np.int64), out_of

        # A draw's factors fit 64 bits. Their sums do not, so these arrays hold Python integers.
        left, tens = _exact_thinning(shoe.values, shoe.ranks, counts)
        cells, (parts, scale) = self._cells_by_rank, self._unthinned(counts)
        out_of *= scale * prod(tens)
        ways = np.zeros(cells.cases, object)
        ways[cells.base] = out_of
        for (index, case, scaled), times in zip(
            parts, (other_hand * prod(tens[2:]), 1), strict=True
        ):
            if len(case):
                firsts = np.flatnonzero(np.diff(case, prepend=-1))
                terms = left.take(index).prod(axis=0) * scaled
                ways[case[firsts]] += np.add.reduceat(terms, firsts) * times
        return ways, out_of

    def _count_unthinned(self, counts: tuple[int, ...]) -> tuple[list[tuple[Array, ...]], int]:
        """The terms for one hand and for two, and a scale that makes them all whole numbers.

        Each term has its indices in the thinning table, its case, and its ways divided by its
        ranks' denominators and multiplied by the scale. Terms are sorted by case.
        """
        from scipy.sparse import coo_array

        cells, pool = self._cells_by_rank, np.array(counts)
        in_rank = _drawn_from(pool.reshape(1, 13, -1)).ravel()
        found = []
        for drawn, matrix, places in zip(
            cells.count(pool[:, None].astype(np.float64)),
            (cells.one_hand, cells.two_hands),
            cells.thinning_places,
            strict=True,
        ):
            terms = coo_array(matrix)
            index = places[:, terms.col]
            out_of = in_rank[index[: len(index) // 2]].prod(axis=0)
            found.append((index, terms.row, terms.data * drawn[terms.col, 0], out_of))
        scale = lcm(*np.unique(np.concatenate([terms[-1] for terms in found])).tolist())
        parts: list[tuple[Array, ...]] = [
            (index, case, _as_python_ints(ways) * (scale // _as_python_ints(out_of)))
            for index, case, ways, out_of in found
        ]
        return parts, scale

    def chances(self, states: States, job_rounds: int) -> Floats:
        pool = states.ranks
        if self._uses_suits:
            none_seen = np.broadcast_to(np.int16(states.decks), (len(states), 52))
            pool = none_seen if states.cards is None else states.cards
        unseen = states.unseen.astype(np.float64)
        partial = bool(np.einsum("sk->s", pool).sum() != unseen.sum())
        cells = self._cells_by_rank if partial else self._cells
        if not partial and _COMPILED_CELLS.repays(job_rounds * cells.numbers_a_state):
            chances = _compiled_chances(cells.terms, pool, cells.cases)
            chances[cells.base] += 1
            return chances.T
        chances = np.empty((cells.cases, len(states)))
        at_once = max(_NUMBERS_AT_ONCE // cells.numbers_a_state, 8)
        for start in range(0, len(states), at_once):
            rows = slice(start, start + at_once)
            hands, both = _COMPILED_CELLS.timing(cells.count)(
                np.ascontiguousarray(pool[rows].T, np.float64)
            )
            if partial:
                factor = np.divide(*_thinning(states.values[rows], states.ranks[rows], pool[rows]))
                for drawn, places in zip((hands, both), cells.thinning_places, strict=True):
                    for place in places:
                        drawn *= factor.T[place]
            size = unseen[rows]
            ways = cells.one_hand @ hands
            second_hands = (size - 2) * (size - 3)
            ways *= second_hands
            if len(both):
                ways += cells.two_hands @ both
            np.divide(ways, size * (size - 1) * second_hands, out=chances[:, rows])
        chances[cells.base] += 1
        return chances.T


class _Cells:
    """The formula's terms that are not zero, for every hand but those of the most common type.

    Every opening starts in the `base` case, in which both hands have the most common type.
    `one_hand` moves openings to their case as if the other hand had that type, and `two_hands`
    corrects those in which it does not.
    """

    def __init__(self, hand_type: Array, case_of: Array, *, by_rank: bool) -> None:
        rank = np.arange(len(hand_type)) * 13 // len(hand_type)
        low, high = np.minimum.outer(rank, rank), np.maximum.outer(rank, rank)
        cell_of, examples = label_distinct([hand_type, low, high] if by_rank else [hand_type])
        kept = np.flatnonzero(hand_type.take(examples))  # type 0 is the most common
        types, size = hand_type.take(examples[kept]), len(kept)
        self._ranks = np.stack([low.take(examples[kept]), high.take(examples[kept])], axis=1)
        self.cases, self.base = int(case_of.max()) + 1, int(case_of[0, 0])

        # R has an *entry* for each cell and each card that some partner puts in it.
        member = cell_of == kept[:, None, None]
        cell, self._card = np.nonzero(member.any(axis=2))
        self._partners = member[cell, self._card].astype(np.float64)
        self._own_partner = member[cell, self._card, self._card].astype(np.float64)[:, None]
        self._cell = cell
        self._to_hands = _small_as_dense(_one_in_each_column(cell, size))

        def moved(case: Array) -> Matrix:
            return _one_in_each_column(case, self.cases) - _one_in_each_column(
                np.full_like(case, self.base), self.cases
            )

        one_hand = (moved(case_of[types, 0]) + moved(case_of[0, types])).tocsc()
        # Two cells have the same ways whichever hand is in which, so each pair is listed once.
        first, second = np.triu_indices(size)
        two_hands = moved(case_of[types[first], types[second]])
        two_hands += moved(case_of[types[second], types[first]])
        two_hands = (two_hands - one_hand[:, first] - one_hand[:, second]).tocsc()
        terms = np.diff(two_hands.indptr)
        two_hands.data /= np.repeat(1 + (first == second), terms)
        pairs = np.flatnonzero(terms)
        self._first, self._second = first[pairs], second[pairs]
        self._alike = np.flatnonzero(self._first == self._second)
        self.one_hand, self.two_hands = map(_small_as_dense, (one_hand, two_hands[:, pairs]))

        # Two entries for one card make a term of the sum over shared cards.
        pair_of = np.full((size, size), -1)
        pair_of[self._first, self._second] = np.arange(len(pairs))
        by_card = (np.flatnonzero(self._card == card) for card in range(len(rank)))
        one, other = np.hstack([np.reshape(np.meshgrid(own, own), (2, -1)) for own in by_card])
        pair = pair_of[cell[one], cell[other]]
        self._shared = one[pair >= 0], other[pair >= 0]
        self._to_pairs = _small_as_dense(4 * _one_in_each_column(pair[pair >= 0], len(pairs)))
        self.numbers_a_state = len(rank) + 2 * (len(cell) + len(pairs) + len(self._shared[0]))

    def count(self, pool: Floats, *, infinite: bool = False) -> tuple[Floats, Floats]:
        """Ways for one hand by cell, and for two by pair of cells. Columns are states."""
        partners = self._partners @ pool
        if not infinite:
            partners -= self._own_partner
        with_card = pool.take(self._card, axis=0)
        with_card *= partners
        hands = self._to_hands @ with_card
        both = hands.take(self._first, axis=0)
        both *= hands.take(self._second, axis=0)
        if len(both) and not infinite:
            shared = with_card.take(self._shared[0], axis=0)
            shared *= partners.take(self._shared[1], axis=0)
            both -= self._to_pairs @ shared
            both[self._alike] += 2 * hands[self._first[self._alike]]
        return hands, both

    @cached_property
    def terms(self) -> "CellTerms":
        def side_by_side(*columns: Array) -> NDArray[np.uint32]:
            return np.stack(columns, axis=1).astype(np.uint32)

        return CellTerms(
            side_by_side(self._cell, self._card, self._own_partner[:, 0]),
            SparseTerms.of(self._partners),
            side_by_side(self._first, self._second),
            side_by_side(*self._shared),
            SparseTerms.of(self._to_pairs),
            SparseTerms.of(self.one_hand.T),
            SparseTerms.of(self.two_hands.T),
        )

    @cached_property
    def thinning_places(self) -> tuple[Array, Array]:
        """Indices into the thinning table: for one hand by cell, and for two by pair of cells."""
        two_hands = np.hstack([self._ranks[self._first], self._ranks[self._second]])
        return _thinning_places(self._ranks), _thinning_places(two_hands)


def _one_in_each_column(rows: Array, height: int) -> Matrix:
    from scipy.sparse import csc_array

    width = len(rows)
    return csc_array((np.ones(width), rows, np.arange(width + 1)), shape=(height, width))


def _small_as_dense(matrix: Matrix) -> Matrix:
    return matrix.toarray() if prod(matrix.shape) <= _LARGEST_DENSE_MATRIX else matrix.tocsr()


def _thinning_places(ranks: Array) -> Array:
    """Where to find, in the flat thinning table, the two factors for each card of these draws."""
    place = np.arange(ranks.shape[1])
    earlier = place[:, None] > place
    same_rank_before = ((ranks[:, :, None] == ranks[:, None, :]) & earlier).sum(axis=2)
    # Tens are counted first, so every draw has the same denominator at this level.
    tens = (ranks >= _FIRST_TEN).sum(axis=1, keepdims=True)
    by_value = np.where(place < tens, _TENS, _UNTHINNED) * 4 + place
    return np.hstack([ranks * 4 + same_rank_before, by_value]).T


def _thinning(values: Array, ranks: Array, pool: Array) -> tuple[Array, Array]:
    """The thinning table, as numerators and denominators: the chance that the first to fourth card
    drawn from each rank, or from the tens, is still unseen.
    """
    left, out_of = np.empty((2, len(pool), _UNTHINNED + 1, 4), np.int64)
    left[:, :_TENS] = ranks[:, :, None] - _DRAWN
    left[:, _TENS] = values[:, :1] - _DRAWN
    out_of[:, :_TENS] = _drawn_from(pool.reshape(len(pool), 13, -1))
    out_of[:, _TENS:] = left[:, _UNTHINNED:] = _drawn_from(ranks[:, None, _FIRST_TEN:])
    return left.reshape(len(pool), -1), out_of.reshape(len(pool), -1)


def _drawn_from(groups: Array) -> Array:
    sizes: Array = np.maximum(groups.sum(axis=2, keepdims=True) - _DRAWN, 1)
    return sizes


@lru_cache(maxsize=4)
def _exact_thinning(*levels: tuple[int, ...]) -> tuple[Array, list[int]]:
    """The thinning table's numerators, and the denominators of its row for the tens."""
    (left,), (out_of,) = _thinning(*(np.array([level]) for level in levels))
    return left, out_of.reshape(-1, 4)[_TENS].tolist()


def _as_python_ints(numbers: Array) -> Array:
    return numbers.astype(np.int64).astype(object)


# --- The same formula as loops for numba, for shoes whose seen cards are fully known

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


def _compiled_chances(terms: CellTerms, pool: NDArray[np.int16], cases: int) -> Floats:
    """The chance moved from the base case, by case and state. `pool` is by state and card."""
    entries, cells = len(terms.entries), len(terms.one_hand.starts) - 1
    rows = (pool.shape[1], entries, entries, cells, 3, cases)
    chances = np.empty((cases, len(pool)))
    scratch = tuple(aligned(row, STATES_PER_BLOCK) for row in rows)
    _COMPILED_CELLS(terms, np.require(pool, requirements=["C", "W"]), scratch, chances)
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

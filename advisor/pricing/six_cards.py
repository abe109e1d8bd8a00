"""Chances of cases that six cards decide, each by the method that is fastest for it."""

from __future__ import annotations

from functools import cache, cached_property, lru_cache
from math import perm
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers, Mask
from advisor.game.cards import TEN
from advisor.game.cases import Averager, CaseCounter
from advisor.game.conditions import BY_RANK, BY_VALUE, Deals, all_deals
from advisor.game.rounds import States
from advisor.game.rules import ROUND_CARDS
from advisor.game.shoe import Shoe
from advisor.pricing import thirds_first
from advisor.pricing.multisets import (
    BlockCounter,
    SparseCounter,
    counting_table,
    multisets,
    sequences,
)
from advisor.pricing.thirds_first import ThirdsFirstCounter

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Floats represent every integer below this, so smaller sums of counts are exact.
_EXACT_IN_FLOAT = 2**53
# One row of the block method costs about as much as this many terms of the thirds-first method.
_TERMS_PER_ROW = 550
# With more rows than this, the table is sparse enough for a sparse product to be cheaper.
_MOST_DENSE_ROWS = 160


class SixCardCounter(CaseCounter):
    """Counts cases from a counting table over these `kinds` of card, with case 0 left empty."""

    def __init__(
        self, kinds: int, table: csr_array[Any], case_of_outcome: NDArray[Any] | None = None
    ) -> None:
        self._multisets, self._table = multisets(kinds), table
        self._cases, self._case_of_outcome = table.shape[0], case_of_outcome

    @classmethod
    def of_deals(cls, deals: Deals, case_of_deal: NDArray[Any], fits: Mask | None = None) -> Self:
        return cls(deals.kinds, counting_table(deals, case_of_deal, fits))

    @classmethod
    def of_outcomes(cls, case_of_outcome: NDArray[Any]) -> Self:
        from scipy.sparse import csr_array

        member = case_of_outcome == np.arange(case_of_outcome.max() + 1)[:, None]
        member[0] = False
        return cls(BY_VALUE, csr_array(member) @ _table_of_outcomes(), case_of_outcome)

    def ways(self, shoe: Shoe) -> tuple[NDArray[Any], int]:
        by_rank = self._multisets.kinds == BY_RANK
        out_of = sequences(shoe.unseen, ROUND_CARDS, infinite=shoe.is_infinite)
        drawn = _drawn(shoe.ranks if by_rank else shoe.values, shoe.is_infinite)
        if by_rank and (tens := sum(shoe.ranks[TEN - 1 :])) > shoe.values[0]:
            # Some ten-value cards were seen without their rank. The chance that all of a multiset's
            # tens remain depends on how many it has. Over a common denominator, that overflows 64
            # bits.
            most = min(tens, ROUND_CARDS)
            stayed = [perm(shoe.values[0], n) * perm(tens - n, most - n) for n in range(most + 1)]
            by_tens = self._table_by_tens @ drawn
            ways = by_tens.reshape(self._cases, -1)[:, : most + 1] @ np.array(stayed, object)
            out_of *= perm(tens, most)
        else:
            ways = self._table @ drawn
        ways[0] = out_of - ways.sum()
        return ways, out_of

    @cached_property
    def _table_by_tens(self) -> csr_array[Any]:
        """The table with each row split into seven, by the multiset's number of tens."""
        from scipy.sparse import csr_array

        entries, sizes = self._table.tocoo(), ROUND_CARDS + 1
        rows = entries.row * sizes + self._multisets.tens[entries.col]
        shape = self._cases * sizes, len(self._multisets)
        return csr_array((entries.data, (rows, entries.col)), shape=shape)

    def chances(self, states: States, job_rounds: int) -> Floats:
        rows, out_of = self._cases - 1, _six_card_sequences(states)
        if rows == 0:
            return np.ones((len(states), 1))
        count, pool = self._many_states.ways, self._pool(states)
        if not self._suits_thirds_first(rows):
            ways = count(*pool, job_rounds=job_rounds)
        elif thirds_first.COMPILED_COUNT.repays(job_rounds * rows):
            ways = self._thirds_first.compiled_ways(states.values.T)
        else:
            ways = thirds_first.COMPILED_COUNT.timing(count)(*pool)
        chances = np.empty((self._cases, len(states)))
        np.divide(out_of - ways.sum(axis=0), out_of, out=chances[0])
        np.divide(ways, out_of, out=chances[1:])
        return chances.T

    def shortcut(self, values: Floats, job_rounds: int) -> Averager | None:
        """The compiled loop adds in another order, so it is used only for sums of whole numbers,
        which neither loop rounds."""
        columns = values.shape[1]
        if columns >= self._cases - 1 or self._suits_thirds_first(columns):
            return None
        # With more cases than columns, folding the values into the table leaves fewer rows.
        gains = values - values[0]
        folded = BlockCounter(self._multisets, (self._table.T @ gains).T)
        is_whole = (gains == np.abs(gains).round()).all()

        def average(states: States) -> Floats:
            sums = folded.ways(*self._pool(states), job_rounds=job_rounds if is_whole else 0)
            if is_whole and job_rounds and (sums >= _EXACT_IN_FLOAT).any():
                sums = folded.ways(*self._pool(states))
            return np.asarray((sums / _six_card_sequences(states)).T + values[0])

        return average

    def _suits_thirds_first(self, rows: int) -> bool:
        if self._case_of_outcome is None:
            return False
        return self._thirds_first.terms < rows * _TERMS_PER_ROW

    @cached_property
    def _thirds_first(self) -> ThirdsFirstCounter:
        assert self._case_of_outcome is not None
        return ThirdsFirstCounter(self._case_of_outcome)

    @cached_property
    def _many_states(self) -> BlockCounter | SparseCounter:
        """Counts every case but the first."""
        if self._cases - 1 > _MOST_DENSE_ROWS:
            return SparseCounter(self._multisets, self._table[1:])
        return BlockCounter(self._multisets, self._table[1:].toarray())

    def _pool(self, states: States) -> tuple[NDArray[Any], Floats | None]:
        """The arguments of `Multisets.part_ways`."""
        if self._multisets.kinds == BY_VALUE:
            return states.values.T, None
        tens, unseen_tens = states.ranks[:, TEN - 1 :].sum(axis=1), states.values[:, 0]
        if (tens == unseen_tens).all():
            return states.ranks.T, None
        taken = np.arange(ROUND_CARDS)[:, None]
        stays = np.maximum(unseen_tens - taken, 0) / np.maximum(tens - taken, 1)
        return states.ranks.T, np.vstack([np.ones(len(states)), stays.cumprod(axis=0)])


@cache
def _table_of_outcomes() -> csr_array[Any]:
    deals = all_deals(BY_VALUE)
    return counting_table(deals, deals.outcome + 1)[1:]


@lru_cache(maxsize=2)
def _drawn(counts: tuple[int, ...], infinite: bool) -> Integers:
    """Cached, because the table's other bets are priced on the same shoe next."""
    return multisets(len(counts)).exact_ways(counts, infinite=infinite)


def _six_card_sequences(states: States) -> Floats:
    unseen = states.unseen.astype(np.float64)
    product = unseen.copy()
    for taken in range(1, ROUND_CARDS):
        product *= unseen - taken
    return product

"""Every way to deal a round, by rank, as arrays that broadcast against each other."""

from collections.abc import Iterable
from functools import cache, cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Indices, Mask
from advisor.game.cards import TEN
from advisor.game.rules import DREW_THIRD, OUTCOME_AFTER

Ranks = NDArray[np.int8]

# The number of distinct ranks: 10 with T standing for all ten-value cards, or all 13.
BY_VALUE, BY_RANK = 10, 13
NOT_DEALT = 0  # in place of the rank of a third card


class Deals:
    """The four axes are Player's first two cards, Banker's, the fifth card and the sixth.

    A hand's first two cards play alike in either order, so each pair of ranks is listed once.
    Every deal has six cards, though the round may leave the last one or two unused.
    """

    def __init__(self, kinds: int) -> None:
        self.kinds = kinds
        self.ranks: Ranks = np.arange(1, kinds + 1, dtype=np.int8)
        # The lower and the higher rank of each two-card hand.
        self.low, self.high = (self.ranks[indices] for indices in np.triu_indices(kinds))
        self.shape = (len(self.low), len(self.low), kinds, kinds)
        player, banker, fifth, sixth = np.indices(self.shape, sparse=True)
        totals = (_value(self.low) + _value(self.high)) % 10
        self.player_opening_total, self.banker_opening_total = totals[player], totals[banker]
        values = _value(self.ranks)
        after_totals = OUTCOME_AFTER[:, :, values[:, None], values]
        self.outcome: NDArray[np.int16] = after_totals[totals[:, None], totals]

        player_drew = DREW_THIRD[self.outcome[:, :, :1, :1], 0]
        banker_drew = DREW_THIRD[self.outcome[:, :, :, :1], 1]
        next_card = np.where(player_drew, self.ranks[sixth], self.ranks[fifth])
        self.player_third: Ranks = np.where(player_drew, self.ranks[fifth], np.int8(NOT_DEALT))
        self.banker_third: Ranks = np.where(banker_drew, next_card, np.int8(NOT_DEALT))
        opening = [ranks[hand] for hand in (player, banker) for ranks in (self.low, self.high)]
        self.cards: list[Ranks] = [*opening, self.player_third, self.banker_third]

    def count_of(self, ranks: list[int]) -> NDArray[np.int8]:
        """How many of the round's cards have these ranks."""
        return _how_many(among(card, ranks) for card in self.cards)

    def have_sets(self, sets: tuple[int, ...]) -> Mask:
        """Whether the round's cards form exactly these same-rank sets, ignoring single cards."""
        # Among six cards, these two numbers identify the list of sets.
        matches, repeats = self._matches_and_repeats
        wanted_matches = sum(size * (size - 1) // 2 for size in sets)
        return np.asarray((matches == wanted_matches) & (repeats == sum(sets) - len(sets)))

    @cached_property
    def _matches_and_repeats(self) -> tuple[NDArray[np.int8], NDArray[np.int8]]:
        """How many pairs of cards share a rank, and how many cards repeat an earlier one's."""
        earlier_alike = [
            _how_many((card == earlier) & (card != NOT_DEALT) for earlier in self.cards[:place])
            for place, card in enumerate(self.cards)
        ]
        return reduce(np.add, earlier_alike), _how_many(matches > 0 for matches in earlier_alike)


def among(numbers: NDArray[Any], wanted: Iterable[Any]) -> Mask:
    """`np.isin`, but several times as fast on large arrays of bytes."""
    return np.asarray(reduce(np.logical_or, (numbers == number for number in set(wanted))))


def _how_many(masks: Iterable[Mask]) -> NDArray[np.int8]:
    return np.asarray(reduce(np.add, masks, np.zeros((), np.int8)))


def _value(ranks: Ranks) -> Indices:
    return np.where(ranks < TEN, ranks, 0).astype(np.intp)


@cache
def all_deals(kinds: int) -> Deals:
    return Deals(kinds)

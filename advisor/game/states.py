"""The unseen cards of many shoe states, as arrays."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Mask
from advisor.game.cards import CARDS, NO_CARD, SOME_TEN, TEN
from advisor.game.rounds import Rounds
from advisor.game.shoe import Shoe

CardCounts = NDArray[np.int16]

# How much each card code subtracts from the counts of a Shoe.
_TAKES_RANK = np.zeros((NO_CARD + 1, 16), np.int16)
_TAKES_RANK[np.arange(NO_CARD), [card.rank for card in CARDS]] = 1
_TAKES_CARD = np.eye(NO_CARD + 1, 52, dtype=np.int16)


@dataclass(frozen=True, eq=False)
class States:
    """One row per state, counted as in Shoe. `cards` is None when suits are not tracked."""

    decks: int
    values: CardCounts
    ranks: CardCounts
    cards: CardCounts | None = None

    @classmethod
    def before(cls, rounds: Rounds, decks: int, *, suits: bool = False) -> Self:
        """What was unseen as each round was about to start."""
        by_rank = _seen_before(rounds, _TAKES_RANK)
        cards = decks - _seen_before(rounds, _TAKES_CARD) if suits else None
        return cls.of_ranks(decks, 4 * decks - by_rank[:, 1:14], by_rank[:, SOME_TEN], cards)

    @classmethod
    def full_shoe(cls, decks: int) -> Self:
        ranks, cards = np.full((1, 13), 4 * decks, np.int16), np.full((1, 52), decks, np.int16)
        return cls.of_ranks(decks, ranks, cards=cards)

    @classmethod
    def of_ranks(
        cls, decks: int, ranks: CardCounts, some_tens_seen: Any = 0, cards: CardCounts | None = None
    ) -> Self:
        values = np.empty((len(ranks), 10), np.int16)
        values[:, 0] = sum(ranks[:, rank - 1] for rank in range(TEN, 14)) - some_tens_seen
        values[:, 1:] = ranks[:, : TEN - 1]
        return cls(decks, values, ranks, cards)

    def __len__(self) -> int:
        return len(self.values)

    def __getitem__(self, rows: slice | NDArray[Any]) -> Self:
        cards = None if self.cards is None else self.cards[rows]
        return type(self)(self.decks, self.values[rows], self.ranks[rows], cards)

    @cached_property
    def unseen(self) -> CardCounts:
        unseen: CardCounts = np.einsum("sv->s", self.values)
        return unseen

    @cached_property
    def ranks_known(self) -> Mask:
        """Whether every card seen so far showed its rank."""
        return np.asarray(np.einsum("sr->s", self.ranks) == self.unseen)

    @cached_property
    def suits_known(self) -> Mask:
        """Whether every card seen so far showed its suit, and suits were counted."""
        if self.cards is None:
            return np.zeros(len(self), dtype=bool)
        return np.asarray(np.einsum("sc->s", self.cards) == self.unseen)

    def shoe(self, row: int) -> Shoe:
        levels = [self.values, self.ranks] + ([] if self.cards is None else [self.cards])
        return Shoe._counted(self.decks, *(level[row].tolist() for level in levels))


def _seen_before(rounds: Rounds, takes: CardCounts) -> CardCounts:
    # Four 16-bit counts are added as one 64-bit number, which is four times as fast. No final count
    # is negative or too large, so any carries between them cancel.
    packed = takes.view(np.int64)
    change = np.zeros((len(rounds), packed.shape[1]), np.int64)
    for column in rounds.cards[:-1].T:
        change[1:] += packed.take(column, axis=0)
    starts = rounds.starts
    change[starts] = 0
    np.add.at(change, rounds.shown_before, packed[rounds.shown_card])
    if len(starts) > 1:
        # Subtract the previous shoe's total at each shoe's first row, so that one cumsum is enough.
        change[starts[1:]] -= np.add.reduceat(change, starts)[:-1]
    return np.cumsum(change, axis=0, out=change).view(np.int16)

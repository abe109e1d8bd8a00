"""Finished rounds, and the unseen cards before each, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Indices, Integers, Mask
from advisor.game.cards import CARDS, CODE_OF, NO_CARD, SOME_TEN, TEN, Card
from advisor.game.rules import INDEX_OF_OUTCOME, OUTCOMES, WINNER_OF_OUTCOME, WINNERS, Round, Winner
from advisor.game.shoe import Shoe

if TYPE_CHECKING:
    from advisor.game.table import Table

# --- Finished rounds: the common form of simulated, recorded and live shoes

# The columns of `Rounds.cards`, in the order in which the cards leave the shoe.
DEALING_ORDER = [0, 3, 1, 4, 2, 5]

# A result code holds as much as was recorded: an index into OUTCOMES when the cards are known,
# TOTALS_ONLY + 10 × Player's total + Banker's, or WINNER_ONLY + an index into WINNERS.
TOTALS_ONLY = len(OUTCOMES)
WINNER_ONLY = TOTALS_ONLY + 100

# RESULT_FITS[result, outcome]: whether a round with that result may have had that outcome.
RESULT_FITS = np.vstack(
    [
        np.eye(len(OUTCOMES), dtype=bool),
        [
            [outcome[:2] == totals for outcome in OUTCOMES]
            for totals in product(range(10), repeat=2)
        ],
        [winner == WINNER_OF_OUTCOME for winner in range(len(WINNERS))],
    ]
)
WINNER_OF_RESULT: NDArray[np.int8] = WINNER_OF_OUTCOME[RESULT_FITS.argmax(axis=1)]


class SeenRound(NamedTuple):
    """A finished round, with the cards seen outside any known hand since the one before it."""

    shoe: int
    number: int
    hands: Round
    shown: tuple[Card, ...] = ()
    stated_winner: Winner = "tie"  # counts only when the hands are not known
    joined: bool = False  # read off the board on joining the table, so nothing could be staked

    @property
    def winner(self) -> Winner:
        return self.hands.outcome.winner if self.hands.player else self.stated_winner

    @property
    def result(self) -> int:
        if self.hands.player:
            return INDEX_OF_OUTCOME[self.hands.outcome]
        return WINNER_ONLY + WINNERS.index(self.stated_winner)


@dataclass(frozen=True, eq=False)
class Rounds:
    """One row per round, shoe after shoe. Rounds missed or skipped have no row."""

    shoe: Integers  # counted from 0, without gaps
    number: Integers  # the round's number in its shoe, from 1
    cards: NDArray[np.uint8]  # codes of Player's three cards, then Banker's; NO_CARD for none
    result: NDArray[np.int16]
    shown_before: Integers  # rows, in order, before which a burn card was shown
    shown_card: NDArray[np.uint8]
    # By round and side (Player, Banker), for records that flag pairs without giving the cards:
    # 1 if the first two cards were a pair, 0 if not, -1 if not recorded.
    pair_flags: NDArray[np.int8] | None = None
    joined_flags: Mask | None = None  # see `joined`

    @classmethod
    def of(cls, rounds: Sequence[SeenRound]) -> Self:
        cards = np.full((len(rounds), 6), NO_CARD, np.uint8)
        for row, seen in enumerate(rounds):
            for start, hand in ((0, seen.hands.player), (3, seen.hands.banker)):
                cards[row, start : start + len(hand)] = [CODE_OF[card] for card in hand]
        shown = [(row, CODE_OF[card]) for row, seen in enumerate(rounds) for card in seen.shown]
        return cls(
            shoe=np.unique([seen.shoe for seen in rounds], return_inverse=True)[1],
            number=np.array([seen.number for seen in rounds], np.int64),
            cards=cards,
            result=np.array([seen.result for seen in rounds], np.int16),
            shown_before=np.array([row for row, _ in shown], np.int64),
            shown_card=np.array([code for _, code in shown], np.uint8),
            joined_flags=np.array([seen.joined for seen in rounds], dtype=bool),
        )

    def __len__(self) -> int:
        return len(self.shoe)

    @property
    def shoe_count(self) -> int:
        return int(self.shoe[-1] - self.shoe[0]) + 1 if len(self) else 0

    @property
    def starts(self) -> Integers:
        """The first row of each shoe."""
        return np.flatnonzero(np.diff(self.shoe, prepend=-1))

    @property
    def winner(self) -> NDArray[np.int8]:
        """Indices into WINNERS."""
        return WINNER_OF_RESULT[self.result]

    @property
    def has_cards(self) -> Mask:
        return self.result < TOTALS_ONLY

    @property
    def joined(self) -> Mask:
        """The rounds from before the player sat down. A strategy plays them on paper only."""
        return np.zeros(len(self), dtype=bool) if self.joined_flags is None else self.joined_flags

    @property
    def tracks_cards(self) -> bool:
        """Whether any cards are known, beyond one burn card a shoe."""
        return bool(self.has_cards.any()) or len(self.shown_card) > self.shoe_count

    @cached_property
    def opening_hands(self) -> tuple[Indices, ...]:
        """Player's and Banker's first two cards, each pair as an index into a flat table."""
        cards = self.cards
        return tuple(
            cards[:, at].astype(np.intp) * (NO_CARD + 1) + cards[:, at + 1] for at in (0, 3)
        )

    def so_far(self, by_round: NDArray[Any]) -> Integers:
        """For each round, the sum over the earlier rounds of its shoe."""
        before = np.cumsum(by_round) - by_round
        return np.asarray(before - before[self.starts][self.shoe - self.shoe[0]])

    def hands(self, row: int) -> Round:
        player, banker = (
            tuple(CARDS[code] for code in hand if code != NO_CARD)
            for hand in self.cards[row].reshape(2, 3)
        )
        return Round(player, banker)

    def shoes(self, first: int, stop: int) -> Self:
        """The rounds of shoes `first` up to but not including `stop`."""
        start, end = np.searchsorted(self.shoe, (first, stop))
        shown = slice(*np.searchsorted(self.shown_before, (start, end)))
        rows = slice(start, end)
        return type(self)(
            self.shoe[rows],
            self.number[rows],
            self.cards[rows],
            self.result[rows],
            self.shown_before[shown] - start,
            self.shown_card[shown],
            None if self.pair_flags is None else self.pair_flags[rows],
            None if self.joined_flags is None else self.joined_flags[rows],
        )


# --- The unseen cards of many shoe states, as arrays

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
    def before(cls, rounds: Rounds, table: "Table", *, suits: bool = False) -> Self:
        """What was unseen as each round was about to start."""
        decks = table.decks
        if table.reshuffles:
            return cls.full_shoe(decks)[np.zeros(len(rounds), np.intp)]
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

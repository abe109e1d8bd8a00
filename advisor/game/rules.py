"""The drawing rules of punto banco. Every table of them elsewhere is derived from here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple, Self

import numpy as np

from advisor.game.cards import Card

Side = Literal["player", "banker"]
Winner = Literal["banker", "player", "tie"]
WINNERS: tuple[Winner, ...] = ("banker", "player", "tie")

# A round can take this many cards, so none starts with fewer.
ROUND_CARDS = 6
FEWEST_CARDS = 4
USUAL_CARDS = 4.94  # in a round, on average
STOOD = 10

_BANKER_DRAWS_AGAINST = {
    3: (0, 1, 2, 3, 4, 5, 6, 7, 9),
    4: (2, 3, 4, 5, 6, 7),
    5: (4, 5, 6, 7),
    6: (6, 7),
    7: (),
}


def is_natural(two_card_total: int) -> bool:
    return two_card_total >= 8


def player_draws(player: int, banker: int) -> bool:
    """Whether Player takes a third card, from the two-card totals."""
    return player <= 5 and not is_natural(banker)


def banker_draws(player: int, banker: int, player_third: int) -> bool:
    """Whether Banker takes a third card. `player_third` is its value, or STOOD."""
    if is_natural(player) or is_natural(banker):
        return False
    if player_third == STOOD:
        return banker <= 5
    return banker <= 2 or player_third in _BANKER_DRAWS_AGAINST[banker]


def winner_of(player_total: int, banker_total: int) -> Winner:
    if player_total == banker_total:
        return "tie"
    return "player" if player_total > banker_total else "banker"


def total(hand: Iterable[Card]) -> int:
    return sum(card.value for card in hand) % 10


def cards_burnt(shown_value: int) -> int:
    """How many cards go face down after the first card of a shoe is shown."""
    return shown_value or 10


def most_rounds(decks: int) -> int:
    """An upper bound on the rounds in a shoe of this many decks."""
    return 52 * decks // FEWEST_CARDS


class Outcome(NamedTuple):
    """The two totals of a round, and the number of cards in each hand."""

    player_total: int
    banker_total: int
    player_cards: int
    banker_cards: int

    @property
    def winner(self) -> Winner:
        return winner_of(self.player_total, self.banker_total)


@dataclass(frozen=True, slots=True)
class Round:
    """Two hands, complete or still being dealt."""

    player: tuple[Card, ...] = ()
    banker: tuple[Card, ...] = ()

    @classmethod
    def of(cls, dealt: Sequence[Card]) -> Self:
        """The round that starts with these cards. Cards past its end are left out."""
        current = cls()
        for card in dealt:
            if current.next_card is None:
                break
            current = current.deal(card)
        return current

    @property
    def next_card(self) -> Side | None:
        """Whose card is next, or None when the round is over."""
        if len(self.banker) < 2:
            return "player" if len(self.player) == len(self.banker) else "banker"
        player, banker = total(self.player[:2]), total(self.banker[:2])
        if len(self.player) == 2 and player_draws(player, banker):
            return "player"
        third = self.player[2].value if len(self.player) == 3 else STOOD
        return "banker" if len(self.banker) == 2 and banker_draws(player, banker, third) else None

    def deal(self, card: Card) -> Self:
        """The round with one more card, in the hand that is due one."""
        side = self.next_card
        assert side is not None, "the round is over"
        if side == "player":
            return type(self)((*self.player, card), self.banker)
        return type(self)(self.player, (*self.banker, card))

    @property
    def dealt(self) -> tuple[Card, ...]:
        """The cards in dealing order."""
        hands = (self.player, self.banker)
        return tuple(hand[place] for place in range(3) for hand in hands if place < len(hand))

    @property
    def outcome(self) -> Outcome:
        return Outcome(total(self.player), total(self.banker), len(self.player), len(self.banker))


def _finish(player: int, banker: int, fifth: int, sixth: int) -> Outcome:
    drew = player_draws(player, banker)
    follows = banker_draws(player, banker, fifth if drew else STOOD)
    return Outcome(
        (player + fifth * drew) % 10,
        (banker + (sixth if drew else fifth) * follows) % 10,
        2 + drew,
        2 + follows,
    )


_ENDINGS = [_finish(*start) for start in product(range(10), repeat=4)]

# Every possible outcome. Arrays hold an outcome as its index here.
OUTCOMES = tuple(sorted(set(_ENDINGS)))
INDEX_OF_OUTCOME = {outcome: index for index, outcome in enumerate(OUTCOMES)}
WINNER_OF_OUTCOME = np.array([WINNERS.index(outcome.winner) for outcome in OUTCOMES], np.int8)
DREW_THIRD = np.array(
    [(outcome.player_cards == 3, outcome.banker_cards == 3) for outcome in OUTCOMES]
)
CARDS_USED = FEWEST_CARDS + DREW_THIRD.sum(axis=1)

# OUTCOME_AFTER[Player's two-card total, Banker's, fifth card's value, sixth card's value]
OUTCOME_AFTER = np.array([INDEX_OF_OUTCOME[end] for end in _ENDINGS], np.int16).reshape((10,) * 4)

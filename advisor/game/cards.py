"""Cards, known wholly or in part, and their text notation."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Self

import numpy as np

from advisor.errors import InvalidCardError
from advisor.text import described, quoted

RANK_SYMBOLS = "0A23456789TJQK"
RANKS = RANK_SYMBOLS[1:]
SUITS = "shdc"
SUIT_GLYPHS = "♠♥♦♣"
SOME_TEN = 0
TEN = 10

_RANK_SPELLINGS = {symbol: rank for rank, symbol in enumerate(RANK_SYMBOLS)} | {"1": 1, "10": TEN}
_SUIT_SPELLINGS = {
    symbol: suit
    for symbols in (SUITS.upper(), SUIT_GLYPHS, "♤♡♢♧")
    for suit, symbol in enumerate(symbols)
}
_EMOJI_STYLE = dict.fromkeys((0xFE0E, 0xFE0F))


def is_whole_below(number: object, stop: int) -> bool:
    """Whether this is a Python or numpy integer in `range(stop)`."""
    return isinstance(number, int | np.integer) and 0 <= int(number) < stop


@dataclass(frozen=True, slots=True)
class Card:
    """Rank 1 to 13, or 0 for a ten-value card of unknown rank. Suit 0 to 3, or None."""

    rank: int
    suit: int | None = None

    def __post_init__(self) -> None:
        has_rank = is_whole_below(self.rank, 14)
        if not (has_rank and (self.suit is None or (self.rank and is_whole_below(self.suit, 4)))):
            raise InvalidCardError(f"{self!r} is not a card. Use Card.parse, as in 'K' or '9h'.")

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `K`, `10`, `0`, `9h`, `♥9` or `0D`, in either case."""
        if not isinstance(text, str):
            raise InvalidCardError(f"{described(text)} is not a card. Give text, as in '9h'.")
        token = unicodedata.normalize("NFKC", text).translate(_EMOJI_STYLE).strip().upper()
        suit = None
        if token[-1:] in _SUIT_SPELLINGS:
            token, suit = token[:-1], _SUIT_SPELLINGS[token[-1]]
        elif token[:1] in _SUIT_SPELLINGS:
            token, suit = token[1:], _SUIT_SPELLINGS[token[0]]
        if token not in _RANK_SPELLINGS:
            raise InvalidCardError(
                f"{quoted(text)} is not a card. Use A, 2 to 9, T, J, Q or K, or 0 for any "
                "ten-value card; a suit (s, h, d, c) may follow."
            )
        rank = _RANK_SPELLINGS[token]
        return cls(TEN if rank == SOME_TEN and suit is not None else rank, suit)

    @property
    def value(self) -> int:
        """The card's points."""
        return self.rank if self.rank < TEN else 0

    def __str__(self) -> str:
        return RANK_SYMBOLS[self.rank] + ("" if self.suit is None else SUITS[self.suit])


def as_card(given: Card | str | int) -> Card:
    """A card from itself, its text, or its rank as `Card` numbers it."""
    if isinstance(given, Card):
        return given
    return Card(int(given)) if isinstance(given, int | np.integer) else Card.parse(given)


def parse_cards(text: str) -> list[Card]:
    """Cards separated by spaces or commas."""
    return [Card.parse(token) for token in re.split(r"[\s,]+", text) if token]


# Arrays hold a card as its code, which is its index here. The first 52 have both rank and suit.
CARDS = (
    *(Card(rank, suit) for rank in range(1, 14) for suit in range(4)),
    *(Card(rank) for rank in range(1, 14)),
    Card(SOME_TEN),
)
CODE_OF = {card: code for code, card in enumerate(CARDS)}
NO_CARD = len(CARDS)
VALUE_OF_CODE = np.array([*(card.value for card in CARDS), 0], dtype=np.uint8)
RANK_OF_CODE = np.array([*(card.rank for card in CARDS), 0], dtype=np.uint8)

# Which of the 52 cards each code may stand for. NO_CARD may be any of them.
FITS = np.array(
    [
        [
            card.value == whole.value
            and card.rank in (SOME_TEN, whole.rank)
            and card.suit in (None, whole.suit)
            for whole in CARDS[:52]
        ]
        for card in CARDS
    ]
    + [[True] * 52]
)

"""What is known of the next cards to leave the shoe, as in `9 ? 6-9`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from advisor.arrays import Mask
from advisor.errors import InvalidCardError, UsageError
from advisor.game.cards import CODE_OF, FITS, VALUE_OF_CODE, Card
from advisor.game.rules import ROUND_CARDS
from advisor.settings import texts
from advisor.text import quoted

_FORMS = "Give each next card as a card, as ?, or as a range of points from 0 to 9, such as 6-9."


@dataclass(frozen=True)
class NextCards:
    """For each of the next cards in dealing order, the card or the range of its points."""

    known: tuple[Card | range, ...]

    def fits(self) -> Mask:
        """Which ranks each of a round's six cards may have, from ace to king."""
        fits = np.ones((ROUND_CARDS, 52), dtype=bool)
        for place, card in enumerate(self.known):
            if isinstance(card, Card):
                fits[place] = FITS[CODE_OF[card]]
            else:
                fits[place] = np.isin(VALUE_OF_CODE[:52], card)
        return np.asarray(fits.reshape(ROUND_CARDS, 13, 4).any(axis=2))


def parse_next_cards(given: str | Iterable[Card | str]) -> NextCards | None:
    """None if nothing is known of any card."""
    text = re.sub(r"\s*[-–]\s*", "-", " ".join(texts(given)))
    words = text.replace(",", " ").split()
    if len(words) > ROUND_CARDS:
        raise UsageError(f"a round takes at most six cards, not {len(words)}. Give the first six.")
    return NextCards(tuple(map(_card_or_range, words))) if set(words) - {"?"} else None


def _card_or_range(word: str) -> Card | range:
    if word == "?":
        return range(10)
    ends = re.fullmatch(r"([0-9])-([0-9])", word.upper().replace("A", "1"))
    if ends and ends[1] <= ends[2]:
        return range(int(ends[1]), int(ends[2]) + 1)
    try:
        return Card.parse(word)
    except InvalidCardError:
        raise InvalidCardError(f"cannot read {quoted(word)}. {_FORMS}") from None

"""Shoes that show more of some card than their decks hold."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import CARDS, NO_CARD, SOME_TEN

_SHOES_AT_ONCE = 5000

# Each count that a shoe must not exceed: its name, and the most there are in a deck.
LIMITS = [(f"{card} cards", 1) for card in CARDS[:52]]
LIMITS += [(f"cards of rank {card}", 4) for card in CARDS[52:65]] + [("ten-value cards", 16)]
_COUNTS_TOWARDS = np.array(
    [
        [card == other for other in CARDS[:52]]
        + [card.rank == other.rank for other in CARDS[52:65]]
        + [card.value == SOME_TEN]
        for card in CARDS
    ]
    + [[False] * len(LIMITS)],
    np.float32,
)


def overfull_shoes(
    shoe: NDArray[Any],
    cards: NDArray[np.uint8],
    shown_before: NDArray[np.int64],
    shown_card: NDArray[np.uint8],
    decks: int,
) -> Iterator[tuple[int, int]]:
    """For each overfull shoe, the first row with a card too many, and which of LIMITS it breaks.

    `shoe` counts from 0.
    """
    most, width = decks * np.array([limit for _, limit in LIMITS]), NO_CARD + 1
    starts = np.searchsorted(shoe, np.arange(shoe[-1] + 2))

    def tally(start: int, stop: int, group: NDArray[Any]) -> NDArray[np.float32]:
        shown = slice(*np.searchsorted(shown_before, (start, stop)))
        in_hands = (group[:, None] * width + cards[start:stop]).ravel()
        outside = group[shown_before[shown] - start] * width + shown_card[shown]
        counts = np.bincount(np.append(in_hands, outside), minlength=(group[-1] + 1) * width)
        return counts.reshape(-1, width).astype(np.float32) @ _COUNTS_TOWARDS

    for first in range(0, len(starts) - 1, _SHOES_AT_ONCE):
        start, stop = starts[first], starts[min(first + _SHOES_AT_ONCE, len(starts) - 1)]
        over = (tally(start, stop, shoe[start:stop] - first) > most).any(axis=1)
        for index in np.flatnonzero(over) + first:
            start, stop = starts[index], starts[index + 1]
            dealt = start + np.flatnonzero((cards[start:stop] != NO_CARD).any(axis=1))
            # No shoe survives more rounds with cards than it has cards.
            stop = min(stop, dealt[52 * decks] + 1) if len(dealt) > 52 * decks else stop
            excess = tally(start, stop, np.arange(stop - start)).cumsum(axis=0) > most
            row, limit = divmod(int(excess.argmax()), len(LIMITS))
            yield int(start + row), limit

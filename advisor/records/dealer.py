"""Simulated shoes. A shoe depends on the seed and its own number alone."""

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import NO_CARD, VALUE_OF_CODE
from advisor.game.rounds import Rounds
from advisor.game.rules import CARDS_USED, DREW_THIRD, OUTCOME_AFTER, ROUND_CARDS, cards_burnt
from advisor.game.table import Table

_PLAYER_DREW, _BANKER_DREW = DREW_THIRD.T.copy()
_BURNT = np.array([cards_burnt(value) for value in range(10)])


def shuffle(decks: int, seed: int, first: int, count: int) -> NDArray[np.uint8]:
    """Card codes in dealing order for shoes `first` to `first + count - 1`, a row each."""
    size = 52 * decks
    stream = np.random.PCG64(seed).advance(first * size)
    # Sorting on 56 random bits shuffles; the card rides along in the last 8.
    keys = stream.random_raw((count, size)) << np.uint64(8)
    keys |= np.arange(size, dtype=np.uint64) % np.uint64(52)
    keys.sort(axis=1)
    return keys.astype(np.uint8)


def deal(table: Table, seed: int, first: int, count: int) -> Rounds:
    """Deal these shoes by the table's burn and cut card."""
    return deal_with_depth(table, shuffle(table.decks, seed, first, count), first)[0]


def deal_with_depth(
    table: Table, shoes: NDArray[np.uint8], first: int = 0
) -> tuple[Rounds, NDArray[np.int64]]:
    """The rounds of these shuffled shoes, and how many cards were in the shoe as each began."""
    count, size = shoes.shape
    cards = shoes.ravel()
    outcome_from = outcome_from_each_card(VALUE_OF_CODE[cards])
    end = np.arange(1, count + 1) * size
    shown = shoes[:, 0] if table.burn == "shown" else shoes[:0, 0]
    burnt = 1 + _BURNT[VALUE_OF_CODE[shown]] if table.burn == "shown" else table.burn
    at = end - size + burnt
    dealing = np.ones(count, dtype=bool)
    steps = []
    while (dealing := dealing & (end - at >= ROUND_CARDS)).any():
        steps.append(np.where(dealing, at, -1))
        at, began_with = at + CARDS_USED[outcome_from.take(at, mode="clip")], end - at
        dealing = dealing & (began_with > table.cut_card)
    starts = np.stack(steps, axis=1)
    shoe, place = np.nonzero(starts >= 0)
    at = starts[shoe, place]
    outcome = outcome_from[at]
    hands = hands_at(cards, at, outcome)
    shown_before = np.flatnonzero(place == 0)[: len(shown)]
    rounds = Rounds(shoe + first, place + 1, hands, outcome, shown_before, shown.copy())
    return rounds, end[shoe] - at


def hands_at(
    cards: NDArray[np.uint8], at: NDArray[np.int64], outcome: NDArray[np.int16]
) -> NDArray[np.uint8]:
    """Player's three cards and Banker's, for the rounds that start at these places."""
    player_drew = _PLAYER_DREW[outcome]
    hands = np.empty((len(at), 6), np.uint8)
    for column, offset in ((0, 0), (3, 1), (1, 2), (4, 3)):
        hands[:, column] = cards[at + offset]
    hands[:, 2] = np.where(player_drew, cards[at + 4], NO_CARD)
    hands[:, 5] = np.where(_BANKER_DREW[outcome], cards[at + 4 + player_drew], NO_CARD)
    return hands


def outcome_from_each_card(values: NDArray[np.uint8]) -> NDArray[np.int16]:
    """The outcome of a round that would start at each card."""
    two_cards = (values[:-2] + values[2:]).astype(np.int16)
    two_cards -= (two_cards >= 10) * np.int16(10)
    index = (two_cards[:-3] * 10 + two_cards[1:-2]) * 100 + values[4:-1] * 10 + values[5:]
    return OUTCOME_AFTER.ravel().take(index)

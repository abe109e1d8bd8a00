"""Simulated shoes. A shoe depends on the seed and its own number alone."""

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers
from advisor.game.cards import NO_CARD, VALUE_OF_CODE
from advisor.game.rounds import Rounds
from advisor.game.rules import CARDS_USED, DREW_THIRD, OUTCOME_AFTER, ROUND_CARDS, cards_burnt
from advisor.game.table import Table

_PLAYER_DREW, _BANKER_DREW = DREW_THIRD.T.copy()
RESHUFFLED_ROUNDS = 80  # in a simulated "shoe" of a game that reshuffles every round
_ROUNDS_BETWEEN_CHECKS = 8
_BURNT = np.array([cards_burnt(value) for value in range(10)])


def shuffle(decks: int, seed: int, first: int, count: int) -> NDArray[np.uint8]:
    """Card codes in dealing order for shoes `first` to `first + count - 1`, a row each."""
    size = 52 * decks
    stream = np.random.PCG64(seed).advance(first * size)
    # Shuffle by sorting on 56 random bits, with the card's code in the low 8 bits.
    keys = stream.random_raw((count, size))
    keys <<= np.uint64(8)
    keys |= np.arange(size, dtype=np.uint64) % np.uint64(52)
    keys.sort(axis=1)
    return keys.astype(np.uint8)


def deal(table: Table, seed: int, first: int, count: int) -> Rounds:
    """Deal these shoes by the table's terms."""
    if table.reshuffles:
        return _deal_from_full_shoes(table.decks, seed, first, count)
    return deal_with_depth(table, shuffle(table.decks, seed, first, count), first)[0]


def _deal_from_full_shoes(decks: int, seed: int, first: int, count: int) -> Rounds:
    """Each round takes six different places of a full shoe, and uses as many as it needs."""
    rounds = count * RESHUFFLED_ROUNDS
    stream = np.random.PCG64(seed).advance(first * RESHUFFLED_ROUNDS * ROUND_CARDS)
    still_there = np.arange(52 * decks, 52 * decks - ROUND_CARDS, -1, dtype=np.uint64)
    places = stream.random_raw((rounds, ROUND_CARDS)) % still_there
    # Each place is counted among the cards still there, so it steps over those taken before it.
    for earlier in reversed(range(ROUND_CARDS - 1)):
        places[:, earlier + 1 :] += places[:, earlier + 1 :] >= places[:, [earlier]]
    cards, rows = (places % 52).astype(np.uint8).ravel(), np.arange(rounds)
    outcome = outcome_from_each_card(VALUE_OF_CODE.take(cards))[::ROUND_CARDS].copy()
    shoe, place = np.divmod(rows, RESHUFFLED_ROUNDS)
    hands = hands_at(cards, rows * ROUND_CARDS, outcome)
    return Rounds(shoe + first, place + 1, hands, outcome, rows[:0], cards[:0])


def deal_with_depth(
    table: Table, shoes: NDArray[np.uint8], first: int = 0
) -> tuple[Rounds, Integers]:
    """The rounds of these shuffled shoes, and how many cards were in the shoe as each began."""
    count, size = shoes.shape
    cards = shoes.ravel()
    outcome_from = outcome_from_each_card(VALUE_OF_CODE.take(cards))
    end = np.arange(1, count + 1) * size
    shown = shoes[:, 0] if table.burn == "shown" else shoes[:0, 0]
    burnt = 1 + _BURNT[VALUE_OF_CODE[shown]] if table.burn == "shown" else table.burn
    # The index of each round's first card, by round and shoe. Shoes are dealt past their ends, and
    # trimmed afterwards.
    starts = [end - size + burnt]
    while len(starts) % _ROUNDS_BETWEEN_CHECKS or (end - starts[-1] >= ROUND_CARDS).any():
        at = starts[-1]
        starts.append(at + CARDS_USED.take(outcome_from.take(at, mode="clip")))
    left = (end - np.array(starts)).T
    is_dealt = left >= ROUND_CARDS
    is_dealt[:, 1:] &= left[:, :-1] > table.cut_card
    depth, rounds_by_shoe = left[is_dealt], is_dealt.sum(axis=1)
    shoe = np.repeat(np.arange(count), rounds_by_shoe)
    firsts = rounds_by_shoe.cumsum() - rounds_by_shoe
    number = np.arange(1, len(shoe) + 1) - np.repeat(firsts, rounds_by_shoe)
    at = (shoe + 1) * size - depth
    outcome = outcome_from.take(at)
    hands = hands_at(cards, at, outcome)
    return Rounds(shoe + first, number, hands, outcome, firsts[: len(shown)], shown.copy()), depth


def hands_at(
    cards: NDArray[np.uint8], at: Integers, outcome: NDArray[np.int16]
) -> NDArray[np.uint8]:
    """Player's three cards and Banker's, for the rounds that start at these places."""
    player_drew, banker_drew = _PLAYER_DREW.take(outcome), _BANKER_DREW.take(outcome)
    hands = np.empty((len(at), 6), np.uint8)
    for column, offset in ((0, 0), (3, 1), (1, 2), (4, 3)):
        hands[:, column] = cards[offset:].take(at)
    # Arithmetic on flags is several times as fast here as `np.where`, whose branches mispredict.
    hands[:, 2] = np.maximum(cards[4:].take(at), ~player_drew * np.uint8(NO_CARD))
    hands[:, 5] = np.maximum(cards[4:].take(at + player_drew), ~banker_drew * np.uint8(NO_CARD))
    return hands


def outcome_from_each_card(values: NDArray[np.uint8]) -> NDArray[np.int16]:
    """The outcome of a round that would start at each card."""
    two_cards = (values[:-2] + values[2:]).astype(np.int16)
    two_cards -= (two_cards >= 10) * np.int16(10)
    index = (two_cards[:-3] * 10 + two_cards[1:-2]) * 100 + values[4:-1] * 10 + values[5:]
    return OUTCOME_AFTER.ravel().take(index)

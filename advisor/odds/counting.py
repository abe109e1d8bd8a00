"""The counting table: how many orderings of each six card values end in each outcome.

It does not depend on the shoe, so it is built once. The ways to reach an outcome from a shoe are
then this table times the ways to draw each set of six values.
"""

from functools import cache
from itertools import combinations_with_replacement
from math import perm

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from advisor.game.rules import OUTCOME_AFTER, OUTCOMES, ROUND_CARDS

# Floats hold every whole number below this, so sums of counts below it are exact.
EXACT_IN_FLOAT = 2**53

_PLACE = (ROUND_CARDS + 1) ** np.arange(10)


@cache
def multisets() -> NDArray[np.intp]:
    """The 5,005 sets of six values, as how many of each value they hold."""
    values = np.array(list(combinations_with_replacement(range(10), ROUND_CARDS)))
    counts: NDArray[np.intp] = (values[:, :, None] == np.arange(10)).sum(axis=1)
    return counts[np.argsort(counts @ _PLACE)]


def multiset_index(counts: NDArray[np.intp]) -> NDArray[np.intp]:
    return np.searchsorted(multisets() @ _PLACE, counts @ _PLACE)


@cache
def _orderings() -> sparse.csr_array:
    # A hand's first two cards play alike in either order, so 55 openings stand for 100.
    low, high = np.triu_indices(10)
    two_cards, orders = _PLACE[low] + _PLACE[high], 1 + (low != high)
    player, banker, fifth, sixth = np.indices((55, 55, 10, 10), sparse=True)
    totals = (low + high) % 10
    outcome = OUTCOME_AFTER[totals[player], totals[banker], fifth, sixth]
    key = two_cards[player] + two_cards[banker] + _PLACE[fifth] + _PLACE[sixth]
    multiset = np.searchsorted(multisets() @ _PLACE, key)
    count = np.broadcast_to(orders[player] * orders[banker], outcome.shape)
    entries = (count.ravel(), (outcome.ravel(), multiset.ravel()))
    return sparse.csr_array(entries, shape=(len(OUTCOMES), len(multisets())))


def counting_rows(events: NDArray[np.bool_]) -> NDArray[np.int64]:
    """Collapse the table to one row for each event, an event being a mask over outcomes."""
    return np.ascontiguousarray(events.astype(np.int64) @ _orderings())


def sequences(unseen: int, cards: int, *, infinite: bool = False) -> int:
    """How many ways there are to deal this many cards in order."""
    return int(unseen**cards) if infinite else perm(unseen, cards)


@cache
def _half_exponents() -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    halves, index = np.unique(multisets().reshape(-1, 5), axis=0, return_inverse=True)
    factor = np.arange(10).reshape(2, 5, 1) * (ROUND_CARDS + 1) + halves.T
    low, high = index.reshape(-1, 2).T
    return np.ascontiguousarray(np.hstack(list(factor))), low.copy(), high + len(halves)


def multiset_ways(values: tuple[int, ...], *, infinite: bool = False) -> NDArray[np.int64]:
    """For each multiset, the ways to draw one given ordering of it from these unseen cards."""
    factor, low, high = _half_exponents()
    falling = _falling_factorials(infinite).take(values, axis=0)
    half = falling.ravel()[factor].prod(axis=0)
    ways: NDArray[np.int64] = half[low] * half[high]
    return ways


@cache
def _falling_factorials(infinite: bool) -> NDArray[np.int64]:
    taken = range(ROUND_CARDS + 1)
    return np.array([[sequences(n, k, infinite=infinite) for k in taken] for n in range(257)])

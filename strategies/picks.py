"""What to bet. A pick looks at each round's past, a row a round, and marks the bets to make."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from strategies.counts import six_seven_fires, true_count

Marks = NDArray[np.bool_]

# How `Past` writes a side.
BANKER, PLAYER, NOBODY = 0, 1, -1
FOLLOWERS = ("follow", "chop", "before-last")


class Past(NamedTuple):
    """What was known as each round was about to start. No row says anything of its own round."""

    bets: tuple[str, ...]
    decks: int
    ev: NDArray[np.float64]  # by round and bet
    offered: Marks  # by round and bet: whether the record so far is full enough to settle it
    unseen: NDArray[np.int16]  # by round and point value
    last_winner: NDArray[np.int8]  # in this shoe, ties aside
    winner_before_last: NDArray[np.int8]


def every_round(past: Past, bet: str) -> Marks:
    marks = np.zeros(past.offered.shape, dtype=bool)
    if bet not in FOLLOWERS:
        marks[:, past.bets.index(bet)] = True
        return marks
    guide = past.winner_before_last if bet == "before-last" else past.last_winner
    backed = ("player", "banker") if bet == "chop" else ("banker", "player")
    for side, bet_id in zip((BANKER, PLAYER), backed, strict=True):
        marks[:, past.bets.index(bet_id)] = guide == side
    return marks


def positive_ev(past: Past, bet: str | None, min_ev: float) -> Marks:
    return (past.offered if bet is None else every_round(past, bet)) & (past.ev > min_ev)


def count(past: Past, bet: str, tags: Sequence[float], trigger: float) -> Marks:
    fires: Marks = true_count(past.unseen, past.decks, tags) >= trigger
    return every_round(past, bet) & fires[:, None]


def six_seven(past: Past, bet: str) -> Marks:
    return every_round(past, bet) & six_seven_fires(past.unseen)[:, None]

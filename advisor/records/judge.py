"""What the drawing rules make of recorded cards, for all rounds at once."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import NO_CARD, VALUE_OF_CODE
from advisor.game.rules import DREW_THIRD, OUTCOME_AFTER, WINNERS, winner_of

Flags = NDArray[np.bool_]

WINNER_BY_TOTALS = np.array(
    [[WINNERS.index(winner_of(player, banker)) for banker in range(10)] for player in range(10)],
    np.int8,
)


class Judged(NamedTuple):
    complete: Flags  # both hands have their first two cards
    due: Flags  # by round and side: whether the rules call for a third card
    wrong: Flags  # by round and side: whether the record differs from that
    outcome: NDArray[np.int16]  # meaningful where the round is legal
    totals: NDArray[np.uint8]  # by round and side, of the cards as recorded

    @property
    def legal(self) -> Flags:
        return self.complete & ~self.wrong[:, 0] & ~self.wrong[:, 1]

    @property
    def winner(self) -> NDArray[np.int8]:
        return WINNER_BY_TOTALS[self.totals[:, 0], self.totals[:, 1]]


def judge(cards: NDArray[np.uint8]) -> Judged:
    """`cards` holds Player's three codes and then Banker's, a row a round."""
    held, values = cards != NO_CARD, VALUE_OF_CODE[cards]
    two = (values[:, 0::3] + values[:, 1::3]) % 10
    drew = held[:, 2::3]
    fifth = np.where(drew[:, 0], values[:, 2], values[:, 5])
    outcome = OUTCOME_AFTER[two[:, 0], two[:, 1], fifth, values[:, 5]]
    complete = held[:, 0] & held[:, 1] & held[:, 3] & held[:, 4]
    due = DREW_THIRD[outcome]
    return Judged(complete, due, due != drew, outcome, (two + values[:, 2::3]) % 10)

"""Chances for a round that is already being dealt. No bet can be placed on these."""

from fractions import Fraction
from typing import Any

import numpy as np

from advisor.counting.multisets import sequences
from advisor.game.rules import OUTCOME_AFTER, ROUND_CARDS, WINNER_OF_OUTCOME, WINNERS, Round
from advisor.game.shoe import Shoe


def round_chances(shoe: Shoe, hands: Round) -> dict[str, Fraction] | None:
    """The exact chance of each winner. `shoe` is without the cards in `hands`.

    None when too few cards are unseen to be sure of finishing the round.
    """
    dealt = [card.value for card in hands.dealt]
    to_come = ROUND_CARDS - len(dealt)
    if shoe.unseen < to_come:
        return None
    coming = np.ix_(*[np.arange(10)] * to_come)
    ways = np.ones((), np.int64)
    for place, value in enumerate(coming):
        ways = ways * (np.take(shoe.values, value) - sum(value == gone for gone in coming[:place]))
    cards: list[Any] = [*dealt, *coming]
    first, second, third, fourth, fifth, sixth = cards
    outcome = OUTCOME_AFTER[(first + third) % 10, (second + fourth) % 10, fifth, sixth]
    winner, out_of = WINNER_OF_OUTCOME[outcome], sequences(shoe.unseen, to_come)
    return {
        name: Fraction(int((ways * (winner == index)).sum()), out_of)
        for index, name in enumerate(WINNERS)
    }

"""Which stakes a record is detailed enough to count, in live play and in an audit alike.

A score card settles every Dragon 7 that loses to Player, and none that wins. Counting just the
stakes that can be settled would make anyone look impossibly unlucky. So a stake counts only if its
bet can be settled in every round of the record that has the same level of detail.
"""

from collections.abc import Sequence

import numpy as np

from advisor.arrays import Integers, Mask
from advisor.game.cards import CARDS, NO_CARD, RANK_OF_CODE, SOME_TEN
from advisor.game.cases import UNSETTLED
from advisor.game.rounds import TOTALS_ONLY, WINNER_ONLY, Rounds
from advisor.game.table import Bet
from advisor.text import listed

_LEVELS = _WINNER, _TOTALS, _POINTS, _RANKS, _SUITS = range(5)
_DETAIL_TO_ENTER = {"suits": ", with their suits", "ranks": ", with T, J, Q or K for a ten"}
_LACKS_SUIT = np.array([*(card.suit is None for card in CARDS), False])
_LACKS_RANK = (RANK_OF_CODE == SOME_TEN) & (np.arange(NO_CARD + 1) != NO_CARD)


def detail_levels(rounds: Rounds) -> Integers:
    """Each round's level. Only a ten-value card can lack its rank, so ranks are judged by shoe."""
    lacks_ranks = np.isin(rounds.shoe, rounds.shoe[_LACKS_RANK[rounds.cards].any(axis=1)])
    lacks_suits = _LACKS_SUIT[rounds.cards].any(axis=1)
    return np.select(
        [rounds.result >= WINNER_ONLY, rounds.result >= TOTALS_ONLY, lacks_ranks, lacks_suits],
        [_WINNER, _TOTALS, _POINTS, _RANKS],
        default=_SUITS,
    )


def undecided_levels(rounds: Rounds, bets: Sequence[Bet]) -> Mask:
    """By level and bet: whether some round of that level fails to settle the bet."""
    levels, undecided = detail_levels(rounds), np.zeros((len(_LEVELS), len(bets)), dtype=bool)
    for column, bet in enumerate(bets):
        undecided[levels[bet.deciding_lines(rounds) == UNSETTLED], column] = True
    return undecided


def how_to_settle(bets: Sequence[Bet]) -> str:
    needs = {bet.needs for bet in bets}
    detail = next((words for need, words in _DETAIL_TO_ENTER.items() if need in needs), "")
    return f"To settle {listed([bet.name for bet in bets])}, enter the cards as dealt{detail}."

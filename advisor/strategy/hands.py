"""What a record says of each round's two hands, for strategies that go by them."""

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import FITS, RANK_OF_CODE
from advisor.game.rounds import RESULT_FITS, Rounds
from advisor.game.rules import OUTCOMES, is_natural

UNKNOWN = -1

# By outcome and side: Player, then Banker.
TOTALS = np.array([each[:2] for each in OUTCOMES])
NATURALS = np.array(
    [[each[2 + side] == 2 and is_natural(each[side]) for side in (0, 1)] for each in OUTCOMES]
)


def by_result(of_outcome: NDArray[np.generic]) -> NDArray[np.int8]:
    """From a fact of each outcome, that of each recorded result; UNKNOWN where it could differ."""
    facts = of_outcome.astype(np.int8)
    least = np.where(RESULT_FITS, facts, np.int8(127)).min(axis=1)
    most = np.where(RESULT_FITS, facts, np.int8(0)).max(axis=1)
    return np.where(least == most, least, np.int8(UNKNOWN))


def _pair_of_codes() -> NDArray[np.int8]:
    same_rank = RANK_OF_CODE[:52, None] == RANK_OF_CODE[:52]
    may_be, may_not_be = FITS @ same_rank @ FITS.T, FITS @ ~same_rank @ FITS.T
    return np.where(may_be & may_not_be, UNKNOWN, may_be).astype(np.int8)


_PAIR_OF_CODES = _pair_of_codes()


def pairs_of(rounds: Rounds) -> NDArray[np.int8]:
    """By round and side (Player, Banker): 1 for a pair, 0 for none, or UNKNOWN."""
    first, second = rounds.cards[:, ::3].astype(np.intp), rounds.cards[:, 1::3]
    pairs: NDArray[np.int8] = _PAIR_OF_CODES.take(first * len(_PAIR_OF_CODES) + second)
    if rounds.pair_flags is None:
        return pairs
    return np.where(pairs == UNKNOWN, rounds.pair_flags, pairs)

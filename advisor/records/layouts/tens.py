"""What 0 and 10 mean in a record of cards. Both functions change `cards` and return notes."""

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import CODE_OF, NO_CARD, RANK_OF_CODE, SOME_TEN, TEN, Card
from advisor.records.judge import judge
from advisor.records.notes import Step
from advisor.results import Note

_ZERO, _BARE_TEN = CODE_OF[Card(SOME_TEN)], CODE_OF[Card(TEN)]
# With this many tens and no face card, chance is ruled out at one in 65,000.
_TENS_WITHOUT_FACES = 8


def settle_zeros(cards: NDArray[np.uint8]) -> list[Note]:
    """Where a third card is never left blank, 0 may stand for none."""
    thirds = cards[:, 2::3]
    if not (zeros := thirds == _ZERO).any():
        return []
    dealt = (cards[:, 0] != NO_CARD) & (cards[:, 3] != NO_CARD)
    tens_have_names = (RANK_OF_CODE[cards] >= TEN).any() and _ZERO not in cards[:, [0, 1, 3, 4]]
    if (thirds[dealt] == NO_CARD).sum() * 10 > zeros.sum():
        return []
    for side in (0, 1):  # Player first, since Banker's draw depends on it
        none = zeros[:, side] & (tens_have_names | ~judge(cards).due[:, side])
        thirds[none, side] = NO_CARD
    if (thirds[zeros] == _ZERO).all():
        return []
    return [Step.ZERO_IS_NO_CARD() if tens_have_names else Step.ZERO_BY_RULES()]


def pool_tens(cards: NDArray[np.uint8]) -> list[Note]:
    """A record of point values writes every ten-value card as 10."""
    tens = cards == _BARE_TEN
    if tens.sum() < _TENS_WITHOUT_FACES or (RANK_OF_CODE[cards] > TEN).any():
        return []
    cards[tens] = _ZERO
    return [Step.TENS_POOLED()]

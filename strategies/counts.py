"""Card counts: the true count, the published tags and the 6-and-7 rule.

`unseen` is always cards by point value, 0 to 9, along its last axis. Tags run from ace to ten.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Count(NamedTuple):
    tags: tuple[float, ...]
    trigger: float


# As published by Eliot Jacobson, for eight decks.
PUBLISHED = {
    "dragon7": Count((0, 0, 0, -1, -1, -1, -1, 2, 2, 0), 4),
    "panda8": Count((1, 1, -2, -2, -2, -1, -1, -2, 4, 1), 11),
    "tie_7": Count((1, 0, 0, 0, 0, 0, -8, 2, 1, 1), 4),
}

_PER_DECK = np.array([16] + [4] * 9)


def true_count(unseen: ArrayLike, decks: int, tags: Sequence[float]) -> Any:
    """Running count × 52 / unseen cards, not rounded."""
    left = np.asarray(unseen, np.float64)
    running = (decks * _PER_DECK - left) @ np.roll(np.asarray(tags, np.float64), 1)
    # Rounding only sheds the float error of tags like 0.1, so that a count at the trigger fires.
    return np.round(running * 52 / (left @ np.ones(10)), 9)


def six_seven_fires(unseen: ArrayLike) -> NDArray[np.bool_]:
    """Whether unseen 6s and 7s average at least twice the average of the other eleven ranks."""
    left = np.asarray(unseen, np.int64)
    sixes_and_sevens = left[..., 6] + left[..., 7]
    return np.asarray(11 * sixes_and_sevens >= 4 * (left.sum(axis=-1) - sixes_and_sevens))

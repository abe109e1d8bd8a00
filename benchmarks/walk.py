"""The baseline: walk the deal tree for each state, as public calculators do, compiled."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.game.rules import STOOD, banker_draws, player_draws
from advisor.jit import Compiled

PLAYER_DRAWS = np.array([[player_draws(p, b) for b in range(10)] for p in range(10)])
BANKER_DRAWS = np.array(
    [
        [[banker_draws(p, b, third) for third in range(STOOD + 1)] for b in range(10)]
        for p in range(10)
    ]
)


def _walk(left: NDArray[np.int64], by_totals: NDArray[np.int64]) -> None:
    """55 × 55 unordered openings, then third cards. Totals are left unreduced, up to 18."""
    size = left.sum()
    for p1 in range(10):
        for p2 in range(p1, 10):
            player_ways = left[p1] * (left[p2] - (p1 == p2)) * (1 if p1 == p2 else 2)
            player = (p1 + p2) % 10
            left[p1] -= 1
            left[p2] -= 1
            for b1 in range(10):
                for b2 in range(b1, 10):
                    ways = player_ways * left[b1] * (left[b2] - (b1 == b2)) * (1 if b1 == b2 else 2)
                    banker = (b1 + b2) % 10
                    left[b1] -= 1
                    left[b2] -= 1
                    if PLAYER_DRAWS[player, banker]:
                        for third in range(10):
                            drawn, row = ways * left[third], by_totals[player + third]
                            if BANKER_DRAWS[player, banker, third]:
                                for last in range(10):
                                    row[banker + last] += drawn * left[last]
                                row[banker + third] -= drawn
                            else:
                                row[banker] += drawn * (size - 5)
                    elif BANKER_DRAWS[player, banker, STOOD]:
                        for last in range(10):
                            by_totals[player, banker + last] += ways * left[last] * (size - 5)
                    else:
                        by_totals[player, banker] += ways * (size - 4) * (size - 5)
                    left[b1] += 1
                    left[b2] += 1
            left[p1] += 1
            left[p2] += 1


_COMPILED_WALK = Compiled(_walk, compile_seconds=1, saves_microseconds=20_000)
_LEAD = np.sign(np.subtract.outer(np.arange(19) % 10, np.arange(19) % 10)).ravel()
_WINS = np.array([_LEAD < 0, _LEAD > 0, _LEAD == 0], np.int64)


def walk(values: NDArray[Any]) -> NDArray[np.int64]:
    """Ways for Banker, Player and Tie, from unseen cards by point value."""
    by_totals = np.zeros((19, 19), np.int64)
    _COMPILED_WALK(values.astype(np.int64), by_totals)
    return np.asarray(_WINS @ by_totals.ravel())

"""The smooth part of Kelly's problem: stakes of any size, within linear limits.

Stakes are shares of the wealth, and the expected logarithm of the wealth is concave in them. Each
step of Newton's method keeps to the limits that are binding; a limit binds when a step runs into
it, and is let go when its multiplier shows that it holds the stakes back no longer.

Live play runs these functions as they stand, and long backtests compile them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.cases import Floats

_FREE, _AT_LEAST, _AT_MOST = 0, -1, 1
_MOST_STEPS = 500
# Newton's method doubles its digits each step, so a step this small leaves an error of none.
_SETTLED = 1e-7
# Slopes are sums of floats of about 1, so one below this may be rounding.
_NO_SLOPE = 1e-11
# Some bets are sums of others, which leaves the equations without a single answer. This picks one.
_RIDGE = 1e-10
_LEAST_WEALTH = 1e-14


class Limits(NamedTuple):
    """`least ≤ stakes ≤ most` and `rows @ stakes ≤ room`."""

    least: Floats
    most: Floats
    rows: Floats
    room: Floats


def maximise_growth(chances: Floats, returns: Floats, limits: Limits, stakes: Floats) -> None:
    """Move `stakes`, which must be within the limits, to the best. `returns` is by bet and case.

    No step lowers the growth or leaves the limits, so the stakes are sound at every point.
    """
    bets = len(stakes)
    # For each bet and then each row: the limit that it is held to, if any.
    held = np.zeros(bets + len(limits.room), np.int64)
    for bet in range(bets):
        held[bet] = _AT_LEAST if limits.least[bet] >= limits.most[bet] else _FREE
    for _ in range(_MOST_STEPS):
        wealth = np.maximum(1 + np.dot(stakes, returns), _LEAST_WEALTH)
        slope = np.dot(returns, chances / wealth)
        curvature = np.dot(returns * (chances / wealth**2), returns.T)
        solved = _newton_step(slope, curvature, limits.rows, held)
        step = solved[:bets]
        # A step that leaves every case at least half its wealth is sure to raise the growth.
        worst = (np.dot(step, returns) * (chances > 0) / wealth).min()
        is_settled = _size(step, curvature) <= _SETTLED**2 * _size(stakes, curvature)
        limit = _advance(stakes, step, -0.5 / min(worst, -0.5), limits, held)
        if not is_settled:
            if limit >= 0:
                held[limit] = _AT_LEAST if limit < bets and step[limit] < 0 else _AT_MOST
        elif not _let_go(slope - np.dot(curvature, step), solved[bets:], limits, held):
            return


def _size(stakes: Floats, curvature: Floats) -> float:
    """Roughly the mean square of the profit that these stakes make."""
    return float(np.dot(stakes, np.dot(curvature, stakes)))


def _newton_step(slope: Floats, curvature: Floats, rows: Floats, held: NDArray[np.int64]) -> Floats:
    """The step for each bet, and then the multiplier of each row. Both are 0 where unused."""
    bets = len(slope)
    equations, sides = np.zeros((len(held), len(held))), np.zeros(len(held))
    for row in range(len(rows)):
        equations[bets + row, bets + row] = 0.0 if held[bets + row] else 1.0
    for bet in range(bets):
        if held[bet]:
            equations[bet, bet] = 1.0
            continue
        sides[bet] = slope[bet]
        for other in range(bets):
            if not held[other]:
                equations[bet, other] = curvature[bet, other]
        equations[bet, bet] += _RIDGE * (1 + curvature[bet, bet])
        for row in range(len(rows)):
            if held[bets + row]:
                equations[bet, bets + row] = equations[bets + row, bet] = rows[row, bet]
    _eliminate(equations, sides)
    return sides


def _eliminate(equations: Floats, sides: Floats) -> None:
    """Solve symmetric equations in place. With the bets first, no rows need be exchanged."""
    size = len(sides)
    for pivot in range(size):
        if equations[pivot, pivot] == 0:  # a row that repeats others
            equations[pivot, pivot] = -1.0
        for row in range(pivot + 1, size):
            if equations[pivot, row] != 0:
                times = equations[pivot, row] / equations[pivot, pivot]
                sides[row] -= times * sides[pivot]
                for column in range(row, size):
                    equations[row, column] -= times * equations[pivot, column]
    for row in range(size - 1, -1, -1):
        for column in range(row + 1, size):
            sides[row] -= equations[row, column] * sides[column]
        sides[row] /= equations[row, row]


def _advance(
    stakes: Floats, step: Floats, share: float, limits: Limits, held: NDArray[np.int64]
) -> int:
    """Take this share of the step, or stop at the first limit in the way. Gives that, or -1."""
    bets, first = len(stakes), -1
    for place in range(len(held)):
        if held[place]:
            continue
        if place < bets:
            speed = abs(step[place])
            gap = (limits.most if step[place] > 0 else limits.least)[place] - stakes[place]
            gap = gap if step[place] > 0 else -gap
        else:
            speed = float(np.dot(limits.rows[place - bets], step))
            gap = limits.room[place - bets] - np.dot(limits.rows[place - bets], stakes)
        if speed > 0 and max(gap, 0.0) < share * speed:
            share, first = max(gap, 0.0) / speed, place
    for bet in range(bets):
        stakes[bet] = min(max(stakes[bet] + share * step[bet], limits.least[bet]), limits.most[bet])
    return first


def _let_go(slope: Floats, multipliers: Floats, limits: Limits, held: NDArray[np.int64]) -> bool:
    """Free the limit that pulls the wrong way most. False if none does, and the stakes are best."""
    bets, hardest, which = len(slope), _NO_SLOPE, -1
    left_over = slope - np.dot(multipliers, limits.rows)
    for place in range(len(held)):
        if place >= bets or limits.least[place] < limits.most[place]:
            pull = -held[place] * (left_over[place] if place < bets else multipliers[place - bets])
            if pull > hardest:
                hardest, which = pull, place
    if which >= 0:
        held[which] = _FREE
    return which >= 0

"""The continuous part of Kelly's problem: stakes of any size, within linear limits.

Stakes are shares of the wealth, and the expected logarithm of the wealth is concave in them. This
is an active-set Newton method: each step keeps to the binding limits. A limit binds when a step
reaches it, and is released when its multiplier changes sign. With one bet, this is Newton's method
in one variable.
"""

from typing import NamedTuple, Self

import numpy as np

from advisor.arrays import Floats, Integers
from advisor.odds.kelly_cases import JointCases
from advisor.odds.vectors import add_multiple, divide, dot, fill, multiply, smallest

_FREE, _AT_LEAST, _AT_MOST = 0, -1, 1
_MOST_STEPS = 500
# Newton's method doubles its correct digits each step, so a step this small has converged.
_CONVERGED = 1e-6
# Slopes are sums of floats of about 1, so one below this may be rounding.
_NO_SLOPE = 1e-11
# Some bets are sums of others, which makes the equations singular. This ridge term fixes that.
_RIDGE = 1e-10
_LEAST_WEALTH = 1e-13
# A chance below this may be rounding error, so its case does not limit a step.
_IMPOSSIBLE = 1e-15


class Limits(NamedTuple):
    """`least ≤ stakes ≤ most` and `rows @ stakes ≤ room`, by index among the bets considered."""

    least: Floats
    most: Floats
    rows: Floats
    room: Floats

    @classmethod
    def allocate(cls, bets: int) -> Self:
        return cls(np.empty(bets), np.empty(bets), np.empty((bets + 2, bets)), np.empty(bets + 2))


class Newton(NamedTuple):
    """The solver's scratch. An *unknown* is a bet's step or, after those, a row's multiplier."""

    held: Integers  # by unknown: the limit that its bet or row is held to, if any
    used: Integers  # the unknowns that have an equation: bets that are free, and rows held
    equations: Floats  # by index in `used`, with right-hand sides and answers last
    solved: Floats  # by unknown; 0 for those not used
    by_case: Floats  # four rows, by joint case

    @classmethod
    def allocate(cls, joint: JointCases) -> Self:
        size = 2 * len(joint.bets) + 2
        held, used = np.empty((2, size), np.int64)
        by_case = np.empty((4, len(joint.chances)))
        return cls(held, used, np.empty((size + 1, size + 1)), np.empty(size), by_case)


def maximise_growth(
    joint: JointCases, limits: Limits, rows: int, stakes: Floats, newton: Newton
) -> None:
    """Move `stakes`, which must be within the limits, to the best. `rows` of the limits are in use.

    No step lowers the growth or leaves the limits, so the stakes are valid at every point.
    """
    bets, cases, by_case = len(stakes), joint.size[1], newton.by_case
    chances, held, step = joint.chances[:cases], newton.held[: bets + rows], newton.solved[:bets]
    wealth, weights = by_case[0, :cases], by_case[1, :cases]
    change, spare = by_case[2, :cases], by_case[3, :cases]
    fill(held, _FREE)
    fill(wealth, 1.0)
    for bet in range(bets):
        held[bet] = _AT_LEAST if limits.least[bet] >= limits.most[bet] else _FREE
        add_multiple(wealth, joint.returns[bet, :cases], stakes[bet])
    for _ in range(_MOST_STEPS):
        divide(weights, chances, wealth, _LEAST_WEALTH)
        divide(change, weights, wealth, _LEAST_WEALTH)
        used = _write_equations(
            joint.returns, weights, change, spare, limits.rows, rows, step, newton
        )
        _solve(newton.equations, newton.used[:used], newton.solved)
        fill(change, 0.0)
        moved = size = 0.0
        for bet in range(bets):
            if step[bet]:
                add_multiple(change, joint.returns[bet, :cases], step[bet])
            moved, size = max(moved, abs(step[bet])), max(size, stakes[bet])
        # A step that leaves every case at least half its wealth is sure to raise the growth.
        divide(spare, chances, chances, _IMPOSSIBLE)
        multiply(spare, spare, change)
        divide(spare, spare, wealth, _LEAST_WEALTH)
        share, limit = _first_limit(stakes, step, -0.5 / min(smallest(spare), -0.5), limits, held)
        add_multiple(wealth, change, share)
        for bet in range(bets):
            stakes[bet] = min(
                max(stakes[bet] + share * step[bet], limits.least[bet]), limits.most[bet]
            )
        if moved > _CONVERGED * size:
            if limit >= 0:
                held[limit] = _AT_LEAST if limit < bets and step[limit] < 0 else _AT_MOST
            continue
        divide(weights, chances, wealth, _LEAST_WEALTH)
        limit = _limit_to_release(joint.returns, weights, limits, bets, held, newton.solved)
        if limit < 0:
            return
        held[limit] = _FREE


def _write_equations(
    returns: Floats,
    weights: Floats,
    curvature: Floats,
    spare: Floats,
    limit_rows: Floats,
    rows: int,
    step: Floats,
    newton: Newton,
) -> int:
    """Write Newton's equations, above the diagonal only, and return their number.

    By case, `weights` and `curvature` are the growth's first and second derivatives in the profit.
    """
    bets, cases, used, equations, size = len(step), len(weights), newton.used, newton.equations, 0
    for unknown in range(bets + rows):
        if (newton.held[unknown] == _FREE) == (unknown < bets):
            used[size] = unknown
            size += 1
    for row in range(size):
        fill(equations[row, : size + 1], 0.0)
        if used[row] >= bets:
            continue
        own = returns[used[row], :cases]
        equations[row, size] = dot(own, weights)
        multiply(spare, own, curvature)
        for column in range(row, size):
            if used[column] < bets:
                equations[row, column] = dot(spare, returns[used[column], :cases])
            else:
                equations[row, column] = limit_rows[used[column] - bets, used[row]]
        equations[row, row] += _RIDGE * (1 + equations[row, row])
    return size


def _solve(equations: Floats, unknowns: Integers, solved: Floats) -> None:
    """Solve by Gaussian elimination. With the bets first, no pivoting is needed."""
    size = len(unknowns)
    for pivot in range(size):
        if equations[pivot, pivot] == 0:  # a limit that repeats others
            equations[pivot, pivot] = -1.0
        for row in range(pivot + 1, size):
            times = -equations[pivot, row] / equations[pivot, pivot]
            add_multiple(equations[row, row : size + 1], equations[pivot, row : size + 1], times)
    fill(solved, 0.0)
    for row in range(size - 1, -1, -1):
        rest = dot(equations[row, row + 1 : size], equations[size, row + 1 : size])
        equations[size, row] = (equations[row, size] - rest) / equations[row, row]
        solved[unknowns[row]] = equations[size, row]


def _first_limit(
    stakes: Floats, step: Floats, share: float, limits: Limits, held: Integers
) -> tuple[float, int]:
    """The share of the step that fits, up to `share`, and the limit that stops it, or -1."""
    bets, first = len(stakes), -1
    for place in range(len(held)):
        if held[place] != _FREE:
            continue
        if place >= bets:
            row = limits.rows[place - bets, :bets]
            speed, gap = dot(row, step), limits.room[place - bets] - dot(row, stakes)
        elif step[place] > 0:
            speed, gap = step[place], limits.most[place] - stakes[place]
        else:
            speed, gap = -step[place], stakes[place] - limits.least[place]
        if max(gap, 0.0) < share * speed:
            share, first = max(gap, 0.0) / speed, place
    return share, first


def _limit_to_release(
    returns: Floats, weights: Floats, limits: Limits, bets: int, held: Integers, solved: Floats
) -> int:
    """The binding limit with the most negative multiplier, or -1 if the stakes are optimal."""
    hardest, which = _NO_SLOPE, -1
    for place in range(len(held)):
        if held[place] == _FREE or (place < bets and limits.least[place] >= limits.most[place]):
            continue
        multiplier = solved[place]
        if place < bets:
            multiplier = dot(weights, returns[place, : len(weights)])
            for row in range(len(held) - bets):
                multiplier -= solved[bets + row] * limits.rows[row, place]
        if -held[place] * multiplier > hardest:
            hardest, which = -held[place] * multiplier, place
    return which

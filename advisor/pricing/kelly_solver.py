"""The numerical core of Kelly staking: joint cases, and a solver for continuous stakes.

Live play runs these functions uncompiled, and long backtests compile them.
"""

from math import log1p
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers, Mask
from advisor.jit import in_numpy

# --- Vector operations for code that runs both compiled and uncompiled
#
# Each has two forms: a numpy call, and a loop for numba. numba could compile the numpy call, but
# takes several times as long to do so, and then allocates an array at every step. Loops run over
# the first argument, and the others must be at least as long.

Vector = NDArray[Any]


@in_numpy(lambda target, value: target.fill(value))
def fill(target: Vector, value: float) -> None:
    for at in range(len(target)):
        target[at] = value


@in_numpy(lambda one, other: float(one.dot(other)), fastmath={"contract", "reassoc"})
def dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@in_numpy(lambda values: float(values.min()))
def smallest(values: Floats) -> float:
    found = np.inf
    for at in range(len(values)):
        found = min(found, values[at])
    return found


@in_numpy(lambda target, source, times: np.add(target, source * times, target))
def add_multiple(target: Floats, source: Floats, times: float) -> Any:
    for at in range(len(target)):
        target[at] += source[at] * times


@in_numpy(lambda target, one, other: np.multiply(one, other, target))
def multiply(target: Floats, one: Floats, other: Floats) -> Any:
    for at in range(len(target)):
        target[at] = one[at] * other[at]


@in_numpy(lambda target, top, bottom, least: np.divide(top, np.maximum(bottom, least), target))
def divide(target: Floats, top: Floats, bottom: Floats, least: float) -> Any:
    """Divide elementwise, with `bottom` raised to at least `least`."""
    for at in range(len(target)):
        target[at] = top[at] / max(bottom[at], least)


@in_numpy(lambda target, source, places: source.take(places, out=target, mode="clip"))
def gather(target: Vector, source: Vector, places: Integers) -> Any:
    for at in range(len(target)):
        target[at] = source[np.uint64(places[at])]


@in_numpy(lambda source, places, target: np.add.at(target, places, source))
def add_at(source: Floats, places: Integers, target: Floats) -> None:
    for at in range(len(source)):
        target[np.uint64(places[at])] += source[at]


@in_numpy(
    lambda target, first, digits, run: np.add(first, np.arange(len(target)) // run % digits, target)
)
def count_in_runs(target: Integers, first: int, digits: int, run: int) -> Any:
    """Write one digit of a mixed-radix counter: `digits` values from `first`, each `run` times."""
    digit = repeats = 0
    for at in range(len(target)):
        target[at] = first + digit
        repeats += 1
        if repeats == run:
            digit, repeats = digit + 1 if digit + 1 < digits else 0, 0


def _refine_labels_in_numpy(
    labels: Integers, by: Integers, values: int, examples: Integers, scratch: Integers
) -> int:
    _, firsts, labels[:] = np.unique(labels * values + by, return_index=True, return_inverse=True)
    examples[: len(firsts)] = firsts
    return len(firsts)


@in_numpy(_refine_labels_in_numpy)
def refine_labels(
    labels: Integers, by: Integers, values: int, examples: Integers, scratch: Integers
) -> int:
    """Refine `labels` in place, keeping their order, so that they also distinguish `by`.

    Values of `by` are below `values`. Return the number of labels, and write the first index of
    each to `examples`. `scratch` needs one element for each old label and value.
    """
    for key in range(len(scratch)):
        scratch[key] = -1
    for at in range(len(labels) - 1, -1, -1):
        labels[at] = labels[at] * values + by[at]
        scratch[np.uint64(labels[at])] = at
    found = 0
    for key in range(len(scratch)):
        if scratch[key] >= 0:
            examples[found], scratch[key] = scratch[key], found
            found += 1
    for at in range(len(labels)):
        labels[at] = scratch[np.uint64(labels[at])]
    return found


def _mean_log_in_numpy(chances: Floats, gains: Floats, least: float) -> float:
    safe = np.maximum(gains, least - 1)
    # This decides between stakes a hundredth apart, so it must round as the compiled loop does:
    # with the C library's logarithm, which numpy's is not, and adding in order.
    logs = np.fromiter(map(log1p, safe.tolist()), np.float64, len(safe))
    return float(np.cumsum(chances * (logs + (gains - safe) / least))[-1])


@in_numpy(_mean_log_in_numpy)
def mean_log(chances: Floats, gains: Floats, least: float) -> float:
    """The mean of log(1 + gain), extended linearly where 1 + gain is below `least`."""
    total = 0.0
    for at in range(len(chances)):
        safe = max(gains[at], least - 1)
        total += chances[at] * (np.log1p(safe) + (gains[at] - safe) / least)
    return total


# --- The joint cases of only the bets under consideration, which are far fewer than the table's

_NO_CHANCE = 1e-300


class TableCases(NamedTuple):
    """The cases of every bet that may be staked, with the groups' cases concatenated."""

    group_of_bet: Integers
    group_of_case: Integers
    line_counts: Integers  # by bet
    lines: Integers  # by bet and case; 0 in the cases of other groups
    returns: Floats  # per unit, by bet and case; 0 in the cases of other groups


class Merging(NamedTuple):
    """Scratch for merging the cases that the considered bets do not distinguish.

    A joint case is one merged case from each group. Arrays are allocated at their largest size.
    """

    merged_as: Integers  # by case
    chances: Floats  # by merged case
    parts: Integers  # by group and joint case: its merged case
    examples: Integers  # by merged case: one of its cases
    keys: Integers  # scratch
    numbers: Floats  # scratch, two rows

    @classmethod
    def allocate(cls, table: TableCases) -> Self:
        sizes, cases = np.bincount(table.group_of_case), len(table.group_of_case)
        joint = int(sizes.prod())
        return cls(
            np.empty(cases, np.int64),
            np.empty(cases),
            np.empty((len(sizes), joint), np.int64),
            np.empty(cases, np.int64),
            np.empty(max(cases * int(table.line_counts.max()), joint), np.int64),
            np.empty((2, max(cases, joint))),
        )


class JointCases(NamedTuple):
    """The joint cases. Arrays are allocated at their largest size, and used up to `size`."""

    size: Integers  # the number of bets considered, and of their joint cases
    bets: Integers  # the index in the table of each bet considered
    chances: Floats
    returns: Floats  # by index and joint case
    lines: Integers  # by index and joint case

    @classmethod
    def allocate(cls, table: TableCases) -> Self:
        shape = len(table.lines), int(np.bincount(table.group_of_case).prod())
        size, bets = np.zeros(2, np.int64), np.empty(shape[0], np.int64)
        return cls(size, bets, np.empty(shape[1]), np.empty(shape), np.empty(shape, np.int64))


def join_cases(
    table: TableCases, chances: Floats, weighed: Mask, merging: Merging, joint: JointCases
) -> None:
    """Fill in `joint` for the `weighed` bets, from the chances of the table's cases. Groups are
    treated as independent.
    """
    merged_as, groups = merging.merged_as, len(merging.parts)
    fill(merged_as, 0)
    merged = refine_labels(
        merged_as, table.group_of_case, groups, merging.examples, merging.keys[:groups]
    )
    bets = 0
    for bet in range(len(weighed)):
        if weighed[bet]:
            joint.bets[bets], bets, lines = bet, bets + 1, table.line_counts[bet]
            keys = merging.keys[: merged * lines]
            merged = refine_labels(merged_as, table.lines[bet], lines, merging.examples, keys)
    fill(merging.chances, 0.0)
    add_at(chances, merged_as, merging.chances)

    # Merging keeps each group's cases together, so joint cases can be numbered like digits.
    sizes, size = merging.keys[:groups], 1
    fill(sizes, 0)
    for case in range(merged):
        sizes[table.group_of_case[merging.examples[case]]] += 1
    for group in range(groups):
        size *= sizes[group]
    together, own = joint.chances[:size], merging.numbers[0, :size]
    fill(together, 1.0)
    first, run = 0, 1
    for group in range(groups):
        count_in_runs(merging.parts[group, :size], first, sizes[group], run)
        gather(own, merging.chances, merging.parts[group, :size])
        multiply(together, together, own)
        first, run = first + sizes[group], run * sizes[group]

    examples = merging.keys[:size]
    for place in range(bets):
        bet = joint.bets[place]
        gather(examples, merging.examples, merging.parts[table.group_of_bet[bet], :size])
        gather(joint.returns[place, :size], table.returns[bet], examples)
        gather(joint.lines[place, :size], table.lines[bet], examples)
    joint.size[0], joint.size[1] = bets, size


def spread_over_cases(weights: Floats, chances: Floats, merging: Merging) -> None:
    """Distribute weights on the joint cases over the table's cases, in proportion to `chances`.

    The answer is left in the first row of `merging.numbers`, for `weighted_return`.
    """
    cases = len(chances)
    by_case, by_merged = merging.numbers[0, :cases], merging.numbers[1, :cases]
    fill(by_merged, 0.0)
    for group in range(len(merging.parts)):
        add_at(weights, merging.parts[group, : len(weights)], by_merged)
    divide(by_merged, by_merged, merging.chances, _NO_CHANCE)
    gather(by_case, by_merged, merging.merged_as)
    multiply(by_case, by_case, chances)


def weighted_return(table: TableCases, bet: int, merging: Merging) -> float:
    """The sum of return × weight for any bet, weighed or not, after `spread_over_cases`."""
    return dot(table.returns[bet], merging.numbers[0, : table.returns.shape[1]])


# --- The continuous part of Kelly's problem: stakes of any size, within linear limits
#
# Stakes are shares of the wealth, and the expected logarithm of the wealth is concave in them. This
# is an active-set Newton method: each step keeps to the binding limits. A limit binds when a step
# reaches it, and is released when its multiplier changes sign. With one bet, this is Newton's
# method in one variable.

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
        if stakes[bet]:
            add_multiple(wealth, joint.returns[bet, :cases], stakes[bet])
    divide(weights, chances, wealth, _LEAST_WEALTH)
    for bet in range(bets):
        # Hold a stake that starts at a limit and pushes against it. Finding that out takes a step.
        if limits.least[bet] >= limits.most[bet]:
            held[bet] = _AT_LEAST
        elif dot(weights, joint.returns[bet, :cases]) < 0:
            held[bet] = _AT_LEAST if stakes[bet] <= limits.least[bet] else _FREE
        elif stakes[bet] >= limits.most[bet]:
            held[bet] = _AT_MOST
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

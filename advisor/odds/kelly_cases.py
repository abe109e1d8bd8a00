"""The joint cases of just the bets that Kelly is weighing, which are far fewer than the table's.

Live play runs these functions as they stand, and long backtests compile them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.cases import Floats
from advisor.game.settlement import Integers, Records

Flags = NDArray[np.bool_]


# A chance found by subtraction may be this far from a true zero.
_IMPOSSIBLE = 1e-15


class StakeProblem(NamedTuple):
    """All the bets that may be staked. The cases of their groups stand side by side."""

    limits: Records  # by bet
    lines: Records  # by bet and pay line
    group_of_bet: Integers
    group_of_case: Integers
    case_lines: Integers  # by bet and case; 0 in the cases of other groups
    returns: Floats  # per unit, by bet and case; 0 in the cases of other groups


class JointCases(NamedTuple):
    """Cases that some bets treat alike are merged. A joint case is a merged one from each group."""

    bets: Integers  # which bets, as places in the problem
    chances: Floats  # by joint case
    returns: Floats  # by bet and joint case
    lines: Integers  # by bet and joint case
    parts: Integers  # by group and joint case: its merged case
    merged_as: Integers  # by case of the problem
    share_of_merged: Floats  # by case of the problem: its share of the merged case's chance


def joint_cases(problem: StakeProblem, chances: Floats, weighed: Flags) -> JointCases:
    """`chances` are those of the problem's cases. The groups are taken as independent."""
    bets, merged_as = np.nonzero(weighed)[0].copy(), problem.group_of_case
    for bet in bets:
        keys = merged_as * problem.limits[bet]["lines"] + problem.case_lines[bet]
        merged_as = np.cumsum(np.minimum(np.bincount(keys), 1))[keys] - 1
    merged = np.bincount(merged_as, chances)
    example = np.empty(len(merged), np.int64)
    example[merged_as] = np.arange(len(chances))

    # Merging keeps each group's cases together, so joint cases can be numbered like digits.
    sizes, size = np.bincount(problem.group_of_case[example]), 1
    for each in sizes:
        size *= each
    parts, joint = np.empty((len(sizes), size), np.int64), np.ones(size)
    first, stride = 0, 1
    for group in range(len(sizes)):
        for case in range(size):
            parts[group, case] = first + case // stride % sizes[group]
            joint[case] *= merged[parts[group, case]] * (merged[parts[group, case]] > _IMPOSSIBLE)
        first, stride = first + sizes[group], stride * sizes[group]

    returns, lines = np.empty((len(bets), size)), np.empty((len(bets), size), np.int64)
    for place in range(len(bets)):
        cases = example[parts[problem.group_of_bet[bets[place]]]]
        _copy(returns[place], problem.returns[bets[place]][cases])
        _copy(lines[place], problem.case_lines[bets[place]][cases])
    shares = chances / np.maximum(merged, _IMPOSSIBLE)[merged_as]
    return JointCases(bets, joint, returns, lines, parts, merged_as, shares)


def _copy(target: NDArray[np.generic], source: NDArray[np.generic]) -> None:
    """Unlike `target[:] = source`, this takes numba no time to compile."""
    np.positive(source, target)


def weighted_returns(problem: StakeProblem, joint: JointCases, weights: Floats) -> Floats:
    """For every bet of the problem, weighed or not: the sum of return × weight over joint cases.

    `weights` already count each joint case's chance.
    """
    by_merged = np.bincount(joint.parts[0], weights, joint.parts[-1, -1] + 1)
    for group in range(1, len(joint.parts)):
        by_merged = by_merged + np.bincount(joint.parts[group], weights, len(by_merged))
    return np.dot(problem.returns, by_merged[joint.merged_as] * joint.share_of_merged)  # type: ignore[no-any-return]

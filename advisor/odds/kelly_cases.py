"""The joint cases of only the bets under consideration, which are far fewer than the table's."""

from typing import NamedTuple, Self

import numpy as np

from advisor.arrays import Floats, Integers, Mask
from advisor.odds.vectors import (
    add_at,
    count_in_runs,
    divide,
    dot,
    fill,
    gather,
    multiply,
    refine_labels,
)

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

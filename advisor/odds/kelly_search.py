"""A branch-and-bound search for the stakes, around the continuous solver.

A stake is either zero or at least its minimum, which a continuous solver cannot express. So
minimums are ignored at first. Wherever a stake falls short, the search tries both dropping the bet
and forcing it to its minimum. A branch ends when its continuous optimum cannot beat the best stakes
so far.

Live play runs these functions uncompiled, and long backtests compile them.
"""

from typing import NamedTuple, Self

import numpy as np

from advisor.arrays import Floats, Integers, Mask, Records
from advisor.game.limits import is_open, round_up_to_step
from advisor.odds.kelly_cases import (
    JointCases,
    Merging,
    TableCases,
    join_cases,
    spread_over_cases,
    weighted_return,
)
from advisor.odds.kelly_limits import (
    DROPPED,
    FORCED,
    OPTIONAL,
    start_within,
    write_limits,
)
from advisor.odds.kelly_rounding import (
    NEARLY_BROKE,
    NEGLIGIBLE_STAKE,
    NO_MAIN_BET,
    StakeRounding,
    round_stakes,
)
from advisor.odds.kelly_solver import Limits, Newton, maximise_growth
from advisor.odds.vectors import add_multiple, divide, fill, mean_log

_MOST_SOLVES = 40  # with each choice of main bet
_NO_SLOPE = 1e-9


class RoundsToSize(NamedTuple):
    """The solver's inputs and outputs, with one row per round."""

    chances: Floats  # by case of the table
    ev: Floats  # by bet
    offered: Mask  # by bet
    number: Integers  # the round's number in its shoe
    row: Integers  # its row of `stakes`
    stakes: Integers  # where the answers are written, one column per bet


class Search(NamedTuple):
    """The problem, and all the scratch for solving it, so that a round allocates nothing."""

    table: TableCases
    merging: Merging
    joint: JointCases
    limits: Limits
    newton: Newton
    rounding: StakeRounding
    branches: Integers  # a stack of branches, each with the status of every bet
    weighed: Mask  # by bet: whether the joint cases distinguish its lines
    active: Mask  # by bet: whether the solver may stake it
    stakes: Floats  # the continuous optimum, for each bet considered

    @classmethod
    def of(cls, table: TableCases, terms: Records, lines: Records) -> Self:
        bets, joint = len(terms), JointCases.allocate(table)
        return cls(
            table,
            Merging.allocate(table),
            joint,
            Limits.allocate(bets),
            Newton.allocate(joint),
            StakeRounding.allocate(terms, lines, joint),
            np.empty((_MOST_SOLVES + 1, bets), np.int64),
            np.empty(bets, dtype=bool),
            np.empty(bets, dtype=bool),
            np.empty(bets),
        )


def size_stakes(search: Search, rounds: RoundsToSize, place: int, wealth: float) -> None:
    """Find the stakes that most raise the expected logarithm of `wealth`, in hundredths."""
    terms, joint, branches = search.rounding.terms, search.joint, search.branches
    chances, ev, number = rounds.chances[place], rounds.ev[place], rounds.number[place]
    best, best_growth = rounds.stakes[rounds.row[place]], 0.0
    main_is_compulsory = False
    for bet in range(len(ev)):
        best[bet], search.weighed[bet] = 0, False
        if ev[bet] > 0 and terms[bet]["needs_main"]:
            main_is_compulsory = True
    for main in range(NO_MAIN_BET, len(ev) if main_is_compulsory else 0):
        if not _start_branch(terms, rounds.offered[place], number, main, branches[0]):
            continue
        pending = 1
        for _ in range(_MOST_SOLVES):
            if pending == 0:
                break
            pending -= 1
            if _solve_continuous(search, chances, ev, branches[pending], wealth) <= best_growth:
                continue
            stakes = search.stakes[: joint.size[0]]
            best_growth = round_stakes(
                joint, stakes, wealth, main, number, search.rounding, best, best_growth
            )
            pending += _branch_on_minimum(terms, joint.bets, stakes, wealth, branches, pending)


def _start_branch(terms: Records, offered: Mask, number: int, main: int, branch: Integers) -> bool:
    """Start a branch with `main` as the compulsory main bet. Return False if it cannot be one."""
    if main != NO_MAIN_BET and not terms[main]["is_main"]:
        return False
    for bet in range(len(branch)):
        has_main = main != NO_MAIN_BET or not terms[bet]["needs_main"]
        if offered[bet] and has_main and is_open(terms[bet]["last_round"], number):
            branch[bet] = FORCED if bet == main else OPTIONAL
        else:
            branch[bet] = DROPPED
    return main == NO_MAIN_BET or bool(branch[main] == FORCED)


def _branch_on_minimum(
    terms: Records, bets: Integers, stakes: Floats, wealth: float, branches: Integers, top: int
) -> int:
    """Split the `top` branch on the stake furthest below its minimum. Return the branches made."""
    short, lowest = -1, 1.0
    for place in range(len(stakes)):
        stake, limit = stakes[place] * wealth, terms[bets[place]]
        least = round_up_to_step(limit["minimum"], limit["step"])
        is_short = (
            branches[top, bets[place]] == OPTIONAL
            and NEGLIGIBLE_STAKE < stake < least - NEGLIGIBLE_STAKE
        )
        if is_short and stake / least < lowest:
            short, lowest = bets[place], stake / least
    if short < 0:
        return 0
    for bet in range(len(terms)):
        branches[top + 1, bet] = branches[top, bet]
    # The likelier of the two goes on top.
    branches[top, short] = FORCED if lowest < 0.5 else DROPPED
    branches[top + 1, short] = DROPPED if lowest < 0.5 else FORCED
    return 2


def _solve_continuous(
    search: Search, chances: Floats, ev: Floats, branch: Integers, wealth: float
) -> float:
    """Solve with minimums on forced bets only. Write the stakes, and return their growth.

    Start with the positive bets, and add a losing bet only when it pays as a hedge.
    """
    terms, joint, active, weighed = (
        search.rounding.terms,
        search.joint,
        search.active,
        search.weighed,
    )
    any_positive = with_mains = False
    for bet in range(len(ev)):
        positive = branch[bet] != DROPPED and ev[bet] > 0
        active[bet] = positive or branch[bet] == FORCED
        if positive:
            any_positive = True
        if active[bet] and terms[bet]["share"]:
            with_mains = True
    while any_positive:
        is_new = False
        for bet in range(len(ev)):
            if with_mains and branch[bet] != DROPPED and terms[bet]["is_main"]:
                active[bet] = True
            if active[bet] and not weighed[bet]:
                is_new = weighed[bet] = True
        if is_new:
            join_cases(search.table, chances, weighed, search.merging, joint)
        bets, stakes = joint.bets[: joint.size[0]], search.stakes[: joint.size[0]]
        rows = write_limits(terms, bets, branch, active, wealth, search.limits)
        if not start_within(terms, bets, search.limits, rows, stakes):
            if with_mains:
                break
            with_mains = True  # a main bet may yet make up the table's minimum
            continue
        maximise_growth(joint, search.limits, rows, stakes, search.newton)

        cases, by_case = joint.size[1], search.rounding.by_case
        profit, weights = by_case[0, :cases], by_case[1, :cases]
        fill(profit, 0.0)
        for place in range(len(stakes)):
            add_multiple(profit, joint.returns[place, :cases], stakes[place])
        fill(weights, 1.0)
        add_multiple(weights, profit, 1.0)
        divide(weights, joint.chances[:cases], weights, NEARLY_BROKE)
        spread_over_cases(weights, chances, search.merging)
        has_hedge = False
        for bet in range(len(ev)):
            could_join = branch[bet] != DROPPED and not active[bet]
            if could_join and weighted_return(search.table, bet, search.merging) > _NO_SLOPE:
                has_hedge = active[bet] = True
        if not has_hedge:
            return mean_log(joint.chances[:cases], profit, NEARLY_BROKE)
    return 0.0

"""From the smooth optimum to stakes that the table takes.

A stake is either nothing or at least its minimum, which no smooth solver can express. So minimums
are first ignored; wherever a stake then falls short, the search tries both dropping the bet and
forcing it to its minimum. A smooth answer that cannot beat the best stakes so far ends its branch.

Live play runs these functions as they stand, and long backtests compile them.
"""

from typing import NamedTuple

import numpy as np

from advisor.game.cases import Floats
from advisor.game.limits import REASONS, apply_limits, is_open, least_main_stake
from advisor.game.settlement import Integers, Record, settle
from advisor.odds.kelly_cases import (
    Flags,
    JointCases,
    StakeProblem,
    joint_cases,
    weighted_returns,
)
from advisor.odds.kelly_solver import Limits, maximise_growth

# What a branch of the search allows each bet.
_DROPPED, _OPTIONAL, _FORCED = 0, 1, 2
_NO_MAIN_BET = -1
_MOST_SOLVES = 40  # with each choice of main bet
_NO_MONEY = 1e-3  # of a hundredth: less than this is the solver's rounding
_NO_SLOPE = 1e-9
# Below this share of the wealth the logarithm goes on as a line, so that stakes which could lose
# everything are judged very bad, and not undefined.
_NEARLY_BROKE = 1e-6


class RoundsToSize(NamedTuple):
    """A row a round."""

    chances: Floats  # by case of the problem
    ev: Floats  # by bet
    offered: Flags  # by bet
    number: Integers  # the round's place in its shoe
    row: Integers  # its row of `stakes`
    stakes: Integers  # where the answers are written, a column a bet


def size_stakes(problem: StakeProblem, rounds: RoundsToSize, row: int, wealth: float) -> None:
    """Find the stakes that most raise the expected logarithm of `wealth`, in hundredths."""
    limits, ev, best = problem.limits, rounds.ev[row], rounds.stakes[rounds.row[row]]
    usable, weighed = np.zeros(len(ev), np.bool_), np.zeros(len(ev), np.bool_)
    main_is_compulsory = False
    for bet in range(len(ev)):
        best[bet] = 0
        usable[bet] = rounds.offered[row, bet] and is_open(
            limits[bet]["last_round"], rounds.number[row]
        )
        weighed[bet] = usable[bet] and ev[bet] > 0
        main_is_compulsory |= weighed[bet] and limits[bet]["needs_main"] == 1
    joint, best_growth = joint_cases(problem, rounds.chances[row], weighed), 0.0
    branches = np.empty((_MOST_SOLVES + 1, len(ev)), np.int64)  # a stack

    for main in range(_NO_MAIN_BET, len(ev) if main_is_compulsory else 0):
        if main != _NO_MAIN_BET and not (usable[main] and limits[main]["is_main"]):
            continue
        for bet in range(len(ev)):
            allowed = usable[bet] and (main != _NO_MAIN_BET or not limits[bet]["needs_main"])
            branches[0, bet] = _FORCED if bet == main else _OPTIONAL if allowed else _DROPPED
        pending = 1
        for _ in range(_MOST_SOLVES):
            if pending == 0:
                break
            pending -= 1
            branch = branches[pending]
            joint, stakes, bound = _smooth(problem, rounds.chances[row], ev, branch, joint, wealth)
            if bound <= best_growth:
                continue
            best_growth = _round(
                problem, joint, stakes, main, wealth, rounds.number[row], best, best_growth
            )
            short, share = _furthest_below_minimum(problem, joint, stakes, branch)
            if short >= 0:
                for bet in range(len(ev)):
                    branches[pending + 1, bet] = branch[bet]
                # The likelier of the two goes on top.
                branches[pending, short] = _FORCED if share < 0.5 else _DROPPED
                branches[pending + 1, short] = _DROPPED if share < 0.5 else _FORCED
                pending += 2


def _least_stake(limit: Record) -> int:
    return int(-(-limit["minimum"] // limit["step"]) * limit["step"])


def _furthest_below_minimum(
    problem: StakeProblem, joint: JointCases, stakes: Floats, branch: Integers
) -> tuple[int, float]:
    """The bet, or -1 if there is none, and its stake as a share of its minimum."""
    short, lowest = -1, 1.0
    for place in range(len(stakes)):
        bet = joint.bets[place]
        least = _least_stake(problem.limits[bet])
        is_short = branch[bet] == _OPTIONAL and _NO_MONEY < stakes[place] < least - _NO_MONEY
        if is_short and stakes[place] / least < lowest:
            short, lowest = bet, stakes[place] / least
    return short, lowest


def _smooth(
    problem: StakeProblem,
    chances: Floats,
    ev: Floats,
    branch: Integers,
    joint: JointCases,
    wealth: float,
) -> tuple[JointCases, Floats, float]:
    """The best stakes when only forced bets keep their minimum, and their growth.

    It starts with the positive bets, and a losing one joins only when it would pay as a hedge.
    The stakes follow the bets of the joint cases returned, which grow to hold all that joined.
    """
    active, weighed = np.zeros(len(ev), np.bool_), np.zeros(len(ev), np.bool_)
    any_positive = wants_main = False
    for bet in range(len(ev)):
        positive = branch[bet] != _DROPPED and ev[bet] > 0
        active[bet] = positive or branch[bet] == _FORCED
        any_positive |= positive
        wants_main |= active[bet] and problem.limits[bet]["share"] > 0
    for bet in joint.bets:
        weighed[bet] = True
    while any_positive:
        is_new = False
        for bet in range(len(ev)):
            active[bet] |= (
                wants_main and branch[bet] != _DROPPED and problem.limits[bet]["is_main"] == 1
            )
            is_new |= active[bet] and not weighed[bet]
            weighed[bet] |= active[bet]
        if is_new:
            joint = joint_cases(problem, chances, weighed)
        limits = _limits(problem, joint.bets, branch, active, wealth)
        stakes = limits.least.copy()
        if not _move_within(problem, joint.bets, limits, stakes):
            if wants_main:
                break
            wants_main = True  # a main bet may yet make up the table's minimum
            continue
        maximise_growth(joint.chances, joint.returns, limits, stakes)
        profit = np.dot(stakes, joint.returns)
        weights = joint.chances / np.maximum(1 + profit, _NEARLY_BROKE)
        slopes, is_settled = weighted_returns(problem, joint, weights), True
        for bet in range(len(ev)):
            if branch[bet] != _DROPPED and not active[bet] and slopes[bet] > _NO_SLOPE:
                active[bet], is_settled = True, False
        if is_settled:
            return joint, stakes * wealth, _growth(joint.chances, profit)
    return joint, np.zeros(0), 0.0


def _limits(
    problem: StakeProblem, bets: Integers, branch: Integers, active: Flags, wealth: float
) -> Limits:
    """In shares of the wealth. The rows are the table's maximum and minimum, and then one for each
    bet that may be only a share of the main bets."""
    size, shares, table = len(bets), 0, problem.limits[0]
    least, most = np.zeros(size), np.zeros(size)
    rows, room = np.zeros((2 + size, size)), np.zeros(2 + size)
    room[0], room[1] = min(table["table_maximum"] / wealth, 1.0), -table["table_minimum"] / wealth
    for place in range(size):
        limit = problem.limits[bets[place]]
        rows[0, place], rows[1, place] = 1, -1
        if not active[bets[place]]:
            continue
        least[place] = _least_stake(limit) / wealth if branch[bets[place]] == _FORCED else 0.0
        most[place] = max(min(limit["maximum"] / wealth, 1.0), least[place])
        if limit["share"]:
            for main in range(size):
                if problem.limits[bets[main]]["is_main"]:
                    rows[2 + shares, main] = -limit["share"] / limit["share_per"]
            rows[2 + shares, place] = 1
            shares += 1
    return Limits(least, most, rows[: 2 + shares], room[: 2 + shares])


def _move_within(problem: StakeProblem, bets: Integers, limits: Limits, stakes: Floats) -> bool:
    """Raise the least stakes until they are within the limits. False if they cannot be."""
    mains = 0.0
    for wanted_main in (1, 0):
        for place in range(len(bets)):
            limit = problem.limits[bets[place]]
            if limit["is_main"] != wanted_main:
                continue
            most, lacking = limits.most[place], np.dot(limits.rows[1], stakes) - limits.room[1]
            if limit["share"]:
                most = min(most, mains * limit["share"] / limit["share_per"])
            for row in range(2, len(limits.room) if wanted_main else 2):
                lacking = max(lacking, np.dot(limits.rows[row], stakes) / -limits.rows[row, place])
            stakes[place] = max(min(stakes[place] + lacking, most), stakes[place])
            mains += stakes[place] if wanted_main else 0.0
    for row in range(len(limits.room)):
        if np.dot(limits.rows[row], stakes) - limits.room[row] > 1e-12 * limits.room[0]:
            return False
    return True


def _growth(chances: Floats, profit: Floats) -> float:
    """The expected logarithm of the wealth, from the profit in each case as a share of it."""
    safe = np.maximum(profit, _NEARLY_BROKE - 1)
    return float(np.dot(chances, np.log1p(safe) + (profit - safe) / _NEARLY_BROKE))


def _round(
    problem: StakeProblem,
    joint: JointCases,
    stakes: Floats,
    main: int,
    wealth: float,
    number: int,
    best: Integers,
    best_growth: float,
) -> float:
    """Round the stakes down to the table's step, and then try each in turn a step higher.

    Each try is cut to the table's limits and judged by its real settlement. With a compulsory
    `main` bet, it is also tried beside the least main bet that it needs. One that beats
    `best_growth` is written to `best`. The best growth is returned.
    """
    step, kept_growth = problem.limits[0]["step"], -np.inf
    kept, reasons = np.zeros(len(best), np.int64), np.zeros(len(REASONS), np.int64)
    for place in range(len(stakes)):
        kept[joint.bets[place]] = int(stakes[place] / step + _NO_MONEY) * step
    for place in range(-1, len(stakes)):
        if place >= 0 and stakes[place] <= _NO_MONEY:
            continue
        is_better = False
        for with_least_main in range(1 if main == _NO_MAIN_BET else 2):
            tried = kept.copy()
            if place >= 0:
                tried[joint.bets[place]] += step
            if with_least_main:
                tried[main] = _least_main_stake(problem, joint.bets, tried, main)
            apply_limits(tried, problem.limits, number, int(wealth), reasons)
            growth = _growth(joint.chances, _profits(problem, joint, tried) / wealth)
            if growth > kept_growth and not with_least_main:
                kept_growth, is_better = growth, True
            if growth > best_growth:
                best_growth = growth
                for bet in joint.bets:
                    best[bet] = tried[bet]
        if is_better and place >= 0:
            kept[joint.bets[place]] += step
    return best_growth


def _least_main_stake(problem: StakeProblem, bets: Integers, stakes: Integers, main: int) -> int:
    least, limits = 0, problem.limits
    for bet in bets:
        if stakes[bet]:
            least = max(least, least_main_stake(stakes[bet], limits[bet], limits[main]))
    return least


def _profits(problem: StakeProblem, joint: JointCases, stakes: Integers) -> Floats:
    """What these stakes really make in each joint case."""
    total, by_line = np.zeros(len(joint.chances)), np.zeros(problem.lines.shape[1])
    for place in range(len(joint.bets)):
        bet = joint.bets[place]
        if stakes[bet]:
            for line in range(problem.limits[bet]["lines"]):
                by_line[line] = settle(stakes[bet], problem.lines[bet, line])[0]
            total = total + by_line[joint.lines[place]]
    return total

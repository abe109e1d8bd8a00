"""Stakes by fractional Kelly, over all of a table's bets at once.

The stakes maximise the expected logarithm of `fraction × bankroll` plus the round's profit. Bets
within a group have their exact joint chances; the groups are taken to be independent.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from math import prod
from typing import NamedTuple, Self

import numpy as np

from advisor.arrays import Floats, Integers, Mask, Records
from advisor.errors import UsageError
from advisor.game import stakes
from advisor.game.money import exact_number, format_amount
from advisor.game.rounds import States
from advisor.game.shoe import Shoe
from advisor.game.stakes import (
    LIMIT_REASONS,
    apply_limits,
    is_open,
    least_main_stake,
    least_stake,
    limit_records,
    line_records,
    profits,
    round_up_to_step,
    settle,
)
from advisor.game.table import Bet, Table
from advisor.jit import Compiled
from advisor.pricing import kelly_solver
from advisor.pricing.kelly_solver import (
    JointCases,
    Limits,
    Merging,
    Newton,
    TableCases,
    add_multiple,
    divide,
    dot,
    fill,
    gather,
    join_cases,
    maximise_growth,
    mean_log,
    spread_over_cases,
    weighted_return,
)
from advisor.pricing.next_cards import NextCards
from advisor.pricing.prices import Prices, joint_groups, shoe_dealt_from, whole_round_group

# --- A table's limits as linear constraints on shares of the wealth

# The status of each bet in a branch of the search.
DROPPED, OPTIONAL, FORCED = 0, 1, 2

_TABLE_MAXIMUM, _TABLE_MINIMUM, _FIRST_SHARE = 0, 1, 2  # rows


def write_limits(
    terms: Records, bets: Integers, branch: Integers, active: Mask, wealth: float, limits: Limits
) -> int:
    """Fill in `limits`, fixing bets that are not `active` at zero, and return the number of rows.

    The rows are the table's maximum and minimum, and one for each bet that is capped at a share of
    the main bets.
    """
    rows = _FIRST_SHARE
    limits.room[_TABLE_MAXIMUM] = min(terms[0]["table_maximum"] / wealth, 1.0)
    limits.room[_TABLE_MINIMUM] = -terms[0]["table_minimum"] / wealth
    fill(limits.rows[_TABLE_MAXIMUM], 1.0)
    fill(limits.rows[_TABLE_MINIMUM], -1.0)
    for place in range(len(bets)):
        own, is_active = terms[bets[place]], active[bets[place]]
        least = (
            round_up_to_step(own["minimum"], own["step"]) / wealth
            if branch[bets[place]] == FORCED
            else 0.0
        )
        limits.least[place] = least
        limits.most[place] = max(min(own["maximum"] / wealth, 1.0), least) if is_active else 0.0
        if is_active and own["share"]:
            for other in range(len(bets)):
                is_main = terms[bets[other]]["is_main"]
                limits.rows[rows, other] = -own["share"] / own["share_per"] if is_main else 0.0
            limits.rows[rows, place], limits.room[rows] = 1.0, 0.0
            rows += 1
    return rows


def start_within(terms: Records, bets: Integers, limits: Limits, rows: int, stakes: Floats) -> bool:
    """Write a small feasible starting point to `stakes`. Return False if there is none."""
    size, mains = len(bets), 0.0
    for place in range(size):
        stakes[place] = limits.least[place]
    for wanted_main in (1, 0):
        for place in range(size):
            own = terms[bets[place]]
            if own["is_main"] != wanted_main:
                continue
            # Raising a main bet can satisfy any row but the maximum; a side bet, only the minimum.
            lacking, most = 0.0, limits.most[place]
            for row in range(_TABLE_MINIMUM, rows if wanted_main else _FIRST_SHARE):
                over = dot(stakes, limits.rows[row, :size]) - limits.room[row]
                lacking = max(lacking, over / -limits.rows[row, place])
            if own["share"]:
                most = min(most, mains * own["share"] / own["share_per"])
            stakes[place] = max(min(stakes[place] + lacking, most), stakes[place])
            mains += stakes[place] if wanted_main else 0.0
    for row in range(rows):
        over = dot(stakes, limits.rows[row, :size]) - limits.room[row]
        if over > 1e-12 * limits.room[_TABLE_MAXIMUM]:
            return False
    return True


# --- Round continuous stakes to amounts that the table takes, judged by their real settlement

NO_MAIN_BET = -1
NEGLIGIBLE_STAKE = 1e-3  # in hundredths: anything less is the solver's rounding error
# Below this share of the wealth the logarithm is extended linearly, so that stakes which could lose
# everything score very badly instead of being undefined.
NEARLY_BROKE = 1e-6


class StakeRounding(NamedTuple):
    """The table's terms, and scratch. Stakes here are by index among the bets considered."""

    terms: Records  # by bet, its limits
    lines: Records  # by bet and pay line
    terms_by_place: Records
    kept: Integers
    tried: Integers
    reasons: Integers
    by_line: Floats
    by_case: Floats  # two rows, by joint case

    @classmethod
    def allocate(cls, terms: Records, lines: Records, joint: JointCases) -> Self:
        kept, tried = np.empty((2, len(terms)), np.int64)
        reasons, by_case = np.zeros(len(LIMIT_REASONS), np.int64), np.empty((2, len(joint.chances)))
        return cls(
            terms, lines, terms.copy(), kept, tried, reasons, np.empty(lines.shape[1]), by_case
        )


def round_stakes(
    joint: JointCases,
    stakes: Floats,
    wealth: float,
    main: int,
    number: int,
    rounding: StakeRounding,
    best: Integers,
    best_growth: float,
) -> float:
    """Round these shares of the wealth down to the table's step, then try each a step higher.

    With a compulsory `main` bet, each try is also made beside the least main bet that it needs.
    One that beats `best_growth` is written to `best`, by bet. The best growth is returned.
    """
    bets, cases, step = len(stakes), joint.size[1], rounding.terms[0]["step"]
    terms, kept, tried = rounding.terms_by_place[:bets], rounding.kept[:bets], rounding.tried[:bets]
    profit, own = rounding.by_case[0, :cases], rounding.by_case[1, :cases]
    main_place, kept_growth = NO_MAIN_BET, -np.inf
    for place in range(bets):
        terms[place] = rounding.terms[joint.bets[place]]
        kept[place] = int(stakes[place] * wealth / step + NEGLIGIBLE_STAKE) * step
        main_place = place if joint.bets[place] == main else main_place
    for raised in range(-1, bets):
        if raised >= 0 and stakes[raised] * wealth <= NEGLIGIBLE_STAKE:
            continue
        is_better = False
        for with_least_main in range(1 if main == NO_MAIN_BET else 2):
            least_main = 0
            for place in range(bets):
                tried[place] = kept[place] + (step if place == raised else 0)
                if with_least_main and tried[place]:
                    needed = least_main_stake(tried[place], terms[place], terms[main_place])
                    least_main = max(least_main, needed)
            if with_least_main:
                tried[main_place] = least_main
            apply_limits(tried, terms, number, int(wealth), rounding.reasons)
            fill(profit, 0.0)
            for place in range(bets):
                if tried[place]:
                    for line in range(terms[place]["lines"]):
                        terms_of_line = rounding.lines[joint.bets[place], line]
                        rounding.by_line[line] = settle(tried[place], terms_of_line)[0]
                    gather(own, rounding.by_line, joint.lines[place, :cases])
                    add_multiple(profit, own, 1 / wealth)
            growth = mean_log(joint.chances[:cases], profit, NEARLY_BROKE)
            if growth > kept_growth and not with_least_main:
                kept_growth, is_better = growth, True
            if growth > best_growth:
                best_growth = growth
                for place in range(bets):
                    best[joint.bets[place]] = tried[place]
        if is_better and raised >= 0:
            kept[raised] += step
    return best_growth


# --- A branch-and-bound search for the stakes, around the continuous solver
#
# A stake is either zero or at least its minimum, which a continuous solver cannot express. So
# minimums are ignored at first. Wherever a stake falls short, the search tries both dropping the
# bet and forcing it to its minimum. A branch ends when its continuous optimum cannot beat the best
# stakes so far.
#
# Live play runs these functions uncompiled, and long backtests compile them.

_MOST_SOLVES = 40  # with each choice of main bet
_LEAST_HEDGE_SLOPE = 1e-9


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
            if (
                could_join
                and weighted_return(search.table, bet, search.merging) > _LEAST_HEDGE_SLOPE
            ):
                has_hedge = active[bet] = True
        if not has_hedge:
            return mean_log(joint.chances[:cases], profit, NEARLY_BROKE)
    return 0.0


# --- Stakes by fractional Kelly, over all of a table's bets at once

# A limit on memory: the number of bets × the number of joint cases.
MOST_JOINT_RETURNS = 30_000_000

# Its unit of work is one bet in one round to be sized.
_COMPILED_SIZE_STAKES = Compiled(
    size_stakes,
    kelly_solver,
    stakes,
    compile_seconds=15,
    saves_microseconds=50,
    allocates=False,
)


def parse_fraction(given: object) -> float:
    fraction = exact_number(given)
    if not 0 < fraction <= 1:
        raise UsageError(f"{given} is out of range. Use above 0 and up to 1; 0.5 is half Kelly.")
    return float(fraction)


@dataclass(frozen=True)
class Advice:
    """Stakes in hundredths by bet or, when there are none, the reason."""

    stakes: Mapping[str, int] = field(default_factory=dict)
    expected_profit: float = 0.0
    reason: str | None = None


class Kelly:
    """Computes Kelly stakes for some bets of a table."""

    def __init__(
        self, table: Table, bets: Sequence[Bet], *, job_rounds: int = 0, known_cards: bool = False
    ) -> None:
        self.table, self.bets = table, bets
        self._groups = (
            [whole_round_group(table, bets)]
            if known_cards
            else joint_groups(table, bets, job_rounds=job_rounds)
        )
        sizes = [len(group.cases.lines) for group in self._groups]
        if prod(sizes) * len(bets) > MOST_JOINT_RETURNS:
            raise UsageError(
                f"Kelly weighs all of a table's bets together, and a round can end in "
                f"{prod(sizes):,} ways for the {len(bets)} of table {table.name}. Ways × bets may "
                f"be up to {MOST_JOINT_RETURNS:,}. Use a table file with fewer bets."
            )
        self._limits, self._lines = limit_records(table, bets), line_records(table, bets)
        group_of_case = np.repeat(np.arange(len(sizes)), sizes)
        self.cases = cases = TableCases(
            np.zeros(len(bets), np.int64),
            group_of_case,
            self._limits["lines"].copy(),
            np.zeros((len(bets), sum(sizes)), np.int64),
            np.zeros((len(bets), sum(sizes))),
        )
        for index, group in enumerate(self._groups):
            own = np.ix_(group.columns, group_of_case == index)
            cases.group_of_bet[group.columns] = index
            cases.lines[own], cases.returns[own] = group.cases.lines.T, group.returns.T

    def chances(self, states: States) -> Floats:
        """The chances by state and case."""
        chances = np.hstack([group.chances(states) for group in self._groups])
        return np.asarray(np.maximum(chances, 0))  # subtraction can give a tiny negative

    def pieces(self, states: int) -> list[slice]:
        """Slices of this many states, each small enough for its chances to fit in memory."""
        return max((group.pieces(states) for group in self._groups), key=len)

    def sizer(
        self,
        chances: Floats,
        ev: Floats,
        offered: Mask,
        number: Integers,
        row: Integers,
        stakes: Integers,
        *,
        job_rounds: int = 0,
    ) -> Callable[[int, float], None]:
        """Return a function that writes one round's stakes. The arguments are as in `RoundsToSize`.

        The function takes the round's index and the wealth to use: `fraction × bankroll`.
        """
        arrays = (
            np.require(array, requirements=["C", "W"])
            for array in (chances, ev, offered, number, row)
        )
        rounds = RoundsToSize._make((*arrays, stakes))
        search = Search.of(self.cases, self._limits, self._lines)
        if _COMPILED_SIZE_STAKES.repays(job_rounds * len(self.bets)):
            return _COMPILED_SIZE_STAKES.bind(search, rounds, then=(0, 0.0))
        return _COMPILED_SIZE_STAKES.timing(partial(size_stakes, search, rounds))

    def advise(
        self, shoe: Shoe, next_cards: NextCards | None, ev: Floats, wealth: float, number: int
    ) -> Advice:
        usable = is_open(self._limits["last_round"], number)
        if not (ev[usable] > 0).any():
            which = "open bet" if (ev > 0).any() else "bet"
            return Advice(reason=f"no {which} has a positive expectation")
        exact = (group.ways(shoe, next_cards) for group in self._groups)
        chances = np.array([count / out_of for ways, out_of in exact for count in ways.tolist()])
        stakes, first = np.zeros(len(ev), np.int64), np.zeros(1, np.int64)
        self.sizer(chances[None], ev[None], usable[None], first + number, first, stakes[None])(
            0, wealth
        )
        if not stakes.any():
            return Advice(reason=self._why_not(ev, usable))
        placed, expected = {}, 0.0
        for column in np.flatnonzero(stakes).tolist():
            bet, own = (
                self.bets[column],
                self.cases.group_of_case == self.cases.group_of_bet[column],
            )
            placed[bet.id] = int(stakes[column])
            by_line = np.array(profits(self.table, bet, placed[bet.id]), np.float64)
            expected += float(chances[own] @ by_line[self.cases.lines[column, own]])
        return Advice(placed, expected)

    def _why_not(self, ev: Floats, usable: Mask) -> str:
        best = self.bets[int(np.where(usable, ev, -1).argmax())]
        positive = f"{best.name} is positive"
        if not best.needs_main_bet:
            least = least_stake(self.table, best, alone=True)
            return f"{positive}, but the minimum stake of {format_amount(least)} eats the gain"
        if (usable & (self._limits["is_main"] == 1)).any():
            return f"{positive}, but the compulsory main bet eats the gain"
        return f"{positive}, but no main bet can go with it"


@lru_cache(maxsize=8)
def _kelly_for(table: Table, bet_ids: tuple[str, ...], known_cards: bool) -> Kelly:
    return Kelly(table, [table.bets[bet] for bet in bet_ids], known_cards=known_cards)


def advise(
    shoe: Shoe,
    table: Table,
    prices: Prices,
    bankroll: int,
    fraction: float,
    number: int = 1,
    next_cards: NextCards | None = None,
) -> Advice:
    """Stakes for round `number` from this shoe, whose prices are `prices`."""
    ev = np.array([bet_price.ev for bet_price in prices.bets.values()])
    kelly = _kelly_for(table, tuple(prices.bets), next_cards is not None)
    return kelly.advise(shoe_dealt_from(shoe, table), next_cards, ev, bankroll * fraction, number)

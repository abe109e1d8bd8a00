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
from advisor.pricing.families import AnyCardCases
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
from advisor.pricing.prices import BetGroup, Prices, joint_groups, shoe_dealt_from

# --- A table's limits as linear constraints on shares of the wealth

# A branch of the search has two rows: each bet's least and most stake, in hundredths.
LEAST, MOST = 0, 1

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
        least, most = branch[LEAST, bets[place]] / wealth, branch[MOST, bets[place]] / wealth
        limits.least[place] = least
        limits.most[place] = max(min(most, 1.0), least) if is_active else 0.0
        if is_active and own["share"]:
            for other in range(len(bets)):
                is_main = terms[bets[other]]["is_main"]
                limits.rows[rows, other] = -own["share"] / own["share_per"] if is_main else 0.0
            limits.rows[rows, place], limits.room[rows] = 1.0, 0.0
            rows += 1
    return rows


def start_within(terms: Records, bets: Integers, limits: Limits, rows: int, stakes: Floats) -> bool:
    """Move `stakes` within the limits. If they start at zero, False means that nothing fits."""
    size, mains = len(bets), 0.0
    for place in range(size):
        stakes[place] = min(max(stakes[place], limits.least[place]), limits.most[place])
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
    number: int,
    rounding: StakeRounding,
    best: Integers,
    best_growth: float,
) -> float:
    """Round these shares of the wealth down to the table's step, then try each a step higher.

    A try that beats `best_growth` is written to `best`, by bet. The best growth is returned.
    """
    bets, cases, step = len(stakes), joint.size[1], rounding.terms[0]["step"]
    terms, kept, tried = rounding.terms_by_place[:bets], rounding.kept[:bets], rounding.tried[:bets]
    profit, own = rounding.by_case[0, :cases], rounding.by_case[1, :cases]
    kept_growth = -np.inf
    for place in range(bets):
        terms[place] = rounding.terms[joint.bets[place]]
        kept[place] = int(stakes[place] * wealth / step + NEGLIGIBLE_STAKE) * step
    for raised in range(-1, bets):
        if raised >= 0 and stakes[raised] * wealth <= NEGLIGIBLE_STAKE:
            continue
        for place in range(bets):
            tried[place] = kept[place] + (step if place == raised else 0)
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
        if growth > kept_growth:
            kept_growth = growth
            if raised >= 0:
                kept[raised] += step
        if growth > best_growth:
            best_growth = growth
            for place in range(bets):
                best[joint.bets[place]] = tried[place]
    return best_growth


# --- A branch-and-bound search for the stakes, around the continuous solver
#
# A continuous solver cannot express that a stake is whole chips, that it is zero or at least its
# minimum, or that only one side may be bet. So those rules are ignored at first. Where the answer
# breaks one, the search splits that bet's range of stakes in two, leaving out the forbidden part.
# A branch ends when its continuous optimum cannot beat the best stakes so far.
#
# Live play runs these functions uncompiled, and long backtests compile them.

NO_MAIN_BET = -1
_MOST_SOLVES = 200  # with each choice of main bet
_CLOSE_ENOUGH = 0.999  # of a branch's continuous growth: no better rounding is then looked for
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
    branches: Integers  # a stack of the branches still to be solved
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
            np.empty((_MOST_SOLVES + 1, 2, bets), np.int64),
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
        if terms[bet]["needs_main"]:
            main_is_compulsory = True
    for main in range(NO_MAIN_BET, len(ev) if main_is_compulsory else 0):
        if not _start_branch(terms, rounds.offered[place], number, main, branches[0]):
            continue
        pending = 1
        for _ in range(_MOST_SOLVES):
            if pending == 0:
                break
            pending -= 1
            ceiling = _solve_continuous(search, chances, ev, branches[pending], wealth)
            if ceiling <= best_growth:
                continue
            stakes = search.stakes[: joint.size[0]]
            best_growth = round_stakes(
                joint, stakes, wealth, number, search.rounding, best, best_growth
            )
            is_close = best_growth >= _CLOSE_ENOUGH * ceiling
            pending += _split(terms, joint.bets, stakes, wealth, is_close, branches[pending:])


def _start_branch(terms: Records, offered: Mask, number: int, main: int, branch: Integers) -> bool:
    """Start a branch whose first main bet is `main`. Return False if it cannot be."""
    for bet in range(len(terms)):
        own = terms[bet]
        fits_main = main != NO_MAIN_BET if own["needs_main"] else not own["is_main"] or bet >= main
        is_allowed = offered[bet] and fits_main and is_open(own["last_round"], number)
        branch[LEAST, bet] = 0
        branch[MOST, bet] = own["maximum"] // own["step"] * own["step"] if is_allowed else 0
    if main == NO_MAIN_BET:
        return True
    _require(terms, branch, main, round_up_to_step(terms[main]["minimum"], terms[main]["step"]))
    return bool(terms[main]["is_main"] and branch[MOST, main])


def _require(terms: Records, branch: Integers, bet: int, least: int) -> None:
    """Require this stake or more on a bet, which rules out any bet that cannot go with it."""
    branch[LEAST, bet] = least
    for other in range(len(terms)):
        if terms[other]["side"] * terms[bet]["side"] < 0:
            branch[MOST, other] = 0


def _split(
    terms: Records, bets: Integers, stakes: Floats, wealth: float, is_close: bool, stack: Integers
) -> int:
    """Split `stack[0]` at the stake that most breaks the rules. Return the branches made."""
    side = bet = below = above = likelier = 0
    worst = 0.0
    for place in range(len(stakes)):
        stake, own = stakes[place] * wealth, terms[bets[place]]
        if stake <= NEGLIGIBLE_STAKE:
            continue
        least = round_up_to_step(own["minimum"], own["step"])
        low = int((stake + NEGLIGIBLE_STAKE) / own["step"]) * own["step"]
        high = low + own["step"]
        if own["side"] * side < 0 or low < least:
            low, high, fault = 0, least, 1 + least / stake
        elif is_close or stake - low <= NEGLIGIBLE_STAKE:
            fault = 0.0
        else:  # the smaller a stake, the more one chip matters
            fault = min(stake - low, high - stake) / stake
        side = side or own["side"]
        if fault > worst:
            worst, bet, below, above = fault, bets[place], low, high
            likelier = int(2 * stake >= low + high)
    if not worst:
        return 0
    for row in (LEAST, MOST):
        for other in range(len(terms)):
            stack[1, row, other] = stack[0, row, other]
    # The likelier half goes on top of the stack, and is solved first.
    stack[1 - likelier, MOST, bet] = below
    _require(terms, stack[likelier], bet, above)
    return 2


def _solve_continuous(
    search: Search, chances: Floats, ev: Floats, branch: Integers, wealth: float
) -> float:
    """Solve for stakes of any size within the branch. Write them, and return their growth.

    Start with the positive bets. Add a losing bet only when it pays as a hedge, or as the cheaper
    way to make up the table's minimum.
    """
    terms, joint = search.rounding.terms, search.joint
    active, weighed = search.active, search.weighed
    any_positive = with_mains = with_all = may_fall_short = False
    for bet in range(len(ev)):
        positive = branch[MOST, bet] > 0 and ev[bet] > 0
        active[bet] = positive or branch[LEAST, bet] > 0
        any_positive |= positive
        may_fall_short |= positive and terms[bet]["minimum"] < terms[bet]["table_minimum"]
    while any_positive:
        is_new = False
        for bet in range(len(ev)):
            with_mains |= active[bet] and terms[bet]["share"] > 0
        for bet in range(len(ev)):
            if with_all or (with_mains and terms[bet]["is_main"]):
                active[bet] = branch[MOST, bet] > 0
            if active[bet] and not weighed[bet]:
                is_new = weighed[bet] = True
        if is_new:
            join_cases(search.table, chances, weighed, search.merging, joint)
        bets, stakes = joint.bets[: joint.size[0]], search.stakes[: joint.size[0]]
        rows = write_limits(terms, bets, branch, active, wealth, search.limits)
        # The last branch's answer is close to this one's, so starting there saves steps.
        has_start = not is_new and start_within(terms, bets, search.limits, rows, stakes)
        if not has_start:
            fill(stakes, 0.0)
            has_start = start_within(terms, bets, search.limits, rows, stakes)
        if not has_start:
            if with_all or not may_fall_short:
                break
            with_all = True  # a losing bet may yet make up the table's minimum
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
        # The multiplier of the table's minimum is what one more unit on any other bet would save.
        saving = search.newton.solved[len(stakes) + _TABLE_MINIMUM] if may_fall_short else 0.0
        has_hedge = False
        for bet in range(len(ev)):
            if branch[MOST, bet] and not active[bet]:
                slope = weighted_return(search.table, bet, search.merging) + saving
                active[bet] = slope > _LEAST_HEDGE_SLOPE
                has_hedge |= active[bet]
        if not has_hedge:
            return mean_log(joint.chances[:cases], profit, NEARLY_BROKE)
    return 0.0


# --- Set up the search for a table, and give its answer as advice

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
        if known_cards:
            self._groups = [BetGroup(table, bets, range(len(bets)), AnyCardCases)]
        else:
            self._groups = joint_groups(table, bets, job_rounds=job_rounds)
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
        size = self.sizer(
            chances[None], ev[None], usable[None], first + number, first, stakes[None]
        )
        size(0, wealth)
        if not stakes.any():
            return Advice(reason=self._why_not(ev, usable))
        placed, expected = {}, 0.0
        for column in np.flatnonzero(stakes).tolist():
            bet = self.bets[column]
            own = self.cases.group_of_case == self.cases.group_of_bet[column]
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

"""When to quit under a loss rebate: the wager, its random walk, and the optimal quit points."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from math import cbrt, ceil, floor, gcd, log1p, sqrt
from typing import NamedTuple, Self

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.special import logsumexp

from advisor.arrays import Floats, Integers
from advisor.errors import UsageError
from advisor.game.money import format_amount
from advisor.game.shoe import Shoe
from advisor.game.stakes import (
    least_main_stake,
    least_stake,
    limit_records,
    profits,
    refusal,
    round_up_to_step,
)
from advisor.game.table import Bet, Table
from advisor.pricing.prices import joint_groups
from advisor.settings import setting

# --- The stakes of one round, and the profits that they can make. Money is in hundredths.

_USUAL_STAKE = 100


@dataclass(frozen=True)
class RoundWager:
    stakes: Mapping[str, int]  # the chosen bet, and then any main bet that must go with it
    chances: Mapping[int, float]  # of each profit, from a full shoe
    is_exact: bool  # False if the two bets had to be taken as independent

    @cached_property
    def mean(self) -> float:
        return sum(profit * chance for profit, chance in self.chances.items())

    @cached_property
    def deviation(self) -> float:
        return sqrt(sum((x - self.mean) ** 2 * chance for x, chance in self.chances.items()))


def place_wager(table: Table, bet: Bet, stake: int | None) -> RoundWager:
    """The wager of this stake with any compulsory main bet. The default is 1, or the least allowed.

    Of several main bets, the one that costs least is chosen.
    """
    if stake is None:
        least = least_stake(table, bet, alone=not bet.needs_main_bet)
        stake = max(least, round_up_to_step(_USUAL_STAKE, table.step))
    options = [{bet.id: stake}]
    if bet.needs_main_bet and (mains := table.main_bets):
        options = [
            {bet.id: stake, main.id: least_main_stake(stake, *limit_records(table, [bet, main]))}
            for main in mains
        ]
    allowed = [stakes for stakes in options if refusal(table, stakes, 1) is None]
    if not allowed:
        raise UsageError(
            f"{setting('stake')}: table {table.name} does not take {format_amount(stake)} on "
            f"{bet.name}. {refusal(table, options[0], 1)}"
        )
    return max((_wager(table, stakes) for stakes in allowed), key=lambda wager: wager.mean)


def _wager(table: Table, stakes: Mapping[str, int]) -> RoundWager:
    bets = [table.bets[bet] for bet in stakes]
    groups = joint_groups(table, bets)
    chances = {0: 1.0}
    for group in groups:
        ways, out_of = group.cases.counter.ways(Shoe(table.decks))
        by_case = sum(
            np.array(profits(table, bet, stakes[bet.id]))[lines]
            for bet, lines in zip(group.bets, group.cases.lines.T, strict=True)
        )
        together: dict[int, float] = defaultdict(float)
        for profit, times in zip(np.asarray(by_case).tolist(), ways.tolist(), strict=True):
            for earlier, chance in chances.items():
                together[earlier + profit] += chance * (times / out_of)
        chances = {profit: chance for profit, chance in together.items() if chance}
    return RoundWager(stakes, chances, is_exact=len(groups) == 1)


# --- A trip's running profit, as a random walk on a grid of equal cells

# The chance that a walk leaves `Walk.reach` is below exp(-_NEGLIGIBLE).
_NEGLIGIBLE = 23


@dataclass(frozen=True)
class Walk:
    cell: float  # in hundredths
    moves: tuple[tuple[int, float], ...]  # cells moved in a round, and the chance of that
    is_exact: bool

    @classmethod
    def of(cls, wager: RoundWager, least_cell: float = 0) -> Self:
        """The exact walk, unless its cells would be smaller than this.

        On a coarser grid each profit is shared between the two nearest cells, keeping its mean.
        """
        exact_cell = gcd(*wager.chances)
        cell = max(exact_cell, least_cell)
        moves: dict[int, float] = defaultdict(float)
        for profit, chance in wager.chances.items():
            below = floor(profit / cell)
            part = profit / cell - below
            moves[below] += chance * (1 - part)
            moves[below + 1] += chance * part
        return cls(cell, tuple(move for move in moves.items() if move[1]), cell == exact_cell)

    def profits(self, cells: Integers) -> Floats:
        return np.asarray(cells * self.cell, np.float64)

    def reach(self, rounds: int) -> tuple[int, int]:
        """The lowest and highest cells that this many rounds can touch, by Chernoff's bound."""
        steps, chances = np.array(self.moves).T
        tilts = np.geomspace(1e-4, 10, 60) / np.abs(steps).max()

        def farthest(steps: Floats) -> int:
            growth = np.maximum(logsumexp(np.outer(tilts, steps), b=chances, axis=1), 0)
            bound = ((rounds * growth + _NEGLIGIBLE) / tilts).min()
            return ceil(float(min(bound, rounds * max(steps.max(), 0))))

        return -farthest(-steps), farthest(steps)

    def averaged(self, values: Floats) -> Floats:
        """From each cell's value a round from now, its expected value now."""
        return _shifted_sum(values, self.moves)

    def moved(self, chances: Floats) -> Floats:
        """From each cell's chance now, its chance a round from now."""
        return _shifted_sum(chances, tuple((-step, chance) for step, chance in self.moves))


def _shifted_sum(values: Floats, moves: tuple[tuple[int, float], ...]) -> Floats:
    """Sum shifted `values`. They must cover the walk's reach: the rest counts as 0."""
    total = np.zeros_like(values)
    for step, chance in moves:
        if overlap := max(len(values) - abs(step), 0):
            total[max(-step, 0) :][:overlap] += chance * values[max(step, 0) :][:overlap]
    return total


# --- The best rule for quitting, when a share of any loss is given back
#
# Quitting at a profit of x pays x, plus the rebate if x is negative. That is convex, with its only
# bend at zero, so it pays to play on in one unbroken range of profits around zero. The range is
# grown from nothing until no profit outside it gains by another round, which proves it the best.

# Bounds on the cells between the quit points, and on the work of solving for them, which grows as
# their number times the square of the cells in a round's usual move.
_MOST_CELLS = 40_000
_MOST_WORK = 5e7
# A gain below this share of a cell is rounding error.
_NO_GAIN = 1e-9


class Prospects(NamedTuple):
    """What to expect of the rest of a trip, from each of some profits. Money is in hundredths."""

    rounds: Floats
    rebate: Floats
    ends_ahead: Floats
    ends_behind: Floats
    squared_result: Floats  # of the whole trip, rebate included

    def gain(self, wager: RoundWager) -> Floats:
        """The expected future gain: the rebate, less the house edge on the remaining rounds."""
        return self.rebate + wager.mean * self.rounds


@dataclass(frozen=True)
class QuitRule:
    """Play on while the profit lies strictly between the cells `low` and `high`."""

    wager: RoundWager
    share: float  # of a loss, given back
    walk: Walk
    low: int = 0
    high: int = 0

    def rebate_at(self, profits: Floats) -> Floats:
        return self.share * np.maximum(-profits, 0)

    def prospects(self, profits: Floats) -> Prospects:
        """The prospects from these profits, interpolated linearly between cells."""
        cells = profits / self.walk.cell
        below = np.floor(cells + 1e-9).astype(np.int64)
        part = np.maximum(cells - below, 0)
        return Prospects(*((1 - part) * self._at(below) + part * self._at(below + 1)))

    @property
    def beats_quitting(self) -> bool:
        """Whether playing on beats quitting in every cell; the best range then holds this one."""
        cells = self._inside
        return bool((self._advantage(cells, self._at(cells)) > -_NO_GAIN).all())

    def widened(self) -> "QuitRule":
        """The rule that also plays on wherever one more round beats quitting."""
        steps = [step for step, _ in self.walk.moves]
        cells = np.arange(self.low - max(*steps, 0), self.high - min(*steps, 0) + 1)
        cells = cells[(cells <= self.low) | (cells >= self.high)]
        # The best range is far narrower than this, however long the odds of the bet.
        cells = cells[np.abs(cells) <= 2 * _MOST_CELLS]
        by_move = [chance * self._at(cells + step) for step, chance in self.walk.moves]
        later = Prospects(*np.sum(by_move, axis=0))
        lead = self._advantage(cells, np.array(later._replace(rounds=later.rounds + 1)))
        better = cells[lead > _NO_GAIN].tolist()
        if not better:
            return self
        return replace(self, low=min(self.low, better[0] - 1), high=max(self.high, better[-1] + 1))

    def _advantage(self, cells: Integers, prospects: Floats) -> Floats:
        """The advantage of these prospects over quitting, in cells."""
        quitting = self.rebate_at(self.walk.profits(cells))
        return (Prospects(*prospects).gain(self.wager) - quitting) / self.walk.cell

    @property
    def _inside(self) -> Integers:
        return np.arange(self.low + 1, self.high)

    def _at(self, cells: Integers) -> Floats:
        """`Prospects` as the rows of an array."""
        prospects = self._on_quitting(cells)
        plays_on = (self.low < cells) & (cells < self.high)
        if plays_on.any():
            prospects[:, plays_on] = self._solution[:, cells[plays_on] - self.low - 1]
        return prospects

    def _on_quitting(self, cells: Integers) -> Floats:
        profits = self.walk.profits(cells)
        rebate = self.rebate_at(profits)
        return np.array([0 * rebate, rebate, cells > 0, cells < 0, (profits + rebate) ** 2])

    @cached_property
    def _solution(self) -> Floats:
        """Solve the linear system in which each cell's prospects are the mean of the next."""
        cells, size = self._inside, len(self._inside)
        system = sparse.eye_array(size, format="csc")
        known = np.zeros((len(Prospects._fields), size))
        known[Prospects._fields.index("rounds")] = 1
        for step, chance in self.walk.moves:
            if abs(step) < size:
                system = system - chance * sparse.eye_array(size, k=step, format="csc")
            quits = (cells + step <= self.low) | (cells + step >= self.high)
            known += chance * quits * self._on_quitting(cells + step)
        return np.asarray(splu(system).solve(known.T).T)


def rough_width(wager: RoundWager, share: float) -> float:
    """The distance between the best quit points, if the profit moved as a Brownian motion."""
    return wager.deviation**2 * log1p(-share) / (2 * wager.mean)


def best_rule(wager: RoundWager, share: float) -> QuitRule:
    """The optimal quit points. The wager must lose on average, and the share must be below 1."""
    width = rough_width(wager, share)
    least_cell = max(width / _MOST_CELLS, cbrt(width * wager.deviation**2 / _MOST_WORK))
    rule = QuitRule(wager, share, Walk.of(wager, least_cell))
    # Widening may add only one cell at a time, so each end also tries a leap, which doubles while
    # it stays inside the best range.
    leaps = {"low": 1, "high": 1}
    while (wider := rule.widened()) is not rule:
        rule = wider
        for end, leap in leaps.items():
            low, high = (leap, 0) if end == "low" else (0, leap)
            leapt = replace(rule, low=rule.low - low, high=rule.high + high)
            if leapt.beats_quitting:
                rule, leaps[end] = leapt, 2 * leap
            else:
                leaps[end] = max(leap // 2, 1)
    return rule

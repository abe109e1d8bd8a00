"""The best rule for quitting, when a share of any loss is given back.

Quitting at a profit of x pays x, plus the rebate if x is negative. That is convex, with its only
bend at zero, so it pays to play on in one unbroken range of profits around zero. The range is
grown from nothing until no profit outside it gains by another round, which proves it the best.
"""

from dataclasses import dataclass
from functools import cached_property
from math import cbrt, log1p
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from advisor.arrays import Floats, Integers
from advisor.jobs.rebate.wager import RoundWager
from advisor.jobs.rebate.walk import Walk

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
        """Whether playing on beats quitting in every cell; the best range then
        contains this one.
        """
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
        return self.between(min(self.low, better[0] - 1), max(self.high, better[-1] + 1))

    def between(self, low: int, high: int) -> "QuitRule":
        return QuitRule(self.wager, self.share, self.walk, low, high)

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
        """Solve the sparse linear system in which each cell's prospects are the mean
        of the next round's.
        """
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
            leapt = rule.between(rule.low - low, rule.high + high)
            if leapt.beats_quitting:
                rule, leaps[end] = leapt, 2 * leap
            else:
                leaps[end] = max(leap // 2, 1)
    return rule

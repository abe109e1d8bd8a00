"""A trip's running profit, as a random walk on a grid of equal cells."""

from collections import defaultdict
from dataclasses import dataclass
from math import ceil, floor, gcd
from typing import Self

import numpy as np
from scipy.special import logsumexp

from advisor.arrays import Floats, Integers
from advisor.jobs.rebate.wager import RoundWager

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

"""A run's profit over time, in a bounded number of points that keep its peaks and troughs."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers, Records
from advisor.jobs.backtest.series import Course

MOST_POINTS = 1000

Points = dict[str, NDArray[Any]]

# How each series is reduced over a stretch of rounds. The others keep their last value.
_EXTREMES: dict[str, np.ufunc] = {
    "low": np.minimum,
    "high": np.maximum,
    "drawdown": np.maximum,
    "stake": np.maximum,
}
# Each running total, and the series whose last value it carries on from.
_RUNNING = {name: name for name in ("round", "profit", "expected", "variance")}
_RUNNING |= {"low": "profit", "high": "profit"}


class RunningTotals:
    """Running totals by rounds played, from zero."""

    def __init__(self) -> None:
        self.points: Points = {name: np.zeros(1) for name in _RUNNING | _EXTREMES}

    def add_rounds(self, played: Records, stakes: Integers) -> None:
        totals = {
            name: np.cumsum(played[name], dtype=np.float64)  # floats cannot overflow
            for name in ("profit", "expected", "variance")
        }
        extremes = {"low": totals["profit"], "high": totals["profit"], "stake": stakes}
        rounds = np.arange(1, len(played) + 1)
        self.extend({"round": rounds, "drawdown": played["drawdown"], **totals, **extremes})

    def extend(self, later: Points) -> None:
        joined = {}
        for name, series in self.points.items():
            start = self.points[_RUNNING[name]][-1] if name in _RUNNING else 0
            joined[name] = np.concatenate([series, later[name] + start])
        width = 1 << int(max(joined["round"][-1] - 1, 0) // MOST_POINTS).bit_length()
        stretch = (joined["round"].astype(np.int64) - 1) // width
        starts = np.flatnonzero(np.diff(stretch, prepend=-2))
        ends = np.append(starts[1:], len(stretch)) - 1
        self.points = {
            name: _EXTREMES[name].reduceat(series, starts) if name in _EXTREMES else series[ends]
            for name, series in joined.items()
        }

    def course(self) -> Course:
        money = {name: series / 100 for name, series in self.points.items()}
        del money["round"], money["variance"]
        spread = np.sqrt(self.points["variance"]) / 100
        return Course(round=self.points["round"], spread=spread, **money)

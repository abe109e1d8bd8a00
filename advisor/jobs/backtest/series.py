"""The series that a backtest's page draws. Money is as the user counts it."""

from collections.abc import Mapping
from dataclasses import dataclass

from advisor.arrays import Floats
from advisor.jobs.backtest.result import StrategyFigures

Series = Floats


@dataclass(frozen=True, eq=False)
class Course:
    """Running totals from zero, with a point for each stretch of rounds played."""

    round: Series  # the last of the stretch
    profit: Series  # before any loss rebate
    expected: Series
    spread: Series  # the standard deviation of profit about expected profit
    low: Series  # the least profit within the stretch
    high: Series
    drawdown: Series  # the deepest within the stretch
    stake: Series  # the largest within the stretch


@dataclass(frozen=True, eq=False)
class TripSeries:
    """One strategy's trips, on the axes in `TripAxes`."""

    fan: Series  # the bankroll at the 5th, 25th, 50th, 75th and 95th percentiles, a row each
    finals: Series  # the share of trips in each bin of final bankrolls
    ruin: Series  # the share ruined so far
    drawdowns: Series  # the share that fell at least so far below their peak


@dataclass(frozen=True, eq=False)
class TripAxes:
    fan_rounds: Series
    fan_trips: int  # how many trips the fans are drawn from
    finals_edges: Series
    ruin_rounds: Series
    drawdown_depths: Series


@dataclass(frozen=True, eq=False)
class EdgeByRound:
    """One bet's exact ev before each round, over many shoes."""

    round: Series
    shoes: Series  # how many reached that round
    p5: Series
    median: Series
    p95: Series
    high: Series
    positive: float  # the share of all those rounds in which it was positive


@dataclass(frozen=True, eq=False)
class Charted:
    figures: StrategyFigures
    course: Course
    trips: TripSeries | None
    is_baseline: bool = False  # flat Banker, added to the page for comparison


@dataclass(frozen=True, eq=False)
class BacktestCharts:
    strategies: tuple[Charted, ...]
    trip_axes: TripAxes | None
    bet_names: Mapping[str, str]
    maximums: Mapping[str, float]  # by bet
    depth: Mapping[str, EdgeByRound]  # by bet; empty for a record without cards
    depth_shoes: int

"""What a backtest finds. Money is as the user counts it, not in hundredths."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any

from advisor import reports
from advisor.arrays import Floats, Integers
from advisor.jobs.base import JobResult
from advisor.ledger.luck import Luck
from advisor.results import IN_JSON_IF_SET, NOT_IN_JSON, Estimate, Interval, Result

if TYPE_CHECKING:
    import polars as pl

    from advisor.jobs.backtest.api import FinishedRun

# --- The series that a backtest's page draws


@dataclass(frozen=True, eq=False)
class Course:
    """Running totals from zero, with a point for each stretch of rounds played."""

    round: Floats  # the last of the stretch
    profit: Floats  # before any loss rebate
    expected: Floats
    spread: Floats  # the standard deviation of profit about expected profit
    low: Floats  # the least profit within the stretch
    high: Floats
    drawdown: Floats  # the deepest within the stretch
    stake: Floats  # the largest within the stretch


@dataclass(frozen=True, eq=False)
class TripSeries:
    """One strategy's trips. All strategies of a page have the same axes."""

    fan_rounds: Floats
    fan: Floats  # the bankroll at the 5th, 25th, 50th, 75th and 95th percentiles, a row each
    fan_trips: int  # how many trips the fan is drawn from
    finals_edges: Floats
    finals: Floats  # the share of trips in each bin of final bankrolls
    ruin_rounds: Floats
    ruin: Floats  # the share ruined so far
    drawdown_depths: Floats
    drawdowns: Floats  # the share that fell at least so far below their peak


@dataclass(frozen=True, eq=False)
class EdgeByRound:
    """One bet's exact ev before each round, over many shoes."""

    round: Floats
    shoes: Floats  # how many reached that round
    p5: Floats
    median: Floats
    p95: Floats
    high: Floats
    positive: float  # the share of all rounds in which it was open and positive
    closes_after: int | None


@dataclass(frozen=True, eq=False)
class Charted:
    figures: StrategyFigures
    course: Course
    trips: TripSeries | None
    is_baseline: bool  # flat Banker, added to the page for comparison


@dataclass(frozen=True, eq=False)
class BacktestCharts:
    strategies: tuple[Charted, ...]
    bet_names: Mapping[str, str]
    maximums: Mapping[str, float]  # by bet
    depth: Mapping[str, EdgeByRound]  # by bet; empty for a record without cards
    depth_shoes: int


# --- The figures


class Ruling(Enum):
    COULD_NOT_PAY = auto()  # no bet: the bankroll was short of the first stake
    REFUSED = auto()  # no bet: no stake could be placed or settled
    NEVER_BET = auto()  # no bet: the strategy asked for none
    BEYOND_LUCK = auto()  # fair shoes do not give this result
    DOUBTFUL_RECORD = auto()  # fair shoes do not give this record
    EDGE = auto()  # from going by the cards
    EDGE_IN_TERMS = auto()  # the table pays too much
    EDGE_IN_LOSS_REBATE = auto()
    UNPROVEN = auto()  # expected to win on these shoes, but they are too few to go by
    ACCIDENT = auto()  # expected to win on these shoes, by a rule that cannot have an edge
    NO_EDGE = auto()


@dataclass(frozen=True, eq=False)
class OtherPlayers:
    """Simulated players of one strategy, each on fair shoes as long as those that it was dealt."""

    profits: Integers  # in hundredths
    short: float  # the share of their trips that could not pay a stake
    band: Floats  # the 2.5th and 97.5th percentiles of profit along the strategy's `Course`


@dataclass(frozen=True)
class Verdict:
    """The answer about a strategy. Only expected profit can show an edge."""

    ruling: Ruling
    profit: float  # with the loss rebate
    expected_profit: float  # of the stakes, so without it
    luck: Luck
    loss_rebate: float
    edge: Estimate | None  # in money a shoe; from a loss rebate, a trip
    # Whether luck is only that of the stakes as they fell, which other results would have changed.
    luck_of_these_stakes: bool
    runs_user_code: bool
    is_recorded: bool
    is_doubtful: bool  # fair shoes do not give this record
    trips: int
    trips_ahead: int
    others: OtherPlayers | None = field(compare=False)
    also_bust: float  # if its one trip went bust: the share of other players who did

    @property
    def has_edge(self) -> bool:
        return self.ruling in (Ruling.EDGE, Ruling.EDGE_IN_TERMS, Ruling.EDGE_IN_LOSS_REBATE)


@dataclass(frozen=True, kw_only=True)
class BetTotals(Result):
    bets: int
    wagered: float
    profit: float
    expected_profit: float


@dataclass(frozen=True, kw_only=True)
class StoppedAt(Result):
    shoe: str
    round: int
    unpaid_stake: float | None


@dataclass(frozen=True, kw_only=True)
class Trips(Result):
    """How a strategy's trips went, when there are several."""

    json_properties = (
        "ahead_interval",
        "risk_of_ruin_interval",
        "mean_profit_interval",
        "bankroll_needed_interval",
    )

    count: int
    ahead: Estimate  # the share that ended with more than they began with
    risk_of_ruin: Estimate  # the share that could not pay a stake, and were behind
    stopped: Mapping[str, float]  # the share that ended for each reason
    mean_profit: Estimate  # of a trip, with any loss rebate
    mean_expected_profit: float  # of a trip's stakes
    mean_profit_without_goal: float | None  # of the trips that did not reach a win goal, if any
    # By percentile: "5", "25", "50", "75" and "95". A sweep does not keep them.
    final_bankroll_percentiles: Mapping[str, float] | None = field(metadata=IN_JSON_IF_SET)
    risk: float  # the share of trips that may run short with `bankroll_needed`
    bankroll_needed: Estimate | None

    @property
    def ahead_interval(self) -> Interval | None:
        return self.ahead.interval

    @property
    def risk_of_ruin_interval(self) -> Interval | None:
        return self.risk_of_ruin.interval

    @property
    def mean_profit_interval(self) -> Interval | None:
        return self.mean_profit.interval

    @property
    def bankroll_needed_interval(self) -> Interval | None:
        return None if self.bankroll_needed is None else self.bankroll_needed.interval


@dataclass(frozen=True, kw_only=True)
class StrategyFigures(Result):
    """Over several trips, counts and money are sums unless a field says otherwise."""

    json_properties = ("intervals", "verdict", "has_edge", "beyond_luck")

    name: str
    parameters: Mapping[str, Any]
    bets: int  # stakes placed
    wins: int
    losses: int
    pushes: int
    wagered: float
    profit: float  # with commission, rebate and loss rebate
    expected_profit: float  # each stake's exact expectation, summed; no loss rebate is in it
    final_bankroll: float  # over trips, the mean
    max_drawdown: float  # the largest fall from a peak within a trip
    rounds_played: int  # with or without a bet
    shoes_played: int
    stopped_because: str | None  # one of the ledger's STOPS; None over several trips
    stopped_at: StoppedAt | None
    ruined: bool  # some trip could not pay a stake, and was behind
    standard_deviation: float  # of the stakes' profit about their expected profit
    luck: float | None  # how many of those the stakes' profit is above it
    chance_of_worse: Estimate  # the share of players who, staking so, do no better
    bet_frequency: float  # the share of rounds played with a stake
    largest_stake: float
    longest_losing_run: int  # lost rounds in a row; pushes and rounds without a bet do not end it
    commission: float
    rebate: float  # on stakes
    loss_rebate: float  # on losing trips
    adjusted_stakes: Mapping[str, int]  # how many were cut or not placed, by reason
    return_on_staked: Estimate | None
    expected_return_on_staked: Estimate | None
    units_per_shoe: Estimate | None
    expected_units_per_shoe: Estimate | None
    units_per_hour: Estimate | None
    expected_units_per_hour: Estimate | None
    interval_unit: str  # "shoe" or "trip": what the intervals take as independent
    desirability_index: float | None  # 1000 × expected profit a round over its standard deviation
    score: float | None  # that index squared, if it is positive
    n0: float | None  # rounds until the expected result equals one standard deviation
    by_bet: Mapping[str, BetTotals]
    trips: Trips | None
    # The same shoes as one-shoe trips, if its only trip left most of them unplayed.
    as_trips: Trips | None = field(default=None, metadata=IN_JSON_IF_SET)
    small_sample: bool
    remarks: tuple[str, ...]
    adjustments: tuple[str, ...] = field(metadata=NOT_IN_JSON)  # the remarks on `adjusted_stakes`
    judgement: Verdict = field(metadata=NOT_IN_JSON, repr=False)

    @property
    def intervals(self) -> dict[str, Interval | None]:
        found = self._estimates().items()
        return {name: None if estimate is None else estimate.interval for name, estimate in found}

    @property
    def verdict(self) -> str:
        return reports.verdict.in_words(self.judgement)

    @property
    def has_edge(self) -> bool:
        return self.judgement.has_edge

    @property
    def beyond_luck(self) -> bool:
        return self.judgement.luck.beyond_luck


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    ranking: tuple[str, ...]  # the names by expected profit a trip, best first
    # How often chance alone gives one of the strategies a profit as high as the highest here.
    chance_of_such_a_best: float | None
    conclusion: str


@dataclass(frozen=True, kw_only=True)
class ShownRound(Result):
    round: int
    winner: str
    player_total: int | None  # None where the record gives winners only
    banker_total: int | None
    pick: Mapping[str, float]  # by bet: how many times the step's stake is wanted on it
    rule: str | None  # the rule of a system that made the pick
    step: str | None  # the step that the stake stood at, where it depends on steps
    # "real", "paper" or "no_pick"; or why the round was sat out: "stop_win", "stop_loss",
    # "trailing_stop", "last_step" or "trip_over".
    mode: str
    stakes: Mapping[str, float]  # by bet, as really placed
    adjusted: tuple[str, ...]  # why they are not as wanted, as in `adjusted_stakes`
    result: str | None  # "won", "lost" or "pushed", on paper or for real; None with no bet
    profit: float
    shoe_profit: float  # so far
    balance: float  # the bankroll after the round


@dataclass(frozen=True, kw_only=True)
class ShownPlay(Result):
    name: str  # the strategy's
    opening_balance: float
    rounds: tuple[ShownRound, ...]


@dataclass(frozen=True, kw_only=True)
class ShownShoe(Result):
    shoe: str
    strategies: tuple[ShownPlay, ...]


@dataclass(frozen=True, kw_only=True, repr=False)
class Backtest(JobResult):
    job_name = "backtest"
    shoes: int
    rounds: int
    strategies: tuple[StrategyFigures, ...]
    comparison: Comparison
    data: str  # the files' names, or the seed
    seed: int | None
    table: str
    bankroll: float  # at the start of each trip
    unit: float
    trip_shoes: int | None
    trip_rounds: int | None = None
    stop_loss: float | None = None
    win_goal: float | None = None
    # The share of trips that a fair game would take to the win goal. Losing bets take fewer.
    goal_ceiling: float | None = field(default=None, metadata=IN_JSON_IF_SET)
    strict_stop_loss: bool = False
    rounds_per_hour: int
    prices: str  # "exact", or "full_shoe" for a record without cards
    skipped_rounds: int
    skipped_shoes: int
    notes: tuple[str, ...]
    shown_shoe: ShownShoe | None = field(default=None, metadata=IN_JSON_IF_SET)  # by `show_shoe`
    _run: FinishedRun = field(metadata=NOT_IN_JSON, compare=False)

    @cached_property
    def summary(self) -> pl.DataFrame:
        """One row per strategy."""
        return summary_frame(self.strategies)

    @cached_property
    def ledger(self) -> pl.DataFrame:
        """One row per stake. A long backtest is played again to make it."""
        return self._run.ledger()

    def _page_outline(self) -> reports.outline.Outline:
        charts = self._run.charts(self.strategies)
        return reports.backtest.outline(self, charts, self._run.first_shoe_of_systems())

    def _outline(self) -> reports.outline.Outline:
        return reports.backtest.outline(self)


def summary_frame(
    results: Sequence[StrategyFigures], leading: Sequence[Mapping[str, object]] = ()
) -> pl.DataFrame:
    """A row a result, with each figure that is one number, word or flag. `leading` come first."""
    import polars as pl

    rows = []
    for place, result in enumerate(results):
        found = result.to_json()
        trips = found.pop("trips") or {}
        found |= {"trips": trips.pop("count", 1), **trips}
        plain = {
            name: value
            for name, value in found.items()
            if not isinstance(value, dict | list)
            and name != "stopped_at"
            and not name.endswith("_interval")
        }
        first = leading[place] if leading else {}
        # A varied setting may share its name with a figure, as `rebate` does.
        rows.append({**first, **{f"total_{k}" if k in first else k: v for k, v in plain.items()}})
    return pl.DataFrame(rows, infer_schema_length=None, strict=False)

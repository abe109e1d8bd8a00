"""What a backtest finds. Money is as the user counts it, not in hundredths."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from advisor.jobs.backtest.ruling import Verdict
from advisor.results import IN_JSON_IF_SET, NOT_IN_JSON, Estimate, Findings, Interval, Note, Result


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
    stopped_because: str | None  # "short", "stop_loss" or "win_goal"; None over several trips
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
    small_sample: bool
    remarks: tuple[Note, ...]
    judgement: Verdict = field(metadata=NOT_IN_JSON, repr=False)

    @property
    def intervals(self) -> dict[str, Interval | None]:
        found = self._estimates().items()
        return {name: None if each is None else each.interval for name, each in found}

    @property
    def verdict(self) -> str:
        return str(self.judgement)

    @property
    def has_edge(self) -> bool:
        return self.judgement.has_edge

    @property
    def beyond_luck(self) -> bool:
        return self.judgement.luck.beyond_luck


@dataclass(frozen=True, kw_only=True)
class BacktestFindings(Findings):
    shoes: int
    rounds: int
    strategies: tuple[StrategyFigures, ...]
    data: str  # the files' names, or the seed
    seed: int | None
    table: str
    bankroll: float  # at the start of each trip
    unit: float
    trip_shoes: int | None
    rounds_per_hour: int
    prices: str  # "exact", or "full_shoe" for a record without cards
    skipped_rounds: int
    skipped_shoes: int
    notes: tuple[Note | str, ...]

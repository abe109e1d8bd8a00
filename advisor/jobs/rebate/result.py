"""How best to play a rebate on a trip's loss, and what it is worth. Money is as staked."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from advisor import reports
from advisor.jobs.base import JobResult, frame
from advisor.results import NOT_IN_JSON, Result

if TYPE_CHECKING:
    import polars as pl


# An offer whose best trip would last longer than about this is refused.
MAX_TRIP_ROUNDS = 100_000


@dataclass(frozen=True, kw_only=True)
class PaysUpTo(Result):
    """The most rounds that an offer can demand and still pay. None if beyond MAX_ROUNDS."""

    played_out: int | None  # the minimum is played whatever happens; then the quit points apply
    fixed_rounds: int | None  # exactly that many rounds are played
    free_to_leave: int | None  # the player may leave sooner, and so give up the rebate


@dataclass(frozen=True, kw_only=True)
class AtMinimum(Result):
    """The gain a trip at one minimum, on each of the terms of `PaysUpTo`."""

    min_rounds: int
    played_out: float
    fixed_rounds: float
    free_to_leave: float


@dataclass(frozen=True, kw_only=True)
class AtProfit(Result):
    """The rest of a trip from one running profit, once any minimum is behind."""

    profit: float
    worth_of_playing_on: float  # over quitting there
    chance_of_win: float
    rounds: float


@dataclass(frozen=True, kw_only=True)
class BetGain(Result):
    """What one bet gains a trip under the offer, at a flat stake."""

    bet: str
    stake: float
    gain: float
    name: str = field(metadata=NOT_IN_JSON)


class Replay(NamedTuple):
    """The size of a backtest that can show the gain."""

    shoes: int
    trip_shoes: int
    bankroll: int


@dataclass(frozen=True, kw_only=True, repr=False)
class RebateResult(JobResult):
    """A trip is one visit: flat stakes until a quit point, and then the rebate on any loss."""

    job_name = "rebate"
    json_properties = ("assumptions", "best_bet")

    gain: float  # the mean result of a trip, rebate included
    quit_at_loss: float  # quit on being this far down or more; with `quit_at_win`, 0 for at once
    quit_at_win: float
    rounds: float  # the mean length of a trip, pushes included
    chance_of_win: float  # of ending ahead
    chance_of_loss: float  # of ending behind, and so collecting the rebate
    expected_rebate: float
    expected_profit: float  # of the stakes alone; with the rebate it makes the gain
    standard_deviation: float  # of a trip's result, rebate included

    # The gain of a player who may leave before the minimum, without the rebate.
    gain_if_free_to_leave: float
    # The least minimum, played out, at which there is no gain. None if beyond MAX_ROUNDS.
    stops_paying_at: int | None
    pays_up_to: PaysUpTo

    percent: float
    min_rounds: int
    table: str
    bet: str
    stake: float
    main_stakes: Mapping[str, float]  # what the table demands beside the bet
    exact: bool  # given the assumptions; if False, a note says why not
    notes: tuple[str, ...]
    backtest_command: str | None = None  # plays the advice; None if there is none to play

    # The bets, best first, each at `stake` or the nearest within its limits.
    by_bet: tuple[BetGain, ...] = field(metadata=NOT_IN_JSON)
    bets_left_out: tuple[str, ...]  # those with no best time to quit, or refused at that stake

    bet_name: str = field(metadata=NOT_IN_JSON)
    replay: Replay | None = field(metadata=NOT_IN_JSON)
    by_profit: tuple[AtProfit, ...] = field(metadata=NOT_IN_JSON)
    by_minimum: tuple[AtMinimum, ...] = field(metadata=NOT_IN_JSON)

    @property
    def best_bet(self) -> BetGain:
        return self.by_bet[0]

    @property
    def assumptions(self) -> tuple[str, ...]:
        minimum = "The minimum of rounds is played out, however far ahead or behind."
        return (
            "Every round has the same stakes, and is independent, at the chances of a full shoe.",
            "The rebate is paid in cash on each trip's net loss, with no cap and no least loss, "
            "and one trip's win is never set against another's loss.",
            *([minimum] if self.min_rounds else []),
            "The bankroll covers the loss, and a trip may last as long as it takes.",
        )

    @cached_property
    def profits(self) -> pl.DataFrame:
        """The rest of a trip from running profits between the quit points, a row each."""
        return frame(point.to_json() for point in self.by_profit)

    @cached_property
    def minimums(self) -> pl.DataFrame:
        """The gain at minimums of rounds from 0 until the offer stops paying, a row each."""
        return frame(point.to_json() for point in self.by_minimum)

    def _outline(self) -> reports.outline.Outline:
        return reports.rebate.outline(self)

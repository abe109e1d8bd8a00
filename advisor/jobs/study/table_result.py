"""What the study of a whole table finds. Money is for all the seats asked about."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from advisor import reports
from advisor.jobs.study.result import DescribedBet, Play, Study, cells, frame
from advisor.results import NOT_IN_JSON, Estimate, Result, ResultWithErrors

if TYPE_CHECKING:
    import polars as pl


ProtectionKind = Literal["cut_card", "closing_round", "maximum", "payout"]


@dataclass(frozen=True, kw_only=True)
class Money(ResultWithErrors):
    """Expected profit at the table's limits, after any compulsory main bet."""

    json_properties: ClassVar[Any] = ("standard_error", "standard_errors")

    money_per_shoe: Estimate
    money_per_hour: Estimate

    @property
    def standard_error(self) -> float | None:
        """That of `money_per_shoe`."""
        return self.money_per_shoe.error


@dataclass(frozen=True, kw_only=True)
class RankedBet(Money, DescribedBet):
    """Perfect play on this bet alone, paying for its own main bet."""

    perfect: Play  # in units, before any main bet
    stake: float  # the most that a seat may stake; 0 if the limits allow nothing
    main_stake: float  # the least that must go with it


@dataclass(frozen=True, kw_only=True)
class Trigger(Result):
    """When the table's one count makes a bet."""

    bet: str
    name: str
    trigger: float
    direction: Literal["above", "below"]  # bet at the trigger, and on this side of it
    stake: float
    running_count_by_round: tuple[float, ...]  # the trigger for each round from the first


@dataclass(frozen=True, kw_only=True)
class TableCount(Money):
    """One count for all the bets. With no tags, none earned anything."""

    tags: tuple[float, ...] | None  # ace to ten, or ace to king
    kind: str  # "true" or "running"
    triggers: tuple[Trigger, ...]  # most profitable bet first; a bet with none is never made
    main_bet: str | None  # the name of the main bet to place when one is demanded
    share_of_perfect: Estimate | None


@dataclass(frozen=True, kw_only=True)
class Together(Result):
    """All the bets at once, sharing one main bet and the table's maximum."""

    perfect: Money
    count: TableCount


@dataclass(frozen=True, kw_only=True)
class Protection(Money):
    """One change to the table, made alone. Its money is what perfect play still earns."""

    kind: ProtectionKind
    bet: str | None  # the one bet changed; None for the cut card and for all side bets at once
    bet_name: str | None = field(metadata=NOT_IN_JSON)
    # The new cut card, the last open round, or the share of the maximums that is left; for a
    # payout, its text.
    setting: float | str
    maximums: Mapping[str, float] | None  # the new ones, by bet
    removes_per_hour: Estimate  # from the attacker
    share_removed: Estimate | None  # of the attacker's money an hour
    is_enough: bool  # whether what is left is under `worth_per_hour`
    rounds_lost: float  # the share of a shoe's rounds that are no longer dealt, or are closed
    rounds_per_hour: float  # dealt after the change
    house_edge: float | None  # for a payout: the bet's new edge, from a full shoe
    # The rest need the ordinary action.
    cost_per_hour: float | None  # the house's win from ordinary players that is lost
    net_per_hour: Estimate | None  # what is removed in the hours under attack, less that cost
    saves_more_than_it_costs: bool | None
    action_may_fall: float | None  # a payout: the share of its action that can leave at no cost


@dataclass(frozen=True, kw_only=True)
class TableCutPoint(ResultWithErrors):
    """Money an hour from all the bets together, with the cut card here."""

    cut_card: int
    rounds_per_shoe: float
    perfect: Estimate
    count: Estimate
    cost_per_hour: float | None  # the ordinary win lost against the table's own cut card


@dataclass(frozen=True, kw_only=True, repr=False)
class TableStudy(Study):
    ranking: tuple[RankedBet, ...]  # by units per shoe, most first
    together: Together
    worth_per_hour: float  # money below which an attack is not worth making
    # The deepest cut card at which perfect play on all bets together earns less than that.
    not_worth_from_cut: int | None
    ordinary_win_per_hour: float | None  # the house's, from the ordinary action if it was given
    attacked: float  # the share of hours in which the attackers are taken to be there
    protections: tuple[Protection, ...]
    cut_card_curve: tuple[TableCutPoint, ...]

    @property
    def by_money(self) -> list[RankedBet]:
        """The ranking by money per shoe, most first."""
        return sorted(self.ranking, key=lambda ranked: -ranked.money_per_shoe)

    @property
    def has_count(self) -> bool:
        return self.together.count.tags is not None

    @property
    def summary(self) -> pl.DataFrame:
        """One row per bet, in the order of `ranking`: perfect play on it in money, and in units."""
        return frame([cells(ranked) | cells(ranked.perfect) for ranked in self.ranking])

    @property
    def by_protection(self) -> pl.DataFrame:
        """`protections`, a row each."""
        rows = [
            cells(protection) | {"setting": str(protection.setting)}
            for protection in self.protections
        ]
        return frame(rows)

    @property
    def by_cut_card(self) -> pl.DataFrame:
        """`cut_card_curve`, a row a position."""
        return frame(list(map(cells, self.cut_card_curve)))

    def _sheet(self) -> str:
        return reports.count_sheet.table_sheet(self)

    def _outline(self) -> reports.outline.Outline:
        return reports.table_study.outline(self)

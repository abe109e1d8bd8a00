"""The results of a study of one bet, and of a whole table."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar, Literal

from advisor import reports
from advisor.errors import UsageError
from advisor.jobs.base import JobResult, check_page_path, frame, write_page
from advisor.options import FilePath
from advisor.results import IN_JSON_IF_SET, NOT_IN_JSON, Estimate, Result, ResultWithErrors
from advisor.settings import file_path, parsed

if TYPE_CHECKING:
    import polars as pl

# --- What the study of one bet finds. A *unit* is one stake; money is in the table's currency.


@dataclass(frozen=True, kw_only=True, repr=False)
class Study(JobResult):
    """What every study says of the shoes that it dealt."""

    job_name = "study"
    table: str  # its name
    decks: int
    cut_card: int  # in cards from the end
    shuffle: str  # "shoe", or "round" if every round comes from a full shoe
    both_sides: bool  # whether Banker and Player were taken to be allowed together
    shoes: int  # how many were dealt
    seed: int
    interrupted: bool  # whether Ctrl-C ended it before all the shoes asked for
    rounds_per_shoe: float
    rounds_per_hour: float  # as asked; changes of shoe are included
    shuffle_minutes: float  # the part of a shoe's time that goes on changing it
    seats: int  # money is for this many players, each betting up to the limits
    notes: tuple[str, ...] = ()  # about the settings

    @property
    @abstractmethod
    def has_count(self) -> bool:
        """Whether some count earned anything."""

    @abstractmethod
    def _cards(self) -> list[reports.outline.CountCard]:
        """The counts for the sheet, the best first."""

    def write_sheet(self, path: FilePath = "count-sheet.html") -> Path:
        """Write one page to print: the tags, and the running count to bet at by round."""
        target = parsed("path", file_path, path)
        check_page_path(target, option="sheet")
        if not self.has_count:
            raise UsageError("No count serves here, so there is no sheet to write.")
        return write_page(target, reports.study.sheet(self, self._cards()))


@dataclass(frozen=True, kw_only=True)
class DescribedBet(Result):
    bet: str  # its id
    name: str
    pays: str  # as in "40:1"
    full_shoe_ev: float  # exact


@dataclass(frozen=True, kw_only=True)
class Play(ResultWithErrors):
    """What a way of betting earns in units, before any main bet. None where it never bet."""

    json_properties: ClassVar[Any] = ("standard_error", "standard_errors")

    frequency: Estimate  # the share of all rounds in which it bets
    average_ev: Estimate | None  # for each unit staked
    units_per_shoe: Estimate
    units_per_100_rounds: Estimate  # by rounds dealt, not rounds bet
    desirability_index: Estimate | None  # 1000 × profit a round over its standard deviation
    shoes_with_a_bet: Estimate  # as a share of all shoes

    @property
    def standard_error(self) -> float | None:
        """That of `units_per_shoe`."""
        return self.units_per_shoe.error


@dataclass(frozen=True, kw_only=True)
class EvAtCount(Result):
    """The rounds that began within one narrow range of the count."""

    count: float  # their mean count, of the kind that is played
    true_count: float  # their mean true count
    frequency: float  # their share of all rounds
    average_ev: float
    spread: float  # the standard deviation of their evs


@dataclass(frozen=True, kw_only=True)
class CountPlay(Play):
    """A count, and what betting by it earns."""

    tags: tuple[float, ...]  # ace to ten, or ace to king
    kind: str  # "true" or "running": which count the trigger is compared with
    trigger: float  # one unit is bet at this count or above
    ramp: tuple[float, ...]  # higher counts, each of which adds a unit
    derived: bool  # whether the study chose the tags
    correlation: float | None  # of the tags with the effects of removal, over 13 ranks
    share_of_perfect: Estimate | None  # of the units of perfect play at the ramp's top stake
    ev_by_true_count: tuple[EvAtCount, ...]  # by running count, if that is the kind
    # For each round from the first, the running counts from which to bet one, two… units.
    running_count_by_round: tuple[tuple[float, ...], ...]
    units_per_shoe_by_round: Estimate  # from betting by those, with no dividing at the table


@dataclass(frozen=True, kw_only=True)
class NetProfit(ResultWithErrors):
    """Money from one way of betting, with the cheaper main bet of each round beside it."""

    profit_per_shoe: Estimate  # with the main bet placed only beside the side bet
    profit_per_hour: Estimate
    with_main_bet_every_round: Estimate  # a shoe


@dataclass(frozen=True, kw_only=True)
class CountNetProfit(NetProfit):
    main_bet: str | None  # the name of the one that costs least when this count bets
    with_that_main_bet: Estimate  # a shoe, for a counter who cannot tell which is cheaper
    share_of_perfect: Estimate | None  # that, over perfect play's money


@dataclass(frozen=True, kw_only=True)
class Net(Result):
    """Money within the table's limits, after any compulsory main bet."""

    stake: float  # one unit
    top_stake: float  # the most that a ramp reaches, and what perfect play stakes
    main_stake: float  # the least that must go with one unit; 0 if none
    flat_profit_per_round: float  # exact: one unit and its main bet, from a full shoe
    perfect: NetProfit
    count: CountNetProfit | None
    running_count: CountNetProfit | None


@dataclass(frozen=True, kw_only=True)
class CutPoint(ResultWithErrors):
    """What is left to an attacker with the cut card here. Units a shoe, unless named otherwise."""

    cut_card: int
    rounds_per_shoe: float
    perfect: Estimate
    count: Estimate | None = field(default=None, metadata=IN_JSON_IF_SET)
    # Perfect play after the main bet, where one is paid for.
    net: Estimate | None = field(default=None, metadata=IN_JSON_IF_SET)
    money_per_hour: Estimate  # of perfect play, after any main bet


@dataclass(frozen=True, kw_only=True)
class SafeCut(Result):
    """The deepest cut card that holds perfect play, after any main bet, under some level."""

    cut_card: int | None  # None if no position does
    interval: tuple[int | None, int | None] | None  # at two standard errors
    rounds_lost: float | None  # as a share of a shoe's rounds now


@dataclass(frozen=True, kw_only=True)
class SixSevenRule(ResultWithErrors):
    """The traditional rule for the tie, at one payout."""

    frequency: Estimate  # the share of rounds in which it fires
    false_alarms: Estimate | None  # the share of its bets that were not positive
    misses: Estimate | None  # the share of positive ties that it did not bet
    average_ev: Estimate | None
    units_per_shoe: Estimate
    perfect_units_per_shoe: Estimate


@dataclass(frozen=True, kw_only=True, repr=False)
class BetStudy(Study, DescribedBet):
    json_properties = ("count_note", "worth_attacking")

    # The exact change in ev when one card leaves a full shoe: ace to ten, and ace to king.
    effects_of_removal: Mapping[str, float]
    effects_by_rank: Mapping[str, float]
    perfect: Play  # one unit whenever the bet is open and its ev is positive
    count: CountPlay | None  # the count given, or the best found; None if none serves
    running_count: CountPlay | None  # the best running count, when a true count was derived too
    count_origin: str = field(metadata=NOT_IN_JSON)  # how it was chosen, or why there is none
    count_warnings: tuple[str, ...] = field(metadata=NOT_IN_JSON)  # about the tags given
    net: Net
    cut_card_curve: tuple[CutPoint, ...]
    least_per_hour: float  # an attack that wins less money is not worth making
    safe_cut: SafeCut  # for that level
    # A second level, in units a shoe unless money an hour was given, and its `SafeCut`.
    worth: float | None
    worth_per_hour: float | None
    not_worth_from_cut: int | None
    not_worth_from_cut_interval: tuple[int | None, int | None] | None
    rounds_lost_at_that_cut: float | None
    six_seven: Mapping[str, SixSevenRule] | None  # for the tie, by payout

    @property
    def count_note(self) -> str | None:
        return " ".join([self.count_origin, *self.count_warnings]).strip() or None

    @property
    def worth_attacking(self) -> bool:
        return bool(self.net.perfect.profit_per_hour >= self.least_per_hour)

    @property
    def has_count(self) -> bool:
        return bool(self.count or self.running_count)

    @property
    def summary(self) -> pl.DataFrame:
        """A row for perfect play and for each count: its figures in units, and then in money."""
        plays = {
            "perfect": (self.perfect, self.net.perfect),
            "count": (self.count, self.net.count),
            "running_count": (self.running_count, self.net.running_count),
        }
        return frame(
            {"play": name} | cells(play) | cells(net, prefix="net_")
            for name, (play, net) in plays.items()
            if play and net
        )

    @property
    def by_cut_card(self) -> pl.DataFrame:
        """`cut_card_curve`, a row a position."""
        return frame(map(cells, self.cut_card_curve))

    def _cards(self) -> list[reports.outline.CountCard]:
        return reports.study.bet_cards(self)

    def _outline(self) -> reports.outline.Outline:
        return reports.study.outline(self)


def cells(result: Result, prefix: str = "") -> dict[str, Any]:
    """The single figures and words of a result. Each estimate is followed by its error."""
    row: dict[str, Any] = {}
    for member in fields(result):
        value, name = getattr(result, member.name), prefix + member.name
        if isinstance(value, Estimate):
            row |= {name: float(value), f"{name}_error": value.error}
        elif isinstance(value, str | int | float):
            row[name] = value
    return row


# --- What the study of a whole table finds. Money is for all the seats asked about.

ProtectionKind = Literal["cut_card", "closing_round", "maximum", "payout", "shuffle"]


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
    bet: str | None  # the one bet changed; None for a change to the whole table
    bet_name: str | None = field(metadata=NOT_IN_JSON)
    # The new cut card, the last open round, or the share of the maximums that is left; for a
    # payout, its text; for the shuffle, "round".
    setting: float | str
    maximums: Mapping[str, float] | None  # the new ones, by bet
    removes_per_hour: Estimate  # from the attacker
    share_removed: Estimate | None  # of the attacker's money an hour
    is_enough: bool  # whether what is left is under `worth_per_hour`
    rounds_lost: float  # the share of a shoe's rounds that are no longer dealt, or are closed
    rounds_per_hour: float  # dealt after the change
    house_edge: float | None  # for a payout: the bet's new edge, from a full shoe
    # The rest need the ordinary action, and are not known for reshuffling.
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
    json_properties = ("worth_attacking",)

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
    def worth_attacking(self) -> bool:
        return bool(self.together.perfect.money_per_hour >= self.worth_per_hour)

    @property
    def has_count(self) -> bool:
        return self.together.count.tags is not None

    @property
    def summary(self) -> pl.DataFrame:
        """One row per bet, in the order of `ranking`: perfect play on it in money, and in units."""
        return frame(cells(ranked) | cells(ranked.perfect) for ranked in self.ranking)

    @property
    def by_protection(self) -> pl.DataFrame:
        """`protections`, a row each."""
        return frame(cells(one) | {"setting": str(one.setting)} for one in self.protections)

    @property
    def by_cut_card(self) -> pl.DataFrame:
        """`cut_card_curve`, a row a position."""
        return frame(map(cells, self.cut_card_curve))

    def _cards(self) -> list[reports.outline.CountCard]:
        return [reports.table_study.table_card(self)]

    def _outline(self) -> reports.outline.Outline:
        return reports.table_study.outline(self)

    def _page_outline(self) -> reports.outline.Outline:
        return reports.table_study.outline(self, answers_lead=True)

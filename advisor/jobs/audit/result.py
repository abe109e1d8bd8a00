"""What an audit of real stakes finds. Money is in whole currency units."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar, NamedTuple, get_type_hints

from advisor import reports
from advisor.jobs.base import JobResult, frame
from advisor.ledger.luck import Luck
from advisor.results import NOT_IN_JSON, Estimate, Result, ResultWithErrors

if TYPE_CHECKING:
    import polars as pl

    from advisor.arrays import Floats, Integers
    from advisor.game.table import Table
    from advisor.jobs.audit.bettors import BettorAccounts


# A test makes a finding when at most this share of innocent records would look the same.
ALARM_LEVEL = 0.001
# Each recorded shoe is compared with up to this many simulated ones.
OTHER_SHOES = 8000
# No p-value is given as smaller than this.
LEAST_P_VALUE = 1e-12


@dataclass(frozen=True, kw_only=True)
class StakeFigures(Result):
    """The result of some stakes, settled by the table's terms."""

    json_properties: ClassVar[tuple[str, ...]] = (
        "chance_of_worse",
        "chance_of_better",
        "beyond_luck",
    )

    bets: int  # how many stakes
    wins: int
    losses: int
    pushes: int
    wagered: float
    profit: float
    expected_profit: float  # each stake at the exact edge of its round
    expected_per_hour: float  # below 0, what the play costs
    wrong_payouts: int  # rounds whose recorded payout, balance or result is not the table's
    luck: Luck = field(metadata=NOT_IN_JSON)

    @property
    def chance_of_worse(self) -> float:
        """The share of players who, with these same stakes, do no better."""
        return self.luck.worse

    @property
    def chance_of_better(self) -> float:
        """The share who do at least as well."""
        return self.luck.better

    @property
    def beyond_luck(self) -> bool:
        return self.luck.beyond_luck


@dataclass(frozen=True, kw_only=True)
class FittedRule(ResultWithErrors):
    """The rule that best tells the bettor's larger stakes from the rest, and what it earns.

    Earnings are simulated, on shoes dealt as deep as the record's, with every chance taken.
    """

    kind: str  # "true" or "running" count; or "edge", where the exact edge fits better than any
    tags: tuple[float, ...] | None  # from the ace; None for "edge"
    trigger: float  # the count, or the edge, from which the stakes are larger
    is_published: bool  # whether these are the bet's published tags
    rounds_at_trigger: int  # of those fitted, the rounds at or above the trigger
    raised_at_trigger: int  # how many of them had a larger stake
    raised_below_trigger: int  # larger stakes that the rule does not explain
    stake: float  # the mean of the larger stakes at or above the trigger
    units_per_shoe: Estimate  # from one unit at the trigger, and no bet below it
    money_per_shoe: Estimate  # the same at `stake`, less `main_bet_cost`
    money_per_hour: Estimate
    main_bet_cost: float  # a shoe, of the least main bet that the table demands beside it


@dataclass(frozen=True, kw_only=True)
class Timing(Result):
    """Whether one bettor's stakes on one bet followed its exact edge."""

    p_value: float  # allowing for all the bets and bettors in the record
    p_value_alone: float  # as if nothing else had been looked at
    follows_edge: bool
    stakes_vary: bool  # if not, there is nothing to test and both p-values are 1
    enough_shoes: bool  # whether any stakes in these shoes could have reached the alarm level
    shoes: int  # that the test rests on
    rounds: int  # of those shoes, that the record has the cards of
    mean_edge: float  # of the money staked
    usual_edge: float  # of a full shoe, which is also what any round has on average
    count: FittedRule | None  # where the stakes follow the edge


@dataclass(frozen=True, kw_only=True)
class Together(Result):
    """The timing of all the record's stakes, as if one bettor had placed them."""

    follows_edge: bool
    timing: Mapping[str, Timing]  # by bet


@dataclass(frozen=True, kw_only=True)
class Foresight(Result):
    """Whether one bettor's stakes followed a coming card. The defaults are for nothing to test."""

    json_properties = ("found",)

    p_value: float = 1.0  # an upper bound, allowing for all the cards, bets and bettors
    card: int | None = None  # the place, from 1, of the card that the stakes follow best
    follows: str | None = None  # "side" or "size": which of them follows that card best
    rounds: int = 0  # that the test rests on

    @property
    def found(self) -> bool:
        return self.p_value <= ALARM_LEVEL


@dataclass(frozen=True, kw_only=True)
class WrongPayout(Result):
    """A round on which the record and the table disagree."""

    shoe: str
    round: int
    file: str
    line: int | None
    bets: tuple[str, ...]  # those that may be at fault
    staked: float
    seen_in: str  # "payout", "balance" or "result"
    table_profit: float
    recorded_profit: float | None  # as the payout or the balance implies; None for "result"
    difference: float | None  # above 0, the bettor was paid too much


@dataclass(frozen=True, kw_only=True)
class Payouts(Result):
    """The recorded payouts, balances and results against the table's."""

    checked: int  # rounds
    difference: float  # the sum of the wrong rounds' differences
    read_as: tuple[str, ...]  # what the payouts and balances were taken to mean
    wrong: tuple[WrongPayout, ...]
    ties: int  # of the rounds checked, the ties on which a stake was due back
    taken_on_ties: int  # those on which the record is short by just that stake


@dataclass(frozen=True, kw_only=True)
class LimitBreach(Result):
    """Rounds whose stakes the table should not have taken, for one reason."""

    reason: str
    rounds: int
    first_shoe: str
    first_round: int


@dataclass(frozen=True, kw_only=True)
class Answers(Result):
    """The answers in words. None of them depends on another."""

    result: str
    timing: str
    foresight: str
    payouts: str


class ShoeTrace(NamedTuple):
    """One bet through one shoe, one place per round."""

    name: str
    rounds: Integers
    edges: Floats
    stakes: Floats  # 0 for no bet


@dataclass(frozen=True, kw_only=True)
class BettorAudit(StakeFigures):
    json_properties = (*StakeFigures.json_properties, "follows_edge", "answers", "verdict")

    name: str
    shoes: int  # in which the bettor was at the table
    rounds: int  # at the table, with or without a stake
    unsettled: int  # stakes left out of the figures, since the record says too little
    rounds_missing: float  # of the rounds before each shoe's last stake, the share without cards
    shoes_are_short: bool  # so that rounds may be missing, though no round number shows it
    by_bet: Mapping[str, StakeFigures]
    timing: Mapping[str, Timing]  # by bet; empty without cards, or if every round is reshuffled
    foresight: Foresight
    payouts: Payouts
    outside_limits: int  # rounds
    limit_breaches: tuple[LimitBreach, ...]
    # The table reshuffles if the cards show it, whatever its own terms say.
    _table: Table = field(metadata=NOT_IN_JSON, repr=False, compare=False)
    _rounds_per_hour: int = field(metadata=NOT_IN_JSON, repr=False)
    _accounts: BettorAccounts = field(metadata=NOT_IN_JSON, repr=False, compare=False)
    # Gives a bet's edges and stakes, shoe by shoe. A page asks for only a few.
    _traces: Callable[[str], list[ShoeTrace]] = field(
        metadata=NOT_IN_JSON, repr=False, compare=False
    )

    @property
    def follows_edge(self) -> bool:
        """On any bet."""
        return any(timing.follows_edge for timing in self.timing.values())

    @property
    def answers(self) -> Answers:
        return Answers(**reports.audit.in_full(self))

    @property
    def verdict(self) -> str:
        return " ".join(vars(self.answers).values())


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditResult(JobResult):
    job_name = "audit"
    data: str  # the files' names
    table: str
    shoes: int
    rounds: int
    rounds_per_hour: int
    timing_tests: int  # pairs of a bettor and a bet, which every p-value allows for
    bettors: tuple[BettorAudit, ...]  # in the record's order
    together: Together | None  # None for one bettor
    notes: tuple[str, ...]

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each bettor and bet: its result, timing and wrong payouts."""
        timing = {"p_value": float, "follows_edge": bool, "mean_edge": float}
        rows = (
            {"bettor": bettor.name, "bet": bet}
            | figures.to_json()
            | {name: getattr(bettor.timing.get(bet), name, None) for name in timing}
            for bettor in self.bettors
            for bet, figures in bettor.by_bet.items()
        )
        return frame(rows, schema_overrides=timing)

    @cached_property
    def ledger(self) -> pl.DataFrame:
        """One row per stake, in the order of the rounds."""
        import polars as pl

        ledgers = pl.concat(bettor._accounts.ledger() for bettor in self.bettors)
        return ledgers.sort("row", maintain_order=True).drop("row")

    @cached_property
    def wrong_payouts(self) -> pl.DataFrame:
        """A row for each bettor's round on which the record and the table disagree."""
        rows = (
            {"bettor": bettor.name} | payout.to_json()
            for bettor in self.bettors
            for payout in bettor.payouts.wrong
        )
        # The types are given so that a frame without rows has its columns too.
        hints = get_type_hints(WrongPayout) | {"bets": list[str]}
        types = {column.name: hints[column.name] for column in fields(WrongPayout)}
        return frame(rows, schema={"bettor": str} | types)

    def _outline(self) -> reports.outline.Outline:
        return reports.audit.outline(self)

    def _page_outline(self) -> reports.outline.Outline:
        return reports.audit.page_outline(self)

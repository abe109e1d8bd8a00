"""The one shape of a strategy: a pick (what to bet), a size (how much) and shoe rules (when).

Callers use a strategy's traits, and never ask how it was written.
"""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import astuple, dataclass, replace
from math import inf
from operator import or_
from typing import Any, NamedTuple

from advisor.arrays import Integers
from advisor.errors import UsageError, did_you_mean
from advisor.game.counts import Count
from advisor.game.rounds import Rounds
from advisor.game.table import Table
from advisor.ledger.bettor import RecordFacts, ShoeRules, Staker
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.text import quoted


@dataclass(frozen=True)
class Traits:
    """What a strategy's stakes depend on."""

    # The cards left in the shoe. Nothing else can give an edge, and some records lack them.
    reads_cards: bool = False
    # Exact prices, which must then be computed for every round.
    reads_prices: bool = False
    # The bankroll, in which case "the bankroll needed" has no meaning.
    reads_bankroll: bool = False
    # Its own wins and losses, as a progression does.
    follows_results: bool = False
    # By its rule, it stakes only in rounds that it expects to win.
    only_when_positive: bool = False
    # A user's Python, which may depend on anything. It is run once, and never replayed.
    runs_user_code: bool = False
    # Rules, steps or stops that somebody wrote down, and will want to check round by round.
    has_written_rules: bool = False

    def __or__(self, other: "Traits") -> "Traits":
        return Traits(*map(or_, astuple(self), astuple(other)))

    @property
    def is_blind(self) -> bool:
        """Whether its stakes certainly ignore the cards left."""
        return not (self.reads_cards or self.runs_user_code)


class PlayContext(NamedTuple):
    """The table, the unit and the kind of record with which a strategy is about to be played."""

    pricer: RoundPricer
    unit: int  # in hundredths
    record: RecordFacts


class Pick(ABC):
    """The part of a strategy that chooses the bets."""

    traits = Traits()
    parts = 1  # the value in `units` that stands for one whole stake

    @property
    @abstractmethod
    def named_bets(self) -> tuple[str, ...]:
        """The bets that it is tied to, which a record must settle; none if it may choose any."""

    @property
    def ev_thresholds(self) -> tuple[float, ...]:
        """Levels other than zero with which it compares prices, and where they must be exact."""
        return ()

    @property
    def kept_count(self) -> tuple[str, Count] | None:
        """The bet and the card count that it uses, for a screen to show."""
        return None

    @abstractmethod
    def units(self, priced: PricedRounds) -> Integers:
        """By round and bet, how many of the size's stakes to place. No row uses a later one."""

    def rule_names(self, priced: PricedRounds) -> Sequence[str | None]:
        """By round, the name of the rule that decides it, if it has one."""
        return [None] * len(priced)

    def unmet_need(self, rounds: Rounds) -> str | None:
        """Something that the pick needs and this record lacks, such as "naturals"."""
        return None

    def staker(self, size: "Size", main: str | None, context: PlayContext) -> Staker:
        """The staker for this pick and size. A pick that is asked round by round overrides this."""
        return size.staker(self, main, context)


class Size(ABC):
    """The part of a strategy that chooses the stake."""

    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @property
    def named_bets(self) -> tuple[str, ...]:
        """The bets that its steps make in place of the pick."""
        return ()

    def traits_with(self, pick: Pick) -> Traits:
        """The size's traits when it is used with this pick."""
        return self.traits

    def notes(self, table: Table) -> list[str]:
        """What the user should know of how it stakes at this table."""
        return []

    def further_bets(self, pick: Pick, table: Table) -> set[str]:
        """The bets that the size may add to the pick's."""
        return set()

    def step_at(self, place: int) -> tuple[str | None, str | None]:
        """The name of a place in the size's table of steps, and that step's own side, if any."""
        return None, None

    def example_stakes(self, result: int, bets: int) -> tuple[float, ...]:
        """The stakes, in units, if so many bets in a row have this result at even money.

        The list ends early where the size stops, and is empty unless results alone set the stake.
        A bet on paper is 0.
        """
        return ()

    @abstractmethod
    def staker(self, pick: Pick, main: str | None, context: PlayContext) -> Staker: ...


class Description(NamedTuple):
    """A strategy in plain English."""

    title: str  # this and the summary are in the author's words, and may be empty
    summary: str
    pick: Sequence[str]  # sentences on what it bets
    stake: Sequence[str]  # on how much
    shoe: Sequence[str]  # on what happens within a shoe and between shoes


@dataclass(frozen=True)
class Strategy:
    """A strategy with all its parameters settled. It can be sent to a worker."""

    spec: str  # as the user gave it; its name in every result
    parameters: Mapping[str, Any]
    pick: Pick
    size: Size
    shoe: ShoeRules
    main: str | None  # the bet to add where the table demands a main bet
    max_units: int | None  # the largest stake on a bet, in hundredths of a unit
    description: Description
    notes: tuple[str, ...]  # what its author should know, such as a rule that is never reached
    document: Mapping[str, Any] | None  # its keys as a system file; None if no file can hold it

    @property
    def traits(self) -> Traits:
        # A stop for the shoe may never apply. The account's `sat_out` tells whether it did.
        of_shoe = Traits(
            follows_results=bool(self.shoe.wait_for_losses or self.shoe.wait_for_wins),
            has_written_rules=self.shoe != ShoeRules(),
        )
        return self.pick.traits | self.size.traits_with(self.pick) | of_shoe

    @property
    def named_bets(self) -> tuple[str, ...]:
        """The bets that a record must settle."""
        return *self.pick.named_bets, *self.size.named_bets

    def bets(self, table: Table) -> set[str]:
        """Every bet that the strategy might place."""
        named = {*self.named_bets, *filter(None, [self.main])}
        own = named if self.pick.named_bets else set(table.bets)
        return own | self.size.further_bets(self.pick, table)

    def example_stakes(self, result: int, bets: int) -> tuple[float, ...]:
        most = (self.max_units or inf) / 100
        return tuple(min(stake, most) for stake in self.size.example_stakes(result, bets))

    def staker(self, context: PlayContext) -> Staker:
        """A new player of this strategy, for the ledger to drive."""
        staker = self.pick.staker(self.size, self.main, context)
        staker.sizing = replace(staker.sizing, shoe=self.shoe, max_units=self.max_units)
        return staker


class SystemKeyError(ValueError):
    """An error at one key of a system. The loader adds the file's name."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}" if key else problem)
        self.key, self.problem = key, problem


@contextmanager
def at_key(key: str) -> Iterator[None]:
    """Report an error that is raised inside as being at this key, or below it."""
    try:
        yield
    except UsageError as error:
        raise SystemKeyError(key, str(error)) from None
    except SystemKeyError as error:
        raise SystemKeyError(".".join(filter(None, (key, error.key))), error.problem) from None


class NoSuchParameterError(UsageError):
    """A spec names a parameter that its strategy does not have."""


def no_such_parameter(owner: str, key: str, known: Collection[str]) -> NoSuchParameterError:
    return NoSuchParameterError(
        f"{owner} has no parameter {quoted(key)}. {did_you_mean(key, known)}"
    )


def pricer_for(
    table: Table,
    strategies: Sequence[Strategy],
    left_out: Collection[str] = (),
    *,
    job_rounds: int = 0,
) -> RoundPricer:
    """A pricer of every bet that these strategies might place.

    A user's code is still shown the bets `left_out`, so that staking one gets a clear refusal.
    """
    bets: set[str] = set()
    for strategy in strategies:
        bets |= strategy.bets(table) - (set() if strategy.traits.runs_user_code else set(left_out))
    thresholds = [level for strategy in strategies for level in strategy.pick.ev_thresholds]
    all_traits = [strategy.traits for strategy in strategies]
    return RoundPricer(
        table,
        bets,
        thresholds=thresholds,
        left_out=left_out,
        job_rounds=job_rounds,
        reads_prices=any(traits.reads_prices or traits.runs_user_code for traits in all_traits),
        bets_seldom=all(traits.reads_cards for traits in all_traits),
    )

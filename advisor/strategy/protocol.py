"""What every strategy declares. Callers go by these declarations, never by its kind."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import astuple, dataclass
from operator import or_
from typing import Any, NamedTuple

from advisor.errors import UsageError, did_you_mean
from advisor.game.counts import Count
from advisor.game.rounds import Rounds
from advisor.game.settlement import Integers
from advisor.game.table import Table
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.ledger.staker import Staker
from advisor.ledger.terms import RecordFacts
from advisor.results import Note
from advisor.text import quoted


@dataclass(frozen=True)
class Traits:
    """What a strategy goes by."""

    # The cards left in the shoe. Nothing else can give an edge, and some records lack them.
    reads_cards: bool = False
    # Exact prices, which must then be worked out for every round.
    reads_prices: bool = False
    # The bankroll, so that there is no one bankroll that it needs.
    reads_bankroll: bool = False
    # Its own wins and losses, as a progression does.
    follows_results: bool = False
    # By its rule, it stakes only in rounds that it expects to win.
    only_when_positive: bool = False
    # A user's Python, which may go by anything. It is run when asked for, and never a second time.
    runs_user_code: bool = False

    def __or__(self, other: "Traits") -> "Traits":
        return Traits(*map(or_, astuple(self), astuple(other)))

    @property
    def is_blind(self) -> bool:
        """Whether it is certain not to go by the cards left."""
        return not (self.reads_cards or self.runs_user_code)


class Seating(NamedTuple):
    """Where a strategy is about to be played."""

    pricer: RoundPricer
    unit: int  # in hundredths
    record: RecordFacts


class Picks(NamedTuple):
    """What a strategy would back in each round."""

    shares: Integers  # by round and bet
    parts: int  # the share that is one whole stake
    rules: Sequence[str | None]  # by round: the name of the rule that decided, if it has one


class Said(NamedTuple):
    """A strategy in plain English: sentences on what it bets, how much, and on each shoe."""

    pick: Sequence[str] = ()
    stake: Sequence[str] = ()
    shoe: Sequence[str] = ()


@dataclass(frozen=True)
class Strategy(ABC):
    """A strategy with all its parameters settled. It can be sent to a worker."""

    spec: str  # as the user gave it; its name in every result
    parameters: Mapping[str, Any]

    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    @property
    def named_bets(self) -> tuple[str, ...]:
        """The bets that it is tied to, which a record must settle; none if it may choose any."""
        return ()

    def bets(self, table: Table) -> set[str]:
        """Every bet that it might place."""
        return set(table.bets)

    @property
    def ev_thresholds(self) -> tuple[float, ...]:
        """Levels other than zero with which it compares prices, and where they must be exact."""
        return ()

    @property
    def kept_count(self) -> tuple[str, Count] | None:
        """The bet and the card count that it goes by, for a screen to show."""
        return None

    @property
    def notes(self) -> tuple[Note, ...]:
        """What its author should know, such as a rule that can never be reached."""
        return ()

    @property
    def said(self) -> Said:
        return Said()

    def unmet_need(self, rounds: Rounds) -> str | None:
        """Something that it goes by and this record does not give, such as "naturals"."""
        return None

    def picks(self, priced: PricedRounds) -> Picks | None:
        """None if they cannot be known without playing it."""
        return None

    def step_name(self, place: int) -> str | None:
        """Of a place in its table of steps, if it has one."""
        return None

    @abstractmethod
    def staker(self, seating: Seating) -> Staker: ...


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    read: Callable[[str], Any]  # from the text of a spec; raises UsageError
    default: Any = None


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
    """Prices every bet that these strategies might place.

    A user's code is still shown the bets `left_out`, so that staking one gets a clear refusal.
    """
    bets: set[str] = set()
    for each in strategies:
        bets |= each.bets(table) - (set() if each.traits.runs_user_code else set(left_out))
    thresholds = [level for each in strategies for level in each.ev_thresholds]
    traits = [each.traits for each in strategies]
    return RoundPricer(
        table,
        bets,
        thresholds=thresholds,
        left_out=left_out,
        job_rounds=job_rounds,
        reads_prices=any(each.reads_prices or each.runs_user_code for each in traits),
        bets_seldom=all(each.reads_cards for each in traits),
    )

"""A strategy made of a pick (what to bet) and a size (how much). Any pick goes with any size."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from advisor.game.counts import Count
from advisor.game.rounds import Rounds
from advisor.game.settlement import Integers
from advisor.game.table import Table
from advisor.ledger.priced import PricedRounds
from advisor.ledger.progressions import FIBONACCI, FLAT, MARTINGALE, STEPS
from advisor.ledger.staker import Sizing, Staker
from advisor.strategy.protocol import Parameter, Picks, Said, Seating, Strategy, Traits


class Pick(ABC):
    traits = Traits()
    parts = 1  # what `units` gives for one whole stake

    @property
    @abstractmethod
    def named_bets(self) -> tuple[str, ...]:
        """As `Strategy.named_bets`."""

    @property
    def ev_thresholds(self) -> tuple[float, ...]:
        return ()

    @property
    def kept_count(self) -> tuple[str, Count] | None:
        """The bet and the card count that it goes by, for a screen to show."""
        return None

    @abstractmethod
    def units(self, priced: PricedRounds) -> Integers:
        """By round and bet, how many of the size's stakes to place. A row goes by earlier ones."""

    def explained(self, priced: PricedRounds) -> Picks | None:
        """As `Strategy.picks`."""
        return Picks(self.units(priced), self.parts, [None] * len(priced))

    def unmet_need(self, rounds: Rounds) -> str | None:
        """As `Strategy.unmet_need`."""
        return None

    def staker(self, size: "Size", main: str | None, seating: Seating) -> Staker:
        """A pick that is made round by round takes the lead; otherwise the size does."""
        return size.staker(self, main, seating)


class Size(ABC):
    @property
    @abstractmethod
    def traits(self) -> Traits: ...

    def traits_with(self, pick: Pick) -> Traits:
        """Its traits when it sizes this pick."""
        return self.traits

    def further_bets(self, pick: Pick, table: Table) -> set[str]:
        """Those that it may add to the pick's."""
        return set()

    def step_name(self, place: int) -> str | None:
        """As `Strategy.step_name`."""
        return None

    @abstractmethod
    def staker(self, pick: Pick, main: str | None, seating: Seating) -> Staker: ...


Part = TypeVar("Part", Pick, Size)


@dataclass(frozen=True)
class Recipe(Generic[Part]):
    """A pick or a size as the catalogue lists it."""

    summary: str
    parameters: Sequence[Parameter]
    # Takes every parameter's value by name, and may fill in those that follow from the others.
    build: Callable[[dict[str, Any], Table], Part]

    @property
    def defaults(self) -> Mapping[str, Any]:
        return {each.name: each.default for each in self.parameters}

    def said(self, values: Mapping[str, Any]) -> str:
        given = [
            f"{each.name}={as_in_a_spec(values[each.name])}"
            for each in self.parameters
            if values[each.name] is not None
        ]
        return f"{self.summary} ({'; '.join(given)})." if given else f"{self.summary}."


def as_in_a_spec(value: object) -> str:
    if isinstance(value, tuple | list):
        joint = "-" if all(type(each) is int and each > 0 for each in value) else ","
        return joint.join(map(as_in_a_spec, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


@dataclass(frozen=True)
class Progression(Size):
    kind: int  # from advisor.ledger.progressions
    numbers: tuple[int, ...] = ()

    @property
    def traits(self) -> Traits:
        return Traits(follows_results=self.kind != FLAT)

    def step_name(self, place: int) -> str | None:
        return str(place + 1) if self.kind in (STEPS, MARTINGALE, FIBONACCI) else None

    def staker(self, pick: Pick, main: str | None, seating: Seating) -> Staker:
        return PickStaker(pick, self.kind, self.numbers, main)


class PickStaker(Staker):
    """Wants what the pick says, as often as the progression says."""

    def __init__(self, pick: Pick, kind: int, numbers: Sequence[int], main: str | None) -> None:
        must_pay = main is not None and pick.traits.only_when_positive
        self._pick, self.sizing = pick, Sizing(kind, numbers, main, must_pay, parts=pick.parts)

    def wanted(self, priced: PricedRounds) -> Integers:
        return self._pick.units(priced)


@dataclass(frozen=True)
class Composed(Strategy):
    pick: Pick
    size: Size
    main: str | None  # the bet to add where the table demands a main bet
    words: Said

    @property
    def traits(self) -> Traits:
        return self.pick.traits | self.size.traits_with(self.pick)

    @property
    def named_bets(self) -> tuple[str, ...]:
        return self.pick.named_bets

    def bets(self, table: Table) -> set[str]:
        own = {*self.named_bets, *filter(None, [self.main])} if self.named_bets else set(table.bets)
        return own | self.size.further_bets(self.pick, table)

    @property
    def ev_thresholds(self) -> tuple[float, ...]:
        return self.pick.ev_thresholds

    @property
    def kept_count(self) -> tuple[str, Count] | None:
        return self.pick.kept_count

    @property
    def said(self) -> Said:
        return self.words

    def unmet_need(self, rounds: Rounds) -> str | None:
        return self.pick.unmet_need(rounds)

    def picks(self, priced: PricedRounds) -> Picks | None:
        return self.pick.explained(priced)

    def step_name(self, place: int) -> str | None:
        return self.size.step_name(place)

    def staker(self, seating: Seating) -> Staker:
        return self.pick.staker(self.size, self.main, seating)

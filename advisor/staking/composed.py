"""A strategy made of a pick (what to bet) and a size (how much). Any pick goes with any size."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from advisor.game.settlement import Integers
from advisor.game.table import Table
from advisor.ledger.priced import PricedRounds
from advisor.ledger.staker import Sizing, Staker
from advisor.staking.protocol import Parameter, Seating, Strategy, Traits
from strategies.counts import Count
from strategies.progressions import FLAT


class Pick(ABC):
    traits = Traits()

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


@dataclass(frozen=True)
class Progression(Size):
    kind: int  # from strategies.progressions
    numbers: tuple[int, ...] = ()

    @property
    def traits(self) -> Traits:
        return Traits(follows_results=self.kind != FLAT)

    def staker(self, pick: Pick, main: str | None, seating: Seating) -> Staker:
        must_pay = main is not None and pick.traits.only_when_positive
        return _PickStaker(pick, Sizing(self.kind, self.numbers, main, must_pay))


class _PickStaker(Staker):
    def __init__(self, pick: Pick, sizing: Sizing) -> None:
        self._pick, self.sizing = pick, sizing

    def wanted(self, priced: PricedRounds) -> Integers:
        return self._pick.units(priced)


@dataclass(frozen=True)
class Composed(Strategy):
    pick: Pick
    size: Size
    main: str | None  # the bet to add where the table demands a main bet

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

    def staker(self, seating: Seating) -> Staker:
        return self.size.staker(self.pick, self.main, seating)

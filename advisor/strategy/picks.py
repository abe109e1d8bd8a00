"""The built-in picks, but for the count."""

from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from advisor.game.counts import parse_number, six_seven_fires
from advisor.game.roads import BANKER, PLAYER
from advisor.game.settlement import Integers
from advisor.game.table import Table
from advisor.ledger.priced import PricedRounds
from advisor.strategy.composed import Pick, Recipe
from advisor.strategy.history import FOLLOWERS, History
from advisor.strategy.parameters import bet_parameter
from advisor.strategy.protocol import Parameter, Picks, Traits

_HISTORIES: WeakKeyDictionary[PricedRounds, History] = WeakKeyDictionary()


def history_of(priced: PricedRounds) -> History:
    """One for all the strategies that play these rounds, so that each road is drawn once."""
    if (history := _HISTORIES.get(priced)) is None:
        history = _HISTORIES[priced] = History(priced.winner, priced.shoe)
    return history


def bets_behind(bet: str) -> tuple[str, ...]:
    """The table's bets that a `bet=` parameter may lead to."""
    return ("banker", "player") if bet in FOLLOWERS else (bet,)


def bet_said(bet: str, table: Table) -> str:
    return FOLLOWERS[bet].meaning if bet in FOLLOWERS else table.bets[bet].name


@dataclass(frozen=True)
class EveryRound(Pick):
    bet: str

    @property
    def named_bets(self) -> tuple[str, ...]:
        return bets_behind(self.bet)

    def units(self, priced: PricedRounds) -> Integers:
        units = np.zeros((len(priced), len(priced.bets)), np.int64)
        if self.bet in FOLLOWERS:
            side = history_of(priced).backed_by(FOLLOWERS[self.bet])
            units[:, priced.bets.index("banker")] = side == BANKER
            units[:, priced.bets.index("player")] = side == PLAYER
        else:
            units[:, priced.bets.index(self.bet)] = 1
        return units

    def explained(self, priced: PricedRounds) -> Picks:
        units, rule = self.units(priced), self.bet if self.bet in FOLLOWERS else None
        return Picks(units, self.parts, [rule if any(row) else None for row in units.tolist()])


@dataclass(frozen=True)
class SixSeven(EveryRound):
    traits = Traits(reads_cards=True)

    def units(self, priced: PricedRounds) -> Integers:
        return super().units(priced) * six_seven_fires(priced.states.values)[:, None]


@dataclass(frozen=True)
class PositiveEv(Pick):
    bet: str | None
    min_ev: float

    @property
    def traits(self) -> Traits:  # type: ignore[override]
        return Traits(reads_cards=True, reads_prices=True, only_when_positive=self.min_ev >= 0)

    @property
    def named_bets(self) -> tuple[str, ...]:
        return () if self.bet is None else bets_behind(self.bet)

    @property
    def ev_thresholds(self) -> tuple[float, ...]:
        return (self.min_ev,)

    def units(self, priced: PricedRounds) -> Integers:
        allowed = priced.offered if self.bet is None else EveryRound(self.bet).units(priced) > 0
        return (allowed & (priced.ev > self.min_ev)).astype(np.int64)


EVERY_ROUND: Recipe[Pick] = Recipe(
    "Bet every round", [bet_parameter("banker")], lambda values, _: EveryRound(values["bet"])
)
POSITIVE_EV: Recipe[Pick] = Recipe(
    "Bet each bet whose exact ev is above min_ev",
    [
        bet_parameter(None),
        Parameter("min_ev", "the ev to exceed, as a fraction", parse_number, 0.0),
    ],
    lambda values, _: PositiveEv(values["bet"], values["min_ev"]),
)
SIX_SEVEN: Recipe[Pick] = Recipe(
    "Bet the tie when unseen 6s and 7s are twice as dense as other ranks",
    [bet_parameter("tie")],
    lambda values, _: SixSeven(values["bet"]),
)

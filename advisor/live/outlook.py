"""Everything computed about a position, for line mode, JSON and the screens to show."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from advisor.errors import UsageError
from advisor.game.counts import Count, CountKind, six_seven_fires
from advisor.game.position import Position
from advisor.game.rules import ROUND_CARDS
from advisor.game.shoe import Shoe
from advisor.game.stakes import is_open
from advisor.game.table import Table
from advisor.ledger.bettor import Totals
from advisor.live.accounts import OwnBets, Standing
from advisor.options import KELLY_FRACTION
from advisor.pricing.kelly import Advice, advise
from advisor.pricing.prices import Prices, exact_prices, price_of_bet, round_chances
from advisor.pricing.summary import open_bets


class CountReading(NamedTuple):
    bet: str
    kind: CountKind  # the kind of count that is compared with the trigger
    running: float
    value: float  # the count of that kind
    trigger: float
    units: int  # what the count says to bet on the next round
    is_open: bool  # whether the table still takes the bet then


@dataclass(frozen=True)
class KeptCount:
    bet: str
    count: Count

    def read(self, position: Position) -> CountReading:
        count, shoe = self.count, position.shoe
        offered = bool(is_open(position.table.bets[self.bet].last_round, position.coming_round))
        return CountReading(
            self.bet,
            count.kind,
            float(count.running(shoe)),
            float(count.value(shoe)),
            count.trigger,
            int(count.units(shoe)) if offered and position.betting_open else 0,
            offered,
        )


@dataclass(frozen=True)
class Outlook:
    position: Position
    prices: Prices | None  # for the next round; provisional unless betting is open
    alerts: Sequence[str]
    chances: dict[str, Fraction] | None  # for the round in progress
    bankroll: int | None
    advice: Advice | None
    standing: Standing | None  # of the strategy that is followed
    own: Totals | None  # once the user has entered a stake
    count: CountReading | None

    @property
    def table(self) -> Table:
        return self.position.table

    @property
    def tie_ev(self) -> float | None:
        return self.prices.bets["tie"].ev if self.prices and "tie" in self.prices.bets else None

    @property
    def tie_alert(self) -> bool:
        """Whether the tie is positive and can be bet now."""
        return "tie" in self.alerts and (self.tie_ev or 0) > 0

    @property
    def six_seven(self) -> bool:
        return self.prices is not None and bool(six_seven_fires(self.position.shoe.values))


class Adviser:
    """Computes outlooks. Kelly stakes need a `bankroll`."""

    def __init__(
        self,
        table: Table,
        min_ev: Fraction = Fraction(0),
        bankroll: int | None = None,
        kelly_fraction: float = KELLY_FRACTION,
        count: KeptCount | None = None,
    ) -> None:
        self.table, self.bankroll = table, bankroll
        self._min_ev, self._kelly_fraction = min_ev, kelly_fraction
        self._count, self.own_bets = count, OwnBets(table)
        self._prices = lru_cache(16)(lambda shoe: exact_prices(shoe, table))
        self._no_kelly: Advice | None = None
        self._advice = lru_cache(16)(self._advise)
        self._tie_ev = lru_cache(1024)(lambda shoe: price_of_bet(shoe, table, table.bets["tie"]).ev)

    def outlook(self, position: Position) -> Outlook:
        shoe, bankroll = position.shoe, self.bankroll
        prices = self._prices(shoe) if shoe.unseen >= ROUND_CARDS else None
        alerts, advice = [], None if bankroll is None else Advice(reason="betting is closed")
        if prices and position.betting_open:
            alerts = open_bets(self.table, prices.alerts(self._min_ev), position.number)
            if bankroll is not None:
                advice = self._advice(shoe, bankroll, position.number)
        chances = round_chances(shoe, position.hands) if position.hands.player else None
        own = self.own_bets.totals(position) if position.has_stakes else None
        count = self._count.read(position) if self._count else None
        return Outlook(position, prices, alerts, chances, bankroll, advice, None, own, count)

    def tie_history(self, position: Position) -> list[float]:
        """The tie's ev before each round of this shoe that was seen."""
        if "tie" not in self.table.bets:
            return []
        shoes = position.starts if position.in_round else (*position.starts, position.shoe)
        return [self._tie_ev(shoe) for shoe in shoes if shoe.unseen >= ROUND_CARDS]

    def _advise(self, shoe: Shoe, bankroll: int, number: int) -> Advice:
        if bankroll <= 0:
            return Advice(reason="the bankroll is gone")
        if self._no_kelly is None:
            prices = self._prices(shoe)
            try:
                return advise(shoe, self.table, prices, bankroll, self._kelly_fraction, number)
            except UsageError:  # prices are still useful, and entry must continue
                reason = "this table has too many bets for Kelly to weigh together"
                self._no_kelly = Advice(reason=reason)
        return self._no_kelly

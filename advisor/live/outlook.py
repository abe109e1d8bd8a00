"""Everything computed about a position, for line mode, JSON and the screens to show."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from math import lcm
from typing import Literal, NamedTuple

import numpy as np

from advisor.errors import UsageError
from advisor.game.counts import Count, CountKind, six_seven_fires
from advisor.game.position import Position, Stakes
from advisor.game.rules import ROUND_CARDS
from advisor.game.shoe import Shoe
from advisor.game.stakes import LIMIT_REASONS, apply_limits, is_open, limit_records
from advisor.game.table import Table
from advisor.ledger.bettor import Staking
from advisor.live.accounts import Account, OwnBets, Standing, StrategyFollower
from advisor.options import AdviceKeywords
from advisor.pricing.kelly import Advice, advise
from advisor.pricing.prices import Prices, exact_prices, price_of_bet, round_chances
from advisor.pricing.summary import open_bets
from advisor.settings import Settings, picked

Output = Literal["screen", "text", "json"]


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
class FollowedPlay:
    """The strategy and the count that are shown beside the prices."""

    settings: Mapping[str, str]
    staking: Staking
    follower: StrategyFollower | None
    count: KeptCount | None
    remarks: str  # on the strategy, such as a step that is never reached


@dataclass(frozen=True)
class Outlook:
    position: Position
    prices: Prices | None  # for the next round; provisional unless betting is open
    alerts: Sequence[str]
    chances: dict[str, Fraction] | None  # for the round in progress
    bankroll: int  # what the advice goes by
    advice: Advice | None
    standing: Standing | None  # of the strategy that is followed
    own: Account | None  # once the user has entered a stake
    count: CountReading | None
    staking: Staking

    @property
    def balance(self) -> int:
        return self.staking.bankroll + (self.own.profit if self.own else 0)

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


@lru_cache(4)
def in_whole_chips(table: Table) -> Table:
    """The same table, taking only stakes that its smallest chip can make up."""
    return replace(table, step=lcm(table.step, table.chips[0]))


def within_limits(table: Table, stakes: Stakes, number: int) -> Stakes:
    """What the table takes of these stakes in round `number`."""
    amounts, reasons = (
        np.array([*stakes.values()], np.int64),
        np.zeros(len(LIMIT_REASONS), np.int64),
    )
    limits = limit_records(table, [table.bets[bet] for bet in stakes])
    apply_limits(amounts, limits, number, table.maximum, reasons)
    return {bet: stake for bet, stake in zip(stakes, amounts.tolist(), strict=True) if stake}


class Adviser:
    """Computes outlooks. A screen always shows Kelly stakes, and other output does if a bankroll
    was named. Only JSON has stakes to the hundredth; people are advised whole chips.
    """

    def __init__(
        self, table: Table, followed: FollowedPlay, options: Mapping[str, object], output: Output
    ) -> None:
        advice = Settings(AdviceKeywords, picked(options, AdviceKeywords))
        self._min_ev, self._kelly_fraction = advice["min_ev"], advice["kelly_fraction"]
        self.followed, self.own_bets, self._output = followed, OwnBets(table), output
        self.table = table if output == "json" else in_whole_chips(table)
        self._prices = lru_cache(16)(lambda shoe: exact_prices(shoe, table))
        self._no_kelly: Advice | None = None
        self._advice = lru_cache(16)(self._advise)
        self._tie_ev = lru_cache(1024)(lambda shoe: price_of_bet(shoe, table, table.bets["tie"]).ev)

    def outlook(self, position: Position) -> Outlook:
        shoe, followed, staking = position.shoe, self.followed, self.followed.staking
        own = self.own_bets.totals(position) if position.has_stakes else None
        standing = followed.follower.standing(position) if followed.follower else None
        if standing and self._output != "json":
            in_chips = within_limits(self.table, standing.stakes, position.number)
            standing = replace(standing, stakes=in_chips)
        bankroll, advice, alerts = staking.bankroll + (own.profit if own else 0), None, []
        if standing and not own:  # until the user stakes, only the strategy's money moves
            bankroll = standing.bankroll
        if self._output == "screen" or "bankroll" in followed.settings:
            advice = Advice(reason="betting is closed")
        prices = self._prices(shoe) if shoe.unseen >= ROUND_CARDS else None
        if prices and position.betting_open:
            alerts = open_bets(self.table, prices.alerts(self._min_ev), position.number)
            if advice:
                advice = self._advice(shoe, bankroll, position.number)
        chances = round_chances(shoe, position.hands) if position.hands.player else None
        count = followed.count.read(position) if followed.count else None
        return Outlook(
            position, prices, alerts, chances, bankroll, advice, standing, own, count, staking
        )

    def advised_stakes(self, position: Position) -> Stakes:
        """The strategy's stakes on the coming round, or else Kelly's, in whole chips."""
        outlook = self.outlook(position)
        if not (outlook.prices and position.betting_open):
            raise UsageError("Betting is closed, so there is no advice to take yet.")
        table, number = in_whole_chips(position.table), position.number
        if outlook.standing:
            return within_limits(table, outlook.standing.stakes, number)
        if outlook.balance <= 0:
            return {}
        shoe, prices = position.shoe, outlook.prices
        return advise(shoe, table, prices, outlook.balance, self._kelly_fraction, number).stakes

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

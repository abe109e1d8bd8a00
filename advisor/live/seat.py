"""Advice for one player: by their own balance, in whole chips, beside the strategy they follow."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from math import lcm
from typing import Literal

import numpy as np

from advisor.errors import UsageError
from advisor.game.position import Position, Stakes
from advisor.game.stakes import LIMIT_REASONS, apply_limits, limit_records
from advisor.game.table import Table
from advisor.ledger.bettor import Staking
from advisor.live.accounts import Account, OwnBets, StrategyFollower
from advisor.live.outlook import Adviser, KeptCount, Outlook
from advisor.options import AdviceKeywords
from advisor.pricing.kelly import advise
from advisor.settings import Settings, picked

Output = Literal["screen", "text", "json"]


@lru_cache(4)
def in_whole_chips(table: Table) -> Table:
    """The same table, taking only stakes that its smallest chip can make up."""
    return replace(table, step=lcm(table.step, table.chips[0]))


def _down_to_chips(stakes: Stakes, position: Position) -> Stakes:
    table, amounts = in_whole_chips(position.table), np.array(list(stakes.values()), np.int64)
    limits = limit_records(table, [table.bets[bet] for bet in stakes])
    reasons = np.zeros(len(LIMIT_REASONS), np.int64)
    apply_limits(amounts, limits, position.number, table.maximum, reasons)
    return {bet: stake for bet, stake in zip(stakes, amounts.tolist(), strict=True) if stake}


@dataclass(frozen=True)
class SeatOutlook(Outlook):
    own: Account | None
    staking: Staking

    @property
    def balance(self) -> int:
        return self.staking.bankroll + (self.own.profit if self.own else 0)


@dataclass(frozen=True)
class FollowedPlay:
    """The strategy and the count that are shown beside the prices."""

    settings: Mapping[str, str]
    staking: Staking
    follower: StrategyFollower | None
    count: KeptCount | None
    remarks: str  # on the strategy, such as a step that is never reached


class Seat(Adviser):
    """A screen always shows Kelly stakes, and other output does if a bankroll was named. Only JSON
    has stakes to the hundredth.
    """

    def __init__(
        self, table: Table, followed: FollowedPlay, options: Mapping[str, object], output: Output
    ) -> None:
        advice = Settings(AdviceKeywords, picked(options, AdviceKeywords))
        staked_at = table if output == "json" else in_whole_chips(table)
        super().__init__(
            staked_at, advice["min_ev"], None, advice["kelly_fraction"], count=followed.count
        )
        self.followed, self.own_bets, self._output = followed, OwnBets(table), output

    def outlook(self, position: Position) -> SeatOutlook:
        follower, staking = self.followed.follower, self.followed.staking
        standing = follower.standing(position) if follower else None
        if standing and self._output != "json":
            standing = replace(standing, stakes=_down_to_chips(standing.stakes, position))
        if self._output == "screen" or "bankroll" in self.followed.settings:
            # Until the user stakes, the only money that moves is the strategy's.
            own = staking.bankroll + self.own_bets.totals(position).profit
            self.bankroll = standing.bankroll if standing and not position.has_stakes else own
        outlook = replace(super().outlook(position), standing=standing)
        return SeatOutlook(**vars(outlook), staking=staking)

    def advised_stakes(self, position: Position) -> Stakes:
        """The strategy's stakes on the coming round, or else Kelly's, in whole chips."""
        outlook = self.outlook(position)
        if not (outlook.prices and position.betting_open):
            raise UsageError("Betting is closed, so there is no advice to take yet.")
        if outlook.standing:
            return _down_to_chips(outlook.standing.stakes, position)
        if outlook.balance <= 0:
            return {}
        table, fraction = in_whole_chips(position.table), self._kelly_fraction
        return advise(
            position.shoe, table, outlook.prices, outlook.balance, fraction, position.number
        ).stakes

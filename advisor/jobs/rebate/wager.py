"""The stakes of one round, and the profits that they can make. Money is in hundredths."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import numpy as np

from advisor.errors import UsageError
from advisor.game.bets import Bet
from advisor.game.limits import (
    least_main_stake,
    least_stake,
    limit_records,
    refusal,
    round_up_to_step,
)
from advisor.game.money import format_amount
from advisor.game.settlement import profits
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.odds.groups import joint_groups
from advisor.settings import setting

_USUAL_STAKE = 100


@dataclass(frozen=True)
class RoundWager:
    stakes: Mapping[str, int]  # the chosen bet, and then any main bet that must go with it
    chances: Mapping[int, float]  # of each profit, from a full shoe
    is_exact: bool  # False if the two bets had to be taken as independent

    @cached_property
    def mean(self) -> float:
        return sum(profit * chance for profit, chance in self.chances.items())

    @cached_property
    def deviation(self) -> float:
        return sqrt(sum((x - self.mean) ** 2 * chance for x, chance in self.chances.items()))


def place_wager(table: Table, bet: Bet, stake: int | None) -> RoundWager:
    """The wager of this stake with any compulsory main bet. The default is 1, or the least allowed.

    Of several main bets, the one that costs least is chosen.
    """
    if stake is None:
        least = least_stake(table, bet, alone=not bet.needs_main_bet)
        stake = max(least, round_up_to_step(_USUAL_STAKE, table.step))
    options = [{bet.id: stake}]
    if bet.needs_main_bet and (mains := table.main_bets):
        options = [
            {bet.id: stake, main.id: least_main_stake(stake, *limit_records(table, [bet, main]))}
            for main in mains
        ]
    allowed = [stakes for stakes in options if refusal(table, stakes, 1) is None]
    if not allowed:
        raise UsageError(
            f"{setting('stake')}: table {table.name} does not take {format_amount(stake)} on "
            f"{bet.name}. {refusal(table, options[0], 1)}"
        )
    return max((_wager(table, stakes) for stakes in allowed), key=lambda wager: wager.mean)


def _wager(table: Table, stakes: Mapping[str, int]) -> RoundWager:
    bets = [table.bets[bet] for bet in stakes]
    groups = joint_groups(table, bets)
    chances = {0: 1.0}
    for group in groups:
        ways, out_of = group.cases.ways(Shoe(table.decks))
        by_case = sum(
            np.array(profits(table, bet, stakes[bet.id]))[lines]
            for bet, lines in zip(group.bets, group.cases.lines.T, strict=True)
        )
        together: dict[int, float] = defaultdict(float)
        for profit, times in zip(np.asarray(by_case).tolist(), ways.tolist(), strict=True):
            for earlier, chance in chances.items():
                together[earlier + profit] += chance * (times / out_of)
        chances = {profit: chance for profit, chance in together.items() if chance}
    return RoundWager(stakes, chances, is_exact=len(groups) == 1)

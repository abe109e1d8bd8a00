"""Bets whose cases are counted together."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from advisor.arrays import Floats
from advisor.families import FAMILIES
from advisor.game.bets import Bet
from advisor.game.cases import Averager, Cases
from advisor.game.states import States
from advisor.game.table import Table

# Limits the memory used for the chances of many states, however many cases there are.
_CHANCES_AT_ONCE = 4_000_000


class BetGroup:
    """The bets at `columns` of `bets`, and the cases that they distinguish."""

    def __init__(
        self,
        table: Table,
        bets: Sequence[Bet],
        columns: Sequence[int],
        family: type[Cases],
        job_rounds: int = 0,
    ) -> None:
        self.columns, self.bets = list(columns), [bets[column] for column in columns]
        self._table, self._family, self._job_rounds = table, family, job_rounds
        self._shortcuts: dict[int, Averager | None] = {}

    @cached_property
    def cases(self) -> Cases:
        return self._family.of(*(bet.pay_table for bet in self.bets))

    @cached_property
    def returns(self) -> Floats:
        """Profit per unit, by case and bet."""
        returns = np.empty(self.cases.lines.shape)
        for place, bet in enumerate(self.bets):
            by_line = np.array(self._table.returns(bet), np.float64)
            returns[:, place] = by_line[self.cases.lines[:, place]]
        return returns

    def pieces(self, states: int) -> list[slice]:
        """Slices of this many states, each small enough for its chances to fit in memory."""
        size = max(_CHANCES_AT_ONCE // len(self.cases.lines), 1)
        return [slice(start, start + size) for start in range(0, states, size)]

    def chances(self, states: States) -> Floats:
        """The chance of each case, one row per state."""
        return self.cases.chances(states, job_rounds=self._job_rounds)

    def shortcut(self, power: int = 1) -> Averager | None:
        """A function that computes `mean` without the chances, or None if that is no cheaper."""
        if power not in self._shortcuts:
            values = self.returns**power
            self._shortcuts[power] = self.cases.shortcut(values)
        return self._shortcuts[power]

    def mean(self, states: States, power: int = 1) -> Floats:
        """The mean of this power of the profit per unit, by state and bet."""
        if shortcut := self.shortcut(power):
            return shortcut(states)
        values, means = self.returns**power, np.empty((len(states), len(self.bets)))
        for rows in self.pieces(len(states)):
            np.matmul(self.chances(states[rows]), values, out=means[rows])
        return means


def _by_family(bets: Sequence[Bet]) -> dict[type[Cases], list[int]]:
    found = {
        family: [at for at, bet in enumerate(bets) if bet.family is family] for family in FAMILIES
    }
    return {family: own for family, own in found.items() if own}


def cheapest_groups(
    table: Table, bets: Sequence[Bet], *, all_known: bool, job_rounds: int = 0
) -> list[BetGroup]:
    """The groups that give each bet's own chances with least work. See `Cases.cheapest_groups`."""
    return [
        BetGroup(table, bets, [own[place] for place in places], family, job_rounds)
        for family, own in _by_family(bets).items()
        for places in family.cheapest_groups(
            [bets[column].pay_table for column in own], all_known=all_known
        )
    ]


def joint_groups(table: Table, bets: Sequence[Bet], *, job_rounds: int = 0) -> list[BetGroup]:
    """The bets in as few groups as can be counted exactly.

    A family's bets join the group of a later family if it can count them all. Bets in different
    groups are treated as independent.
    """
    groups = _by_family(bets)
    for family in list(groups):
        conditions = [when for column in groups[family] for when in bets[column].pay_table]
        later = (other for other in FAMILIES[FAMILIES.index(family) + 1 :] if other in groups)
        if wider := next((other for other in later if all(map(other.takes, conditions))), None):
            groups[wider] = sorted(groups[wider] + groups.pop(family))
    return [BetGroup(table, bets, own, family, job_rounds) for family, own in groups.items()]

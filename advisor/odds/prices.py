"""Exact prices for one shoe state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from math import lcm
from operator import mul
from typing import Any, NamedTuple

import numpy as np

from advisor.errors import UsageError
from advisor.families.outcome import OutcomeCases
from advisor.game.bets import PUSH, Bet, PayLine
from advisor.game.conditions import Condition
from advisor.game.money import exact_number
from advisor.game.rules import ROUND_CARDS, WINNERS
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.odds.groups import BetGroup, cheapest_groups
from advisor.tables.load import TableSource, load_table
from advisor.text import described


class _Returns(NamedTuple):
    """A bet's profit per unit on each line, over a common denominator."""

    scaled: tuple[int, ...]
    scale: int
    wins: tuple[bool, ...]

    @classmethod
    def of(cls, table: Table, bet: Bet) -> "_Returns":
        returns = table.returns(bet)
        scale = lcm(*(profit.denominator for profit in returns))
        wins = tuple(pays > 0 for pays in bet.payouts)
        return cls(tuple(int(profit * scale) for profit in returns), scale, wins)


class Price:
    """One bet's price per unit staked, pushes counted as staked. Floats round the exact value."""

    __slots__ = ("_out_of", "_returns", "_total", "_ways")

    def __init__(self, ways: Sequence[int], out_of: int, returns: _Returns) -> None:
        self._ways, self._out_of, self._returns = ways, out_of, returns
        self._total: int = sum(map(mul, ways, returns.scaled))

    @property
    def ev(self) -> float:
        """Expected profit. The house edge is its negative."""
        return self._total / (self._out_of * self._returns.scale)

    @property
    def ev_exact(self) -> Fraction:
        return Fraction(self._total, self._out_of * self._returns.scale)

    @property
    def win_probability(self) -> float:
        winning: int = sum(map(mul, self._ways, self._returns.wins))
        return winning / self._out_of

    @property
    def variance(self) -> float:
        squares = sum(
            ways * x * x for ways, x in zip(self._ways, self._returns.scaled, strict=True)
        )
        denominator = (self._out_of * self._returns.scale) ** 2
        return (squares * self._out_of - self._total**2) / denominator

    def __repr__(self) -> str:
        return f"<Price ev={self.ev:+.6f}>"


@dataclass(frozen=True)
class Prices:
    """The next round's chances (`banker`, `player`, `tie`) and every bet's price."""

    unseen: int
    probabilities: Mapping[str, Fraction]
    bets: Mapping[str, Price]

    def alerts(self, min_ev: float | str | Fraction = 0) -> list[str]:
        """The bets whose ev is above `min_ev`, best first. Decided exactly."""
        least = exact_number(min_ev)
        evs = {bet: bet_price.ev_exact for bet, bet_price in self.bets.items()}
        return sorted((bet for bet, ev in evs.items() if ev > least), key=lambda bet: -evs[bet])


class _LineCounter:
    """Exact ways for each pay line of a group's bets."""

    def __init__(self, group: BetGroup) -> None:
        self._cases = group.cases
        starts = [0, *accumulate(len(bet.payouts) for bet in group.bets)]
        # Each bet's id, with the slice of its lines among all the group's lines.
        self.bets = [(bet.id, slice(*starts[at : at + 2])) for at, bet in enumerate(group.bets)]
        line = (group.cases.lines + np.array(starts[:-1], np.int16)).ravel()
        order = np.argsort(line, kind="stable")
        self._case_by_line, self._size = order // len(group.bets), starts[-1]
        self._firsts = np.flatnonzero(np.diff(line[order], prepend=-1))
        self._reached = line[order[self._firsts]].astype(np.intp)

    def ways(self, shoe: Shoe) -> tuple[list[int], int]:
        by_case, out_of = self._cases.ways(shoe)
        by_line = np.zeros(self._size, by_case.dtype)
        by_line[self._reached] = np.add.reduceat(by_case.take(self._case_by_line), self._firsts)
        return by_line.tolist(), out_of


class _TablePricer:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._returns = {bet.id: _Returns.of(table, bet) for bet in table.bets.values()}
        self._counters: dict[bool, list[_LineCounter]] = {}

    def price(self, shoe: Shoe) -> Prices:
        all_known = sum(shoe.cards) == shoe.unseen
        if all_known not in self._counters:
            offered = [_WHO_WINS, *self._table.bets.values()]
            groups = cheapest_groups(self._table, offered, all_known=all_known)
            self._counters[all_known] = [_LineCounter(group) for group in groups]
        chances: dict[str, Fraction] = {}
        bets: dict[str, Any] = dict.fromkeys(self._returns)
        for counter in self._counters[all_known]:
            ways, out_of = counter.ways(shoe)
            for bet_id, lines in counter.bets:
                if bet_id == _WHO_WINS.id:
                    by_winner = zip(WINNERS, ways[lines], strict=False)
                    chances = {winner: Fraction(count, out_of) for winner, count in by_winner}
                else:
                    bets[bet_id] = Price(ways[lines], out_of, self._returns[bet_id])
        return Prices(shoe.unseen, chances, bets)


# The winners' chances are counted as the lines of one more bet, which no table offers.
_WHO_WINS = Bet(
    id="",
    name="",
    lines=tuple(PayLine(Condition(outcome=(("winner", (side,)),)), PUSH) for side in WINNERS),
    family=OutcomeCases,
    minimum=0,
    maximum=0,
)


@lru_cache(maxsize=256)
def _one_bet(table: Table, bet_id: str) -> tuple[_LineCounter, _Returns]:
    bet = table.bets[bet_id]
    return _LineCounter(BetGroup(table, [bet], [0], bet.family)), _Returns.of(table, bet)


def price_of_bet(shoe: Shoe, table: Table, bet_id: str) -> Price:
    """`price(shoe, table).bets[bet_id]`, without the work of the other bets."""
    counter, returns = _one_bet(table, bet_id)
    return Price(*counter.ways(shoe), returns)


_pricer = lru_cache(maxsize=256)(_TablePricer)
_built_in = lru_cache(maxsize=8)(load_table)


def as_table(table: TableSource) -> Table:
    """The table itself, or the one that `load_table` finds. Built-in tables are cached."""
    if isinstance(table, Table):
        return table
    is_name = isinstance(table, str) and table.replace("-", "").isalpha()
    return _built_in(str(table)) if is_name else load_table(table)


def price(shoe: Shoe, table: TableSource = "standard") -> Prices:
    """The exact price of every bet on the table for the next round from this shoe."""
    if not isinstance(shoe, Shoe):
        raise UsageError(f"Give a shoe to price, as in price(Shoe(8)), not {described(shoe)}.")
    if shoe.unseen < ROUND_CARDS:
        raise UsageError(
            f"Only {shoe.unseen} cards are unseen, and a round needs {ROUND_CARDS}. "
            "Leave more cards in the shoe."
        )
    return _pricer(as_table(table)).price(shoe)


def full_shoe_ev(table: Table, bet: Bet) -> float:
    return price(Shoe(table.decks), replace(table, bets={bet.id: bet})).bets[bet.id].ev

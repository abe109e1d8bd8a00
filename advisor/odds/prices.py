"""Exact prices for one shoe state."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from math import lcm
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.errors import UsageError
from advisor.game.bets import Bet
from advisor.game.cases import opening_cases, outcome_cases
from advisor.game.money import exact_number
from advisor.game.rules import ROUND_CARDS, WINNER_OF_OUTCOME, WINNERS
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.odds.counting import EXACT_IN_FLOAT, counting_rows, multiset_ways, sequences
from advisor.odds.openings import opening_ways
from advisor.tables.load import TableSource, load_table


class _Returns(NamedTuple):
    """A bet's profit per unit on each line, over a common denominator."""

    scaled: tuple[int, ...]
    scale: int
    wins: tuple[bool, ...]

    @classmethod
    def of(cls, table: Table, bet: Bet) -> "_Returns":
        returns = table.returns(bet)
        scale = lcm(*(each.denominator for each in returns))
        wins = tuple(pays > 0 for pays in bet.payouts)
        return cls(tuple(int(each * scale) for each in returns), scale, wins)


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
        evs = {bet: each.ev_exact for bet, each in self.bets.items()}
        return sorted((bet for bet, ev in evs.items() if ev > least), key=lambda bet: -evs[bet])


class EventCounter:
    """Exact ways for fixed events, an event being a mask over outcomes."""

    def __init__(self, events: NDArray[np.bool_]) -> None:
        self._rows = counting_rows(events)
        self._float_rows = self._rows.astype(np.float64)

    def ways(self, shoe: Shoe) -> tuple[list[int], int]:
        out_of = sequences(shoe.unseen, ROUND_CARDS, infinite=shoe.is_infinite)
        drawn = multiset_ways(shoe.values, infinite=shoe.is_infinite)
        if out_of < EXACT_IN_FLOAT:
            return (self._float_rows @ drawn.astype(np.float64)).astype(np.int64).tolist(), out_of
        return np.einsum("rm,m->r", self._rows, drawn).tolist(), out_of


class _OpeningBets:
    """Bets on the first four cards whose cases are counted together."""

    def __init__(self, bets: Sequence[Bet]) -> None:
        self._cases = opening_cases(tuple(bet.pay_table for bet in bets))
        self._to_lines = np.vstack(
            [
                np.equal.outer(np.arange(len(bet.payouts)), lines)
                for bet, lines in zip(bets, self._cases.lines.T, strict=True)
            ]
        ).astype(np.int64)
        ends = list(accumulate(len(bet.payouts) for bet in bets))
        self.bets = [
            (bet.id, end - len(bet.payouts), end) for bet, end in zip(bets, ends, strict=True)
        ]

    def ways(self, shoe: Shoe) -> tuple[list[int], int]:
        """For each line of each bet in turn."""
        by_case, out_of = opening_ways(self._cases, shoe)
        return (self._to_lines @ by_case).tolist(), out_of


class _TablePricer:
    def __init__(self, table: Table) -> None:
        events: dict[bytes, NDArray[np.bool_]] = {}

        def row(event: NDArray[np.bool_]) -> int:
            events.setdefault(event.tobytes(), event)
            return list(events).index(event.tobytes())

        self._winners = [row(np.equal(WINNER_OF_OUTCOME, each)) for each in range(len(WINNERS))]
        self._returns = {bet.id: _Returns.of(table, bet) for bet in table.bets.values()}
        self._outcome_bets = []
        for bet in table.bets.values():
            if not bet.on_opening:
                cases = outcome_cases((bet.pay_table,))
                line = cases.lines[cases.case_of, 0]
                rows = [row(line == each) for each in range(len(bet.lines))]
                self._outcome_bets.append((bet.id, rows))
        self._counter = EventCounter(np.array(list(events.values())))
        by_rank, by_suit = (
            [b for b in table.bets.values() if b.needs == n] for n in ("ranks", "suits")
        )
        self._together = [_OpeningBets(bets) for bets in (by_rank, by_suit) if bets]
        # Without every suit known, counting suit bets jointly costs far more than one by one.
        self._apart = self._together[: bool(by_rank)] + [_OpeningBets([bet]) for bet in by_suit]

    def price(self, shoe: Shoe) -> Prices:
        ways, out_of = self._counter.ways(shoe)
        bets: dict[str, Any] = dict.fromkeys(self._returns)
        for bet_id, rows in self._outcome_bets:
            lines = [ways[row] for row in rows]
            lines.append(out_of - sum(lines))
            bets[bet_id] = Price(lines, out_of, self._returns[bet_id])
        for group in self._together if sum(shoe.cards) == shoe.unseen else self._apart:
            lines, openings = group.ways(shoe)
            for bet_id, start, end in group.bets:
                bets[bet_id] = Price(lines[start:end], openings, self._returns[bet_id])
        chances = (Fraction(ways[row], out_of) for row in self._winners)
        return Prices(shoe.unseen, dict(zip(WINNERS, chances, strict=True)), bets)


_pricer = lru_cache(maxsize=256)(_TablePricer)
_built_in = lru_cache(maxsize=8)(load_table)


def as_table(table: TableSource) -> Table:
    """A table, from itself or from what `load_table` takes."""
    if isinstance(table, Table):
        return table
    is_name = isinstance(table, str) and table.replace("-", "").isalpha()
    return _built_in(str(table)) if is_name else load_table(table)


def price(shoe: Shoe, table: TableSource = "standard") -> Prices:
    """The exact price of every bet on the table for the next round from this shoe."""
    if shoe.unseen < ROUND_CARDS:
        raise UsageError(
            f"Only {shoe.unseen} cards are unseen, and a round needs {ROUND_CARDS}. "
            "Leave more cards in the shoe."
        )
    return _pricer(as_table(table)).price(shoe)

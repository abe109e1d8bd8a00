"""Runs a user's function once a round, with a view of the past."""

import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from decimal import Decimal
from functools import partial
from math import isfinite, nan
from numbers import Real
from typing import Any

import numpy as np

from advisor.errors import did_you_mean
from advisor.game.cases import UNSETTLED
from advisor.game.limits import Counts
from advisor.game.money import MAX_BANKROLL
from advisor.game.rules import WINNERS
from advisor.ledger.kernel import ENTRY
from advisor.ledger.policies import Turn
from advisor.ledger.priced import Market, Priced
from advisor.ledger.specs import Plan
from advisor.ledger.terms import Recorded
from advisor.ledger.user_file import StrategyError
from advisor.text import quoted
from strategies.view import LastBet, NoCardsError, Session, View

_FIELDS = len(ENTRY.names or ())
_BET, _STAKE, _PROFIT, _REBATE = map(
    (ENTRY.names or ()).index, ("bet", "stake", "profit", "rebate")
)


class UserStaker:
    def __init__(self, plan: Plan, market: Market, unit: int, record: Recorded) -> None:
        assert plan.file is not None
        self._file, self._parameters, self._market = plan.file, plan.parameters, market
        self._unit, self._record = unit, record
        self._column = {bet: column for column, bet in enumerate(market.ids)}
        self._session = Session(market.ids, market.table.decks, unit / 100)
        self._function: Callable[[View], Any] | None = None
        self._last: LastBet | None = None
        self._shoe = -1
        self._results: list[str] = []
        self._rehearsed: list[Any] = []
        self._read_bankroll = False

    @property
    def reads_bankroll(self) -> bool:
        return self._read_bankroll or self._session.read_bankroll

    def wanted(self, priced: Priced) -> Counts:
        return np.zeros(priced.ev.shape, np.int64)

    def drive(self, turn: Turn) -> None:
        with redirect_stdout(sys.stderr):
            self._drive(turn)

    def _drive(self, turn: Turn) -> None:
        # This runs once a round, so arrays are reached through memoryviews, which index fastest.
        priced, deal, book, rows, advance, rehearsal = turn
        bankrolls, stopped = book.accounts["bankroll"].data, book.accounts["stopped"].data
        known = (priced.ev, priced.states.values, priced.states.ranks)
        cards = np.hstack(known, dtype=np.float64).tobytes() if self._record.has_cards else b""
        width = len(cards) // len(priced)
        columns = deal.trip, priced.shoe, priced.number, priced.winner
        facts = zip(rows, *(each[rows.start : rows.stop].tolist() for each in columns), strict=True)
        wanted, decided = deal.wanted.data, deal.decided.data
        written = book.entries.view(np.int64).data
        entries, done, playing = 0, rows.start, -1
        for row, trip, shoe, number, winner in facts:
            if stopped[trip]:
                continue
            if shoe != self._shoe:
                self._shoe, self._results = shoe, []
            if trip != playing:
                playing = trip
                if book.accounts[trip]["rounds"] == 0 and not self._rehearsed:
                    self._start_trip(shoe)
            if self._rehearsed:
                stakes = self._rehearsed.pop()
            else:
                own = cards[row * width : (row + 1) * width]
                view = View(self._session, number, self._results, bankrolls[trip], self._last, own)
                stakes = self._call(view, shoe, number)
            if stakes is not None and (problem := self._write(stakes, wanted, decided, row)):
                raise StrategyError(f"{self._file.path}{self._when(shoe, number)}: {problem}")
            if rehearsal:
                self._rehearsed.append(stakes)
                break
            if stakes:
                # Rounds without a bet move no money, so they wait to be played with this one.
                first, entries, done = entries, advance(done, row + 1), row + 1
                if entries > first:
                    self._remember(written, first, entries)
            self._results.append(WINNERS[winner])
        advance(done, rows.stop)

    def _start_trip(self, shoe: int) -> None:
        self._read_bankroll = self.reads_bankroll
        self._function = partial(self._file.load(shoe), **self._parameters)
        self._session = Session(self._market.ids, self._market.table.decks, self._unit / 100)
        self._last = None

    def _when(self, shoe: int, number: int) -> str:
        return f", at shoe {self._record.shoe_name(shoe)}, round {number}"

    def _call(self, view: View, shoe: int, number: int) -> Any:
        assert self._function is not None
        try:
            return self._function(view)
        except NoCardsError:
            raise StrategyError(
                f"{self._file.path} asks for prices or unseen cards, and these shoes were recorded "
                "without cards. Use a file with cards, or --simulate."
            ) from None
        except (Exception, SystemExit) as error:
            raise StrategyError(self._file.describe(error, self._when(shoe, number))) from None

    def _write(self, stakes: Any, wanted: Any, decided: Any, row: int) -> str | None:
        """Enter the stakes, or say what is wrong with them."""
        if type(stakes) is not dict and not isinstance(stakes, Mapping):
            fix = 'Return stakes by bet, as in {"banker": view.unit}, or None.'
            return f"it returned {quoted(str(stakes))}. {fix}"
        for bet, given in stakes.items():
            column = self._column.get(bet)
            if column is None:
                return (
                    f"this table has no bet {quoted(str(bet))}. "
                    f"{did_you_mean(str(bet), self._column)}"
                )
            amount = given if type(given) is float and given <= MAX_BANKROLL else _amount(given)
            if not amount >= 0:
                return f"the stake on {bet} is {quoted(str(given))}. Use a number, zero or more."
            if decided[row, column] == UNSETTLED and amount and self._record.must_settle:
                return f"{bet} needs {self._market.bets[column].needs}, which this round lacks."
            # Round down to a hundredth, forgiving the error in floats such as 1.1 × 3.
            wanted[row, column] = int(amount * 100 + 1e-4)
        return None

    def _remember(self, written: Any, first: int, stop: int) -> None:
        stakes, profit, rebate = {}, 0, 0
        for at in range(first * _FIELDS, stop * _FIELDS, _FIELDS):
            stakes[self._market.ids[written[at + _BET]]] = written[at + _STAKE] / 100
            profit += written[at + _PROFIT]
            rebate += written[at + _REBATE]
        result = "won" if profit > rebate else "lost" if profit < rebate else "pushed"
        self._last = LastBet(stakes, profit / 100, result)


def _amount(given: Any) -> float:
    """Any kind of number as a float that is no larger than a bankroll can be; NaN for the rest."""
    if type(given) is not int and (
        isinstance(given, bool) or not isinstance(given, Real | Decimal) or not isfinite(given)
    ):
        return nan
    return float(max(-1, min(given, MAX_BANKROLL)))

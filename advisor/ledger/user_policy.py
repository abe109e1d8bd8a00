"""Runs a user's function once a round, with a view of the past."""

import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from decimal import Decimal
from functools import partial
from math import inf
from numbers import Real
from typing import Any

import numpy as np

from advisor.errors import did_you_mean
from advisor.game.cases import UNSETTLED
from advisor.game.limits import Counts
from advisor.game.money import MAX_BANKROLL
from advisor.game.rules import WINNERS
from advisor.ledger.policies import Turn
from advisor.ledger.priced import Market, Priced
from advisor.ledger.specs import Plan
from advisor.ledger.terms import Recorded
from advisor.ledger.user_file import StrategyError
from advisor.text import quoted
from strategies.view import LastBet, NoCardsError, Session, View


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
        priced, deal, book, rows, advance, rehearsal = turn
        bankrolls, stopped = book.accounts["bankroll"], book.accounts["stopped"]
        part, states = slice(rows.start, rows.stop), priced.states
        cards = (each[part].tolist() for each in (priced.ev, states.values, states.ranks))
        facts = (e[part].tolist() for e in (deal.trip, priced.shoe, priced.number, priced.winner))
        entries, done, playing, has_cards = 0, rows.start, -1, self._record.has_cards
        for row, known, trip, shoe, number, winner in zip(
            rows, zip(*cards, strict=True), *facts, strict=True
        ):
            if stopped.item(trip):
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
                bankroll, shown = bankrolls.item(trip) / 100, known if has_cards else None
                view = View(self._session, number, self._results, bankroll, self._last, shown)
                stakes = self._call(view, shoe, number)
            if stakes is not None:
                self._write(stakes, turn, row)
            if rehearsal:
                self._rehearsed.append(stakes)
                break
            if stakes:
                # Rounds without a bet move no money, so they wait to be played with this one.
                first, entries, done = entries, advance(done, row + 1), row + 1
                if entries > first:
                    self._remember(book.entries[first:entries].tolist())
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

    def _write(self, stakes: Any, turn: Turn, row: int) -> None:
        if type(stakes) is not dict and not isinstance(stakes, Mapping):
            fix = 'Return stakes by bet, as in {"banker": view.unit}, or None.'
            raise self._refused(turn, row, f"it returned {quoted(str(stakes))}. {fix}")
        for bet, amount in stakes.items():
            column = self._column.get(bet)
            if column is None:
                hint = did_you_mean(str(bet), self._column)
                raise self._refused(turn, row, f"this table has no bet {quoted(str(bet))}. {hint}")
            if type(amount) is not float:
                is_number = isinstance(amount, Real | Decimal) and not isinstance(amount, bool)
                if not is_number or amount != amount:
                    raise self._bad_stake(turn, row, bet, amount)
                amount = float(max(-1, min(amount, MAX_BANKROLL)))
            if not 0 <= amount < inf:
                raise self._bad_stake(turn, row, bet, stakes[bet])
            if (
                amount
                and self._record.must_settle
                and turn.deal.decided.item(row, column) == UNSETTLED
            ):
                needs = self._market.bets[column].needs
                raise self._refused(turn, row, f"{bet} needs {needs}, which this round lacks.")
            # Round down to a hundredth, forgiving the error in floats such as 1.1 × 3.
            turn.deal.wanted[row, column] = int(min(amount, MAX_BANKROLL) * 100 + 1e-4)

    def _bad_stake(self, turn: Turn, row: int, bet: str, amount: object) -> StrategyError:
        problem = f"the stake on {bet} is {quoted(str(amount))}. Use a number, zero or more."
        return self._refused(turn, row, problem)

    def _refused(self, turn: Turn, row: int, problem: str) -> StrategyError:
        when = self._when(int(turn.priced.shoe[row]), int(turn.priced.number[row]))
        return StrategyError(f"{self._file.path}{when}: {problem}")

    def _remember(self, entries: list[tuple[Any, ...]]) -> None:
        stakes, total, net = {}, 0, 0
        for _, bet, stake, _, profit, _, rebate, _ in entries:
            stakes[self._market.ids[bet]] = stake / 100
            total += profit
            net += profit - rebate
        self._last = LastBet(stakes, total / 100, "won" if net > 0 else "lost" if net else "pushed")

"""A strategy written in Python: its function is called once a round, with a view of the past."""

import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from math import isfinite, nan
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from advisor.errors import did_you_mean
from advisor.files import read_text
from advisor.game.cases import UNSETTLED
from advisor.game.money import MAX_BANKROLL
from advisor.game.rules import WINNERS
from advisor.game.settlement import RESULTS
from advisor.game.table import Table
from advisor.ledger.layout import ENTRY
from advisor.ledger.staker import RowsToPlay, Staker
from advisor.staking.protocol import Seating, Strategy, Traits
from advisor.staking.user_code import OwnRandom, StrategyError, UserCode, UserFile, UserFunction
from advisor.text import quoted
from strategies.view import LastBet, NoCardsError, TripFacts, View

_FIELDS = len(ENTRY.names or ())
_BET, _STAKE = map((ENTRY.names or ()).index, ("bet", "stake"))


@dataclass(frozen=True)
class PythonStrategy(Strategy):
    code: UserCode

    @property
    def traits(self) -> Traits:
        return Traits(reads_prices=True, follows_results=True, runs_user_code=True)

    def staker(self, seating: Seating) -> Staker:
        return _PythonStaker(self, seating)


def from_file(spec: str, path: str, texts: Mapping[str, str], table: Table) -> PythonStrategy:
    code = UserFile(str(Path(path)), read_text(Path(path)))
    return PythonStrategy(spec, code.parameters(texts), code)


def from_function(
    spec: str, name: str, function: Callable[..., Any], texts: Mapping[str, str]
) -> PythonStrategy:
    code = UserFunction(name, function)
    return PythonStrategy(spec, code.parameters(texts), code)


class _PythonStaker(Staker):
    def __init__(self, strategy: PythonStrategy, seating: Seating) -> None:
        self._code, self._parameters = strategy.code, strategy.parameters
        self._pricer, self._unit, self._record = seating
        self._column = {bet: column for column, bet in enumerate(self._pricer.ids)}
        self._trip_facts = self._new_trip_facts(0)
        self._function: Callable[[View], Any] | None = None
        self._random = OwnRandom()
        self._last: LastBet | None = None
        self._shoe = -1
        self._results: list[str] = []
        self._rehearsed: list[Any] = []  # the stakes of a round asked about before it was dealt
        self._read_bankroll = False

    @property
    def read_bankroll(self) -> bool:
        return self._read_bankroll or self._trip_facts.read_bankroll

    def drive(self, turn: RowsToPlay) -> None:
        with self._random.in_place(), self._code.printing():
            self._drive(turn)

    def _drive(self, turn: RowsToPlay) -> None:
        # This runs once a round, so arrays are reached through memoryviews, which index fastest.
        priced, inputs, out, rows, advance, rehearsal = turn
        bankrolls, stopped = out.accounts["bankroll"].data, out.accounts["stopped"].data
        known = (priced.ev, priced.states.values, priced.states.ranks)
        cards = np.hstack(known, dtype=np.float64).tobytes() if self._record.has_cards else b""
        width = len(cards) // len(priced)
        columns = inputs.trip, priced.shoe, priced.number, priced.winner
        facts = zip(rows, *(each[rows.start : rows.stop].tolist() for each in columns), strict=True)
        wanted, decided = inputs.wanted.data, inputs.decided.data
        written = out.entries.view(np.int64).data
        profits, results = out.rounds["profit"].data, out.rounds["result"].data
        entries, done, playing = 0, rows.start, -1
        for row, trip, shoe, number, winner in facts:
            if stopped[trip]:
                continue
            if shoe != self._shoe:
                self._shoe, self._results = shoe, []
            if trip != playing:
                playing = trip
                if out.accounts[trip]["rounds"] == 0 and not self._rehearsed:
                    self._start_trip(shoe)
            if self._rehearsed:
                stakes = self._rehearsed.pop()
            else:
                own = cards[row * width : (row + 1) * width]
                view = View(
                    self._trip_facts, number, self._results, bankrolls[trip], self._last, own
                )
                stakes = self._call(view, shoe, number)
            if stakes is not None and (problem := self._write(stakes, wanted, decided, row)):
                raise StrategyError(f"{self._code.name}{self._when(shoe, number)}: {problem}")
            if rehearsal:
                self._rehearsed.append(stakes)
                break
            if stakes:
                # Rounds without a bet move no money, so they wait to be played with this one.
                first, entries, done = entries, advance(done, row + 1), row + 1
                if entries > first:
                    placed = self._placed(written, first, entries)
                    self._last = LastBet(placed, profits[row] / 100, RESULTS[results[row]])
            self._results.append(WINNERS[winner])
        advance(done, rows.stop)

    def _new_trip_facts(self, first_shoe: int) -> TripFacts:
        return TripFacts(self._pricer.ids, self._pricer.table.decks, self._unit / 100, first_shoe)

    def _start_trip(self, shoe: int) -> None:
        self._read_bankroll = self.read_bankroll
        # Seeded by the trip's first shoe, so that it draws the same on any number of workers.
        random.seed(shoe)
        self._function = partial(self._code.load(), **self._parameters)
        self._trip_facts, self._last = self._new_trip_facts(shoe), None

    def _when(self, shoe: int, number: int) -> str:
        return f", at shoe {self._record.shoe_name(shoe)}, round {number}"

    def _call(self, view: View, shoe: int, number: int) -> Any:
        assert self._function is not None
        try:
            return self._function(view)
        except NoCardsError:
            raise StrategyError(
                f"{self._code.name} asks for prices or unseen cards, and these shoes were recorded "
                "without cards. Use a file with cards, or simulated shoes."
            ) from None
        except (Exception, SystemExit) as error:
            raise StrategyError(self._code.describe(error, self._when(shoe, number))) from error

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
                return f"{bet} needs {self._pricer.bets[column].needs}, which this round lacks."
            # Round down to a hundredth, forgiving the error in floats such as 1.1 × 3.
            wanted[row, column] = int(amount * 100 + 1e-4)
        return None

    def _placed(self, written: Any, first: int, stop: int) -> dict[str, float]:
        stakes, ids = {}, self._pricer.ids
        for at in range(first * _FIELDS, stop * _FIELDS, _FIELDS):
            stakes[ids[written[at + _BET]]] = written[at + _STAKE] / 100
        return stakes


def _amount(given: Any) -> float:
    """Any kind of number as a float that is no larger than a bankroll can be; NaN for the rest."""
    if type(given) is not int and (
        isinstance(given, bool) or not isinstance(given, Real | Decimal) or not isfinite(given)
    ):
        return nan
    return float(max(-1, min(given, MAX_BANKROLL)))

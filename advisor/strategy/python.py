"""A strategy, a pick or a size that is written in Python."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from math import isfinite, nan
from numbers import Real
from typing import Any

import numpy as np

from advisor.errors import did_you_mean
from advisor.game.cases import UNSETTLED
from advisor.game.money import MAX_BANKROLL
from advisor.game.settlement import Integers
from advisor.game.table import Table
from advisor.ledger.layout import REAL
from advisor.ledger.placing import begin_round, mode_of
from advisor.ledger.priced import PricedRounds
from advisor.ledger.progressions import HELD, MOST_UNITS
from advisor.ledger.staker import RowsToPlay, Staker
from advisor.strategy.composed import Pick, PickStaker, Size
from advisor.strategy.protocol import Said, Seating, Strategy, Traits
from advisor.strategy.user_code import UserCode
from advisor.strategy.viewing import Advance, ViewingStaker
from advisor.text import quoted

_TRAITS = Traits(reads_prices=True, follows_results=True, runs_user_code=True)
# A pick's shares are kept in hundredths of a unit, and below a size at which products overflow.
_PARTS, _MOST_PARTS = 100, 10**6


@dataclass(frozen=True)
class PythonStrategy(Strategy):
    code: UserCode

    @property
    def traits(self) -> Traits:
        return _TRAITS

    @property
    def said(self) -> Said:
        return Said([f"Bet whatever the Python in {self.code.name} returns before each round."])

    def staker(self, seating: Seating) -> Staker:
        return _StakesStaker(self.code, self.parameters, seating)


class _StakesStaker(ViewingStaker):
    """The function returns money by bet."""

    def __init__(self, code: UserCode, parameters: Mapping[str, Any], seating: Seating) -> None:
        super().__init__(code, parameters, seating)
        self._column = {bet: column for column, bet in enumerate(self._pricer.ids)}

    def _enter(
        self, answer: Any, wanted: Any, decided: Any, row: int, turn: RowsToPlay
    ) -> str | None:
        if type(answer) is not dict and not isinstance(answer, Mapping):
            fix = 'Return stakes by bet, as in {"banker": view.unit}, or None.'
            return f"it returned {quoted(str(answer))}. {fix}"
        for bet, given in answer.items():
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


@dataclass(frozen=True)
class PythonPick(Pick):
    """The money that the function returns says which bets, and how many units of each."""

    code: UserCode
    parameters: Mapping[str, Any]

    traits = _TRAITS
    named_bets = ()

    def units(self, priced: PricedRounds) -> Integers:
        raise AssertionError("a pick in Python is known only round by round")

    def explained(self, priced: PricedRounds) -> None:
        return None

    def staker(self, size: Size, main: str | None, seating: Seating) -> Staker:
        return _PickingStaker(self, size, main, seating)


class _PickSoFar(Pick):
    """What a size is given in place of a pick in Python. Its rows are filled in as play goes on."""

    named_bets, parts = (), _PARTS

    def __init__(self) -> None:
        self.filled_in: Integers = np.zeros((0, 0), np.int64)

    def units(self, priced: PricedRounds) -> Integers:
        return self.filled_in


class _PickingStaker(_StakesStaker):
    def __init__(self, pick: PythonPick, size: Size, main: str | None, seating: Seating) -> None:
        super().__init__(pick.code, pick.parameters, seating)
        self._so_far, self._only_when_positive = _PickSoFar(), size.traits.only_when_positive
        self._size = size.staker(self._so_far, main, seating)
        self.sizing = self._size.sizing

    @property
    def read_bankroll(self) -> bool:
        return super().read_bankroll or self._size.read_bankroll

    def wanted(self, priced: PricedRounds) -> Integers:
        self._so_far.filled_in = np.zeros(priced.decided.shape, np.int64)
        return self._size.wanted(priced)

    def _advancing(self, turn: RowsToPlay) -> tuple[Advance, Any]:
        picked = self._so_far.filled_in

        def advance(start: int, stop: int) -> int:
            rows = slice(start, stop)
            # Such a size is costly to ask, and has nothing to say unless a picked bet is positive.
            if self._only_when_positive and not picked[rows][turn.priced.ev[rows] > 0].any():
                return turn.advance(start, stop)
            self._size.drive(turn._replace(rows=range(start, stop)))
            return turn.advance(stop, stop)

        return advance, picked

    def _enter(
        self, answer: Any, wanted: Any, decided: Any, row: int, turn: RowsToPlay
    ) -> str | None:
        if problem := super()._enter(answer, wanted, decided, row, turn):
            return problem
        for column in map(self._column.get, answer):
            if money := wanted[row, column]:
                wanted[row, column] = min(max(money * _PARTS // self._unit, 1), _MOST_PARTS)
        return None


@dataclass(frozen=True)
class PythonSize(Size):
    """The function is asked before each real bet, and returns the stake in money."""

    code: UserCode
    parameters: Mapping[str, Any]

    @property
    def traits(self) -> Traits:
        return _TRAITS

    def further_bets(self, pick: Pick, table: Table) -> set[str]:
        return set(table.bets)  # it places none of its own, but its view has the price of each

    def staker(self, pick: Pick, main: str | None, seating: Seating) -> Staker:
        return _SizingStaker(self, pick, main, seating)


class _SizingStaker(ViewingStaker):
    def __init__(self, size: PythonSize, pick: Pick, main: str | None, seating: Seating) -> None:
        super().__init__(size.code, size.parameters, seating)
        self._pick = pick
        self.sizing = replace(PickStaker(pick, HELD, (), main).sizing, gives_money=True)

    def wanted(self, priced: PricedRounds) -> Integers:
        return self._pick.units(priced)

    def _pick_due(self, turn: RowsToPlay, done: int, row: int) -> dict[str, float] | None:
        turn.advance(done, row)
        shares = zip(self._pricer.ids, turn.inputs.wanted[row].tolist(), strict=True)
        if not (pick := {bet: share / self._pick.parts for bet, share in shares if share}):
            return None
        account = turn.out.accounts[turn.inputs.trip[row]]
        account["units"] = 0  # unless the function gives a stake
        begin_round(turn.setup, turn.out.memory, account, turn.inputs.shoe[row])
        return pick if mode_of(turn.setup.rules[0], account) == REAL else None

    def _enter(
        self, answer: Any, wanted: Any, decided: Any, row: int, turn: RowsToPlay
    ) -> str | None:
        # A whole strategy serves as a size too: its stakes are added up, whatever they are on.
        amounts = list(map(_amount, answer.values() if isinstance(answer, Mapping) else [answer]))
        if not all(amount >= 0 for amount in amounts):
            return f"it returned {quoted(str(answer))}. Return the stake, as in 2 * view.unit."
        account = turn.out.accounts[turn.inputs.trip[row]]
        account["units"] = min(int(sum(amounts) * 100 + 1e-4), MOST_UNITS)
        return None


def _amount(given: Any) -> float:
    """Any kind of number as a float that is no larger than a bankroll can be; NaN for the rest."""
    if type(given) is not int and (
        isinstance(given, bool) or not isinstance(given, Real | Decimal) or not isfinite(given)
    ):
        return nan
    return float(max(-1, min(given, MAX_BANKROLL)))

"""A pick or a size in Python: the user's function is called round by round, with a view."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from math import isfinite, nan
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from advisor.arrays import Integers
from advisor.errors import did_you_mean
from advisor.game.cards import CARDS
from advisor.game.cases import UNSETTLED
from advisor.game.money import MAX_BANKROLL
from advisor.game.rules import WINNERS
from advisor.game.stakes import RESULTS
from advisor.game.table import Table
from advisor.ledger.bettor import Advance, RowsToPlay, Sizing, Staker
from advisor.ledger.kernel import ENTRY, REAL, begin_round, mode_of
from advisor.ledger.priced import PricedRounds
from advisor.ledger.progressions import HELD, MOST_UNITS
from advisor.strategy.catalogue import Progression
from advisor.strategy.history import NATURALS, TOTALS, by_result, history_of, pairs_of
from advisor.strategy.protocol import Pick, PlayContext, Size, Traits
from advisor.strategy.user_code import OwnRandom, StrategyError, UserCode
from advisor.strategy.view import RECORD_BYTES, LastBet, NoCardsError, TripFacts, View
from advisor.text import quoted

_TRAITS = Traits(reads_prices=True, follows_results=True, runs_user_code=True)
# A pick's shares are kept in hundredths of a unit, and below a size at which products overflow.
_PARTS, _MOST_PARTS = 100, 10**6
_FIELDS = len(ENTRY.names or ())
_BET, _STAKE = map((ENTRY.names or ()).index, ("bet", "stake"))
_CARD_NAMES = tuple(map(str, CARDS))
_FACTS_OF_RESULT = np.column_stack([by_result(fact) for fact in (*TOTALS.T, *NATURALS.T)])


@dataclass(frozen=True)
class PythonPick(Pick):
    """The function returns money by bet. A size reads that as so many units of each bet."""

    code: UserCode
    parameters: Mapping[str, Any]

    traits = _TRAITS
    named_bets = ()

    def units(self, priced: PricedRounds) -> Integers:
        raise AssertionError("a pick in Python is known only round by round")

    def staker(self, size: Size, main: str | None, context: PlayContext) -> Staker:
        if isinstance(size, ReturnedStakes):
            return size.staker(self, main, context)
        return _PickingStaker(self, size, main, context)


class ReturnedStakes(Size):
    """The default size of a Python pick: exactly the money that the function returns."""

    traits = _TRAITS

    def staker(self, pick: Pick, main: str | None, context: PlayContext) -> Staker:
        assert isinstance(pick, PythonPick)
        staker = _MoneyStaker(pick.code, pick.parameters, context)
        staker.sizing = Sizing(main=main)
        return staker


@dataclass(frozen=True)
class PythonSize(Size):
    """The function is asked before each real bet, and returns the stake in money."""

    code: UserCode
    parameters: Mapping[str, Any]

    traits = _TRAITS

    def further_bets(self, pick: Pick, table: Table) -> set[str]:
        return set(table.bets)  # it places none of its own, but its view has the price of each

    def staker(self, pick: Pick, main: str | None, context: PlayContext) -> Staker:
        return _SizingStaker(self, pick, main, context)


class _Packed(NamedTuple):
    """Some rounds, packed so that a view can be sliced from them quickly."""

    priced: PricedRounds
    cards: bytes
    board: bytes
    winners: list[str]
    shoe_start: list[int]  # the row at which each row's shoe starts


def _packed(priced: PricedRounds, has_cards: bool) -> _Packed:
    rounds, starts, history = priced.rounds, priced.shoe_starts, history_of(priced)
    # The columns are in the order in which `view` reads a record. -1 is unknown.
    facts = (
        rounds.cards.view(np.int8),
        _FACTS_OF_RESULT.take(rounds.result, 0),
        pairs_of(rounds),
        priced.winner[:, None],
        history.roads.added_by(priced.winner),
    )
    of_last_round = history.of_last_round(np.hstack(facts, dtype=np.int8), -1)
    known = (priced.ev, priced.states.values, priced.states.ranks)
    return _Packed(
        priced,
        np.hstack(known, dtype=np.float64).tobytes() if has_cards else b"",
        (np.hstack([of_last_round, history.roads.if_banker]) + 1).tobytes(),
        np.array(WINNERS, object).take(priced.winner).tolist(),
        np.repeat(starts, np.diff(starts, append=len(priced))).tolist(),
    )


class _FunctionStaker(Staker, ABC):
    """Calls the user's function before each round. Subclasses say what its answer means."""

    # For a size: plays up to a row, and returns the pick if a real bet is due. The function is only
    # called then.
    _pick_due: Callable[[RowsToPlay, int, int], Mapping[str, float] | None] | None = None

    def __init__(self, code: UserCode, parameters: Mapping[str, Any], context: PlayContext) -> None:
        self._code, self._parameters = code, parameters
        self._pricer, self._unit, self._record = context
        self._trip_facts = self._new_trip_facts(0)
        self._function: Callable[[View], Any] = lambda view: None  # until a trip starts
        self._random = OwnRandom()
        self._last: LastBet | None = None
        self._last_age = 0  # the rounds of the trip that had been played once `_last` was settled
        self._rehearsed: list[Any] = []  # the answer for a round asked about before it was dealt
        self._read_bankroll = False
        self._packed: _Packed | None = None

    @abstractmethod
    def _enter(
        self, answer: Any, wanted: Any, decided: Any, row: int, turn: RowsToPlay
    ) -> str | None:
        """Record an answer other than None. Return what is wrong with it, if anything."""

    def _advancing(self, turn: RowsToPlay) -> tuple[Advance, Any]:
        """How to play rows, and the array that `_enter` takes as `wanted`."""
        return turn.advance, turn.inputs.wanted

    @property
    def read_bankroll(self) -> bool:
        return self._read_bankroll or self._trip_facts.read_bankroll

    def drive(self, turn: RowsToPlay) -> None:
        if self._packed is None or self._packed.priced is not turn.priced:
            knows_cards = self._record.has_cards or self._pricer.table.reshuffles
            self._packed = _packed(turn.priced, knows_cards)
        with self._random.in_place(), self._code.printing():
            self._drive(turn, self._packed)

    def _drive(self, turn: RowsToPlay, packed: _Packed) -> None:
        # This runs once a round, so arrays are reached through memoryviews, which index fastest.
        (priced, cards, board, winners, shoe_start), out, rows = packed, turn.out, turn.rows
        accounts, (advance, wanted) = out.accounts, self._advancing(turn)
        bankrolls, stopped, ages = (accounts[key].data for key in ("bankroll", "stopped", "rounds"))
        width, wanted, decided = len(cards) // len(priced), wanted.data, turn.inputs.decided.data
        columns = turn.inputs.trip, priced.shoe, priced.number
        facts = zip(
            rows, *(column[rows.start : rows.stop].tolist() for column in columns), strict=True
        )
        written = out.entries.view(np.int64).data
        profits, results = out.rounds["profit"].data, out.rounds["result"].data
        done, playing, pick, pick_due = rows.start, -1, None, self._pick_due
        entries, enter, rehearsal = turn.advance(done, done), self._enter, turn.rehearsal
        ids, steps_bet = self._pricer.ids, bool(self.sizing.sides)
        for row, trip, shoe, number in facts:
            if stopped[trip]:
                continue
            if trip != playing:
                playing = trip
                if ages[trip] == 0 and not self._rehearsed:
                    self._start_trip(shoe)
            if pick_due:
                pick, done = pick_due(turn, done, row), row
                if pick is None:
                    continue
            if self._rehearsed:
                answer = self._rehearsed.pop()
            else:
                start, last = shoe_start[row], self._last
                view = View(
                    self._trip_facts,
                    number,
                    winners[start:row],
                    bankrolls[trip],
                    last,
                    last if row == done and ages[trip] == self._last_age else None,
                    pick,
                    cards[row * width : (row + 1) * width],
                    board[start * RECORD_BYTES : (row + 1) * RECORD_BYTES],
                )
                try:
                    answer = self._function(view)
                except (Exception, SystemExit) as error:
                    raise self._failure(error, shoe, number) from error
            if answer is not None and (problem := enter(answer, wanted, decided, row, turn)):
                raise StrategyError(f"{self._code.name}{self._when(shoe, number)}: {problem}")
            if rehearsal:
                self._rehearsed.append(answer)
                break
            if answer or steps_bet:
                # Rounds without a bet move no money, so they wait to be played with this one.
                first, entries, done = entries, advance(done, row + 1), row + 1
                if entries > first:
                    placed, at = {}, first * _FIELDS
                    while at < entries * _FIELDS:
                        placed[ids[written[at + _BET]]] = written[at + _STAKE] / 100
                        at += _FIELDS
                    settled = placed, profits[row] / 100, RESULTS[results[row]]
                    self._last = tuple.__new__(LastBet, settled)  # twice as quick as LastBet(…)
                    self._last_age = ages[trip]
        advance(done, rows.stop)

    def _new_trip_facts(self, first_shoe: int) -> TripFacts:
        pricer = self._pricer
        return TripFacts(pricer.ids, pricer.table.decks, self._unit / 100, first_shoe, _CARD_NAMES)

    def _start_trip(self, shoe: int) -> None:
        self._read_bankroll = self.read_bankroll
        # Seeded by the trip's first shoe, so that it draws the same on any number of workers.
        random.seed(shoe)
        function = self._code.load()
        self._function = partial(function, **self._parameters) if self._parameters else function
        self._trip_facts, self._last = self._new_trip_facts(shoe), None

    def _when(self, shoe: int, number: int) -> str:
        return f", at shoe {self._record.shoe_name(shoe)}, round {number}"

    def _failure(self, error: BaseException, shoe: int, number: int) -> StrategyError:
        if isinstance(error, NoCardsError):
            return StrategyError(
                f"{self._code.name} asks for prices or unseen cards, and these shoes were recorded "
                "without cards. Use a file with cards, or simulated shoes."
            )
        return StrategyError(self._code.describe(error, self._when(shoe, number)))


class _MoneyStaker(_FunctionStaker):
    """The function returns money by bet."""

    def __init__(self, code: UserCode, parameters: Mapping[str, Any], context: PlayContext) -> None:
        super().__init__(code, parameters, context)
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
                hint = did_you_mean(str(bet), self._column)
                return f"this table has no bet {quoted(str(bet))}. {hint}"
            amount = given if type(given) is float and given <= MAX_BANKROLL else _amount(given)
            if not amount >= 0:
                return f"the stake on {bet} is {quoted(str(given))}. Use a number, zero or more."
            is_unsettled = decided[row, column] == UNSETTLED and not turn.inputs.joined[row]
            if is_unsettled and amount and self._record.must_settle:
                return f"{bet} needs {self._pricer.bets[column].needs}, which this round lacks."
            # Round down to a hundredth, forgiving the error in floats such as 1.1 × 3.
            wanted[row, column] = int(amount * 100 + 1e-4)
        return None


class _PickSoFar(Pick):
    """Stands in for a Python pick before a size. Its rows are filled in during play."""

    named_bets, parts = (), _PARTS

    def __init__(self) -> None:
        self.filled_in: Integers = np.zeros((0, 0), np.int64)

    def units(self, priced: PricedRounds) -> Integers:
        return self.filled_in


class _PickingStaker(_MoneyStaker):
    """The function's answer becomes the pick for the size's own staker."""

    def __init__(
        self, pick: PythonPick, size: Size, main: str | None, context: PlayContext
    ) -> None:
        super().__init__(pick.code, pick.parameters, context)
        self._so_far, self._only_when_positive = _PickSoFar(), size.traits.only_when_positive
        self._size = size.staker(self._so_far, main, context)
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
            # Such a size is slow to call, and stakes nothing unless a picked bet is positive.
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


class _SizingStaker(_FunctionStaker):
    """The function returns the stake for the pick."""

    def __init__(
        self, size: PythonSize, pick: Pick, main: str | None, context: PlayContext
    ) -> None:
        super().__init__(size.code, size.parameters, context)
        self._pick = pick
        self.sizing = Progression(HELD).staker(pick, main, context).sizing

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
        is_real = mode_of(turn.setup.rules[0], account) == REAL and not turn.inputs.joined[row]
        return pick if is_real else None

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

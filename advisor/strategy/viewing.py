"""Call a user's function round by round, each time with a view of the past."""

import random
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import CARDS
from advisor.game.rules import WINNERS
from advisor.game.settlement import RESULTS
from advisor.ledger.layout import ENTRY
from advisor.ledger.priced import PricedRounds
from advisor.ledger.staker import RowsToPlay, Staker
from advisor.strategy.hands import NATURALS, TOTALS, by_result, pairs_of
from advisor.strategy.history import History
from advisor.strategy.picks import history_of
from advisor.strategy.protocol import Seating
from advisor.strategy.user_code import OwnRandom, StrategyError, UserCode
from advisor.strategy.view import RECORD_BYTES, LastBet, NoCardsError, TripFacts, View

_FIELDS = len(ENTRY.names or ())
_BET, _STAKE = map((ENTRY.names or ()).index, ("bet", "stake"))
_CARD_NAMES = tuple(map(str, CARDS))
_FACTS_OF_RESULT = np.column_stack([by_result(each) for each in (*TOTALS.T, *NATURALS.T)])

# Plays from one row up to another, and gives the number of entries so far.
Advance = Callable[[int, int], int]


class _Packed(NamedTuple):
    """Some rounds in forms that are quick to cut a view from."""

    priced: PricedRounds
    cards: bytes
    board: bytes
    winners: list[str]
    shoe_start: list[int]  # the row at which each row's shoe starts


def pack(
    history: History, winner: NDArray[np.int8], facts: Sequence[NDArray[np.integer[Any]]]
) -> bytes:
    """`facts` are by round: six card codes, and two totals, naturals and pairs. -1 is unknown."""
    own = np.hstack([*facts, winner[:, None], history.roads.added_by(winner)], dtype=np.int8)
    records: NDArray[np.int8] = np.hstack([history.of_last_round(own, -1), history.roads.if_banker])
    return (records + 1).tobytes()


def _packed(priced: PricedRounds, has_cards: bool) -> _Packed:
    known = (priced.ev, priced.states.values, priced.states.ranks)
    rounds, starts = priced.rounds, priced.shoe_starts
    facts = rounds.cards.view(np.int8), _FACTS_OF_RESULT.take(rounds.result, 0), pairs_of(rounds)
    return _Packed(
        priced,
        np.hstack(known, dtype=np.float64).tobytes() if has_cards else b"",
        pack(history_of(priced), priced.winner, facts),
        np.array(WINNERS, object).take(priced.winner).tolist(),
        np.repeat(starts, np.diff(starts, append=len(priced))).tolist(),
    )


class ViewingStaker(Staker, ABC):
    """Subclasses say what the function's answer means."""

    # For a size: plays up to a row, and gives the pick if a real bet is due. Else it is not asked.
    _pick_due: Callable[[RowsToPlay, int, int], Mapping[str, float] | None] | None = None

    def __init__(self, code: UserCode, parameters: Mapping[str, Any], seating: Seating) -> None:
        self._code, self._parameters = code, parameters
        self._pricer, self._unit, self._record = seating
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
        """Enter an answer that is not None, or say what is wrong with it."""

    def _advancing(self, turn: RowsToPlay) -> tuple[Advance, Any]:
        """How to play rows, and the array that `_enter` takes as `wanted`."""
        return turn.advance, turn.inputs.wanted

    @property
    def read_bankroll(self) -> bool:
        return self._read_bankroll or self._trip_facts.read_bankroll

    def drive(self, turn: RowsToPlay) -> None:
        if self._packed is None or self._packed.priced is not turn.priced:
            self._packed = _packed(turn.priced, self._record.has_cards)
        with self._random.in_place(), self._code.printing():
            self._drive(turn, self._packed)

    def _drive(self, turn: RowsToPlay, packed: _Packed) -> None:
        # This runs once a round, so arrays are reached through memoryviews, which index fastest.
        (priced, cards, board, winners, shoe_start), out, rows = packed, turn.out, turn.rows
        accounts, (advance, wanted) = out.accounts, self._advancing(turn)
        bankrolls, stopped, ages = (accounts[key].data for key in ("bankroll", "stopped", "rounds"))
        width, wanted, decided = len(cards) // len(priced), wanted.data, turn.inputs.decided.data
        columns = turn.inputs.trip, priced.shoe, priced.number
        facts = zip(rows, *(each[rows.start : rows.stop].tolist() for each in columns), strict=True)
        written = out.entries.view(np.int64).data
        profits, results = out.rounds["profit"].data, out.rounds["result"].data
        done, playing, pick, pick_due = rows.start, -1, None, self._pick_due
        entries, enter, rehearsal = turn.advance(done, done), self._enter, turn.rehearsal
        ids = self._pricer.ids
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
            if answer:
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

"""Play a strategy, or stakes that a person placed, through the ledger's loop."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers, Records
from advisor.errors import DataError
from advisor.game import stakes
from advisor.game.money import MAX_STAKE
from advisor.game.stakes import exact_sum
from advisor.jit import Compiled
from advisor.ledger import kernel, progressions
from advisor.ledger.kernel import (
    ACCOUNT,
    ENTRY,
    IN_MONEY,
    NO_LIMIT,
    NO_MAIN_BET,
    NOT_SETTLED,
    REASONS,
    ROUND,
    RULES,
    WIN_GOAL,
    KernelInputs,
    KernelOutputs,
    KernelSetup,
    begin_round,
    mode_of,
)
from advisor.ledger.priced import PricedRounds, RoundPricer, add_values
from advisor.ledger.progressions import GIVE_MONEY, in_money, room_needed
from advisor.options import WHEN_SHORT, StakingKeywords
from advisor.settings import Settings, picked

# --- The bettor's own terms: bankroll, unit, and when a trip ends

_DEFAULTS = Settings(StakingKeywords, {})


@dataclass(frozen=True)
class Staking:
    """Money is in hundredths."""

    bankroll: int = _DEFAULTS["bankroll"]
    unit: int = _DEFAULTS["unit"]
    when_short: str = _DEFAULTS["when_short"]
    stop_loss: int | None = None
    win_goal: int | None = None
    strict_stop_loss: bool = False
    trip_rounds: int | None = None
    loss_rebate: Fraction = Fraction(0)  # the share of a losing trip's loss that is paid back

    @classmethod
    def of(cls, given: Mapping[str, object]) -> Self:
        """From a job's keywords, of which it takes its own."""
        return cls(**Settings(StakingKeywords, picked(given, StakingKeywords)).values())


@dataclass(frozen=True)
class RecordFacts:
    """What a strategy must know of the record that it is played on."""

    has_cards: bool = True
    # A backtest refuses a stake that the record cannot settle; live play hands it back.
    must_settle: bool = True
    shoe_names: tuple[str, ...] = ()

    def shoe_name(self, shoe: int) -> str:
        return self.shoe_names[shoe] if self.shoe_names else str(shoe + 1)


# --- The interface between the ledger and a strategy


@dataclass(frozen=True)
class ShoeRules:
    """When a strategy bets for real, shoe by shoe. Stops are in hundredths of a unit."""

    wait_for_losses: int = 0
    wait_for_wins: int = 0
    restart: bool = False  # the progression starts again in each shoe
    stop_win: int | None = None
    stop_loss: int | None = None
    trailing_stop: int | None = None


@dataclass(frozen=True)
class Sizing:
    """How the ledger turns what a staker wants into stakes."""

    progression: int = IN_MONEY
    numbers: Sequence[int] = ()  # the progression's settings
    main: str | None = None  # the bet to add where the table demands a main bet
    main_must_pay: bool = False  # add it only if the round is then expected to win more
    as_given: bool = False  # the stakes were really placed, so no limit or bankroll stops them
    parts: int = 1  # what `wanted` holds for one whole stake
    moves_if_refused: bool = False  # the progression follows the pick, not the stakes placed
    shoe: ShoeRules = ShoeRules()
    max_units: int | None = None  # the largest stake on a bet, in hundredths of a unit
    # For each side that a step has of its own: a function that gives its `KernelInputs.sides`.
    sides: Sequence[Callable[[PricedRounds], NDArray[np.int8]]] = ()


# Plays from one row up to another, and gives the number of entries so far.
Advance = Callable[[int, int], int]


class RowsToPlay(NamedTuple):
    priced: PricedRounds
    inputs: KernelInputs
    out: KernelOutputs
    rows: range
    advance: Advance
    rehearsal: bool  # the round is not dealt yet, and will be played again once it is
    setup: KernelSetup


class Staker:
    """A strategy as the ledger sees it. Override `wanted` if all stakes are known in advance, or
    `drive` if they depend on each result or on the bankroll.
    """

    sizing = Sizing()

    @property
    def read_bankroll(self) -> bool:
        """Whether any stake depended on the bankroll, so that a larger bankroll would change it."""
        return False

    def wanted(self, priced: PricedRounds) -> Integers:
        """By round and bet, as `KernelInputs.wanted` holds it."""
        return np.zeros(priced.decided.shape, np.int64)

    def drive(self, turn: RowsToPlay) -> None:
        """Advance through all the rows, writing into `turn.inputs.wanted` on the way."""
        turn.advance(turn.rows.start, turn.rows.stop)


class StakerInAdvance(Staker):
    """What it wants in each round is known before any is played."""

    def __init__(self, wanted: Callable[[PricedRounds], Integers], sizing: Sizing) -> None:
        self._wanted, self.sizing = wanted, sizing

    def wanted(self, priced: PricedRounds) -> Integers:
        return self._wanted(priced)


# --- Run the ledger's loops faster when they are not compiled
#
# Python is several times slower on numpy's scalars and records than on its own numbers and dicts.
# So, during a call, records are replaced by dicts and other arrays by memoryviews. A loop may only
# index an array and take its length.

T = TypeVar("T")

# With fewer rounds than this, the conversion costs more than it saves.
ROUNDS_WORTH_CONVERTING = 20
_FEW_RECORDS = 100


class _RecordsAsUsed(dict[Any, dict[str, Any]]):
    """Converts a record when it is first asked for."""

    def __init__(self, array: Records) -> None:
        self._array, self._names = array, array.dtype.names or ()

    def __missing__(self, index: Any) -> dict[str, Any]:
        record = self[index] = dict(zip(self._names, self._array.item(index), strict=True))
        return record

    def __len__(self) -> int:
        return len(self._array)


def run_plainly(loop: Callable[..., T], *arguments: Any) -> T:
    """Call `loop` with arrays, named tuples of arrays and numbers. It may write to the arrays."""
    converted: list[tuple[Records, Any]] = []

    def stand_in(given: Any) -> Any:
        if isinstance(given, tuple):
            return type(given)(*map(stand_in, given))
        if not isinstance(given, np.ndarray):
            return given
        if not (names := given.dtype.names):
            return given.data if given.size else given
        records: Any = _RecordsAsUsed(given)
        if given.ndim == 1 and len(given) <= _FEW_RECORDS:
            records = [dict(zip(names, values, strict=True)) for values in given.tolist()]
        converted.append((given, records))
        return records

    result = loop(*map(stand_in, arguments))
    for array, records in converted:
        if array.flags.writeable:
            for index, record in enumerate(records) if type(records) is list else records.items():
                array[index] = tuple(record.values())
    return result


# --- A bettor: one strategy and its bankroll, playing priced rounds in order

# Its unit of work is one round.
_COMPILED_PLAY = Compiled(
    kernel.play,
    stakes,
    progressions,
    compile_seconds=4.3,
    saves_microseconds=15,
    allocates=False,
)


class Played(NamedTuple):
    rounds: Records  # a ROUND for each row priced
    entries: Records  # an ENTRY per stake, in order
    trip: Integers  # by row, an index into `accounts`
    accounts: Records  # of the trips that these rows touch; the last may go on
    reasons: Integers  # how often each of REASONS applied
    wanted: Integers  # as `KernelInputs.wanted`


class Bettor:
    """Plays a staker's bets through the ledger, and keeps the account between calls.

    Playing replaces the state instead of mutating it, so `copy.copy` is a snapshot of the account
    and the progression. The copy shares the staker.
    """

    def __init__(self, staker: Staker, pricer: RoundPricer, staking: Staking) -> None:
        self.staker, self.pricer, self.staking = staker, pricer, staking
        self._setup = KernelSetup(
            _rules(staker.sizing, pricer, staking),
            np.array(staker.sizing.numbers, np.int64),
            pricer.limits,
            pricer.lines,
        )
        self._memory = np.zeros(2, np.int64)
        self._trip = -1
        self.account = self._fresh_accounts(1)[0]

    def _fresh_accounts(self, trips: int) -> Records:
        accounts = np.zeros(trips, ACCOUNT)
        accounts["bankroll"] = accounts["peak"] = self.staking.bankroll
        return accounts

    def play(
        self,
        priced: PricedRounds,
        trip: Integers,
        rows: range | None = None,
        *,
        valued: bool = True,
    ) -> Played:
        """Play these rows, all by default. `trip` numbers each row's trip.

        With `valued` false, expected profits and variances stay 0 and no chances are needed.
        """
        played, self._memory = self._run(priced, trip, rows or range(len(priced)), rehearsal=False)
        self._trip, self.account = int(trip[-1]), played.accounts[-1]
        if not self.staking.win_goal and (played.accounts["stopped"] == WIN_GOAL).any():
            raise DataError("One trip won more than can be counted. Lower the stakes.")
        if valued:
            add_values(self.pricer, priced, played.entries, played.rounds)
        return played

    def rehearse(self, priced: PricedRounds, trip: Integers, row: int) -> Played:
        """What would be staked on a round not yet dealt. The account stays as it is."""
        return self._run(priced, trip, range(row, row + 1), rehearsal=True)[0]

    def approach(self, shoe: int) -> tuple[int, int]:
        """The mode of this trip's next round if it is in `shoe`, and the index of its step."""
        accounts, memory = np.array([self.account]), self._memory_for(1)
        begin_round(self._setup, memory, accounts[0], shoe)
        return mode_of(self._setup.rules[0], accounts[0]), int(memory[0])

    def _memory_for(self, rounds: int) -> Integers:
        """A copy of the progression's memory, with room for this many more rounds."""
        setup = self._setup
        room = room_needed(setup.rules[0]["progression"], self._memory, setup.numbers, rounds)
        memory = np.zeros(room, np.int64)
        memory[: len(self._memory)] = self._memory[:room]
        return memory

    def _run(
        self, priced: PricedRounds, trip: Integers, rows: range, *, rehearsal: bool
    ) -> tuple[Played, Integers]:
        setup, local_trip, bets = self._setup, trip - trip[0], len(self.pricer.bets)
        accounts = self._fresh_accounts(int(local_trip[-1]) + 1)
        if trip[0] == self._trip:
            accounts[0] = self.account
        memory = self._memory_for(len(rows))
        out = KernelOutputs(
            accounts=accounts,
            rounds=np.zeros(len(priced), ROUND),
            entries=np.empty(len(rows) * bets, ENTRY),
            reasons=np.zeros(len(REASONS), np.int64),
            memory=memory,
            round_stakes=np.zeros(bets, np.int64),
            round_reasons=np.zeros(len(REASONS), np.int64),
        )
        picked = self.staker.wanted(priced)
        sides = [side(priced) for side in self.staker.sizing.sides]
        inputs = KernelInputs(
            trip=local_trip,
            shoe=priced.shoe,
            number=priced.number,
            joined=priced.rounds.joined & (not self.staker.sizing.as_given),
            ev=priced.ev if self.staker.sizing.main_must_pay else np.zeros((0, bets)),
            decided=np.zeros_like(priced.decided) if rehearsal else priced.decided,
            wanted=np.zeros_like(picked) if sides else picked,
            picked=picked,
            sides=np.array(sides, np.int8).reshape(len(sides), len(priced)),
        )

        @_COMPILED_PLAY.timing
        def play(start: int, stop: int, entries: int) -> int:
            if stop - start < ROUNDS_WORTH_CONVERTING:
                return kernel.play(setup, inputs, out, start, stop, entries)
            return run_plainly(kernel.play, setup, inputs, out, start, stop, entries)

        if _COMPILED_PLAY.repays(self.pricer.job_rounds):
            # Arrays of another layout would have the loop compiled a second time.
            arrays: list[Any] = [np.require(array, requirements=["C", "W"]) for array in inputs]
            inputs = KernelInputs(*arrays)
            play = _COMPILED_PLAY.bind(setup, inputs, out, then=(0, 0, 0))
        entries = 0

        def advance(start: int, stop: int) -> int:
            nonlocal entries
            entries = play(start, stop, entries)
            return entries

        self.staker.drive(RowsToPlay(priced, inputs, out, rows, advance, rehearsal, setup))
        written = out.entries[:entries]
        return Played(out.rounds, written, local_trip, accounts, out.reasons, inputs.wanted), memory


def _rules(sizing: Sizing, pricer: RoundPricer, staking: Staking) -> Records:
    rules = np.zeros(1, RULES)
    unit = 1 if sizing.progression in GIVE_MONEY else staking.unit
    rules["progression"], rules["unit"], rules["parts"] = sizing.progression, unit, sizing.parts
    rules["most_units"] = (MAX_STAKE * 100 // unit + 1) * sizing.parts
    largest = sizing.max_units
    rules["largest_stake"] = in_money(largest, staking.unit) if largest else NO_LIMIT
    rules["main"] = pricer.ids.index(sizing.main) if sizing.main else NO_MAIN_BET
    rules["main_must_pay"], rules["as_given"] = sizing.main_must_pay, sizing.as_given
    rules["when_short"], rules["bankroll"] = WHEN_SHORT.index(staking.when_short), staking.bankroll
    rules["floor"] = staking.bankroll - staking.stop_loss if staking.stop_loss else -NO_LIMIT
    rules["goal"] = staking.bankroll + staking.win_goal if staking.win_goal else NO_LIMIT
    # A stop-loss above the bankroll can never be passed, so running short stays what it is.
    is_strict = staking.strict_stop_loss and rules["floor"][0] >= 0
    rules["strict_floor"] = rules["floor"] if is_strict else -NO_LIMIT
    rules["trip_rounds"] = staking.trip_rounds or NO_LIMIT
    rules["moves_if_refused"] = sizing.moves_if_refused
    shoe = sizing.shoe
    rules["wait_for_losses"], rules["wait_for_wins"] = shoe.wait_for_losses, shoe.wait_for_wins
    rules["restart"] = shoe.restart
    rules["shoe_floor"] = -_stop_in_money(shoe.stop_loss, staking.unit)
    rules["shoe_goal"] = _stop_in_money(shoe.stop_win, staking.unit)
    rules["trailing_stop"] = _stop_in_money(shoe.trailing_stop, staking.unit)
    return rules


def _stop_in_money(hundredths_of_a_unit: int | None, unit: int) -> int:
    """Convert a stop to money, rounding up so that it is reached only at that many whole units."""
    return min(-(-(hundredths_of_a_unit or 0) * unit // 100), NO_LIMIT) or NO_LIMIT


# --- Stakes that a person really placed: live, at the practice table or in a log


def settle_stakes(
    pricer: RoundPricer, priced: PricedRounds, stakes: Integers, rows: range | None = None
) -> Played:
    """Settle and value stakes, given in hundredths by round and bet, just as they were placed.

    No limit clips them. The account starts at 0, so its bankroll is the profit so far.
    """
    staker = StakerInAdvance(lambda _: stakes, Sizing(as_given=True))
    bettor = Bettor(staker, pricer, Staking(bankroll=0))
    return bettor.play(priced, np.zeros(len(priced), np.int64), rows)


@dataclass(frozen=True)
class Totals:
    """A ledger's entries, summed. Money is in hundredths."""

    bets: int = 0
    wagered: int = 0
    profit: int = 0
    expected_profit: float = 0.0
    not_settled: int = 0  # stakes handed back, because the cards as entered do not decide them

    def after(self, played: Played) -> Self:
        entries = played.entries
        return replace(
            self,
            bets=self.bets + len(entries),
            wagered=self.wagered + exact_sum(entries["stake"]),
            profit=self.profit + exact_sum(entries["profit"]),
            expected_profit=self.expected_profit + float(entries["expected"].sum()),
            not_settled=self.not_settled + int(played.reasons[NOT_SETTLED]),
        )

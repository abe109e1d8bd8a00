"""A bettor: one strategy and its bankroll, playing priced rounds in order."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from advisor.arrays import Integers, Records
from advisor.errors import DataError
from advisor.game import limits, settlement
from advisor.game.money import MAX_STAKE
from advisor.jit import Compiled
from advisor.ledger import kernel, placing, progressions
from advisor.ledger.layout import (
    ACCOUNT,
    ENTRY,
    NO_LIMIT,
    NO_MAIN_BET,
    REASONS,
    ROUND,
    RULES,
    WIN_GOAL,
    KernelInputs,
    KernelOutputs,
    KernelSetup,
)
from advisor.ledger.plain import ROUNDS_WORTH_CONVERTING, run_plainly
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.ledger.progressions import room_needed
from advisor.ledger.staker import RowsToPlay, Sizing, Staker
from advisor.ledger.terms import Staking
from advisor.ledger.valuation import add_values
from advisor.options import WHEN_SHORT

# Its unit of work is one round.
_COMPILED_PLAY = Compiled(
    kernel.play,
    placing,
    limits,
    settlement,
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
        placing.begin_round(self._setup, memory, accounts[0], shoe)
        return placing.mode_of(self._setup.rules[0], accounts[0]), int(memory[0])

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
        inputs = KernelInputs(
            trip=local_trip,
            shoe=priced.shoe,
            number=priced.number,
            ev=priced.ev if self.staker.sizing.main_must_pay else np.zeros((0, bets)),
            decided=np.zeros_like(priced.decided) if rehearsal else priced.decided,
            wanted=self.staker.wanted(priced),
        )
        play: Callable[[int, int, int], int] = _COMPILED_PLAY.timing(
            partial(_play_uncompiled, setup, inputs, out)
        )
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


def _play_uncompiled(
    setup: KernelSetup,
    inputs: KernelInputs,
    out: KernelOutputs,
    start: int,
    stop: int,
    entries: int,
) -> int:
    if stop - start < ROUNDS_WORTH_CONVERTING:
        return kernel.play(setup, inputs, out, start, stop, entries)
    return run_plainly(kernel.play, setup, inputs, out, start, stop, entries)


def _rules(sizing: Sizing, pricer: RoundPricer, staking: Staking) -> Records:
    rules = np.zeros(1, RULES)
    unit = 1 if sizing.gives_money else staking.unit
    rules["progression"], rules["unit"], rules["parts"] = sizing.progression, unit, sizing.parts
    rules["most_units"] = (MAX_STAKE * 100 // unit + 1) * sizing.parts
    rules["main"] = pricer.ids.index(sizing.main) if sizing.main else NO_MAIN_BET
    rules["main_must_pay"], rules["as_given"] = sizing.main_must_pay, sizing.as_given
    rules["when_short"], rules["bankroll"] = WHEN_SHORT.index(staking.when_short), staking.bankroll
    rules["floor"] = staking.bankroll - staking.stop_loss if staking.stop_loss else -NO_LIMIT
    rules["goal"] = staking.bankroll + staking.win_goal if staking.win_goal else NO_LIMIT
    rules["moves_if_refused"] = sizing.moves_if_refused
    rules["wait_for_losses"], rules["restart"] = sizing.shoe.wait_for_losses, sizing.shoe.restart
    rules["shoe_floor"] = -_in_money(sizing.shoe.stop_loss, staking.unit)
    rules["shoe_goal"] = _in_money(sizing.shoe.stop_win, staking.unit)
    return rules


def _in_money(hundredths_of_a_unit: int | None, unit: int) -> int:
    """Convert a stop to money, rounding up so that it is reached only at that many whole units."""
    return -(-hundredths_of_a_unit * unit // 100) if hundredths_of_a_unit else NO_LIMIT

"""The interface between the ledger and a strategy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from advisor.arrays import Integers
from advisor.ledger.layout import IN_MONEY, KernelInputs, KernelOutputs, KernelSetup
from advisor.ledger.priced import PricedRounds


@dataclass(frozen=True)
class ShoeRules:
    """When a strategy bets for real, shoe by shoe. Stops are in hundredths of a unit."""

    wait_for_losses: int = 0
    restart: bool = False  # the progression starts again in each shoe
    stop_win: int | None = None
    stop_loss: int | None = None


@dataclass(frozen=True)
class Sizing:
    """How the ledger turns what a staker wants into stakes."""

    progression: int = IN_MONEY
    numbers: Sequence[int] = ()  # the progression's settings
    main: str | None = None  # the bet to add where the table demands a main bet
    main_must_pay: bool = False  # add it only if the round is then expected to win more
    as_given: bool = False  # the stakes were really placed, so no limit or bankroll stops them
    gives_money: bool = False  # the progression's stakes are money already, not units
    parts: int = 1  # what `wanted` holds for one whole stake
    moves_if_refused: bool = False  # the progression follows the pick, not the stakes placed
    shoe: ShoeRules = ShoeRules()


class RowsToPlay(NamedTuple):
    priced: PricedRounds
    inputs: KernelInputs
    out: KernelOutputs
    rows: range
    advance: Callable[[int, int], int]  # plays from one row up to another; gives the entries so far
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

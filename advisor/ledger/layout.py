"""The arrays that the ledger's loops read and write. Money is in hundredths throughout."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers, Records
from advisor.game import limits as table_limits

# Why a stake was changed or not placed: the table's reasons, and then the bettor's own.
REASONS = (
    *table_limits.LIMIT_REASONS,
    "all_in",
    "progression_reset",
    "not_settled",
    "not_worth_main_bet",
)
ALL_IN, RESET, NOT_SETTLED, NOT_WORTH_MAIN = range(len(table_limits.LIMIT_REASONS), len(REASONS))

# Why a trip stopped.
STOPS = (None, "short", "stop_loss", "win_goal", "last_step")
SHORT, STOP_LOSS, WIN_GOAL, LAST_STEP = 1, 2, 3, 4

# How a strategy plays a round: for real, on paper, or not at all for one of three reasons.
MODES = ("real", "paper", "stop_win", "stop_loss", "last_step")
REAL, PAPER, WON_ENOUGH, LOST_ENOUGH, OUT_OF_STEPS = range(len(MODES))

IN_MONEY = -1  # in place of a progression: `wanted` holds money, not units
NO_MAIN_BET = -1
NO_LIMIT = 2**61

RULES = np.dtype(
    [
        ("progression", "i8"),  # a kind from advisor.ledger.progressions, or IN_MONEY
        ("unit", "i8"),
        ("parts", "i8"),  # `wanted` holds this for one whole stake, so that it can ask for less
        ("most_units", "i8"),  # more than any table takes; keeps units × unit inside 64 bits
        ("main", "i8"),  # the bet to add where the table demands a main bet, or NO_MAIN_BET
        ("main_must_pay", "i8"),  # 1: add it only if the round is then expected to win more
        ("as_given", "i8"),  # 1: the stakes were really placed, so no limit or bankroll stops them
        ("when_short", "i8"),  # an index into WHEN_SHORT
        ("bankroll", "i8"),  # at the start of each trip
        ("floor", "i8"),  # the trip stops once the bankroll is down to this
        ("goal", "i8"),  # or up to this
        ("moves_if_refused", "i8"),  # 1: the progression follows the pick, not the stakes placed
        ("wait_for_losses", "i8"),  # bets are real only after so many losses in a row in the shoe
        ("restart", "i8"),  # 1: the progression starts again in each shoe
        ("shoe_floor", "i8"),  # the rest of a shoe is sat out once its profit is down to this
        ("shoe_goal", "i8"),  # or up to this
    ]
)
ACCOUNT = np.dtype(
    [
        ("bankroll", "i8"),
        ("peak", "i8"),  # the highest that the bankroll has been
        ("max_drawdown", "i8"),
        ("needed", "i8"),  # the least bankroll that pays every stake so far; NO_LIMIT if unknown
        ("units", "i8"),  # the progression's next stake
        ("losing_run", "i8"),
        ("longest_losing_run", "i8"),
        ("rounds", "i8"),  # played so far, with or without a stake
        ("stopped", "i8"),  # an index into STOPS
        ("stopped_in_shoe", "i8"),
        ("stopped_at_round", "i8"),
        ("unpaid", "i8"),  # the stake that could not be paid
        ("shoe", "i8"),  # the shoe being played
        ("bankroll_before_shoe", "i8"),
        ("pick_losses", "i8"),  # the pick's present run in this shoe, on paper and for real
    ]
)
ROUND = np.dtype(
    [
        ("age", "i8"),  # the round's number in its trip, from 1; 0 once the trip has stopped
        ("staked", "i8"),
        ("profit", "i8"),
        ("result", "i8"),  # WON, LOST or PUSHED, for the round's stakes together
        ("bankroll", "i8"),  # after the round
        ("drawdown", "i8"),  # how far that is below the peak
        ("expected", "f8"),  # profit; this and the variance are filled in by `valuation`
        ("variance", "f8"),
    ]
)
ENTRY = np.dtype(
    [
        ("row", "i8"),  # the round
        ("bet", "i8"),  # the bet's column
        ("stake", "i8"),
        ("result", "i8"),  # WON, LOST or PUSHED
        ("profit", "i8"),  # with the commission taken off and the rebate added
        ("commission", "i8"),
        ("rebate", "i8"),
        ("expected", "f8"),  # filled in by `valuation`
    ]
)


class KernelSetup(NamedTuple):
    """The settings that are constant for a whole run."""

    rules: Records  # one row of RULES
    numbers: Integers  # the progression's settings
    limits: Records  # by bet
    lines: Records  # by bet and pay line


class KernelInputs(NamedTuple):
    """The loop's inputs, with one row per round."""

    trip: Integers  # an index into `KernelOutputs.accounts`
    shoe: Integers
    number: Integers  # the round's number in its shoe
    ev: Floats  # by bet; read only under the rule `main_must_pay`
    decided: NDArray[np.int8]  # by bet: the pay line that settles it
    wanted: Integers  # by bet: how many times the progression's stake, or else money


class KernelOutputs(NamedTuple):
    """What the loop writes."""

    accounts: Records  # an ACCOUNT per trip
    rounds: Records  # a ROUND for each row of the inputs
    entries: Records  # an ENTRY per stake
    reasons: Integers  # how often each of REASONS applied
    memory: Integers  # the progression's own
    round_stakes: Integers  # scratch: the current round's stakes, by bet
    round_reasons: Integers  # scratch: its reasons, which count only if those stakes are placed

"""The ledger's loop: place each round's stakes, settle them, and keep the account.

It uses only numbers, arrays and records. Live play runs it uncompiled; long backtests compile it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers, Mask, Record, Records
from advisor.game.cases import UNSETTLED
from advisor.game.stakes import (
    LIMIT_REASONS,
    LOST,
    PUSHED,
    WON,
    apply_limits,
    is_open,
    least_main_stake,
    result_of_line,
    result_of_round,
    settle,
)
from advisor.ledger.progressions import (
    AS_PICKED,
    MOST_UNITS,
    ON_PAPER,
    RIDE,
    SIDE,
    START,
    STEPS,
    STOP,
    next_stake,
    of_step,
)
from advisor.options import WHEN_SHORT

# --- The arrays that the ledger's loops read and write. Money is in hundredths throughout.

# Why a stake was changed or not placed: the table's reasons, and then the bettor's own.
REASONS = (
    *LIMIT_REASONS,
    "all_in",
    "progression_reset",
    "not_settled",
    "not_worth_main_bet",
)
ALL_IN, RESET, NOT_SETTLED, NOT_WORTH_MAIN = range(len(LIMIT_REASONS), len(REASONS))

# Why a trip stopped. All but the last depend on its wins and losses.
STOPS = (None, "short", "stop_loss", "win_goal", "last_step", "rounds")
SHORT, STOP_LOSS, WIN_GOAL, LAST_STEP, OUT_OF_ROUNDS = range(1, len(STOPS))

# How a strategy plays a round: for real, on paper, or not at all for one of four reasons.
MODES = ("real", "paper", "stop_win", "stop_loss", "trailing_stop", "last_step")
REAL, PAPER, WON_ENOUGH, LOST_ENOUGH, FELL_FROM_PEAK, OUT_OF_STEPS = range(len(MODES))

IN_MONEY = -1  # in place of a progression: `wanted` holds money, not units
NO_MAIN_BET = -1
NO_LIMIT = 2**61

RULES = np.dtype(
    [
        ("progression", "i8"),  # a kind from advisor.ledger.progressions, or IN_MONEY
        ("unit", "i8"),
        ("parts", "i8"),  # `wanted` holds this for one whole stake, so that it can ask for less
        ("most_units", "i8"),  # more than any table takes; keeps units × unit inside 64 bits
        ("largest_stake", "i8"),  # the strategy's own limit on each bet
        ("main", "i8"),  # the bet to add where the table demands a main bet, or NO_MAIN_BET
        ("main_must_pay", "i8"),  # 1: add it only if the round is then expected to win more
        ("as_given", "i8"),  # 1: the stakes were really placed, so no limit or bankroll stops them
        ("when_short", "i8"),  # an index into WHEN_SHORT
        ("bankroll", "i8"),  # at the start of each trip
        ("floor", "i8"),  # the trip stops once the bankroll is down to this
        ("goal", "i8"),  # or up to this
        ("trip_rounds", "i8"),  # or after this many rounds
        ("strict_floor", "i8"),  # or before a stake whose loss would leave less than this
        ("moves_if_refused", "i8"),  # 1: the progression follows the pick, not the stakes placed
        ("wait_for_losses", "i8"),  # bets are real only after so many losses in a row in the shoe
        ("wait_for_wins", "i8"),  # or so many wins; 0 for no such wait
        ("restart", "i8"),  # 1: the progression starts again in each shoe
        ("shoe_floor", "i8"),  # the rest of a shoe is sat out once its profit is down to this
        ("shoe_goal", "i8"),  # or up to this
        ("trailing_stop", "i8"),  # or this far below its peak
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
        ("sat_out", "i8"),  # how many of those a stop for the shoe made it sit out
        ("joined", "i8"),  # how many of them were dealt before the bettor sat down
        ("stopped", "i8"),  # an index into STOPS
        ("stopped_in_shoe", "i8"),
        ("stopped_at_round", "i8"),
        ("unpaid", "i8"),  # the stake that could not be paid
        ("shoe", "i8"),  # the shoe being played
        ("bankroll_before_shoe", "i8"),
        ("shoe_peak", "i8"),  # the highest that the bankroll has been in that shoe
        ("pick_run", "i8"),  # its wins in a row in this shoe, on paper too; losses are negative
        ("was_reset", "i8"),  # 1: it was reset to a step on paper, and has paid no stake since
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
        ("expected", "f8"),  # profit; this and the variance are filled in by `add_values`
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
        ("expected", "f8"),  # filled in by `add_values`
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
    joined: Mask  # dealt before the player sat down, and so played on paper
    ev: Floats  # by bet; read only under the rule `main_must_pay`
    decided: NDArray[np.int8]  # by bet: the pay line that settles it
    wanted: Integers  # by bet: how many times the progression's stake, or else money
    # If steps have sides of their own, the loop fills in `wanted` from these two.
    picked: Integers  # as `wanted`, for the steps that have none
    sides: NDArray[np.int8]  # by side and round: the bet's column, or negative for no bet


class KernelOutputs(NamedTuple):
    """What the loop writes."""

    accounts: Records  # an ACCOUNT per trip
    rounds: Records  # a ROUND for each row of the inputs
    entries: Records  # an ENTRY per stake
    reasons: Integers  # how often each of REASONS applied
    memory: Integers  # the progression's own
    round_stakes: Integers  # scratch: the current round's stakes, by bet
    round_reasons: Integers  # scratch: its reasons, which count only if those stakes are placed


# --- Turn the stakes that a strategy wants into those that the table takes

_GIVE_UP, _GO_ALL_IN = WHEN_SHORT.index("stop"), WHEN_SHORT.index("all-in")


def begin_round(setup: KernelSetup, memory: Integers, account: Record, shoe: int) -> None:
    """Reset the account's state at the start of a trip or a shoe. Calling it twice is harmless."""
    is_new_trip = account["rounds"] == 0
    if is_new_trip or shoe != account["shoe"]:
        account["shoe"], account["pick_run"] = shoe, 0
        account["bankroll_before_shoe"] = account["shoe_peak"] = account["bankroll"]
        if is_new_trip or setup.rules[0]["restart"]:
            step_progression(setup, memory, account, START)


def mode_of(rules: Record, account: Record) -> int:
    """How the round that has begun is played, as an index into MODES."""
    shoe_profit = account["bankroll"] - account["bankroll_before_shoe"]
    if shoe_profit >= rules["shoe_goal"]:
        return WON_ENOUGH
    if shoe_profit <= rules["shoe_floor"]:
        return LOST_ENOUGH
    if account["shoe_peak"] - account["bankroll"] >= rules["trailing_stop"]:
        return FELL_FROM_PEAK
    if rules["progression"] == STEPS and account["units"] <= STOP:
        return OUT_OF_STEPS if account["units"] == STOP else PAPER
    losses, wins, run = rules["wait_for_losses"], rules["wait_for_wins"], account["pick_run"]
    return REAL if losses + wins == 0 or 0 < losses <= -run or 0 < wins <= run else PAPER


def _want_side_of_step(setup: KernelSetup, inputs: KernelInputs, step: int, row: int) -> None:
    """Fill in this row of `inputs.wanted`: with the step's own side, or else with the pick."""
    side = of_step(setup.numbers, step, SIDE)
    for bet in range(len(setup.limits)):
        if side == AS_PICKED:
            inputs.wanted[row, bet] = inputs.picked[row, bet]
        else:
            inputs.wanted[row, bet] = setup.rules[0]["parts"] * (inputs.sides[side, row] == bet)


def step_progression(setup: KernelSetup, memory: Integers, account: Record, event: int) -> None:
    kind = setup.rules[0]["progression"]
    if kind != IN_MONEY:
        account["units"] = next_stake(kind, event, account["units"], memory, setup.numbers)


def place(
    setup: KernelSetup, inputs: KernelInputs, out: KernelOutputs, account: Record, row: int
) -> int:
    """Fill in `out.round_stakes` and return their total, or stop the account and return 0."""
    rules, wants_any = setup.rules[0], False
    for bet in range(len(setup.limits)):
        wants_any |= inputs.wanted[row, bet] != 0
    if not wants_any:
        return 0
    # The first attempt ignores the bankroll. If that cannot be paid, `when_short` may allow a
    # second: all-in, or from the start of the progression.
    purse, remedy, unpaid, staked = NO_LIMIT, -1, 0, 0
    for attempt in range(2):
        staked = _best_offer(setup, inputs, out, account, row, purse)
        left = account["bankroll"] - staked
        is_paid = rules["as_given"] or (left >= 0 and (staked > 0 or remedy != ALL_IN))
        is_final = (
            is_paid or attempt == 1 or rules["when_short"] == _GIVE_UP or account["was_reset"]
        )
        if is_final and left < rules["strict_floor"]:
            account["stopped"] = STOP_LOSS
            return 0
        if is_paid:
            break
        account["needed"], unpaid = NO_LIMIT, staked or unpaid
        if is_final:
            account["stopped"], account["unpaid"] = SHORT, unpaid
            return 0
        if rules["when_short"] == _GO_ALL_IN:
            purse, remedy = account["bankroll"], ALL_IN
        else:
            step_progression(setup, out.memory, account, START)
            remedy = RESET
            if len(inputs.sides):
                _want_side_of_step(setup, inputs, 0, row)
    account["was_reset"] = account["units"] == ON_PAPER
    if remedy >= 0:
        out.reasons[remedy] += 1
    for reason in range(len(out.reasons)):
        out.reasons[reason] += out.round_reasons[reason]
    return staked


def _best_offer(
    setup: KernelSetup,
    inputs: KernelInputs,
    out: KernelOutputs,
    account: Record,
    row: int,
    purse: int,
) -> int:
    """Write the stakes with their compulsory main bet, or without those that need it if that is
    worth more. Return their total.
    """
    rules, staked, worth_without = setup.rules[0], 0, 0.0
    # With a choice to make, the tries are: without the main bet, with it, and without it again.
    for attempt in range(0 if rules["main_must_pay"] else 1, 3):
        staked = _offer(setup, inputs, out, account, row, purse, attempt == 1)
        if not rules["main_must_pay"]:
            break
        worth = 0.0
        for bet in range(len(setup.limits)):
            worth += out.round_stakes[bet] * inputs.ev[row, bet]
        if attempt == 0:
            worth_without = worth
        elif attempt == 1 and (worth > worth_without or (staked == 0 and worth_without <= 0)):
            break
    return staked


def _offer(
    setup: KernelSetup,
    inputs: KernelInputs,
    out: KernelOutputs,
    account: Record,
    row: int,
    purse: int,
    with_main: bool,
) -> int:
    """Write the stakes as the table would take them from this purse, and return their total."""
    rules, stakes, number = setup.rules[0], out.round_stakes, inputs.number[row]
    for reason in range(len(out.round_reasons)):
        out.round_reasons[reason] = 0
    main, main_stake, total = rules["main"], 0, 0
    if main != NO_MAIN_BET and setup.limits[main]["side"] and not inputs.wanted[row, main]:
        # The table takes one side only, so a wanted bet on the other side must be the main bet.
        for bet in range(len(stakes)):
            if inputs.wanted[row, bet] and setup.limits[bet]["side"]:
                main = bet
    for bet in range(len(stakes)):
        stake, limit = inputs.wanted[row, bet], setup.limits[bet]
        if stake and rules["progression"] != IN_MONEY:
            units = min(max(account["units"], 0), rules["most_units"])
            stake = min(stake * units, rules["most_units"]) * rules["unit"]
            if rules["parts"] != 1:
                stake //= rules["parts"]
        stake = min(stake, rules["largest_stake"])
        if stake and main != NO_MAIN_BET and is_open(limit["last_round"], number):
            needed = least_main_stake(stake, limit, setup.limits[main])
            if with_main:
                main_stake = max(main_stake, needed)
            elif needed > 0 and inputs.wanted[row, main] == 0:
                stake = 0
                out.round_reasons[NOT_WORTH_MAIN] += 1
        stakes[bet] = stake
        total += stake
    if rules["as_given"]:
        return total
    if main_stake:
        stakes[main] = max(stakes[main], main_stake)
    return apply_limits(stakes, setup.limits, number, purse, out.round_reasons)


# --- Play the rounds


def play(
    setup: KernelSetup,
    inputs: KernelInputs,
    out: KernelOutputs,
    start: int,
    stop: int,
    entries: int,
) -> int:
    """Play these rows. `entries` is how many are written so far; the new number is returned."""
    rules = setup.rules[0]
    for row in range(start, stop):
        account = out.accounts[inputs.trip[row]]
        if account["stopped"]:
            continue
        begin_round(setup, out.memory, account, inputs.shoe[row])
        if len(inputs.sides):
            _want_side_of_step(setup, inputs, out.memory[0], row)
        staked, first_entry = 0, entries
        mode = PAPER if inputs.joined[row] else mode_of(rules, account)
        if mode == REAL:
            staked = place(setup, inputs, out, account, row)
        if not account["stopped"]:
            account["rounds"] += 1
            account["sat_out"] += mode > PAPER
            account["joined"] += inputs.joined[row]
            lost_so_far = rules["bankroll"] - account["bankroll"]
            account["needed"] = max(account["needed"], staked + lost_so_far)
            log = out.rounds[row]
            if staked:
                entries = _settle_round(setup, inputs, out, row, entries)
                _keep_account(account, log)
            log["age"], log["bankroll"] = account["rounds"], account["bankroll"]
            log["drawdown"] = account["peak"] - account["bankroll"]
            _follow_result(setup, inputs, out, account, row, mode, first_entry, entries)
            rounds_seated = account["rounds"] - account["joined"]
            if not rules["floor"] < account["bankroll"] < rules["goal"]:
                account["stopped"] = WIN_GOAL if account["bankroll"] >= rules["goal"] else STOP_LOSS
            elif rounds_seated == rules["trip_rounds"] and not account["stopped"]:
                account["stopped"] = OUT_OF_ROUNDS
        if account["stopped"]:
            account["stopped_in_shoe"] = inputs.shoe[row]
            account["stopped_at_round"] = inputs.number[row]
    return entries


def _follow_result(
    setup: KernelSetup,
    inputs: KernelInputs,
    out: KernelOutputs,
    account: Record,
    row: int,
    mode: int,
    first_entry: int,
    entries: int,
) -> None:
    """Count the pick's run. After a real bet, or a step on paper, move the progression.

    The stakes that were placed in this round are the entries from `first_entry` on.
    """
    rules, result, returned = setup.rules[0], PUSHED, 0
    waits = rules["wait_for_losses"] or rules["wait_for_wins"]
    is_paper_step = account["units"] == ON_PAPER and mode <= PAPER and not inputs.joined[row]
    goes_by_pick = is_paper_step or rules["moves_if_refused"]
    if waits or goes_by_pick:
        result = result_of_pick(setup.lines, inputs.wanted, inputs.decided, row)
    if waits and result != PUSHED:
        run = account["pick_run"]
        account["pick_run"] = max(run, 0) + 1 if result == WON else min(run, 0) - 1
    if not (mode == REAL or is_paper_step) or rules["progression"] == IN_MONEY:
        return
    if not goes_by_pick:
        result, returned = _result_as_placed(inputs, out, row, first_entry, entries)
    if result == PUSHED:
        return
    step_progression(setup, out.memory, account, result)
    if rules["progression"] != STEPS:
        return
    if account["units"] == RIDE:
        parts_picked = 0
        for bet in range(len(setup.limits)):
            parts_picked += inputs.wanted[row, bet]
        account["units"] = min(max(returned * rules["parts"] // parts_picked, 1), MOST_UNITS)
    elif account["units"] == STOP and not rules["restart"]:
        account["stopped"] = LAST_STEP


def result_of_pick(lines: Records, wanted: Integers, decided: NDArray[np.int8], row: int) -> int:
    """The combined result of the bets wanted in this row, whether or not they were placed."""
    wins, losses, net = 0, 0, 0.0
    for bet in range(len(lines)):
        if wanted[row, bet] and decided[row, bet] != UNSETTLED:
            line = lines[bet, decided[row, bet]]
            wins += result_of_line(line) == WON
            losses += result_of_line(line) == LOST
            net += wanted[row, bet] * line["pays"] / line["pays_per"]
    return result_of_round(wins, losses, net)


def _result_as_placed(
    inputs: KernelInputs, out: KernelOutputs, row: int, first_entry: int, entries: int
) -> tuple[int, int]:
    """The result of the pick's own stakes, and the money that came back from them.

    A main bet that was added only because the table demands one is no part of the pick.
    """
    wins, losses, staked, net = 0, 0, 0, 0
    for at in range(first_entry, entries):
        entry = out.entries[at]
        if inputs.wanted[row, entry["bet"]]:
            wins += entry["result"] == WON
            losses += entry["result"] == LOST
            staked += entry["stake"]
            net += entry["profit"] - entry["rebate"]
    return result_of_round(wins, losses, net), min(staked + net, MOST_UNITS)


def _settle_round(
    setup: KernelSetup, inputs: KernelInputs, out: KernelOutputs, row: int, entries: int
) -> int:
    log, wins, losses, before_rebate = out.rounds[row], 0, 0, 0
    for bet in range(len(setup.limits)):
        stake, decided = out.round_stakes[bet], inputs.decided[row, bet]
        if stake == 0:
            continue
        if decided == UNSETTLED:
            out.reasons[NOT_SETTLED] += 1
            continue
        entry, line = out.entries[entries], setup.lines[bet, decided]
        entries += 1
        profit, commission, rebate = settle(stake, line)
        result = result_of_line(line)
        entry["row"], entry["bet"], entry["stake"], entry["result"] = row, bet, stake, result
        entry["profit"], entry["commission"], entry["rebate"] = profit, commission, rebate
        entry["expected"] = 0.0
        log["staked"] += stake
        log["profit"] += profit
        wins += result == WON
        losses += result == LOST
        before_rebate += profit - rebate
    log["result"] = result_of_round(wins, losses, before_rebate)
    return entries


def _keep_account(account: Record, log: Record) -> None:
    account["bankroll"] += log["profit"]
    account["peak"] = max(account["peak"], account["bankroll"])
    account["shoe_peak"] = max(account["shoe_peak"], account["bankroll"])
    account["max_drawdown"] = max(account["max_drawdown"], account["peak"] - account["bankroll"])
    if log["result"] == WON:
        account["losing_run"] = 0
    elif log["result"] == LOST:
        account["losing_run"] += 1
        account["longest_losing_run"] = max(account["longest_losing_run"], account["losing_run"])

"""The ledger's loop: place each round's stakes, settle them, and keep the account.

It uses only numbers, arrays and records. Live play runs it uncompiled; long backtests compile it.
"""

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers, Record, Records
from advisor.game.cases import UNSETTLED
from advisor.game.settlement import LOST, PUSHED, WON, result_of_line, result_of_round, settle
from advisor.ledger.layout import (
    IN_MONEY,
    LAST_STEP,
    NOT_SETTLED,
    REAL,
    STOP_LOSS,
    WIN_GOAL,
    KernelInputs,
    KernelOutputs,
    KernelSetup,
)
from advisor.ledger.placing import begin_round, mode_of, place, step_progression
from advisor.ledger.progressions import MOST_UNITS, RIDE, STEPS, STOP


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
        staked, first_entry = 0, entries
        is_real = mode_of(rules, account) == REAL
        if is_real:
            staked = place(setup, inputs, out, account, row)
        if not account["stopped"]:
            account["rounds"] += 1
            lost_so_far = rules["bankroll"] - account["bankroll"]
            account["needed"] = max(account["needed"], staked + lost_so_far)
            log = out.rounds[row]
            if staked:
                entries = _settle_round(setup, inputs, out, row, entries)
                _keep_account(account, log)
            log["age"], log["bankroll"] = account["rounds"], account["bankroll"]
            log["drawdown"] = account["peak"] - account["bankroll"]
            _follow_result(setup, inputs, out, account, row, is_real, first_entry, entries)
            if not rules["floor"] < account["bankroll"] < rules["goal"]:
                account["stopped"] = WIN_GOAL if account["bankroll"] >= rules["goal"] else STOP_LOSS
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
    is_real: bool,
    first_entry: int,
    entries: int,
) -> None:
    """Count the pick's losses and, after a round played for real, move the progression.

    The stakes that were placed in this round are the entries from `first_entry` on.
    """
    rules, result, returned = setup.rules[0], PUSHED, 0
    if rules["wait_for_losses"] or rules["moves_if_refused"]:
        result = result_of_pick(setup.lines, inputs.wanted, inputs.decided, row)
    if rules["wait_for_losses"] and result != PUSHED:
        account["pick_losses"] = account["pick_losses"] + 1 if result == LOST else 0
    if not is_real or rules["progression"] == IN_MONEY:
        return
    if not rules["moves_if_refused"]:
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
    account["max_drawdown"] = max(account["max_drawdown"], account["peak"] - account["bankroll"])
    if log["result"] == WON:
        account["losing_run"] = 0
    elif log["result"] == LOST:
        account["losing_run"] += 1
        account["longest_losing_run"] = max(account["longest_losing_run"], account["losing_run"])

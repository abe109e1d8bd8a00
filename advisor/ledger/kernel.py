"""The ledger's loop: place each round's stakes, settle them, and keep the account.

It uses numbers, arrays and records only. Live play runs it as it stands; long backtests compile it.
"""

from advisor.game.cases import UNSETTLED
from advisor.game.settlement import Record, result_of_line, result_of_round, settle
from advisor.ledger.layout import (
    IN_MONEY,
    NOT_SETTLED,
    STOP_LOSS,
    WIN_GOAL,
    KernelInputs,
    KernelOutputs,
    KernelSetup,
)
from advisor.ledger.placing import place, step_progression
from strategies.progressions import LOST, PUSHED, START, WON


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
        if account["rounds"] == 0:
            step_progression(setup, out, account, START)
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
            _follow_result(setup, inputs, out, account, row)
            if not rules["floor"] < account["bankroll"] < rules["goal"]:
                account["stopped"] = WIN_GOAL if account["bankroll"] >= rules["goal"] else STOP_LOSS
        if account["stopped"]:
            account["stopped_in_shoe"] = inputs.shoe[row]
            account["stopped_at_round"] = inputs.number[row]
    return entries


def _follow_result(
    setup: KernelSetup, inputs: KernelInputs, out: KernelOutputs, account: Record, row: int
) -> None:
    """A progression goes by whether its pick won, whatever the table made of the stake."""
    if setup.rules[0]["progression"] == IN_MONEY:
        return
    wins, losses, net = 0, 0, 0.0
    for bet in range(len(setup.limits)):
        if inputs.wanted[row, bet] and inputs.decided[row, bet] != UNSETTLED:
            line = setup.lines[bet, inputs.decided[row, bet]]
            wins += result_of_line(line) == WON
            losses += result_of_line(line) == LOST
            net += inputs.wanted[row, bet] * line["pays"] / line["pays_per"]
    result = result_of_round(wins, losses, net)
    if result != PUSHED:
        step_progression(setup, out, account, result)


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

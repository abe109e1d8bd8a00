"""Turn the stakes that a strategy wants into those that the table takes."""

from advisor.arrays import Integers, Record
from advisor.game.limits import apply_limits, is_open, least_main_stake
from advisor.ledger.layout import (
    ALL_IN,
    IN_MONEY,
    LOST_ENOUGH,
    NO_LIMIT,
    NO_MAIN_BET,
    NOT_WORTH_MAIN,
    OUT_OF_STEPS,
    PAPER,
    REAL,
    RESET,
    SHORT,
    WON_ENOUGH,
    KernelInputs,
    KernelOutputs,
    KernelSetup,
)
from advisor.ledger.progressions import START, STEPS, STOP, next_stake
from advisor.options import WHEN_SHORT

_GO_ALL_IN, _GO_BACK = WHEN_SHORT.index("all-in"), WHEN_SHORT.index("reset")


def begin_round(setup: KernelSetup, memory: Integers, account: Record, shoe: int) -> None:
    """Reset the account's state at the start of a trip or a shoe. Calling it twice is harmless."""
    is_new_trip = account["rounds"] == 0
    if is_new_trip or shoe != account["shoe"]:
        account["shoe"], account["bankroll_before_shoe"] = shoe, account["bankroll"]
        account["pick_losses"] = 0
        if is_new_trip or setup.rules[0]["restart"]:
            step_progression(setup, memory, account, START)


def mode_of(rules: Record, account: Record) -> int:
    """How the round that has begun is played, as an index into MODES."""
    shoe_profit = account["bankroll"] - account["bankroll_before_shoe"]
    if shoe_profit >= rules["shoe_goal"]:
        return WON_ENOUGH
    if shoe_profit <= rules["shoe_floor"]:
        return LOST_ENOUGH
    if rules["progression"] == STEPS and account["units"] == STOP:
        return OUT_OF_STEPS
    return PAPER if account["pick_losses"] < rules["wait_for_losses"] else REAL


def step_progression(setup: KernelSetup, memory: Integers, account: Record, event: int) -> None:
    kind = setup.rules[0]["progression"]
    if kind != IN_MONEY:
        account["units"] = next_stake(kind, event, account["units"], memory, setup.numbers)


def place(
    setup: KernelSetup, inputs: KernelInputs, out: KernelOutputs, account: Record, row: int
) -> int:
    """Fill in `out.round_stakes` and return their total. If it cannot be paid, stop the account."""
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
        if rules["as_given"] or (staked <= account["bankroll"] and (staked or remedy != ALL_IN)):
            break
        account["needed"], unpaid = NO_LIMIT, staked or unpaid
        if attempt == 0 and rules["when_short"] == _GO_ALL_IN:
            purse, remedy = account["bankroll"], ALL_IN
        elif attempt == 0 and rules["when_short"] == _GO_BACK:
            step_progression(setup, out.memory, account, START)
            remedy = RESET
        else:
            account["stopped"], account["unpaid"] = SHORT, unpaid
            return 0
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
    for bet in range(len(stakes)):
        stake, limit = inputs.wanted[row, bet], setup.limits[bet]
        if stake and rules["progression"] != IN_MONEY:
            units = min(account["units"], rules["most_units"])
            stake = min(stake * units, rules["most_units"]) * rules["unit"]
            if rules["parts"] != 1:
                stake //= rules["parts"]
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

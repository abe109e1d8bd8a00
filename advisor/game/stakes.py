"""What a stake wins, and which stakes a table takes. Money is in hundredths.

`settle` and `apply_limits` use only numpy records, so that backtests can compile them.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from advisor.arrays import Integers, Record, Records
from advisor.game.money import format_amount, format_percent
from advisor.game.rules import WINNER_OF_OUTCOME, WINNERS
from advisor.game.table import Bet, Table, limits_text

# --- What a stake wins

WON, PUSHED, LOST = 1, 0, -1
# The name of each result. WON is 1, PUSHED 0 and LOST -1, so a result indexes this tuple.
RESULTS = ("pushed", "won", "lost")


def _record_of_integers(*names: str) -> np.dtype[np.void]:
    return np.dtype([(name, np.int64) for name in names])


# A field that ends in `_per` is the denominator of the one before it.
LINE = _record_of_integers(
    "pays",
    "pays_per",
    "commission",
    "commission_per",
    "commission_minimum",
    "commission_step",
    "commission_bias",
    "rebate",
    "rebate_per",
)


def line_records(table: Table, bets: Sequence[Bet]) -> Records:
    """The terms of each line of each bet, as `settle` takes them."""
    records = np.ones((len(bets), max((len(bet.payouts) for bet in bets), default=1)), LINE)
    terms = table.commission
    for row, bet in enumerate(bets):
        for column, pays in enumerate(bet.payouts):
            rate = table.commission_rate(bet, pays)
            per_step = rate.denominator * terms.round_to
            bias = {"down": 0, "nearest": per_step // 2, "up": per_step - 1}[terms.rounding]
            records[row, column] = (
                *pays.as_integer_ratio(),
                *rate.as_integer_ratio(),
                terms.minimum,
                terms.round_to,
                bias,
                *table.rebate.rate_for(pays).as_integer_ratio(),
            )
    return records


def settle(stake: int, line: Record) -> tuple[int, int, int]:
    """Profit, and the commission and rebate that it includes."""
    winnings = stake * line["pays"]
    if line["pays_per"] != 1:
        winnings //= line["pays_per"]
    commission = 0
    if line["commission"]:
        # Divide before multiplying, so that no product overflows 64 bits.
        per_step = line["commission_per"] * line["commission_step"]
        steps = winnings // per_step * line["commission"]
        steps += (winnings % per_step * line["commission"] + line["commission_bias"]) // per_step
        commission = min(max(steps * line["commission_step"], line["commission_minimum"]), winnings)
    rebate = stake * line["rebate"] // line["rebate_per"] if line["rebate"] else 0
    return winnings - commission + rebate, commission, rebate


def result_of_line(line: Record) -> int:
    """WON, LOST or PUSHED, by the pay line alone: commission and rebate do not count."""
    return WON if line["pays"] > 0 else LOST if line["pays"] < 0 else PUSHED


def result_of_round(wins: int, losses: int, net: float) -> int:
    """The result of several stakes. With both wins and losses, the net before rebates decides."""
    lead = net if wins and losses else wins - losses
    return WON if lead > 0 else LOST if lead < 0 else PUSHED


def exact_sum(money: Integers) -> int:
    """The exact sum, even where it would overflow 64 bits."""
    if not len(money) or max(int(money.max()), -int(money.min())) * len(money) < 2**63:
        return int(money.sum())
    return sum(money.tolist())


def profits(table: Table, bet: Bet, stake: int) -> list[int]:
    """What this stake makes on each of `bet.payouts`."""
    return [int(settle(stake, line)[0]) for line in line_records(table, [bet])[0]]


# --- Which stakes a table takes: limits, chips and house conditions

# Why a stake was cut or not placed.
LIMIT_REASONS = (
    "capped_at_maximum",
    "rounded_to_step",
    "capped_at_share_of_main",
    "capped_at_table_maximum",
    "below_minimum",
    "below_table_minimum",
    "no_main_bet",
    "closed",
    "both_sides",
)
MAXIMUM, STEP, SHARE, TABLE_MAXIMUM, MINIMUM, TABLE_MINIMUM, NO_MAIN, CLOSED, BOTH_SIDES = range(
    len(LIMIT_REASONS)
)

LIMIT = _record_of_integers(
    "lines",
    "minimum",
    "maximum",
    "is_main",
    "side",  # 0 unless the table takes one side only; a bet then excludes the other sign
    "needs_main",
    "share",
    "share_per",
    "last_round",
    "step",
    "table_minimum",
    "table_maximum",
)


def side_backed(bet: Bet) -> int:
    """1 for a main bet that only Banker's win can win, -1 for one on Player, and otherwise 0."""
    winning = (line.when.met_by_outcomes() for line in bet.lines if bet.is_main and line.pays > 0)
    winners = {WINNERS[winner] for met in winning for winner in WINNER_OF_OUTCOME[met]}
    return (winners == {"banker"}) - (winners == {"player"})


def limit_records(table: Table, bets: Sequence[Bet]) -> Records:
    """The limits of each bet, as `apply_limits` takes them."""
    return np.array(
        [
            (
                len(bet.payouts),
                bet.minimum,
                bet.maximum,
                bet.is_main,
                0 if table.both_sides else side_backed(bet),
                bet.needs_main_bet,
                *(bet.max_share_of_main or Fraction(0)).as_integer_ratio(),
                bet.last_round,
                table.step,
                table.minimum,
                table.maximum,
            )
            for bet in bets
        ],
        LIMIT,
    )


def is_open(last_round: Any, number: Any) -> Any:
    """Whether a bet can be placed in round `number`. Either argument may be an array."""
    return number <= last_round


def least_main_stake(side_stake: int, side: Record, main: Record) -> int:
    """The smallest main bet that the table requires with this side bet; 0 if it requires none.

    `side` and `main` are the two bets' rows of `limit_records`.
    """
    if not side["needs_main"]:
        return 0
    step = main["step"]
    taken = min(side_stake, side["maximum"]) // step * step
    least = max(main["minimum"], main["table_minimum"] - taken)
    if side["share"]:
        least = max(least, -(-taken * side["share_per"] // side["share"]))
    return round_up_to_step(least, step)


def _cap(stake: int, most: int, reason: int, reasons: Integers) -> int:
    if stake <= most:
        return stake
    reasons[reason] += 1
    return most


def apply_limits(
    stakes: Integers, limits: Records, number: int, purse: int, reasons: Integers
) -> int:
    """Reduce `stakes` in place to fit the limits in round `number` and the money in `purse`. Return
    their total.

    Each reduction is counted in `reasons`, unless it was for lack of money. Main bets go first,
    and where only one side may be bet, the first that is placed stands.
    """
    staked = main = side = 0
    for wanted_main in (1, 0):
        for bet in range(len(stakes)):
            stake, limit = stakes[bet], limits[bet]
            if stake == 0 or limit["is_main"] != wanted_main:
                continue
            stakes[bet] = 0
            if not is_open(limit["last_round"], number):
                reasons[CLOSED] += 1
                continue
            if limit["needs_main"] and main == 0:
                reasons[NO_MAIN] += 1
                continue
            if limit["side"] * side < 0:
                reasons[BOTH_SIDES] += 1
                continue
            stake = _cap(stake, limit["maximum"], MAXIMUM, reasons)
            if limit["share"]:
                stake = _cap(stake, main * limit["share"] // limit["share_per"], SHARE, reasons)
            stake = _cap(stake, limit["table_maximum"] - staked, TABLE_MAXIMUM, reasons)
            stake = min(stake, purse - staked)
            if limit["step"] > 1:
                stake = _cap(stake, stake - stake % limit["step"], STEP, reasons)
            if stake < limit["minimum"]:
                reasons[MINIMUM] += 1
                continue
            stakes[bet] = stake
            staked += stake
            main += stake * wanted_main
            side += limit["side"]
    if 0 < staked < limits[0]["table_minimum"]:
        for bet in range(len(stakes)):
            if stakes[bet]:
                reasons[TABLE_MINIMUM] += 1
                stakes[bet] = 0
        return 0
    return staked


def refusal(table: Table, stakes: Mapping[str, int], number: int) -> str | None:
    """The reason why the table refuses these stakes in round `number`, or None if it takes them."""
    bets = [table.bet(bet_id) for bet_id in stakes]
    wanted = np.array(list(stakes.values()), np.int64)
    placed, reasons = wanted.copy(), np.zeros(len(LIMIT_REASONS), np.int64)
    apply_limits(placed, limit_records(table, bets), number, table.maximum, reasons)
    if not reasons.any():
        return None
    cut = [bet for bet, changed in zip(bets, placed != wanted, strict=True) if changed]
    bet = min(cut, key=lambda bet: not bet.is_main)
    stake, share = stakes[bet.id], bet.max_share_of_main
    if reasons[CLOSED] and not is_open(bet.last_round, number):
        return f"{bet.name} closes after round {bet.closes_after_round}."
    if not bet.minimum <= stake <= bet.maximum:
        return f"{bet.name} takes {limits_text(bet)}."
    if reasons[BOTH_SIDES]:
        return "The table takes Banker or Player, but not both."
    if reasons[NO_MAIN] and bet.needs_main_bet:
        return f"{bet.name} needs a main bet beside it."
    if reasons[SHARE] and share:
        return f"{bet.name} takes at most {format_percent(share)} of the main bet."
    if stake % table.step:
        return f"Stakes go in steps of {format_amount(table.step)}."
    return f"The table takes {limits_text(table)} in all."


def round_up_to_step(amount: int, step: int) -> int:
    return int(-(-amount // step) * step)


def least_stake(table: Table, bet: Bet, *, alone: bool) -> int:
    """The smallest stake on a bet. Placed `alone`, it must also meet the table's minimum."""
    return round_up_to_step(max(bet.minimum, table.minimum if alone else 0), table.step)

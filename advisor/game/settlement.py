"""What a stake wins, in exact hundredths.

`settle` uses only numpy records, so that backtests can compile the same function.
"""

from collections.abc import Sequence

import numpy as np

from advisor.arrays import Integers, Record, Records
from advisor.game.bets import Bet
from advisor.game.table import Table

WON, PUSHED, LOST = 1, 0, -1
# The name of each result. WON is 1, PUSHED 0 and LOST -1, so a result indexes this tuple.
RESULTS = ("pushed", "won", "lost")

LINE = np.dtype(
    [
        (name, np.int64)
        for name in (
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
    ]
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

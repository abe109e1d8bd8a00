"""What placed stakes were worth: the expected profit of each, and the variance of each round."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game import settlement
from advisor.game.settlement import Integers, Records, settle
from advisor.jit import Compiled
from advisor.ledger.priced import PricedRounds, RoundPricer


class PayTables(NamedTuple):
    """How each bet ends in each case. A family's cases stand side by side."""

    limits: Records  # by bet, for its number of lines
    lines: Records  # by bet and pay line
    family_of: Integers  # by bet
    family_starts: Integers  # each family's first case, and last the number of cases
    case_lines: Integers  # by bet and case


def add_values(pricer: RoundPricer, priced: PricedRounds, entries: Records, log: Records) -> None:
    """Fill in `expected` in the entries, and `expected` and `variance` in their rounds."""
    tables = (
        pricer.limits,
        pricer.lines,
        pricer.family_of,
        pricer.family_starts,
        pricer.case_lines,
    )
    by_line = np.zeros(pricer.lines.shape, np.int64)
    last_stake, by_case = np.zeros(len(by_line), np.int64), np.zeros(priced.chances.shape[1])
    value = _COMPILED_VALUE if pricer.compiled else _value
    value(PayTables(*tables), priced.chances, entries, log, by_line, last_stake, by_case)


def _value(
    tables: PayTables,
    chances: NDArray[np.float64],
    entries: Records,
    log: Records,
    by_line: Integers,
    last_stake: Integers,
    by_case: NDArray[np.float64],
) -> None:
    """`by_line` keeps what each bet's `last_stake` makes, and `by_case` what the round's do."""
    for at in range(len(entries)):
        entry = entries[at]
        row, bet, stake = entry["row"], entry["bet"], entry["stake"]
        if stake != last_stake[bet]:
            last_stake[bet] = stake
            for line in range(tables.limits[bet]["lines"]):
                by_line[bet, line] = settle(stake, tables.lines[bet, line])[0]
        expected, family = 0.0, tables.family_of[bet]
        for case in range(tables.family_starts[family], tables.family_starts[family + 1]):
            profit = by_line[bet, tables.case_lines[bet, case]]
            by_case[case] += profit
            expected += chances[row, case] * profit
        entry["expected"] = expected
        log[row]["expected"] += expected
        if at + 1 < len(entries) and entries[at + 1]["row"] == row:
            continue
        # The variance is exact within each family, and the families are taken as independent.
        for family in range(len(tables.family_starts) - 1):
            mean = square = 0.0
            for case in range(tables.family_starts[family], tables.family_starts[family + 1]):
                weighted = chances[row, case] * by_case[case]
                mean += weighted
                square += weighted * by_case[case]
                by_case[case] = 0
            log[row]["variance"] += max(square - mean * mean, 0.0)


_COMPILED_VALUE = Compiled(_value, settlement, allocates=False)

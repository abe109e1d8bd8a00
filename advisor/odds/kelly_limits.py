"""A table's limits as linear constraints on shares of the wealth."""

from advisor.arrays import Floats, Integers, Mask, Records
from advisor.game.limits import round_up_to_step
from advisor.odds.kelly_solver import Limits
from advisor.odds.vectors import dot, fill

# The status of each bet in a branch of the search.
DROPPED, OPTIONAL, FORCED = 0, 1, 2

_TABLE_MAXIMUM, _TABLE_MINIMUM, _FIRST_SHARE = 0, 1, 2  # rows


def write_limits(
    terms: Records, bets: Integers, branch: Integers, active: Mask, wealth: float, limits: Limits
) -> int:
    """Fill in `limits`, fixing bets that are not `active` at zero, and return the number of rows.

    The rows are the table's maximum and minimum, and one for each bet that is capped at a share of
    the main bets.
    """
    rows = _FIRST_SHARE
    limits.room[_TABLE_MAXIMUM] = min(terms[0]["table_maximum"] / wealth, 1.0)
    limits.room[_TABLE_MINIMUM] = -terms[0]["table_minimum"] / wealth
    fill(limits.rows[_TABLE_MAXIMUM], 1.0)
    fill(limits.rows[_TABLE_MINIMUM], -1.0)
    for place in range(len(bets)):
        own, is_active = terms[bets[place]], active[bets[place]]
        least = (
            round_up_to_step(own["minimum"], own["step"]) / wealth
            if branch[bets[place]] == FORCED
            else 0.0
        )
        limits.least[place] = least
        limits.most[place] = max(min(own["maximum"] / wealth, 1.0), least) if is_active else 0.0
        if is_active and own["share"]:
            for other in range(len(bets)):
                is_main = terms[bets[other]]["is_main"]
                limits.rows[rows, other] = -own["share"] / own["share_per"] if is_main else 0.0
            limits.rows[rows, place], limits.room[rows] = 1.0, 0.0
            rows += 1
    return rows


def start_within(terms: Records, bets: Integers, limits: Limits, rows: int, stakes: Floats) -> bool:
    """Write a small feasible starting point to `stakes`. Return False if there is none."""
    size, mains = len(bets), 0.0
    for place in range(size):
        stakes[place] = limits.least[place]
    for wanted_main in (1, 0):
        for place in range(size):
            own = terms[bets[place]]
            if own["is_main"] != wanted_main:
                continue
            # Raising a main bet can satisfy any row but the maximum; a side bet, only the minimum.
            lacking, most = 0.0, limits.most[place]
            for row in range(_TABLE_MINIMUM, rows if wanted_main else _FIRST_SHARE):
                over = dot(stakes, limits.rows[row, :size]) - limits.room[row]
                lacking = max(lacking, over / -limits.rows[row, place])
            if own["share"]:
                most = min(most, mains * own["share"] / own["share_per"])
            stakes[place] = max(min(stakes[place] + lacking, most), stakes[place])
            mains += stakes[place] if wanted_main else 0.0
    for row in range(rows):
        over = dot(stakes, limits.rows[row, :size]) - limits.room[row]
        if over > 1e-12 * limits.room[_TABLE_MAXIMUM]:
            return False
    return True

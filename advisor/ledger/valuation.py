"""What placed stakes were worth: the expected profit of each, and the variance of each round.

Chances are worked out only for the rounds that hold a stake, and jointly only where a round's
stakes call for it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game import settlement
from advisor.game.cases import Floats, Lines
from advisor.game.settlement import Integers, Records, settle
from advisor.jit import Compiled, in_numpy
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.odds.groups import BetGroup

_LEFT_OUT = -1


class _Valuing(NamedTuple):
    """The stakes on one group of bets, in some rounds."""

    limits: Records  # by bet, for its number of lines
    lines: Records  # by bet and pay line
    place_of_bet: Integers  # its place in the group, or _LEFT_OUT
    place_of_row: Integers  # by round: its place among the chances, or _LEFT_OUT
    case_lines: Lines  # by place of bet and case
    chances: Floats  # by case and place of round
    last_stake: Integers  # scratch: by bet, the stake that `by_line` was worked out for
    by_line: Floats  # scratch: by bet and line, what that stake makes
    by_case: Floats  # scratch: what the round's stakes make together


def add_values(pricer: RoundPricer, priced: PricedRounds, entries: Records, log: Records) -> None:
    """Fill in `expected` in the entries, and `expected` and `variance` in their rounds."""
    if not len(entries):
        return
    for group, place_of_row, chances in _chances_needed(pricer, priced, entries):
        place_of_bet = np.full(len(pricer.bets), _LEFT_OUT)
        place_of_bet[group.columns] = np.arange(len(group.columns))
        valuing = _Valuing(
            pricer.limits,
            pricer.lines,
            place_of_bet,
            place_of_row,
            np.require(group.cases.lines.T, requirements=["C", "W"]),
            np.require(chances.T, requirements=["C", "W"]),
            np.zeros(len(pricer.bets), np.int64),
            np.zeros(pricer.lines.shape),
            np.zeros(chances.shape[1]),
        )
        if pricer.compiled:
            _COMPILED_VALUE.bind(valuing, entries, log)()
        else:
            _value(valuing, entries, log)


def _chances_needed(
    pricer: RoundPricer, priced: PricedRounds, entries: Records
) -> Iterator[tuple[BetGroup, Integers, Floats]]:
    """Groups whose chances value the stakes, each with `place_of_row` and those chances."""
    for joint, parts in pricer.pricer.divided(priced.states):
        if len(parts) == 1 and (kept := priced.chances.get(tuple(joint.columns))) is not None:
            yield parts[0], np.arange(len(priced)), kept
            continue
        staked = [_rounds_staked(part, pricer, len(priced), entries) for part in parts]
        mixed = np.sum(staked, axis=0) > 1
        for group, wanted in ((joint, mixed), *zip(parts, staked & ~mixed, strict=True)):
            if not wanted.any():
                continue
            if (kept := priced.chances.get(tuple(group.columns))) is not None:
                yield group, np.where(wanted, np.arange(len(priced)), _LEFT_OUT), kept
                continue
            rows = np.flatnonzero(wanted)
            for piece in group.pieces(len(rows)):
                place_of_row = np.full(len(priced), _LEFT_OUT)
                place_of_row[rows[piece]] = np.arange(len(rows[piece]))
                yield group, place_of_row, group.chances(priced.states[rows[piece]])


def _rounds_staked(
    group: BetGroup, pricer: RoundPricer, rounds: int, entries: Records
) -> NDArray[np.bool_]:
    in_group, staked = np.zeros(len(pricer.bets), dtype=bool), np.zeros(rounds, dtype=bool)
    in_group[group.columns] = True
    staked[entries["row"][in_group[entries["bet"]]]] = True
    return staked


def _value(valuing: _Valuing, entries: Records, log: Records) -> None:
    """The variance is exact within a group. Those of different groups add, as if independent."""
    mean, any_stake = 0.0, False
    for at in range(len(entries)):
        entry = entries[at]
        row, bet, stake = entry["row"], entry["bet"], entry["stake"]
        if valuing.place_of_row[row] == _LEFT_OUT:
            continue
        chances = valuing.chances[:, valuing.place_of_row[row]]
        if valuing.place_of_bet[bet] != _LEFT_OUT:
            if stake != valuing.last_stake[bet]:
                valuing.last_stake[bet] = stake
                for line in range(valuing.limits[bet]["lines"]):
                    valuing.by_line[bet, line] = settle(stake, valuing.lines[bet, line])[0]
            lines = valuing.case_lines[valuing.place_of_bet[bet]]
            entry["expected"] = _add_stake(chances, valuing.by_line[bet], lines, valuing.by_case)
            mean, any_stake = mean + entry["expected"], True
        if any_stake and (at + 1 == len(entries) or entries[at + 1]["row"] != row):
            log[row]["expected"] += mean
            log[row]["variance"] += max(_take_square(chances, valuing.by_case) - mean * mean, 0.0)
            mean, any_stake = 0.0, False


def _add_stake_at_once(chances: Floats, by_line: Floats, lines: Lines, by_case: Floats) -> float:
    profits = by_line.take(lines)
    by_case += profits
    return float(chances.dot(profits))


@in_numpy(_add_stake_at_once)
def _add_stake(chances: Floats, by_line: Floats, lines: Lines, by_case: Floats) -> float:
    """Add what a stake makes in each case to `by_case`, and give its expected profit."""
    expected = 0.0
    for case in range(len(by_case)):
        profit = by_line[np.uint8(lines[case])]
        by_case[case] += profit
        expected += chances[case] * profit
    return expected


def _take_square_at_once(chances: Floats, by_case: Floats) -> float:
    square = float(chances.dot(by_case * by_case))
    by_case.fill(0)
    return square


@in_numpy(_take_square_at_once)
def _take_square(chances: Floats, by_case: Floats) -> float:
    """The mean square of `by_case`, which is then cleared for the next round."""
    square = 0.0
    for case in range(len(by_case)):
        square += chances[case] * by_case[case] ** 2
        by_case[case] = 0
    return square


_COMPILED_VALUE = Compiled(_value, settlement, allocates=False)

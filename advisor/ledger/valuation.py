"""Value placed stakes: the expected profit of each, and the variance of each round.

Chances are computed only for the rounds that hold a stake, and jointly only where a round's stakes
call for it.
"""

from collections.abc import Iterator
from functools import reduce
from typing import NamedTuple

import numpy as np

from advisor.arrays import Floats, Integers, Mask, Records
from advisor.game import settlement
from advisor.game.cases import Lines
from advisor.game.settlement import settle
from advisor.jit import Compiled
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.odds.groups import BetGroup

_LEFT_OUT = -1


class _ValuationInputs(NamedTuple):
    """The stakes on one group of bets, in some rounds."""

    limits: Records  # by bet, for its number of lines
    lines: Records  # by bet and pay line
    place_of_bet: Integers  # its index in the group, or _LEFT_OUT
    place_of_row: Integers  # by round: its index among the chances, or _LEFT_OUT
    case_lines: Lines  # by index of bet and case
    chances: Floats  # by case and place of round
    last_stake: Integers  # scratch: by bet, the stake that `by_line` was computed for
    by_line: Floats  # scratch: by bet and line, what that stake makes
    by_case: Floats  # scratch: what the round's stakes make together


def add_values(pricer: RoundPricer, priced: PricedRounds, entries: Records, log: Records) -> None:
    """Fill in `expected` in the entries, and `expected` and `variance` in their rounds."""
    if not len(entries):
        return
    for group, place_of_row, chances in _chances_needed(pricer, priced, entries):
        place_of_bet = np.full(len(pricer.bets), _LEFT_OUT)
        place_of_bet[group.columns] = np.arange(len(group.columns))
        inputs = _ValuationInputs(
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
        if _COMPILED_VALUE.repays(pricer.job_rounds * len(group.cases.lines)):
            _COMPILED_VALUE.bind(inputs, entries, log)()
        else:
            _COMPILED_VALUE.timing(_value_in_numpy)(inputs, entries, log)


def _chances_needed(
    pricer: RoundPricer, priced: PricedRounds, entries: Records
) -> Iterator[tuple[BetGroup, Integers, Floats]]:
    """Yield each group needed to value the stakes, with its `place_of_row` and its chances."""
    for joint, parts in pricer.pricer.joint_groups_with_parts(priced.states):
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


def _rounds_staked(group: BetGroup, pricer: RoundPricer, rounds: int, entries: Records) -> Mask:
    in_group, staked = np.zeros(len(pricer.bets), dtype=bool), np.zeros(rounds, dtype=bool)
    in_group[group.columns] = True
    staked[entries["row"][in_group[entries["bet"]]]] = True
    return staked


def _value_in_numpy(inputs: _ValuationInputs, entries: Records, log: Records) -> None:
    """Value stakes with numpy. Variance is exact within a group; groups add as if independent."""
    own = inputs.place_of_row[entries["row"]] != _LEFT_OUT
    own = np.flatnonzero(own & (inputs.place_of_bet[entries["bet"]] != _LEFT_OUT))
    rows, place = np.unique(entries["row"][own], return_inverse=True)
    chances = inputs.chances[:, inputs.place_of_row[rows]]
    together, bet_of = np.zeros(chances.shape), entries["bet"][own]
    for bet in np.unique(bet_of):
        at, columns = own[bet_of == bet], place[bet_of == bet]
        stakes, which = np.unique(entries["stake"][at], return_inverse=True)
        lines = inputs.lines[bet, : inputs.limits[bet]["lines"]]
        by_line = np.array(
            [[settle(stake, line)[0] for stake in stakes.tolist()] for line in lines]
        )
        profits = by_line[:, which][inputs.case_lines[inputs.place_of_bet[bet]]]
        entries["expected"][at] = reduce(np.add, chances[:, columns] * profits)
        together[:, columns] += profits
    # Every sum is taken in the compiled loop's order, so that both round alike.
    mean = np.bincount(place, entries["expected"][own], len(rows))
    square = reduce(np.add, chances * together * together)
    log["expected"][rows] += mean
    log["variance"][rows] += np.maximum(square - mean * mean, 0)


def _value_in_loops(inputs: _ValuationInputs, entries: Records, log: Records) -> None:
    """`_value_in_numpy`, written as loops for numba."""
    by_case, mean, any_stake = inputs.by_case, 0.0, False
    for at in range(len(entries)):
        entry = entries[at]
        row, bet, stake = entry["row"], entry["bet"], entry["stake"]
        if inputs.place_of_row[row] == _LEFT_OUT:
            continue
        chances = inputs.chances[:, inputs.place_of_row[row]]
        if inputs.place_of_bet[bet] != _LEFT_OUT:
            by_line, lines = inputs.by_line[bet], inputs.case_lines[inputs.place_of_bet[bet]]
            if stake != inputs.last_stake[bet]:
                inputs.last_stake[bet] = stake
                for line in range(inputs.limits[bet]["lines"]):
                    by_line[line] = settle(stake, inputs.lines[bet, line])[0]
            expected = 0.0
            for case in range(len(by_case)):
                profit = by_line[np.uint8(lines[case])]
                by_case[case] += profit
                expected += chances[case] * profit
            entry["expected"], mean, any_stake = expected, mean + expected, True
        if any_stake and (at + 1 == len(entries) or entries[at + 1]["row"] != row):
            square = 0.0
            for case in range(len(by_case)):
                square += chances[case] * by_case[case] * by_case[case]
                by_case[case] = 0
            log[row]["expected"] += mean
            log[row]["variance"] += max(square - mean * mean, 0.0)
            mean, any_stake = 0.0, False


# Its unit of work is one case in one round.
_COMPILED_VALUE = Compiled(
    _value_in_loops, settlement, compile_seconds=0.4, saves_microseconds=0.1, allocates=False
)

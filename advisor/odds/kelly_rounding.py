"""Round continuous stakes to amounts that the table takes, judged by their real settlement."""

from typing import NamedTuple, Self

import numpy as np

from advisor.arrays import Floats, Integers, Records
from advisor.game.limits import LIMIT_REASONS, apply_limits, least_main_stake
from advisor.game.settlement import settle
from advisor.odds.kelly_cases import JointCases
from advisor.odds.vectors import add_multiple, fill, gather, mean_log

NO_MAIN_BET = -1
NEGLIGIBLE_STAKE = 1e-3  # in hundredths: anything less is the solver's rounding error
# Below this share of the wealth the logarithm is extended linearly, so that stakes which could lose
# everything score very badly instead of being undefined.
NEARLY_BROKE = 1e-6


class StakeRounding(NamedTuple):
    """The table's terms, and scratch. Stakes here are by index among the bets considered."""

    terms: Records  # by bet, its limits
    lines: Records  # by bet and pay line
    terms_by_place: Records
    kept: Integers
    tried: Integers
    reasons: Integers
    by_line: Floats
    by_case: Floats  # two rows, by joint case

    @classmethod
    def allocate(cls, terms: Records, lines: Records, joint: JointCases) -> Self:
        kept, tried = np.empty((2, len(terms)), np.int64)
        reasons, by_case = np.zeros(len(LIMIT_REASONS), np.int64), np.empty((2, len(joint.chances)))
        return cls(
            terms, lines, terms.copy(), kept, tried, reasons, np.empty(lines.shape[1]), by_case
        )


def round_stakes(
    joint: JointCases,
    stakes: Floats,
    wealth: float,
    main: int,
    number: int,
    rounding: StakeRounding,
    best: Integers,
    best_growth: float,
) -> float:
    """Round these shares of the wealth down to the table's step, then try each a step higher.

    With a compulsory `main` bet, each try is also made beside the least main bet that it needs.
    One that beats `best_growth` is written to `best`, by bet. The best growth is returned.
    """
    bets, cases, step = len(stakes), joint.size[1], rounding.terms[0]["step"]
    terms, kept, tried = rounding.terms_by_place[:bets], rounding.kept[:bets], rounding.tried[:bets]
    profit, own = rounding.by_case[0, :cases], rounding.by_case[1, :cases]
    main_place, kept_growth = NO_MAIN_BET, -np.inf
    for place in range(bets):
        terms[place] = rounding.terms[joint.bets[place]]
        kept[place] = int(stakes[place] * wealth / step + NEGLIGIBLE_STAKE) * step
        main_place = place if joint.bets[place] == main else main_place
    for raised in range(-1, bets):
        if raised >= 0 and stakes[raised] * wealth <= NEGLIGIBLE_STAKE:
            continue
        is_better = False
        for with_least_main in range(1 if main == NO_MAIN_BET else 2):
            least_main = 0
            for place in range(bets):
                tried[place] = kept[place] + (step if place == raised else 0)
                if with_least_main and tried[place]:
                    needed = least_main_stake(tried[place], terms[place], terms[main_place])
                    least_main = max(least_main, needed)
            if with_least_main:
                tried[main_place] = least_main
            apply_limits(tried, terms, number, int(wealth), rounding.reasons)
            fill(profit, 0.0)
            for place in range(bets):
                if tried[place]:
                    for line in range(terms[place]["lines"]):
                        terms_of_line = rounding.lines[joint.bets[place], line]
                        rounding.by_line[line] = settle(tried[place], terms_of_line)[0]
                    gather(own, rounding.by_line, joint.lines[place, :cases])
                    add_multiple(profit, own, 1 / wealth)
            growth = mean_log(joint.chances[:cases], profit, NEARLY_BROKE)
            if growth > kept_growth and not with_least_main:
                kept_growth, is_better = growth, True
            if growth > best_growth:
                best_growth = growth
                for place in range(bets):
                    best[joint.bets[place]] = tried[place]
        if is_better and raised >= 0:
            kept[raised] += step
    return best_growth

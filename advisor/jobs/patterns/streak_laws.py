"""The distribution of streaks in fair shoes, given each shoe's number of decisions.

`lengths` maps a number of decisions to the number of shoes with that many.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from advisor.arrays import Floats
from advisor.jobs.patterns.chance import CountDistribution

# A streak this long is so rare that the chance of one equals the expected number of them.
_VERY_LONG = 48


def streak_count(
    lengths: Mapping[int, int], chance: float, length: int, *, or_more: bool = False
) -> CountDistribution:
    """The number of one side's streaks of this length. Its mean and variance are exact."""
    decisions, shoes = np.array(list(lengths.items()), float).reshape(-1, 2).T
    mean, pairs = _streaks_and_pairs(decisions, chance, length, or_more)
    return CountDistribution(float(shoes @ mean), float(shoes @ (2 * pairs + mean - mean**2)))


def _streaks_and_pairs(
    decisions: Floats, chance: float, length: int, or_more: bool
) -> tuple[Floats, Floats]:
    """The expected number of such streaks in a shoe, and of pairs of them.

    Each is a sum over the ways to share out the spare decisions before, between and after the
    streaks. A stretch that borders a streak must end in the other side, unless it is empty.
    """
    other, streak = 1 - chance, chance**length
    spare, spare_of_two = decisions - length, decisions - 2 * length - 1
    if or_more:
        one = 1 + spare * other
        two = (spare_of_two + 1) * (1 + spare_of_two * other / 2)
    else:
        one = np.where(spare == 0, 1, 2 * other + (spare - 1) * other**2)
        inner = spare_of_two - 1
        with_stretches = 3 * other + 3 * inner * other**2 + inner * (inner - 1) / 2 * other**3
        two = np.where(spare_of_two == 0, 1, with_stretches)
    return (
        np.where(spare >= 0, streak * one, 0),
        np.where(spare_of_two >= 0, streak**2 * other * two, 0),
    )


def chance_of_streak(decisions: Floats, banker: float, length: int) -> Floats:
    """For shoes with these numbers of decisions: the chance of a streak at least this long."""
    if length >= _VERY_LONG:
        sides = (_streaks_and_pairs(decisions, side, length, True) for side in (banker, 1 - banker))
        return np.asarray(np.minimum(sum(streaks for streaks, _ in sides), 1))
    return np.array([_chance_within(int(count), banker, length) for count in decisions])


@lru_cache(maxsize=16_384)
def _chance_within(decisions: int, banker: float, length: int) -> float:
    if decisions < length or length <= 1:
        return float(decisions >= length)
    # A Markov chain on the present streak: Banker's of 1 to length - 1, Player's, then "reached".
    short = length - 1
    step = np.zeros((2 * short + 1, 2 * short + 1))
    step[-1, -1] = 1
    first = np.zeros(len(step))
    for start, other_start, chance in ((0, short, banker), (short, 0, 1 - banker)):
        states = np.arange(start, start + short)
        step[states, np.append(states[1:], -1)] = chance
        step[states, other_start] = 1 - chance
        first[start] = chance
    return min(float(first @ np.linalg.matrix_power(step, decisions - 1)[:, -1]), 1.0)

"""Count what a score card shows: winners, streaks, patterns and roads."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers
from advisor.game.roads import BANKER, COLOURS, NOBODY, PLAYER, ROAD_NAMES, derived_roads
from advisor.game.rounds import Rounds
from advisor.game.rules import WINNERS
from advisor.jobs.patterns.chance import trial_sums
from advisor.jobs.patterns.tally import AdditiveTally, frequencies

TIE = WINNERS.index("tie")
LETTERS = {BANKER: "B", PLAYER: "P"}

# Streaks of this length or more are counted together.
LONG_STREAK = 8
# Every pattern of up to this many decisions is always counted.
SHORT_PATTERN = 4
SHORT_PATTERNS = tuple(
    "".join(letters)
    for length in range(1, SHORT_PATTERN + 1)
    for letters in product(LETTERS.values(), repeat=length)
)


@dataclass(frozen=True, eq=False)
class WinnerTally(AdditiveTally):
    winners: Integers  # by WINNERS
    decisions_a_shoe: Counter[int]  # how many shoes have each number of decisions
    longest_a_shoe: Counter[int]  # how many shoes have each length of longest streak
    streaks: Integers  # by side, and length from 1 to LONG_STREAK
    # `trial_sums` of a streak continuing, by its length so far from 1 to LONG_STREAK.
    streaks_going_on: Floats
    after: Integers  # by pattern, and the next round's winner
    # `trial_sums` of a road repeating its last colour, by road and colour.
    roads_repeating: Floats


def tally_winners(rounds: Rounds, patterns: Sequence[str], banker: float) -> WinnerTally:
    """Tally the winners of some rounds. `banker` is Banker's fair share of decisions."""
    winner, shoe = rounds.winner, rounds.shoe - rounds.shoe[0]
    decided = winner != TIE
    side, shoe_of_decision = winner[decided], shoe[decided]
    opens_shoe = np.diff(shoe_of_decision, prepend=-1) != 0
    opens_streak = opens_shoe | (np.diff(side, prepend=NOBODY) != 0)
    streak_starts = np.flatnonzero(opens_streak)
    lengths = np.diff(streak_starts, append=len(side))
    longest = np.zeros(rounds.shoe_count, np.int64)
    np.maximum.at(longest, shoe_of_decision[streak_starts], lengths)
    kinds = side[streak_starts] * LONG_STREAK + np.minimum(lengths, LONG_STREAK) - 1

    length_so_far = np.arange(len(side)) - np.repeat(streak_starts, lengths) + 1
    followed = np.flatnonzero(~opens_shoe) - 1
    return WinnerTally(
        winners=np.bincount(winner, minlength=len(WINNERS)),
        decisions_a_shoe=frequencies(np.bincount(shoe_of_decision, minlength=rounds.shoe_count)),
        longest_a_shoe=frequencies(longest),
        streaks=np.bincount(kinds, minlength=2 * LONG_STREAK).reshape(2, -1),
        streaks_going_on=trial_sums(
            np.minimum(length_so_far[followed], LONG_STREAK) - 1,
            LONG_STREAK,
            ~opens_streak[followed + 1],
            _chance_of(side[followed], banker),
        ),
        after=_after(winner, rounds.starts[shoe], patterns),
        roads_repeating=_roads_repeating(side, shoe_of_decision, banker),
    )


def _chance_of(side: NDArray[Any], banker: float) -> Floats:
    return np.where(side == BANKER, banker, 1 - banker)


def _after(winner: NDArray[np.int8], shoe_start: Integers, patterns: Sequence[str]) -> Integers:
    """For each pattern, the winners of the rounds that follow it in the same shoe."""
    decided = winner != TIE
    earlier = np.cumsum(decided) - decided
    earlier_in_shoe = earlier - earlier[shoe_start]
    # Bit 0 of history[n] is the side that won the nth decision, bit 1 the one before, and so on.
    sides = np.append(0, winner[decided] == PLAYER)
    history = sides.copy()
    for back in range(1, max(map(len, patterns))):
        history[back:] |= sides[:-back] << back
    history = history[earlier]

    counts = np.zeros((len(patterns), len(WINNERS)), np.int64)
    for length in set(map(len, patterns)):
        ending = np.where(earlier_in_shoe >= length, history % 2**length, -1)
        for row, pattern in enumerate(patterns):
            if len(pattern) == length:
                bits = int(pattern.replace("B", "0").replace("P", "1"), 2)
                counts[row] = np.bincount(winner.compress(ending == bits), minlength=len(WINNERS))
    return counts


def _roads_repeating(side: NDArray[np.int8], shoe: Integers, banker: float) -> Floats:
    roads = derived_roads(side, shoe)
    repeater = roads.side_adding(roads.last)
    sums = []
    for road in range(len(ROAD_NAMES)):
        rows = np.flatnonzero(repeater[:, road] != NOBODY)
        needed = repeater[rows, road]
        chance = _chance_of(needed, banker)
        sums.append(trial_sums(roads.last[rows, road], len(COLOURS), side[rows] == needed, chance))
    return np.array(sums)

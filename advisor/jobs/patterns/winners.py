"""The tests that need only the winners: shares, streaks, patterns and roads."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, product, takewhile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers
from advisor.game.roads import BANKER, COLOURS, NOBODY, PLAYER, ROAD_NAMES, derived_roads
from advisor.game.rounds import Rounds
from advisor.game.rules import WINNERS
from advisor.jobs.patterns.chance import (
    RANGE_TAIL,
    TIE,
    AdditiveTally,
    CountDistribution,
    FairChances,
    ObservedCount,
    chance_of_streak,
    chi_square_test,
    frequencies,
    streak_count,
    trial_sums,
)
from advisor.jobs.patterns.result import Comparison, FairnessTest, Followed

# --- Count what a score card shows: winners, streaks, patterns and roads

# Streaks of this length or more are counted together.
LONG_STREAK = 8
# Every pattern of up to this many decisions is always counted.
SHORT_PATTERN = 4
SHORT_PATTERNS = tuple(
    "".join(letters)
    for length in range(1, SHORT_PATTERN + 1)
    for letters in product("BP", repeat=length)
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
        after=_after(rounds, patterns),
        roads_repeating=_roads_repeating(side, shoe_of_decision, banker),
    )


def _chance_of(side: NDArray[Any], banker: float) -> Floats:
    return np.where(side == BANKER, banker, 1 - banker)


def _after(rounds: Rounds, patterns: Sequence[str]) -> Integers:
    """For each pattern, the winners of the rounds that follow it in the same shoe."""
    winner = rounds.winner
    decided = winner != TIE
    earlier, earlier_in_shoe = np.cumsum(decided) - decided, rounds.so_far(decided)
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


# --- Compare a score card's counts with those of fair shoes of the same lengths

_NOTABLE_STREAKS = (6, 8, 10, 12)


@dataclass(frozen=True)
class WinnerCounts:
    tally: WinnerTally
    fair: FairChances
    patterns: Sequence[str]  # as tallied
    asked: Sequence[str]  # those of them that get a test of their own

    def tests(self) -> list[FairnessTest]:
        """The tests, simplest first, because a bias that one finds often fails later ones too."""
        going_on = [
            ObservedCount.of_trials(f"Streaks of {_length_name(length)} that went on", sums)
            for length, sums in enumerate(self.tally.streaks_going_on, 1)
        ]
        short = [after for key, after in self.banker_after.items() if len(key) == SHORT_PATTERN]
        groups = {
            "Banker against Player": [self.banker_share],
            "Ties": [self.winners["tie"]],
            "Chops": [self.chops],
            "Streak lengths": going_on,
            "Short patterns": short,
            **{road: list(colours.values()) for road, colours in self.roads.items()},
            **{f"After {pattern}": [self.banker_after[pattern]] for pattern in self.asked},
        }
        tests = [test for name, counts in groups.items() for test in chi_square_test(name, counts)]
        longest = self.longest_streak
        if max(self.tally.decisions_a_shoe) > 1:  # otherwise the longest streak cannot vary
            tests.append(FairnessTest(name=longest.name, p_value=longest.p_value, standout=longest))
        return tests

    @cached_property
    def winners(self) -> Mapping[str, ObservedCount]:
        won, rounds = self.tally.winners, self.tally.winners.sum()
        names = ("Banker wins", "Player wins", "Ties")
        return {
            winner: ObservedCount.at_chance(names[at], won[at], rounds, self.fair.of_round[at])
            for at, winner in enumerate(WINNERS)
        }

    @cached_property
    def banker_share(self) -> ObservedCount:
        return self._banker_wins("Banker wins, ties aside", self.tally.winners.tolist())

    @cached_property
    def chops(self) -> ObservedCount:
        followed, went_on = self.tally.streaks_going_on[:, :2].sum(axis=0)
        return ObservedCount.at_chance("Chops", followed - went_on, followed, self.fair.chop)

    @property
    def streaks(self) -> Mapping[str, Sequence[ObservedCount]]:
        return {
            WINNERS[side]: [
                self._streaks_of(side, length, chance) for length in range(1, LONG_STREAK + 1)
            ]
            for side, chance in ((BANKER, self.fair.banker), (PLAYER, 1 - self.fair.banker))
        }

    @cached_property
    def longest_streak(self) -> Comparison:
        decisions, shoes = self._shoe_lengths

        @cache
        def reaches(length: int) -> float:
            """The chance that some shoe of the record has a streak this long."""
            chances = chance_of_streak(decisions, self.fair.banker, length)
            with np.errstate(divide="ignore"):
                return abs(float(np.expm1(shoes @ np.log1p(-chances))))

        observed = max(self.tally.longest_a_shoe)
        chances = list(takewhile(lambda chance: chance > 1e-6, map(reaches, count(1))))
        longer = (reaches(observed) + reaches(observed + 1)) / 2
        return Comparison(
            name="Longest streak",
            observed=observed,
            out_of=None,
            expected=float(sum(chances)),
            low=sum(chance >= 1 - RANGE_TAIL for chance in chances),
            high=sum(chance > RANGE_TAIL for chance in chances),
            p_value=2 * min(longer, 1 - longer),
        )

    @property
    def shoes_with_streak(self) -> Mapping[int, ObservedCount]:
        decisions, shoes = self._shoe_lengths
        found = {}
        for length in _NOTABLE_STREAKS:
            chances = chance_of_streak(decisions, self.fair.banker, length)
            found[length] = ObservedCount(
                f"Shoes with a streak of {length} or more",
                sum(n for longest, n in self.tally.longest_a_shoe.items() if longest >= length),
                int(shoes.sum()),
                CountDistribution(float(shoes @ chances), float(shoes @ (chances * (1 - chances)))),
            )
        return found

    @property
    def after(self) -> Mapping[str, Followed]:
        return {
            pattern: Followed(times=sum(won), **dict(zip(WINNERS, won, strict=True)))
            for pattern, won in zip(self.patterns, self.tally.after.tolist(), strict=True)
        }

    @cached_property
    def banker_after(self) -> Mapping[str, ObservedCount]:
        return {
            pattern: self._banker_wins(f"Banker wins after {pattern}", won)
            for pattern, won in zip(self.patterns, self.tally.after.tolist(), strict=True)
        }

    @cached_property
    def roads(self) -> Mapping[str, Mapping[str, ObservedCount]]:
        return {
            road: {
                colour: ObservedCount.of_trials(f"{road}: {colour} after {colour}", sums)
                for colour, sums in zip(COLOURS, by_colour, strict=True)
            }
            for road, by_colour in zip(ROAD_NAMES, self.tally.roads_repeating, strict=True)
        }

    @cached_property
    def _shoe_lengths(self) -> tuple[np.ndarray, np.ndarray]:
        decisions, shoes = np.array(sorted(self.tally.decisions_a_shoe.items()), float).T
        return decisions, shoes

    def _banker_wins(self, name: str, won: Sequence[int]) -> ObservedCount:
        return ObservedCount.at_chance(
            name, won[BANKER], won[BANKER] + won[PLAYER], self.fair.banker
        )

    def _streaks_of(self, side: int, length: int, chance: float) -> ObservedCount:
        lengths = self.tally.decisions_a_shoe
        return ObservedCount(
            f"{WINNERS[side].title()} streaks of {_length_name(length)}",
            int(self.tally.streaks[side, length - 1]),
            None,
            streak_count(lengths, chance, length, or_more=length == LONG_STREAK),
        )


def _length_name(length: int) -> str:
    return f"{length} or more" if length == LONG_STREAK else str(length)

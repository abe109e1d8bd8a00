"""Compare a score card's counts with those of fair shoes of the same lengths."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import count, takewhile

import numpy as np

from advisor.game.roads import BANKER, COLOURS, PLAYER, ROAD_NAMES
from advisor.game.rules import WINNERS
from advisor.jobs.patterns.chance import (
    RANGE_TAIL,
    CountDistribution,
    ObservedCount,
    chi_square_test,
)
from advisor.jobs.patterns.fair import FairChances
from advisor.jobs.patterns.result import Comparison, FairnessTest, Followed
from advisor.jobs.patterns.streak_laws import chance_of_streak, streak_count
from advisor.jobs.patterns.winner_tally import LONG_STREAK, SHORT_PATTERN, WinnerTally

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
        can_vary = max(self.tally.decisions_a_shoe) > 1
        return tests + (
            [FairnessTest(name=longest.name, p_value=longest.p_value, standout=longest)]
            if can_vary
            else []
        )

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

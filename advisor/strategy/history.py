"""What the scoreboard showed as each round was about to start, for many shoes at once."""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.roads import BANKER, NOBODY, PLAYER, DerivedRoads, derived_roads

Sides = NDArray[np.int8]  # BANKER, PLAYER or NOBODY for each round

# As they are written in a spec, in the order of the columns of `DerivedRoads`.
ROADS = ("big-eye-boy", "small-road", "cockroach-pig")


class Follower(NamedTuple):
    """A side that is chosen by the scoreboard."""

    guide: str  # "last", "before-last" or one of ROADS
    against: bool  # it backs the side that the guide does not
    meaning: str


def _road_followers(road: str) -> dict[str, Follower]:
    colour = f"the {road.replace('-', ' ')}'s last colour"
    return {
        road: Follower(road, False, f"the side that would repeat {colour}"),
        f"against-{road}": Follower(road, True, f"the side that would change {colour}"),
    }


FOLLOWERS = {
    "follow": Follower("last", False, "the side that won the last decision"),
    "chop": Follower("last", True, "the side that lost the last decision"),
    "before-last": Follower("before-last", False, "the side that won the decision before last"),
    "against-before-last": Follower(
        "before-last", True, "the side that lost the decision before last"
    ),
    **{word: each for road in ROADS for word, each in _road_followers(road).items()},
}


class History:
    """Each answer has a row a round, which goes by the earlier rounds of that shoe alone."""

    def __init__(self, winner: NDArray[np.int8], shoe: NDArray[np.int64]) -> None:
        self._winner, self._shoe = winner, shoe
        self._starts = np.flatnonzero(np.diff(shoe, prepend=shoe[:1] - 1))

    @cached_property
    def decisions(self) -> Sides:
        """Each round's own winner, with NOBODY for a tie: the input to `walk`, not a pick."""
        decided = (self._winner == BANKER) | (self._winner == PLAYER)
        return np.where(decided, self._winner, np.int8(NOBODY))

    def backed_by(self, follower: Follower) -> Sides:
        if follower.guide in ROADS:
            side = self._repeating_roads[:, ROADS.index(follower.guide)]
        else:
            side = self._last_two[follower.guide == "before-last"]
        return np.array([PLAYER, BANKER, NOBODY], np.int8).take(side) if follower.against else side

    @cached_property
    def roads(self) -> DerivedRoads:
        return derived_roads(self._winner, self._shoe)

    def of_last_round(self, values: NDArray[Any], in_first_round: object) -> NDArray[Any]:
        """From a value for each round, that of the round before it."""
        shifted = np.roll(values, 1, axis=0)
        shifted[self._starts] = in_first_round
        return shifted

    def walk(self, moves: NDArray[np.intp], inputs: NDArray[np.int8]) -> NDArray[np.intp]:
        """The state of a machine that starts each shoe in state 0 and hears each round's input.

        `moves[state]` gives the next state after an input of 0 and of 1. An input of -1 leaves it.
        """
        # All shoes take their first round together, then their second, and so on.
        places, longest = self._places
        heard = np.zeros((longest, len(self._starts)), np.intp)
        heard.ravel()[places] = inputs + 1
        table = 3 * np.column_stack([np.arange(len(moves)), moves]).ravel()
        states = np.zeros_like(heard)
        for state, given, following in zip(states, heard, states[1:], strict=False):
            table.take(state + given, out=following, mode="clip")
        return states.take(places) // 3

    @cached_property
    def _places(self) -> tuple[NDArray[np.intp], int]:
        """Where each round stands in a flat grid with a column a shoe, and that grid's height."""
        lengths = np.diff(self._starts, append=len(self._shoe))
        shoe = np.repeat(np.arange(len(lengths)), lengths)
        within = np.arange(len(shoe)) - self._starts[shoe]
        return within * len(lengths) + shoe, int(lengths.max(initial=0))

    @cached_property
    def _last_two(self) -> tuple[Sides, ...]:
        decided = self.decisions != NOBODY
        earlier = np.cumsum(decided) - decided
        sides = np.append(np.full(2, NOBODY, np.int8), self._winner[decided])
        shoes = np.append([-1, -1], self._shoe[decided])
        return tuple(
            np.where(shoes[earlier + back] == self._shoe, sides[earlier + back], np.int8(NOBODY))
            for back in (1, 0)
        )

    @cached_property
    def _repeating_roads(self) -> Sides:
        return self.roads.side_adding(self.roads.last)

"""The five roads of a scoreboard. They are history, and predict nothing.

The big road has one column per streak. A derived road compares the current streak with the one 1, 2
or 3 columns back. If the two are equally long, ending the streak adds red and continuing it adds
blue; otherwise the reverse. So a Banker win and a Player win always add opposite colours.
"""

from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers, Mask
from advisor.game.rules import WINNERS

# The codes of the sides in arrays. The first two are indices into WINNERS.
BANKER, PLAYER, NOBODY = 0, 1, -1

# In the order of the columns of `DerivedRoads`. They look 1, 2 and 3 streaks back.
ROAD_NAMES = ("Big eye boy", "Small road", "Cockroach pig")

# A colour is its index in COLOURS.
COLOURS = ("red", "blue")
RED, BLUE, NO_COLOUR = 0, 1, -1

ROWS = 6


class Mark(NamedTuple):
    column: int
    row: int
    kind: str  # a winner; in a derived road, "red" or "blue"
    ties: int = 0


def bead_plate(winners: Sequence[str]) -> list[Mark]:
    return [Mark(*divmod(place, ROWS), winner) for place, winner in enumerate(winners)]


def big_road(winners: Sequence[str]) -> list[Mark]:
    """One column per streak. A tie marks the latest cell, or the first if there is none."""
    marks = _laid_out([winner for winner in winners if winner != "tie"])
    decided = 0
    for winner in winners:
        if winner != "tie":
            decided += 1
        elif marks:
            at = max(decided - 1, 0)
            marks[at] = marks[at]._replace(ties=marks[at].ties + 1)
    return marks


def derived_road(winners: Sequence[str], back: int) -> list[Mark]:
    """Red where the big road repeats its shape of `back` columns earlier, blue where not."""
    added = _colours_added(winners)[:, back - 1]
    return _laid_out([COLOURS[colour] for colour in added[added != NO_COLOUR].tolist()])


def next_colours(winners: Sequence[str], winner: str) -> dict[str, str | None]:
    """The colour that each derived road would add if this side won next; None if it adds none."""
    added = _colours_added([*winners, winner])[-1].tolist()
    return {
        name: None if colour == NO_COLOUR else COLOURS[colour]
        for name, colour in zip(ROAD_NAMES, added, strict=True)
    }


def all_roads(winners: Sequence[str]) -> dict[str, list[Mark]]:
    derived = {name: derived_road(winners, back) for back, name in enumerate(ROAD_NAMES, 1)}
    return {"Bead plate": bead_plate(winners), "Big road": big_road(winners), **derived}


def _colours_added(winners: Sequence[str]) -> NDArray[np.int8]:
    """The colour that each round of one shoe adds to each derived road."""
    codes = np.array([WINNERS.index(winner) for winner in winners], np.int8)
    return derived_roads(codes, np.zeros_like(codes)).added_by(codes)


def _laid_out(kinds: Sequence[str]) -> list[Mark]:
    """Place marks on the grid: a streak runs down to the last row or a taken cell, then right."""
    marks: list[Mark] = []
    taken: set[tuple[int, int]] = set()
    start = 0
    for kind, run in groupby(kinds):
        while (start, 0) in taken:
            start += 1
        column, row = start, 0
        for _ in run:
            marks.append(Mark(column, row, kind))
            taken.add((column, row))
            if column == start and row < ROWS - 1 and (column, row + 1) not in taken:
                row += 1
            else:
                column += 1
    return marks


class DerivedRoads(NamedTuple):
    """One row per round and one column per road, from the earlier rounds of the same shoe."""

    last: NDArray[np.int8]  # the road's latest colour; NO_COLOUR while it is empty
    if_banker: NDArray[np.int8]  # the colour that a Banker win would add; NO_COLOUR if none

    def side_adding(self, colour: int | NDArray[np.int8]) -> NDArray[np.int8]:
        """The side whose win would add this colour, or NOBODY. Give `last` to repeat the road."""
        side = np.where(self.if_banker == colour, np.int8(BANKER), np.int8(PLAYER))
        side[(self.if_banker == NO_COLOUR) | (colour == NO_COLOUR)] = NOBODY
        return side

    def added_by(self, winner: NDArray[np.integer[Any]]) -> NDArray[np.int8]:
        """The colour that each round adds if it has this winner. A tie adds NO_COLOUR."""
        won = winner[:, None]
        added = np.where(won == BANKER, self.if_banker, RED + BLUE - self.if_banker)
        added[(self.if_banker == NO_COLOUR) | ~_is_decision(won)] = NO_COLOUR
        return added


def derived_roads(winner: NDArray[np.integer[Any]], shoe: NDArray[np.integer[Any]]) -> DerivedRoads:
    """The roads as each round is about to start. Each shoe's rounds stand together, in order.

    A winner other than BANKER or PLAYER is passed over, as a tie is. To learn of a round that is
    yet to be dealt, add a row for it with NOBODY.
    """
    decided = _is_decision(winner)
    shoe = np.cumsum(_starts_of_runs(shoe))
    side, shoe_of_decision = winner[decided], shoe[decided]
    if_banker_next = _if_banker_wins_next(side, shoe_of_decision)
    # Each decision's own colour was fixed by the decision before it. A shoe's first has none.
    before = np.roll(if_banker_next, 1, axis=0)
    before[_starts_of_runs(shoe_of_decision)] = NO_COLOUR
    own_colour = DerivedRoads(before, before).added_by(side)

    # Each round sees the latest earlier decision of its shoe. Row -1, added here, stands for none.
    latest: Integers = np.cumsum(decided, dtype=np.int64) - decided - 1
    latest[np.append(shoe_of_decision, 0)[latest] != shoe] = -1
    empty = np.full((1, len(ROAD_NAMES)), NO_COLOUR, np.int8)
    return DerivedRoads(
        last=np.vstack([own_colour, empty]).take(latest, axis=0),
        if_banker=np.vstack([if_banker_next, empty]).take(latest, axis=0),
    )


def _if_banker_wins_next(
    side: NDArray[np.integer[Any]], shoe: NDArray[np.integer[Any]]
) -> NDArray[np.int8]:
    """By decision and road: the colour that Banker would add by winning the next decision."""
    starts_streak = _starts_of_runs(side) | _starts_of_runs(shoe)
    streak = np.cumsum(starts_streak) - 1
    first_decision = np.flatnonzero(starts_streak)
    lengths, shoe_of_streak = np.diff(first_decision, append=len(side)), shoe[first_decision]
    length_so_far = np.arange(len(side)) - first_decision[streak] + 1

    colours = np.empty((len(side), len(ROAD_NAMES)), np.int8)
    for road in range(len(ROAD_NAMES)):
        compared = np.maximum(streak - (road + 1), 0)
        has_begun = (streak > road) & (shoe_of_streak[compared] == shoe)
        is_level = lengths[compared] == length_so_far
        colour = np.where(is_level == (side == BANKER), BLUE, RED)
        colours[:, road] = np.where(has_begun, colour, NO_COLOUR)
    return colours


def _is_decision(winner: NDArray[np.integer[Any]]) -> Mask:
    decided: Mask = (winner == BANKER) | (winner == PLAYER)
    return decided


def _starts_of_runs(values: NDArray[np.integer[Any]]) -> Mask:
    starts = np.ones(len(values), dtype=bool)
    starts[1:] = values[1:] != values[:-1]
    return starts

"""The five roads of a scoreboard. They are history, and predict nothing."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.rules import WINNERS
from strategies.roads import COLOURS, NO_COLOUR, ROAD_NAMES, derived_roads

ROWS = 6
# How many columns of the big road each derived road looks back.
DERIVED = {name: back for back, name in enumerate(ROAD_NAMES, 1)}


class Mark(NamedTuple):
    column: int
    row: int
    kind: str  # a winner; in a derived road, "red" or "blue"
    ties: int = 0


def bead_plate(winners: Sequence[str]) -> list[Mark]:
    return [Mark(*divmod(place, ROWS), winner) for place, winner in enumerate(winners)]


def big_road(winners: Sequence[str]) -> list[Mark]:
    """One column a streak. Ties mark the last cell, and opening ties the first."""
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
    derived = {name: derived_road(winners, back) for name, back in DERIVED.items()}
    return {"Bead plate": bead_plate(winners), "Big road": big_road(winners), **derived}


def _colours_added(winners: Sequence[str]) -> NDArray[np.int8]:
    """By round of one shoe, and derived road."""
    codes = np.array([WINNERS.index(winner) for winner in winners], np.int8)
    return derived_roads(codes, np.zeros_like(codes)).added_by(codes)


def _laid_out(kinds: Sequence[str]) -> list[Mark]:
    """A streak runs down until the last row or a taken cell, and from there to the right."""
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

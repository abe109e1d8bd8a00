"""The five roads of a scoreboard. They are history, and predict nothing."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

ROWS = 6
DERIVED = {"Big eye boy": 1, "Small road": 2, "Cockroach pig": 3}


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
    lengths = [len(list(run)) for _, run in groupby(w for w in winners if w != "tie")]
    colours = []
    for column, length in enumerate(lengths):
        if column > back:
            colours.append("red" if lengths[column - 1] == lengths[column - 1 - back] else "blue")
        if column >= back:
            colours += [
                "blue" if lengths[column - back] == row else "red" for row in range(1, length)
            ]
    return _laid_out(colours)


def all_roads(winners: Sequence[str]) -> dict[str, list[Mark]]:
    derived = {name: derived_road(winners, back) for name, back in DERIVED.items()}
    return {"Bead plate": bead_plate(winners), "Big road": big_road(winners), **derived}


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

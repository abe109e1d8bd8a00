"""The five roads side by side. Letters and shapes tell them apart without colour."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile

from rich.text import Text

from advisor.game.roads import ROWS, Mark, all_roads, next_colours
from advisor.game.rules import WINNERS
from advisor.live.frame import Box, Frame
from advisor.live.panels import COLOURS

ROADS_HEIGHT = ROWS + 2
_ROAD_WIDTHS = (15, 25, 13, 13, 14)  # of 80 columns
_DERIVED = {"red": ("●", "red"), "blue": ("○", "bright_blue")}


def draw_roads(frame: Frame, y: int, winners: Sequence[str]) -> None:
    heading, roads = _road_lines(tuple(winners), frame.width, frame.roomy)
    frame.row(y, heading)
    x = 1
    for width, lines in roads:
        frame.put(Box(x, y + 1, width, ROWS + 1), lines)
        x += width + 1


@lru_cache(2)  # the roads stay the same while a round is dealt
def _road_lines(
    winners: tuple[str, ...], full_width: int, roomy: bool
) -> tuple[Text, list[tuple[int, list[Text]]]]:
    roads = []
    for (name, marks), share in zip(all_roads(winners).items(), _ROAD_WIDTHS, strict=True):
        width = full_width * share // 80 - 1
        if name == "Big road":
            grid = _big_road(marks, winners, width, 2 if roomy else 1)
        else:
            grid = _grid(marks, width, 1)
        roads.append((width, [Text(name, "dim"), *grid]))
    return _roads_heading(winners, full_width, roomy), roads


def _roads_heading(winners: Sequence[str], width: int, roomy: bool) -> Text:
    """The tally, and the marks that the three derived roads would add for each winner."""
    caution = "Roads: history only, they predict nothing" if roomy else "Roads, history only"
    tally = [(f"{winner.title()} {winners.count(winner)}", COLOURS[winner]) for winner in WINNERS]
    left = Text.assemble((f"─ {caution} · ", "dim"), Text(" ").join(Text(*t) for t in tally), " ")
    right = Text()
    for side in ("banker", "player"):
        right.append(f" if {side.title() if roomy else side[0].upper()} ", "dim")
        for colour in next_colours(winners, side).values():
            right.append(*_DERIVED[colour] if colour else ("·", "dim"))
    rule = "─" * (width - len(left) - len(right) - 2)
    return Text.assemble(left, (rule, "dim"), right, (" ─", "dim"))


def _big_road(marks: Sequence[Mark], winners: Sequence[str], width: int, cell: int) -> list[Text]:
    """The big road's lines. Ties before the first decision have no cell, so they go before it."""
    opening = len(list(takewhile(lambda winner: winner == "tie", winners)))
    ahead = f"T{opening if opening > 1 else ''} " if opening else ""
    marks = [mark._replace(ties=mark.ties - opening) for mark in marks[:1]] + list(marks[1:])
    if max((mark.column + 1 for mark in marks), default=0) * cell + len(ahead) > width:
        ahead = ""  # they have scrolled out of view
    first, *others = _grid(marks, (width - len(ahead)) // cell, cell)
    return [
        Text.assemble((ahead, COLOURS["tie"]), first),
        *(Text.assemble(" " * len(ahead), line) for line in others),
    ]


def _grid(marks: Sequence[Mark], columns: int, cell: int) -> list[Text]:
    """The latest columns that fit."""
    first = max(max((mark.column for mark in marks), default=0) + 1 - columns, 0)
    lines = [Text() for _ in range(ROWS)]
    for mark in sorted(mark for mark in marks if mark.column >= first):
        line = lines[mark.row]
        line.append(" " * ((mark.column - first) * cell - len(line)))
        if mark.kind in _DERIVED:
            line.append(*_DERIVED[mark.kind])
        elif mark.ties and cell == 1:
            line.append(mark.kind[0], f"underline {COLOURS[mark.kind]}")
        else:
            line.append(mark.kind[0].upper(), COLOURS[mark.kind])
            line.append(f"{min(mark.ties, 9) or ''}", COLOURS["tie"])
    return lines

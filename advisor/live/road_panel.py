"""The five roads side by side. Letters and shapes tell them apart without colour."""

from collections.abc import Sequence

from rich.text import Text

from advisor.game.roads import ROWS, Mark, all_roads
from advisor.live.frame import Box, Frame
from advisor.live.panels import COLOURS, heading

HEIGHT = ROWS + 2
_SHARES = (15, 25, 13, 13, 14)  # of 80 columns
_DERIVED = {"red": ("●", "red"), "blue": ("○", "bright_blue")}


def draw_roads(frame: Frame, y: int, winners: Sequence[str]) -> None:
    frame.row(y, heading("Roads: history only, they predict nothing", frame.width))
    x = 1
    for (name, marks), share in zip(all_roads(winners).items(), _SHARES, strict=True):
        width = frame.width * share // 80 - 1
        cell = 2 if frame.roomy and name == "Big road" else 1
        lines = [Text(name, "dim"), *_grid(marks, width // cell, cell)]
        frame.put(Box(x, y + 1, width, ROWS + 1), lines)
        x += width + 1


def _grid(marks: Sequence[Mark], columns: int, cell: int) -> list[Text]:
    """The latest columns that fit."""
    first = max(max((mark.column for mark in marks), default=0) + 1 - columns, 0)
    lines = [Text() for _ in range(ROWS)]
    for mark in sorted(each for each in marks if each.column >= first):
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

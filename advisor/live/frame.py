"""One frame of the screen: rows of text, and the areas that can be clicked."""

from collections.abc import Iterable
from textwrap import wrap
from typing import NamedTuple

from rich.cells import cell_len, set_cell_size
from rich.text import Span, Text

from advisor.text import printable


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int


class _Piece(NamedTuple):
    x: int
    cells: int  # its width on the screen
    text: Text


class Frame:
    def __init__(self, width: int, height: int) -> None:
        self.width, self.height = width, height
        self.roomy = width >= 120 and height >= 36
        self._pieces: list[list[_Piece]] = [[] for _ in range(height)]
        self._targets: list[tuple[Box, str]] = []

    def put(self, box: Box, lines: Iterable[Text]) -> None:
        """Draw lines in a box, cutting what does not fit. Control characters are escaped here."""
        for y, line in zip(range(box.y, box.y + box.height), lines, strict=False):
            if 0 <= y < self.height and box.width > 0:
                if not line.plain.isprintable():
                    line = Text(printable(line.plain).replace("\n", " "), line.style)
                if (cells := cell_len(line.plain)) > box.width:
                    line, cells = line.copy(), box.width
                    line.truncate(cells, overflow="ellipsis")
                self._pieces[y].append(_Piece(box.x, cells, line))

    def row(self, y: int, line: Text) -> None:
        self.put(Box(0, y, self.width, 1), [line])

    def panel(self, box: Box, title: str, style: str = "dim") -> Box:
        """Draw a titled border, and return the room inside it."""
        x, y, width, height = box
        if height >= 2 and width >= 6:
            name = f" {shortened(title, width - 4)} "
            rest = "─" * (width - 2 - cell_len(name)) + "╮"
            bold = style.replace("dim", "") + " bold"
            self.put(box, [Text.assemble(("╭", style), (name, bold), (rest, style))])
            for edge in (x, x + width - 1):
                self.put(Box(edge, y + 1, 1, height - 2), [Text("│", style)] * (height - 2))
            self.put(Box(x, y + height - 1, width, 1), [Text(f"╰{'─' * (width - 2)}╯", style)])
        return Box(x + 2, y + 1, width - 4, height - 2)

    def message(self, y: int, text: str, style: str) -> None:
        """Draw a message. A long one grows upwards over other rows, so that it can be read."""
        lines = wrap(printable(text), max(self.width - 1, 1), max_lines=6, placeholder="…")
        for at, line in enumerate(lines, y - len(lines) + 1):
            if 0 <= at < self.height:
                self._pieces[at].clear()
                self.row(at, Text(set_cell_size(f" {line}", self.width), style))

    def target(self, box: Box, name: str) -> None:
        self._targets.append((box, name))

    def target_at(self, x: int, y: int) -> str | None:
        for box, name in self._targets:
            if 0 <= x - box.x < box.width and 0 <= y - box.y < box.height:
                return name
        return None

    def lines(self) -> list[Text]:
        lines = []
        for pieces in self._pieces:
            parts: list[str] = []
            spans: list[Span] = []
            end = length = 0  # in cells, and in characters
            for x, cells, text in sorted(pieces, key=lambda piece: piece.x):
                gap = max(x - end, 0)
                start, plain = length + gap, text.plain
                parts += (" " * gap, plain)
                end, length = end + gap + cells, start + len(plain)
                if text.style:
                    spans.append(Span(start, length, text.style))
                spans += (span.move(start) for span in text.spans)
            line = Text("".join(parts), end="", spans=spans)
            if end > self.width:
                line.truncate(self.width)
            lines.append(line)
        return lines


def shortened(text: str, width: int) -> str:
    """Cut from the middle, since names such as Player Natural 8 differ at their ends."""
    if cell_len(text) <= width:
        return text
    return f"{set_cell_size(text, max(width - 4, 0))}…{text[-3:]}"


def fitted(text: str, width: int) -> str:
    return set_cell_size(shortened(text, width), max(width, 0))

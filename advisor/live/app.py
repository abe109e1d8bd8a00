"""The terminal: a frame of text to draw on, and the Textual application that shows it."""

import asyncio
import os
import re
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from textwrap import wrap
from typing import NamedTuple, Protocol

from rich.cells import cell_len, set_cell_size
from rich.style import Style
from rich.text import Span, Text
from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from advisor.errors import AdvisorError
from advisor.text import printable

# --- One frame of the screen: rows of text, and the areas that can be clicked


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


# Some terminals name the keypad's keys instead of sending their characters.
_KEYPAD = {"subtract": "-", "add": "+", "multiply": "*", "divide": "/", "decimal": "."}


# Terminals that use the kitty protocol report a lone Shift, Alt or Caps Lock as a key.
_MODIFIER = re.compile(
    r"(left|right)_(shift|control|alt|super|hyper|meta)|iso_level._shift|(caps|num|scroll)_lock"
)


def key_name(key: str, character: str | None) -> str:
    """A printable key as its character in lower case, whatever Caps Lock says; others by name."""
    if character and character.isprintable() and character != " ":
        return character.lower()
    return _KEYPAD.get(key, key)


# --- The Textual application: passes input to a screen in order, and shows what the screen draws

_SECONDS_BETWEEN_WATCHES = 2


class Screen(Protocol):
    finished: bool
    rings: bool  # set by `draw`: the bell is due

    def press(self, key: str) -> None: ...
    def paste(self, text: str) -> None: ...
    def point(self, target: str, *, clicked: bool) -> None: ...
    def draw(self, frame: Frame) -> None: ...

    def watch(self) -> bool:
        """Called every few seconds. Return whether there is something new to show."""


class Canvas(Widget):
    """Repaints only the rows that changed."""

    ALLOW_SELECT = False

    def __init__(self, view: Screen, changed: Callable[[], None]) -> None:
        super().__init__()
        self._view, self._changed = view, changed
        self._frame = Frame(0, 0)
        self._hovered: str | None = None
        self.rows: list[Text] = []

    def redraw(self) -> None:
        self._frame = Frame(*self.size)
        self._view.draw(self._frame)
        before, self.rows = self.rows, self._frame.lines()
        changed = [y for y, row in enumerate(self.rows) if before[y : y + 1] != [row]]
        if changed:
            self.refresh(*(Region(0, y, self.size.width, 1) for y in changed))
        if self._view.rings:
            self.app.bell()

    def render_line(self, y: int) -> Strip:
        segments = self.rows[y].render(self.app.console) if y < len(self.rows) else []
        return Strip(segments).adjust_cell_length(self.size.width).apply_style(Style())

    def on_resize(self) -> None:
        self.redraw()

    def on_mouse_down(self, event: events.MouseDown) -> None:
        if event.button == 1 and (target := self._frame.target_at(event.x, event.y)):
            self._view.point(target, clicked=True)
            self._changed()

    def on_mouse_move(self, event: events.MouseMove) -> None:
        before, self._hovered = self._hovered, self._frame.target_at(event.x, event.y)
        if self._hovered and self._hovered != before:
            self._view.point(self._hovered, clicked=False)
            self._changed()

    def on_mouse_scroll_down(self) -> None:
        self._view.press("down")
        self._changed()

    def on_mouse_scroll_up(self) -> None:
        self._view.press("up")
        self._changed()


class TableApp(App[int]):
    """Its result is the signal that ended it, if one did."""

    TITLE = "baccarat"
    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen, Canvas { background: ansi_default; color: ansi_default; height: 100%; }"

    def __init__(self, view: Screen) -> None:
        # The terminal's own colours suit its background, light or dark.
        super().__init__(ansi_color=True)
        self.view, self.canvas = view, Canvas(view, self._changed)
        self._redraw_due = False

    def compose(self) -> ComposeResult:
        yield self.canvas

    async def on_event(self, event: events.Event) -> None:
        # Handle keys and pastes here, from one queue, because bindings could overtake queued keys.
        if not isinstance(event, events.Key | events.Paste):
            await super().on_event(event)
        elif self.view.finished:
            return
        elif isinstance(event, events.Paste):
            self.view.paste(event.text)
            self._changed()
        elif not _MODIFIER.fullmatch(event.key.rpartition("+")[2]):
            self.view.press(key_name(event.key, event.character))
            self._changed()

    def on_ready(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            # An orderly exit restores the terminal's state.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit, signal.SIGTERM)
        self.set_interval(_SECONDS_BETWEEN_WATCHES, self._watch)

    def _watch(self) -> None:
        if self.view.watch():
            self._changed()

    def _changed(self) -> None:
        """Queue a redraw after the pending keys, so that a burst of keys is drawn once."""
        if self.view.finished:
            self.exit()
        elif not self._redraw_due:
            self._redraw_due = True
            self.call_later(self._redraw)

    def _redraw(self) -> None:
        self._redraw_due = False
        self.canvas.redraw()


@contextmanager
def _drawing_on_the_terminal() -> Iterator[None]:
    """Textual draws on standard error, which `2>log` takes away. Standard output is known to be
    the terminal, so standard error points there while the screen is up."""
    standard_error = os.dup(2)
    os.dup2(1, 2)
    try:
        yield
    finally:
        os.dup2(standard_error, 2)
        os.close(standard_error)


def run_screen(view: Screen, tidy_up: Callable[[], None]) -> None:
    """Run a screen until it finishes. `tidy_up` runs if the terminal is closed under it."""
    app = TableApp(view)

    def hang_up(number: int, _: object) -> None:
        tidy_up()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, hang_up)
    on_sigterm = signal.getsignal(signal.SIGTERM)
    with _drawing_on_the_terminal():
        ended_by = app.run()
    signal.signal(signal.SIGTERM, on_sigterm)
    if ended_by:  # now that the terminal is restored, stop as any other command does
        signal.raise_signal(ended_by)
    if app.return_code:
        raise AdvisorError("The screen failed; please report it. A journal keeps what was entered.")

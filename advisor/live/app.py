"""The Textual application: passes input to a screen in order, and shows what the screen draws."""

import asyncio
import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.style import Style
from rich.text import Text
from textual import events
from textual.app import App, ComposeResult
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from advisor.errors import AdvisorError
from advisor.live.frame import Frame
from advisor.live.keys import is_modifier, key_name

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


class TableApp(App[None]):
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
        elif isinstance(event, events.Key) and is_modifier(event.key):
            return
        elif not self.view.finished:
            if isinstance(event, events.Key):
                self.view.press(key_name(event.key, event.character))
            else:
                self.view.paste(event.text)
            self._changed()

    def on_ready(self) -> None:
        if sys.platform != "win32" and not self.is_headless:
            # An orderly exit restores the terminal's state.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, self.exit)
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


def run_screen(view: Screen, tidy_up: Callable[[], None] = lambda: None) -> None:
    """Run a screen until it finishes. `tidy_up` runs if the terminal is closed under it."""
    app = TableApp(view)

    def hang_up(number: int, _: object) -> None:
        tidy_up()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, hang_up)
    with _drawing_on_the_terminal():
        app.run()
    if app.return_code:
        raise AdvisorError("The screen failed; please report it. A journal keeps what was entered.")

"""Entries in, positions out, with undo and redo to any depth."""

from collections.abc import Callable

from advisor.errors import UsageError
from advisor.game.entries import Entry
from advisor.game.position import Position
from advisor.game.table import Table


class Tracker:
    def __init__(self, table: Table) -> None:
        self._history: list[tuple[Entry | None, Position]] = [(None, Position.fresh(table))]
        self._at = 0

    @property
    def position(self) -> Position:
        return self._history[self._at][1]

    @property
    def last_entry(self) -> Entry | None:
        """The entry that undo would take back."""
        return self._history[self._at][0]

    def enter(self, entry: Entry, record: Callable[[Entry], None] | None = None) -> None:
        """Check the entry and have it recorded. Only if both succeed is it applied."""
        if entry.kind == "show":
            return
        step = -1 if entry.kind == "undo" else 1
        replays = entry.kind in ("undo", "redo")
        if replays and not 0 <= self._at + step < len(self._history):
            raise UsageError(f"There is nothing to {entry.kind}.")
        following = None if replays else self.position.after(entry)
        if record:
            record(entry)
        self._at += step
        if following:
            self._history[self._at :] = [(entry, following)]

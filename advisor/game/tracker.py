"""Entries in, positions out, with undo and redo to any depth."""

from collections.abc import Callable
from copy import copy
from typing import Self

from advisor.errors import UsageError
from advisor.game.cards import TEN, Card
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

    def copy(self) -> Self:
        twin = copy(self)
        twin._history = list(self._history)
        return twin

    def enter(self, entry: Entry, record: Callable[[Entry], None] | None = None) -> None:
        """Check the entry and have it recorded. Only if both succeed is it applied."""
        if entry.kind == "show":
            return
        step = None
        if entry.kind in ("undo", "redo"):
            at = self._at + (1 if entry.kind == "redo" else -1)
            if not 0 <= at < len(self._history):
                raise UsageError(f"There is nothing to {entry.kind}.")
        elif entry.kind == "suit":
            # It takes the place of its card, so that one undo takes back both.
            at, suited = self._at, self._with_suit(entry.number)
            step = suited, self._history[at - 1][1].after(suited)
        else:
            at, step = self._at + 1, (entry, self.position.after(entry))
        if record:
            record(entry)
        self._at = at
        if step:
            self._history[at:] = [step]

    def _with_suit(self, suit: int) -> Entry:
        last = self.last_entry
        if last is None or last.kind not in ("card", "seen", "burn"):
            raise UsageError("A suit follows its card. Enter the card first.")
        return last._replace(cards=(Card(last.cards[0].rank or TEN, suit),))

"""The tracker: applies entries to a position, with undo and redo to any depth."""

from collections.abc import Iterable
from copy import copy
from typing import Self

from advisor.errors import UsageError
from advisor.game.cards import TEN, Card
from advisor.game.dealing import apply_entries
from advisor.game.entries import CORRECTIONS, Entry
from advisor.game.position import Position
from advisor.game.table import Table

_NOT_STEPS = frozenset(("show", "undo", "redo", "suit"))
# Undo replays from the last checkpoint. One is saved after these entries, which are slow to replay.
_CHECKPOINT_AFTER = frozenset(("new", *CORRECTIONS))


class RefusedEntryError(UsageError):
    """One entry of a sequence is impossible. `index` is its position in the sequence."""

    def __init__(self, index: int, reason: UsageError) -> None:
        super().__init__(str(reason))
        self.index = index


class Tracker:
    def __init__(self, table: Table) -> None:
        self.position = Position.fresh(table)
        self._steps: list[Entry] = []  # those past `_done` have been undone
        self._done = 0
        self._checkpoints = [(0, self.position)]  # checkpoints: (steps done, position)

    @classmethod
    def replayed(cls, table: Table, entries: Iterable[Entry]) -> Self:
        """A tracker with all these entries applied, skipping those that were undone."""
        tracker = cls(table)
        sources: list[int] = []
        for index, entry in enumerate(entries):
            if entry.kind == "show":
                continue
            try:
                done, step = tracker._move(entry)
            except UsageError as error:
                raise RefusedEntryError(index, error) from None
            tracker._done = done
            if step:
                tracker._steps[done - 1 :] = [step]
                sources[done - 1 :] = [index]
        tracker._deal_steps(sources)
        return tracker

    @property
    def last_entry(self) -> Entry | None:
        """The entry that undo would take back."""
        return self._steps[self._done - 1] if self._done else None

    def copy(self) -> Self:
        duplicate = copy(self)
        duplicate._steps, duplicate._checkpoints = list(self._steps), list(self._checkpoints)
        return duplicate

    def enter(self, entry: Entry) -> None:
        """Apply one entry. If it is impossible, raise UsageError and change nothing."""
        if entry.kind == "show":
            return
        done, step = self._move(entry)
        if entry.kind == "undo":
            position = self._position_after(done)
        else:
            position = apply_entries(
                self._position_after(done - 1), [step or self._steps[done - 1]]
            )
        if step:
            self._steps[done - 1 :] = [step]
        self._arrive(done, position)

    def _move(self, entry: Entry) -> tuple[int, Entry | None]:
        """The number of steps done after this entry, and the new last step if it makes one."""
        if entry.kind not in _NOT_STEPS:
            return self._done + 1, entry
        if entry.kind == "suit":
            # A suit replaces its card's step, so that one undo removes both.
            return self._done, self._with_suit(entry.number)
        done = self._done + (1 if entry.kind == "redo" else -1)
        if not 0 <= done <= len(self._steps):
            raise UsageError(f"There is nothing to {entry.kind}.")
        return done, None

    def _with_suit(self, suit: int) -> Entry:
        last = self.last_entry
        if last is None or last.kind not in ("card", "seen", "burn"):
            raise UsageError("A suit follows its card. Enter the card first.")
        return last._replace(cards=(Card(last.cards[0].rank or TEN, suit),))

    def _position_after(self, steps: int) -> Position:
        if steps == self._done:
            return self.position
        first, start = next(kept for kept in reversed(self._checkpoints) if kept[0] <= steps)
        return apply_entries(start, self._steps[first:steps])

    def _arrive(self, done: int, position: Position) -> None:
        self._done, self.position = done, position
        while self._checkpoints[-1][0] > done:
            self._checkpoints.pop()
        if self._checkpoints[-1][0] < done and self._steps[done - 1].kind in _CHECKPOINT_AFTER:
            self._checkpoints.append((done, position))

    def _deal_steps(self, sources: list[int]) -> None:
        """Compute the position from the steps. `sources` gives each step's index, for errors."""
        steps, first = self._steps[: self._done], 0
        stops = [done for done, step in enumerate(steps, 1) if step.kind in _CHECKPOINT_AFTER]
        for stop in (*stops, len(steps)):
            try:
                self._arrive(stop, apply_entries(self.position, steps[first:stop]))
            except UsageError:
                for at in range(first, stop):
                    try:
                        self._arrive(at + 1, apply_entries(self.position, [steps[at]]))
                    except UsageError as error:
                        raise RefusedEntryError(sources[at], error) from None
            first = stop

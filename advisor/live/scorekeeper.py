"""A tracker with its journal: where every entry goes, from lines, the screen or practice."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from advisor.errors import AdvisorError, UsageError
from advisor.game.corrections import Changes, changes
from advisor.game.entries import Entry, parse_entry, winners_of
from advisor.game.position import Position
from advisor.game.rules import WINNERS
from advisor.game.tracker import Tracker
from advisor.live.journal_writer import JournalWriter
from advisor.text import quoted

EntryMode = Literal["dealing order", "any order", "winners only"]


class Entered(NamedTuple):
    entry: Entry
    before: Position
    after: Position

    @property
    def changes(self) -> Changes:
        """What it changed. Only for a correction."""
        return changes(self.before, self.after, self.entry)


@dataclass
class Scorekeeper:
    tracker: Tracker
    journal: JournalWriter | None = None
    chosen_mode: EntryMode = "dealing order"

    @property
    def position(self) -> Position:
        return self.tracker.position

    @property
    def mode(self) -> EntryMode:
        """A round is finished in the mode in which it was begun."""
        if self.position.in_round:
            return "any order" if self.position.loose else "dealing order"
        return self.chosen_mode

    def choose_mode(self, mode: EntryMode) -> None:
        self.chosen_mode = mode
        if self.journal:
            settings = {key: text for key, text in self.journal.settings.items() if key != "mode"}
            with suppress(AdvisorError):  # the next entry will tell of a disk that is full
                self.journal.save_settings(settings | mode_setting(mode))

    def enter(self, *items: str) -> list[Entered]:
        """All or none, since one card left out would put every later one in the wrong hand.

        Raises AdvisorError, having changed nothing, if an item is refused or cannot be saved.
        """
        trial, entered = self._tried(items)
        kept = [each.entry for each in entered if each.entry.kind != "show"]
        if self.journal and kept:
            self.journal.record(kept)
        self.tracker = trial
        return entered

    def preview(self, item: str) -> Entered:
        """What entering this would do."""
        return self._tried([item])[1][0]

    def take_warning(self) -> str | None:
        return self.journal.take_warning() if self.journal else None

    def journal_news(self) -> str | None:
        """Look at the journal's file between entries, and tell what has happened to it."""
        try:
            if self.journal:
                self.journal.check_file()
        except AdvisorError as error:
            return str(error)
        return self.take_warning()

    def _tried(self, items: Sequence[str]) -> tuple[Tracker, list[Entered]]:
        trial, entered = Scorekeeper(self.tracker.copy(), None, self.chosen_mode), []
        for done, item in enumerate(items, 1):
            try:
                before, entry = trial.position, trial._read(item)
                trial.tracker.enter(entry)
            except UsageError as error:
                if len(items) == 1:
                    raise
                raise UsageError(f"Nothing taken. Item {done} of {len(items)}: {error}") from None
            entered.append(Entered(entry, before, trial.position))
        return trial.tracker, entered

    def _read(self, item: str) -> Entry:
        if self.mode != "winners only":
            return parse_entry(item, any_order=self.mode == "any order")
        if board := winners_of(item[0] if item.lower() in WINNERS else item):
            return Entry("result" if len(board) == 1 else "join", winners=board)
        entry = parse_entry(item)
        if entry.kind == "card":
            raise UsageError(f"{quoted(item)} is a card, and only winners are kept: B, P or T.")
        return entry


def mode_setting(mode: EntryMode) -> dict[str, str]:
    """What a journal keeps, so that a score card is resumed as one."""
    return {"mode": mode} if mode == "winners only" else {}

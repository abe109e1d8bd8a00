"""The scorekeeper: a tracker with its journal. Every entry goes through it."""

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
        """What this entry changed, if it is a correction."""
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
            with suppress(AdvisorError):  # the next entry will report a full disk
                self.journal.save_settings(settings | mode_setting(mode))

    def enter(self, *items: str) -> list[Entered]:
        """Enter all the items or none, since one missing card would misplace every later one.

        Raises AdvisorError, having changed nothing, if an item is refused or cannot be saved.
        """
        trial, entered = self._tried(items)
        kept = [step.entry for step in entered if step.entry.kind != "show"]
        if self.journal and kept:
            self.journal.record(kept)
        self.tracker = trial
        return entered

    def preview(self, item: str) -> Entered:
        """The effect that entering this item would have, without entering it."""
        return self._tried([item])[1][0]

    def take_warning(self) -> str | None:
        return self.journal.take_warning() if self.journal else None

    def journal_news(self) -> str | None:
        """Check the journal's file between entries, and return any warning or error."""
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
    """The setting that a journal saves so that winners-only mode is resumed."""
    return {"mode": mode} if mode == "winners only" else {}

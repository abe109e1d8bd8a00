"""A tracker with its journal: where every entry goes, from lines or from the screen."""

from collections.abc import Sequence
from dataclasses import dataclass, fields

from advisor.errors import AdvisorError, UsageError
from advisor.game.entries import Entry, parse_entry
from advisor.game.position import Position
from advisor.game.table import Table
from advisor.game.tracker import Tracker
from advisor.records.journal import Journal

_NOT_TERMS = ("name", "description", "document")


@dataclass
class Session:
    tracker: Tracker
    journal: Journal | None = None
    prefers_any_order: bool = False

    @property
    def position(self) -> Position:
        return self.tracker.position

    @property
    def any_order(self) -> bool:
        """A round is finished in the mode in which it was begun."""
        return bool(self.position.loose) if self.position.in_round else self.prefers_any_order

    def enter(self, item: str) -> Entry:
        """Raises AdvisorError, having changed nothing, if the item is refused or not saved."""
        entry = parse_entry(item, any_order=self.any_order)
        self.tracker.enter(entry, self.journal.record if self.journal else None)
        return entry

    def enter_all(self, items: Sequence[str]) -> None:
        """All or none, since one card left out would put every later one in the wrong hand."""
        trial = Session(self.tracker.copy(), None, self.prefers_any_order)
        for session in (trial, self):
            for done, item in enumerate(items):
                try:
                    session.enter(item)
                except AdvisorError as error:
                    taken = f"Only {done} taken" if done and session is self else "Nothing taken"
                    place = f"{taken}. Item {done + 1} of {len(items)}: " * (len(items) > 1)
                    raise UsageError(f"{place}{error}") from None


def check_same_table(journal: Journal, recorded: Table, asked: Table) -> None:
    """A journal is of one table from its first line to its last."""
    differing = [
        each.name.replace("_", " ")
        for each in fields(Table)
        if each.name not in _NOT_TERMS and getattr(recorded, each.name) != getattr(asked, each.name)
    ]
    if differing:
        raise UsageError(
            f"{journal.path} records its own table ({recorded.name}), and your options change its "
            f"{', '.join(differing)}. Leave the table options out, or --record to another file."
        )

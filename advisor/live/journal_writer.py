"""The writer. An entry counts only once it is on disk, in a file that still has a name."""

import json
import os
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import fields
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from advisor.errors import AdvisorError, UsageError
from advisor.files import JOURNAL_FORMAT
from advisor.game.entries import Entry
from advisor.game.table import Table
from advisor.live.locked_file import LockedFile
from advisor.records.journal import (
    MAX_BYTES,
    VERSION,
    Replayed,
    is_torn_header,
    needs_version_2,
    replay,
)
from advisor.records.journal_folder import new_journal_path, note_journal

_LABELS_OF_A_TABLE = ("name", "description", "document")


class JournalWriteError(AdvisorError):
    """An entry could not be put on disk, and so was not accepted."""


class JournalWriter:
    """Appends to a locked journal. `found` is the file's earlier content, if it was a journal."""

    def __init__(self, path: Path, *, keep_empty: bool = True) -> None:
        self._keep_empty, self._is_noted = keep_empty, False
        self._warning: str | None = None
        self._file = LockedFile(path)
        try:
            raw = self._file.read()
            self.found = None if is_torn_header(raw) else replay(raw, str(path))
        except BaseException:
            self._file.close()
            raise
        # A copy of the whole journal, so that it can be rewritten whatever happens to the file.
        self._content = bytearray(raw[: self.found.whole_bytes if self.found else 0])
        self._torn_end = raw[len(self._content) :]
        self.was_torn = bool(self._torn_end)
        self.has_entries = bool(self.found and self.found.has_entries)
        self._version = self.found.version if self.found else VERSION
        self._is_practice = bool(self.found and self.found.is_practice)
        self.settings = dict(self.found.settings) if self.found else {}

    @property
    def path(self) -> Path:
        return self._file.path

    def begin(self, table: Table, *, practice: bool = False) -> None:
        """Start a new journal for this table."""
        self._is_practice = practice
        marks = {"practice": True} if practice else {}
        self._append(
            [{"format": JOURNAL_FORMAT, "version": VERSION, **marks, "table": table.document}]
        )
        self._file.sync_folder()

    def record(self, entries: Sequence[Entry]) -> None:
        """Save all these entries, or none of them."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        lines = [{"entry": str(entry), "at": now} for entry in entries]
        self._append(lines, version=VERSION if any(map(needs_version_2, entries)) else 1)
        self.has_entries = True
        if not self._is_noted:
            self._note()

    def save_settings(self, settings: Mapping[str, str]) -> None:
        if settings != self.settings:
            self._append([{"settings": settings}], version=VERSION)
            self.settings = dict(settings)

    def take_warning(self) -> str | None:
        """Return and clear the warning about the journal's file, if there is one."""
        warning, self._warning = self._warning, None
        return warning

    def check_file(self) -> None:
        """Write the journal again if its file has been removed, moved, replaced or changed."""
        if self._file.holds(self._content, self._torn_end):
            return
        old = self._file
        is_gone = not os.path.lexists(old.path)
        old.close()
        places = [old.path if is_gone else _free_name_beside(old.path)]
        with suppress(UsageError):
            places.append(_free_name_beside(new_journal_path()))
        if not any(map(self._write_again, places)):
            raise JournalWriteError(
                f"NOT SAVED: {old.path} is gone or replaced, and the journal cannot be written "
                "again there or in the journals' folder. Make room in either, and try again."
            )
        self._warning = (
            f"The journal's file was {'removed' if is_gone else 'replaced or changed'}. "
            f"Nothing is lost: all entries are saved again in {self.path}."
        )
        if self.has_entries:
            self._note()

    def _write_again(self, path: Path) -> bool:
        try:
            file = LockedFile(path)
        except UsageError:
            return False
        try:
            file.write_from(0, self._content)
        except OSError:
            file.close()
            return False
        file.sync_folder()
        self._file, self._torn_end = file, b""
        return True

    def _note(self) -> None:
        self._is_noted = True
        note_journal(self.path, as_latest=not self._is_practice)

    def _append(self, lines: Sequence[Mapping[str, object]], version: int = 1) -> None:
        """Append lines durably. `version` is the oldest format version that can read them."""
        if version > self._version:
            lines = [{"version": version}, *lines]
        added = "".join(f"{json.dumps(line)}\n" for line in lines).encode()
        if self._content and not self._content.endswith(b"\n"):
            added = b"\n" + added
        if len(self._content) + len(added) > MAX_BYTES:
            raise JournalWriteError(
                f"NOT SAVED: {self.path} has reached 20 MB. Start another journal."
            )
        self.check_file()
        self._torn_end = b""
        try:
            self._file.write_from(len(self._content), added)
        except OSError as error:
            raise JournalWriteError(
                f"NOT SAVED, and so not taken: {error.strerror}. Free some space or make the "
                f"disk writable, then try again. The journal is {self.path}."
            ) from None
        self._content += added
        self._version = max(self._version, version)

    def close(self) -> None:
        try:
            if self.has_entries:
                self.check_file()
        finally:
            self._file.close(discard=not (self.has_entries or self._keep_empty))


def _free_name_beside(path: Path) -> Path:
    endings = ("-recovered" if n == 1 else f"-recovered-{n}" for n in count(1))
    names = (path.with_name(f"{path.stem[:200]}{ending}.jsonl") for ending in endings)
    return next(name for name in names if not os.path.lexists(name))


def check_same_table(path: Path, found: Replayed, asked: Table) -> None:
    """Refuse options that would change a journal's table, which is fixed when it is created."""
    recorded = found.tracker.position.table
    differing = [
        field.name.replace("_", " ")
        for field in fields(Table)
        if field.name not in _LABELS_OF_A_TABLE
        and getattr(recorded, field.name) != getattr(asked, field.name)
    ]
    if differing:
        raise UsageError(
            f"{path} records its own table ({recorded.name}), and your options change its "
            f"{', '.join(differing)}. Leave the table options out, or --record to another file."
        )

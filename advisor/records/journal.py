"""The live journal: JSON Lines, a header with the table and then one entry a line."""

import json
import os
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from platformdirs import user_data_path

from advisor.errors import AdvisorError, DataError, UsageError
from advisor.game.entries import Entry, parse_entry
from advisor.game.table import Table
from advisor.game.tracker import Tracker
from advisor.tables.build import build
from advisor.tables.schema import TableKeyError

VERSION = 1
MAX_BYTES = 20_000_000
_MAGIC = "baccarat-advisor journal"
_BOM = b"\xef\xbb\xbf"


class JournalWriteError(AdvisorError):
    """An entry could not be put on disk, and so was not accepted."""


def is_journal(start: bytes) -> bool:
    return f'"{_MAGIC}"'.encode() in start[:200] and start.removeprefix(_BOM).startswith(b"{")


@dataclass
class Replayed:
    tracker: Tracker
    whole_bytes: int  # what follows is a torn line, which was never shown


def replay(raw: bytes, name: str) -> Replayed:
    if len(raw) > MAX_BYTES:
        raise DataError(f"{name}: over the limit of 20 MB for a journal.")
    lines = raw.removeprefix(_BOM).split(b"\n")
    header = _parsed(lines[0])
    if header and is_journal(raw) and header.get("version") in range(VERSION + 1, 1000):
        raise DataError(f"{name}: written by a later version. Upgrade baccarat-advisor to open it.")
    if not (header and is_journal(raw) and isinstance(header.get("table"), dict)):
        raise DataError(f"{name}, line 1: not the header of a journal. Name another file.")
    if header.get("version") != VERSION:
        raise DataError(f'{name}, line 1: the version is unknown. Restore "version": {VERSION}.')
    try:
        # As recorded. Merging it as a table file would give an EZ Banker its commission back.
        tracker = Tracker(build(header["table"]))
    except TableKeyError as error:
        raise DataError(f"{name}, line 1: {error}") from None
    for number, line in enumerate(lines[1:], start=2):
        record = _parsed(line)
        if record is None and number == len(lines):
            return Replayed(tracker, len(raw) - len(line))
        if not line.strip():
            continue
        try:
            if record is None or not isinstance(record.get("entry"), str):
                raise UsageError("Not a journal entry.")
            tracker.enter(parse_entry(record["entry"]))
        except UsageError as error:
            raise DataError(f"{name}, line {number}: {error} Mend or remove that line.") from None
    return Replayed(tracker, len(raw))


def _parsed(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict):
            return record
    return None


def journal_folder() -> Path:
    chosen = os.environ.get("BACCARAT_HOME")
    return Path(chosen) if chosen else user_data_path("baccarat-advisor", appauthor=False)


def new_journal_path() -> Path:
    folder = journal_folder()
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(
            f"{folder}: cannot keep journals there ({error.strerror}). Use --record FILE."
        ) from None
    return folder / f"{datetime.now():%Y%m%d-%H%M%S}-{os.getpid()}.jsonl"


def latest_journal_path() -> Path:
    with suppress(OSError, ValueError):
        path = Path(os.fsdecode((journal_folder() / "latest").read_bytes()))
        if path.is_file():
            return path
    raise UsageError("There is no journal to resume. Name one with --record FILE, or start afresh.")


class Journal:
    """An open journal, held by this process alone. `tracker` is None until it has begun."""

    def __init__(self, path: Path, *, keep_empty: bool = True) -> None:
        self.path, self._keep_empty = path, keep_empty
        self.has_entries = self._noted_as_latest = False
        with ExitStack() as held:
            try:
                existed = path.exists()
                if existed and not path.is_file():
                    raise UsageError(f"{path} is a folder or a device. Name a file to record in.")
                if not path.parent.is_dir():
                    raise UsageError(f"{path}: there is no folder {path.parent}. Create it first.")
                path.open("ab").close()  # the lock would report some failures as "in use"
                real = path.resolve()
                lock = FileLock(real.with_name(f".{real.name[:200]}.lock"), timeout=0)
                held.enter_context(lock)
                held.callback(self._tidy_up, Path(lock.lock_file))
                self._created = not existed
                self._file = held.enter_context(path.open("a+b", buffering=0))
                self.tracker = self._take_over()
            except Timeout:
                raise UsageError(
                    f"{path} is in use by another `baccarat live`. Close that one, "
                    "or --record to another file."
                ) from None
            except OSError as error:
                raise UsageError(
                    f"{path}: cannot write a journal there ({error.strerror}). "
                    "Use --record with another place."
                ) from None
            self._held = held.pop_all()

    def _take_over(self) -> Tracker | None:
        with self.path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
        opening = json.dumps({"format": _MAGIC})[:-1].encode()
        torn_header = (
            b"\n" not in raw and opening.startswith(raw[: len(opening)]) and not _parsed(raw)
        )
        replayed = None if torn_header else replay(raw, str(self.path))
        self._size = replayed.whole_bytes if replayed else 0
        self._pending = b"\n" if self._size and not raw[: self._size].endswith(b"\n") else b""
        self.torn = self._size < len(raw)
        self.has_entries = b"\n" in raw[: self._size].strip()
        return replayed.tracker if replayed else None

    def begin(self, table: Table) -> Tracker:
        """Start a new journal for this table."""
        self._write({"format": _MAGIC, "version": VERSION, "table": table.document})
        if os.name == "posix":  # a new file is only durable once its folder is
            with suppress(OSError):
                folder = os.open(self.path.resolve().parent, os.O_RDONLY)
                try:
                    os.fsync(folder)
                finally:
                    os.close(folder)
        self.tracker = Tracker(table)
        return self.tracker

    def record(self, entry: Entry) -> None:
        self._write({"entry": str(entry), "at": datetime.now(UTC).isoformat(timespec="seconds")})
        self.has_entries = True
        if not self._noted_as_latest:
            self._noted_as_latest = True
            with suppress(OSError):
                journal_folder().mkdir(parents=True, exist_ok=True)
                draft = journal_folder() / f"latest.{os.getpid()}"
                draft.write_bytes(os.fsencode(self.path.resolve()))
                draft.replace(journal_folder() / "latest")

    def _write(self, record: dict[str, Any]) -> None:
        line = self._pending + json.dumps(record).encode() + b"\n"
        try:
            if self._size + len(line) > MAX_BYTES:
                raise JournalWriteError(
                    f"NOT SAVED: {self.path} has reached 20 MB. Start another journal."
                )
            if self.torn:
                self._file.truncate(self._size)
            self.torn = True
            written = 0
            while written < len(line):
                written += self._file.write(line[written:])
            os.fsync(self._file.fileno())
        except OSError as error:
            with suppress(OSError):
                self._file.truncate(self._size)
            raise JournalWriteError(
                f"NOT SAVED, and so not taken: {error.strerror}. Free some space or make the "
                f"disk writable, then try again. The journal is {self.path}."
            ) from None
        self._size, self._pending, self.torn = self._size + len(line), b"", False

    def close(self) -> None:
        self._held.close()

    def _tidy_up(self, lock_file: Path) -> None:
        with suppress(OSError):
            unwanted = not self._keep_empty or not self.path.stat().st_size
            if self._created and not self.has_entries and unwanted:
                self.path.unlink()
        # While it is still held, so that nobody can have taken it in between.
        with suppress(OSError):
            lock_file.unlink()

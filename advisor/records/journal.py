"""The live journal: JSON Lines, a header with the table and then one entry a line.

Version 2 adds kinds of entry and lines of settings, and version 3 adds `restart` and two terms of
the table. Older lines keep their meaning, and a journal claims the oldest version that it can.
"""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

from platformdirs import user_data_path

from advisor.errors import DataError, UsageError
from advisor.files import JOURNAL_FORMAT
from advisor.game.entries import Entry, parse_entry
from advisor.game.table import Table
from advisor.game.tracker import RefusedEntryError, Tracker
from advisor.tables.schema import TableKeyError, build

VERSION = 3
MAX_BYTES = 20_000_000
_BOM = b"\xef\xbb\xbf"
# An entry as it is written. Matching this is several times as fast as parsing JSON.
_USUAL_LINE = re.compile(rb'\{"entry": "([\w ?.=-]+)", "at": "([\w:+-]+)"\}\r?')


def is_journal(start: bytes) -> bool:
    names_format = f'"{JOURNAL_FORMAT}"'.encode() in start[:200]
    return names_format and start.removeprefix(_BOM).startswith(b"{")


def is_torn_header(raw: bytes) -> bool:
    """Whether this is a journal whose first line was cut short by a crash."""
    opening = json.dumps({"format": JOURNAL_FORMAT})[:-1].encode()
    return b"\n" not in raw and opening.startswith(raw[: len(opening)]) and not _parsed(raw)


def torn_line_text(torn_end: bytes) -> str:
    entries = torn_end.count(b'"entry"')
    holding = f" It holds {entries:,} entries: put each on a line of its own to use them."
    return f"The journal's last line is torn, and is left out.{holding if entries > 1 else ''}"


def version_of_entry(entry: Entry) -> int:
    if entry.kind == "restart":
        return 3
    words_of_2 = ("insert", "delete", "edit", "repeat", "double")
    return 2 if entry.kind in words_of_2 or entry.winners or entry.bet else 1


def version_of_header(table: Table) -> int:
    return 3 if table.document.keys() & {"shuffle", "both_sides"} else 2


@dataclass(frozen=True)
class Replayed:
    tracker: Tracker
    has_entries: bool
    torn_end: bytes  # a last line that cannot be read, as a crash leaves it
    version: int  # of its last line, as a version 1 journal can be continued
    is_practice: bool  # kept by `baccarat play`
    settings: Mapping[str, str]  # the options to resume with, as last saved
    first_entered: datetime | None


def read_journal(path: Path) -> bytes:
    """At most one byte over the limit, which is enough for `replay` to refuse the file."""
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)


def replay(raw: bytes, name: str) -> Replayed:
    if len(raw) > MAX_BYTES:
        raise DataError(f"{name}: over the limit of 20 MB for a journal.")
    first, *lines = raw.removeprefix(_BOM).split(b"\n")
    header = _parsed(first) or {}
    table = _table_of(header, name)
    torn = lines.pop() if lines and _parsed(lines[-1]) is None else b""
    version, settings, first_time = header["version"], {}, ""
    entries: dict[int, Entry] = {}  # by line number
    for number, line in enumerate(lines, start=2):
        if usual := _USUAL_LINE.fullmatch(line):
            record = {"entry": usual[1].decode(), "at": usual[2].decode()}
        else:
            record = _parsed(line) or {}
        if isinstance(item := record.get("entry"), str):
            try:
                entries[number] = _entry(item)
            except UsageError as error:
                raise _faulty(name, number, error) from None
            first_time = first_time or str(record.get("at", ""))
        elif isinstance(saved := record.get("settings"), dict):
            settings = {key: str(value) for key, value in saved.items()}
        elif isinstance(claimed := record.get("version"), int):
            if (version := max(version, claimed)) > VERSION:
                raise _too_new(name)
        elif line.strip():
            raise _faulty(name, number, "Not a journal entry.")
    try:
        tracker = Tracker.replayed(table, list(entries.values()))
    except RefusedEntryError as error:
        raise _faulty(name, list(entries)[error.index], error) from None
    is_practice = header.get("practice") is True
    return Replayed(
        tracker, bool(entries), torn, version, is_practice, settings, _moment(first_time)
    )


def _table_of(header: dict[str, Any], name: str) -> Table:
    ours = header.get("format") == JOURNAL_FORMAT
    if ours and header.get("version") in range(VERSION + 1, 1000):
        raise _too_new(name)
    if not (ours and isinstance(header.get("table"), dict)):
        raise DataError(f"{name}, line 1: not the header of a journal. Name another file.")
    if header.get("version") not in range(1, VERSION + 1):
        raise DataError(f'{name}, line 1: the version is unknown. Restore "version": {VERSION}.')
    try:
        # Build the table exactly as recorded. Merging it as a table file would restore the
        # commission on an EZ Banker.
        return build(header["table"])
    except TableKeyError as error:
        raise DataError(f"{name}, line 1: {error}") from None


_entry = lru_cache(1024)(parse_entry)


def _faulty(name: str, line: int, reason: UsageError | str) -> DataError:
    return DataError(f"{name}, line {line}: {reason} Mend or remove that line.")


def _too_new(name: str) -> DataError:
    return DataError(f"{name}: written by a later version. Upgrade baccarat-advisor to open it.")


def _moment(time: str) -> datetime | None:
    with suppress(ValueError, OverflowError):
        return datetime.fromisoformat(time).astimezone(UTC)
    return None


def _parsed(line: bytes) -> dict[str, Any] | None:
    with suppress(ValueError, RecursionError):
        if isinstance(record := json.loads(line), dict):
            return record
    return None


# --- Where journals are kept, and which is the latest
#
# Beside its journals the folder holds two files: `latest`, with the path of the one last written
# to, and `elsewhere`, with a line for each journal that was recorded outside the folder.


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


def latest_journal_path(
    advice: str = "Name a file, or keep a journal with `baccarat live`.",
) -> Path:
    """The journal that `live` last wrote to. `advice` ends the error if there is none."""
    latest = noted_as_latest()
    if latest is None:
        raise UsageError(f"There is no journal yet. {advice}")
    if not os.path.isfile(latest):  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        raise UsageError(
            f"The latest journal, {latest}, is gone; `baccarat journals` lists others. {advice}"
        )
    return latest


def noted_as_latest() -> Path | None:
    with suppress(OSError):
        if noted := (journal_folder() / "latest").read_bytes():
            return Path(os.fsdecode(noted))
    return None


def known_journals() -> list[Path]:
    """The journals in the folder, and those recorded elsewhere that still exist."""
    latest = noted_as_latest()
    paths = [*journal_folder().glob("*.jsonl"), *_elsewhere(), *([latest] if latest else [])]
    return sorted({path.resolve() for path in filter(os.path.isfile, paths)})


def note_journal(path: Path, *, as_latest: bool) -> None:
    """Register a journal so that it can be listed and resumed. A failure here loses no entry."""
    folder, path = journal_folder(), path.resolve()
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
        if path not in folder.resolve().glob("*.jsonl") and path not in _elsewhere():
            with (folder / "elsewhere").open("ab") as listed:
                listed.write(os.fsencode(path) + b"\n")
        if as_latest:
            draft = folder / f"latest.{os.getpid()}"
            draft.write_bytes(os.fsencode(path))
            draft.replace(folder / "latest")


def _elsewhere() -> list[Path]:
    with suppress(OSError):
        lines = (journal_folder() / "elsewhere").read_bytes().splitlines()
        return [Path(os.fsdecode(line)) for line in lines if line]
    return []

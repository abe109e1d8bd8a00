"""Write journals durably, restore their options, and list them."""

import json
import os
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, fields
from datetime import UTC, datetime
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from advisor.errors import AdvisorError, UsageError
from advisor.files import JOURNAL_FORMAT, journal_lock
from advisor.game.entries import Entry
from advisor.game.table import Table
from advisor.live.accounts import OwnBets
from advisor.live.options import KeptCountKeywords, SavedKeywords
from advisor.options import MoneyKeywords
from advisor.records.journal import (
    MAX_BYTES,
    Replayed,
    is_journal,
    is_torn_header,
    journal_folder,
    known_journals,
    new_journal_path,
    note_journal,
    noted_as_latest,
    read_journal,
    replay,
    torn_line_text,
    version_of_entry,
    version_of_header,
)
from advisor.results import Result
from advisor.settings import declared
from advisor.strategy.specs import absolute_spec

# --- A journal's file on the disk: locked, appended to and synced


class LockedFile:
    """A file that is open for appending, with a lock against other writers of journals."""

    def __init__(self, path: Path) -> None:
        self.path, self._discard = path, False
        with ExitStack() as held:
            try:
                existed = path.exists()
                if existed and not path.is_file():
                    raise UsageError(f"{path} is a folder or a device. Name a file to record in.")
                if not path.parent.is_dir():
                    raise UsageError(f"{path}: there is no folder {path.parent}. Create it first.")
                path.open("ab").close()  # the lock would report some failures as "in use"
                lock = FileLock(journal_lock(path), timeout=0)
                held.enter_context(lock)
                self._last_stat = path.stat()
                held.callback(self._tidy_up, Path(lock.lock_file), created=not existed)
                self._open = held.enter_context(path.open("a+b", buffering=0))
            except Timeout:
                raise UsageError(
                    f"{path} is in use by another `baccarat live` or `play`. Close that one, "
                    "or --record to another file."
                ) from None
            except OSError as error:
                raise UsageError(
                    f"{path}: cannot write a journal there ({error.strerror}). "
                    "Use --record with another place."
                ) from None
            self._held = held.pop_all()

    def holds(self, content: bytearray, torn_end: bytes) -> bool:
        """Whether the path still names the open file, and the file has exactly these bytes."""
        try:
            now, left = self.path.stat(), self._last_stat
            if self._open.closed or not os.path.samestat(now, left):
                return False
            touched = (now.st_size, now.st_mtime_ns) != (left.st_size, left.st_mtime_ns)
            return not touched or read_journal(self.path) == content + torn_end
        except OSError:
            return False

    def write_from(self, offset: int, data: bytes | bytearray) -> None:
        """Replace everything from `offset` on with `data`. On failure, the file ends there."""
        try:
            if self._last_stat.st_size != offset:
                self._open.truncate(offset)
            written = 0
            while written < len(data):
                written += self._open.write(data[written:])
            _sync(self._open.fileno())
        except OSError:
            with suppress(OSError):
                self._open.truncate(offset)
            raise
        finally:
            self._last_stat = os.fstat(self._open.fileno())

    def sync_folder(self) -> None:
        """A new file is only durable once its folder is."""
        if os.name == "posix":
            with suppress(OSError):
                folder = os.open(self.path.resolve().parent, os.O_RDONLY)
                try:
                    _sync(folder)
                finally:
                    os.close(folder)

    def close(self, *, discard: bool = False) -> None:
        """Close the file, and remove it if it was created here and is empty or discarded."""
        self._discard = discard
        self._held.close()

    def _tidy_up(self, lock_file: Path, *, created: bool) -> None:
        with suppress(OSError):
            now = self.path.stat()
            unwanted = self._discard or not self._last_stat.st_size
            is_ours = (
                os.path.samestat(now, self._last_stat) and now.st_size == self._last_stat.st_size
            )
            if created and unwanted and is_ours:
                self.path.unlink()
        # Remove the lock file while holding it, so that no other process can have taken it.
        with suppress(OSError):
            lock_file.unlink()


def _sync(descriptor: int) -> None:
    """Flush to the disk. macOS needs F_FULLFSYNC for that, which not every volume supports."""
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
    os.fsync(descriptor)


# --- The writer. An entry counts only once it is on disk, in a file that still has a name.


class JournalWriteError(AdvisorError):
    """An entry could not be put on disk, and so was not accepted."""


class JournalWriter:
    """Appends to a locked journal. `found` is the file's earlier content, if it was a journal."""

    def __init__(self, path: Path, *, keep_empty: bool = True) -> None:
        self._keep_empty, self._is_registered = keep_empty, False
        self._warning: str | None = None
        self._file = LockedFile(path)
        try:
            raw = read_journal(path)
            self.found = None if is_torn_header(raw) else replay(raw, str(path))
        except BaseException:
            self._file.close()
            raise
        # A copy of the whole journal, so that it can be rewritten whatever happens to the file.
        self._torn_end = self.found.torn_end if self.found else raw
        self._content = bytearray(raw.removesuffix(self._torn_end))
        self.has_entries = bool(self.found and self.found.has_entries)
        self._version = self.found.version if self.found else 0
        self._is_practice = bool(self.found and self.found.is_practice)
        self.settings = dict(self.found.settings) if self.found else {}

    @property
    def path(self) -> Path:
        return self._file.path

    def begin(self, table: Table, *, practice: bool = False) -> None:
        """Start a new journal for this table."""
        self._is_practice, self._version = practice, version_of_header(table)
        marks = {"practice": True} if practice else {}
        self._append(
            [{"format": JOURNAL_FORMAT, "version": self._version, **marks, "table": table.document}]
        )
        self._file.sync_folder()

    def record(self, entries: Sequence[Entry]) -> None:
        """Save all these entries, or none of them."""
        now = datetime.now(UTC).isoformat(timespec="seconds")
        lines = [{"entry": str(entry), "at": now} for entry in entries]
        self._append(lines, version=max(map(version_of_entry, entries), default=1))
        self.has_entries = True
        if not self._is_registered:
            self._register()

    def save_settings(self, settings: Mapping[str, str]) -> None:
        if settings != self.settings:
            self._append([{"settings": settings}], version=2)
            self.settings = dict(settings)

    def set_aside_torn_end(self) -> None:
        """Move a last line that cannot be read to a file of its own, so that nothing is erased."""
        if self._torn_end.strip():
            kept = _free_name_beside(self.path, "torn", ".txt")
            try:
                with closing(LockedFile(kept)) as file:
                    file.write_from(0, self._torn_end)
                    file.sync_folder()
                self._file.write_from(len(self._content), b"")
            except (OSError, UsageError):
                raise JournalWriteError(
                    f"{self.path}: its last line is torn, and cannot be kept in {kept.name} "
                    "beside it. Make room there, or mend or remove that line."
                ) from None
            self._warning = f"{torn_line_text(self._torn_end)} It is kept in {kept}."
            self._torn_end = b""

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
            self._register()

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

    def _register(self) -> None:
        self._is_registered = True
        note_journal(self.path, as_latest=not self._is_practice)

    def _append(self, lines: Sequence[Mapping[str, object]], version: int = 1) -> None:
        """Append lines durably. `version` is the oldest format version that can read them."""
        self.set_aside_torn_end()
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


def _free_name_beside(path: Path, word: str = "recovered", suffix: str = ".jsonl") -> Path:
    endings = (word if n == 1 else f"{word}-{n}" for n in count(1))
    names = (path.with_name(f"{path.stem[:200]}-{ending}{suffix}") for ending in endings)
    return next(name for name in names if not os.path.lexists(name))


def check_same_table(path: Path, found: Replayed, asked: Table) -> None:
    """Refuse options that would change a journal's table, which is fixed when it is created."""
    recorded = found.tracker.position.table
    differing = [
        field.name.replace("_", " ")
        for field in fields(Table)
        if field.name not in ("name", "description", "document")
        and getattr(recorded, field.name) != getattr(asked, field.name)
    ]
    if differing:
        raise UsageError(
            f"{path} records its own table ({recorded.name}), and your options change its "
            f"{', '.join(differing)}. Leave the table options out, or --record to another file."
        )


# --- The options that a journal keeps, so that resuming it brings them back

SavedSettings = Mapping[str, str]  # the text of each option, by its keyword

MONEY, COUNT = tuple(declared(MoneyKeywords)), tuple(declared(KeptCountKeywords))
KEPT = tuple(declared(SavedKeywords))
NAME = "strategy_name"  # the file name as typed, where "strategy" holds its absolute path
NO_STRATEGY = "none"


def merge_settings(saved: SavedSettings, given: SavedSettings) -> dict[str, str]:
    """Given settings override saved ones. A given strategy also discards the saved money settings,
    and any given count setting discards the whole saved count.
    """
    replaced = [NAME, *MONEY] if "strategy" in given else []
    if any(key in given for key in COUNT):
        replaced += COUNT
    settings = {key: saved[key] for key in (*KEPT, NAME) if key in saved and key not in replaced}
    settings.update(given)
    if settings.get("strategy") == NO_STRATEGY:
        del settings["strategy"]
    return settings


def own_money(saved: SavedSettings) -> dict[str, str]:
    """The saved settings that are the user's own once they stake, whatever strategy they follow."""
    return {key: saved[key] for key in ("bankroll", "stop_loss", "win_goal") if key in saved}


def settings_to_save(settings: SavedSettings) -> dict[str, str]:
    """The settings with an absolute strategy path, so that they work from any folder."""
    spec = settings.get("strategy")
    if spec is None or (absolute := absolute_spec(spec)) == spec:
        return dict(settings)
    return {**settings, "strategy": absolute, NAME: settings.get(NAME, spec)}


# --- The list of past journals, for `baccarat journals`


@dataclass(frozen=True, kw_only=True)
class JournalSummary(Result):
    """One journal. Money is that of the user's own stakes, in the table's currency."""

    path: str
    date: str  # of its first entry, in ISO 8601 with the local offset
    latest: bool  # whether commands take this one when given no file
    error: str | None = None  # why it cannot be read; the rest is then empty
    table: str | None = None
    practice: bool = False  # kept by `baccarat play`
    shoes: int = 0  # those with a finished round
    rounds: int = 0  # those whose winner is known
    bets: int = 0
    wagered: float = 0.0
    profit: float = 0.0
    expected_profit: float = 0.0
    not_settled: int = 0  # stakes that are left out of those figures


@dataclass(frozen=True, kw_only=True)
class JournalList(Result):
    folder: str  # where journals are kept unless another place is named
    journals: tuple[JournalSummary, ...]  # the newest first


def list_journals() -> JournalList:
    latest = noted_as_latest()
    found = [
        summary for path in known_journals() if (summary := _summary(path, latest=path == latest))
    ]
    found.sort(
        key=lambda journal: (datetime.fromisoformat(journal.date), journal.latest), reverse=True
    )
    return JournalList(folder=str(journal_folder()), journals=tuple(found))


def _summary(path: Path, *, latest: bool) -> JournalSummary | None:
    """Summarise a journal. Return None if the file is not a journal, or is empty."""
    changed = datetime.now(UTC)
    try:
        changed = datetime.fromtimestamp(path.stat().st_mtime, UTC)
        raw = read_journal(path)
        found = replay(raw, str(path)) if is_journal(raw) else None
    except (AdvisorError, OSError) as error:
        return JournalSummary(path=str(path), date=_local(changed), latest=latest, error=str(error))
    if not (found and found.has_entries):
        return None
    position = found.tracker.position
    own = OwnBets(position.table).totals(position)
    return JournalSummary(
        path=str(path),
        date=_local(found.first_entered or changed),
        latest=latest,
        table=position.table.name,
        practice=found.is_practice,
        shoes=sum(1 for shoe in position.shoes if shoe.rounds),
        rounds=len(position.all_rounds),
        bets=own.bets,
        wagered=own.wagered / 100,
        profit=own.profit / 100,
        expected_profit=own.expected_profit / 100,
        not_settled=own.not_settled,
    )


def _local(moment: datetime) -> str:
    with suppress(ValueError, OverflowError, OSError):  # a year at either end of the calendar
        moment = moment.astimezone()
    return moment.isoformat(timespec="seconds")

"""A journal's file on the disk: locked, appended to and synced."""

import os
import sys
from contextlib import ExitStack, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from advisor.errors import UsageError
from advisor.files import journal_lock
from advisor.records.journal import MAX_BYTES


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

    def read(self) -> bytes:
        with self.path.open("rb") as file:
            return file.read(MAX_BYTES + 1)

    def holds(self, content: bytearray, torn_end: bytes) -> bool:
        """Whether the path still names the open file, and the file has exactly these bytes."""
        try:
            now, left = self.path.stat(), self._last_stat
            if self._open.closed or not os.path.samestat(now, left):
                return False
            touched = (now.st_size, now.st_mtime_ns) != (left.st_size, left.st_mtime_ns)
            return not touched or self.read() == content + torn_end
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

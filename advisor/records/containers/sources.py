"""From the names on a command line to bytes."""

import glob
import re
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from advisor.errors import DataError, UsageError

STDIN = "-"
MAX_BYTES = 1_000_000_000
MAX_FILES = 50_000
_SUFFIXES = {".csv", ".tsv", ".tab", ".psv", ".txt", ".log", ".dat", ".json", ".jsonl", ".ndjson"}
_SUFFIXES |= {".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".sqlite", ".sqlite3"}
SQLITE_START = b"SQLite format 3\0"


def expand(names: Sequence[str]) -> list[str]:
    """Files, with folders and patterns opened out in natural order. Each file comes once."""
    found: dict[object, str] = {}
    for name in names:
        for file in [STDIN] if name == STDIN else _files(name):
            found.setdefault(Path(file).resolve(), file)
        if len(found) > MAX_FILES:
            raise UsageError(f"{name}: over the limit of {MAX_FILES:,} files. Read fewer at once.")
    return list(found.values())


def _files(name: str) -> list[str]:
    path = Path(name)
    if name and path.is_dir():
        inside = (each for each in path.rglob("*") if _may_hold_shoes(each))
        files = [
            str(each)
            for each in inside
            if each.is_file()
            and not any(p.startswith((".", "~$")) for p in each.relative_to(path).parts)
        ]
    elif name and path.exists():
        return [name]
    else:
        files = [each for each in glob.glob(name, recursive=True) if Path(each).is_file()]  # noqa: PTH207
    if not files:
        problem = "no shoe files in this folder" if name and path.is_dir() else "no such file"
        raise UsageError(f"{name}: {problem}. Check the path.")
    return sorted(
        files, key=lambda file: re.sub(r"\d+", lambda run: run[0].zfill(20), file.lower())
    )


def _may_hold_shoes(path: Path) -> bool:
    if path.suffix.lower() == ".db":  # Windows leaves files of another kind with this ending
        with suppress(OSError), path.open("rb") as file:
            return file.read(len(SQLITE_START)) == SQLITE_START
    return path.suffix.lower() in _SUFFIXES


def read_bytes(name: str) -> bytes:
    try:
        if name != STDIN and Path(name).is_file():
            check_size(Path(name).stat().st_size, MAX_BYTES, "a shoe file")
            raw = Path(name).read_bytes()
        elif name == STDIN:
            raw = sys.stdin.buffer.read(MAX_BYTES + 1) if sys.stdin else b""
        else:
            with Path(name).open("rb") as stream:
                raw = stream.read(MAX_BYTES + 1)
    except OSError as error:
        raise UsageError(f"cannot read it ({error.strerror}). Check the path.") from None
    check_size(len(raw), MAX_BYTES, "a shoe file")
    return raw


def check_size(size: int, most: int, what: str) -> None:
    if size > most:
        raise DataError(
            f"over the limit of {most // 10**6:,} MB for {what}. Split it, or save it as CSV."
        )


def damaged(kind: str, advice: str = "") -> DataError:
    cause = f"cannot be read as {kind}: it is damaged, cut short or protected."
    return DataError(f"{cause} Export it again. {advice}".strip())

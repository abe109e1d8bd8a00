"""From the names on a command line to bytes and text."""

import codecs
import glob
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from advisor.errors import DataError, UsageError
from advisor.records.options import AmbiguousFileError

STDIN = "-"
MAX_BYTES = 1_000_000_000
MAX_FILES = 50_000
_SUFFIXES = {".csv", ".tsv", ".tab", ".psv", ".txt", ".log", ".dat", ".json", ".jsonl", ".ndjson"}
_SUFFIXES |= {".parquet", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)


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
        inside = (each for each in path.rglob("*") if each.suffix.lower() in _SUFFIXES)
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


def as_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 with plain line ends, and the encoding it was in."""
    marked = next((name for bom, name in _BOMS if raw.startswith(bom)), None)
    encoding = marked or encoding or _unmarked_utf16(raw[:4096]) or "utf-8"
    if encoding != "utf-8" or not raw.isascii():
        try:
            raw = raw.decode(encoding).encode().replace(codecs.BOM_UTF8, b"")
        except UnicodeError as error:
            _refuse_binary(raw if "utf-16" not in encoding else b"")
            at = getattr(error, "start", 0)
            line = raw.count(b"\n", 0, at) + 1
            if marked or (at >= len(raw) - 3 and "end of data" in str(error)):
                raise DataError(
                    f"line {line} is cut short or damaged. Export the file again."
                ) from None
            raise AmbiguousFileError(
                f"line {line} is not {encoding} text. Name its encoding with --encoding, such as "
                "cp1252 (Western), gbk, big5, cp932 (Japanese) or cp949 (Korean); "
                "or save it as UTF-8."
            ) from None
    _refuse_binary(raw)
    if b"\r" in raw:
        raw = raw.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    return raw.translate(None, b"\x00\x1a\x1f"), encoding


def _unmarked_utf16(start: bytes) -> str | None:
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 5 and min(even, odd) < len(start) / 50:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _refuse_binary(raw: bytes) -> None:
    start = raw[:8192]
    if start.startswith((b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd")):
        raise DataError("this file is compressed. Unpack it first.")
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]", start))
    if controls > 2 + len(start) / 25 or start.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
        raise DataError("this is a binary file, not shoes. Give CSV, text, JSON, Excel or Parquet.")

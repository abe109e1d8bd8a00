"""Decode text, read small hand-typed files, and write files whole or not at all."""

import json
import os
import re
import shutil
import tomllib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from advisor.errors import DataError, UsageError
from advisor.events import FILE_REPLACED
from advisor.text import quoted

MAX_TEXT_BYTES = 1_000_000
JOURNAL_FORMAT = "baccarat-advisor journal"
_MARKED = ("utf-8-sig", "utf-16", "utf-32")  # the encodings that a byte-order mark announces
# Matches the header of any version or, in case that is damaged, an entry.
_JOURNAL_LINE = re.compile(
    rf'"format"\s*:\s*"{JOURNAL_FORMAT}"|^\{{\s*"entry"\s*:'.encode(), re.MULTILINE
)
# What forums and word processors make of spaces, quotes and minus signs.
_PLAIN_TYPE = str.maketrans("\u3000“”„‘’−–", ' """\'\'--', "\u200b\ufeff")
_CODE_FENCE = re.compile(r"^ *```\w* *$", re.MULTILINE)
# tomllib's memory grows with the square of a dotted key's parts: 80 KB of them take 3.8 GB.
_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_OVERLONG_KEY = re.compile(rf"\.(?:[ \t]*+{_KEY_PART}[ \t]*+\.){{50}}")


class UndecodableError(DataError):
    """Bytes are not text in the expected encoding. The caller adds the file's name and the fix."""

    def __init__(self, raw: bytes, encoding: str, error: UnicodeError) -> None:
        self.line = raw.count(b"\n", 0, getattr(error, "start", 0)) + 1
        # Without a byte-order mark, a bad last byte may just as well be an older encoding.
        self.is_cut_short = encoding in _MARKED and getattr(error, "start", 0) >= len(raw) - 6
        super().__init__(f"line {self.line} is not {encoding.removesuffix('-sig').upper()} text.")


def decode_text(raw: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text with plain line ends, and its encoding. A byte-order mark outranks `encoding`."""
    detected = json.detect_encoding(raw)
    encoding = detected if detected in _MARKED else encoding or detected
    try:
        text = raw.decode(encoding)
    except UnicodeError as error:
        raise UndecodableError(raw, encoding, error) from None
    # Files that were joined together have a byte-order mark at the start of each part.
    text = text.replace("\ufeff", "")
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n"), encoding


def read_text(path: Path) -> str:
    """A file typed by hand, such as a table or a strategy, as any editor saves it."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise UsageError(f"{path}: cannot read it ({error.strerror}). Check the path.") from None
    if len(raw) > MAX_TEXT_BYTES:
        raise DataError(f"{path}: over the limit of 1 MB. Is it the right file?")
    try:
        return decode_text(raw)[0]
    except UndecodableError as error:
        raise DataError(f"{path}, line {error.line}: not UTF-8 text. Save it as UTF-8.") from None


def read_toml(path: Path) -> dict[str, Any]:
    """A table or a system file, even one that was pasted from a forum or a word processor."""
    text = read_text(path).replace("\N{NO-BREAK SPACE}", " ")
    # A valid file keeps the curly quotes and dashes inside its own strings.
    with suppress(tomllib.TOMLDecodeError):
        return _parse_toml(text, path)
    try:
        return _parse_toml(_CODE_FENCE.sub("", text).translate(_PLAIN_TYPE), path)
    except tomllib.TOMLDecodeError as error:
        # Before Python 3.14, the message is the only place where tomllib gives the line.
        fault, _, place = str(error).rpartition(" (at ")
    lines, found = text.split("\n"), re.search(r"\d+", place)
    number = int(found[0]) if found else text.rstrip().count("\n") + 1
    raise DataError(
        f"{path}, line {number}: {quoted(lines[number - 1].strip(), 60)} is not valid TOML "
        f'({fault}). Write key = value, with text in "quotes", decimals with a point and a table '
        "in { braces } on one line, and give each key and [section] once."
    )


def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    too_deep = DataError(f"{path}: its keys or lists are nested too deeply. Is it the right file?")
    if _OVERLONG_KEY.search(text):
        raise too_deep
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise too_deep from None
    except tomllib.TOMLDecodeError:
        raise
    except ValueError:
        raise DataError(f"{path}: holds a number too long to read. Shorten it.") from None


def check_output(path: Path, inputs: Iterable[Path] = ()) -> None:
    """Refuse, before any long work, a path that cannot or must not be written."""
    if path.exists() and not path.is_file():
        raise UsageError(f"{path} is a folder or a device. Name a file to write.")
    if not path.parent.is_dir():
        raise UsageError(f"{path}: there is no folder {path.parent}. Create it first.")
    if not os.access(path.parent, os.W_OK) or (path.exists() and not os.access(path, os.W_OK)):
        raise UsageError(f"{path}: no permission to write there. Choose another place.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise UsageError(f"{path} is also an input and would be lost. Choose another name.")
    _refuse_journal(path)


def journal_lock(path: Path) -> Path:
    """The file that `live` locks while it has this journal open."""
    real = path.resolve()
    return real.with_name(f".{real.name[:200]}.lock")


def _refuse_journal(path: Path) -> None:
    """Refuse to overwrite a file that may be a journal, the only record of what was dealt."""
    try:
        with path.open("rb") as file:
            start = file.read(MAX_TEXT_BYTES)
    except FileNotFoundError:
        return
    except OSError as error:
        raise UsageError(
            f"{path}: cannot read it to see that it is no journal ({error.strerror}). "
            "Choose another name."
        ) from None
    just_opened = not start and journal_lock(path).exists()
    # Without its zero bytes, a journal that an editor saved as UTF-16 reads like any other.
    if just_opened or _JOURNAL_LINE.search(start.replace(b"\0", b"")):
        raise UsageError(f"{path} is a journal, and no output replaces one. Choose another name.")


@contextmanager
def atomic_path(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only once it is complete."""
    check_output(path)
    target = path.resolve()
    draft = target.with_name(f".{target.name[:100]}.{os.getpid()}.part")
    try:
        yield draft
        replaced = _put_in_place(draft, path)
    except OSError as error:
        raise UsageError(
            f"{path}: cannot write it ({error.strerror or error}). "
            "Free some space or choose another place."
        ) from None
    finally:
        if draft.exists():
            draft.unlink()
    if replaced:
        FILE_REPLACED.announce(path)


def _put_in_place(draft: Path, path: Path) -> bool:
    """Move the draft to `path`, and return whether it replaced a file."""
    target = path.resolve()
    # Unlike a rename, a link fails if the name is taken. Not every file system has links.
    with suppress(OSError):
        os.link(draft, target)
        return False
    taken = target.exists()
    if taken:
        with suppress(OSError):
            shutil.copymode(target, draft)
        with draft.open("ab") as file:  # so that a power cut leaves one of the two whole
            os.fsync(file.fileno())
    _refuse_journal(path)  # one may have been started there while the draft was written
    draft.replace(target)
    return taken

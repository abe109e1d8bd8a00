"""Shared wording, and users' text on its way to a terminal."""

import codecs
import io
import unicodedata
from collections.abc import Iterable


def printable(text: str) -> str:
    """Spell out control characters, so that text from a file cannot steer a terminal."""
    return "".join(
        char
        if char == "\n" or unicodedata.category(char) not in ("Cc", "Cf", "Cs")
        else char.encode("unicode_escape").decode()
        for char in text
    )


def _cut_short(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most] + "…"


def quoted(text: str, most: int = 40) -> str:
    return repr(_cut_short(text, most))


def described(value: object) -> str:
    """The repr of a wrong argument, cut short if long."""
    return _cut_short(repr(value), 40)


def counted(number: int, noun: str) -> str:
    """As in "1 shoe" and "1,200 shoes"."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listed(words: Iterable[str], last: str = "and", *, most: int | None = None) -> str:
    """As in "a, b and c" or, with `most=2`, "a, b and 1 more"."""
    named = list(words) or [""]
    if most and len(named) > most:
        named[most:] = [f"{len(named) - most} more"]
    *others, final = named
    return f"{', '.join(others)} {last} {final}" if others else final


_PLAINER = {"±": "+/-", "×": "x", "–": "-", "−": "-", "⁶": "^6", "·": "-", "→": "->"}


def _plainer(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    char = error.object[error.start]
    letters = unicodedata.normalize("NFKD", char).encode("ascii", "ignore").decode()
    return _PLAINER.get(char) or letters or "?", error.start + 1


def tolerate_any_encoding(stream: object) -> None:
    """Where a terminal lacks a character, write the nearest plain one."""
    codecs.register_error("plainer", _plainer)
    if isinstance(stream, io.TextIOWrapper):
        stream.reconfigure(errors="plainer")

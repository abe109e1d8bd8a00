"""How an option is declared, parsed, and named in a message.

An option is declared once, as a key of a TypedDict annotated with an `Option`. The command's flag,
the function's keyword, `sweep --vary` and a journal's saved settings all derive from that key.
"""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from numbers import Integral
from pathlib import Path
from pkgutil import resolve_name
from typing import Any, TypeVar

from advisor.errors import UnknownKeywordError, UsageError, did_you_mean
from advisor.text import quoted

T = TypeVar("T")

# Amounts and rates may be given as text, which is read exactly.
Number = int | float | str


@dataclass(frozen=True)
class Option:
    """The declaration of one option."""

    help: str
    metavar: str = ""  # the placeholder in the help; with neither it nor choices, this is a flag
    # Converts what was given. A parser in a module that is slow to import is named as
    # "module:function", so that `--help` stays quick.
    parse: Callable[[Any], Any] | str | None = None
    default: object = None  # as a user would give it
    choices: Sequence[str] = ()
    repeats: bool = False
    needs: str | None = None  # another option, without which this one has no effect
    flags: Sequence[str] = ()  # its spellings in a command, where they are not its name
    offers: str = ""  # names the function that lists values for a shell to complete
    panel: str | None = None  # its heading in the help

    def value_of(self, given: object) -> Any:
        if self.choices:
            return _choose(given, self.choices)
        if self.parse is None:
            return given
        return (resolve_name(self.parse) if isinstance(self.parse, str) else self.parse)(given)


def declared(group: type) -> dict[str, Option]:
    """The options of a TypedDict of keywords, by name."""
    return {name: hint.__metadata__[0] for name, hint in group.__annotations__.items()}


def picked(given: Mapping[str, object], group: type) -> Any:
    """Those keywords that belong to this group and were given a value."""
    return {k: v for k, v in given.items() if k in group.__annotations__ and v is not None}


class Settings:
    """The parsed value of every option in a group, with defaults for those not given."""

    def __init__(self, group: type, given: Mapping[str, object]) -> None:
        self._options = declared(group)
        for name in given:
            if name not in self._options:
                hint = did_you_mean(name, self._options)
                raise UnknownKeywordError(f"There is no keyword {quoted(name)} here. {hint}")
        self.given = picked(given, group)  # not parsed
        self._values = {
            name: parsed(name, option.value_of, value)
            for name, option in self._options.items()
            if (value := self.given.get(name, option.default)) is not None
        }

    def __getitem__(self, name: str) -> Any:
        assert name in self._options, name
        return self._values.get(name)

    def __contains__(self, name: str) -> bool:
        return name in self.given

    def values(self) -> dict[str, Any]:
        """By name, for every option that was given or has a default."""
        return dict(self._values)

    def idle_notes(self) -> list[str]:
        """A note for each option that was given without the option that it needs."""
        return [
            no_effect(name, f"without {flag(needed)}")
            for name in self.given
            if (needed := self._options[name].needs) and needed not in self
        ]


# Naming an option

_in_a_command = False


@contextmanager
def spelt_as_options() -> Iterator[None]:
    """While a command runs, errors say `--trip-shoes 1` in place of `trip_shoes=1`."""
    global _in_a_command
    before, _in_a_command = _in_a_command, True
    try:
        yield
    finally:
        _in_a_command = before


def in_a_command() -> bool:
    return _in_a_command


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def setting(name: str, value: object = None, *, keyword: str | None = None) -> str:
    """An option as its user spells it, with an example value if given, for use in an error.

    `keyword` is for a Python name that is not the option's. Sentences inside a result always use
    `flag` instead, so that `to_json()` equals `--json`.
    """
    if not _in_a_command:
        spelt = keyword or name
        return spelt if value is None else f"{spelt}={value!r}".replace("'", '"')
    if isinstance(value, Mapping):
        value = ",".join(f"{key}={entry}" for key, entry in value.items())
    return flag(name) if value is None or value is True else f"{flag(name)} {value}"


def no_effect(name: str, why: str) -> str:
    return f"{flag(name)} has no effect {why}."


def command_line(words: Iterable[str]) -> str:
    """A `baccarat` command, quoted so that it can be pasted into this system's shell."""
    import shlex
    import subprocess

    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)(["baccarat", *words])


# Parsers. Their errors leave the option's name to `parsed`.


def parsed(name: str, parse: Callable[[Any], T], given: object) -> T:
    """Parse an option's value. An error names the option."""
    try:
        return parse(given)
    except UsageError as error:
        raise UsageError(f"{setting(name)}: {error}") from None


def whole(least: int, most: int) -> Callable[[object], int]:
    """A parser of whole numbers from `least` to `most`."""

    def parse(given: object) -> int:
        number = given
        if isinstance(given, str):
            with suppress(ValueError):
                number = int(given)
        is_whole = isinstance(number, Integral) and not isinstance(number, bool)
        if not is_whole or not least <= int(str(number)) <= most:
            raise UsageError(
                f"use a whole number from {least:,} to {most:,}, not {quoted(str(given))}."
            )
        return int(str(number))

    return parse


def true_or_false(given: object) -> bool:
    """A flag, which a sweep, a journal or a system file may give as text."""
    return _choose(str(given).strip().lower(), ("true", "false", "yes", "no")) in ("true", "yes")


def _choose(given: object, choices: Sequence[str]) -> str:
    for choice in choices:
        if str(given).replace("_", "-") == choice.replace("_", "-"):
            return choice
    hint = did_you_mean(str(given), choices)
    raise UsageError(f"{quoted(str(given))} is not one of its choices. {hint}")


def texts(given: object) -> list[str]:
    """One text or several, for an option that repeats."""
    if isinstance(given, str):
        return [given]
    if not isinstance(given, Iterable):
        raise UsageError(f"give a text or a list of texts, not {quoted(repr(given))}.")
    return [str(entry) for entry in given]


def file_path(given: object) -> Path:
    if not isinstance(given, str | os.PathLike):
        raise UsageError(f"give the path of a file, not {quoted(repr(given))}.")
    return Path(given)

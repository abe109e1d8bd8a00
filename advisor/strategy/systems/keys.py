"""The keys of a system, their limits, and readers of their values.

Every value may also be text, as it is when it comes from a spec.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, TypeVar

from advisor.errors import UsageError, closest, did_you_mean
from advisor.game.money import exact_number
from advisor.text import quoted

T = TypeVar("T")

FORMAT = 1
MOST_RULES = 50
MOST_PATTERNS = 1000  # in the whole system
LONGEST_PATTERN = 40
LONGEST_TEMPLATE = 200
MOST_STEPS = 500
LONGEST_RUN = 100  # of wins or losses to wait for
MOST_TRIES = 20  # further wins at one step of a ladder
MOST_STAKE = 10**9  # in units
MOST_SHARE = 1000  # of one of several bets
LAST_ROUND = 1000

SECTIONS = ("pick", "stake", "steps", "shoe")
TOP = ("format", "name", "description", *SECTIONS)
SOURCES = ("after", "repeat", "side", "bets")  # what a rule bets on; it has exactly one
SWITCHES = ("switch_after_losses", "switch_after_wins")
PICK = (*SOURCES, "rules", "when", *SWITCHES, "wait_for_losses", "main")
ROAD_KEYS = ("big_eye_boy", "small_road", "cockroach_pig")
WHEN = (
    *("natural", "pair", "tie", "winner", "winning_total", "from_round", "to_round", "streak"),
    *ROAD_KEYS,
    "count",
)
COUNT = ("tags", "trigger", "below", "kind")
TRIES = ("ride", "double", "wins_needed")
LADDER = ("ladder", "on_loss", "on_win", "at_end", *TRIES, "on_loss_after_win")
STAKE = (*LADDER, "progression")
SHOE = ("restart", "stop_win", "stop_loss")

# Where each key belongs, so that a spec may leave that out and a misplaced key can be sent there.
HOME: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(COUNT, ("pick", "when", "count")),
    **dict.fromkeys(WHEN, ("pick", "when")),
    **dict.fromkeys(PICK, ("pick",)),
    **dict.fromkeys(STAKE, ("stake",)),
    **dict.fromkeys(SHOE, ("shoe",)),
    **dict.fromkeys(TOP, ()),
}
_OTHER_WORDS = {
    "bet": "side",
    "pattern": "after",
    "patterns": "after",
    "template": "repeat",
    "sequence": "repeat",
    "wait": "wait_for_losses",
    "switch": "switch_after_losses",
    "units": "ladder",
    "size": "progression",
    "version": "format",
    "title": "name",
    "round": "from_round",
    "total": "winning_total",
    "reset": "restart",
    "win_goal": "stop_win",
    "take_profit": "stop_win",
}


class SystemKeyError(Exception):
    """What is wrong, and at which key. The loader adds the file's name."""

    def __init__(self, key: str, problem: str) -> None:
        super().__init__(f"{key}: {problem}" if key else problem)


def _narrow(given: object) -> str:
    """As text, with the full-width letters of East Asian keyboards as ordinary ones."""
    return unicodedata.normalize("NFKC", str(given)).strip()


def plain_key(key: object) -> str:
    """Capitals, dashes and spaces make no difference to a key."""
    return re.sub(r"[\s-]+", "_", _narrow(key).lower())


class Section:
    """Some keys with their values, and the place in the system that errors name."""

    def __init__(self, given: object, place: str, known: Collection[str]) -> None:
        self.place = place
        if not isinstance(given, Mapping):
            raise SystemKeyError(
                place,
                f"should be a section, not {shown(given)}. "
                f"Write [{place}] on a line of its own, with its keys below it.",
            )
        self._values: dict[str, Any] = {}
        for written, value in given.items():
            key = plain_key(written)
            if key not in known:
                raise self.error(str(written)[:60], f"no such key. {_hint(key, known)}")
            if key in self._values:
                raise self.error(key, "is given twice. Give it once.")
            if value is not None:
                self._values[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def __len__(self) -> int:
        return len(self._values)

    def path(self, key: str) -> str:
        return f"{self.place}.{key}" if self.place else key

    def error(self, key: str, problem: str) -> SystemKeyError:
        return SystemKeyError(self.path(key), problem)

    def raw(self, key: str, default: object = None) -> Any:
        return self._values.get(key, default)

    def read(self, key: str, parse: Callable[[Any], T], default: Any = None) -> T | Any:
        return at(self.path(key), parse, self._values[key]) if key in self else default

    def section(self, key: str, known: Collection[str]) -> "Section":
        return Section(self._values.get(key, {}), self.path(key), known)

    def one_of(self, keys: Sequence[str]) -> str | None:
        """The one of these keys that is given, if any is."""
        given = [key for key in keys if key in self]
        if len(given) > 1:
            raise self.error(given[1], f"cannot go with {given[0]}. Keep one of them.")
        return given[0] if given else None


def _hint(key: str, known: Collection[str]) -> str:
    if _OTHER_WORDS.get(key) in known:
        return f"Did you mean {_OTHER_WORDS[key]!r}?"
    meant = _OTHER_WORDS.get(key, key)
    if meant not in HOME and not closest(key, known):
        meant = closest(key, HOME) or meant
    if meant not in HOME or meant in known:
        return did_you_mean(key, known)
    if meant in SECTIONS:
        return f"Did you mean the section [{meant}]?"
    home = f"under [{'.'.join(HOME[meant])}]" if HOME[meant] else "above the first [section]"
    return f"Did you mean {meant!r} {home}?"


def at(path: str, parse: Callable[[Any], T], given: object) -> T:
    try:
        return parse(given)
    except UsageError as error:
        raise SystemKeyError(path, str(error)) from None


def shown(given: object) -> str:
    if isinstance(given, Mapping | list | tuple):
        return "a table of keys" if isinstance(given, Mapping) else "a list"
    return quoted(str(given).lower() if isinstance(given, bool) else str(given))


def text(given: object) -> str:
    if not isinstance(given, str):
        raise UsageError(f"should be text in quotes, not {shown(given)}.")
    return _narrow(given)


def text_up_to(most: int) -> Callable[[object], str]:
    def read(given: object) -> str:
        words = " ".join((str(given) if type(given) in (int, str) else text(given)).split())
        if len(words) > most:
            raise UsageError(f"is over the limit of {most} characters. Shorten it.")
        return words

    return read


def word_among(*choices: str) -> Callable[[object], str]:
    """True and false are the words "true" and "false", for which "yes" and "no" also do."""

    def read(given: object) -> str:
        word = _narrow(given).lower()
        word = {"yes": "true", "no": "false"}.get(word, word)
        if word not in choices:
            raise UsageError(f"{shown(given)} is not one of its choices. {_among(word, choices)}")
        return word

    return read


def _among(word: str, choices: Sequence[str]) -> str:
    starting = [each for each in choices if word and each.startswith(word)]
    return did_you_mean(starting[0] if len(starting) == 1 else word, choices)


def yes_or_no(given: object) -> bool:
    return word_among("true", "false")(given) == "true"


def whole(least: int, most: int) -> Callable[[object], int]:
    def read(given: object) -> int:
        number = exact_number(given)
        if number.denominator != 1 or not least <= number <= most:
            raise UsageError(f"use a whole number from {least} to {most:,}, not {shown(given)}.")
        return int(number)

    return read


def hundredths(given: object, most: int = MOST_STAKE) -> int:
    """A number of units, in hundredths of a unit."""
    number = exact_number(given) * 100
    if number.denominator != 1 or not 1 <= number <= most * 100:
        raise UsageError(
            f"use a number of units above 0 and up to {most:,}, with at most two decimals; "
            f"not {shown(given)}."
        )
    return int(number)


def in_units(hundredths: int) -> str:
    return f"{hundredths / 100:,.2f}".rstrip("0").rstrip(".")


def units_said(hundredths: int) -> str:
    return f"{in_units(hundredths)} unit{'' if hundredths == 100 else 's'}"


def items(given: object) -> list[Any]:
    """A list, a single value, or text such as `1-2-4`."""
    if isinstance(given, str):
        return re.split(r"(?<=\d)\s*[-–]\s*|[\s,;/]+", given.strip())
    return list(given) if isinstance(given, list | tuple) else [given]


def pairs(given: object, example: str) -> list[tuple[str, Any]]:
    """A table of keys, or text such as `BBB-P/PPP-B`. `example` is such a text."""
    if isinstance(given, Mapping):
        found = [(str(key), value) for key, value in given.items()]
    else:
        parts = re.split(r"[\s,;/+]+", given.strip()) if isinstance(given, str) else [""]
        # A bet such as before-last holds dashes itself, so a number is split off from the end.
        split = [
            re.fullmatch(r"(.+)[-:]([\d.]+)", part) or re.fullmatch(r"(\w+)(?:->|[-:>])(.+)", part)
            for part in parts
        ]
        found = [(each[1], each[2]) for each in split if each] if all(split) else []
    if not found:
        written = (part.split("-") for part in example.split("/"))
        table = ", ".join(f"{k} = {v}" if v.isdigit() else f'{k} = "{v}"' for k, v in written)
        raise UsageError(f"write it as {{ {table} }}, or in a spec as {example}.")
    return found


def listed(words: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)

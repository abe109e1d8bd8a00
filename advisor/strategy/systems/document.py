"""A system as it is written: from a file, the library or a dict, and with a spec's changes."""

import re
import tomllib
from collections.abc import Collection, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from advisor.errors import DataError, UsageError
from advisor.files import read_text
from advisor.strategy.protocol import no_such_parameter
from advisor.strategy.systems import keys
from advisor.strategy.systems.keys import plain_key
from advisor.text import quoted

LIBRARY = Path(__file__).parents[3] / "strategies" / "systems"
_DEEPEST = 8
# What forums and word processors make of spaces, quotes and minus signs.
_PLAIN_TYPE = str.maketrans("\xa0\u3000“”„‘’−–", '  """\'\'--', "\u200b\ufeff")
_CODE_FENCE = re.compile(r"^ *```\w* *$", re.MULTILINE)

Place = tuple[str, ...]


class Written(NamedTuple):
    origin: str  # what errors call it: the file's path, or a name
    keys: dict[str, Any]


@cache
def library_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(LIBRARY.glob("*.toml"))}


def from_file(path: Path, origin: str | None = None) -> Written:
    text, faults = read_text(path), []
    for attempt in (text, _CODE_FENCE.sub("", text).translate(_PLAIN_TYPE)):
        try:
            return from_mapping(tomllib.loads(attempt), origin or str(path))
        except tomllib.TOMLDecodeError as error:
            faults.append(str(error))
        except (RecursionError, MemoryError):
            raise _too_deep(str(path)) from None
        except DataError:
            raise
        except ValueError:
            raise DataError(f"{path}: holds a number too long to read. Shorten it.") from None
    raise DataError(f"{path}{_not_toml(faults[-1], text.split(chr(10)))}")


def _not_toml(fault: str, lines: list[str]) -> str:
    what, _, where = fault.partition(" (at ")
    found = re.search(r"line (\d+)", where)
    number = int(found[1]) if found else len("\n".join(lines).rstrip().split("\n"))
    fix = (
        'Write key = value, as in side = "banker" or ladder = [1, 2, 4], with text in "quotes", '
        "decimals with a point, and a table in { braces } on one line."
    )
    if re.search("overwrite|twice|Duplicate|redefine|mutate", what):
        fix = "Give each key and each [section] once."
    return f", line {number}: {quoted(lines[number - 1].strip(), 60)} is not TOML ({what}). {fix}"


def from_mapping(given: Mapping[Any, Any], origin: str) -> Written:
    def copied(value: Any, depth: int) -> Any:
        if depth > _DEEPEST:
            raise _too_deep(origin)
        if isinstance(value, Mapping):
            return {str(key): copied(each, depth + 1) for key, each in value.items()}
        if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0:
            return [copied(each, depth + 1) for each in value[: keys.MOST_PATTERNS + 1]]
        return value

    return Written(origin, copied(given, 0))


def _too_deep(origin: str) -> DataError:
    return DataError(f"{origin}: nested too deeply to be a system. Is it the right file?")


def leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Each value with the keys that lead to it. Rules are numbered from 1."""
    if isinstance(value, list) and any(isinstance(each, dict) for each in value):
        value = {str(number): each for number, each in enumerate(value, 1)}
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from leaves(inner, (*place, key))
    else:
        yield place, value


def found(document: Any, *place: str) -> Any:
    """The value at this place, or None."""
    for part in place:
        is_section = isinstance(document, dict)
        document = document.get(_as_written(document, part)) if is_section else None
    return document


def remove(document: Any, *unwanted: str) -> None:
    for key in unwanted if isinstance(document, dict) else ():
        document.pop(_as_written(document, key), None)


def put(document: dict[str, Any], place: Place, value: object) -> None:
    section: Any = document
    key: int | str
    for depth, part in enumerate(place, 1):
        if isinstance(section, list):
            section, key = _item(section, part, place)
        else:
            key = _as_written(section, part)
            section.setdefault(key, {})
        if depth == len(place):
            section[key] = value
        elif part == "ladder" and isinstance(section[key], str):
            section[key] = keys.items(section[key])
        elif not isinstance(section[key], dict | list):
            raise UsageError(f"{'.'.join(place)}: {part} is a single value. Set {part} itself.")
        section = section[key]


def _item(items: list[Any], number: str, place: Place) -> tuple[list[Any], int]:
    """The list and the index of an item, counted from 1 and straight through a ladder's levels."""
    slots = [
        slot
        for index, each in enumerate(items)
        for slot in (
            [(each, at) for at in range(len(each))] if isinstance(each, list) else [(items, index)]
        )
    ]
    if not re.fullmatch("[0-9]{1,4}", number) or not 1 <= int(number) <= len(slots):
        raise UsageError(f"{'.'.join(place)}: give a place in the list, from 1 to {len(slots)}.")
    return slots[int(number) - 1]


def _as_written(section: Mapping[str, Any], key: str) -> str:
    if key in section:
        return key
    return next((each for each in section if plain_key(each) == plain_key(key)), key)


def is_system_key(key: str) -> bool:
    return plain_key(key.partition(".")[0]) in keys.HOME


def change(document: dict[str, Any], key: str, text: str, of_progression: Collection[str]) -> None:
    """Set a key as a spec names it: `shoe.stop_win` in full, or just `stop_win`."""
    first, *rest = key.split(".")
    first = "side" if plain_key(first) == "bet" else plain_key(first)
    if first not in (*keys.HOME, *of_progression):
        own = [each for each in keys.HOME if keys.HOME[each]]
        raise no_such_parameter("it", key, [*of_progression, "size", "bet", *own])
    place = (*keys.HOME.get(first, ("stake",)), first, *rest)
    if first in (*keys.WHEN, *keys.COUNT):
        place = _condition_meant(document, place, key)
    # A new pick or stake takes the place of the one that is there.
    if len(place) == 2 and place[0] == "pick" and place[1] in keys.SOURCES:
        remove(found(document, "pick"), *keys.SOURCES, "rules")
    elif place == ("stake", "ladder"):
        remove(document, "steps", *(["stake"] if found(document, "stake", "progression") else []))
    elif place == ("stake", "progression"):
        remove(document, "stake", "steps")
    put(document, place, text)


def _condition_meant(document: dict[str, Any], place: Place, key: str) -> Place:
    """The one rule that has this condition already, if `[pick]` itself has not."""
    ending = place[1:]
    having = [
        at for at, _ in leaves(document) if tuple(map(plain_key, at[-len(ending) :])) == ending
    ]
    if len(having) > 1:
        names = keys.listed([".".join(each) for each in having[:5]], "or")
        raise UsageError(f"{key} stands in several rules. Say which, as in {names}.")
    return having[0] if having else place


def as_toml(document: Mapping[str, Any]) -> str:
    lines = [
        f"{key} = {_value(each)}" for key, each in document.items() if not isinstance(each, dict)
    ]
    for name, section in document.items():
        if isinstance(section, dict) and section:
            lines += ["", f"[{name}]", *(f"{_key(k)} = {_value(v)}" for k, v in section.items())]
    return "\n".join(lines).lstrip("\n") + "\n"


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _string(key)


def _string(text: str) -> str:
    return '"' + re.sub(r'["\\\x00-\x1f\x7f]', lambda c: f"\\u{ord(c[0]):04x}", text) + '"'


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key(k)} = {_value(v)}" for k, v in value.items()) + " }"
    if isinstance(value, list):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, str) and not re.fullmatch(r"true|false|(0|[1-9][0-9]*)(\.[0-9]+)?", value):
        return _string(value)
    return str(value).lower()

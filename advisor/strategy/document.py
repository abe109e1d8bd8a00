"""A system as it is written, before validation: read from a file or a dict, edited by a spec."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any, Self

import tomli_w

from advisor.errors import DataError, UsageError
from advisor.files import read_toml
from advisor.strategy.catalogue import SIZES
from advisor.strategy.protocol import no_such_parameter
from advisor.strategy.schema import (
    HOME,
    MOST_PATTERNS,
    SOURCES,
    items,
    key_as_written,
    plain_key,
    value_at,
)
from advisor.text import listed

# Found by path and never imported, since a user's own module may be called `strategies`.
_LIBRARY = Path(__file__).parents[2] / "strategies" / "systems"
_DEEPEST = 8
_TEXT_KEYS = "name", "description", "win", "loss"  # their values are text, even if they are digits

Place = tuple[str, ...]  # the keys that lead to a value


@cache
def library_files() -> dict[str, Path]:
    return {path.stem: path for path in sorted(_LIBRARY.glob("*.toml"))}


def is_system_key(key: str) -> bool:
    return plain_key(key.partition(".")[0]) in HOME


@dataclass(frozen=True)
class Document:
    origin: str  # what errors call it: the file's path, or a name
    keys: dict[str, Any]

    @classmethod
    def from_file(cls, path: Path, origin: str | None = None) -> Self:
        return cls.from_mapping(read_toml(path), origin or str(path))

    @classmethod
    def from_mapping(cls, given: Mapping[Any, Any], origin: str) -> Self:
        """Copies the keys, so that editing them leaves the caller's dict as it was."""

        def copied(value: Any, depth: int) -> Any:
            if depth > _DEEPEST:
                raise DataError(
                    f"{origin}: nested too deeply to be a system. Is it the right file?"
                )
            if isinstance(value, Mapping):
                return {str(key): copied(inner, depth + 1) for key, inner in value.items()}
            if isinstance(value, list | tuple | range) or getattr(value, "ndim", 0) > 0:
                # One item past the largest limit is enough for the list to be refused.
                return [copied(item, depth + 1) for item in value[: MOST_PATTERNS + 1]]
            return value

        return cls(origin, copied(given, 0))

    def parameters(self) -> dict[str, Any]:
        """Each value by its dotted key, as JSON can hold it."""
        values = {".".join(place): _for_json(value) for place, value in _leaves(self.keys)}
        return {key: value for key, value in values.items() if key not in ("format", "description")}

    def as_toml(self) -> str:
        return tomli_w.dumps(_typed(self.keys))

    def remove(self, *keys: str, within: Place = ()) -> None:
        if isinstance(section := value_at(self.keys, *within), dict):
            for key in keys:
                section.pop(key_as_written(section, key), None)

    def remove_size(self) -> None:
        """Make room for another size. `max_units` stays, since it goes with any."""
        steps = value_at(self.keys, "steps")
        if any(value_at(steps, name, key) for name in steps or () for key in ("side", "paper")):
            raise UsageError(
                "its steps say what to bet as well as how much, so no other size can replace "
                "them. Change their stakes, as in steps.NAME.stake=2, or in a copy of the file."
            )
        limit = value_at(self.keys, "stake", "max_units")
        self.remove("stake", "steps")
        if limit:
            self.put(("stake", "max_units"), limit)

    def put(self, place: Place, value: object) -> None:
        section: Any = self.keys
        key: int | str
        for depth, part in enumerate(place, 1):
            if isinstance(section, list):
                section, key = _item(section, part, place)
            else:
                key = key_as_written(section, part)
                section.setdefault(key, {})
            if depth == len(place):
                section[key] = value
            elif part == "ladder" and isinstance(section[key], str):
                section[key] = items(section[key])
            elif not isinstance(section[key], dict | list):
                raise UsageError(f"{'.'.join(place)}: {part} is a single value. Set {part} itself.")
            section = section[key]

    def change(self, key: str, text: str) -> None:
        """Set a key as a spec names it: `shoe.stop_win` in full, or just `stop_win`."""
        progression = value_at(self.keys, "stake", "progression")
        recipe = SIZES.get(str(progression).strip().lower())
        of_progression = recipe.defaults if recipe else {}
        first, *rest = key.split(".")
        first = "side" if plain_key(first) == "bet" else plain_key(first)
        if first not in (*HOME, *of_progression):
            in_sections = [known for known, home in HOME.items() if home]
            raise no_such_parameter("it", key, [*of_progression, "size", "bet", *in_sections])
        home = HOME.get(first, ("stake",))
        place = (*home, first, *rest)
        if "when" in home:
            place = self._place_of_condition(place, key)
        has_no_ladder = progression or value_at(self.keys, "steps")
        # A new pick or stake takes the place of the one that is there.
        if len(place) == 2 and place[0] == "pick" and place[1] in SOURCES:
            self.remove(*SOURCES, "rules", within=("pick",))
        elif place == ("stake", "progression") or (place == ("stake", "ladder") and has_no_ladder):
            self.remove_size()
        self.put(place, text)

    def _place_of_condition(self, place: Place, key: str) -> Place:
        """Where the system has this condition already, or else `place`, which is under `[pick]`."""
        ending = place[1:]
        having = [
            at
            for at, _ in _leaves(self.keys)
            if tuple(map(plain_key, at[-len(ending) :])) == ending
        ]
        if len(having) > 1:
            names = listed([".".join(at) for at in having[:5]], "or")
            raise UsageError(f"{key} stands in several rules. Say which, as in {names}.")
        return having[0] if having else place


def _typed(value: Any, key: str = "") -> Any:
    """Numbers and flags that a spec gave as text, as numbers and flags."""
    if isinstance(value, Mapping):
        return {name: _typed(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(_typed, value))
    if not isinstance(value, str) or plain_key(key) in _TEXT_KEYS:
        return value
    if re.fullmatch(r"(0|[1-9][0-9]*)(\.[0-9]+)?", value):
        return Decimal(value) if "." in value else int(value)
    return {"true": True, "false": False}.get(value, value)


def _leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    """Each value with the keys that lead to it. Rules are numbered from 1."""
    if isinstance(value, list) and any(isinstance(item, dict) for item in value):
        value = {str(number): item for number, item in enumerate(value, 1)}
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _leaves(inner, (*place, key))
    else:
        yield place, value


def _item(values: list[Any], number: str, place: Place) -> tuple[list[Any], int]:
    """The list and the index of an item, counted from 1 and straight through a ladder's levels."""
    slots = [
        slot
        for index, item in enumerate(values)
        for slot in (
            [(item, at) for at in range(len(item))] if isinstance(item, list) else [(values, index)]
        )
    ]
    if not re.fullmatch("[0-9]{1,4}", number) or not 1 <= int(number) <= len(slots):
        raise UsageError(f"{'.'.join(place)}: give a place in the list, from 1 to {len(slots)}.")
    return slots[int(number) - 1]


def _for_json(value: Any) -> Any:
    """The value in plain types, whatever kind of number a caller gave."""
    if isinstance(value, list):
        return [_for_json(item) for item in value]
    if hasattr(value, "item"):
        return value.item()
    return value if value is None or isinstance(value, str | int | float) else str(value)

"""Any pick with any size, each built in, from a system or in Python."""

import os
import re
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import Any

from advisor.errors import AdvisorError, DataError, UsageError, closest, did_you_mean
from advisor.files import read_text
from advisor.game.table import Table
from advisor.strategy import catalogue
from advisor.strategy.catalogue import NAMES, PICKS, SIZES
from advisor.strategy.history import FOLLOWERS
from advisor.strategy.picks import EVERY_ROUND
from advisor.strategy.protocol import Strategy, no_such_parameter
from advisor.strategy.python import PythonPick, PythonSize, PythonStrategy
from advisor.strategy.systems import document, keys
from advisor.strategy.systems.document import Written, is_system_key, library_files
from advisor.strategy.systems.keys import SystemKeyError
from advisor.strategy.systems.strategy import (
    FromElsewhere,
    build_system,
    check_keys,
    progression_keys,
)
from advisor.strategy.user_code import UserCode, UserFile, UserFunction, name_of
from advisor.text import printable, quoted

# What a name, a path, a dict or a function stands for. Text is the name of a built-in.
Named = str | Written | UserCode

FILE_ENDINGS = (".py", ".toml")
_LADDER = re.compile(r"[0-9.]+(-[0-9.]+)+")


@dataclass(frozen=True)
class Assembler:
    spec: str
    table: Table
    allow_python: bool

    def strategy(
        self, source: str | Mapping[str, Any] | Callable[..., Any], given: Mapping[str, str]
    ) -> Strategy:
        texts, size = dict(given), None
        if isinstance(source, Mapping):
            head, size = self._from_dict(source)
        else:
            head = self._named(source, texts, "strategy")
        if isinstance(head, str):
            texts = {key.lower(): text for key, text in texts.items()}
            if _is_wholly_built_in(head, texts):
                return catalogue.built_in(self.spec, head, texts, self.table)
        elif isinstance(head, UserCode) and size is None:
            others = texts.keys() - head.declared.keys()
            if not any(key == "size" or is_system_key(key) for key in others):
                return PythonStrategy(self.spec, head.parameters(texts), head)
        return self._system(head, size, texts)

    def _from_dict(self, given: Mapping[str, Any]) -> tuple[Named, Named | None]:
        """Its pick or its stake may be a function."""
        code = {
            key: self._named(given[key], {}, role)
            for key, role in (("pick", "strategy"), ("stake", "size"))
            if callable(given.get(key))
        }
        rest = {key: value for key, value in given.items() if key not in code}
        written = document.from_mapping(rest, self.spec.partition(":")[0])
        if "pick" in code:
            return code["pick"], code.get("stake", written)
        return self._checked(written) if rest else written, code.get("stake")

    def _named(self, source: str | Callable[..., Any], texts: dict[str, str], role: str) -> Named:
        if callable(source) or source.lower().endswith(".py"):
            if not self.allow_python:
                raise UsageError("this is Python, which is run only when you name it yourself.")
            if callable(source):
                return UserFunction(name_of(source), source)
            return UserFile(str(Path(source)), read_text(Path(source)), role)
        name = source.lower()
        if name.endswith(".toml"):
            return self._checked(document.from_file(Path(source)))
        if name in (NAMES if role == "strategy" else SIZES):
            return name
        if name in library_files():
            return document.from_file(library_files()[name], name)
        if name == "system":
            return Written(name, {})
        if _LADDER.fullmatch(name):
            _refuse_if_unclear(name, texts)
            return Written(name, {"stake": {"ladder": name}})
        raise UsageError(f"there is no {role} {quoted(source)}. {_what_was_meant(source, role)}")

    def _checked(self, written: Written) -> Written:
        with _naming(written.origin, DataError):
            check_keys(written.keys, self.table)
        return written

    def _system(self, head: Named, size: Named | None, texts: dict[str, str]) -> Strategy:
        """Each part takes its own parameters out of `texts`. The rest are keys of the system."""
        written = head if isinstance(head, Written) else Written("", {})
        # A file's faults were raised on reading it, but for a bet that this table lacks.
        blamed = DataError if head is written and not texts else UsageError
        if texts:
            document.remove(written.keys, "description")  # which may no longer be true
        # A function's own parameters prevail over `size` and a system's keys of the same name.
        own = _take(texts, head.declared if isinstance(head, UserCode) else ())
        if isinstance(head, str) and head in SIZES:
            size = head
        elif "size" in texts:
            size = self._named(texts.pop("size"), texts, "size")
        other_pick = _in_python(head, own, "pick") or self._built_in_pick(head, size, texts)
        own = _take(texts, size.declared if isinstance(size, UserCode) else ())
        other_size = _in_python(size, own, "size")
        if size is not None:
            _put_size(written.keys, size, texts)
        for key, text in texts.items():
            document.change(written.keys, key, text, progression_keys(written.keys))
        with _naming(written.origin, blamed):
            named = written._replace(origin=written.origin or self.spec)
            return build_system(self.spec, named, self.table, other_pick, other_size)

    def _built_in_pick(
        self, head: Named, size: Named | None, texts: dict[str, str]
    ) -> FromElsewhere | None:
        """The pick that a name brings with it, unless the spec gives rules in its place."""
        if not isinstance(head, str):
            return None
        recipe = catalogue.recipes(head)[0]
        has_rules = any(key.partition(".")[0] in (*keys.SOURCES, "pick") for key in texts)
        if recipe is EVERY_ROUND or (head in SIZES and has_rules):
            return None
        values = catalogue.read_values(head, recipe.parameters, _take(texts, recipe.defaults))
        if isinstance(size, Written | UserCode):
            size = size.origin if isinstance(size, Written) else size.name
        values["size"] = size
        return FromElsewhere(*catalogue.build_pick(recipe, values, self.table), values)


def _in_python(code: Named | None, texts: Mapping[str, str], part: str) -> FromElsewhere | None:
    if not isinstance(code, UserCode):
        return None
    values, returned = code.parameters(texts), f"what the Python in {code.name} returns"
    if part == "pick":
        return FromElsewhere(PythonPick(code, values), f"Bet on {returned}, in units.", values)
    return FromElsewhere(PythonSize(code, values), f"Stake {returned}.", values)


@contextmanager
def _naming(origin: str, kind: type[AdvisorError]) -> Iterator[None]:
    try:
        yield
    except SystemKeyError as error:
        raise kind(printable(f"{origin}: {error}" if origin else str(error))) from None


def _take(texts: dict[str, str], names: Container[str]) -> dict[str, str]:
    return {key: texts.pop(key) for key in list(texts) if key in names}


def _is_wholly_built_in(name: str, texts: Mapping[str, str]) -> bool:
    size = texts.get("size", "flat").lower() if name in PICKS else "flat"
    if size not in SIZES:
        return False
    declared = [each.name for each in catalogue.parameters_of(name, size)]
    others = [key for key in texts if key not in declared]
    for key in others:
        if not is_system_key(key):
            near_system_key = closest(key, keys.HOME) and not closest(key, declared)
            raise no_such_parameter(name, key, keys.HOME if near_system_key else declared)
    return not others


def _put_size(system: dict[str, Any], size: Named, texts: Mapping[str, str]) -> None:
    """In place of the system's own stake. A size that is a system brings its `[shoe]` too."""
    if size != "flat" and any(key.removeprefix("stake.") == "ladder" for key in texts):
        raise UsageError("a ladder is a size of its own. Give the ladder or the other size.")
    document.remove(system, "stake", "steps")
    if isinstance(size, str) and size != "flat":
        system["stake"] = {"progression": size}
    elif isinstance(size, Written):
        for section in ("stake", "steps"):
            if (given := document.found(size.keys, section)) is not None:
                system[section] = given
        for key, value in (document.found(size.keys, "shoe") or {}).items():
            document.put(system, ("shoe", key), value)


def _refuse_if_unclear(ladder: str, texts: Mapping[str, str]) -> None:
    """A list that falls, such as 1-3-2-5, is usually climbed on wins, which is not the default."""
    stakes = [float(each) for each in re.findall(r"[0-9]+(?:\.[0-9]+)?", ladder)]
    if any(b < a for a, b in pairwise(stakes)) and not texts.keys() & {"on_win", "on_loss"}:
        raise UsageError(
            f"say when the ladder {ladder} moves on. After wins: add on_win=next,on_loss=restart. "
            "After losses: add on_loss=next."
        )


def _what_was_meant(source: str, role: str) -> str:
    name, own = source.lower(), "Your own is a system file (.toml) or Python (.py)."
    for ending in FILE_ENDINGS:
        if os.path.isfile(source + ending):  # noqa: PTH113 (never raises)
            return f"Did you mean {quoted(source + ending, 200)}?"
    if os.path.isfile(source):  # noqa: PTH113 (never raises)
        return "If that file is a system, rename it so that it ends in .toml."
    if role == "strategy" and name in (*FOLLOWERS, "banker", "player", "tie"):
        return f"Did you mean 'flat:bet={name}'? {own}"
    if role == "strategy" and re.fullmatch("[bp]{2,40}", name):
        return f"Did you mean 'flat:repeat={name.upper()}'? {own}"
    known = [*(NAMES if role == "strategy" else SIZES), *library_files()]
    hint = (
        did_you_mean(name, known) if closest(name, known) else "`baccarat strategies` lists them."
    )
    return f"{hint} {own}"

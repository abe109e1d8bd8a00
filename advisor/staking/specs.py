"""From `NAME[:key=value,…]`, `FILE[:key=value,…]` or a function to a strategy."""

import os
import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from advisor.errors import UsageError
from advisor.game.table import Table
from advisor.settings import setting
from advisor.staking.catalogue import built_in
from advisor.staking.protocol import Strategy
from advisor.staking.python import from_file, from_function
from advisor.text import printable, quoted

StrategySource = str | os.PathLike[str] | Callable[..., Any]

# Each takes the whole spec, the name or path, the parameters' texts and the table.
_Loader = Callable[[str, str, Mapping[str, str], Table], Strategy]
_LOADER_OF_ENDING: dict[str, _Loader] = {".py": from_file}


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """The name or path, and the text of each parameter. A value may itself hold commas."""
    endings = "|".join(map(re.escape, _LOADER_OF_ENDING))
    as_file = re.fullmatch(rf"(.*?(?:{endings}))(?::(.*))?", spec.strip(), re.I | re.DOTALL)
    head, rest = (as_file[1], as_file[2] or "") if as_file else spec.partition(":")[::2]
    given: dict[str, str] = {}
    for part in filter(str.strip, re.split(r",(?=[^,]*=)", rest)):
        key, equals, value = (text.strip() for text in part.partition("="))
        if not equals:
            raise UsageError(
                f"write parameters as key=value, as in bet=player, not {quoted(part)}."
            )
        key = key.replace("-", "_")
        if key in given:
            raise UsageError(f"{key} is given twice. Give it once.")
        given[key] = value.rstrip(",")
    return head.strip(), given


def parse_spec(
    source: StrategySource,
    table: Table,
    changes: Mapping[str, str] | None = None,
    *,
    allow_python: bool = True,
) -> Strategy:
    """`changes` are texts of parameters that take the place of those in the spec.

    A spec that comes from a stored file must not `allow_python`: loading a strategy runs it.
    """
    if not callable(source) and not isinstance(source, str | os.PathLike):
        raise UsageError(
            f"{setting('strategy')}: give a name, a path or a function, not {quoted(repr(source))}."
        )
    spec = _name_of(source) if callable(source) else os.fspath(source)
    try:
        head, given = (spec, {}) if callable(source) else split_spec(spec)
        if changes:
            given = {**given, **changes}
            spec = f"{head}:{','.join(f'{key}={text}' for key, text in given.items())}"
        if callable(source):
            return from_function(printable(spec), head, source, given)
        loaders = _LOADER_OF_ENDING.items()
        load = next((each for end, each in loaders if head.lower().endswith(end)), built_in)
        if load is from_file and not allow_python:
            raise UsageError("this is Python, which is run only when you name it yourself.")
        return load(printable(spec), head, given, table)
    except UsageError as error:
        raise type(error)(f"{setting('strategy')} {spec[:80]}: {error}") from None


def absolute_spec(spec: str) -> str:
    """The same spec, in a form that works from any folder."""
    head, _ = split_spec(spec)
    if not head.lower().endswith(tuple(_LOADER_OF_ENDING)):
        return spec
    return spec.replace(head, str(Path(head).resolve()), 1)


def _name_of(function: Callable[..., Any]) -> str:
    inner = getattr(function, "func", function)  # functools.partial has no name of its own
    return str(getattr(inner, "__name__", type(inner).__name__))

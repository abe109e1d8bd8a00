"""From `NAME[:key=value,…]`, `FILE[:key=value,…]`, a dict or a function to a strategy."""

import os
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from advisor.errors import AdvisorError, UsageError
from advisor.game.table import Table
from advisor.settings import setting
from advisor.strategy.assemble import FILE_ENDINGS, Assembler
from advisor.strategy.protocol import Strategy
from advisor.strategy.systems import document
from advisor.strategy.user_code import name_of
from advisor.text import printable, quoted

StrategySource = str | os.PathLike[str] | Mapping[str, Any] | Callable[..., Any]

_FILE_FIRST = re.compile(
    # Not where a name comes first and the file is a parameter, as in count:size=mine.toml.
    rf"(?![\w.-]+:\s*[\w.-]+\s*=)(.*?(?:{'|'.join(map(re.escape, FILE_ENDINGS))}))(?::(.*))?",
    re.I | re.DOTALL,
)


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """The name or path, and the text of each parameter. A value may itself hold commas."""
    as_file = _FILE_FIRST.fullmatch(spec.strip())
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


def _joined(head: str, given: Mapping[str, str]) -> str:
    return f"{head}:{','.join(f'{key}={text}' for key, text in given.items())}"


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
    spec = _spec_of(source)
    try:
        head, given = split_spec(spec) if isinstance(source, str | os.PathLike) else (spec, {})
        if changes:
            given = {**given, **changes}
            spec = _joined(head, given)
        assembler = Assembler(printable(spec), table, allow_python)
        return assembler.strategy(head if isinstance(source, str | os.PathLike) else source, given)
    except UsageError as error:
        raise type(error)(f"{setting('strategy')} {spec[:80]}: {error}") from None


def _spec_of(source: StrategySource) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fspath(source)
    if isinstance(source, Mapping):
        name = source.get("name")
        return name[:100] if isinstance(name, str) and name.strip() else "system"
    if callable(source):
        return name_of(source)
    raise UsageError(
        f"{setting('strategy')}: give a name, a path, a dict or a function, "
        f"not {quoted(repr(source))}."
    )


def own_settings(source: StrategySource) -> set[str]:
    """Those of a system's keys that have the name of a trip's setting, and that it sets."""
    keys: Any = source
    with suppress(AdvisorError):  # reading the strategy itself will say what is wrong
        if isinstance(source, str | os.PathLike):
            head, given = split_spec(os.fspath(source))
            if "shoe.stop_loss" in given or ("stop_loss" in given and not head.endswith(".py")):
                return {"stop_loss"}
            keys = document.from_file(Path(head)).keys if head.lower().endswith(".toml") else {}
    return set() if document.found(keys, "shoe", "stop_loss") is None else {"stop_loss"}


def absolute_spec(spec: str) -> str:
    """The same spec, in a form that works from any folder."""

    def absolute(name: str) -> str:
        return str(Path(name).resolve()) if name.lower().endswith(FILE_ENDINGS) else name

    head, given = split_spec(spec)
    if given.get("size", "").lower().endswith(FILE_ENDINGS):
        return _joined(absolute(head), {**given, "size": absolute(given["size"])})
    return spec.replace(head, absolute(head), 1)

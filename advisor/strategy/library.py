"""List the strategies on offer, explain one in plain English, and copy one to a file."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Unpack

from advisor.errors import UsageError
from advisor.files import atomic_path, read_text
from advisor.game.stakes import LOST, WON
from advisor.game.table import Table
from advisor.options import FilePath, TableKeywords
from advisor.results import IN_JSON_IF_SET, Result
from advisor.settings import Settings, setting
from advisor.strategy.catalogue import NAMES, PICKS, SIZES, parameters_of
from advisor.strategy.document import Document, library_files
from advisor.strategy.schema import FORMAT, SOURCES, validate_system
from advisor.strategy.specs import StrategySource, parse_spec
from advisor.tables.load import choose_table, load_table
from advisor.text import listed, printable, quoted


@dataclass(frozen=True, kw_only=True)
class ListedStrategy(Result):
    kind: str  # "size", "system" (of the library) or "cards" (it goes by the cards left)
    summary: str
    parameters: Mapping[str, object]  # each with its default
    file: str | None = field(default=None, metadata=IN_JSON_IF_SET)  # of a system in the library


@dataclass(frozen=True, kw_only=True)
class StrategyList(Result):
    strategies: Mapping[str, ListedStrategy]
    parameters: Mapping[str, str]  # what each means


@dataclass(frozen=True, kw_only=True)
class Explanation(Result):
    example_bets: ClassVar[int] = 12  # in a full list of stakes

    name: str  # a system's own, or else the spec
    description: str  # in its author's words; may be empty
    pick: tuple[str, ...]  # sentences on what it bets
    stake: tuple[str, ...]  # on how much
    shoe: tuple[str, ...]  # on what happens within a shoe and between shoes
    # Its stakes in units if every bet loses, and if every bet wins at even money. A list ends
    # early where the system stops, and is empty where stakes do not go by results alone.
    # A bet on paper is 0.
    stakes_if_losing: tuple[float, ...]
    stakes_if_winning: tuple[float, ...]
    notes: tuple[str, ...]


def list_strategies() -> StrategyList:
    """The built-in picks and sizes, and then the library of systems."""
    strategies, meanings = {}, dict[str, str]()
    for name in NAMES:
        parameters = parameters_of(name)
        meanings |= {parameter.name: parameter.meaning for parameter in parameters}
        strategies[name] = ListedStrategy(
            kind="cards" if name in (*PICKS, "kelly") else "size",
            summary=(PICKS.get(name) or SIZES[name]).summary,
            parameters={parameter.name: parameter.default for parameter in parameters},
        )
    for name, path in library_files().items():
        document = Document.from_file(path)
        strategies[name] = ListedStrategy(
            kind="system",
            summary=document.keys["description"],
            parameters={key: value for key, value in document.parameters().items() if "." in key},
            file=str(path),
        )
    return StrategyList(strategies=strategies, parameters=meanings)


def explain_strategy(strategy: StrategySource, **options: Unpack[TableKeywords]) -> Explanation:
    """What a spec, a system file or a dict will do, computed from the tables that are run.

    With no `table`, it may name any bet that the catalogue has.
    """
    parsed = parse_spec(strategy, _table(options))
    description = parsed.description
    return Explanation(
        name=printable(description.title) or parsed.spec,
        description=printable(description.summary),
        pick=tuple(map(printable, description.pick)),
        stake=tuple(map(printable, description.stake)),
        shoe=tuple(map(printable, description.shoe)),
        stakes_if_losing=parsed.example_stakes(LOST, Explanation.example_bets),
        stakes_if_winning=parsed.example_stakes(WON, Explanation.example_bets),
        notes=parsed.notes,
    )


def copy_strategy(strategy: str, path: FilePath, **options: Unpack[TableKeywords]) -> Path:
    """Write a system of the library, or a spec, as a new system file to edit."""
    if not isinstance(strategy, str):
        raise UsageError(
            f"{setting('strategy')}: give a name or a spec, not {quoted(repr(strategy))}."
        )
    if not isinstance(path, str | os.PathLike) or (target := Path(path)).suffix.lower() != ".toml":
        raise UsageError(f"{setting('copy')} {path}: the name must end in .toml.")
    if target.exists():
        raise UsageError(f"{target} is there already, and may hold your work. Choose a new name.")
    table = _table(options)
    if shipped := library_files().get(strategy.strip().lower()):
        text = read_text(shipped)
    elif keys := parse_spec(strategy, table, {"format": str(FORMAT)}).document:
        document = Document.from_mapping(keys, strategy)
        written = validate_system(keys)
        if written.uses_pick and not written.pick.given((*SOURCES, "rules")):
            document.put(("pick", "side"), "banker")  # a file must say so, though a spec need not
        text = document.as_toml()
    else:
        raise UsageError(
            f"A system file cannot hold Python, or the picks {listed(list(PICKS))}. "
            "Give such a pick a file as its size, as in count:size=mine.toml."
        )
    with atomic_path(target) as draft:
        draft.write_text(text, encoding="utf-8")
    return target


def _table(options: TableKeywords) -> Table:
    Settings(TableKeywords, options)
    return choose_table(options, load_table("all"))


def strategy_names() -> list[str]:
    return list(list_strategies().strategies)

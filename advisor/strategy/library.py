"""List the strategies on offer, say one back in plain English, and copy one to a file."""

from pathlib import Path
from typing import Unpack

from advisor.errors import UsageError
from advisor.files import atomic_path, read_text
from advisor.game.settlement import LOST, WON
from advisor.game.table import Table
from advisor.options import FilePath, TableKeywords
from advisor.settings import refuse_unknown, setting
from advisor.strategy.catalogue import NAMES, PICKS, SIZES, parameters_of
from advisor.strategy.explanation import Explanation, ListedStrategy, StrategyList
from advisor.strategy.protocol import Strategy
from advisor.strategy.specs import StrategySource, parse_spec
from advisor.strategy.systems import document, keys
from advisor.strategy.systems.examples import example_stakes
from advisor.strategy.systems.strategy import System
from advisor.tables.choose import choose_table
from advisor.tables.load import load_table
from advisor.text import printable


def list_strategies() -> StrategyList:
    """The built-in picks and sizes, and then the library of systems."""
    strategies = {
        name: ListedStrategy(
            summary=(PICKS.get(name) or SIZES[name]).summary,
            parameters={each.name: each.default for each in parameters_of(name)},
        )
        for name in NAMES
    }
    for name, path in document.library_files().items():
        written = document.from_file(path).keys
        strategies[name] = ListedStrategy(
            summary=written["description"],
            parameters={".".join(at): v for at, v in document.leaves(written) if len(at) > 1},
            file=str(path),
        )
    meanings = {each.name: each.meaning for name in NAMES for each in parameters_of(name)}
    return StrategyList(strategies=strategies, parameters=meanings)


def explain_strategy(strategy: StrategySource, **options: Unpack[TableKeywords]) -> Explanation:
    """What a spec, a system file or a dict will do, worked out from the tables that are run.

    With no `table`, it may name any bet that the catalogue has.
    """
    refuse_unknown(options, TableKeywords)
    parsed = parse_spec(strategy, _table(options))
    title, about = (parsed.title, parsed.description) if isinstance(parsed, System) else ("", "")
    pick, stake, shoe = (tuple(map(printable, each)) for each in parsed.said)
    return Explanation(
        name=printable(title) or parsed.spec,
        description=printable(about),
        pick=pick,
        stake=stake,
        shoe=shoe,
        stakes_if_losing=example_stakes(parsed, LOST),
        stakes_if_winning=example_stakes(parsed, WON),
        notes=parsed.notes,
    )


def copy_strategy(strategy: str, path: FilePath, **options: Unpack[TableKeywords]) -> Path:
    """Write a system of the library, or a spec, as a new system file to edit."""
    target = Path(path)
    if target.suffix.lower() != ".toml":
        raise UsageError(f"{setting('copy')} {target}: the name must end in .toml.")
    if target.exists():
        raise UsageError(f"{target} is there already, and may hold your work. Choose a new name.")
    if shipped := document.library_files().get(strategy.strip().lower()):
        text = read_text(shipped)
    else:
        text = _as_file(parse_spec(strategy, _table(options), {"format": str(keys.FORMAT)}))
    with atomic_path(target) as draft:
        draft.write_text(text, encoding="utf-8")
    return target


def _as_file(strategy: Strategy) -> str:
    if not isinstance(strategy, System) or strategy.keys is None:
        raise UsageError(
            f"A system file cannot hold Python, or the picks {keys.listed(list(PICKS))}. "
            "Give such a pick a file as its size, as in count:size=mine.toml."
        )
    return document.as_toml(strategy.keys)


def _table(options: TableKeywords) -> Table:
    return choose_table(options, load_table("all"))

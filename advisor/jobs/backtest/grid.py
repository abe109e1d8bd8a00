"""The settings of a sweep: every mix of the values to vary, each with its table and strategy."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod
from typing import Any

from advisor.errors import UsageError
from advisor.game.money import exact_number, parse_bankroll, parse_money, parse_percent
from advisor.game.table import Table
from advisor.jobs.backtest.run import Contender
from advisor.ledger.terms import Staking
from advisor.settings import setting
from advisor.strategy.protocol import NoSuchParameterError
from advisor.strategy.specs import StrategySource, own_settings, parse_spec
from advisor.tables import layers
from advisor.tables.build import build
from advisor.tables.load import load_table
from advisor.tables.schema import TableKeyError
from advisor.text import printable, quoted

MAX_SETTINGS = 1000

Axes = Mapping[str, Iterable[object] | str] | Sequence[str] | str

_TERMS = ("cut", "decks", "commission", "rebate")
# Alone, a limit is the table's and a closing round is every side bet's. With .BET it is that bet's.
_LIMITS = ("minimum", "maximum", "closes_after_round")
_MONEY = {
    "bankroll": parse_bankroll,
    "unit": parse_money,
    "stop_loss": parse_bankroll,
    "win_goal": parse_bankroll,
    "loss_rebate": parse_percent,
}


@dataclass(frozen=True)
class Cell:
    settings: Mapping[str, str]
    table: Table
    contender: Contender


def parse_axes(given: Axes) -> dict[str, list[str]]:
    """From values by key, or from texts such as `KEY=a,b,c` and `KEY=from:to:step`."""
    pairs: list[tuple[str, Any]] = (
        list(given.items())
        if isinstance(given, Mapping)
        else [text.partition("=")[::2] for text in ([given] if isinstance(given, str) else given)]
    )
    axes = {_key(key): _values(key, values) for key, values in pairs}
    if not axes or not all(axes) or not all(axes.values()):
        example = setting("vary", {"trigger": "2,4,6"})
        raise UsageError(f"{setting('vary')}: name a setting and its values, as in {example}.")
    if len(axes) < len(pairs):
        raise UsageError(f"{setting('vary')}: a setting is given twice. List all its values once.")
    if prod(map(len, axes.values())) > MAX_SETTINGS:
        raise UsageError(
            f"{setting('vary')}: over the limit of {MAX_SETTINGS:,} settings. Use coarser steps."
        )
    return axes


def _key(text: str) -> str:
    return printable(text).strip().replace("-", "_")


def _values(key: str, given: object) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(dict.fromkeys(map(str, islice(given, MAX_SETTINGS + 1))))
    listed = printable(str(given))
    if "," in listed or listed.count(":") != 2:
        return list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
    start, stop, step = map(exact_number, listed.split(":"))
    if step <= 0 or not 0 <= (stop - start) / step < MAX_SETTINGS:
        raise UsageError(
            f"{setting('vary')} {key}={listed}: count upwards, in at most {MAX_SETTINGS:,} steps."
        )
    return [f"{float(start + step * n):.12g}" for n in range(int((stop - start) / step) + 1)]


def grid(
    axes: Mapping[str, list[str]], strategy: StrategySource, table: Table, staking: Staking
) -> list[Cell]:
    tables: dict[tuple[tuple[str, str], ...], Table] = {}
    cells = []
    # A system's own stop_loss prevails over the trip's, which is then written trip.stop_loss.
    shared = own_settings(strategy)
    of_money = [k for k in axes if k.removeprefix("trip.") in _MONEY and k not in shared]
    for values in product(*axes.values()):
        settings = dict(zip(axes, values, strict=True))
        of_table = {key: text for key, text in settings.items() if _is_of_table(key)}
        money: dict[str, Any] = {
            (name := key.removeprefix("trip.")): _MONEY[name](settings[key]) for key in of_money
        }
        own = {key: text for key, text in settings.items() if key not in (*of_table, *of_money)}
        if (terms := tuple(of_table.items())) not in tables:
            tables[terms] = _with_limits(_with_terms(table, of_table), of_table)
        try:
            played = parse_spec(strategy, tables[terms], own)
        except NoSuchParameterError as error:
            limits = (f"{limit}[.BET]" for limit in _LIMITS)
            others = ", ".join((*_TERMS, "pays.BET", *limits, *_MONEY))
            raise UsageError(f"{error} {setting('vary')} also takes {others}.") from None
        cells.append(Cell(settings, tables[terms], Contender(played, replace(staking, **money))))
    return cells


def _is_of_table(key: str) -> bool:
    return key in _TERMS or key.startswith("pays.") or key.partition(".")[0] in _LIMITS


def _whole(settings: Mapping[str, str], key: str) -> int | None:
    if key in settings and not re.fullmatch("[0-9]{1,4}", settings[key]):
        raise UsageError(
            f"{setting('vary')} {key}: use whole numbers, not {quoted(settings[key])}."
        )
    return int(settings[key]) if key in settings else None


def _with_terms(table: Table, settings: Mapping[str, str]) -> Table:
    return load_table(
        table,
        cut_card=_whole(settings, "cut"),
        decks=_whole(settings, "decks"),
        commission=settings.get("commission"),
        rebate=settings.get("rebate"),
        pays={key[5:]: pays for key, pays in settings.items() if key.startswith("pays.")},
    )


def _with_limits(table: Table, settings: Mapping[str, str]) -> Table:
    document = table.document
    # A bet's own setting comes last, so that it prevails.
    for key in sorted(settings, key=lambda key: "." in key):
        limit, _, bet = key.partition(".")
        if limit not in _LIMITS:
            continue
        closes = limit == "closes_after_round"
        change = {limit: _whole(settings, key) if closes else settings[key]}
        side_bets = [each.id for each in table.bets.values() if not each.is_main]
        bets = [table.bet(bet).id] if bet else side_bets
        layer = {"bets": dict.fromkeys(bets, change)} if bet or closes else {"limits": change}
        document = layers.merge(document, layer)
    try:
        return table if document is table.document else build(document)
    except TableKeyError as error:
        raise UsageError(f"{setting('vary')}: {error}") from None

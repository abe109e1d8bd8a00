"""Load a table by name or from a file, and change its settings."""

import os
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from advisor.errors import DataError, UsageError, did_you_mean
from advisor.files import read_toml
from advisor.game.table import Table
from advisor.settings import Number, setting
from advisor.tables import layers
from advisor.tables.build import build
from advisor.tables.schema import TableKeyError
from advisor.text import described, quoted

TableSource = str | os.PathLike[str] | Table | Mapping[str, Any]

_SETTING_OF_KEY = {
    "decks": "decks",
    "commission.percent": "commission",
    "rebate.percent": "rebate",
    "rebate.on": "rebate_on",
}


def load_table(
    source: TableSource = "standard",
    *,
    decks: int | None = None,
    cut_card: int | None = None,
    pays: Mapping[str, Number] | None = None,
    commission: Number | None = None,
    rebate: Number | None = None,
    rebate_on: str | None = None,
) -> Table:
    """A built-in table, a TOML file, a dict of its keys or a loaded table, with any changes.

    `commission` and `rebate` are percentages; `pays` maps a bet's id to its payout to 1.
    """
    table = _table_of(source)
    if pays and not isinstance(pays, Mapping):
        raise UsageError(f"pays: give a dict, as in {{'tie': 9}}, not {described(pays)}.")
    layer = _without_none(
        decks=decks,
        cut_card=cut_card,
        commission=_without_none(percent=commission) or None,
        rebate=_without_none(percent=rebate, on=rebate_on) or None,
        bets={table.bet(bet).id: {"pays": payout} for bet, payout in (pays or {}).items()} or None,
    )
    if not layer:
        return table
    try:
        changed = build(layers.merge(table.document, layer))
    except TableKeyError as error:
        raise UsageError(f"{_setting_at(error.key)}: {error.problem}") from None
    name = ", ".join([table.name, *_money_changes(table, changed)])[:100]
    return replace(changed, name=name, document={**changed.document, "name": name})


def _table_of(source: TableSource) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, Mapping):
        return table_from_layer({"name": "custom", **source}, "table")
    if not isinstance(source, str | os.PathLike):
        raise UsageError(f"table: give a name, a path or a dict, not {described(source)}.")
    return _read(os.fspath(source))


def _setting_at(key: str) -> str:
    """The setting that changed this key of the table."""
    if key == "cut_card":
        return setting("cut", keyword="cut_card")
    if key in _SETTING_OF_KEY:
        return setting(_SETTING_OF_KEY[key])
    return f"{setting('pays')} {key.split('.')[1]}"


def _money_changes(before: Table, after: Table) -> Iterator[str]:
    """Changes of payout, commission and rebate. They go in the table's name, so that its results
    are not mistaken for those of the usual terms.
    """
    for bet in after.bets.values():
        if bet.payouts != before.bets[bet.id].payouts:
            yield f"{bet.id} {bet.payout_text}"
    if after.commission != before.commission:
        yield f"commission {float(after.commission.rate * 100):g}%"
    if after.rebate != before.rebate:
        yield f"rebate {float(after.rebate.rate * 100):g}%"


def table_from_layer(document: Mapping[str, Any], source: str) -> Table:
    """The table that a file describes. `source` names it in errors."""
    try:
        return build(layers.resolve(dict(document)))
    except TableKeyError as error:
        raise DataError(f"{source}: {error}") from None


def _without_none(**settings: object) -> dict[str, Any]:
    return {key: value for key, value in settings.items() if value is not None}


@cache
def _built_in(name: str) -> Table:
    return table_from_layer({"name": name, **layers.built_in_layer(name)}, name)


def _read(source: str) -> Table:
    names = layers.built_in_names()
    if (name := source.lower()) in names:
        # Copy the dicts, so that a caller who edits them does not affect later loads.
        table = _built_in(name)
        return replace(table, bets=dict(table.bets), document=deepcopy(table.document))
    path = Path(source)
    if path.suffix.lower() != ".toml" and not os.path.isfile(source):  # noqa: PTH113 (never raises)
        raise UsageError(
            f"There is no table {quoted(source)}. {did_you_mean(source, names)} "
            "A table of your own is a .toml file."
        )
    return table_from_layer({"name": path.stem[:100], **read_toml(path)}, str(path))

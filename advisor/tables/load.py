"""Load a table by name or from a file, and apply the options that change it."""

import os
import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from advisor.errors import DataError, UsageError, did_you_mean
from advisor.files import read_toml
from advisor.game.money import format_percent
from advisor.game.shoe import MAX_DECKS
from advisor.game.table import Table
from advisor.options import TableKeywords
from advisor.settings import Number, Settings, picked, setting, texts, whole
from advisor.tables.schema import TableKeyError, build, parse_lines, parse_pays, validate
from advisor.text import counted, described, quoted

# --- A table is built in layers: a built-in table, a file that extends it, then options

Document = dict[str, Any]

_DATA = Path(__file__).parents[1] / "data"
_SECTIONS = ("limits", "commission", "rebate", "side_bets")
# Strategies use these words where they take a bet's id.
_RESERVED = ("follow", "chop")


def built_in_names() -> list[str]:
    names = [entry.name.removesuffix(".toml") for entry in (_DATA / "tables").iterdir()]
    return sorted(names, key=lambda name: (name != "standard", name == "all", name))


def _built_in_layer(name: str) -> Document:
    return read_toml(_DATA / "tables" / f"{name}.toml")


@cache
def catalogue() -> Mapping[str, Document]:
    """The bets that any table may offer by naming them."""
    return read_toml(_DATA / "bets.toml")


def resolve(layer: Document) -> Document:
    """The layer, merged onto the built-in table that it extends."""
    parent = validate(layer).extends
    if parent is None:
        return merge({}, layer)
    if (parent := parent.lower()) not in built_in_names():
        hint = did_you_mean(parent, built_in_names())
        raise TableKeyError("extends", f"there is no built-in table {parent!r}. {hint}")
    return merge(resolve(_built_in_layer(parent)), {"description": "", **layer})


def merge(base: Mapping[str, Any], layer: Document) -> Document:
    """Merge a layer onto a base. In the result, every bet has its own pay lines."""
    keys = validate(layer)
    merged: Document = deepcopy(dict(base))
    bets = merged.setdefault("bets", {})
    for key, value in layer.items():
        if key in _SECTIONS:
            merged[key] = merged.get(key, {}) | value
        elif key not in ("bets", "extends", "remove"):
            merged[key] = value
    for bet_id in keys.remove:
        if bets.pop(bet_id, None) is None:
            raise TableKeyError("remove", f"no bet {bet_id!r} here. {did_you_mean(bet_id, bets)}")
    for bet_id, given in layer.get("bets", {}).items():
        bets[bet_id] = _merge_bet(bet_id, bets.get(bet_id), given)
    asks_commission = "percent" in keys.commission.model_fields_set and keys.commission.percent
    if asks_commission and "banker" in bets and not any(b.get("commission") for b in bets.values()):
        bets["banker"].setdefault("commission", True)
    return merged


def _merge_bet(bet_id: str, base: Document | None, given: Document) -> Document:
    place = f"bets.{bet_id}"
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,39}", bet_id) or bet_id in _RESERVED:
        fix = "Use up to 40 small letters, digits and underscores, and not follow or chop."
        raise TableKeyError(place, f"cannot be a bet's id. {fix}")
    own = {key: value for key, value in given.items() if key not in ("like", "pays")}
    model = given.get("like", None if base else bet_id)
    if model is not None and model not in catalogue() and ("like" in given or "lines" not in given):
        raise TableKeyError(
            f"{place}.like" if "like" in given else place,
            f"no built-in bet is called {model!r}. {did_you_mean(model, catalogue())} "
            "A bet of your own needs lines.",
        )
    bet = dict(base or {})
    if model is not None and model in catalogue():
        bet.pop("commission", None)
        bet |= deepcopy(catalogue()[model])
    bet |= deepcopy(own)
    if "pays" in given:
        _set_payouts(bet, given["pays"], place)
    return bet


def _set_payouts(bet: Document, pays: object, place: str) -> None:
    parsed = parse_lines(bet["lines"], place)
    winning = [line for line, known in zip(bet["lines"], parsed, strict=True) if known.pays > 0]
    payouts = pays if isinstance(pays, list) else [pays]
    if len(payouts) != len(winning):
        current = ", ".join(str(line["pays"]) for line in winning)
        raise TableKeyError(
            f"{place}.pays",
            f"this bet has {counted(len(winning), 'payout')}, not {len(payouts)}. "
            f"Give them all in a table file, as in pays = [{current}].",
        )
    for line, payout in zip(winning, payouts, strict=True):
        parse_pays(payout, f"{place}.pays")
        line["pays"] = payout


# --- Load a table by name or from a file, and change its settings

TableSource = str | os.PathLike[str] | Table | Mapping[str, Any]


def load_table(
    source: TableSource = "standard",
    *,
    decks: int | None = None,
    cut_card: int | None = None,
    pays: Mapping[str, Number] | None = None,
    commission: Number | None = None,
    rebate: Number | None = None,
    rebate_on: str | None = None,
    shuffle: str | None = None,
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
        shuffle=None if shuffle == table.shuffle else shuffle,
        commission=_without_none(percent=commission) or None,
        rebate=_without_none(percent=rebate, on=rebate_on) or None,
        bets={table.bet(bet).id: {"pays": payout} for bet, payout in (pays or {}).items()} or None,
    )
    if not layer:
        return table
    try:
        changed = build(merge(table.document, layer))
    except TableKeyError as error:
        raise UsageError(f"{_setting_at(error.key)}: {error.problem}") from None
    name = ", ".join([table.name, *_notable_changes(table, changed)])[:100]
    return replace(changed, name=name, document={**changed.document, "name": name})


def _table_of(source: TableSource) -> Table:
    if isinstance(source, Table):
        return source
    if isinstance(source, Mapping):
        return table_from_layer({"name": "custom", **source}, "table")
    if not isinstance(source, str | os.PathLike):
        raise UsageError(f"table: give a name, a path or a dict, not {described(source)}.")
    given, names = os.fspath(source), built_in_names()
    if (name := given.lower()) in names:
        # Copy the dicts, so that a caller who edits them does not affect later loads.
        table = _built_in(name)
        return replace(table, bets=dict(table.bets), document=deepcopy(table.document))
    path = Path(given)
    if path.suffix.lower() != ".toml" and not os.path.isfile(given):  # noqa: PTH113 (never raises)
        raise UsageError(
            f"There is no table {quoted(given)}. {did_you_mean(given, names)} "
            "A table of your own is a .toml file."
        )
    return table_from_layer({"name": path.stem[:100], **read_toml(path)}, str(path))


def _setting_at(key: str) -> str:
    """The setting that changed this key of the table, as `rebate_on` does `rebate.on`."""
    if key == "cut_card":
        return setting("cut", keyword="cut_card")
    if key.startswith("bets."):
        return f"{setting('pays')} {key.split('.')[1]}"
    return setting(key.removesuffix(".percent").replace(".", "_"))


def _notable_changes(before: Table, after: Table) -> Iterator[str]:
    """These go in the table's name, so that no result is mistaken for one of the usual terms."""
    if after.shuffle != before.shuffle:
        yield f"shuffled every {after.shuffle}"
    for bet in after.bets.values():
        if bet.payouts != before.bets[bet.id].payouts:
            yield f"{bet.id} {bet.payout_text}"
    if after.commission != before.commission:
        yield f"commission {format_percent(after.commission.rate)}"
    if after.rebate != before.rebate:
        yield f"rebate {format_percent(after.rebate.rate)}"


def table_from_layer(document: Mapping[str, Any], source: str) -> Table:
    """The table that a file describes. `source` names it in errors."""
    try:
        return build(resolve(dict(document)))
    except TableKeyError as error:
        raise DataError(f"{source}: {error}") from None


def _without_none(**settings: object) -> dict[str, Any]:
    """The settings that were given, with numpy's whole numbers as Python's."""
    given = {key: value for key, value in settings.items() if value is not None}
    return given | {key: int(n) for key, n in given.items() if isinstance(n, np.integer)}


@cache
def _built_in(name: str) -> Table:
    return table_from_layer({"name": name, **_built_in_layer(name)}, name)


# --- Choose a table from a job's options

parse_decks = whole(1, MAX_DECKS)


def parse_payouts(given: object) -> Mapping[str, Number]:
    """Payouts by bet, from a mapping or from texts such as `tie=9`."""
    if isinstance(given, Mapping):
        return given
    payouts = {}
    for change in texts(given):
        bet, equals, payout = change.partition("=")
        if not equals:
            example = setting("pays", {"tie": 9})
            raise UsageError(f"write it as in {example}, not {quoted(change)}.")
        payouts[bet.strip().lower()] = payout.strip()
    return payouts


def choose_table(given: Mapping[str, object], default: Table | None = None) -> Table:
    """The table that a job's keywords ask for.

    `default`, such as a journal's own table, stands in when none is named.
    """
    terms = Settings(TableKeywords, picked(given, TableKeywords))
    named = terms["table"]
    table = load_table(
        default or "standard" if named is None else named,
        decks=terms["decks"],
        pays=terms["pays"],
        commission=terms["commission"],
        rebate=terms["rebate"],
        rebate_on=terms["rebate_on"],
        cut_card=terms["cut"],
        shuffle=terms["shuffle"],
    )
    if "rebate_on" in terms and "rebate" not in terms and not table.rebate.rate:
        raise UsageError(
            f"{setting('rebate_on')}: there is no rebate. Add one, as in {setting('rebate', 1.2)}."
        )
    return table

"""A table is built in layers: a built-in table, a file that extends it, then options."""

import re
from collections.abc import Mapping
from copy import deepcopy
from functools import cache
from pathlib import Path
from typing import Any

from advisor.errors import did_you_mean
from advisor.files import read_toml
from advisor.tables.pay_lines import parse_lines, parse_pays
from advisor.tables.schema import TableKeyError, TableKeys, validate
from advisor.text import counted

Document = dict[str, Any]

_DATA = Path(__file__).parents[1] / "data"
_SECTIONS = ("limits", "commission", "rebate", "side_bets")
# Strategies use these words where they take a bet's id.
_RESERVED = ("follow", "chop")


def built_in_names() -> list[str]:
    names = [entry.name.removesuffix(".toml") for entry in (_DATA / "tables").iterdir()]
    return sorted(names, key=lambda name: (name != "standard", name == "all", name))


def built_in_layer(name: str) -> Document:
    return read_toml(_DATA / "tables" / f"{name}.toml")


@cache
def catalogue() -> Mapping[str, Document]:
    """The bets that any table may offer by naming them."""
    return read_toml(_DATA / "bets.toml")


def resolve(layer: Document) -> Document:
    """The layer, merged onto the built-in table that it extends."""
    parent = validate(TableKeys, layer).extends
    if parent is None:
        return merge({}, layer)
    if (parent := parent.lower()) not in built_in_names():
        hint = did_you_mean(parent, built_in_names())
        raise TableKeyError("extends", f"there is no built-in table {parent!r}. {hint}")
    return merge(resolve(built_in_layer(parent)), {"description": "", **layer})


def merge(base: Mapping[str, Any], layer: Document) -> Document:
    """Merge a layer onto a base. In the result, every bet has its own pay lines."""
    keys = validate(TableKeys, layer)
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

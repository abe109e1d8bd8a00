"""Flags that say whether a hand's first two cards were a pair."""

import re

import numpy as np
import polars as pl

from advisor.records.containers.column import MISSING, Column, nullable
from advisor.records.layouts.round_rows.roles import Roles
from advisor.records.schema import SIDES
from advisor.records.words.column_roles import role_of
from advisor.records.words.spellings import WINNER_WORDS, is_nothing, plain, read_flag, squeezed

_PAIR = "pairs?|对子?|對子?"
# Only here, since a header is not told from a list of winners by PP or BP.
_SHORT_FOR = {"pp": "player_pair", "bp": "banker_pair"}
_TICKS = {"x", "o", "●", "p", "b", "pp", "bp", "pair", "playerpair", "bankerpair"}
_NEITHER = {"", "no", "n", "none", "neither", "0", "false"}
_SIDES_NAMED = {
    plain(word): {side} for side in SIDES for word in (*WINNER_WORDS[side].split(), f"{side[0]}p")
}
_SIDES_NAMED |= {"both": set(SIDES), "pb": set(SIDES), "and": set(), "pair": set()}


def read_pair_flags(roles: Roles) -> dict[str, pl.Series]:
    """The schema's columns: from one for each side, or one that says who had a pair."""
    flags = {}
    for role in (f"{side}_pair" for side in SIDES):
        if (at := _column_for(roles, role)) is not None and (
            role in roles or _holds_flags(roles.columns[at])
        ):
            roles.found[role] = at
            flags[role] = _flags(roles.columns[at], blank_is_no=not roles.is_own)
    if any(each.any() for each in flags.values()) or (
        all(roles[role].sample for role in flags) and flags
    ):
        return flags
    for role in flags:  # wholly empty columns were never filled in
        del roles.found[role]
    if (at := _column_for(roles, "pair")) is None:
        return {}
    column = roles.columns[at]
    if column.share(lambda text: _who_had_one(text) is not None) < 0.9:
        return {}
    roles.found["pair"] = at
    return {f"{side}_pair": _flags_of(column, side) for side in SIDES}


def _column_for(roles: Roles, role: str) -> int | None:
    if not roles.is_open(role):
        return roles.found.get(role)
    meant = (_SHORT_FOR.get(plain(heading)) or role_of(heading) for heading in roles.grid.headings)
    named = [at for at, each in enumerate(meant) if each == role]
    return named[0] if len(named) == 1 and named[0] not in roles.found.values() else None


def _read(text: str) -> bool | None:
    return True if plain(text) in _TICKS or squeezed(text) in _TICKS else read_flag(text)


def _holds_flags(column: Column) -> bool:
    """A count of the pairs so far starts with zeros and ones too, but goes on to more."""
    return not column.sample or column.share(lambda text: _read(text) is not None) > 0.95


def _flags(column: Column, *, blank_is_no: bool) -> pl.Series:
    """Where no cell says no, a pair is marked and the rest are left blank."""
    blank_is_no = blank_is_no and all(_read(text) is not False for text in column.sample)

    def read(text: str) -> int:
        if (flag := _read(text)) is not None:
            return flag
        return 0 if blank_is_no and is_nothing(text) else MISSING

    return nullable(column.read(read, np.int8)).cast(pl.Boolean)


def _who_had_one(text: str) -> set[str] | None:
    bare = re.sub(_PAIR, " ", plain(text))
    if is_nothing(text) or (squeezed(bare) in _NEITHER and squeezed(bare)):
        return set()
    named = [_SIDES_NAMED.get(word) for word in re.findall(r"[^\W_]+", bare)]
    return None if not named or None in named else set().union(*filter(None, named))


def _flags_of(column: Column, side: str) -> pl.Series:
    def read(text: str) -> int:
        return MISSING if (sides := _who_had_one(text)) is None else side in sides

    return nullable(column.read(read, np.int8)).cast(pl.Boolean)

"""Tables that JSON keeps in other ways than as a list of objects."""

import re
from typing import Any

from advisor.errors import DataError
from advisor.records.containers.grid import MAX_COLUMNS, check_shape
from advisor.records.containers.header_row import find_header
from advisor.records.containers.json.cells import cell_text, is_card_object, is_hand
from advisor.records.schema import SIDES
from advisor.records.words.column_roles import role_of
from advisor.text import quoted

_HEADING_KEYS = ("columns", "header", "headers", "fields")
_ROW_KEYS = ("data", "rows", "values")


def under_header(items: list[Any], chosen: list[str]) -> list[Any] | None:
    """Objects from lists whose first is the headings."""
    if len(items) < 2 or not all(isinstance(each, list) for each in items):
        return None
    if not all(isinstance(name, str) for name in items[0]):
        return None
    start = [[cell_text(value) for value in row[: MAX_COLUMNS + 1]] for row in items[:2]]
    header = find_header(start, chosen)
    if header.row != 0:
        return None
    width = max(map(len, items))
    check_shape(len(items), width)
    names = [*header.headings, *(f"item {at + 1}" for at in range(len(header.headings), width))]
    names = [f"{name} ({at + 1})" if name in names[:at] else name for at, name in enumerate(names)]
    return [dict(zip(names, row, strict=False)) for row in items[1:]]


def as_rows(node: dict[str, Any]) -> list[Any] | None:
    """Rows from an object that keeps them by column, or under `columns` and `data`."""
    headings = next((node[key] for key in _HEADING_KEYS if key in node), None)
    rows = next((node[key] for key in _ROW_KEYS if key in node), None)
    if isinstance(headings, list) and isinstance(rows, list) and rows and isinstance(rows[0], list):
        return [headings, *rows]
    columns = {key: cells for key, value in node.items() if (cells := _column(value)) is not None}
    named = {
        key: cells for key, cells in columns.items() if role_of(key) not in (None, "burn", "wager")
    }
    if len(named) < 2 or all(role_of(key) in SIDES and _is_short(named[key]) for key in named):
        return None
    longest, *others = sorted(named, key=lambda key: -len(named[key]))
    for key in others:
        if len(named[key]) != len(named[longest]):
            raise DataError(
                f"the lists {quoted(longest)} and {quoted(key)} differ in length "
                f"({len(named[longest]):,} and {len(named[key]):,}), so their rounds cannot be "
                "matched. Fill in the shorter with null."
            )
    columns = {key: cells for key, cells in columns.items() if len(cells) == len(named[longest])}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _is_short(cells: list[Any]) -> bool:
    """Whether this is one hand, sound or not, and not a column of hands or totals."""
    return len(cells) <= 5 and not any(map(is_hand, cells))


def _column(value: Any) -> list[Any] | None:
    if isinstance(value, dict) and value and all(map(str.isdecimal, value)):
        value = list(in_order(value).values())
    if not isinstance(value, list) or not value:
        return None
    return None if any(isinstance(e, dict) and not is_card_object(e) for e in value) else value


def in_order(node: dict[str, Any]) -> dict[str, Any]:
    """Keys that differ only in a number, by that number: writers often sort 10 before 2."""
    numbers = {key: re.fullmatch(r"(\D*)([0-9]{1,18})", key) for key in node}
    found = {key: match for key, match in numbers.items() if match}
    if len(found) < len(node) or len({match[1] for match in found.values()}) != 1:
        return node
    return {key: node[key] for key in sorted(node, key=lambda key: int(found[key][2]))}

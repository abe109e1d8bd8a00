"""The paths of a JSON document: list them, and mark those that the user has named."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from advisor.records.options import ReadOptions
from advisor.records.survey import Field
from advisor.records.vocabulary import is_cards, name_key

# A named key is replaced by this mark and its role. Whatever goes by headings ignores the mark,
# and so takes the key for that role.
NAMED = "\0"
_MARKED = re.compile(rf"{NAMED}(\w+)")
_CARD_LISTS = {NAMED + role for role in ("player", "banker", "burn")}
_SAMPLE = 200


def is_named(key: object) -> bool:
    return isinstance(key, str) and key.startswith(NAMED)


def _below(path: str, key: str) -> str:
    """Neither a place in a list nor a key that is a number is part of a path."""
    return path if key.isdigit() else f"{path}.{key}"


def mark_named(documents: list[Any], options: ReadOptions) -> set[int]:
    """Mark each key whose path ends with a named one. Return the identities of the lists and
    objects that hold the named winners, at any depth.
    """
    roles = {
        "." + re.sub(r"\[[\d*]*\]", "", name_key(name)).lstrip("$."): role
        for role, name in options.columns.items()
        if name_key(name) in options.headings
    }
    holders: set[int] = set()

    def mark(node: Any, path: str) -> None:
        for key, value in list(node.items()) if isinstance(node, dict) else enumerate(node):
            inner = path if isinstance(key, int) else _below(path, name_key(key))
            if isinstance(value, list | dict):
                mark(value, inner)
            if isinstance(key, str):
                named = (
                    NAMED + role
                    for end, role in roles.items()
                    if inner != path and inner.endswith(end)
                )
                key, value = _as_hand(node.pop(key)) or (next(named, key), value)
                node[key] = value
            if key == NAMED + "winner" or id(value) in holders:
                holders.add(id(node))

    if roles:
        mark(documents, "")
    return holders


def _as_hand(value: Any) -> tuple[str, list[str]] | None:
    """The named key and its cards, if the value is a short list with an object for each card."""
    if (
        not isinstance(value, list)
        or len(value) > 6
        or not all(isinstance(card, dict) for card in value)
    ):
        return None
    named = {key for card in value for key in card if is_named(key)}
    if len(named) != 1 or (key := named.pop()) not in _CARD_LISTS:
        return None
    cards = [str(card.get(key)) for card in value]
    return None if any(is_cards(card, 2) for card in cards) else (key, cards)


def fields_in(node: Any, options: ReadOptions) -> list[Field]:
    """Each path with its values. Of a long list of objects, only the start is sampled."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for path, text in _leaves(node, ""):
        found[
            _MARKED.sub(lambda role: options.columns.get(role[1], "").rpartition(".")[2], path[1:])
        ][text] += 1
    return [
        Field(repr(path) if path else "its values", path, values) for path, values in found.items()
    ]


def _leaves(node: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _leaves(value, _below(path, key))
    elif isinstance(node, list):
        for value in node[:_SAMPLE] if node and isinstance(node[0], list | dict) else node:
            yield from _leaves(value, path)
    elif node not in (None, ""):
        yield path, str(node)


def with_names(heading: str, options: ReadOptions) -> str:
    """The heading, with each marked key as the user named it."""
    return _MARKED.sub(lambda role: options.columns.get(role[1], role[1]), heading)

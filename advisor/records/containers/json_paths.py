"""The paths of a JSON document: list them, and mark those that the user has named."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import compress
from typing import Any

from advisor.records.options import ReadOptions
from advisor.records.survey import Field
from advisor.records.vocabulary import is_cards, name_key

# A named key is replaced by this mark and its role. Whatever goes by headings ignores the mark,
# and so takes the key for that role.
NAMED = "\0"
NAMED_WINNER = NAMED + "winner"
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
                    NAMED + roles[end] for end in roles if inner.endswith(end) and inner != path
                )
                key, value = _as_hand(node.pop(key)) or (next(named, key), value)
                node[key] = value
            if key == NAMED_WINNER or id(value) in holders:
                holders.add(id(node))

    if roles:
        mark(documents, "")
    return holders


def _as_hand(value: Any) -> tuple[str, list[str]] | None:
    """The named key and its cards, if the value is a short list with an object for each card."""
    is_short_list = isinstance(value, list) and len(value) <= 6
    if not is_short_list or not all(isinstance(card, dict) for card in value):
        return None
    named = {key for card in value for key in card if is_named(key)}
    if len(named) != 1 or (key := named.pop()) not in _CARD_LISTS:
        return None
    cards = [str(card.get(key)) for card in value]
    return None if any(is_cards(card, 2) for card in cards) else (key, cards)


def fields_in(node: Any, options: ReadOptions) -> list[Field]:
    """Each path with its values. Of a long list of objects, only the start is sampled."""
    found: defaultdict[str, Counter[str]] = defaultdict(Counter)
    keys = {role: name.rpartition(".")[2] for role, name in options.columns.items()}
    for path, text in _leaves(node, ""):
        found[_MARKED.sub(lambda key: keys.get(key[1], ""), path[1:])][text] += 1
    return [Field(repr(path) if path else "its values", path, found[path]) for path in found]


def _leaves(node: Any, path: str) -> Iterator[tuple[str, str]]:
    if isinstance(node, dict):
        for key, value in node.items():
            yield from _leaves(value, _below(path, key))
    elif isinstance(node, list):
        for value in node[:_SAMPLE] if node and isinstance(node[0], list | dict) else node:
            yield from _leaves(value, path)
    elif node not in (None, ""):
        yield path, str(node)


def with_names(headings: list[str], options: ReadOptions) -> list[str]:
    """The headings, with each marked key as the user named it. No other is left with that name."""
    named = [_MARKED.sub(lambda key: options.columns.get(key[1], ""), text) for text in headings]
    taken = {name_key(name) for name in compress(named, map(is_named, headings))}
    rivals = {text for text in headings if not is_named(text) and name_key(text) in taken}
    return [
        f"{text} id" if text in rivals else name for text, name in zip(headings, named, strict=True)
    ]

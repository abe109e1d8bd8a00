"""Parse JSON, and classify its values: a card, a hand, a round, a table or a run of winners."""

import json
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from typing import Any

import numpy as np

from advisor.errors import DataError
from advisor.records import limits
from advisor.records.amounts import number_text
from advisor.records.containers.json_paths import NAMED, NAMED_WINNER, is_named
from advisor.records.headings import STREAK, find_header, role_of, stake_roles_of
from advisor.records.lines import is_comment, is_run, tokens_of
from advisor.records.notes import MEND_OR_EXPORT
from advisor.records.schema import SIDES
from advisor.records.vocabulary import alphanumeric, is_cards, is_marker, is_winner, whole_number
from advisor.text import quoted

_STRING = re.compile(rb'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?')
_NOT_MARKS = bytes(set(range(256)) - set(b"[]{}\n"))
_NEXT_DOCUMENT = re.compile(r"[^\s,]")


def is_json(text: bytes) -> bool:
    start = text[:100_000].decode(errors="ignore").split("\n")
    first = next((line.strip() for line in start if line.strip() and not is_comment(line)), "")
    # A line of a log may start with a bracket too, as in [2024-05-01 20:15] or [3] BPPT.
    return bool(re.match(r'\{|\[\s*($|[\[\]{"]|-?[\d.]+\s*(,|$|\]\s*$))', first))


def parse_json(raw: bytes) -> tuple[list[Any], dict[int, int]]:
    """The documents, and the lines of their lists and objects by identity. Numbers stay text."""
    limits.check_size(len(raw), limits.MAX_JSON_BYTES, "JSON")
    limits.check_memory(20 * len(raw))
    raw = re.sub(rb"(?m)^[ \t]*(?://|#|```).*$", b"", raw)
    lines = _opening_lines(raw)
    decoder = json.JSONDecoder(
        object_pairs_hook=_no_repeats, parse_int=str, parse_float=number_text
    )
    text, documents, at = raw.decode(), [], 0
    while found := _NEXT_DOCUMENT.search(text, at):
        try:
            document, at = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            cause = f"line {error.lineno} is not valid JSON ({error.msg})."
            raise DataError(f"{cause} {MEND_OR_EXPORT}") from None
        documents.append(document)
    identities: list[int] = []
    _gather_containers(documents, identities)
    return documents, dict(zip(identities, lines, strict=True))


def _opening_lines(raw: bytes) -> list[int]:
    """The line of each opening bracket. Checks the depth before any parser can recurse."""
    marks = np.frombuffer(_STRING.sub(b"", raw).translate(None, _NOT_MARKS), np.uint8)
    opens, closes = np.isin(marks, list(b"[{")), np.isin(marks, list(b"]}"))
    depth = np.cumsum(opens.astype(np.int8) - closes, dtype=np.int32).max(initial=0)
    if depth > (most := limits.MAX_JSON_DEPTH):
        raise DataError(f"nested deeper than the limit of {most} levels. Flatten it.")
    lines: list[int] = (np.cumsum(marks == ord("\n"), dtype=np.int32)[opens] + 1).tolist()
    return lines


def _gather_containers(values: Any, identities: list[int]) -> None:
    for value in values:
        if isinstance(value, list | dict):
            identities.append(id(value))
            _gather_containers(value.values() if isinstance(value, dict) else value, identities)


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        key = Counter(key for key, _ in pairs).most_common(1)[0][0]
        raise DataError(f"an object has the key {quoted(key)} twice, which loses one. Rename it.")
    return found


# --- One value as the cells of a row

# A cell's key is its heading or, in a list, its place.
Cells = dict[str | int, str | None]

_RANK_KEYS = ("code", "card", "rank", "face", "r", "name", "value", "v")
_LONGEST_HAND = 6
_LONGEST_LIST = 30  # in one round


def cell_text(value: Any) -> str | None:
    """A hand's list, or a card's object, as the text that a cell would hold."""
    if isinstance(value, list):
        return " ".join(cell_text(item) or "x" for item in value)
    if isinstance(value, dict):
        return _card_text({_card_key(key): item for key, item in value.items()})
    if value is None or (text := str(value)).isascii():
        return value if value is None else text
    return text.encode(errors="replace").decode()  # JSON allows lone surrogates


def _card_key(key: str) -> str:
    return re.sub("^card(?=.)", "", alphanumeric(key))


def _card_text(card: dict[str, Any]) -> str:
    ranks = [cell_text(card[key]) or "?" for key in _RANK_KEYS if key in card]
    rank = next((text for text in ranks if is_cards(text, 1, 1)), ranks[0] if ranks else "?")
    suited = rank + (cell_text(card.get("suit", card.get("s"))) or "")[:1]
    # Drop the suit after a 0, where it would mean the ten, and any suit given as a number.
    return suited if rank != "0" and not suited.isdigit() and is_cards(suited, 1, 1) else rank


def is_card_object(value: Any) -> bool:
    return isinstance(value, dict) and any(_card_key(key) in ("rank", "suit") for key in value)


def is_hand(value: Any) -> bool:
    """Whether this is a few cards, as a list or as text, of which one may be mistyped."""
    if isinstance(value, str):
        return not value.isdigit() and is_cards(value, 2, 4)
    if not isinstance(value, list) or not 0 < len(value) <= _LONGEST_HAND:
        return False
    if any(isinstance(item, list) for item in value):
        return False
    texts = [text for item in value if (text := cell_text(item))]
    if any(len(text) > 1 and is_cards(text, 2) and not is_cards(text, 1, 1) for text in texts):
        return False
    cards = [text for text in texts if is_cards(text, 1, 1)]
    others_win = any(is_winner(text) for text in texts if text not in cards)
    return len(cards) >= max(1, len(texts) - 1) and not others_win


def is_pair(value: Any) -> bool:
    """Whether this is a list that holds two hands, and perhaps a few plain values."""
    if not isinstance(value, list) or not 2 <= len(value) <= 8:
        return False
    others = [item for item in value if not is_hand(item)]
    return len(value) - len(others) == 2 and not any(isinstance(e, list | dict) for e in others)


def cells_of_list(values: list[Any]) -> Cells:
    return {at: cell_text(value) for at, value in enumerate(values)}


def cells_of_object(node: dict[str, Any], prefix: str = "") -> Cells:
    """Flatten nested objects, so that `player: {cards: …}` becomes `player cards`."""
    cells: Cells = {}
    nested = []
    for key, value in node.items():
        name = _heading(prefix, key, is_flag=isinstance(value, bool))
        if isinstance(value, list) and len(value) > _LONGEST_LIST:
            cells[name] = "…"
        elif isinstance(value, list) and (sides := _by_side(value)):
            nested.append(("", sides))
        elif isinstance(value, dict) and not is_card_object(value):
            nested.append((name, value))
        elif isinstance(value, list) and role_of(name) not in (*SIDES, "burn") and is_pair(value):
            cells |= cells_of_list(value)
        else:
            cells[name] = cell_text(value)
    for outer, value in nested:
        for inner, text in cells_of_object(value, outer).items():
            cells[f"{outer}: {inner}" if inner in cells else inner] = text
    return cells


@lru_cache(maxsize=4096)
def _heading(prefix: str, key: str, *, is_flag: bool) -> str:
    """A nested key's heading: prefixed with its parent's name, unless it is clearer without."""
    if not prefix or is_named(key):
        return key
    both = f"{prefix} {key}"
    belongs_to_parent = role_of(prefix) in (*SIDES, "wager") or role_of(key) in (None, "counter")
    return both if role_of(both) or belongs_to_parent or is_flag else key


def _by_side(items: list[Any]) -> dict[str, Any] | None:
    """From `[{side: player, cards: …}, {side: banker, …}]`, the two objects by side."""
    if len(items) != 2 or not all(isinstance(item, dict) for item in items):
        return None
    sides = {}
    for item in items:
        labels = [
            (key, role)
            for key, value in item.items()
            if isinstance(value, str) and role_of(key) != "winner"
            if (role := role_of(value)) in SIDES
        ]
        if len(labels) == 1 and sum(map(is_hand, item.values())) == 1:
            label, side = labels[0]
            sides[str(side)] = {key: value for key, value in item.items() if key != label}
    return sides if len(sides) == 2 else None


# --- Tables stored in other ways than as a list of objects

_HEADING_KEYS = ("columns", "header", "headers", "fields")
_ROW_KEYS = ("data", "rows", "values")


def under_header(items: list[Any], chosen: list[str]) -> list[Any] | None:
    """Rows as objects, if `items` are lists and the first of them is a header."""
    if len(items) < 2 or not all(isinstance(item, list) for item in items):
        return None
    if not all(isinstance(name, str) for name in items[0]):
        return None
    start = [[cell_text(value) for value in row[: limits.MAX_COLUMNS + 1]] for row in items[:2]]
    header = find_header(start, chosen)
    if header.row != 0:
        return None
    width = max(map(len, items))
    limits.check_shape(len(items), width)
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
    unknown = {key for key in columns if role_of(key) in (None, "burn", "wager")}
    named = {key: columns[key] for key in columns if key not in unknown or is_named(key)}
    # A short list is one hand, valid or not, and no column of hands or totals.
    hands = [key for key, own in named.items() if len(own) <= 5 and not any(map(is_hand, own))]
    if len(named) < 2 or all(role_of(key) in SIDES and key in hands for key in named):
        return None
    longest, *others = sorted(named, key=lambda key: -len(named[key]))
    for key in others:
        if len(named[key]) != len(named[longest]):
            sizes = ", ".join(f"{quoted(name)}: {len(named[name]):,}" for name in (longest, key))
            raise DataError(f"its lists differ in length ({sizes}). Fill in the shorter with null.")
    columns = {key: cells for key, cells in columns.items() if len(cells) == len(named[longest])}
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _column(value: Any) -> list[Any] | None:
    if isinstance(value, dict) and value and all(map(str.isdecimal, value)):
        value = list(in_order(value).values())
    if not isinstance(value, list) or not value:
        return None
    return None if any(isinstance(e, dict) and not is_card_object(e) for e in value) else value


def in_order(node: dict[str, Any]) -> dict[str, Any]:
    """Sort keys that differ only in a number by that number. Writers often put 10 before 2."""
    numbers = {key: re.fullmatch(r"(\D*)([0-9]{1,18})", key) for key in node}
    found = {key: match for key, match in numbers.items() if match}
    if len(found) < len(node) or len({match[1] for match in found.values()}) != 1:
        return node
    return {key: node[key] for key in sorted(node, key=lambda key: int(found[key][2]))}


# --- Classifying values

_LONGEST_WINDOW = 20
_NOT_ROUNDS = re.compile(r"(?i)road|stat(?:s|istics)|summary|config|settings")


def tokens_or_letters(text: str) -> Sequence[str]:
    tokens = tokens_of(text)
    return list(tokens[0]) if len(tokens) == 1 else tokens


def states_result(cells: Cells, node: dict[str, Any]) -> bool:
    """Whether an object is certainly one round, so that its lists need not be searched."""
    if not _has_winner_or_hands(cells):
        return False
    is_flat = not any(isinstance(value, list | dict) for value in node.values())
    return is_flat or not (_holds_rounds(node) or as_rows(node))


def is_window(item: Any) -> bool:
    """Whether an object has one winner and a list of recent winners, which is not a shoe."""
    cells = cells_of_object(item) if isinstance(item, dict) else {}
    named = {name: text for name, text in cells.items() if isinstance(name, str) and text}
    windows = [name for name, text in named.items() if len(text) < 200 and is_run(text, {})]
    is_short = all(len(tokens_or_letters(named[name])) <= _LONGEST_WINDOW for name in windows)
    is_one_winner = any(map(is_winner, named.values()))
    return bool(windows) and is_short and is_one_winner and "winner" not in map(role_of, windows)


def _has_winner_or_hands(cells: Cells) -> bool:
    by_role = {role_of(name): text for name, text in cells.items() if isinstance(name, str)}
    told = cells.get(NAMED_WINNER)  # whatever it holds, unless that is a whole shoe
    if told is not None and told != "…" and " " not in told and not is_run(told, {}):
        return True
    return is_winner(by_role.get("winner")) or all(is_hand(by_role.get(side)) for side in SIDES)


def _may_be_round(value: Any) -> bool:
    if isinstance(value, dict):
        return _has_winner_or_hands(cells_of_object(value))
    return is_pair(value)


def _holds_rounds(node: dict[str, Any]) -> bool:
    """Whether an object contains rounds. It may name a winner too: the side that won most."""
    return are_keyed_rounds(node) or any(
        _holds_rounds(value) if isinstance(value, dict) else _lists_rounds(key, value[0])
        for key, value in node.items()
        if isinstance(value, list | dict) and value and not _is_side_data(key)
    )


def _lists_rounds(key: str, first: Any) -> bool:
    if isinstance(first, dict) and role_of(key) not in SIDES:
        return _holds_rounds(first) or _may_be_round(first)
    return role_of(key) == "winner" or is_pair(first)


def _is_side_data(key: str) -> bool:
    """Whether a key holds bets, predictions or roads, which name sides without being rounds."""
    is_suspect = role_of(key) in ("burn", "wager") or bool(_NOT_ROUNDS.search(key))
    return is_suspect and not re.search("(?i)shoes?$", key)


def is_round_as_list(item: Any) -> bool:
    """Whether a list is one round: two hands, a short row with one winner, or a round's cards."""
    if not isinstance(item, list) or not 2 <= len(item) <= 14:
        return False
    if is_pair(item):
        return True
    if any(isinstance(value, list | dict) for value in item):
        return False
    texts = [text for value in item if (text := cell_text(value))]
    winners = sum(is_winner(text) for text in texts if text.upper() != "T")
    cards = sum(is_cards(text, 1, 1) for text in texts)
    if winners == 0 and len(item) <= 6 and set(texts) - set("0123"):
        return cards >= 4 or (cards > 1 and "T" in texts)
    return winners == 1 and any(not is_winner(text) for text in texts)


def are_keyed_rounds(node: dict[str, Any]) -> bool:
    """Whether the keys are rounds' ids, as in `{"1": {"winner": …}}` or `{"1": "B"}`."""
    values = list(node.values())[:200]
    if all(map(str.isdecimal, node)) and sum(map(is_winner, values)) * 2 > len(values):
        return True
    if any(isinstance(value, list) and not is_pair(value) for value in values):
        return False
    return sum(map(_may_be_round, values)) > max(1, len(values) / 2)


def split_stakes(item: Any) -> tuple[Any, list[dict[str, Any]]]:
    """An object without its list of stakes, such as `bets: [{side, amount}]`, and that list."""
    for key, value in item.items() if isinstance(item, dict) else ():
        if isinstance(value, list) and value and all(map(_is_stake, value)):
            return {name: other for name, other in item.items() if name != key}, value
        if isinstance(value, dict) and (inner := split_stakes(value))[1]:
            return item | {key: inner[0]}, inner[1]
    return item, []


def _is_stake(value: Any) -> bool:
    if not isinstance(value, dict) or _has_winner_or_hands(cells := cells_of_object(value)):
        return False
    roles = {role for key in value for role in stake_roles_of(key)}
    return {"bet", "stake"} <= roles or NAMED + "bet" in cells or NAMED + "stake" in cells


def unread_lists(node: dict[str, Any]) -> dict[str, Any]:
    """A round with only its lists of objects that are neither cards nor hands."""
    return {
        key: unread_lists(value) if isinstance(value, dict) else value
        for key, value in node.items()
        if isinstance(value, dict)
        or (isinstance(value, list) and "?" in (cell_text(value) or "") and not _by_side(value))
    }


def decks_in(node: dict[str, Any]) -> set[int]:
    """The number of decks that an object states, itself or in its settings."""
    inner = [child for key, child in node.items() if isinstance(child, dict) and _is_side_data(key)]
    return {
        number
        for child in (node, *inner)
        for key, value in child.items()
        if isinstance(value, str) and role_of(key) == "decks" and (number := whole_number(value))
    }


def ids_in(node: dict[str, Any]) -> Cells:
    """The ids that an object gives to the rounds inside it, by role or by their named key."""
    ids: Cells = {}
    for key, value in node.items():
        role, text = role_of(key), cell_text(value) if isinstance(value, str) else None
        if text is not None and (stake_roles_of(key).get("bettor") == 0 or key == "player"):
            ids.setdefault(key if is_named(key) else "bettor", text)
        elif text and (
            role in ("table", "counter") or (role == "shoe" and not as_sequence(text, key))
        ):
            ids[str(role)] = ids[key if is_named(key) else str(role)] = text
    return ids


def keys_to_search(node: dict[str, Any], *, in_bets: bool) -> tuple[list[str], list[str]]:
    """The keys that may hold rounds, and the keys with nested data that are skipped."""
    runs = {key for key, value in node.items() if as_sequence(value, key)}
    has_named_run = any(role_of(key) == "winner" for key in runs)
    keys, aside = [], []
    for key, value in node.items():
        role, is_nested = role_of(key), isinstance(value, list | dict)
        if role == "burn" or (role in ("table", "counter", "time") and not is_nested):
            continue
        is_log = in_bets and role == "wager" and isinstance(value, list) and key not in runs
        if (_is_side_data(key) and not is_log) or (has_named_run and role != "winner"):
            aside += [key] if is_nested or key in runs else []
        else:
            keys.append(key)
    return keys, aside


def as_sequence(value: Any, key: str, codes: Mapping[str, int] | None = None) -> list[str]:
    """A run of winners or a stream of cards, as a line of text for each shoe in it."""
    is_expected = role_of(key) == "winner" or not key
    if isinstance(value, str):
        return [cell_text(value) or ""] if _is_sequence_text(value, is_expected) else []
    if not isinstance(value, list) or not value:
        return []
    if any(isinstance(e, list) or (isinstance(e, dict) and not is_card_object(e)) for e in value):
        return []
    texts = [cell_text(item) or "?" for item in value]
    start = texts[:200]
    if sum(_is_sequence_text(text, is_expected=False) for text in start) * 2 > len(start):
        return texts
    winners = sum(is_winner(text, codes) or bool(STREAK.fullmatch(text)) for text in start)
    cards = sum(is_cards(text, 1, 1) or text == "-1" for text in start)
    are_winners = winners * 2 > len(start) and (is_expected or not is_hand(value))
    are_cards = cards * 2 > len(start) and (len(value) > 6 or (is_expected and len(value) > 1))
    if not (are_winners or are_cards or key == NAMED_WINNER):
        return []
    return [",".join(shoe) for marks, shoe in groupby(texts, is_marker) if not marks]


def _is_sequence_text(text: str, is_expected: bool) -> bool:
    if STREAK.fullmatch(text) or re.fullmatch("[0-3, ]*", text):  # may well be an id
        return is_expected and len(text) > 2
    return is_run(text, {}) or is_cards(" ".join(tokens_of(text[:100])[:13]), 13)

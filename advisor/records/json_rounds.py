"""JSON and JSON Lines: finds the rounds at any depth, and lays them out as a grid or as lines."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from advisor.errors import DataError
from advisor.game.cards import NO_CARD
from advisor.records.grid import Grid, check_width, header_score
from advisor.records.headings import role_of
from advisor.records.sources import check_size
from advisor.records.spellings import plain, read_hand, read_winner

MAX_BYTES = 300_000_000
MAX_DEPTH = 32
_CONTEXT = ("shoe", "table")
_NO_RESULT = (None, "shoe", "table", "round", "counter", "time", "burn", "wager")


def cell_text(value: Any) -> str | None:
    """A hand's list, or a card's object, as the text that a cell would hold."""
    if isinstance(value, list):
        return " ".join(cell_text(each) or "-" for each in value)
    if isinstance(value, dict):
        named = {plain(key): each for key, each in value.items()}
        rank = next(
            (named[k] for k in ("rank", "card", "code", "face", "value") if k in named), "?"
        )
        return f"{rank}{str(named.get('suit') or '')[:1] if 'rank' in named or 'value' in named else ''}"
    return None if value is None else str(value)


def _no_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found = dict(pairs)
    if len(found) < len(pairs):
        key = next(key for at, (key, _) in enumerate(pairs) if key in dict(pairs[:at]))
        raise DataError(f"an object has the key {key[:40]!r} twice, so one value would be lost.")
    return found


def _parse(raw: bytes) -> tuple[list[Any], dict[int, int]]:
    """The documents, and the line on which each list and object begins, by its identity."""
    check_size(len(raw), MAX_BYTES, "JSON")
    raw = re.sub(rb"(?m)^[ \t]*(?://|#|```).*$", b"", raw)
    bare = np.frombuffer(re.sub(rb'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"?', b"", raw), np.uint8)
    marks = bare[np.isin(bare, list(b"[]{}\n"))]
    opens = np.isin(marks, list(b"[{"))
    if np.cumsum(opens.astype(np.int8) - np.isin(marks, list(b"]}"))).max(initial=0) > MAX_DEPTH:
        raise DataError(f"nested deeper than the limit of {MAX_DEPTH} levels.")
    lines = iter((np.cumsum(marks == ord("\n"))[opens] + 1).tolist())
    text, documents, at = raw.decode(), [], 0
    decoder, gap = (
        json.JSONDecoder(object_pairs_hook=_no_repeats, parse_int=str),
        re.compile(r"[\s,]*"),
    )
    while (at := gap.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        try:
            document, at = decoder.raw_decode(text, at)
        except json.JSONDecodeError as error:
            cut = error.pos >= len(text.rstrip()) - 1 or error.msg.startswith("Unterminated")
            fix = "Is the file cut short?" if cut else "Mend it there."
            raise DataError(f"line {error.lineno} is not valid JSON ({error.msg}). {fix}") from None
        documents.append(document)
    return documents, {id(each): next(lines) for each in _containers(documents)}


def _containers(values: Any) -> Iterator[Any]:
    for value in values:
        if isinstance(value, list | dict):
            yield value
            yield from _containers(value.values() if isinstance(value, dict) else value)


def _is_hand(value: Any) -> bool:
    if isinstance(value, list) and (len(value) > 5 or any(isinstance(e, list) for e in value)):
        return False
    codes = read_hand((cell_text(value) or "")[:60]) if isinstance(value, list | str) else []
    return len(codes) <= 5 and sum(code < NO_CARD for code in codes) >= 2 - isinstance(value, list)


def _flat(node: dict[str, Any], prefix: str = "") -> dict[str, str | None]:
    cells: dict[str, str | None] = {}
    for key, value in node.items():
        name = (
            f"{prefix} {key}"
            if role_of(prefix) in ("player", "banker") or not role_of(key)
            else key
        )
        if (
            prefix
            and role_of(key) in ("player", "banker", "counter")
            and role_of(f"{key} {prefix}")
        ):
            name = f"{key} {prefix}"
        elif prefix and (role_of(f"{prefix} {key}") or role_of(prefix) == "wager"):
            name = f"{prefix} {key}"
        if isinstance(value, dict) and "rank" not in value:
            cells = _flat(value, name.strip()) | cells
        else:
            cells[name.strip()] = cell_text(value)
    return cells


@dataclass
class _Found:
    line_of: dict[int, int]
    chosen: Sequence[str]
    rows: list[tuple[dict[str, str | None], int, int, bool]] = field(default_factory=list)
    sequences: list[tuple[int, str]] = field(default_factory=list)
    groups: int = 0
    rounds: int = 0

    def walk(self, node: Any, context: dict[str, Any], line: int, key: str = "") -> None:
        line = self.line_of.get(id(node), line)
        if isinstance(node, dict):
            self._walk_object(node, context, line)
        elif isinstance(node, list) and any(isinstance(each, list | dict) for each in node):
            self.walk_list(node, context, line)
        elif isinstance(node, list | str) and role_of(key) not in ("burn", "wager"):
            self._note_sequence(node, line, key)

    def _walk_object(self, node: dict[str, Any], context: dict[str, Any], line: int) -> None:
        if (rows := _as_rows(node)) is not None:
            return self.walk_list(rows, context, line)
        own = {
            key: cell_text(value)
            for key, value in node.items()
            if not isinstance(value, dict)
            and role_of(key) in (*_CONTEXT, "burn", "counter")
            and (not isinstance(value, list) or role_of(key) == "burn")
        }
        context = context | {
            "shoe" if role_of(k) == "counter" else str(role_of(k)): v for k, v in own.items()
        }
        for key, value in node.items():
            if key not in own and role_of(key) != "wager":
                named = {"shoe": key} if re.search(r"\d", key) and "shoe" not in context else {}
                self.walk(value, context | named, line, key)
        return None

    def walk_list(self, items: list[Any], context: dict[str, Any], line: int) -> None:
        if (
            items
            and isinstance(items[0], list)
            and header_score([cell_text(e) for e in items[0]]) > 1
        ):
            if all(isinstance(each, list) for each in items) and not _is_hand(items[0][0]):
                names = [str(cell_text(name)) for name in items[0]]
                items = [dict(zip(names, each, strict=False)) for each in items[1:]]
        self.groups += 1
        group = self.groups
        for item in items:
            at, before = self.line_of.get(id(item), line), (self.rounds, len(self.sequences))
            if (cells := self._round(item)) is not None:
                inherited = {k: v for k, v in context.items() if k not in map(role_of, cells)}
                self.rows.append((inherited | cells, at, group, False))
                self.rounds += 1
                context = {key: value for key, value in context.items() if key != "burn"}
                continue
            self.walk(item, context, at)
            if before[0] == self.rounds and isinstance(item, dict):
                self.rows.append((_flat(item), at, group, True))

    def _round(self, item: Any) -> dict[str, str | None] | None:
        if isinstance(item, list):
            hands = [each for each in item if _is_hand(each)]
            rest = [cell_text(each) for each in item if not _is_hand(each)]
            if (
                len(hands) != 2
                or len(rest) > 3
                or any(isinstance(e, list) for e in item if e not in hands)
            ):
                return None
            cells = {"first list": cell_text(hands[0]), "second list": cell_text(hands[1])}
            return cells | {f"item {at}": text for at, text in enumerate(rest, start=1)}
        if not isinstance(item, dict) or any(map(_holds_rounds, item.values())):
            return None
        cells = _flat(item)
        for key, value in item.items():
            if isinstance(value, list) and (pair := self._round(value)) is not None:
                cells = {name: text for name, text in cells.items() if name != key} | pair
        is_round = (
            any(
                role_of(name) not in _NO_RESULT
                or name.lower() in self.chosen
                or name == "first list"
                or (text and read_winner(text) is not None)
                for name, text in cells.items()
            )
            or sum(map(_is_hand, item.values())) == 2
        )
        return cells if is_round else None

    def _note_sequence(self, node: list[Any] | str, line: int, key: str) -> None:
        text = ",".join(cell_text(each) or "?" for each in node) if isinstance(node, list) else node
        if (
            _is_sequence(node)
            or (not key and text)
            or (isinstance(node, list) and role_of(key) in ("winner", "shoe"))
        ):
            self.sequences.append((line, text))


def _is_sequence(value: Any) -> bool:
    """Whether this is a run of winners or a stream of cards, too long to be one round."""
    if isinstance(value, str):
        return bool(
            re.fullmatch(r"(?:[BPTbpt庄闲和莊閒]\d{0,2}[ ,]*){2,}", value)
        ) and not _is_hand(value)
    if not isinstance(value, list) or not all(isinstance(each, str | float) for each in value):
        return False
    winners = sum(read_winner(str(each)) is not None for each in value)
    return (winners * 2 > len(value) > 1 and not _is_hand(value)) or (
        len(value) > 6 and all(len(str(each)) < 4 for each in value)
    )


def _holds_rounds(value: Any) -> bool:
    if isinstance(value, dict):
        return any(map(_holds_rounds, value.values()))
    if not isinstance(value, list) or not value:
        return _is_sequence(value)
    if _is_sequence(value) or _is_hand(value) or all(map(_is_hand, value)):
        return _is_sequence(value)
    return any(
        (isinstance(each, list) and any(map(_is_hand, each)))
        or (
            isinstance(each, dict)
            and any(role_of(key) in ("winner", "player", "p1") for key in _flat(each))
            and not any(role_of(key) == "wager" for key in each if len(each) < 3)
        )
        or _holds_rounds(each)
        for each in value
    )


def _as_rows(node: dict[str, Any]) -> list[Any] | None:
    """Rows from an object that keeps them by column, by number, or under `columns` and `data`."""
    values = list(node.values())
    if isinstance(node.get("columns"), list) and isinstance(node.get("data"), list):
        return [node["columns"], *node["data"]]
    if node and all(map(str.isdigit, node)) and all(isinstance(each, dict) for each in values):
        return None if any(map(_holds_rounds, values)) else values
    if (
        len(node) > 1
        and header_score(list(node)) > 1
        and all(isinstance(e, list | dict) for e in values)
    ):
        if len({len(each) for each in values}) == 1 and all(
            isinstance(each, list) or all(map(str.isdigit, each)) for each in values
        ):
            columns = [list(each.values()) if isinstance(each, dict) else each for each in values]
            return [dict(zip(node, row, strict=True)) for row in zip(*columns, strict=True)]
    return None


def read_json(raw: bytes, chosen: Sequence[str]) -> Grid | list[tuple[int, str]]:
    """A grid of round objects or, if there are none, the runs of winners or cards as lines."""
    documents, line_of = _parse(raw)
    found = _Found(line_of, chosen)
    found.walk_list(documents, {}, 1)
    if not found.rounds:
        return found.sequences
    names = list(dict.fromkeys(name for cells, *_ in found.rows for name in cells))
    check_width(len(names))
    columns = {
        f"c{at}": pl.Series(
            [_encodable(cells.get(name)) for cells, *_ in found.rows], dtype=pl.Categorical
        )
        for at, name in enumerate(names)
    }
    _, lines, groups, events = zip(*found.rows, strict=True)
    extra = {"line": pl.Series(lines, dtype=pl.Int32), "group": groups, "event": events}
    return Grid(
        names, pl.DataFrame(columns | extra), ["JSON, with an object or a list for each round."]
    )


def _encodable(text: str | None) -> str | None:
    return text if text is None or text.isascii() else text.encode(errors="replace").decode()

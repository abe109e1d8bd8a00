"""JSON and JSON Lines as Python values, with the line on which each list and object begins."""

import json
import re
from collections import Counter
from typing import Any

import numpy as np

from advisor.errors import DataError
from advisor.records.containers.sources import check_size
from advisor.records.memory import check_room
from advisor.records.words.lines import is_comment
from advisor.text import quoted

MAX_BYTES = 300_000_000
MAX_DEPTH = 32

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
    check_size(len(raw), MAX_BYTES, "JSON")
    check_room(20 * len(raw))
    raw = re.sub(rb"(?m)^[ \t]*(?://|#|```).*$", b"", raw)
    lines = _opening_lines(raw)
    decoder = json.JSONDecoder(object_pairs_hook=_no_repeats, parse_int=str, parse_float=str)
    text, documents, at = raw.decode(), [], 0
    while found := _NEXT_DOCUMENT.search(text, at):
        try:
            document, at = decoder.raw_decode(text, found.start())
        except json.JSONDecodeError as error:
            cut = not re.search(r"[\]}\n]", text[error.pos :].rstrip())
            fix = "Is the file cut short?" if cut else "Mend it there."
            raise DataError(f"line {error.lineno} is not valid JSON ({error.msg}). {fix}") from None
        documents.append(document)
    identities: list[int] = []
    _gather_containers(documents, identities)
    return documents, dict(zip(identities, lines, strict=True))


def _opening_lines(raw: bytes) -> list[int]:
    """The line of each opening bracket. Checks the depth before any parser can recurse."""
    marks = np.frombuffer(_STRING.sub(b"", raw).translate(None, _NOT_MARKS), np.uint8)
    opens, closes = np.isin(marks, list(b"[{")), np.isin(marks, list(b"]}"))
    if np.cumsum(opens.astype(np.int8) - closes, dtype=np.int32).max(initial=0) > MAX_DEPTH:
        raise DataError(f"nested deeper than the limit of {MAX_DEPTH} levels. Flatten it.")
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
        raise DataError(
            f"an object has the key {quoted(key)} twice, so one value would be lost. Rename one."
        )
    return found

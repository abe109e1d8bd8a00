"""The layout with a shoe on each line (`BPPTB`, `1,B,P,T`, `B3 P2 T`), or a winner on each."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import polars as pl

from advisor.errors import DataError
from advisor.game.rules import WINNERS
from advisor.records.boundaries import split_shoes
from advisor.records.delimited import COMMENT
from advisor.records.options import ReadOptions
from advisor.records.schema import MAX_ROUNDS, Shoes
from advisor.records.spellings import MARKER, code_key, plain, read_winner
from advisor.records.winners import ask_for_codes
from advisor.text import counted, printable

Lines = Sequence[tuple[int, str]]
Result = int | str  # an index into WINNERS, or the text that is none

_LONGEST_RUN = 200
_LETTER = re.compile(r"([^\d.x×*-])[x×*]?(\d*)|(x)")
_TOKEN = re.compile(r"[^\s,;|:'\"\[\]()>→、，]+")
_LABEL = re.compile(
    r"(?i)\s*((?:shoe|table|靴)\s*#?\s*\w+\s*[:,;\t]|[^,;:]{1,40}?[^\d,;:]\d*:(?!\d)|\d+[.)]\s)"
)


class _Line(NamedTuple):
    label: str | None
    results: list[Result]
    readable: int


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def is_comment(text: str) -> bool:
    return bool(re.match(COMMENT, text)) and not MARKER.fullmatch(text[:200])


def is_run(text: str) -> bool:
    """Whether one cell holds several results."""
    if read_winner(text) is not None:
        return False
    results = [result for token in tokens_of(text[:300]) for result in _read_token(token, {})]
    known = [result for result in results if isinstance(result, int)]
    return len(known) >= max(2, 0.9 * len(results)) and set(known) != {WINNERS.index("tie")}


def _read_token(token: str, codes: Mapping[str, int]) -> list[Result]:
    if (winner := read_winner(token, codes)) is not None:
        return [winner]
    word = plain(token)
    if codes and all(letter in codes for letter in word):
        return [codes[letter] for letter in word]
    if len(parts := re.split("[-/]", word)) > 1 and all(
        read_winner(part) is not None for part in parts
    ):
        return [result for part in parts for result in _read_token(part, codes)]
    if re.fullmatch(r"(\d+[bpt])+", word):
        word = re.sub(r"(\d+)([bpt])", r"\2\1", word)
    runs = [(letter or x, int(count[:9] or 1)) for letter, count, x in _LETTER.findall(word)]
    known = [read_winner(letter) if letter != "e" else None for letter, _ in runs]
    mostly_winners = sum(winner is not None for winner in known) >= 0.7 * len(runs) > 0
    if not mostly_winners or word[0].isdigit() or not all(0 < n <= _LONGEST_RUN for _, n in runs):
        return [token[:40]]
    return [
        letter if winner is None else winner
        for (letter, count), winner in zip(runs, known, strict=True)
        for _ in range(count)
    ]


def _read_lines(lines: Lines, codes: Mapping[str, int]) -> list[_Line]:
    read_token = cache(lambda token: _read_token(token, codes))
    firsts = [(tokens_of(text[:40]) or [""])[0] for _, text in lines if text.strip()]
    numbered = len(set(firsts)) == len(firsts) > 1 and any(code_key(f) not in codes for f in firsts)

    @cache
    def read_line(text: str) -> _Line:
        label = None
        if named := _LABEL.match(text):
            label, text = named[1].strip(" \t:,;.)\"'"), text[named.end() :]
        tokens = tokens_of(re.sub(r"(?i)[ _](wins?|won)\b|\s#.*", "", text))
        if codes and numbered and label is None and len(tokens) > 1:
            label, *tokens = tokens
        parts = [read_token(token) for token in tokens]
        # Ids, dates and the like may stand before the results. A lone letter there is a slip.
        while parts and len(parts[0]) == 1 and isinstance(word := parts[0][0], str):
            if not re.search(r"\d", word) and (label is not None or len(word) < 3):
                break
            label, parts = label or word, parts[1:]
        results = [result for part in parts for result in part]
        return _Line(label, results, sum(isinstance(result, int) for result in results))

    return [read_line(text) for _, text in lines]


def read_sequences(lines: Lines, options: ReadOptions) -> Shoes | None:
    """None if the lines hold no winners."""
    lines = [(number, text) for number, text in lines if not is_comment(text)]
    if not options.codes:
        _refuse_bare_codes(lines)
    parsed = _read_lines(lines, options.codes)
    is_data = [each.readable > 0 and each.readable >= 0.6 * len(each.results) for each in parsed]
    written = sum(bool(each.results) for each in parsed)
    if not any(is_data) or sum(each.readable for each in parsed) * 2 < written:
        return None
    if sum(len(each.results) for each in parsed) > MAX_ROUNDS:
        raise DataError(f"over the limit of {MAX_ROUNDS:,} rounds. Split it.")
    first = is_data.index(True)
    singles = sum(
        data and len(each.results) == 1 for data, each in zip(is_data, parsed, strict=True)
    )
    shoe_a_line = options.shoe_per == "line" or (
        options.shoe_per is None and singles * 2 <= sum(is_data)
    )
    rows, marked, blank = [], 0, 0
    for at in range(first, len(lines)):
        (number, text), line = lines[at], parsed[at]
        if not text.strip(" \t,;|"):
            blank += 1
        elif not is_data[at] and MARKER.fullmatch(text.strip(" \t,;|")[:200]):
            marked += 1
        elif line.readable or not (shoe_a_line and line.label and not line.results):
            marked += shoe_a_line
            results = line.results if line.readable else [text.strip()[:40]]
            rows.append((number, line.label, marked, blank, results))
    notes = ["A shoe a line, winners only." if shoe_a_line else "Winners only, in order."]
    if shoe_a_line and len(rows) > 1:
        notes.append("If a shoe runs over several lines, use --shoe-per block or --shoe-per file.")
    if above := sum(bool(text.strip()) for _, text in lines[:first]):
        notes.append(f"Left out as a title: {counted(above, 'line')} above line {lines[first][0]}.")
    shoes = split_shoes(_frame(rows), options, notes)
    if shoe_a_line:
        notes[:] = [note for note in notes if not note.startswith(("Shoes are told", "All is"))]
        labels = [printable(row[1] or "")[:100] for row in rows]
        if all(labels) and len(set(labels)) == len(shoes.names):
            shoes.names = labels[:: -1 if options.order == "newest-first" else 1]
    return shoes


def _frame(rows: list[tuple[int, str | None, int, int, list[Result]]]) -> pl.DataFrame:
    results = [result for row in rows for result in row[4]]
    per_line = pl.DataFrame(
        [(row[0], row[2], row[3], len(row[4])) for row in rows],
        schema=["line", "marked", "blank", "count"],
        orient="row",
    )
    return per_line.select(pl.exclude("count").repeat_by("count").explode()).with_columns(
        winner=pl.Series([r if isinstance(r, int) else None for r in results], dtype=pl.Int8),
        winner_text=pl.Series(
            [r if isinstance(r, str) else None for r in results], dtype=pl.String
        ),
    )


def _refuse_bare_codes(lines: Lines) -> None:
    rows = [tokens_of(text) for _, text in lines[:500]]
    tokens = [code_key(token) for row in rows for token in row[len(row) > 3 and len(rows) > 1 :]]
    digits = [
        d for token in tokens if re.fullmatch("-1|[0-3]+", token) for d in re.findall("-1|.", token)
    ]
    others = sum(not re.fullmatch("-1|[0-3]+", token) for token in tokens)
    if len(digits) > 4 * others and len(digits) > 1 and len(set(digits)) <= 3:
        raise ask_for_codes("the file", set(digits))

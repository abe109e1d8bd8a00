"""Text files: JSON, a table with separators, or plain lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice

import polars as pl

from advisor.errors import DataError, UsageError
from advisor.files import UndecodableError, decode_text
from advisor.records.containers.grid import Content, Grid, numbered_rows, split_header
from advisor.records.containers.json_search import read_json
from advisor.records.containers.json_values import is_json
from advisor.records.headings import ROWS_TO_FIND_HEADER, find_header
from advisor.records.limits import MAX_COLUMNS, MAX_LINES_BYTES, check_shape, check_size
from advisor.records.lines import TextLine, is_comment, lines_of
from advisor.records.notes import MEND_OR_EXPORT, Notes
from advisor.records.options import ReadOptions
from advisor.records.schema import OWN_COLUMNS
from advisor.records.vocabulary import is_winner
from advisor.settings import setting

_SEPARATOR_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_SIGN_BETWEEN_HANDS = rb" (?:/|-|vs\.?) "
_OWN_HEADER = ",".join(OWN_COLUMNS[:5]).encode()
_ROWS_AT_ONCE = 100_000
_CELL_BREAK = "\x1f"

# Compressed files, PDF, PNG and JPEG.
_BINARY_START = rb"\x1f\x8b|BZh9|\xfd7zXZ|7z\xbc\xaf|\(\xb5/\xfd|%PDF|\x89PNG|\xff\xd8\xff"
_COMMON_ENCODINGS = (
    "cp1252 (Western), gbk (simplified Chinese), cp950 (traditional Chinese), cp932 (Japanese) "
    "or cp949 (Korean)"
)


def read_text_file(raw: bytes, options: ReadOptions) -> Content:
    text, encoding = _as_utf8(raw, options.encoding)
    if encoding == options.encoding:
        options.applied.add("encoding")
    if not text or text.isspace():
        raise DataError("the file is empty.")

    def lines() -> list[TextLine]:
        check_size(len(text), MAX_LINES_BYTES, "lines of winners or cards")
        return lines_of(text.decode())

    if is_json(text):
        content = read_json(text, options)
    else:
        content = Content(_read_own_csv(text) or _read_csv(text, options.headings), lines)
    notes = [] if encoding.startswith("utf-8") else [f"Text in {encoding}."]
    return replace(content, notes=[*notes, *content.notes])


def _as_utf8(raw: bytes, chosen: str | None) -> tuple[bytes, str]:
    """The text as UTF-8, and the encoding that it was in."""
    try:
        text, encoding = decode_text(raw, chosen)
    except UndecodableError as error:
        if error.is_cut_short:
            raise DataError(f"line {error.line} is cut short. Export the file again.") from None
        _refuse_binary(raw)
        raise UsageError(
            f"{error} Name its encoding with {setting('encoding')}, such as {_COMMON_ENCODINGS}."
        ) from None
    utf8 = text.encode(errors="replace")
    _refuse_binary(utf8)
    # Old programs pad a file with zero bytes, or end it with Ctrl-Z.
    return utf8.translate(None, b"\x00\x1a" + _CELL_BREAK.encode()), encoding


def _refuse_binary(raw: bytes) -> None:
    start = raw[:8192]
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]", start))
    if controls > 2 + len(start) / 25 or re.match(_BINARY_START, start):
        raise DataError(
            "this is a binary file, not shoes. Give CSV, JSON, Excel, Parquet or SQLite. If it is "
            f"compressed, unpack it; if it is UTF-16, use {setting('encoding', 'utf-16-le')}."
        )


def _read_own_csv(text: bytes) -> Grid | None:
    """The project's own CSV. None for any other, or if a hand edit has made its rows uneven."""
    # A quoted cell may span lines, and polars does not say on which line a row began.
    if not text.startswith(_OWN_HEADER) or b'"' in text:
        return None
    width = text.count(b",", 0, text.find(b"\n")) + 1
    check_shape(text.count(b"\n"), width, 2 * len(text))
    with suppress(pl.exceptions.PolarsError):
        schema = {f"c{index}": pl.Categorical() for index in range(width)}
        cells = pl.read_csv(text.rstrip(b"\n") + b"\n", has_header=False, schema=schema)
        return split_header(numbered_rows(cells), [], [_separator_note(",", width)])
    return None


def _read_csv(text: bytes, chosen: Sequence[str]) -> Grid | None:
    """A table with any common separator. None if the lines are too long to be its rows."""
    if _has_sign_between_hands(text[:5000]):
        text = re.sub(_SIGN_BETWEEN_HANDS, b"\t", text)
    separator, width, has_header = _choose_dialect(text[:200_000].decode(errors="ignore"), chosen)
    if width >= MAX_COLUMNS and not has_header:
        return None
    check_shape(text.count(b"\n"), width, 2 * len(text))
    notes: Notes = [_separator_note(separator, width)]
    cells = _read_cells(text.rstrip(b"\n") + b"\n", separator, width, notes)
    if cells is None:
        return None
    return split_header(cells, chosen, notes, split_at_spaces=separator == " ")


def _separator_note(separator: str, width: int) -> str:
    return f"Cells are separated by {_SEPARATOR_NAMES[separator]}." if width > 1 else "One column."


def _read_cells(text: bytes, separator: str, width: int, notes: Notes) -> pl.DataFrame | None:
    """`width` columns, a spare one for the rest of any longer row, and each row's `line`."""
    source = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="\n")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    # One string for each row passes to polars several times as fast as a list of cells would.
    rows = map(_CELL_BREAK.join, reader)
    batches = []
    while True:
        first_line, batch = reader.line_num + 1, list[str]()
        try:
            batch.extend(islice(rows, _ROWS_AT_ONCE))
        except csv.Error:  # a cell is longer than the library allows
            line = first_line + sum(1 + row.count("\n") for row in batch)
            if reader.line_num > line:
                raise _stray_quote(line) from None
            return None
        if not batch:
            break
        batches.append(_split_rows(batch, first_line, width))
    cells = pl.concat(batches)
    if spans := cells.filter(pl.col("breaks") > 0).select("line", "breaks").rows():
        _refuse_stray_quotes(text, separator, spans)
        notes.append(f"Quoted cells run over several lines, the first from line {spans[0][0]}.")
    return cells.drop("breaks")


def _split_rows(rows: list[str], first_line: int, width: int) -> pl.DataFrame:
    """The rows' cells, their `line`, and the number of line `breaks` inside each."""
    joined = pl.Series(rows, dtype=pl.String)
    breaks = joined.str.count_matches("\n", literal=True).cast(pl.Int32)
    if breaks.sum():
        joined = joined.str.replace_all("\n", " ", literal=True)
    texts = joined.str.splitn(_CELL_BREAK, width + 1).struct.unnest()
    texts = texts.with_columns(pl.nth(width).str.replace_all(_CELL_BREAK, ",", literal=True))
    cells = texts.select(pl.when(pl.all() != "").then(pl.all()).cast(pl.Categorical))
    return cells.with_columns(line=(breaks + 1).cum_sum() - breaks + first_line - 1, breaks=breaks)


def _refuse_stray_quotes(text: bytes, separator: str, spans: list[tuple[int, int]]) -> None:
    """A stray quote swallows the rows up to the next quote, which then closes no cell properly.

    `spans` has the first line and the number of line breaks of each row that has some.
    """
    lines = text.decode().split("\n")
    for first, breaks in spans:
        row = re.sub(r'" +(?=[,;|\t]|$)', '"', "\n".join(lines[first - 1 : first + breaks]))
        try:
            next(csv.reader([row], delimiter=separator, skipinitialspace=True, strict=True))
        except csv.Error:
            raise _stray_quote(first) from None


def _stray_quote(line: int) -> DataError:
    return DataError(f"a quote opens on line {line} and does not close. {MEND_OR_EXPORT}")


def _has_sign_between_hands(start: bytes) -> bool:
    """Whether the lines look like `9 K - K 8`. Split at spaces, they would be a card stream."""
    hand, sign = rb"\w{1,3}(?: \w{1,3}){1,2}", _SIGN_BETWEEN_HANDS
    rounds = re.findall(rb"(?m)^%s%s%s(?:%s\w+)? *$" % (hand, sign, hand, sign), start)
    return len(rounds) > 0.8 * len(re.findall(rb"(?m)^\w", start))


def _choose_dialect(start: str, chosen: Sequence[str]) -> tuple[str, int, bool]:
    """The separator, the width and whether there is a header, which counts for most."""
    lines = start.split("\n")[: 4 * ROWS_TO_FIND_HEADER]
    ranks = {}
    for separator in _SEPARATOR_NAMES:
        if separator not in start and separator != ",":
            continue
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            rows = [line.split(separator) for line in lines]
        header = find_header(rows, chosen)
        data = [row for row in rows[header.row + 1 :] if row and not is_comment(row[0])]
        widths = Counter(len(row) for row in data if len(row) > 1)
        splits = widths.total() * 2 >= len(data) > 0
        splits = splits and not (separator == " " and _are_winner_phrases(data))
        usual = widths.most_common(1)[0][0] if splits else 1
        # Spaces also separate the words of a title and the cards of a hand.
        is_prose = separator == " " and (not splits or usual > len(header.headings))
        score = 0 if is_prose else header.score
        width = max(len(header.headings), usual) if score else max(widths, default=1)
        ranks[separator, width, score > 0] = score, splits, separator == "," and not splits
    return max(ranks, key=ranks.__getitem__)


def _are_winner_phrases(rows: list[list[str]]) -> bool:
    """Whether most rows are one winner in several words, such as "It is a tie!"."""
    winners = filter(is_winner, map(" ".join, rows))
    return sum(not re.search(r"^\W*\d|[,;|\t]", text) for text in winners) > 0.8 * len(rows)

"""CSV, TSV and their kin: any common separator, ragged rows, quotes across lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.errors import DataError
from advisor.records.containers.grid import MAX_COLUMNS, Grid, check_shape, headed
from advisor.records.containers.header_row import ROWS_TO_FIND_HEADER, find_header
from advisor.records.notes import Step
from advisor.records.words.lines import is_comment
from advisor.records.words.spellings import read_winner
from advisor.results import Note

Bytes = NDArray[np.uint8]

_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_CELL_END, _DROPPED = b"\x1f\x00"  # neither is left in text that has been decoded
_QUOTE, _NEWLINE, _SPACE, _COMMA = b'"\n ,'
_SIGN = rb" (?:/|-|vs\.?) "
_BYTES_AT_ONCE = 8_000_000


class _Dialect(NamedTuple):
    separator: str
    width: int
    has_header: bool
    first_rows: list[list[str]]

    def is_all_different(self, index: int) -> bool:
        """Whether a column holds the likes of timestamps, which are slow to make categorical."""
        cells = {row[index] for row in self.first_rows if index < len(row) and len(row[index]) > 12}
        return len(cells) > max(100, 0.9 * len(self.first_rows))


def read_delimited(text: bytes, chosen: Sequence[str]) -> Grid | None:
    """None if the lines are too long to be the rows of a table."""
    if _parts_hands_with_a_sign(text[:5000]):
        text = re.sub(_SIGN, b"\t", text)
    dialect = _sniff(text[:200_000].decode(errors="ignore"), chosen)
    separator, width = dialect.separator, dialect.width
    if width >= MAX_COLUMNS and not dialect.has_header:
        return None
    check_shape(rows := text.count(b"\n"), width, 2 * len(text))
    if separator == " ":
        text = re.sub(rb"(?m)^ +|(?<= ) +", b"", text)
    notes: list[Note] = [
        Step.SEPARATOR(separator=_NAMES[separator]) if width > 1 else Step.ONE_COLUMN()
    ]
    # One spare column takes all that a row has beyond the others.
    schema = {
        f"c{index}": pl.String() if dialect.is_all_different(index) else pl.Categorical()
        for index in range(width + 1)
    }
    cells = _plain_cells(text, separator.encode(), schema)
    if cells is None:
        check_shape(rows, width, 5 * len(text))
        marked, lines = _mark_cells(text.rstrip(b"\n") + b"\n", ord(separator), len(schema), notes)
        cells = pl.concat(_parsed(block, schema) for block in _blocks(marked, len(marked)))
        cells = cells.with_columns(line=pl.Series(lines, dtype=pl.Int32))
    return headed(cells, chosen, notes, are_words=separator == " ")


def _parts_hands_with_a_sign(start: bytes) -> bool:
    """As in `9 K - K 8`, where spaces alone would make a stream of the cards."""
    hand = rb"\w{1,3}(?: \w{1,3}){1,2}"
    rounds = re.findall(rb"(?m)^%s%s%s(?:%s\w+)? *$" % (hand, _SIGN, hand, _SIGN), start)
    return len(rounds) > 0.8 * len(re.findall(rb"(?m)^\w", start))


def _sniff(start: str, chosen: Sequence[str]) -> _Dialect:
    """The separator that shows a header or, failing that, splits most rows."""
    lines = start.split("\n")[: 4 * ROWS_TO_FIND_HEADER]
    ranked = []
    for separator in (each for each in _NAMES if each in start or each == ","):
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            rows = [line.split(separator) for line in lines]
        header = find_header(rows, chosen)
        data = [row for row in rows[header.row + 1 :] if row and not is_comment(row[0])]
        widths = Counter(len(row) for row in data if len(row) > 1)
        splits = widths.total() * 2 >= len(data) > 0 and not (separator == " " and _are_said(data))
        usual = widths.most_common(1)[0][0] if splits else 1
        # Spaces also part the words of a title and the cards of a hand.
        is_prose = separator == " " and (not splits or usual > len(header.headings))
        score = 0 if is_prose else header.score
        width = max(len(header.headings), usual) if score else max(widths, default=1)
        rank = (score, splits, separator == "," and not splits)
        ranked.append((rank, _Dialect(separator, width, score > 0, data)))
    return max(ranked, key=lambda each: each[0])[1]


def _are_said(rows: list[list[str]]) -> bool:
    """Whether each row is just a winner in a few words, as in "It is a tie!"."""
    said = [" ".join(row) for row in rows]
    return sum(
        read_winner(text) is not None and not re.search(r"^\W*\d|[,;|\t]", text) for text in said
    ) > 0.8 * len(rows)


def _blocks(text: bytes, end: int) -> Iterator[bytes]:
    """Whole lines, a few megabytes at a time, so that a large file is never copied whole."""
    start = 0
    while start < end:
        stop = text.find(b"\n", start + _BYTES_AT_ONCE, end) + 1 or end
        block = text[start:stop]
        yield block if block.endswith(b"\n") else block + b"\n"
        start = stop


def _parsed(marked: bytes, schema: Mapping[str, pl.DataType]) -> pl.DataFrame:
    header = chr(_CELL_END).join(schema).encode() + b"\n"
    return pl.read_csv(header + marked, separator=chr(_CELL_END), quote_char=None, schema=schema)


def _plain_cells(
    text: bytes, separator: bytes, schema: Mapping[str, pl.DataType]
) -> pl.DataFrame | None:
    """Far quicker than `_mark_cells`. None if a quote protects something or a row is too wide."""
    end = len(text)
    while text[end - 1] == _NEWLINE:
        end -= 1
    parts = []
    for block in _blocks(text, end):
        outline = block.translate(None, bytes(set(range(256)) - set(b'"\n' + separator)))
        unquoted = outline.replace(b'""', b"")
        if b'"""' in outline or b'"' in unquoted or separator * len(schema) in unquoted:
            return None
        marked = block.translate(bytes.maketrans(separator, bytes([_CELL_END])), b'"')
        parts.append(_parsed(marked, schema))
    return pl.concat(parts).with_columns(line=pl.int_range(1, pl.len() + 1, dtype=pl.Int32))


def _mark_cells(
    text: bytes, separator: int, width: int, notes: list[Note]
) -> tuple[bytes, NDArray[np.intp]]:
    """The text with one unmistakable byte between cells and one line a row; each row's line."""
    data = np.frombuffer(bytearray(text), np.uint8)
    line_ends = np.flatnonzero(data == _NEWLINE)
    is_cell_end = data == separator
    ends_row = np.ones(len(line_ends), dtype=bool)
    if _QUOTE in text and len(quotes := _quotes_that_count(data, separator)):
        inside = np.zeros(len(data), dtype=bool)
        inside[quotes] = True
        np.logical_xor.accumulate(inside, out=inside)
        is_cell_end &= ~inside
        ends_row = ~inside[line_ends]
        if not ends_row.all():
            notes.append(_check_line_breaks(data, quotes, line_ends, ends_row, separator))
        data[line_ends[~ends_row]] = _SPACE
        data[quotes] = _DROPPED
        reopened = quotes[2::2]
        data[reopened[reopened == quotes[1:-1:2] + 1]] = _QUOTE  # two in a row stand for one
    np.putmask(data, is_cell_end, _CELL_END)
    _join_spare_cells(data, line_ends[ends_row], width)
    lines = np.append(1, np.flatnonzero(ends_row)[:-1] + 2)
    return data.tobytes().replace(bytes([_DROPPED]), b""), lines


def _join_spare_cells(data: Bytes, row_ends: NDArray[np.intp], width: int) -> None:
    """Let the last column take the rest of a row that is too wide. Changes `data`."""
    start = 0
    for ends in np.array_split(row_ends, min(len(data) // _BYTES_AT_ONCE + 1, len(row_ends))):
        cell_ends = start + np.flatnonzero(data[start : ends[-1]] == _CELL_END)
        up_to_row = np.searchsorted(cell_ends, ends)
        counts = np.diff(up_to_row, prepend=0)
        if counts.max() >= width:
            place = np.arange(len(cell_ends)) - np.repeat(up_to_row - counts, counts)
            data[cell_ends[place >= width - 1]] = _COMMA
        start = ends[-1]


def _check_line_breaks(
    data: Bytes,
    quotes: NDArray[np.int32],
    line_ends: NDArray[np.intp],
    ends_row: NDArray[np.bool_],
    separator: int,
) -> Note:
    """Refuse a stray quote, which would swallow the rows up to the next. Else, say what spans."""
    closing = np.searchsorted(quotes, line_ends[~ends_row])
    after = data.take(quotes.take(closing, mode="clip") + 1)
    stray = (closing == len(quotes)) | ~np.isin(after, (separator, _NEWLINE, _QUOTE, _SPACE))
    line = np.flatnonzero(~ends_row)[stray.argmax()] + 1
    if stray.any():
        raise DataError(
            f"a quote opens on line {line} and does not close. Mend it, or if the file is cut "
            "short, export it again."
        )
    return Step.CELLS_SPAN_LINES(line=int(line))


def _quotes_that_count(data: Bytes, separator: int) -> NDArray[np.int32]:
    """The places of quotes that open or close a cell, leaving out strays, as in 5" or a comment."""
    quotes = np.flatnonzero(data == _QUOTE).astype(np.int32)
    before = quotes - 1  # the text ends with a line end, which thus also stands before its start
    spaced = np.flatnonzero(data[before] == _SPACE) if separator != _SPACE else np.zeros(0, np.intp)
    for _ in range(100):
        before[spaced] -= 1
        spaced = spaced[data[before[spaced]] == _SPACE]
    previous = data[before]
    starts_cell = (previous == separator) | (previous == _NEWLINE)
    doubled = np.diff(quotes, prepend=np.int32(-2)) == 1
    if (starts_cell | doubled)[::2].all():
        return quotes
    counts, inside, counted = [], False, False
    for starts, follows in zip(starts_cell.tolist(), doubled.tolist(), strict=True):
        counted = inside or starts or (follows and counted)
        counts.append(counted)
        inside ^= counted
    return quotes.compress(counts)

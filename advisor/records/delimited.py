"""CSV, TSV and their kin: any common separator, ragged rows, quotes across lines, comments."""

import csv
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.errors import DataError
from advisor.records.grid import ROWS_TO_FIND_HEADER, Grid, check_width, find_header, headed
from advisor.records.spellings import MARKER

_NAMES = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
_CELL_END = 0x1F
_QUOTE, _NEWLINE, _SPACE = b'"\n '
COMMENT = r"^\s*(#|//|```)"


def read_delimited(text: bytes, chosen: Sequence[str]) -> Grid:
    separator, width = _separator(text[:200_000].decode(errors="ignore"), chosen)
    check_width(width)
    if separator == " ":
        text = re.sub(rb"(?m)^ +|(?<= ) +", b"", text)
    text, lines = _mark_cells(text.rstrip(b"\n") + b"\n", ord(separator))
    # One spare column shows whether any row has more cells than it should.
    names = [f"c{index}" for index in range(width + 1)]
    cells = pl.read_csv(
        bytes([_CELL_END]).join(name.encode() for name in names) + b"\n" + text,
        separator=chr(_CELL_END),
        quote_char=None,
        schema=dict.fromkeys(names, pl.Categorical),
        truncate_ragged_lines=True,
    ).with_columns(line=pl.Series(lines, dtype=pl.Int32))
    grid = headed(cells, chosen)
    if re.search(rb"#|//|```|---", text):
        grid.cells = _without_comments(grid.cells)
    grid.notes.insert(
        0, f"Cells are separated by {_NAMES[separator]}." if width > 1 else "One column."
    )
    return grid


def _without_comments(cells: pl.DataFrame) -> pl.DataFrame:
    """A comment that names a new shoe stays, as a marker. `#12` and `#N/A` are data."""
    comments = [
        text
        for text in cells["c0"]
        .unique()
        .drop_nulls()
        .cast(pl.String)
        .str.extract(f"({COMMENT}.*)")
        .drop_nulls()
        if not MARKER.fullmatch(text) or not re.search("[a-zA-Z]", text)
        if not re.fullmatch(r"\s*#(\d+|N/A|[A-Z/0]+[!?])\s*", text)
    ]
    return cells.filter(~pl.col("c0").is_in(comments).fill_null(False))


def _separator(start: str, chosen: Sequence[str]) -> tuple[str, int]:
    """The separator that shows a header or, failing that, splits most rows alike."""
    lines = start.split("\n")[: 4 * ROWS_TO_FIND_HEADER]
    ranked = []
    for separator in _NAMES:
        try:
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
        except csv.Error:
            rows = [line.split(separator) for line in lines]
        at, headings, score = find_header(rows, chosen)
        widths = Counter(len(row) for row in rows[at + 1 :] if len(row) > 1)
        splits = widths.total() * 2 >= sum(map(bool, rows[at + 1 :])) and bool(widths)
        if separator == " " and (not splits or widths.most_common(1)[0][0] > len(headings) > 0):
            score = 0
        width = len(headings) if score else max(widths, default=1)
        ranked.append(((score, splits, separator == "," and not splits), separator, width))
    return max(ranked, key=lambda each: each[0])[1:]


def _mark_cells(text: bytes, separator: int) -> tuple[bytes, NDArray[np.intp]]:
    """The text with one unmistakable byte between cells and one line a row; each row's line."""
    if _QUOTE not in text:
        marked = text.replace(bytes([separator]), bytes([_CELL_END]))
        return marked, np.arange(1, text.count(b"\n") + 1)
    data = np.frombuffer(text, np.uint8).copy()
    quotes = _quotes_that_count(data, separator)
    inside = np.zeros(len(data), dtype=bool)
    inside[quotes] = True
    np.logical_xor.accumulate(inside, out=inside)
    line_ends = np.flatnonzero(data == _NEWLINE)
    if inside[-1]:
        line = np.searchsorted(line_ends, quotes[-1]) + 1
        raise DataError(f"a quote opens on line {line} and never closes. Is the file cut short?")
    data[(data == separator) & ~inside] = _CELL_END
    data[line_ends[inside[line_ends]]] = _SPACE
    row_ends = np.flatnonzero(~inside[line_ends])
    return data.tobytes().replace(b'"', b""), np.append(1, row_ends[:-1] + 2)


def _quotes_that_count(data: NDArray[np.uint8], separator: int) -> NDArray[np.int32]:
    """The places of quotes that open or close a cell, leaving out strays, as in 5" or a comment."""
    quotes = np.flatnonzero(data == _QUOTE).astype(np.int32)
    before = quotes - 1  # the text ends with a line end, which thus also stands before its start
    spaced = np.flatnonzero(data[before] == _SPACE) if separator != _SPACE else np.zeros(0, np.intp)
    for _ in range(100):
        before[spaced] -= 1
        spaced = spaced[data[before[spaced]] == _SPACE]
    starts_cell = (data[before] == separator) | (data[before] == _NEWLINE)
    doubled = np.diff(quotes, prepend=np.int32(-2)) == 1
    if (starts_cell | doubled)[::2].all():
        return quotes
    counts, inside, counted = np.zeros(len(quotes), dtype=bool), False, False
    for index, (starts, follows) in enumerate(
        zip(starts_cell.tolist(), doubled.tolist(), strict=True)
    ):
        counted = counts[index] = inside or starts or (follows and counted)
        inside ^= counted
    return quotes[counts]

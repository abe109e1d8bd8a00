"""Rows and columns of text, whatever they were saved in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from advisor.errors import DataError
from advisor.records.containers.column import Column
from advisor.records.containers.header_row import (
    ROWS_TO_FIND_HEADER,
    Header,
    find_header,
    is_title_of_shoes,
    unknown_header,
)
from advisor.records.memory import check_room
from advisor.records.words.lines import COMMENT, Line, is_comment, left_out, titles_left_out
from advisor.results import Note

MAX_COLUMNS = 1000
MAX_CELLS = 500_000_000


@dataclass(frozen=True)
class Grid:
    """`cells` has one column of text for each heading, then `line`.

    JSON adds `group`, which changes where a new list of rounds begins; `event`, which marks objects
    that are no rounds; and `further_stake`, which marks a row that belongs to the round above.
    """

    headings: list[str]
    cells: pl.DataFrame
    notes: list[Note] = field(default_factory=list)
    uncut: pl.DataFrame | None = None  # with the header and all else that `cells` leaves out

    @cached_property
    def columns(self) -> list[Column]:
        return [Column(self.cells.to_series(at)) for at in range(len(self.headings))]

    @property
    def has_header(self) -> bool:
        return any(self.headings)

    def title(self, index: int) -> str:
        heading = " ".join(self.headings[index].split())
        return repr(heading[:40]) if heading else f"column {index + 1}"

    def choice(self, index: int) -> str | int:
        """How a user can name this column: by its heading if that is one plain word."""
        heading = self.headings[index].strip()
        is_unique = [each.strip().lower() for each in self.headings].count(heading.lower()) == 1
        is_word = re.fullmatch(r"[^\W\d]\w{0,39}", heading) and heading.lower() != "none"
        return heading if is_word and is_unique else index + 1

    def as_lines(self, most: int | None = None) -> list[Line]:
        cells = [pl.nth(at).cast(pl.String).fill_null("") for at in range(len(self.headings))]
        rows = self.cells if self.uncut is None else self.uncut
        texts = rows[:most].select("line", pl.concat_str(cells, separator=",").str.strip_chars(","))
        return [Line(*row) for row in texts.iter_rows()]


def check_shape(rows: int, columns: int, other_bytes: int = 0) -> None:
    """`other_bytes` is the memory that the container needs beside the cells."""
    if columns > MAX_COLUMNS:
        raise DataError(f"over the limit of {MAX_COLUMNS:,} columns. Keep only those about rounds.")
    if rows * columns > MAX_CELLS:
        raise DataError(f"over the limit of {MAX_CELLS:,} cells. Split it, or keep fewer columns.")
    check_room(rows * (50 + 7 * columns) + other_bytes)


def numbered_rows(texts: pl.DataFrame) -> pl.DataFrame:
    """Columns of text as a grid's cells, where each row counts as a line."""
    cells = [pl.nth(index).cast(pl.Categorical).alias(f"c{index}") for index in range(texts.width)]
    return texts.select(*cells, line=pl.int_range(1, pl.len() + 1, dtype=pl.Int32))


def headed(
    cells: pl.DataFrame, chosen: Sequence[str], notes: list[Note], *, are_words: bool = False
) -> Grid:
    """A grid from cells (and `line`) whose header, titles and comments are still among the rows.

    `are_words` says that only spaces part the cells, so that a title has several too.
    """
    start = cells.head(ROWS_TO_FIND_HEADER)
    rows = start.drop("line").rows()
    header = find_header(rows, chosen)
    if not header.score and not are_words:
        header = unknown_header(rows)
    elif are_words and is_title_of_shoes(header, rows):
        header = Header()
    above = [start["line"][at] for at in range(header.row) if any(rows[at])]
    body, comments = _without_comments(cells.slice(header.row + 1))
    notes = notes + titles_left_out(above) + left_out("comment", comments)
    return Grid(list(header.headings) or [""] * (cells.width - 1), body, notes, cells)


def _without_comments(cells: pl.DataFrame) -> tuple[pl.DataFrame, list[int]]:
    """The other rows, and the comments' lines. `#12` is an id where most rows start so."""
    first = cells.to_series(0)
    texts = first.unique().drop_nulls().cast(pl.String)
    texts = texts.filter(texts.str.contains(COMMENT))
    ids = texts.filter(texts.str.contains(r"^\s*#\w+\s*$"))
    if len(ids) and first.is_in(ids.implode()).sum() * 2 > first.count():
        texts = texts.filter(~texts.is_in(ids.implode()))
    if not (comments := [text for text in texts if is_comment(text)]):
        return cells, []
    found = first.is_in(comments).fill_null(False)
    return cells.filter(~found), cells["line"].filter(found).to_list()

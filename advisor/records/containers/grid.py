"""Rows and columns of text: what a container passes to the layouts."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import takewhile
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Integers
from advisor.game.cards import CARDS, NO_CARD
from advisor.records.amounts import read_amount
from advisor.records.headings import ROWS_TO_FIND_HEADER, role_of, table_header
from advisor.records.lines import COMMENT, TextLine, is_comment, tokens_of
from advisor.records.notes import Notes, left_out, titles_left_out
from advisor.records.survey import Field, unknown_words
from advisor.records.vocabulary import (
    BAD_CARD,
    is_date,
    is_empty,
    name_key,
    plain,
    read_card,
    read_count,
    read_flag,
    read_hand,
    read_id,
    read_winner,
)

MISSING, UNKNOWN_WINNER = -1, -2
MOSTLY = 0.6
LONGEST_HAND_TEXT = 200

_SAMPLE = 500
_CODE_OF_NAME = {str(card): code for code, card in enumerate(CARDS)}


class Column:
    """One column of text cells. Each distinct text is parsed only once."""

    def __init__(self, series: pl.Series) -> None:
        self.series = series

    @cached_property
    def _coded(self) -> tuple[pl.Series, NDArray[np.int32]]:
        """The distinct texts, ending with the empty one, and each row's index into them."""
        series = self.series.cast(pl.Categorical)
        distinct = series.drop_nulls().unique()
        codes = distinct.to_physical().to_numpy()
        empty = int(codes.max(initial=0)) + 1
        place = np.full(empty + 1, len(codes), np.int32)
        place[codes] = np.arange(len(codes))
        rows = series.to_physical().fill_null(empty).to_numpy()
        return distinct.cast(pl.String).append(pl.Series([""])), place[rows]

    def read(self, reader: Callable[[str], Any], dtype: Any) -> NDArray[Any]:
        texts, place = self._coded
        return np.array([reader(text) for text in texts.to_list()], dtype).take(place, axis=0)

    @property
    def distinct(self) -> list[str]:
        return self._coded[0].to_list()

    def mapped(self, rewrite: Callable[[str], str | None]) -> pl.Series:
        texts, place = self._coded
        return pl.Series([rewrite(text) for text in texts], dtype=pl.Categorical).gather(place)

    @cached_property
    def sample(self) -> Counter[str]:
        """The counts of the non-empty cells, sampled evenly from the whole column."""
        filled = self.series.drop_nulls()
        for every in (len(filled) // _SAMPLE + 1, None):
            cells = Counter(filled.gather_every(every) if every else filled.unique()[:_SAMPLE])
            if found := Counter({text: n for text, n in cells.items() if not is_empty(text)}):
                break
        return found

    @cached_property
    def words(self) -> Counter[str]:
        """The first cells, to be shown. A cross is kept, since it may stand for a side."""
        first = self.series.drop_nulls().head(_SAMPLE)
        return Counter(text for text in first if text in ("x", "X") or not is_empty(text))

    @cached_property
    def ids(self) -> pl.Series:
        """The cells as ids, with null for an empty cell. A table may be called X."""
        return self.mapped(lambda t: None if is_empty(t) and plain(t) != "x" else read_id(t))

    def share(self, test: Callable[[str], object]) -> float:
        """The fraction of the sampled non-empty cells that pass the test."""
        return sum(n for text, n in self.sample.items() if test(text)) / max(self.sample.total(), 1)

    def share_of_winners(self, codes: Mapping[str, int]) -> float:
        return self.share(lambda text: read_winner(text, codes) is not None)

    @property
    def has_cards(self) -> bool:
        """Whether enough cells have a card, or a date: a spreadsheet turns 3-5 into one."""

        def has_a_card(text: str) -> bool:
            return is_date(text) or any(c < NO_CARD for c in read_hand(text[:LONGEST_HAND_TEXT]))

        return self.share(has_a_card) >= 0.3

    @property
    def holds_flags(self) -> bool:
        return self.share(lambda text: read_flag(text) is not None) == 1

    @cached_property
    def first_amounts(self) -> Integers:
        """The first cells in hundredths, with 0 for anything that is no amount."""
        return Column(self.series.head(2000)).read(lambda text: read_amount(text) or 0, np.int64)

    def winners(self, codes: Mapping[str, int]) -> NDArray[np.int8]:
        """Each row's index into WINNERS, or MISSING if it is empty, or UNKNOWN_WINNER."""

        def read(text: str) -> int:
            if (winner := read_winner(text, codes)) is not None:
                return winner
            return MISSING if is_empty(text) else UNKNOWN_WINNER

        return self.read(read, np.int8)

    @cached_property
    def numbers(self) -> Integers:
        """Whole numbers from 0 up, with MISSING for anything else."""
        texts, place = self._coded
        plain = texts.str.contains("^[0-9]{1,15}$").to_numpy()
        numbers = texts.cast(pl.Int64, strict=False).fill_null(MISSING).to_numpy().copy()
        others = map(read_count, texts.filter(~plain))
        numbers[~plain] = [MISSING if number is None else number for number in others]
        return numbers[place]

    def looks_like_shoe_ids(self) -> bool:
        """Whether the column keeps each value for a run of rows, and never returns to it."""
        filled = self.series.drop_nulls()
        runs = len(filled.rle())
        return runs * self._shortest_shoe <= len(self.series) and runs == filled.n_unique()

    def looks_like_counter(self) -> bool:
        steps = np.diff(self.numbers[self.numbers != MISSING])
        counts = len(steps) and (abs(steps) == 1).mean() > MOSTLY
        return bool(counts and self.numbers.max() >= self._shortest_shoe)

    @property
    def _shortest_shoe(self) -> float:
        """The shortest average run that suggests shoes, and not tables taking turns."""
        return min(max(2, len(self.series) / 10), 15)


def nullable(numbers: NDArray[Any]) -> pl.Series:
    """The numbers as a series, with null in place of each negative one."""
    series = pl.Series(np.ascontiguousarray(numbers))
    return pl.select(pl.when(series >= 0).then(series)).to_series()


def hand_of_cells(columns: Sequence[Column]) -> NDArray[np.uint8]:
    """Card codes from a column for each card. The fourth is NO_CARD unless a hand is too long."""
    codes = np.full((len(columns[0].series), 4), NO_CARD, np.uint8)
    for at, column in enumerate(columns[:4]):
        codes[:, at] = column.read(read_card, np.uint8)
    for at in (1, 0):
        codes[(codes[:, at] == NO_CARD) & (codes[:, at + 1] != NO_CARD), at] = BAD_CARD
    return codes


def cards_of_list(column: Column, width: int = 4) -> NDArray[np.uint8]:
    """As `hand_of_cells`, from one column whose cells list the cards."""
    padding = [NO_CARD] * width

    def read(text: str) -> list[int]:
        try:  # our own spelling, which is much the quickest to read
            codes = [_CODE_OF_NAME[name] for name in text.split()]
        except KeyError:
            codes = read_hand(text) if len(text) <= LONGEST_HAND_TEXT else [BAD_CARD]
        return (codes + padding)[:width]

    return column.read(read, np.uint8)


@dataclass(frozen=True)
class Grid:
    """`cells` has one column of text for each heading, then `line`.

    JSON adds `group`, which changes where a new list of rounds begins; `event`, which marks objects
    that are no rounds; and `further_stake`, which marks a row that belongs to the round above.
    """

    headings: list[str]
    cells: pl.DataFrame
    notes: Notes = field(default_factory=list)
    all_rows: pl.DataFrame | None = None  # including the header, titles and comments

    @property
    def texts(self) -> pl.DataFrame:
        return self.cells[:, : len(self.headings)]

    @cached_property
    def columns(self) -> list[Column]:
        return list(map(Column, self.texts))

    @property
    def has_header(self) -> bool:
        return any(self.headings)

    def headed(self, *roles: str | None) -> list[int]:
        """The columns whose heading suggests one of these roles."""
        return [at for at, heading in enumerate(self.headings) if role_of(heading) in roles]

    def title(self, index: int) -> str:
        heading = " ".join(self.headings[index].split())
        return repr(heading[:40]) if heading else f"column {index + 1}"

    def field_at(self, index: int) -> Field:
        """A column, named by its heading if that is one word, and else by its number."""
        heading = self.headings[index].strip()
        is_unique = list(map(name_key, self.headings)).count(name_key(heading)) == 1
        is_word = re.fullmatch(r"[^\W\d]\w{0,39}", heading) and heading.lower() != "none"
        name = heading if is_word and is_unique else index + 1
        return Field(self.title(index), name, self.columns[index].words)

    def as_lines(self, most: int | None = None) -> list[TextLine]:
        cells = [pl.nth(at).cast(pl.String).fill_null("") for at in range(len(self.headings))]
        rows = self.cells if self.all_rows is None else self.all_rows
        texts = rows[:most].select("line", pl.concat_str(cells, separator=",").str.strip_chars(","))
        return [TextLine(*row) for row in texts.iter_rows()]


def numbered_rows(texts: pl.DataFrame) -> pl.DataFrame:
    """Columns of text as a grid's cells, with each row's number as its `line`."""
    cells = [pl.nth(index).cast(pl.Categorical).alias(f"c{index}") for index in range(texts.width)]
    return texts.select(*cells, line=pl.int_range(1, pl.len() + 1, dtype=pl.Int32))


def split_header(
    cells: pl.DataFrame, chosen: Sequence[str], notes: Notes, *, split_at_spaces: bool = False
) -> Grid:
    """Make a grid by taking the header, titles and comments out of the rows."""
    start = cells.head(ROWS_TO_FIND_HEADER)
    rows = start.drop("line").rows()
    header = table_header(rows, chosen, split_at_spaces=split_at_spaces)
    above = [start["line"][at] for at in range(header.row) if any(rows[at])]
    body, comments = _without_comments(cells.slice(header.row + 1))
    notes = notes + titles_left_out(above) + left_out("comment", comments)
    return Grid(list(header.headings) or [""] * (cells.width - 1), body, notes, cells)


def _without_comments(cells: pl.DataFrame) -> tuple[pl.DataFrame, list[int]]:
    """The remaining rows, and the lines of the comments. `#12` is an id if most rows have one."""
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


@dataclass(frozen=True)
class Content:
    """A file, or one sheet or table of it. With neither grid nor lines, it is empty or hidden."""

    grid: Grid | None = None
    # The text, whether or not it makes a grid.
    lines: Callable[[], Sequence[TextLine]] | None = None
    notes: Notes = field(default_factory=list)
    name: str = ""  # of the sheet or table
    decks: int | None = None  # if stated outside the cells and lines
    paths: Callable[[], list[Field]] | None = None  # of JSON

    def all_lines(self) -> Sequence[TextLine]:
        return self.lines() if self.lines else self.grid.as_lines() if self.grid else []

    def fields(self) -> list[Field]:
        """What is there: JSON's paths, a table's columns, or the words of other text."""
        if self.paths:
            return self.paths()
        grid = self.grid
        columns = [grid.field_at(at) for at in range(len(grid.headings))] if grid else []
        columns = [c for c in columns if c.values or isinstance(c.name, str)]  # filled or headed
        if grid and grid.has_header:
            return columns
        text = "\n".join(line.text[:2000] for line in self.all_lines()[:_SAMPLE])
        cells = Counter(filter(None, (cell.strip(' "') for cell in re.split(r"[,;|\t\n]", text))))
        headings = list(takewhile(lambda cell: cells[cell] == 1, cells))[: len(columns) or 1]
        if len(cells) > 3 and max(cells.values()) > 1:
            cells -= Counter(headings)  # they are no further words for sides
        whole = [Field("its words", 1, words) for words in (cells, Counter(tokens_of(text)))]
        return [*filter(unknown_words, whole)][:1] or (len(columns) > 1 and columns) or whole[:1]

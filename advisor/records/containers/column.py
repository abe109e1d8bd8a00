"""Whole columns of text turned into numbers. Each distinct text is read once."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.cards import CARDS, NO_CARD
from advisor.records.words.spellings import BAD_CARD, is_nothing, read_card, read_hand, whole_number

MISSING = -1
MOSTLY = 0.6
LONGEST_HAND_TEXT = 200

_SAMPLE = 500
_CODE_OF_NAME = {str(card): code for code, card in enumerate(CARDS)}


class Column:
    """A series of cells, as text or categorical."""

    def __init__(self, series: pl.Series) -> None:
        self.series = series

    @cached_property
    def _coded(self) -> tuple[pl.Series, NDArray[np.int32]]:
        """The distinct texts, the last of them empty, and each row's place among them."""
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
        """Cells that hold something, from all through the column."""
        filled = self.series.drop_nulls()
        for every in (len(filled) // _SAMPLE + 1, None):
            cells = Counter(filled.gather_every(every) if every else filled.unique()[:_SAMPLE])
            if found := Counter({text: n for text, n in cells.items() if not is_nothing(text)}):
                break
        return found

    def share(self, test: Callable[[str], object]) -> float:
        """Of the cells that hold something."""
        return sum(n for text, n in self.sample.items() if test(text)) / max(self.sample.total(), 1)

    @cached_property
    def numbers(self) -> NDArray[np.int64]:
        """Whole numbers from 0 up, with MISSING for anything else."""
        texts, place = self._coded
        plain = texts.str.contains("^[0-9]{1,15}$").to_numpy()
        numbers = texts.cast(pl.Int64, strict=False).fill_null(MISSING).to_numpy().copy()
        others = map(read_count, texts.filter(~plain))
        numbers[~plain] = [MISSING if number is None else number for number in others]
        return numbers[place]

    def mostly_stays(self) -> bool:
        """Whether the column keeps each value for some rows and never comes back to it."""
        filled = self.series.drop_nulls()
        runs = len(filled.rle())
        return runs * self._shortest_shoe <= len(self.series) and runs == filled.n_unique()

    def mostly_counts(self) -> bool:
        steps = np.diff(self.numbers[self.numbers != MISSING])
        counts = len(steps) and (abs(steps) == 1).mean() > MOSTLY
        return bool(counts and self.numbers.max() >= self._shortest_shoe)

    @property
    def _shortest_shoe(self) -> float:
        """Shoes that average fewer rounds than this are more likely tables taking turns."""
        return min(max(2, len(self.series) / 10), 15)


def read_count(text: str) -> int | None:
    """Also from `#12` and `12.`, as people number rounds."""
    return whole_number(text.strip().removeprefix("#").removesuffix("."))


def nullable(numbers: NDArray[Any]) -> pl.Series:
    """With null for each number below zero."""
    series = pl.Series(np.ascontiguousarray(numbers))
    return pl.select(pl.when(series >= 0).then(series)).to_series()


def hand_of_cells(columns: Sequence[Column]) -> NDArray[np.uint8]:
    """Three codes a round and a fourth that is NO_CARD unless the hand is too long."""
    codes = np.full((len(columns[0].series), 4), NO_CARD, np.uint8)
    for at, column in enumerate(columns[:4]):
        codes[:, at] = column.read(read_card, np.uint8)
    for at in (1, 0):
        codes[(codes[:, at] == NO_CARD) & (codes[:, at + 1] != NO_CARD), at] = BAD_CARD
    return codes


def cards_of_list(column: Column, width: int = 4) -> NDArray[np.uint8]:
    """As `hand_of_cells`, from one cell that lists the cards."""
    padding = [NO_CARD] * width

    def read(text: str) -> list[int]:
        try:  # our own spelling, which is much the quickest to read
            codes = [_CODE_OF_NAME[name] for name in text.split()]
        except KeyError:
            codes = read_hand(text) if len(text) <= LONGEST_HAND_TEXT else [BAD_CARD]
        return (codes + padding)[:width]

    return column.read(read, np.uint8)

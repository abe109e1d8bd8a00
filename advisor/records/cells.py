"""Whole columns of text turned into numbers. Each distinct text is read once."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.cards import NO_CARD
from advisor.records.spellings import BAD_CARD, is_nothing, read_card, read_hand, whole_number

MISSING = -1
_SAMPLE = 2000


class Column:
    def __init__(self, series: pl.Series) -> None:
        self.series = series

    @cached_property
    def _coded(self) -> tuple[list[str], NDArray[np.int32]]:
        distinct = self.series.drop_nulls().unique()
        codes = distinct.to_physical().to_numpy()
        empty = int(codes.max(initial=0)) + 1
        place = np.full(empty + 1, len(codes), np.int32)
        place[codes] = np.arange(len(codes))
        return [*distinct.to_list(), ""], place[
            self.series.to_physical().fill_null(empty).to_numpy()
        ]

    def read(self, reader: Callable[[str], Any], dtype: Any) -> NDArray[Any]:
        texts, place = self._coded
        return np.array([reader(text) for text in texts], dtype)[place]

    def mapped(self, rewrite: Callable[[str], str | None]) -> pl.Series:
        texts, place = self._coded
        return pl.Series([rewrite(text) for text in texts], dtype=pl.Categorical).gather(place)

    @cached_property
    def sample(self) -> list[str]:
        """Cells that hold something, from all through the column."""
        filled = self.series.drop_nulls()
        return [
            text for text in filled.gather_every(len(filled) // _SAMPLE + 1) if not is_nothing(text)
        ]

    def share(self, test: Callable[[str], object]) -> float:
        return sum(bool(test(text)) for text in self.sample) / max(len(self.sample), 1)

    def numbers(self) -> NDArray[np.int64]:
        """Whole numbers, with MISSING for anything else."""
        quick = self.series.cast(pl.String).cast(pl.Int64, strict=False)
        if quick.null_count() == self.series.null_count():
            return quick.fill_null(MISSING).clip(MISSING, 2**53).to_numpy()
        return self.read(lambda text: _or_missing(whole_number(text.strip().lstrip("#"))), np.int64)


def _or_missing(number: int | None) -> int:
    return MISSING if number is None else number


def hand_of_cells(columns: Sequence[Column]) -> NDArray[np.uint8]:
    """Three codes a round and a fourth that is NO_CARD unless the hand is too long."""
    codes = np.full((len(columns[0].series), 4), NO_CARD, np.uint8)
    for at, column in enumerate(columns[:4]):
        codes[:, at] = column.read(read_card, np.uint8)
    for at in (1, 0):
        codes[(codes[:, at] == NO_CARD) & (codes[:, at + 1] != NO_CARD), at] = BAD_CARD
    return codes


def hand_of_list(column: Column) -> NDArray[np.uint8]:
    """As `hand_of_cells`, from one cell that lists the hand."""
    padding = [NO_CARD] * 4
    return column.read(lambda text: (read_hand(text[:200]) + padding)[:4], np.uint8)

"""The keywords that several jobs share. Each is the command line's option of the same name."""

import os
from collections.abc import Mapping, Sequence
from typing import TypedDict

from advisor.settings import Number
from advisor.tables.load import TableSource

FilePath = str | os.PathLike[str]
Files = FilePath | Sequence[FilePath]


class TableKeywords(TypedDict, total=False):
    table: TableSource | None
    decks: int | str | None
    cut: int | None
    pays: Mapping[str, Number] | Sequence[str] | None
    commission: Number | None
    rebate: Number | None
    rebate_on: str | None


class ReadingKeywords(TypedDict, total=False):
    column: Mapping[str, str | int | None] | Sequence[str] | None
    codes: Mapping[int, str] | Mapping[str, str] | str | None
    burn: str | int | None
    order: str | None
    first_hand: str | None
    shoe_per: str | None
    decimal: str | None
    encoding: str | None
    sheet: str | None


class RecordKeywords(TableKeywords, ReadingKeywords, total=False):
    """For shoes that were recorded."""

    on_problem: str | None


class ShoeKeywords(RecordKeywords, total=False):
    """For shoes that were recorded, or are to be simulated."""

    simulate: int | None
    seed: int | None

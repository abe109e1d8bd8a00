"""What a container is given, and what it hands on to the layouts."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from advisor.records.containers.grid import Grid
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes
from advisor.records.words.lines import Line
from advisor.results import Note


class File(NamedTuple):
    name: str
    raw: bytes


@dataclass(frozen=True)
class Content:
    """A file, or one sheet or table of it. One with nothing in it is empty or hidden."""

    grid: Grid | None = None
    lines: Callable[[], Sequence[Line]] | None = None  # the text, whether or not it makes a grid
    shoes: FoundShoes | None = None  # from a container that needs no layout
    notes: list[Note] = field(default_factory=list)
    name: str = ""  # of the sheet or table
    decks: int | None = None  # if stated outside the cells and lines


class Container(NamedTuple):
    recognises: Callable[[bytes], bool]
    open: Callable[[File, ReadOptions], Iterable[Content]]
    # Sheets are nights of play, and are all read. Tables may well be views of the same rounds.
    parts_add_up: bool = True
    part: str = "sheet"

"""Open files of any kind, find the layout of each, and gather their shoes."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import polars as pl

from advisor.errors import AdvisorError, DataError
from advisor.game.table import Table
from advisor.records.containers import sources
from advisor.records.containers.content import File
from advisor.records.containers.frames import frame_content
from advisor.records.layouts.shoe_ends.split import unique_names
from advisor.records.memory import check_room
from advisor.records.notes import Step
from advisor.records.offers import with_tried_offers
from advisor.records.options import ReadOptions
from advisor.records.parts import Parts, read_alone, read_parts
from advisor.records.schema import MAX_ROUNDS, stake_frame
from advisor.results import Note
from advisor.text import printable

_FRAME = "the frame"


@dataclass(frozen=True)
class Recording:
    """The rounds of all the files, as recorded."""

    frame: pl.DataFrame
    stakes: pl.DataFrame
    shoe_names: list[str]
    shoe_files: list[str]
    notes: dict[str, list[Note]]  # how each file was read
    paths: list[Path]
    tables: list[Table]  # those that journals record
    decks: dict[str, int]  # by file, of those that state it


class _Input(NamedTuple):
    shown: str
    parts: Parts


def read_files(names: Sequence[str], options: ReadOptions) -> Recording:
    files = sources.expand(names)

    def inputs() -> Iterator[_Input]:
        for name in files:
            shown = "standard input" if name == sources.STDIN else printable(name)
            yield _Input(shown, _placed(partial(_read_file, name, options), shown, name))

    return replace(_gathered(inputs(), is_one=len(files) == 1), paths=list(map(Path, files)))


def read_frame(frame: pl.DataFrame, options: ReadOptions) -> Recording:
    def read(options: ReadOptions) -> Parts:
        return read_alone(frame_content(frame, Step.FRAME()), options)

    size = int(frame.estimated_size())
    parts = _placed(lambda: with_tried_offers(read, options, size), _FRAME, _FRAME)
    return _gathered([_Input(_FRAME, parts)], is_one=True)


def _read_file(name: str, options: ReadOptions) -> Parts:
    file = File(name, sources.read_bytes(name))
    return with_tried_offers(partial(read_parts, file), options, len(file.raw))


def _placed(read: Callable[[], Parts], shown: str, name: str) -> Parts:
    """Begin any error with the file that it is about."""
    try:
        return read()
    except AdvisorError as error:
        is_placed = str(error).startswith((f"{name}:", f"{name},"))
        raise type(error)(str(error) if is_placed else f"{shown}: {error}") from None


def _gathered(inputs: Iterable[_Input], *, is_one: bool) -> Recording:
    frames, tables = [], []
    stakes = [stake_frame()]
    decks: dict[str, int] = {}
    shoe_names: list[str] = []
    shoe_files: list[str] = []
    notes, rounds, slips = {}, 0, 0
    for shown, parts in inputs:
        for sheet, shoes in parts.items():
            place = f"{shown} [{printable(sheet)}]" if sheet else shown
            frames.append(shoes.frame.with_columns(pl.col("shoe") + len(shoe_names)))
            if len(shoes.stakes):
                moved = pl.col("row") + rounds, pl.col("slip") + slips
                stakes.append(shoes.stakes.with_columns(*moved))
                slips += shoes.stakes.select(pl.col("slip").max() + 1).item()
            # One shoe among others is better known by its file or sheet than as "1".
            is_lone = shoes.names == ["1"] and (len(parts) > 1 or not is_one)
            own_name = printable(sheet if len(parts) > 1 else Path(shown).stem)
            shoe_names += [own_name] if is_lone else shoes.names
            shoe_files += [place] * len(shoes.names)
            notes[place] = shoes.notes
            decks |= {place: shoes.decks} if shoes.decks else {}
            tables += [shoes.table] if shoes.table else []
            rounds += len(shoes.frame)
        check_room(70 * rounds)
        if rounds > MAX_ROUNDS:
            raise DataError(f"{shown}: over the limit of {MAX_ROUNDS:,} rounds in all. Read fewer.")
    frame = pl.concat(frames)
    names = unique_names(shoe_names)
    return Recording(frame, pl.concat(stakes), names, shoe_files, notes, [], tables, decks)

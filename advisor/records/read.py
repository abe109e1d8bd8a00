"""Open files of any kind, find the layout of each, and gather their shoes."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from advisor.errors import AdvisorError, DataError
from advisor.game.cards import NO_CARD
from advisor.game.rounds import Rounds
from advisor.game.table import Table
from advisor.records import journal
from advisor.records.containers import sources, workbooks
from advisor.records.containers.delimited import read_delimited
from advisor.records.containers.grid import Grid
from advisor.records.containers.json.parse import is_json
from advisor.records.containers.json.search import read_json
from advisor.records.layouts.choose import read_grid, read_lines
from advisor.records.layouts.shoe_ends.split import unique_names
from advisor.records.options import ReadOptions
from advisor.records.schema import MAX_ROUNDS, FoundShoes, frame_of
from advisor.records.words.lines import Line, lines_of
from advisor.text import printable

_MAX_LINES_BYTES = 100_000_000
_NO_ROUNDS = (
    "no rounds found. Expected a row a round (cards, totals or a winner), a shoe a line such as "
    "BPPTB, or a stream of cards. If the headings are unusual, name them with --column winner=NAME."
)


@dataclass(frozen=True)
class Recording:
    """The rounds of all the files, as recorded."""

    frame: pl.DataFrame
    shoe_names: list[str]
    shoe_files: list[str]
    notes: dict[str, list[str]]  # how each file was read
    paths: list[Path]
    tables: list[Table]  # those that journals record


def read_files(names: Sequence[str], options: ReadOptions) -> Recording:
    files = sources.expand(names)
    frames: list[pl.DataFrame] = []
    shoe_names: list[str] = []
    shoe_files: list[str] = []
    notes, tables, rounds = {}, [], 0
    for file in files:
        shown = "standard input" if file == sources.STDIN else printable(file)
        try:
            parts = _read_file(file, options)
        except AdvisorError as error:
            is_placed = str(error).startswith((f"{file}:", f"{file},"))
            raise type(error)(str(error) if is_placed else f"{shown}: {error}") from None
        for sheet, shoes in parts.items():
            place = f"{shown} [{printable(sheet)}]" if sheet else shown
            frames.append(shoes.frame.with_columns(pl.col("shoe") + len(shoe_names)))
            # One shoe among others is better known by its file or sheet than as "1".
            is_lone = shoes.names == ["1"] and max(len(files), len(parts)) > 1
            own_name = printable(sheet if len(parts) > 1 else Path(shown).stem)
            shoe_names += [own_name] if is_lone else shoes.names
            shoe_files += [place] * len(shoes.names)
            notes[place] = list(map(printable, shoes.notes))
            tables += [shoes.table] if shoes.table else []
            rounds += len(shoes.frame)
        if rounds > MAX_ROUNDS:
            raise DataError(f"{shown}: over the limit of {MAX_ROUNDS:,} rounds in all. Read fewer.")
    frame = pl.concat(frames, rechunk=True)
    paths = list(map(Path, files))
    return Recording(frame, unique_names(shoe_names), shoe_files, notes, paths, tables)


def _read_file(file: str, options: ReadOptions) -> dict[str, FoundShoes]:
    """By sheet; a file without sheets has one without a name."""
    raw = sources.read_bytes(file)
    if workbooks.is_workbook(raw):
        return _from_workbook(raw, options)
    if workbooks.is_parquet(raw):
        shoes = read_grid(workbooks.read_parquet(raw), options)
    elif journal.is_journal(raw):
        shoes = _from_journal(raw, file)
    else:
        raw, encoding = sources.as_utf8(raw, options.encoding)
        shoes = _from_text(raw, options)
        if shoes and encoding != "utf-8":
            shoes.notes.insert(0, f"Text in {encoding}.")
    if shoes is None:
        raise DataError(_NO_ROUNDS)
    return {"": shoes}


def _from_workbook(raw: bytes, options: ReadOptions) -> dict[str, FoundShoes]:
    found, sheets = {}, []
    for sheet, grid in workbooks.read_sheets(raw, options):
        sheets.append(sheet)
        try:
            if grid and (shoes := read_grid(grid, options)):
                found[sheet] = shoes
        except AdvisorError as error:
            raise type(error)(f"sheet {sheet!r}: {error} To read one sheet, use --sheet.") from None
    found = {sheet: shoes for sheet, shoes in found.items() if not _is_tally(shoes)} or found
    if not found:
        raise DataError(_NO_ROUNDS)
    if others := [repr(sheet) for sheet in sheets if sheet not in found]:
        note = f"Left out as hidden or without rounds: {', '.join(others)}. --sheet reads one."
        next(iter(found.values())).notes.append(note)
    return found


def _is_tally(shoes: FoundShoes) -> bool:
    """Whether a sheet only names each winner once, as a summary of the others does."""
    frame = shoes.frame
    once_each = frame["winner"].count() == frame["winner"].drop_nulls().n_unique() == 3
    return (
        once_each and (frame["p1"] == NO_CARD).all() and any("Not used" in n for n in shoes.notes)
    )


def _from_journal(raw: bytes, file: str) -> FoundShoes:
    position = journal.replay(raw, file).tracker.position
    if not position.earlier + position.rounds:
        raise DataError("this journal has no finished round yet.")
    rounds = Rounds.of(position.earlier + position.rounds)
    names = [str(number + 1) for number in range(rounds.shoe_count)]
    notes = [f"A live journal, of table {position.table.name}."]
    return FoundShoes(frame_of(rounds), names, notes, position.table)


def _from_json(text: bytes, options: ReadOptions) -> FoundShoes | None:
    notes: list[str] = []
    found = read_json(text, options.headings, notes)
    shoes = read_grid(found, options) if isinstance(found, Grid) else read_lines(found, options)
    if shoes:
        shoes.notes[:0] = notes
    return shoes


def _from_text(text: bytes, options: ReadOptions) -> FoundShoes | None:
    def lines() -> list[Line]:
        sources.check_size(len(text), _MAX_LINES_BYTES, "lines of winners or cards")
        return lines_of(text.decode())

    if not text or text.isspace():
        raise DataError("the file is empty.")
    if is_json(text):
        return _from_json(text, options)
    grid = read_delimited(text, options.headings)
    return read_grid(grid, options, lines) if grid else read_lines(lines(), options)

"""Open files of any kind, find the layout of each, and gather their shoes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from advisor.errors import AdvisorError, DataError
from advisor.game.rounds import Rounds
from advisor.game.table import Table
from advisor.records import journal, sources, workbooks
from advisor.records.boundaries import unique_names
from advisor.records.cells import Column
from advisor.records.delimited import read_delimited
from advisor.records.grid import SHOE_HEADING, Grid
from advisor.records.headings import role_of
from advisor.records.json_rounds import read_json
from advisor.records.options import ReadOptions
from advisor.records.roles import MOSTLY
from advisor.records.round_table import read_round_table
from advisor.records.schema import MAX_ROUNDS, Shoes, frame_of
from advisor.records.sequences import Lines, is_comment, is_run, read_sequences, tokens_of
from advisor.records.spellings import read_winner
from advisor.records.streams import read_stream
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
    frames, shoe_names, shoe_files, notes, tables, rounds = [], [], [], {}, [], 0
    for file in files:
        shown = "standard input" if file == sources.STDIN else printable(file)
        try:
            parts = list(_read_file(file, options))
        except AdvisorError as error:
            named = str(error).startswith(file)
            raise type(error)(str(error) if named else f"{shown}: {error}") from None
        for sheet, shoes in parts:
            place = f"{shown} [{printable(sheet)}]" if sheet else shown
            frames.append(shoes.frame.with_columns(pl.col("shoe") + len(shoe_names)))
            whole = printable(sheet or Path(shown).stem) if len(files) + len(parts) > 2 else "1"
            shoe_names += [whole] if shoes.names == ["1"] else shoes.names
            shoe_files += [place] * len(shoes.names)
            notes[place] = list(map(printable, shoes.notes))
            tables += [shoes.table] if shoes.table else []
            rounds += len(shoes.frame)
        if rounds > MAX_ROUNDS:
            raise DataError(f"{shown}: over the limit of {MAX_ROUNDS:,} rounds in all. Read fewer.")
    frame = pl.concat(frames, rechunk=True)
    return Recording(
        frame, unique_names(shoe_names), shoe_files, notes, list(map(Path, files)), tables
    )


def _read_file(file: str, options: ReadOptions) -> Iterator[tuple[str, Shoes]]:
    raw = sources.read_bytes(file)
    chosen = [name.lower() for name in options.columns.values() if not name.isdigit()]
    if workbooks.is_excel(raw):
        yield from _read_workbook(raw, chosen, options)
        return
    if raw.startswith(b"PAR1"):
        shoes = _from_grid(workbooks.read_parquet(raw), options)
    elif journal.is_journal(raw):
        shoes = _from_journal(raw, file)
    else:
        raw, encoding = sources.as_utf8(raw, options.encoding)
        shoes = _from_text(raw, chosen, options)
        if shoes and encoding != "utf-8":
            shoes.notes.insert(0, f"Text in {encoding}.")
    if shoes is None:
        raise DataError(_NO_ROUNDS)
    yield "", shoes


def _read_workbook(raw: bytes, chosen: list[str], options: ReadOptions) -> list[tuple[str, Shoes]]:
    found, passed_over = [], []
    for sheet, grid in workbooks.read_sheets(raw, chosen, options.sheet):
        try:
            shoes = _from_grid(grid, options)
        except AdvisorError as error:
            raise type(error)(f"sheet {sheet!r}: {error} To read one sheet, use --sheet.") from None
        if shoes:
            found.append((sheet, shoes))
        else:
            passed_over.append(repr(sheet))
    if not found:
        raise DataError(_NO_ROUNDS)
    if passed_over:
        found[0][1].notes.append(f"Sheets without rounds: {', '.join(passed_over)}.")
    return found


def _from_journal(raw: bytes, file: str) -> Shoes:
    position = journal.replay(raw, file).tracker.position
    if not position.earlier + position.rounds:
        raise DataError("this journal has no finished round yet.")
    rounds = Rounds.of(position.earlier + position.rounds)
    names = [str(number + 1) for number in range(rounds.shoe_count)]
    notes = [f"A live journal, of the {position.table.name} table."]
    return Shoes(frame_of(rounds), names, notes, position.table)


def _from_text(text: bytes, chosen: list[str], options: ReadOptions) -> Shoes | None:
    if not text or text.isspace():
        raise DataError("the file is empty.")
    start = text[:100_000].decode(errors="ignore").split("\n")
    written = [line.strip() for line in start if line.strip() and not is_comment(line)]
    if written and re.match(r'\{|\[\s*($|[\[\]{"\d-])', written[0]):
        found = read_json(text, chosen)
        return (
            _from_grid(found, options) if isinstance(found, Grid) else _from_lines(found, options)
        )
    # Only a table can have this many cells a line and still be read row by row.
    if max(map(len, start)) < 20_000 or len(start) > 2:
        grid = read_delimited(text, chosen)
        if _is_round_table(grid, options) and (shoes := read_round_table(grid, options)):
            return shoes
        if lines := _runs_in_columns(grid):
            return _from_lines(lines, options)
    sources.check_size(len(text), _MAX_LINES_BYTES, "lines of winners or cards")
    return _from_lines(list(enumerate(text.decode().split("\n"), start=1)), options)


def _from_grid(grid: Grid, options: ReadOptions) -> Shoes | None:
    if _is_round_table(grid, options) and (shoes := read_round_table(grid, options)):
        return shoes
    return _from_lines(_runs_in_columns(grid) or grid.as_lines(), options)


def _from_lines(lines: Lines, options: ReadOptions) -> Shoes | None:
    return read_sequences(lines, options) or read_stream(lines, options)


def _is_round_table(grid: Grid, options: ReadOptions) -> bool:
    """Whether to try a row a round. Rows with many winners, or only cards, are other layouts."""
    rows = [[cell for cell in row if cell] for row in grid.cells[:200, : len(grid.headings)].rows()]
    rows = [row for row in rows if row]
    codes = None if any(grid.headings) else options.codes
    winners = [
        sum(read_winner(cell, codes) is not None and cell != "T" for cell in row) for row in rows
    ]
    if options.columns or not rows:
        return bool(rows)
    if any(grid.headings):
        many = sum(count > 3 for count in winners) * 2 > len(rows)
        return not many and not _runs_in_columns(grid)
    one_each = sum(count <= 1 for count in winners) >= 0.9 * len(rows)
    narrow = max(map(len, rows)) <= 14
    tokens = sum(len(tokens_of(cell)) for row in rows for cell in row)
    only_cards = not any(winners) and tokens == sum(map(len, rows)) and len(grid.headings) < 8
    gaps = any(None in row[:5] and row[5] for row in grid.cells[:200, :6].rows() if len(row) == 6)
    return one_each and narrow and (not only_cards or gaps) and not _runs_in_columns(grid)


def _runs_in_columns(grid: Grid) -> Lines:
    """A column whose cells are whole shoes, or columns headed as shoes, as a line each."""
    columns = [Column(grid.column(index)) for index in range(len(grid.headings))]
    by_shoe = [
        column
        for heading, column in zip(grid.headings, columns, strict=True)
        if re.fullmatch(SHOE_HEADING, heading)
    ]
    if len(by_shoe) > 1:
        first = grid.cells["line"][0]
        return [(first, ",".join(column.series.drop_nulls())) for column in by_shoe]
    runs = [column for column in columns if column.share(is_run) >= MOSTLY]
    if len(runs) != 1 or not any(grid.headings):
        return []
    names = next(
        (
            c
            for h, c in zip(grid.headings, columns, strict=True)
            if role_of(h) == "shoe" and c is not runs[0]
        ),
        None,
    )
    labels = (
        [f"{name}: " if name else "" for name in names.series] if names else [""] * len(grid.cells)
    )
    return [
        (line, f"{label}{text or ''}")
        for line, label, text in zip(grid.cells["line"], labels, runs[0].series, strict=True)
    ]

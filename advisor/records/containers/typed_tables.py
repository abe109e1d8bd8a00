"""Tables with typed columns: polars frames, Parquet files and SQLite databases."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import polars as pl

from advisor.errors import DataError
from advisor.records.amounts import THREE_DECIMALS, number_text
from advisor.records.containers.grid import Content, Grid, numbered_rows
from advisor.records.containers.json_values import cell_text
from advisor.records.limits import check_rounds, check_shape
from advisor.records.notes import damaged_file
from advisor.records.options import ReadOptions
from advisor.settings import setting


def frame_content(frame: pl.DataFrame, note: str) -> Content:
    """Convert every column to text, whatever its type, so that none is silently dropped."""
    check_rounds(len(frame))
    while structs := [name for name, kind in frame.schema.items() if kind == pl.Struct]:
        frame = frame.unnest(structs, separator=" ")
    check_shape(*frame.shape)
    if frame.is_empty():
        raise DataError("it has no rows.")
    texts = pl.DataFrame([_as_text(column).cast(pl.Categorical) for column in frame])
    # Polars makes up such names for the columns of a table that has no header.
    is_unnamed = all(name.removeprefix("column_").isdigit() for name in frame.columns)
    headings = [""] * frame.width if is_unnamed else frame.columns
    return Content(Grid(headings, numbered_rows(texts)), notes=[note])


def _text_of_bytes(raw: bytes) -> str:
    """Binary values such as UUIDs become hexadecimal, so that they can still identify shoes."""
    try:
        text = raw.decode()
    except UnicodeError:
        return raw.hex()
    return text if text.isprintable() else raw.hex()


def _as_text(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind == pl.Categorical():
        return column
    inner = kind.inner if isinstance(kind, pl.List | pl.Array) else None
    if inner and not inner.is_nested() and inner != pl.Binary:
        return column.cast(pl.List(pl.String)).list.eval(pl.element().fill_null("x")).list.join(" ")
    if kind.is_nested() or kind == pl.Object:
        return pl.Series(column.name, [cell_text(value) for value in column.to_list()], pl.String)
    if kind == pl.Binary:
        distinct = column.drop_nulls().unique()
        texts = pl.Series(list(map(_text_of_bytes, distinct)), dtype=pl.String)
        return column.replace_strict(distinct, texts, default=None, return_dtype=pl.String)
    if kind.is_float() or kind.is_decimal():
        return column.cast(pl.String).str.replace(THREE_DECIMALS, "${0}0")
    if kind == pl.Duration:
        column = column.dt.total_milliseconds()
    return column.cast(pl.String)


def read_parquet(raw: bytes) -> Content:
    try:
        table = pl.scan_parquet(raw)
        check_rounds(rows := table.select(pl.len()).collect().item())
        check_shape(rows, len(table.collect_schema()), len(raw) + 40 * rows)
        # Text is bulky until it is categorical, so it is converted while it streams in.
        frame = table.cast({pl.String: pl.Categorical}).collect(engine="streaming")
        return frame_content(frame, "Parquet; a line is a row.")
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise damaged_file("Parquet") from None


# --- SQLite

SQLITE_START = b"SQLite format 3\0"
_ROWS_AT_ONCE = 100_000
_SECONDS_TO_WAIT_FOR_A_LOCK = 5.0
# A view is a query, which may never end. This many steps take about ten seconds.
_MAX_VIEW_STEPS = 500_000_000
_STEPS_PER_CHECK = 1_000_000
_ADVICE = {
    sqlite3.SQLITE_INTERRUPT: "The view takes too long: save its rows as a table.",
    sqlite3.SQLITE_BUSY: "Try again when the program that is writing to it has committed.",
    sqlite3.SQLITE_READONLY: "If a program stopped in the middle of writing to it, open it once "
    "with that program or with sqlite3, which undoes the change.",
}


def is_database(path: Path) -> bool:
    """Whether the file is an SQLite database. Only SQLite itself may look.

    On POSIX, closing any descriptor of a file cancels all the locks that the process holds on
    it, so reading the first bytes here could lose the caller's commits.
    """
    if not path.is_file() or not path.stat().st_size:
        return False
    try:
        with closing(_connect(path, timeout=0)) as database:
            return bool(database.execute("PRAGMA page_count").fetchone()[0])
    except sqlite3.Error as error:
        return error.sqlite_errorcode != sqlite3.SQLITE_NOTADB and os.access(path, os.R_OK)


def read_database(path: Path, options: ReadOptions) -> Iterator[Content]:
    """Every table, or the one table or view that is named. Only committed rows are read."""
    try:
        with closing(_connect(path, _SECONDS_TO_WAIT_FOR_A_LOCK)) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            database.execute("BEGIN")  # so that all the tables are read as of one moment
            listed = "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view')"
            kinds = dict(database.execute(f"{listed} AND substr(name, 1, 7) != 'sqlite_'"))
            for name in options.sheets_among(list(kinds), "table"):
                is_view = kinds[name] == "view"
                is_wanted = not is_view or options.sheet is not None
                content = _table(database, name, is_view=is_view) if is_wanted else Content()
                yield replace(content, name=name)
    except (sqlite3.Error, UnicodeError) as error:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_CORRUPT) & 0xFF
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise damaged_file("SQLite") from None
        advice = _ADVICE.get(code, f"Name one table with {setting('sheet')}, or export it as CSV.")
        raise DataError(f"SQLite cannot read it here ({error}). {advice}") from None


def _connect(path: Path, timeout: float) -> sqlite3.Connection:
    path = path.resolve()
    # To read a write-ahead database, SQLite creates helper files beside it. In a read-only folder
    # it cannot, and must be told that nothing is writing.
    has_helpers = any(Path(f"{path}-{helper}").exists() for helper in ("wal", "journal"))
    is_frozen = not has_helpers and not os.access(path.parent, os.W_OK)
    uri = f"{path.as_uri()}?mode=ro{'&immutable=1' if is_frozen else ''}"
    return sqlite3.connect(uri, timeout, uri=True)


def _table(database: sqlite3.Connection, name: str, *, is_view: bool) -> Content:
    source = '"' + name.replace('"', '""') + '"'
    if is_view:
        steps = count(step=_STEPS_PER_CHECK)
        database.set_progress_handler(lambda: next(steps) > _MAX_VIEW_STEPS, _STEPS_PER_CHECK)
    else:
        source += " NOT INDEXED"  # an index would give the rows in its own order
    (size,) = database.execute(f"SELECT count(*) FROM {source}").fetchone()
    rows = database.execute(f"SELECT * FROM {source}")
    headings = [column[0] for column in rows.description]
    check_rounds(size)
    check_shape(size, len(headings))
    parts = []
    while batch := rows.fetchmany(_ROWS_AT_ONCE):
        columns = zip(*batch, strict=True)
        texts = (pl.Series(list(map(_text, column)), dtype=pl.Categorical) for column in columns)
        parts.append(pl.DataFrame({str(at): column for at, column in enumerate(texts)}))
    grid = Grid(headings, numbered_rows(pl.concat(parts))) if parts else None
    return Content(grid, notes=[f"SQLite, table {name!r}; a line is a row."])


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        return _text_of_bytes(value)
    if isinstance(value, float):
        return number_text(str(value))
    return None if value is None else str(value)

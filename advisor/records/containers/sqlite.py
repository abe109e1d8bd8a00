"""SQLite databases. They are only ever read."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from itertools import count
from pathlib import Path

import polars as pl

from advisor.errors import DataError, UsageError, did_you_mean
from advisor.records.containers.content import Container, Content, File
from advisor.records.containers.frames import check_rows, text_of_bytes
from advisor.records.containers.grid import Grid, check_shape, numbered_rows
from advisor.records.containers.sources import SQLITE_START, damaged
from advisor.records.notes import Step
from advisor.records.options import ReadOptions
from advisor.settings import setting

_ROWS_AT_ONCE = 100_000
# A view is a query, which may never end. This many steps take about ten seconds.
_MOST_STEPS_OF_A_VIEW = 500_000_000
_STEPS_BETWEEN_LOOKS = 1_000_000


def _open(file: File, options: ReadOptions) -> Iterator[Content]:
    """Every table, or the one table or view that is named."""
    try:
        with closing(_connect(file)) as database:
            database.text_factory = lambda raw: raw.decode(errors="replace")
            listed = "SELECT name, type FROM sqlite_master WHERE type IN ('table', 'view')"
            kinds = dict(database.execute(f"{listed} AND substr(name, 1, 7) != 'sqlite_'"))
            if options.sheet is not None and options.sheet not in kinds:
                hint = did_you_mean(options.sheet, kinds)
                raise UsageError(f"{setting('sheet')}: no table {options.sheet!r}. {hint}")
            for name in kinds if options.sheet is None else [options.sheet]:
                is_view = kinds[name] == "view"
                is_wanted = not is_view or options.sheet is not None
                content = _table(database, name, is_view=is_view) if is_wanted else Content()
                yield replace(content, name=name)
    except (sqlite3.Error, UnicodeError) as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise DataError("the view takes too long. Save its rows as a table.") from None
        raise damaged("SQLite") from None


def _connect(file: File) -> sqlite3.Connection:
    path = Path(file.name).resolve()
    if path.with_name(f"{path.name}-wal").is_file():  # it holds the newest rows
        return sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)
    # A copy in memory leaves no lock or helper file. Bytes 18 and 19 say that it has no such file.
    database = sqlite3.connect(":memory:")
    database.deserialize(file.raw[:18] + b"\1\1" + file.raw[20:])
    return database


def _table(database: sqlite3.Connection, name: str, *, is_view: bool) -> Content:
    source = '"' + name.replace('"', '""') + '"'
    if is_view:
        steps = count(step=_STEPS_BETWEEN_LOOKS)
        database.set_progress_handler(
            lambda: next(steps) > _MOST_STEPS_OF_A_VIEW, _STEPS_BETWEEN_LOOKS
        )
    else:
        source += " NOT INDEXED"  # an index would give the rows in its own order
    (size,) = database.execute(f"SELECT count(*) FROM {source}").fetchone()
    rows = database.execute(f"SELECT * FROM {source}")
    headings = [column[0] for column in rows.description]
    check_rows(size)
    check_shape(size, len(headings))
    parts = []
    while batch := rows.fetchmany(_ROWS_AT_ONCE):
        columns = zip(*batch, strict=True)
        texts = (pl.Series(list(map(_text, column)), dtype=pl.Categorical) for column in columns)
        parts.append(pl.DataFrame({str(at): column for at, column in enumerate(texts)}))
    if not parts:
        return Content()
    return Content(
        Grid(headings, numbered_rows(pl.concat(parts))), notes=[Step.DATABASE(table=name)]
    )


def _text(value: object) -> str | None:
    if isinstance(value, bytes):
        return text_of_bytes(value)
    return None if value is None else str(value)


SQLITE = Container(
    lambda raw: raw.startswith(SQLITE_START), _open, parts_add_up=False, part="table"
)

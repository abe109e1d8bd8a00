"""Polars frames, and Parquet files, which are read into one."""

from collections.abc import Iterator

import polars as pl

from advisor.errors import DataError
from advisor.records.containers.content import Container, Content, File
from advisor.records.containers.grid import Grid, check_shape, numbered_rows
from advisor.records.containers.json.cells import cell_text
from advisor.records.containers.sources import damaged
from advisor.records.notes import Step
from advisor.records.options import ReadOptions
from advisor.records.schema import MAX_ROUNDS
from advisor.results import Note


def check_rows(rows: int) -> None:
    if rows > MAX_ROUNDS:
        raise DataError(f"over the limit of {MAX_ROUNDS:,} rows. Split it.")


def frame_content(frame: pl.DataFrame, note: Note) -> Content:
    """Every column becomes text, whatever its type, so that none is lost unseen."""
    check_rows(len(frame))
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


def text_of_bytes(raw: bytes) -> str:
    """Bytes that are no text, such as those of a UUID, still tell one shoe from another."""
    try:
        text = raw.decode()
    except UnicodeError:
        return raw.hex()
    return text if text.isprintable() else raw.hex()


def _as_text(column: pl.Series) -> pl.Series:
    kind = column.dtype
    if kind == pl.Categorical():
        return column
    if isinstance(kind, pl.List | pl.Array) and not (
        kind.inner.is_nested() or kind.inner == pl.Binary
    ):
        return column.cast(pl.List(pl.String)).list.eval(pl.element().fill_null("x")).list.join(" ")
    if kind.is_nested() or kind == pl.Object:
        return pl.Series(column.name, [cell_text(each) for each in column.to_list()], pl.String)
    if kind == pl.Binary:
        distinct = column.drop_nulls().unique()
        texts = pl.Series(list(map(text_of_bytes, distinct)), dtype=pl.String)
        return column.replace_strict(distinct, texts, default=None, return_dtype=pl.String)
    if kind == pl.Duration:
        column = column.dt.total_milliseconds()
    return column.cast(pl.String)


def _open_parquet(file: File, options: ReadOptions) -> Iterator[Content]:
    try:
        table = pl.scan_parquet(file.raw)
        check_rows(rows := table.select(pl.len()).collect().item())
        names = table.collect_schema().names()
        check_shape(rows, len(names), len(file.raw) + 40 * rows)
        # Text is bulky until it is made categorical, so only one column is text at a time.
        columns = (table.select(pl.nth(at)).collect().to_series() for at in range(len(names)))
        compact = [
            each.cast(pl.Categorical) if each.dtype == pl.String else each for each in columns
        ]
        content = frame_content(pl.DataFrame(compact), Step.PARQUET())
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise damaged("Parquet") from None
    yield content


PARQUET = Container(lambda raw: raw.startswith(b"PAR1"), _open_parquet)

"""Excel and Parquet files, as grids."""

import io
import zipfile
from collections.abc import Iterator, Sequence

import polars as pl

from advisor.errors import DataError, UsageError, did_you_mean
from advisor.records.grid import Grid, check_width, headed
from advisor.records.json_rounds import cell_text
from advisor.records.schema import MAX_ROUNDS
from advisor.records.sources import check_size

_MAX_UNPACKED = 500_000_000
_MAX_CELLS = 50_000_000
_DAMAGED = "cannot be read as {}: it is damaged, cut short or protected. Export it again."


def is_excel(raw: bytes) -> bool:
    return raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_sheets(raw: bytes, chosen: Sequence[str], only: str | None) -> Iterator[tuple[str, Grid]]:
    import fastexcel

    try:
        if raw.startswith(b"PK"):
            with zipfile.ZipFile(io.BytesIO(raw)) as archive:
                unpacked = sum(member.file_size for member in archive.infolist())
            check_size(unpacked, _MAX_UNPACKED, "an unpacked workbook")
        book = fastexcel.read_excel(raw)
        if only is not None and only not in book.sheet_names:
            raise UsageError(f"--sheet: no sheet {only!r}. {did_you_mean(only, book.sheet_names)}")
        for name in book.sheet_names if only is None else [only]:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.width * sheet.height > _MAX_CELLS:
                raise DataError(f"sheet {name!r} is over the limit of {_MAX_CELLS:,} cells.")
            if sheet.width and (sheet.visible == "visible" or only):
                yield name, headed(_numbered(sheet.to_polars()), chosen)
    except (zipfile.BadZipFile, fastexcel.FastExcelError, NotImplementedError, UnicodeError):
        raise DataError(
            _DAMAGED.format("a workbook") + " If it is a zip archive, unpack it."
        ) from None


def read_parquet(raw: bytes) -> Grid:
    try:
        if pl.scan_parquet(raw).select(pl.len()).collect().item() > MAX_ROUNDS:
            raise DataError(f"over the limit of {MAX_ROUNDS:,} rows. Split it.")
        frame = pl.read_parquet(raw)
        while structs := [name for name, kind in frame.schema.items() if kind == pl.Struct]:
            frame = frame.unnest(structs, separator=" ")
        check_width(frame.width)
        columns = [_as_text(column) for column in frame]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise DataError(_DAMAGED.format("Parquet")) from None
    return Grid(frame.columns, _numbered(pl.DataFrame(columns)), ["Parquet; a line is a row."])


def _as_text(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List | pl.Array):
        if column.dtype.inner.is_nested():  # type: ignore[union-attr]
            return pl.Series(column.name, [cell_text(each) for each in column.to_list()], pl.String)
        return column.cast(pl.List(pl.String)).list.join(" ")
    return (
        column.dt.to_string()
        if column.dtype == pl.Duration
        else column.cast(pl.String, strict=False)
    )


def _numbered(frame: pl.DataFrame) -> pl.DataFrame:
    cells = [pl.nth(index).cast(pl.Categorical).alias(f"c{index}") for index in range(frame.width)]
    return frame.select(*cells, line=pl.int_range(1, pl.len() + 1, dtype=pl.Int32))

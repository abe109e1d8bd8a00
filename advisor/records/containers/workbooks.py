"""Excel and Parquet files, as grids."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator

import polars as pl

from advisor.errors import DataError, UsageError, did_you_mean
from advisor.records.containers.grid import Grid, check_shape, headed
from advisor.records.containers.json.cells import cell_text
from advisor.records.containers.sources import check_size
from advisor.records.options import ReadOptions
from advisor.records.schema import MAX_ROUNDS

_MAX_UNPACKED = 500_000_000
_MAX_SHEET_CELLS = 50_000_000
_DAMAGED = "cannot be read as {}: it is damaged, cut short or protected. Export it again."
_ZIP_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError)


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def is_parquet(raw: bytes) -> bool:
    return raw.startswith(b"PAR1")


def read_sheets(raw: bytes, options: ReadOptions) -> Iterator[tuple[str, Grid | None]]:
    """Each sheet by name. One that is empty, or hidden and not asked for, has no grid."""
    import fastexcel

    only = options.sheet
    try:
        if raw.startswith(b"PK"):
            _check_archive(raw)
        book = fastexcel.read_excel(raw)
        if only is not None and only not in book.sheet_names:
            raise UsageError(f"--sheet: no sheet {only!r}. {did_you_mean(only, book.sheet_names)}")
        for name in book.sheet_names if only is None else [only]:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if not sheet.width or not (sheet.visible == "visible" or only):
                yield name, None
                continue
            check_shape(sheet.height, sheet.width)
            yield name, headed(_numbered(sheet.to_polars()), options.headings, [])
    except (DataError, UsageError):
        raise
    except (*_ZIP_ERRORS, fastexcel.FastExcelError):
        fix = " If it is a zip archive, unpack it."
        raise DataError(_DAMAGED.format("a workbook") + fix) from None


def _check_archive(raw: bytes) -> None:
    """A small file can unpack to a huge one, and one far cell makes a sheet huge in memory."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        members = archive.infolist()
        check_size(sum(each.file_size for each in members), _MAX_UNPACKED, "an unpacked workbook")
        for member in members:
            with archive.open(member) as file:
                found = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', file.read(4096))
            if found and _column_number(found[1]) * int(found[2]) > _MAX_SHEET_CELLS:
                raise DataError(
                    f"a sheet reaches cell {(found[1] + found[2]).decode()}, over the limit of "
                    f"{_MAX_SHEET_CELLS:,} cells. Delete the far cells, or save it as CSV."
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))


def read_parquet(raw: bytes) -> Grid:
    try:
        if pl.scan_parquet(raw).select(pl.len()).collect().item() > MAX_ROUNDS:
            raise DataError(f"over the limit of {MAX_ROUNDS:,} rows. Split it.")
        frame = pl.read_parquet(raw)
        while structs := [name for name, kind in frame.schema.items() if kind == pl.Struct]:
            frame = frame.unnest(structs, separator=" ")
        check_shape(*frame.shape)
        columns = [_as_text(column) for column in frame]
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise DataError(_DAMAGED.format("Parquet")) from None
    if frame.is_empty():
        raise DataError("the file has no rows.")
    return Grid(frame.columns, _numbered(pl.DataFrame(columns)), ["Parquet; a line is a row."])


def _as_text(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List | pl.Array):
        if column.dtype.inner.is_nested():
            return pl.Series(column.name, [cell_text(each) for each in column.to_list()], pl.String)
        return column.cast(pl.List(pl.String)).list.eval(pl.element().fill_null("x")).list.join(" ")
    if column.dtype in (pl.Duration, pl.Binary):
        return pl.Series(column.name, [None] * len(column), pl.String)
    return column.cast(pl.String, strict=False)


def _numbered(frame: pl.DataFrame) -> pl.DataFrame:
    cells = [pl.nth(index).cast(pl.Categorical).alias(f"c{index}") for index in range(frame.width)]
    return frame.select(*cells, line=pl.int_range(1, pl.len() + 1, dtype=pl.Int32))

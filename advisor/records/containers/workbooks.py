"""Excel and OpenDocument workbooks."""

import zipfile
import zlib
from collections.abc import Iterator
from xml.etree.ElementTree import ParseError

import polars as pl

from advisor.errors import AdvisorError, UsageError, did_you_mean
from advisor.records.containers.content import Container, Content, File
from advisor.records.containers.grid import check_shape, headed, numbered_rows
from advisor.records.containers.sheet_xml import FailedCell, failed_cells, with_errors_as_text
from advisor.records.containers.sources import damaged
from advisor.records.options import ReadOptions
from advisor.settings import setting

_DAMAGE = (zipfile.BadZipFile, zlib.error, ParseError, EOFError, OSError, RuntimeError, ValueError)


def _open(file: File, options: ReadOptions) -> Iterator[Content]:
    """Each sheet. One that is empty, or hidden and not asked for, has no grid."""
    import fastexcel

    only = options.sheet
    try:
        is_archive = file.raw.startswith(b"PK")
        failed = failed_cells(file.raw) if is_archive else {}
        book = fastexcel.read_excel(with_errors_as_text(file.raw) if is_archive else file.raw)
        if only is not None and only not in book.sheet_names:
            hint = did_you_mean(only, book.sheet_names)
            raise UsageError(f"{setting('sheet')}: no sheet {only!r}. {hint}")
        for name in book.sheet_names if only is None else [only]:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if not sheet.width or not (sheet.visible == "visible" or only):
                yield Content(name=name)
                continue
            check_shape(sheet.height, sheet.width)
            texts = _with_failed(sheet.to_polars(), failed.get(name, []))
            yield Content(headed(numbered_rows(texts), options.headings, []), name=name)
    except AdvisorError:
        raise
    except (*_DAMAGE, KeyError, fastexcel.FastExcelError):
        raise damaged("a workbook", "If it is a zip archive, unpack it.") from None


def _with_failed(texts: pl.DataFrame, failed: list[FailedCell]) -> pl.DataFrame:
    """The library leaves a cell such as #N/A empty, where it would pass for a blank row."""
    if not failed:
        return texts
    height = max(texts.height, *(cell.row + 1 for cell in failed))
    width = max(texts.width, *(cell.column + 1 for cell in failed))
    check_shape(height, width)
    columns = [column.to_list() for column in texts] + [[] for _ in range(width - texts.width)]
    for column in columns:
        column += [None] * (height - len(column))
    for cell in failed:
        columns[cell.column][cell.row] = cell.text
    return pl.DataFrame(
        {str(at): pl.Series(each, dtype=pl.String) for at, each in enumerate(columns)}
    )


WORKBOOK = Container(lambda raw: raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")), _open)

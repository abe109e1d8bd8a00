"""Excel and OpenDocument workbooks.

fastexcel reads the cells, but it returns a failed formula such as #N/A as an empty cell, which
would pass for a blank row, and it cannot open a workbook that has a newer error such as #SPILL!.
Those cells are therefore rewritten as text before it sees them.
"""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import partial

import polars as pl

from advisor.errors import AdvisorError, DataError
from advisor.records.amounts import THREE_DECIMALS
from advisor.records.containers.grid import Content, numbered_rows, split_header
from advisor.records.limits import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, check_shape, check_size
from advisor.records.notes import damaged_file
from advisor.records.options import ReadOptions

_SHEET_PATH = re.compile(r"xl/worksheets/[^/]+\.xml")
_STATED_LAST_CELL = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
_FILLED_CELL = re.compile(
    rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]{1,3})(\d{1,9})")[^>]*(?<!/)>\s*<(?!/)'
)
_ERROR_TYPE = re.compile(rb'(<(?:\w+:)?c [^>]*?\bt=)"e"')
# A program may save a formula without calculating it. One that gave empty text has t="str".
_UNCALCULATED_CELL = re.compile(
    rb'<((?:\w+:)?)c (?=[^>]*?\b(r="\w+"))(?![^>]*\bt="str")[^>]*(?<!/)>'
    rb"\s*<\1f\b(?:[^>]*/>|[^>]*>[^<]*</\1f>)\s*(?:<\1v ?/>|<\1v></\1v>)?\s*</\1c>"
)
# OpenDocument gives a failed formula an empty value, which hides the text that it shows.
_EMPTY_ERROR_VALUE = re.compile(rb' office:string-value=""(?=[^>]*value-type="error")')


def is_workbook(raw: bytes) -> bool:
    return raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_workbook(raw: bytes, options: ReadOptions) -> Iterator[Content]:
    """Each sheet. One that is empty, or hidden and not asked for, has no grid."""
    import fastexcel

    try:
        book = fastexcel.read_excel(_with_errors_as_text(raw) if raw.startswith(b"PK") else raw)
        for name in options.sheets_among(book.sheet_names, "sheet"):
            load = partial(book.load_sheet, name, header_row=None, skip_rows=0)
            sheet = load(dtypes="string")
            if not sheet.width or not (sheet.visible == "visible" or options.sheet):
                yield Content(name=name)
                continue
            check_shape(sheet.height, sheet.width)
            texts, is_doubtful = sheet.to_polars(), pl.all().str.contains(THREE_DECIMALS)
            if texts.select(pl.any_horizontal(is_doubtful.any())).item():
                numbers = load(dtypes="boolean").to_polars()  # text cells come out as null
                spelt = texts.select(pl.all().str.replace(THREE_DECIMALS, "${0}0"))
                columns = zip(texts, numbers, spelt, strict=True)
                texts = pl.DataFrame([a.zip_with(flag.is_null(), b) for a, flag, b in columns])
            yield Content(split_header(numbered_rows(texts), options.headings, []), name=name)
    except AdvisorError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise damaged_file("a workbook") from None
    except (OSError, RuntimeError, ValueError, KeyError, fastexcel.FastExcelError) as error:
        raise DataError(
            f"cannot be read as a workbook ({str(error).partition(chr(10))[0]}). Save it as CSV, "
            "or without a password. If it is a zip archive, unpack it."
        ) from None


def _with_errors_as_text(raw: bytes) -> bytes:
    """The workbook with its failed formulas as text. Refuses one that would be huge in memory."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_size(unpacked, MAX_WORKBOOK_BYTES, "an unpacked workbook")
        rewritten = io.BytesIO()
        with zipfile.ZipFile(rewritten, "w") as copy:
            for name in archive.namelist():
                data = archive.read(name)
                if name == "content.xml":
                    data = _EMPTY_ERROR_VALUE.sub(b"", data)
                elif _SHEET_PATH.fullmatch(name):
                    _check_extent(data)
                    data = _sheet_with_errors_as_text(data)
                copy.writestr(name, data)
    return rewritten.getvalue()


def _sheet_with_errors_as_text(xml: bytes) -> bytes:
    # The substring tests spare an ordinary sheet two slow searches.
    if b"f>" in xml:
        xml = _UNCALCULATED_CELL.sub(rb'<\1c \2 t="str"><\1v>#FORMULA!</\1v></\1c>', xml)
    return _ERROR_TYPE.sub(rb'\1"str"', xml) if b't="e"' in xml else xml


def _check_extent(xml: bytes) -> None:
    """fastexcel allocates every cell up to the last one, so a single far cell exhausts memory."""
    stated = _STATED_LAST_CELL.search(xml[:4096])
    if stated and _column_number(stated[1]) * int(stated[2]) <= MAX_SHEET_CELLS:
        return
    # The stated extent also counts cells that are formatted but empty, and those are harmless.
    columns, last_row = {b"A"}, 0
    for cell in _FILLED_CELL.finditer(xml):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    last_column = max(columns, key=_column_number)
    if _column_number(last_column) * last_row > MAX_SHEET_CELLS:
        raise DataError(
            f"a sheet reaches cell {last_column.decode()}{last_row}, over the limit of "
            f"{MAX_SHEET_CELLS:,} cells. Delete the far cells, or save it as CSV."
        )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))

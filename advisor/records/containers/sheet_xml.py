"""What only a workbook's own XML tells: how far its cells reach, and which formulas failed."""

import io
import re
import zipfile
from posixpath import join, normpath
from typing import NamedTuple
from xml.etree.ElementTree import fromstring

from advisor.errors import DataError
from advisor.records.containers.sources import check_size

_MAX_UNPACKED = 500_000_000
_MAX_SHEET_CELLS = 50_000_000

_PLACE = rb'<(?:\w+:)?c (?=[^>]*?\br="([A-Z]{1,3})(\d{1,9})")'
_FILLED = re.compile(_PLACE + rb"[^>]*(?<!/)>\s*<(?!/)")
_FORMULA = rb"\s*<(?:\w+:)?f\b(?:[^>]*/>|[^>]*>[^<]*</(?:\w+:)?f>)"
_ERROR = re.compile(_PLACE + rb'[^>]*\bt="e"[^>]*(?<!/)>(?:%s)?\s*<(?:\w+:)?v>([^<]+)' % _FORMULA)
# A program may save a formula without ever working it out. One that gives empty text has t="str".
_UNWORKED = re.compile(
    _PLACE + rb'(?![^>]*\bt="str")[^>]*(?<!/)>%s\s*(?:<v ?/>|<v></v>)?\s*</(?:\w+:)?c>()' % _FORMULA
)
_HIDING = re.compile(rb' office:string-value=""(?=[^>]*value-type="error")')
_STATED_END = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')


class FailedCell(NamedTuple):
    row: int  # from 0
    column: int  # from 0 at the first that holds anything, as the library counts
    text: str


def failed_cells(raw: bytes) -> dict[str, list[FailedCell]]:
    """By sheet. Also refuses a workbook that would be huge in memory."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        check_size(unpacked, _MAX_UNPACKED, "an unpacked workbook")
        failed = {}
        for name, path in _sheet_paths(archive).items():
            xml = archive.read(path)
            _check_reach(xml)
            failed[name] = _failed_in(xml)
        return failed


def with_errors_as_text(raw: bytes) -> bytes:
    """OpenDocument gives a failed formula an empty value, which hides the text that it shows."""
    with zipfile.ZipFile(io.BytesIO(raw)) as archive:
        xml = archive.read("content.xml") if "content.xml" in archive.namelist() else b""
        if b'value-type="error"' not in xml:
            return raw
        mended = io.BytesIO()
        with zipfile.ZipFile(mended, "w") as copy:
            for name in archive.namelist():
                is_cells = name == "content.xml"
                copy.writestr(name, _HIDING.sub(b"", xml) if is_cells else archive.read(name))
    return mended.getvalue()


def _sheet_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    if "xl/workbook.xml" not in archive.namelist():
        return {}
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): normpath(join("/xl", link.get("Target", "")))[1:] for link in links}
    return {
        sheet.get("name", ""): targets[link]
        for sheet in fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, link in sheet.attrib.items()
        if key.endswith("}id") and targets.get(link) in archive.namelist()
    }


def _check_reach(xml: bytes) -> None:
    """One far cell makes a sheet huge. Its stated size also counts empty, formatted cells."""
    stated = _STATED_END.search(xml[:4096])
    if stated and _column_number(stated[1]) * int(stated[2]) <= _MAX_SHEET_CELLS:
        return
    columns, last_row = {b"A"}, 0
    for cell in _FILLED.finditer(xml):
        columns.add(cell[1])
        last_row = max(last_row, int(cell[2]))
    last_column = max(columns, key=_column_number)
    if _column_number(last_column) * last_row > _MAX_SHEET_CELLS:
        raise DataError(
            f"a sheet reaches cell {last_column.decode()}{last_row}, over the limit of "
            f"{_MAX_SHEET_CELLS:,} cells. Delete the far cells, or save it as CSV."
        )


def _failed_in(xml: bytes) -> list[FailedCell]:
    found = _ERROR.findall(xml) if b't="e"' in xml else []
    found += _UNWORKED.findall(xml) if b"f>" in xml else []
    if not found:
        return []
    first = min(map(_column_number, {cell[1] for cell in _FILLED.finditer(xml)}))
    return [
        FailedCell(int(row) - 1, _column_number(column) - first, text.decode() or "#FORMULA!")
        for column, row, text in found
    ]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("@")) * 26**place for place, letter in enumerate(letters[::-1]))

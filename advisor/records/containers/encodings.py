"""Text in any encoding, as UTF-8."""

import codecs
import re

from advisor.errors import DataError
from advisor.records.doubts import Doubt, Offer

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_STRAY = b"\x00\x1a\x1f"
_OLDER = {
    "cp1252": "Western",
    "gbk": "simplified Chinese",
    "big5": "traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
}


def as_utf8(raw: bytes, encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 with plain line ends, and the encoding it was in."""
    marked = next((name for bom, name in _BOMS if raw.startswith(bom)), None)
    encoding = marked or encoding or _unmarked_utf16(raw[:4096]) or "utf-8"
    if encoding != "utf-8" or not raw.isascii():
        try:
            raw = raw.decode(encoding).encode().replace(codecs.BOM_UTF8, b"")
        except UnicodeError as error:
            _refuse_binary(raw if "utf-16" not in encoding else b"")
            at = getattr(error, "start", 0)
            line = raw.count(b"\n", 0, at) + 1
            if marked or (at >= len(raw) - 3 and "end of data" in str(error)):
                raise DataError(
                    f"line {line} is cut short or damaged. Export the file again."
                ) from None
            raise Doubt(
                f"line {line} is not {encoding} text.",
                [
                    Offer("encoding", name, f"if it is {what}")
                    for name, what in _OLDER.items()
                    if _is_in(raw, name)
                ],
                otherwise="Save it as UTF-8.",
            ) from None
    _refuse_binary(raw)
    if b"\r" in raw:
        raw = raw.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if any(byte in raw for byte in _STRAY):
        raw = raw.translate(None, _STRAY)
    return raw, encoding


def _is_in(raw: bytes, encoding: str) -> bool:
    try:
        raw.decode(encoding)
    except UnicodeError:
        return False
    return True


def _unmarked_utf16(start: bytes) -> str | None:
    even, odd = start[::2].count(0), start[1::2].count(0)
    if max(even, odd) > len(start) / 5 and min(even, odd) < len(start) / 50:
        return "utf-16-be" if even > odd else "utf-16-le"
    return None


def _refuse_binary(raw: bytes) -> None:
    start = raw[:8192]
    if start.startswith((b"\x1f\x8b", b"BZh9", b"\xfd7zXZ", b"7z\xbc\xaf", b"\x28\xb5\x2f\xfd")):
        raise DataError("this file is compressed. Unpack it first.")
    controls = len(re.findall(rb"[\x00-\x08\x0e-\x19\x1c-\x1f]", start))
    if controls > 2 + len(start) / 25 or start.startswith((b"%PDF", b"\x89PNG", b"\xff\xd8\xff")):
        raise DataError(
            "this is a binary file, not shoes. Give CSV, JSON, Excel, Parquet or SQLite."
        )

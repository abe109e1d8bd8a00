"""Amounts of money as people write them: `$1,250.50`, `1.250,50 €`, `(20)`, `2k`."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from advisor.records.words.spellings import plain

DECIMAL_MARKS = {"point": ".", "comma": ","}

_PLAIN = re.compile(r"(-?[0-9]{1,15})(?:\.([0-9]{1,2}))?")
_CURRENCY = re.compile(
    r"(?:hk|us|au?|ca?|nt|nz|sg?|mop|r)?¤|usdt?|eur(?:os?)?|gbp|hkd|mop|cny|rmb|jpy|krw|sgd|aud|cad"
    r"|chf|php|myr|thb|vnd|idr|inr|twd|brl|rm|rp\.?|rs\.?|kr\.?|zł|dollars?|units?|chips?|u$|[元円원]"
)
_NUMBER = re.compile(r"([-+]?)([0-9.,]{1,40})(e[-+]?[0-9]{1,2})?([k万萬]?)(-?)")
_SCALES = {"": 1, "k": 1000, "万": 10_000, "萬": 10_000}
# One mark before three digits: 1.250 is a thousand times more in Germany than in Britain.
_EITHER_WAY = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_MOST = 10**17


def read_amount(text: str, decimal_mark: str = ".") -> int | None:
    """In hundredths. `decimal_mark` counts only where the text itself leaves it open."""
    if simple := _PLAIN.fullmatch(text):
        return int(simple[1] + (simple[2] or "").ljust(2, "0"))
    if not (found := _parts(text)):
        return None
    sign, digits, exponent, scale, sign_behind = found.groups("")
    mark = _own_decimal_mark(digits) or decimal_mark
    whole, _, fraction = digits.partition(mark)
    grouping = re.escape("," if mark == "." else ".")
    is_grouped = re.fullmatch(
        f"[0-9]*|[0-9]{{1,3}}(?:{grouping}[0-9]{{2,3}})*{grouping}[0-9]{{3}}", whole
    )
    if not is_grouped or not re.fullmatch("[0-9]*", fraction) or not whole + fraction:
        return None
    number = Decimal(f"{re.sub('[.,]', '', whole) or 0}.{fraction or 0}{exponent}") * _SCALES[scale]
    hundredths = int((number * 100).to_integral_value(ROUND_HALF_UP))
    if hundredths >= _MOST:
        return None
    return -hundredths if "-" in (sign, sign_behind) else hundredths


def decimal_marks(texts: Iterable[str]) -> tuple[set[str], list[str]]:
    """The decimal marks that these amounts show, and the amounts that could be read either way."""
    shown, open_ones = set(), []
    for text in texts:
        if ("." in text or "," in text) and (found := _parts(text)):
            if mark := _own_decimal_mark(found[2]):
                shown.add(mark)
            else:
                open_ones.append(text)
    return shown, open_ones


def _parts(text: str) -> re.Match[str] | None:
    word = "".join("¤" if unicodedata.category(c) == "Sc" else c for c in plain(text[:60]))
    word = _CURRENCY.sub("", word.replace("−", "-").replace("–", "-").lstrip("'"))
    # A space or an apostrophe inside a number may only part its thousands.
    word = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))|(?<!\d)\s+|\s+(?!\d)|[.,]-$", "", word)
    return _NUMBER.fullmatch(re.sub(r"^\((.*)\)$", r"-\1", word))


def _own_decimal_mark(digits: str) -> str | None:
    marks = re.findall("[.,]", digits)
    if not marks or _EITHER_WAY.fullmatch(digits):
        return None
    if marks.count(marks[-1]) > 1:  # only thousands are marked twice
        return "," if marks[-1] == "." else "."
    return str(marks[-1])

"""How people write amounts of money, such as $1,250.50, 1.250,50 €, (20) and 2k."""

import re
from collections.abc import Iterable
from decimal import ROUND_HALF_UP, Decimal

from advisor.records.vocabulary import plain

DECIMAL_MARKS = {"point": ".", "comma": ","}

_SIMPLE_AMOUNT = re.compile(r"(-?[0-9]{1,15})(?:\.([0-9]{1,2}))?")
CURRENCY_SIGN = "[$¢-¥֏؋৳฿៛₠-⃀﷼]"
# ISO 4217 without ALL, BOB and TOP, which are common words; then coins, and names of currencies.
_CURRENCIES = """
aed afn amd ang aoa ars aud awg azn bam bbd bdt bgn bhd bif bmd bnd brl bsd btn bwp byn bzd
cad cdf chf clp cnh cny cop crc cup cve czk djf dkk dop dzd egp ern etb eur fjd fkp gbp gel
ghs gip gmd gnf gtq gyd hkd hnl htg huf idr ils inr iqd irr isk jmd jod jpy kes kgs khr kmf
kpw krw kwd kyd kzt lak lbp lkr lrd lsl lyd mad mdl mga mkd mmk mnt mop mru mur mvr mwk mxn
myr mzn nad ngn nio nok npr nzd omr pab pen pgk php pkr pln pyg qar ron rsd rub rwf sar sbd
scr sdg sek sgd shp sle sos srd ssp stn syp szl thb tjs tmt tnd try ttd twd tzs uah ugx usd
uyu uzs ves vnd vuv wst xaf xcd xof xpf yer zar zmw btc eth ltc doge sol trx xrp usdt usdc
rmb ntd rm rp rs kr zł euro dollar pound franc peso rupee rupiah ruble ringgit naira rand
lira reais dong yuan yen baht unit chip 元 円 원 港币 港幣 港元 美元 人民币 руб บาท
"""
CURRENCY_WORD = rf"(?:(?:{'|'.join(sorted(_CURRENCIES.split(), key=len, reverse=True))})s?)"
DOLLAR_COUNTRY = "(?:hk|us|au?|ca?|nt|nz|sg?|mop|r)"  # as in HK$
_CURRENCY = re.compile(rf"{DOLLAR_COUNTRY}?{CURRENCY_SIGN}|(?:r[ps]|kr)\.|{CURRENCY_WORD}|u$")
_NUMBER = re.compile(r"([-+]?)([0-9.,]{1,40})(e[-+]?[0-9]{1,2})?([k万萬]?)(-?)")
_SCALES = {"": 1, "k": 1000, "万": 10_000, "萬": 10_000}
# One mark before three digits: 1.250 is a thousand times more in Germany than in Britain.
_AMBIGUOUS_AMOUNT = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
# A typed number that prints so gets a fourth decimal, and then cannot be taken for thousands.
THREE_DECIMALS = r"^-?[1-9][0-9]{0,2}\.[0-9]{3}$"
_MAX_HUNDREDTHS = 10**17


def number_text(printed: str) -> str:
    """The text for a number that its container stores as a number."""
    return f"{printed}0" if re.match(THREE_DECIMALS, printed) else printed


def read_amount(text: str, decimal_mark: str = ".") -> int | None:
    """An amount in hundredths. `decimal_mark` is used only if the text is ambiguous."""
    if simple := _SIMPLE_AMOUNT.fullmatch(text):
        return int(simple[1] + (simple[2] or "").ljust(2, "0"))
    if not (found := _split_amount(text)):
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
    if hundredths >= _MAX_HUNDREDTHS:
        return None
    return -hundredths if "-" in (sign, sign_behind) else hundredths


def decimal_marks(texts: Iterable[str]) -> tuple[set[str], list[str]]:
    """The decimal marks that these amounts show, and the amounts that could be read either way."""
    shown, ambiguous_amounts = set(), []
    for text in texts:
        if ("." in text or "," in text) and (found := _split_amount(text)):
            if mark := _own_decimal_mark(found[2]):
                shown.add(mark)
            else:
                ambiguous_amounts.append(text)
    return shown, ambiguous_amounts


def _split_amount(text: str) -> re.Match[str] | None:
    word = _CURRENCY.sub("", plain(text[:60]).replace("−", "-").replace("–", "-").lstrip("'"))
    # Inside a number, a space or an apostrophe is allowed only as a thousands separator.
    word = re.sub(r"(?<=\d)[\s'’](?=\d{3}(?!\d))|(?<!\d)\s+|\s+(?!\d)|[.,]-$", "", word)
    return _NUMBER.fullmatch(re.sub(r"^\((.*)\)$", r"-\1", word))


def _own_decimal_mark(digits: str) -> str | None:
    marks = re.findall("[.,]", digits)
    if not marks or _AMBIGUOUS_AMOUNT.fullmatch(digits):
        return None
    if marks.count(marks[-1]) > 1:  # a repeated mark can only separate thousands
        return "," if marks[-1] == "." else "."
    return str(marks[-1])

"""Exact numbers from text. Money is a whole number of hundredths."""

from decimal import Decimal, InvalidOperation
from fractions import Fraction

from advisor.errors import UsageError
from advisor.text import quoted

# These limits keep every product of a stake and a rate inside 64 bits.
MAX_STAKE = 10**9
MAX_BANKROLL = 10**12
MAX_PAYOUT = 100_000
_MAX_NUMERATOR = 10**7


def exact_number(given: object) -> Fraction:
    """The number as it was typed: 0.1 is one tenth."""
    if isinstance(given, Fraction):
        return given
    try:
        number = Decimal(str(given).strip())
    except InvalidOperation:
        number = Decimal("NaN")
    if not number.is_finite():
        raise UsageError(f"{quoted(str(given))} is not a number. Write it like 1000 or 2.5.")
    if number and abs(number.adjusted()) > 30:
        raise UsageError(f"{quoted(str(given))} is out of range. Use an everyday number.")
    return Fraction(number)


def parse_money(given: object, *, most: int = MAX_STAKE, allow_zero: bool = False) -> int:
    """Parse an amount into hundredths."""
    hundredths = exact_number(given) * 100
    if not (0 if allow_zero else 1) <= hundredths <= most * 100:
        least = "0" if allow_zero else "0.01"
        raise UsageError(f"{given} is out of range. Use an amount from {least} to {most:,}.")
    if hundredths.denominator != 1:
        raise UsageError(f"{given} is finer than a hundredth. Use at most two decimals.")
    return int(hundredths)


def parse_bankroll(given: object) -> int:
    """An amount that may be larger than any stake, in hundredths."""
    return parse_money(given, most=MAX_BANKROLL)


def parse_percent(given: object) -> Fraction:
    """Parse a percentage into a fraction of one."""
    percent = exact_number(str(given).removesuffix("%"))
    if not 0 <= percent <= 100 or (percent * 10_000).denominator != 1:
        raise UsageError(f"{given} is not a percentage from 0 to 100 with at most four decimals.")
    return percent / 100


def parse_ratio(given: object) -> Fraction:
    """A payout "to 1" or a share, written `9`, `2.5` or `3:2`."""
    top, colon, bottom = str(given).replace("/", ":").replace(" to ", ":").partition(":")
    divisor = exact_number(bottom) if colon else 1
    ratio = exact_number(top) / divisor if divisor > 0 else Fraction(-1)
    if not 0 < ratio <= MAX_PAYOUT:
        raise UsageError(f"{given} is out of range. Use a number above 0, up to {MAX_PAYOUT:,}.")
    if max(ratio.numerator, ratio.denominator) > _MAX_NUMERATOR:
        raise UsageError(f"{given} has too many digits. Use at most seven, or a ratio like 1:3.")
    return ratio


def format_percent(rate: Fraction) -> str:
    """A rate as `parse_percent` reads it, as in `2.5%`."""
    return f"{float(rate * 100):g}%"


def format_money(hundredths: float, *, signed: bool = False) -> str:
    """Format hundredths as in `1,234.50`."""
    return f"{Decimal(round(hundredths)).scaleb(-2):{'+' if signed and hundredths else ''},.2f}"


def format_amount(hundredths: int) -> str:
    """Like `format_money`, but without a trailing `.00`: for limits and chips."""
    return format_money(hundredths).removesuffix(".00")

"""Figures as text, the same in every report."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from advisor.results import Estimate

Format = Callable[[Any], str]

NOTHING = "–"
INTERVALS = "Brackets hold 95% intervals."
# Rarer chances are not put in words, since errors in the record are then more likely.
RAREST_IN_WORDS = 1e-6


def formatted(spec: str) -> Format:
    return lambda value: (
        NOTHING if value is None else format(value + 0, spec if value else spec.lstrip("+"))
    )


money, signed_money, whole = formatted(",.2f"), formatted("+,.2f"), formatted(",.0f")
share, signed_share = formatted(".2%"), formatted("+.2%")
units, plain = formatted("+,.4f"), formatted(",.2f")


def amount(value: float | None) -> str:
    """Money, without the hundredths if it is whole."""
    return money(value).removesuffix(".00")


def rough_share(share: float) -> str:
    """A whole percentage, unless that would make a rare thing look impossible."""
    return f"{share:.0%}" if 0.01 <= share <= 0.99 or share in (0, 1) else f"{share:.2%}"


def two_digits(number: float) -> str:
    """Two significant digits, never with an exponent."""
    return format(Decimal(f"{number:.2g}"), "f")


def with_interval(value: Any, interval: Sequence[Any] | None, form: Format) -> str:
    if value is None or not interval:
        return form(value)
    return f"{form(value)} ({form(interval[0])} to {form(interval[1])})"


def with_its_interval(figure: float | None, form: Format) -> str:
    return with_interval(figure, figure.interval if isinstance(figure, Estimate) else None, form)


def one_in(chance: float, noun: str) -> str:
    """As in "about 1 record in 4,100": two digits, rounded towards the commoner."""
    if chance < RAREST_IN_WORDS:
        return f"fewer than 1 {noun} in a million"
    odds = round(1 / chance)
    return f"about 1 {noun} in {odds - odds % 10 ** max(len(str(odds)) - 2, 0):,}"


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]

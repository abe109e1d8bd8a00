"""Figures as words and table rows. The terminal and the page both use these, so they agree."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from advisor.results import Estimate

Format = Callable[[Any], str]

NOTHING = "–"


class Rows(NamedTuple):
    """A table of text. The first cell of a row is its label; `hints` explains labels."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    hints: Mapping[str, str] | None = None


def formatted(spec: str) -> Format:
    return lambda value: (
        NOTHING if value is None else format(value + 0, spec if value else spec.lstrip("+"))
    )


money, signed_money, whole = formatted(",.2f"), formatted("+,.2f"), formatted(",.0f")
share, signed_share = formatted(".2%"), formatted("+.2%")
units, plain = formatted("+,.4f"), formatted(",.2f")


def with_interval(value: Any, interval: Sequence[Any] | None, form: Format) -> str:
    if value is None or not interval:
        return form(value)
    return f"{form(value)} ({form(interval[0])} to {form(interval[1])})"


def with_its_interval(figure: float | None, form: Format) -> str:
    return with_interval(figure, figure.interval if isinstance(figure, Estimate) else None, form)

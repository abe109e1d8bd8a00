"""Parameters that several strategies share, and readers of their text."""

import re
from collections.abc import Callable

from advisor.errors import UsageError
from advisor.game.money import exact_number
from advisor.strategy.protocol import Parameter
from advisor.text import quoted


def whole_up_to(most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        number = exact_number(text)
        if number.denominator != 1 or not 1 <= number <= most:
            raise UsageError(f"use a whole number from 1 to {most:,}, not {quoted(text)}.")
        return int(number)

    return read


def parse_units(text: str) -> tuple[int, ...]:
    """A list such as `1-2-4`."""
    return tuple(map(whole_up_to(10**6), re.split(r"[\s,;/-]+", text)))


def bet_parameter(default: str | None) -> Parameter:
    meaning = (
        "a bet's id; follow or chop; before-last, big-eye-boy, small-road or cockroach-pig, "
        "each also with against- in front. positive-ev and kelly default to all bets"
    )
    return Parameter("bet", meaning, str.lower, default)


SIZE = Parameter(
    "size",
    "how much: kelly, a progression, a ladder such as 1-2-4, a system, or a .py file",
    str.lower,
    "flat",
)
MAIN = Parameter(
    "main", "a main bet to add where the table demands one, as in main=banker", str.lower
)

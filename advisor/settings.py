"""Settings as their giver spells them: `--trip-shoes 1` at a prompt, `trip_shoes=1` in Python."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any, TypeVar

from advisor.errors import UnknownKeywordError, UsageError, did_you_mean
from advisor.text import quoted

T = TypeVar("T")

# Amounts and rates may be given as text, which is read exactly.
Number = int | float | str

MAX_SHOES = 1_000_000_000
MAX_SEED = 2**63 - 1
ROUNDS_PER_HOUR = 80  # the usual pace of a mini-baccarat table

_in_a_command = False


@contextmanager
def spelt_as_options() -> Iterator[None]:
    """While a command runs, messages name its options in place of keywords."""
    global _in_a_command
    before, _in_a_command = _in_a_command, True
    try:
        yield
    finally:
        _in_a_command = before


def in_a_command() -> bool:
    return _in_a_command


def setting(name: str, value: object = None, *, keyword: str | None = None) -> str:
    """A setting, with an example value if given, for use in an error.

    `keyword` is for a Python name that is not the option's. Sentences inside a result do not come
    through here: they always name the option, so that `to_json()` equals `--json`.
    """
    if not _in_a_command:
        spelt = keyword or name
        return spelt if value is None else f"{spelt}={value!r}".replace("'", '"')
    if isinstance(value, Mapping):
        value = ",".join(f"{key}={each}" for key, each in value.items())
    option = f"--{name.replace('_', '-')}"
    return option if value is None or value is True else f"{option} {value}"


def parsed(name: str, parse: Callable[[Any], T], given: object) -> T:
    """Parse a setting's value. An error names the setting."""
    try:
        return parse(given)
    except UsageError as error:
        raise UsageError(f"{setting(name)}: {error}") from None


def whole_number(name: str, given: object, least: int, most: int) -> int:
    if isinstance(given, str) and given.isdecimal() and len(given) < 20:
        given = int(given)
    if (
        isinstance(given, bool)
        or not isinstance(given, Integral)
        or not least <= int(given) <= most
    ):
        raise UsageError(
            f"{setting(name)}: use a whole number from {least:,} to {most:,}, "
            f"not {quoted(str(given))}."
        )
    return int(given)


def one_of(name: str, given: object, choices: Sequence[str]) -> str:
    if given not in choices:
        hint = did_you_mean(str(given), choices)
        raise UsageError(f"{setting(name)}: {quoted(str(given))} is not one of its choices. {hint}")
    return str(given)


def seed_or_new(seed: object) -> int:
    from secrets import randbelow

    return randbelow(10**9) if seed is None else whole_number("seed", seed, 0, MAX_SEED)


def refuse_unknown(given: Mapping[str, object], *groups: type, also: Sequence[str] = ()) -> None:
    """Refuse keywords that are in none of these TypedDicts. `also` widens the hint."""
    known = [key for group in groups for key in group.__annotations__]
    for key in given:
        if key not in known:
            hint = did_you_mean(key, [*also, *known])
            raise UnknownKeywordError(f"There is no keyword {quoted(key)} here. {hint}")


def picked(given: Mapping[str, object], group: type) -> Any:
    """Those keywords that belong to this TypedDict and were given a value."""
    return {k: v for k, v in given.items() if k in group.__annotations__ and v is not None}

"""From tags, triggers and ramps as people write them to a `Count`."""

import re
from collections.abc import Iterable, Sequence
from itertools import pairwise

from advisor.errors import UsageError, did_you_mean
from advisor.game.money import exact_number
from advisor.text import quoted
from strategies.counts import COUNT_KINDS, Count, CountKind

LARGEST_TAG = 1000
LONGEST_RAMP = 100

_SEPARATORS = r"[\s,;/]+"


def parse_number(given: object) -> float:
    """A number that may be written with a typographic minus, as published counts often are."""
    return float(exact_number(str(given).replace("−", "-").replace("–", "-")))


def _numbers(given: object, separators: str) -> tuple[float, ...]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return tuple(map(parse_number, given))
    return tuple(map(parse_number, re.split(separators, str(given).strip(" \t\n[](),"))))


def parse_tags(given: object) -> tuple[float, ...]:
    """Ten or thirteen tags, as text or as a list."""
    tags = _numbers(given, _SEPARATORS)
    if len(tags) not in (10, 13):
        raise UsageError(f"give ten tags, ace to ten, or thirteen, ace to king; not {len(tags)}.")
    if not 0 < max(map(abs, tags)) <= LARGEST_TAG:
        raise UsageError(f"tags run from -{LARGEST_TAG} to {LARGEST_TAG}, and cannot all be 0.")
    return tags


def parse_ramp(given: object) -> tuple[float, ...]:
    """Rising counts, as in `4-6-8` or a list. A dash after a digit separates: `-4--2-0`."""
    ramp = _numbers(given, rf"(?<=\d)[-–]|{_SEPARATORS}")
    if not 1 <= len(ramp) <= LONGEST_RAMP:
        raise UsageError(f"give 1 to {LONGEST_RAMP} counts, as in 4-6-8.")
    if any(higher <= lower for lower, higher in pairwise(ramp)):
        raise UsageError("each count must be above the one before it, as in 4-6-8.")
    return ramp


def parse_count_kind(given: object) -> CountKind:
    word = str(given).strip().lower()
    for kind in COUNT_KINDS:
        if word == kind:
            return kind
    raise UsageError(f"{quoted(word)} is no kind of count. {did_you_mean(word, COUNT_KINDS)}")


def make_count(
    tags: Sequence[float],
    trigger: float | None = None,
    kind: CountKind | None = None,
    ramp: Sequence[float] | None = None,
) -> Count:
    """A count from parsed settings. It is a true count unless `kind` says otherwise.

    The first unit is bet at the trigger, or else at the ramp's first count. Each count of the
    ramp above that adds one: `ramp=4-6-8` and `trigger=4,ramp=6-8` are the same.
    """
    if trigger is None and not ramp:
        raise UsageError("give a trigger, the count to bet at, or a ramp of such counts.")
    steps = sorted({*(ramp or ()), *([] if trigger is None else [trigger])})
    if trigger is not None and steps[0] < trigger:
        raise UsageError(
            f"the ramp starts at {steps[0]:g}, below the trigger of {trigger:g}. "
            "Leave the trigger out, or start the ramp at it or above."
        )
    return Count(tuple(tags), steps[0], kind or "true", tuple(steps[1:]))

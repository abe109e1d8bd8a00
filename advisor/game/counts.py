"""Card counts: their definition and text form, the published tags, and the 6-and-7 rule.

A *tag* is what seeing a card adds to the *running count*, which starts each shoe at 0. Tags run
from the ace: ten of them end with one for all ten-value cards, and thirteen with T, J, Q and K.
The *true count* is the running count for each 52 unseen cards.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, Protocol

import numpy as np
from numpy.typing import ArrayLike

from advisor.arrays import Mask
from advisor.errors import UsageError, did_you_mean
from advisor.game.money import exact_number
from advisor.text import quoted

CountKind = Literal["true", "running"]
COUNT_KINDS: tuple[CountKind, ...] = ("true", "running")

LARGEST_TAG = 1000
LONGEST_RAMP = 100

_SEPARATORS = r"[\s,;/]+"
_CARDS_A_VALUE = np.array([16] + [4] * 9)  # in one deck, by point value


class Unseen(Protocol):
    """The unseen cards of one shoe state, or of many with a row each: a `Shoe` or `States`."""

    @property
    def decks(self) -> int: ...

    @property
    def values(self) -> ArrayLike:
        """By point value, 0 to 9, along the last axis."""

    @property
    def ranks(self) -> ArrayLike:
        """By rank, ace to king, along the last axis. A card entered as 0 lowers none of them."""


@dataclass(frozen=True)
class Count:
    """Tags, and the counts at which to bet. Methods give a number for each state of `unseen`."""

    tags: tuple[float, ...]
    trigger: float  # one unit is bet at this count or above
    kind: CountKind = "true"  # which count the trigger and the ramp are compared with
    ramp: tuple[float, ...] = ()  # rising counts above the trigger; each adds one more unit

    @property
    def steps(self) -> tuple[float, ...]:
        """The counts from which one, two, three… units are bet."""
        return (self.trigger, *self.ramp)

    def running(self, unseen: Unseen) -> Any:
        return running_count(unseen.values, unseen.decks, self.tags, unseen.ranks)

    def value(self, unseen: Unseen) -> Any:
        """The count of this kind."""
        of_kind = true_count if self.kind == "true" else running_count
        return of_kind(unseen.values, unseen.decks, self.tags, unseen.ranks)

    def units(self, unseen: Unseen) -> Any:
        """How many units to bet: 0 below the trigger."""
        return self.units_at(self.value(unseen))

    def units_at(self, value: ArrayLike) -> Any:
        return np.searchsorted(self.steps, value, side="right")


# As published by Eliot Jacobson, for eight decks.
PUBLISHED = {
    "dragon7": Count((0, 0, 0, -1, -1, -1, -1, 2, 2, 0), 4),
    "panda8": Count((1, 1, -2, -2, -2, -1, -1, -2, 4, 1), 11),
    "tie_7": Count((1, 0, 0, 0, 0, 0, -8, 2, 1, 1), 4),
}


def tags_by_rank(tags: Sequence[float]) -> tuple[float, ...]:
    """Thirteen tags, ace to king, from ten or thirteen."""
    return (*tags, *[tags[-1]] * (13 - len(tags)))


def is_balanced(tags: Sequence[float]) -> bool:
    """Whether the running count is back at 0 after a whole deck."""
    return round(sum(tags_by_rank(tags)), 9) == 0


def running_count(
    unseen: ArrayLike, decks: int, tags: Sequence[float], ranks: ArrayLike | None = None
) -> Any:
    """The sum of the tags of the cards seen. `unseen` is by point value; 13 tags need `ranks`.

    A ten-value card whose rank is not known (one entered as 0) adds the average of the tags of
    T, J, Q and K, which is what such a card adds on average. Its rank is not guessed.
    """
    # Rounding only removes the float error of tags like 0.1, so that a count at the trigger fires.
    return np.round(_sum_of_tags(unseen, decks, tags, ranks), 9)


def true_count(
    unseen: ArrayLike, decks: int, tags: Sequence[float], ranks: ArrayLike | None = None
) -> Any:
    """Running count × 52 / unseen cards, not rounded to a whole number."""
    cards_left = np.maximum(np.einsum("...v->...", np.asarray(unseen)), 1)
    return np.round(_sum_of_tags(unseen, decks, tags, ranks) * 52 / cards_left, 9)


def _sum_of_tags(
    unseen: ArrayLike, decks: int, tags: Sequence[float], ranks: ArrayLike | None
) -> Any:
    if len(tags) not in (10, 13):
        raise ValueError(f"give 10 tags (ace to ten) or 13 (ace to king), not {len(tags)}")
    of_tens = np.asarray(tags[9:], np.float64)
    by_value = np.array([of_tens.mean(), *tags[:9]])
    total = decks * (_CARDS_A_VALUE @ by_value) - np.asarray(unseen, np.float64) @ by_value
    if len(tags) == 10:
        return total
    if ranks is None:
        raise ValueError("13 tags need the unseen cards by rank")
    # Every ten-value card has been given the average. Those of known rank now get their own tag.
    tens_seen = 4 * decks - np.asarray(ranks)[..., 9:].astype(np.float64)
    return total + tens_seen @ (of_tens - of_tens.mean())


def six_seven_fires(unseen: ArrayLike) -> Mask:
    """Whether unseen 6s and 7s average at least twice the average of the other eleven ranks.

    `unseen` is by point value, 0 to 9, along its last axis.
    """
    left = np.asarray(unseen, np.int64)
    sixes_and_sevens = left[..., 6] + left[..., 7]
    return np.asarray(11 * sixes_and_sevens >= 4 * (left.sum(axis=-1) - sixes_and_sevens))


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

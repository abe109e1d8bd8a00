"""The interface that each family of bets in `advisor.pricing.families` implements.

A pay table is a tuple of conditions. The first that is met decides; one past the last is a loss.
Two rounds are the same *case* when each of some pay tables decides them on the same line.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any, ClassVar, Literal, Self, cast

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Indices, Mask
from advisor.game.conditions import Condition
from advisor.game.rounds import RESULT_FITS, Rounds, States
from advisor.game.shoe import Shoe

PayTable = tuple[Condition, ...]
Lines = NDArray[np.int8]
Averager = Callable[[States], Floats]  # from states to the mean of each column of some values
Need = Literal["winners", "totals", "cards", "ranks", "suits"]

UNSETTLED = -1  # in place of a line, where the record lacks the detail to decide


class CaseCounter(ABC):
    """Counts the ways to deal some cases. `job_rounds` is the size of the whole job, which decides
    whether a compiled method is worth waiting for.
    """

    @abstractmethod
    def ways(self, shoe: Shoe) -> tuple[NDArray[Any], int]:
        """The exact number of ways to deal each case, and the total number of ways."""

    @abstractmethod
    def chances(self, states: States, job_rounds: int) -> Floats:
        """The chance of each case, one row per state."""

    def shortcut(self, values: Floats, job_rounds: int) -> Averager | None:
        """A function that averages `values` (one row per case) more cheaply than through `chances`,
        or None if there is none.
        """
        return None


class Cases(ABC):
    """The cases that some pay tables distinguish, and their chances. Each family is a subclass."""

    description: ClassVar[str]  # as in "three are bets on the outcome"
    most_bets: ClassVar[int | None] = None  # the most bets of this family on one table

    lines: Lines  # the deciding line, by case and pay table

    @abstractmethod
    def __init__(self, pay_tables: tuple[PayTable, ...]) -> None: ...

    @classmethod
    def of(cls, *pay_tables: PayTable) -> Self:
        """The cached cases of these pay tables. Building them can be slow."""
        return cast(Self, _cached_cases(cls, pay_tables))

    @staticmethod
    @abstractmethod
    def takes(condition: Condition) -> bool:
        """Whether this family can count the rounds that meet the condition."""

    @classmethod
    def cheapest_groups(cls, pay_tables: Sequence[PayTable], *, all_known: bool) -> list[list[int]]:
        """Which pay tables to count together when only their own prices are wanted.

        `all_known` says that every card seen so far is known by rank and suit.
        """
        return [list(range(len(pay_tables)))]

    @property
    @abstractmethod
    def needs(self) -> Need:
        """The least detail that a record needs to identify the case of every round."""

    @abstractmethod
    def deciding_lines(self, rounds: Rounds) -> Lines:
        """The line of the first pay table that settles each round, or UNSETTLED."""

    @cached_property
    @abstractmethod
    def counter(self) -> CaseCounter: ...


@lru_cache(maxsize=256)
def _cached_cases(
    family: Callable[[tuple[PayTable, ...]], Cases], tables: tuple[PayTable, ...]
) -> Cases:
    return family(tables)


def first_met(masks: Iterable[Mask]) -> Lines:
    """The deciding line, from a mask for each line of a pay table."""
    line, undecided = np.zeros((), np.int8), np.ones((), dtype=bool)
    for mask in masks:
        undecided = undecided & ~mask
        line = line + undecided
    return line


def label_distinct(columns: Sequence[NDArray[Any]]) -> tuple[NDArray[np.int32], Indices]:
    """Label the distinct rows of these small-integer columns; also return an example of each.

    The most common row gets label 0, so that a count can skip it and find it by subtraction.
    """
    label, labels = np.zeros(columns[0].size, np.int32), 1
    for column in columns:
        values = int(column.max()) + 1
        if labels * values > label.size:
            label, labels = _without_gaps(label)
        label, labels = label * values + column.ravel(), labels * values
    label, labels = _without_gaps(label, commonest_first=True)
    examples = np.empty(labels, np.intp)
    examples[label] = np.arange(label.size)
    return label.reshape(columns[0].shape), examples


def _without_gaps(
    label: NDArray[np.int32], *, commonest_first: bool = False
) -> tuple[NDArray[np.int32], int]:
    times = np.bincount(label)
    number = np.cumsum(times > 0, dtype=np.int32) - 1
    labels, commonest = int(number[-1]) + 1, times.argmax()
    if commonest_first:
        number[:commonest] += 1
        number[commonest] = 0
    return number[label], labels


def group_into_cases(decided: Sequence[Lines]) -> tuple[NDArray[np.int32], Lines]:
    """Group rounds into cases by each pay table's deciding line. Return the case of each round, and
    `Cases.lines`.
    """
    case_of, examples = label_distinct(decided)
    return case_of, np.stack([line.ravel()[examples] for line in decided], axis=1)


def common_lines(lines: Lines, fits: Mask, axis: int = 0) -> Lines:
    """The deciding lines when the index along `axis` is only partly known.

    Each row of `fits` marks the indices that are still possible. Where their lines differ, the
    result is UNSETTLED.
    """
    lines = np.ascontiguousarray(np.moveaxis(lines, axis, 0))
    found = np.empty((len(fits), *lines.shape[1:]), np.int8)
    for row, possible in enumerate(fits):
        candidates = lines[possible]
        found[row] = np.where((candidates == candidates[0]).all(axis=0), candidates[0], UNSETTLED)
    return np.moveaxis(found, 0, axis)


def lines_by_result(possible: Mask) -> Lines:
    """The deciding line for each recorded result, from the lines possible with each outcome."""
    by_result = RESULT_FITS.astype(np.float32) @ possible > 0
    line = np.where(by_result.sum(axis=1) == 1, by_result.argmax(axis=1), UNSETTLED)
    return line.astype(np.int8)

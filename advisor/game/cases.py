"""The distinct ways a round can end for some pay tables of one family.

A pay table is a tuple of conditions. The first that is met decides; one past the last is a loss.
Two rounds are the same case when every pay table decides them on the same line.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import FITS, RANK_OF_CODE
from advisor.game.conditions import Condition, Mask, OpeningCondition, OutcomeCondition
from advisor.game.rounds import RESULT_FITS

PayTable = tuple[Condition, ...]
Indices = NDArray[np.intp]
UNSETTLED = -1


@dataclass(frozen=True, eq=False)
class OutcomeCases:
    case_of: Indices  # by outcome
    lines: Indices  # by case and pay table


@dataclass(frozen=True, eq=False)
class OpeningCases:
    hand_type: Indices  # by a hand's two cards, 52 × 52; hands of one type are treated alike
    case_of: Indices  # by Player's hand type and Banker's
    lines: Indices  # by case and pay table

    @cached_property
    def uses_suits(self) -> bool:
        by_suit = self.hand_type.reshape(13, 4, 13, 4)
        return bool((by_suit != by_suit[:, :1, :, :1]).any())


def distinct(columns: list[NDArray[Any]]) -> tuple[Indices, Indices]:
    """Number the distinct rows of these columns. Also gives one example row of each."""
    label = np.zeros(columns[0].size, np.intp)
    for column in columns:
        _, examples, label = np.unique(
            label * (int(column.max()) + 1) + column.ravel(), return_index=True, return_inverse=True
        )
    return label.reshape(columns[0].shape), examples


def _first_met(masks: list[Mask]) -> Indices:
    return np.argmax([*masks, np.ones_like(masks[0])], axis=0)  # type: ignore[no-any-return]


def _cases(decided: list[Indices]) -> tuple[Indices, Indices]:
    case_of, examples = distinct(decided)
    return case_of, np.stack([line.ravel()[examples] for line in decided], axis=1)


@lru_cache(maxsize=512)
def outcome_cases(pay_tables: tuple[PayTable, ...]) -> OutcomeCases:
    decided = [
        _first_met([when.mask() for when in table if isinstance(when, OutcomeCondition)])
        for table in pay_tables
    ]
    return OutcomeCases(*_cases(decided))


@lru_cache(maxsize=512)
def opening_cases(pay_tables: tuple[PayTable, ...]) -> OpeningCases:
    tables = [[when for when in each if isinstance(when, OpeningCondition)] for each in pay_tables]
    conditions = [when for table in tables for when in table]
    traits: list[NDArray[Any]] = [mask for when in conditions for mask in when.hand_masks()]
    if any(when.same_rank is not None for when in conditions):
        rank = RANK_OF_CODE[:52]
        traits.append(np.where(rank[:, None] == rank, rank, 0))
    hand_type, examples = distinct(traits)
    first, second = np.divmod(examples, 52)
    decided = [_first_met([when.mask(first, second) for when in table]) for table in tables]
    return OpeningCases(hand_type, *_cases(decided))


def _only_line(possible: Mask) -> NDArray[np.int8]:
    return np.where(possible.sum(axis=-1) == 1, possible.argmax(axis=-1), UNSETTLED).astype(np.int8)


@lru_cache(maxsize=512)
def line_by_result(pay_table: PayTable) -> NDArray[np.int8]:
    """The deciding line for each recorded result, or UNSETTLED if it says too little."""
    cases = outcome_cases((pay_table,))
    line = cases.lines[cases.case_of, 0]
    return _only_line(RESULT_FITS @ (line[:, None] == np.arange(len(pay_table) + 1)))


@lru_cache(maxsize=512)
def line_by_opening(pay_table: PayTable) -> tuple[Indices, NDArray[np.int8]]:
    """A label for each pair of card codes, and the deciding line for Player's and Banker's label.

    The line is UNSETTLED where the cards that fit would not all be decided alike.
    """
    cases = opening_cases((pay_table,))
    fitting = [FITS @ (cases.hand_type == each) @ FITS.T for each in range(len(cases.case_of))]
    label, examples = distinct(fitting)
    types = np.stack([fits.ravel()[examples] for fits in fitting], axis=1)
    line = cases.lines[cases.case_of, 0]
    possible = [types @ (line == each) @ types.T for each in range(len(pay_table) + 1)]
    return label, _only_line(np.stack(possible, axis=-1))

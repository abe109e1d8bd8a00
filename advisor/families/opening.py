"""Bets on the opening: the ranks and suits of the first four cards."""

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Mask
from advisor.counting.cells import OpeningCounter
from advisor.game.cards import FITS, RANK_OF_CODE
from advisor.game.cases import (
    UNSETTLED,
    Cases,
    Lines,
    Need,
    PayTable,
    common_lines,
    first_met,
    group_into_cases,
    label_distinct,
)
from advisor.game.conditions import Condition
from advisor.game.rounds import Rounds
from advisor.game.shoe import Shoe
from advisor.game.states import States

HandTypes = NDArray[np.int32]  # by a hand's two cards, 52 × 52; hands of one type are treated alike

# Beyond this many bets on suits, their separate tables would take too much memory.
_MOST_COUNTED_APART = 12


class OpeningCases(Cases):
    description = "bets on the first four cards"

    def __init__(self, pay_tables: tuple[PayTable, ...]) -> None:
        alone = [_types_and_lines(pay_table) for pay_table in pay_tables]
        self._hand_type, examples = label_distinct([own_type for own_type, _ in alone])
        own_types = [own_type.ravel()[examples] for own_type, _ in alone]
        # By Player's type of hand and Banker's.
        self._case_of, self.lines = group_into_cases(
            [line[np.ix_(own, own)] for own, (_, line) in zip(own_types, alone, strict=True)]
        )

    @staticmethod
    def takes(condition: Condition) -> bool:
        return not (condition.outcome or condition.asks_of_any_card)

    @classmethod
    def cheapest_groups(cls, pay_tables: Sequence[PayTable], *, all_known: bool) -> list[list[int]]:
        """Once any suit is unknown, bets on suits are far cheaper to count one by one."""
        places = range(len(pay_tables))
        on_suits = [place for place in places if cls.of(pay_tables[place]).needs == "suits"]
        if all_known or len(on_suits) > _MOST_COUNTED_APART:
            return [list(places)]
        on_ranks = [place for place in places if place not in on_suits]
        return ([on_ranks] if on_ranks else []) + [[place] for place in on_suits]

    @cached_property
    def needs(self) -> Need:
        by_suit = self._hand_type.reshape(13, 4, 13, 4)
        return "suits" if (by_suit != by_suit[:, :1, :, :1]).any() else "ranks"

    def deciding_lines(self, rounds: Rounds) -> Lines:
        label, line = self._settlement
        player, banker = (label.take(hands) for hands in rounds.opening_hands)
        lines: Lines = line.take(player * len(line) + banker)
        if (flags := rounds.pair_flags) is None:
            return lines
        return np.where(lines == UNSETTLED, self._line_by_flags[flags[:, 0], flags[:, 1]], lines)

    @cached_property
    def _line_by_flags(self) -> Lines:
        """The line by Player's and Banker's pair flags. Flag -1, not recorded, is the last."""
        is_pair = RANK_OF_CODE[:52, None] == RANK_OF_CODE[:52]
        types = np.arange(len(self._case_of))
        fitting = self._hand_type[~is_pair], self._hand_type[is_pair], types
        return self._lines_where(np.array([np.isin(types, allowed) for allowed in fitting]))

    def _lines_where(self, fits: Mask) -> Lines:
        """The lines of partly known hands. Each row of `fits` marks a hand's possible types."""
        return common_lines(common_lines(self.lines[self._case_of, 0], fits), fits, axis=1)

    @cached_property
    def _settlement(self) -> tuple[NDArray[np.int32], Lines]:
        """A label for each two card codes, and the line by Player's label and Banker's.

        Two hands share a label when their known cards allow the same types of hand.
        """
        codes = FITS.astype(np.float32)
        types = np.arange(len(self._case_of))[:, None, None]
        fitting = codes @ (self._hand_type == types).astype(np.float32) @ codes.T > 0
        label, examples = label_distinct(list(fitting))
        fits = fitting.reshape(len(types), -1)[:, examples].T
        return label, np.ascontiguousarray(self._lines_where(fits))

    @cached_property
    def _counter(self) -> OpeningCounter:
        hand_type = self._hand_type if self.needs == "suits" else self._hand_type[::4, ::4]
        return OpeningCounter(hand_type, self._case_of)

    def ways(self, shoe: Shoe) -> tuple[NDArray[Any], int]:
        return self._counter.ways(shoe)

    def chances(self, states: States, *, job_rounds: int = 0) -> Floats:
        return self._counter.chances(states, job_rounds=job_rounds)


@lru_cache(maxsize=256)
def _types_and_lines(pay_table: PayTable) -> tuple[HandTypes, Lines]:
    """The hand types that a pay table distinguishes, and its line by Player's type and Banker's."""
    traits: list[NDArray[Any]] = [mask for when in pay_table for mask in when.hand_masks()]
    if any(when.same_rank is not None for when in pay_table):
        rank = RANK_OF_CODE[:52]
        traits.append(np.where(rank[:, None] == rank, rank, 0))
    hand_type, examples = label_distinct(traits)
    first, second = np.divmod(examples, 52)
    return hand_type, first_met(when.met_by_openings(first, second) for when in pay_table)

"""Bets on the outcome: the two totals, and how many cards each hand holds."""

from functools import cached_property, lru_cache

import numpy as np

from advisor.counting.six_cards import SixCardCounter
from advisor.families.six_card_cases import SixCardCases
from advisor.game.cases import (
    UNSETTLED,
    Lines,
    Need,
    PayTable,
    first_met,
    group_into_cases,
    lines_by_result,
)
from advisor.game.conditions import Condition
from advisor.game.rounds import TOTALS_ONLY, WINNER_ONLY, Rounds


class OutcomeCases(SixCardCases):
    description = "bets on the outcome"

    def __init__(self, pay_tables: tuple[PayTable, ...]) -> None:
        self._case_of_outcome, self.lines = group_into_cases(
            [_lines_by_outcome(pay_table) for pay_table in pay_tables]
        )

    @staticmethod
    def takes(condition: Condition) -> bool:
        return not (condition.asks_of_opening or condition.asks_of_any_card)

    @cached_property
    def _line_by_result(self) -> Lines:
        line = self.lines[self._case_of_outcome, 0]
        return lines_by_result(line[:, None] == np.arange(line.max() + 1))

    @property
    def needs(self) -> Need:
        unsettled = self._line_by_result == UNSETTLED
        if not unsettled[WINNER_ONLY:].any():
            return "winners"
        return "cards" if unsettled[TOTALS_ONLY:WINNER_ONLY].any() else "totals"

    def deciding_lines(self, rounds: Rounds) -> Lines:
        return self._line_by_result.take(rounds.result)

    def _new_counter(self) -> SixCardCounter:
        return SixCardCounter.of_outcomes(self._case_of_outcome)


@lru_cache(maxsize=256)
def _lines_by_outcome(pay_table: PayTable) -> Lines:
    return first_met(when.met_by_outcomes() for when in pay_table)

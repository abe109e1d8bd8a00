"""Bets on the ranks of all six cards, in any combination with totals and the outcome."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np

from advisor.counting.six_cards import SixCardCounter
from advisor.families.six_card_cases import SixCardCases
from advisor.game.cards import NO_CARD, RANK_OF_CODE, SOME_TEN, TEN
from advisor.game.cases import (
    Lines,
    Need,
    PayTable,
    common_lines,
    first_met,
    group_into_cases,
    lines_by_result,
)
from advisor.game.conditions import Condition
from advisor.game.deals import BY_RANK, BY_VALUE, all_deals
from advisor.game.rounds import Rounds
from advisor.game.rules import OUTCOMES

# A recorded card has one of 14 ranks, counting SOME_TEN, so a hand has one of 105 pairs of ranks.
_LOW, _HIGH = np.triu_indices(BY_RANK + 1)
_HAND_OF_RANKS = np.zeros((BY_RANK + 1, BY_RANK + 1), np.intp)
_HAND_OF_RANKS[_LOW, _HIGH] = _HAND_OF_RANKS[_HIGH, _LOW] = np.arange(len(_LOW))


class AnyCardCases(SixCardCases):
    description = "bets on any card"
    most_bets = 20  # each keeps tables of several megabytes

    def __init__(self, pay_tables: tuple[PayTable, ...]) -> None:
        by_rank = any(when.tells_tens_apart for pay_table in pay_tables for when in pay_table)
        self._deals = all_deals(BY_RANK if by_rank else BY_VALUE)
        case_of, self.lines = group_into_cases(
            [_lines_by_deal(pay_table, self._deals.kinds) for pay_table in pay_tables]
        )
        self._case_of_deal = case_of.astype(np.min_scalar_type(len(self.lines)))

    @staticmethod
    def takes(condition: Condition) -> bool:
        return not condition.asks_of_suits

    @classmethod
    def cheapest_groups(cls, pay_tables: Sequence[PayTable], *, all_known: bool) -> list[list[int]]:
        """Count each bet alone: each case costs a row, and joining bets multiplies cases."""
        return [[place] for place in range(len(pay_tables))]

    @property
    def needs(self) -> Need:
        return "ranks" if self._deals.kinds == BY_RANK else "cards"

    def deciding_lines(self, rounds: Rounds) -> Lines:
        # A card that was not dealt reads as SOME_TEN, and no line depends on it.
        ranks = RANK_OF_CODE[rounds.cards]
        player, banker = (_HAND_OF_RANKS[ranks[:, at], ranks[:, at + 1]] for at in (0, 3))
        fifth = np.where(rounds.cards[:, 2] == NO_CARD, ranks[:, 5], ranks[:, 2])
        lines: Lines = self._line_by_cards[player, banker, fifth, ranks[:, 5]]
        if not (has_cards := rounds.has_cards).all():
            lines[~has_cards] = self._line_by_result[rounds.result[~has_cards]]
        return lines

    @cached_property
    def _line_by_cards(self) -> Lines:
        """The deciding line, indexed like Deals but by recorded ranks."""
        deals = self._deals
        card_fits = np.minimum(np.arange(BY_RANK + 1), deals.kinds)[:, None] == deals.ranks
        card_fits[SOME_TEN] = deals.ranks >= TEN
        low, high = card_fits[:, deals.low - 1], card_fits[:, deals.high - 1]
        hand_fits = (low[_LOW] & high[_HIGH]) | (low[_HIGH] & high[_LOW])
        lines: Lines = self.lines[:, 0][self._case_of_deal]
        for axis, fits in enumerate((hand_fits, hand_fits, card_fits, card_fits)):
            lines = common_lines(lines, fits, axis)
        return lines

    @cached_property
    def _line_by_result(self) -> Lines:
        possible = np.zeros((len(OUTCOMES), self.lines[:, 0].max() + 1), dtype=bool)
        possible[self._deals.outcome, self.lines[:, 0][self._case_of_deal]] = True
        return lines_by_result(possible)

    def _new_counter(self) -> SixCardCounter:
        return SixCardCounter.of_deals(self._deals, self._case_of_deal)


@lru_cache(maxsize=128)
def _lines_by_deal(pay_table: PayTable, kinds: int) -> Lines:
    return first_met(when.met_by_deals(all_deals(kinds)) for when in pay_table)

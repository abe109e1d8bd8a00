"""The families of bets. Each prices and settles the pay tables whose conditions it can count.

To add a family, subclass `Cases` and list it in `FAMILIES`.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Mask
from advisor.errors import ImpossibleCardError
from advisor.game.cards import FITS, NO_CARD, RANK_OF_CODE, SOME_TEN, TEN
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
    lines_by_result,
)
from advisor.game.conditions import BY_RANK, BY_VALUE, Condition, all_deals
from advisor.game.rounds import TOTALS_ONLY, WINNER_ONLY, Rounds
from advisor.game.rules import OUTCOMES
from advisor.game.shoe import Shoe
from advisor.pricing.cells import OpeningCounter
from advisor.pricing.next_cards import NextCards
from advisor.pricing.six_cards import SixCardCounter

# --- Bets on the outcome: the two totals, and how many cards each hand holds


class OutcomeCases(Cases):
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

    @cached_property
    def counter(self) -> SixCardCounter:
        return SixCardCounter.of_outcomes(self._case_of_outcome)


@lru_cache(maxsize=256)
def _lines_by_outcome(pay_table: PayTable) -> Lines:
    return first_met(when.met_by_outcomes() for when in pay_table)


# --- Bets on the opening: the ranks and suits of the first four cards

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
    def counter(self) -> OpeningCounter:
        hand_type = self._hand_type if self.needs == "suits" else self._hand_type[::4, ::4]
        return OpeningCounter(hand_type, self._case_of)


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


# --- Bets on the ranks of all six cards, in any combination with totals and the outcome

# A recorded card has one of 14 ranks, counting SOME_TEN, so a hand has one of 105 pairs of ranks.
_LOW, _HIGH = np.triu_indices(BY_RANK + 1)
_HAND_OF_RANKS = np.zeros((BY_RANK + 1, BY_RANK + 1), np.intp)
_HAND_OF_RANKS[_LOW, _HIGH] = _HAND_OF_RANKS[_HIGH, _LOW] = np.arange(len(_LOW))


class AnyCardCases(Cases):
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

    @cached_property
    def counter(self) -> SixCardCounter:
        return SixCardCounter.of_deals(self._deals, self._case_of_deal)

    def ways_given(self, shoe: Shoe, next_cards: NextCards) -> tuple[NDArray[Any], int]:
        """As `counter.ways`, among the deals that begin with these cards."""
        # This refuses a card that is already out.
        shoe.without(card for card in next_cards.known if not isinstance(card, range))
        # The counter's case 0 takes the deals that do not fit.
        counter = SixCardCounter.of_deals(self._deals, self._case_of_deal + 1, next_cards.fits())
        ways = counter.ways(shoe)[0][1:]
        if not ways.any():
            raise ImpossibleCardError(
                "The unseen cards cannot supply those next cards. Check the ranges, and do not "
                "count the next cards among those seen."
            )
        return ways, int(ways.sum())


@lru_cache(maxsize=128)
def _lines_by_deal(pay_table: PayTable, kinds: int) -> Lines:
    return first_met(when.met_by_deals(all_deals(kinds)) for when in pay_table)


# Cheapest first: a bet belongs to the first family that takes all its conditions.
FAMILIES: tuple[type[Cases], ...] = (OutcomeCases, OpeningCases, AnyCardCases)


def family_of(conditions: Iterable[Condition]) -> type[Cases] | None:
    wanted = list(conditions)
    return next((family for family in FAMILIES if all(map(family.takes, wanted))), None)

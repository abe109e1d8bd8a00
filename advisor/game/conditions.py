"""The condition of a pay line: which rounds meet it, and how to say it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np

from advisor.arrays import Indices, Mask
from advisor.game.cards import RANK_OF_CODE
from advisor.game.deals import Deals, among
from advisor.game.facts import (
    ANY_RANK,
    CARD_FACTS,
    HAND_FACTS,
    HANDS,
    OUTCOME_FACTS,
    SAME_RANK_FACT,
    SUIT_FACTS,
    YES_NO,
    Fact,
    Value,
    rank_numbers,
)
from advisor.game.rules import OUTCOMES
from advisor.text import listed

# Each test is the key of a fact, and the values that satisfy it.
Tests = tuple[tuple[str, tuple[Value, ...]], ...]

_TEN_VALUE_RANKS = frozenset("TJQK")
_NUMBER_WORDS = {2: "two", 3: "three", 4: "four", 5: "five", 6: "six"}


class CardsDealt(NamedTuple):
    """Requires that the number of the round's cards with a rank in `ranks` is in `counts`."""

    ranks: tuple[Value, ...]
    counts: tuple[Value, ...]


@dataclass(frozen=True)
class Condition:
    """Tests of a round, all of which must hold."""

    outcome: Tests = ()  # of OUTCOME_FACTS
    hands: tuple[tuple[str, Tests], ...] = ()  # whose first two cards, and tests of HAND_FACTS
    same_rank: bool | None = None  # whether the first four cards are of one rank
    cards: Tests = ()  # of CARD_FACTS
    dealt: CardsDealt | None = None
    sets: tuple[tuple[int, ...], ...] = ()  # alternative lists of sizes of same-rank sets

    @property
    def asks_of_opening(self) -> bool:
        return bool(self.hands) or self.same_rank is not None

    @property
    def asks_of_any_card(self) -> bool:
        return bool(self.cards or self.dealt or self.sets)

    @property
    def asks_of_suits(self) -> bool:
        return any(key in SUIT_FACTS for _, tests in self.hands for key, _ in tests)

    @property
    def tells_tens_apart(self) -> bool:
        """Whether it may matter which of T, J, Q and K a ten-value card is."""
        of_hands = [test for _, tests in self.hands for test in tests]
        if self.sets or self.same_rank is not None or any(key == "pair" for key, _ in of_hands):
            return True
        lists = [wanted for _, wanted in (*of_hands, *self.cards)]
        lists += [self.dealt.ranks] if self.dealt else []
        return any(0 < len(_TEN_VALUE_RANKS.intersection(values)) < 4 for values in lists)

    def met_by_outcomes(self) -> Mask:
        """A mask of the OUTCOMES that pass the outcome tests."""
        met = np.ones(len(OUTCOMES), dtype=bool)
        for key, wanted in self.outcome:
            met &= _outcome_mask(key, wanted)
        return met

    def hand_masks(self) -> list[Mask]:
        """For each entry of `hands`, the two-card hands that meet it."""
        return [_hand_mask(tests) for _, tests in self.hands]

    def met_by_openings(self, first: Indices, second: Indices) -> Mask:
        """A mask of the openings that pass the tests of the first four cards.

        `first` and `second` list some hands by card code. Rows are Player's, and columns Banker's.
        """
        met = np.ones((len(first), len(first)), dtype=bool)
        for (who, _), hand_mask in zip(self.hands, self.hand_masks(), strict=True):
            banker = hand_mask[first, second]
            player = banker[:, None]
            if who == "either":
                met &= player | banker
            else:
                met &= (player | (who == "banker")) & (banker | (who == "player"))
        if self.same_rank is not None:
            rank = RANK_OF_CODE[first]
            pair = rank == RANK_OF_CODE[second]
            met &= (pair[:, None] & pair & (rank[:, None] == rank)) == self.same_rank
        return met

    def met_by_deals(self, deals: Deals) -> Mask:
        """A mask of the deals that pass every test. No test may use suits, which deals lack."""
        spades = [4 * (ranks.astype(np.intp) - 1) for ranks in (deals.low, deals.high)]
        masks = [self.met_by_openings(*spades)[:, :, None, None]]
        masks += [CARD_FACTS[key].test(deals, wanted) for key, wanted in self.cards]
        if self.outcome:
            masks.append(self.met_by_outcomes()[deals.outcome])
        if self.dealt:
            found = deals.count_of(rank_numbers(self.dealt.ranks))
            masks.append(among(found, self.dealt.counts))
        if self.sets:
            masks.append(reduce(np.logical_or, map(deals.have_sets, self.sets)))
        return np.broadcast_to(reduce(np.logical_and, masks), deals.shape)

    def __str__(self) -> str:
        phrases = [_describe(self.outcome, OUTCOME_FACTS), _describe(self.cards, CARD_FACTS)]
        phrases += [f"{HANDS[who]}: {_describe(tests, HAND_FACTS)}" for who, tests in self.hands]
        if self.same_rank is not None:
            phrases.append(_yes_or_no(SAME_RANK_FACT, self.same_rank))
        if self.dealt:
            counts = _alternatives(self.dealt.counts)
            phrases.append(
                f"the number of cards that are {_ranks_text(self.dealt.ranks)} is {counts}"
            )
        if self.sets:
            phrases.append(f"the round's cards hold just {' or '.join(map(_sets_text, self.sets))}")
        return "; ".join(filter(None, phrases))


@lru_cache(maxsize=4096)
def _outcome_mask(key: str, wanted: tuple[Value, ...]) -> Mask:
    return np.array([OUTCOME_FACTS[key].test(outcome) in wanted for outcome in OUTCOMES])


@lru_cache(maxsize=4096)
def _hand_mask(tests: Tests) -> Mask:
    return np.asarray(
        np.logical_and.reduce([HAND_FACTS[key].test(wanted) for key, wanted in tests])
    )


def _describe(tests: Tests, facts: Mapping[str, Fact]) -> str:
    phrases = []
    for key, wanted in tests:
        fact = facts[key]
        if fact.allowed is YES_NO:
            phrases.append(" or ".join(_yes_or_no(fact, yes) for yes in wanted))
        elif key == "winner":
            ends = ("a tie" if side == "tie" else f"{str(side).title()} wins" for side in wanted)
            phrases.append(" or ".join(ends))
        elif key == "ranks":
            phrases.append("-".join(map(str, wanted)))
        elif facts is CARD_FACTS and fact.allowed is ANY_RANK:
            phrases.append(fact.phrase.format(_ranks_text(wanted)))
        elif key == "total_sum":
            phrases.append(fact.phrase.format(_alternatives(wanted)))
        else:
            phrases.append(fact.phrase.format(_either(wanted)))
    return ", ".join(phrases)


def _yes_or_no(fact: Fact, answer: object) -> str:
    yes, no = fact.phrase.split("|")
    return yes if answer else no


def _either(values: Sequence[Value]) -> str:
    return " or ".join(map(str, values))


def _ranks_text(wanted: Sequence[Value]) -> str:
    others = [rank for rank in ANY_RANK if rank not in wanted]
    return f"any rank but {_alternatives(others)}" if 0 < len(others) < 5 else _alternatives(wanted)


def _sets_text(sizes: tuple[int, ...]) -> str:
    """As in `two pairs` or `three of a rank and a pair`."""
    phrases = []
    for size in dict.fromkeys(sizes):
        times = sizes.count(size)
        if size == 2:
            phrases.append("a pair" if times == 1 else f"{_NUMBER_WORDS[times]} pairs")
        else:
            phrases.append(f"{_NUMBER_WORDS[size]} of a rank{' twice' if times > 1 else ''}")
    return " and ".join(phrases) or "single cards"


def _alternatives(values: Sequence[Value]) -> str:
    return listed([str(value) for value in values], last="or")

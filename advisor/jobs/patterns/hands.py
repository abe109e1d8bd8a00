"""Naturals, pairs and winners, against their exact chances from the cards unseen in each round."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Mask
from advisor.game.cards import RANK_OF_CODE, TEN, VALUE_OF_CODE
from advisor.game.roads import BANKER
from advisor.game.rounds import Rounds
from advisor.game.rules import is_natural
from advisor.game.states import States
from advisor.jobs.patterns.chance import ObservedCount, chi_square_test, trial_sums
from advisor.jobs.patterns.fair import exact_chances, fair_chances
from advisor.jobs.patterns.ranks import Pack
from advisor.jobs.patterns.result import FairnessTest
from advisor.jobs.patterns.tally import AdditiveTally
from advisor.jobs.patterns.winner_tally import TIE

# Where each hand's first two cards stand in `Rounds.cards`.
_OPENINGS = {"player": slice(0, 2), "banker": slice(3, 5)}
_IS_NATURAL = np.array([[is_natural((a + b) % 10) for a in range(10)] for b in range(10)])


@dataclass(frozen=True, eq=False)
class HandTally(AdditiveTally):
    """Rows of `trial_sums`, over the rounds that have cards."""

    naturals: Floats  # by hand
    pairs: Floats  # by hand
    # By whether the unseen cards made it likelier than a full shoe does: no, then yes.
    banker_wins: Floats  # of decisions
    ties: Floats


def tally_hands(rounds: Rounds, pack: Pack, *, job_rounds: int) -> HandTally:
    rows, fair = np.flatnonzero(rounds.has_cards), fair_chances(pack.decks)
    states, cards = States.before(rounds, pack.decks)[rows], rounds.cards[rows]
    winner, openings = rounds.winner[rows], [cards[:, hand] for hand in _OPENINGS.values()]
    two_card_draws = states.unseen * (states.unseen - 1.0)

    values = states.values.astype(np.float64)
    natural_draws = np.einsum("sv,sv->s", values @ _IS_NATURAL - _IS_NATURAL.diagonal(), values)
    naturals = [_IS_NATURAL[*VALUE_OF_CODE[hand].T] for hand in openings]

    # If some ten-value cards lack their rank, only pairs of aces to nines can be identified.
    top_rank = 13 if pack.tens_apart else TEN - 1
    ranks = states.ranks[:, :top_rank].astype(np.float64)
    pair_draws = np.einsum("sr,sr->s", ranks, ranks - 1)
    pairs = [
        (first == second) & (first >= 1) & (first <= top_rank)
        for first, second in (RANK_OF_CODE[hand].T for hand in openings)
    ]

    banker, tie = exact_chances(states, job_rounds=job_rounds)
    decided = (winner != TIE) & (tie < 1)
    banker = (banker[decided] / (1 - tie[decided])).clip(0, 1)
    return HandTally(
        naturals=_by_hand(naturals, natural_draws / two_card_draws),
        pairs=_by_hand(pairs, pair_draws / two_card_draws),
        banker_wins=_by_favour(winner[decided] == BANKER, banker, fair.banker),
        ties=_by_favour(winner == TIE, tie, fair.of_round[TIE]),
    )


def _by_hand(hits: list[NDArray[Any]], chance: Floats) -> Floats:
    one_group = np.zeros(len(chance), np.intp)
    return np.vstack([trial_sums(one_group, 1, hit, chance) for hit in hits])


def _by_favour(hit: Mask, chance: Floats, usual: float) -> Floats:
    # The margin keeps rounding error from deciding the group of a full shoe.
    return trial_sums(chance > usual + 1e-12, 2, hit, chance)


@dataclass(frozen=True)
class HandCounts:
    tally: HandTally
    tens_apart: bool

    def tests(self) -> list[FairnessTest]:
        groups = {"Naturals": self.naturals, "Pairs": self.pairs, "Exact chances": self.results}
        return [
            test
            for name, counts in groups.items()
            for test in chi_square_test(name, list(counts.values()))
        ]

    @property
    def rounds(self) -> int:
        return int(self.tally.naturals[0, 0])

    @cached_property
    def naturals(self) -> Mapping[str, ObservedCount]:
        return self._of_hands("naturals", self.tally.naturals)

    @cached_property
    def pairs(self) -> Mapping[str, ObservedCount]:
        return self._of_hands(
            "pairs" if self.tens_apart else "pairs, ace to nine", self.tally.pairs
        )

    @cached_property
    def results(self) -> Mapping[str, ObservedCount]:
        banker, ties = self.tally.banker_wins, self.tally.ties
        return {
            "banker_favoured": ObservedCount.of_trials("Banker wins, cards in favour", banker[1]),
            "banker_unfavoured": ObservedCount.of_trials("Banker wins, cards against", banker[0]),
            "tie_favoured": ObservedCount.of_trials("Ties, cards in favour", ties[1]),
            "tie_unfavoured": ObservedCount.of_trials("Ties, cards against", ties[0]),
        }

    @staticmethod
    def _of_hands(what: str, by_hand: Floats) -> Mapping[str, ObservedCount]:
        return {
            hand: ObservedCount.of_trials(f"{hand.title()} {what}", sums)
            for hand, sums in zip(_OPENINGS, by_hand, strict=True)
        }

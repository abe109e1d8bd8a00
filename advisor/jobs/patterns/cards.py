"""The tests that need the cards: ranks, naturals, pairs and exact chances."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from advisor.arrays import Floats, Integers, Mask
from advisor.game.cards import NO_CARD, RANK_OF_CODE, RANKS, SOME_TEN, TEN, VALUE_OF_CODE
from advisor.game.roads import BANKER
from advisor.game.rounds import Rounds, States
from advisor.game.rules import is_natural
from advisor.game.table import Table
from advisor.jobs.patterns.chance import (
    TIE,
    AdditiveTally,
    CountDistribution,
    ObservedCount,
    chance_of_any,
    chi_square_test,
    exact_chances,
    fair_chances,
    frequencies,
    most_extreme_test,
    trial_sums,
)
from advisor.jobs.patterns.result import POWER, FairnessTest

# --- The ranks seen, against what drawing that many cards from full shoes would give
#
# A shoe is dealt nearly to its end, so a fair one shows nearly all its nines. That is why a
# shortage stands out far sooner than it would among independent cards.

_NAMES = "Aces Twos Threes Fours Fives Sixes Sevens Eights Nines Tens Jacks Queens Kings"

# The last round's cards decide how many cards a shoe shows. That shifts a rank's count by up to
# about this many cards per shoe, which would look like a bias over 100,000 shoes.
_CUT_CARD_EFFECT = 0.003
# Likewise a round's first cards decide whether it takes more. Where each round has a full shoe,
# that shifts a count by up to this many cards per round, divided by the cards in the shoe.
_THIRD_CARD_EFFECT = 0.1


class RankGroup(NamedTuple):
    """A rank, or all ten-value ranks where the record does not distinguish them."""

    symbol: str
    name: str
    ranks: tuple[int, ...]


class Shortage(NamedTuple):
    """One shoe's count of one group of ranks."""

    chance: float  # of a count this low
    shoe: int
    group: int
    found: int
    seen: int  # cards of any rank


@dataclass(frozen=True, eq=False)
class RankTally(AdditiveTally):
    found: Integers  # by group
    seen_a_shuffle: Counter[int]  # how many shuffles showed each number of cards
    shortages: tuple[Shortage, ...]  # the worst in each piece of the record


@dataclass(frozen=True)
class Pack:
    """A full shoe, as groups of ranks."""

    table: Table
    tens_apart: bool  # whether every ten-value card was recorded with its rank

    @cached_property
    def groups(self) -> list[RankGroup]:
        by_rank = [RankGroup(RANKS[at], name, (at + 1,)) for at, name in enumerate(_NAMES.split())]
        tens = RankGroup("0", "Ten-value cards", (SOME_TEN, *range(TEN, 14)))
        return by_rank if self.tens_apart else [*by_rank[: TEN - 1], tens]

    @property
    def size(self) -> int:
        return 52 * self.table.decks

    @cached_property
    def copies(self) -> list[int]:
        decks = self.table.decks
        return [4 * decks * len(set(group.ranks) - {SOME_TEN}) for group in self.groups]

    def drawn(
        self, shuffles: Mapping[int, int], copies: int, missing: int = 0
    ) -> CountDistribution:
        """How many of some cards turn up, if `missing` of their copies have been taken out.

        It is a sum of hypergeometric counts. `shuffles` is as `RankTally.seen_a_shuffle`.
        """
        seen, times = np.array(list(shuffles.items()), float).T
        size = self.size - missing
        share = (copies - missing) / size
        variances = seen * share * (1 - share) * (size - seen) / (size - 1)
        third_moments = variances * (1 - 2 * share) * (size - 2 * seen) / (size - 2)
        shift = _THIRD_CARD_EFFECT / size if self.table.reshuffles else _CUT_CARD_EFFECT
        return CountDistribution(
            float(times @ seen * share),
            float(times @ variances + (shift * times @ (variances > 0)) ** 2),
            float(times @ third_moments),
        )


def tally_ranks(rounds: Rounds, pack: Pack) -> RankTally:
    shoe, codes = rounds.shoe - rounds.shoe[0], NO_CARD + 1
    in_group = np.array([np.isin(RANK_OF_CODE[:NO_CARD], group.ranks) for group in pack.groups])
    if pack.table.reshuffles:
        found = in_group @ np.bincount(rounds.cards.ravel(), minlength=codes)[:NO_CARD]
        seen = (rounds.cards != NO_CARD).sum(axis=1)
        return RankTally(found, frequencies(seen[seen > 0]), shortages=())
    in_hands = (shoe[:, None] * codes + rounds.cards).ravel()
    shown = shoe[rounds.shown_before] * codes + rounds.shown_card
    by_code = np.bincount(np.append(in_hands, shown), minlength=rounds.shoe_count * codes)
    found = by_code.reshape(-1, codes)[:, :NO_CARD] @ in_group.T
    seen = found.sum(axis=1)
    chances = np.stack(
        [_at_most(pack.size, copies)[seen, found[:, at]] for at, copies in enumerate(pack.copies)],
        axis=1,
    )
    row, group = divmod(int(chances.argmin()), len(pack.groups))
    worst = Shortage(
        chances[row, group], int(rounds.shoe[0]) + row, group, int(found[row, group]), seen[row]
    )
    return RankTally(found.sum(axis=0), frequencies(seen[seen > 0]), (worst,))


@dataclass(frozen=True)
class RankCounts:
    tally: RankTally
    pack: Pack
    shoe_names: Sequence[str]  # none if the shoes go by their numbers

    @cached_property
    def ranks(self) -> Mapping[str, ObservedCount]:
        found, seen = self.tally.found.tolist(), self.tally.seen_a_shuffle
        return {
            group.symbol: ObservedCount(
                group.name, times, sum(found), self.pack.drawn(seen, copies)
            )
            for group, times, copies in zip(self.pack.groups, found, self.pack.copies, strict=True)
        }

    def tests(self) -> list[FairnessTest]:
        overall = most_extreme_test("Ranks", self.ranks.values())
        has_shoes = self.tally.shortages and self.tally.seen_a_shuffle.total() > 1
        return overall + ([self._shortest_shoe()] if has_shoes else [])

    def hidden_shortage(self, level: float) -> int:
        """The most cards of one rank that every shoe could lack without detection at POWER."""
        size, copies = self.pack.size, self.pack.copies[0]
        level_of_rank = chance_of_any(1 / len(self.pack.groups), level)
        for missing in range(1, copies + 1):
            seen: Counter[int] = Counter()
            for cards, shoes in self.tally.seen_a_shuffle.items():
                seen[round(cards * (size - missing) / size)] += shoes
            fewest_allowed, _ = self.pack.drawn(seen, copies).unremarkable(level_of_rank)
            if self.pack.drawn(seen, copies, missing).tails(fewest_allowed - 1)[0] >= POWER:
                return missing - 1
        return copies

    def _shortest_shoe(self) -> FairnessTest:
        """Test the worst single shoe, since one tampered shoe would be lost in the totals."""
        worst, size = min(self.tally.shortages), self.pack.size
        seen, shoes = np.array(list(self.tally.seen_a_shuffle.items())).T
        # The chance that no rank in any fair shoe is shorter, and that none is as short.
        spared = np.ones(2)
        for copies in self.pack.copies:
            chances = _at_most(size, copies)[seen]
            for at, bar in enumerate(worst.chance * np.array([1 - 1e-9, 1 + 1e-9])):
                spared[at] *= np.prod((1 - (chances * (chances < bar)).max(axis=1)) ** shoes)
        shoe = self.shoe_names[worst.shoe] if self.shoe_names else str(worst.shoe + 1)
        standout = ObservedCount(
            f"{self.pack.groups[worst.group].name} in shoe {shoe}",
            worst.found,
            int(worst.seen),
            self.pack.drawn({int(worst.seen): 1}, self.pack.copies[worst.group]),
        )
        # Subtracting from 1 cannot give a p-value below rounding error; the shoe's own chance can.
        p_value = max(1 - float(spared.mean()), float(worst.chance) / 2)
        return standout.standing_out("Ranks, shoe by shoe", p_value)


@cache
def _at_most(size: int, copies: int) -> Floats:
    """The hypergeometric CDF, by cards seen and by how many of them are among the copies."""

    def log_ways(total: int | Integers, taken: Integers) -> Floats:
        return np.asarray(gammaln(total + 1) - gammaln(taken + 1) - gammaln(total - taken + 1))

    seen, found = np.arange(size + 1)[:, None], np.arange(copies + 1)
    ways = log_ways(copies, found) + log_ways(size - copies, seen - found) - log_ways(size, seen)
    return np.asarray(np.exp(ways).cumsum(axis=1).clip(0, 1))


# --- Naturals, pairs and winners, against their exact chances from the cards unseen in each round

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
    rows, fair = np.flatnonzero(rounds.has_cards), fair_chances(pack.table.decks)
    states, cards = States.before(rounds, pack.table)[rows], rounds.cards[rows]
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
    pack: Pack

    def tests(self) -> list[FairnessTest]:
        groups = {"Naturals": self.naturals, "Pairs": self.pairs, "Exact chances": self.results}
        return [test for name in groups for test in chi_square_test(name, groups[name].values())]

    @property
    def rounds(self) -> int:
        return int(self.tally.naturals[0, 0])

    @cached_property
    def naturals(self) -> Mapping[str, ObservedCount]:
        return self._of_hands("naturals", self.tally.naturals)

    @cached_property
    def pairs(self) -> Mapping[str, ObservedCount]:
        name = "pairs" if self.pack.tens_apart else "pairs, ace to nine"
        return self._of_hands(name, self.tally.pairs)

    @cached_property
    def results(self) -> Mapping[str, ObservedCount]:
        if self.pack.table.reshuffles:  # a full shoe's chances are the winners' tests over again
            return {}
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

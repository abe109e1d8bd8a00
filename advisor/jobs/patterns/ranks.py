"""The ranks seen, against what drawing that many cards from full shoes would give.

A shoe is dealt nearly to its end, so a fair one shows nearly all its nines. That is why a shortage
stands out far sooner than it would among independent cards.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaln

from advisor.arrays import Floats, Integers
from advisor.game.cards import NO_CARD, RANK_OF_CODE, RANKS, SOME_TEN, TEN
from advisor.game.rounds import Rounds
from advisor.jobs.patterns.chance import (
    CountDistribution,
    ObservedCount,
    chance_of_any,
    most_extreme_test,
)
from advisor.jobs.patterns.result import POWER, FairnessTest
from advisor.jobs.patterns.tally import AdditiveTally, frequencies

_NAMES = "Aces Twos Threes Fours Fives Sixes Sevens Eights Nines Tens Jacks Queens Kings"

# The last round's cards decide how many cards per shoe shows. That shifts a rank's count by up to
# about this many cards per shoe, which would look like a bias over 100,000 shoes.
_CUT_CARD_EFFECT = 0.003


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
    seen_a_shoe: Counter[int]  # how many shoes showed each number of cards
    shortages: tuple[Shortage, ...]  # the worst in each piece of the record


@dataclass(frozen=True)
class Pack:
    """A full shoe, as groups of ranks."""

    decks: int
    tens_apart: bool  # whether every ten-value card was recorded with its rank

    @cached_property
    def groups(self) -> list[RankGroup]:
        by_rank = [RankGroup(RANKS[at], name, (at + 1,)) for at, name in enumerate(_NAMES.split())]
        tens = RankGroup("0", "Ten-value cards", (SOME_TEN, *range(TEN, 14)))
        return by_rank if self.tens_apart else [*by_rank[: TEN - 1], tens]

    @property
    def size(self) -> int:
        return 52 * self.decks

    @cached_property
    def copies(self) -> list[int]:
        return [4 * self.decks * len(set(group.ranks) - {SOME_TEN}) for group in self.groups]


def tally_ranks(rounds: Rounds, pack: Pack) -> RankTally:
    shoe, codes = rounds.shoe - rounds.shoe[0], NO_CARD + 1
    in_hands = (shoe[:, None] * codes + rounds.cards).ravel()
    shown = shoe[rounds.shown_before] * codes + rounds.shown_card
    by_code = np.bincount(np.append(in_hands, shown), minlength=rounds.shoe_count * codes)
    in_group = np.array([np.isin(RANK_OF_CODE[:NO_CARD], group.ranks) for group in pack.groups])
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
        found, seen = self.tally.found.tolist(), self.tally.seen_a_shoe
        return {
            group.symbol: ObservedCount(
                group.name, times, sum(found), _drawn(seen, self.pack.size, copies)
            )
            for group, times, copies in zip(self.pack.groups, found, self.pack.copies, strict=True)
        }

    def tests(self) -> list[FairnessTest]:
        overall = most_extreme_test("Ranks", list(self.ranks.values()))
        return overall + ([self._shortest_shoe()] if self.tally.seen_a_shoe.total() > 1 else [])

    def hidden_shortage(self, level: float) -> int:
        """The most cards of one rank that every shoe could lack without detection at POWER."""
        size, copies = self.pack.size, self.pack.copies[0]
        level_of_rank = chance_of_any(1 / len(self.pack.groups), level)
        for missing in range(1, copies + 1):
            seen: Counter[int] = Counter()
            for cards, shoes in self.tally.seen_a_shoe.items():
                seen[round(cards * (size - missing) / size)] += shoes
            fewest_allowed, _ = _drawn(seen, size, copies).unremarkable(level_of_rank)
            short = _drawn(seen, size - missing, copies - missing)
            if short.tails(fewest_allowed - 1)[0] >= POWER:
                return missing - 1
        return copies

    def _shortest_shoe(self) -> FairnessTest:
        """Test the worst single shoe, since one tampered shoe would be lost in the totals."""
        worst, size = min(self.tally.shortages), self.pack.size
        seen, shoes = np.array(list(self.tally.seen_a_shoe.items())).T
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
            _drawn({int(worst.seen): 1}, size, self.pack.copies[worst.group]),
        )
        # Subtracting from 1 cannot give a p-value below rounding error; the shoe's own chance can.
        p_value = max(1 - float(spared.mean()), float(worst.chance) / 2)
        return FairnessTest(
            name="Ranks, shoe by shoe", p_value=p_value, standout=standout.compared()
        )


def _drawn(seen_a_shoe: Mapping[int, int], size: int, copies: int) -> CountDistribution:
    """How many of some cards turn up in all these shoes: a sum of hypergeometric counts."""
    seen, shoes = np.array(list(seen_a_shoe.items()), float).T
    share = copies / size
    variances = seen * share * (1 - share) * (size - seen) / (size - 1)
    third_moments = variances * (1 - 2 * share) * (size - 2 * seen) / (size - 2)
    allowance = (_CUT_CARD_EFFECT * shoes @ (variances > 0)) ** 2
    return CountDistribution(
        float(shoes @ seen * share),
        float(shoes @ variances + allowance),
        float(shoes @ third_moments),
    )


@cache
def _at_most(size: int, copies: int) -> Floats:
    """The hypergeometric CDF, indexed by cards seen and by how many of them are among
    the copies.
    """

    def log_ways(total: int | Integers, taken: Integers) -> Floats:
        return np.asarray(gammaln(total + 1) - gammaln(taken + 1) - gammaln(total - taken + 1))

    seen, found = np.arange(size + 1)[:, None], np.arange(copies + 1)
    ways = log_ways(copies, found) + log_ways(size - copies, seen - found) - log_ways(size, seen)
    return np.asarray(np.exp(ways).cumsum(axis=1).clip(0, 1))

"""The timing test: were the larger stakes placed on the better rounds, more than chance allows?

Each shoe gives one sum over its rounds: (stake − the bettor's usual stake) × the edge's score. The
same stakes at the same rounds of other shoes give the distribution of that sum for a player who
knows nothing about the cards.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers
from advisor.jobs.audit.edges import Edges
from advisor.jobs.audit.other_shoes import EdgeScorer
from advisor.jobs.audit.result import LEAST_P_VALUE
from advisor.jobs.audit.tails import chance_of_at_least

# With this many shoes, a bettor's usual stake is known for each round of the shoe.
_SHOES_FOR_A_HABIT = 10
# In a long log, each shoe is compared with fewer others, to bound the time and memory of a test.
_COMPARISONS, _FEWEST_OTHERS = 64_000, 200
# Every audit uses the same simulated shoes, whose extreme tail is slightly too thin for some
# stakes. Counting the recorded shoe among them this many times, instead of once, makes up for that.
_COPIES = 4
# The scorer is itself estimated, so betting by the scoreboard keeps a trace of the edge, which adds
# up over a long log. This many standard deviations per shoe are therefore ignored. A counter shows
# about thirty times as much.
_ALLOWANCE = 0.04


class Tested(NamedTuple):
    p_value: float
    least_possible: float  # the p-value that the strongest evidence in these shoes would give


class TimingTest:
    """The timing test for one bet in one record."""

    def __init__(self, record: Edges, scorer: EdgeScorer) -> None:
        self._shoe, self._others = record.rounds.shoe, scorer.scores
        self._place, self._score = scorer.place(record), scorer.score(record)

    def of(self, rows: Integers, stakes: Integers) -> Tested | None:
        """Test a bettor's stakes. `rows` are all the rounds of their shoes; a stake of 0 is no bet.

        Return None if the stakes never varied from their usual size after cards had been seen.
        """
        informed = self._place[rows] > 0
        rows, stakes = rows[informed], stakes[informed]
        if not len(rows):
            return None
        shoe, place = np.unique(self._shoe[rows], return_inverse=True)[1], self._place[rows]
        weight = above_usual(stakes, place, int(shoe.max()) + 1)
        weights = np.zeros((shoe.max() + 1, self._others.shape[1]), np.float32)
        np.add.at(weights, (shoe, place), weight)
        telling = weights.any(axis=1)
        if not telling.any():
            return None
        observed = np.bincount(shoe, weight * self._score[rows])[telling]
        others = self._in_other_shoes(weights[telling])
        allowance = _ALLOWANCE * float(others.std(axis=1).sum())
        others = np.column_stack([*[observed] * (_COPIES - 1), others])
        p_value = chance_of_at_least(observed, others, allowance)
        least = (_COPIES / (others.shape[1] + 1)) ** len(others)
        return Tested(max(p_value, LEAST_P_VALUE), max(least, LEAST_P_VALUE))

    def _in_other_shoes(self, weights: Floats) -> Floats:
        """The sums that these weights, one row per shoe, make in other shoes: a column each."""
        count = max(_COMPARISONS // len(weights), _FEWEST_OTHERS)
        groups = max(len(self._others) // count, 1)
        size = len(self._others) // groups
        sums = np.empty((len(weights), size))
        for group in range(groups):
            others = self._others[group * size : (group + 1) * size]
            sums[group::groups] = weights[group::groups] @ others.T
        # Scores average 0 over all the other shoes. One group of them does so only nearly.
        return np.asarray(sums - sums.mean(axis=1, keepdims=True))


def above_usual(stakes: Integers, place: NDArray[np.integer], shoes: int) -> Floats:
    """How far each stake is above the usual one. Square roots stop a progression's few huge stakes
    from dominating.
    """
    size = np.sqrt(stakes / max(int(stakes.max()), 1))
    if shoes < _SHOES_FOR_A_HABIT:
        usual = size.mean()
    else:
        usual = (np.bincount(place, size) / np.maximum(np.bincount(place), 1))[place]
    return np.asarray(np.round(size - usual, 9))

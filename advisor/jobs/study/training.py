"""Choose a count on training shoes. It is scored on other shoes, to avoid overfitting."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.execution.sources import Source
from advisor.game.bets import Bet
from advisor.game.counts import Count, CountKind
from advisor.game.states import States
from advisor.game.table import Table
from advisor.jobs.study.tags import Tags
from advisor.jobs.study.wagers import PricedBets, Wager
from advisor.odds.batch import BatchPricer

# Training shoes are numbered from here, which no study reaches.
_FIRST_SHOE = 2**40
_FEWEST_SHOES, _MOST_SHOES = 1000, 5000
# A table with very many bets or decks gets fewer shoes, to bound its time and its memory.
_FEWEST_PRICES, _MOST_PRICES = 2_000_000, 16_000_000


class _Unseen(NamedTuple):
    """States as floats, converted once for all the tags that are tried on them."""

    decks: int
    values: Floats
    ranks: NDArray[np.int16]


@dataclass(frozen=True)
class TrainingRounds:
    unseen: _Unseen
    priced: PricedBets

    @classmethod
    def deal(cls, table: Table, bets: Sequence[Bet], study: Source, *, job_rounds: int) -> Self:
        """Deal about as many training shoes as the study has, from the same seed."""
        prices_a_shoe = len(bets) * 10 * table.decks
        fewest = min(_FEWEST_SHOES, _FEWEST_PRICES // prices_a_shoe)
        shoes = min(max(len(study), fewest), _MOST_SHOES, _MOST_PRICES // prices_a_shoe)
        pricer, parts = BatchPricer(table, bets, job_rounds=job_rounds), []
        for batch in Source(_FIRST_SHOE, _FIRST_SHOE + shoes, study.seed).pieces():
            rounds = batch.rounds(table)
            states = States.before(rounds, table.decks, suits=pricer.needs_suits)
            parts.append((states.values, states.ranks, pricer.ev(states), rounds.number))
        values, ranks, ev, number = map(np.concatenate, zip(*parts, strict=True))
        unseen = _Unseen(table.decks, values.astype(np.float64), ranks)
        return cls(unseen, PricedBets(bets, ev, number))


class CountBins:
    """Rounds sorted by their count into bins a quarter wide, the lowest count first."""

    def __init__(self, rounds: TrainingRounds, tags: Tags, kind: CountKind) -> None:
        self._width = 0.25 * min(max(map(abs, tags)), 1)
        self._steps = Count(tags, 0, kind).value(rounds.unseen) / self._width
        whole_steps = np.floor(self._steps).astype(np.int64)
        self._bin = whole_steps - whole_steps.min()

    def sums(self, by_round: Floats) -> Floats:
        return np.asarray(np.bincount(self._bin, by_round), np.float64)

    def trigger(self, last_bin: int, sign: int = 1) -> float:
        """The trigger that includes this bin and all above it, or all below it if `sign` is -1."""
        steps = sign * self._steps[self._bin == last_bin]
        return round(float(sign * np.floor(steps.min()) * self._width), 9) + 0.0


def best_last_bin(profit_by_bin: Floats, sign: int = 1) -> tuple[float, int]:
    """The most that betting from the highest bin down can earn, and the bin at which to stop.

    With a sign of -1 it bets from the lowest bin up.
    """
    earned = np.cumsum(profit_by_bin[::-sign])
    taken = int(earned.argmax())
    return float(earned[taken]), len(earned) - 1 - taken if sign == 1 else taken


def best_count(
    rounds: TrainingRounds, bet: str, wager: Wager, candidates: Iterable[tuple[Tags, CountKind]]
) -> Count | None:
    """The tags and trigger that earn most after the main bet; None if none earns anything."""
    # A counter cannot know which main bet is cheaper in each round, so always uses the same one.
    profits = [rounds.priced.profit(bet, wager, main) for main in wager.main_stakes or [None]]
    best, most = None, 0.0
    for tags, kind in candidates:
        bins = CountBins(rounds, tags, kind)
        earned, last_bin = max(best_last_bin(bins.sums(by_round)) for by_round in profits)
        if earned > most:
            best, most = Count(tags, bins.trigger(last_bin), kind), earned
    return best

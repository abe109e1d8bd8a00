"""Design a count for one bet: derive its tags, choose its trigger, and make its sheet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.execution.sources import Source
from advisor.game.cards import SOME_TEN, Card
from advisor.game.counts import Count, CountKind, tags_by_rank
from advisor.game.rounds import States
from advisor.game.shoe import Shoe
from advisor.game.table import Bet, Table
from advisor.jobs.study.wagers import PricedBets, Wager
from advisor.pricing.prices import BatchPricer, exact_prices

# --- Effects of removal, and the small whole tags that follow them best

Tags = tuple[float, ...]

_CANDIDATES = 40
# A running count's tags must also drift at the right rate. An error in their mean grows with every
# card dealt, while other errors mostly cancel, so it weighs this many times as much.
_WEIGHT_OF_DRIFT = 5


@dataclass(frozen=True)
class Effects:
    """The exact change in a bet's ev when one card leaves a full shoe."""

    full_shoe_ev: float
    by_rank: tuple[float, ...]  # ace to king
    of_some_ten: float  # a ten-value card of unknown rank

    @classmethod
    def of(cls, table: Table, bet: Bet) -> Self:
        alone, full = replace(table, bets={bet.id: bet}), Shoe(table.decks)
        before = exact_prices(full, alone).bets[bet.id].ev_exact
        after = (
            exact_prices(full.without([Card(rank)]), alone) for rank in (*range(1, 14), SOME_TEN)
        )
        *by_rank, of_some_ten = (float(prices.bets[bet.id].ev_exact - before) for prices in after)
        return cls(float(before), tuple(by_rank), of_some_ten)

    @property
    def by_value(self) -> tuple[float, ...]:
        """Ace to ten."""
        return (*self.by_rank[:9], self.of_some_ten)

    @property
    def are_all_alike(self) -> bool:
        return len(set(self.by_rank)) == 1

    @property
    def tell_tens_apart(self) -> bool:
        return len(set(self.by_rank[9:])) > 1

    def correlation(self, tags: Sequence[float]) -> float | None:
        """The correlation of tags and effects over the 13 ranks; None if either is constant."""
        if len(set(tags)) == 1 or self.are_all_alike:
            return None
        return float(np.corrcoef(tags_by_rank(tags), self.by_rank)[0, 1])


def ideal_tags(by_rank: Floats, full_shoe_ev: float, decks: int, kind: CountKind) -> Floats:
    """The thirteen real-valued tags that track a bet's ev best.

    With n of N cards unseen, the ev is about `full_shoe_ev + (N − 1) / n × Σ effects seen`. It is
    positive when `Σ (effect − full_shoe_ev / (N − 1))` passes a number that does not depend on n.
    Those terms are therefore the tags of a running count, which needs no dividing.
    """
    return by_rank if kind == "true" else by_rank - full_shoe_ev / (52 * decks - 1)


def candidate_tags(ideal: Floats, level: int, kind: CountKind) -> list[Tags]:
    """Whole tags no larger than `level` that are nearest to the 13 ideal ones, best first.

    There are ten tags unless the ideal distinguishes the tens. A true count's tags are balanced.
    """
    if np.ptp(ideal) <= 1e-9 * np.abs(ideal).max():
        return []
    width = 13 if np.ptp(ideal[9:]) > 1e-9 * np.ptp(ideal) else 10
    shape = ideal[:width] / np.abs(ideal).max()
    below = np.unique([np.floor(shape * level * s) for s in np.linspace(0.5, 2, 31)], axis=0)
    up_or_down = np.array(list(product((0, 1), repeat=width)), np.int8)
    near = np.clip(below.astype(np.int8)[:, None] + up_or_down, -level, level).reshape(-1, width)
    by_rank = near[:, np.minimum(np.arange(13), width - 1)].astype(np.float64)
    usable = near.any(axis=1) & ((by_rank.sum(axis=1) == 0) | (kind == "running"))
    likeness = _likeness(by_rank[usable], ideal)
    best: dict[Tags, None] = {}  # a set that keeps its order
    for tags in near[usable][np.argsort(-likeness, kind="stable")]:
        best[tuple(tags.tolist())] = None
        if len(best) == _CANDIDATES:
            break
    return list(best)


def _likeness(tags: Floats, ideal: Floats) -> Floats:
    """The cosine of the angle to the ideal. For balanced tags that is their correlation."""

    def weighted(rows: Floats) -> Floats:
        stretched = rows + (_WEIGHT_OF_DRIFT - 1) * rows.mean(axis=-1, keepdims=True)
        return np.asarray(stretched / np.linalg.norm(stretched, axis=-1, keepdims=True))

    return weighted(tags) @ weighted(ideal)


def as_written(tags: Sequence[float]) -> Tags:
    """Whole tags as ints, so that they print without a point."""
    return tuple(int(tag) if tag == int(tag) else tag for tag in tags)


# --- Convert a true count for pencil and paper: the running count to bet at in each round

# Always the same shoes, so that a count has one sheet whatever the study's seed.
_SHOES = Source(0, 1000, seed=0)


def usual_unseen(table: Table) -> Floats:
    """How many cards are unseen, on average, as each round of a shoe begins."""
    rounds = _SHOES.rounds(table)
    unseen = States.before(rounds, table).unseen
    return np.bincount(rounds.number - 1, unseen) / np.bincount(rounds.number - 1)


def running_counts_by_round(count: Count, unseen: Floats) -> Floats:
    """The least running count that reaches each of `count.steps`: one row per round."""
    decks_left = unseen / 52 if count.kind == "true" else np.ones(len(unseen))
    reached = np.outer(decks_left, count.steps)
    per_point = 1 if all(tag == int(tag) for tag in count.tags) else 100
    return np.asarray(np.ceil(np.round(reached * per_point, 6)) / per_point + 0.0)


def units_by_round(by_round: Floats, running: Floats, number: NDArray[Any]) -> NDArray[Any]:
    """The units that a sheet calls for. Its last row also covers any later round."""
    row = np.minimum(number, len(by_round)) - 1
    return np.asarray((running[:, None] >= by_round[row]).sum(axis=1))


# --- Choose a count on training shoes. It is scored on other shoes, to avoid overfitting.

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
    def deal(cls, table: Table, bets: Sequence[Bet], study: Source) -> Self:
        """Deal about as many training shoes as the study has, from the same seed."""
        prices_a_shoe = len(bets) * 10 * table.decks
        fewest = min(_FEWEST_SHOES, _FEWEST_PRICES // prices_a_shoe)
        shoes = min(max(len(study), fewest), _MOST_SHOES, _MOST_PRICES // prices_a_shoe)
        pricer, parts = BatchPricer(table, bets, job_rounds=study.estimated_rounds(table)), []
        for batch in Source(_FIRST_SHOE, _FIRST_SHOE + shoes, study.seed).pieces():
            rounds = batch.rounds(table)
            states = States.before(rounds, table, suits=pricer.needs_suits)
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

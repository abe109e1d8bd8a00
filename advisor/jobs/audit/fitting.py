"""Fit the count and trigger that best separate a bettor's larger stakes from the rest."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers, Mask
from advisor.game.bets import Bet
from advisor.game.counts import COUNT_KINDS, PUBLISHED, Count, CountKind
from advisor.game.states import States
from advisor.game.table import Table
from advisor.jobs.study.tags import Effects, candidate_tags, ideal_tags

_LEVELS = (1, 2, 3, 4, 8)  # the largest tag of each set of candidates
_MOST_CHANGES = 8
# Among so many counts, some fit a little better by chance. A less plausible rule must remove this
# share of the misfit, and at least as much as this many misclassified stakes cause.
_CLEAR_SHARE, _CLEAR_STAKES = 0.1, 3


class Fit(NamedTuple):
    """A model with one stake size at or above the trigger, and a smaller one below it."""

    by_count: Count | None  # None where the trigger is on the exact edge
    trigger: float
    misfit: float  # the sum of squares that those two sizes leave
    low: float  # the two sizes, as square roots like those of the timing test
    high: float

    def clearly_beats(self, other: "Fit") -> bool:
        least = max(_CLEAR_SHARE * other.misfit, _CLEAR_STAKES * (self.high - self.low) ** 2)
        return other.misfit - self.misfit > least

    def fires(self, states: States, ev: NDArray[np.floating]) -> Mask:
        return np.asarray(
            (ev if self.by_count is None else self.by_count.value(states)) >= self.trigger
        )


def best_fit(
    table: Table, bet: Bet, states: States, ev: NDArray[np.floating], stakes: Integers
) -> Fit:
    """Fit a rule. Prefer the published count, then a derived one, any count, the exact edge."""
    size = np.sqrt(stakes)

    def fit(tags: tuple[float, ...], kind: CountKind) -> Fit:
        found = _best_trigger(np.floor(Count(tags, 0, kind).value(states)), size)
        return found._replace(by_count=Count(tags, found.trigger, kind))

    fits = [fit(PUBLISHED[bet.id].tags, PUBLISHED[bet.id].kind)] if bet.id in PUBLISHED else []
    if sound := [fit(tags, kind) for tags, kind in _derived_counts(table, bet)]:
        fits.append(min(sound, key=_misfit))
    if fits:
        best = min(fits, key=_misfit)
        for _ in range(_MOST_CHANGES):
            assert best.by_count is not None
            near = min(
                (fit(tags, best.by_count.kind) for tags in _neighbouring_tags(best.by_count.tags)),
                key=_misfit,
            )
            if near.misfit >= best.misfit:
                break
            best = near
        fits.append(best)
    chosen, *others = [*fits, _best_trigger(ev.astype(np.float64), size)]
    for other in others:
        chosen = other if other.clearly_beats(chosen) else chosen
    return chosen


def _misfit(fit: Fit) -> float:
    return fit.misfit


def _derived_counts(table: Table, bet: Bet) -> Iterator[tuple[tuple[float, ...], CountKind]]:
    """Small whole tags that follow the bet's effects of removal, the simplest first."""
    effects = Effects.of(table, bet)
    for level in _LEVELS:
        for kind in COUNT_KINDS:
            ideal = ideal_tags(np.array(effects.by_rank), effects.full_shoe_ev, table.decks, kind)
            yield from ((tags, kind) for tags in candidate_tags(ideal, level, kind))


def _neighbouring_tags(tags: tuple[float, ...]) -> Iterator[tuple[float, ...]]:
    """These tags with one raised by 1, one lowered by 1, or both."""
    # The index past the last tag means "no change".
    for up, down in permutations(range(len(tags) + 1), 2):
        yield tuple(tag + (at == up) - (at == down) for at, tag in enumerate(tags))


def _best_trigger(values: Floats, size: Floats) -> Fit:
    """The trigger on these values that fits the stake sizes best."""
    triggers, level = np.unique(values, return_inverse=True)
    mean = float(size.mean())
    above = np.cumsum(np.bincount(level)[::-1])[::-1]
    excess = np.cumsum(np.bincount(level, size - mean)[::-1])[::-1]
    below = np.maximum(len(size) - above, 1)
    explained = np.where(excess > 0, excess**2 * (1 / above + 1 / below), 0)
    at = int(explained.argmax())
    misfit = max(float(((size - mean) ** 2).sum() - explained[at]), 0.0)
    low, high = mean - excess[at] / below[at], mean + excess[at] / above[at]
    return Fit(None, float(triggers[at]), round(misfit, 6), float(low), float(high))

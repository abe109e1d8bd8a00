"""The count and trigger that best tell a bettor's larger stakes from the rest."""

from collections.abc import Iterator
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.bets import Bet
from advisor.game.cases import Floats
from advisor.game.counts import COUNT_KINDS, PUBLISHED, Count, CountKind
from advisor.game.settlement import Integers
from advisor.game.states import States
from advisor.game.table import Table
from advisor.jobs.study.tags import Effects, candidate_tags, ideal_tags

_LEVELS = (1, 2, 3, 4, 8)  # the largest tag of each set of candidates
_MOST_CHANGES = 8
# Among so many counts, some will fit a little better by luck. A less likely rule must remove this
# share of the misfit, and as much as this many stakes on the wrong side of the trigger.
_CLEAR_SHARE, _CLEAR_STAKES = 0.1, 3


class Fit(NamedTuple):
    """Stakes are taken to have one size from the trigger up, and a smaller one below it."""

    by_count: Count | None  # None where the trigger is on the exact edge
    trigger: float
    misfit: float  # the sum of squares that those two sizes leave
    low: float  # the two sizes, as square roots like those of the timing test
    high: float

    def clearly_beats(self, other: "Fit") -> bool:
        least = max(_CLEAR_SHARE * other.misfit, _CLEAR_STAKES * (self.high - self.low) ** 2)
        return other.misfit - self.misfit > least

    def fires(self, states: States, ev: NDArray[np.floating]) -> NDArray[np.bool_]:
        return np.asarray(
            (ev if self.by_count is None else self.by_count.value(states)) >= self.trigger
        )


def best_fit(
    table: Table, bet: Bet, states: States, ev: NDArray[np.floating], stakes: Integers
) -> Fit:
    """In order of preference: the published count, a sound one, any count, and the exact edge."""
    size = np.sqrt(stakes)

    def fit(tags: tuple[float, ...], kind: CountKind) -> Fit:
        found = _split(np.floor(Count(tags, 0, kind).value(states)), size)
        return found._replace(by_count=Count(tags, found.trigger, kind))

    fits = [fit(PUBLISHED[bet.id].tags, PUBLISHED[bet.id].kind)] if bet.id in PUBLISHED else []
    if sound := [fit(tags, kind) for tags, kind in _sound_counts(table, bet)]:
        fits.append(min(sound, key=_misfit))
    if fits:
        best = min(fits, key=_misfit)
        for _ in range(_MOST_CHANGES):
            assert best.by_count is not None
            near = min(
                (fit(tags, best.by_count.kind) for tags in _near(best.by_count.tags)), key=_misfit
            )
            if near.misfit >= best.misfit:
                break
            best = near
        fits.append(best)
    chosen, *others = [*fits, _split(ev.astype(np.float64), size)]
    for each in others:
        chosen = each if each.clearly_beats(chosen) else chosen
    return chosen


def _misfit(fit: Fit) -> float:
    return fit.misfit


def _sound_counts(table: Table, bet: Bet) -> Iterator[tuple[tuple[float, ...], CountKind]]:
    """Small whole tags that follow the bet's effects of removal, the simplest first."""
    effects = Effects.of(table, bet)
    for level in _LEVELS:
        for kind in COUNT_KINDS:
            ideal = ideal_tags(np.array(effects.by_rank), effects.full_shoe_ev, table.decks, kind)
            yield from ((tags, kind) for tags in candidate_tags(ideal, level, kind))


def _near(tags: tuple[float, ...]) -> Iterator[tuple[float, ...]]:
    """These tags with one raised by 1, one lowered by 1, or both."""
    # The place past the last tag stands for leaving that change out.
    for up, down in permutations(range(len(tags) + 1), 2):
        yield tuple(tag + (at == up) - (at == down) for at, tag in enumerate(tags))


def _split(values: Floats, size: Floats) -> Fit:
    """The best of all triggers on these values."""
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

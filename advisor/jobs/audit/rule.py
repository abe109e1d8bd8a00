"""For stakes that follow the edge: the rule that fits them, and what such play earns."""

from collections.abc import Iterator
from itertools import permutations
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers, Mask
from advisor.execution.sources import SHOES_A_BATCH
from advisor.execution.statistics import Moments
from advisor.game.counts import COUNT_KINDS, PUBLISHED, Count, CountKind
from advisor.game.rounds import States
from advisor.game.stakes import is_open, least_main_stake, limit_records
from advisor.game.table import Bet, Table
from advisor.jobs.audit.bettors import StakedRecord
from advisor.jobs.audit.result import FittedRule
from advisor.jobs.audit.timing import Edges
from advisor.jobs.study.counts import Effects, as_written, candidate_tags, ideal_tags
from advisor.pricing.prices import full_shoe_ev
from advisor.results import Estimate

# --- Fit the count and trigger that best separate a bettor's larger stakes from the rest

_LEVELS = (1, 2, 3, 4, 8)  # the largest tag of each set of candidates
_MOST_CHANGES = 8
# Among so many counts, some fit a little better by chance. A less plausible rule must remove this
# share of the misfit, and at least as much as this many misclassified stakes cause.
_CLEAR_SHARE, _CLEAR_STAKES = 0.1, 3
_misfit = attrgetter("misfit")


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


# --- What the fitted rule earns in simulated shoes

_MOST_SHOES_FITTED = 100
# A cut card lies on average this far past the start of the last round before it.
_HALF_A_ROUND = 2


def fitted_rule(
    record: StakedRecord,
    bet: Bet,
    edges: Edges,
    others: Edges,
    rows: Integers,
    stakes: Integers,
    rounds_per_hour: int,
) -> FittedRule:
    """Fit a rule to the `stakes` (0 for no bet) in `rows`, the rounds of a bettor's shoes."""
    table, shoe = record.table, record.rounds.shoe[rows]
    shoes = _shoes_to_fit(shoe, stakes)
    rows, stakes = rows[np.isin(shoe, shoes)], stakes[np.isin(shoe, shoes)]
    parts = [States.before(record.rounds.shoes(shoe, shoe + 1), table) for shoe in shoes]
    values, ranks = (
        np.vstack([getattr(part, name) for part in parts]) for name in ("values", "ranks")
    )
    # A bet that closes early is fitted on its open rounds, unless the bettor played on.
    last_round = max(bet.last_round, int(record.rounds.number[rows[stakes > 0]].max()))
    offered = is_open(last_round, record.rounds.number[rows])
    states, stakes = States(table.decks, values, ranks)[offered], stakes[offered]
    ev = edges.ev[bet.id][rows[offered]]
    fit = best_fit(table, bet, states, ev, stakes)
    fires, raised = fit.fires(states, ev), np.sqrt(stakes) > (fit.low + fit.high) / 2
    stake = round(float(stakes[fires & raised].mean() if (fires & raised).any() else stakes.max()))

    depths = edges.unseen[record.starts[shoes + 1] - 1].astype(np.int64) - _HALF_A_ROUND
    sums = _simulate_rule(fit, others, bet, table, depths, last_round)
    cost = _main_bet_cost(table, bet, stake) / 100

    def money(per: str, times: float) -> Estimate:
        found = sums.estimate(
            lambda s: (s["units"] * stake / 100 - s["bets"] * cost) * times / s[per]
        )
        return found or Estimate(0)

    published = PUBLISHED[bet.id].tags if bet.id in PUBLISHED else None
    return FittedRule(
        kind="edge" if fit.by_count is None else fit.by_count.kind,
        tags=None if fit.by_count is None else as_written(fit.by_count.tags),
        trigger=fit.trigger if fit.by_count is None else int(fit.trigger),
        is_published=fit.by_count is not None and fit.by_count.tags == published,
        rounds_at_trigger=int(fires.sum()),
        raised_at_trigger=int((fires & raised).sum()),
        raised_below_trigger=int((~fires & raised).sum()),
        stake=stake / 100,
        units_per_shoe=sums.ratio("units", "shoes") or Estimate(0),
        money_per_shoe=money("shoes", 1),
        money_per_hour=money("rounds", rounds_per_hour),
        main_bet_cost=cost * sums["bets"] / sums["shoes"],
    )


def _shoes_to_fit(shoe: Integers, stakes: Integers) -> Integers:
    """All the shoes if few, else an even sample from the first staked shoe to the last."""
    staked = shoe[stakes > 0]
    shoes = np.unique(shoe)
    if len(shoes) > _MOST_SHOES_FITTED:
        shoes = shoes[(shoes >= staked[0]) & (shoes <= staked[-1])]
    return shoes[:: -(-len(shoes) // _MOST_SHOES_FITTED)]


def _simulate_rule(
    fit: Fit, others: Edges, bet: Bet, table: Table, depths: Integers, last_round: int
) -> Moments:
    """Sums by shoe from betting one unit at the trigger. Each shoe stops at one of `depths`."""
    rounds, ev = others.rounds, others.ev[bet.id]
    fires = []
    for first in range(0, rounds.shoe_count, SHOES_A_BATCH):
        batch, start = rounds.shoes(first, first + SHOES_A_BATCH), others.starts[first]
        fires.append(fit.fires(States.before(batch, table), ev[start : start + len(batch)]))
    dealt = others.unseen >= depths[rounds.shoe % len(depths)]
    bets = np.concatenate(fires) & dealt & is_open(last_round, rounds.number)
    by_round = {"units": ev * bets, "bets": bets, "rounds": dealt}
    by_shoe = {name: np.bincount(rounds.shoe, values) for name, values in by_round.items()}
    return Moments.of({**by_shoe, "shoes": np.ones(rounds.shoe_count)})


def _main_bet_cost(table: Table, bet: Bet, stake: int) -> float:
    """What the cheapest main bet that the table demands beside this stake loses, in hundredths."""
    costs = (
        -least_main_stake(stake, *limit_records(table, [bet, main])) * full_shoe_ev(table, main)
        for main in table.main_bets
    )
    return min(costs, default=0.0) + 0.0

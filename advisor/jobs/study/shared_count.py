"""Find the single count that earns most from all of a table's bets, with a trigger for each.

A model of the shoe suggests tags quickly, and training shoes then choose among the best of them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from advisor.arrays import Floats, Mask
from advisor.game.counts import Count, CountKind, Unseen, tags_by_rank
from advisor.game.stakes import is_open
from advisor.game.table import Bet, Table
from advisor.jobs.study.counts import (
    CountBins,
    Effects,
    Tags,
    TrainingRounds,
    best_last_bin,
    candidate_tags,
    ideal_tags,
)
from advisor.jobs.study.wagers import Wager, full_shoe_profit

# --- Tags that might serve all of a table's bets, from a model that needs no shoes
#
# In the model a bet's ev is its full-shoe ev plus a normal amount that grows as the shoe is dealt.
# A count whose correlation with the bet's effects is r sees r times that amount. The model only
# suggests: every figure that is reported comes from exact prices.

_STARTS, _CLIMBING_STEPS, _DIRECTIONS, _SUGGESTIONS = 8, 40, 3, 30


def suggested_tags(
    table: Table, wagers: Mapping[str, Wager], unseen: Floats, level: int, kind: CountKind
) -> list[Tags]:
    """Candidate tags for a shared count. `unseen` is the usual number of unseen cards by round."""
    effects = {bet: Effects.of(table, table.bets[bet]) for bet in wagers}
    countable = {bet: effect for bet, effect in effects.items() if not effect.are_all_alike}
    if not countable:
        return []
    model = _Model(table, wagers, countable, unseen)
    suggested: dict[Tags, None] = {}
    mixes = model.best_mixes()
    if kind == "running":
        # A running count's drift suits only the bets on one side of it, and often just one of
        # those.
        mixes += [*(np.maximum(mix, 0) for mix in mixes), *model.richest_alone()[:_DIRECTIONS]]
    for weights in mixes:
        by_rank, net_ev = weights @ model.effects, float(weights @ model.net_ev)
        near = candidate_tags(ideal_tags(by_rank, net_ev, table.decks, kind), level, kind)
        # The model knows nothing of a running count's drift, so leaves their order alone.
        if kind == "true":
            near.sort(key=lambda tags: -model.profit(np.array(tags_by_rank(tags), np.float64)))
        suggested |= dict.fromkeys(near[: _SUGGESTIONS // 2 if suggested else _SUGGESTIONS])
    return list(suggested)


class _Model:
    """The normal model of the bets' evs. Arrays have one row per bet."""

    def __init__(
        self,
        table: Table,
        wagers: Mapping[str, Wager],
        effects: Mapping[str, Effects],
        unseen: Floats,
    ) -> None:
        bets, cards = [table.bets[bet] for bet in effects], 52 * table.decks
        self.effects = np.array([effect.by_rank for effect in effects.values()])
        stakes = np.array([wagers[bet.id].stake for bet in bets])
        self.net_ev = np.array([full_shoe_profit(table, b, wagers[b.id]) for b in bets]) / stakes
        self._lengths = np.linalg.norm(self.effects, axis=1)
        growth = np.sqrt((cards - 1) * np.maximum(cards - unseen, 1) / unseen)
        self._spread = np.outer(self.effects.std(axis=1), growth)  # of the ev, by round
        number = np.arange(1, len(unseen) + 1)
        self._stake = stakes[:, None] * np.array([is_open(bet.last_round, number) for bet in bets])

    def _correlations(self, tags: Floats) -> Floats:
        centred = tags - tags.mean()
        return np.asarray(self.effects @ centred / self._lengths / np.linalg.norm(centred))

    def _by_bet(self, correlations: Floats) -> tuple[Floats, Floats]:
        """What each bet earns per shoe, and how fast that grows with the correlation's size."""
        seen = np.maximum(np.abs(correlations), 1e-6)[:, None] * self._spread
        z = self.net_ev[:, None] / seen
        density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
        earned = self._stake * seen * (density + z * ndtr(z))
        return earned.sum(axis=1), (self._stake * self._spread * density).sum(axis=1)

    def profit(self, tags: Floats) -> float:
        return float(self._by_bet(self._correlations(tags))[0].sum())

    def richest_alone(self) -> list[Floats]:
        """Weights that pick out one bet each, the most profitable first."""
        richest = np.argsort(-self._by_bet(np.ones(len(self.effects)))[0])
        return list(np.eye(len(self.effects))[richest])

    def best_mixes(self) -> list[Floats]:
        """Weights on the bets' effects that give the best few different counts, best first."""
        richest = self.richest_alone()[:_STARTS]
        mixes = sorted(map(self._climb, richest), key=lambda mix: -self.profit(mix @ self.effects))
        kept: list[Floats] = []
        for mix in mixes:
            alike = (np.corrcoef(mix @ self.effects, other @ self.effects)[0, 1] for other in kept)
            if all(abs(correlation) < 0.99 for correlation in alike):
                kept.append(mix)
        return kept[:_DIRECTIONS]

    def _climb(self, weights: Floats) -> Floats:
        """Hill-climb from one bet's count, weighting each bet by what a closer fit earns."""
        for _ in range(_CLIMBING_STEPS):
            correlations = self._correlations(weights @ self.effects)
            earned, slopes = self._by_bet(correlations)
            if not slopes.any():
                break
            weights = np.sign(correlations) * slopes / slopes.max() / self._lengths
            # Set the sign so that the most profitable bet is made at high counts, as is customary.
            weights *= np.sign(correlations[earned.argmax()]) or 1
        return np.asarray(weights)


# --- The choice among those tags, and of a trigger for each bet, on training shoes

# A bet that adds less than this share of the count's money is not worth a counter's attention.
_LEAST_SHARE = 0.005
_PASSES = 2
_FINALISTS = 4


class BetTrigger(NamedTuple):
    bet: Bet
    trigger: float
    sign: int  # 1 to bet at the trigger or above, -1 at it or below
    average_ev: float  # of its bets on the training shoes

    def fires(self, count: Floats, number: NDArray[Any]) -> Mask:
        reached = self.sign * count >= self.sign * self.trigger
        return np.asarray(reached & is_open(self.bet.last_round, number))


@dataclass(frozen=True)
class SharedCount:
    tags: Tags
    kind: CountKind
    triggers: tuple[BetTrigger, ...]  # most profitable first
    main: str | None  # the main bet that is placed when one is demanded

    def value(self, unseen: Unseen) -> Floats:
        return np.asarray(Count(self.tags, 0, self.kind).value(unseen))

    def believed_ev(
        self, table: Table, wagers: Mapping[str, Wager], unseen: Unseen, number: NDArray[Any]
    ) -> Floats:
        """Artificial evs that make `BestStakes` stake as the counter would, without exact prices.

        The chosen main bet looks free and the others ruinous, so only that one is ever added. A
        side that must take its excess looks nearly free.
        """
        value, ids = self.value(unseen), list(table.bets)
        believed = np.full((len(number), len(ids)), -1e6)
        if self.main:
            sides = {side for bet in wagers.values() for side in bet.main_stakes.get(self.main, ())}
            believed[:, list(map(ids.index, sides))] = -1e-10
            believed[:, ids.index(self.main)] = -1e-12
        for trigger in self.triggers:
            believed[trigger.fires(value, number), ids.index(trigger.bet.id)] = trigger.average_ev
        return believed


def best_shared_count(
    rounds: TrainingRounds, wagers: Mapping[str, Wager], candidates: Sequence[Tags], kind: CountKind
) -> SharedCount | None:
    """The best of these tags on the training shoes; None if none earns anything."""
    if not candidates or not wagers:
        return None
    profits = [rounds.priced.profit(bet, wager) for bet, wager in wagers.items()]

    def each_bet_alone(tags: Tags) -> float:
        bins = CountBins(rounds, tags, kind)
        return sum(_best_range(bins.sums(by_round)).earned for by_round in profits)

    # Sharing the main bet is slow to evaluate, so only the best few tags are tried with it.
    finalists = sorted(candidates, key=each_bet_alone, reverse=True)[:_FINALISTS]
    mains: list[str | None] = [*sorted({m for wager in wagers.values() for m in wager.main_stakes})]
    searches = (
        _TriggerSearch(rounds, wagers, tags, kind, main)
        for tags in finalists
        for main in mains or [None]
    )
    earned, count = max((search.best() for search in searches), key=lambda outcome: outcome[0])
    return count if earned > 0 and count.triggers else None


class _Range(NamedTuple):
    """The bins in which a bet is made: those from `last_bin` up, or down if `sign` is -1."""

    earned: float
    last_bin: int
    sign: int

    def holds(self, bins: int) -> Mask:
        return (self.sign * np.arange(bins) >= self.sign * self.last_bin) & (self.earned > 0)


def _best_range(profit_by_bin: Floats) -> _Range:
    best = max(_Range(*best_last_bin(profit_by_bin, sign), sign) for sign in (1, -1))
    return best._replace(earned=max(best.earned, 0.0))


class _TriggerSearch:
    """Triggers for one set of tags and one main bet. Arrays are by bet and then by bin."""

    def __init__(
        self,
        rounds: TrainingRounds,
        wagers: Mapping[str, Wager],
        tags: Tags,
        kind: CountKind,
        main: str | None,
    ) -> None:
        priced, self._bins = rounds.priced, CountBins(rounds, tags, kind)
        self._count = SharedCount(tags, kind, (), main)
        self._bets = [priced.bets[bet] for bet in wagers]
        needed = max(wager.least_main_stake for wager in wagers.values())
        self._carries = np.array([b.is_main and wagers[b.id].stake >= needed for b in self._bets])
        gross, main_bets, staked = [], [], []
        for bet, wager in wagers.items():
            net = priced.profit(bet, wager, main)
            is_taken = net != 0
            gross.append(self._bins.sums(wager.stake * priced.ev[bet] * is_taken))
            main_bets.append(self._bins.sums(net) - gross[-1])
            staked.append(self._bins.sums(wager.stake * is_taken.astype(np.float64)))
        self._gross, self._staked = np.array(gross), np.array(staked)
        self._cost = np.maximum(-np.array(main_bets), 0)

    def best(self) -> tuple[float, SharedCount]:
        # Moving one trigger at a time can get stuck, so start from both extremes: each bet
        # paying for a main bet of its own, and none paying at all.
        starts = (self._gross - self._cost, self._gross)
        earned, ranges = max(map(self._improved, starts), key=lambda outcome: outcome[0])
        triggers = [
            BetTrigger(
                self._bets[row],
                self._bins.trigger(span.last_bin, span.sign),
                span.sign,
                self._average_ev(row, span),
            )
            for row, span in sorted(enumerate(ranges), key=lambda pair: -pair[1].earned)
            if span.earned > max(_LEAST_SHARE * earned, 0)
        ]
        return earned, replace(self._count, triggers=tuple(triggers))

    def _improved(self, start: Floats) -> tuple[float, list[_Range]]:
        """Give each bet in turn the trigger that adds most to what the others earn."""
        bins = start.shape[1]
        ranges = list(map(_best_range, start))
        made = np.array([span.holds(bins) for span in ranges])
        for row in [*range(len(ranges))] * _PASSES:
            made[row] = False
            without = self._shared_cost(made)
            made[row] = True
            ranges[row] = _best_range(self._gross[row] - self._shared_cost(made) + without)
            made[row] = ranges[row].holds(bins)
        return float((self._gross * made).sum() - self._shared_cost(made).sum()), ranges

    def _shared_cost(self, made: Mask) -> Floats:
        """The main bet's cost by bin. Side bets share one, which is free where it is bet anyway."""
        return np.where(made[self._carries].any(axis=0), 0, (self._cost * made).max(axis=0))

    def _average_ev(self, row: int, bins: _Range) -> float:
        made = bins.holds(self._gross.shape[1])
        # A main bet may be made at a small loss to carry side bets; it must still look positive.
        return max(float(self._gross[row, made].sum() / self._staked[row, made].sum()), 1e-6)

"""Effects of removal, and the small whole tags that follow them best."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from advisor.execution.sources import Source
from advisor.game.bets import Bet
from advisor.game.cards import Card
from advisor.game.shoe import Shoe
from advisor.game.states import States
from advisor.game.table import Table
from advisor.odds.batch import BatchPricer
from advisor.odds.prices import price
from strategies.counts import Count, true_count

TAG_RANKS = "A23456789T"

_RANKS_A_TAG = np.array([1] * 9 + [4])
_CANDIDATES = 40
_TRIGGER_STEP = 0.25
# Counts are chosen on shoes numbered from here, which no study reaches, and scored on the study's.
_TRAINING_FROM = 2**40
TRAINING_SHOES = 5000


def effects_of_removal(table: Table, bet: Bet) -> list[float]:
    """The exact change in ev when one card leaves a full shoe, ace to ten."""
    alone, full = replace(table, bets={bet.id: bet}), Shoe(table.decks)
    before = price(full, alone).bets[bet.id].ev_exact
    after = (price(full.without([Card(points % 10)]), alone) for points in range(1, 11))
    return [float(prices.bets[bet.id].ev_exact - before) for prices in after]


def tells_tens_apart(table: Table, bet: Bet) -> bool:
    after = (price(Shoe(table.decks).without(rank), table) for rank in "TJQK")
    return len({prices.bets[bet.id].ev_exact for prices in after}) > 1


def correlation(tags: Sequence[float], effects: Sequence[float]) -> float | None:
    """Over the 13 ranks. None if either side is the same for all."""
    if len(set(tags)) == 1 or len(set(effects)) == 1:
        return None
    return float(np.corrcoef(np.repeat([tags, effects], _RANKS_A_TAG, axis=1))[0, 1])


def candidate_tags(effects: Sequence[float], level: int) -> list[tuple[float, ...]]:
    """Balanced tags no larger than `level` that follow the effects closely, best first."""
    if len(set(effects)) == 1:
        return []
    shape = np.array(effects) / np.abs(effects).max()
    up_or_down = np.array(list(product((0, 1), repeat=10)))
    near = [np.floor(shape * level * scale) + up_or_down for scale in np.linspace(0.5, 2, 31)]
    tags = np.unique(np.clip(np.vstack(near), -level, level).astype(np.int64), axis=0)
    balanced = [
        tuple(each.tolist()) for each in tags[(tags @ _RANKS_A_TAG == 0) & tags.any(axis=1)]
    ]
    return sorted(balanced, key=lambda each: -(correlation(each, effects) or 0))[:_CANDIDATES]


def best_count(
    table: Table, bet: Bet, candidates: Sequence[tuple[float, ...]], seed: int, shoes: int
) -> Count | None:
    """The tags and trigger that earn most on training shoes; None if none earns anything."""
    if not candidates:
        return None
    pricer, evs, unseen = BatchPricer(table, [bet]), [], []
    for batch in Source(_TRAINING_FROM, _TRAINING_FROM + shoes, seed).pieces():
        rounds = batch.rounds(table)
        states = States.before(rounds, table.decks, suits=pricer.needs_suits)
        states = states[rounds.number <= (bet.closes_after_round or len(rounds))]
        evs.append(pricer.ev(states)[:, 0])
        unseen.append(states.values)
    ev, left = np.concatenate(evs), np.concatenate(unseen).astype(np.float64)
    scored = [
        (*_best_trigger(true_count(left, table.decks, tags), ev), tags) for tags in candidates
    ]
    earned, trigger, tags = max(scored, key=lambda each: each[0])
    return Count(tags, trigger) if earned > 0 else None


def _best_trigger(counts: NDArray[np.float64], ev: NDArray[np.float64]) -> tuple[float, float]:
    steps = np.floor(counts / _TRIGGER_STEP).astype(np.int64)
    highest = int(steps.max())
    at_or_above = np.cumsum(np.bincount(highest - steps, ev))
    best = int(at_or_above.argmax())
    return float(at_or_above[best]), (highest - best) * _TRIGGER_STEP

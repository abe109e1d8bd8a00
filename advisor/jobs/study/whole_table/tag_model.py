"""Tags that might serve all of a table's bets, from a model that needs no shoes.

In the model a bet's ev is its full-shoe ev plus a normal amount that grows as the shoe is dealt. A
count whose correlation with the bet's effects is r sees r times that amount. The model only
suggests: every figure that is reported comes from exact prices.
"""

from collections.abc import Mapping

import numpy as np
from scipy.special import ndtr

from advisor.arrays import Floats
from advisor.game.counts import CountKind, tags_by_rank
from advisor.game.limits import is_open
from advisor.game.table import Table
from advisor.jobs.study.tags import Effects, Tags, candidate_tags, ideal_tags
from advisor.jobs.study.wagers import Wager, full_shoe_profit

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

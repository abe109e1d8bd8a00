"""For stakes that follow the edge: the rule that fits them, and what such play earns."""

import numpy as np

from advisor.arrays import Integers
from advisor.execution.sources import SHOES_A_BATCH
from advisor.execution.statistics import Moments
from advisor.game.bets import Bet
from advisor.game.counts import PUBLISHED
from advisor.game.limits import is_open, least_main_stake, limit_records
from advisor.game.states import States
from advisor.game.table import Table
from advisor.jobs.audit.bettors import StakedRecord
from advisor.jobs.audit.edges import Edges
from advisor.jobs.audit.fitting import Fit, best_fit
from advisor.jobs.audit.result import FittedRule
from advisor.jobs.study.tags import as_written
from advisor.odds.prices import full_shoe_ev
from advisor.results import Estimate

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
    parts = [States.before(record.rounds.shoes(shoe, shoe + 1), table.decks) for shoe in shoes]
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
        fires.append(fit.fires(States.before(batch, table.decks), ev[start : start + len(batch)]))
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

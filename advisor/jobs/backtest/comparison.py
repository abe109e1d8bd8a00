"""Strategies against each other, and against flat Banker."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from advisor import reports
from advisor.game.table import Table
from advisor.jobs.backtest.result import Comparison, StrategyFigures
from advisor.jobs.backtest.run import Job, Tallied
from advisor.jobs.backtest.verdict import luck_at
from advisor.pricing.prices import full_shoe_ev
from advisor.strategy.protocol import Strategy
from advisor.strategy.specs import parse_spec

_DRAWS = 20_000


def flat_banker(table: Table) -> Strategy | None:
    return parse_spec("flat:bet=banker", table) if "banker" in table.bets else None


def place_of_flat_banker(job: Job) -> int | None:
    """Which contender it is, under whatever name."""
    flat = flat_banker(job.table)
    named_alike = [replace(strategy, spec="flat:bet=banker") for strategy, _ in job.contenders]
    return named_alike.index(flat) if flat and flat in named_alike else None


def compare(job: Job, tallied: Tallied, everyone: Sequence[StrategyFigures]) -> Comparison:
    ranked = sorted(everyone, key=lambda figures: -figures.expected_profit)
    chance, place = _chance_of_such_a_best(job, tallied, everyone), place_of_flat_banker(job)
    banker = job.table.bets.get("banker")
    conclusion = reports.backtest_answers.conclusion(
        ranked,
        chance,
        flat=None if place is None else everyone[place],
        banker_ev=None if banker is None else full_shoe_ev(job.table, banker),
        unit=job.contenders[0].staking.unit / 100,
    )
    ranking = tuple(figures.name for figures in ranked)
    return Comparison(ranking=ranking, chance_of_such_a_best=chance, conclusion=conclusion)


def _chance_of_such_a_best(
    job: Job, tallied: Tallied, everyone: Sequence[StrategyFigures]
) -> float | None:
    """The chance that at least one strategy wins as much as the best did here.

    Each has its own chance of that. On the same shoes their luck is linked, so those chances are
    joined through normal draws with the correlations of their rounds: a Gaussian copula.
    """
    from scipy.special import ndtri

    tallies, pricer = tallied.tallies, job.pricer()
    places = np.flatnonzero(np.diag(tallied.shared_luck)).tolist()
    if len(places) < 2:
        return None
    best = max(tallies[at].total("profit") for at in places)
    others = [figures.judgement.others for figures in everyone]
    own = [
        luck_at(best, job.contenders[at], tallies[at], pricer, others[at]).better for at in places
    ]
    shared = tallied.shared_luck[np.ix_(places, places)]
    spreads = np.sqrt(np.diag(shared))
    # The small addition keeps the matrix positive definite when two strategies are the same.
    links = np.linalg.cholesky(shared / np.outer(spreads, spreads) + 1e-9 * np.eye(len(places)))
    draws = np.random.default_rng(0).standard_normal((_DRAWS, len(places))) @ links.T
    return float(np.clip((draws < ndtri(own)).any(axis=1).mean(), max(own), sum(own)))

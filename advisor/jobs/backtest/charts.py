"""The series that a backtest's page draws, with flat Banker beside them for comparison."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from advisor.arrays import Floats, Integers
from advisor.execution.sources import Sample, Source
from advisor.execution.workers import Workers
from advisor.game.cases import UNSETTLED
from advisor.game.rounds import States
from advisor.game.rules import most_rounds
from advisor.game.stakes import is_open
from advisor.game.table import Table
from advisor.jobs.backtest.comparison import flat_banker, place_of_flat_banker
from advisor.jobs.backtest.metrics import bankroll_percentiles, strategy_figures
from advisor.jobs.backtest.result import (
    BacktestCharts,
    Charted,
    EdgeByRound,
    StrategyFigures,
    TripSeries,
)
from advisor.jobs.backtest.run import Contender, Job, run
from advisor.jobs.backtest.tally import FAN_STEPS, FAN_TRIPS, Tally
from advisor.pricing.prices import BatchPricer

_DEPTH_SHOES = 1000
_DEPTH_BETS = 4
# Few shoes reach the latest rounds. A round is charted if this many shoes, or half, reach it.
_ENOUGH_AT_A_ROUND = 100
_FINALS_BINS = 40


def backtest_charts(
    job: Job,
    sample: Sample,
    found: Sequence[StrategyFigures],
    tallies: Sequence[Tally],
    workers: Workers,
) -> BacktestCharts:
    """Compute the charts. The baseline is a separate run, so a page changes no figure."""
    table, asked, source = job.table, len(found), sample.source
    if baseline := _baseline(job, source):
        tallied = run(baseline, source, workers)
        found = [*found, *strategy_figures(baseline, sample, tallied, replay=False)]
        tallies = [*tallies, *tallied.tallies]
    trips = _trips(tallies) if tallies[0].trips else [None] * len(tallies)
    staked = dict.fromkeys(bet for figures in found for bet in figures.by_bet)
    side_bets_first = sorted(staked, key=lambda bet: table.bets[bet].is_main)
    deep = [bet for bet in dict.fromkeys(["tie", *side_bets_first]) if bet in table.bets]
    first_shoes = source.part(source.first, source.first + _DEPTH_SHOES)
    runs_down = job.record.has_cards and not (table.reshuffles or sample.is_implausible)
    return BacktestCharts(
        strategies=tuple(
            Charted(figures, tallies[place].curve.course(), series, is_baseline=place >= asked)
            for place, (figures, series) in enumerate(zip(found, trips, strict=True))
        ),
        bet_names={bet.id: bet.name for bet in table.bets.values()},
        maximums={bet: table.bets[bet].maximum / 100 for bet in staked},
        depth=_edge_by_round(table, first_shoes, deep[:_DEPTH_BETS]) if runs_down and deep else {},
        depth_shoes=len(first_shoes),
    )


def _baseline(job: Job, source: Source) -> Job | None:
    """The job that plays flat Banker, or None if it is already played or cannot be."""
    flat, recorded = flat_banker(job.table), source.recorded
    if flat is None or place_of_flat_banker(job) is not None:
        return None
    if recorded is not None and UNSETTLED in job.table.bets["banker"].deciding_lines(recorded):
        return None
    return replace(job, contenders=(Contender(flat, job.contenders[0].staking),), compares=False)


def _trips(tallies: Sequence[Tally]) -> Iterator[TripSeries]:
    everyone = [np.concatenate(tally.trips) for tally in tallies]
    ends = [np.percentile(endings["bankroll"], (0.5, 99.5)) / 100 for endings in everyone]
    edges = np.linspace(np.min(ends) - 0.01, np.max(ends) + 0.01, _FINALS_BINS + 1)
    times = np.linspace(0, max(int(endings["rounds"].max()) for endings in everyone), 101).round()
    deepest = max(
        np.percentile(endings["max_drawdown"], 99.5, method="higher") for endings in everyone
    )
    depths = np.linspace(0, deepest, 101).round()
    for tally, trips in zip(tallies, everyone, strict=True):
        finals = np.clip(trips["bankroll"] / 100, edges[0], edges[-1])
        ruined_after = np.sort(trips["rounds"][trips["ruined"]])
        shallower = np.searchsorted(np.sort(trips["max_drawdown"]), depths)
        yield TripSeries(
            fan_rounds=np.arange(FAN_STEPS + 1.0) * tally.detail.fan_stride,
            fan=_fan(tally, trips["bankroll"]),
            fan_trips=min(len(trips), FAN_TRIPS),
            finals_edges=edges,
            finals=np.histogram(finals, edges)[0] / len(trips),
            ruin_rounds=times,
            ruin=np.searchsorted(ruined_after, times, side="right") / len(trips),
            drawdown_depths=depths / 100,
            drawdowns=1 - shallower / len(trips),
        )


def _fan(tally: Tally, finals: Integers) -> Floats:
    paths = np.full((min(len(finals), FAN_TRIPS), FAN_STEPS + 1), np.nan)
    for first, block in tally.paths:
        np.copyto(paths[first : first + len(block)], block, where=~np.isnan(block))
    # A trip that is over keeps its last bankroll.
    fan = bankroll_percentiles(np.where(np.isnan(paths), paths[:, -1:], paths))
    # The last point uses every trip, so that it equals the figure in the table.
    fan[:, -1] = bankroll_percentiles(finals)
    return fan


def _edge_by_round(table: Table, source: Source, bet_ids: Sequence[str]) -> dict[str, EdgeByRound]:
    import polars as pl

    rounds, pricer = source.rounds(table), BatchPricer(table, [table.bets[bet] for bet in bet_ids])
    evs = pricer.ev(States.before(rounds, table, suits=pricer.needs_suits))
    ev, bets = pl.col("ev"), {}
    for column, bet in enumerate(bet_ids):
        offered = is_open(table.bets[bet].last_round, rounds.number)
        by_round = (
            pl.DataFrame({"round": rounds.number, "ev": evs[:, column]})
            .filter(offered & (rounds.number <= most_rounds(table.decks)))
            .group_by("round")
            .agg(
                shoes=pl.len(),
                p5=ev.quantile(0.05),
                median=ev.median(),
                p95=ev.quantile(0.95),
                high=ev.max(),
            )
            .filter(
                pl.col("shoes") >= (pl.col("shoes").max() / 2).clip(upper_bound=_ENOUGH_AT_A_ROUND)
            )
            .sort("round")
        )
        series = {values.name: values.to_numpy() for values in by_round}
        if len(by_round):
            positive = float(np.mean((evs[:, column] > 0) & offered))
            closes = table.bets[bet].closes_after_round
            bets[bet] = EdgeByRound(**series, positive=positive, closes_after=closes)
    return bets

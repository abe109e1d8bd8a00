"""A whole backtest: its figures as JSON, and the series that its page draws."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from advisor.backtest import verdict
from advisor.backtest.fitness import fitness
from advisor.backtest.metrics import PERCENTILES, Figures, Pace, figures
from advisor.backtest.run import Contender, Job, Outcome
from advisor.backtest.tally import FAN_STEPS, Tally
from advisor.execution.sample import Sample
from advisor.execution.sources import Source
from advisor.game.rules import most_rounds
from advisor.game.states import States
from advisor.game.table import Table
from advisor.ledger.terms import Recorded
from advisor.odds.batch import BatchPricer
from advisor.text import counted

_DEPTH_SHOES = 1000
_DEPTH_BETS = 4
_FINALS_BINS = 40


def fitted_job(
    data: Sample, table: Table, contenders: Sequence[Contender]
) -> tuple[Job, list[str]]:
    """A job that keeps to what the data can settle, and notes on that."""
    job = Job(table, tuple(contenders))
    if data.source.recorded is None:
        return job, []
    fit = fitness(data.source.recorded, table, [each.plan for each in contenders])
    record = Recorded(has_cards=fit.has_cards, shoe_names=data.shoe_names)
    return replace(job, record=record, left_out=fit.left_out), fit.notes


def strategy_figures(job: Job, outcome: Outcome, shoes: int, pace: Pace) -> list[Figures]:
    described = []
    for contender, tally in zip(job.contenders, outcome.tallies, strict=True):
        found = figures(contender, tally, job.record, pace)
        sentence, edge = verdict.verdict(
            found, contender.plan, job.table, tally.counts["positive_stakes"]
        )
        remarks = verdict.remarks(found, shoes, outcome.rounds)
        judged = {"verdict": sentence, "has_edge": edge, "remarks": remarks}
        described.append(found | judged | {"small_sample": verdict.is_small_sample(found)})
    return described


def backtest_json(
    job: Job, data: Sample, outcome: Outcome, pace: Pace, notes: list[str]
) -> Figures:
    shoes, staking = len(data.source), job.contenders[0].staking
    notes = [*data.notes, *notes]
    if shoes < verdict.ENOUGH_SHOES:
        notes.append(
            f"The sample is small: {counted(shoes, 'shoe')}, where intervals need about "
            f"{verdict.ENOUGH_SHOES:,}. Real profit says little; go by expected profit."
        )
    if job.trip_shoes and shoes > job.trip_shoes and shoes % job.trip_shoes:
        notes.append(f"The last trip has only {counted(shoes % job.trip_shoes, 'shoe')}.")
    return {
        "shoes": shoes,
        "rounds": outcome.rounds,
        "strategies": strategy_figures(job, outcome, shoes, pace),
        "data": data.described,
        "seed": data.source.seed,
        "table": job.table.name,
        "bankroll": staking.bankroll / 100,
        "unit": staking.unit / 100,
        "trip_shoes": job.trip_shoes,
        "rounds_per_hour": pace.rounds_an_hour,
        "prices": "exact" if job.record.has_cards else "full_shoe",
        "skipped_rounds": data.skipped_rounds,
        "skipped_shoes": data.skipped_shoes,
        "notes": notes,
    }


def chart_series(job: Job, source: Source, outcome: Outcome) -> dict[str, Any]:
    """Money is in whole units here, as in the JSON."""
    staked = [
        bet
        for tally in outcome.tallies
        for column, bet in enumerate(tally.bets)
        if tally.of_bet(column)["bets"]
    ]
    side_bets_first = sorted(dict.fromkeys(staked), key=lambda bet: job.table.bets[bet].is_main)
    charted = [bet for bet in dict.fromkeys(["tie", *side_bets_first]) if bet in job.table.bets]
    return {
        "curves": [_curve(tally) for tally in outcome.tallies],
        "trips": _trips(outcome.tallies),
        "bet_names": {bet.id: bet.name for bet in job.table.bets.values()},
        "limits": {bet: job.table.bets[bet].maximum / 100 for bet in staked},
        "depth": _edge_by_depth(job.table, source, charted[:_DEPTH_BETS])
        if job.record.has_cards and charted
        else None,
    }


def _curve(tally: Tally) -> dict[str, Any]:
    points = tally.curve.points
    money = {
        name: series / 100 for name, series in points.items() if name not in ("round", "variance")
    }
    return {"round": points["round"], "spread": np.sqrt(points["variance"]) / 100, **money}


def _trips(tallies: Sequence[Tally]) -> dict[str, Any] | None:
    if not tallies[0].trips:
        return None
    everyone = [np.concatenate(tally.trips) for tally in tallies]
    ends = [np.percentile(each["bankroll"], (0.5, 99.5)) / 100 for each in everyone]
    edges = np.linspace(np.min(ends) - 0.01, np.max(ends) + 0.01, _FINALS_BINS + 1)
    times = np.linspace(0, max(int(each["rounds"].max()) for each in everyone), 101).round()
    series = []
    for tally, trips in zip(tallies, everyone, strict=True):
        paths = np.array(list(tally.paths.values()))
        paths = np.where(np.isnan(paths), paths[:, -1:], paths) / 100
        finals = np.clip(trips["bankroll"] / 100, edges[0], edges[-1])
        ruined_after = np.sort(trips["rounds"][trips["ruined"]])
        series.append(
            {
                "fan": np.percentile(paths, PERCENTILES, axis=0),
                "finals": np.histogram(finals, edges)[0] / len(trips),
                "ruin": np.searchsorted(ruined_after, times, side="right") / len(trips),
            }
        )
    return {
        "fan_rounds": np.arange(FAN_STEPS + 1) * tallies[0].keeping.fan_stride,
        "fan_trips": len(tallies[0].paths),
        "finals_edges": edges,
        "ruin_rounds": times,
        "series": series,
    }


def _edge_by_depth(table: Table, source: Source, bet_ids: Sequence[str]) -> dict[str, Any]:
    import polars as pl

    sample = source.part(source.first, source.first + _DEPTH_SHOES)
    rounds, pricer = sample.rounds(table), BatchPricer(table, [table.bets[bet] for bet in bet_ids])
    evs = pricer.ev(States.before(rounds, table.decks, suits=pricer.needs_suits))
    ev, longest_shoe = pl.col("ev"), most_rounds(table.decks)
    bets: dict[str, dict[str, Any]] = {}
    for column, bet in enumerate(bet_ids):
        by_round = (
            pl.DataFrame({"round": rounds.number, "ev": evs[:, column]})
            .filter(pl.col("round") <= longest_shoe)
            .group_by("round")
            .agg(
                low=ev.min(),
                high=ev.max(),
                p5=ev.quantile(0.05),
                p95=ev.quantile(0.95),
                median=ev.median(),
            )
            .sort("round")
        )
        bets[bet] = {series.name: series.to_numpy() for series in by_round}
        bets[bet]["positive"] = np.mean(evs[:, column] > 0)
    return {"shoes": len(sample), "bets": bets}

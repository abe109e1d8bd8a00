"""`run_sweep`: a grid of settings on the same shoes, and the winner again on unseen shoes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Unpack

from advisor import reports
from advisor.errors import UsageError
from advisor.execution.sources import Source
from advisor.execution.workers import Workers, open_workers
from advisor.jobs.backtest.findings import job_for, strategy_figures
from advisor.jobs.backtest.run import Advance, run
from advisor.jobs.base import Progress, advancing, provenance
from advisor.jobs.shoes import ShoesOrFiles
from advisor.jobs.sweep.grid import Axes, Cell, Grid, Setup, parse_axes
from advisor.jobs.sweep.options import SweepKeywords
from advisor.jobs.sweep.result import Setting, Sweep, SweptFigures, best_first
from advisor.settings import Settings, no_effect, setting
from advisor.strategy.specs import StrategySource


def run_sweep(
    shoes: "ShoesOrFiles | None" = None,
    strategy: StrategySource | None = None,
    vary: Axes = (),
    *,
    progress: Progress | None = None,
    **options: Unpack[SweepKeywords],
) -> Sweep:
    """Try a strategy with every mix of some settings, then the best on shoes it has not seen.

    `vary` gives the values by setting, as in `{"trigger": [2, 4, 6], "cut": [14, 52]}`. The other
    keywords are the options of `baccarat sweep`.
    """
    settings = Settings(SweepKeywords, options)
    if strategy is None:
        raise UsageError(f"Give the strategy to vary, as in {setting('strategy', 'martingale')}.")
    grid = Grid(parse_axes(vary), shoes, strategy, options)
    runs: dict[Setup, list[int]] = {}
    for place, cell in enumerate(grid.cells):
        runs.setdefault(cell.setup, []).append(place)
    sizes = [list(map(len, _seen_and_unseen(setup))) for setup in runs]
    total = sum(seen for seen, _ in sizes) + max(unseen for _, unseen in sizes)
    by_place: dict[int, SweptFigures] = {}
    with open_workers(settings["workers"], settings["scheduler"], total) as workers:
        advance = advancing(progress, total)
        for places in runs.values():
            cells = [grid.cells[place] for place in places]
            played, _ = _play(cells, workers, advance, on_unseen=False)
            by_place |= zip(places, played, strict=True)
        results = tuple(by_place[place] for place in range(len(grid.cells)))
        winner = best_first(results, settings["by"])[0]
        best = grid.cells[results.index(winner)]
        (again,), notes = _play([best], workers, advance, on_unseen=True)
    overridden = (name for name in grid.options.values() if name in settings)
    idle = (no_effect(name, f"beside --vary {name}") for name in overridden)
    sample, (seen, unseen) = grid.sample, _seen_and_unseen(best.setup)
    return Sweep(
        shoes=len(seen),
        unseen_shoes=len(unseen),
        data=best.setup.sample.described,
        seed=seen.seed,
        trip_shoes=best.setup.trip_shoes,
        by=settings["by"],
        results=results,
        winner=winner,
        winner_on_unseen=again,
        notes=(*notes, *idle, *_notes(results, winner, again)),
        provenance=provenance(sample.table, sample.source.seed, sample.facts),
        _inputs=sample.paths,
    )


def _seen_and_unseen(setup: Setup) -> tuple[Source, Source]:
    source = setup.sample.source
    if source.recorded is None:
        return source, replace(source, first=source.stop, stop=2 * source.stop)
    if len(source) < 2:
        raise UsageError("A sweep needs two shoes or more: some to choose on, some to check on.")
    split = len(source) - max(len(source) // 3, 1)
    return source.part(0, split), source.part(split, source.stop)


def _play(
    cells: Sequence[Cell], workers: Workers, advance: Advance, *, on_unseen: bool
) -> tuple[list[SweptFigures], tuple[str, ...]]:
    """Play cells that share a setup. Only the winner, on unseen shoes, has its luck simulated."""
    setup = cells[0].setup
    sample, source = setup.sample, _seen_and_unseen(setup)[on_unseen]
    job, notes = job_for(sample, sample.table, [cell.contender for cell in cells])
    job = replace(job, trip_shoes=setup.trip_shoes, each_trip=setup.keeps_trips)
    tallied = run(job, source, workers, advance)
    played = strategy_figures(job, sample, source, tallied, setup.reporting, replay=on_unseen)
    return [
        SweptFigures(**vars(figures), settings={k: _typed(v) for k, v in cell.settings.items()})
        for cell, figures in zip(cells, played, strict=True)
    ], notes


def _notes(
    results: Sequence[SweptFigures], winner: SweptFigures, again: SweptFigures
) -> Iterator[str]:
    yield from winner.adjustments
    if ruined := sum(swept.ruined for swept in results):
        yield reports.sweep.settings_ruined(ruined, len(results))
    if winner.bets and (idle := sum(not swept.bets for swept in results)):
        yield reports.sweep.settings_without_bets(idle, len(results))
    if winner.small_sample or again.small_sample:
        yield reports.sweep.rough_ranking()


def _typed(text: str) -> Setting:
    return float(text) if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text) else text

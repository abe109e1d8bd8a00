"""`run_backtest`: play strategies on the same shoes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from advisor import reports
from advisor.errors import UsageError
from advisor.execution.sources import Sample
from advisor.execution.workers import Workers, open_workers
from advisor.files import check_output
from advisor.game.money import format_percent
from advisor.jobs.backtest.charts import backtest_charts
from advisor.jobs.backtest.comparison import compare
from advisor.jobs.backtest.metrics import strategy_figures, trip_figures
from advisor.jobs.backtest.options import BacktestKeywords
from advisor.jobs.backtest.result import Backtest, BacktestCharts, ShownShoe, StrategyFigures
from advisor.jobs.backtest.rounds_shown import replay_shoe
from advisor.jobs.backtest.run import Contender, Job, OnPlay, PlayedBatch, Tallied, job_for, run
from advisor.jobs.base import Progress, advancing, provenance
from advisor.jobs.shoes import ShoesOrFiles, sample_of
from advisor.ledger.bettor import Staking
from advisor.records.journal import latest_journal_path
from advisor.settings import Settings, setting
from advisor.strategy.specs import StrategySource, parse_spec

if TYPE_CHECKING:
    import polars as pl

MAX_STRATEGIES = 50
# Up to this many shoes times strategies, every stake is kept for `Backtest.ledger`.
_MOST_TO_KEEP = 2000
_MOST_SHOWN_UNASKED = 8  # systems whose first shoe a page shows round by round


@dataclass(frozen=True)
class FinishedRun:
    """What is kept so that the ledger and the page can be made when they are asked for."""

    job: Job
    sample: Sample
    tallied: Tallied
    settings: Settings
    kept: list[PlayedBatch] | None  # every stake, unless the run was long or on workers

    def ledger(self) -> pl.DataFrame:
        import polars as pl

        from advisor.jobs.backtest.ledger_rows import for_analysis

        job = replace(self.job, charts=False)
        parts = [for_analysis(job, batch) for batch in self.kept or ()]
        if self.kept is None:
            source = self.sample.source
            run(job, source, Workers(), on_play=lambda one: parts.append(for_analysis(job, one)))
        return pl.concat(parts)

    def charts(self, strategies: Sequence[StrategyFigures]) -> BacktestCharts:
        if not self.job.charts:
            raise UsageError("charts=False kept nothing to draw. Run the backtest without it.")
        with _workers(self.settings, self.sample) as workers:
            return backtest_charts(self.job, self.sample, strategies, self.tallied.tallies, workers)

    def first_shoe_of_systems(self) -> ShownShoe:
        job, source = self.job, self.sample.source
        systems = [
            contender
            for contender in job.contenders
            if contender.strategy.traits.has_written_rules
            and not contender.strategy.traits.runs_user_code
        ]
        return replay_shoe(job, source, source.first, systems[:_MOST_SHOWN_UNASKED])


def run_backtest(
    shoes: ShoesOrFiles | None = None,
    strategies: StrategySource | Iterable[StrategySource] = (),
    *,
    strategy: StrategySource | Iterable[StrategySource] = (),
    charts: bool = True,
    progress: Progress | None = None,
    **options: Unpack[BacktestKeywords],
) -> Backtest:
    """Play strategies on the same shoes, with expected profit beside real profit.

    A strategy is a spec such as "martingale:bet=follow", a file's path, a dict of a system's keys
    or a function. `strategy` is the same as `strategies`, under the option's name. `charts=False`
    saves a little time where no `report` is wanted. The other keywords are the options of
    `baccarat backtest`: `table`, `bankroll`, `unit`, `trip_shoes`, `ledger` and so on. With neither
    shoes nor `simulate`, it takes the latest journal.
    """
    settings = Settings(BacktestKeywords, options)
    asked = [*_as_list(strategies), *_as_list(strategy)]
    if not 1 <= len(asked) <= MAX_STRATEGIES:
        raise UsageError(
            f"Give 1 to {MAX_STRATEGIES} strategies, as in {setting('strategy', 'martingale')}. "
            "`baccarat strategies` lists them."
        )
    if shoes is None and "simulate" not in settings:
        shoes = latest_journal_path(f"Name shoe files, or deal some: {setting('simulate', 1000)}.")
    sample, staking = sample_of(shoes, options), Staking.of(options)
    source, table = sample.source, sample.table
    contenders = [Contender(parse_spec(spec, table), staking) for spec in asked]
    job, notes = job_for(sample, contenders, settings)
    job = replace(job, charts=charts, compares=len(asked) > 1)
    shown = (
        sample.find_shoe(settings["show_shoe"], "show_shoe") if "show_shoe" in settings else None
    )
    finished = _play(job, sample, settings, progress)
    figures = _with_trips(finished, strategy_figures(job, sample, finished.tallied))
    if any(found.as_trips for found in figures):  # then the options for trips had an effect
        settings = Settings(BacktestKeywords, {**options, "trip_shoes": 1})
    notes += (*settings.idle_notes(), *_notes_on_size(finished, figures))
    return Backtest(
        shoes=len(source),
        rounds=finished.tallied.rounds,
        strategies=tuple(figures),
        comparison=compare(job, finished.tallied, figures),
        data=sample.described,
        seed=source.seed,
        table=table.name,
        bankroll=staking.bankroll / 100,
        unit=staking.unit / 100,
        trip_shoes=job.trip_shoes,
        trip_rounds=staking.trip_rounds,
        stop_loss=staking.stop_loss and staking.stop_loss / 100,
        win_goal=staking.win_goal and staking.win_goal / 100,
        goal_ceiling=staking.win_goal and staking.bankroll / (staking.bankroll + staking.win_goal),
        strict_stop_loss=staking.strict_stop_loss,
        rounds_per_hour=settings["rounds_per_hour"],
        prices="exact" if job.record.has_cards else "full_shoe",
        skipped_rounds=sample.skipped_rounds,
        skipped_shoes=sample.skipped_shoes,
        notes=tuple(notes),
        shown_shoe=None if shown is None else replay_shoe(job, source, shown, job.contenders),
        provenance=provenance(table, source.seed, sample.facts | _facts(figures, staking)),
        _inputs=sample.paths,
        _run=finished,
    )


def _as_list(given: StrategySource | Iterable[StrategySource]) -> list[Any]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str | os.PathLike | Mapping)
    return list(given) if is_many else [given]  # type: ignore[arg-type]


def _workers(settings: Settings, sample: Sample) -> AbstractContextManager[Workers]:
    return open_workers(settings["workers"], settings["scheduler"], len(sample.source))


def _play(job: Job, sample: Sample, settings: Settings, progress: Progress | None) -> FinishedRun:
    is_local = settings["workers"] in (None, 1) and settings["scheduler"] is None
    is_short = len(sample.source) * len(job.contenders) <= _MOST_TO_KEEP
    kept: list[PlayedBatch] | None = [] if is_local and is_short else None
    with (
        _recording(job, settings["ledger"], sample.paths, kept) as on_play,
        _workers(settings, sample) as workers,
    ):
        tallied = run(job, sample.source, workers, advancing(progress, len(sample.source)), on_play)
    return FinishedRun(job, sample, tallied, settings, kept)


def _with_trips(finished: FinishedRun, figures: list[StrategyFigures]) -> list[StrategyFigures]:
    """Add `as_trips` to those whose one trip ended early. A user's code is never run unasked."""
    job, source = finished.job, finished.sample.source
    early = {
        place: contender
        for place, (contender, found) in enumerate(zip(job.contenders, figures, strict=True))
        if job.trip_shoes is None
        and found.bets
        and 2 * found.shoes_played < len(source)
        and not contender.strategy.traits.runs_user_code
    }
    if early:
        job = replace(job, contenders=[*early.values()], trip_shoes=1, charts=False, compares=False)
        with _workers(finished.settings, finished.sample) as workers:
            for place, tally in zip(early, run(job, source, workers).tallies, strict=True):
                figures[place] = replace(figures[place], as_trips=trip_figures(tally, job.risk))
    return figures


def _notes_on_size(finished: FinishedRun, figures: Sequence[StrategyFigures]) -> Iterator[str]:
    shoes, length = len(finished.sample.source), finished.job.trip_shoes
    if any(found.bets and found.small_sample for found in figures):
        yield reports.backtest.small_sample()
    if length and length < shoes:
        if shoes % length:
            yield reports.backtest.short_last_trip(shoes % length)
        rounds = round(finished.tallied.rounds * length / shoes)
        if (wanted := finished.job.contenders[0].staking.trip_rounds or 0) > rounds:
            yield reports.backtest.trips_too_short(rounds, wanted)


@contextmanager
def _recording(
    job: Job, path: Path | None, inputs: Sequence[Path], kept: list[PlayedBatch] | None
) -> Iterator[OnPlay | None]:
    """Yield the callback that records each stake, in the ledger's file and in `kept`."""
    if path is None:
        yield None if kept is None else kept.append
        return
    from advisor.jobs.backtest.ledger_rows import for_a_file
    from advisor.records.write import frame_writer

    def on_play(batch: PlayedBatch) -> None:
        write(for_a_file(job, batch))
        if kept is not None:
            kept.append(batch)

    check_output(path, inputs)
    with frame_writer(path) as write:
        yield on_play


def _facts(strategies: Sequence[StrategyFigures], staking: Staking) -> dict[str, str]:
    terms = [f"when short: {staking.when_short}"]  # the others are in the page's subtitle
    if staking.strict_stop_loss:
        terms.append("strict stop-loss")
    if staking.loss_rebate:
        terms.append(f"loss rebate {format_percent(staking.loss_rebate)}")
    described = []
    for strategy in strategies:
        given = (
            f"{key}={value}" for key, value in strategy.parameters.items() if value is not None
        )
        described.append(f"{strategy.name} ({', '.join(given) or 'defaults'})")
    return {"Strategies": "; ".join(described), "Money": ", ".join(terms)}

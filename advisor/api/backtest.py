"""`run_backtest`"""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from advisor.api.playing import PlayKeywords, Progress, advancing, staking_of
from advisor.api.presenting import JobResult, provenance
from advisor.api.shoes import ShoesOrFiles, sample_of
from advisor.errors import UsageError
from advisor.execution.sources import Sample
from advisor.execution.workers import Workers, open_workers
from advisor.files import check_output
from advisor.game.money import format_money, parse_percent
from advisor.jobs.backtest.findings import backtest_findings, job_for
from advisor.jobs.backtest.metrics import Reporting
from advisor.jobs.backtest.one_shoe import find_shoe
from advisor.jobs.backtest.result import BacktestFindings
from advisor.jobs.backtest.rounds_shown import replay_shoe
from advisor.jobs.backtest.run import Contender, Job, OnPlay, Tallied, run
from advisor.jobs.backtest.shown import ShownShoe
from advisor.options import FilePath
from advisor.results import IN_JSON_IF_SET, NOT_IN_JSON
from advisor.settings import (
    MAX_SHOES,
    ROUNDS_PER_HOUR,
    Number,
    parsed,
    refuse_unknown,
    setting,
    whole_number,
)
from advisor.strategy.specs import StrategySource, parse_spec
from advisor.text import counted

if TYPE_CHECKING:
    import polars as pl

    from reports.wording import Rows

MAX_STRATEGIES = 50
_OWN_KEYWORDS = ("trip_shoes", "risk", "rounds_per_hour", "show_shoe", "workers")
# Up to this many shoes times strategies, every stake is kept for `Backtest.ledger`.
_MOST_TO_KEEP = 2000
_MOST_SHOWN_UNASKED = 8  # systems whose first shoe a page shows round by round


@dataclass(frozen=True)
class _Run:
    """What is kept so that the ledger and the page can be made when they are asked for."""

    job: Job
    sample: Sample
    tallied: Tallied
    reporting: Reporting
    workers: int | None
    scheduler: str | None
    played: list[tuple[Any, ...]] | None  # the arguments of each call of `OnPlay`, if kept


@dataclass(frozen=True, kw_only=True, repr=False)
class Backtest(BacktestFindings, JobResult):
    job_name = "backtest"

    shown_shoe: ShownShoe | None = field(default=None, metadata=IN_JSON_IF_SET)  # by `show_shoe`
    _run: _Run = field(metadata=NOT_IN_JSON, compare=False)

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a strategy."""
        from advisor.api.frames import summary_frame

        return summary_frame(self.strategies)

    @cached_property
    def ledger(self) -> pl.DataFrame:
        """A row a stake. A long backtest is played again to make it."""
        import polars as pl

        from advisor.jobs.backtest.ledger_rows import for_analysis, ledger_rows

        job, parts = replace(self._run.job, charts=False), []

        def add(*played: Any) -> None:
            parts.append(for_analysis(ledger_rows(job, *played)))

        if self._run.played is None:
            run(job, self._run.sample.source, Workers(), on_play=add)
        for played in self._run.played or ():
            add(*played)
        return pl.concat(parts)

    def _page(self, provenance: Mapping[str, str]) -> str:
        from advisor.jobs.backtest.charts import backtest_charts
        from reports.backtest import backtest_page
        from reports.rounds_shown import shown_sections

        ran = self._run
        if not ran.job.charts:
            raise UsageError("charts=False kept nothing to draw. Run the backtest without it.")
        with open_workers(ran.workers, ran.scheduler, self.shoes) as workers:
            charts = backtest_charts(
                ran.job, ran.sample, self.strategies, ran.tallied.tallies, ran.reporting, workers
            )
        shown = self.shown_shoe or self._first_shoe_of_systems()
        more = shown_sections(shown, folded=self.shown_shoe is None)
        return backtest_page(self, charts, provenance, more)

    def _first_shoe_of_systems(self) -> ShownShoe:
        job, source = self._run.job, self._run.sample.source
        systems = [
            each
            for each in job.contenders
            if each.strategy.traits.has_written_rules and not each.strategy.traits.runs_user_code
        ]
        return replay_shoe(job, source, source.first, systems[:_MOST_SHOWN_UNASKED])

    def _digest(self) -> tuple[Sequence[str], Sequence[Rows]]:
        from reports.backtest_words import backtest_subtitle, strategy_rows

        said = [f"Backtest: {backtest_subtitle(self)}"]
        for each in self.strategies:
            said.append(" ".join([f"{each.name}: {each.verdict}", *map(str, each.remarks)]))
        return [*said, *map(str, self.notes)], [strategy_rows(self, self.strategies, headline=True)]


def run_backtest(
    shoes: ShoesOrFiles | None = None,
    strategies: StrategySource | Iterable[StrategySource] = (),
    *,
    strategy: StrategySource | Iterable[StrategySource] = (),
    trip_shoes: int | None = None,
    risk: Number = 5,
    rounds_per_hour: int = ROUNDS_PER_HOUR,
    ledger: FilePath | None = None,
    show_shoe: str | int | None = None,
    charts: bool = True,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[PlayKeywords],
) -> Backtest:
    """Play strategies on the same shoes, with expected profit beside real profit.

    A strategy is a spec such as "martingale:bet=follow", a file's path, a dict of a system's keys
    or a function. `strategy` is the same as `strategies`, under the option's name. `ledger` writes
    every stake to a file. `show_shoe` gives one shoe, by its id or place, round by round.
    `charts=False` saves a little time where no `report` is wanted. The other keywords are the
    options of `baccarat backtest`: `table`, `bankroll`, `unit`, `stop_loss` and so on.
    """
    refuse_unknown(options, PlayKeywords, also=_OWN_KEYWORDS)
    asked = [*_listed(strategies), *_listed(strategy)]
    if not 1 <= len(asked) <= MAX_STRATEGIES:
        raise UsageError(
            f"Give 1 to {MAX_STRATEGIES} strategies, as in {setting('strategy', 'martingale')}. "
            "`baccarat strategies` lists them."
        )
    staking, reporting = staking_of(options), _reporting(risk, rounds_per_hour)
    if trip_shoes is not None:
        trip_shoes = whole_number("trip_shoes", trip_shoes, 1, MAX_SHOES)
    sample = sample_of(shoes, options)
    source, table = sample.source, sample.table
    job, notes = job_for(sample, table, [Contender(parse_spec(s, table), staking) for s in asked])
    job = replace(job, trip_shoes=trip_shoes, charts=charts)
    shown = None if show_shoe is None else find_shoe(sample, show_shoe, "show_shoe")
    is_local = workers in (None, 1) and scheduler is None
    kept: list[tuple[Any, ...]] | None = None
    if is_local and len(source) * len(asked) <= _MOST_TO_KEEP:
        kept = []
    with (
        _recording(job, ledger, sample.paths, kept) as on_play,
        open_workers(workers, scheduler, len(source)) as working,
    ):
        tallied = run(job, source, working, advancing(progress, len(source)), on_play)
    found = backtest_findings(job, sample, tallied, reporting, notes)
    facts = provenance(table, source.seed, _facts(found, job))
    return Backtest(
        **vars(replace(found, provenance=facts)),
        shown_shoe=None if shown is None else replay_shoe(job, source, shown, job.contenders),
        _inputs=sample.paths,
        _run=_Run(job, sample, tallied, reporting, workers, scheduler, kept),
    )


def _listed(given: StrategySource | Iterable[StrategySource]) -> list[Any]:
    is_many = isinstance(given, Iterable) and not isinstance(given, str | os.PathLike | Mapping)
    return list(given) if is_many else [given]  # type: ignore[arg-type]


def _reporting(risk: Number, rounds_per_hour: int) -> Reporting:
    share = float(parsed("risk", parse_percent, risk))
    if not 0 < share < 1:
        raise UsageError(f"{setting('risk')}: use a percentage above 0 and below 100.")
    return Reporting(whole_number("rounds_per_hour", rounds_per_hour, 1, 1000), share)


@contextmanager
def _recording(
    job: Job, path: FilePath | None, inputs: Sequence[Path], kept: list[tuple[Any, ...]] | None
) -> Iterator[OnPlay | None]:
    """Yields what must be told of each stake, for the ledger's file and for `kept`."""
    if path is None:
        yield None if kept is None else lambda *played: kept.append(played)
        return
    from advisor.jobs.backtest.ledger_rows import for_a_file, ledger_rows
    from advisor.records.write import frame_writer

    def on_play(*played: Any) -> None:
        write(for_a_file(ledger_rows(job, *played)))
        if kept is not None:
            kept.append(played)

    check_output(Path(path), inputs)
    with frame_writer(Path(path)) as write:
        yield on_play


def _facts(found: BacktestFindings, job: Job) -> dict[str, str]:
    staking = job.contenders[0].staking
    terms = [
        f"bankroll {format_money(staking.bankroll)}",
        f"unit {format_money(staking.unit)}",
        f"trips of {counted(job.trip_shoes, 'shoe')}" if job.trip_shoes else "one trip",
        f"when short: {staking.when_short}",
    ]
    for name, amount in (("stop-loss", staking.stop_loss), ("win goal", staking.win_goal)):
        if amount:
            terms.append(f"{name} {format_money(amount)}")
    if staking.loss_rebate:
        terms.append(f"loss rebate {float(staking.loss_rebate * 100):g}%")
    described = []
    for each in found.strategies:
        given = (f"{key}={value}" for key, value in each.parameters.items() if value is not None)
        described.append(f"{each.name} ({', '.join(given) or 'defaults'})")
    return {
        "Data": found.data,
        "Skipped": f"{found.skipped_rounds:,} rounds; {found.skipped_shoes:,} whole shoes",
        "Strategies": "; ".join(described),
        "Money": ", ".join(terms),
    }

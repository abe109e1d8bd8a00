"""`run_sweep`"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from advisor.api.playing import PlayKeywords, Progress, advancing, staking_of
from advisor.api.presenting import JobResult, provenance
from advisor.api.shoes import ShoesOrFiles, sample_of
from advisor.errors import UsageError
from advisor.execution.workers import open_workers
from advisor.jobs.backtest.grid import Axes, grid, parse_axes
from advisor.jobs.backtest.sweep import SweepRequest
from advisor.jobs.sweep.result import SweepFindings
from advisor.settings import MAX_SHOES, one_of, refuse_unknown, setting, whole_number
from advisor.strategy.specs import StrategySource

if TYPE_CHECKING:
    import polars as pl

    from reports.wording import Rows

_RANKED_BY = ("expected_profit", "profit", "desirability_index")


@dataclass(frozen=True, kw_only=True, repr=False)
class Sweep(SweepFindings, JobResult):
    job_name = "sweep"

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a setting, with the varied values in the first columns."""
        from advisor.api.frames import summary_frame

        return summary_frame(self.results, [each.settings for each in self.results])

    def _page(self, provenance: Mapping[str, str]) -> str:
        from reports.sweep import sweep_page

        return sweep_page(self, provenance)

    def _digest(self) -> tuple[Sequence[str], Sequence[Rows]]:
        from reports.sweep_words import sweep_rows, sweep_subtitle, winner_rows

        said = [f"Sweep: {sweep_subtitle(self)}", self.verdict, *map(str, self.notes)]
        return said, [sweep_rows(self), winner_rows(self)]


def run_sweep(
    shoes: ShoesOrFiles | None = None,
    strategy: StrategySource | None = None,
    vary: Axes = (),
    *,
    by: str = "expected_profit",
    trip_shoes: int = 1,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    **options: Unpack[PlayKeywords],
) -> Sweep:
    """Try a strategy with every mix of some settings, then the best on shoes it has not seen.

    `vary` gives the values by setting, as in `{"trigger": [2, 4, 6], "cut": [14, 52]}`. The other
    keywords are the options of `baccarat sweep`.
    """
    refuse_unknown(options, PlayKeywords, also=["vary", "by", "trip_shoes", "workers"])
    if strategy is None:
        raise UsageError(f"Give the strategy to vary, as in {setting('strategy', 'martingale')}.")
    axes, staking = parse_axes(vary), staking_of(options)
    sample = sample_of(shoes, options)
    request = SweepRequest(
        sample,
        grid(axes, strategy, sample.table, staking),
        whole_number("trip_shoes", trip_shoes, 1, MAX_SHOES),
        one_of("by", by, _RANKED_BY),
    )
    total = request.shoes_to_play
    with open_workers(workers, scheduler, total) as working:
        found = request.run(working, advancing(progress, total))
    facts = {"Data": sample.described, "Skipped": f"{sample.skipped_rounds:,} rounds"}
    ran = provenance(sample.table, found.seed, facts)
    return Sweep(**vars(replace(found, provenance=ran)), _inputs=sample.paths)

"""A grid of settings on the same shoes, and the winner once more on shoes it has not seen."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from advisor.errors import UsageError
from advisor.execution.sources import Sample, Source
from advisor.execution.workers import Workers
from advisor.jobs.backtest.findings import job_for, strategy_figures
from advisor.jobs.backtest.grid import Cell
from advisor.jobs.backtest.metrics import Reporting
from advisor.jobs.backtest.notes import (
    RoughRanking,
    SettingsRuined,
    SettingsWithoutBets,
    StakesAdjusted,
)
from advisor.jobs.backtest.run import Advance, run
from advisor.jobs.sweep.result import Setting, SweepFindings, SweptFigures, best_first
from advisor.results import Note
from advisor.settings import setting


@dataclass(frozen=True)
class SweepRequest:
    sample: Sample
    cells: Sequence[Cell]
    trip_shoes: int
    by: str

    @property
    def shoes_to_play(self) -> int:
        seen, unseen = self._seen_and_unseen()
        return len(seen) * len({cell.table for cell in self.cells}) + len(unseen)

    def run(self, workers: Workers, advance: Advance) -> SweepFindings:
        seen, unseen = self._seen_and_unseen()
        found: dict[int, SweptFigures] = {}
        for table in dict.fromkeys(cell.table for cell in self.cells):
            places = [at for at, cell in enumerate(self.cells) if cell.table is table]
            cells = [self.cells[at] for at in places]
            played, _ = self._play(cells, seen, workers, advance, replay=False)
            found |= zip(places, played, strict=True)
        results = tuple(found[at] for at in range(len(self.cells)))
        winner = best_first(results, self.by)[0]
        best = self.cells[results.index(winner)]
        (again,), notes = self._play([best], unseen, workers, advance, replay=True)
        return SweepFindings(
            shoes=len(seen),
            unseen_shoes=len(unseen),
            data=self.sample.described,
            seed=seen.seed,
            trip_shoes=self.trip_shoes,
            by=self.by,
            results=results,
            winner=winner,
            winner_on_unseen=again,
            notes=(*notes, *_notes(results, winner, again)),
        )

    def _seen_and_unseen(self) -> tuple[Source, Source]:
        source = self.sample.source
        if source.recorded is None:
            return source, replace(source, first=source.stop, stop=2 * source.stop)
        if len(source) < 2:
            raise UsageError(
                "A sweep needs two shoes or more: some to choose on, some to check on."
            )
        if fixed := {"cut", "decks"} & self.cells[0].settings.keys():
            raise UsageError(
                f"{setting('vary')} {min(fixed)}: recorded shoes are already dealt. "
                f"Use {setting('simulate')}."
            )
        split = len(source) - max(len(source) // 3, 1)
        return source.part(0, split), source.part(split, source.stop)

    def _play(
        self,
        cells: Sequence[Cell],
        source: Source,
        workers: Workers,
        advance: Advance,
        *,
        replay: bool,
    ) -> tuple[list[SweptFigures], tuple[Note | str, ...]]:
        job, notes = job_for(self.sample, cells[0].table, [cell.contender for cell in cells])
        job = replace(job, trip_shoes=self.trip_shoes, each_trip=False)
        tallied = run(job, source, workers, advance)
        found = strategy_figures(job, self.sample, source, tallied, Reporting(), replay=replay)
        return [
            SweptFigures(**vars(each), settings={k: _typed(v) for k, v in cell.settings.items()})
            for cell, each in zip(cells, found, strict=True)
        ], notes


def _notes(
    results: Sequence[SweptFigures], winner: SweptFigures, again: SweptFigures
) -> Iterator[Note]:
    yield from (each for each in winner.remarks if isinstance(each, StakesAdjusted))
    if ruined := sum(each.ruined for each in results):
        yield SettingsRuined(ruined, len(results))
    if winner.bets and (idle := sum(not each.bets for each in results)):
        yield SettingsWithoutBets(idle, len(results))
    if winner.small_sample or again.small_sample:
        yield RoughRanking()


def _typed(text: str) -> Setting:
    return float(text) if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text) else text

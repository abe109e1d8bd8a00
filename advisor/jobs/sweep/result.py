"""What a sweep finds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from advisor import reports
from advisor.jobs.backtest.result import StrategyFigures, summary_frame
from advisor.jobs.base import JobResult

if TYPE_CHECKING:
    import polars as pl


Setting = str | float


@dataclass(frozen=True, kw_only=True)
class SweptFigures(StrategyFigures):
    """A strategy's figures with one value of each varied setting."""

    settings: Mapping[str, Setting]

    @property
    def settings_text(self) -> str:
        return ", ".join(f"{key}={setting_text(value)}" for key, value in self.settings.items())


def setting_text(value: Setting) -> str:
    return value if isinstance(value, str) else f"{value:.12g}"


def best_first(results: tuple[SweptFigures, ...], by: str) -> list[SweptFigures]:
    """A setting that never bet loses nothing, but it is no way to play, so it comes last."""

    def rank(row: SweptFigures) -> tuple[bool, bool, float]:
        figure = getattr(row, by)
        return not row.bets, figure is None, -(figure or 0)

    return sorted(results, key=rank)


@dataclass(frozen=True, kw_only=True, repr=False)
class Sweep(JobResult):
    job_name = "sweep"
    json_properties = ("level_with_winner", "verdict")

    shoes: int  # those that the settings were compared on
    unseen_shoes: int  # those kept back for the winner
    data: str
    seed: int | None
    trip_shoes: int
    by: str  # the figure that the winner has most of
    results: tuple[SweptFigures, ...]  # in the grid's order
    winner: SweptFigures
    winner_on_unseen: SweptFigures
    notes: tuple[str, ...]

    @property
    def margin(self) -> float:
        """Two standard errors of the winner's figure; 0 if the sample is too small to say."""
        winner = self.winner
        rate = winner.units_per_shoe if self.by == "profit" else winner.expected_units_per_shoe
        figure = getattr(winner, self.by)
        return float(abs(2 * rate.error * figure / rate)) if figure and rate and rate.error else 0.0

    @property
    def level_with_winner(self) -> list[Mapping[str, Setting]]:
        """The other settings whose figure is within the margin of the winner's."""
        least = (getattr(self.winner, self.by) or 0) - self.margin
        others = (row for row in best_first(self.results, self.by)[1:] if row.bets)
        return [row.settings for row in others if (getattr(row, self.by) or 0) >= least]

    @property
    def verdict(self) -> str:
        return reports.sweep.verdict(self)

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a setting, with the varied values in the first columns."""
        return summary_frame(self.results, [swept.settings for swept in self.results])

    def _outline(self) -> reports.outline.Outline:
        return reports.sweep.outline(self)

    def _page_outline(self) -> reports.outline.Outline:
        return reports.sweep.outline(self, is_page=True)

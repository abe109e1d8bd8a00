"""A sweep's sentences and tables."""

from advisor.jobs.sweep.result import SweepFindings, best_first
from advisor.text import counted
from reports.backtest_words import (
    BETS,
    DESIRABILITY,
    EXPECTED_PROFIT,
    EXPECTED_UNITS_A_SHOE,
    LUCK,
    PROFIT,
    UNITS_A_SHOE,
    label_of,
    metric_rows,
)
from reports.wording import Rows


def sweep_subtitle(result: SweepFindings) -> str:
    size = f"{counted(len(result.results), 'setting')} on {counted(result.shoes, 'shoe')}"
    return f"{size} ({result.data}), in trips of {counted(result.trip_shoes, 'shoe')}"


def sweep_rows(result: SweepFindings, most: int = 12) -> Rows:
    """The best settings first."""
    metrics = (PROFIT, EXPECTED_PROFIT, BETS, EXPECTED_UNITS_A_SHOE, DESIRABILITY)
    rows = [
        [each.settings_text, *(metric.text(each) for metric in metrics)]
        for each in best_first(result.results, result.by)[:most]
    ]
    return Rows(["Settings", *(label_of(metric, result.winner) for metric in metrics)], rows)


def winner_rows(result: SweepFindings) -> Rows:
    metrics = (
        PROFIT,
        EXPECTED_PROFIT,
        LUCK,
        BETS,
        UNITS_A_SHOE,
        EXPECTED_UNITS_A_SHOE,
        DESIRABILITY,
    )
    headings = [
        f"Chosen on ({counted(result.shoes, 'shoe')})",
        f"Unseen ({counted(result.unseen_shoes, 'shoe')})",
    ]
    return metric_rows(metrics, headings, (result.winner, result.winner_on_unseen))

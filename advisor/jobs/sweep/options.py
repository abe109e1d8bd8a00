"""The options of a sweep: a backtest's, and what to rank by."""

from typing import Annotated

from advisor.jobs.backtest.options import PlayKeywords
from advisor.options import WorkerKeywords
from advisor.settings import Option


class SweepKeywords(PlayKeywords, WorkerKeywords, total=False):
    by: Annotated[
        str | None,
        Option(
            "What the winner has most of.",
            default="expected_profit",
            choices=("expected_profit", "profit", "desirability_index"),
        ),
    ]

"""The demo: a sample shoe that reaches a positive tie, and a backtest of other sample shoes."""

from pathlib import Path

from advisor import reports
from advisor.execution.sources import Source
from advisor.jobs.backtest.api import run_backtest
from advisor.jobs.backtest.result import Backtest
from advisor.jobs.shoe import run_shoe
from advisor.jobs.study.measuring import shoes_with_a_positive
from advisor.tables.load import load_table

SAMPLES = Path(__file__).parents[1] / "data" / "samples"


def chosen_shoe() -> reports.outline.Outline:
    dealt = Source(0, 3000, seed=1)  # to measure how rare such a shoe is
    share = shoes_with_a_positive(load_table(), "tie", dealt)
    return reports.demo.outline(run_shoe(SAMPLES / "simulated-chosen-shoe.csv"), share, len(dealt))


def sample_backtest() -> Backtest:
    strategies = ["flat:bet=banker", "martingale:bet=player", "positive-ev"]
    return run_backtest(SAMPLES / "simulated-shoes.csv", strategies, bankroll=2000)

"""The options of a backtest. Those of the table, the shoes and the money are shared."""

from typing import Annotated

from advisor.errors import UsageError
from advisor.game.money import parse_percent
from advisor.options import (
    FilePath,
    PaceKeywords,
    ShoeKeywords,
    StakingKeywords,
    WorkerKeywords,
    shoe_count,
)
from advisor.settings import Number, Option, file_path


def _risk(given: object) -> float:
    if not 0 < (share := float(parse_percent(given))) < 1:
        raise UsageError("use a percentage above 0 and below 100.")
    return share


class PlayKeywords(ShoeKeywords, StakingKeywords, PaceKeywords, total=False):
    """Every option that can change a figure. A sweep can vary any of them."""

    trip_shoes: Annotated[
        int | None,
        Option("A fresh bankroll every N shoes. Default: never; in a sweep, 1.", "N", shoe_count),
    ]
    risk: Annotated[
        Number | None,
        Option(
            "Risk for which to find the bankroll needed.", "PERCENT", _risk, 5, needs="trip_shoes"
        ),
    ]


class BacktestKeywords(PlayKeywords, WorkerKeywords, total=False):
    ledger: Annotated[
        FilePath | None, Option("Write every stake to a .csv or .parquet file.", "FILE", file_path)
    ]
    show_shoe: Annotated[
        str | int | None,
        Option("Show this shoe round by round; give its id or its place.", "SHOE", str),
    ]

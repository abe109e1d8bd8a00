"""A backtest's ledger as a frame: one row per stake."""

import numpy as np
import polars as pl

from advisor.game.rules import WINNERS
from advisor.game.stakes import RESULTS
from advisor.jobs.backtest.run import Job, PlayedBatch
from advisor.records.write import as_text

_MONEY = pl.col("stake", "profit", "commission", "rebate", "bankroll")


def _rows(job: Job, batch: PlayedBatch) -> pl.DataFrame:
    contender, priced, played, first_trip = batch
    entries = {name: played.entries[name].copy() for name in played.entries.dtype.names or ()}
    row, bet = entries["row"], entries["bet"]
    shoes, place = np.unique(priced.shoe[row], return_inverse=True)
    names = pl.Series([job.record.shoe_name(shoe) for shoe in shoes.tolist()], dtype=pl.String)
    spec = job.contenders[contender].strategy.spec
    return pl.DataFrame(
        {
            "strategy": pl.repeat(spec, len(row), dtype=pl.String, eager=True),
            "trip": played.trip[row] + first_trip + 1,
            "shoe": names.gather(place),
            "round": priced.number[row],
            "winner": pl.Series(WINNERS).gather(priced.winner[row]),
            "bet": pl.Series(priced.bets).gather(bet),
            "stake": entries["stake"],
            "result": pl.Series(RESULTS).gather(entries["result"]),
            "profit": entries["profit"],
            "commission": entries["commission"],
            "rebate": entries["rebate"],
            "ev": priced.ev_of(row)[np.arange(len(row)), bet],
            "expected_profit": entries["expected"] / 100,
            "bankroll": played.rounds["bankroll"][row],
        }
    ).with_columns(_MONEY.cast(pl.Decimal(38, 2)) / 100)


def for_a_file(job: Job, batch: PlayedBatch) -> pl.DataFrame:
    """Money is in exact decimals, and users' text is escaped for spreadsheets."""
    return _rows(job, batch).with_columns(as_text(pl.col("strategy")), as_text(pl.col("shoe")))


def for_analysis(job: Job, batch: PlayedBatch) -> pl.DataFrame:
    """Money is in floats, like every other figure of a result."""
    return _rows(job, batch).with_columns(_MONEY.cast(pl.Float64))

"""An audit's findings as polars frames."""

from typing import Any

import numpy as np
import polars as pl

from advisor.jobs.audit.bettors import BettorAccounts, StakedRecord
from advisor.jobs.audit.result import AuditResult

_TIMING = {"p_value": pl.Float64, "follows_edge": pl.Boolean, "mean_edge": pl.Float64}
_WRONG_PAYOUT: dict[str, Any] = {
    "bettor": pl.String,
    "shoe": pl.String,
    "round": pl.Int64,
    "file": pl.String,
    "line": pl.Int64,
    "bets": pl.List(pl.String),
    "staked": pl.Float64,
    "seen_in": pl.String,
    "table_profit": pl.Float64,
    "recorded_profit": pl.Float64,
    "difference": pl.Float64,
}


def summary_frame(found: AuditResult) -> pl.DataFrame:
    rows = [
        {"bettor": bettor.name, "bet": bet}
        | figures.to_json()
        | {name: getattr(bettor.timing.get(bet), name, None) for name in _TIMING}
        for bettor in found.bettors
        for bet, figures in bettor.by_bet.items()
    ]
    return pl.DataFrame(rows, schema_overrides=_TIMING)


def wrong_payouts_frame(found: AuditResult) -> pl.DataFrame:
    rows = [
        {"bettor": bettor.name} | payout.to_json()
        for bettor in found.bettors
        for payout in bettor.payouts.wrong
    ]
    return pl.DataFrame(rows, schema=_WRONG_PAYOUT)


def ledger_frame(record: StakedRecord, accounts: list[BettorAccounts]) -> pl.DataFrame:
    """Profit and expected profit are null for a stake that the result leaves out."""
    rounds, shoe_names = record.rounds, pl.Series(record.shoe_names)
    bet_ids = pl.Series([bet.id for bet in record.bets])
    frames = []
    for settled in accounts:
        bettor = settled.bettor
        columns = {
            "row": bettor.row,
            "shoe": shoe_names.gather(rounds.shoe[bettor.row]),
            "round": rounds.number[bettor.row],
            "bettor": pl.repeat(bettor.name, len(bettor.row), eager=True),
            "bet": bet_ids.gather(bettor.bet),
            "stake": bettor.amount / 100,
            "profit": np.where(settled.counted, settled.profit / 100, np.nan),
            "expected_profit": np.where(settled.counted, settled.expected / 100, np.nan),
            "outside_limits": settled.outside_limits,
        }
        frames.append(pl.DataFrame(columns, nan_to_null=True))
    return pl.concat(frames).sort("row", maintain_order=True).drop("row")

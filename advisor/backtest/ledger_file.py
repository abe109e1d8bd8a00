"""The rows of `--ledger`: one for each stake."""

import numpy as np
import polars as pl

from advisor.backtest.run import Job
from advisor.game.rules import WINNERS
from advisor.ledger.bettor import Played
from advisor.ledger.priced import Priced
from advisor.records.write import as_text


def ledger_rows(
    job: Job, contender: int, priced: Priced, played: Played, first_trip: int
) -> pl.DataFrame:
    entries = played.entries
    row, bet = entries["row"].copy(), entries["bet"].copy()
    money = {name: entries[name].copy() for name in ("stake", "profit", "commission", "rebate")}
    money["bankroll"] = played.rounds["bankroll"][row]
    exact = {name: pl.col(name).cast(pl.Decimal(38, 2)) / 100 for name in money}
    shoes, place = np.unique(priced.shoe[row], return_inverse=True)
    names = pl.Series([job.record.shoe_name(shoe) for shoe in shoes.tolist()], dtype=pl.String)
    won = np.sign(money["profit"] - money["rebate"] + money["commission"])
    return pl.DataFrame(money).select(
        strategy=as_text(pl.repeat(job.contenders[contender].plan.spec, pl.len())),
        trip=pl.Series(played.trip[row] + first_trip + 1),
        shoe=as_text(pl.lit(names.gather(place))),
        round=pl.Series(priced.number[row]),
        winner=pl.Series(WINNERS).gather(priced.winner[row]),
        bet=pl.Series(priced.bets).gather(bet),
        stake=exact["stake"],
        result=pl.Series(["lost", "pushed", "won"]).gather(won + 1),
        profit=exact["profit"],
        commission=exact["commission"],
        rebate=exact["rebate"],
        ev=pl.Series(priced.ev[row, bet]),
        expected_profit=pl.Series(entries["expected"] / 100),
        bankroll=exact["bankroll"],
    )

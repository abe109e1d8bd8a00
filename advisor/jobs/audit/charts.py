"""What an audit's page draws, cut down to a size that a page can hold."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers
from advisor.jobs.audit.bettors import StakedRecord
from advisor.jobs.audit.result import (
    GIVEN_IN_FULL,
    BetChart,
    BettorAudit,
    EdgeBand,
    ProfitCurve,
    ShoeTrace,
)
from advisor.jobs.audit.settling import BettorAccounts
from advisor.jobs.audit.timing_findings import RecordTiming

_MOST_BETS, _SHOES_ON_A_PAGE, _BANDS, _MOST_POINTS = 6, 240, 10, 600


def with_charts(
    record: StakedRecord,
    timing: RecordTiming,
    found: list[BettorAudit],
    accounts: list[BettorAccounts],
) -> tuple[BettorAudit, ...]:
    """Add charts for the bettors of most concern, and for their most interesting bets."""
    drawn = sorted(range(len(found)), key=lambda at: found[at].concern, reverse=True)[
        :GIVEN_IN_FULL
    ]
    column = {bet.id: at for at, bet in enumerate(record.bets)}

    def interest(at: int, bet: str) -> tuple[bool, bool, float]:
        own = found[at].timing[bet]
        return own.follows_edge, own.stakes_vary, found[at].by_bet[bet].wagered

    bets = [(at, bet) for at in drawn for bet in found[at].timing]
    bets.sort(key=lambda pair: interest(*pair), reverse=True)
    # Flat stakes make a dull chart, which is drawn only if there is no other.
    bets = [(at, bet) for at, bet in bets if found[at].timing[bet].stakes_vary][
        :_MOST_BETS
    ] or bets[:1]
    charts: dict[int, dict[str, BetChart]] = {at: {} for at in drawn}
    for at, bet in bets:
        rows, stakes = timing.stakes_by_round(accounts[at].bettor, column[bet])
        shoes = _SHOES_ON_A_PAGE // len(bets)
        charts[at][bet] = _bet_chart(record, timing.edges.ev[bet], rows, stakes, shoes)
    return tuple(
        replace(figures, charts=charts[at], curve=_profit_curve(accounts[at]))
        if at in charts
        else figures
        for at, figures in enumerate(found)
    )


def _bet_chart(
    record: StakedRecord, ev: NDArray[np.float32], rows: Integers, stakes: Integers, most_shoes: int
) -> BetChart:
    """`rows` are the rounds of the bettor's shoes, and `stakes` has 0 for no bet."""
    shoe, edge = record.rounds.shoe[rows], ev[rows].astype(np.float64)
    shoes = np.unique(shoe)
    if len(shoes) > most_shoes:
        shoes = shoes[shoes >= shoe[stakes > 0][0]][:most_shoes]
    traces = (
        ShoeTrace(
            record.shoe_names[index],
            tuple(record.rounds.number[rows[shoe == index]].tolist()),
            tuple(edge[shoe == index].round(6).tolist()),
            tuple((stakes[shoe == index] / 100).tolist()),
        )
        for index in shoes
    )
    bands = (
        EdgeBand(edge[own[0]], edge[own[-1]], len(own), float(stakes[own].mean()) / 100)
        for own in np.array_split(np.argsort(edge), min(_BANDS, len(edge)))
    )
    return BetChart(tuple(traces), tuple(bands))


def _profit_curve(settled: BettorAccounts) -> ProfitCurve:
    profit, expected = (
        np.append(0, np.cumsum(amounts[settled.counted] / 100))
        for amounts in (settled.profit, settled.expected)
    )
    at = np.unique(np.linspace(0, len(profit) - 1, _MOST_POINTS).round().astype(np.int64))
    return ProfitCurve(
        *(tuple(series.round(2).tolist()) for series in (at, profit[at], expected[at]))
    )

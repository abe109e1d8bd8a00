"""What an audit's page draws, cut down to a size that a page can hold."""

import numpy as np
from numpy.typing import NDArray

from advisor.audit.bettors import StakedRecord
from advisor.audit.settling import Settled
from advisor.game.settlement import Integers
from advisor.results.audit import BetChart, EdgeBand, ProfitCurve, ShoeTrace

_MOST_SHOES, _BANDS, _MOST_POINTS = 40, 10, 600


def bet_chart(
    record: StakedRecord, ev: NDArray[np.float32], rows: Integers, stakes: Integers
) -> BetChart:
    """`rows` are the rounds of the bettor's shoes, and `stakes` has 0 for no bet."""
    shoe, edge = record.rounds.shoe[rows], ev[rows].astype(np.float64)
    shoes = np.unique(shoe)
    if len(shoes) > _MOST_SHOES:
        shoes = shoes[shoes >= shoe[stakes > 0][0]][:_MOST_SHOES]
    traces = (
        ShoeTrace(
            record.shoe_names[each],
            tuple(record.rounds.number[rows[shoe == each]].tolist()),
            tuple(edge[shoe == each].round(6).tolist()),
            tuple((stakes[shoe == each] / 100).tolist()),
        )
        for each in shoes
    )
    bands = (
        EdgeBand(edge[own[0]], edge[own[-1]], len(own), float(stakes[own].mean()) / 100)
        for own in np.array_split(np.argsort(edge), min(_BANDS, len(edge)))
    )
    return BetChart(tuple(traces), tuple(bands))


def profit_curve(settled: Settled) -> ProfitCurve:
    profit, expected = (
        np.append(0, np.cumsum(each[settled.counted] / 100))
        for each in (settled.profit, settled.expected)
    )
    at = np.unique(np.linspace(0, len(profit) - 1, _MOST_POINTS).round().astype(np.int64))
    return ProfitCurve(*(tuple(each.round(2).tolist()) for each in (at, profit[at], expected[at])))

"""The user's own stakes, settled and valued by the ledger that backtests use."""

from dataclasses import replace
from functools import cache

import numpy as np

from advisor.game.position import Position, ShoeRecord
from advisor.game.table import Table
from advisor.ledger.given import Totals, settle_stakes
from advisor.ledger.priced import RoundPricer
from advisor.live.priceable import priceable_shoe


class OwnBets:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._pricer = cache(lambda bets: RoundPricer(table, bets))
        # The totals at the end of each earlier shoe, so that only the last is settled again.
        self._finished: list[tuple[ShoeRecord, Totals]] = []
        self._asked: object = None
        self._answer = Totals()

    def totals(self, position: Position) -> Totals:
        """Of the rounds that are over."""
        shoes = position.earlier_shoes
        over = {n: stakes for n, stakes in position.stakes.items() if n < position.number}
        if (asked := (shoes, position.rounds, over)) != self._asked:
            current = ShoeRecord(position.rounds, over)
            self._asked, self._answer = asked, self._after(self._before(shoes), current)
        return self._answer

    def _before(self, shoes: tuple[ShoeRecord, ...]) -> Totals:
        finished = self._finished
        del finished[len(shoes) :]
        while finished and finished[-1][0] is not shoes[len(finished) - 1]:
            finished.pop()
        totals = finished[-1][1] if finished else Totals()
        for shoe in shoes[len(finished) :]:
            totals = self._after(totals, shoe)
            finished.append((shoe, totals))
        return totals

    def _after(self, totals: Totals, shoe: ShoeRecord) -> Totals:
        entered = sum(map(len, shoe.stakes.values()))
        if not entered:
            return totals
        rounds, arrays = priceable_shoe(shoe, self._table)
        placed = [shoe.stakes.get(seen.number, {}) for seen in rounds]
        if any(placed):
            pricer = self._pricer(frozenset().union(*placed))
            stakes = np.array([[each.get(bet, 0) for bet in pricer.ids] for each in placed])
            totals = totals.after(settle_stakes(pricer, pricer.price(arrays), stakes))
        without_result = entered - sum(map(len, placed))
        return replace(totals, not_settled=totals.not_settled + without_result)

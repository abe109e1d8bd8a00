"""The user's own stakes, settled and valued by the ledger that backtests use."""

from dataclasses import replace
from functools import cache

import numpy as np

from advisor.game.position import Position, ShoeRecord
from advisor.game.table import Table
from advisor.ledger.given import Totals, settle_stakes
from advisor.ledger.priced import RoundPricer
from advisor.live.priceable import ShoeRecords, priceable_batch, shoe_batches


class OwnBets:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._pricer = cache(lambda bets: RoundPricer(table, bets, reads_prices=False))
        # Totals at the ends of earlier shoes, so that only the last shoe is settled again.
        self._finished: list[tuple[ShoeRecords, Totals]] = [((), Totals())]
        self._asked: object = None
        self._answer = Totals()

    def totals(self, position: Position) -> Totals:
        """The totals of the user's stakes on finished rounds."""
        shoes = position.earlier_shoes
        over = {n: stakes for n, stakes in position.stakes.items() if n < position.number}
        if (asked := (shoes, position.rounds, over)) != self._asked:
            current = (ShoeRecord(position.rounds, over),)
            self._asked, self._answer = asked, self._after(self._before(shoes), current)
        return self._answer

    def _before(self, shoes: ShoeRecords) -> Totals:
        while shoes[: len(self._finished[-1][0])] != self._finished[-1][0]:
            self._finished.pop()
        done, totals = self._finished[-1]
        for batch in shoe_batches(shoes, len(done)):
            done, totals = done + batch, self._after(totals, batch)
            self._finished.append((done, totals))
        return totals

    def _after(self, totals: Totals, batch: ShoeRecords) -> Totals:
        entered = sum(len(stakes) for shoe in batch for stakes in shoe.stakes.values())
        if not entered:
            return totals
        rounds, arrays = priceable_batch(batch, self._table)
        by_shoe = {shoe.rounds[0].shoe: shoe.stakes for shoe in batch if shoe.rounds}
        placed = [by_shoe[seen.shoe].get(seen.number, {}) for seen in rounds]
        if any(placed):
            pricer = self._pricer(frozenset().union(*placed))
            stakes = np.array([[by_bet.get(bet, 0) for bet in pricer.ids] for by_bet in placed])
            totals = totals.after(settle_stakes(pricer, pricer.price(arrays), stakes))
        without_result = entered - sum(map(len, placed))
        return replace(totals, not_settled=totals.not_settled + without_result)

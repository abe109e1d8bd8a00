"""Where a built-in strategy's wishes come from: a pick, or the Kelly optimiser."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from advisor.game.limits import Counts
from advisor.ledger.kernel import Book, Deal
from advisor.ledger.priced import Market, Priced
from advisor.ledger.specs import Plan
from advisor.odds.kelly import Kelly
from strategies.picks import Marks


class Turn(NamedTuple):
    """Some rows to play. A policy fills in `deal.wanted`, and advances through all of them."""

    priced: Priced
    deal: Deal
    book: Book
    rows: range
    advance: Callable[[int, int], int]  # plays from a row up to another; gives the entries so far
    rehearsal: bool  # the round is not dealt yet, and will be played again once it is


class Picker:
    """A built-in pick. All its wishes are known at once; the kernel sizes them."""

    reads_bankroll = False

    def __init__(self, plan: Plan, market: Market) -> None:
        self.plan, self.market = plan, market

    def marks(self, priced: Priced) -> Marks:
        pick, _ = self.plan.parts
        return pick.marks(priced.past, **{key: self.plan.parameters[key] for key in pick.defaults})

    def wanted(self, priced: Priced) -> Counts:
        return self.marks(priced).astype(np.int64)

    def drive(self, turn: Turn) -> None:
        turn.advance(turn.rows.start, turn.rows.stop)


class KellyStaker(Picker):
    """Asks the optimiser in each round where the pick finds a positive bet."""

    reads_bankroll = True

    def __init__(self, plan: Plan, market: Market) -> None:
        super().__init__(plan, market)
        self._kelly = Kelly(market.table, market.bets, market.pricer.families)

    def wanted(self, priced: Priced) -> Counts:
        return np.zeros(priced.ev.shape, np.int64)

    def drive(self, turn: Turn) -> None:
        priced, deal, book, rows, advance, _ = turn
        marks, limits, ids = self.marks(priced), self.market.limits, self.market.ids
        done = rows.start
        for row in np.flatnonzero((marks & (priced.ev > 0)).any(axis=1)).tolist():
            if row not in rows:
                continue
            advance(done, row)
            done, account = row, book.accounts[deal.trip[row]]
            if account["stopped"]:
                continue
            # Left free, it may hedge with any losing bet; tied to a bet, only cover it.
            others = priced.offered[row] & (priced.ev[row] <= 0)
            if self.plan.named_bets:
                others &= (limits["is_main"] == 1) & limits["needs_main"][marks[row]].any()
            advice = self._kelly.advise(
                np.split(priced.chances[row], self.market.family_starts[1:-1]),
                priced.ev[row],
                int(account["bankroll"]),
                self.plan.parameters["fraction"],
                int(priced.number[row]),
                marks[row] | others,
            )
            deal.wanted[row] = [advice.stakes.get(bet, 0) for bet in ids]
        advance(done, rows.stop)

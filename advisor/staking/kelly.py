"""The size that asks the Kelly optimiser."""

from dataclasses import dataclass

import numpy as np

from advisor.game.table import Table
from advisor.ledger.staker import RowsToPlay, Staker
from advisor.odds.kelly import DEFAULT_FRACTION, Kelly, parse_fraction
from advisor.staking.composed import Pick, Recipe, Size
from advisor.staking.protocol import Parameter, Seating, Traits


@dataclass(frozen=True)
class KellySize(Size):
    fraction: float

    @property
    def traits(self) -> Traits:
        return Traits(
            reads_cards=True, reads_prices=True, reads_bankroll=True, only_when_positive=True
        )

    def further_bets(self, pick: Pick, table: Table) -> set[str]:
        needs_main = any(table.bets[bet].needs_main_bet for bet in pick.named_bets)
        return {bet.id for bet in table.bets.values() if bet.is_main and needs_main}

    def staker(self, pick: Pick, main: str | None, seating: Seating) -> Staker:
        return _KellyStaker(pick, self.fraction, seating)


class _KellyStaker(Staker):
    """Asks the optimiser in each round where the pick finds a positive bet."""

    def __init__(self, pick: Pick, fraction: float, seating: Seating) -> None:
        self._pick, self._fraction, self._pricer = pick, fraction, seating.pricer
        self._kelly = Kelly(self._pricer.table, self._pricer.bets, self._pricer.pricer.families)

    @property
    def read_bankroll(self) -> bool:
        return True

    def drive(self, turn: RowsToPlay) -> None:
        priced, inputs, out, rows, advance, _ = turn
        marks, limits, ids = self._pick.units(priced) > 0, self._pricer.limits, self._pricer.ids
        done = rows.start
        for row in np.flatnonzero((marks & (priced.ev > 0)).any(axis=1)).tolist():
            if row not in rows:
                continue
            advance(done, row)
            done, account = row, out.accounts[inputs.trip[row]]
            if account["stopped"]:
                continue
            # A pick that may choose any bet may also hedge with any losing one. A pick that names
            # its bet may add only the main bet that the table demands beside it.
            others = priced.offered[row] & (priced.ev[row] <= 0)
            if self._pick.named_bets:
                others &= (limits["is_main"] == 1) & limits["needs_main"][marks[row]].any()
            advice = self._kelly.advise(
                np.split(priced.chances[row], self._pricer.family_starts[1:-1]),
                priced.ev[row],
                int(account["bankroll"]),
                self._fraction,
                int(priced.number[row]),
                marks[row] | others,
            )
            inputs.wanted[row] = [advice.stakes.get(bet, 0) for bet in ids]
        advance(done, rows.stop)


KELLY: Recipe[Size] = Recipe(
    "Stake a share of the Kelly optimum, over all bets at once",
    [
        Parameter(
            "fraction",
            "the share of full Kelly, above 0 and up to 1",
            parse_fraction,
            DEFAULT_FRACTION,
        )
    ],
    lambda values, _: KellySize(values["fraction"]),
)

"""Stakes that a person really placed: live, at the practice table or in a log."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from advisor.arrays import Integers
from advisor.game.settlement import exact_sum
from advisor.ledger.bettor import Bettor, Played
from advisor.ledger.layout import NOT_SETTLED
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.ledger.staker import Sizing, Staker
from advisor.ledger.terms import Staking


class _GivenStakes(Staker):
    sizing = Sizing(as_given=True)

    def __init__(self, stakes: Integers) -> None:
        self._stakes = stakes

    def wanted(self, priced: PricedRounds) -> Integers:
        return self._stakes


def settle_stakes(
    pricer: RoundPricer, priced: PricedRounds, stakes: Integers, rows: range | None = None
) -> Played:
    """Settle and value stakes, given in hundredths by round and bet, just as they were placed.

    No limit clips them. The account starts at 0, so its bankroll is the profit so far.
    """
    bettor = Bettor(_GivenStakes(stakes), pricer, Staking(bankroll=0))
    return bettor.play(priced, np.zeros(len(priced), np.int64), rows)


def settle_round(
    pricer: RoundPricer, priced: PricedRounds, row: int, stakes: Mapping[str, int]
) -> Played:
    """`settle_stakes` for one round, with the stakes by bet id."""
    wanted = np.zeros(priced.decided.shape, np.int64)
    wanted[row] = [stakes.get(bet, 0) for bet in pricer.ids]
    return settle_stakes(pricer, priced, wanted, range(row, row + 1))


@dataclass(frozen=True)
class Totals:
    """A ledger's entries, summed. Money is in hundredths."""

    bets: int = 0
    wagered: int = 0
    profit: int = 0
    expected_profit: float = 0.0
    not_settled: int = 0  # stakes handed back, because the cards as entered do not decide them

    def after(self, played: Played) -> Self:
        entries = played.entries
        return replace(
            self,
            bets=self.bets + len(entries),
            wagered=self.wagered + exact_sum(entries["stake"]),
            profit=self.profit + exact_sum(entries["profit"]),
            expected_profit=self.expected_profit + float(entries["expected"].sum()),
            not_settled=self.not_settled + int(played.reasons[NOT_SETTLED]),
        )

"""The result: each bettor's stakes, settled and valued by the ledger."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from advisor.arrays import Integers
from advisor.game.settlement import LOST, PUSHED, WON
from advisor.jobs.audit.bettors import RecordedBettor, StakedRecord
from advisor.jobs.audit.result import StakeFigures
from advisor.ledger.bettor import Played
from advisor.ledger.given import Totals, settle_stakes
from advisor.ledger.luck import luck_of
from advisor.ledger.luck_shares import BEYOND_LUCK
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.ledger.stake_groups import StakeGroups

_SHOES_PER_BATCH = 64


class Account:
    """Sums over some of one bettor's stakes. Money is in hundredths."""

    def __init__(self, pricer: RoundPricer) -> None:
        self._pricer, self._groups = pricer, StakeGroups.none(len(pricer.bets))
        self._totals, self._variance = Totals(), 0.0
        self._results = dict.fromkeys((WON, LOST, PUSHED), 0)

    def add(self, played: Played) -> None:
        self._totals = self._totals.after(played)
        self._variance += float(played.rounds["variance"].sum())
        self._groups += StakeGroups.of(self._pricer, played)
        for result in self._results:
            self._results[result] += int((played.entries["result"] == result).sum())

    def figures(self, hours: float, wrong_payouts: int, among: int) -> StakeFigures:
        """The figures. `among` counts the record's results, to allow for multiple tests."""
        totals = self._totals
        luck = luck_of(
            self._groups,
            self._pricer,
            totals.profit,
            totals.expected_profit,
            self._variance,
            stakes_follow_results=True,
        )
        stands_out = min(luck.worse, luck.better) * among < BEYOND_LUCK / 2
        return StakeFigures(
            bets=totals.bets,
            wins=self._results[WON],
            losses=self._results[LOST],
            pushes=self._results[PUSHED],
            wagered=totals.wagered / 100,
            profit=totals.profit / 100,
            expected_profit=totals.expected_profit / 100,
            expected_per_hour=totals.expected_profit / 100 / hours,
            wrong_payouts=wrong_payouts,
            luck=replace(luck, beyond_luck=luck.beyond_luck and stands_out),
        )


class BettorAccounts:
    """One bettor's accounts. The arrays have one element per stake."""

    def __init__(self, record: StakedRecord, bettor: RecordedBettor, pricer: RoundPricer) -> None:
        self.bettor, self._pricer = bettor, pricer
        self.by_bet = {bet: Account(pricer) for bet in bettor.bets}
        # Bets in one round are not independent, so the whole needs an account of its own.
        self.whole = Account(pricer) if len(self.by_bet) > 1 else self.by_bet[bettor.bets[0]]
        self.counted = record.counts_in_result[bettor.row, bettor.bet]
        self.profit = np.zeros(len(bettor.row), np.int64)
        self.expected = np.zeros(len(bettor.row))

    def stakes_in(self, rows: range) -> Integers:
        """Indices of the stakes to settle in these rounds."""
        first, stop = np.searchsorted(self.bettor.row, (rows.start, rows.stop))
        return int(first) + np.flatnonzero(self.counted[first:stop])

    def add(self, priced: PricedRounds, first_row: int, stakes: Integers) -> None:
        played = self._play(priced, first_row, stakes)
        self.whole.add(played)
        self.profit[stakes] = played.entries["profit"]
        self.expected[stakes] = played.entries["expected"]
        for bet, account in self.by_bet.items():
            own = stakes[self.bettor.bet[stakes] == bet]
            if account is not self.whole and len(own):
                account.add(self._play(priced, first_row, own))

    def _play(self, priced: PricedRounds, first_row: int, stakes: Integers) -> Played:
        bettor, placed = self.bettor, np.zeros((len(priced), len(self._pricer.bets)), np.int64)
        rows = bettor.row[stakes] - first_row
        placed[rows, bettor.bet[stakes]] = bettor.amount[stakes]
        return settle_stakes(self._pricer, priced, placed, range(rows[0], rows[-1] + 1))


def settle_record(
    record: StakedRecord, bettors: list[RecordedBettor], advance: Callable[[float], None]
) -> list[BettorAccounts]:
    """Settle every bettor's stakes. `advance` is called with each step's share of the work."""
    work = sum((bettor.row[-1] - bettor.row[0]) * (len(bettor.bets) + 1) for bettor in bettors)
    pricer = RoundPricer(record.table, [bet.id for bet in record.bets], job_rounds=int(work))
    settled = [BettorAccounts(record, bettor, pricer) for bettor in bettors]
    shoes = record.rounds.shoe_count
    for first in range(0, shoes, _SHOES_PER_BATCH):
        stop = min(first + _SHOES_PER_BATCH, shoes)
        rows = range(record.starts[first], record.starts[stop])
        due = [
            (accounts, stakes) for accounts in settled if len(stakes := accounts.stakes_in(rows))
        ]
        if due:
            priced = pricer.price(record.rounds.shoes(first, stop))
            for accounts, stakes in due:
                accounts.add(priced, rows.start, stakes)
        advance((stop - first) / shoes)
    return settled

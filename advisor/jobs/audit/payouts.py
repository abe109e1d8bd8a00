"""The payout check: rounds whose recorded payout, balance or result differs from the table's.

Logs differ in what they mean by a payout or a balance. Each file is read in the way that most of
its lines fit, and the answer says which that was.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers, Mask
from advisor.game.cases import UNSETTLED
from advisor.game.rules import WINNERS
from advisor.game.stakes import LOST, PUSHED, WON, line_records, result_of_line, settle
from advisor.jobs.audit.bettors import RecordedBettor, StakedRecord
from advisor.jobs.audit.result import Payouts, WrongPayout
from advisor.records.stakes import NOT_RECORDED, StatedResult

_AS_STATED = {WON: StatedResult.WON, LOST: StatedResult.LOST, PUSHED: StatedResult.PUSHED}


class PayoutMeaning(Enum):
    NET = "A payout is read as the profit, negative for a loss."
    WINNINGS = "A payout is read as the winnings, 0 for a loss."
    RETURN = "A payout is read as the winnings with the stake returned."
    SIZE = "A payout is read as the amount won or lost, without a sign."


class BalanceMeaning(Enum):
    AFTER = "A balance is read as standing after the round is settled."
    BEFORE = "A balance is read as standing before the stake is placed."
    BETWEEN = "A balance is read as standing after the stake is placed and before it is settled."


class _Due(NamedTuple):
    """What the table owes for each slip. Money is in hundredths."""

    known: Mask  # false where the record cannot settle one of its stakes
    staked: Integers
    profit: Integers  # without any rebate
    winnings: Integers  # the profit of its winning stakes
    rebate: Integers
    pushed: Integers  # the stakes that go back
    result: Integers  # the StatedResult of a slip with one stake; else NOT_STATED


@dataclass(frozen=True, eq=False)
class _Interpretation:
    """One interpretation of a column. Each comparison is attributed to the slip that it tests."""

    meaning: PayoutMeaning | BalanceMeaning
    slip: Integers
    excess: Integers  # over what was due

    def misfits(self, file_of_slip: Integers, files: int) -> Integers:
        return np.bincount(file_of_slip[self.slip[self.excess != 0]], minlength=files)


class PayoutCheck:
    """Checks a record's payouts. Arrays have one element per slip."""

    def __init__(self, record: StakedRecord) -> None:
        self._record, self._slips = record, record.stakes.slips
        self._due = due = _due(record)
        # A rebate may be paid with each round, or apart from the log.
        profits = [due.profit, due.profit + due.rebate] if due.rebate.any() else [due.profit]
        self._meanings: dict[int, list[str]] = {}
        self._has_payout, self._payout_excess = self._best(
            [reading for profit in profits for reading in self._payout_readings(profit)]
        )
        self._has_balance, self._balance_excess = self._best(
            [reading for profit in profits for reading in self._balance_readings(profit)]
        )
        self._has_result, self._wrong_result = self._results()

    def of(self, bettor: RecordedBettor) -> Payouts:
        own, row = bettor.slips, self._slips.row[bettor.slips]
        checked = (self._has_payout | self._has_balance | self._has_result)[own]
        odd = (self._payout_excess[own] != 0) | (self._balance_excess[own] != 0)
        rounds = np.unique(row[odd | self._wrong_result[own]])
        firsts, stops = np.searchsorted(row, rounds), np.searchsorted(row, rounds + 1)
        wrong = tuple(self._wrong_round(own[span]) for span in map(slice, firsts, stops))
        files = np.unique(self._slips.file[own[checked]]).tolist()
        read_as = (meaning for file in files for meaning in self._meanings.get(file, ()))
        is_tie = self._record.rounds.winner[row] == WINNERS.index("tie")
        ties = np.unique(row[checked & is_tie & (self._due.pushed[own] > 0)])
        pushed = np.append(0, np.cumsum(self._due.pushed[own]))
        short = np.array([-round(100 * (payout.difference or 0)) for payout in wrong])
        taken = np.isin(rounds, ties) & (short == pushed[stops] - pushed[firsts])
        return Payouts(
            checked=len(np.unique(row[checked])),
            difference=round(sum((payout.difference or 0 for payout in wrong), 0.0), 2),
            read_as=tuple(dict.fromkeys(read_as)),
            wrong=wrong,
            ties=len(ties),
            taken_on_ties=int(taken.sum()),
        )

    def _wrong_round(self, slips: Integers) -> WrongPayout:
        """Describe the wrong payout in one bettor's slips on one round."""
        record, stakes, excess = self._record, self._record.stakes, None
        if len(at_fault := slips[self._payout_excess[slips] != 0]):
            seen_in, excess = "payout", int(self._payout_excess[slips].sum())
        elif self._balance_excess[slips].any():
            seen_in, excess, at_fault = "balance", int(self._balance_excess[slips].sum()), slips
        else:
            seen_in, at_fault = "result", slips[self._wrong_result[slips]]
        starts, stops = (np.searchsorted(stakes.slip, at_fault + offset) for offset in (0, 1))
        bets = (
            stakes.bets[bet] for a, b in zip(starts, stops, strict=True) for bet in stakes.bet[a:b]
        )
        shoe, number = record.place(self._slips.row[slips[0]])
        profit = int(self._due.profit[slips].sum())
        return WrongPayout(
            shoe=shoe,
            round=number,
            file=stakes.files[self._slips.file[at_fault[0]]],
            line=int(self._slips.line[at_fault[0]]) or None,
            bets=tuple(dict.fromkeys(bets)),
            staked=int(self._due.staked[slips].sum()) / 100,
            seen_in=seen_in,
            table_profit=profit / 100,
            recorded_profit=None if excess is None else (profit + excess) / 100,
            difference=None if excess is None else excess / 100,
        )

    def _best(self, readings: list[_Interpretation]) -> tuple[Mask, Integers]:
        """Which slips are tested, and their excess, under each file's best interpretation."""
        file, files = self._slips.file, len(self._record.stakes.files)
        best = np.argmin([reading.misfits(file, files) for reading in readings], axis=0)
        tested, excess = np.zeros(len(file), dtype=bool), np.zeros(len(file), np.int64)
        for index, reading in enumerate(readings):
            chosen = best[file[reading.slip]] == index
            tested[reading.slip[chosen]] = True
            excess[reading.slip[chosen]] = reading.excess[chosen]
            for file_index in np.unique(file[reading.slip[chosen]]).tolist():
                self._meanings.setdefault(file_index, []).append(reading.meaning.value)
        return tested, excess

    def _payout_readings(self, profit: Integers) -> Iterator[_Interpretation]:
        due, payout = self._due, self._slips.payout
        given = due.known & (payout != NOT_RECORDED)
        slip = np.flatnonzero(given & ((due.staked > 0) | (payout != 0)))
        paid, profit = payout[slip], profit[slip]
        yield _Interpretation(PayoutMeaning.NET, slip, paid - profit)
        yield _Interpretation(PayoutMeaning.WINNINGS, slip, paid - due.winnings[slip])
        yield _Interpretation(PayoutMeaning.WINNINGS, slip, paid - np.maximum(profit, 0))
        yield _Interpretation(PayoutMeaning.RETURN, slip, paid - profit - due.staked[slip])
        lost = (profit < 0) | (self._slips.stated_result[slip] == StatedResult.LOST)
        yield _Interpretation(PayoutMeaning.SIZE, slip, np.where(lost, -paid, paid) - profit)

    def _balance_readings(self, profit: Integers) -> Iterator[_Interpretation]:
        """Compare each balance with the bettor's previous one, so that an error counts once."""
        order = np.argsort(self._slips.bettor, kind="stable")
        slips, due = self._slips, self._due
        begins = np.diff(slips.bettor[order], prepend=-1) != 0
        # From here on, an index is one bettor's round, however many slips it has.
        firsts = np.flatnonzero(begins | (np.diff(slips.row[order], prepend=-1) != 0))

        def by_round(by_slip: NDArray[Any], join: np.ufunc = np.add) -> Any:
            return join.reduceat(by_slip[order], firsts)

        made, staked = by_round(profit), by_round(due.staked)
        unknown = by_round(~due.known, np.logical_or)
        gaps = np.cumsum(begins[firsts] | ~slips.follows_on[order[firsts]])
        has_balance, place = slips.balance != NOT_RECORDED, np.argsort(order)
        earliest = by_round(np.where(has_balance, place, len(order)), np.minimum)
        latest = by_round(np.where(has_balance, place, -1), np.maximum)
        given = np.flatnonzero(latest >= 0)
        for meaning in BalanceMeaning:
            is_after = meaning is BalanceMeaning.AFTER
            at = (earliest if meaning is BalanceMeaning.BEFORE else latest)[given]
            balance = slips.balance[order[at]]
            if meaning is BalanceMeaning.BETWEEN:
                balance = balance + staked[given]
            settled = given + 1 if is_after else given  # how many rounds each balance includes
            excess = np.diff(balance - np.append(0, np.cumsum(made))[settled])
            doubts = gaps[given] + np.append(0, np.cumsum(unknown))[settled]
            comparable = np.diff(doubts) == 0
            tested = settled[1:] - 1
            wrong_payout = by_round(self._payout_excess != 0, np.logical_or)[tested]
            excess = _without_echoes(np.where(comparable, excess, 0), wrong_payout)
            yield _Interpretation(meaning, order[firsts[tested]][comparable], excess[comparable])

    def _results(self) -> tuple[Mask, Mask]:
        """Which slips state a result that can be tested, and which state a wrong one."""
        stated, due, file = self._slips.stated_result, self._due.result, self._slips.file
        tested = (stated != StatedResult.NOT_STATED) & (due != StatedResult.NOT_STATED)
        # A log that never says "push" may mean only "did not win" by "lost".
        tells_pushes = np.isin(file, file[stated == StatedResult.PUSHED])
        loosely = (stated == StatedResult.LOST) & (due == StatedResult.PUSHED) & ~tells_pushes
        return tested & ~loosely, tested & ~loosely & (stated != due)


def _without_echoes(excess: Integers, stands_alone: Mask) -> Integers:
    """One mistyped balance makes two differences wrong by opposite amounts. Keep only the first."""
    echoes = np.flatnonzero((excess[1:] != 0) & (excess[1:] == -excess[:-1]) & ~stands_alone[1:])
    kept = excess.copy()
    for before in echoes:
        if kept[before]:
            kept[before + 1] = 0
    return kept


def _due(record: StakedRecord) -> _Due:
    stakes, bet = record.stakes, record.bet_of_stake
    line, terms = record.lines[stakes.row, bet], line_records(record.table, record.bets)
    amounts, amount = np.unique(stakes.amount, return_inverse=True)
    kind = (amount * len(terms) + bet) * (terms.shape[1] + 1) + line - UNSETTLED
    _, examples, kind_of = np.unique(kind, return_index=True, return_inverse=True)
    by_kind = np.zeros((len(examples), 3), np.int64)
    for at, example in enumerate(examples):
        own_terms = terms[bet[example], line[example]]
        made, _, back = settle(int(amounts[amount[example]]), own_terms)
        by_kind[at] = made - back, back, _AS_STATED[result_of_line(own_terms)]
    profit, rebate, result = np.where(line == UNSETTLED, 0, by_kind[kind_of].T)

    def by_slip(by_stake: NDArray[Any]) -> Integers:
        sums = np.zeros(len(stakes.slips), np.int64)
        np.add.at(sums, stakes.slip, by_stake)
        return sums

    known = by_slip(line == UNSETTLED) == 0
    alone = known & (by_slip(np.ones(len(stakes), np.int64)) == 1)
    return _Due(
        known=known,
        staked=by_slip(stakes.amount),
        profit=by_slip(profit),
        winnings=by_slip(np.maximum(profit, 0)),
        rebate=by_slip(rebate),
        pushed=by_slip(stakes.amount * (result == StatedResult.PUSHED)),
        result=np.where(alone, by_slip(result), StatedResult.NOT_STATED),
    )

"""Run the timing test for each bettor and bet of a record."""

from collections.abc import Callable
from functools import cached_property

import numpy as np

from advisor.arrays import Integers
from advisor.jobs.audit.bettors import RecordedBettor, StakedRecord
from advisor.jobs.audit.edges import Edges
from advisor.jobs.audit.other_shoes import OtherShoes, other_shoes
from advisor.jobs.audit.result import ALARM_LEVEL, Timing
from advisor.jobs.audit.rule import fitted_rule
from advisor.jobs.audit.timing import TimingTest
from advisor.odds.prices import full_shoe_ev

_LONGEST_GAP_IN_SHOES = 5


class RecordTiming:
    def __init__(self, record: StakedRecord, rounds_per_hour: int) -> None:
        self._record, self._rounds_per_hour = record, rounds_per_hour
        self._has_cards = np.logical_or.reduceat(record.rounds.has_cards, record.starts[:-1])
        self._shoes = {bettor: self._shoes_to_test(bettor) for bettor in record.bettors}
        # Every p-value is corrected for all these tests, even if fewer bettors are requested: they
        # may have been chosen after looking at the rest.
        self.tests = sum(len(self._bets_with_cards(bettor)) for bettor in record.bettors)

    @cached_property
    def edges(self) -> Edges:
        return Edges.of(self._record.rounds, self._record.table, self._record.bets)

    @cached_property
    def _others(self) -> OtherShoes:
        return other_shoes(self._record.table, self._record.bets, like=self._record.rounds)

    def of(
        self, bettors: list[RecordedBettor], advance: Callable[[float], None]
    ) -> list[dict[str, Timing]]:
        """Each bettor's timing by bet. `advance` is called with each step's share of the work."""
        found: list[dict[str, Timing]] = [{} for _ in bettors]
        bets = [self._bets_with_cards(bettor) for bettor in bettors]
        steps = sum(map(len, bets))
        for column in sorted(set().union(*bets)):
            bet = self._record.bets[column]
            test = TimingTest(self.edges, self._others.scorer(bet))
            usual = full_shoe_ev(self._record.table, bet)
            for bettor, own_bets, timings in zip(bettors, bets, found, strict=True):
                if column in own_bets:
                    timings[bet.id] = self._timing(test, bettor, column, usual)
                    advance(1 / steps)
        return found

    def stakes_by_round(self, bettor: RecordedBettor, column: int) -> tuple[Integers, Integers]:
        """The rounds of the bettor's shoes with cards, and the stake on each; 0 for none."""
        rows = self._record.rows_of(self._shoes[bettor])
        own = (bettor.bet == column) & np.isin(bettor.row, rows)
        stakes = np.zeros(len(rows), np.int64)
        stakes[np.searchsorted(rows, bettor.row[own])] = bettor.amount[own]
        return rows, stakes

    def _shoes_to_test(self, bettor: RecordedBettor) -> Integers:
        """The bettor's shoes with cards, plus short gaps sat out, without duplicates."""
        ends = np.append(bettor.shoes[1:], bettor.shoes[-1] + 1)
        ends = np.where(ends - bettor.shoes - 1 <= _LONGEST_GAP_IN_SHOES, ends, bettor.shoes + 1)
        shoes = np.concatenate(list(map(np.arange, bettor.shoes, ends)))
        shoes = shoes[self._has_cards[shoes]]
        firsts = np.unique(self._record.first_identical[shoes], return_index=True)[1]
        return np.asarray(shoes[np.sort(firsts)])

    def _bets_with_cards(self, bettor: RecordedBettor) -> set[int]:
        testable = np.isin(self._record.rounds.shoe[bettor.row], self._shoes[bettor])
        return set(np.unique(bettor.bet[testable]).tolist())

    def _timing(
        self, test: TimingTest, bettor: RecordedBettor, column: int, usual: float
    ) -> Timing:
        record, bet = self._record, self._record.bets[column]
        rows, stakes = self.stakes_by_round(bettor, column)
        tested = test.of(rows, stakes)
        alone, least = tested or (1.0, 1.0)
        p_value, rule = min(alone * self.tests, 1.0), None
        if p_value <= ALARM_LEVEL:
            others, pace = self._others.edges, self._rounds_per_hour
            rule = fitted_rule(record, bet, self.edges, others, rows, stakes, pace)
        return Timing(
            p_value=p_value,
            p_value_alone=alone,
            follows_edge=rule is not None,
            stakes_vary=tested is not None,
            enough_shoes=least * self.tests <= ALARM_LEVEL,
            shoes=len(self._shoes[bettor]),
            mean_edge=float(np.average(self.edges.ev[bet.id][rows], weights=stakes)),
            usual_edge=usual,
            count=rule,
        )

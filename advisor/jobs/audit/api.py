"""`run_audit`: the audit of stakes that people really placed."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Unpack

import numpy as np

from advisor import reports
from advisor.arrays import Integers
from advisor.errors import UsageError, did_you_mean
from advisor.execution.sources import Sample
from advisor.execution.workers import one_blas_thread
from advisor.jobs.audit.bettors import (
    RecordedBettor,
    StakedRecord,
    settle_record,
    staked_record,
)
from advisor.jobs.audit.foresight import ForesightTest
from advisor.jobs.audit.options import AuditKeywords
from advisor.jobs.audit.payouts import PayoutCheck
from advisor.jobs.audit.result import (
    ALARM_LEVEL,
    OTHER_SHOES,
    AuditResult,
    BettorAudit,
    Foresight,
    ShoeTrace,
    Timing,
    Together,
)
from advisor.jobs.audit.rule import fitted_rule
from advisor.jobs.audit.timing import Edges, OtherShoes, TimingTest, other_shoes
from advisor.jobs.base import Progress, checked_progress, provenance
from advisor.jobs.shoes import ShoesOrFiles, sample_of
from advisor.pricing.prices import full_shoe_ev
from advisor.records.journal import latest_journal_path
from advisor.settings import Settings, setting
from advisor.text import quoted

# --- Run the tests that need the cards, timing and foresight, for each bettor of a record

_LONGEST_GAP_IN_SHOES = 5


class CardTests:
    def __init__(self, record: StakedRecord, rounds_per_hour: int) -> None:
        self._record, self._rounds_per_hour = record, rounds_per_hour
        # Every p-value is corrected for all these tests, even if fewer bettors are requested: they
        # may have been chosen after looking at the rest.
        self.timing_tests = sum(len(self._bets_to_time(bettor)) for bettor in record.bettors)

    @cached_property
    def edges(self) -> Edges:
        return Edges.of(self._record.rounds, self._record.table, self._record.bets)

    @property
    def _others(self) -> OtherShoes:
        """Not kept here, since a result holds on to these tests for its charts."""
        return other_shoes(self._record.table, self._record.bets, like=self._record.rounds)

    @cached_property
    def _foresight(self) -> ForesightTest:
        return ForesightTest(self._record.table, self._record.bets, self._record.rounds)

    def foresight(self, bettor: RecordedBettor) -> Foresight:
        rows = self._record.rows_of(self._shoes_to_test(bettor))
        if not len(rows := rows[self._record.rounds.has_cards[rows]]):
            return Foresight()
        stakes = {bet: bettor.stakes_in(rows, bet) for bet in bettor.bets}
        return self._foresight.of(rows, stakes, among=len(self._record.bettors))

    def timing(
        self, bettors: list[RecordedBettor], tests: int, advance: Callable[[float], None]
    ) -> list[dict[str, Timing]]:
        """Each bettor's timing by bet. `advance` is called with each step's share of the work."""
        found: list[dict[str, Timing]] = [{} for _ in bettors]
        bets = [self._bets_to_time(bettor) for bettor in bettors]
        steps = sum(map(len, bets))
        for column in sorted(set().union(*bets)):
            bet = self._record.bets[column]
            test = TimingTest(self.edges, self._others.scorer(bet))
            usual = full_shoe_ev(self._record.table, bet)
            for bettor, own_bets, timings in zip(bettors, bets, found, strict=True):
                if column in own_bets:
                    timings[bet.id] = self._timing(test, tests, bettor, column, usual)
                    advance(1 / steps)
        return found

    def together(self) -> Together:
        """Pool every bettor, since a few who were chosen after a look would prove nothing."""
        everyone = RecordedBettor.pooled(self._record.bettors)
        (timing,) = self.timing([everyone], len(self._bets_to_time(everyone)), lambda _: None)
        return Together(
            follows_edge=any(bet.follows_edge for bet in timing.values()), timing=timing
        )

    def traces(self, bettor: RecordedBettor, bet: str) -> list[ShoeTrace]:
        """The edge of a bet, and the stakes on it, in each of the shoes that are tested."""
        record, column = self._record, list(self.edges.ev).index(bet)
        shoes = self._shoes_to_test(bettor)
        rows, ends = record.rows_of(shoes), np.cumsum(np.diff(record.starts)[shoes])[:-1]
        edges, stakes = self.edges.ev[bet][rows].astype(np.float64), bettor.stakes_in(rows, column)
        by_round = record.rounds.number[rows], edges.round(6), stakes / 100
        names = (record.shoe_names[shoe] for shoe in shoes)
        return list(map(ShoeTrace, names, *(np.split(series, ends) for series in by_round)))

    def _shoes_to_test(self, bettor: RecordedBettor) -> Integers:
        """The bettor's shoes with cards, plus short gaps sat out, without duplicates."""
        ends = np.append(bettor.shoes[1:], bettor.shoes[-1] + 1)
        ends = np.where(ends - bettor.shoes - 1 <= _LONGEST_GAP_IN_SHOES, ends, bettor.shoes + 1)
        shoes = np.concatenate(list(map(np.arange, bettor.shoes, ends)))
        shoes = shoes[self._record.shoe_has_cards[shoes]]
        firsts = np.unique(self._record.first_identical[shoes], return_index=True)[1]
        return np.asarray(shoes[np.sort(firsts)])

    def _bets_to_time(self, bettor: RecordedBettor) -> set[int]:
        testable = np.isin(self._record.rounds.shoe[bettor.row], self._shoes_to_test(bettor))
        return set() if self._record.table.reshuffles else set(bettor.bet[testable].tolist())

    def _timing(
        self, test: TimingTest, tests: int, bettor: RecordedBettor, column: int, usual: float
    ) -> Timing:
        record, bet = self._record, self._record.bets[column]
        rows = record.rows_of(self._shoes_to_test(bettor))
        stakes = bettor.stakes_in(rows, column)
        tested = test.of(rows, stakes)
        alone, least = tested or (1.0, 1.0)
        p_value, rule = min(alone * tests, 1.0), None
        if p_value <= ALARM_LEVEL:
            others, pace = self._others.edges, self._rounds_per_hour
            rule = fitted_rule(record, bet, self.edges, others, rows, stakes, pace)
        return Timing(
            p_value=p_value,
            p_value_alone=alone,
            follows_edge=rule is not None,
            stakes_vary=tested is not None,
            enough_shoes=least * tests <= ALARM_LEVEL,
            shoes=len(np.unique(record.rounds.shoe[rows])),
            rounds=int(record.rounds.has_cards[rows].sum()),
            mean_edge=float(np.average(self.edges.ev[bet.id][rows], weights=stakes)),
            usual_edge=usual,
            count=rule,
        )


# --- Settle the stakes, test them, and gather the findings

_PROGRESS_STEPS = 1000


def run_audit(
    shoes: "ShoesOrFiles | None" = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[AuditKeywords],
) -> AuditResult:
    """Judge each bettor's recorded stakes: the result, the timing, foresight and the payouts.

    With no shoes, it takes the latest journal. `bettor` names those to report on.
    """
    settings = Settings(AuditKeywords, options)
    sample = sample_of(latest_journal_path() if shoes is None else shoes, options)
    names, pace = settings["bettor"] or [], settings["rounds_per_hour"]
    with one_blas_thread():
        return _audit(sample, names, pace, checked_progress(progress))


def _audit(sample: Sample, names: list[str], pace: int, progress: Progress) -> AuditResult:
    """Audit the bettors in `names`, or all of them if it is empty. `pace` is in rounds an hour."""
    record, done = staked_record(sample), 0.0
    bettors = _chosen(record.bettors, names)

    def advance(share: float) -> None:
        """Report progress. Settling, timing and summarising count as a third each."""
        nonlocal done
        done += share / 3
        progress(round(done * _PROGRESS_STEPS), _PROGRESS_STEPS)

    accounts = settle_record(record, bettors, advance)
    tests, payout_check = CardTests(record, pace), PayoutCheck(record)
    timings = tests.timing(bettors, tests.timing_tests, advance)
    results_by_bet = sum(len(bettor.bets) for bettor in record.bettors)
    found = []
    for bettor, settled, timing in zip(bettors, accounts, timings, strict=True):
        payouts, hours = payout_check.of(bettor), bettor.rounds_at_table / pace
        whole = settled.whole.figures(hours, len(payouts.wrong), len(record.bettors))
        by_bet = {}
        for column, account in settled.by_bet.items():
            bet = record.bets[column].id
            wrong = sum(bet in payout.bets for payout in payouts.wrong)
            by_bet[bet] = account.figures(hours, wrong, results_by_bet)
        audited = BettorAudit(
            **vars(whole),
            name=bettor.name,
            shoes=len(bettor.shoes),
            rounds=bettor.rounds_at_table,
            rounds_missing=record.rounds_missing(bettor),
            shoes_are_short=record.shoes_are_short(bettor),
            unsettled=int((~settled.counted).sum()),
            by_bet=by_bet,
            timing=timing,
            foresight=tests.foresight(bettor),
            payouts=payouts,
            outside_limits=sum(breach.rounds for breach in settled.breaches),
            limit_breaches=settled.breaches,
            _table=record.table,
            _rounds_per_hour=pace,
            _accounts=settled,
            _traces=partial(tests.traces, bettor),
        )
        found.append(audited)
        advance(1 / len(bettors))
    together = tests.together() if len(bettors) > 1 else None
    progress(_PROGRESS_STEPS, _PROGRESS_STEPS)
    facts = sample.facts
    if tests.timing_tests:
        facts["Timing"] = f"Against {OTHER_SHOES:,} simulated shoes, the same in every audit"
    return AuditResult(
        data=sample.described,
        table=record.table.name,
        shoes=record.rounds.shoe_count,
        rounds=len(record.rounds),
        rounds_per_hour=pace,
        timing_tests=tests.timing_tests,
        bettors=tuple(found),
        together=together,
        notes=(
            *map(str, sample.notes + sample.stake_notes),
            *reports.audit.notes(record, accounts),
        ),
        provenance=provenance(record.table, None, facts),
        _inputs=sample.paths,
    )


def _chosen(bettors: list[RecordedBettor], names: list[str]) -> list[RecordedBettor]:
    known = [bettor.name for bettor in bettors]
    for name in names:
        if name not in known:
            raise UsageError(
                f"{setting('bettor')}: nobody called {quoted(name)} has a stake in this record. "
                f"{did_you_mean(name, known)}"
            )
    return [bettor for bettor in bettors if not names or bettor.name in names]

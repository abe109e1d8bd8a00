"""`run_audit`: the audit of stakes that people really placed."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple, Unpack

import numpy as np
from numpy.typing import NDArray

from advisor import reports
from advisor.arrays import Integers, Mask
from advisor.errors import UsageError, did_you_mean
from advisor.execution.sources import Sample
from advisor.execution.workers import one_blas_thread
from advisor.jobs.audit.bettors import (
    BettorAccounts,
    RecordedBettor,
    StakedRecord,
    limit_breaches,
    settle_record,
    staked_record,
)
from advisor.jobs.audit.options import AuditKeywords
from advisor.jobs.audit.payouts import PayoutCheck
from advisor.jobs.audit.result import (
    ALARM_LEVEL,
    GIVEN_IN_FULL,
    OTHER_SHOES,
    Answers,
    AuditResult,
    BetChart,
    BettorAudit,
    EdgeBand,
    ProfitCurve,
    ShoeTrace,
    Timing,
)
from advisor.jobs.audit.rule import fitted_rule
from advisor.jobs.audit.timing import Edges, OtherShoes, TimingTest, other_shoes
from advisor.jobs.base import Progress, checked_progress, provenance
from advisor.jobs.shoes import ShoesOrFiles, sample_of
from advisor.pricing.prices import full_shoe_ev
from advisor.records.journal import latest_journal_path
from advisor.settings import Settings, setting
from advisor.text import quoted

# --- Run the timing test for each bettor and bet of a record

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


# --- What an audit's page draws, cut down to a size that a page can hold

_MOST_BETS, _SHOES_ON_A_PAGE, _BANDS, _MOST_POINTS = 6, 240, 10, 600


def with_charts(
    record: StakedRecord,
    timing: RecordTiming,
    found: list[BettorAudit],
    accounts: list[BettorAccounts],
) -> tuple[BettorAudit, ...]:
    """Add charts for the bettors of most concern, and for their most interesting bets."""
    drawn = sorted(range(len(found)), key=lambda at: found[at].concern, reverse=True)[
        :GIVEN_IN_FULL
    ]
    column = {bet.id: at for at, bet in enumerate(record.bets)}

    def interest(at: int, bet: str) -> tuple[bool, bool, float]:
        own = found[at].timing[bet]
        return own.follows_edge, own.stakes_vary, found[at].by_bet[bet].wagered

    bets = [(at, bet) for at in drawn for bet in found[at].timing]
    bets.sort(key=lambda pair: interest(*pair), reverse=True)
    # Flat stakes make a dull chart, which is drawn only if there is no other.
    bets = [(at, bet) for at, bet in bets if found[at].timing[bet].stakes_vary][
        :_MOST_BETS
    ] or bets[:1]
    charts: dict[int, dict[str, BetChart]] = {at: {} for at in drawn}
    for at, bet in bets:
        rows, stakes = timing.stakes_by_round(accounts[at].bettor, column[bet])
        shoes = _SHOES_ON_A_PAGE // len(bets)
        charts[at][bet] = _bet_chart(record, timing.edges.ev[bet], rows, stakes, shoes)
    return tuple(
        replace(figures, charts=charts[at], curve=_profit_curve(accounts[at]))
        if at in charts
        else figures
        for at, figures in enumerate(found)
    )


def _bet_chart(
    record: StakedRecord, ev: NDArray[np.float32], rows: Integers, stakes: Integers, most_shoes: int
) -> BetChart:
    """`rows` are the rounds of the bettor's shoes, and `stakes` has 0 for no bet."""
    shoe, edge = record.rounds.shoe[rows], ev[rows].astype(np.float64)
    shoes = np.unique(shoe)
    if len(shoes) > most_shoes:
        shoes = shoes[shoes >= shoe[stakes > 0][0]][:most_shoes]
    traces = (
        ShoeTrace(
            record.shoe_names[index],
            tuple(record.rounds.number[rows[shoe == index]].tolist()),
            tuple(edge[shoe == index].round(6).tolist()),
            tuple((stakes[shoe == index] / 100).tolist()),
        )
        for index in shoes
    )
    bands = (
        EdgeBand(edge[own[0]], edge[own[-1]], len(own), float(stakes[own].mean()) / 100)
        for own in np.array_split(np.argsort(edge), min(_BANDS, len(edge)))
    )
    return BetChart(tuple(traces), tuple(bands))


def _profit_curve(settled: BettorAccounts) -> ProfitCurve:
    profit, expected = (
        np.append(0, np.cumsum(amounts[settled.counted] / 100))
        for amounts in (settled.profit, settled.expected)
    )
    at = np.unique(np.linspace(0, len(profit) - 1, _MOST_POINTS).round().astype(np.int64))
    return ProfitCurve(
        *(tuple(series.round(2).tolist()) for series in (at, profit[at], expected[at]))
    )


# --- An audit from start to end: the three answers for each bettor

_PROGRESS_STEPS = 1000


class AuditedStakes(NamedTuple):
    """Every stake of one bettor, with what became of it."""

    settled: BettorAccounts
    outside_limits: Mask


def audit(
    sample: Sample,
    names: list[str],
    rounds_per_hour: int,
    progress: Progress | None,
) -> AuditResult:
    """Audit the bettors in `names`, or all of them if it is empty."""
    record, done = staked_record(sample), 0.0
    bettors = _chosen(record.bettors, names)

    def advance(share: float) -> None:
        """Report progress. Settling, timing and summarising count as a third each."""
        nonlocal done
        done += share / 3
        if progress:
            progress(round(done * _PROGRESS_STEPS), _PROGRESS_STEPS)

    accounts = settle_record(record, bettors, advance)
    timing = RecordTiming(record, rounds_per_hour)
    timings = timing.of(bettors, advance) if timing.tests else [{} for _ in bettors]
    summariser = _BettorSummariser(record, PayoutCheck(record), timing.tests, rounds_per_hour)
    found, stakes = [], []
    for settled, own_timing in zip(accounts, timings, strict=True):
        audited, outside = summariser.of(settled, own_timing)
        found.append(audited)
        stakes.append(AuditedStakes(settled, outside))
        advance(1 / len(bettors))
    advance(3 - 3 * done)
    return AuditResult(
        data=sample.described,
        table=record.table.name,
        shoes=record.rounds.shoe_count,
        rounds=len(record.rounds),
        rounds_per_hour=rounds_per_hour,
        timing_tests=timing.tests,
        bettors=with_charts(record, timing, found, accounts),
        notes=(*map(str, sample.notes + sample.stake_notes), *_notes(record, stakes)),
        _record=record,
        _stakes=stakes,
        _inputs=sample.paths,
        bet_names={bet.id: bet.name for bet in record.bets},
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


class _BettorSummariser:
    def __init__(
        self, record: StakedRecord, payouts: PayoutCheck, tests: int, rounds_per_hour: int
    ) -> None:
        self._record, self._payouts = record, payouts
        self._tests, self._rounds_per_hour = tests, rounds_per_hour
        self._results_by_bet = sum(len(bettor.bets) for bettor in record.bettors)

    def of(self, settled: BettorAccounts, timing: dict[str, Timing]) -> tuple[BettorAudit, Mask]:
        """The bettor's answers, and for each stake whether its round broke a limit."""
        record, bettor = self._record, settled.bettor
        payouts = self._payouts.of(bettor)
        hours = bettor.rounds_at_table / self._rounds_per_hour
        whole = settled.whole.figures(hours, len(payouts.wrong), len(record.bettors))
        by_bet = {}
        for column, account in settled.by_bet.items():
            bet = record.bets[column].id
            wrong = sum(bet in payout.bets for payout in payouts.wrong)
            by_bet[bet] = account.figures(hours, wrong, self._results_by_bet)
        breaches, outside = limit_breaches(record, bettor)
        by_name = {record.table.bets[bet].name: result for bet, result in timing.items()}
        audited = BettorAudit(
            **vars(whole),
            name=bettor.name,
            shoes=len(bettor.shoes),
            rounds=bettor.rounds_at_table,
            unsettled=int((~settled.counted).sum()),
            by_bet=by_bet,
            timing=timing,
            payouts=payouts,
            outside_limits=sum(breach.rounds for breach in breaches),
            limit_breaches=breaches,
            answers=Answers(
                result=reports.audit.result_answer(whole, self._rounds_per_hour),
                timing=reports.audit.timing_answer(by_name, self._tests),
                payouts=reports.audit.payout_answer(payouts),
            ),
        )
        return audited, outside


def _notes(record: StakedRecord, stakes: list[AuditedStakes]) -> Iterator[str]:
    left_out = np.concatenate(
        [audited.settled.bettor.bet[~audited.settled.counted] for audited in stakes]
    )
    if len(left_out):
        names = tuple(record.bets[column].name for column in np.unique(left_out))
        yield reports.audit.stakes_left_out(len(left_out), names)
    if joined := len(record.stakes) - sum(len(bettor.row) for bettor in record.bettors):
        yield reports.audit.stakes_joined(joined)
    if repeated := len(record.first_identical) - len(np.unique(record.first_identical)):
        yield reports.audit.shoes_repeated(repeated)
    if not record.rounds.has_cards.any():
        yield reports.audit.priced_from_full_shoe()


# --- `run_audit`: the audit of stakes that people really placed


def run_audit(
    shoes: "ShoesOrFiles | None" = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[AuditKeywords],
) -> AuditResult:
    """Judge recorded stakes, for each bettor and bet: the result, the timing and the payouts.

    With no shoes, it takes the latest journal. `bettor` names those to report on.
    """
    settings = Settings(AuditKeywords, options)
    sample = sample_of(latest_journal_path() if shoes is None else shoes, options)
    with one_blas_thread():
        result = audit(
            sample,
            settings["bettor"] or [],
            settings["rounds_per_hour"],
            checked_progress(progress),
        )
    facts = sample.facts
    if result.timing_tests:
        facts["Timing"] = f"Against {OTHER_SHOES:,} simulated shoes, the same in every audit"
    return replace(result, provenance=provenance(sample.table, None, facts))

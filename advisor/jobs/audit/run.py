"""An audit from start to end: the three answers for each bettor."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from advisor import reports
from advisor.arrays import Mask
from advisor.errors import UsageError, did_you_mean
from advisor.execution.sources import Sample
from advisor.jobs.audit.bettors import RecordedBettor, StakedRecord, staked_record
from advisor.jobs.audit.charts import with_charts
from advisor.jobs.audit.limits import limit_breaches
from advisor.jobs.audit.payouts import PayoutCheck
from advisor.jobs.audit.result import Answers, AuditResult, BettorAudit, Timing
from advisor.jobs.audit.settling import BettorAccounts, settle_record
from advisor.jobs.audit.timing_findings import RecordTiming
from advisor.jobs.base import Progress
from advisor.settings import setting
from advisor.text import quoted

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

"""The audit of stakes that people really placed."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from advisor.api.presenting import JobResult, provenance
from advisor.api.shoes import ShoesOrFiles, sample_of
from advisor.execution.workers import one_blas_thread
from advisor.jobs.audit.result import OTHER_SHOES, AuditFindings
from advisor.jobs.audit.run import Audit, audit
from advisor.options import RecordKeywords
from advisor.records.journal_folder import latest_journal_path
from advisor.results import NOT_IN_JSON
from advisor.settings import ROUNDS_PER_HOUR, picked, refuse_unknown, whole_number
from advisor.text import counted

if TYPE_CHECKING:
    import polars as pl

    from reports.wording import Rows


@dataclass(frozen=True, kw_only=True, repr=False)
class AuditResult(AuditFindings, JobResult):
    job_name = "audit"

    _audit: Audit = field(metadata=NOT_IN_JSON, compare=False)

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row for each bettor and bet: its result, timing and wrong payouts."""
        from advisor.jobs.audit.frames import summary_frame

        return summary_frame(self)

    @cached_property
    def ledger(self) -> pl.DataFrame:
        """A row a stake, in the order of the rounds."""
        from advisor.jobs.audit.frames import ledger_frame

        return ledger_frame(self._audit)

    @cached_property
    def wrong_payouts(self) -> pl.DataFrame:
        """A row for each bettor's round on which the record and the table disagree."""
        from advisor.jobs.audit.frames import wrong_payouts_frame

        return wrong_payouts_frame(self)

    def _page(self, provenance: Mapping[str, str]) -> str:
        from reports.audit import audit_page

        return audit_page(self, provenance)

    def _digest(self) -> tuple[Sequence[str], Sequence[Rows]]:
        from reports import audit_words as words

        verdicts = [f"{each.name}: {each.verdict}" for each in words.featured(self)]
        sentences = [words.subtitle(self), *verdicts, *words.notes(self)]
        return sentences, [words.bettor_rows(self)]


def run_audit(
    shoes: ShoesOrFiles | None = None,
    *,
    bettor: str | Sequence[str] | None = None,
    rounds_per_hour: int = ROUNDS_PER_HOUR,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[RecordKeywords],
) -> AuditResult:
    """Judge recorded stakes, for each bettor and bet: the result, the timing and the payouts.

    With no shoes, it takes the latest journal. `bettor` names those to report on.
    """
    refuse_unknown(options, RecordKeywords, also=["bettor", "rounds_per_hour"])
    pace = whole_number("rounds_per_hour", rounds_per_hour, 1, 1000)
    names = [bettor] if isinstance(bettor, str) else [str(each) for each in bettor or ()]
    given = latest_journal_path() if shoes is None else shoes
    sample = sample_of(given, picked(options, RecordKeywords))
    with one_blas_thread():
        done = audit(sample, names, pace, progress)
    facts = {
        "Data": sample.described,
        "Skipped": (
            f"{counted(sample.skipped_rounds, 'round')}; "
            f"{counted(sample.skipped_shoes, 'whole shoe')}"
        ),
    }
    if done.findings.timing_tests:
        facts["Timing"] = f"Against {OTHER_SHOES:,} simulated shoes, the same in every audit"
    found = replace(done.findings, provenance=provenance(sample.table, None, facts))
    return AuditResult(**vars(found), _inputs=sample.paths, _audit=done)

"""`run_audit`: the audit of stakes that people really placed."""

from dataclasses import replace
from typing import Unpack

from advisor.execution.workers import one_blas_thread
from advisor.jobs.audit.options import AuditKeywords
from advisor.jobs.audit.result import OTHER_SHOES, AuditResult
from advisor.jobs.audit.run import audit
from advisor.jobs.base import Progress, checked_progress, provenance
from advisor.jobs.shoes import ShoesOrFiles, sample_of
from advisor.records.journal_folder import latest_journal_path
from advisor.settings import Settings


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

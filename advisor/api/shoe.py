"""The report on one shoe."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Unpack

from advisor.api.presenting import JobResult, provenance
from advisor.api.shoes import ShoesOrFiles, sample_of
from advisor.jobs.backtest.one_shoe import find_shoe, shoe_findings
from advisor.jobs.shoe.result import ShoeFindings
from advisor.options import RecordKeywords
from advisor.records.journal_folder import latest_journal_path
from advisor.settings import picked, refuse_unknown

if TYPE_CHECKING:
    from reports.wording import Rows


@dataclass(frozen=True, kw_only=True, repr=False)
class ShoeReport(ShoeFindings, JobResult):
    job_name = "shoe"

    def _page(self, provenance: Mapping[str, str]) -> str:
        from reports.shoe import shoe_page

        return shoe_page(self, provenance)

    def _digest(self) -> tuple[Sequence[str], Sequence[Rows]]:
        from reports.shoe_words import shoe_rows, shoe_title, shoe_verdict

        return [shoe_title(self), shoe_verdict(self), *map(str, self.notes)], [shoe_rows(self)]


def run_shoe(
    shoes: ShoesOrFiles | None = None,
    shoe: str | int | None = None,
    **options: Unpack[RecordKeywords],
) -> ShoeReport:
    """One shoe, by its id or place. The defaults are the latest journal and its last shoe."""
    refuse_unknown(options, RecordKeywords)
    given = latest_journal_path() if shoes is None else shoes
    sample = sample_of(given, picked(options, RecordKeywords))
    found = shoe_findings(sample, find_shoe(sample, shoe))
    facts = {
        "Data": sample.described,
        "Skipped": f"{sample.skipped_rounds:,} rounds in all the data",
    }
    ran = provenance(sample.table, sample.source.seed, facts)
    return ShoeReport(**vars(replace(found, provenance=ran)), _inputs=sample.paths)

"""Whether a record looks like fair shoes."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Unpack

from advisor.api.presenting import JobResult, provenance
from advisor.api.shoes import RecordedShoes, Shoes, ShoesOrFiles, read_shoes, sample_of
from advisor.errors import DataError, UsageError
from advisor.execution.sources import Sample
from advisor.execution.workers import open_workers
from advisor.jobs.patterns.counting import count_record
from advisor.jobs.patterns.findings import findings
from advisor.jobs.patterns.result import (
    CardsSetAside,
    PatternFindings,
    PatternsChosenInAdvance,
)
from advisor.options import RecordKeywords, ShoeKeywords
from advisor.results import Note
from advisor.settings import picked, refuse_unknown, setting
from advisor.text import counted, quoted

if TYPE_CHECKING:
    import polars as pl

    from reports.wording import Rows

MAX_PATTERNS = 50
MAX_PATTERN_LENGTH = 30
# With more, the cut card's own slight effect on Banker's share would begin to pass for a bias.
MAX_SIMULATED_SHOES = 400_000


@dataclass(frozen=True, kw_only=True, repr=False)
class PatternsResult(PatternFindings, JobResult):
    job_name = "patterns"

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a test: its name and p-value."""
        import polars as pl

        return pl.DataFrame([test.to_json() for test in self.tests])

    @cached_property
    def counts(self) -> pl.DataFrame:
        """A row a count: its group, name, what was observed, and what chance allows."""
        import polars as pl

        rows = [{"group": group, **each.to_json()} for group, each in self.comparisons()]
        return pl.DataFrame(rows, infer_schema_length=None)

    def _page(self, provenance: Mapping[str, str]) -> str:
        from reports.patterns import patterns_page

        return patterns_page(self, provenance)

    def _digest(self) -> tuple[Sequence[str], Sequence[Rows]]:
        from reports import patterns_words as words

        sentences = [words.subtitle(self), str(self.verdict), words.could_miss(self)]
        return [*sentences, *map(str, self.notes)], [words.winner_rows(self), words.test_rows(self)]


def run_patterns(
    shoes: ShoesOrFiles | None = None,
    *,
    after: str | Sequence[str] | None = None,
    winners_only: bool = False,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[ShoeKeywords],
) -> PatternsResult:
    """Set a record's winners, streaks, patterns, roads and cards beside what chance allows.

    `after` names patterns such as "BBPP" to test beside the short ones. `winners_only` sets the
    cards aside and takes the winners as recorded, which serves a record whose cards are faulty.
    """
    refuse_unknown(options, ShoeKeywords, also=["after", "winners_only", "workers", "scheduler"])
    asked = _patterns(after)
    shoes, options = _read(shoes, options)
    if isinstance(shoes, RecordedShoes):
        sample = _recorded_sample(shoes, options, winners_only)
    else:
        sample = sample_of(shoes, options)
    if sample.source.recorded is None and len(sample.source) > MAX_SIMULATED_SHOES:
        raise UsageError(
            f"Patterns are tested on at most {MAX_SIMULATED_SHOES:,} simulated shoes. Deal fewer."
        )
    with open_workers(workers, scheduler, len(sample.source)) as pool:
        counts = count_record(
            sample, asked, with_cards=not winners_only, workers=pool, progress=progress
        )
    found = findings(sample, counts)

    notes: list[Note | str] = [*([CardsSetAside()] if winners_only else []), *found.notes]
    if asked:
        notes.append(PatternsChosenInAdvance())
    facts = {
        "Data": sample.described,
        "Skipped": (
            f"{counted(sample.skipped_rounds, 'round')}; "
            f"{counted(sample.skipped_shoes, 'whole shoe')}"
        ),
    }
    ran = provenance(sample.table, sample.source.seed, facts)
    # No bet is made, so the pay table has no bearing.
    del ran["Bets"]
    whole = replace(found, notes=tuple(notes), provenance=ran)
    return PatternsResult(**vars(whole), _inputs=sample.paths)


def _patterns(given: str | Sequence[str] | None) -> list[str]:
    texts = [given] if isinstance(given, str) else list(given or ())
    if len(texts) > MAX_PATTERNS:
        raise UsageError(f"{setting('after')}: give at most {MAX_PATTERNS} patterns.")
    return list(dict.fromkeys(_pattern(str(text)) for text in texts))


def _pattern(text: str) -> str:
    letters = "".join(text.upper().replace("-", " ").split())
    if not letters or set(letters) - {"B", "P"}:
        why = " Patterns skip ties, so leave T out." if set(letters) - {"B", "P"} == {"T"} else ""
        raise UsageError(
            f"{setting('after')}: {quoted(text)} is not one pattern of B and P, oldest first, as "
            f"in {setting('after', 'BBPP')}.{why}"
        )
    if len(letters) > MAX_PATTERN_LENGTH:
        raise UsageError(
            f"{setting('after')}: {quoted(text)} is too long. Use at most {MAX_PATTERN_LENGTH} "
            "letters."
        )
    return letters


def _read(shoes: ShoesOrFiles | None, options: ShoeKeywords) -> tuple[Any, ShoeKeywords]:
    """Files as `Shoes`, with the keywords that reading them has not used up."""
    # Files with keywords for simulating are left for `sample_of` to refuse.
    simulates = options.get("simulate") is not None or options.get("seed") is not None
    if shoes is None or isinstance(shoes, Shoes) or simulates:
        return shoes, options
    return read_shoes(shoes, **picked(options, RecordKeywords)), {}


def _recorded_sample(shoes: RecordedShoes, options: ShoeKeywords, winners_only: bool) -> Sample:
    from advisor.jobs.patterns.records import for_patterns, winners_alone

    if winners_only:
        # A round with no winner has nothing to give, so it need not stop the job.
        on_problem = "skip-round" if shoes.on_problem == "fail" else shoes.on_problem
        shoes = replace(shoes, checked=winners_alone(shoes.checked), on_problem=on_problem)
    try:
        return for_patterns(sample_of(shoes, options), shoes.checked)
    except DataError as error:
        if not shoes.checked.rounds_with_cards:
            raise
        raise DataError(
            f"{error} Or use {setting('winners_only', True)}, which sets the cards aside and "
            "takes every winner as recorded."
        ) from None

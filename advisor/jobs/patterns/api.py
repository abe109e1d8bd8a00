"""`run_patterns`: whether a record looks like fair shoes."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Unpack

from advisor import reports
from advisor.errors import DataError, UsageError
from advisor.execution.sources import Sample
from advisor.execution.workers import open_workers
from advisor.jobs.base import Progress, checked_progress, provenance
from advisor.jobs.patterns.counting import count_record
from advisor.jobs.patterns.findings import findings
from advisor.jobs.patterns.options import PatternKeywords
from advisor.jobs.patterns.result import PatternsResult
from advisor.jobs.shoes import RecordedShoes, Shoes, ShoesOrFiles, read_shoes, sample_of
from advisor.options import RecordKeywords
from advisor.settings import Settings, picked, setting

# With more, the cut card's own slight effect on Banker's share would begin to pass for a bias.
MAX_SIMULATED_SHOES = 400_000


def run_patterns(
    shoes: "ShoesOrFiles | None" = None,
    *,
    progress: Progress | None = None,
    **options: Unpack[PatternKeywords],
) -> PatternsResult:
    """Set a record's winners, streaks, patterns, roads and cards beside what chance allows.

    `after` names patterns such as "BBPP" to test beside the short ones. `winners_only` sets the
    cards aside and takes the winners as recorded, which serves a record whose cards are faulty.
    """
    settings = Settings(PatternKeywords, options)
    asked, winners_only = settings["after"] or [], bool(settings["winners_only"])
    sample = _sample(shoes, settings, winners_only)
    if sample.source.recorded is None and len(sample.source) > MAX_SIMULATED_SHOES:
        raise UsageError(
            f"Patterns are tested on at most {MAX_SIMULATED_SHOES:,} simulated shoes. Deal fewer."
        )
    with open_workers(settings["workers"], settings["scheduler"], len(sample.source)) as workers:
        counts = count_record(
            sample,
            asked,
            with_cards=not winners_only,
            workers=workers,
            progress=checked_progress(progress),
        )
    result = findings(sample, counts)
    notes = [*([reports.patterns.cards_set_aside()] if winners_only else []), *result.notes]
    if asked:
        notes.append(reports.patterns.patterns_chosen_in_advance())
    ran = provenance(sample.table, sample.source.seed, sample.facts)
    del ran["Bets"]  # no bet is made, so the pay table has no bearing
    return replace(result, notes=tuple(notes), provenance=ran, _inputs=sample.paths)


def _sample(shoes: "ShoesOrFiles | None", settings: Settings, winners_only: bool) -> Sample:
    if isinstance(shoes, RecordedShoes):
        return _recorded_sample(shoes, settings.given, winners_only)
    # Files given with keywords for simulating are left for `sample_of` to refuse.
    if shoes is None or isinstance(shoes, Shoes) or "simulate" in settings or "seed" in settings:
        return sample_of(shoes, settings.given)
    recorded = read_shoes(shoes, **picked(settings.given, RecordKeywords))
    return _recorded_sample(recorded, {}, winners_only)


def _recorded_sample(
    shoes: RecordedShoes, options: Mapping[str, object], winners_only: bool
) -> Sample:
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

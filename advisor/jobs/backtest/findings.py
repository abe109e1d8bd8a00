"""From a sample and some strategies to their figures, for a backtest or a sweep."""

from collections.abc import Sequence
from dataclasses import replace

from advisor import reports
from advisor.execution.sources import Sample, Source
from advisor.game.table import Table
from advisor.jobs.backtest.coverage import coverage
from advisor.jobs.backtest.metrics import DealtRounds, Reporting, figures
from advisor.jobs.backtest.replay import other_players
from advisor.jobs.backtest.result import StrategyFigures
from advisor.jobs.backtest.run import Contender, Job, Tallied
from advisor.jobs.backtest.verdict import judge
from advisor.ledger.terms import RecordFacts
from advisor.records.faults import Implausible


def job_for(
    sample: Sample, table: Table, contenders: Sequence[Contender]
) -> tuple[Job, tuple[str, ...]]:
    """A job that keeps to what the sample can settle, and what a reader should know of both."""
    job = Job(table, tuple(contenders))
    of_strategies = dict.fromkeys(
        note for contender in contenders for note in contender.strategy.notes
    )
    notes = (*map(str, (*sample.notes, *of_strategies)), *reports.backtest.rebate_notes(table))
    if sample.source.recorded is None:
        return job, notes
    covered = coverage(
        sample.source.recorded, table, [contender.strategy for contender in contenders]
    )
    record = RecordFacts(has_cards=covered.has_cards, shoe_names=sample.shoe_names)
    return replace(job, record=record, left_out=covered.left_out), notes + covered.notes


def strategy_figures(
    job: Job,
    sample: Sample,
    source: Source,
    tallied: Tallied,
    reporting: Reporting,
    *,
    replay: bool = True,
) -> list[StrategyFigures]:
    """`source` is the part of the sample that was played. `replay` simulates other players."""
    pricer, dealt = job.pricer(), DealtRounds(len(source), tallied.rounds, job.record, job.table)
    tallies, is_recorded = tallied.tallies, source.recorded is not None
    everyone = (
        other_players(job, source, tallies, dealt.rounds) if replay else [None] * len(tallies)
    )
    is_doubtful = any(isinstance(note, Implausible) for note in sample.notes)
    found = []
    for contender, tally, others in zip(job.contenders, tallies, everyone, strict=True):
        verdict = judge(
            contender, tally, pricer, others, is_recorded=is_recorded, is_doubtful=is_doubtful
        )
        found.append(figures(contender, tally, verdict, dealt, reporting))
    return found

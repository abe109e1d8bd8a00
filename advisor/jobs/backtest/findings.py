"""From a sample and some strategies to a backtest's findings."""

from collections.abc import Sequence
from dataclasses import replace

from advisor.execution.sources import Sample, Source
from advisor.game.table import Table
from advisor.jobs.backtest.coverage import coverage
from advisor.jobs.backtest.metrics import Dealt, Reporting, figures
from advisor.jobs.backtest.notes import (
    ENOUGH_SHOES,
    RebateOnEveryLostBet,
    ShortLastTrip,
    SmallSample,
)
from advisor.jobs.backtest.replay import other_players
from advisor.jobs.backtest.result import BacktestFindings, StrategyFigures
from advisor.jobs.backtest.run import Contender, Job, Tallied
from advisor.jobs.backtest.verdict import judge
from advisor.ledger.terms import RecordFacts
from advisor.records.faults import Implausible
from advisor.results import Note


def job_for(
    sample: Sample, table: Table, contenders: Sequence[Contender]
) -> tuple[Job, tuple[Note | str, ...]]:
    """A job that keeps to what the sample can settle, and what a reader should know of both."""
    job = Job(table, tuple(contenders))
    of_strategies = dict.fromkeys(note for each in contenders for note in each.strategy.notes)
    notes: tuple[Note | str, ...] = (*sample.notes, *of_strategies)
    if table.rebate.rate and table.rebate.on == "lost":
        notes += (RebateOnEveryLostBet(float(table.rebate.rate * 100)),)
    if sample.source.recorded is None:
        return job, notes
    covered = coverage(sample.source.recorded, table, [each.strategy for each in contenders])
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
    pricer, dealt = job.pricer(), Dealt(len(source), tallied.rounds, job.record, job.table)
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


def backtest_findings(
    job: Job, sample: Sample, tallied: Tallied, reporting: Reporting, notes: Sequence[Note | str]
) -> BacktestFindings:
    shoes, staking = len(sample.source), job.contenders[0].staking
    strategies, notes = (
        strategy_figures(job, sample, sample.source, tallied, reporting),
        list(notes),
    )
    played = [each.shoes_played for each in strategies if each.bets]
    # One note stands for all the strategies that played the whole of a small sample.
    has_one_note = shoes < ENOUGH_SHOES and (shoes in played or not played)
    if has_one_note:
        notes.append(SmallSample(shoes))
    strategies = [
        each if has_one_note and each.shoes_played == shoes else _with_own_sample_size(each)
        for each in strategies
    ]
    if job.trip_shoes and shoes > job.trip_shoes and shoes % job.trip_shoes:
        notes.append(ShortLastTrip(shoes % job.trip_shoes))
    return BacktestFindings(
        shoes=shoes,
        rounds=tallied.rounds,
        strategies=tuple(strategies),
        data=sample.described,
        seed=sample.source.seed,
        table=job.table.name,
        bankroll=staking.bankroll / 100,
        unit=staking.unit / 100,
        trip_shoes=job.trip_shoes,
        rounds_per_hour=reporting.rounds_per_hour,
        prices="exact" if job.record.has_cards else "full_shoe",
        skipped_rounds=sample.skipped_rounds,
        skipped_shoes=sample.skipped_shoes,
        notes=tuple(notes),
    )


def _with_own_sample_size(found: StrategyFigures) -> StrategyFigures:
    if not (found.bets and found.small_sample):
        return found
    return replace(found, remarks=(*found.remarks, SmallSample(found.shoes_played, found.wins)))

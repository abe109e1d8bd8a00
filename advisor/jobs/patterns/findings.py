"""From a record's counts to its findings."""

from collections.abc import Mapping
from typing import TypeVar

from advisor.execution.sources import Sample
from advisor.jobs.patterns.chance import ObservedCount
from advisor.jobs.patterns.counting import RecordCounts
from advisor.jobs.patterns.ranks import RankCounts
from advisor.jobs.patterns.result import (
    ALARM_LEVEL,
    CardFindings,
    Comparison,
    CouldMiss,
    PatternsResult,
)
from advisor.jobs.patterns.verdict import hidden_share, level_of_one, overall_p_value, verdict
from advisor.jobs.patterns.winner_counts import WinnerCounts
from advisor.jobs.patterns.winner_tally import TIE

Key = TypeVar("Key")


def findings(sample: Sample, counts: RecordCounts) -> PatternsResult:
    winners, tests = counts.winners, counts.tests()
    p_value = overall_p_value(tests)
    could_miss = _could_miss(winners, counts.ranks, level_of_one(tests))
    by_winner = _compared(winners.winners)
    return PatternsResult(
        fair=p_value >= ALARM_LEVEL,
        p_value=p_value,
        verdict=verdict(tests, by_winner["tie"], could_miss, sample.skipped_rounds),
        could_miss=could_miss,
        tests=tuple(tests),
        data=sample.described,
        seed=sample.source.seed,
        decks=sample.table.decks,
        shoes=len(sample.source),
        rounds=sum(comparison.observed for comparison in by_winner.values()),
        skipped_rounds=sample.skipped_rounds,
        skipped_shoes=sample.skipped_shoes,
        notes=tuple(map(str, sample.notes)),
        winners=by_winner,
        banker_share=winners.banker_share.compared(),
        chops=winners.chops.compared(),
        streaks={
            side: tuple(map(ObservedCount.compared, by_length))
            for side, by_length in winners.streaks.items()
        },
        longest_streak=winners.longest_streak,
        shoes_with_streak=_compared(winners.shoes_with_streak),
        after=winners.after,
        banker_after=_compared(winners.banker_after),
        roads={road: _compared(colours) for road, colours in winners.roads.items()},
        cards=_cards(counts),
        asked=tuple(winners.asked),
    )


def _cards(counts: RecordCounts) -> CardFindings | None:
    if counts.ranks is None or counts.hands is None:
        return None
    return CardFindings(
        rounds=counts.hands.rounds,
        ranks=_compared(counts.ranks.ranks),
        naturals=_compared(counts.hands.naturals),
        pairs=_compared(counts.hands.pairs),
        results=_compared(counts.hands.results),
    )


def _could_miss(winners: WinnerCounts, ranks: RankCounts | None, level: float) -> CouldMiss:
    fair = winners.fair
    return CouldMiss(
        banker=hidden_share(winners.banker_share, fair.banker, level),
        repeats=hidden_share(winners.chops, 1 - fair.chop, level),
        tie=hidden_share(winners.winners["tie"], fair.of_round[TIE], level),
        cards_of_a_rank=ranks.hidden_shortage(level) if ranks else None,
    )


def _compared(counts: Mapping[Key, ObservedCount]) -> dict[Key, Comparison]:
    return {key: count.compared() for key, count in counts.items()}

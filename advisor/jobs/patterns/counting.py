"""Count a sample's shoes a piece at a time."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from operator import add

from advisor.execution.sources import Sample, Source
from advisor.execution.workers import Workers
from advisor.game.cards import CODE_OF, SOME_TEN, Card
from advisor.game.rounds import Rounds
from advisor.game.rules import most_rounds
from advisor.game.table import Table
from advisor.jobs.patterns.fair import FairChances, fair_chances
from advisor.jobs.patterns.hands import HandCounts, HandTally, tally_hands
from advisor.jobs.patterns.ranks import Pack, RankCounts, RankTally, tally_ranks
from advisor.jobs.patterns.result import FairnessTest
from advisor.jobs.patterns.tally import AdditiveTally
from advisor.jobs.patterns.winner_counts import WinnerCounts
from advisor.jobs.patterns.winner_tally import SHORT_PATTERNS, WinnerTally, tally_winners


@dataclass(frozen=True)
class _CountRequest:
    """What to count in each piece."""

    table: Table
    fair: FairChances
    patterns: tuple[str, ...]
    pack: Pack | None  # None leaves the cards out
    job_rounds: int


@dataclass(frozen=True, eq=False)
class _Tallies(AdditiveTally):
    winners: WinnerTally
    ranks: RankTally | None = None
    hands: HandTally | None = None


@dataclass(frozen=True)
class RecordCounts:
    """All that was counted in a record. `ranks` and `hands` are None without cards."""

    winners: WinnerCounts
    ranks: RankCounts | None = None
    hands: HandCounts | None = None

    def tests(self) -> list[FairnessTest]:
        parts = self.winners, self.ranks, self.hands
        return [test for part in parts if part for test in part.tests()]


def count_record(
    sample: Sample,
    asked: Sequence[str] = (),
    *,
    with_cards: bool = True,
    workers: Workers | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> RecordCounts:
    """Count a sample. `asked` are patterns of B and P to test in addition to the short ones."""
    request = _request(sample, asked, with_cards)
    tallies = _tally_all(request, sample.source, workers or Workers(), progress)
    winners = WinnerCounts(tallies.winners, request.fair, request.patterns, asked)
    if not (request.pack and tallies.ranks and tallies.hands):
        return RecordCounts(winners)
    return RecordCounts(
        winners,
        RankCounts(tallies.ranks, request.pack, sample.shoe_names),
        HandCounts(tallies.hands, request.pack.tens_apart),
    )


def _request(sample: Sample, asked: Sequence[str], with_cards: bool) -> _CountRequest:
    table, recorded = sample.table, sample.source.recorded
    if recorded is None:
        to_price, tens_apart = len(sample.source) * most_rounds(table.decks), True
    else:
        to_price, some_ten = int(recorded.has_cards.sum()), CODE_OF[Card(SOME_TEN)]
        tens_apart = some_ten not in recorded.cards and some_ten not in recorded.shown_card
    return _CountRequest(
        table,
        fair_chances(table.decks),
        tuple(dict.fromkeys([*SHORT_PATTERNS, *asked])),
        Pack(table.decks, tens_apart) if with_cards and to_price else None,
        job_rounds=to_price,
    )


def _tally_all(
    request: _CountRequest,
    source: Source,
    workers: Workers,
    progress: Callable[[int, int], None] | None,
) -> _Tallies:
    parts = workers.map(_tally_task, ((request, task) for task in source.tasks()))
    for so_far in accumulate(parts):
        if progress:
            progress(so_far.winners.decisions_a_shoe.total(), len(source))
    return so_far


def _tally_task(request: _CountRequest, task: Source) -> _Tallies:
    return reduce(add, (_tally(request, piece.rounds(request.table)) for piece in task.pieces()))


def _tally(request: _CountRequest, rounds: Rounds) -> _Tallies:
    winners = tally_winners(rounds, request.patterns, request.fair.banker)
    if request.pack is None:
        return _Tallies(winners)
    hands = tally_hands(rounds, request.pack, job_rounds=request.job_rounds)
    return _Tallies(winners, tally_ranks(rounds, request.pack), hands)

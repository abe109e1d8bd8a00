"""`run_patterns`: whether a record looks like fair shoes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate
from operator import add
from typing import TypeVar, Unpack

from scipy.special import betaincinv

from advisor import reports
from advisor.errors import UsageError
from advisor.execution.sources import Sample, Source
from advisor.execution.workers import Workers, open_workers
from advisor.game.cards import CODE_OF, SOME_TEN, Card
from advisor.game.rounds import Rounds
from advisor.game.rules import most_rounds
from advisor.game.table import Table
from advisor.jobs.base import Progress, checked_progress, provenance
from advisor.jobs.patterns.cards import (
    HandCounts,
    HandTally,
    Pack,
    RankCounts,
    RankTally,
    tally_hands,
    tally_ranks,
)
from advisor.jobs.patterns.chance import (
    TIE,
    AdditiveTally,
    CountDistribution,
    ObservedCount,
    chance_of_any,
    fair_chances,
)
from advisor.jobs.patterns.options import PatternKeywords
from advisor.jobs.patterns.repeats import find_repeats
from advisor.jobs.patterns.result import (
    ALARM_LEVEL,
    POWER,
    CardFindings,
    Comparison,
    CouldMiss,
    FairnessTest,
    HiddenShare,
    PatternsResult,
    Repeat,
)
from advisor.jobs.patterns.winners import SHORT_PATTERNS, WinnerCounts, WinnerTally, tally_winners
from advisor.jobs.shoes import RecordedShoes, Shoes, ShoesOrFiles, read_shoes, sample_of
from advisor.options import RecordKeywords
from advisor.settings import Settings, picked

# --- Count a sample's shoes a piece at a time

# The search for repeats holds all the cards at once, which a long simulation is spared.
_MOST_SIMULATED_SHOES_SEARCHED = 25_000


@dataclass(frozen=True)
class _CountRequest:
    """What to count in each piece."""

    table: Table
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
    repeats: tuple[Repeat, ...] | None = ()

    def tests(self) -> list[FairnessTest]:
        parts = self.winners, self.ranks, self.hands
        return [test for part in parts if part for test in part.tests()]


def count_record(
    sample: Sample,
    asked: Sequence[str] = (),
    *,
    with_cards: bool = True,
    workers: Workers | None = None,
    progress: Progress | None = None,
) -> RecordCounts:
    """Count a sample. `asked` are patterns of B and P to test in addition to the short ones."""
    request = _request(sample, asked, with_cards)
    tasks = ((request, task) for task in sample.source.tasks())
    for tallies in accumulate((workers or Workers()).map(_tally_task, tasks)):
        if progress:
            progress(tallies.winners.decisions_a_shoe.total(), len(sample.source))
    fair = fair_chances(sample.table.decks)
    winners = WinnerCounts(tallies.winners, fair, request.patterns, asked)
    if not (request.pack and tallies.ranks and tallies.hands):
        return RecordCounts(winners)
    is_searched = sample.source.seed is None or len(sample.source) <= _MOST_SIMULATED_SHOES_SEARCHED
    return RecordCounts(
        winners,
        RankCounts(tallies.ranks, request.pack, sample.shoe_names),
        HandCounts(tallies.hands, request.pack),
        find_repeats(sample, tens_apart=request.pack.tens_apart) if is_searched else None,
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
        tuple(dict.fromkeys([*SHORT_PATTERNS, *asked])),
        Pack(table, tens_apart) if with_cards and to_price else None,
        job_rounds=to_price,
    )


def _tally_task(request: _CountRequest, task: Source) -> _Tallies:
    return reduce(add, (_tally(request, piece.rounds(request.table)) for piece in task.pieces()))


def _tally(request: _CountRequest, rounds: Rounds) -> _Tallies:
    winners = tally_winners(rounds, request.patterns, fair_chances(request.table.decks).banker)
    if request.pack is None:
        return _Tallies(winners)
    hands = tally_hands(rounds, request.pack, job_rounds=request.job_rounds)
    return _Tallies(winners, tally_ranks(rounds, request.pack), hands)


# --- The overall p-value from all the tests, and the size of bias that it could have missed


def overall_p_value(tests: Sequence[FairnessTest]) -> float:
    """The chance, in fair shoes, that the smallest of this many p-values is as small."""
    return chance_of_any(len(tests), min((test.p_value for test in tests), default=1))


def hidden_share(count: ObservedCount, fair: float, level: float) -> HiddenShare:
    """The true shares at which a binomial test with this many trials just reaches POWER."""
    tries = count.out_of or 0
    fewest, most = CountDistribution.binomial(tries, fair).unremarkable(level)
    low = betaincinv(fewest, tries - fewest + 1, 1 - POWER) if fewest > 0 else 0
    high = betaincinv(most + 1, tries - most, POWER) if most < tries else 1
    return HiddenShare(fair=fair, low=float(low), high=float(high))


# --- From a record's counts to its findings

Key = TypeVar("Key")


def findings(sample: Sample, counts: RecordCounts) -> PatternsResult:
    winners, tests = counts.winners, counts.tests()
    p_value = min([overall_p_value(tests), *(repeat.p_value for repeat in counts.repeats or ())])
    # Any one test raises the alarm if its p-value is below `level`.
    level, fair = chance_of_any(1 / len(tests), ALARM_LEVEL), winners.fair
    return PatternsResult(
        fair=p_value >= ALARM_LEVEL,
        p_value=p_value,
        could_miss=CouldMiss(
            banker=hidden_share(winners.banker_share, fair.banker, level),
            repeats=hidden_share(winners.chops, 1 - fair.chop, level),
            tie=hidden_share(winners.winners["tie"], fair.of_round[TIE], level),
            cards_of_a_rank=counts.ranks.hidden_shortage(level) if counts.ranks else None,
        ),
        tests=tuple(tests),
        data=sample.described,
        seed=sample.source.seed,
        decks=sample.table.decks,
        shuffle=sample.table.shuffle,
        shoes=len(sample.source),
        rounds=int(winners.tally.winners.sum()),
        skipped_rounds=sample.skipped_rounds,
        skipped_shoes=sample.skipped_shoes,
        notes=tuple(map(str, sample.notes)),
        winners=_compared(winners.winners),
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
        cards=_cards(counts.ranks, counts.hands) if counts.ranks and counts.hands else None,
        repeats=counts.repeats,
        asked=tuple(winners.asked),
        alarm_level=level,
    )


def _cards(ranks: RankCounts, hands: HandCounts) -> CardFindings:
    return CardFindings(
        rounds=hands.rounds,
        ranks=_compared(ranks.ranks),
        naturals=_compared(hands.naturals),
        pairs=_compared(hands.pairs),
        results=_compared(hands.results),
    )


def _compared(counts: Mapping[Key, ObservedCount]) -> dict[Key, Comparison]:
    return {key: count.compared() for key, count in counts.items()}


# --- Read the shoes, count them, and add the notes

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
    advice: tuple[str, ...] = ()
    faults, given = "", settings.given
    # Files given with keywords for simulating are left for `sample_of` to refuse.
    if not (shoes is None or isinstance(shoes, Shoes) or {"simulate", "seed"} & given.keys()):
        shoes, given = read_shoes(shoes, **picked(given, RecordKeywords)), {}
    if isinstance(shoes, RecordedShoes):
        from advisor.jobs.patterns.records import prepare_record

        sample, faults, advice = prepare_record(shoes, given, winners_only=winners_only)
    else:
        sample = sample_of(shoes, given)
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
    ran = provenance(sample.table, sample.source.seed, sample.facts)
    del ran["Bets"]  # no bet is made, so the pay table has no bearing
    chosen = reports.patterns.CHOSEN_IN_ADVANCE if asked else ""
    notes = dict.fromkeys(filter(None, [faults, *advice, *sample.notes, chosen]))
    result = findings(replace(sample, notes=tuple(notes)), counts)
    return replace(result, faults=faults, advice=advice, provenance=ran, _inputs=sample.paths)

"""`run_patterns`: whether a record looks like fair shoes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import accumulate
from operator import add
from typing import TypeVar, Unpack

from scipy.special import betaincinv

from advisor import reports
from advisor.errors import DataError, UsageError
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
    FairChances,
    ObservedCount,
    chance_of_any,
    fair_chances,
)
from advisor.jobs.patterns.options import PatternKeywords
from advisor.jobs.patterns.result import (
    ALARM_LEVEL,
    POWER,
    CardFindings,
    Comparison,
    CouldMiss,
    FairnessTest,
    HiddenShare,
    PatternsResult,
)
from advisor.jobs.patterns.winners import SHORT_PATTERNS, WinnerCounts, WinnerTally, tally_winners
from advisor.jobs.shoes import RecordedShoes, Shoes, ShoesOrFiles, read_shoes, sample_of
from advisor.options import RecordKeywords
from advisor.settings import Settings, picked, setting

# --- Count a sample's shoes a piece at a time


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


# --- The overall verdict from all the tests, and the size of bias that it could have missed

# Below this p-value, but above the alarm level, the most extreme count is mentioned.
_MENTION_LEVEL = 0.02


def overall_p_value(tests: Sequence[FairnessTest]) -> float:
    """The chance, in fair shoes, that the smallest of this many p-values is as small."""
    return chance_of_any(len(tests), min((test.p_value for test in tests), default=1))


def level_of_one(tests: Sequence[FairnessTest]) -> float:
    """The p-value below which any one of these tests raises the alarm."""
    return chance_of_any(1 / len(tests), ALARM_LEVEL)


def verdict(
    tests: Sequence[FairnessTest], ties: Comparison, could_miss: CouldMiss, skipped: int
) -> str:
    p_value = overall_p_value(tests)
    oddest = min(tests, key=lambda test: test.p_value).standout
    failed = [test.standout for test in tests if test.p_value < level_of_one(tests)]
    if failed == [ties] and not ties.observed:
        return reports.patterns.only_ties_missing(ties)
    if failed:
        standouts = list(dict.fromkeys([*failed[:2], oddest, *failed]))[:3]
        # Leaving out n rounds moves a count by at most n, and its range is about this wide.
        may_be_cause = skipped > ties.high - ties.low
        return reports.patterns.not_like_fair_shoes(
            p_value, tuple(standouts), skipped if may_be_cause else 0
        )
    if p_value < _MENTION_LEVEL:
        return reports.patterns.somewhat_odd(p_value, oddest)
    if could_miss.banker.is_any:
        return reports.patterns.too_short_to_judge()
    return reports.patterns.no_sign_of_bias(p_value)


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


# --- `run_patterns`: whether a record looks like fair shoes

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

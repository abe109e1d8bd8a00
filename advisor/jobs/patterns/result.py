"""What a record holds, beside what fair shoes of the same lengths would."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from advisor import reports
from advisor.jobs.base import JobResult, frame
from advisor.results import NOT_IN_JSON, Result

if TYPE_CHECKING:
    import polars as pl


# A record is called unfair if fair shoes look as odd, in any way, less often than this.
ALARM_LEVEL = 0.001
# A run of cards is a repeat if fair records of the same size hold one less often than this.
REPEAT_LEVEL = ALARM_LEVEL / 100
# The share of fair records whose count falls inside its range.
RANGE_SHARE = 0.95
# A bias counts as caught if it raises the alarm in this share of records.
POWER = 0.9


@dataclass(frozen=True, kw_only=True)
class Comparison(Result):
    """One count in the record, and what chance allows of it."""

    name: str
    observed: int
    out_of: int | None  # how many times it could have happened, where that has a meaning
    expected: float  # the mean over fair records
    low: int  # `low` to `high` holds at least 95 fair records in 100
    high: int
    p_value: float  # of this count alone, with no allowance for all the others

    @property
    def is_outside(self) -> bool:
        return not self.low <= self.observed <= self.high

    @property
    def allowed(self) -> str:
        return f"{self.low:,}" if self.low == self.high else f"{self.low:,} to {self.high:,}"

    def __str__(self) -> str:
        tries = "" if self.out_of is None else f" of {self.out_of:,}"
        return f"{self.name}: {self.observed:,}{tries}, where chance allows {self.allowed}."


@dataclass(frozen=True, kw_only=True)
class FairnessTest(Result):
    """One of the tests behind the overall answer."""

    name: str
    p_value: float  # how often fair shoes look this odd to this one test
    standout: Comparison = field(metadata=NOT_IN_JSON)  # the count that was farthest out


@dataclass(frozen=True, kw_only=True)
class Followed(Result):
    """The rounds that followed a pattern, and who won them."""

    times: int
    banker: int
    player: int
    tie: int


@dataclass(frozen=True, kw_only=True)
class CardFindings(Result):
    """What the cards show, over the rounds that have them."""

    rounds: int
    ranks: Mapping[str, Comparison]  # "A" to "K"; "0" for all ten-value cards if some lack a rank
    naturals: Mapping[str, Comparison]  # by hand
    pairs: Mapping[str, Comparison]  # by hand
    # Banker wins and ties against each round's exact chances, split by whether those were
    # better than a full shoe's.
    results: Mapping[str, Comparison]


@dataclass(frozen=True, kw_only=True)
class Repeat(Result):
    """A run of cards that left the shoe again in the same order."""

    shoe: str
    round: int
    again_in_shoe: str
    again_at_round: int
    rounds: int  # that it fills the second time
    cards: int
    p_value: float  # at most this share of fair records of this size hold a run so long


@dataclass(frozen=True, kw_only=True)
class HiddenShare(Result):
    """A true share between `low` and `high` would escape the alarm more than 1 time in 10."""

    fair: float
    low: float
    high: float

    @property
    def is_any(self) -> bool:
        return (self.low, self.high) == (0, 1)


@dataclass(frozen=True, kw_only=True)
class CouldMiss(Result):
    """How large a bias this much data could have missed."""

    banker: HiddenShare  # of decisions
    repeats: HiddenShare  # of decisions that follow another
    tie: HiddenShare  # of rounds
    # The most cards of one rank that could be missing from every shoe and escape more than 1 time
    # in 10. None without cards.
    cards_of_a_rank: int | None


@dataclass(frozen=True, kw_only=True, repr=False)
class PatternsResult(JobResult):
    """A decision is a round that Banker or Player won. Streaks and patterns skip ties."""

    job_name = "patterns"
    json_properties = ("verdict",)

    fair: bool  # False if the tests, taken together, reject fair shoes at 1 in 1,000
    p_value: float  # of the tests taken together
    could_miss: CouldMiss
    tests: tuple[FairnessTest, ...]

    data: str  # the files' names, or the seed
    seed: int | None
    decks: int
    shuffle: str  # as tested: "round" also where the cards show it, whatever the table says
    shoes: int
    rounds: int
    skipped_rounds: int
    skipped_shoes: int
    notes: tuple[str, ...]

    winners: Mapping[str, Comparison]  # "banker", "player" and "tie"
    banker_share: Comparison  # Banker's wins among decisions
    chops: Comparison  # decisions that went against the one before
    streaks: Mapping[str, tuple[Comparison, ...]]  # by side, and length from 1; the last is or more
    longest_streak: Comparison
    shoes_with_streak: Mapping[int, Comparison]  # by the length that the streak reached
    after: Mapping[str, Followed]  # by pattern, oldest decision first
    banker_after: Mapping[str, Comparison]  # by pattern: Banker's wins among the next decisions
    roads: Mapping[str, Mapping[str, Comparison]]  # by road and last colour: that colour again
    cards: CardFindings | None
    repeats: tuple[Repeat, ...] | None  # longest first; None if too many shoes were simulated

    asked: tuple[str, ...] = field(metadata=NOT_IN_JSON)  # the patterns given as `after`
    alarm_level: float = field(metadata=NOT_IN_JSON)  # the p-value at which one test fails
    faults: str = field(default="", metadata=NOT_IN_JSON)  # the record's errors, in words
    advice: tuple[str, ...] = field(default=(), metadata=NOT_IN_JSON)  # the notes to act on

    @property
    def verdict(self) -> str:
        return reports.patterns.verdict(self)

    def comparisons(self) -> Iterator[tuple[str, Comparison]]:
        """Every count, with the name of the field that holds it."""
        groups = {
            "winners": self.winners.values(),
            "banker_share": [self.banker_share],
            "chops": [self.chops],
            "streaks": [comparison for side in self.streaks.values() for comparison in side],
            "longest_streak": [self.longest_streak],
            "shoes_with_streak": self.shoes_with_streak.values(),
            "banker_after": self.banker_after.values(),
            "roads": [comparison for road in self.roads.values() for comparison in road.values()],
        }
        if self.cards:
            for name in ("ranks", "naturals", "pairs", "results"):
                groups[name] = getattr(self.cards, name).values()
        return ((name, comparison) for name, group in groups.items() for comparison in group)

    @cached_property
    def summary(self) -> pl.DataFrame:
        """A row a test: its name and p-value."""
        return frame(test.to_json() for test in self.tests)

    @cached_property
    def counts(self) -> pl.DataFrame:
        """A row a count: its group, name, what was observed, and what chance allows."""
        return frame({"group": group} | count.to_json() for group, count in self.comparisons())

    def _outline(self) -> reports.outline.Outline:
        return reports.patterns.outline(self)

    def _page_outline(self) -> reports.outline.Outline:
        return reports.patterns.page_outline(self)

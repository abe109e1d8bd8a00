"""Where a run's shoes come from, and how they are cut into pieces of work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from advisor.errors import UsageError, did_you_mean
from advisor.game.rounds import Rounds
from advisor.game.table import Table
from advisor.records.dealer import deal
from advisor.records.faults import Implausible
from advisor.records.stakes import RecordedStakes
from advisor.results import Note
from advisor.settings import setting
from advisor.text import counted, quoted

# Enough rounds to hide numpy's overhead, few enough to stay in the processor's cache.
SHOES_A_BATCH = 256
_MOST_SHOES_A_TASK = 4096


@dataclass(frozen=True)
class Source:
    """Shoes `first` up to `stop`: dealt from the seed, or else those recorded."""

    first: int
    stop: int
    seed: int | None = None
    recorded: Rounds | None = None

    def __len__(self) -> int:
        return self.stop - self.first

    def part(self, first: int, stop: int) -> Self:
        stop = min(stop, self.stop)
        recorded = None if self.recorded is None else self.recorded.shoes(first, stop)
        return replace(self, first=first, stop=stop, recorded=recorded)

    def pieces(self, shoes: int = SHOES_A_BATCH) -> Iterator[Self]:
        return (self.part(first, first + shoes) for first in range(self.first, self.stop, shoes))

    def tasks(self, multiple_of: int = 1) -> Iterator[Self]:
        """Pieces that are large enough to be worth sending to a worker."""
        size = min(max(len(self) // 64, SHOES_A_BATCH), _MOST_SHOES_A_TASK)
        return self.pieces(max(size // multiple_of, 1) * multiple_of)

    def rounds(self, table: Table) -> Rounds:
        if self.recorded is not None:
            return self.recorded
        assert self.seed is not None
        return deal(table, self.seed, self.first, len(self))

    def rounds_a_shoe(self, table: Table) -> float:
        """An estimate, from the first 50 shoes."""
        sample = self.part(self.first, self.first + 50)
        return len(sample.rounds(table)) / len(sample)

    def estimated_rounds(self, table: Table) -> int:
        return round(len(self) * self.rounds_a_shoe(table)) if len(self) else 0


@dataclass(frozen=True)
class Sample:
    """The shoes that a job runs on, with what a reader should know about them."""

    source: Source
    table: Table
    described: str  # the files' names, or the seed
    shoe_names: tuple[str, ...] = ()  # none for simulated shoes, which go by their numbers
    skipped_rounds: int = 0
    skipped_shoes: int = 0
    notes: tuple[Note | str, ...] = ()
    paths: tuple[Path, ...] = ()  # files that no output may replace
    stakes: RecordedStakes | None = None  # on `source.recorded`; None if the record has none
    stake_notes: tuple[Note | str, ...] = ()  # why some or all of the recorded stakes are missing

    @property
    def is_implausible(self) -> bool:
        """Whether fair shoes do not give this record. No job may then find an edge in it."""
        return any(isinstance(note, Implausible) for note in self.notes)

    @property
    def facts(self) -> dict[str, str]:
        """The facts about the sample that are listed at the end of a page."""
        skipped = counted(self.skipped_rounds, "round"), counted(self.skipped_shoes, "whole shoe")
        return {"Data": self.described, "Skipped": "; ".join(skipped)}

    def find_shoe(self, wanted: str | int | None, keyword: str = "shoe") -> int:
        """The index of the shoe with this id or, if ids are not numbers, at this place."""
        shoes, name, names = len(self.source), str(wanted), self.shoe_names
        if wanted is None:
            return shoes - 1
        if name in names:
            return names.index(name)
        is_place = name.isdecimal() and len(name) < 11 and 1 <= int(name) <= shoes
        if is_place and not (names and names[0].isdecimal()):
            return int(name) - 1
        hint = did_you_mean(name, names[:20]) if names else f"Choose from 1 to {shoes:,}."
        raise UsageError(f"{setting(keyword)}: there is no shoe {quoted(name)} to show. {hint}")

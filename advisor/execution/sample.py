"""The shoes that a job runs on, ready to play, with what a reader should know of them."""

from dataclasses import dataclass
from pathlib import Path

from advisor.execution.sources import Source
from advisor.game.table import Table
from advisor.records.stakes import RecordedStakes
from advisor.results import Note


@dataclass(frozen=True)
class Sample:
    source: Source
    table: Table
    described: str  # the files' names, or the seed
    shoe_names: tuple[str, ...] = ()  # none for simulated shoes, which go by their numbers
    skipped_rounds: int = 0
    skipped_shoes: int = 0
    notes: tuple[Note, ...] = ()
    paths: tuple[Path, ...] = ()  # files that no output may replace
    stakes: RecordedStakes | None = None  # on `source.recorded`; None if the record has none
    stake_notes: tuple[Note, ...] = ()  # why some or all of the recorded stakes are missing

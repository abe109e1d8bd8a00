"""Shoes to work on: read from files or a frame, or simulated."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from secrets import randbelow
from typing import TYPE_CHECKING, TypeAlias, Unpack

from advisor.errors import UsageError
from advisor.execution.sources import Sample, Source
from advisor.files import check_output
from advisor.game.table import Table
from advisor.jobs.base import Progress
from advisor.options import (
    DealingKeywords,
    FilePath,
    Files,
    ReadingKeywords,
    RecordKeywords,
    ShoeKeywords,
    TableKeywords,
    shoe_count,
)
from advisor.settings import Settings, file_path, parsed, picked, setting
from advisor.tables.load import choose_table
from advisor.text import counted, printable

if TYPE_CHECKING:
    # Both load polars, which a simulated run does without.
    import polars as pl

    from advisor.records.checks import Checked
    from advisor.records.faults import Problem
    from advisor.results import Note

ShoesOrFiles: TypeAlias = "Shoes | Files | pl.DataFrame"

_DEALING = ("decks", "cut", "shuffle")  # the keywords that change which rounds are dealt
_SHOES_A_FRAME = 4000


@dataclass(frozen=True, eq=False, repr=False)
class Shoes(ABC):
    """Some shoes, from `read_shoes` or `simulate_shoes`. `len` gives their number."""

    table: Table  # what jobs use, unless they are given another

    @cached_property
    def rounds(self) -> pl.DataFrame:
        """One row per round, in the project's own columns."""
        import polars as pl

        return pl.concat(self._frames())

    @property
    def stakes(self) -> pl.DataFrame:
        """A row for each recorded stake: shoe, round, bettor, bet and stake."""
        import polars as pl

        names = dict.fromkeys(("bettor", "bet"), pl.String)
        return pl.DataFrame(
            schema={"shoe": pl.String, "round": pl.Int32, **names, "stake": pl.Decimal(38, 2)}
        )

    @property
    def problems(self) -> Sequence[Problem]:
        """The errors and warnings that `baccarat check` lists."""
        return ()

    @property
    def read_as(self) -> Mapping[str, tuple[Note | str, ...]]:
        """How each file was read."""
        return {}

    @abstractmethod
    def write(self, path: FilePath) -> Path:
        """Save as CSV or Parquet, by the name's ending."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def _frames(self) -> Iterator[pl.DataFrame]:
        """`rounds`, a piece at a time."""

    @abstractmethod
    def _sample(self, options: ShoeKeywords) -> Sample: ...

    def _repr_html_(self) -> str:
        from html import escape

        return f"<p>{escape(repr(self).strip('<>'))}</p>{next(self._frames()).head()._repr_html_()}"


@dataclass(frozen=True, eq=False, repr=False)
class SimulatedShoes(Shoes):
    count: int
    seed: int
    chosen: TableKeywords  # as given to `simulate_shoes`

    def __len__(self) -> int:
        return self.count

    def __repr__(self) -> str:
        dealt = counted(self.count, "simulated shoe")
        return f"<{dealt}, seed {self.seed}, table {self.table.name}>"

    def _frames(self) -> Iterator[pl.DataFrame]:
        from advisor.records.write import dealt_rounds

        for piece in Source(0, self.count, self.seed).pieces(_SHOES_A_FRAME):
            yield dealt_rounds(piece.rounds(self.table))

    def write(self, path: FilePath) -> Path:
        self.write_counting(parsed("path", file_path, path))
        return Path(path)

    def write_counting(self, path: Path, progress: Progress | None = None) -> int:
        """Like `write`, but return the number of rounds written."""
        from advisor.records.write import frame_writer

        rounds = 0
        with frame_writer(path) as write:
            for frame in self._frames():
                write(frame)
                rounds += len(frame)
                if progress:
                    progress(frame["shoe"][-1], self.count)
        return rounds

    def _sample(self, options: ShoeKeywords) -> Sample:
        if picked(options, ReadingKeywords):
            raise UsageError("The options for reading files do not go with simulated shoes.")
        dealing = {key: value for key, value in self.chosen.items() if key in _DEALING}
        table = choose_table(dealing | picked(options, TableKeywords), self.table)
        if self.chosen and _way_of_dealing(table) != _way_of_dealing(self.table):
            raise UsageError(
                f"These shoes are dealt by table {self.table.name}, whose decks, shuffle, burn or "
                "cut card differ from those asked for now. Give simulate_shoes the same table."
            )
        return Sample(Source(0, self.count, self.seed), table, f"simulated, seed {self.seed}")


@dataclass(frozen=True, eq=False, repr=False)
class RecordedShoes(Shoes):
    checked: Checked
    on_problem: str

    def __len__(self) -> int:
        return len(self.checked.recording.shoe_names)

    def __repr__(self) -> str:
        size = counted(len(self), "shoe"), counted(len(self.checked.recording.frame), "round")
        faults = counted(len(self.checked.problems), "problem")
        return f"<{', '.join(size)} from {self._described}; {faults}>"

    @property
    def _described(self) -> str:
        names = [printable(path.name) for path in self.checked.recording.paths]
        more = f" and {counted(len(names) - 3, 'more file')}" if len(names) > 3 else ""
        return "standard input" if names == ["-"] else ", ".join(names[:3]) + more or "a frame"

    @property
    def stakes(self) -> pl.DataFrame:
        from advisor.records.write import stake_rows

        return stake_rows(self.checked.recording)

    @property
    def problems(self) -> Sequence[Problem]:
        from advisor.records.checks import Problems

        return Problems(self.checked, self.checked.problems)

    @property
    def read_as(self) -> Mapping[str, tuple[Note | str, ...]]:
        return {file: tuple(notes) for file, notes in self.checked.recording.notes.items()}

    def write(self, path: FilePath) -> Path:
        from advisor.records.write import frame_writer, recorded_rounds, with_stakes

        recording = self.checked.recording
        check_output(parsed("path", file_path, path), recording.paths)
        with frame_writer(Path(path)) as write:
            write(with_stakes(recorded_rounds(recording, self.checked.winners), recording.stakes))
        return Path(path)

    def _frames(self) -> Iterator[pl.DataFrame]:
        from advisor.records.write import recorded_rounds, with_stakes

        rounds = recorded_rounds(self.checked.recording, self.checked.winners)
        staked = with_stakes(rounds, self.checked.recording.stakes)
        # Several slips on one round would repeat it, and it would then be counted twice.
        yield staked if len(staked) == len(rounds) else rounds

    def checked_for(self, table: Table) -> Checked:
        """The record, checked against this table's decks and shuffle."""
        from advisor.records.checks import check

        if (table.decks, table.reshuffles) == (self.checked.decks, self.checked.reshuffles):
            return self.checked
        return check(self.checked.recording, table.decks, reshuffles=table.reshuffles)

    def _sample(self, options: ShoeKeywords) -> Sample:
        from advisor.records.playable import playable

        for name in picked(options, ReadingKeywords):
            raise UsageError(f"{name}: these shoes are already read. Give it to read_shoes.")
        _refuse_dealing(options)
        table = choose_table(picked(options, TableKeywords), self.table)
        checked = self.checked_for(table)
        fit = playable(checked, options.get("on_problem") or self.on_problem)
        return Sample(
            Source(0, fit.rounds.shoe_count, recorded=fit.rounds),
            table,
            self._described,
            fit.shoe_names,
            fit.skipped_rounds,
            fit.skipped_shoes,
            fit.notes,
            tuple(checked.recording.paths),
            fit.stakes,
            fit.stake_notes,
        )


def read_shoes(files: Files | pl.DataFrame, **options: Unpack[RecordKeywords]) -> RecordedShoes:
    """Read shoe files, folders, patterns or a polars frame.

    Faulty rounds are kept as recorded. A job refuses them, unless `on_problem` says to skip them.
    """
    from advisor.records.loading import read_and_check

    on_problem = Settings(RecordKeywords, options)["on_problem"]
    _refuse_dealing(options)
    reading, terms = picked(options, ReadingKeywords), picked(options, TableKeywords)
    checked, table = read_and_check(files, reading, terms)
    return RecordedShoes(table, checked, on_problem)


def simulate_shoes(shoes: int = 100, **options: Unpack[DealingKeywords]) -> SimulatedShoes:
    """Shuffled shoes. They are dealt as a job needs them, so any number fits in memory."""
    seed, count = Settings(DealingKeywords, options)["seed"], parsed("shoes", shoe_count, shoes)
    chosen = picked(options, TableKeywords)
    return SimulatedShoes(choose_table(chosen), count, seed_or_new(seed), chosen)


def seed_or_new(seed: int | None) -> int:
    return randbelow(10**9) if seed is None else seed


def sample_of(shoes: ShoesOrFiles | None, keywords: Mapping[str, object]) -> Sample:
    """What a job plays on, from its first argument and its keywords."""
    options = picked(keywords, ShoeKeywords)
    if "on_problem" in options:
        options["on_problem"] = Settings(ShoeKeywords, options)["on_problem"]
    simulate, seed = options.get("simulate"), options.get("seed")
    if (shoes is None) == (simulate is None):
        raise UsageError(f"Give either shoe files or a number, as in {setting('simulate', 1000)}.")
    if isinstance(shoes, Shoes):
        if seed is not None:
            raise UsageError("seed: these shoes are already chosen. Give it to simulate_shoes.")
        return shoes._sample(options)
    if shoes is None:
        return simulate_shoes(simulate, seed=seed)._sample(options)
    _refuse_dealing(options)
    return read_shoes(shoes, **picked(options, RecordKeywords))._sample({})


def _way_of_dealing(table: Table) -> tuple[object, ...]:
    return table.decks, table.shuffle, table.burn, table.cut_card


def _refuse_dealing(options: Mapping[str, object]) -> None:
    if options.get("seed") is not None or options.get("cut") is not None:
        raise UsageError(
            f"{setting('seed')} and {setting('cut')} go with {setting('simulate')}: "
            "recorded shoes are already dealt."
        )

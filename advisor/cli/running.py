"""What the long commands share: their shoes, their workers and their page."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from advisor.cli import output
from advisor.cli.options import MAX_SHOES, Cut, Seed, TableOptions, option, seed_or_new
from advisor.cli.reading import FileOptions, OnProblem, read_and_check
from advisor.errors import UsageError
from advisor.text import counted, printable

if TYPE_CHECKING:
    from advisor.backtest.result import Data
    from advisor.backtest.workers import Workers
    from advisor.game.table import Table

# The words of the command being run, for its page to repeat.
arguments: list[str] = []


@dataclass(frozen=True)
class ShoeOptions:
    simulate: Annotated[
        int | None,
        option(min=1, max=MAX_SHOES, metavar="N", help="Deal N shoes in place of files."),
    ] = None
    seed: Seed = None
    cut: Cut = None
    on_problem: OnProblem = "fail"

    def load(
        self, files: list[str] | None, reading: FileOptions, terms: TableOptions
    ) -> tuple[Data, Table, list[Path]]:
        """The shoes, their table, and the files that must not be written over."""
        from advisor.backtest.result import Data
        from advisor.backtest.sources import Source

        if bool(files) == (self.simulate is not None):
            raise UsageError("Give either shoe files or --simulate N, as in --simulate 1000.")
        if self.simulate is not None:
            if reading != FileOptions():
                raise UsageError("The options for reading files do not go with --simulate.")
            seed = seed_or_new(self.seed)
            source = Source(0, self.simulate, seed)
            return Data(source, f"simulated, seed {seed}"), terms.load(cut=self.cut), []
        if self.seed is not None or self.cut is not None:
            raise UsageError(
                "--seed and --cut go with --simulate: recorded shoes are already dealt."
            )
        from advisor.records.playable import playable

        checked, table = read_and_check(files or [], reading, terms)
        fit, paths = playable(checked, self.on_problem), checked.recording.paths
        named = ", ".join(printable(path.name) for path in paths[:3])
        named += f" and {counted(len(paths) - 3, 'more file')}" * (len(paths) > 3)
        source = Source(0, fit.rounds.shoe_count, recorded=fit.rounds)
        described = "standard input" if named == "-" else named
        data = Data(
            source, described, fit.shoe_names, fit.skipped_rounds, fit.skipped_shoes, fit.notes
        )
        return data, table, paths


@dataclass(frozen=True)
class WorkerOptions:
    workers: Annotated[
        int | None,
        option(
            min=1, max=61, metavar="N", help="Processes to use. Default: all cores for long work."
        ),
    ] = None
    scheduler: Annotated[
        str | None, option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None

    def __post_init__(self) -> None:
        if self.workers is not None and self.scheduler is not None:
            raise UsageError("Give --workers or --scheduler, not both.")
        if self.workers is not None:  # polars reads this as it is imported
            os.environ["POLARS_MAX_THREADS"] = str(self.workers)

    def open(self, shoes: int) -> AbstractContextManager[Workers]:
        from advisor.backtest.workers import open_workers

        return open_workers(self.workers, self.scheduler, shoes)


@dataclass(frozen=True)
class PageOptions:
    report: Annotated[
        Path | None,
        option(metavar="FILE.html", help="The page to write. Default: named after the command."),
    ] = None
    no_report: Annotated[bool, option("--no-report", help="Write no page.")] = False
    open_it: Annotated[bool, option("--open", help="Open the page in a browser.")] = False

    def path(self, command: str, inputs: Iterable[Path], *, as_json: bool) -> Path | None:
        """Where the page goes, checked before the work starts. JSON brings none by default."""
        from advisor.files import check_output

        if self.no_report and (self.report or self.open_it):
            raise UsageError("--no-report cannot go with --report or --open.")
        if self.no_report or (as_json and not self.report and not self.open_it):
            return None
        path = self.report or Path(f"{command}.html")
        check_output(path, inputs)
        if path.suffix.lower() not in (".html", ".htm"):
            raise UsageError(f"--report {path}: the name must end in .html.")
        return path

    @contextmanager
    def publishing(self, path: Path | None, build: Callable[[], str]) -> Iterator[None]:
        """Write the page before the terminal's output, which a closed pipe may cut short."""
        from advisor.files import atomic_path

        if path is None:
            yield
            return
        with atomic_path(path) as draft:
            draft.write_text(build(), encoding="utf-8", errors="replace")
        yield
        output.warn(f"Report: {path}")
        if self.open_it:
            import webbrowser

            if not webbrowser.open(path.resolve().as_uri()):
                output.warn("No browser was found. Open that file yourself.")


def provenance(table: Table, seed: int | None, facts: dict[str, str]) -> dict[str, str]:
    """The end of a page: what was run, and the command that repeats it."""
    from importlib.metadata import version

    from advisor.tables.describe import bet_conditions, limits_text, table_terms

    words = ["baccarat", *arguments]
    if seed is not None and not any(word.startswith("--seed") for word in words):
        words += ["--seed", str(seed)]
    bets = (
        f"{bet.name} {bet.payout_text} "
        f"({', '.join([limits_text(bet), *bet_conditions(table, bet)])})"
        for bet in table.bets.values()
    )
    return {
        **facts,
        "Table": f"{table.name}. {' '.join(table_terms(table))}",
        "Bets": "; ".join(bets),
        **({} if seed is None else {"Seed": str(seed)}),
        "Version": f"baccarat-advisor {version('baccarat-advisor')}",
        "Command": printable(
            subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
        ),
    }

"""What the long commands share: their shoes, their workers and their page."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from advisor.cli import output
from advisor.cli.options import Cut, Seed, option
from advisor.cli.reading import OnProblem
from advisor.errors import UsageError
from advisor.settings import MAX_SHOES
from advisor.text import printable

if TYPE_CHECKING:
    from advisor.api.presenting import JobResult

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
        if self.workers is not None:  # polars reads this as it is imported
            os.environ["POLARS_MAX_THREADS"] = str(self.workers)


@dataclass(frozen=True)
class PageOptions:
    report: Annotated[
        Path | None,
        option(metavar="FILE.html", help="The page to write. Default: named after the command."),
    ] = None
    no_report: Annotated[bool, option("--no-report", help="Write no page.")] = False
    open_it: Annotated[bool, option("--open", help="Open the page in a browser.")] = False

    def path(self, command: str, *, as_json: bool) -> Path | None:
        """Where the page goes, checked before the work starts. JSON brings none by default."""
        from advisor.api.presenting import check_page_path

        if self.no_report and (self.report or self.open_it):
            raise UsageError("--no-report cannot go with --report or --open.")
        if self.no_report or (as_json and not self.report and not self.open_it):
            return None
        path = self.report or Path(f"{command}.html")
        check_page_path(path)
        return path

    @contextmanager
    def reporting(self, path: Path | None, result: JobResult) -> Iterator[None]:
        """Write the page before the terminal's output, which a closed pipe may cut short."""
        if path:
            result.report(path, command=_command(getattr(result, "seed", None)))
        yield
        if not path:
            return
        output.warn(f"Report: {path}")
        if self.open_it:
            import webbrowser

            if not webbrowser.open(path.resolve().as_uri()):
                output.warn("No browser was found. Open that file yourself.")


def _command(seed: int | None) -> str:
    """The command being run, with the seed that repeats it."""
    words = ["baccarat", *arguments]
    if seed is not None and not any(word.startswith("--seed") for word in words):
        words += ["--seed", str(seed)]
    return printable(subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words))

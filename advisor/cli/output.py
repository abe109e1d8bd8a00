"""Where a command's results, pages, warnings and progress go."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, TypeVar

from advisor import reports
from advisor.errors import UsageError
from advisor.events import COMPILING, FILE_REPLACED
from advisor.settings import Option, command_line
from advisor.text import printable

if TYPE_CHECKING:
    from advisor.jobs.base import JobResult, Progress
    from advisor.results import Result

Shown = TypeVar("Shown", bound="Result")

# The words of the command being run, for its page to repeat.
arguments: list[str] = []
# The files that the command has replaced, until it says so.
_replaced: list[Path] = []

Json = Annotated[
    bool, Option("Print JSON, and nothing else, on standard output.", flags=["--json"])
]
Details = Annotated[bool, Option("Print every figure, with what it means.")]


class PageKeywords(TypedDict, total=False):
    report: Annotated[
        str, Option("The page to write. Default: named after the command.", "FILE.html")
    ]
    no_report: Annotated[bool, Option("Write no page.")]
    open: Annotated[bool, Option("Open the page in a browser.")]


class OutputKeywords(PageKeywords, total=False):
    details: Details
    json: Json


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def warn_if_possible(text: str) -> None:
    with suppress(OSError):  # the terminal may have gone
        warn(text)


@contextmanager
def mentioning_events() -> Iterator[None]:
    # Every loop on every worker announces its compilation. Print only one line.
    unsaid = ["Compiling for speed. This takes about ten seconds, and is kept for next time."]

    def compiling() -> None:
        if unsaid:
            warn_if_possible(unsaid.pop())

    try:
        with COMPILING.heard_by(compiling), FILE_REPLACED.heard_by(_replaced.append):
            yield
    finally:
        while _replaced:
            warn_if_possible(f"Replaced the earlier {_replaced.pop(0)}.")


def written(path: Path) -> str:
    """An output's name, for a line that then also says whether it replaced a file."""
    if path not in _replaced:
        return str(path)
    _replaced.remove(path)
    return f"{path} (replaced)"


def show(
    result: Shown,
    outline: "Callable[[Shown], reports.outline.Outline]",
    as_json: bool,
    details: bool = False,
    page: Path | None = None,
) -> None:
    """Print the result, and then one line on where to find more."""
    more = False
    if as_json:
        print(json.dumps(result.to_json(), allow_nan=False), flush=True)
    else:
        reports.terminal.show(shown := outline(result), details=details)
        more = shown.has_details and not details
    pointers = [f"Report: {written(page)}"] if page else []
    pointers += ["More figures: --details."] if more else []
    if pointers:
        warn(". ".join(pointers))


def prepare(options: Mapping[str, Any]) -> None:
    """Apply the options that every command handles before its job starts."""
    if re.fullmatch(r"0*\.0*[1-9][0-9]*%?", commission := options.get("commission", "")):
        warn(f"--commission is in percent, so this is {commission}%. The usual one is 5.")
    if re.fullmatch("[1-9][0-9]?", workers := options.get("workers", "")):
        os.environ["POLARS_MAX_THREADS"] = workers  # polars reads this as it is imported


def page_path(command: str, output: OutputKeywords) -> Path | None:
    """The page's path, checked before the work starts. With JSON there is none by default."""
    from advisor.jobs.base import check_page_path

    is_asked_for = "report" in output or "open" in output
    if "no_report" in output and is_asked_for:
        raise UsageError("--no-report cannot go with --report or --open.")
    if "no_report" in output or ("json" in output and not is_asked_for):
        return None
    path = Path(output.get("report", f"{command}.html"))
    check_page_path(path)
    return path


def present(result: "JobResult", path: Path | None, output: OutputKeywords) -> None:
    """Write the page before the terminal's output, which a closed pipe may cut short."""
    if path:
        result.report(path, command=_repeating_command(getattr(result, "seed", None)))
    show(result, type(result)._outline, "json" in output, "details" in output, path)
    if path and "open" in output:
        import webbrowser

        if not webbrowser.open(path.resolve().as_uri()):
            warn("No browser was found. Open that file yourself.")


def _repeating_command(seed: int | None) -> str:
    has_seed = seed is None or any(word.startswith("--seed") for word in arguments)
    return printable(command_line([*arguments, *([] if has_seed else ["--seed", str(seed)])]))


@contextmanager
def progress_bar(label: str) -> "Iterator[Progress]":
    """A bar on standard error, if that is a terminal. Yields the `progress` that the API takes."""
    from rich.progress import Progress

    console = reports.terminal.console(stderr=True)
    with Progress(console=console, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)

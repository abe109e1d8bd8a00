"""The options and the first steps of every command that reads shoe files."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from advisor.cli import output
from advisor.cli.options import TableOptions, given, option
from advisor.text import counted

if TYPE_CHECKING:
    from advisor.game.table import Table
    from advisor.records.checks.faults import Checked

_EXAMPLES = 3
_FILES_HELP = "Shoe files, folders or patterns; - is standard input."
Files = Annotated[list[str], typer.Argument(metavar="FILE…", help=_FILES_HELP)]
OptionalFiles = Annotated[list[str] | None, typer.Argument(metavar="FILE…", help=_FILES_HELP)]
OnProblem = Annotated[
    Literal["fail", "skip-round", "skip-shoe"], option(help="What to do about faulty rounds.")
]


def _option(text: str, metavar: str | None = None) -> Any:
    return option(panel="Reading files (only when asked for)", metavar=metavar, help=text)


@dataclass(frozen=True)
class FileOptions:
    column: Annotated[
        list[str] | None, _option("Name a column, as in winner=Result. Repeats.", "ROLE=NAME")
    ] = None
    codes: Annotated[
        str | None, _option("What winner codes mean, as in 0=player,1=banker,2=tie.", "CODE=SIDE,…")
    ] = None
    burn: Annotated[str | None, _option("How a stream of cards starts.", "shown|none|N")] = None
    order: Annotated[
        Literal["oldest-first", "newest-first", "down-columns"] | None, _option("Order of rounds.")
    ] = None
    first_hand: Annotated[Literal["player", "banker"] | None, _option("Of two unnamed hands.")] = (
        None
    )
    shoe_per: Annotated[
        Literal["line", "block", "file"] | None,
        _option("Where shoes end; blank lines end a block."),
    ] = None
    encoding: Annotated[str | None, _option("Of text that is not Unicode, as in gbk.", "NAME")] = (
        None
    )
    sheet: Annotated[str | None, _option("Read this sheet only.", "NAME")] = None


def read_and_check(
    files: Sequence[str], reading: FileOptions, terms: TableOptions
) -> tuple[Checked, Table]:
    from advisor.api import reading as api

    return api.read_and_check(files, given(reading), terms.keywords())


def report(checked: Checked, *, as_json: bool, show_all: bool = False) -> None:
    """What `check` and `convert` print."""
    from advisor.records.checks.problems import describe

    counts, notes = checked.counts(), checked.recording.notes
    if as_json:
        problems = [problem._asdict() for problem in describe(checked, checked.problems)]
        output.print_json({**counts, "problems": problems, "read_as": notes})
        return
    _say_how_read(notes, show_all=show_all)
    output.say(
        f"{counted(counts['shoes'], 'shoe')}, {counted(counts['rounds'], 'round')}: "
        f"Banker {counts['banker']:,}, Player {counts['player']:,}, Tie {counts['tie']:,}; "
        f"{counts['rounds_with_cards']:,} with cards.",
        "bold",
    )
    if checked.problems.is_empty():
        output.say("No problems found.", "green")
    else:
        _say_problems(checked, show_all=show_all)


def _say_how_read(notes: dict[str, list[str]], *, show_all: bool) -> None:
    """Files that were read alike share one account."""
    alike: dict[str, list[str]] = {}
    for file, sentences in notes.items():
        alike.setdefault(" ".join(sentences), []).append(file)
    shown = list(alike.items())[: None if show_all else _EXAMPLES]
    for account, files in shown:
        is_short = show_all or len(files) <= _EXAMPLES
        names = ", ".join(files) if is_short else f"{files[0]} and {len(files) - 1:,} more"
        output.say(f"{names}: {account}", "dim")
    if rest := len(notes) - sum(len(files) for _, files in shown):
        output.say(f"…and {counted(rest, 'more file')}; --all shows how each was read.", "dim")


def _say_problems(checked: Checked, *, show_all: bool) -> None:
    from advisor.records.checks.problems import describe, grouped

    groups = grouped(checked)
    examples = len(checked.problems) if show_all else _EXAMPLES if len(groups) <= 3 else 1
    has_one_file = len(checked.recording.notes) == 1
    for title, group in groups:
        output.say(f"{len(group):,} × {title}", "bold")
        lines = [
            "  " + str(problem).removeprefix(f"{problem.file}, " if has_one_file else "")
            for problem in describe(checked, group.head(examples))
        ]
        output.say("\n".join(lines))
    errors = len(checked.errors)
    summary = f"{counted(errors, 'error')}, {counted(len(checked.problems) - errors, 'warning')}."
    if errors:
        summary += " A backtest needs the errors mended, or --on-problem."
    if any(len(group) > examples for _, group in groups):
        summary += " `baccarat check --all` lists each."
    output.say(summary, "red" if errors else None)

"""The options of every command that reads shoe files, and how it shows what it read."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from advisor.cli import output
from advisor.cli.options import option
from advisor.text import counted

if TYPE_CHECKING:
    from advisor.jobs.shoe_files_result import CheckFindings
    from advisor.results import Note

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
    decimal: Annotated[
        Literal["point", "comma"] | None, _option("The decimal mark in amounts such as 1.250.")
    ] = None
    encoding: Annotated[str | None, _option("Of text that is not Unicode, as in gbk.", "NAME")] = (
        None
    )
    sheet: Annotated[str | None, _option("Read only this sheet, or this SQLite table.", "NAME")] = (
        None
    )


def show_check(found: CheckFindings, *, as_json: bool, show_all: bool = False) -> None:
    """What `check` and `convert` print."""
    if as_json:
        output.print_json(found.to_json())
        return
    _say_how_read(found.read_as, show_all=show_all)
    output.say(
        f"{counted(found.shoes, 'shoe')}, {counted(found.rounds, 'round')}: "
        f"Banker {found.banker:,}, Player {found.player:,}, Tie {found.tie:,}; "
        f"{found.rounds_with_cards:,} with cards.",
        "bold",
    )
    if stakes := found.stakes:
        by = f" by {counted(stakes.bettors, 'bettor')}" if stakes.bettors > 1 else ""
        staked = f"{counted(stakes.bets, 'stake')}{by}, {stakes.wagered:,.2f} wagered"
        output.say(f"{staked}; `baccarat audit` judges them.")
    for note in found.notes:
        output.say(str(note))
    if found.problems:
        _say_problems(found, show_all=show_all)
    else:
        output.say("No problems found.", "green")


def _say_how_read(notes: Mapping[str, Sequence[Note | str]], *, show_all: bool) -> None:
    """Files that were read alike share one account."""
    alike: dict[str, list[str]] = {}
    for file, steps in notes.items():
        alike.setdefault(" ".join(map(str, steps)), []).append(file)
    shown = list(alike.items())[: None if show_all else _EXAMPLES]
    for account, files in shown:
        is_short = show_all or len(files) <= _EXAMPLES
        names = ", ".join(files) if is_short else f"{files[0]} and {len(files) - 1:,} more"
        output.say(f"{names}: {account}", "dim")
    if rest := len(notes) - sum(len(files) for _, files in shown):
        output.say(f"…and {counted(rest, 'more file')}; --all shows how each was read.", "dim")


def _say_problems(found: CheckFindings, *, show_all: bool) -> None:
    groups = found.problems_by_cause
    examples = len(found.problems) if show_all else _EXAMPLES if len(groups) <= 3 else 1
    with_file = len(found.read_as) > 1
    for cause, problems in groups.items():
        output.say(f"{len(problems):,} × {cause}", "bold")
        lines = (f"  {each.described(with_file=with_file)}" for each in problems[:examples])
        output.say("\n".join(lines))
    warnings = len(found.problems) - found.errors
    summary = f"{counted(found.errors, 'error')}, {counted(warnings, 'warning')}."
    if found.errors:
        summary += " A backtest needs the errors mended, or --on-problem."
    if any(len(problems) > examples for problems in groups.values()):
        summary += " `baccarat check --all` lists each."
    output.say(summary, "red" if found.errors else None)

"""The options and the first steps of every command that reads shoe files."""

from __future__ import annotations

import codecs
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from advisor.cli import output
from advisor.cli.options import TableOptions, option
from advisor.errors import UsageError, did_you_mean
from advisor.text import counted, quoted

if TYPE_CHECKING:
    from advisor.game.table import Table
    from advisor.records.check import Checked
    from advisor.records.options import ReadOptions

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

    def parsed(self, decks: int) -> ReadOptions:
        from advisor.records.options import ReadOptions

        return ReadOptions(
            decks,
            _columns(self.column or []),
            _codes(self.codes) if self.codes is not None else {},
            _burn(self.burn) if self.burn is not None else None,
            self.order,
            self.first_hand,
            self.shoe_per,
            _encoding(self.encoding) if self.encoding is not None else None,
            self.sheet,
        )


def _columns(given: Sequence[str]) -> dict[str, str]:
    from advisor.records.headings import ROLES

    columns = {}
    for each in given:
        role, _, name = (text.strip() for text in each.partition("="))
        role = role.lower().replace("-", "_")
        if role not in ROLES or not name:
            hint = did_you_mean(role, ROLES) if role not in ROLES else ""
            raise UsageError(f"--column: write ROLE=NAME, not {quoted(each)}. {hint}")
        columns[role] = name
    return columns


def _codes(given: str) -> dict[str, int]:
    from advisor.records.spellings import code_key, read_winner

    codes = {}
    for each in re.split(r"[,;\s]+", re.sub(r"\s*=\s*", "=", given).strip()):
        code, _, name = each.partition("=")
        if read_winner(name) is None:
            code, name = name, code
        winner = read_winner(name)
        if winner is None or not code or code_key(code) in codes:
            raise UsageError(f"--codes: cannot use {quoted(each)}. Write 0=player,1=banker,2=tie.")
        codes[code_key(code)] = winner
    return codes


def _burn(given: str) -> str | int:
    word = {"yes": "shown", "no": "0", "none": "0"}.get(given.lower(), given.lower())
    if word != "shown" and not re.fullmatch("[0-9]{1,2}", word):
        raise UsageError(f"--burn: use shown, none or a number of cards, not {quoted(given)}.")
    return word if word == "shown" else int(word)


def _encoding(given: str) -> str:
    try:
        b"a\0".decode(given, errors="ignore")
        return codecs.lookup(given).name
    except (LookupError, ValueError):
        raise UsageError(
            f"--encoding: {quoted(given)} is unknown. Try cp1252, gbk or big5."
        ) from None


def read_and_check(
    files: Sequence[str], reading: FileOptions, terms: TableOptions
) -> tuple[Checked, Table]:
    """The checked rounds, and their table: a journal's own, unless another is named."""
    from advisor.records.check import check
    from advisor.records.read import read_files

    decks = TableOptions(table=terms.table, decks=terms.decks).load().decks
    recording = read_files(files, reading.parsed(decks))
    recorded = recording.tables[0] if recording.tables else None
    if terms.table is None and any(
        t.document != recording.tables[0].document for t in recording.tables
    ):
        raise UsageError("These journals are of different tables. Choose one with --table.")
    table = terms.load(recorded=recorded)
    return check(recording, table.decks), table


def report(checked: Checked, *, as_json: bool, show_all: bool = False) -> None:
    """What `check` and `convert` print."""
    from advisor.records.problems import describe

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
    from advisor.records.problems import describe, grouped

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

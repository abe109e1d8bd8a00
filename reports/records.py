"""What `check`, `convert` and `simulate` say about shoe files."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from advisor.text import counted

from .outline import Answer, Outline, Section

if TYPE_CHECKING:
    from advisor.jobs.shoe_files import CheckFindings, Conversion, Simulation

_EXAMPLES = 3


def check_outline(found: CheckFindings, *, show_all: bool = False) -> Outline:
    size = (
        f"{counted(found.shoes, 'shoe')}, {counted(found.rounds, 'round')}: "
        f"Banker {found.banker:,}, Player {found.player:,}, Tie {found.tie:,}; "
        f"{found.rounds_with_cards:,} with cards."
    )
    lines = [*_how_read(found, show_all=show_all), size]
    if stakes := found.stakes:
        by = f" by {counted(stakes.bettors, 'bettor')}" if stakes.bettors > 1 else ""
        staked = f"{counted(stakes.bets, 'stake')}{by}, {stakes.wagered:,.2f} wagered"
        lines.append(f"{staked}; `baccarat audit` judges them.")
    lines += map(str, found.notes)
    sections = [Section("", lines=lines, main=True)]
    return Outline(answers=list(_problems(found, show_all=show_all)), sections=sections)


def _how_read(found: CheckFindings, *, show_all: bool) -> Iterator[str]:
    """How the files were read, with one description for files that were read alike."""
    alike: dict[str, list[str]] = {}
    for file, steps in found.read_as.items():
        alike.setdefault(" ".join(map(str, steps)), []).append(file)
    shown = list(alike.items())[: None if show_all else _EXAMPLES]
    for account, files in shown:
        is_short = show_all or len(files) <= _EXAMPLES
        names = ", ".join(files) if is_short else f"{files[0]} and {len(files) - 1:,} more"
        yield f"{names}: {account}"
    if rest := len(found.read_as) - sum(len(files) for _, files in shown):
        yield f"…and {counted(rest, 'more file')}; --all shows how each was read."


def _problems(found: CheckFindings, *, show_all: bool) -> Iterator[Answer]:
    if not found.problems:
        yield Answer("No problems found.", tone="good")
        return
    groups = found.problems_by_cause
    examples = len(found.problems) if show_all else _EXAMPLES if len(groups) <= 3 else 1
    with_file = len(found.read_as) > 1
    for cause, problems in groups.items():
        lines = (f"  {problem.described(with_file=with_file)}" for problem in problems[:examples])
        yield Answer(f"{len(problems):,} {cause}", remarks=["\n".join(lines)])
    warnings = len(found.problems) - found.errors
    summary = f"{counted(found.errors, 'error')}, {counted(warnings, 'warning')}."
    if found.errors:
        summary += " A backtest needs the errors mended, or --on-problem."
    if any(len(problems) > examples for problems in groups.values()):
        summary += " `baccarat check --all` lists each."
    yield Answer(summary, tone="alarm" if found.errors else "plain")


def conversion_notes(done: Conversion) -> Iterator[str]:
    if done.loses_table:
        yield "A shoe file holds no table: give the journal's table options to later commands."
    yield f"Wrote {done.file}{', faults included' if done.errors else ''}."


def simulation_outline(done: Simulation) -> Outline:
    dealt = f"{counted(done.shoes, 'simulated shoe')}, {counted(done.rounds, 'round')}"
    return Outline(answers=[Answer(f"Wrote {dealt} to {done.file} (seed {done.seed}).")])

"""What `check`, `convert` and `simulate` say about shoe files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from textwrap import shorten
from typing import TYPE_CHECKING

from advisor.results import Caution
from advisor.text import counted

from .outline import Answer, Outline, Rows, Section, lines_on_a_screen

if TYPE_CHECKING:
    from advisor.jobs.shoe_files import CheckFindings, Conversion, RoundAsRead, Simulation

_LINES = 21  # `convert` adds up to two lines
_MOST_FILES = 3
# Examples of each fault, and files whose reading is described. The first that fits is used.
_AMOUNTS_OF_DETAIL = ((3, _MOST_FILES), (1, _MOST_FILES), (1, 1), (1, 0), (0, 1), (0, 0))


def check_outline(
    found: CheckFindings, *, details: bool = False, show_all: bool = False
) -> Outline:
    """The counts, the faults and the first rounds, with as much more as fits on one screen."""
    cautions, table = _cautions(found), _first_rounds(found.first_rounds)
    shown = cautions if details or show_all else cautions[:_MOST_FILES]
    warnings = [*map(str, found.implausible), *shown]
    most = max(map(len, found.problems_by_cause.values()), default=0)
    in_full = [(most if show_all else 3, len(found.read_as))] if details or show_all else []
    for examples, files in in_full or _AMOUNTS_OF_DETAIL:
        faults, reading = [*_counts(found), *_faults(found, examples)], [*_how_read(found, files)]
        is_cut = most > examples or not reading or shown != cautions
        verdict = _verdict(found, bool(warnings), " More: check --all." if is_cut else "")
        paragraphs = [*faults, *reading, *warnings, verdict.text]
        room = _LINES - 4 - sum(map(lines_on_a_screen, paragraphs))  # for the rounds
        if room >= len(table.rows):
            break
    table = table if in_full else table._replace(rows=table.rows[: max(room, 2)])
    rounds = Section("", table=table, lines=reading, main=True)
    sections = [Section("", lines=faults, main=True), rounds]
    return Outline(answers=[*map(Answer, warnings), verdict], sections=sections)


def _counts(found: CheckFindings) -> Iterator[str]:
    yield (
        f"{counted(found.shoes, 'shoe')}, {counted(found.rounds, 'round')}: "
        f"Banker {found.banker:,}, Player {found.player:,}, Tie {found.tie:,}; "
        f"{found.rounds_with_cards:,} with cards."
    )
    if stakes := found.stakes:
        by = f" by {counted(stakes.bettors, 'bettor')}" if stakes.bettors > 1 else ""
        staked = f"{counted(stakes.bets, 'stake')}{by}, {stakes.wagered:,.2f} wagered"
        yield f"{staked}; `baccarat audit` judges them."


def _faults(found: CheckFindings, examples: int) -> Iterator[str]:
    if found.problems:
        where = f" in {counted(found.faulty_rounds, 'round')}" if found.errors > 1 else ""
        warnings = counted(len(found.problems) - found.errors, "warning")
        end = ":" if found.problems_by_cause else "."
        yield f"{counted(found.errors, 'error')}{where}, {warnings}{end}"
    for cause, problems in found.problems_by_cause.items():
        line = problems[0].line if examples == 0 and len(found.read_as) == 1 else None
        yield f"{len(problems):,} {cause}{f', from line {line}' if line else ''}"
        for problem in problems[:examples]:
            yield f"  {problem.described(with_file=len(found.read_as) > 1)}"


def _first_rounds(rounds: Sequence[RoundAsRead]) -> Rows:
    """A column that is empty in all these rounds is left out."""

    def cells(played: RoundAsRead) -> list[str]:
        listed = ("{bettor} {stake:,.2f} on {bet}".format(**stake) for stake in played.stakes)
        stakes = shorten(", ".join(listed), 30, placeholder=" …")
        shoe = played.shoe if len(played.shoe) < 9 else f"…{played.shoe[-7:]}"
        hands = played.player[:10], played.banker[:10]
        return [shoe, str(played.round), *hands, (played.winner or "?")[:6], stakes]

    headings = "Shoe", "Round", "Player", "Banker", "Winner", "Stakes"
    columns = dict(zip(headings, zip(*map(cells, rounds), strict=True), strict=True))
    filled = {heading: column for heading, column in columns.items() if any(column)}
    return Rows(list(filled), list(zip(*filled.values(), strict=True)))


def _how_read(found: CheckFindings, most: int) -> Iterator[str]:
    """How the files were read, with one description for files that were read alike."""
    alike: dict[str, list[str]] = {}
    for file, steps in found.read_as.items():
        account = " ".join(str(step) for step in steps if not isinstance(step, Caution))
        alike.setdefault(account, []).append(file)
    shown = list(alike.items())[:most]
    for account, files in shown:
        is_short = len(files) <= max(most, _MOST_FILES)
        names = ", ".join(files) if is_short else f"{files[0]} and {len(files) - 1:,} more"
        yield f"{names}: {account}"
    if shown and (rest := len(found.read_as) - sum(len(files) for _, files in shown)):
        yield f"…and {counted(rest, 'more file')}; --details shows how each was read."


def _cautions(found: CheckFindings) -> list[str]:
    """Each caution once, with the first file that has it."""
    cautions = {note: str(note) for note in found.notes}
    for file, steps in found.read_as.items():
        for step in (step for step in steps if isinstance(step, Caution)):
            cautions.setdefault(step, f"{file}: {step}" if len(found.read_as) > 1 else str(step))
    return list(cautions.values())


def _verdict(found: CheckFindings, is_doubtful: bool, more: str) -> Answer:
    if found.errors:
        return Answer(f"Mend the errors, or skip them with --on-problem.{more}", tone="alarm")
    if found.problems:
        return Answer(f"A warning stops no job.{more}")
    if is_doubtful:
        return Answer(f"No problems found in what was read.{more}")
    return Answer(f"No problems found.{more}", tone="good")


def conversion_notes(done: Conversion) -> Iterator[str]:
    if done.loses_table:
        yield "A shoe file holds no table: give the journal's table options to later commands."
    yield f"Wrote {done.file}{', faults included' if done.errors else ''}."


def simulation_outline(done: Simulation) -> Outline:
    dealt = f"{counted(done.shoes, 'simulated shoe')}, {counted(done.rounds, 'round')}"
    return Outline(answers=[Answer(f"Wrote {dealt} to {done.file} (seed {done.seed}).")])

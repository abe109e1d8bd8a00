"""Draw an outline in a terminal: what was run, the tables, and then the answer."""

import os
import sys
from collections.abc import Iterator

from rich import box
from rich.console import Console
from rich.table import Table

from advisor.text import printable

from .outline import Outline, Rows, Section

_WIDTH_IN_A_PIPE = 120
_TONES = {"plain": "bold", "good": "bold green", "alarm": "bold red"}
_MOST_PADDED_COLUMNS = 5  # more are set closer together, to fit 80 characters


def console(*, stderr: bool = False) -> Console:
    """Markup is off, so that brackets in users' text stay brackets."""
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() or "COLUMNS" in os.environ else _WIDTH_IN_A_PIPE
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: str = "", style: str | None = None) -> None:
    """A line or paragraph on standard output, wrapped only on a terminal."""
    console().print(printable(text), style=style, soft_wrap=not sys.stdout.isatty())


def show(outline: Outline, *, details: bool = False) -> None:
    """Without `details`, only the main sections are shown, and not how to read them."""
    if outline.heading:
        say(outline.heading, "bold")
    sections = [part for part in outline.sections if part.has_text and (details or part.main)]
    for place, section in enumerate(sections):
        if place or outline.heading:
            say()
        if section.title and len(sections) > 1:
            say(section.title, "bold")
        if details and section.about:
            say(section.about, "dim")
        _show_content(section)
    if sections and outline.answers:
        say()
    for answer in outline.answers:
        say(str(answer), _TONES[answer.tone])
        for remark in answer.remarks:
            say(f"  {remark}" if answer.name else remark)
    for note in (*outline.notes, *(outline.detail_notes if details else ())):
        say(note, "dim")


def _show_content(section: Section) -> None:
    if card := section.count_card:
        ranks, tags = zip(*card.tags, strict=True)
        show_rows(Rows(["Card", *ranks], [["Tag", *tags]]))
        say(card.rule)
    if section.table:
        show_rows(section.table)
    for line in section.lines:
        say(line)
    if section.command:
        print(printable(section.command))


def show_rows(rows: Rows) -> None:
    for place, part in enumerate(_split(rows, console().width) if rows.splits else [rows]):
        columns = len(part.headings)
        padding = (0, 1) if columns <= _MOST_PADDED_COLUMNS else (0, 1, 0, 0)
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=padding)
        for column, alignment in enumerate(part.alignments()):
            table.add_column(
                printable(part.headings[column]),
                justify=alignment,
                overflow="fold",
                no_wrap=column == 0 and columns < _MOST_PADDED_COLUMNS,
            )
        for row, cells in enumerate(part.rows):
            style = _TONES["good"] if row in part.highlighted else None
            table.add_row(*map(printable, cells), style=style)
        console().print(*([""] if place else []), table)


def _split(rows: Rows, width: int) -> Iterator[Rows]:
    """Tables that each fit the width, with the labels repeated."""
    columns = zip(rows.headings, *rows.rows, strict=True)
    # A heading may wrap between its words, but a cell may not. Columns stand three apart.
    label, *widths = (max(map(len, [*head.split(), *cells])) + 3 for head, *cells in columns)
    parts: list[list[int]] = [[]]
    for column, its_width in enumerate(widths):
        if parts[-1] and label + sum(widths[at] for at in parts[-1]) + its_width > width + 3:
            parts.append([])
        parts[-1].append(column)
    for part in parts:
        headings, *cut = (
            [row[0], *(row[1 + at] for at in part)] for row in (rows.headings, *rows.rows)
        )
        yield rows._replace(headings=headings, rows=cut)

"""The outline of a result, which the terminal, the notebook and the page all draw."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, zip_longest
from textwrap import wrap
from typing import TYPE_CHECKING, Literal, NamedTuple

from .wording import NOTHING

if TYPE_CHECKING:
    import plotly.graph_objects as go

    from advisor.jobs.shoe import RoadMark

# A figure starts with a number, unless that is the first card of a hand such as "9h 4s" or "9 K".
_FIGURE = re.compile(r"[-+−<>≤≥]? ?\d[\d,.]*+(?![shdc]| [\dATJQK])")
# Of 24, the prompt takes one, and so does the closing line that names the page.
_SCREEN_LINES = 22
SCREEN_WIDTH = 80


class Rows(NamedTuple):
    """A table of text. The first cell of a row is its label."""

    headings: Sequence[str]
    rows: Sequence[Sequence[str]]
    hints: Mapping[str, str] | None = None  # explanations of labels, for a page
    highlighted: Collection[int] = ()  # the places of rows that are good news
    splits: bool = False  # whether its columns may go on below, where a terminal is too narrow

    def alignments(self) -> list[Literal["left", "right"]]:
        """By column: labels and text go to the left, and figures to the right."""
        _, *columns = zip_longest(self.headings, *self.rows, fillvalue="")
        return ["left", *("left" if _mostly_text(cells) else "right" for _, *cells in columns)]


def _mostly_text(cells: Sequence[str]) -> bool:
    filled = [cell for cell in cells if cell not in ("", NOTHING)]
    return 2 * sum(not _FIGURE.match(cell) for cell in filled) > len(filled)


class Chart(NamedTuple):
    title: str
    draw: Callable[[], go.Figure]  # called only for a page, since plotly is slow
    colour: str | None = None
    group: str = ""  # from `strategy_group`, if the chart is of one strategy and hides with it


class Switch(NamedTuple):
    """A box to tick that shows or hides a strategy in every chart."""

    name: str
    colour: str
    group: str


class CountCard(NamedTuple):
    title: str
    tags: Sequence[tuple[str, str]]  # each card, with its tag
    rule: str
    small_print: str
    by_round: Rows | None  # None for a running count, whose trigger never changes


class Answer(NamedTuple):
    text: str
    name: str = ""  # of what it answers for, such as a strategy
    colour: str | None = None  # on a page
    remarks: Sequence[str] = ()
    tone: Literal["plain", "good", "alarm"] = "plain"

    def __str__(self) -> str:
        return f"{self.name}: {self.text}" if self.name else self.text


@dataclass(frozen=True)
class Section:
    """One table or set of charts. A terminal and a notebook leave out charts and roads."""

    title: str
    about: str = ""  # how to read it; not shown with a main section in a terminal
    table: Rows | None = None
    colours: Sequence[str] = ()  # of the table's columns
    charts: Sequence[Chart] = ()
    lines: Sequence[str] = ()  # sentences that belong to it, after the table
    command: str = ""  # to be pasted, so never wrapped
    count_card: CountCard | None = None
    roads: Mapping[str, Sequence[RoadMark]] | None = None
    switches: Sequence[Switch] = ()
    table_title: str = ""  # if given, a page folds the table away under it
    main: bool = False  # shown everywhere; the other sections are details
    folded: bool = False  # closed on a page until it is clicked

    @property
    def has_text(self) -> bool:
        return bool(self.table or self.lines or self.command or self.count_card)


@dataclass(frozen=True)
class Outline:
    title: str = ""
    subtitle: str = ""  # what was run
    answers: Sequence[Answer] = ()
    notes: Sequence[str] = ()  # only what changes what the reader should do
    sections: Sequence[Section] = ()
    detail_notes: Sequence[str] = ()  # shown with the details: they change nothing that one does

    @property
    def has_details(self) -> bool:
        hidden = (section.has_text and not section.main for section in self.sections)
        return bool(self.detail_notes) or any(hidden)

    @property
    def heading(self) -> str:
        """The title and the subtitle on one line."""
        if not (self.title and self.subtitle):
            return self.title or self.subtitle
        return f"{self.title}{'' if self.title.endswith('?') else '.'} {self.subtitle}"


def on_one_screen(full: Outline, essential: int, pointer: Callable[[int], str]) -> Outline:
    """Move what would overflow a screen to the details, and leave the `pointer` to that many.

    The first `essential` answers get their room first, then the notes, then the other answers.
    """
    tables = [section.table for section in full.sections if section.main and section.table]
    # A table comes with its headings, a rule, and a blank line on each side.
    room = _SCREEN_LINES - sum(len(table.rows) + 4 for table in tables)
    answers = ["\n".join([str(one), *one.remarks]) for one in full.answers]
    said = [full.heading, *answers[:essential], *full.notes, *answers[essential:]]
    lines = list(accumulate(map(lines_on_a_screen, said)))
    if lines[-1] <= room:
        return full
    later = said[sum(used < room for used in lines) :]
    return replace(
        full,
        answers=[one for one, text in zip(full.answers, answers, strict=True) if text not in later],
        notes=[*(note for note in full.notes if note not in later), pointer(len(later))],
        detail_notes=[*later, *full.detail_notes],
    )


def lines_on_a_screen(text: str) -> int:
    """How many lines the text wraps to. The terminal does not break at hyphens."""
    return sum(len(wrap(line, SCREEN_WIDTH, break_on_hyphens=False)) for line in text.splitlines())


def strategy_group(place: int) -> str:
    """The legend group of all that is drawn of one strategy. page.js knows this form."""
    return f"strategy-{place}"

"""Tables that keep a whole shoe in one cell, or in one column under a heading like `Shoe 2`."""

import re

from advisor.records.containers.column import MOSTLY, Column
from advisor.records.containers.grid import Grid
from advisor.records.containers.header_row import SHOE_HEADING, STREAK
from advisor.records.layouts.round_rows.roles import ambiguous, index_of
from advisor.records.notes import Step
from advisor.records.options import ReadOptions
from advisor.records.words.column_roles import role_of
from advisor.records.words.lines import Line, tokens_of
from advisor.records.words.spellings import is_cards, read_winner
from advisor.records.words.winner_runs import is_run
from advisor.results import Note

_CODED_RUN = re.compile(r"[\[\s]*(?:[0-3][,; ]*+){3,}[\]\s]*")


def shoes_as_lines(grid: Grid, options: ReadOptions) -> tuple[list[Line], Note] | None:
    """A line for each shoe, and a note of where they were. None if the table is not so."""
    if not grid.has_header or grid.cells.is_empty():
        return None
    by_shoe = [at for at, heading in enumerate(grid.headings) if SHOE_HEADING.fullmatch(heading)]
    if len(by_shoe) > 1:
        first = grid.cells["line"][0]
        lines = [
            Line(first, ",".join(cell or "" for cell in grid.columns[at].series), grid.headings[at])
            for at in by_shoe
        ]
        return lines, Step.SHOE_A_COLUMN()
    if (found := _column_of_shoes(grid, options)) is None:
        return None
    named = [at for at, name in enumerate(grid.headings) if at != found and role_of(name) == "shoe"]
    if options.columns.get("shoe", "none") != "none":
        named = [index_of(grid, "shoe", options.columns["shoe"])]
    names = grid.columns[named[0]].series.to_list() if named else [None] * len(grid.cells)
    rows = zip(grid.cells["line"], grid.columns[found].series, names, strict=True)
    lines = [Line(number, text or "", name) for number, text, name in rows]
    return lines, Step.SHOE_A_CELL(column=grid.title(found))


def _column_of_shoes(grid: Grid, options: ReadOptions) -> int | None:
    roles = [role_of(heading) for heading in grid.headings]
    has_hands = bool({"p1", "player"} & set(roles))
    is_chosen = options.columns.get("winner", "none") != "none"
    if is_chosen:
        named = [index_of(grid, "winner", options.columns["winner"])]
    else:
        named = [at for at, role in enumerate(roles) if role == "winner"]
    found = [at for at in named if _names_runs(grid.columns[at], options, has_hands=has_hands)]
    if not found and not is_chosen and not _has_single_results(grid, roles, options):
        unnamed = [at for at, role in enumerate(roles) if role in ("shoe", "round", None)]
        found = [at for at in unnamed if grid.columns[at].share(_is_a_shoe) >= MOSTLY]
    if len(found) > 1:
        raise ambiguous(grid, "winner", found)
    return found[0] if found else None


def _names_runs(column: Column, options: ReadOptions, *, has_hands: bool) -> bool:
    """Whether a column headed as the winners has several to a cell. Of streaks, many are one."""

    def is_several(text: str) -> bool:
        is_streak = not has_hands and STREAK.fullmatch(text.strip())
        return bool(is_streak or is_run(text, options.codes) or _CODED_RUN.fullmatch(text))

    return column.share(is_several) >= (0.9 if has_hands else 0.3)


def _is_a_shoe(text: str) -> bool:
    if _CODED_RUN.fullmatch(text):
        return len(text) > 20
    start = " ".join(tokens_of(text[:100])[:13])
    return is_run(text, {}) or (not start.isdigit() and is_cards(start, 13))


def _has_single_results(grid: Grid, roles: list[str | None], options: ReadOptions) -> bool:
    """If so, a column of runs is a history or a table's name, such as B2."""
    return "p1" in roles or any(
        column.share(lambda text: read_winner(text) is not None) >= MOSTLY
        or (role == "winner" and bool(options.codes))
        or (role == "player" and column.share(lambda text: is_cards(text, 2)) >= MOSTLY)
        for column, role in zip(grid.columns, roles, strict=True)
    )

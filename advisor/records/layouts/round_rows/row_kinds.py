"""Which rows of a table are rounds. A row is left out only for a reason, and a note says so."""

import re
from enum import IntEnum
from itertools import takewhile

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.records.layouts.round_rows.roles import Roles
from advisor.records.words.lines import left_out, titles_left_out, tokens_of
from advisor.records.words.spellings import is_cards, is_marker, plain, read_winner
from advisor.results import Note

_SUMMARY = re.compile(r"(grand )?(totals?|sum|summary|average|count|合计|合計)\b.*")


class Kind(IntEnum):
    ROUND = 0
    BLANK = 1
    MARKER = 2
    TITLE = 3
    SUMMARY = 4
    EVENT = 5
    BURN = 6
    UNPLAYED = 7


def row_kinds(
    roles: Roles, has_result: NDArray[np.bool_], sat_out: NDArray[np.bool_], notes: list[Note]
) -> NDArray[np.int8]:
    """A row without a result that is nothing else is a faulty round."""
    grid = roles.grid
    events = grid.cells["event"].to_numpy() if "event" in grid.cells else np.zeros_like(has_result)
    odd = np.flatnonzero(~has_result | events)
    kinds = np.full(len(has_result), Kind.ROUND, np.int8)
    kind_of: dict[tuple[str | None, ...], Kind] = {}
    for row, cells in zip(odd, grid.cells[odd, : len(grid.headings)].iter_rows(), strict=True):
        if cells not in kind_of:
            kind_of[cells] = _kind_of(cells, roles)
        kinds[row] = kind_of[cells]
    if "event" in grid.cells:  # in JSON, the shape of an object has told what it is
        kinds[kinds != Kind.MARKER] = Kind.ROUND
        kinds[events & (kinds != Kind.MARKER)] = Kind.EVENT
    kinds[sat_out & ~has_result & (kinds == Kind.ROUND)] = Kind.UNPLAYED
    if not grid.has_header:
        above = grid.cells[: int(has_result.argmax()), : len(grid.headings)].rows()
        for at, cells in enumerate(above):
            if kinds[at] == Kind.ROUND and not _has_part_of_a_round(cells):
                kinds[at] = Kind.TITLE
    for heading in np.flatnonzero(kinds == Kind.SUMMARY).tolist():
        kinds[heading + 1 : heading + 1 + _tally_rows(roles, heading)] = Kind.SUMMARY
    if kinds[-1] == Kind.MARKER and not events[-1] and _is_cut_short(roles):
        kinds[-1] = Kind.ROUND
    for kind in Kind:
        if kind not in (Kind.ROUND, Kind.BURN):
            lines = grid.cells["line"].filter(kinds == kind)
            what = f"{kind.name.lower()} row"
            notes += titles_left_out(lines) if kind == Kind.TITLE else left_out(what, lines)
    return kinds


def _tally_rows(roles: Roles, heading: int) -> int:
    """How many rows under a bare "Totals" just name each winner once, beside a count."""
    bare, *below = map(
        _filled, roles.grid.cells[heading : heading + 5, : len(roles.grid.headings)].rows()
    )
    block = list(takewhile(bool, below))
    named = [
        winner
        for row in block
        for cell in row.values()
        if (winner := read_winner(cell)) is not None
    ]
    is_tally = len(bare) == 1 and len(named) == len(set(named)) == len(block) > 1
    return len(block) if is_tally and all(len(row) > 1 for row in block) else 0


def _filled(cells: tuple[str | None, ...]) -> dict[int, str]:
    return {at: cell.strip() for at, cell in enumerate(cells) if cell and cell.strip()}


def _kind_of(cells: tuple[str | None, ...], roles: Roles) -> Kind:
    if not (filled := _filled(cells)):
        return Kind.BLANK
    if roles.is_own and filled.get(1, "").isdigit() and roles.found.get("burn") not in filled:
        return Kind.ROUND
    ids = {roles.found[role] for role in ("shoe", "table") if role in roles}
    is_numbered = filled.get(roles.found.get("round", -1), "").strip("0").isdigit()
    rest = [cell for at, cell in filled.items() if at not in ids]
    words = [cell for cell in rest if any(map(str.isalpha, cell))]
    repeats_header = all(
        plain(cell) == plain(roles.grid.headings[at]) for at, cell in filled.items()
    )
    # Dashes beside a round's number stand for its missing result.
    if repeats_header or any(map(is_marker, words if is_numbered else rest)):
        return Kind.MARKER
    first = min(filled)
    if _SUMMARY.fullmatch(plain(filled[first])) and not (is_numbered and first in ids):
        return Kind.SUMMARY
    is_bare_id = not rest and "event" not in roles.grid.cells
    if is_bare_id or is_marker(" ".join(filled.values())):
        return Kind.MARKER
    context = {*ids, *(roles.found.get(role) for role in ("burn", "round", "time"))}
    if roles.found.get("burn") in filled and filled.keys() <= context and not is_numbered:
        return Kind.BURN
    return Kind.ROUND


def _has_part_of_a_round(cells: tuple[str | None, ...]) -> bool:
    filled = _filled(cells).values()
    winners = sum(read_winner(cell) is not None for cell in filled)
    cards = sum(len(tokens_of(cell)) for cell in filled if is_cards(cell, 1))
    return winners == 1 or cards > 1


def _is_cut_short(roles: Roles) -> bool:
    """Whether the last row is a bare id, which starts no shoe but is the stump of a round."""
    filled = _filled(roles.grid.cells.row(-1)[: len(roles.grid.headings)])
    return len(filled) == 1 and not is_marker(*filled.values())


def spilt_cells(roles: Roles) -> pl.Series | None:
    """Cards or winners just past the last heading, in a few rows: those rows may be out of line."""
    grid = roles.grid
    past = max((at + 1 for at, heading in enumerate(grid.headings) if heading), default=0)
    if not past:
        past = len(grid.headings) - 1
    if past not in roles.free() or "group" in grid.cells:
        return None

    def spilt(text: str) -> str | None:
        first = (tokens_of(text.split(",")[0]) or [""])[0]
        is_result = read_winner(first) is not None or is_cards(text.split(",")[0], 1)
        return text.strip()[:40] if is_result else None

    texts = grid.columns[past].mapped(spilt)
    return texts if 0 < texts.count() * 2 <= len(texts) else None

"""The layout with a row for each round, or for each stake."""

import re
from collections.abc import Mapping
from enum import IntEnum
from itertools import takewhile
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Mask
from advisor.game.cards import CARDS
from advisor.records.containers.grid import MISSING, Column, Grid, nullable
from advisor.records.headings import MAX_SIDES_IN_A_ROW, Row, read_result, role_of
from advisor.records.layouts import bet_logs, results, stake_columns
from advisor.records.layouts.columns import Roles
from advisor.records.layouts.shoe_ends import split_shoes
from advisor.records.lines import is_run, tokens_of
from advisor.records.notes import Notes, left_out, titles_left_out
from advisor.records.options import ReadOptions
from advisor.records.schema import EXTRA_CELL, SOURCE_ROW, FoundShoes, conform
from advisor.records.stakes import StatedResult
from advisor.records.vocabulary import (
    code_key,
    is_cards,
    is_empty,
    is_marker,
    is_winner,
    plain,
    read_hand,
    read_id,
    read_winner,
)


def read_round_table(grid: Grid, options: ReadOptions) -> FoundShoes | None:
    """Read a table with one row per round or stake. Return None if it holds no results."""
    if not _has_one_round_per_row(grid, options):
        return None
    roles, notes = Roles(grid, options), Notes()
    stake_columns.find_stake_columns(roles)
    is_labelled = roles.has_own_headings or roles.has_results or "bet" in roles
    columns, winners = results.read_results(roles, notes)
    may_be_all_faulty = roles.has_own_headings or (grid.has_header and "p1" in columns)
    if (winners == MISSING).all() and not may_be_all_faulty:
        return None
    is_labelled = is_labelled or roles.found.get("winner") in roles.suggested["winner"]
    columns |= results.read_pair_flags(roles)
    roles.find_counters()
    kinds = _row_kinds(roles, winners != MISSING, bet_logs.rows_sat_out(roles), notes)
    if not (is_round := kinds == _RowKind.ROUND).any():
        return None
    stake_columns.drop_copied_bet(roles, winners, notes)
    repeats = is_round & bet_logs.repeated_messages(roles, winners)
    notes += left_out("repeated message", grid.cells["line"].filter(repeats))
    is_round &= ~repeats
    bet_logs.correct_shoe_role(roles, winners)
    if not repeats.any() and not roles.has_stakes:
        notes += bet_logs.unread_round_ids(roles, winners)
    notes += stake_columns.unread_cards(roles) if "p1" not in columns else ()
    slips = bet_logs.read_slips(roles, is_round, winners, notes)
    frame = pl.DataFrame({"line": grid.cells["line"], **columns, **_read_context(roles, kinds)})
    if "burn" in roles:
        frame = frame.with_columns(burn=_burn_cards(roles, kinds, notes))
    frame = _with_extra_cells(frame, roles)
    if slips is not None:
        frame = bet_logs.with_bet_results(frame, slips).with_row_index(SOURCE_ROW)
    frame = frame if is_round.all() else frame.filter(is_round)
    if slips is not None:
        frame, slips = bet_logs.merge_shared_rounds(frame, slips, roles, winners, notes)
    notes = [*grid.notes, roles.describe(), *notes]
    shoes = split_shoes(frame, options, notes, exact=roles.is_own)
    if "burn" in roles and not roles.is_own:
        shoes.frame = _without_repeated_burns(shoes.frame)
    if slips is not None:
        shoes.stakes = bet_logs.attach_to_rounds(slips, shoes.frame[SOURCE_ROW], options)
        shoes.frame = shoes.frame.drop(SOURCE_ROW)
    shoes.is_labelled, shoes.has_unused_columns = is_labelled, bool(roles.unused())
    options.applied.add("column")
    if "winner" in roles or "bet" in roles:
        options.applied.add("codes")
    return shoes


# --- Whether a row is one round, or a whole shoe

_SAMPLE_ROWS = 200
_WIDEST_WITHOUT_HEADER = 20
_Filled = dict[int, str]  # a row's cells that are not blank, by column


def _has_one_round_per_row(grid: Grid, options: ReadOptions) -> bool:
    rows = list(filter(None, map(_filled_cells, grid.texts[:_SAMPLE_ROWS].rows())))
    if options.columns or not rows:
        return bool(rows)
    if options.shoe_per == "line":
        return False
    if grid.has_header:
        shoes = sum(_is_shoe_under_header(row, grid.headings, options.codes) for row in rows)
        return shoes * 2 <= len(rows)
    if options.burn is not None and all(is_cards(cell, 1) for cell in rows[-1].values()):
        return False
    words = {cell for row in rows for cell in row.values() if len(cell) > 1}
    if StatedResult.LOST in map(read_result, words - options.codes.keys()):
        return True  # a log of bets, in which PUSH is no second winner
    shoes = sum(_is_shoe(row, options.codes) for row in rows)
    return max(map(len, rows)) <= _WIDEST_WITHOUT_HEADER and shoes <= 0.1 * len(rows)


def is_header_of_lists(grid: Grid, options: ReadOptions) -> bool:
    """Whether the header, if any, allows the rows to be read as lists of winners or cards."""
    named = [heading for heading in grid.headings if heading]
    if options.columns:
        return not named
    if len(named) < 2:
        return all(role_of(heading) != "wager" for heading in named)
    is_series = len(named) > 3 and len(set(map(_series_of, named[1:]))) == 1
    return is_series or not _has_one_round_per_row(grid, options)


def _filled_cells(row: Row) -> _Filled:
    return {at: cell.strip() for at, cell in enumerate(row) if cell and cell.strip()}


def _is_shoe(row: _Filled, codes: Mapping[str, int]) -> bool:
    return _count_winners(row, codes) > 1 or any(is_run(cell, codes) for cell in row.values())


def _is_shoe_under_header(row: _Filled, headings: list[str], codes: Mapping[str, int]) -> bool:
    """Several winners under no headings, or under one series such as `Hand 1`, `Hand 2`."""
    over = [headings[at] for at, cell in row.items() if is_winner(cell, codes)]
    kinds = set(map(_series_of, over)) - {""}
    is_series = len(kinds) <= 1 and "wager" not in map(role_of, kinds)
    return len(over) > 1 and is_series and _count_winners(row, codes) > 1


def _series_of(heading: str) -> str:
    return re.sub(r"\d+(?:st|nd|rd|th)?|\s", "", heading.lower())


def _count_winners(row: _Filled, codes: Mapping[str, int]) -> int:
    """The winners in a row. Next to cards a T is a ten, and codes count only if they dominate."""
    cells = row.values()
    if codes:
        parted = ([cell] if code_key(cell) in codes else tokens_of(cell) for cell in cells)
        tokens = [token for cell_tokens in parted for token in cell_tokens]
        coded = sum(is_winner(token, codes) for token in tokens)
        if coded > MAX_SIDES_IN_A_ROW or coded == len(tokens):
            return coded
    winners = [cell for cell in cells if is_winner(cell)]
    cards = sum(is_cards(cell, 1) for cell in cells if cell not in winners)
    return sum(cell.upper() != "T" for cell in winners) if cards > 1 else len(winners)


# --- Rows that are not rounds. Each one left out is counted in a note

_SUMMARY = re.compile(r"(grand )?(totals?|sum|summary|average|count|合计|合計)\b.*")


class _RowKind(IntEnum):
    ROUND = 0
    BLANK = 1
    MARKER = 2
    TITLE = 3
    SUMMARY = 4
    EVENT = 5
    BURN = 6
    UNPLAYED = 7


def _row_kinds(roles: Roles, has_result: Mask, sat_out: Mask, notes: Notes) -> NDArray[np.int8]:
    """Classify each row. One without a result that fits no other kind is a faulty round."""
    grid = roles.grid
    events = grid.cells["event"].to_numpy() if "event" in grid.cells else np.zeros_like(has_result)
    odd = np.flatnonzero(~has_result | events)
    kinds = np.full(len(has_result), _RowKind.ROUND, np.int8)
    kind_of: dict[Row, _RowKind] = {}
    for row, cells in zip(odd, grid.texts[odd].iter_rows(), strict=True):
        if cells not in kind_of:
            kind_of[cells] = _kind_of(cells, roles)
        kinds[row] = kind_of[cells]
    if "event" in grid.cells:  # in JSON, an object's shape has already classified it
        kinds[kinds != _RowKind.MARKER] = _RowKind.ROUND
        kinds[events & (kinds != _RowKind.MARKER)] = _RowKind.EVENT
    kinds[sat_out & ~has_result & (kinds == _RowKind.ROUND)] = _RowKind.UNPLAYED
    if not grid.has_header:
        for at, cells in enumerate(grid.texts[: int(has_result.argmax())].rows()):
            if kinds[at] == _RowKind.ROUND and not _has_part_of_a_round(cells):
                kinds[at] = _RowKind.TITLE
    for heading in np.flatnonzero(kinds == _RowKind.SUMMARY).tolist():
        kinds[heading + 1 : heading + 1 + _tally_rows(roles, heading)] = _RowKind.SUMMARY
    last = _filled_cells(grid.texts.row(-1)).values()
    if kinds[-1] == _RowKind.MARKER and not events[-1] and len(last) == 1 and not is_marker(*last):
        kinds[-1] = _RowKind.ROUND  # only an id, so the file seems to be cut off there
    for kind in _RowKind:
        if kind not in (_RowKind.ROUND, _RowKind.BURN):
            lines = grid.cells["line"].filter(kinds == kind)
            what = f"{kind.name.lower()} row"
            notes += titles_left_out(lines) if kind == _RowKind.TITLE else left_out(what, lines)
    return kinds


def _tally_rows(roles: Roles, heading: int) -> int:
    """How many rows under a bare "Totals" just name each winner once, beside a count."""
    bare, *below = map(_filled_cells, roles.grid.texts[heading : heading + 5].rows())
    block = list(takewhile(bool, below))
    sides = (read_winner(cell) for row in block for cell in row.values())
    named = [side for side in sides if side is not None]
    is_tally = len(bare) == 1 and len(named) == len(set(named)) == len(block) > 1
    return len(block) if is_tally and all(len(row) > 1 for row in block) else 0


def _kind_of(cells: Row, roles: Roles) -> _RowKind:
    if not (filled := _filled_cells(cells)):
        return _RowKind.BLANK
    if roles.is_own and filled.get(1, "").isdigit() and roles.found.get("burn") not in filled:
        return _RowKind.ROUND
    ids = {roles.found[role] for role in ("shoe", "table") if role in roles}
    is_numbered = filled.get(roles.found.get("round", -1), "").strip("0").isdigit()
    rest = [cell for at, cell in filled.items() if at not in ids]
    words = [cell for cell in rest if any(map(str.isalpha, cell))]
    repeats_header = all(plain(filled[at]) == plain(roles.grid.headings[at]) for at in filled)
    # Dashes beside a round's number stand for its missing result.
    if repeats_header or any(map(is_marker, words if is_numbered else rest)):
        return _RowKind.MARKER
    first = min(filled)
    if _SUMMARY.fullmatch(plain(filled[first])) and not (is_numbered and first in ids):
        return _RowKind.SUMMARY
    is_bare_id = not rest and "event" not in roles.grid.cells
    if is_bare_id or is_marker(" ".join(filled.values())):
        return _RowKind.MARKER
    context = {*ids, *(roles.found.get(role) for role in ("burn", "round", "time"))}
    if roles.found.get("burn") in filled and filled.keys() <= context and not is_numbered:
        return _RowKind.BURN
    return _RowKind.ROUND


def _has_part_of_a_round(cells: Row) -> bool:
    filled = _filled_cells(cells).values()
    winners = sum(is_winner(cell) for cell in filled)
    cards = sum(len(tokens_of(cell)) for cell in filled if is_cards(cell, 1))
    return winners == 1 or cards > 1


def _with_extra_cells(frame: pl.DataFrame, roles: Roles) -> pl.DataFrame:
    """Mark the few rows with a card or winner past the last heading. They may be misaligned."""
    grid = roles.grid
    ends = (at + 1 for at, heading in enumerate(grid.headings) if heading)
    past = max(ends, default=len(grid.headings) - 1)
    if past not in roles.free() or "group" in grid.cells:
        return frame

    def fault(text: str) -> str | None:
        cell = text.split(",")[0]
        is_result = any(map(is_winner, tokens_of(cell)[:1])) or is_cards(cell, 1)
        return EXTRA_CELL + text.strip()[:40] if is_result else None

    faults = grid.columns[past].mapped(fault).cast(pl.String)
    if not 0 < faults.count() * 2 <= len(faults):
        return frame
    winner, text = conform(frame).select("winner", pl.col("winner_text").cast(pl.String))
    trusted = pl.when(faults.is_null()).then(winner)
    return frame.with_columns(winner=trusted, winner_text=faults.fill_null(text))


# --- Shoe ids, round numbers, times and burn cards

_DATE_FORMS = [
    f"{day}{time}"
    for day in ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%Y/%m/%d")
    for time in (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")
]


def _read_context(roles: Roles, kinds: NDArray[np.int8]) -> dict[str, Any]:
    """The columns by which `split_shoes` tells shoes apart, for every row."""
    cells = roles.grid.cells
    columns: dict[str, Any] = {}
    if (is_blank := kinds == _RowKind.BLANK).any():
        columns["blank"] = np.cumsum(is_blank, dtype=np.int32)
    for role in ("table", "shoe"):
        if role in roles:
            columns[f"{role}_id"] = _ids(roles, role)
    if (is_marker := kinds == _RowKind.MARKER).any():
        marked = pl.col("marker").cum_sum()
        if "table_id" in columns:  # a marker ends the shoe at its own table only
            marked = marked.over("table")
        markers = pl.DataFrame({"marker": is_marker, "table": columns.get("table_id")})
        columns["marked"] = markers.select(marked).to_series()
    if "group" in cells:
        columns["marked"] = cells["group"].rle_id() + columns.get("marked", 0)
    for role in roles.found.keys() & {"round", "cards_left"}:
        columns[role] = nullable(roles[role].numbers)
    if "time" in roles and (times := _times(roles["time"])) is not None:
        columns["time"] = times
    return columns


def _ids(roles: Roles, role: str) -> pl.Series:
    """A row without an id has that of the row above or, if it is round 1, of the row below."""
    ids = roles[role].mapped(read_id) if roles.is_own else roles[role].ids
    if ids.has_nulls() and "round" in roles:
        is_later = pl.Series(roles["round"].numbers != 1)
        ids = ids.zip_with(ids.is_not_null() | is_later, ids.shift(-1))
    return ids.fill_null(strategy="forward") if ids.has_nulls() else ids


def _times(column: Column) -> pl.Series | None:
    """Numbers in the same order as the times, or None if the times cannot be read."""
    text = column.series.cast(pl.String).str.strip_chars()
    start = text.filter(text.str.contains(r"^\d")).head(200)
    if start.cast(pl.Float64, strict=False).count() == len(start):
        return text.cast(pl.Float64, strict=False)
    if start.str.contains(r"^(\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d[\d:.]*$)").all():
        return text.rank("dense").cast(pl.Int64)
    for form in _DATE_FORMS:
        if start.str.to_datetime(form, strict=False).count() == len(start):
            return text.str.to_datetime(form, strict=False).cast(pl.Int64)
    return None


def _burn_cards(roles: Roles, kinds: NDArray[np.int8], notes: Notes) -> pl.Series:
    """The cards shown before each round. Those on a row of their own go to the next round."""
    column = roles["burn"]
    is_round = kinds == _RowKind.ROUND
    unreadable = column.read(lambda text: not is_empty(text) and not is_cards(text, 1), bool)
    lines = roles.grid.cells["line"].filter(unreadable & is_round).to_list()
    notes += left_out("unreadable burn", lines)
    if not roles.is_own and column.share(lambda text: text.strip().isdigit()) == 1:
        notes.append("The burn is read as the card shown. If a count, use --column burn=none.")
    cards = column.mapped(
        lambda text: " ".join(str(CARDS[c]) for c in read_hand(text)) if is_cards(text, 1) else None
    )
    if not cards.filter(~is_round).count():
        return cards
    next_round = np.cumsum(is_round) - is_round
    frame = pl.DataFrame({"burn": cards.cast(pl.String), "next": next_round})
    together = pl.col("burn").str.join(" ").over("next").replace("", None)
    return frame.select(together).to_series()


def _without_repeated_burns(frame: pl.DataFrame) -> pl.DataFrame:
    """Keep only the first copy of a burn that is repeated on every row of its shoe."""
    burn = pl.col("burn")
    repeated = (burn.n_unique() == 1).over("shoe") & ~pl.col("shoe").is_first_distinct()
    return frame.with_columns(burn=pl.when(~repeated).then(burn))

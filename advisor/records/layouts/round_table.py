"""The layout with a row for each round, or for each stake."""

import re
from collections.abc import Mapping
from enum import IntEnum
from itertools import compress, takewhile
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Mask
from advisor.game.cards import CARDS
from advisor.records.containers.grid import MISSING, UNKNOWN_WINNER, Column, Grid, nullable
from advisor.records.headings import MAX_SIDES_IN_A_ROW, Row, read_result, role_of
from advisor.records.layouts import bet_logs, results, stake_columns
from advisor.records.layouts.columns import Roles
from advisor.records.layouts.hands import read_hands
from advisor.records.layouts.shoe_ends import split_shoes
from advisor.records.lines import is_run, tokens_of
from advisor.records.notes import Notes, left_out, titles_left_out
from advisor.records.options import ReadOptions
from advisor.records.schema import (
    EXTRA_CELL,
    SIDES,
    SOURCE_ROW,
    WINNER_BY_TOTALS,
    FoundShoes,
    card_columns,
    conform,
    judge,
    shoe_spans,
)
from advisor.records.stakes import StatedResult
from advisor.records.vocabulary import (
    code_key,
    is_cards,
    is_empty,
    is_marker,
    plain,
    read_hand,
    read_id,
    read_winner,
)
from advisor.results import Caution


def read_round_table(grid: Grid, options: ReadOptions) -> FoundShoes | None:
    """Read a table with one row per round or stake. Return None if it holds no results."""
    if not _has_one_round_per_row(grid, options):
        return None
    roles, notes = Roles(grid, options), Notes()
    stake_columns.find_stake_columns(roles)
    is_labelled = roles.has_own_headings or roles.has_results or "bet" in roles
    columns, winners = _results(roles, notes)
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
    notes += stake_columns.unread_cards(roles) if "p1" not in columns else ()
    slips = bet_logs.read_slips(roles, is_round, winners, notes)
    frame = pl.DataFrame({"line": grid.cells["line"], **columns, **_read_context(roles, kinds)})
    if "burn" in roles:
        frame = frame.with_columns(burn=_burn_cards(roles, kinds, notes))
    if (extra := _extra_cells(roles)) is not None:
        frame = _with_extra_cells(frame, extra)
    if slips is not None:
        frame = bet_logs.with_bet_results(frame, slips).with_row_index(SOURCE_ROW)
    frame = frame if is_round.all() else frame.filter(is_round)
    if slips is not None:
        frame, slips = bet_logs.merge_shared_rounds(frame, slips, roles, winners, notes)
    notes = [*grid.notes, roles.describe(), *notes]
    shoes = split_shoes(frame, options, notes, exact=roles.is_own)
    if shoe_spans(shoes.frame["shoe"])[1].max() > options.longest_shoe and not options.reshuffles:
        notes += _suggest_shoe_column(roles)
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


def _results(roles: Roles, notes: Notes) -> tuple[dict[str, Any], NDArray[np.int8]]:
    """The schema's columns for cards, totals and winners, and each row's winner or MISSING."""
    columns: dict[str, Any] = {}
    shown = np.full(len(roles.grid.cells), MISSING, np.int8)
    hands = read_hands(roles, results.unambiguous_winners(roles), notes)
    judged = judge(hands.cards) if hands else None
    if (totals := results.read_totals(roles, judged, notes)) is not None:
        columns |= {f"{side}_total": nullable(totals[:, at]) for at, side in enumerate(SIDES)}
        known = (totals != MISSING).all(axis=1)
        shown[known] = WINNER_BY_TOTALS[totals[known, 0], totals[known, 1]]
    if hands and judged:
        columns |= card_columns(hands.cards) | hands.faults
        shown = np.where(judged.complete, judged.winner, shown)
    by_bets, how = None, Notes()
    if (shown == MISSING).all():
        by_bets = bet_logs.winners_by_bets(roles, how)
    winners = results.read_winners(roles, shown if by_bets is None else by_bets, notes)
    if winners is None:
        winners = by_bets
        notes += how
    if winners is None:
        return columns, shown
    columns["winner"] = nullable(winners)
    if (unreadable := winners == UNKNOWN_WINNER).any():
        text = roles["winner"].mapped(lambda text: text[:200])
        columns["winner_text"] = pl.select(pl.when(pl.Series(unreadable)).then(text)).to_series()
    return columns, np.where(winners >= 0, winners, shown)


def _with_extra_cells(frame: pl.DataFrame, extra: pl.Series) -> pl.DataFrame:
    """Mark the rows that have a cell too many. Their winner cannot be trusted."""
    winner, text = conform(frame).select("winner", pl.col("winner_text").cast(pl.String))
    text = (EXTRA_CELL + extra.cast(pl.String)).fill_null(text)
    return frame.with_columns(winner=pl.when(extra.is_null()).then(winner), winner_text=text)


# --- Whether a row is one round, or a whole shoe

_SAMPLE_ROWS = 200
_WIDEST_WITHOUT_HEADER = 20


def _has_one_round_per_row(grid: Grid, options: ReadOptions) -> bool:
    start = grid.cells[:_SAMPLE_ROWS, : len(grid.headings)].rows()
    rows = [row for row in start if _filled_texts(row)]
    if options.columns or not rows:
        return bool(rows)
    if options.shoe_per == "line":
        return False
    if grid.has_header:
        shoes = sum(_is_shoe_under_header(row, grid.headings, options.codes) for row in rows)
        return shoes * 2 <= len(rows)
    if options.burn is not None and all(is_cards(cell, 1) for cell in _filled_texts(rows[-1])):
        return False
    words = {cell for row in rows for cell in _filled_texts(row) if len(cell) > 1}
    if StatedResult.LOST in map(read_result, words - options.codes.keys()):
        return True  # a log of bets, in which PUSH is no second winner
    shoes = sum(_is_shoe(row, options.codes) for row in rows)
    is_narrow = max(len(_filled_texts(row)) for row in rows) <= _WIDEST_WITHOUT_HEADER
    return is_narrow and shoes <= 0.1 * len(rows)


def is_header_of_lists(grid: Grid, options: ReadOptions) -> bool:
    """Whether the header, if any, allows the rows to be read as lists of winners or cards."""
    named = [heading for heading in grid.headings if heading]
    if options.columns:
        return not named
    if len(named) < 2:
        return all(role_of(heading) != "wager" for heading in named)
    is_series = len(named) > 3 and len(set(map(_series_of, named[1:]))) == 1
    return is_series or not _has_one_round_per_row(grid, options)


def _filled_texts(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and cell.strip()]


def _is_shoe(row: Row, codes: Mapping[str, int]) -> bool:
    return _count_winners(row, codes) > 1 or any(is_run(cell, codes) for cell in _filled_texts(row))


def _is_shoe_under_header(row: Row, headings: list[str], codes: Mapping[str, int]) -> bool:
    """Several winners under no headings, or under one series such as `Hand 1`, `Hand 2`."""
    winners = (cell and read_winner(cell, codes) is not None for cell in row)
    over = list(compress(headings, winners))
    kinds = set(map(_series_of, over)) - {""}
    is_series = len(kinds) <= 1 and "wager" not in map(role_of, kinds)
    return len(over) > 1 and is_series and _count_winners(row, codes) > 1


def _series_of(heading: str) -> str:
    return re.sub(r"\d+(?:st|nd|rd|th)?|\s", "", heading.lower())


def _count_winners(row: Row, codes: Mapping[str, int]) -> int:
    """The winners in a row. Next to cards a T is a ten, and codes count only if they dominate."""
    cells = _filled_texts(row)
    if codes:
        parted = ([cell] if code_key(cell) in codes else tokens_of(cell) for cell in cells)
        tokens = [token for cell_tokens in parted for token in cell_tokens]
        coded = sum(read_winner(token, codes) is not None for token in tokens)
        if coded > MAX_SIDES_IN_A_ROW or coded == len(tokens):
            return coded
    winners = [cell for cell in cells if read_winner(cell) is not None]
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
    kind_of: dict[tuple[str | None, ...], _RowKind] = {}
    for row, cells in zip(odd, grid.cells[odd, : len(grid.headings)].iter_rows(), strict=True):
        if cells not in kind_of:
            kind_of[cells] = _kind_of(cells, roles)
        kinds[row] = kind_of[cells]
    if "event" in grid.cells:  # in JSON, an object's shape has already classified it
        kinds[kinds != _RowKind.MARKER] = _RowKind.ROUND
        kinds[events & (kinds != _RowKind.MARKER)] = _RowKind.EVENT
    kinds[sat_out & ~has_result & (kinds == _RowKind.ROUND)] = _RowKind.UNPLAYED
    if not grid.has_header:
        above = grid.cells[: int(has_result.argmax()), : len(grid.headings)].rows()
        for at, cells in enumerate(above):
            if kinds[at] == _RowKind.ROUND and not _has_part_of_a_round(cells):
                kinds[at] = _RowKind.TITLE
    for heading in np.flatnonzero(kinds == _RowKind.SUMMARY).tolist():
        kinds[heading + 1 : heading + 1 + _tally_rows(roles, heading)] = _RowKind.SUMMARY
    if kinds[-1] == _RowKind.MARKER and not events[-1] and _is_cut_short(roles):
        kinds[-1] = _RowKind.ROUND
    for kind in _RowKind:
        if kind not in (_RowKind.ROUND, _RowKind.BURN):
            lines = grid.cells["line"].filter(kinds == kind)
            what = f"{kind.name.lower()} row"
            notes += titles_left_out(lines) if kind == _RowKind.TITLE else left_out(what, lines)
    return kinds


def _tally_rows(roles: Roles, heading: int) -> int:
    """How many rows under a bare "Totals" just name each winner once, beside a count."""
    rows = roles.grid.cells[heading : heading + 5, : len(roles.columns)].rows()
    bare, *below = map(_filled_cells, rows)
    block = list(takewhile(bool, below))
    sides = (read_winner(cell) for row in block for cell in row.values())
    named = [side for side in sides if side is not None]
    is_tally = len(bare) == 1 and len(named) == len(set(named)) == len(block) > 1
    return len(block) if is_tally and all(len(row) > 1 for row in block) else 0


def _filled_cells(cells: tuple[str | None, ...]) -> dict[int, str]:
    return {at: cell.strip() for at, cell in enumerate(cells) if cell and cell.strip()}


def _kind_of(cells: tuple[str | None, ...], roles: Roles) -> _RowKind:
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


def _has_part_of_a_round(cells: tuple[str | None, ...]) -> bool:
    filled = _filled_cells(cells).values()
    winners = sum(read_winner(cell) is not None for cell in filled)
    cards = sum(len(tokens_of(cell)) for cell in filled if is_cards(cell, 1))
    return winners == 1 or cards > 1


def _is_cut_short(roles: Roles) -> bool:
    """Whether the last row is only an id, which suggests that the file was cut off there."""
    filled = _filled_cells(roles.grid.cells.row(-1)[: len(roles.grid.headings)])
    return len(filled) == 1 and not is_marker(*filled.values())


def _extra_cells(roles: Roles) -> pl.Series | None:
    """Cards or winners just past the last heading in a few rows, which may thus be misaligned."""
    grid = roles.grid
    ends = (at + 1 for at, heading in enumerate(grid.headings) if heading)
    past = max(ends, default=len(grid.headings) - 1)
    if past not in roles.free() or "group" in grid.cells:
        return None

    def extra(text: str) -> str | None:
        first = (tokens_of(text.split(",")[0]) or [""])[0]
        is_result = read_winner(first) is not None or is_cards(text.split(",")[0], 1)
        return text.strip()[:40] if is_result else None

    texts = grid.columns[past].mapped(extra)
    return texts if 0 < texts.count() * 2 <= len(texts) else None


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
    if "round" in roles:
        columns["round"] = nullable(roles["round"].numbers)
    if "cards_left" in roles:
        columns["cards_left"] = nullable(roles["cards_left"].numbers)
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


def _suggest_shoe_column(roles: Roles) -> Notes:
    """Name the first unused column that would split an overlong shoe into plausible ones."""
    for at in (*roles.free(), *([roles.found["time"]] if "time" in roles else [])):
        column = roles.columns[at]
        sizes = column.series.drop_nulls().unique_counts().to_numpy()
        are_shoes = len(sizes) > 1 and np.median(sizes) >= 20
        are_shoes = are_shoes and sizes.max() <= roles.options.longest_shoe
        steps = np.diff(np.flatnonzero((column.series == column.series[0]).fill_null(False)))
        # A shoe's rows lie together, or tables take turns. Other values come and go by chance.
        if are_shoes and len(set(steps)) == 1 and roles.is_open("table"):
            offer = roles.grid.field_at(at).offer("table", "if that tells shoes apart")
            return [Caution(f"Use {offer.as_flag}.")]
    return []


def _burn_cards(roles: Roles, kinds: NDArray[np.int8], notes: Notes) -> pl.Series:
    """The cards shown before each round. Those on a row of their own go to the next round."""
    column = roles["burn"]
    is_round = kinds == _RowKind.ROUND
    unreadable = column.read(lambda text: not is_empty(text) and not is_cards(text, 1), bool)
    lines = roles.grid.cells["line"].filter(unreadable & is_round).to_list()
    notes += left_out("unreadable burn", lines)
    if not roles.is_own and column.share(lambda text: text.strip().isdigit()) == 1:
        notes.append("The burn is read as the card shown. If a count, use --column burn=none.")
    cards = column.mapped(_in_our_notation)
    if not cards.filter(~is_round).count():
        return cards
    next_round = np.cumsum(is_round) - is_round
    frame = pl.DataFrame({"burn": cards.cast(pl.String), "next": next_round})
    together = pl.col("burn").str.join(" ").over("next").replace("", None)
    return frame.select(together).to_series()


def _in_our_notation(text: str) -> str | None:
    return " ".join(str(CARDS[code]) for code in read_hand(text)) if is_cards(text, 1) else None


def _without_repeated_burns(frame: pl.DataFrame) -> pl.DataFrame:
    """Keep only the first copy of a burn that is repeated on every row of its shoe."""
    burn = pl.col("burn")
    repeated = (burn.n_unique() == 1).over("shoe") & ~pl.col("shoe").is_first_distinct()
    return frame.with_columns(burn=pl.when(~repeated).then(burn))

"""The layout with a row for each round: cards, totals, the winner, or any mix of them."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.cards import CARDS, NO_CARD
from advisor.records.boundaries import split_shoes
from advisor.records.cells import MISSING, Column
from advisor.records.grid import Grid
from advisor.records.hands import Hands, pool_tens, read_hands
from advisor.records.judge import WINNER_BY_TOTALS, judge
from advisor.records.options import ReadOptions
from advisor.records.roles import Roles
from advisor.records.schema import SIDES, Shoes, card_columns
from advisor.records.spellings import MARKER, plain, read_hand, whole_number
from advisor.records.winners import UNREADABLE, plainly_stated, read_winners
from advisor.text import counted, printable

OWN_HEADINGS = ["shoe", "round", "player", "banker", "winner"]
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summary|average|count|合计|合計)\W*")


def read_round_table(grid: Grid, options: ReadOptions) -> Shoes | None:
    """None if the grid holds no results in this layout."""
    roles, notes = Roles(grid, options), list(grid.notes)
    hands = read_hands(roles, plainly_stated(roles))
    totals = _totals(roles, hands, notes)
    shown = np.full(len(grid.cells), MISSING, np.int8)
    if totals is not None:
        known = (totals != MISSING).all(axis=1)
        shown[known] = WINNER_BY_TOTALS[totals[known, 0], totals[known, 1]]
    if hands:
        judged = judge(hands.cards)
        shown = np.where(judged.complete, judged.winner, shown)
    winners = read_winners(roles, shown, notes)
    has_result = (shown != MISSING) | (False if winners is None else winners >= 0)
    if not has_result.any() and not (hands and any(grid.headings)):
        return None
    if not any(grid.headings):
        _name_counters(roles)
    elif "round" not in roles and "round" not in options.columns and roles.hinted["counter"]:
        _name_counters(roles, roles.hinted["counter"])

    columns: dict[str, Any] = {"line": grid.cells["line"]}
    if hands:
        if grid.headings[:5] != OWN_HEADINGS:
            hands.notes += pool_tens(hands.cards)
        columns |= card_columns(hands.cards) | hands.faults
        notes += hands.notes
    if totals is not None:
        columns |= {f"{side}_total": _nullable(totals[:, at]) for at, side in enumerate(SIDES)}
    if winners is not None:
        columns["winner"] = _nullable(winners)
        if (unreadable := winners == UNREADABLE).any():
            text = pl.when(pl.Series(unreadable)).then(
                roles["winner"].series.cast(pl.String).str.head(200)
            )
            columns["winner_text"] = pl.select(text).to_series()
    is_round, breaks = _sort_rows(roles, has_result, notes)
    frame = pl.DataFrame(columns | _context(roles, is_round) | breaks).filter(is_round)
    notes.append(_described(roles))
    return split_shoes(frame, options, notes) if len(frame) else None


def _nullable(numbers: NDArray[Any]) -> pl.Series:
    series = pl.Series(np.ascontiguousarray(numbers))
    return pl.select(pl.when(series >= 0).then(series)).to_series()


def _totals(roles: Roles, hands: Hands | None, notes: list[str]) -> NDArray[np.int8] | None:
    names = [f"{side}_total" for side in SIDES]
    if not all(name in roles for name in names):
        return None
    numbers = np.stack([roles[name].numbers() for name in names], axis=1)
    # Beside the cards, a sum such as 17 plainly means 7. Alone, it may be a slip.
    most = 30 if hands else 9
    totals = np.where((numbers >= 0) & (numbers <= most), numbers % 10, MISSING).astype(np.int8)
    if hands:
        judged = judge(hands.cards)
        both = judged.legal & (totals != MISSING).all(axis=1)
        if both.sum() >= 10 and (totals == judged.totals).all(axis=1)[both].mean() < 0.6:
            notes.append("The totals are not those of the finished hands, and are left out.")
            for name in names:
                del roles.found[name]
            return None
    return totals


def _name_counters(roles: Roles, among: list[int] | None = None) -> None:
    """Without telling headings: a column that mostly counts up by one, and one that mostly stays."""
    for index in (roles.free() if among is None else among)[:3]:
        column = roles.columns[index]
        numbers = column.numbers()
        steps = np.diff(numbers[numbers != MISSING])
        if len(steps) and (abs(steps) == 1).mean() > 0.6:
            roles.found.setdefault("round", index)
        elif column.series.rle_id().max() < 0.4 * len(column.series):  # type: ignore[operator]
            if (
                index < roles.found.get("winner", len(roles.columns))
                and "shoe" not in roles.options.columns
            ):
                roles.found.setdefault("shoe", index)


def _sort_rows(
    roles: Roles, has_result: NDArray[np.bool_], notes: list[str]
) -> tuple[NDArray[np.bool_], dict[str, Any]]:
    """Which rows are rounds, and running counts of the markers and blank rows among the others."""
    grid = roles.grid
    width = len(grid.headings)
    events = grid.cells["event"].to_numpy() if "event" in grid.cells else np.zeros_like(has_result)
    odd = np.flatnonzero(~has_result | events)
    kinds = np.full(len(has_result), "r", "U1")
    ids = {roles.found[role] for role in ("shoe", "table") if role in roles}
    kind_of: dict[tuple[Any, ...], str] = {}
    for row, cells in zip(odd, grid.cells[odd, :width].iter_rows(), strict=True):
        if cells not in kind_of:
            kind_of[cells] = _kind_of_row(cells, ids, grid.headings)
        kinds[row] = "s" if events[row] and kind_of[cells] != "m" else kind_of[cells]
    if not any(grid.headings):  # what stands above the first result is a title
        kinds[: has_result.argmax()] = "s"
    if (left_out := np.flatnonzero(kinds == "s")).size:
        line = grid.cells["line"][int(left_out[0])]
        notes.append(f"Left out as no rounds: {counted(len(left_out), 'row')}, from line {line}.")
    marked = np.cumsum(kinds == "m", dtype=np.int32)
    if "group" in grid.cells:
        marked += grid.cells["group"].rle_id().to_numpy().astype(np.int32)
    return kinds == "r", {"marked": marked, "blank": np.cumsum(kinds == "b", dtype=np.int32)}


def _kind_of_row(cells: tuple[str | None, ...], ids: set[int], headings: list[str]) -> str:
    """Of a row without a result: b for blank, m a marker, s to skip, r a faulty round."""
    filled = {at: cell.strip() for at, cell in enumerate(cells) if cell and cell.strip()}
    if not filled:
        return "b"
    repeats_header = all(plain(cell) == plain(headings[at]) for at, cell in filled.items())
    texts = [cell[:200] for at, cell in filled.items() if at not in ids or len(filled) == 1]
    if (
        repeats_header
        or any(map(MARKER.fullmatch, texts))
        or (len(filled) == 1 and filled.keys() <= ids)
    ):
        return "m"
    return "s" if _SUMMARY.fullmatch(plain(next(iter(filled.values())))) else "r"


def _context(roles: Roles, is_round: NDArray[np.bool_]) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    for role in ("table", "shoe"):
        if role in roles:
            ids = roles[role].mapped(_shoe_name)
            columns[f"{role}_id"] = ids.fill_null(strategy="forward")
    if "round" in roles:
        columns["round"] = _nullable(roles["round"].numbers())
    if "time" in roles and (times := _times(roles["time"])) is not None:
        columns["time"] = times
    if "burn" in roles:
        columns["burn"] = roles["burn"].mapped(_burn)
    return columns


def _shoe_name(text: str) -> str | None:
    number = whole_number(text)
    name = printable(" ".join(text.split())).removeprefix("'")[:100]
    return (name or None) if number is None else str(number)


def _burn(text: str) -> str | None:
    codes = read_hand(text)
    return " ".join(str(CARDS[code]) for code in codes if code < NO_CARD) or None


def _times(column: Column) -> pl.Series | None:
    text = column.series.cast(pl.String).str.strip_chars()
    forms = (
        "%m/%d/%Y %H:%M:%S",
        "%m/%d/%Y %H:%M",
        "%m/%d/%Y",
        "%d/%m/%Y %H:%M:%S",
        "%d/%m/%Y %H:%M",
    )
    start = text.drop_nulls().head(200)
    if start.cast(pl.Float64, strict=False).count() == len(start):
        return text.cast(pl.Float64, strict=False)
    if start.str.contains(r"^(\d{4}[-/]\d\d[-/]\d\d|\d\d:\d\d)").all():
        return text.rank("dense").cast(pl.Int64)
    for form in forms:
        if start.str.to_datetime(form, strict=False).count() == len(start):
            return text.str.to_datetime(form, strict=False).cast(pl.Int64)
    return None


def _described(roles: Roles) -> str:
    used = {index: role for role, index in roles.found.items() if not role.startswith("card")}
    parts = [
        f"{role.replace('_', ' ')} = {roles.grid.title(index)}"
        for index, role in sorted(used.items())
    ]
    unused = [roles.grid.title(index) for index in roles.free()]
    rest = f" Not used: {', '.join(unused[:8])}{'…' * (len(unused) > 8)}." if unused else ""
    return f"A row a round: {', '.join(parts)}.{rest}"

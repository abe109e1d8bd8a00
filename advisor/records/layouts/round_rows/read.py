"""The layout with a row for each round: cards, totals, the winner, or any mix of them."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.records.containers.column import MISSING, nullable
from advisor.records.containers.grid import Grid
from advisor.records.judge import WINNER_BY_TOTALS, Judged, judge
from advisor.records.layouts.round_rows.context import burns, once_a_shoe, read_context
from advisor.records.layouts.round_rows.hands import read_hands
from advisor.records.layouts.round_rows.roles import Roles
from advisor.records.layouts.round_rows.row_kinds import Kind, row_kinds, spilt_cells
from advisor.records.layouts.round_rows.row_shapes import has_a_round_a_row
from advisor.records.layouts.round_rows.winners import UNREADABLE, plainly_stated, read_winners
from advisor.records.layouts.shoe_ends.split import split_shoes
from advisor.records.options import ReadOptions
from advisor.records.schema import SIDES, SPILT, FoundShoes, card_columns


def read_round_table(grid: Grid, options: ReadOptions) -> FoundShoes | None:
    """None if the grid holds no results in this layout."""
    if not has_a_round_a_row(grid, options):
        return None
    roles, notes = Roles(grid, options), list[str]()
    columns, has_result = _results(roles, notes)
    if not has_result.any() and not (
        roles.has_own_headings or (grid.has_header and "p1" in columns)
    ):
        return None
    roles.find_counters()
    kinds = row_kinds(roles, has_result, notes)
    frame = pl.DataFrame({"line": grid.cells["line"], **columns, **read_context(roles, kinds)})
    if "burn" in roles:
        frame = frame.with_columns(burn=burns(roles, kinds, notes))
    if (spilt := spilt_cells(roles)) is not None:
        frame = _with_spilt(frame, spilt)
    if not (is_round := kinds == Kind.ROUND).any():
        return None
    notes = [*grid.notes, roles.describe(), *notes]
    shoes = split_shoes(frame.filter(is_round), options, notes, exact=roles.is_own)
    if "burn" in roles and not roles.is_own:
        shoes.frame = once_a_shoe(shoes.frame)
    return shoes


def _results(roles: Roles, notes: list[str]) -> tuple[dict[str, Any], NDArray[np.bool_]]:
    """The schema's columns for cards, totals and winners, and which rows have a result."""
    columns: dict[str, Any] = {}
    shown = np.full(len(roles.grid.cells), MISSING, np.int8)
    hands = read_hands(roles, plainly_stated(roles), notes)
    judged = judge(hands.cards) if hands else None
    if (totals := _totals(roles, judged, notes)) is not None:
        columns |= {f"{side}_total": nullable(totals[:, at]) for at, side in enumerate(SIDES)}
        known = (totals != MISSING).all(axis=1)
        shown[known] = WINNER_BY_TOTALS[totals[known, 0], totals[known, 1]]
    if hands and judged:
        columns |= card_columns(hands.cards) | hands.faults
        shown = np.where(judged.complete, judged.winner, shown)
    if (winners := read_winners(roles, shown, notes)) is None:
        return columns, shown != MISSING
    columns["winner"] = nullable(winners)
    if (unreadable := winners == UNREADABLE).any():
        text = roles["winner"].series.cast(pl.String).str.head(200)
        columns["winner_text"] = pl.select(pl.when(pl.Series(unreadable)).then(text)).to_series()
    return columns, (shown != MISSING) | (winners >= 0)


def _totals(roles: Roles, judged: Judged | None, notes: list[str]) -> NDArray[np.int8] | None:
    names = [f"{side}_total" for side in SIDES]
    if not all(name in roles for name in names):
        for name in names:
            roles.found.pop(name, None)
        return None
    numbers = np.stack([roles[name].numbers for name in names], axis=1)
    # Beside the cards, a sum such as 17 plainly means 7. Alone, it may be a slip.
    most = 30 if judged else 9
    totals = np.where((numbers >= 0) & (numbers <= most), numbers % 10, MISSING).astype(np.int8)
    if (too_high := np.flatnonzero((numbers > most).any(axis=1))).size:
        line = roles.grid.cells["line"][int(too_high[0])]
        notes.append(f"Totals above {most} count as not given, the first on line {line}.")
    if judged and not roles.is_own:
        both = judged.legal & (totals != MISSING).all(axis=1)
        if both.sum() >= 10 and (totals == judged.totals).all(axis=1)[both].mean() < 0.6:
            notes.append("The totals are not those of the finished hands, and are left out.")
            for name in names:
                del roles.found[name]
            return None
    return totals


def _with_spilt(frame: pl.DataFrame, spilt: pl.Series) -> pl.DataFrame:
    """A row with a cell too many has no winner that can be trusted."""
    before = {
        name: pl.col(name) if name in frame.columns else pl.lit(None, kind)
        for name, kind in (("winner", pl.Int8), ("winner_text", pl.String))
    }
    return frame.with_columns(
        winner=pl.when(spilt.is_null()).then(before["winner"]),
        winner_text=pl.coalesce(SPILT + spilt.cast(pl.String), before["winner_text"]),
    )

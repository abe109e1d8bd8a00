"""The layout with a row for each round or each stake: cards, totals, the winner."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.records.containers.column import MISSING, nullable
from advisor.records.containers.grid import Grid
from advisor.records.judge import WINNER_BY_TOTALS, judge
from advisor.records.layouts.round_rows.context import (
    burns,
    once_a_shoe,
    read_context,
    shoe_columns,
)
from advisor.records.layouts.round_rows.hands import read_hands
from advisor.records.layouts.round_rows.pairs import read_pair_flags
from advisor.records.layouts.round_rows.roles import Roles
from advisor.records.layouts.round_rows.row_kinds import Kind, row_kinds, spilt_cells
from advisor.records.layouts.round_rows.row_shapes import has_a_round_a_row
from advisor.records.layouts.round_rows.totals import read_totals
from advisor.records.layouts.round_rows.winners import UNREADABLE, plainly_stated, read_winners
from advisor.records.layouts.shoe_ends.split import split_shoes
from advisor.records.layouts.stakes.columns import find_stake_columns
from advisor.records.layouts.stakes.results import rows_sat_out, winners_by_bets, with_bet_results
from advisor.records.layouts.stakes.shared_rounds import one_row_a_round, take_rounds_for_rounds
from advisor.records.layouts.stakes.slips import on_their_rounds, read_slips
from advisor.records.notes import Step, StepTaken
from advisor.records.options import ReadOptions
from advisor.records.schema import SIDES, SOURCE_ROW, SPILT, FoundShoes, card_columns
from advisor.results import Note

_RESULT_ROLES = ("winner", "player", "p1", "player_total", "player_mark", "bet")
_TOO_LONG = (Step.SHOE_TOO_LONG, Step.SOME_SHOES_TOO_LONG)


def read_round_table(grid: Grid, options: ReadOptions) -> FoundShoes | None:
    """None if the grid holds no results in this layout."""
    if not has_a_round_a_row(grid, options):
        return None
    roles, notes = Roles(grid, options), list[Note]()
    find_stake_columns(roles, notes)
    is_labelled = roles.has_own_headings or any(role in roles for role in _RESULT_ROLES)
    columns, winners = _results(roles, notes)
    if (winners == MISSING).all() and not (
        roles.has_own_headings or (grid.has_header and "p1" in columns)
    ):
        return None
    is_labelled = is_labelled or roles.found.get("winner") in roles.hinted["winner"]
    columns |= read_pair_flags(roles)
    roles.find_counters()
    kinds = row_kinds(roles, winners != MISSING, rows_sat_out(roles), notes)
    if not (is_round := kinds == Kind.ROUND).any():
        return None
    if (slips := read_slips(roles, is_round, winners, notes)) is not None:
        take_rounds_for_rounds(roles, winners)
    frame = pl.DataFrame({"line": grid.cells["line"], **columns, **read_context(roles, kinds)})
    if "burn" in roles:
        frame = frame.with_columns(burn=burns(roles, kinds, notes))
    if (spilt := spilt_cells(roles)) is not None:
        frame = _with_spilt(frame, spilt)
    if slips is not None:
        frame = with_bet_results(frame, slips).with_row_index(SOURCE_ROW)
    frame = frame if is_round.all() else frame.filter(is_round)
    if slips is not None:
        frame, slips = one_row_a_round(frame, slips, roles, winners, notes)
    notes = [*grid.notes, roles.describe(), *notes]
    shoes = split_shoes(frame, options, notes, exact=roles.is_own)
    if any(isinstance(note, StepTaken) and note.step in _TOO_LONG for note in notes):
        notes += shoe_columns(roles)
    if "burn" in roles and not roles.is_own:
        shoes.frame = once_a_shoe(shoes.frame)
    if slips is not None:
        shoes.stakes = on_their_rounds(slips, shoes.frame[SOURCE_ROW], options)
        shoes.frame = shoes.frame.drop(SOURCE_ROW)
    shoes.is_labelled = is_labelled
    return shoes


def _results(roles: Roles, notes: list[Note]) -> tuple[dict[str, Any], NDArray[np.int8]]:
    """The schema's columns for cards, totals and winners, and each row's winner or MISSING."""
    columns: dict[str, Any] = {}
    shown = np.full(len(roles.grid.cells), MISSING, np.int8)
    hands = read_hands(roles, plainly_stated(roles), notes)
    judged = judge(hands.cards) if hands else None
    if (totals := read_totals(roles, judged, notes)) is not None:
        columns |= {f"{side}_total": nullable(totals[:, at]) for at, side in enumerate(SIDES)}
        known = (totals != MISSING).all(axis=1)
        shown[known] = WINNER_BY_TOTALS[totals[known, 0], totals[known, 1]]
    if hands and judged:
        columns |= card_columns(hands.cards) | hands.faults
        shown = np.where(judged.complete, judged.winner, shown)
    by_bets = winners_by_bets(roles) if (shown == MISSING).all() else None
    winners = read_winners(roles, by_bets.winners if by_bets else shown, notes)
    if winners is None and by_bets:
        winners = by_bets.winners
        notes += by_bets.notes
    if winners is None:
        return columns, shown
    columns["winner"] = nullable(winners)
    if (unreadable := winners == UNREADABLE).any():
        text = roles["winner"].mapped(lambda text: text[:200])
        columns["winner_text"] = pl.select(pl.when(pl.Series(unreadable)).then(text)).to_series()
    return columns, np.where(winners >= 0, winners, shown)


def _with_spilt(frame: pl.DataFrame, spilt: pl.Series) -> pl.DataFrame:
    """A row with a cell too many has no winner that can be trusted."""
    before = {
        name: pl.col(name) if name in frame.columns else pl.lit(None, kind)
        for name, kind in (("winner", pl.Int8), ("winner_text", pl.String))
    }
    return frame.with_columns(
        winner=pl.when(spilt.is_null()).then(before["winner"]),
        winner_text=pl.coalesce(
            SPILT + spilt.cast(pl.String), before["winner_text"].cast(pl.String)
        ),
    )

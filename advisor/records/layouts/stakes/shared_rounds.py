"""Logs with a row for each stake, in which several rows may be one round."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.cards import NO_CARD
from advisor.records.containers.column import MISSING
from advisor.records.layouts.round_rows.roles import Roles
from advisor.records.notes import Step
from advisor.records.schema import CARD_COLUMNS, SOURCE_ROW
from advisor.records.words.column_roles import role_of
from advisor.results import Note
from advisor.text import counted

# Rows that share a round share its winner, but for slips. Other rows do so 42 times in 100.
_AGREE = 0.9
_IDS = ("table_id", "shoe_id")
_FIRST_GIVEN = ("winner", "player_total", "banker_total", "player_pair", "banker_pair", "burn")


def take_rounds_for_rounds(roles: Roles, winners: NDArray[np.int8]) -> None:
    """A `round` that stays for some rows passes for a shoe, unless the winner stays too."""
    at = roles.found.get("shoe")
    if at is None or "shoe" in roles.options.columns or role_of(roles.grid.headings[at]) == "shoe":
        return
    if _goes_with_winners(roles.columns[at].series, winners):
        roles.found.setdefault("round", roles.found.pop("shoe"))


def one_row_a_round(
    frame: pl.DataFrame,
    slips: pl.DataFrame,
    roles: Roles,
    winners: NDArray[np.int8],
    notes: list[Note],
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Keep the first row of each round, and point the stakes of its other rows at that one."""
    source = frame[SOURCE_ROW].to_numpy()
    rows = frame.with_columns(
        known=pl.Series(winners[source]).replace(MISSING, None),
        has_slip=pl.col(SOURCE_ROW).is_in(slips["slip"].cast(frame[SOURCE_ROW].dtype).implode()),
    )
    first = _first_rows(rows, roles, winners)
    first = _across_bettors(rows.with_columns(first=first), roles)
    if (first == frame[SOURCE_ROW]).all():
        return frame, slips
    filled = [name for name in _FIRST_GIVEN if name in frame.columns]
    rounds = (
        frame.with_columns(first=first)
        .with_columns(pl.col(filled).drop_nulls().first().over("first"))
        .filter(pl.col("first") == pl.col(SOURCE_ROW))
        .drop("first")
    )
    if _is_by_bettor(frame, first):
        ids = [name for name in _IDS if name in frame.columns]
        rounds = rounds.sort(pl.col(SOURCE_ROW).min().over(ids), "round", maintain_order=True)
    counts = {"rows": counted(len(frame), "row"), "rounds": counted(len(rounds), "round")}
    notes.append(Step.ROWS_SHARE_ROUNDS(**counts))
    first_of = np.zeros(len(winners), np.int64)
    first_of[source] = first
    return rounds, slips.with_columns(row=first_of[slips["row"].to_numpy()])


def _goes_with_winners(ids: pl.Series, winners: NDArray[np.int8]) -> bool:
    """Whether rows that repeat the id above them also repeat its winner."""
    repeats = (ids == ids.shift()).fill_null(False).to_numpy()[1:]
    repeats = repeats & (winners[1:] != MISSING) & (winners[:-1] != MISSING)
    changes = ids.drop_nulls().n_unique() > 1
    return changes and (winners[1:] == winners[:-1])[repeats].sum() >= _AGREE * repeats.sum()


def _round_ids(roles: Roles, winners: NDArray[np.int8]) -> pl.Series | None:
    """The column that tells rounds apart: a number, an id, or a time to the second."""
    if "round" in roles:
        return roles["round"].series
    named = [at for at in roles.free() if role_of(roles.grid.headings[at]) == "round"]
    if "time" in roles and roles["time"].share(lambda text: text.count(":") > 1) > 0.9:
        named.append(roles.found["time"])
    columns = (roles.columns[at].series for at in named)
    return next((each for each in columns if _goes_with_winners(each, winners)), None)


def _first_rows(rows: pl.DataFrame, roles: Roles, winners: NDArray[np.int8]) -> pl.Series:
    """For each row, the first of the neighbouring rows that are its round."""
    cells = roles.grid.cells[rows[SOURCE_ROW]]
    cards = [name for name in CARD_COLUMNS if name in rows.columns]
    has_cards = pl.col("p1") != NO_CARD if cards else pl.lit(False)
    same_cards = pl.all_horizontal(
        True,
        *(pl.col(name) == pl.when(has_cards).then(name).forward_fill().shift() for name in cards),
    )
    is_bare = pl.col("known").is_null() & ~has_cards
    if "further_stake" in cells and cells["further_stake"].any():
        joins = pl.lit(cells["further_stake"])
    elif (ids := _round_ids(roles, winners)) is not None:
        rows = rows.with_columns(id=ids.gather(rows[SOURCE_ROW]).cast(pl.String))
        joins = pl.col("id") == pl.col("id").forward_fill().shift()
        joins = joins | (pl.col("id").is_null() & is_bare & pl.col("has_slip"))
    else:
        joins = has_cards & same_cards
    places = [name for name in (*_IDS, "marked") if name in rows.columns]
    joins = pl.all_horizontal(
        joins, *(pl.col(name).eq_missing(pl.col(name).shift()) for name in places)
    ).fill_null(False)
    rows = rows.with_columns(run=(~joins).cum_sum())
    # A row that gives another result is another round, and is then pointed out as a duplicate.
    agrees = (pl.col("known") == pl.col("known").forward_fill().shift().over("run")).fill_null(True)
    joined = rows.select(joins & agrees & (same_cards | ~has_cards).fill_null(True)).to_series()
    texts = cells.select(pl.nth(range(len(roles.grid.headings))))
    is_copy = texts.select(pl.all_horizontal(pl.all().eq_missing(pl.all().shift()))).to_series()
    # Our own format may hold two slips that are alike, and JSON says which stakes go together.
    may_repeat = roles.is_own or ("further_stake" in cells and cells["further_stake"].any())
    if not may_repeat and not (joined & ~is_copy).any():
        return rows[SOURCE_ROW]  # nothing but rows entered twice
    return rows.select(pl.when(~joined).then(SOURCE_ROW).forward_fill()).to_series()


def _across_bettors(rows: pl.DataFrame, roles: Roles) -> pl.Series:
    """Where a log goes bettor by bettor, or tables take turns, a round's rows lie apart."""
    may_lie_apart = "bettor" in roles or "table" in roles
    if not may_lie_apart or not {"shoe_id", "round"} <= set(rows.columns):
        return rows["first"]
    key = [name for name in (*_IDS, "round") if name in rows.columns]
    earliest = pl.col("first").min().over(key)
    result = pl.col("known").drop_nulls().first().over(key)
    is_apart = (earliest != pl.col("first")) & pl.col("round").is_not_null()
    agrees = (pl.col("known") == result).fill_null(True)
    apart, agreeing = rows.select(is_apart.sum(), agreeing=(is_apart & agrees).sum()).row(0)
    if agreeing < _AGREE * apart:  # the ids have come into use again, for other shoes
        return rows["first"]
    return rows.select(pl.when(is_apart & agrees).then(earliest).otherwise("first")).to_series()


def _is_by_bettor(frame: pl.DataFrame, first: pl.Series) -> bool:
    return {"shoe_id", "round"} <= set(frame.columns) and not first.is_sorted()

"""What a table says about a round besides its result: shoe, number, time and burn."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.cards import CARDS
from advisor.records.containers.column import Column, nullable
from advisor.records.layouts.round_rows.roles import Roles
from advisor.records.layouts.round_rows.row_kinds import Kind
from advisor.records.notes import Step
from advisor.records.words.lines import left_out
from advisor.records.words.spellings import is_cards, is_nothing, plain, read_hand
from advisor.results import Note

_DATE_FORMS = [
    f"{day}{time}"
    for day in ("%m/%d/%Y", "%d/%m/%Y", "%d.%m.%Y", "%Y/%m/%d")
    for time in (" %H:%M:%S", " %H:%M", " %I:%M:%S %p", " %I:%M %p", "")
]


def read_context(roles: Roles, kinds: NDArray[np.int8]) -> dict[str, Any]:
    """The columns by which `split_shoes` tells shoes apart, for every row."""
    cells = roles.grid.cells
    columns: dict[str, Any] = {}
    if (is_blank := kinds == Kind.BLANK).any():
        columns["blank"] = np.cumsum(is_blank, dtype=np.int32)
    for role in ("table", "shoe"):
        if role in roles:
            columns[f"{role}_id"] = _ids(roles, role)
    if (is_marker := kinds == Kind.MARKER).any():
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

    def read(text: str) -> str | None:
        is_missing = not roles.is_own and len(text.strip()) > 1 and is_nothing(text)
        return None if is_missing else read_id(text)

    ids = roles[role].mapped(read)
    if ids.has_nulls() and "round" in roles:
        ids = ids.zip_with(
            ids.is_not_null() | pl.Series(roles["round"].numbers != 1), ids.shift(-1)
        )
    return ids.fill_null(strategy="forward") if ids.has_nulls() else ids


def read_id(text: str) -> str | None:
    """Undoes what spreadsheets do to a number, and what `as_text` does for their sake."""
    name = text.strip().removeprefix("'").strip()
    number = re.fullmatch(r"(\d+)(?:[.,]0+)?", name)
    return plain(number[1]) if number else name or None


def _times(column: Column) -> pl.Series | None:
    """Numbers that rise with the times, if those can be read."""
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


def shoe_columns(roles: Roles) -> list[Note]:
    """For a shoe that is too long: the first unused column that would part it into likely ones."""
    for at in (*roles.free(), *([roles.found["time"]] if "time" in roles else [])):
        column = roles.columns[at]
        sizes = column.series.drop_nulls().unique_counts().to_numpy()
        are_shoes = (
            len(sizes) > 1 and np.median(sizes) >= 20 and sizes.max() <= roles.options.longest_shoe
        )
        steps = np.diff(np.flatnonzero((column.series == column.series[0]).fill_null(False)))
        # A shoe's rows lie together, or tables take turns. Other values come and go by chance.
        if are_shoes and len(set(steps)) == 1 and roles.is_open("table"):
            return [Step.COLUMN_MAY_END_SHOES(column=roles.grid.title(at), number=at + 1)]
    return []


def burns(roles: Roles, kinds: NDArray[np.int8], notes: list[Note]) -> pl.Series:
    """The cards shown before each round. Those on a row of their own go to the next round."""
    column = roles["burn"]
    is_round = kinds == Kind.ROUND
    unreadable = column.read(lambda text: not is_nothing(text) and not is_cards(text, 1), bool)
    lines = roles.grid.cells["line"].filter(unreadable & is_round).to_list()
    notes += left_out("unreadable burn", lines)
    if not roles.is_own and column.share(lambda text: text.strip().isdigit()) == 1:
        notes.append(Step.BURN_IS_A_CARD())
    cards = column.mapped(_in_our_notation)
    if not cards.filter(~is_round).count():
        return cards
    next_round = np.cumsum(is_round) - is_round
    frame = pl.DataFrame({"burn": cards.cast(pl.String), "next": next_round})
    together = pl.col("burn").str.join(" ").over("next").replace("", None)
    return frame.select(together).to_series()


def _in_our_notation(text: str) -> str | None:
    return " ".join(str(CARDS[code]) for code in read_hand(text)) if is_cards(text, 1) else None


def once_a_shoe(frame: pl.DataFrame) -> pl.DataFrame:
    """A shoe's burn that is repeated on all its rows was shown only once."""
    burn = pl.col("burn")
    repeated = (burn.n_unique() == 1).over("shoe") & ~pl.col("shoe").is_first_distinct()
    return frame.with_columns(burn=pl.when(~repeated).then(burn))

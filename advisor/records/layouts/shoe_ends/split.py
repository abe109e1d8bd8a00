"""Where one shoe ends and the next begins."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.rules import ROUND_CARDS
from advisor.records.layouts.shoe_ends.numbering import numbered, restarts, with_usable_counter
from advisor.records.layouts.shoe_ends.order import oldest_first
from advisor.records.notes import Step
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes, conform, shoe_spans
from advisor.results import Note
from advisor.text import printable

_IDS = ("table_id", "shoe_id")
_LONGEST_NAME = 100
# Runs of one id this long are whole shoes that reuse the id, not tables taking turns.
_WHOLE_SHOE = 20


def split_shoes(
    frame: pl.DataFrame, options: ReadOptions, notes: list[Note], *, exact: bool = False
) -> FoundShoes:
    """Beside its rounds, `frame` may have the ids `table_id` and `shoe_id`, a `round` counter, a
    `time`, `cards_left`, and `marked` and `blank`: running counts of the marker rows and blank
    rows above.

    `exact` says that `round` is the place in the shoe, as it is in the files we write.
    """
    ids: list[str] = [name for name in _IDS if name in frame.columns]
    gappy = [name for name in ids if frame[name].has_nulls()]
    frame = frame.with_columns(pl.col(gappy).fill_null(strategy="forward").fill_null("?"))
    frame = oldest_first(frame, ids, options, notes)
    if options.shoe_per == "file":
        ids, frame = [], frame.drop("round", "marked", "blank", "cards_left", strict=False)
    frame = _grouped(frame, ids, notes)
    if "round" in frame.columns:
        frame = with_usable_counter(frame, notes, exact=exact)
    signs = _signs(frame, ids, options)
    frame = frame.with_columns(shoe=_count_shoes(signs))
    notes += _describe(signs, frame, options)
    if "row" in frame.columns:  # back to the order in which the shoes began
        frame = frame.with_columns(shoe=pl.col("row").min().over("shoe"))
        frame = frame.sort("shoe", maintain_order=True).with_columns(pl.col("shoe").rle_id())
    frame = numbered(frame.drop("key"), options.longest_shoe, exact=exact)
    starts, sizes = shoe_spans(frame["shoe"])
    names = _names(frame, ids, starts)
    notes += _too_long(sizes, names, options)
    return FoundShoes(conform(frame), names, notes)


def shoes_as_marked(
    frame: pl.DataFrame, names: Sequence[str | None], options: ReadOptions, notes: list[Note]
) -> FoundShoes:
    """For a layout that knows its shoes: `shoe` already indexes `names`."""
    frame = oldest_first(frame, [], options, notes)
    order = frame["shoe"].unique(maintain_order=True)
    frame = numbered(frame.with_columns(pl.col("shoe").rle_id()), options.longest_shoe, exact=True)
    named = (names[index] or str(place) for place, index in enumerate(order, start=1))
    return FoundShoes(conform(frame), unique_names(map(_shown, named)), notes)


def unique_names(names: Iterable[str]) -> list[str]:
    used: Counter[str] = Counter()
    unique = []
    for name in names:
        chosen = name
        while used[chosen]:
            used[name] += 1
            chosen = f"{name} ({used[name]})"
        used[chosen] += 1
        unique.append(chosen)
    return unique


def _grouped(frame: pl.DataFrame, ids: list[str], notes: list[Note]) -> pl.DataFrame:
    """Add `key`, and bring together the rows of each id, which tables that take turns leave apart.

    If rows move, `row` is where each was. `visit` changes where an id comes into use again.
    """
    if not ids:
        return frame.with_columns(key=0)
    frame = frame.with_columns(key=pl.any_horizontal(map(_changes, ids)).cum_sum())
    if not frame.select(ids)[shoe_spans(frame["key"])[0]].is_duplicated().any():
        return frame
    visit = pl.col("shoe_id").rle_id().over("table_id") if len(ids) == 2 else pl.col("key")
    frame = frame.with_row_index("row").with_columns(visit=visit)
    visits = frame.select(pl.struct(ids[0], "visit").n_unique()).item()
    if visits * _WHOLE_SHOE > len(frame) or "shoe_id" not in ids:
        frame = frame.drop("visit")
    notes.append(Step.IDS_TAKE_TURNS())
    if "round" in frame.columns and frame.select((pl.col("round").diff() == 1).all()).item():
        frame = frame.drop("round")  # it counts the rows of all tables together
    return frame.with_columns(key=pl.col("row").min().over(ids)).sort("key", maintain_order=True)


def _changes(name: str) -> pl.Expr:
    column = pl.col(name).to_physical()
    return (column != column.shift()).fill_null(False)


def _signs(frame: pl.DataFrame, ids: list[str], options: ReadOptions) -> pl.DataFrame:
    """For each sign of a new shoe, the rows that have it."""
    has_shoe_id, same_ids = "shoe_id" in ids, ~_changes("key")
    signs = {"ids": _changes("key")}
    if "marked" in frame.columns and not has_shoe_id:
        signs["markers or separate lists"] = _changes("marked") & same_ids
    if "round" in frame.columns:
        signs["the round counter restarting"] = restarts(has_shoe_id=has_shoe_id).fill_null(False)
    elif "visit" in frame.columns:
        signs["an id being used again"] = _changes("visit") & same_ids
    if "cards_left" in frame.columns and not has_shoe_id:
        signs["the count of cards left going up"] = _refills() & same_ids
    found = frame.select(**signs)
    if "blank" in frame.columns:
        blanks = frame.select(_changes("blank") & same_ids).to_series()
        if options.shoe_per == "block" or (
            not has_shoe_id and _blanks_divide(blanks, found, frame, options)
        ):
            return found.with_columns(blanks.alias("blank lines"))
    return found


def _refills() -> pl.Expr:
    """A shuffle brings the count back up. After one mistyped count it just goes on falling."""
    left = pl.col("cards_left").fill_null(strategy="forward")
    before = left.shift()
    is_too_high = (before - left.shift(-1)).is_between(1, 2 * ROUND_CARDS) & (
        left - left.shift(-1) > ROUND_CARDS
    )
    was_too_low = (left.shift(2) - left).is_between(1, 2 * ROUND_CARDS) & (
        left.shift(2) - before > ROUND_CARDS
    )
    return ((left > before) & ~(is_too_high | was_too_low).fill_null(False)).fill_null(False)


def _blanks_divide(
    blanks: pl.Series, others: pl.DataFrame, frame: pl.DataFrame, options: ReadOptions
) -> bool:
    """Blank rows end shoes if no other sign does, and they leave blocks of a shoe's size."""
    if not blanks.any() or blanks.sum() + 1 >= 0.8 * len(blanks) > 2:  # none, or double spacing
        return False
    has_others = bool({"round", "table_id"} & set(frame.columns)) or _count_shoes(others)[-1] > 0
    if has_others and (_sizes(others) <= options.longest_shoe).all():
        return False
    fitting = _sizes(others.with_columns(blanks)) <= options.longest_shoe
    return fitting.sum() * 2 >= len(fitting)


def _count_shoes(signs: pl.DataFrame) -> pl.Series:
    return signs.select(pl.any_horizontal(pl.all()).cum_sum()).to_series()


def _sizes(signs: pl.DataFrame) -> pl.Series:
    return _count_shoes(signs).rle().struct.field("len")


def _describe(signs: pl.DataFrame, frame: pl.DataFrame, options: ReadOptions) -> list[Note]:
    by = [name for name in signs.columns if signs[name].any()]
    has_id = "shoe_id" in frame.columns and options.shoe_per != "file"
    undivided = Step.ONE_SHOE_ID if has_id else Step.ONE_SHOE
    notes: list[Note] = [Step.SHOES_TOLD_APART(signs=" and ".join(by)) if by else undivided()]
    if by == ["blank lines"] and options.shoe_per is None and len(frame) <= options.longest_shoe:
        notes.append(Step.BLANKS_END_SHOES())
    sizes = _sizes(signs)
    if "ids" in by and 0 < (sizes == 1).sum() <= (sizes > 1).sum():
        line = frame["line"][sizes.cum_sum().filter(sizes == 1)[0] - 1]
        if line != frame["line"].max():  # a record may well stop just after a shuffle
            notes.append(Step.SHOE_OF_ONE_ROUND(line=line))
    return notes


def _too_long(sizes: NDArray[np.intp], names: list[str], options: ReadOptions) -> list[Note]:
    found = np.flatnonzero(sizes > options.longest_shoe)
    if not len(found):
        return []
    if len(sizes) == 1:
        return [Step.SHOE_TOO_LONG()]
    others = f" (the first of {len(found):,} such shoes)" if len(found) > 1 else ""
    first = found[0]
    return [Step.SOME_SHOES_TOO_LONG(name=names[first], rounds=int(sizes[first]), others=others)]


def _names(frame: pl.DataFrame, ids: list[str], starts: NDArray[np.intp]) -> list[str]:
    if not ids:
        return [str(number + 1) for number in range(len(starts))]
    firsts = frame.select(ids)[starts]
    if len(ids) == 2 and firsts["table_id"].n_unique() == 1:
        ids = ["shoe_id"]
    return unique_names(_shown(" ".join(row)) for row in firsts.select(ids).rows())


def _shown(name: str) -> str:
    return printable(" ".join(name[:_LONGEST_NAME].split()))[:_LONGEST_NAME].strip() or "?"

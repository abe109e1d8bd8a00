"""Split rounds into shoes, and put the rounds of each in order."""

from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Indices
from advisor.game.rules import ROUND_CARDS
from advisor.records.limits import MAX_NAME_LENGTH
from advisor.records.notes import AmbiguousFileError, Notes, Offer
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes, conform, shoe_spans
from advisor.results import Caution
from advisor.text import printable

ID_COLUMNS = ("table_id", "shoe_id")
# Runs of one id this long are whole shoes that reuse the id, not tables taking turns.
_WHOLE_SHOE = 20


def split_shoes(
    frame: pl.DataFrame, options: ReadOptions, notes: Notes, *, exact: bool = False
) -> FoundShoes:
    """Split rounds into shoes. `frame` may also have the ids `table_id` and `shoe_id`, a `round`
    counter, a `time`, `cards_left`, and `marked` and `blank`, which are running counts of the
    marker rows and blank rows above.

    `exact` says that `round` is the index in the shoe, as it is in the files we write.
    """
    ids: list[str] = [name for name in ID_COLUMNS if name in frame.columns]
    gappy = [name for name in ids if frame[name].has_nulls()]
    frame = frame.with_columns(pl.col(gappy).fill_null(strategy="forward").fill_null("?"))
    frame = _oldest_first(frame, ids, options, notes)
    if options.shoe_per == "file":
        ids, frame = [], frame.drop("round", "marked", "blank", "cards_left", strict=False)
    frame = _group_by_id(frame, ids, notes)
    if "round" in frame.columns:
        frame = _with_usable_counter(frame, notes, exact=exact)
    signs = _boundaries(frame, ids, options)
    frame = frame.with_columns(shoe=_count_shoes(signs))
    notes += _describe_boundaries(signs, frame, options)
    if "row" in frame.columns:  # back to the order in which the shoes began
        frame = frame.with_columns(shoe=pl.col("row").min().over("shoe"))
        frame = frame.sort("shoe", maintain_order=True).with_columns(pl.col("shoe").rle_id())
    frame = _with_numbers(frame.drop("key"), options.longest_shoe, exact=exact)
    return FoundShoes(conform(frame), _shoe_names(frame, ids), notes)


def shoes_as_marked(
    frame: pl.DataFrame, names: Sequence[str | None], options: ReadOptions, notes: Notes
) -> FoundShoes:
    """Finish the shoes of a layout that has split them itself: `shoe` already indexes `names`."""
    frame = _oldest_first(frame, [], options, notes)
    order = frame["shoe"].unique(maintain_order=True)
    frame = frame.with_columns(pl.col("shoe").rle_id())
    frame = _with_numbers(frame, options.longest_shoe, exact=True)
    if options.shoe_per is None and not any(names) and frame["line"].n_unique() > 1:
        notes.append("If shoes end elsewhere, say where with --shoe-per: line, block or file.")
    named = (names[index] or str(place) for place, index in enumerate(order, start=1))
    return FoundShoes(conform(frame), unique_names(map(_display_name, named)), notes)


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


def _group_by_id(frame: pl.DataFrame, ids: list[str], notes: Notes) -> pl.DataFrame:
    """Add `key`, and gather the rows of each id, which are interleaved when tables take turns.

    If rows move, `row` holds their original index. `visit` changes where an id is reused.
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
    notes.append("Rows with the same id lie apart, as when tables take turns.")
    if "round" in frame.columns and frame.select((pl.col("round").diff() == 1).all()).item():
        frame = frame.drop("round")  # it counts the rows of all tables together
    return frame.with_columns(key=pl.col("row").min().over(ids)).sort("key", maintain_order=True)


def _changes(name: str) -> pl.Expr:
    column = pl.col(name).to_physical()
    return (column != column.shift()).fill_null(False)


def _boundaries(frame: pl.DataFrame, ids: list[str], options: ReadOptions) -> pl.DataFrame:
    """For each sign of a new shoe, the rows that have it."""
    has_shoe_id, same_ids = "shoe_id" in ids, ~_changes("key")
    signs = {"ids": _changes("key")}
    if "marked" in frame.columns and not has_shoe_id:
        signs["markers_or_separate_lists"] = _changes("marked") & same_ids
    if "round" in frame.columns:
        signs["the_round_counter_restarting"] = _counter_restarts(has_shoe_id=has_shoe_id)
    elif "visit" in frame.columns:
        signs["an_id_being_used_again"] = _changes("visit") & same_ids
    if "cards_left" in frame.columns and not has_shoe_id:
        signs["the_count_of_cards_left_going_up"] = _refills() & same_ids
    found = frame.select(**signs)
    if "blank" in frame.columns:
        blanks = frame.select(_changes("blank") & same_ids).to_series()
        if options.shoe_per == "block" or (
            not has_shoe_id and _blanks_divide(blanks, found, frame, options)
        ):
            return found.with_columns(blank_lines=blanks)
    return found


def _refills() -> pl.Expr:
    """The rows where the count of cards left goes up, ignoring a single mistyped count."""
    left = pl.col("cards_left").fill_null(strategy="forward")
    earlier, before, after = left.shift(2), left.shift(), left.shift(-1)
    is_too_high = (before - after).is_between(1, 2 * ROUND_CARDS) & (left - after > ROUND_CARDS)
    was_too_low = (earlier - left).is_between(1, 2 * ROUND_CARDS) & (earlier - before > ROUND_CARDS)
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


def _describe_boundaries(signs: pl.DataFrame, frame: pl.DataFrame, options: ReadOptions) -> Notes:
    by = [name for name in signs.columns if signs[name].any()]
    apart = f"Shoes are told apart by {' and '.join(by).replace('_', ' ')}."
    notes: Notes = [apart if by else "Nothing marks a new shoe, so a file or sheet is one shoe."]
    if by == ["blank_lines"] and options.shoe_per is None and len(frame) <= options.longest_shoe:
        notes.append(Caution("A blank line ends a shoe. If it means nothing, use --shoe-per file."))
    sizes = _sizes(signs)
    if "ids" in by and 0 < (sizes == 1).sum() <= (sizes > 1).sum():
        line = frame["line"][sizes.cum_sum().filter(sizes == 1)[0] - 1]
        if line != frame["line"].max():  # a record may well stop just after a shuffle
            notes.append(f"Line {line} makes a shoe of one round: is its id mistyped?")
    return notes


def _shoe_names(frame: pl.DataFrame, ids: list[str]) -> list[str]:
    starts, _ = shoe_spans(frame["shoe"])
    if not ids:
        return [str(number + 1) for number in range(len(starts))]
    firsts = frame.select(ids)[starts]
    if len(ids) == 2 and firsts["table_id"].n_unique() == 1:
        ids = ["shoe_id"]
    return unique_names(_display_name(" ".join(row)) for row in firsts.select(ids).rows())


def _display_name(name: str) -> str:
    return printable(" ".join(name[:MAX_NAME_LENGTH].split()))[:MAX_NAME_LENGTH].strip() or "?"


# --- The direction of the rows


def _oldest_first(
    frame: pl.DataFrame, ids: list[str], options: ReadOptions, notes: Notes
) -> pl.DataFrame:
    """Reverse the rows if the user says so. If they only seem to run backwards, ask."""
    if options.order == "newest-first":
        notes.append("Read from the bottom up.")
        return frame.reverse()
    if options.order is None and (what := _running_backwards(frame, ids)):
        offers = [Offer("order", "newest-first", "if so"), Offer("order", "oldest-first", "if not")]
        raise AmbiguousFileError(f"the {what} run backwards, so the newest may come first.", offers)
    return frame


def _running_backwards(frame: pl.DataFrame, ids: list[str]) -> str | None:
    for name, what in (("round", "round numbers"), ("time", "times")):
        if name in frame.columns and _mostly_falls(frame, pl.col(name).diff(), ids):
            return what
    if "cards_left" in frame.columns and _mostly_falls(frame, -pl.col("cards_left").diff(), ids):
        return "counts of cards left"
    if "shoe_id" in ids and "round" not in frame.columns:
        numbers = frame["shoe_id"].rle().struct.field("value").cast(pl.String)
        steps = numbers.cast(pl.Int64, strict=False).diff().slice(1)
        if len(steps) > 1 and (steps == -1).fill_null(False).all():
            return "shoe numbers"
    return None


def _mostly_falls(frame: pl.DataFrame, step: pl.Expr, ids: list[str]) -> bool:
    start = frame.head(100_000)
    steps = start.select(step.over(ids) if ids else step).to_series()
    return (steps < 0).sum() > 2 * (steps > 0).sum()


# --- Round counters. Rows arrive grouped by `key`, which is equal for rows with the same ids

_round = pl.col("round")
_same_key = pl.col("key").diff() == 0
_step = pl.when(_same_key).then(_round.diff())

# A count that falls this far has started again, though the new shoe's first rounds are missing.
_FALL_OF_A_RESTART = 10


def _with_usable_counter(frame: pl.DataFrame, notes: Notes, *, exact: bool) -> pl.DataFrame:
    """Sort rounds that are complete but out of order. Drop a `round` column that holds ids."""
    steps = frame.select(_step).to_series().drop_nulls()
    if (steps < 0).any() and not frame["round"].has_nulls():
        in_order = frame.sort("key", "round", maintain_order=True)
        if in_order.select((_step == 1).all()).item():
            notes.append("Some rounds were out of order; they are taken by their numbers.")
            return in_order
    if not exact and len(steps) >= 10 and (steps == 1).sum() < 0.3 * len(steps):
        notes.append("The round column is no count of rounds, so they are numbered in order.")
        return frame.drop("round")
    return frame


def _counter_restarts(*, has_shoe_id: bool) -> pl.Expr:
    before = _round.fill_null(strategy="forward").shift()
    falls = _same_key & (_round < before)
    # One mistyped number is not a restart if the count continues on both sides of it.
    goes_on = (_round.shift(-1) == before + 2) | (_round == _round.shift(2) + 2)
    is_typo = goes_on.fill_null(False) & (before > 2)
    is_far = pl.lit(False) if has_shoe_id else before - _round >= _FALL_OF_A_RESTART
    return (falls & ~is_typo & ((_round <= 1) | is_far)).fill_null(False)


def _with_numbers(frame: pl.DataFrame, longest_shoe: int, *, exact: bool) -> pl.DataFrame:
    """Add `number`, the index in the shoe, and fill in `round`, the file's own number."""
    starts, sizes = shoe_spans(frame["shoe"])
    if "round" not in frame.columns:
        place = pl.Series(_places(starts, sizes))
        return frame.with_columns(round=place, number=place)
    if frame["round"].has_nulls():
        ahead = (_round - pl.col("place")).fill_null(strategy="forward").over("shoe").fill_null(0)
        frame = frame.with_columns(place=_places(starts, sizes))
        frame = frame.with_columns(round=pl.col("place") + ahead)
    rounds = frame["round"].to_numpy()
    firsts = rounds[starts]
    shifts = np.full(len(starts), int(rounds.min() == 0))
    if not exact:
        # A count that runs on from shoe to shoe says nothing of where in a shoe the record starts.
        runs_on = (rounds[1:] > rounds[:-1]).all() & (starts > 0)
        shifts = np.where(runs_on | (firsts > longest_shoe), 1 - firsts, shifts)
    number = np.repeat(shifts, sizes)
    number += rounds
    return frame.with_columns(number=number.clip(1, 2**31 - 1, out=number).astype(np.int32))


def _places(starts: Indices, sizes: Indices) -> NDArray[np.int32]:
    places = np.arange(1, sizes.sum() + 1, dtype=np.int32)
    places -= np.repeat(starts.astype(np.int32), sizes)
    return places

"""Round counters: whether to trust one, where it restarts, and each round's place in its shoe.

Rows come grouped by `key`, which is the same for all rows with the same ids.
"""

import polars as pl

from advisor.results.notes import Note
from advisor.results.reading_notes import Step

_round = pl.col("round")
_same_key = pl.col("key").diff() == 0
_step = pl.when(_same_key).then(_round.diff())

# A count that falls this far has started again, though the new shoe's first rounds are missing.
_FALL_OF_A_RESTART = 10


def with_usable_counter(frame: pl.DataFrame, notes: list[Note], *, exact: bool) -> pl.DataFrame:
    """Sort rounds that are all there but out of order; drop a `round` that holds ids."""
    steps = frame.select(_step).to_series().drop_nulls()
    if (steps < 0).any() and not frame["round"].has_nulls():
        in_order = frame.sort("key", "round", maintain_order=True)
        if in_order.select((_step == 1).all()).item():
            notes.append(Step.ROUNDS_SORTED())
            return in_order
    if not exact and len(steps) >= 10 and (steps == 1).sum() < 0.3 * len(steps):
        notes.append(Step.ROUNDS_RENUMBERED())
        return frame.drop("round")
    return frame


def restarts(*, has_shoe_id: bool) -> pl.Expr:
    before = _round.fill_null(strategy="forward").shift()
    falls = _same_key & (_round < before)
    # One mistyped number is no restart: the count goes on around it.
    goes_on = (_round.shift(-1) == before + 2) | (_round == _round.shift(2) + 2)
    is_slip = goes_on.fill_null(False) & (before > 2)
    is_far = pl.lit(False) if has_shoe_id else before - _round >= _FALL_OF_A_RESTART
    return falls & ~is_slip & ((_round <= 1) | is_far)


def numbered(frame: pl.DataFrame, longest_shoe: int, *, exact: bool) -> pl.DataFrame:
    """Add `number`, the place in the shoe, and fill in `round`, the file's own number."""
    row = pl.int_range(pl.len())
    place = row - _from_first_row(row) + 1
    if "round" not in frame.columns:
        return frame.with_columns(round=place, number=place)
    if frame["round"].has_nulls():
        ahead = (_round - pl.col("place")).fill_null(strategy="forward").over("shoe").fill_null(0)
        frame = frame.with_columns(place=place).with_columns(round=pl.col("place") + ahead)
    first = _from_first_row(_round)
    number = _round + (_round.min() == 0).cast(pl.Int64)
    if not exact:
        # A count that runs on from shoe to shoe says nothing of where in a shoe the record starts.
        runs_on = (_round.diff() > 0).all() & (pl.col("shoe") > 0)
        number = (
            pl.when(runs_on | (first > longest_shoe)).then(_round - first + 1).otherwise(number)
        )
    return frame.with_columns(number=number.clip(1, 2**31 - 1))


def _from_first_row(value: pl.Expr) -> pl.Expr:
    """The value that the shoe's first row has."""
    starts_shoe = (pl.col("shoe").diff() != 0).fill_null(True)
    return pl.when(starts_shoe).then(value).fill_null(strategy="forward")

"""Round counters: whether to trust one, where it restarts, and each round's place in its shoe.

Rows come grouped by `key`, which is the same for all rows with the same ids.
"""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.records.notes import Step
from advisor.records.schema import shoe_spans
from advisor.results import Note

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


def _places(starts: NDArray[np.intp], sizes: NDArray[np.intp]) -> NDArray[np.int32]:
    places = np.arange(1, sizes.sum() + 1, dtype=np.int32)
    places -= np.repeat(starts.astype(np.int32), sizes)
    return places

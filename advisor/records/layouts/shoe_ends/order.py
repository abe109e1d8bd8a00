"""Whether the oldest round comes first."""

import polars as pl

from advisor.records.doubts import Doubt, Offer
from advisor.records.notes import Step
from advisor.records.options import ReadOptions
from advisor.results import Note


def oldest_first(
    frame: pl.DataFrame, ids: list[str], options: ReadOptions, notes: list[Note]
) -> pl.DataFrame:
    """Reverse the rows when told to. When they only seem to run backwards, ask."""
    if options.order == "newest-first":
        notes.append(Step.BOTTOM_UP())
        return frame.reverse()
    if options.order is None and (what := _running_backwards(frame, ids)):
        raise Doubt(
            f"the {what} run backwards, so the newest round may come first.",
            [Offer("order", "newest-first", "if so"), Offer("order", "oldest-first", "if not")],
        )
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

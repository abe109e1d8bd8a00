"""Whether the oldest round comes first."""

import polars as pl

from advisor.records.options import AmbiguousFileError, ReadOptions


def oldest_first(
    frame: pl.DataFrame, ids: list[str], options: ReadOptions, notes: list[str]
) -> pl.DataFrame:
    """Reverse the rows when told to. When they only seem to run backwards, ask."""
    if options.order == "newest-first":
        notes.append("Read from the bottom up.")
        return frame.reverse()
    if options.order is None and (what := _running_backwards(frame, ids)):
        raise AmbiguousFileError(
            f"the {what} run backwards, so the newest round may come first. "
            "Say which with --order newest-first or --order oldest-first."
        )
    return frame


def _running_backwards(frame: pl.DataFrame, ids: list[str]) -> str | None:
    for name, what in (("round", "round numbers"), ("time", "times")):
        if name in frame.columns and _mostly_falls(frame, pl.col(name).diff(), ids):
            return what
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

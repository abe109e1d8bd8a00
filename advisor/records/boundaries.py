"""Where one shoe ends and the next begins, and each round's place in its shoe."""

from collections import Counter
from collections.abc import Iterable

import polars as pl

from advisor.records.options import AmbiguousFileError, ReadOptions
from advisor.records.schema import Shoes, conform

# Runs of one id this long are whole shoes that reuse the id, not tables taking turns.
_WHOLE_SHOE = 20
_round, _key = pl.col("round"), pl.col("key")


def split_shoes(frame: pl.DataFrame, options: ReadOptions, notes: list[str]) -> Shoes:
    """Beside its rounds, `frame` may have the ids `table_id` and `shoe_id`, a `round` counter, a
    `time`, and `marked` and `blank`: running counts of the marker rows and blank rows above."""
    ids = [name for name in ("table_id", "shoe_id") if name in frame.columns]
    frame = _oldest_first(frame, ids, options, notes)
    if options.shoe_per == "file":
        frame, ids = frame.drop("marked", "blank", strict=False), []
    frame = frame.with_columns(pl.col(ids).fill_null(strategy="forward").fill_null("?"))
    running = _is_running(frame)
    if running:
        frame = frame.with_columns(gap=(_round.diff() - 1).fill_null(0))
    frame = _grouped(frame, ids, notes) if ids else frame.with_columns(key=0)
    frame = _usable_counter(frame, notes, running=running)
    cuts = {"ids": _key.diff() != 0}
    if "marked" in frame.columns and "shoe_id" not in ids:
        cuts["marker rows or separate lists"] = pl.col("marked").diff() != 0
    if "round" in frame.columns and options.shoe_per != "file":
        cuts["the round counter restarting"] = _restarts("shoe_id" in ids) & (_key.diff() == 0)
    elif "shoe_id" in ids and "run" in frame.columns:
        cuts["an id being used again"] = (pl.col("run").diff() != 0) & (_key.diff() == 0)
    found = frame.select(**{name: cut.fill_null(False) for name, cut in cuts.items()})
    if "blank" in frame.columns and (
        options.shoe_per == "block" or _blanks_divide(frame, found, ids)
    ):
        found = found.with_columns(
            (frame["blank"].diff() != 0).fill_null(False).alias("blank lines")
        )
    by = [name for name in found.columns if found[name].any()]
    notes.append(
        f"Shoes are told apart by {' and '.join(by)}." if by else "All is read as one shoe."
    )
    if "blank lines" in by:
        notes.append("If the blank lines mean nothing, use --shoe-per file.")
    frame = frame.with_columns(shoe=found.select(pl.any_horizontal(pl.all()).cum_sum()).to_series())
    frame = _numbered(frame, running=running)
    if "row" in frame.columns:
        frame = frame.with_columns(first=pl.col("row").min().over("shoe")).sort(
            "first", maintain_order=True
        )
        frame = frame.with_columns(shoe=pl.col("first").rle_id())
    firsts = frame.filter(pl.col("shoe").is_first_distinct())
    if len(ids) == 2 and firsts["table_id"].n_unique() == 1:
        ids = ["shoe_id"]
    names = (
        (" ".join(row) for row in firsts.select(ids).rows())
        if ids
        else map(str, range(1, len(firsts) + 1))
    )
    return Shoes(conform(frame), unique_names(names), notes)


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


def _oldest_first(
    frame: pl.DataFrame, ids: list[str], options: ReadOptions, notes: list[str]
) -> pl.DataFrame:
    if options.order == "newest-first":
        notes.append("Read from the bottom up.")
        return frame.with_columns(pl.col(ids).fill_null(strategy="forward")).reverse()
    for name, what in (("round", "round numbers"), ("time", "times")):
        if name in frame.columns and options.order is None:
            step = pl.col(name).diff().over(ids) if ids else pl.col(name).diff()
            down, up = frame.select(down=(step < 0).sum(), up=(step > 0).sum()).row(0)
            if down > 2 * up:
                raise AmbiguousFileError(
                    f"the {what} run backwards, so the newest round may come first. "
                    "Say which with --order newest-first or --order oldest-first."
                )
    return frame


def _is_running(frame: pl.DataFrame) -> bool:
    """Whether one counter runs on through the whole file."""
    if "round" not in frame.columns:
        return False
    steps = frame["round"].drop_nulls().diff()
    return bool((steps >= 0).all())


def _grouped(frame: pl.DataFrame, ids: list[str], notes: list[str]) -> pl.DataFrame:
    """Bring together the rows of each id, which tables that take turns leave apart."""
    frame = frame.with_columns(key=pl.struct(ids).rle_id())
    runs = frame.filter(_key.is_first_distinct()).select(ids)
    if not runs.is_duplicated().any():
        return frame
    in_table = pl.col(ids[-1]).rle_id().over(ids[0]) if len(ids) == 2 else _key
    frame = frame.with_row_index("row").with_columns(run=in_table)
    if frame.select(pl.struct(ids[0], "run").n_unique()).item() * _WHOLE_SHOE > len(frame):
        frame = frame.drop("run")
        notes.append("Rows of different shoes are interleaved; each shoe's are taken together.")
    return frame.with_columns(key=pl.col("row").min().over(ids)).sort("key", maintain_order=True)


def _usable_counter(frame: pl.DataFrame, notes: list[str], *, running: bool) -> pl.DataFrame:
    if "round" not in frame.columns:
        return frame
    step = pl.when(_key.diff() == 0).then(_round.diff())
    if (
        frame.select((step < 0).any()).item()
        and frame.select(
            _round.is_not_null().all() & pl.struct("key", "round").is_unique().all()
        ).item()
    ):
        in_order = frame.sort("key", "round", maintain_order=True)
        if in_order.select((step == 1).all()).item():
            notes.append("Some rounds were out of order; they are taken by their numbers.")
            return in_order
    steps = frame.select(pl.col("gap") + 1 if running else step).to_series().drop_nulls()
    if len(steps) >= 10 and (steps == 1).mean() < 0.3:  # type: ignore[operator]
        notes.append("The round column holds ids and not a count, so rounds are numbered in order.")
        return frame.drop("round")
    return frame


def _restarts(has_shoe_id: bool) -> pl.Expr:
    before = _round.fill_null(strategy="forward").shift()
    # One mistyped number is no restart: the count goes on around it.
    mistyped = (_round.shift(-1) == before + 2) | (_round == _round.shift(2) + 2)
    falls = (_round < before) & ~(mistyped.fill_null(False) & (_round > 1))
    return falls & ((_round <= 1) if has_shoe_id else (_round <= 1) | (before - _round >= 10))


def _blanks_divide(frame: pl.DataFrame, found: pl.DataFrame, ids: list[str]) -> bool:
    """Blank rows end shoes only when nothing else does, and the file is not just double-spaced."""
    other_sign = (
        ids or "round" in frame.columns or found.select(pl.any_horizontal(pl.all()).any()).item()
    )
    return not other_sign and frame["blank"].n_unique() < len(frame) * 0.8


def _numbered(frame: pl.DataFrame, *, running: bool) -> pl.DataFrame:
    place = pl.int_range(1, pl.len() + 1).over("shoe")
    if "round" not in frame.columns:
        return frame.with_columns(round=place, number=place)
    if frame["round"].has_nulls():
        ahead = (_round - place).fill_null(strategy="forward").over("shoe").fill_null(0)
        frame = frame.with_columns(round=place + ahead)
    from_zero = (_round.min() == 0).cast(pl.Int64)
    number = _round + from_zero
    if running:
        gaps = pl.col("gap").cum_sum().over("shoe") - pl.col("gap").first().over("shoe")
        joined_late = (pl.col("shoe") == 0) & (_round.first() <= 100)
        number = (
            pl.when(joined_late).then(_round.first() - 1 + from_zero).otherwise(0) + place + gaps
        )
        follows_on = _round.first().over("shoe") <= 100
        number = (
            pl.when((pl.col("gap").first().over("shoe") > 0) & follows_on)
            .then(_round)
            .otherwise(number)
        )
    return frame.with_columns(number=number.clip(1, 2**31 - 1))

"""The recorded stakes on those rounds that a job may use."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.records.notes import StakesLeftOut, StakesNotRead, StakesWithoutResult
from advisor.records.read import Recording
from advisor.records.stakes import NOT_RECORDED, RecordedStakes, Slips, StatedResult
from advisor.results import Note

_ON_STAKES = (StakesNotRead, StakesWithoutResult)


def playable_stakes(
    recording: Recording, keep: NDArray[np.bool_]
) -> tuple[RecordedStakes | None, tuple[Note, ...]]:
    """`keep` says which rounds are playable. The notes own up to stakes that are missing."""
    how_read = (note for notes in recording.notes.values() for note in notes)
    notes: list[Note] = [each for each in how_read if isinstance(each, _ON_STAKES)]
    if recording.stakes.is_empty():
        return None, tuple(notes)
    rows = recording.stakes["row"].to_numpy()
    files = pl.Series(recording.shoe_files).gather(recording.frame["shoe"].gather(rows))
    stakes = recording.stakes.with_columns(
        file=files, is_kept=pl.Series(keep[rows]), row=(np.cumsum(keep) - 1)[rows]
    ).with_columns(
        place_in_log=pl.col("slip").rank("dense").over("file", "bettor").cast(pl.Int64),
        is_whole=pl.col("unreadable").is_null().all().over("slip"),
    )
    unreadable = stakes["unreadable"].count()
    skipped = stakes.filter(~pl.col("is_kept"))["amount"].count()
    notes += [StakesLeftOut(unreadable, skipped)] if unreadable or skipped else []
    # What a slip paid cannot be judged without all its stakes.
    stakes = stakes.filter("is_kept", pl.col("unreadable").is_null()).with_columns(
        pl.when("is_whole").then(pl.col("payout", "balance", "stated_result"))
    )
    return (_as_arrays(stakes) if stakes["amount"].count() else None), tuple(notes)


def _as_arrays(stakes: pl.DataFrame) -> RecordedStakes:
    stakes = stakes.with_columns(pl.col("slip").rle_id())
    slips = stakes.filter(pl.col("slip").is_first_distinct())
    placed = stakes.drop_nulls("amount")
    (bettors, bettor), (files, file) = _indexed(slips["bettor"]), _indexed(slips["file"])
    bets, bet = _indexed(placed["bet"])
    follows_on = (pl.col("place_in_log").diff().over("file", "bettor") == 1).fill_null(False)
    return RecordedStakes(
        bettors,
        bets,
        files,
        Slips(
            row=_whole(slips["row"]),
            bettor=bettor,
            payout=_whole(slips["payout"].fill_null(NOT_RECORDED)),
            balance=_whole(slips["balance"].fill_null(NOT_RECORDED)),
            stated_result=slips["stated_result"].fill_null(StatedResult.NOT_STATED).to_numpy(),
            follows_on=slips.select(follows_on).to_series().to_numpy(),
            file=file,
            line=_whole(slips["line"].fill_null(0)),
        ),
        slip=_whole(placed["slip"]),
        bet=bet,
        amount=_whole(placed["amount"]),
    )


def _indexed(names: pl.Series) -> tuple[tuple[str, ...], NDArray[np.int64]]:
    """The distinct names in the order met, and each row's place among them."""
    distinct = tuple(names.unique(maintain_order=True))
    return distinct, _whole(names.cast(pl.Enum(distinct)).to_physical())


def _whole(numbers: pl.Series) -> NDArray[np.int64]:
    return numbers.to_numpy().astype(np.int64)

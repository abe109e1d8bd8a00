"""Write rounds, stakes and ledgers as CSV or Parquet, in the project's own columns."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.errors import UsageError
from advisor.files import atomic_path
from advisor.game.cards import CARDS
from advisor.game.rounds import Rounds
from advisor.game.rules import WINNERS
from advisor.records.schema import SIDES, STAKE_ON, Recording, frame_of
from advisor.records.stakes import StatedResult


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise UsageError(f"{path}: the name must end in .csv or .parquet.")


def as_text(text: pl.Expr) -> pl.Expr:
    """Put an apostrophe before text that a spreadsheet would run, or a reader would skip."""
    safe = text.cast(pl.String).str.replace_all(r"[\p{Cc}\p{Cf}]", "?")
    return safe.str.replace(r"^(\s*[=+\-@#/`'])", "'$1")


@contextmanager
def frame_writer(path: Path) -> Iterator[Callable[[pl.DataFrame], None]]:
    """Yields the function that adds rows. It must be called at least once."""
    check_ending(path)
    with atomic_path(path) as draft:
        if path.suffix.lower() == ".csv":
            with draft.open("wb") as file:

                def append(frame: pl.DataFrame) -> None:
                    for part in frame.iter_slices(200_000) if len(frame) else [frame]:
                        file.write(part.write_csv(include_header=not file.tell()).encode())

                yield append
            return
        with TemporaryDirectory(dir=draft.parent, prefix=".parts") as folder:
            parts: list[Path] = []

            def add_part(frame: pl.DataFrame) -> None:
                parts.append(Path(folder) / f"{len(parts)}.parquet")
                frame.write_parquet(parts[-1], compression="lz4")

            try:
                yield add_part
                pl.scan_parquet(parts, glob=False).sink_parquet(draft)
            except pl.exceptions.ComputeError as error:  # how polars reports a full disk
                raise OSError(str(error).splitlines()[0]) from None


# --- The project's own columns

_CARD_NAMES = pl.Series([*map(str, CARDS), None])
_RESULT_NAMES = {
    result: result.name.lower() for result in StatedResult if result != StatedResult.NOT_STATED
}


def dealt_rounds(rounds: Rounds) -> pl.DataFrame:
    frame = frame_of(rounds)
    return _rounds(frame, frame["shoe"] + 1, rounds.winner)


def recorded_rounds(recording: Recording, winners: NDArray[np.int8]) -> pl.DataFrame:
    """One row per round, without the stakes. An optional column is there if some round has it."""
    frame = recording.frame
    names = pl.select(as_text(pl.lit(pl.Series(recording.shoe_names)))).to_series()
    rounds = _rounds(frame, names.gather(frame["shoe"]), winners)
    for suffix in ("total", "pair"):
        columns = [frame[f"{side}_{suffix}"] for side in SIDES]
        rounds = rounds.with_columns(columns if any(column.count() for column in columns) else [])
    if recording.decks:
        decks = pl.Series(list(map(recording.decks.get, recording.shoe_files)), dtype=pl.Int8)
        rounds = rounds.with_columns(decks=decks.gather(frame["shoe"]))
    return rounds


def with_stakes(rounds: pl.DataFrame, stakes: pl.DataFrame) -> pl.DataFrame:
    """A column for each bet. A round with several slips has a row for each."""
    if stakes.is_empty():
        return rounds
    bets = stakes["bet"].drop_nulls().unique(maintain_order=True)
    misspelt = set(stakes.drop_nulls("unreadable")["bet"])
    amount = _money("amount")
    as_recorded = pl.coalesce(as_text(pl.col("unreadable")), amount.cast(pl.String))
    slips = stakes.group_by("slip", maintain_order=True).agg(
        pl.col("row").first(),
        as_text(pl.col("bettor")).first().replace("", None),
        *(
            (as_recorded if bet in misspelt else amount)
            .filter(pl.col("bet") == bet)
            .first()
            .alias(STAKE_ON + bet)
            for bet in bets
        ),
        bet_result=pl.col("stated_result").replace_strict(_RESULT_NAMES, default=None).first(),
        payout=_money("payout").first(),
        balance=_money("balance").first(),
    )
    slips = slips.select(column.name for column in slips.drop("slip") if column.count())
    numbered = rounds.with_columns(row=pl.int_range(pl.len(), dtype=pl.Int64))
    rows = numbered.join(slips, on="row", how="left", maintain_order="left_right")
    burn = pl.when(pl.col("row").is_first_distinct()).then("burn")
    return rows.with_columns(burn=burn).drop("row")


def stake_rows(recording: Recording) -> pl.DataFrame:
    """A row for each stake that could be read."""
    stakes = recording.stakes.drop_nulls("amount")
    rounds = recording.frame.select("shoe", "number")[stakes["row"]]
    return stakes.select(
        shoe=pl.Series(recording.shoe_names).gather(rounds["shoe"]),
        round=rounds["number"],
        bettor="bettor",
        bet="bet",
        stake=_money("amount"),
    )


def first_rounds(recording: Recording, winners: NDArray[np.int8]) -> Iterator[dict[str, Any]]:
    """The first five rounds. If none has a stake, the first that has replaces the fifth."""
    frame, stakes = recording.frame, recording.stakes.drop_nulls("amount")
    rows = [0, 1, 2, 3, max([4, *stakes["row"][:1]])][: len(frame)]
    names = pl.Series(recording.shoe_names).gather(frame["shoe"][rows])
    rounds = _rounds(frame[rows], names, winners[rows]).drop("burn")
    for row, played in zip(rows, rounds.to_dicts(), strict=True):
        for side in SIDES:
            total = frame[f"{side}_total"][row]
            played[side] = played[side] or ("" if total is None else f"total {total}")
        own = stakes.filter(row=row).select("bettor", "bet", stake=pl.col("amount") / 100)
        yield played | {"round": frame["round"][row], "stakes": own.to_dicts()}


def _faulty_text(name: str) -> pl.Expr:
    """The text of a faulty cell, which may have an apostrophe from an earlier conversion."""
    return as_text(pl.col(name).cast(pl.String).str.strip_prefix("'"))


def _money(hundredths: str) -> pl.Expr:
    return pl.col(hundredths).cast(pl.Decimal(38, 2)) / 100


def _rounds(frame: pl.DataFrame, names: pl.Series, winners: NDArray[np.int8]) -> pl.DataFrame:
    """The six standard columns. Faulty text is kept, so that the fault is not lost."""
    hands = {
        side: pl.coalesce(
            _faulty_text(f"{side}_text"),
            pl.concat_str(
                [pl.lit(_CARD_NAMES).gather(pl.col(f"{side[0]}{place}")) for place in "123"],
                separator=" ",
                ignore_nulls=True,
            ).replace("", None),
        )
        for side in SIDES
    }
    winner = pl.Series([*WINNERS, None]).gather(winners.astype(np.int64) % 4)
    return frame.select(
        shoe=names,
        round="number",
        **hands,
        winner=pl.coalesce(_faulty_text("winner_text"), winner),
        burn=pl.col("burn").cast(pl.String),
    )

"""Write rounds and ledgers as CSV or Parquet: piece by piece, and whole or not at all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.errors import UsageError
from advisor.files import atomic_path
from advisor.game.cards import CARDS
from advisor.game.rules import WINNERS
from advisor.records.schema import SIDES

_CARD_NAMES = pl.Series([*map(str, CARDS), None])


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise UsageError(f"{path}: the name must end in .csv or .parquet.")


def as_text(text: pl.Expr) -> pl.Expr:
    """A leading apostrophe stops a spreadsheet running the text, or a reader skipping it."""
    safe = text.cast(pl.String).str.replace_all(r"[\p{Cc}\p{Cf}]", "?")
    return safe.str.replace(r"^(\s*[=+\-@#/`'])", "'$1")


def own_layout(
    frame: pl.DataFrame, names: pl.Series, winners: NDArray[np.int8], *, totals: bool = False
) -> pl.DataFrame:
    """The project's columns. Faulty text is kept, so that the fault is not lost."""
    hands = {
        side: pl.coalesce(
            as_text(pl.col(f"{side}_text")),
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
        winner=pl.coalesce(as_text(pl.col("winner_text")), winner),
        burn=pl.col("burn").cast(pl.String),
        **{f"{side}_total": pl.col(f"{side}_total") for side in SIDES if totals},
    )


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

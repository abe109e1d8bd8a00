"""Write rounds and ledgers as CSV or Parquet: piece by piece, and whole or not at all."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import polars as pl

from advisor.errors import UsageError
from advisor.files import atomic_path


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in (".csv", ".parquet"):
        raise UsageError(f"{path}: the name must end in .csv or .parquet.")


def as_text(text: pl.Expr) -> pl.Expr:
    """A leading apostrophe stops a spreadsheet running the text, or a reader skipping it."""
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

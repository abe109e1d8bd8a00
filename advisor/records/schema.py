"""The one form that every file is read into: a row a round, as recorded, faults and all."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.cards import CARDS, NO_CARD
from advisor.game.rounds import Rounds
from advisor.game.table import Table

CARD_COLUMNS = ("p1", "p2", "p3", "b1", "b2", "b3")
SIDES = ("player", "banker")
OWN_COLUMNS = ("shoe", "round", "player", "banker", "winner", "burn")
MAX_ROUNDS = 30_000_000
# Starts the `winner_text` of a row that has more cells than the header.
SPILT = "extra cell: "

SCHEMA: dict[str, pl.DataType | type[pl.DataType]] = {
    "line": pl.Int32,
    "shoe": pl.Int32,  # an index into the shoe names
    "round": pl.Int64,  # as the file numbers it
    "number": pl.Int32,  # its place in the shoe
    **dict.fromkeys(CARD_COLUMNS, pl.UInt8),
    "player_total": pl.Int8,
    "banker_total": pl.Int8,
    "winner": pl.Int8,  # as stated: an index into WINNERS
    "burn": pl.Categorical(),  # cards seen outside any hand before this round, in our notation
    # Text is kept only where it is at fault: no card, a fourth card, no winner.
    "player_text": pl.Categorical(),
    "banker_text": pl.Categorical(),
    "winner_text": pl.Categorical(),
}


@dataclass
class FoundShoes:
    """What one file, or one sheet of it, holds."""

    frame: pl.DataFrame
    names: list[str]
    notes: list[str] = field(default_factory=list)  # how it was read
    table: Table | None = None  # a journal's


def conform(frame: pl.DataFrame) -> pl.DataFrame:
    """Fill in the columns that a layout does not have."""
    return frame.with_columns(
        pl.lit(NO_CARD if name in CARD_COLUMNS else None, dtype).alias(name)
        for name, dtype in SCHEMA.items()
        if name not in frame.columns
    ).select(pl.col(name).cast(dtype) for name, dtype in SCHEMA.items())


def card_matrix(frame: pl.DataFrame) -> NDArray[np.uint8]:
    return np.stack([frame[name].to_numpy() for name in CARD_COLUMNS], axis=1)


def card_columns(cards: NDArray[np.uint8]) -> dict[str, Any]:
    return {name: np.ascontiguousarray(cards[:, at]) for at, name in enumerate(CARD_COLUMNS)}


def frame_of(rounds: Rounds) -> pl.DataFrame:
    """Sound rounds, from the dealer or a journal."""
    names = pl.Series([str(card) for card in CARDS])
    burns = (
        pl.DataFrame({"row": rounds.shown_before, "burn": names.gather(rounds.shown_card)})
        .group_by("row", maintain_order=True)
        .agg(pl.col("burn").str.join(" "))
    )
    burn = pl.repeat(None, len(rounds), dtype=pl.String, eager=True)
    columns = {
        "shoe": rounds.shoe,
        "round": rounds.number,
        "number": rounds.number,
        "winner": rounds.winner,
        "burn": burn.scatter(burns["row"], burns["burn"]) if len(burns) else burn,
    }
    return conform(pl.DataFrame(columns | card_columns(rounds.cards)))

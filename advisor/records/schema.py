"""The form that every file is read into: a row for each round as recorded, faults included."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.arrays import Indices, Mask
from advisor.game.cards import CARDS, NO_CARD, VALUE_OF_CODE
from advisor.game.rounds import Rounds
from advisor.game.rules import DREW_THIRD, OUTCOME_AFTER, WINNERS, winner_of
from advisor.game.table import Table
from advisor.records.notes import Notes

Winners = NDArray[np.int8]  # indices into WINNERS, negative where there is none

CARD_COLUMNS = ("p1", "p2", "p3", "b1", "b2", "b3")
SIDES = ("player", "banker")
OWN_COLUMNS = ("shoe", "round", "player", "banker", "winner", "burn")
# Followed by a bet's id, the heading and role of a column that holds the stakes on that bet.
STAKE_ON = "stake_"
# Stands for a result or a winner that the record does not give.
NO_RESULT = -1
# Starts the `winner_text` of a row that has more cells than the header.
EXTRA_CELL = "extra cell: "
# Holds each round's original row while rows are sorted into shoes, so that its stakes can follow.
SOURCE_ROW = "source_row"

SCHEMA: dict[str, pl.DataType | type[pl.DataType]] = {
    "line": pl.Int32,
    "shoe": pl.Int32,  # an index into the shoe names
    "round": pl.Int64,  # as the file numbers it
    "number": pl.Int32,  # its index in the shoe
    **dict.fromkeys(CARD_COLUMNS, pl.UInt8),
    "player_total": pl.Int8,
    "banker_total": pl.Int8,
    "winner": pl.Int8,  # as stated: an index into WINNERS
    "player_pair": pl.Boolean,  # as flagged
    "banker_pair": pl.Boolean,
    "joined": pl.Boolean,  # as `Rounds.joined`; only a journal has it
    "burn": pl.Categorical(),  # cards seen outside any hand before this round, in our notation
    # The original text is kept only for faulty cells.
    "player_text": pl.Categorical(),
    "banker_text": pl.Categorical(),
    "winner_text": pl.Categorical(),
}


# One row for each stake. A slip, which is one line of a log, has a row even if it holds no stake.
STAKES: dict[str, pl.DataType | type[pl.DataType]] = {
    "slip": pl.Int64,  # rises in the order of play
    "row": pl.Int64,  # of the round
    "line": pl.Int32,
    "bettor": pl.String,
    "bet": pl.String,  # an id
    "amount": pl.Int64,  # in hundredths, as are the payout and the balance
    "unreadable": pl.String,  # the text of a stake that has no `amount`
    # These three belong to the slip, so they are the same in all its rows.
    "payout": pl.Int64,
    "balance": pl.Int64,
    "stated_result": pl.Int8,
}


def stake_frame(*frames: pl.DataFrame) -> pl.DataFrame:
    """These stakes, if any, with all their columns."""
    empty = pl.DataFrame(schema=STAKES)
    return pl.concat([empty, *frames], how="diagonal_relaxed").select(*STAKES).cast(empty.schema)


@dataclass
class FoundShoes:
    """What one file, or one sheet of it, holds."""

    frame: pl.DataFrame
    names: list[str]
    notes: Notes = field(default_factory=list)  # how it was read
    stakes: pl.DataFrame = field(default_factory=stake_frame)
    is_labelled: bool = False  # whether headings or the user said where the results are
    has_unused_columns: bool = False
    table: Table | None = None  # a journal's
    decks: int | None = None  # as the file states


def conform(frame: pl.DataFrame) -> pl.DataFrame:
    """Fill in the columns that a layout does not have. SOURCE_ROW is kept if it is there."""
    kept = [SOURCE_ROW] if SOURCE_ROW in frame.columns else []
    return frame.with_columns(
        pl.lit(NO_CARD if name in CARD_COLUMNS else None, dtype).alias(name)
        for name, dtype in SCHEMA.items()
        if name not in frame.columns
    ).select(*(pl.col(name).cast(dtype) for name, dtype in SCHEMA.items()), *kept)


def shoe_spans(shoe: pl.Series) -> tuple[Indices, Indices]:
    """The first row of each shoe, and its number of rows."""
    sizes = shoe.rle().struct.field("len").to_numpy().astype(np.intp)
    return np.cumsum(sizes) - sizes, sizes


def card_matrix(frame: pl.DataFrame) -> NDArray[np.uint8]:
    return np.stack([frame[name].to_numpy() for name in CARD_COLUMNS], axis=1)


def card_columns(cards: NDArray[np.uint8]) -> dict[str, Any]:
    return {name: np.ascontiguousarray(cards[:, at]) for at, name in enumerate(CARD_COLUMNS)}


def frame_of(rounds: Rounds) -> pl.DataFrame:
    """A frame of valid rounds, from the dealer or a journal."""
    names = pl.Series([str(card) for card in CARDS])
    burn_cards = (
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
        "joined": rounds.joined,
        "burn": burn.scatter(burn_cards["row"], burn_cards["burn"]) if len(burn_cards) else burn,
    }
    return conform(pl.DataFrame(columns | card_columns(rounds.cards)))


@dataclass(frozen=True)
class Recording:
    """The rounds of all the files, as recorded."""

    frame: pl.DataFrame
    stakes: pl.DataFrame
    shoe_names: list[str]
    shoe_files: list[str]
    notes: dict[str, Notes]  # how each file was read
    tables: list[Table]  # those that journals record
    decks: dict[str, int]  # by file, for the files that state it
    paths: list[Path] = field(default_factory=list)
    idle_options: list[str] = field(default_factory=list)  # given, but of no use for any file


# --- Applying the drawing rules to recorded cards


WINNER_BY_TOTALS = np.array(
    [[WINNERS.index(winner_of(player, banker)) for banker in range(10)] for player in range(10)],
    np.int8,
)


class Judged(NamedTuple):
    complete: Mask  # both hands have their first two cards
    due: Mask  # by round and side: whether the rules call for a third card
    wrong: Mask  # by round and side: whether the record differs from that
    outcome: NDArray[np.int16]  # meaningful where the round is legal
    totals: NDArray[np.uint8]  # by round and side, of the cards as recorded

    @property
    def legal(self) -> Mask:
        return self.complete & ~self.wrong[:, 0] & ~self.wrong[:, 1]

    @property
    def winner(self) -> NDArray[np.int8]:
        return WINNER_BY_TOTALS[self.totals[:, 0], self.totals[:, 1]]


def judge(cards: NDArray[np.uint8]) -> Judged:
    """`cards` holds Player's three codes and then Banker's, one row per round."""
    held, values = cards != NO_CARD, VALUE_OF_CODE[cards]
    two = (values[:, 0::3] + values[:, 1::3]) % 10
    drew = held[:, 2::3]
    fifth = np.where(drew[:, 0], values[:, 2], values[:, 5])
    outcome = OUTCOME_AFTER[two[:, 0], two[:, 1], fifth, values[:, 5]]
    complete = held[:, 0] & held[:, 1] & held[:, 3] & held[:, 4]
    due = DREW_THIRD[outcome]
    return Judged(complete, due, due != drew, outcome, (two + values[:, 2::3]) % 10)

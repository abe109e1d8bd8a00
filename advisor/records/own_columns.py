"""Rounds and stakes in the project's own columns."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.cards import CARDS
from advisor.game.rounds import Rounds
from advisor.game.rules import WINNERS
from advisor.records.read import Recording
from advisor.records.schema import SIDES, frame_of
from advisor.records.stakes import StatedResult
from advisor.records.words.stake_words import STAKE_ON
from advisor.records.write import as_text

_CARD_NAMES = pl.Series([*map(str, CARDS), None])
_RESULT_NAMES = {
    each: each.name.lower() for each in StatedResult if each != StatedResult.NOT_STATED
}


def dealt_rounds(rounds: Rounds) -> pl.DataFrame:
    frame = frame_of(rounds)
    return _rounds(frame, frame["shoe"] + 1, rounds.winner)


def recorded_rounds(recording: Recording, winners: NDArray[np.int8]) -> pl.DataFrame:
    """A row a round, without the stakes. An optional column is there if some round has it."""
    frame = recording.frame
    names = pl.select(as_text(pl.lit(pl.Series(recording.shoe_names)))).to_series()
    rounds = _rounds(frame, names.gather(frame["shoe"]), winners)
    for suffix in ("total", "pair"):
        columns = [frame[f"{side}_{suffix}"] for side in SIDES]
        rounds = rounds.with_columns(columns if any(each.count() for each in columns) else [])
    if recording.decks:
        decks = pl.Series(
            [recording.decks.get(file) for file in recording.shoe_files], dtype=pl.Int8
        )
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
    return rows.with_columns(burn=pl.when(pl.col("row").is_first_distinct()).then("burn")).drop(
        "row"
    )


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


def _faulty_text(name: str) -> pl.Expr:
    """It may have its apostrophe from an earlier conversion."""
    return as_text(pl.col(name).cast(pl.String).str.strip_prefix("'"))


def _money(hundredths: str) -> pl.Expr:
    return pl.col(hundredths).cast(pl.Decimal(38, 2)) / 100


def _rounds(frame: pl.DataFrame, names: pl.Series, winners: NDArray[np.int8]) -> pl.DataFrame:
    """Faulty text is kept, so that the fault is not lost."""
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

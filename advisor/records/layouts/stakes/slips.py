"""From a table's columns to its stakes. Each row of the table is one slip."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.money import MAX_STAKE
from advisor.records.containers.column import Column
from advisor.records.layouts.round_rows.context import read_id
from advisor.records.layouts.round_rows.roles import Roles
from advisor.records.layouts.stakes.columns import half_of_a_stake
from advisor.records.layouts.stakes.results import stated_results
from advisor.records.memory import check_room
from advisor.records.notes import StakesNotRead
from advisor.records.options import ReadOptions
from advisor.records.schema import SOURCE_ROW, stake_frame
from advisor.records.stakes import NOT_RECORDED
from advisor.records.words.amounts import DECIMAL_MARKS, decimal_marks, read_amount
from advisor.records.words.lines import left_out
from advisor.records.words.spellings import is_nothing
from advisor.records.words.stake_words import (
    STAKE_ON,
    UNKNOWN_BET,
    is_no_bet,
    read_bet,
    split_stake,
)
from advisor.results import Note
from advisor.text import printable, quoted

_UNREADABLE = NOT_RECORDED + 1
_LONGEST_NAME = 100


def read_slips(
    roles: Roles, is_round: NDArray[np.bool_], winners: NDArray[np.int8], notes: list[Note]
) -> pl.DataFrame | None:
    """As `schema.STAKES`, but with rows of the table for `slip` and `row`. None if it has none."""
    by_bet = [role for role in roles.found if role.startswith(STAKE_ON)]
    amounts = [roles[role] for role in by_bet]
    if "bet" in roles:
        beside = Column(roles["bet"].mapped(lambda text: split_stake(text)[1] or None))
        amounts.append(beside if "stake" not in roles.found else roles["stake"])
    if not by_bet and not (amounts and ("stake" in roles or amounts[0].sample)):
        if not any(isinstance(note, StakesNotRead) for note in notes):
            notes += filter(None, [half_of_a_stake(roles)])
        return stake_frame() if "bet" in roles else None
    if (mark := _decimal_mark(roles, amounts, notes)) is None:
        return stake_frame()
    check_room(600 * len(is_round))
    bets = [pl.lit(role.removeprefix(STAKE_ON)) for role in by_bet]
    bets += [_bets_named(roles)] if "bet" in roles else []
    stakes = pl.concat(
        _stakes(bet, column, mark, roles["bet"] if at == len(by_bet) else None)
        for at, (bet, column) in enumerate(zip(bets, amounts, strict=True))
    )
    names = _bettors(roles)  # a row that names nobody is the same person's as the row above
    slips = pl.DataFrame(
        {
            "slip": np.arange(len(is_round)),
            "line": roles.grid.cells["line"],
            "bettor": names.fill_null(strategy="forward").fill_null(""),
            "is_named": names.fill_null("") != "",
            "stated_result": stated_results(roles, winners),
            **{role: _money(roles, role, mark, is_round, notes) for role in ("payout", "balance")},
        }
    ).filter(is_round)
    slips = slips.join(stakes, on="slip", how="left").sort("slip", "bet", maintain_order=True)
    says_something = (
        pl.col("bet").is_not_null() | pl.col("balance").is_not_null() | (pl.col("payout") != 0)
    )
    # A line that only names a bettor still shows who was at the table.
    slips = slips.filter(says_something | pl.col("is_named"))
    return stake_frame(slips.with_columns(row="slip"))


def on_their_rounds(
    slips: pl.DataFrame, source_rows: pl.Series, options: ReadOptions
) -> pl.DataFrame:
    """Once the rounds are sorted into shoes, let `row` say where each went."""
    places = source_rows.cast(pl.Int64).alias(SOURCE_ROW).to_frame().with_row_index("row")
    slips = slips.rename({"row": SOURCE_ROW}).join(places, on=SOURCE_ROW)
    if options.order == "newest-first":
        slips = slips.with_columns(slip=pl.col("slip").max() - pl.col("slip"))
    return stake_frame(slips.sort("row", "slip", "bet"))


def _decimal_mark(roles: Roles, stakes: list[Column], notes: list[Note]) -> str | None:
    """None if an amount such as 1.250 could be read either way, and no other shows which."""
    if roles.options.decimal or roles.is_own:
        return DECIMAL_MARKS[roles.options.decimal or "point"]
    columns = stakes + [roles[role] for role in ("payout", "balance") if role in roles]
    shown, open_ones = decimal_marks(text for column in columns for text in column.distinct)
    if len(shown) == 1 or not open_ones:
        return min(shown, default=".")
    if not shown and not any("." in text for text in open_ones):
        return "."  # nobody writes three decimals after a comma
    staked = [text for column in stakes for text in column.distinct if read_amount(text)]
    if not shown and len({"." in text for text in staked}) == 2:
        return ","  # as in 500 and 1.000
    remedies = tuple(f"--decimal {name}" for name in DECIMAL_MARKS)
    cause = f"the mark in {quoted(open_ones[0])} may stand before decimals or thousands"
    notes.append(StakesNotRead(cause, remedies))
    return None


def _amounts(column: Column, mark: str) -> NDArray[np.int64]:
    def read(text: str) -> int:
        if (amount := read_amount(text, mark)) is not None:
            return amount
        return NOT_RECORDED if is_no_bet(text) and not text.startswith("#") else _UNREADABLE

    return column.read(read, np.int64)


def _bets_named(roles: Roles) -> pl.Expr:
    def read(text: str) -> str | None:
        name = split_stake(text)[0]
        known = (read_bet(each, roles.options.bets, roles.options.codes) for each in (text, name))
        return next(filter(None, known), None if is_no_bet(text) else UNKNOWN_BET)

    return pl.lit(roles["bet"].mapped(read).cast(pl.String))


def _stakes(bet: pl.Expr, column: Column, mark: str, names: Column | None) -> pl.DataFrame:
    """Zero or empty is no bet. What cannot be read is kept as text, to be pointed out."""
    amount = pl.col("amount")
    is_sound = amount.is_between(1, MAX_STAKE * 100) & (pl.col("bet") != UNKNOWN_BET)
    text = pl.col("text").cast(pl.String)
    if names is not None:
        name = pl.col("name").cast(pl.String)
        text = pl.when(pl.col("bet") == UNKNOWN_BET).then(name + ": " + text).otherwise(text)
    cells = {
        "amount": _amounts(column, mark),
        "text": column.series,
        "name": names and names.series,
    }
    return (
        pl.DataFrame(cells)
        .with_columns(bet=bet, slip=pl.int_range(pl.len()))
        .filter(pl.col("bet").is_not_null(), ~amount.is_in([0, NOT_RECORDED]))
        .select(
            "slip",
            "bet",
            amount=pl.when(is_sound).then(amount),
            unreadable=pl.when(~is_sound).then(text.str.strip_prefix("'").str.head(_LONGEST_NAME)),
        )
    )


def _money(
    roles: Roles, role: str, mark: str, is_round: NDArray[np.bool_], notes: list[Note]
) -> pl.Series | None:
    if role not in roles:
        return None
    amounts = _amounts(roles[role], mark)
    notes += left_out(
        f"unreadable {role}", roles.grid.cells["line"].filter((amounts == _UNREADABLE) & is_round)
    )
    return pl.Series(amounts).replace([NOT_RECORDED, _UNREADABLE], None)


def _bettors(roles: Roles) -> pl.Series:
    if "bettor" not in roles:
        return pl.repeat("", len(roles.grid.cells), eager=True)

    def read(text: str) -> str | None:
        name = printable(" ".join((read_id(text) or "").split()))[:_LONGEST_NAME]
        is_name = roles.is_own or (name.isalpha() and len(name) == 1) or not is_nothing(name)
        return name if is_name else None

    names = roles["bettor"].mapped(read).cast(pl.String).alias("name")
    # "ann" is the Ann of an earlier row.
    first_spelling = pl.col("name").first().over(pl.col("name").str.to_lowercase())
    return names if roles.is_own else names.to_frame().select(first_spelling).to_series()

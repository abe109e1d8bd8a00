"""How a log says that each bet ended, and what that tells of the round."""

from typing import NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from advisor.game.rules import WINNERS
from advisor.records.containers.column import MISSING
from advisor.records.layouts.round_rows.roles import Roles
from advisor.records.notes import Step
from advisor.records.schema import SIDES
from advisor.records.stakes import StatedResult
from advisor.records.words.amounts import read_amount
from advisor.records.words.spellings import code_key, read_flag
from advisor.records.words.stake_words import (
    STAKE_ON,
    is_no_bet,
    read_bet,
    read_result,
    split_stake,
)
from advisor.results import Note

_BANKER, _PLAYER, _TIE = map(WINNERS.index, ("banker", "player", "tie"))
# By the side that was bet, and then by a StatedResult, of which NOT_STATED is the last.
_WINNER_AFTER = np.full((len(WINNERS) + 1, len(StatedResult)), MISSING, np.int8)
_WINNER_AFTER[_BANKER, :3] = _PLAYER, _TIE, _BANKER
_WINNER_AFTER[_PLAYER, :3] = _BANKER, _TIE, _PLAYER
_WINNER_AFTER[_TIE, StatedResult.WON] = _TIE


class WinnersByBets(NamedTuple):
    winners: NDArray[np.int8]
    notes: list[Note]


def stated_results(roles: Roles, winners: NDArray[np.int8] | None = None) -> NDArray[np.int8]:
    """A StatedResult for each row. With the `winners`, "not won" on a tie is left open."""
    if "bet_result" not in roles:
        return np.full(len(roles.grid.cells), StatedResult.NOT_STATED, np.int8)
    column = roles["bet_result"]
    if "-1" in map(code_key, column.sample):
        return column.read(_by_sign, np.int8)
    if column.share(lambda text: read_flag(text) is not None) < 0.9:
        return column.read(read_result, np.int8)
    results = {True: StatedResult.WON, False: StatedResult.LOST, None: StatedResult.NOT_STATED}
    stated = column.read(lambda text: results[read_flag(text)], np.int8)
    if winners is not None:
        stated[(winners == _TIE) & (stated == StatedResult.LOST)] = StatedResult.NOT_STATED
    return stated


def winners_by_bets(roles: Roles) -> WinnersByBets | None:
    """None unless the log gives the side that was bet, and WIN or LOSE or a profit."""
    results = stated_results(roles)
    if "bet_result" not in roles and "payout" in roles:
        results = roles["payout"].read(_by_sign, np.int8)
        if StatedResult.LOST not in results:  # then a loss is 0, which may also be a push
            return None
    winners = _WINNER_AFTER[_sides_bet(roles), results]
    if (winners == MISSING).all():
        return None
    may_hide_ties = StatedResult.PUSHED not in results
    return WinnersByBets(
        winners, [Step.WINNERS_BY_BETS(), *([Step.NO_PUSHES()] if may_hide_ties else [])]
    )


def rows_sat_out(roles: Roles) -> NDArray[np.bool_]:
    """In a log that knows rounds only by its bets, a row with no bet says nothing of its round."""
    if "bet" not in roles or any(
        role in roles for role in ("winner", "player", "p1", "player_total")
    ):
        return np.zeros(len(roles.grid.cells), bool)
    no_bet = roles["bet"].read(is_no_bet, bool)
    if "stake" in roles:
        no_bet |= roles["stake"].read(lambda text: read_amount(text) == 0, bool)
    return np.asarray(no_bet & (stated_results(roles) == StatedResult.NOT_STATED))


def _by_sign(text: str) -> StatedResult:
    amount = read_amount(text)
    return StatedResult.NOT_STATED if amount is None else StatedResult(np.sign(amount) + 1)


def _sides_bet(roles: Roles) -> NDArray[np.int8]:
    """An index into WINNERS for each row that has one bet, and that on a winner; else MISSING."""

    def side(text: str) -> int:
        bet = read_bet(split_stake(text)[0], roles.options.bets, roles.options.codes)
        return WINNERS.index(bet) if bet in WINNERS else MISSING

    def is_staked(role: str) -> NDArray[np.bool_]:
        return roles[role].read(lambda text: bool(read_amount(text)), bool)

    if "bet" in roles:
        sides = roles["bet"].read(side, np.int8)
        return (
            np.where(is_staked("stake"), sides, MISSING)
            if "stake" in roles and "bet_result" not in roles
            else sides
        )
    sides = np.full(len(roles.grid.cells), MISSING, np.int8)
    bets = np.zeros_like(sides)
    for role in filter(lambda role: role.startswith(STAKE_ON), roles.found):
        sides[staked := is_staked(role)] = side(role.removeprefix(STAKE_ON))
        bets += staked
    return np.where(bets == 1, sides, MISSING)


def with_bet_results(frame: pl.DataFrame, slips: pl.DataFrame) -> pl.DataFrame:
    """Where a pair bet won or lost, the hand had a pair or had none."""
    alone = slips.filter(
        pl.col("bet").is_in([f"{side}_pair" for side in SIDES]),
        pl.col("stated_result").is_in([StatedResult.WON, StatedResult.LOST]),
        ~pl.col("slip").is_duplicated(),
    )
    for (name,), stakes in alone.group_by("bet") if "p1" not in frame.columns else ():
        if name not in frame.columns:
            flags = pl.repeat(None, len(frame), dtype=pl.Boolean, eager=True)
            won = stakes["stated_result"] == StatedResult.WON
            frame = frame.with_columns(flags.scatter(stakes["slip"], won).alias(name))
    return frame

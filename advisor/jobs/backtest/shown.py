"""One shoe of a backtest, round by round. Money is as the user counts it."""

from collections.abc import Mapping
from dataclasses import dataclass

from advisor.results import Result


@dataclass(frozen=True, kw_only=True)
class ShownRound(Result):
    round: int
    winner: str
    player_total: int | None  # None where the record gives winners only
    banker_total: int | None
    pick: Mapping[str, float]  # by bet: how many times the step's stake is wanted on it
    rule: str | None  # the rule of a system that made the pick
    step: str | None  # the step that the stake stood at, where it goes by steps
    # "real", "paper" or "no_pick"; or why the round was sat out: "stop_win", "stop_loss",
    # "last_step" or "trip_over".
    mode: str
    stakes: Mapping[str, float]  # by bet, as really placed
    adjusted: tuple[str, ...]  # why they are not as wanted, as in `adjusted_stakes`
    result: str | None  # "won", "lost" or "pushed", on paper or for real; None with no bet
    profit: float
    shoe_profit: float  # so far
    balance: float  # the bankroll after the round


@dataclass(frozen=True, kw_only=True)
class ShownPlay(Result):
    name: str  # the strategy's
    opening_balance: float
    rounds: tuple[ShownRound, ...]


@dataclass(frozen=True, kw_only=True)
class ShownShoe(Result):
    shoe: str
    strategies: tuple[ShownPlay, ...]

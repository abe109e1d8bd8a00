"""The prices of one round, and the stakes advised on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from advisor.results import Result


@dataclass(frozen=True, kw_only=True)
class BetPrice(Result):
    """Per unit staked, with pushes counted as staked."""

    ev: float  # expected profit; the house edge is its negative
    ev_exact: str  # the same as a fraction, such as "-49466/4826809"
    win_probability: float
    variance: float


@dataclass(frozen=True, kw_only=True)
class StakeAdvice(Result):
    stakes: Mapping[str, float]  # money, by bet
    expected_profit: float
    reason: str | None  # why there is no bet, if there is none


@dataclass(frozen=True, kw_only=True)
class RoundPrices(Result):
    unseen: int | None  # cards not seen; None for an infinite shoe
    probabilities: Mapping[str, float]  # that `banker` wins, that `player` does, and of a `tie`
    bets: Mapping[str, BetPrice]
    alerts: Sequence[str]  # open bets whose ev is above the alert level, best first

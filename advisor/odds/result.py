"""The prices of one round, and the stakes advised on them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from advisor.results import IN_JSON_IF_SET, NOT_IN_JSON, Note, Result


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
    reason: Note | None  # why there is no bet, if there is none


@dataclass(frozen=True, kw_only=True)
class RoundPrices(Result):
    unseen: int | None  # cards not seen; None for an infinite shoe
    probabilities: Mapping[str, float]  # that `banker` wins, that `player` does, and of a `tie`
    bets: Mapping[str, BetPrice]
    alerts: Sequence[str]  # open bets whose ev is above the alert level, best first


@dataclass(frozen=True, kw_only=True)
class Odds(RoundPrices):
    """What `baccarat odds` finds."""

    advice: StakeAdvice | None = field(metadata=IN_JSON_IF_SET)  # when a bankroll is given
    table: str = field(metadata=NOT_IN_JSON)  # its name
    decks: int = field(metadata=NOT_IN_JSON)
    bet_names: Mapping[str, str] = field(metadata=NOT_IN_JSON)
    payouts: Mapping[str, str] = field(metadata=NOT_IN_JSON)  # by bet, as in "12/20:1"
    headline: str = field(metadata=NOT_IN_JSON)  # the positive bets, or the cheapest
    advice_text: str | None = field(metadata=NOT_IN_JSON)  # `advice` as a sentence


# Why no stake is advised. Each reads as the end of "no bet; …".


@dataclass(frozen=True)
class NoBetIsPositive(Note):
    but_for_closed_ones: bool = False

    def __str__(self) -> str:
        return f"no {'open ' if self.but_for_closed_ones else ''}bet has a positive expectation"


@dataclass(frozen=True)
class NoMainBetIsOpen(Note):
    bet_name: str

    def __str__(self) -> str:
        return f"{self.bet_name} is positive, but no main bet can go with it"


@dataclass(frozen=True)
class MainBetEatsGain(Note):
    bet_name: str

    def __str__(self) -> str:
        return f"{self.bet_name} is positive, but the compulsory main bet eats the gain"


@dataclass(frozen=True)
class MinimumEatsGain(Note):
    bet_name: str
    minimum: str  # as money is written

    def __str__(self) -> str:
        return f"{self.bet_name} is positive, but the minimum stake of {self.minimum} eats the gain"


@dataclass(frozen=True)
class BettingIsClosed(Note):
    def __str__(self) -> str:
        return "betting is closed"


@dataclass(frozen=True)
class BankrollIsGone(Note):
    def __str__(self) -> str:
        return "the bankroll is gone"

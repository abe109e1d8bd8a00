"""A table: the shoe it deals, the bets it offers and its terms."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, Literal

from advisor.errors import UsageError, did_you_mean
from advisor.game.bets import LOSE, PUSH, Bet
from advisor.game.rules import ROUND_CARDS, cards_burnt
from advisor.text import described, quoted

Rounding = Literal["up", "down", "nearest"]
RebateBasis = Literal["staked", "resolved", "lost"]


@dataclass(frozen=True)
class Commission:
    rate: Fraction
    minimum: int
    round_to: int
    rounding: Rounding


@dataclass(frozen=True)
class Rebate:
    rate: Fraction
    on: RebateBasis

    def rate_for(self, pays: Fraction) -> Fraction:
        """The share of the stake rebated when the deciding line has this payout."""
        earned = {"staked": True, "resolved": pays != PUSH, "lost": pays == LOSE}[self.on]
        return self.rate if earned else Fraction(0)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Made by `load_table`. Money is in hundredths."""

    name: str
    description: str
    decks: int
    burn: Literal["shown"] | int  # a shown card sets the burn, or this many go face down
    cut_card: int
    chips: tuple[int, ...]
    step: int
    minimum: int
    maximum: int
    commission: Commission
    rebate: Rebate
    bets: Mapping[str, Bet]
    # The table as self-contained plain data, which is what a journal records.
    document: Mapping[str, Any] = field(default_factory=dict)

    def bet(self, bet_id: str) -> Bet:
        if not isinstance(bet_id, str):
            raise UsageError(f"Name a bet by its id, as in 'banker', not {described(bet_id)}.")
        if bet_id not in self.bets:
            raise UsageError(
                f"Table {self.name} has no bet {quoted(bet_id)}. "
                f"{did_you_mean(bet_id, self.bets)} `baccarat tables` shows what each table offers."
            )
        return self.bets[bet_id]

    def commission_rate(self, bet: Bet, pays: Fraction) -> Fraction:
        """The share of the winnings taken as commission when the deciding line has this payout."""
        return self.commission.rate if bet.commission and pays > 0 else Fraction(0)

    def returns(self, bet: Bet) -> tuple[Fraction, ...]:
        """Profit per unit staked on each of `bet.payouts`, before any rounding or minimum."""
        return tuple(
            pays * (1 - self.commission_rate(bet, pays)) + self.rebate.rate_for(pays)
            for pays in bet.payouts
        )

    @property
    def main_bets(self) -> list[Bet]:
        return [bet for bet in self.bets.values() if bet.is_main]

    @property
    def deepest_cut(self) -> int:
        """The most cards that can be cut off and still leave a round after the longest burn."""
        burnt = 1 + cards_burnt(0) if self.burn == "shown" else self.burn
        return 52 * self.decks - burnt - ROUND_CARDS

    def __repr__(self) -> str:
        return f"<Table {self.name!r}: {', '.join(self.bets)}>"

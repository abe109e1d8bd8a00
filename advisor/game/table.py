"""Bets and tables as data, and their terms in words."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

from advisor.errors import UsageError, did_you_mean
from advisor.game.cases import Cases, Lines, Need, PayTable
from advisor.game.conditions import Condition
from advisor.game.money import format_amount, format_percent
from advisor.game.rounds import Rounds
from advisor.game.rules import ROUND_CARDS, cards_burnt
from advisor.text import counted, described, quoted

PUSH = Fraction(0)
LOSE = Fraction(-1)

_NEVER_CLOSES = 2**31 - 1


@dataclass(frozen=True)
class PayLine:
    when: Condition
    pays: Fraction  # to 1, or PUSH, or LOSE

    def __str__(self) -> str:
        if self.pays <= 0:
            return f"{self.when}: {'pushes' if self.pays == PUSH else 'loses'}"
        return f"{self.when}: pays {format_payout(self.pays)}"


def format_payout(pays: Fraction) -> str:
    """Format a payout as in `8:1`, `0.54:1` or `1:3`."""
    if 10**6 % pays.denominator:
        return f"{pays.numerator}:{pays.denominator}"
    return f"{float(pays):.10g}:1"


@dataclass(frozen=True)
class Bet:
    """A bet's lines define its price, its settlement and its help text.

    The first line that is met decides the bet. If none is, it loses. Money is in hundredths.
    """

    id: str
    name: str
    lines: tuple[PayLine, ...]
    family: type[Cases]  # prices and settles its lines
    minimum: int
    maximum: int
    is_main: bool = False
    commission: bool = False
    needs_main_bet: bool = False
    max_share_of_main: Fraction | None = None
    closes_after_round: int | None = None

    @property
    def last_round(self) -> int:
        """The last round of a shoe in which the bet can be placed, for `is_open`."""
        return self.closes_after_round or _NEVER_CLOSES

    @cached_property
    def pay_table(self) -> PayTable:
        return tuple(line.when for line in self.lines)

    @cached_property
    def payouts(self) -> tuple[Fraction, ...]:
        """The payout of each line, followed by the loss when no line is met."""
        return (*(line.pays for line in self.lines), LOSE)

    @cached_property
    def needs(self) -> Need:
        """The least detail that a record needs to settle this bet in every round."""
        return self.family.of(self.pay_table).needs

    @property
    def payout_text(self) -> str:
        """The winning payouts, as in `8:1` or `12/20:1`."""
        wins = dict.fromkeys(format_payout(pays) for pays in self.payouts if pays > 0)
        return "/".join(wins).replace(":1/", "/")

    def deciding_lines(self, rounds: Rounds) -> Lines:
        """Each round's index into `payouts`, or UNSETTLED where the record lacks the detail."""
        return self.family.of(self.pay_table).deciding_lines(rounds)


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
    # With "round", every round comes from a full shoe, and a "shoe" is just a run of rounds.
    shuffle: Literal["shoe", "round"]
    both_sides: bool  # whether Banker and Player may be bet together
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
    def reshuffles(self) -> bool:
        return self.shuffle == "round"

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


def limits_text(limited: Bet | Table) -> str:
    return f"{format_amount(limited.minimum)} to {format_amount(limited.maximum)}"


def table_terms(table: Table) -> list[str]:
    burn = "a shown card sets the burn" if table.burn == "shown" else f"{table.burn} cards burnt"
    dealing = f"{burn}, cut card {table.cut_card} from the end"
    if table.reshuffles:
        dealing = "reshuffled before every round"
    terms = [f"{counted(table.decks, 'deck')}, {dealing}.", f"Table limits {limits_text(table)}."]
    if not table.both_sides:
        terms.append("Banker and Player cannot be bet together.")
    if table.step > 1:
        terms.append(f"Stakes in steps of {format_amount(table.step)}.")
    if table.rebate.rate:
        terms.append(f"Rebate of {format_percent(table.rebate.rate)} on money {table.rebate.on}.")
    return terms


def bet_conditions(table: Table, bet: Bet) -> list[str]:
    """The bet's terms other than its pay lines, as phrases."""
    conditions = []
    fee = table.commission
    if bet.commission and fee.rate:
        text = f"less {format_percent(fee.rate)} commission"
        if fee.minimum:
            text += f", at least {format_amount(fee.minimum)}"
        if fee.round_to > 1:
            way = "to the nearest" if fee.rounding == "nearest" else f"{fee.rounding} to"
            text += f", rounded {way} {format_amount(fee.round_to)}"
        conditions.append(text)
    if bet.max_share_of_main:
        conditions.append(f"at most {format_percent(bet.max_share_of_main)} of the main bet")
    elif bet.needs_main_bet:
        conditions.append("needs a main bet")
    if bet.closes_after_round:
        conditions.append(f"closes after round {bet.closes_after_round}")
    return conditions

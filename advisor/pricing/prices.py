"""Exact prices of a table's bets: for one shoe, during a round, and for many shoe states."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cache, cached_property, lru_cache, partial
from itertools import accumulate
from math import lcm
from operator import mul
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.errors import UsageError
from advisor.game.cases import Averager, Cases
from advisor.game.conditions import Condition
from advisor.game.money import exact_number
from advisor.game.rounds import States
from advisor.game.rules import ROUND_CARDS, WINNERS, Round
from advisor.game.shoe import Shoe
from advisor.game.table import PUSH, Bet, PayLine, Table
from advisor.pricing.families import FAMILIES, AnyCardCases, OutcomeCases
from advisor.pricing.next_cards import NextCards

# --- Bets whose cases are counted together

# Limits the memory used for the chances of many states, however many cases there are.
_CHANCES_AT_ONCE = 4_000_000


class BetGroup:
    """The bets at `columns` of `bets`, and the cases that they distinguish."""

    def __init__(
        self,
        table: Table,
        bets: Sequence[Bet],
        columns: Sequence[int],
        family: type[Cases],
        job_rounds: int = 0,
    ) -> None:
        self.columns, self.bets = list(columns), [bets[column] for column in columns]
        self._table, self._family, self._job_rounds = table, family, job_rounds
        self._shortcuts: dict[int, Averager | None] = {}

    @cached_property
    def cases(self) -> Cases:
        return self._family.of(*(bet.pay_table for bet in self.bets))

    @cached_property
    def returns(self) -> Floats:
        """Profit per unit, by case and bet."""
        returns = np.empty(self.cases.lines.shape)
        for place, bet in enumerate(self.bets):
            by_line = np.array(self._table.returns(bet), np.float64)
            returns[:, place] = by_line[self.cases.lines[:, place]]
        return returns

    def ways(self, shoe: Shoe, next_cards: NextCards | None) -> tuple[NDArray[Any], int]:
        """The exact ways to deal each case, and their total."""
        if next_cards is None:
            return self.cases.counter.ways(shoe)
        assert isinstance(self.cases, AnyCardCases)
        return self.cases.ways_given(shoe, next_cards)

    def pieces(self, states: int) -> list[slice]:
        """Slices of this many states, each small enough for its chances to fit in memory."""
        size = max(_CHANCES_AT_ONCE // len(self.cases.lines), 1)
        return [slice(start, start + size) for start in range(0, states, size)]

    def chances(self, states: States) -> Floats:
        """The chance of each case, one row per state."""
        return self.cases.counter.chances(states, self._job_rounds)

    def shortcut(self, power: int = 1) -> Averager | None:
        """A function that computes `mean` without the chances, or None if that is no cheaper."""
        if power not in self._shortcuts:
            job_rounds = self._job_rounds if power == 1 else 0  # squares are too large to be exact
            self._shortcuts[power] = self.cases.counter.shortcut(self.returns**power, job_rounds)
        return self._shortcuts[power]

    def mean(self, states: States, power: int = 1) -> Floats:
        """The mean of this power of the profit per unit, by state and bet."""
        if shortcut := self.shortcut(power):
            return shortcut(states)
        values, means = self.returns**power, np.empty((len(states), len(self.bets)))
        for rows in self.pieces(len(states)):
            np.matmul(self.chances(states[rows]), values, out=means[rows])
        return means


def _by_family(bets: Sequence[Bet]) -> dict[type[Cases], list[int]]:
    found = {
        family: [at for at, bet in enumerate(bets) if bet.family is family] for family in FAMILIES
    }
    return {family: own for family, own in found.items() if own}


def cheapest_groups(
    table: Table, bets: Sequence[Bet], *, all_known: bool, job_rounds: int = 0
) -> list[BetGroup]:
    """The groups that give each bet's own chances with least work. See `Cases.cheapest_groups`."""
    return [
        BetGroup(table, bets, [own[place] for place in places], family, job_rounds)
        for family, own in _by_family(bets).items()
        for places in family.cheapest_groups(
            [bets[column].pay_table for column in own], all_known=all_known
        )
    ]


def joint_groups(table: Table, bets: Sequence[Bet], *, job_rounds: int = 0) -> list[BetGroup]:
    """The bets in as few groups as can be counted exactly.

    A family's bets join the group of a later family if it can count them all. Bets in different
    groups are treated as independent.
    """
    groups = _by_family(bets)
    for family in list(groups):
        conditions = [when for column in groups[family] for when in bets[column].pay_table]
        later = (other for other in FAMILIES[FAMILIES.index(family) + 1 :] if other in groups)
        if wider := next((other for other in later if all(map(other.takes, conditions))), None):
            groups[wider] = sorted(groups[wider] + groups.pop(family))
    return [BetGroup(table, bets, own, family, job_rounds) for family, own in groups.items()]


# --- Exact prices for one shoe state


class _Returns(NamedTuple):
    """A bet's profit per unit on each line, over a common denominator."""

    scaled: tuple[int, ...]
    scale: int
    wins: tuple[bool, ...]

    @classmethod
    def of(cls, table: Table, bet: Bet) -> "_Returns":
        returns = table.returns(bet)
        scale = lcm(*(profit.denominator for profit in returns))
        wins = tuple(pays > 0 for pays in bet.payouts)
        return cls(tuple(int(profit * scale) for profit in returns), scale, wins)


class Price:
    """One bet's price per unit staked, pushes counted as staked. Floats round the exact value."""

    __slots__ = ("_out_of", "_returns", "_total", "_ways")

    def __init__(self, ways: Sequence[int], out_of: int, returns: _Returns) -> None:
        self._ways, self._out_of, self._returns = ways, out_of, returns
        self._total: int = sum(map(mul, ways, returns.scaled))

    @property
    def ev(self) -> float:
        """Expected profit. The house edge is its negative."""
        return self._total / (self._out_of * self._returns.scale)

    @property
    def ev_exact(self) -> Fraction:
        return Fraction(self._total, self._out_of * self._returns.scale)

    @property
    def win_probability(self) -> float:
        winning: int = sum(map(mul, self._ways, self._returns.wins))
        return winning / self._out_of

    @property
    def variance(self) -> float:
        squares = sum(
            ways * x * x for ways, x in zip(self._ways, self._returns.scaled, strict=True)
        )
        denominator = (self._out_of * self._returns.scale) ** 2
        return (squares * self._out_of - self._total**2) / denominator

    def __repr__(self) -> str:
        return f"<Price ev={self.ev:+.6f}>"


@dataclass(frozen=True)
class Prices:
    """The next round's chances (`banker`, `player`, `tie`) and every bet's price."""

    unseen: int
    probabilities: Mapping[str, Fraction]
    bets: Mapping[str, Price]
    left_out: Mapping[str, str] = field(default_factory=dict)  # why a bet has no price

    def alerts(self, min_ev: float | str | Fraction = 0) -> list[str]:
        """The bets whose ev is above `min_ev`, best first. Decided exactly."""
        least = exact_number(min_ev)
        evs = {bet: bet_price.ev_exact for bet, bet_price in self.bets.items()}
        return sorted((bet for bet, ev in evs.items() if ev > least), key=lambda bet: -evs[bet])


class _LineCounter:
    """Exact ways for each pay line of a group's bets."""

    def __init__(self, group: BetGroup) -> None:
        self._group = group
        starts = [0, *accumulate(len(bet.payouts) for bet in group.bets)]
        # Each bet's id, with the slice of its lines among all the group's lines.
        self.bets = [(bet.id, slice(*starts[at : at + 2])) for at, bet in enumerate(group.bets)]
        line = (group.cases.lines + np.array(starts[:-1], np.int16)).ravel()
        order = np.argsort(line, kind="stable")
        self._case_by_line, self._size = order // len(group.bets), starts[-1]
        self._firsts = np.flatnonzero(np.diff(line[order], prepend=-1))
        self._reached = line[order[self._firsts]].astype(np.intp)

    def ways(self, shoe: Shoe, next_cards: NextCards | None = None) -> tuple[list[int], int]:
        by_case, out_of = self._group.ways(shoe, next_cards)
        by_line = np.zeros(self._size, by_case.dtype)
        by_line[self._reached] = np.add.reduceat(by_case.take(self._case_by_line), self._firsts)
        return by_line.tolist(), out_of


class _TablePricer:
    def __init__(self, table: Table) -> None:
        self._table, self._bets = table, [_WHO_WINS, *table.bets.values()]
        self._returns = {bet.id: _Returns.of(table, bet) for bet in table.bets.values()}
        self._counters = cache(self._new_counters)

    def price(self, shoe: Shoe, next_cards: NextCards | None) -> Prices:
        chances: dict[str, Fraction] = {}
        found: dict[str, Price] = {}
        all_known = sum(shoe.cards) == shoe.unseen
        for counter in self._counters(all_known=all_known, knows_next=next_cards is not None):
            ways, out_of = counter.ways(shoe, next_cards)
            for bet_id, lines in counter.bets:
                if bet_id == _WHO_WINS.id:
                    by_winner = zip(WINNERS, ways[lines], strict=False)
                    chances = {winner: Fraction(count, out_of) for winner, count in by_winner}
                else:
                    found[bet_id] = Price(ways[lines], out_of, self._returns[bet_id])
        bets = {bet: found[bet] for bet in self._returns if bet in found}
        left_out = {bet: _NEEDS_SUITS for bet in self._returns if bet not in found}
        return Prices(shoe.unseen, chances, bets, left_out)

    def _new_counters(self, *, all_known: bool, knows_next: bool) -> list[_LineCounter]:
        if knows_next:  # only the count of whole deals can use them
            bets = [bet for bet in self._bets if all(map(AnyCardCases.takes, bet.pay_table))]
            return [_LineCounter(BetGroup(self._table, bets, range(len(bets)), AnyCardCases))]
        groups = cheapest_groups(self._table, self._bets, all_known=all_known)
        return [_LineCounter(group) for group in groups]


_NEEDS_SUITS = "suits matter, and rounds with known cards are counted by rank only"

# The winners' chances are counted as the lines of one more bet, which no table offers.
_WHO_WINS = Bet(
    id="",
    name="",
    lines=tuple(PayLine(Condition(outcome=(("winner", (side,)),)), PUSH) for side in WINNERS),
    family=OutcomeCases,
    minimum=0,
    maximum=0,
)


@lru_cache(maxsize=256)
def _one_bet(table: Table, bet: Bet) -> tuple[_LineCounter, _Returns]:
    return _LineCounter(BetGroup(table, [bet], [0], bet.family)), _Returns.of(table, bet)


def price_of_bet(shoe: Shoe, table: Table, bet: Bet) -> Price:
    """The exact price of one bet, without the work of pricing the others."""
    counter, returns = _one_bet(table, bet)
    return Price(*counter.ways(shoe_dealt_from(shoe, table)), returns)


_pricer = lru_cache(maxsize=256)(_TablePricer)


def shoe_dealt_from(shoe: Shoe, table: Table) -> Shoe:
    """The next round's shoe: this one, or a full one if the table reshuffles every round."""
    return Shoe(shoe.decks) if table.reshuffles and not shoe.is_infinite else shoe


def exact_prices(shoe: Shoe, table: Table, next_cards: NextCards | None = None) -> Prices:
    """The exact price of every bet on the table for the next round from this shoe."""
    shoe = shoe_dealt_from(shoe, table)
    if shoe.unseen < ROUND_CARDS:
        raise UsageError(
            f"Only {shoe.unseen} cards are unseen, and a round needs {ROUND_CARDS}. "
            "Leave more cards in the shoe."
        )
    return _pricer(table).price(shoe, next_cards)


def full_shoe_ev(table: Table, bet: Bet) -> float:
    return price_of_bet(Shoe(table.decks), table, bet).ev


def round_chances(shoe: Shoe, hands: Round) -> dict[str, Fraction] | None:
    """The exact chance of each winner in a round that is being dealt: its cards are known cards.

    `shoe` is without the cards in `hands`. None when it may hold too few to finish the round.
    """
    dealt = np.bincount([card.value for card in hands.dealt], minlength=10)
    before = Shoe._counted(shoe.decks, (dealt + shoe.values).tolist())  # winners need only values
    if before.unseen < ROUND_CARDS:
        return None
    cases = AnyCardCases.of(_WHO_WINS.pay_table)
    ways, out_of = cases.ways_given(before, NextCards(hands.dealt))
    by_line = dict(zip(cases.lines[:, 0].tolist(), ways.tolist(), strict=True))
    return {winner: Fraction(by_line[line], out_of) for line, winner in enumerate(WINNERS)}


# --- Prices for many shoe states at once
#
# The arithmetic is in floats. Wherever an ev comes close to zero or to a threshold, it is
# recomputed exactly, because small shoes do land exactly there.

# The chances of each group's cases, keyed by the columns of the group's bets.
ChancesByGroup = Mapping[tuple[int, ...], Floats]

# Float error is about 1e-16 times a bet's largest payout. This leaves a wide margin.
_TOO_CLOSE = 1e-13


class BatchPricer:
    """Prices some of a table's bets, exactly at zero and at each of `thresholds`.

    `job_rounds` is how many rounds the whole job has. A long job may use compiled loops.
    """

    def __init__(
        self,
        table: Table,
        bets: Sequence[Bet],
        thresholds: Iterable[float] = (),
        *,
        job_rounds: int = 0,
    ) -> None:
        self.table, self.bets, self.job_rounds = table, bets, job_rounds
        self.needs_suits = any(bet.needs == "suits" for bet in bets)
        self._thresholds = {0.0, *thresholds}
        self._error = _TOO_CLOSE * (1 + float(max(max(bet.payouts) for bet in bets)))
        self._groups: dict[bool, list[BetGroup]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle only the constructor's arguments, never the large tables."""
        made = partial(BatchPricer, job_rounds=self.job_rounds)
        return made, (self.table, self.bets, self._thresholds)

    def ev(self, states: States, known: ChancesByGroup | None = None) -> Floats:
        """The ev by state and bet. `known` holds any chances that the caller already has."""
        return self._made_exact(self._mean(states, 1, known or {}), states)

    def square(self, states: States) -> Floats:
        """The mean square of the profit per unit, by state and bet."""
        return self._mean(states, 2, {})

    def groups(self, states: States) -> list[BetGroup]:
        """The groups that price the bets most cheaply in these states."""
        all_known = self.needs_suits and bool(states.suits_known.all())
        if all_known not in self._groups:
            self._groups[all_known] = cheapest_groups(
                self.table, self.bets, all_known=all_known, job_rounds=self.job_rounds
            )
        return self._groups[all_known]

    def joint_groups_with_parts(self, states: States) -> list[tuple[BetGroup, list[BetGroup]]]:
        """Each group with exact joint chances, with the members of `groups` that it contains."""
        parts = self.groups(states)
        return [
            (joint, [part for part in parts if part.columns[0] in joint.columns])
            for joint in self._joint_groups
        ]

    @cached_property
    def _joint_groups(self) -> list[BetGroup]:
        return joint_groups(self.table, self.bets, job_rounds=self.job_rounds)

    def _mean(self, states: States, power: int, known: ChancesByGroup) -> Floats:
        means = np.empty((len(states), len(self.bets)))
        for group in self.groups(states):
            if (chances := known.get(tuple(group.columns))) is not None:
                means[:, group.columns] = chances @ group.returns**power
            else:
                means[:, group.columns] = group.mean(states, power)
        return means

    def _made_exact(self, ev: Floats, states: States) -> Floats:
        """Recompute exactly any ev that is too close to a threshold for floats to decide."""
        for threshold in self._thresholds:
            close = (ev > threshold - self._error) & (ev < threshold + self._error)
            for place in np.flatnonzero(close).tolist():
                row, column = divmod(place, len(self.bets))
                ev[row, column] = price_of_bet(states.shoe(row), self.table, self.bets[column]).ev
        return ev

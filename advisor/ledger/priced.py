"""Rounds with their prices: worked out once, and shared by every strategy of a run."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.game.bets import Bet
from advisor.game.limits import limit_records
from advisor.game.rounds import Rounds
from advisor.game.rules import WINNERS
from advisor.game.settlement import Integers, line_records, settle
from advisor.game.states import States
from advisor.game.table import Table
from advisor.odds.batch import BatchPricer
from strategies.picks import NOBODY, Past


@dataclass(frozen=True, eq=False)
class PricedRounds:
    """A row a round, whole shoes only. Columns of `ev` and `decided` follow `RoundPricer.bets`."""

    bets: tuple[str, ...]
    shoe: NDArray[np.int64]
    number: NDArray[np.int64]
    winner: NDArray[np.int8]
    states: States
    chances: NDArray[np.float64]  # the cases of each family, side by side
    ev: NDArray[np.float64]
    offered: NDArray[np.bool_]
    decided: NDArray[np.int8]  # the line that settled each bet

    def __len__(self) -> int:
        return len(self.shoe)

    @cached_property
    def shoe_starts(self) -> NDArray[np.intp]:
        return np.flatnonzero(np.diff(self.shoe, prepend=-1))

    @cached_property
    def past(self) -> Past:
        decisive = self.winner != WINNERS.index("tie")
        earlier = np.cumsum(decisive) - decisive
        sides = np.append(np.full(2, NOBODY, np.int8), self.winner[decisive])
        shoes = np.append([-1, -1], self.shoe[decisive])
        last, before_last = (
            np.where(shoes[earlier + back] == self.shoe, sides[earlier + back], np.int8(NOBODY))
            for back in (1, 0)
        )
        unseen = self.states.values
        return Past(self.bets, self.states.decks, self.ev, self.offered, unseen, last, before_last)


class RoundPricer:
    """The bets that some strategies may make at a table, ready to price and to settle."""

    def __init__(
        self,
        table: Table,
        bets: Collection[str],
        *,
        thresholds: Iterable[float] = (),
        left_out: Iterable[str] = (),
        compiled: bool = False,
    ) -> None:
        """Prices are exact at zero and at each threshold. Bets `left_out` are never offered."""
        self.table, self.left_out, self.compiled = table, frozenset(left_out), compiled
        self.bets: list[Bet] = [bet for bet in table.bets.values() if bet.id in bets]
        self.ids = tuple(bet.id for bet in self.bets)
        self.pricer = BatchPricer(table, self.bets, thresholds, compiled=compiled)
        self.limits, self.lines = limit_records(table, self.bets), line_records(table, self.bets)
        families = self.pricer.families
        self.family_starts = np.cumsum([0, *(len(family.returns) for family in families)])
        self.family_of = np.zeros(len(self.bets), np.int64)
        self.case_lines = np.zeros((len(self.bets), self.family_starts[-1]), np.int64)
        for index, family in enumerate(families):
            self.family_of[family.columns] = index
            cases = slice(*self.family_starts[index : index + 2])
            self.case_lines[family.columns, cases] = family.cases.lines.T

    def price(self, rounds: Rounds) -> PricedRounds:
        states = States.before(rounds, self.table.decks, suits=self.pricer.needs_suits)
        chances, ev = self.pricer.joint(states)
        offered = np.ones(ev.shape, dtype=bool)
        for column, bet in enumerate(self.bets):
            if bet.id in self.left_out:
                offered[:, column] = False
            elif bet.on_opening:
                # Once a shoe has been entered without ranks or suits, the next round will be too.
                known = states.cards if bet.needs == "suits" else states.ranks
                offered[:, column] = np.einsum("sk->s", np.asarray(known)) == states.unseen
        decided = np.stack([bet.deciding_lines(rounds) for bet in self.bets], axis=1)
        together = np.ascontiguousarray(np.hstack(chances))
        return PricedRounds(
            self.ids,
            rounds.shoe,
            rounds.number,
            rounds.winner,
            states,
            together,
            ev,
            offered,
            decided,
        )

    def without_prices(self, rounds: Rounds) -> PricedRounds:
        """Rounds that can be played and settled, for strategies that never look at the cards."""
        decided = np.stack([bet.deciding_lines(rounds) for bet in self.bets], axis=1)
        return PricedRounds(
            self.ids,
            rounds.shoe,
            rounds.number,
            rounds.winner,
            States.of_ranks(self.table.decks, np.zeros((0, 13), np.int16)),
            np.zeros((0, 0)),
            np.zeros((0, len(self.bets))),
            np.ones(decided.shape, dtype=bool),
            decided,
        )

    def full_shoe_profits(
        self, stakes: Integers
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Each profit that these stakes, by bet, can make from a full shoe, and its chance."""
        profits, chances = np.zeros(1), np.ones(1)
        for family, by_case in zip(self.pricer.families, self._full_shoe_chances, strict=True):
            made = np.zeros(len(by_case))
            for column, lines in zip(family.columns, family.cases.lines.T, strict=True):
                by_line = [settle(int(stakes[column]), line)[0] for line in self.lines[column]]
                made += np.array(by_line, np.float64)[lines]
            profits, place = np.unique(np.add.outer(profits, made), return_inverse=True)
            joint: Any = np.bincount(place.ravel(), np.outer(chances, by_case).ravel())
            chances = joint
        return profits[chances > 0], chances[chances > 0]

    @cached_property
    def _full_shoe_chances(self) -> list[NDArray[np.float64]]:
        decks = self.table.decks
        full = States.of_ranks(decks, np.full((1, 13), 4 * decks, np.int16))
        return [chances[0] for chances in self.pricer.joint(full)[0]]

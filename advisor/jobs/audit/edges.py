"""The exact edge of some bets before each round, and what a scoreboard had shown by then."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers
from advisor.execution.sources import SHOES_A_BATCH
from advisor.game.bets import Bet
from advisor.game.cards import RANK_OF_CODE, SOME_TEN
from advisor.game.rounds import Rounds
from advisor.game.rules import WINNERS
from advisor.game.states import States
from advisor.game.table import Table
from advisor.odds.batch import BatchPricer


@dataclass(frozen=True, eq=False)
class Edges:
    rounds: Rounds
    ev: dict[str, NDArray[np.float32]]  # by bet id, then by round
    unseen: NDArray[np.int16]  # cards, by round

    @classmethod
    def of(cls, rounds: Rounds, table: Table, bets: Sequence[Bet]) -> Self:
        pricer = BatchPricer(table, bets, job_rounds=len(rounds))
        ev = np.empty((len(bets), len(rounds)), np.float32)
        unseen, done = np.empty(len(rounds), np.int16), 0
        for first in range(0, rounds.shoe_count, SHOES_A_BATCH):
            batch = rounds.shoes(first, first + SHOES_A_BATCH)
            states = States.before(batch, table.decks, suits=pricer.needs_suits)
            rows = slice(done, done := done + len(batch))
            ev[:, rows], unseen[rows] = pricer.ev(states).T, states.unseen
        return cls(
            rounds, {bet.id: by_round for bet, by_round in zip(bets, ev, strict=True)}, unseen
        )

    @cached_property
    def starts(self) -> Integers:
        """The first row of each shoe, followed by the number of rows."""
        return np.append(self.rounds.starts, len(self.rounds))

    @cached_property
    def rounds_seen(self) -> NDArray[np.int16]:
        """How many of its shoe's earlier rounds showed their cards."""
        return self._so_far(self.rounds.has_cards)

    def scoreboard(self, bet: Bet) -> NDArray[np.float32]:
        """What a player can see without counting, with one row per round.

        The columns are 1, the cards left, and the shoe's Banker wins, ties, pairs and wins of this
        bet so far. Rounds without cards are left out of them, as they are of the edge.
        """
        wins = np.array([pays > 0 for pays in bet.payouts])[bet.deciding_lines(self.rounds)]
        own = self._so_far(wins & self.rounds.has_cards)
        return np.column_stack([*self._common_columns, own]).astype(np.float32)

    @cached_property
    def _common_columns(self) -> list[NDArray[np.int16]]:
        rounds = self.rounds
        winner = np.where(rounds.has_cards, rounds.winner, -1)
        first, second = RANK_OF_CODE[rounds.cards[:, [0, 3]]], RANK_OF_CODE[rounds.cards[:, [1, 4]]]
        is_pair = (first == second) & (first != SOME_TEN)
        return [
            np.ones(len(rounds), np.int16),
            self.unseen,
            self._so_far(winner == WINNERS.index("banker")),
            self._so_far(winner == WINNERS.index("tie")),
            self._so_far(is_pair.sum(axis=1)),
        ]

    def _so_far(self, by_round: NDArray[Any]) -> NDArray[np.int16]:
        """The sum over the earlier rounds of the same shoe."""
        before = np.cumsum(by_round) - by_round
        return np.asarray(before - before[self.starts[self.rounds.shoe]], np.int16)

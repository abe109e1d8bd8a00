"""Prices for many shoe states at once.

The arithmetic is in floats. Wherever an ev comes close to zero or to a threshold, it is recomputed
exactly, because small shoes do land exactly there.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from advisor.arrays import Floats
from advisor.errors import UsageError
from advisor.game.bets import Bet
from advisor.game.rules import ROUND_CARDS
from advisor.game.shoe import Shoe
from advisor.game.states import States
from advisor.game.table import Table
from advisor.odds.groups import BetGroup, cheapest_groups, joint_groups
from advisor.odds.prices import as_table, price_of_bet
from advisor.tables.load import TableSource

# The chances of each group's cases, keyed by the columns of the group's bets.
ChancesByGroup = Mapping[tuple[int, ...], Floats]

# Float error is about 1e-16 times a bet's largest payout. This leaves a wide margin.
_TOO_CLOSE = 1e-13
_STATES_AT_ONCE = 8192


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
        self._own_table = replace(table, bets={bet.id: bet for bet in bets})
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
                exact = price_of_bet(states.shoe(row), self._own_table, self.bets[column].id)
                ev[row, column] = exact.ev
        return ev


def price_batch(
    unseen: ArrayLike | Sequence[Shoe],
    table: TableSource = "standard",
    bets: Iterable[str] | None = None,
) -> dict[str, Floats]:
    """Each bet's ev in each state, right to about 1e-15 of its payout and exact in sign.

    `unseen` is a list of shoes, or an array with a row of counts for each state: 13 ranks from
    ace to king, or 52 cards by rank and then suit (spades, hearts, diamonds, clubs).
    """
    table = as_table(table)
    asked = table.bets if bets is None else bets
    ids = asked if isinstance(asked, Iterable) and not isinstance(asked, str) else [asked]
    chosen = list({bet.id: bet for bet in map(table.bet, ids)}.values())
    states = _states(unseen, table.decks)
    if not chosen:
        return {}
    if len(states) and states.unseen.min() < ROUND_CARDS:
        row = states.unseen.argmin()
        raise UsageError(
            f"State {row} has fewer than six cards, too few for a round. Leave it out."
        )
    pricer = BatchPricer(table, chosen, job_rounds=len(states))
    ev = np.empty((len(states), len(chosen)))
    for start in range(0, len(states), _STATES_AT_ONCE):
        rows = slice(start, start + _STATES_AT_ONCE)
        ev[rows] = pricer.ev(states[rows])
    return {bet.id: ev[:, column] for column, bet in enumerate(chosen)}


def _states(unseen: Any, decks: int) -> States:
    wrong_shape = UsageError("Give a list of shoes, or rows of 13 or 52 whole numbers.")
    try:
        counts = np.asarray(unseen)
    except ValueError:  # rows of different lengths
        raise wrong_shape from None
    if counts.ndim == 0:
        raise wrong_shape
    if len(counts) == 0:
        return States.of_ranks(decks, np.zeros((0, 13), np.int16))
    if all(isinstance(shoe, Shoe) for shoe in counts):
        if any(shoe.is_infinite for shoe in counts):
            raise UsageError("An infinite shoe has one state only. Price it with `price`.")
        levels = zip(*((shoe.values, shoe.ranks, shoe.cards) for shoe in counts), strict=True)
        return States(decks, *(np.array(level, np.int16) for level in levels))
    if counts.ndim != 2 or counts.shape[1] not in (13, 52) or counts.dtype.kind not in "iu":
        raise wrong_shape
    most = decks * 52 // counts.shape[1]
    if counts.min() < 0 or counts.max() > most:
        raise UsageError(f"With {decks} decks each count is 0 to {most}. Check the table's decks.")
    counts = counts.astype(np.int16)
    if counts.shape[1] == 13:
        return States.of_ranks(decks, counts)
    return States.of_ranks(decks, np.einsum("srk->sr", counts.reshape(-1, 13, 4)), cards=counts)

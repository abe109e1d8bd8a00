"""Prices for many shoe states at once.

The arithmetic is in floats. Wherever an ev comes close to zero or to a threshold, it is worked out
again exactly, because small shoes do land exactly there.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from advisor.errors import UsageError
from advisor.game.bets import Bet
from advisor.game.cases import OpeningCases, OutcomeCases, opening_cases, outcome_cases
from advisor.game.rules import ROUND_CARDS
from advisor.game.shoe import Shoe
from advisor.game.states import States
from advisor.game.table import Table
from advisor.odds.blocks import STATES_WORTH_COMPILING, BlockCounter, Floats
from advisor.odds.counting import counting_rows
from advisor.odds.openings import opening_chances
from advisor.odds.prices import as_table, price
from advisor.tables.load import TableSource

# Float error is about 1e-16 times a bet's largest payout. This leaves a wide margin.
_TOO_CLOSE = 1e-13
_STATES_AT_ONCE = 8192


class Family:
    """The bets of one family among those priced, and the cases that they tell apart."""

    def __init__(
        self, table: Table, bets: Sequence[Bet], columns: Sequence[int], compiled: bool
    ) -> None:
        self.columns, self._compiled = list(columns), compiled
        pay_tables = tuple(bets[column].pay_table for column in columns)
        on_opening = bets[columns[0]].on_opening
        self.cases = opening_cases(pay_tables) if on_opening else outcome_cases(pay_tables)
        by_line = [np.array(table.returns(bets[column]), np.float64) for column in columns]
        # Profit per unit, by case and bet.
        self.returns = np.stack(
            [each[line] for each, line in zip(by_line, self.cases.lines.T, strict=True)], axis=1
        )

    @cached_property
    def events(self) -> NDArray[np.bool_]:
        assert isinstance(self.cases, OutcomeCases)
        events: NDArray[np.bool_] = self.cases.case_of == np.arange(len(self.returns))[:, None]
        return events

    @cached_property
    def _case_counter(self) -> BlockCounter:
        return BlockCounter(counting_rows(self.events[1:]))

    @cached_property
    def _profit_counter(self) -> BlockCounter:
        return BlockCounter(self.returns.T @ counting_rows(self.events))

    def chances(self, states: States) -> Floats:
        """The chance of each case, a row a state."""
        if isinstance(self.cases, OpeningCases):
            return opening_chances(self.cases, states)
        out_of = _six_card_sequences(states)
        ways: Floats = np.empty((len(self.returns), len(states)))
        if len(ways) > 1:
            ways[1:] = self._case_counter.ways(states.values, compiled=self._compiled)
        ways[0] = out_of - ways[1:].sum(axis=0)
        return np.asarray(ways / out_of).T

    def ev(self, states: States) -> Floats:
        if isinstance(self.cases, OpeningCases) or len(self.returns) - 1 <= len(self.columns):
            return np.asarray(self.chances(states) @ self.returns)
        # With more cases than bets, folding the payouts into the table leaves fewer rows.
        profit = self._profit_counter.ways(states.values, compiled=self._compiled)
        return np.asarray(profit / _six_card_sequences(states)).T


def _six_card_sequences(states: States) -> Floats:
    unseen = states.unseen.astype(np.float64)
    product = unseen.copy()
    for taken in range(1, ROUND_CARDS):
        product *= unseen - taken
    return product


class BatchPricer:
    """Prices some of a table's bets, exactly at zero and at each of `thresholds`."""

    def __init__(
        self,
        table: Table,
        bets: Sequence[Bet],
        thresholds: Iterable[float] = (),
        *,
        compiled: bool = False,
    ) -> None:
        self.bets = bets
        self._alone = [replace(table, bets={bet.id: bet}) for bet in bets]
        self.needs_suits = any(bet.needs == "suits" for bet in bets)
        self._thresholds = {0.0, *thresholds}
        self._error = _TOO_CLOSE * (1 + float(max(max(bet.payouts) for bet in bets)))
        outcome = [column for column, bet in enumerate(bets) if not bet.on_opening]
        opening = [column for column, bet in enumerate(bets) if bet.on_opening]
        self.families = [
            Family(table, bets, group, compiled) for group in (outcome, opening) if group
        ]
        # For evs alone, opening bets are cheaper one by one than jointly.
        self._apart = self.families[: bool(outcome)] + [
            Family(table, bets, [c], compiled) for c in opening
        ]

    def ev(self, states: States) -> Floats:
        """By state and bet."""
        return self._gathered(states, [(family, family.ev(states)) for family in self._apart])

    def joint(self, states: States) -> tuple[list[Floats], Floats]:
        """The chances of the cases of each of `families`, and the evs."""
        chances = [family.chances(states) for family in self.families]
        evs = [(f, chance @ f.returns) for f, chance in zip(self.families, chances, strict=True)]
        return chances, self._gathered(states, evs)

    def _gathered(self, states: States, parts: list[tuple[Family, Floats]]) -> Floats:
        ev = np.empty((len(states), len(self.bets)))
        for family, part in parts:
            ev[:, family.columns] = part
        for threshold in self._thresholds:
            close = (ev > threshold - self._error) & (ev < threshold + self._error)
            for place in np.flatnonzero(close).tolist():
                row, column = divmod(place, len(self.bets))
                (exact,) = price(states.shoe(row), self._alone[column]).bets.values()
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
    ids = [bets] if isinstance(bets, str) else dict.fromkeys(table.bets if bets is None else bets)
    chosen = [table.bet(bet_id) for bet_id in ids]
    states = _states(unseen, table.decks)
    if not chosen:
        return {}
    if len(states) and states.unseen.min() < ROUND_CARDS:
        row = states.unseen.argmin()
        raise UsageError(
            f"State {row} has fewer than six cards, too few for a round. Leave it out."
        )
    pricer = BatchPricer(table, chosen, compiled=len(states) >= STATES_WORTH_COMPILING)
    ev = np.empty((len(states), len(chosen)))
    for start in range(0, len(states), _STATES_AT_ONCE):
        rows = slice(start, start + _STATES_AT_ONCE)
        ev[rows] = pricer.ev(states[rows])
    return {bet.id: ev[:, column] for column, bet in enumerate(chosen)}


def _states(unseen: Any, decks: int) -> States:
    if len(unseen) == 0:
        return States.of_ranks(decks, np.zeros((0, 13), np.int16))
    if all(isinstance(shoe, Shoe) for shoe in unseen):
        if any(shoe.is_infinite for shoe in unseen):
            raise UsageError("An infinite shoe has one state only. Price it with `price`.")
        levels = zip(*((shoe.values, shoe.ranks, shoe.cards) for shoe in unseen), strict=True)
        return States(decks, *(np.array(level, np.int16) for level in levels))
    counts = np.asarray(unseen)
    if counts.ndim != 2 or counts.shape[1] not in (13, 52) or counts.dtype.kind not in "iu":
        raise UsageError("Give a list of shoes, or rows of 13 or 52 whole numbers.")
    most = decks * 52 // counts.shape[1]
    if counts.min() < 0 or counts.max() > most:
        raise UsageError(f"With {decks} decks each count is 0 to {most}. Check the table's decks.")
    counts = counts.astype(np.int16)
    if counts.shape[1] == 13:
        return States.of_ranks(decks, counts)
    return States.of_ranks(decks, np.einsum("srk->sr", counts.reshape(-1, 13, 4)), cards=counts)

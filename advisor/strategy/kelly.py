"""The size that asks the Kelly optimiser, with exact chances or with a count's estimate of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from advisor.arrays import Floats, Integers, Mask
from advisor.game.counts import running_count, tags_by_rank
from advisor.game.rounds import States
from advisor.game.table import Table
from advisor.ledger.bettor import RowsToPlay, Staker
from advisor.ledger.priced import PricedRounds
from advisor.pricing.kelly import Kelly
from advisor.pricing.summary import sides_assumed
from advisor.strategy.protocol import Pick, PlayContext, Size, Traits


@dataclass(frozen=True)
class KellySize(Size):
    fraction: float

    @property
    def traits(self) -> Traits:
        return Traits(
            reads_cards=True, reads_prices=True, reads_bankroll=True, only_when_positive=True
        )

    def traits_with(self, pick: Pick) -> Traits:
        if pick.kept_count is None:
            return self.traits
        # It then depends on the count's estimates, which can be wrong.
        return Traits(reads_cards=True, reads_bankroll=True)

    def notes(self, table: Table) -> list[str]:
        # Both sides together are the cheapest way to meet a demand for more money on the table.
        demands = (bet.needs_main_bet or bet.minimum < table.minimum for bet in table.bets.values())
        return [sides_assumed(table)] if any(demands) or not table.both_sides else []

    def further_bets(self, pick: Pick, table: Table) -> set[str]:
        needs_main = any(table.bets[bet].needs_main_bet for bet in pick.named_bets)
        return {bet.id for bet in table.bets.values() if bet.is_main and needs_main}

    def staker(self, pick: Pick, main: str | None, context: PlayContext) -> Staker:
        return _KellyStaker(pick, self.fraction, context)


class _KellyStaker(Staker):
    """Calls the Kelly optimiser in each round where the pick finds a positive bet."""

    def __init__(self, pick: Pick, fraction: float, context: PlayContext) -> None:
        self._pick, self._fraction, self._pricer = pick, fraction, context.pricer
        self._kelly = Kelly(
            self._pricer.table, self._pricer.bets, job_rounds=self._pricer.job_rounds
        )

    @property
    def read_bankroll(self) -> bool:
        return True

    def drive(self, turn: RowsToPlay) -> None:
        priced, inputs, out, rows, advance, *_ = turn
        marks = self._pick.units(priced)[rows.start : rows.stop] > 0
        is_positive = True if self._pick.kept_count else priced.ev[rows.start : rows.stop] > 0
        candidates = np.flatnonzero((marks & is_positive).any(axis=1))
        # This loop runs for every candidate round, so it uses memoryviews, which index fastest.
        bankrolls, stopped = out.accounts["bankroll"].data, out.accounts["stopped"].data
        done = rows.start
        job_rounds = self._pricer.job_rounds * len(candidates) // max(len(rows), 1)
        for piece in self._kelly.pieces(len(candidates)):
            own = candidates[piece] + rows.start
            chances, ev = self._what_the_pick_knows(priced, own)
            size = self._kelly.sizer(
                chances,
                ev,
                self._offered(marks[candidates[piece]], priced.offered[own] & (ev <= 0)),
                priced.number[own],
                own,
                inputs.wanted,
                job_rounds=job_rounds,
            )
            trips = inputs.trip[own].tolist()
            for place, (row, trip) in enumerate(zip(own.tolist(), trips, strict=True)):
                advance(done, row)
                done = row
                if not stopped[trip]:
                    size(place, bankrolls[trip] * self._fraction)
        advance(done, rows.stop)

    def _what_the_pick_knows(self, priced: PricedRounds, rows: Integers) -> tuple[Floats, Floats]:
        """Chances and evs: exact ones or, for a pick that counts, its count's estimate of them."""
        if self._pick.kept_count is None:
            return self._kelly.chances(priced.states[rows]), priced.ev[rows]
        _, count = self._pick.kept_count
        estimate = known_from_tags(count.tags, self._kelly.chances, priced.states[rows])
        chances = np.maximum(estimate, 0)  # a straight line can take a rare case below zero
        return chances, chances @ self._kelly.cases.returns.T

    def _offered(self, marks: Mask, losing: Mask) -> Mask:
        """A pick that may choose any bet may also hedge with any losing one. A pick that names its
        bet may add only the main bet that the table demands beside it."""
        if self._pick.named_bets:
            limits = self._pricer.limits
            needs_main = marks[:, limits["needs_main"] == 1].any(axis=1, keepdims=True)
            losing = losing & (limits["is_main"] == 1) & needs_main
        return marks | losing


def known_from_tags(
    tags: Sequence[float], exact: Callable[[States], Floats], states: States
) -> Floats:
    """The best straight-line estimate of `exact(states)` from the count and the cards unseen.

    `exact` returns chances or evs, with one row per state. It is called only for a full shoe and
    for a full shoe less one card, never for `states`. With n of N cards unseen, the cards seen have
    moved each figure by about (N − 1) / n times the sum of their effects of removal. The count
    captures only the part of each effect that is correlated with the tags, so unrelated tags
    capture nothing.
    """
    decks = states.decks
    # The full shoe, and then that shoe less an ace, less a 2, and so on.
    nearly_full = 4 * decks - np.eye(14, 13, -1, dtype=np.int16)
    figures = exact(States.of_ranks(decks, nearly_full))
    full, effects = figures[0], figures[1:] - figures[0]
    by_rank = np.array(tags_by_rank(tags), np.float64)
    centred = by_rank - by_rank.mean()
    a_point = centred @ effects / (centred @ centred) if np.ptp(by_rank) else np.zeros(len(full))
    cards, unseen = 52 * decks, states.unseen.astype(np.float64)
    running = running_count(states.values, decks, tags, states.ranks)
    above_usual = running - (cards - unseen) * by_rank.mean()
    return np.asarray(full + np.outer(above_usual * (cards - 1) / unseen, a_point))

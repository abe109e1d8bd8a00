"""What is measured for a whole table: each bet alone, all together, and each change to it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from advisor.arrays import Floats
from advisor.execution.sources import Source
from advisor.execution.statistics import Moments
from advisor.game.table import Table
from advisor.jobs.study.cut_card import cut_curve, rounds_by_cut
from advisor.jobs.study.dealing import DealtShoes, Measured, SumsBySetting
from advisor.jobs.study.plays import is_worth_betting, mean_squares, play_columns
from advisor.jobs.study.wagers import PricedBets, Wager
from advisor.jobs.study.whole_table.action import win_by_round
from advisor.jobs.study.whole_table.changes import Change
from advisor.jobs.study.whole_table.count import SharedCount
from advisor.jobs.study.whole_table.together import BestStakes
from advisor.odds.batch import BatchPricer

# No bet's id holds a space, so this cannot clash with the moments kept by bet.
TOGETHER = "all together"


@dataclass(frozen=True)
class TablePlan:
    table: Table
    wagers: Mapping[str, Wager]  # the largest on each bet that can be made at all
    count: SharedCount | None
    changes: tuple[Change, ...]
    ordinary_wins: Mapping[str, float]  # the house's win per round, by bet
    job_rounds: int

    def measurer(self) -> Callable[[Source], Measured]:
        return _TableMeasurer(self).measure


class _TableMeasurer:
    def __init__(self, plan: TablePlan) -> None:
        table, self.plan, self.bets = plan.table, plan, list(plan.table.bets.values())
        self.pricer = BatchPricer(table, self.bets, job_rounds=plan.job_rounds)
        self.bet_pricers = {bet.id: BatchPricer(table, [bet]) for bet in self.bets}
        self.best = BestStakes(table)
        self.changed = [_ChangeMeasurer(change) for change in plan.changes]

    def measure(self, batch: Source) -> Measured:
        plan = self.plan
        dealt = DealtShoes(plan.table, batch, suits=self.pricer.needs_suits)
        ev = self.pricer.ev(dealt.states)
        perfect, count = self.best.profit(ev, dealt.number), self._count_profit(dealt, ev)
        now = dealt.per_shoe(perfect)
        together = dealt.shoes_and_rounds() | {"perfect": now, "count": dealt.per_shoe(count)}

        # Once the side bets have closed, the main bets are still there to be played.
        is_main = np.array([bet.is_main for bet in self.bets])
        mains = self.best.profit(np.where(is_main, ev, -1.0), dealt.number)
        by_closing = dealt.per_shoe(mains)[:, None] + dealt.by_last_round(perfect - mains)
        by_change = [dealt.per_shoe(change.profit(dealt, ev, perfect)) for change in self.changed]
        ordinary = win_by_round(plan.table, plan.ordinary_wins, dealt.number)
        return Measured(
            {TOGETHER: Moments.of(together)} | self._each_alone(dealt, ev),
            {
                "perfect_by_cut": cut_curve(dealt, perfect),
                "count_by_cut": cut_curve(dealt, count),
                "by_closing_round": SumsBySetting.of(by_closing, now),
                "by_change": SumsBySetting.of(np.array(by_change).reshape(-1, dealt.shoes).T, now),
            },
            rounds_by_cut(dealt)
            | {
                "ordinary_win_by_cut": dealt.total_by_cut(ordinary),
                "rounds_by_number": dealt.total_by_number(),
            },
        )

    def _each_alone(self, dealt: DealtShoes, ev: Floats) -> dict[str, Moments]:
        priced, moments = PricedBets(self.bets, ev, dealt.number), {}
        for bet in self.bets:
            made = is_worth_betting(bet, dealt.number, priced.ev[bet.id]) & dealt.is_dealt
            squares = mean_squares(self.bet_pricers[bet.id], dealt.states, made)
            wager = self.plan.wagers.get(bet.id)
            money = dealt.per_shoe(priced.perfect_profit(bet.id, wager) if wager else 0.0)
            columns = play_columns(dealt, made, priced.ev[bet.id], squares)
            moments[bet.id] = Moments.of(columns | {"money": money})
        return moments

    def _count_profit(self, dealt: DealtShoes, ev: Floats) -> Floats:
        if self.plan.count is None:
            return np.zeros(len(ev))
        believed = self.plan.count.believed_ev(self.plan.table, dealt.states, dealt.number)
        return np.asarray(np.einsum("rb,rb->r", self.best.stakes(believed, dealt.number), ev))


class _ChangeMeasurer:
    def __init__(self, change: Change) -> None:
        table = change.table
        self._best = BestStakes(table)
        self._columns = [list(table.bets).index(bet) for bet in change.changed_bets]
        changed = [table.bets[bet] for bet in change.changed_bets]
        self._is_main = any(bet.is_main for bet in changed)
        self._pricer = BatchPricer(table, changed) if change.kind == "payout" else None

    def profit(self, dealt: DealtShoes, ev: Floats, before: Floats) -> Floats:
        """What perfect play makes in each round after the change."""
        # A change never adds profit, so it matters only in rounds where a changed bet was made.
        matters = dealt.is_dealt & (before > 0)
        if not self._is_main:
            matters &= (ev[:, self._columns] > 0).any(axis=1)
        after, changed_ev = before.copy(), ev[matters]
        if self._pricer and matters.any():
            changed_ev[:, self._columns] = self._pricer.ev(dealt.states[matters])
        after[matters] = self._best.profit(changed_ev, dealt.number[matters])
        return after

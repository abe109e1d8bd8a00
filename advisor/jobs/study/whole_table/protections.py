"""Each protection, with what it removes from an attacker and what it costs the house."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from advisor.execution.statistics import Moments, Sums
from advisor.game.limits import is_open
from advisor.game.table import Table
from advisor.jobs.study.cut_card import Pace, charted_cuts
from advisor.jobs.study.dealing import Measured, always_defined, mean_per_shoe
from advisor.jobs.study.request import StudyRequest
from advisor.jobs.study.table_result import Protection, TableCutPoint
from advisor.jobs.study.whole_table.action import win_by_round, win_per_round
from advisor.jobs.study.whole_table.changes import Change, close_after, closing_rounds
from advisor.jobs.study.whole_table.plan import TablePlan
from advisor.odds.prices import full_shoe_ev

USUAL_WORTH_PER_HOUR = 50.0
_CUTS = (26, 39, 52, 78, 104, 156, 208)


class Protections:
    def __init__(self, request: StudyRequest, plan: TablePlan, measured: Measured) -> None:
        self._request, self._table, self._plan = request, request.table, plan
        self._curves, self.pace = measured.curves, Pace(request, measured)
        self._money = request.money_of_hundredths
        self._rounds_by_number = measured.totals["rounds_by_number"] / measured.shoes
        self._numbers = np.arange(len(self._rounds_by_number))
        # Ordinary players are given for the whole table, so seats do not multiply them.
        a_shoe_by_cut = measured.totals["ordinary_win_by_cut"] / measured.shoes / 100
        self._ordinary_by_cut = a_shoe_by_cut * self.pace.shoes_an_hour
        self._ordinary_now = float(self._ordinary_by_cut[self._table.cut_card])
        self.ordinary_win_per_hour = self._ordinary_now if request.action else None
        self.worth_per_hour = request.worth_per_hour or USUAL_WORTH_PER_HOUR
        hourly = self._curves["perfect_by_cut"].means * self._money * self.pace.shoes_an_hour
        self.safe_cut = self.pace.first_cut_under(self.worth_per_hour, hourly)

    def all(self) -> Iterator[Protection]:
        """The whole-table protections, mildest of each kind first, then those for one bet."""
        table = self._table
        for cut in sorted({*_CUTS, self.safe_cut or 0}):
            if table.cut_card < cut <= table.deepest_cut:
                yield self._of_cut(cut)
        by_closing = self._curves["by_closing_round"]
        rounds = {*closing_rounds(self.pace.rounds[table.cut_card]), *self._safe_closing_round()}
        for last_round in sorted(rounds, reverse=True):
            if (change := close_after(table, None, last_round)).changed_bets:
                yield self._of_change(change, by_closing.at(last_round))
        for place, change in enumerate(self._plan.changes):
            yield self._of_change(change, self._curves["by_change"].at(place))

    def _safe_closing_round(self) -> list[int]:
        """The latest closing round that is enough; empty if none is needed or none works."""
        hourly = self._curves["by_closing_round"].means * self._money * self.pace.shoes_an_hour_now
        enough = np.flatnonzero(hourly < self.worth_per_hour)
        return [int(enough[-1])] if len(enough) and 0 < enough[-1] < len(hourly) - 1 else []

    def cut_points(self) -> tuple[TableCutPoint, ...]:
        def point(cut: int) -> TableCutPoint:
            hourly = self._money * self.pace.shoes_an_hour[cut]
            return TableCutPoint(
                cut_card=cut,
                rounds_per_shoe=float(self.pace.rounds[cut]),
                perfect=self._curves["perfect_by_cut"].mean(cut, hourly),
                count=self._curves["count_by_cut"].mean(cut, hourly),
                cost_per_hour=self._cost(self._ordinary_by_cut[cut]),
            )

        return tuple(map(point, charted_cuts(self._table, self.safe_cut)))

    def _cost(self, ordinary_win_per_hour: float) -> float | None:
        return float(self._ordinary_now - ordinary_win_per_hour) if self._request.action else None

    def _of_cut(self, cut: int) -> Protection:
        return self._protection(
            Change("cut_card", None, cut, self._table, ()),
            self._curves["perfect_by_cut"].at(cut),
            cut=cut,
            rounds_lost=self.pace.rounds_lost(cut),
            cost=self._cost(self._ordinary_by_cut[cut]),
        )

    def _of_change(self, change: Change, moments: Moments) -> Protection:
        def open_rounds(table: Table) -> float:
            last = max(table.bets[bet].last_round for bet in change.changed_bets)
            return float(self._rounds_by_number @ is_open(last, self._numbers))

        wins = win_per_round(change.table, self._request.action)
        win_a_shoe = self._rounds_by_number @ win_by_round(change.table, wins, self._numbers) / 100
        return self._protection(
            change,
            moments,
            cut=self._table.cut_card,
            rounds_lost=1 - open_rounds(change.table) / open_rounds(self._table),
            cost=self._cost(float(win_a_shoe) * self.pace.shoes_an_hour_now),
        )

    def _protection(
        self, change: Change, moments: Moments, *, cut: int, rounds_lost: float, cost: float | None
    ) -> Protection:
        before, after = self.pace.shoes_an_hour_now, float(self.pace.shoes_an_hour[cut])
        # Two sums of the same ordinary win, taken in different orders, differ by float error.
        cost = None if cost is None else round(cost, 8) + 0.0

        def removed(sums: Sums) -> Any:
            return (
                self._money * (before * sums["present"] - after * sums["changed"]) / sums["shoes"]
            )

        left = mean_per_shoe(moments, "changed", self._money * after)
        net = None
        if cost is not None:
            net = always_defined(moments, lambda s: self._request.attacked * removed(s) - cost)
        bets = change.table.bets
        edge = -full_shoe_ev(change.table, bets[change.bet.id]) if change.bet else None
        is_payout = change.kind == "payout"
        return Protection(
            kind=change.kind,
            bet=change.bet.id if change.bet else None,
            bet_name=change.bet.name if change.bet else None,
            setting=change.setting,
            maximums=(
                {bet: bets[bet].maximum / 100 for bet in change.changed_bets}
                if change.kind == "maximum"
                else None
            ),
            money_per_shoe=mean_per_shoe(moments, "changed", self._money),
            money_per_hour=left,
            removes_per_hour=always_defined(moments, removed),
            share_removed=moments.estimate(
                lambda sums: 1 - after * sums["changed"] / (before * sums["present"])
            ),
            is_enough=bool(left < self.worth_per_hour),
            rounds_lost=rounds_lost,
            rounds_per_hour=float(self.pace.rounds[cut] * after),
            house_edge=edge if is_payout else None,
            cost_per_hour=cost,
            net_per_hour=net,
            saves_more_than_it_costs=None if net is None else bool(net > 0),
            action_may_fall=self._may_fall(change, edge) if is_payout else None,
        )

    def _may_fall(self, change: Change, edge: float | None) -> float | None:
        """The share of a bet's action that can leave before a higher edge wins the house less."""
        assert change.bet is not None and edge is not None
        before = -full_shoe_ev(self._table, change.bet)
        return 1 - before / edge if 0 < before <= edge else None

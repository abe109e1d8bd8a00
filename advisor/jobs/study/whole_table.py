"""The study of a whole table: its exposure in money, one count for it, and its protections."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from advisor.arrays import Floats
from advisor.execution.sources import SHOES_A_BATCH, Source
from advisor.execution.statistics import Moments, Sums
from advisor.execution.workers import Workers
from advisor.game.counts import Count
from advisor.game.stakes import is_open
from advisor.game.table import Bet, Table
from advisor.jobs.base import Progress
from advisor.jobs.study.changes import (
    Change,
    changes_to_try,
    close_after,
    closing_rounds,
    win_by_round,
    win_per_round,
)
from advisor.jobs.study.counts import (
    TrainingRounds,
    as_written,
    running_counts_by_round,
    usual_unseen,
)
from advisor.jobs.study.measuring import (
    DealtShoes,
    Measured,
    Pace,
    StudyRequest,
    SumsBySetting,
    always_defined,
    common_fields,
    mean_per_shoe,
    measure_all,
    play_of,
)
from advisor.jobs.study.result import (
    Money,
    Protection,
    RankedBet,
    TableCount,
    TableCutPoint,
    TableStudy,
    Together,
    Trigger,
)
from advisor.jobs.study.shared_count import (
    BetTrigger,
    SharedCount,
    best_shared_count,
    suggested_tags,
)
from advisor.jobs.study.wagers import BestStakes, PricedBets, Wager, largest_wager
from advisor.pricing.prices import BatchPricer, full_shoe_ev
from advisor.results import Estimate

# --- What is measured for a whole table: each bet alone, all together, and each change to it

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


class _TableMeasurer:
    def __init__(self, plan: TablePlan) -> None:
        table, self.plan, self.bets = plan.table, plan, list(plan.table.bets.values())
        self.pricer = BatchPricer(table, self.bets, job_rounds=plan.job_rounds)
        self.bet_pricers = {bet.id: BatchPricer(table, [bet]) for bet in self.bets}
        self.best = BestStakes(table)
        self.changed = [_ChangeMeasurer(change) for change in plan.changes]

    def __call__(self, batch: Source) -> Measured:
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
                "perfect_by_cut": dealt.by_cut(perfect),
                "count_by_cut": dealt.by_cut(count),
                "by_closing_round": SumsBySetting.of(by_closing, now),
                "by_change": SumsBySetting.of(np.array(by_change).reshape(-1, dealt.shoes).T, now),
            },
            {
                "rounds_by_cut": dealt.total_by_cut(),
                "ordinary_win_by_cut": dealt.total_by_cut(ordinary),
                "rounds_by_number": dealt.total_by_number(),
            },
        )

    def _each_alone(self, dealt: DealtShoes, ev: Floats) -> dict[str, Moments]:
        priced, moments = PricedBets(self.bets, ev, dealt.number), {}
        for bet in self.bets:
            made = dealt.is_worth_betting(bet, priced.ev[bet.id]) & dealt.is_dealt
            squares = dealt.mean_squares(self.bet_pricers[bet.id], made)
            wager = self.plan.wagers.get(bet.id)
            money = dealt.per_shoe(priced.perfect_profit(bet.id, wager) if wager else 0.0)
            columns = dealt.play_columns(made, priced.ev[bet.id], squares)
            moments[bet.id] = Moments.of(columns | {"money": money})
        return moments

    def _count_profit(self, dealt: DealtShoes, ev: Floats) -> Floats:
        if (count := self.plan.count) is None:
            return np.zeros(len(ev))
        believed = count.believed_ev(self.plan.table, self.plan.wagers, dealt.states, dealt.number)
        return np.asarray(np.einsum("rb,rb->r", self.best.stakes(believed, dealt.number), ev))


class _ChangeMeasurer:
    def __init__(self, change: Change) -> None:
        table = change.table
        self._best = BestStakes(table)
        self._columns = [list(table.bets).index(bet) for bet in change.changed_bets]
        changed = [table.bets[bet] for bet in change.changed_bets]
        self._is_main = any(bet.is_main for bet in changed)
        self._pricer = BatchPricer(table, changed) if change.kind == "payout" else None
        self._full_shoe_evs = [
            full_shoe_ev(table, bet) for bet in changed if change.kind == "shuffle"
        ]

    def profit(self, dealt: DealtShoes, ev: Floats, before: Floats) -> Floats:
        """What perfect play makes in each round after the change."""
        if self._full_shoe_evs:
            return self._best.profit(np.broadcast_to(self._full_shoe_evs, ev.shape), dealt.number)
        # Other changes never add profit, so they matter only where a changed bet was made.
        matters = dealt.is_dealt & (before > 0)
        if not self._is_main:
            matters &= (ev[:, self._columns] > 0).any(axis=1)
        after, changed_ev = before.copy(), ev[matters]
        if self._pricer and matters.any():
            changed_ev[:, self._columns] = self._pricer.ev(dealt.states[matters])
        after[matters] = self._best.profit(changed_ev, dealt.number[matters])
        return after


# --- Each protection, with what it removes from an attacker and what it costs the house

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
        hourly = self._curves["perfect_by_cut"].means * self._money * self.pace.shoes_an_hour
        self.safe_cut = self.pace.first_cut_under(request.least_per_hour, hourly)

    def all(self) -> Iterator[Protection]:
        """Those of the whole table, mildest of each kind first; of one bet; then reshuffling."""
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

    def can_matter(self, protection: Protection) -> bool:
        """Where every round is alike, only a bet's maximum and its payout matter."""
        return protection.kind in ("maximum", "payout") or not self._table.reshuffles

    def _safe_closing_round(self) -> list[int]:
        """The latest closing round that is enough; empty if none is needed or none works."""
        hourly = self._curves["by_closing_round"].means * self._money * self.pace.shoes_an_hour_now
        enough = np.flatnonzero(hourly < self._request.least_per_hour)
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

        return tuple(map(point, self.pace.charted_cuts(self.safe_cut)))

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
        cost = self._cost(float(win_a_shoe) * self.pace.shoes_an_hour_now)
        return self._protection(
            change,
            moments,
            cut=self._table.cut_card,
            rounds_lost=1 - open_rounds(change.table) / open_rounds(self._table),
            # Reshuffling costs a machine, and the players who follow the roads: neither is known.
            cost=None if change.kind == "shuffle" else cost,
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
        bets, edge, may_fall = change.table.bets, None, None
        if change.kind == "payout" and change.bet:
            old_edge = -full_shoe_ev(self._table, change.bet)
            edge = -full_shoe_ev(change.table, bets[change.bet.id])
            # This share of the bet's action can leave before the higher edge wins the house less.
            may_fall = 1 - old_edge / edge if 0 < old_edge <= edge else None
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
            is_enough=bool(left < self._request.least_per_hour),
            rounds_lost=rounds_lost,
            rounds_per_hour=float(self.pace.rounds[cut] * after),
            house_edge=edge,
            cost_per_hour=cost,
            net_per_hour=net,
            saves_more_than_it_costs=None if net is None else bool(net > 0),
            action_may_fall=may_fall,
        )


# --- The study of a whole table, from its request to its findings

# The count covers the most profitable bets, and the top few also get their own protections.
_MOST_BETS_COUNTED, _MOST_BETS_PROTECTED = 24, 8
_LEAST_SHARE_OF_MONEY = 0.002


def study_table(
    request: StudyRequest, source: Source, workers: Workers, progress: Progress
) -> TableStudy:
    """Study a whole table. Ctrl-C returns the findings so far, marked `interrupted`."""
    unseen = usual_unseen(request.table)
    plan = _plan(request, source, unseen)
    # A whole table is slow for each shoe, so its tasks are smaller and Ctrl-C loses less.
    parts = source.pieces(2 * SHOES_A_BATCH)
    measured = measure_all(partial(_TableMeasurer, plan), parts, len(source), workers, progress)

    protections = Protections(request, plan, measured)
    figures = _Figures(request, plan, protections.pace.shoes_an_hour_now, unseen)
    ranking = [figures.ranked(bet, measured.moments[bet.id]) for bet in request.table.bets.values()]
    return TableStudy(
        **common_fields(request, source, measured),
        ranking=tuple(sorted(ranking, key=lambda ranked: -ranked.perfect.units_per_shoe)),
        together=figures.together(measured.moments[TOGETHER]),
        worth_per_hour=request.least_per_hour,
        not_worth_from_cut=protections.safe_cut,
        ordinary_win_per_hour=protections.ordinary_win_per_hour,
        attacked=request.attacked,
        protections=tuple(filter(protections.can_matter, protections.all())),
        cut_card_curve=protections.cut_points(),
    )


def _plan(request: StudyRequest, source: Source, unseen: Floats) -> TablePlan:
    """Choose the count and the protections to measure, using training shoes only."""
    table, kind = request.table, request.count_kind or "true"
    bets = list(table.bets.values())
    wagers = {bet.id: wager for bet in bets if (wager := largest_wager(table, bet))}
    rounds = TrainingRounds.deal(table, bets, source)
    # Ignore the main bet's cost here: bets that share one may pay together where none does alone.
    money = {
        bet: rounds.priced.perfect_profit(bet, Wager(wager.stake, {})).sum()
        for bet, wager in wagers.items()
    }
    least = _LEAST_SHARE_OF_MONEY * sum(money.values())
    richest = sorted((bet for bet in money if money[bet] > least), key=lambda bet: -money[bet])
    counted = {bet: wagers[bet] for bet in richest[:_MOST_BETS_COUNTED] if not table.reshuffles}
    candidates = (
        [request.tags]
        if request.tags
        else suggested_tags(table, counted, unseen, request.level, kind)
    )
    protected = [table.bets[bet] for bet in richest[:_MOST_BETS_PROTECTED]]
    return TablePlan(
        table,
        wagers,
        best_shared_count(rounds, counted, candidates, kind),
        tuple(changes_to_try(table, protected, source.rounds_a_shoe(table))),
        win_per_round(table, request.action),
        source.estimated_rounds(table),
    )


@dataclass(frozen=True)
class _Figures:
    request: StudyRequest
    plan: TablePlan
    shoes_an_hour: float
    unseen: Floats  # the usual number before each round

    def _money(self, moments: Moments, name: str) -> Mapping[str, Estimate]:
        money = self.request.money_of_hundredths
        return {
            "money_per_shoe": mean_per_shoe(moments, name, money),
            "money_per_hour": mean_per_shoe(moments, name, money * self.shoes_an_hour),
        }

    def ranked(self, bet: Bet, moments: Moments) -> RankedBet:
        wager = self.plan.wagers.get(bet.id, Wager(0, {}))
        return RankedBet(
            bet=bet.id,
            name=bet.name,
            pays=bet.payout_text,
            full_shoe_ev=full_shoe_ev(self.plan.table, bet),
            perfect=play_of(moments),
            stake=wager.stake / 100,
            main_stake=wager.least_main_stake / 100,
            **self._money(moments, "money"),
        )

    def together(self, moments: Moments) -> Together:
        count, wagers = self.plan.count, self.plan.wagers
        triggers = count.triggers if count else ()
        is_demanded = any(wagers[trigger.bet.id].main_stakes for trigger in triggers)
        main = count.main if count and is_demanded else None
        return Together(
            perfect=Money(**self._money(moments, "perfect")),
            count=TableCount(
                tags=as_written(count.tags) if count else None,
                kind=count.kind if count else self.request.count_kind or "true",
                triggers=tuple(map(self._trigger, triggers)),
                main_bet=self.plan.table.bets[main].name if main else None,
                share_of_perfect=moments.ratio("count", "perfect"),
                **self._money(moments, "count"),
            ),
        )

    def _trigger(self, rule: BetTrigger) -> Trigger:
        assert self.plan.count is not None
        # "At or below" is "at or above" for the negated count.
        turned = Count(self.plan.count.tags, rule.sign * rule.trigger, self.plan.count.kind)
        by_round = rule.sign * running_counts_by_round(turned, self.unseen)[:, 0]
        return Trigger(
            bet=rule.bet.id,
            name=rule.bet.name,
            trigger=rule.trigger,
            direction="above" if rule.sign == 1 else "below",
            stake=self.plan.wagers[rule.bet.id].stake / 100,
            running_count_by_round=as_written(by_round[: rule.bet.last_round].tolist()),
        )

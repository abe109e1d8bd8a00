"""The study of a whole table, from its request to its findings."""

from collections.abc import Mapping
from dataclasses import dataclass

from advisor.arrays import Floats
from advisor.execution.sources import SHOES_A_BATCH, Source
from advisor.execution.statistics import Moments
from advisor.execution.workers import Workers
from advisor.game.bets import Bet
from advisor.game.counts import Count
from advisor.jobs.study.dealing import mean_per_shoe
from advisor.jobs.study.plays import play_figures
from advisor.jobs.study.request import StudyRequest
from advisor.jobs.study.result import Play
from advisor.jobs.study.run import Progress, common_fields, measure_all
from advisor.jobs.study.sheet import running_counts_by_round, usual_unseen
from advisor.jobs.study.table_result import (
    Money,
    RankedBet,
    TableCount,
    TableStudy,
    Together,
    Trigger,
)
from advisor.jobs.study.tags import as_written
from advisor.jobs.study.training import TrainingRounds
from advisor.jobs.study.wagers import Wager, largest_wager
from advisor.jobs.study.whole_table.action import win_per_round
from advisor.jobs.study.whole_table.changes import changes_to_try
from advisor.jobs.study.whole_table.count import BetTrigger, best_shared_count
from advisor.jobs.study.whole_table.plan import TOGETHER, TablePlan
from advisor.jobs.study.whole_table.protections import Protections
from advisor.jobs.study.whole_table.tag_model import suggested_tags
from advisor.odds.prices import full_shoe_ev
from advisor.results import Estimate

# The count covers the most profitable bets, and the top few also get their own protections.
_MOST_BETS_COUNTED, _MOST_BETS_PROTECTED = 24, 8
_LEAST_SHARE_OF_MONEY = 0.002


def study_table(
    request: StudyRequest, source: Source, workers: Workers, progress: Progress | None = None
) -> TableStudy:
    """Study a whole table. Ctrl-C returns the findings so far, marked `interrupted`."""
    unseen = usual_unseen(request.table)
    plan = _plan(request, source, unseen)
    # A whole table is slow for each shoe, so its tasks are smaller and Ctrl-C loses less.
    parts = source.pieces(2 * SHOES_A_BATCH)
    measured = measure_all(plan, parts, len(source), workers, progress)

    protections = Protections(request, plan, measured)
    figures = _Figures(request, plan, protections.pace.shoes_an_hour_now, unseen)
    ranking = [figures.ranked(bet, measured.moments[bet.id]) for bet in request.table.bets.values()]
    return TableStudy(
        **common_fields(request, source, measured),
        ranking=tuple(sorted(ranking, key=lambda ranked: -ranked.perfect.units_per_shoe)),
        together=figures.together(measured.moments[TOGETHER]),
        worth_per_hour=protections.worth_per_hour,
        not_worth_from_cut=protections.safe_cut,
        ordinary_win_per_hour=protections.ordinary_win_per_hour,
        attacked=request.attacked,
        protections=tuple(protections.all()),
        cut_card_curve=protections.cut_points(),
    )


def _plan(request: StudyRequest, source: Source, unseen: Floats) -> TablePlan:
    """Choose the count and the protections to measure, using training shoes only."""
    job_rounds = source.estimated_rounds(request.table)
    table, bets, kind = (
        request.table,
        list(request.table.bets.values()),
        request.count_kind or "true",
    )
    wagers = {bet.id: wager for bet in bets if (wager := largest_wager(table, bet))}
    rounds = TrainingRounds.deal(table, bets, source, job_rounds=job_rounds)
    # Ignore the main bet's cost here: bets that share one may pay together where none does alone.
    money = {
        bet: rounds.priced.perfect_profit(bet, Wager(wager.stake, {})).sum()
        for bet, wager in wagers.items()
    }
    least = _LEAST_SHARE_OF_MONEY * sum(money.values())
    richest = sorted((bet for bet in money if money[bet] > least), key=lambda bet: -money[bet])
    counted = {bet: wagers[bet] for bet in richest[:_MOST_BETS_COUNTED]}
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
        job_rounds,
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
            perfect=Play(**play_figures(moments)),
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

"""The study of one bet, from its request to its findings."""

from collections.abc import Iterator

import numpy as np

from advisor import reports
from advisor.execution.sources import Source
from advisor.execution.workers import Workers
from advisor.game.bets import Bet
from advisor.game.cards import RANKS
from advisor.game.counts import Count, CountKind, is_balanced, tags_by_rank
from advisor.jobs.study.cut_card import Pace
from advisor.jobs.study.one_bet import figures, six_seven
from advisor.jobs.study.one_bet.plan import BetPlan, mains_beside
from advisor.jobs.study.plays import play_figures
from advisor.jobs.study.request import StudyRequest
from advisor.jobs.study.result import (
    BetStudy,
    Play,
)
from advisor.jobs.study.run import Progress, common_fields, measure_all
from advisor.jobs.study.sheet import running_counts_by_round, usual_unseen
from advisor.jobs.study.tags import Effects, Tags, candidate_tags, ideal_tags
from advisor.jobs.study.training import TrainingRounds, best_count
from advisor.jobs.study.wagers import Wager, full_shoe_profit, ramp_wagers


def study_bet(
    request: StudyRequest, source: Source, workers: Workers, progress: Progress | None = None
) -> BetStudy:
    """Study one bet. Ctrl-C returns the findings so far, marked `interrupted`."""
    assert request.bet is not None
    table, bet = request.table, request.table.bet(request.bet)
    steps = len(request.count.steps) if request.count else 1
    wagers = ramp_wagers(table, bet, steps, request.stake, request.main_stake)
    effects = Effects.of(table, bet)
    counts = _counts(request, source, bet, wagers[0], effects)
    unseen = usual_unseen(table)
    sheets = {name: running_counts_by_round(count, unseen) for name, count in counts.items()}
    plan = BetPlan(table, bet, wagers, counts, sheets, source.estimated_rounds(request.table))
    measured = measure_all(plan, source.tasks(), len(source), workers, progress)

    pace = Pace(request, measured)
    plays = {name: figures.count_play(request, plan, measured, effects, name) for name in counts}
    safe_cut, interval = figures.find_safe_cut(request, plan, measured, pace)
    return BetStudy(
        **common_fields(request, source, measured),
        bet=bet.id,
        name=bet.name,
        pays=bet.payout_text,
        full_shoe_ev=effects.full_shoe_ev,
        effects_of_removal=dict(zip(RANKS, effects.by_value, strict=False)),
        effects_by_rank=dict(zip(RANKS, effects.by_rank, strict=True)),
        perfect=Play(**play_figures(measured.moments["perfect"])),
        count=plays.get("count"),
        running_count=plays.get("running_count"),
        count_notes=tuple(_notes(request, counts.get("count"), wagers[0], effects)),
        net=figures.net_profits(request, plan, measured, pace),
        cut_card_curve=figures.cut_points(request, plan, measured, pace),
        worth=request.worth if request.worth_per_hour is None else None,
        worth_per_hour=request.worth_per_hour,
        not_worth_from_cut=safe_cut,
        not_worth_from_cut_interval=interval,
        rounds_lost_at_that_cut=None if safe_cut is None else pace.rounds_lost(safe_cut),
        six_seven=(
            {
                pays: six_seven.six_seven_rule(measured.moments[pays])
                for pays in six_seven.SIX_SEVEN_PAYOUTS
            }
            if six_seven.six_seven_applies(bet)
            else None
        ),
    )


def _counts(
    request: StudyRequest, source: Source, bet: Bet, wager: Wager, effects: Effects
) -> dict[str, Count]:
    """The counts to score, by their key in the result."""
    if request.count:
        return {"count": request.count}
    searches = _searches(request, bet, wager, effects)
    if not any(searches.values()):
        return {}
    bets = [bet, *mains_beside(request.table, (wager,))]
    rounds = TrainingRounds.deal(
        request.table, bets, source, job_rounds=source.estimated_rounds(request.table)
    )
    found = {
        name: best_count(rounds, bet.id, wager, candidates) for name, candidates in searches.items()
    }
    return {name: count for name, count in found.items() if count}


def _searches(
    request: StudyRequest, bet: Bet, wager: Wager, effects: Effects
) -> dict[str, list[tuple[Tags, CountKind]]]:
    """For each count to be found, the tags and kinds to try."""
    tags, kind = request.tags, request.count_kind
    if tags:
        # Unbalanced tags usually mean a running count, so try both and keep the more profitable.
        either: list[CountKind] = ["true"] if is_balanced(tags) else ["true", "running"]
        return {"count": [(tags, tried) for tried in ([kind] if kind else either)]}

    def derived(kind: CountKind) -> list[tuple[Tags, CountKind]]:
        net_ev = full_shoe_profit(request.table, bet, wager) / wager.stake
        ideal = ideal_tags(np.array(effects.by_rank), net_ev, request.table.decks, kind)
        return [(candidate, kind) for candidate in candidate_tags(ideal, request.level, kind)]

    if kind:
        return {"count": derived(kind)}
    return {"count": derived("true"), "running_count": derived("running")}


def _notes(
    request: StudyRequest, count: Count | None, wager: Wager, effects: Effects
) -> Iterator[str]:
    if effects.are_all_alike:
        yield reports.study.every_card_alike()
    elif count is None:
        yield reports.study.no_trigger_pays(
            None if request.tags else request.level, bool(wager.main_stakes)
        )
    elif request.count is None:
        yield reports.study.chosen_on_other_shoes(tags_too=request.tags is None)
    if count and len(count.tags) == 10 and effects.tell_tens_apart:
        yield reports.study.tens_differ()
    if request.count and request.count_kind is None and not is_balanced(request.count.tags):
        yield reports.study.unbalanced_true_count(4 * sum(tags_by_rank(request.count.tags)))

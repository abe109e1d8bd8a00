"""Turn the sums measured for one bet into the figures of its result."""

from advisor.arrays import Floats
from advisor.execution.statistics import Moments
from advisor.jobs.study.cut_card import Pace, charted_cuts
from advisor.jobs.study.dealing import Measured, mean_per_shoe
from advisor.jobs.study.one_bet.plan import BetPlan
from advisor.jobs.study.plays import play_figures
from advisor.jobs.study.request import StudyRequest
from advisor.jobs.study.result import CountNetProfit, CountPlay, CutPoint, EvAtCount, Net, NetProfit
from advisor.jobs.study.tags import Effects, as_written
from advisor.jobs.study.wagers import full_shoe_profit
from advisor.results import Estimate

_FEWEST_ROUNDS_TO_CHART = 30


def count_play(
    request: StudyRequest, plan: BetPlan, measured: Measured, effects: Effects, name: str
) -> CountPlay:
    count, moments = plan.counts[name], measured.moments[name]
    return CountPlay(
        **play_figures(moments),
        tags=as_written(count.tags),
        kind=count.kind,
        trigger=count.trigger,
        ramp=count.ramp,
        derived=request.tags is None,
        correlation=effects.correlation(count.tags),
        share_of_perfect=moments.ratio("ev", "perfect_ev"),
        ev_by_true_count=_ev_by_count(measured.totals[name]),
        running_count_by_round=tuple(
            map(as_written, plan.sheets[name][: plan.bet.last_round].tolist())
        ),
        units_per_shoe_by_round=mean_per_shoe(moments, "ev_by_sheet"),
    )


def _ev_by_count(sums: Floats) -> tuple[EvAtCount, ...]:
    total = sums[0].sum()
    return tuple(
        EvAtCount(
            count=float(counts / rounds),
            true_count=float(true_counts / rounds),
            frequency=float(rounds / total),
            average_ev=float(ev / rounds),
            spread=float(max(squares / rounds - (ev / rounds) ** 2, 0) ** 0.5),
        )
        for rounds, counts, true_counts, ev, squares in sums.T
        if rounds >= max(_FEWEST_ROUNDS_TO_CHART, total / 5000)
    )


def net_profits(request: StudyRequest, plan: BetPlan, measured: Measured, pace: Pace) -> Net:
    money = request.money_of_hundredths

    def profits(moments: Moments) -> dict[str, Estimate]:
        return {
            "profit_per_shoe": mean_per_shoe(moments, "money", money),
            "profit_per_hour": mean_per_shoe(moments, "money", money * pace.shoes_an_hour_now),
            "with_main_bet_every_round": mean_per_shoe(moments, "every_round", money),
        }

    def of_count(name: str) -> CountNetProfit | None:
        if name not in plan.counts:
            return None
        moments = measured.moments[name]
        main = max(plan.mains, key=lambda main: moments[f"money_with_{main.id}"], default=None)
        as_counted = f"money_with_{main.id}" if main else "money"
        return CountNetProfit(
            **profits(moments),
            share_of_perfect=moments.ratio(as_counted, "perfect_money"),
            main_bet=main.name if main else None,
            with_that_main_bet=mean_per_shoe(moments, as_counted, money),
        )

    first = plan.wagers[0]
    return Net(
        stake=first.stake / 100,
        top_stake=plan.wagers[-1].stake / 100,
        main_stake=first.least_main_stake / 100,
        flat_profit_per_round=full_shoe_profit(plan.table, plan.bet, first) * money,
        perfect=NetProfit(**profits(measured.moments["perfect"])),
        count=of_count("count"),
        running_count=of_count("running_count"),
    )


def cut_points(
    request: StudyRequest, plan: BetPlan, measured: Measured, pace: Pace
) -> tuple[CutPoint, ...]:
    curves, money = measured.curves, request.money_of_hundredths
    return tuple(
        CutPoint(
            cut_card=cut,
            rounds_per_shoe=float(pace.rounds[cut]),
            perfect=curves["perfect"].mean(cut),
            count=curves["count"].mean(cut) if "count" in curves else None,
            net=curves["money"].mean(cut, 1 / plan.wagers[-1].stake) if plan.mains else None,
            money_per_hour=curves["money"].mean(cut, money * pace.shoes_an_hour[cut]),
        )
        for cut in charted_cuts(plan.table)
    )


def find_safe_cut(
    request: StudyRequest, plan: BetPlan, measured: Measured, pace: Pace
) -> tuple[int | None, tuple[int | None, int | None] | None]:
    """The cut at which perfect play stops being worthwhile, and its range at ±2 standard errors."""
    curve = measured.curves["money"]
    scale: Floats | float
    if request.worth_per_hour is None:
        level, scale = request.worth, 1 / plan.wagers[-1].stake
    else:
        level, scale = request.worth_per_hour, request.money_of_hundredths * pace.shoes_an_hour
    low, middle, high = (
        pace.first_cut_under(level, (curve.means + errors * curve.errors) * scale)
        for errors in (-2, 0, 2)
    )
    return middle, (low, high) if measured.shoes > 1 else None

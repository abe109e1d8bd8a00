"""The study of one bet: its counts, what they earn, and where the cut card stops them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

import numpy as np

from advisor import reports
from advisor.arrays import Floats, Integers
from advisor.execution.sources import Source
from advisor.execution.statistics import Moments
from advisor.execution.workers import Workers
from advisor.game.cards import RANKS
from advisor.game.counts import Count, CountKind, is_balanced, six_seven_fires, true_count
from advisor.game.stakes import is_open
from advisor.game.table import Bet, Table
from advisor.jobs.base import Progress
from advisor.jobs.study.counts import (
    Effects,
    Tags,
    TrainingRounds,
    as_written,
    best_count,
    candidate_tags,
    ideal_tags,
    running_counts_by_round,
    units_by_round,
    usual_unseen,
)
from advisor.jobs.study.measuring import (
    DealtShoes,
    Measured,
    Pace,
    StudyRequest,
    common_fields,
    mean_per_round,
    mean_per_shoe,
    measure_all,
    play_of,
)
from advisor.jobs.study.result import (
    BetStudy,
    CountNetProfit,
    CountPlay,
    CutPoint,
    EvAtCount,
    Net,
    NetProfit,
    SafeCut,
    SixSevenRule,
)
from advisor.jobs.study.wagers import PricedBets, Wager, full_shoe_profit, ramp_wagers
from advisor.pricing.prices import BatchPricer
from advisor.results import Estimate
from advisor.tables.load import load_table

# --- The traditional 6-and-7 rule for the tie, against perfect play


def six_seven_payouts(table: Table, bet: Bet) -> tuple[str, ...]:
    """The payouts at which the rule is tried; none where it does not apply."""
    applies = bet.id == "tie" and len(bet.lines) == 1 and not table.reshuffles
    return ("8:1", "9:1") if applies else ()


def _six_seven_sums(dealt: DealtShoes, tie: Bet, ev: Floats) -> Moments:
    fires = is_open(tie.last_round, dealt.number) & six_seven_fires(dealt.states.values)
    positive = dealt.is_worth_betting(tie, ev)
    by_round = {
        "fires": fires,
        "positive": positive,
        "right": fires & positive,
        "ev": ev * fires,
        "perfect_ev": ev * positive,
    }
    by_shoe = {name: dealt.per_shoe(values) for name, values in by_round.items()}
    return Moments.of(dealt.shoes_and_rounds() | by_shoe)


def six_seven_rule(moments: Moments) -> SixSevenRule:
    return SixSevenRule(
        frequency=mean_per_round(moments, "fires"),
        false_alarms=moments.estimate(lambda sums: 1 - sums["right"] / sums["fires"]),
        misses=moments.estimate(lambda sums: 1 - sums["right"] / sums["positive"]),
        average_ev=moments.ratio("ev", "fires"),
        units_per_shoe=mean_per_shoe(moments, "ev"),
        perfect_units_per_shoe=mean_per_shoe(moments, "perfect_ev"),
    )


# --- What is measured for one bet: perfect play and each count, in units and in money

# The chart of ev by count has this many bins on each side of zero. Counts beyond go in the last.
_BINS = 200
_BINS_OF_A_RUNNING_COUNT = 2000


@dataclass(frozen=True)
class BetPlan:
    table: Table
    bet: Bet
    wagers: tuple[Wager, ...]  # for 1, 2, … units; perfect play always makes the last
    mains: list[Bet]  # the main bets that can go beside any of the wagers
    counts: Mapping[str, Count]  # by their key in the result
    sheets: Mapping[str, Floats]  # each count's running counts by round
    job_rounds: int


def mains_beside(table: Table, wagers: tuple[Wager, ...]) -> list[Bet]:
    wanted = {side for wager in wagers for stakes in wager.main_stakes.values() for side in stakes}
    return [bet for bet in table.bets.values() if bet.id in wanted]


class _BetMeasurer:
    def __init__(self, plan: BetPlan) -> None:
        self.plan, self.bets = plan, [plan.bet, *plan.mains]
        self.pricer = BatchPricer(plan.table, self.bets, job_rounds=plan.job_rounds)
        self.bet_pricer = BatchPricer(plan.table, [plan.bet], job_rounds=plan.job_rounds)
        self.tie_pricers = {}  # by payout, for the 6-and-7 rule
        for pays in six_seven_payouts(plan.table, plan.bet):
            table = load_table(plan.table, pays={"tie": pays})
            self.tie_pricers[pays] = BatchPricer(
                table, [table.bet("tie")], job_rounds=plan.job_rounds
            )

    def __call__(self, batch: Source) -> Measured:
        plan, bet = self.plan, self.plan.bet
        dealt = DealtShoes(plan.table, batch, suits=self.pricer.needs_suits)
        priced = PricedBets(self.bets, self.pricer.ev(dealt.states), dealt.number)
        ev, offered = priced.ev[bet.id], is_open(bet.last_round, dealt.number)
        values = {name: count.value(dealt.states) for name, count in plan.counts.items()}
        units = {"perfect": dealt.is_worth_betting(bet, ev).astype(np.int64)} | {
            name: count.units_at(values[name]) * offered for name, count in plan.counts.items()
        }
        squares = dealt.mean_squares(self.bet_pricer, np.any(list(units.values()), axis=0))
        columns = {name: dealt.play_columns(staked, ev, squares) for name, staked in units.items()}

        perfect_money = priced.perfect_profit(bet.id, plan.wagers[-1])
        columns["perfect"] |= {
            "money": dealt.per_shoe(perfect_money),
            "every_round": self._every_round(dealt, priced, units["perfect"] * len(plan.wagers)),
        }
        totals = {"rounds_by_cut": dealt.total_by_cut()}
        for name, count in plan.counts.items():
            by_sheet = units_by_round(plan.sheets[name], count.running(dealt.states), dealt.number)
            columns[name] |= self._money_columns(dealt, priced, units[name]) | {
                "ev_by_sheet": dealt.per_shoe(ev * by_sheet * offered),
                "perfect_ev": columns["perfect"]["ev"] * len(count.steps),
                "perfect_money": columns["perfect"]["money"],
            }
            totals[name] = _sums_by_count(dealt, count, values[name], ev)

        curves = {name: ev * units[name] for name in units if name != "running_count"}
        curves["money"] = perfect_money
        moments = {name: Moments.of(sums) for name, sums in columns.items()}
        for pays, pricer in self.tie_pricers.items():
            moments[pays] = _six_seven_sums(dealt, bet, pricer.ev(dealt.states)[:, 0])
        by_cut = {name: dealt.by_cut(by_round) for name, by_round in curves.items()}
        return Measured(moments, by_cut, totals)

    def _money_columns(
        self, dealt: DealtShoes, priced: PricedBets, units: Integers
    ) -> dict[str, Floats]:
        mains = {"money": None} | {f"money_with_{main.id}": main.id for main in self.plan.mains}
        money = {
            key: dealt.per_shoe(self._money(priced, units, main)) for key, main in mains.items()
        }
        return money | {"every_round": self._every_round(dealt, priced, units)}

    def _money(self, priced: PricedBets, units: Integers, main: str | None = None) -> Floats:
        money = np.zeros(len(units))
        for level, wager in enumerate(self.plan.wagers, 1):
            money += priced.profit(self.plan.bet.id, wager, main) * (units == level)
        return money

    def _every_round(self, dealt: DealtShoes, priced: PricedBets, units: Integers) -> Floats:
        """Money per shoe if the smallest wager's main bet is also placed in all other rounds."""
        waiting = np.nan_to_num(priced.main_profit(self.plan.wagers[0]), neginf=0)
        return dealt.per_shoe(np.where(units > 0, self._money(priced, units), waiting))


def _sums_by_count(dealt: DealtShoes, count: Count, value: Floats, ev: Floats) -> Floats:
    """By bin: the rounds, and the sums of their counts, true counts, evs and squared evs."""
    largest, states = max(map(abs, count.tags)), dealt.states
    if count.kind == "true":
        width, bins, true = largest / 2, _BINS, value
    else:
        width, bins = min(largest, max(largest / 4, 1)), _BINS_OF_A_RUNNING_COUNT
        true = true_count(states.values, states.decks, count.tags, states.ranks)
    place = np.clip(np.floor(value / width), -bins, bins).astype(np.intp) + bins
    rows = dealt.is_dealt
    weights = (np.ones(len(ev)), value, true, ev, ev**2)
    return np.array([np.bincount(place[rows], weight[rows], 2 * bins + 1) for weight in weights])


# --- Turn the sums measured for one bet into the figures of its result

_FEWEST_ROUNDS_TO_CHART = 30


def count_play(
    request: StudyRequest, plan: BetPlan, measured: Measured, effects: Effects, name: str
) -> CountPlay:
    count, moments = plan.counts[name], measured.moments[name]
    return CountPlay(
        **vars(play_of(moments)),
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
        for cut in pace.charted_cuts()
    )


def find_safe_cut(measured: Measured, pace: Pace, level: float, scale: Floats | float) -> SafeCut:
    """`scale` turns hundredths a shoe into the terms of the level."""
    curve = measured.curves["money"]
    low, cut, high = (
        pace.first_cut_under(level, (curve.means + errors * curve.errors) * scale)
        for errors in (-2, 0, 2)
    )
    return SafeCut(
        cut_card=cut,
        interval=(low, high) if measured.shoes > 1 else None,
        rounds_lost=None if cut is None else pace.rounds_lost(cut),
    )


# --- The study of one bet, from its request to its findings

_USUAL_WORTH = 0.1  # units a shoe


def study_bet(
    request: StudyRequest, source: Source, workers: Workers, progress: Progress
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
    mains = mains_beside(table, wagers)
    plan = BetPlan(table, bet, wagers, mains, counts, sheets, source.estimated_rounds(table))
    measured = measure_all(
        partial(_BetMeasurer, plan), source.tasks(), len(source), workers, progress
    )

    pace, count = Pace(request, measured), counts.get("count")
    plays = {name: count_play(request, plan, measured, effects, name) for name in counts}
    rules = {pays: six_seven_rule(measured.moments[pays]) for pays in six_seven_payouts(table, bet)}
    hourly, top_stake = request.money_of_hundredths * pace.shoes_an_hour, wagers[-1].stake
    least_per_hour = request.least_per_hour
    if request.worth:
        least_per_hour = float(request.worth * top_stake * hourly[table.cut_card])
    safe_cut = find_safe_cut(measured, pace, least_per_hour, hourly)
    worth = None if request.worth_per_hour else request.worth or _USUAL_WORTH
    at_worth = find_safe_cut(measured, pace, worth, 1 / top_stake) if worth else safe_cut
    return BetStudy(
        **common_fields(request, source, measured),
        bet=bet.id,
        name=bet.name,
        pays=bet.payout_text,
        full_shoe_ev=effects.full_shoe_ev,
        effects_of_removal=dict(zip(RANKS, effects.by_value, strict=False)),
        effects_by_rank=dict(zip(RANKS, effects.by_rank, strict=True)),
        perfect=play_of(measured.moments["perfect"]),
        count=plays.get("count"),
        running_count=plays.get("running_count"),
        count_origin=reports.study.count_origin(request, count, wagers[0], effects),
        count_warnings=tuple(reports.study.count_warnings(request, count, effects)),
        net=net_profits(request, plan, measured, pace),
        cut_card_curve=cut_points(request, plan, measured, pace),
        least_per_hour=least_per_hour,
        safe_cut=safe_cut,
        worth=worth,
        worth_per_hour=request.worth_per_hour,
        not_worth_from_cut=at_worth.cut_card,
        not_worth_from_cut_interval=at_worth.interval,
        rounds_lost_at_that_cut=at_worth.rounds_lost,
        six_seven=rules or None,
    )


def _counts(
    request: StudyRequest, source: Source, bet: Bet, wager: Wager, effects: Effects
) -> dict[str, Count]:
    """The counts to score, by their key in the result."""
    if request.table.reshuffles:
        return {}
    if request.count:
        return {"count": request.count}
    searches = _searches(request, bet, wager, effects)
    if not any(searches.values()):
        return {}
    rounds = TrainingRounds.deal(
        request.table, [bet, *mains_beside(request.table, (wager,))], source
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

"""What is measured for one bet: perfect play and each count, in units and in money."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from advisor.arrays import Floats, Integers
from advisor.execution.sources import Source
from advisor.execution.statistics import Moments
from advisor.game.bets import Bet
from advisor.game.counts import Count, true_count
from advisor.game.limits import is_open
from advisor.game.table import Table
from advisor.jobs.study.cut_card import cut_curve, rounds_by_cut
from advisor.jobs.study.dealing import DealtShoes, Measured
from advisor.jobs.study.one_bet import six_seven
from advisor.jobs.study.plays import is_worth_betting, mean_squares, play_columns
from advisor.jobs.study.sheet import units_by_round
from advisor.jobs.study.wagers import PricedBets, Wager
from advisor.odds.batch import BatchPricer

# The chart of ev by count has this many bins on each side of zero. Counts beyond go in the last.
_BINS = 200
_BINS_OF_A_RUNNING_COUNT = 2000


@dataclass(frozen=True)
class BetPlan:
    table: Table
    bet: Bet
    wagers: tuple[Wager, ...]  # for 1, 2, … units; perfect play always makes the last
    counts: Mapping[str, Count]  # by their key in the result
    sheets: Mapping[str, Floats]  # each count's running counts by round
    job_rounds: int

    @property
    def mains(self) -> list[Bet]:
        """The main bets that can go beside the smallest wager or any other."""
        return mains_beside(self.table, self.wagers)

    def measurer(self) -> Callable[[Source], Measured]:
        return _BetMeasurer(self).measure


def mains_beside(table: Table, wagers: tuple[Wager, ...]) -> list[Bet]:
    wanted = {main for wager in wagers for main in wager.main_stakes}
    return [bet for bet in table.bets.values() if bet.id in wanted]


class _BetMeasurer:
    def __init__(self, plan: BetPlan) -> None:
        self.plan, self.bets = plan, [plan.bet, *plan.mains]
        self.pricer = BatchPricer(plan.table, self.bets, job_rounds=plan.job_rounds)
        self.bet_pricer = BatchPricer(plan.table, [plan.bet], job_rounds=plan.job_rounds)
        self.six_seven = (
            six_seven.SixSevenMeasurer(plan.table, job_rounds=plan.job_rounds)
            if six_seven.six_seven_applies(plan.bet)
            else None
        )

    def measure(self, batch: Source) -> Measured:
        plan, bet = self.plan, self.plan.bet
        dealt = DealtShoes(plan.table, batch, suits=self.pricer.needs_suits)
        priced = PricedBets(self.bets, self.pricer.ev(dealt.states), dealt.number)
        ev, offered = priced.ev[bet.id], is_open(bet.last_round, dealt.number)
        values = {name: count.value(dealt.states) for name, count in plan.counts.items()}
        units = {"perfect": is_worth_betting(bet, dealt.number, ev).astype(np.int64)} | {
            name: count.units_at(values[name]) * offered for name, count in plan.counts.items()
        }
        squares = mean_squares(self.bet_pricer, dealt.states, np.any(list(units.values()), axis=0))
        columns = {name: play_columns(dealt, staked, ev, squares) for name, staked in units.items()}

        perfect_money = priced.perfect_profit(bet.id, plan.wagers[-1])
        columns["perfect"] |= {
            "money": dealt.per_shoe(perfect_money),
            "every_round": self._every_round(dealt, priced, units["perfect"] * len(plan.wagers)),
        }
        totals = rounds_by_cut(dealt)
        for name, count in plan.counts.items():
            by_sheet = units_by_round(plan.sheets[name], count.running(dealt.states), dealt.number)
            columns[name] |= self._money_columns(dealt, priced, units[name]) | {
                "ev_by_sheet": dealt.per_shoe(ev * by_sheet * offered),
                "perfect_ev": columns["perfect"]["ev"] * len(count.steps),
                "perfect_money": columns["perfect"]["money"],
            }
            totals[name] = _sums_by_count(dealt, count, values[name], ev)

        curves = {name: ev * units[name] for name in units if name != "running_count"}
        return Measured(
            {name: Moments.of(sums) for name, sums in columns.items()}
            | (self.six_seven.measure(dealt) if self.six_seven else {}),
            {
                name: cut_curve(dealt, by_round)
                for name, by_round in (curves | {"money": perfect_money}).items()
            },
            totals,
        )

    def _money_columns(
        self, dealt: DealtShoes, priced: PricedBets, units: Integers
    ) -> dict[str, Floats]:
        def money(main: str | None) -> Floats:
            return dealt.per_shoe(self._money(priced, units, main))

        fixed = {f"money_with_{main.id}": money(main.id) for main in self.plan.mains}
        return fixed | {
            "money": money(None),
            "every_round": self._every_round(dealt, priced, units),
        }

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

"""The traditional 6-and-7 rule for the tie, against perfect play."""

from advisor.execution.statistics import Moments
from advisor.game.bets import Bet
from advisor.game.counts import six_seven_fires
from advisor.game.limits import is_open
from advisor.game.table import Table
from advisor.jobs.study.dealing import DealtShoes, always_defined, mean_per_shoe
from advisor.jobs.study.plays import is_worth_betting
from advisor.jobs.study.result import SixSevenRule
from advisor.odds.batch import BatchPricer
from advisor.tables.load import load_table

SIX_SEVEN_PAYOUTS = ("8:1", "9:1")


def six_seven_applies(bet: Bet) -> bool:
    return bet.id == "tie" and len(bet.lines) == 1


class SixSevenMeasurer:
    def __init__(self, table: Table, *, job_rounds: int) -> None:
        tables = {pays: load_table(table, pays={"tie": pays}) for pays in SIX_SEVEN_PAYOUTS}
        self._tie = table.bets["tie"]
        self._pricers = {
            pays: BatchPricer(variant, [variant.bets["tie"]], job_rounds=job_rounds)
            for pays, variant in tables.items()
        }

    def measure(self, dealt: DealtShoes) -> dict[str, Moments]:
        """The rule's sums for each payout."""
        fires = is_open(self._tie.last_round, dealt.number) & six_seven_fires(dealt.states.values)
        moments = {}
        for pays, pricer in self._pricers.items():
            ev = pricer.ev(dealt.states)[:, 0]
            positive = is_worth_betting(self._tie, dealt.number, ev)
            by_round = {
                "fires": fires,
                "positive": positive,
                "right": fires & positive,
                "ev": ev * fires,
                "perfect_ev": ev * positive,
            }
            by_shoe = {name: dealt.per_shoe(values) for name, values in by_round.items()}
            moments[pays] = Moments.of(dealt.shoes_and_rounds() | by_shoe)
        return moments


def six_seven_rule(moments: Moments) -> SixSevenRule:
    return SixSevenRule(
        frequency=always_defined(moments, lambda sums: sums["fires"] / sums["rounds"]),
        false_alarms=moments.estimate(lambda sums: 1 - sums["right"] / sums["fires"]),
        misses=moments.estimate(lambda sums: 1 - sums["right"] / sums["positive"]),
        average_ev=moments.ratio("ev", "fires"),
        units_per_shoe=mean_per_shoe(moments, "ev"),
        perfect_units_per_shoe=mean_per_shoe(moments, "perfect_ev"),
    )

"""An audit's answers and notes in words. They are about a person, so none says more than it can."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

from advisor.jobs.audit.result import ALARM_LEVEL, FittedRule, Payouts, StakeFigures, Timing
from advisor.ledger.luck_shares import BEYOND_LUCK
from advisor.results import Note
from advisor.text import counted

# Past this, doubts about the record outweigh the arithmetic, so no rarer chance is put in words.
RAREST_IN_WORDS = 1e-6
# The test finds a steady counter nearly always in this many shoes, and often misses one in half.
SHOES_TO_FIND_A_COUNTER = 20


def one_in(chance: float, noun: str) -> str:
    """As in "about 1 record in 4,000", rounded towards the commoner."""
    if chance < RAREST_IN_WORDS:
        return f"fewer than 1 {noun} in a million"
    odds = round(1 / chance)
    rough = odds - odds % 10 ** (len(str(odds)) - 1)
    return f"about 1 {noun} in {rough:,}"


def _listed(names: list[str]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]]) if len(names) > 1 else names[0]


@dataclass(frozen=True)
class ResultAnswer(Note):
    figures: StakeFigures
    rounds_per_hour: int

    def __str__(self) -> str:
        own = self.figures
        if not own.bets:
            return "The record does not say enough to settle any stake."
        real = f"{'Won' if own.profit > 0 else 'Lost'} {abs(own.profit):,.2f}"
        due = f"{'win' if own.expected_profit > 0 else 'lose'} {abs(own.expected_profit):,.2f}"
        hourly = "earn" if own.expected_per_hour > 0 else "cost"
        return (
            f"{real if own.profit else 'Broke even'} on {counted(own.bets, 'stake')} that "
            f"{'was' if own.bets == 1 else 'were'} expected to {due}. {self._luck()} "
            f"On average such stakes {hourly} {abs(own.expected_per_hour):,.2f} an hour, at "
            f"{counted(self.rounds_per_hour, 'round')} an hour."
        )

    def _luck(self) -> str:
        own = self.figures
        did_well = own.profit > own.expected_profit
        if not own.beyond_luck:
            said = own.luck.sentence(did_well=did_well, same_stakes_only=True)
            if min(own.luck.better, own.luck.worse) >= BEYOND_LUCK:
                return said
            return (
                f"{said} That is not yet beyond luck, since stakes that follow results, or one "
                "bettor among several, get there more often."
            )
        return (
            f"That is beyond luck: on fair shoes fewer than 1 player in {1 / BEYOND_LUCK:,.0f} "
            f"does this {'well' if did_well else 'badly'}, counting or not. Before concluding "
            "anything about a person, check the record for slips, missing stakes, copied rounds "
            "or swapped sides, and for stakes written beside the wrong round."
        )


@dataclass(frozen=True)
class TimingAnswer(Note):
    timing: Mapping[str, Timing]  # by the bet's name
    tests: int  # in the whole record

    def __str__(self) -> str:
        if not self.timing:
            return "Without the cards, the record cannot show whether the stakes followed the edge."
        if following := {name: each for name, each in self.timing.items() if each.follows_edge}:
            found = " ".join(self._found(name, each) for name, each in following.items())
            return (
                f"{found} This is evidence of what the stakes did, not of how they were chosen or "
                "by whom, and it holds only if the record is complete and was not picked for "
                "looking odd."
            )
        tested = [each for each in self.timing.values() if each.stakes_vary]
        if not tested:
            return "The stakes were flat, or alike in every shoe, so there is no timing to test."
        if not any(each.enough_shoes for each in tested):
            return f"Too few shoes to tell whether the stakes followed the edge{self._among()}."
        return f"{self._not_found()} {self._could_miss(max(each.shoes for each in tested))}"

    def _among(self) -> str:
        return f", allowing for {self.tests:,} tests" if self.tests > 1 else ""

    def _found(self, name: str, timing: Timing) -> str:
        loses = " Even so, they were expected to lose." if timing.mean_edge < 0 else ""
        return (
            f"The {name} stakes followed the exact edge over {counted(timing.shoes, 'shoe')}: it "
            f"averaged {timing.mean_edge:+.2%} on the money staked, against the usual "
            f"{timing.usual_edge:+.2%}. Without regard to the cards, stakes follow it so closely "
            f"in {one_in(timing.p_value, 'record')}{self._among()}.{loses}"
        )

    def _not_found(self) -> str:
        name, closest = min(self.timing.items(), key=lambda each: each[1].p_value)
        if closest.p_value > 0.05:
            return "No sign that the stakes followed the edge."
        return (
            f"The {name} stakes leaned towards the better rounds, as they do by chance in "
            f"{one_in(closest.p_value, 'record')}. That is not a finding: this audit asks for 1 in "
            f"{1 / ALARM_LEVEL:,.0f}."
        )

    @staticmethod
    def _could_miss(shoes: int) -> str:
        if shoes < SHOES_TO_FIND_A_COUNTER:
            return (
                f"With {counted(shoes, 'shoe')} a counter could well be missed; it takes about "
                f"{SHOES_TO_FIND_A_COUNTER}."
            )
        return "So many shoes usually show a steady counter, but may miss an occasional one."


@dataclass(frozen=True)
class RuleAnswer(Note):
    bet: str  # its name
    rule: FittedRule

    def __str__(self) -> str:
        rule = self.rule
        if rule.tags is None:
            best = f"an exact edge of {rule.trigger:+.2%} or more, which no count tried matches"
        else:
            tags = ",".join(f"{tag:g}" for tag in rule.tags)
            whose = "the published tags" if rule.is_published else "the tags"
            ranks = "ace to ten" if len(rule.tags) == 10 else "ace to king"
            best = f"a {rule.kind} count of {rule.trigger:g} or more with {whose} {tags} ({ranks})"
        main = ", after the main bet that the table demands" if rule.main_bet_cost else ""
        units, hourly = rule.units_per_shoe, rule.money_per_hour
        return (
            f"Best fit for {self.bet}: {best}. The larger stakes came on "
            f"{rule.raised_at_trigger:,} of {counted(rule.rounds_at_trigger, 'such round')}, and "
            f"on {counted(rule.raised_below_trigger, 'other')}. In simulated shoes, betting just "
            f"those rounds makes {units:+.3f} ± {units.error or 0:.3f} units a shoe: at a stake of "
            f"{rule.stake:,.2f}, {hourly:+,.2f} ± {hourly.error or 0:,.2f} an hour{main}. Similar "
            "counts fit nearly as well, so this does not show which was used, if any."
        )


@dataclass(frozen=True)
class PayoutAnswer(Note):
    payouts: Payouts

    def __str__(self) -> str:
        checked, wrong = self.payouts.checked, self.payouts.wrong
        if not checked:
            return (
                "The record gives no payout or balance to check. If a column holds one, name it "
                "with --column payout=NAME or --column balance=NAME."
            )
        if not wrong:
            return f"The record agrees with the table's payouts in {_all(checked)} checked."
        difference = self.payouts.difference
        how = f"{abs(difference):,.2f} {'more' if difference > 0 else 'less'} than was due"
        total = f": in all, the bettor got {how}. The result is what was due" if difference else ""
        causes = ["a wrong payment", "a slip in the record", "other terms than this table's"]
        if any(each.seen_in == "balance" for each in wrong):
            causes.append("chips bought or cashed")
        return (
            f"The record differs from the table's payouts in {len(wrong):,} of "
            f"{counted(checked, 'round')} checked{total}. The cause may be "
            f"{', '.join(causes[:-1])} or {causes[-1]}."
        )


def _all(rounds: int) -> str:
    return "the one round" if rounds == 1 else f"all {rounds:,} rounds"


class PayoutMeaning(Enum):
    NET = "the profit, negative for a loss"
    WINNINGS = "the winnings, 0 for a loss"
    RETURN = "the winnings with the stake returned"
    SIZE = "the amount won or lost, without a sign"


class BalanceMeaning(Enum):
    AFTER = "after the round is settled"
    BEFORE = "before the stake is placed"
    BETWEEN = "after the stake is placed and before it is settled"


@dataclass(frozen=True)
class ReadAs(Note):
    meaning: PayoutMeaning | BalanceMeaning

    def __str__(self) -> str:
        if isinstance(self.meaning, PayoutMeaning):
            return f"A payout is read as {self.meaning.value}."
        return f"A balance is read as standing {self.meaning.value}."


@dataclass(frozen=True)
class StakesLeftOut(Note):
    stakes: int
    bets: tuple[str, ...]  # names

    def __str__(self) -> str:
        return (
            f"The result leaves out {counted(self.stakes, 'stake')} on {_listed(list(self.bets))}: "
            "the record gives too little of the cards to settle them all, and counting only those "
            "that it does settle would bias the result."
        )


@dataclass(frozen=True)
class StakesJoined(Note):
    stakes: int

    def __str__(self) -> str:
        return (
            f"{counted(self.stakes, 'stake')} had the same bettor, bet and round as another, and "
            "each was added to that one. If they are copies, remove them from the record."
        )


@dataclass(frozen=True)
class ShoesRepeated(Note):
    shoes: int

    def __str__(self) -> str:
        return (
            f"The cards of {counted(self.shoes, 'shoe')} repeat those of an earlier one. The "
            "timing test counts them once for each bettor, but the result counts every stake."
        )


@dataclass(frozen=True)
class PricedFromFullShoe(Note):
    def __str__(self) -> str:
        return "Without cards, expected profit takes every round at a full shoe's edge."

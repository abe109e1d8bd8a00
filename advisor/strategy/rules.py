"""A system's pick: rules that are tried in order, of which the first to apply decides.

The rules are built from `[pick]`, played, described in plain English, and searched for any that
can never be reached.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Indices, Integers
from advisor.game.roads import BLUE, NOBODY, RED
from advisor.game.rounds import Rounds
from advisor.game.stakes import LOST, PUSHED, WON
from advisor.game.table import Table
from advisor.ledger.priced import PricedRounds
from advisor.strategy.catalogue import bets_behind, check_bet, describe_bet
from advisor.strategy.conditions import (
    EndsIn,
    RoadColour,
    RuleCondition,
    Situations,
    SituationSpace,
    Within,
    conditions_of,
    implied_by,
    is_covered,
)
from advisor.strategy.history import (
    COIN,
    FOLLOWERS,
    LETTERS,
    NO_ANSWER,
    ROADS,
    Machine,
    build_machine,
    history_of,
    pattern_machine,
)
from advisor.strategy.protocol import Pick, SystemKeyError, Traits, at_key
from advisor.strategy.schema import SOURCES, SWITCHES, BettingKeys, PickKeys, Shares
from advisor.strategy.steps import in_units
from advisor.text import counted, listed

_SIDES = ("banker", "player")  # by BANKER and PLAYER
_OTHER_SIDE = {"banker": "player", "player": "banker"}


class Choice(NamedTuple):
    """One thing that a rule can do."""

    key: str  # where it stands in the system
    label: str  # its name beside a round that it decided
    shares: Shares
    pattern: str | None = None

    @property
    def follower(self) -> str | None:
        return next((word for word in self.shares if word in FOLLOWERS), None)

    @property
    def guide(self) -> str | None:
        """What its follower must wait for on the scoreboard, if anything."""
        guide = self.follower and FOLLOWERS[self.follower].guide
        return None if guide == COIN else guide

    def shares_backing(self, side: str) -> Shares:
        """The shares by bet, when the choice's follower is on this side."""
        shares: Shares = {}
        for word, share in self.shares.items():
            bet = side if word in FOLLOWERS else word
            shares[bet] = shares.get(bet, 0) + share
        return shares


@dataclass(frozen=True)
class Rule:
    key: str
    source: str  # one of SOURCES
    choices: tuple[Choice, ...]
    machine: Machine | None  # answers with an index in `choices`; None if there is only one
    conditions: tuple[RuleCondition, ...]

    def options(self, priced: PricedRounds) -> Indices:
        """Before each round: twice the place of its choice, plus the side that the choice's
        follower is on. Negative where the rule does not apply."""
        history = history_of(priced)
        places = self.machine.run(history) if self.machine else np.zeros(len(priced), np.intp)
        options = 2 * places
        for word in {choice.follower for choice in self.choices} - {None}:
            side = history.backed_by(FOLLOWERS[str(word)])
            uses = np.array([*(choice.follower == word for choice in self.choices), False])
            followed = np.where(side == NOBODY, NO_ANSWER, options + side)
            options = np.where(uses.take(places), followed, options) if self.machine else followed
        if self.conditions:
            met = np.logical_and.reduce([condition.met(priced) for condition in self.conditions])
            return np.where(met, options, NO_ANSWER)
        return options


@dataclass(frozen=True)
class RulePick(Pick):
    rules: tuple[Rule, ...]
    switch_after_losses: int  # 0 for never
    switch_after_wins: int

    @cached_property
    def choices(self) -> tuple[Choice, ...]:
        return tuple(choice for rule in self.rules for choice in rule.choices)

    @property
    def targets(self) -> list[str]:
        """Every bet's id and follower that some choice names."""
        return [word for choice in self.choices for word in choice.shares]

    @property
    def switches(self) -> bool:
        return bool(self.switch_after_losses or self.switch_after_wins)

    @property
    def traits(self) -> Traits:  # type: ignore[override]
        traits = (condition.traits for rule in self.rules for condition in rule.conditions)
        return reduce(or_, traits, Traits(has_written_rules=True))

    @property
    def named_bets(self) -> tuple[str, ...]:
        bets = [bet for word in self.targets for bet in bets_behind(word)]
        return tuple(dict.fromkeys([*bets, *(_SIDES if self.switches else ())]))

    @cached_property
    def parts(self) -> int:  # type: ignore[override]
        shares = (share for choice in self.choices for share in choice.shares.values())
        return 100 if any(share % 100 for share in shares) else 1

    def unmet_need(self, rounds: Rounds) -> str | None:
        conditions = (condition for rule in self.rules for condition in rule.conditions)
        needs = (condition.unmet_need(rounds) for condition in conditions)
        return next(filter(None, needs), None)

    def units(self, priced: PricedRounds) -> Integers:
        return self._units_by_option(priced).take(self._options(priced), axis=0)

    def rule_names(self, priced: PricedRounds) -> Sequence[str | None]:
        labels = [None, *(choice.label for choice in self.choices for _ in _SIDES)]
        labels += [label and f"{label}, switched" for label in labels]
        return [labels[option] for option in self._options(priced).tolist()]

    @cached_property
    def _shares(self) -> list[Shares]:
        """By option: none; each choice with its follower on each side; then all those switched."""
        shares = [{}, *(choice.shares_backing(side) for choice in self.choices for side in _SIDES)]
        if self.switches:
            shares += [{_OTHER_SIDE.get(bet, bet): n for bet, n in own.items()} for own in shares]
        return shares

    def _options(self, priced: PricedRounds) -> Indices:
        """Before each round, an index into `_shares`."""
        options, first = None, 1
        for rule in self.rules:
            own = rule.options(priced)
            own = np.where(own < 0, 0, own + first)
            options = own if options is None else np.where(options, options, own)
            first += 2 * len(rule.choices)
        assert options is not None
        if not self.switches:
            return options
        as_picked, switched = self._results(priced, options, options + first)
        inputs = 3 * (as_picked + 1) + switched + 1
        return options + first * self._switch.run(history_of(priced), inputs)

    def _units_by_option(self, priced: PricedRounds) -> Integers:
        table = np.zeros((len(self._shares), len(priced.bets)), np.int64)
        for option, shares in enumerate(self._shares):
            for bet, share in shares.items():
                table[option, priced.bets.index(bet)] = share * self.parts // 100
        return table

    def _results(self, priced: PricedRounds, *alternatives: Indices) -> Iterator[NDArray[np.int8]]:
        """For each array of options: WON, LOST or PUSHED by round, from the net of its bets."""
        units, paid = self._units_by_option(priced).astype(np.float64), {}
        for column in map(priced.bets.index, self.named_bets):
            # A bet that the record does not settle has line -1, which is made to pay nothing.
            payouts = np.array([*priced.pricer.bets[column].payouts, 0], np.float64)
            paid[column] = payouts.take(priced.decided[:, column])
        for options in alternatives:
            net = sum(units[:, column].take(options) * paid[column] for column in paid)
            yield np.sign(net).astype(np.int8)

    @cached_property
    def _switch(self) -> Machine:
        """A machine that outputs 1 while the sides are switched. Each round's input holds two
        results as base-3 digits: that of the bets as picked, and that of the same bets switched.
        """

        def move(state: tuple[int, int, int], both_results: int) -> tuple[int, int, int]:
            switched, losses, wins = state
            result = divmod(both_results, 3)[switched] - 1
            if result == PUSHED:
                return state
            losses = losses + 1 if self.switch_after_losses and result == LOST else 0
            wins = wins + 1 if self.switch_after_wins and result == WON else 0
            if 0 < losses == self.switch_after_losses or 0 < wins == self.switch_after_wins:
                return 1 - switched, 0, 0
            return switched, losses, wins

        return build_machine((0, 0, 0), move, lambda state: state[0], inputs=9)


def build_rules(keys: PickKeys) -> RulePick:
    """Build a system's pick. With no rules it bets Banker, as a progression does."""
    shared = conditions_of(keys.when)
    rules = [] if keys.rules else [_rule(keys, "pick", shared, None)]
    for number, rule in enumerate(keys.rules, 1):
        conditions = shared + conditions_of(rule.when)
        rules.append(_rule(rule, f"pick.rules.{number}", conditions, rule.name or f"rule {number}"))
    pick = RulePick(tuple(rules), keys.switch_after_losses, keys.switch_after_wins)
    if not pick.targets:
        raise SystemKeyError("pick", "never bets. Give some rule a bet.")
    if pick.switches and not {*_SIDES, *FOLLOWERS}.intersection(pick.targets):
        problem = "there is no side to switch. Bet on banker or player."
        raise SystemKeyError(f"pick.{keys.given(SWITCHES)[0]}", problem)
    return pick


def _rule(
    keys: BettingKeys, place: str, conditions: tuple[RuleCondition, ...], name: str | None
) -> Rule:
    """`name` is None for the one rule that stands in `[pick]` itself."""
    source = keys.one_of(SOURCES) or "side"
    key, machine = f"{place}.{source}", None
    if keys.after:
        choices = [
            Choice(f"{key}.{pattern}", f"after {pattern}", shares, pattern)
            for pattern, shares in keys.after.items()
        ]
        machine = pattern_machine(list(keys.after))
    elif template := keys.repeat:
        shown = template if len(template) <= 12 else "the template"
        choices = [
            Choice(key, f"place {number} of {shown}", {_SIDES[LETTERS.index(letter)]: 100})
            for number, letter in enumerate(template, 1)
        ]
        machine = build_machine(0, lambda at, _: (at + 1) % len(template), int, len(LETTERS))
    else:
        shares = keys.bets or keys.side
        choices = [Choice(key, name or " and ".join(shares) or "sit out", shares)]
    if name and machine:
        choices = [choice._replace(label=f"{name}: {choice.label}") for choice in choices]
    return Rule(place, source, tuple(choices), machine, conditions)


def check_bets(pick: RulePick, table: Table) -> None:
    """Refuse a bet that this table lacks, naming the first key that asks for it."""
    asked = [(choice.key, word) for choice in pick.choices for word in choice.shares]
    for key, word in [*asked, *(("pick", bet) for bet in pick.named_bets)]:
        with at_key(key):
            check_bet(word, table)


def describe_rules(pick: RulePick, table: Table) -> Iterator[str]:
    """Sentences made from the tables that are run, so that they cannot differ from the play."""
    has_several = len(pick.rules) > 1
    shared = [
        condition
        for condition in pick.rules[0].conditions
        if has_several and all(condition in rule.conditions for rule in pick.rules)
    ]
    if shared:
        yield f"Bet only when {listed([condition.clause for condition in shared])}."
    if has_several:
        yield "Before each round, follow the first of these rules that applies. If none does, wait."
    for number, rule in enumerate(pick.rules, 1):
        own = replace(rule, conditions=tuple(c for c in rule.conditions if c not in shared))
        first, *rest = _describe_rule(own, table, is_alone=not has_several, switches=pick.switches)
        first = first[0].upper() + first[1:]
        yield f"Rule {number}: {first}" if has_several else first
        yield from rest
    if runs := describe_runs(pick.switch_after_losses, pick.switch_after_wins):
        yield (
            f"Switch to the other side after {runs}, and back again in the "
            "same way. A push does not count, and each shoe starts unswitched."
        )


def _describe_rule(rule: Rule, table: Table, *, is_alone: bool, switches: bool) -> Iterator[str]:
    when = listed([condition.clause for condition in rule.conditions])
    opening = f"When {when}, " if when else ""
    if rule.source == "after":
        yield f"{opening}go by how this shoe's decisions end, with ties skipped:"
        for choice in rule.choices:
            yield f"  after {' '.join(choice.pattern or '')}, {_describe_choice(choice, table)}."
        lengths = {len(choice.pattern or "") for choice in rule.choices}
        if len(lengths) > 1:
            yield "The longest pattern that matches decides."
        if is_alone:
            yield "If none matches, do not bet."
    elif rule.source == "repeat":
        sides = ", ".join(describe_bet(next(iter(choice.shares)), table) for choice in rule.choices)
        yield f"{opening}bet by this template, over and over: {sides}."
        yield "It starts afresh in each shoe, and moves on with each round that is no tie."
    else:
        (choice,) = rule.choices
        always = " in every round" if is_alone and not (when or choice.follower) else ""
        always = " at first" if switches and is_alone else always
        yield f"{opening}{_describe_choice(choice, table)}{always}."
        if choice.guide and is_alone:
            yield "Ties are skipped. In each shoe, wait until there is a side to go by."
    if when and is_alone:
        yield "In other rounds, do not bet."


def _describe_choice(choice: Choice, table: Table) -> str:
    if not choice.shares:
        return "do not bet"
    if list(choice.shares.values()) == [100]:
        return f"bet on {describe_bet(next(iter(choice.shares)), table)}"
    shares = (
        f"{'the stake' if share == 100 else f'{in_units(share)} times the stake'} "
        f"on {describe_bet(bet, table)}"
        for bet, share in choice.shares.items()
    )
    return f"bet {listed(list(shares))}"


def describe_runs(losses: int, wins: int) -> str:
    """As in "2 losses or 1 win in a row". Empty if both are 0."""
    runs = [f"{losses} loss{'es' * (losses > 1)}"] if losses else []
    runs += [counted(wins, "win")] if wins else []
    return " or ".join(runs) + (" in a row" if max(losses, wins) > 1 else "")


def unreachable_rules(pick: RulePick, most_rounds: float) -> Iterator[tuple[list[str], str]]:
    """Keys of rules or patterns that can never decide, with the reason. It may miss some."""
    if len(pick.rules) == 1 and not pick.rules[0].conditions:
        return  # any pattern can open a shoe, before a longer one could match
    cases = [(rule, choice) for rule in pick.rules for choice in _in_order_of_trial(rule)]
    asked = [_conditions(rule, choice) for rule, choice in cases]
    in_a_shoe = Within("", "round", 1, most_rounds + 1)
    implied = [[in_a_shoe, *implied_by(conditions)] for conditions in asked]
    space = SituationSpace([condition for group in (*asked, *implied) for condition in group])
    earlier: list[Situations] = []
    missed: dict[tuple[str, str], list[str]] = defaultdict(list)
    for (rule, choice), conditions, more in zip(cases, asked, implied, strict=True):
        own = space.meeting([*conditions, *more])
        key = choice.key if choice.pattern else rule.key
        if not all(own.values()):
            missed[rule.key, "the conditions cannot all hold at once in a shoe"].append(key)
        elif is_covered(own, earlier):
            missed[rule.key, "an earlier rule or a longer pattern always decides first"].append(key)
        earlier.append(space.meeting(conditions))
    for (_, reason), missed_keys in missed.items():
        yield missed_keys, reason


def _in_order_of_trial(rule: Rule) -> Sequence[Choice]:
    if rule.source == "after":
        return sorted(rule.choices, key=lambda choice: -len(choice.pattern or ""))
    return rule.choices[:1]  # a template has a side for every round


def _conditions(rule: Rule, choice: Choice) -> list[RuleCondition]:
    """All that must hold for this choice to be made, if nothing before it was."""
    conditions = list(rule.conditions)
    if choice.pattern:
        conditions.append(EndsIn("", (choice.pattern,)))
    if (guide := choice.guide) in ROADS:
        conditions.append(RoadColour("", ROADS.index(guide), (RED, BLUE)))
    elif guide:
        conditions.append(EndsIn("", ("B", "P") if guide == "last" else ("BB", "BP", "PB", "PP")))
    return conditions

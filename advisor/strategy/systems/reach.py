"""Rules and steps that can never be reached. All that it points out is sure; it may miss some."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from math import inf
from typing import Any

from advisor.game.roads import BLUE, RED
from advisor.game.rules import WINNER_OF_OUTCOME
from advisor.strategy.explanation import Unreachable, Why
from advisor.strategy.history import FOLLOWERS, ROADS
from advisor.strategy.systems.conditions import (
    Condition,
    EndsIn,
    LastOutcome,
    LastPairs,
    RoadColour,
    RoundNumber,
)
from advisor.strategy.systems.machines import LETTERS
from advisor.strategy.systems.rules import Choice, Rule, RulePick
from advisor.strategy.systems.steps import Steps

# Some moments of a shoe: for each subject of conditions, a bit for each of its samples.
Moments = dict[Hashable, int]

_MOST_PIECES = 200


def unreachable_steps(system: str, size: Steps) -> Iterator[Unreachable]:
    reached = {step.key for place, step in enumerate(size.steps) if place in size.reached}
    missed = tuple(dict.fromkeys(step.key for step in size.steps if step.key not in reached))
    if missed:
        yield Unreachable(system, missed, Why.NO_STEP_LEADS_THERE)


def unreachable_rules(system: str, pick: RulePick, most_rounds: int) -> Iterator[Unreachable]:
    if len(pick.rules) == 1 and not pick.rules[0].conditions:
        return  # a shoe may open with any pattern, and then no longer one matches
    cases = [(rule, choice) for rule in pick.rules for choice in _in_order_of_trial(rule)]
    asked = [_conditions(rule, choice) for rule, choice in cases]
    in_a_shoe = RoundNumber("", 1, most_rounds + 1)
    implied = [[in_a_shoe, *_implied(conditions)] for conditions in asked]
    moments = _MomentsOf([each for group in (*asked, *implied) for each in group])
    earlier: list[Moments] = []
    missed: dict[tuple[str, Why], list[str]] = defaultdict(list)
    for (rule, choice), conditions, more in zip(cases, asked, implied, strict=True):
        own = moments.meeting([*conditions, *more])
        key = choice.key if choice.pattern else rule.key
        if not all(own.values()):
            missed[rule.key, Why.CANNOT_ALL_HOLD].append(key)
        elif _is_covered(own, earlier):
            missed[rule.key, Why.OTHERS_DECIDE_FIRST].append(key)
        earlier.append(moments.meeting(conditions))
    for (_, why), missed_keys in missed.items():
        yield Unreachable(system, tuple(missed_keys), why)


def _in_order_of_trial(rule: Rule) -> Sequence[Choice]:
    if rule.source == "after":
        return sorted(rule.choices, key=lambda choice: -len(choice.pattern or ""))
    return rule.choices[:1]  # a template has a side for every round


def _conditions(rule: Rule, choice: Choice) -> list[Condition]:
    """All that must hold for this choice to be made, if nothing before it was."""
    conditions = list(rule.conditions)
    if choice.pattern:
        conditions.append(EndsIn("", (choice.pattern,)))
    guide = FOLLOWERS[choice.follower].guide if choice.follower else None
    if guide in ROADS:
        conditions.append(RoadColour("", ROADS.index(guide), (RED, BLUE)))
    elif guide:
        conditions.append(EndsIn("", ("B", "P") if guide == "last" else ("BB", "BP", "PB", "PP")))
    return conditions


def _implied(conditions: Sequence[Condition]) -> Iterator[Condition]:
    """What conditions on one subject say about another."""
    outcomes = [each.allowed for each in conditions if isinstance(each, LastOutcome)]
    for each in conditions:
        if isinstance(each, EndsIn):
            yield RoundNumber("", min(map(len, each.patterns)) + 1, inf)
        elif isinstance(each, LastOutcome | LastPairs):
            yield RoundNumber("", 2, inf)
    if outcomes:
        winners = {int(WINNER_OF_OUTCOME[each]) for each in frozenset.intersection(*outcomes)}
        if winners <= set(range(len(LETTERS))):
            yield EndsIn("", tuple(LETTERS[winner] for winner in winners))


class _MomentsOf:
    def __init__(self, conditions: Sequence[Condition]) -> None:
        samples: dict[Hashable, dict[Any, None]] = defaultdict(dict)
        for each in conditions:
            samples[each.subject].update(dict.fromkeys(each.samples))
        self._all = {subject: 2 ** len(found) - 1 for subject, found in samples.items()}
        self._bits = {
            each: sum(1 << at for at, s in enumerate(samples[each.subject]) if each.holds_for(s))
            for each in set(conditions)
        }

    def meeting(self, conditions: Sequence[Condition]) -> Moments:
        moments = dict(self._all)
        for each in conditions:
            moments[each.subject] &= self._bits[each]
        return moments


def _is_covered(moments: Moments, others: Sequence[Moments]) -> bool:
    """Whether nothing is left once each of the others is cut away."""
    left = [moments]
    for other in others:
        left = [piece for each in left for piece in _without(each, other)]
        if not left or len(left) > _MOST_PIECES:
            break
    return not left


def _without(moments: Moments, other: Moments) -> Iterator[Moments]:
    if not all(bits & other[subject] for subject, bits in moments.items()):
        yield moments
        return
    inside = dict(moments)
    for subject, bits in moments.items():
        if outside := bits & ~other[subject]:
            yield {**inside, subject: outside}
            inside[subject] = bits & other[subject]

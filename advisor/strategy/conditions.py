"""The conditions under `when`: whether each is met, and whether some can ever be met together."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import inf
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Mask
from advisor.game.counts import Count
from advisor.game.roads import COLOURS, NO_COLOUR, ROAD_NAMES
from advisor.game.rounds import Rounds
from advisor.game.rules import OUTCOMES, WINNER_OF_OUTCOME, WINNERS
from advisor.ledger.priced import PricedRounds
from advisor.strategy.history import (
    LETTERS,
    NATURALS,
    NO_ANSWER,
    TOTALS,
    UNKNOWN,
    Machine,
    by_result,
    history_of,
    pairs_of,
    pattern_machine,
)
from advisor.strategy.protocol import Traits
from advisor.strategy.schema import WhenKeys
from advisor.text import listed

# A set of situations in a shoe: for each subject of conditions, a bit for each of its samples.
Situations = dict[Hashable, int]

_MOST_PIECES = 200  # the most uncovered parts before `is_covered` gives up
# For each word: the flags of Player's hand and Banker's that it allows, and how to say so.
_HANDS = {
    "true": ({(0, 1), (1, 0), (1, 1)}, "either hand"),
    "false": ({(0, 0)}, "neither hand"),
    "player": ({(1, 0), (1, 1)}, "Player's hand"),
    "banker": ({(0, 1), (1, 1)}, "Banker's hand"),
    "both": ({(1, 1)}, "each hand"),
}


@dataclass(frozen=True)
class RuleCondition(ABC):
    """Something that must be true for a rule to bet.

    Conditions with the same `subject` can be compared, to find rules that are never reached.
    Their `samples` together stand for every value that the subject can have.
    """

    clause: str  # in plain English, as in "the last round was a tie"

    traits = Traits()

    @abstractmethod
    def met(self, priced: PricedRounds) -> Mask:
        """Whether the condition holds before each round. False where the record cannot tell."""

    def unmet_need(self, rounds: Rounds) -> str | None:
        """As `Pick.unmet_need`."""
        return None

    @property
    @abstractmethod
    def subject(self) -> Hashable: ...

    @property
    @abstractmethod
    def samples(self) -> Iterable[Any]: ...

    @abstractmethod
    def holds_for(self, sample: Any) -> bool: ...


@dataclass(frozen=True)
class _OnLastRound(RuleCondition):
    needs: str  # what a record must give
    allowed: frozenset[Any]

    @abstractmethod
    def _answers(self, rounds: Rounds) -> NDArray[np.int8]:
        """Whether each round itself fits the condition: 1, 0 or UNKNOWN."""

    def met(self, priced: PricedRounds) -> Mask:
        return history_of(priced).of_last_round(self._answers(priced.rounds) == 1, False)

    def unmet_need(self, rounds: Rounds) -> str | None:
        # A record of cards may have some rounds without any, and a note says so already.
        in_doubt, has_cards = self._answers(rounds) == UNKNOWN, rounds.has_cards
        return self.needs if (in_doubt[has_cards] if has_cards.any() else in_doubt).any() else None

    def holds_for(self, sample: Any) -> bool:
        return sample in self.allowed


@dataclass(frozen=True)
class LastOutcome(_OnLastRound):
    """`allowed` holds indices into OUTCOMES."""

    subject = "outcome"
    samples = (None, *range(len(OUTCOMES)))

    def _answers(self, rounds: Rounds) -> NDArray[np.int8]:
        return self._by_result.take(rounds.result)

    @cached_property
    def _by_result(self) -> NDArray[np.int8]:
        return by_result(np.isin(np.arange(len(OUTCOMES)), list(self.allowed)))


@dataclass(frozen=True)
class LastPairs(_OnLastRound):
    """`allowed` holds Player's flag and Banker's."""

    subject = "pairs"
    samples = (None, *product((0, 1), repeat=2))

    def _answers(self, rounds: Rounds) -> NDArray[np.int8]:
        table = []
        for may_be in product([(0, 1), (0,), (1,)], repeat=2):  # for UNKNOWN, 0 and 1
            answers = {flags in self.allowed for flags in product(*may_be)}
            table.append(answers.pop() if len(answers) == 1 else UNKNOWN)
        pairs = pairs_of(rounds) + 1
        return np.array(table, np.int8).take(3 * pairs[:, 0] + pairs[:, 1])


@dataclass(frozen=True)
class Within(RuleCondition):
    """A number that is at least `least` and less than `below`."""

    number: Literal["round", "lead"] | Count  # the lead is Banker's
    least: float
    below: float = inf

    @property
    def traits(self) -> Traits:  # type: ignore[override]
        return Traits(reads_cards=isinstance(self.number, Count))

    def met(self, priced: PricedRounds) -> Mask:
        if isinstance(self.number, Count):
            return np.asarray(self.holds_for(self.number.value(priced.states)))
        values = priced.number if self.number == "round" else history_of(priced).banker_lead
        return np.asarray(self.holds_for(values))

    @property
    def subject(self) -> Hashable:
        return self.number

    @property
    def samples(self) -> Iterable[float]:
        return [bound for bound in (-inf, self.least, self.below) if bound < inf]

    def holds_for(self, sample: Any) -> Any:
        return (self.least <= sample) & (sample < self.below)


@dataclass(frozen=True)
class RoadColour(RuleCondition):
    road: int  # a column of `DerivedRoads`
    colours: tuple[int, ...]

    samples = (NO_COLOUR, *range(len(COLOURS)))

    def met(self, priced: PricedRounds) -> Mask:
        wanted = np.array([self.holds_for(colour) for colour in self.samples])
        return wanted.take(history_of(priced).roads.last[:, self.road] + 1)

    @property
    def subject(self) -> Hashable:
        return "road", self.road

    def holds_for(self, sample: Any) -> bool:
        return sample in self.colours


@dataclass(frozen=True)
class EndsIn(RuleCondition):
    """The shoe's decisions end in one of these patterns."""

    patterns: tuple[str, ...]

    subject = "decisions"

    def met(self, priced: PricedRounds) -> Mask:
        return np.asarray(self._machine.run(history_of(priced)) != NO_ANSWER)

    @cached_property
    def _machine(self) -> Machine:
        return pattern_machine(self.patterns)

    @property
    def samples(self) -> Iterable[str]:
        return "", *self.patterns

    def holds_for(self, sample: Any) -> bool:
        return bool(sample.endswith(self.patterns))


def conditions_of(when: WhenKeys | None) -> tuple[RuleCondition, ...]:
    return (*_on_last_round(when), *_on_shoe(when)) if when else ()


def _on_last_round(when: WhenKeys) -> Iterator[RuleCondition]:
    def outcome(clause: str, needs: str, marks: Any) -> RuleCondition:
        return LastOutcome(clause, needs, frozenset(np.flatnonzero(marks).tolist()))

    is_tie = WINNERS.index("tie") == WINNER_OF_OUTCOME
    if (tie := when.tie) is not None:
        yield outcome(f"the last round was {'a' if tie else 'no'} tie", "winners", is_tie == tie)
    if winner := when.winner:
        result = "was a tie" if winner == "tie" else f"was won by {winner.capitalize()}"
        yield outcome(
            f"the last round {result}", "winners", WINNERS.index(winner) == WINNER_OF_OUTCOME
        )
    if totals := when.winning_total:
        clause = f"the last round was won with a total of {listed(list(map(str, totals)), 'or')}"
        yield outcome(clause, "totals", np.isin(TOTALS.max(axis=1), totals) & ~is_tie)
    if when.natural:
        allowed, hand = _HANDS[when.natural]
        marks = [tuple(flags) in allowed for flags in NATURALS.tolist()]
        yield outcome(f"{hand} of the last round was a natural", "naturals", marks)
    if when.pair:
        allowed, hand = _HANDS[when.pair]
        yield LastPairs(f"{hand} of the last round was a pair", "pairs", frozenset(allowed))


def _on_shoe(when: WhenKeys) -> Iterator[RuleCondition]:
    if first := when.from_round:
        yield Within(f"it is round {first} of the shoe or later", "round", first)
    if last := when.to_round:
        yield Within(f"it is round {last} of the shoe or earlier", "round", 1, last + 1)
    if streak := when.streak:
        yield EndsIn(f"the present streak is {streak} or longer", ("B" * streak, "P" * streak))
    if (lead := when.banker_lead) is not None:
        yield Within(f"Banker leads Player by {lead} or more in this shoe", "lead", lead)
    if (lead := when.player_lead) is not None:
        yield Within(f"Player leads Banker by {lead} or more in this shoe", "lead", -inf, 1 - lead)
    for road, colour in enumerate((when.big_eye_boy, when.small_road, when.cockroach_pig)):
        if colour:
            clause = f"the {ROAD_NAMES[road].lower()}'s last colour is {colour}"
            yield RoadColour(clause, road, (COLOURS.index(colour),))
    if count := when.count:
        bounds = [f"{count.trigger:g} or more"] if count.trigger > -inf else []
        bounds += [f"below {count.below:g}"] if count.below < inf else []
        tags = ",".join(f"{tag:g}" for tag in count.tags)
        clause = f"the {count.kind} count with tags {tags} is {listed(bounds)}"
        yield Within(clause, Count(count.tags, 0, count.kind), count.trigger, count.below)


def implied_by(conditions: Sequence[RuleCondition]) -> Iterator[RuleCondition]:
    """Conditions on other subjects that must be met whenever these are."""
    outcomes = [condition.allowed for condition in conditions if isinstance(condition, LastOutcome)]
    for condition in conditions:
        if isinstance(condition, EndsIn):
            yield Within("", "round", min(map(len, condition.patterns)) + 1)
        elif isinstance(condition, LastOutcome | LastPairs):
            yield Within("", "round", 2)
    if outcomes:
        winners = {int(WINNER_OF_OUTCOME[outcome]) for outcome in frozenset.intersection(*outcomes)}
        if winners <= set(range(len(LETTERS))):
            yield EndsIn("", tuple(LETTERS[winner] for winner in winners))


class SituationSpace:
    """All the situations that some conditions can distinguish."""

    def __init__(self, conditions: Sequence[RuleCondition]) -> None:
        samples: dict[Hashable, dict[Any, None]] = defaultdict(dict)
        for condition in conditions:
            samples[condition.subject].update(dict.fromkeys(condition.samples))
        self._all = {subject: 2 ** len(found) - 1 for subject, found in samples.items()}
        self._bits = {
            condition: sum(
                1 << at for at, s in enumerate(samples[condition.subject]) if condition.holds_for(s)
            )
            for condition in set(conditions)
        }

    def meeting(self, conditions: Sequence[RuleCondition]) -> Situations:
        situations = dict(self._all)
        for condition in conditions:
            situations[condition.subject] &= self._bits[condition]
        return situations


def is_covered(situations: Situations, others: Sequence[Situations]) -> bool:
    """Whether every one of these situations is among the others. False if unsure."""
    left = [situations]
    for other in others:
        left = [piece for rest in left for piece in _without(rest, other)]
        if not left or len(left) > _MOST_PIECES:
            break
    return not left


def _without(situations: Situations, other: Situations) -> Iterator[Situations]:
    if not all(bits & other[subject] for subject, bits in situations.items()):
        yield situations
        return
    inside = dict(situations)
    for subject, bits in situations.items():
        if outside := bits & ~other[subject]:
            yield {**inside, subject: outside}
            inside[subject] = bits & other[subject]

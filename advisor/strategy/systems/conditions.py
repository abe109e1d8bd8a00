"""What must be so for a rule to bet: the keys under `when`."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from math import inf
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.errors import UsageError, did_you_mean
from advisor.game.counts import PUBLISHED, Count, parse_count_kind, parse_number, parse_tags
from advisor.game.roads import COLOURS, NO_COLOUR
from advisor.game.rounds import Rounds
from advisor.game.rules import OUTCOMES, WINNER_OF_OUTCOME, WINNERS
from advisor.ledger.priced import PricedRounds
from advisor.strategy.hands import NATURALS, TOTALS, UNKNOWN, by_result, pairs_of
from advisor.strategy.picks import history_of
from advisor.strategy.protocol import Traits
from advisor.strategy.systems import keys
from advisor.strategy.systems.keys import Section, SystemKeyError, listed, whole, word_among
from advisor.strategy.systems.machines import NO_ANSWER, Machine, pattern_machine
from advisor.text import quoted

Marks = NDArray[np.bool_]


@dataclass(frozen=True)
class Condition(ABC):
    """Conditions with one `subject` can be compared, to find rules that are never reached: their
    `samples` together stand for all that the subject can be."""

    said: str

    traits = Traits()

    @abstractmethod
    def met(self, priced: PricedRounds) -> Marks:
        """Before each round. What the record leaves in doubt is not met."""

    def unmet_need(self, rounds: Rounds) -> str | None:
        """As `Strategy.unmet_need`."""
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
class _OnLastRound(Condition):
    needs: str  # what a record must give
    allowed: frozenset[Any]

    @abstractmethod
    def _answers(self, rounds: Rounds) -> NDArray[np.int8]:
        """For each round itself: 1, 0 or UNKNOWN."""

    def met(self, priced: PricedRounds) -> Marks:
        return history_of(priced).of_last_round(self._answers(priced.rounds) == 1, False)

    def unmet_need(self, rounds: Rounds) -> str | None:
        # A record of cards may have some rounds without any, which its own note speaks of.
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
            answers = {each in self.allowed for each in product(*may_be)}
            table.append(answers.pop() if len(answers) == 1 else UNKNOWN)
        pairs = pairs_of(rounds) + 1
        return np.array(table, np.int8).take(3 * pairs[:, 0] + pairs[:, 1])


@dataclass(frozen=True)
class _Within(Condition):
    """A number that is at least `least` and less than `below`."""

    least: float
    below: float

    def holds_for(self, sample: Any) -> Any:
        return (self.least <= sample) & (sample < self.below)


@dataclass(frozen=True)
class RoundNumber(_Within):
    subject = "round"

    def met(self, priced: PricedRounds) -> Marks:
        return np.asarray(self.holds_for(priced.number))

    @property
    def samples(self) -> Iterable[float]:
        return 1, self.least, self.below


@dataclass(frozen=True)
class CountIs(_Within):
    count: Count

    traits = Traits(reads_cards=True)

    def met(self, priced: PricedRounds) -> Marks:
        return np.asarray(self.holds_for(self.count.value(priced.states)))

    @property
    def subject(self) -> Hashable:
        return self.count.tags, self.count.kind

    @property
    def samples(self) -> Iterable[float]:
        return [each for each in (-inf, self.least, self.below) if each < inf]


@dataclass(frozen=True)
class RoadColour(Condition):
    road: int  # a column of `DerivedRoads`
    colours: tuple[int, ...]

    samples = (NO_COLOUR, *range(len(COLOURS)))

    def met(self, priced: PricedRounds) -> Marks:
        wanted = np.array([self.holds_for(colour) for colour in self.samples])
        return wanted.take(history_of(priced).roads.last[:, self.road] + 1)

    @property
    def subject(self) -> Hashable:
        return "road", self.road

    def holds_for(self, sample: Any) -> bool:
        return sample in self.colours


@dataclass(frozen=True)
class EndsIn(Condition):
    """The shoe's decisions end in one of these patterns."""

    patterns: tuple[str, ...]

    subject = "decisions"

    def met(self, priced: PricedRounds) -> Marks:
        return np.asarray(self._machine.run(history_of(priced)) != NO_ANSWER)

    @cached_property
    def _machine(self) -> Machine:
        return pattern_machine(self.patterns)

    @property
    def samples(self) -> Iterable[str]:
        return "", *self.patterns

    def holds_for(self, sample: Any) -> bool:
        return bool(sample.endswith(self.patterns))


def read_conditions(owner: Section) -> tuple[Condition, ...]:
    """Those under the key `when` of a pick or a rule."""
    when = owner.section("when", keys.WHEN)
    return (*_on_last_round(when), *_on_scoreboard(when), *_on_count(when))


# For each word: the flags of Player's hand and Banker's that it allows, and how to say so.
_HANDS = {
    "true": ({(0, 1), (1, 0), (1, 1)}, "either hand"),
    "false": ({(0, 0)}, "neither hand"),
    "player": ({(1, 0), (1, 1)}, "Player's hand"),
    "banker": ({(0, 1), (1, 1)}, "Banker's hand"),
    "both": ({(1, 1)}, "each hand"),
}


def _on_last_round(when: Section) -> Iterator[Condition]:
    def outcome(said: str, needs: str, marks: Any) -> Condition:
        return LastOutcome(said, needs, frozenset(np.flatnonzero(marks).tolist()))

    is_tie = WINNERS.index("tie") == WINNER_OF_OUTCOME
    if (tie := when.read("tie", keys.yes_or_no)) is not None:
        yield outcome(f"the last round was {'a' if tie else 'no'} tie", "winners", is_tie == tie)
    if winner := when.read("winner", word_among(*WINNERS)):
        said = "was a tie" if winner == "tie" else f"was won by {winner.capitalize()}"
        won = WINNERS.index(winner) == WINNER_OF_OUTCOME
        yield outcome(f"the last round {said}", "winners", won)
    if totals := when.read("winning_total", _totals):
        said = f"the last round was won with a total of {listed(list(map(str, totals)), 'or')}"
        yield outcome(said, "totals", np.isin(TOTALS.max(axis=1), totals) & ~is_tie)
    if word := when.read("natural", word_among(*_HANDS)):
        allowed, hand = _HANDS[word]
        marks = [tuple(flags) in allowed for flags in NATURALS.tolist()]
        yield outcome(f"{hand} of the last round was a natural", "naturals", marks)
    if word := when.read("pair", word_among(*_HANDS)):
        allowed, hand = _HANDS[word]
        yield LastPairs(f"{hand} of the last round was a pair", "pairs", frozenset(allowed))


def _totals(given: object) -> list[int]:
    if not (totals := keys.items(given)):
        raise UsageError("give a total from 0 to 9, or a list such as [8, 9].")
    if isinstance(given, str) and "-" in given:
        raise UsageError("list each total, as in [7, 8, 9], or in a spec 7/8/9.")
    return sorted(set(map(whole(0, 9), totals)))


def _on_scoreboard(when: Section) -> Iterator[Condition]:
    if first := when.read("from_round", whole(1, keys.LAST_ROUND)):
        yield RoundNumber(f"it is round {first} of the shoe or later", first, inf)
    if last := when.read("to_round", whole(1, keys.LAST_ROUND)):
        yield RoundNumber(f"it is round {last} of the shoe or earlier", 1, last + 1)
    if streak := when.read("streak", whole(1, keys.LONGEST_PATTERN)):
        yield EndsIn(f"the present streak is {streak} or longer", ("B" * streak, "P" * streak))
    for road, key in enumerate(keys.ROAD_KEYS):
        if colour := when.read(key, word_among(*COLOURS)):
            said = f"the {key.replace('_', ' ')}'s last colour is {colour}"
            yield RoadColour(said, road, (COLOURS.index(colour),))


def _on_count(when: Section) -> Iterator[Condition]:
    if "count" not in when:
        return
    count = when.section("count", keys.COUNT)
    if "tags" not in count or ("trigger" not in count and "below" not in count):
        raise SystemKeyError(
            count.place,
            'give tags, and trigger or below, as in count = { tags = "dragon7", trigger = 4 }.',
        )
    tags, kind = count.read("tags", _tags), count.read("kind", parse_count_kind, "true")
    least, below = count.read("trigger", parse_number, -inf), count.read("below", parse_number, inf)
    bounds = [f"{least:g} or more"] if least > -inf else []
    bounds += [f"below {below:g}"] if below < inf else []
    said = f"the {kind} count with tags {','.join(f'{tag:g}' for tag in tags)} is {listed(bounds)}"
    yield CountIs(said, least, below, Count(tags, least, kind))


def _tags(given: object) -> tuple[float, ...]:
    if not isinstance(given, str) or not given[:1].isalpha():
        return parse_tags(given)
    if (name := given.lower()) not in PUBLISHED:
        raise UsageError(f"{quoted(given)} has no published count. {did_you_mean(name, PUBLISHED)}")
    return PUBLISHED[name].tags

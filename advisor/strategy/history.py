"""The history of a shoe before each round, computed for many shoes at once."""

from collections.abc import Callable, Container, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Indices, Integers
from advisor.game.cards import FITS, RANK_OF_CODE
from advisor.game.roads import BANKER, NOBODY, PLAYER, DerivedRoads, derived_roads
from advisor.game.rounds import RESULT_FITS, Rounds
from advisor.game.rules import OUTCOMES, is_natural
from advisor.ledger.priced import PricedRounds

Sides = NDArray[np.int8]  # BANKER, PLAYER or NOBODY for each round
State = TypeVar("State", bound=Hashable)

LETTERS = "BP"  # by BANKER and PLAYER
NO_ANSWER = -1  # of a machine
UNKNOWN = -1  # a fact that the record leaves in doubt
# As they are written in a spec, in the order of the columns of `DerivedRoads`.
ROADS = ("big-eye-boy", "small-road", "cockroach-pig")
COIN = "coin"


class Follower(NamedTuple):
    """A side that is chosen by the scoreboard, or by a coin."""

    guide: str  # "last", "before-last", COIN or one of ROADS
    against: bool  # it backs the side that the guide does not
    meaning: str


def _road_followers(road: str) -> dict[str, Follower]:
    colour = f"the {road.replace('-', ' ')}'s last colour"
    return {
        road: Follower(road, False, f"the side that would repeat {colour}"),
        f"against-{road}": Follower(road, True, f"the side that would change {colour}"),
    }


FOLLOWERS = {
    "follow": Follower("last", False, "the side that won the last decision"),
    "chop": Follower("last", True, "the side that lost the last decision"),
    "before-last": Follower("before-last", False, "the side that won the decision before last"),
    "against-before-last": Follower(
        "before-last", True, "the side that lost the decision before last"
    ),
    **{word: follower for road in ROADS for word, follower in _road_followers(road).items()},
    "random": Follower(COIN, False, "the side that a coin picks, tossed anew for each round"),
}


class History:
    """The scoreboard before each round. A row uses the earlier rounds of its own shoe only."""

    def __init__(self, priced: PricedRounds) -> None:
        self._winner, self._shoe, self._number = priced.winner, priced.shoe, priced.number
        self._starts = priced.shoe_starts
        self._lengths = np.diff(self._starts, append=len(priced))

    @cached_property
    def decisions(self) -> Sides:
        """Each round's own winner, with NOBODY for a tie: the input to `walk`, not a pick."""
        decided = (self._winner == BANKER) | (self._winner == PLAYER)
        return np.where(decided, self._winner, np.int8(NOBODY))

    def backed_by(self, follower: Follower) -> Sides:
        if follower.guide == COIN:
            return _coin(self._shoe, self._number)
        if follower.guide in ROADS:
            side = self._repeating_roads[:, ROADS.index(follower.guide)]
        else:
            side = self._last_two[follower.guide == "before-last"]
        return np.array([PLAYER, BANKER, NOBODY], np.int8).take(side) if follower.against else side

    @cached_property
    def banker_lead(self) -> Integers:
        """Banker's wins less Player's."""
        gain = (self._winner == BANKER).astype(np.int64) - (self._winner == PLAYER)
        lead: Integers = np.cumsum(gain) - gain
        return lead - np.repeat(lead[self._starts], self._lengths)

    @cached_property
    def roads(self) -> DerivedRoads:
        return derived_roads(self._winner, self._shoe)

    def of_last_round(self, values: NDArray[Any], in_first_round: object) -> NDArray[Any]:
        """Shift values by one round, so that each round has the value of the round before it."""
        shifted = np.roll(values, 1, axis=0)
        shifted[self._starts] = in_first_round
        return shifted

    def walk(self, moves: Indices, inputs: NDArray[np.int8]) -> Indices:
        """Before each round, the state of a machine that starts every shoe in state 0.

        Each round gives one input, and `moves[state, input]` is the next state. An input of -1
        leaves the state as it is.
        """
        # All shoes take their first round together, then their second, and so on.
        places, longest = self._places
        grid = np.zeros((longest, len(self._starts)), np.intp)
        grid.ravel()[places] = inputs + 1
        width = moves.shape[1] + 1
        table = width * np.column_stack([np.arange(len(moves)), moves]).ravel()
        states = np.zeros_like(grid)
        for state, given, following in zip(states, grid, states[1:], strict=False):
            table.take(state + given, out=following, mode="clip")
        return np.asarray(states.take(places) // width)

    @cached_property
    def _places(self) -> tuple[Indices, int]:
        """Each round's index in a flat grid with one column per shoe, and that grid's height."""
        lengths = self._lengths
        shoe = np.repeat(np.arange(len(lengths)), lengths)
        within = np.arange(len(shoe)) - self._starts[shoe]
        return within * len(lengths) + shoe, int(lengths.max(initial=0))

    @cached_property
    def _last_two(self) -> tuple[Sides, ...]:
        decided = self.decisions != NOBODY
        earlier = np.cumsum(decided) - decided
        sides = np.append(np.full(2, NOBODY, np.int8), self._winner[decided])
        shoes = np.append([-1, -1], self._shoe[decided])
        return tuple(
            np.where(shoes[earlier + back] == self._shoe, sides[earlier + back], np.int8(NOBODY))
            for back in (1, 0)
        )

    @cached_property
    def _repeating_roads(self) -> Sides:
        return self.roads.side_adding(self.roads.last)


def _coin(shoe: Integers, number: Integers) -> Sides:
    """SplitMix64 of each round's place, so a toss is the same however the shoes are divided."""
    bits = ((shoe.astype(np.uint64) << 32) + number.astype(np.uint64)) * 0x9E3779B97F4A7C15
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB
    return np.asarray(bits >> 63, np.int8)


_HISTORIES: WeakKeyDictionary[PricedRounds, History] = WeakKeyDictionary()


def history_of(priced: PricedRounds) -> History:
    """The history that all strategies on these rounds share, so that each road is drawn once."""
    if (history := _HISTORIES.get(priced)) is None:
        history = _HISTORIES[priced] = History(priced)
    return history


class Machine(NamedTuple):
    """A state machine as tables. Patterns, templates and switching sides are each one."""

    moves: Indices  # by state and input: the next state
    answers: Indices  # by state

    def run(self, history: History, inputs: NDArray[np.int8] | None = None) -> Indices:
        """The machine's output before each round. The inputs are the decisions by default."""
        inputs = history.decisions if inputs is None else inputs
        return self.answers.take(history.walk(self.moves, inputs))


def build_machine(
    start: State, move: Callable[[State, int], State], answer: Callable[[State], int], inputs: int
) -> Machine:
    """Tabulate every state that can be reached with inputs from 0 to `inputs - 1`."""
    states, numbers, moves = [start], {start: 0}, []
    for state in states:  # which grows as new ones are found
        for given in range(inputs):
            following = move(state, given)
            if following not in numbers:
                numbers[following] = len(states)
                states.append(following)
            moves.append(numbers[following])
    answers = np.array([answer(state) for state in states], np.intp)
    return Machine(np.array(moves, np.intp).reshape(-1, inputs), answers)


def pattern_machine(patterns: Sequence[str]) -> Machine:
    """A machine that answers with the place of the longest pattern that the decisions end in.

    A state is the longest ending of the decisions that could still grow into a pattern.
    """
    places = {pattern: place for place, pattern in enumerate(patterns)}
    beginnings = {pattern[:length] for pattern in patterns for length in range(len(pattern) + 1)}
    return build_machine(
        "",
        lambda state, side: _longest_ending(state + LETTERS[side], beginnings),
        lambda state: places.get(_longest_ending(state, places), NO_ANSWER),
        len(LETTERS),
    )


def _longest_ending(decisions: str, among: Container[str]) -> str:
    while decisions and decisions not in among:
        decisions = decisions[1:]
    return decisions


# By outcome and side: Player, then Banker.
TOTALS = np.array([outcome[:2] for outcome in OUTCOMES])
NATURALS = np.array(
    [
        [outcome[2 + side] == 2 and is_natural(outcome[side]) for side in (0, 1)]
        for outcome in OUTCOMES
    ]
)


def by_result(of_outcome: NDArray[np.generic]) -> NDArray[np.int8]:
    """Map a fact of each outcome to each recorded result; UNKNOWN where the result is too vague."""
    facts = of_outcome.astype(np.int8)
    least = np.where(RESULT_FITS, facts, np.int8(127)).min(axis=1)
    most = np.where(RESULT_FITS, facts, np.int8(0)).max(axis=1)
    return np.where(least == most, least, np.int8(UNKNOWN))


def _pair_of_codes() -> NDArray[np.int8]:
    same_rank = RANK_OF_CODE[:52, None] == RANK_OF_CODE[:52]
    may_be, may_not_be = FITS @ same_rank @ FITS.T, FITS @ ~same_rank @ FITS.T
    return np.where(may_be & may_not_be, UNKNOWN, may_be).astype(np.int8)


_PAIR_OF_CODES = _pair_of_codes()


def pairs_of(rounds: Rounds) -> NDArray[np.int8]:
    """By round and side (Player, Banker): 1 for a pair, 0 for none, or UNKNOWN."""
    first, second = rounds.cards[:, ::3].astype(np.intp), rounds.cards[:, 1::3]
    pairs: NDArray[np.int8] = _PAIR_OF_CODES.take(first * len(_PAIR_OF_CODES) + second)
    if rounds.pair_flags is None:
        return pairs
    return np.where(pairs == UNKNOWN, rounds.pair_flags, pairs)

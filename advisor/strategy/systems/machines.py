"""Patterns, templates and switching sides, each as a table of moves for `History.walk`."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from advisor.strategy.history import History

State = TypeVar("State", bound=Hashable)

LETTERS = "BP"  # by BANKER and PLAYER
NO_ANSWER = -1


class Machine(NamedTuple):
    moves: NDArray[np.intp]  # by state: the next one after an input of 0, and of 1
    answers: NDArray[np.intp]  # by state

    def run(self, history: History, inputs: NDArray[np.int8] | None = None) -> NDArray[np.intp]:
        """Its answer before each round. It hears the decisions unless given other inputs."""
        heard = history.decisions if inputs is None else inputs
        return self.answers.take(history.walk(self.moves, heard))


def _tabled(
    start: State, move: Callable[[State, int], State], answer: Callable[[State], int]
) -> Machine:
    states, numbers, moves = [start], {start: 0}, []
    for state in states:  # which grows as new ones are found
        for heard in (0, 1):
            following = move(state, heard)
            if following not in numbers:
                numbers[following] = len(states)
                states.append(following)
            moves.append(numbers[following])
    answers = np.array([answer(state) for state in states], np.intp)
    return Machine(np.array(moves, np.intp).reshape(-1, 2), answers)


def pattern_machine(patterns: Sequence[str]) -> Machine:
    """Answers with the place of the longest pattern that the decisions end in.

    A state is the longest ending of the decisions that could still grow into a pattern.
    """
    places = {pattern: place for place, pattern in enumerate(patterns)}
    beginnings = {pattern[:length]: 0 for pattern in patterns for length in range(len(pattern) + 1)}
    return _tabled(
        "",
        lambda state, side: _longest_ending(state + LETTERS[side], beginnings),
        lambda state: places.get(_longest_ending(state, places), NO_ANSWER),
    )


def _longest_ending(decisions: str, among: Mapping[str, int]) -> str:
    while decisions and decisions not in among:
        decisions = decisions[1:]
    return decisions


def template_machine(length: int) -> Machine:
    """Answers with the place in a template."""
    return _tabled(0, lambda place, _: (place + 1) % length, lambda place: place)


def switch_machine(after_losses: int | None, after_wins: int | None) -> Machine:
    """Hears 1 where the side as first picked won, and answers 1 while the other is backed."""

    def move(state: tuple[int, int, int], heard: int) -> tuple[int, int, int]:
        switched, losses, wins = state
        has_won = heard != switched
        losses = losses + 1 if after_losses and not has_won else 0
        wins = wins + 1 if after_wins and has_won else 0
        if losses == after_losses or wins == after_wins:
            return 1 - switched, 0, 0
        return switched, losses, wins

    return _tabled((0, 0, 0), move, lambda state: state[0])

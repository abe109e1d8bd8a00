"""The section `[stake]` with a ladder, and the table of steps that it stands for."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from advisor.errors import UsageError, did_you_mean
from advisor.ledger.progressions import RIDE
from advisor.strategy.systems import keys
from advisor.strategy.systems.keys import Section, at, shown, whole
from advisor.strategy.systems.steps import STOPPED, Step, Steps, real_stake

_MOVES = ("next", "back", "stay", "restart", "stop", "level up", "level down")


class Move(NamedTuple):
    word: str  # one of _MOVES
    steps: int = 1  # how far "next" and "back" go


@dataclass(frozen=True)
class Ladder:
    levels: tuple[tuple[int, ...], ...]  # of stakes, in hundredths of a unit; most ladders have one
    on_win: Move
    on_loss: Move
    at_end: str
    again: str | None  # one of keys.TRIES: how a step is bet again after a win
    tries: int  # the wins in a row that it takes to leave a step by `on_win`
    on_loss_after_win: Move

    @property
    def stakes(self) -> list[int]:
        return [stake for level in self.levels for stake in level]

    def steps(self) -> Steps:
        """A step for each try at each stake."""
        steps = []
        for rung, stake in enumerate(self.stakes):
            for won in range(self.tries):
                is_last = won == self.tries - 1
                win = self._go(rung, self.on_win) if is_last else rung * self.tries + won + 1
                loss = self._go(rung, self.on_loss_after_win if won else self.on_loss)
                name = f"{rung + 1}, try {won + 1}" if won else str(rung + 1)
                staked = {"ride": RIDE, "double": stake * 2**won}.get(str(self.again), stake)
                key = f"stake.ladder.{rung + 1}"
                steps.append(Step(key, name, staked if won else stake, win, loss))
        return Steps(tuple(steps))

    def _go(self, rung: int, move: Move) -> int:
        """The place, in the table of steps, of the first try at the stake that a move leads to."""
        starts = [0]
        for level in self.levels:
            starts.append(starts[-1] + len(level))
        level_now = sum(start <= rung for start in starts) - 1
        rungs = {
            "next": rung + move.steps,
            "back": max(rung - move.steps, 0),
            "stay": rung,
            "restart": 0,
            "level up": starts[level_now + 1],
            "level down": starts[max(level_now - 1, 0)],
        }
        reached = rungs.get(move.word)
        if reached is not None and reached >= starts[-1]:
            reached = {"restart": 0, "stay": starts[-1] - 1}.get(self.at_end)
        return STOPPED if reached is None else reached * self.tries


def read_ladder(stake: Section) -> Ladder:
    levels = _levels(stake)
    again = stake.one_of(keys.TRIES)
    if again == "wins_needed":
        tries = stake.read(again, whole(1, keys.MOST_TRIES))
    else:
        tries = 1 + (stake.read(again, _times) if again else 0)
    if "on_loss_after_win" in stake and not again:
        others = keys.listed(keys.TRIES, "or")
        raise stake.error("on_loss_after_win", f"goes only with {others}. Add one, or remove it.")
    moves = {key: stake.read(key, _move) for key in ("on_win", "on_loss", "on_loss_after_win")}
    for key, move in moves.items():
        if move and move.word.startswith("level") and len(levels) == 1:
            raise stake.error(key, "needs a ladder of levels, as in [[1], [2, 3], [4, 6]].")
    on_loss = moves["on_loss"] or Move("next")
    return Ladder(
        levels,
        moves["on_win"] or Move("restart"),
        on_loss,
        stake.read("at_end", keys.word_among("restart", "stay", "stop"), "restart"),
        again,
        tries,
        moves["on_loss_after_win"] or on_loss,
    )


def _times(given: object) -> int:
    return int(given) if isinstance(given, bool) else whole(0, keys.MOST_TRIES)(given)


def _levels(stake: Section) -> tuple[tuple[int, ...], ...]:
    written = keys.items(stake.raw("ladder", [1]))
    has_levels = any(isinstance(each, list | tuple) for each in written)
    levels = [keys.items(each) for each in written] if has_levels else [written]
    if not all(levels):
        raise stake.error("ladder", "holds an empty list. Give stakes in units, as in [1, 2, 4].")
    if sum(map(len, levels)) > keys.MOST_STEPS:
        raise stake.error("ladder", f"over the limit of {keys.MOST_STEPS} steps. Use fewer.")
    path = stake.path("ladder")
    return tuple(tuple(at(path, real_stake, each) for each in level) for level in levels)


def _move(given: object) -> Move:
    words = keys.plain_key(given).replace("_", " ")
    if words in _MOVES:
        return Move(words)
    if far := re.fullmatch(r"(next|back) ?([0-9]{1,9})", words):
        return Move(far[1], whole(1, keys.MOST_STEPS)(far[2]))
    raise UsageError(f"{shown(given)} is no move. {did_you_mean(words, (*_MOVES, 'back 2'))}")

"""A system's size as a table of steps, each with a stake and a step to go to on a win or a loss."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from advisor.errors import UsageError, did_you_mean
from advisor.ledger.progressions import MOST_UNITS, RIDE, STEPS, STOP
from advisor.ledger.staker import Staker
from advisor.strategy.composed import Pick, Progression, Size
from advisor.strategy.protocol import Seating, Traits
from advisor.strategy.systems import keys
from advisor.strategy.systems.keys import Section, SystemKeyError
from advisor.text import quoted

STOPPED = -1  # in place of a step to go to


class Step(NamedTuple):
    key: str  # where it stands in the system
    name: str
    stake: int  # in hundredths of a unit, or RIDE
    win: int  # the place of the step to go to, or STOPPED
    loss: int


@dataclass(frozen=True)
class Steps(Size):
    steps: tuple[Step, ...]

    @cached_property
    def reached(self) -> set[int]:
        """The places that some run of wins and losses leads to."""
        found, waiting = {0}, [0]
        while waiting:
            step = self.steps[waiting.pop()]
            waiting += {step.win, step.loss} - found - {STOPPED}
            found |= {step.win, step.loss}
        return found

    @property
    def traits(self) -> Traits:
        stakes = {STOP if at == STOPPED else self.steps[at].stake for at in self.reached}
        return Traits(follows_results=len(stakes) > 1)

    def step_name(self, place: int) -> str | None:
        return self.steps[place].name if place < len(self.steps) > 1 else None

    def progression(self, unit: int) -> Progression:
        """With stakes in money. One more step, which is never left, stands for having stopped."""
        end, table = len(self.steps), []
        for _, _, stake, *moves in self.steps:
            table.append(RIDE if stake == RIDE else min(max(stake * unit // 100, 1), MOST_UNITS))
            table += [end if place == STOPPED else place for place in moves]
        return Progression(STEPS, (*table, STOP, end, end))

    def staker(self, pick: Pick, main: str | None, seating: Seating) -> Staker:
        staker = self.progression(seating.unit).staker(pick, main, seating)
        staker.sizing = replace(staker.sizing, gives_money=True)
        return staker


def read_steps(given: object) -> Steps:
    """From the section `[steps]`."""
    example = 'one = { stake = 1, win = "one", loss = "two" }'
    if not isinstance(given, Mapping) or not given:
        raise SystemKeyError("steps", f"write [steps], and below it lines such as {example}.")
    if len(given) > keys.MOST_STEPS:
        raise SystemKeyError("steps", f"over the limit of {keys.MOST_STEPS} steps. Use fewer.")
    places = {str(name): place for place, name in enumerate(given)}
    steps = []
    for place, (name, written) in enumerate(given.items()):
        key = f"steps.{str(name)[:60]}"
        if not isinstance(written, Mapping):
            raise SystemKeyError(key, f"write a step as in {example}.")
        step = Section(written, key, ("stake", "win", "loss"))
        for needed in ("stake", "win", "loss"):
            if needed not in step:
                raise step.error(needed, f"is missing. Write a step as in {example}.")
        # A step's own name prevails over these words.
        targets = {"restart": 0, "stay": place, "stop": STOPPED, **places}
        win, loss = (_target(step, result, targets) for result in ("win", "loss"))
        steps.append(Step(key, str(name)[:60], step.read("stake", _stake), win, loss))
    _check_rides(steps)
    return Steps(tuple(steps))


def _stake(given: object) -> int:
    if isinstance(given, str) and given.strip()[:1].isalpha():
        keys.word_among("ride")(given)
        return RIDE
    return real_stake(given)


def real_stake(given: object) -> int:
    if str(given) == "0":
        raise UsageError(
            "only a real bet moves the stake, so a stake of 0 would never be left. "
            "To bet on paper first, use wait_for_losses under [pick]."
        )
    return keys.hundredths(given)


def _target(step: Section, result: str, targets: Mapping[str, int]) -> int:
    name = step.read(result, keys.text_up_to(1000))
    if name not in targets:
        hint = did_you_mean(name, targets)
        raise step.error(result, f"there is no step {quoted(name)}. {hint}")
    return targets[name]


def _check_rides(steps: list[Step]) -> None:
    if steps[0].stake == RIDE:
        raise SystemKeyError(
            f"{steps[0].key}.stake", "the first step has no winnings to ride. Give it a number."
        )
    for step in steps:
        if step.loss != STOPPED and steps[step.loss].stake == RIDE:
            raise SystemKeyError(
                f"{step.key}.loss",
                f"a loss leaves nothing to ride at {quoted(steps[step.loss].name)}. "
                "Go to a step with a number for its stake.",
            )

"""A system's own size: a ladder or named steps, as one table of steps and in plain English."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from advisor.errors import did_you_mean
from advisor.game.table import Table
from advisor.ledger.progressions import ON_PAPER, RIDE, STEPS, STOP
from advisor.strategy.catalogue import STOPPED, Progression, Step, describe_bet
from advisor.strategy.protocol import SystemKeyError, Traits
from advisor.strategy.schema import Move, StakeKeys, StepKeys
from advisor.text import counted, quoted

_LET_IT_RIDE = "let the stake and its winnings ride"


@dataclass(frozen=True)
class Steps(Progression):
    """Steps that somebody wrote down. They move only with the stakes that were placed."""

    kind: int = STEPS
    moves_if_refused: bool = False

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
    def unreachable_keys(self) -> list[str]:
        reached = {step.key for place, step in enumerate(self.steps) if place in self.reached}
        return list(dict.fromkeys(step.key for step in self.steps if step.key not in reached))

    @property
    def traits(self) -> Traits:
        steps = [self.steps[place] for place in self.reached - {STOPPED}]
        varies = len({(step.stake, step.side) for step in steps}) > 1 or STOPPED in self.reached
        return Traits(follows_results=varies, has_written_rules=True)

    def step_at(self, place: int) -> tuple[str | None, str | None]:
        if place == len(self.steps):
            return None, None
        return self.steps[place].name if len(self.steps) > 1 else None, self.steps[place].side

    def example_stakes(self, result: int, bets: int) -> tuple[float, ...]:
        stakes = {STOP if at == STOPPED else self.steps[at].stake for at in self.reached}
        return super().example_stakes(result, bets) if len(stakes) > 1 else ()


def named_steps(written: Mapping[str, StepKeys]) -> Steps:
    """The table for the section `[steps]`."""
    places = {name: place for place, name in enumerate(written)}
    steps = []
    for name, step in written.items():
        key = f"steps.{name[:60]}"
        here = places[name]
        # A step's own name takes precedence over these words.
        moves = {"next": (here + 1) % len(places), "back": max(here - 1, 0), "stay": here}
        targets = {**moves, "restart": 0, "stop": STOPPED, **places}
        for result, target in (("win", step.win), ("loss", step.loss)):
            if target not in targets:
                problem = f"there is no step {quoted(target)}. {did_you_mean(target, targets)}"
                raise SystemKeyError(f"{key}.{result}", problem)
        win, loss = targets[step.win], targets[step.loss]
        steps.append(Step(step.stake, win, loss, step.side, name[:60], key))
    _check_rides(steps)
    size = Steps(steps=steps)
    if all(steps[place].stake == ON_PAPER for place in size.reached - {STOPPED}):
        raise SystemKeyError("steps", "never bet for real. Let a win or a loss lead to a stake.")
    return size


def _check_rides(steps: list[Step]) -> None:
    if steps[0].stake == RIDE:
        raise SystemKeyError(
            f"{steps[0].key}.stake", "the first step has no winnings to ride. Give it a number."
        )
    for step in steps:
        for result, place in (("loss", step.loss), ("win", step.win)):
            has_winnings = result == "win" and step.stake != ON_PAPER
            if place != STOPPED and steps[place].stake == RIDE and not has_winnings:
                raise SystemKeyError(
                    f"{step.key}.{result}",
                    f"this {result} leaves nothing to ride at {quoted(steps[place].name)}. "
                    "Go to a step with a number for its stake.",
                )


def ladder_steps(stake: StakeKeys) -> Steps:
    """The table for a ladder: one step for each try at each of its stakes."""
    steps: list[Step] = []
    for rung, amount in enumerate(amount for level in stake.ladder for amount in level):
        for won in range(stake.tries):
            is_last = won == stake.tries - 1
            win = _place_after(stake, rung, stake.on_win) if is_last else len(steps) + 1
            on_loss = stake.on_loss_after_win if won else None
            loss = _place_after(stake, rung, on_loss or stake.on_loss)
            name = f"{rung + 1}, try {won + 1}" if won else str(rung + 1)
            staked = RIDE if stake.ride and won else amount * 2**won if stake.double else amount
            steps.append(Step(staked, win, loss, None, name, f"stake.ladder.{rung + 1}"))
    return Steps(steps=steps)


def _place_after(stake: StakeKeys, rung: int, move: Move) -> int:
    """The place, in the table of steps, of the first try at the stake that a move leads to."""
    starts = [0, *accumulate(map(len, stake.ladder))]
    level = sum(start <= rung for start in starts) - 1
    reached = {
        "next": rung + move.steps,
        "back": max(rung - move.steps, 0),
        "stay": rung,
        "restart": 0,
        "level up": starts[level + 1],
        "level down": starts[max(level - 1, 0)],
    }.get(move.word)
    if reached is not None and reached >= starts[-1]:
        reached = {"restart": 0, "stay": starts[-1] - 1}.get(stake.at_end)
    return STOPPED if reached is None else reached * stake.tries


def describe_ladder(stake: StakeKeys) -> Iterator[str]:
    ladder, tries = stake.ladder, stake.tries
    has_one_stake = sum(map(len, ladder)) == 1
    if has_one_stake:
        yield f"Stake {describe_units(ladder[0][0])}{'' if tries > 1 else ' each time'}."
    else:
        levels = " / ".join(", ".join(map(in_units, level)) for level in ladder)
        kind = "in levels" if len(ladder) > 1 else "of steps"
        yield f"Stake by a ladder {kind}, starting at the first: {levels} units."
    wins = f"{tries} wins in a row" if tries > 1 else "a win"
    if tries > 1:
        again = "double the stake" if stake.double else "bet the same again"
        times = "once" if tries == 2 else f"up to {tries - 1} times"
        yield f"After a win, {_LET_IT_RIDE if stake.ride else again}, {times}."
    if has_one_stake and STOPPED not in ladder_steps(stake).reached:
        if tries > 1:
            yield f"After {wins}, or a loss, start again."
        return
    yield f"After {wins}, {_describe_move(stake.on_win)}."
    on_later_loss = stake.on_loss_after_win or stake.on_loss
    if on_later_loss == stake.on_loss:
        yield f"After {'any' if tries > 1 else 'a'} loss, {_describe_move(stake.on_loss)}."
    else:
        yield f"After a loss on the first try at a step, {_describe_move(stake.on_loss)}."
        yield f"After a loss on a later try, {_describe_move(on_later_loss)}."
    if {"next", "level up"} & {stake.on_win.word, stake.on_loss.word, on_later_loss.word}:
        at_end = "stay at it" if stake.at_end == "stay" else _describe_move(Move(stake.at_end))
        yield f"Past the last step, {at_end}."


def _describe_move(move: Move) -> str:
    return {
        "next": "go to the next step" if move.steps == 1 else f"go on {move.steps} steps",
        "back": f"go back {counted(move.steps, 'step')}, or as far as the first",
        "stay": "stay at that step",
        "restart": "start again from the first step",
        "stop": "stop betting",
        "level up": "go to the start of the next level",
        "level down": "drop to the start of the level below",
    }[move.word]


def describe_steps(size: Steps, table: Table) -> Iterator[str]:
    names = {STOPPED: "stop", **{at: f'"{step.name}"' for at, step in enumerate(size.steps)}}
    yield f"Go by these steps, starting at {names[0]}:"
    for place, (stake, win, loss, side, *_) in enumerate(size.steps):
        words = {RIDE: _LET_IT_RIDE, ON_PAPER: "a paper bet"}
        staked = words.get(stake) or describe_units(stake)
        staked += f" on {describe_bet(side, table)}" if side else ""
        yield f"  {names[place]}: {staked}. If it wins, {names[win]}; if it loses, {names[loss]}."


def in_units(hundredths: int) -> str:
    return f"{hundredths / 100:,.2f}".rstrip("0").rstrip(".")


def describe_units(hundredths: int) -> str:
    return f"{in_units(hundredths)} unit{'' if hundredths == 100 else 's'}"

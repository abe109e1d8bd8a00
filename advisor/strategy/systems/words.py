"""A system said back in plain English, from the tables that are run and not from its text."""

from collections.abc import Iterator
from dataclasses import replace

from advisor.game.table import Table
from advisor.ledger.progressions import RIDE
from advisor.ledger.staker import ShoeRules
from advisor.strategy.picks import bet_said
from advisor.strategy.systems.keys import in_units, listed, units_said
from advisor.strategy.systems.ladder import Ladder, Move
from advisor.strategy.systems.rules import Choice, Rule, RulePick
from advisor.strategy.systems.steps import STOPPED, Steps
from advisor.text import counted


def pick_said(pick: RulePick, table: Table) -> Iterator[str]:
    has_several = len(pick.rules) > 1
    shared = [
        each
        for each in pick.rules[0].conditions
        if has_several and all(each in r.conditions for r in pick.rules)
    ]
    if shared:
        yield f"Bet only when {listed([each.said for each in shared])}."
    if has_several:
        yield "Before each round, follow the first of these rules that applies. If none does, wait."
    for number, rule in enumerate(pick.rules, 1):
        own = replace(rule, conditions=tuple(c for c in rule.conditions if c not in shared))
        first, *rest = _rule_said(own, table, is_alone=not has_several, switches=pick.switches)
        yield f"Rule {number}: {first}" if has_several else first
        yield from rest
    runs = [_losses(pick.switch_after_losses)] if pick.switch_after_losses else []
    runs += [counted(pick.switch_after_wins, "win")] if pick.switch_after_wins else []
    if runs:
        yield (
            f"Switch to the other side after {' or '.join(runs)} in a row, and back again in the "
            "same way. Ties do not count, and each shoe starts unswitched."
        )


def _rule_said(rule: Rule, table: Table, *, is_alone: bool, switches: bool) -> Iterator[str]:
    when = listed([each.said for each in rule.conditions])
    opening = f"When {when}, " if when else ""
    if rule.source == "after":
        yield _sentence(f"{opening}go by how this shoe's decisions end, with ties skipped:")
        for choice in rule.choices:
            yield f"  after {' '.join(choice.pattern or '')}, {_choice_said(choice, table)}."
        lengths = {len(choice.pattern or "") for choice in rule.choices}
        said = ["The longest pattern that matches decides."] if len(lengths) > 1 else []
        said += ["If none matches, do not bet."] if is_alone else []
        yield from [" ".join(said)] if said else []
    elif rule.source == "repeat":
        sides = ", ".join(bet_said(next(iter(choice.shares)), table) for choice in rule.choices)
        yield _sentence(f"{opening}bet by this template, over and over: {sides}.")
        yield "It starts afresh in each shoe, and moves on with each round that is no tie."
    else:
        (choice,) = rule.choices
        always = " in every round" if is_alone and not (when or choice.follower) else ""
        always = " at first" if switches and is_alone else always
        yield _sentence(f"{opening}{_choice_said(choice, table)}{always}.")
        if choice.follower and is_alone:
            yield "Ties are skipped. In each shoe, wait until there is a side to go by."
    if when and is_alone:
        yield "In other rounds, do not bet."


def _choice_said(choice: Choice, table: Table) -> str:
    if not choice.shares:
        return "do not bet"
    if list(choice.shares.values()) == [100]:
        return f"bet on {bet_said(next(iter(choice.shares)), table)}"
    shares = (
        f"{'the stake' if share == 100 else f'{in_units(share)} times the stake'} "
        f"on {bet_said(bet, table)}"
        for bet, share in choice.shares.items()
    )
    return f"bet {listed(list(shares))}"


def waiting_said(shoe: ShoeRules) -> Iterator[str]:
    if losses := shoe.wait_for_losses:
        yield (
            f"Bet on paper until the pick has had {_losses(losses)} in a row in this shoe. Then "
            "bet for real until it wins, and go back to paper."
        )


def ladder_said(ladder: Ladder) -> Iterator[str]:
    has_one_stake = len(ladder.stakes) == 1
    if has_one_stake:
        yield f"Stake {units_said(ladder.stakes[0])}{'' if ladder.tries > 1 else ' each time'}."
    else:
        levels = " / ".join(", ".join(map(in_units, level)) for level in ladder.levels)
        kind = "in levels" if len(ladder.levels) > 1 else "of steps"
        yield f"Stake by a ladder {kind}, starting at the first: {levels} units."
    wins = "a win"
    if ladder.tries > 1:
        wins, times = f"{ladder.tries} wins in a row", ladder.tries - 1
        again = {
            "ride": "let the stake and its winnings ride",
            "double": "double the stake",
            "wins_needed": "bet the same again",
        }[str(ladder.again)]
        yield f"After a win, {again}, {'once' if times == 1 else f'up to {times} times'}."
    if has_one_stake and STOPPED not in ladder.steps().reached:
        if ladder.tries > 1:
            yield f"After {wins}, or a loss, start again."
        return
    yield f"After {wins}, {_move_said(ladder.on_win)}."
    if ladder.on_loss_after_win == ladder.on_loss:
        yield f"After {'any' if ladder.tries > 1 else 'a'} loss, {_move_said(ladder.on_loss)}."
    else:
        yield f"After a loss on the first try at a step, {_move_said(ladder.on_loss)}."
        yield f"After a loss on a later try, {_move_said(ladder.on_loss_after_win)}."
    if {"next", "level up"} & {
        ladder.on_win.word,
        ladder.on_loss.word,
        ladder.on_loss_after_win.word,
    }:
        at_end = "stay at it" if ladder.at_end == "stay" else _move_said(Move(ladder.at_end))
        yield f"Past the last step, {at_end}."


def _move_said(move: Move) -> str:
    return {
        "next": "go to the next step" if move.steps == 1 else f"go on {move.steps} steps",
        "back": f"go back {counted(move.steps, 'step')}, or as far as the first",
        "stay": "stay at that step",
        "restart": "start again from the first step",
        "stop": "stop betting",
        "level up": "go to the start of the next level",
        "level down": "drop to the start of the level below",
    }[move.word]


def steps_said(size: Steps) -> Iterator[str]:
    def going(place: int) -> str:
        return "stop betting" if place == STOPPED else f'go to "{size.steps[place].name}"'

    yield f'Stake by these steps, starting at "{size.steps[0].name}":'
    for _, name, stake, win, loss in size.steps:
        staked = "let the stake and its winnings ride" if stake == RIDE else None
        staked = staked or f"stake {units_said(stake)}"
        yield f'  "{name}": {staked}. After a win, {going(win)}; after a loss, {going(loss)}.'


def shoe_said(shoe: ShoeRules, *, stake_moves: bool, may_stop: bool) -> Iterator[str]:
    stops = [f"{units_said(shoe.stop_win)} or more up"] if shoe.stop_win else []
    stops += [f"{units_said(shoe.stop_loss)} or more down"] if shoe.stop_loss else []
    if stops:
        yield f"Sit out the rest of a shoe once it is {' or '.join(stops)}, commission counted."
    if stake_moves and shoe.restart:
        also = ", even after it has stopped" if may_stop else ""
        yield f"The stake starts again in each shoe{also}."
    elif stake_moves:
        also = ", so stopping ends the trip" if may_stop else ""
        yield f"The stake carries on from one shoe to the next{also}."


def _losses(number: int) -> str:
    return "1 loss" if number == 1 else f"{number} losses"


def _sentence(words: str) -> str:
    return words[0].upper() + words[1:]

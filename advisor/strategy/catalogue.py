"""The built-in strategies by name. A pick alone stakes one unit; a size alone bets every round."""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from advisor.errors import UsageError, closest
from advisor.game.settlement import LOST, WON
from advisor.game.table import Table
from advisor.ledger.progressions import (
    DALEMBERT,
    FIBONACCI,
    FLAT,
    HOLLANDISH,
    LABOUCHERE,
    MARTINGALE,
    OSCAR,
    STEPS,
)
from advisor.strategy.composed import Composed, Pick, Progression, Recipe, Size, as_in_a_spec
from advisor.strategy.count import COUNT
from advisor.strategy.history import FOLLOWERS
from advisor.strategy.kelly import KELLY
from advisor.strategy.parameters import MAIN, SIZE, parse_units, whole_up_to
from advisor.strategy.picks import EVERY_ROUND, POSITIVE_EV, SIX_SEVEN, bet_said
from advisor.strategy.protocol import Parameter, Said, no_such_parameter
from advisor.text import quoted


def _progression(
    summary: str,
    kind: int,
    numbers: Callable[..., Sequence[int]] = lambda: (),
    *parameters: Parameter,
) -> Recipe[Size]:
    """`numbers` turns the parameters' values into the progression's settings."""
    return Recipe(
        summary,
        parameters,
        lambda values, _: Progression(kind, tuple(numbers(*(values[p.name] for p in parameters)))),
    )


def _up_on_wins(*stakes: int) -> list[int]:
    """A table of steps: one on after a win, and back to the first after a loss or the last."""
    return [n for at, stake in enumerate(stakes) for n in (stake, (at + 1) % len(stakes), 0)]


def _list(*default: int) -> Parameter:
    return Parameter("list", "the starting list, as in list=1-2-3-4", parse_units, default)


_LOSSES = Parameter("losses", "go back to 1 after this many losses in a row", whole_up_to(1000))

PICKS: dict[str, Recipe[Pick]] = {
    "positive-ev": POSITIVE_EV,
    "count": COUNT,
    "six-seven": SIX_SEVEN,
}

SIZES: dict[str, Recipe[Size]] = {
    "kelly": KELLY,
    "flat": _progression("One unit each time", FLAT),
    "martingale": _progression(
        "Double after a loss; back to 1 after a win",
        MARTINGALE,
        lambda losses: (0, losses or 0),
        _LOSSES,
    ),
    "grand-martingale": _progression(
        "Double and add one after a loss; back to 1 after a win",
        MARTINGALE,
        lambda losses: (1, losses or 0),
        _LOSSES,
    ),
    "paroli": _progression(
        "Double after a win; back to 1 after a loss or a run of wins",
        STEPS,
        lambda wins: _up_on_wins(*(2**won for won in range(wins))),
        Parameter("wins", "go back to 1 after this many wins in a row", whole_up_to(30), 3),
    ),
    "fibonacci": _progression(
        "1, 1, 2, 3, 5…: one up after a loss, two down after a win", FIBONACCI, lambda: (1, 1)
    ),
    "dalembert": _progression("One more after a loss, one fewer after a win", DALEMBERT),
    "labouchere": _progression(
        "First plus last of a list; a win strikes both, a loss adds the stake",
        LABOUCHERE,
        lambda units: (WON, *units),
        _list(1, 2, 3),
    ),
    "reverse-labouchere": _progression(
        "First plus last of a list; a win adds the stake, a loss strikes both",
        LABOUCHERE,
        lambda units: (LOST, *units),
        _list(1, 2, 3, 4),
    ),
    "hollandish": _progression(
        "Three bets each at 1, 3, 5…; back to 1 when two of the three win, else up", HOLLANDISH
    ),
    # Its open losses are always 1, 2, 3, 5… up to some length, so it is a Fibonacci from 1 and 2.
    "whittaker": _progression(
        "The last two losses that no win has cancelled; 1 with none open, 2 with one",
        FIBONACCI,
        lambda: (1, 2),
    ),
    "oscar": _progression("One more after a win, until the series is one unit up", OSCAR),
    "1-3-2-6": _progression(
        "Advance on a win; start again on a loss", STEPS, lambda: _up_on_wins(1, 3, 2, 6)
    ),
    "1-3-2-4": _progression(
        "Advance on a win; start again on a loss", STEPS, lambda: _up_on_wins(1, 3, 2, 4)
    ),
}

NAMES = (*PICKS, *SIZES)


def recipes(name: str, size: str = "flat") -> tuple[Recipe[Pick], Recipe[Size]]:
    if name in PICKS:
        return PICKS[name], SIZES[size]
    return POSITIVE_EV if SIZES[name] is KELLY else EVERY_ROUND, SIZES[name]


def parameters_of(name: str, size: str = "flat") -> list[Parameter]:
    pick, sized = recipes(name, size)
    return [*pick.parameters, *([SIZE] if name in PICKS else []), *sized.parameters, MAIN]


def read_values(
    owner: str, parameters: Sequence[Parameter], texts: Mapping[str, str]
) -> dict[str, Any]:
    """A value for each parameter: from its text if that was given, or else its default."""
    declared = {each.name: each for each in parameters}
    values = {key: each.default for key, each in declared.items()}
    for key, text in texts.items():
        if key not in declared:
            raise no_such_parameter(owner, key, declared)
        try:
            values[key] = declared[key].read(text)
        except UsageError as error:
            raise UsageError(f"{key}: {error}") from None
    return values


def build_pick(recipe: Recipe[Pick], values: dict[str, Any], table: Table) -> tuple[Pick, str]:
    """The pick, and a sentence that says it."""
    pick = recipe.build(values, table)
    for bet in pick.named_bets:
        _check_bet(bet, table)
    if pick.kept_count:
        bet, count = pick.kept_count
        ramp = f", and one stake more from each of {as_in_a_spec(count.ramp)}" if count.ramp else ""
        return pick, (
            f"Bet on {bet_said(bet, table)} when the {count.kind} count with tags "
            f"{as_in_a_spec(count.tags)} is {count.trigger:g} or more{ramp}."
        )
    if recipe is not EVERY_ROUND:
        return pick, recipe.said(values)
    always = "" if values["bet"] in FOLLOWERS else " in every round"
    return pick, f"Bet on {bet_said(values['bet'], table)}{always}."


def _check_bet(bet: str, table: Table) -> None:
    if bet in table.bets:
        return
    own = "A rule of your own can be a system file (.toml): see `baccarat strategies`."
    if re.fullmatch("[bp]{2,40}", bet):
        meant = f"Did you mean repeat={bet.upper()}, or after={bet.upper()}-B?"
        raise UsageError(f"there is no bet {quoted(bet)}. {meant} {own}")
    if follower := closest(bet, FOLLOWERS):
        raise UsageError(f"there is no bet {quoted(bet)}. Did you mean {follower!r}? {own}")
    try:
        table.bet(bet)
    except UsageError as error:
        raise UsageError(f"{error} {own}") from None


def main_said(main: str | None, table: Table) -> list[str]:
    """Refuses a bet that is no main bet."""
    if not main:
        return []
    if not table.bet(main).is_main:
        raise UsageError(f"main: {main} is a side bet. Use banker or player.")
    return [f"Where the table demands a main bet, add the least on {table.bet(main).name}."]


def built_in(spec: str, name: str, texts: Mapping[str, str], table: Table) -> Composed:
    """`texts` holds the text of each parameter that was given. A `size` must be one of SIZES."""
    size = texts.get("size", "flat").lower() if name in PICKS else "flat"
    values = read_values(name, parameters_of(name, size), texts)
    pick_recipe, size_recipe = recipes(name, size)
    pick, pick_said = build_pick(pick_recipe, values, table)
    sized = size_recipe.build(values, table)
    said = Said([pick_said, *main_said(values["main"], table)], [size_recipe.said(values)])
    return Composed(spec, values, pick, sized, values["main"], said)

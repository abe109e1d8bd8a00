"""The built-in picks and sizes, by name and with their parameters.

A pick that is named alone stakes one unit, and a size that is named alone bets in every round.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from advisor.arrays import Integers
from advisor.errors import UsageError, closest
from advisor.game.counts import (
    PUBLISHED,
    Count,
    make_count,
    parse_count_kind,
    parse_number,
    parse_ramp,
    parse_tags,
    six_seven_fires,
)
from advisor.game.money import exact_number
from advisor.game.roads import BANKER, PLAYER
from advisor.game.stakes import LOST, WON
from advisor.game.table import Table
from advisor.ledger.bettor import Sizing, Staker
from advisor.ledger.priced import PricedRounds
from advisor.ledger.progressions import (
    DALEMBERT,
    FIBONACCI,
    FLAT,
    HOLLANDISH,
    LABOUCHERE,
    MARTINGALE,
    OSCAR,
    RIDE,
    START,
    STEPS,
    STOP,
    next_stake,
    room_needed,
)
from advisor.options import KELLY_FRACTION
from advisor.pricing.kelly import parse_fraction
from advisor.strategy.history import FOLLOWERS, history_of
from advisor.strategy.kelly import KellySize
from advisor.strategy.protocol import Pick, Picks, PlayContext, Size, Traits, no_such_parameter
from advisor.text import quoted

PickOrSize = TypeVar("PickOrSize", Pick, Size)


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    read: Callable[[str], Any]  # from the text of a spec; raises UsageError
    default: Any = None


@dataclass(frozen=True)
class Recipe(Generic[PickOrSize]):
    """A pick or a size as the catalogue lists it."""

    summary: str
    parameters: Sequence[Parameter]
    # Takes every parameter's value by name, and may fill in those that follow from the others.
    build: Callable[[dict[str, Any], Table], PickOrSize]

    @property
    def defaults(self) -> Mapping[str, Any]:
        return {parameter.name: parameter.default for parameter in self.parameters}

    def describe(self, values: Mapping[str, Any]) -> str:
        given = [
            f"{key}={as_in_a_spec(values[key])}" for key in self.defaults if values[key] is not None
        ]
        return f"{self.summary} ({'; '.join(given)})." if given else f"{self.summary}."


def as_in_a_spec(value: object) -> str:
    if isinstance(value, tuple | list):
        joint = "-" if all(type(item) is int and item > 0 for item in value) else ","
        return joint.join(map(as_in_a_spec, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:g}" if isinstance(value, float) else str(value)


def whole(least: int, most: int) -> Callable[[object], int]:
    """A reader of whole numbers within these bounds."""

    def read(given: object) -> int:
        number = exact_number(given)
        if number.denominator != 1 or not least <= number <= most:
            raise UsageError(
                f"use a whole number from {least} to {most:,}, not {quoted(str(given))}."
            )
        return int(number)

    return read


def bets_behind(bet: str) -> tuple[str, ...]:
    """The table's bets that a `bet=` parameter may lead to."""
    return ("banker", "player") if bet in FOLLOWERS else (bet,)


def describe_bet(bet: str, table: Table) -> str:
    return FOLLOWERS[bet].meaning if bet in FOLLOWERS else table.bets[bet].name


@dataclass(frozen=True)
class EveryRound(Pick):
    """Bets on one bet, or on the side that a follower backs."""

    bet: str

    @property
    def named_bets(self) -> tuple[str, ...]:
        return bets_behind(self.bet)

    def units(self, priced: PricedRounds) -> Integers:
        units = np.zeros((len(priced), len(priced.bets)), np.int64)
        if self.bet in FOLLOWERS:
            side = history_of(priced).backed_by(FOLLOWERS[self.bet])
            units[:, priced.bets.index("banker")] = side == BANKER
            units[:, priced.bets.index("player")] = side == PLAYER
        else:
            units[:, priced.bets.index(self.bet)] = 1
        return units

    def explained(self, priced: PricedRounds) -> Picks:
        units, rule = self.units(priced), self.bet if self.bet in FOLLOWERS else None
        return Picks(units, self.parts, [rule if any(row) else None for row in units.tolist()])


@dataclass(frozen=True)
class SixSeven(EveryRound):
    traits = Traits(reads_cards=True)

    def units(self, priced: PricedRounds) -> Integers:
        return super().units(priced) * six_seven_fires(priced.states.values)[:, None]


@dataclass(frozen=True)
class CountPick(EveryRound):
    count: Count

    traits = Traits(reads_cards=True)

    @property
    def kept_count(self) -> tuple[str, Count]:
        return self.bet, self.count

    def units(self, priced: PricedRounds) -> Integers:
        units: Integers = super().units(priced) * self.count.units(priced.states)[:, None]
        return units


@dataclass(frozen=True)
class PositiveEv(Pick):
    bet: str | None
    min_ev: float

    @property
    def traits(self) -> Traits:  # type: ignore[override]
        return Traits(reads_cards=True, reads_prices=True, only_when_positive=self.min_ev >= 0)

    @property
    def named_bets(self) -> tuple[str, ...]:
        return () if self.bet is None else bets_behind(self.bet)

    @property
    def ev_thresholds(self) -> tuple[float, ...]:
        return (self.min_ev,)

    def units(self, priced: PricedRounds) -> Integers:
        allowed = priced.offered if self.bet is None else EveryRound(self.bet).units(priced) > 0
        return (allowed & (priced.ev > self.min_ev)).astype(np.int64)


@dataclass(frozen=True)
class Progression(Size):
    """A size that the ledger's loop computes from wins and losses alone."""

    kind: int  # from advisor.ledger.progressions
    numbers: tuple[int, ...] = ()  # that kind's settings
    in_money: bool = False  # its stakes are hundredths of money, not units
    # If true, the progression follows the pick's result even when the table refused the stake.
    # Otherwise it follows only the stakes that were placed.
    moves_if_refused: bool = True

    @property
    def traits(self) -> Traits:
        return Traits(follows_results=self.kind != FLAT)

    def step_name(self, place: int) -> str | None:
        return str(place + 1) if self.kind in (STEPS, MARTINGALE, FIBONACCI) else None

    def example_stakes(self, result: int, bets: int) -> tuple[float, ...]:
        if not self.traits.follows_results:
            return ()
        numbers = np.array(self.numbers, np.int64)
        memory = np.zeros(room_needed(self.kind, np.zeros(2, np.int64), numbers, bets), np.int64)
        stakes = [int(next_stake(self.kind, START, 0, memory, numbers))]
        while len(stakes) < bets:
            stake = int(next_stake(self.kind, result, stakes[-1], memory, numbers))
            if stake == STOP:
                break
            stakes.append(2 * stakes[-1] if stake == RIDE else stake)
        return tuple(map(float, stakes))

    def staker(self, pick: Pick, main: str | None, context: PlayContext) -> Staker:
        sizing = Sizing(
            self.kind,
            self.numbers,
            main,
            main_must_pay=main is not None and pick.traits.only_when_positive,
            gives_money=self.in_money,
            moves_if_refused=self.moves_if_refused,
            parts=pick.parts,
        )
        return _ProgressionStaker(pick, sizing)


class _ProgressionStaker(Staker):
    """Bet on the pick's choice, with the progression's stake."""

    def __init__(self, pick: Pick, sizing: Sizing) -> None:
        self._pick, self.sizing = pick, sizing

    def wanted(self, priced: PricedRounds) -> Integers:
        return self._pick.units(priced)


def _bet(default: str | None) -> Parameter:
    meaning = (
        "a bet's id; follow or chop; before-last, big-eye-boy, small-road or cockroach-pig, "
        "each also with against- in front. positive-ev and kelly default to all bets"
    )
    return Parameter("bet", meaning, str.lower, default)


class _DefaultBet(str):
    """The default bet, to be replaced by one that has a published count and is on the table."""


def _build_count(values: dict[str, Any], table: Table) -> Pick:
    if isinstance(values["bet"], _DefaultBet):
        values["bet"] = next((bet for bet in PUBLISHED if bet in table.bets), str(values["bet"]))
    if values["ramp"] and values["size"] == "kelly":
        raise UsageError("kelly sizes its stakes by the count already. Leave out ramp, or size.")
    has_trigger = values["trigger"] is not None or bool(values["ramp"])
    if values["tags"] is None and (published := PUBLISHED.get(values["bet"])):
        values["tags"] = published.tags
        if not has_trigger and values["count"] == published.kind:
            values["trigger"], has_trigger = published.trigger, True
    if values["tags"] is None or not has_trigger:
        raise UsageError(
            f"give both tags and trigger; only {', '.join(PUBLISHED)} have a published count, "
            f"which is a true count. `baccarat study {values['bet']}` derives both kinds."
        )
    count = make_count(values["tags"], values["trigger"], values["count"], values["ramp"])
    return CountPick(values["bet"], count)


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
    """A table of steps: forward after a win, and back to the first after a loss or
    the last step.
    """
    return [n for at, stake in enumerate(stakes) for n in (stake, (at + 1) % len(stakes), 0)]


def _list(*default: int) -> Parameter:
    def read(text: str) -> tuple[int, ...]:
        return tuple(map(whole(1, 10**6), re.split(r"[\s,;/-]+", text)))

    return Parameter("list", "the starting list, as in list=1-2-3-4", read, default)


_LOSSES = Parameter("losses", "go back to 1 after this many losses in a row", whole(1, 1000))
_SIZE = Parameter(
    "size",
    "how much: kelly, a progression, a ladder such as 1-2-4, a system, or a .py file",
    str.lower,
    "flat",
)
_MAIN = Parameter(
    "main", "a main bet to add where the table demands one, as in main=banker", str.lower
)

EVERY_ROUND: Recipe[Pick] = Recipe(
    "Bet every round", [_bet("banker")], lambda values, _: EveryRound(values["bet"])
)

PICKS: dict[str, Recipe[Pick]] = {
    "positive-ev": Recipe(
        "Bet each bet whose exact ev is above min_ev",
        [
            _bet(None),
            Parameter("min_ev", "the ev to exceed, as a fraction", parse_number, 0.0),
        ],
        lambda values, _: PositiveEv(values["bet"], values["min_ev"]),
    ),
    "count": Recipe(
        f"Bet at or above a true or running count; knows {', '.join(PUBLISHED)}",
        [
            _bet(_DefaultBet("dragon7")),
            Parameter(
                "tags",
                "ten numbers, ace to ten, or 13, ace to king, as in tags=0,0,0,-1,-1,-1,-1,2,2,0",
                parse_tags,
            ),
            Parameter("trigger", "the count at which to bet", parse_number),
            Parameter(
                "count",
                "running or true: what the trigger is compared with",
                parse_count_kind,
                "true",
            ),
            Parameter("ramp", "counts that each add a unit, as in ramp=4-6-8", parse_ramp),
        ],
        _build_count,
    ),
    "six-seven": Recipe(
        "Bet the tie when unseen 6s and 7s are twice as dense as other ranks",
        [_bet("tie")],
        lambda values, _: SixSeven(values["bet"]),
    ),
}

SIZES: dict[str, Recipe[Size]] = {
    "kelly": Recipe(
        "Stake a share of the Kelly optimum, over all bets at once",
        [
            Parameter(
                "fraction",
                "the share of full Kelly, above 0 and up to 1",
                parse_fraction,
                KELLY_FRACTION,
            )
        ],
        lambda values, _: KellySize(values["fraction"]),
    ),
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
        Parameter("wins", "go back to 1 after this many wins in a row", whole(1, 30), 3),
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
    # Its unrecovered losses are always 1, 2, 3, 5, …, so this is a Fibonacci from 1 and 2.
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
    """The pick and the size that a name stands for. `size` counts only beside a pick's name."""
    if name in PICKS:
        return PICKS[name], SIZES[size]
    return PICKS["positive-ev"] if name == "kelly" else EVERY_ROUND, SIZES[name]


def parameters_of(name: str, size: str = "flat") -> list[Parameter]:
    pick, sized = recipes(name, size)
    return [*pick.parameters, *([_SIZE] if name in PICKS else []), *sized.parameters, _MAIN]


def read_values(
    owner: str, parameters: Sequence[Parameter], texts: Mapping[str, str]
) -> dict[str, Any]:
    """A value for each parameter: from its text if that was given, or else its default."""
    declared = {parameter.name: parameter for parameter in parameters}
    values = {key: parameter.default for key, parameter in declared.items()}
    for key, text in texts.items():
        if key not in declared:
            raise no_such_parameter(owner, key, declared)
        try:
            values[key] = declared[key].read(text)
        except UsageError as error:
            raise UsageError(f"{key}: {error}") from None
    return values


def build_pick(recipe: Recipe[Pick], values: dict[str, Any], table: Table) -> tuple[Pick, str]:
    """The pick, and a sentence that describes it."""
    pick = recipe.build(values, table)
    for bet in pick.named_bets:
        _check_bet(bet, table)
    if pick.kept_count:
        bet, count = pick.kept_count
        ramp = f", and one stake more from each of {as_in_a_spec(count.ramp)}" if count.ramp else ""
        return pick, (
            f"Bet on {describe_bet(bet, table)} when the {count.kind} count with tags "
            f"{as_in_a_spec(count.tags)} is {count.trigger:g} or more{ramp}."
        )
    if recipe is not EVERY_ROUND:
        return pick, recipe.describe(values)
    always = "" if values["bet"] in FOLLOWERS else " in every round"
    return pick, f"Bet on {describe_bet(values['bet'], table)}{always}."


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

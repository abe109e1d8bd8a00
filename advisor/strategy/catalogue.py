"""The built-in picks and sizes, by name and with their parameters.

A pick that is named alone stakes one unit, and a size that is named alone bets in every round.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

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
from advisor.game.money import MAX_STAKE, exact_number
from advisor.game.roads import NOBODY
from advisor.game.stakes import LOST, WON
from advisor.game.table import Table
from advisor.ledger.bettor import Sizing, Staker, StakerInAdvance
from advisor.ledger.priced import PricedRounds
from advisor.ledger.progressions import (
    AS_PICKED,
    DALEMBERT,
    FACTOR_PARTS,
    FIBONACCI,
    FLAT,
    GIVE_MONEY,
    HOLLANDISH,
    LABOUCHERE,
    MARTINGALE,
    ON_PAPER,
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
from advisor.strategy.protocol import Pick, PlayContext, Size, Traits, no_such_parameter
from advisor.tables.load import catalogue
from advisor.text import listed, quoted

PickOrSize = TypeVar("PickOrSize", Pick, Size)
_BET_OF_LETTER = {"b": "banker", "p": "player", "t": "tie"}


@dataclass(frozen=True)
class Parameter:
    name: str
    meaning: str
    read: Callable[[str], Any]  # from the text of a spec; raises UsageError
    default: Any = None
    sentence: str = ""  # said when it has a value, unless the recipe's own sentence holds that


@dataclass(frozen=True)
class Recipe(Generic[PickOrSize]):
    """A pick or a size as the catalogue lists it."""

    template: str  # of a sentence about it, which may hold {parameters}
    parameters: Sequence[Parameter]
    # Takes every parameter's value by name, and may fill in those that follow from the others.
    build: Callable[[dict[str, Any], Table], PickOrSize]

    @property
    def defaults(self) -> Mapping[str, Any]:
        return {parameter.name: parameter.default for parameter in self.parameters}

    @property
    def summary(self) -> str:
        return self.describe(self.defaults).removesuffix(".")

    def describe(self, values: Mapping[str, Any]) -> str:
        further: list[str] = [p.sentence for p in self.parameters if p.sentence and values[p.name]]
        texts = {key: as_in_a_spec(value) for key, value in values.items()}
        return " ".join([f"{self.template}.", *further]).format_map(texts)


def as_in_a_spec(value: object) -> str:
    if isinstance(value, tuple | list):
        joint = "-" if all(type(item) is int and item > 0 for item in value) else ","
        return joint.join(map(as_in_a_spec, value))
    if isinstance(value, bool):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def decimal(least: float, most: int, places: int = 2) -> Callable[[object], Any]:
    """A reader of numbers within these bounds, with at most so many decimals."""
    kind, limit = ("number", f" with at most {places} decimals") if places else ("whole number", "")

    def read(given: object) -> float:
        number = exact_number(given)
        if (number * 10**places).denominator != 1 or not least <= float(number) <= most:
            raise UsageError(
                f"use a {kind} from {least} to {most:,}{limit}, not {quoted(str(given))}."
            )
        return float(number) if places else int(number)

    return read


whole: Callable[[int, int], Callable[[object], int]] = partial(decimal, places=0)


def parse_side(text: str) -> str:
    """A bet's id or a follower. B, P and T will do, and so will a follower without its dashes."""
    word = text.lower()
    with_dashes = re.sub(r"[\s_-]+", "-", word)
    return with_dashes if with_dashes in FOLLOWERS else _BET_OF_LETTER.get(word, word)


def bets_behind(bet: str) -> tuple[str, ...]:
    """The table's bets that a `bet=` parameter may lead to."""
    return ("banker", "player") if bet in FOLLOWERS else (bet,)


def column_backed(bet: str, priced: PricedRounds) -> NDArray[np.int8]:
    """By round, the column of this bet, or of the side that this follower backs; or NOBODY."""
    columns = np.array([*map(priced.bets.index, bets_behind(bet)), NOBODY], np.int8)
    if bet in FOLLOWERS:
        return columns.take(history_of(priced).backed_by(FOLLOWERS[bet]))
    return np.full(len(priced), columns[0])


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
        by_column = np.eye(len(priced.bets) + 1, len(priced.bets), dtype=np.int64)
        return by_column.take(column_backed(self.bet, priced), axis=0)

    def rule_names(self, priced: PricedRounds) -> Sequence[str | None]:
        rule = self.bet if self.bet in FOLLOWERS else None
        return [rule if any(row) else None for row in self.units(priced).tolist()]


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


STOPPED = -1  # in place of a step to go to


class Step(NamedTuple):
    stake: int  # in hundredths of a unit, or RIDE or ON_PAPER
    win: int  # the place of the step to go to, or STOPPED
    loss: int
    side: str | None = None  # what it bets in place of the pick
    name: str = ""
    key: str = ""  # where it stands in a system


@dataclass(frozen=True)
class Progression(Size):
    """A size that the ledger's loop computes from wins and losses alone."""

    kind: int  # from advisor.ledger.progressions
    numbers: Sequence[int] = ()  # that kind's settings, without the unit
    steps: Sequence[Step] = ()  # in place of those, for the kind STEPS
    # If true, the progression follows the pick's result even when the table refused the stake.
    # Otherwise it follows only the stakes that were placed.
    moves_if_refused: bool = True

    @property
    def traits(self) -> Traits:
        return Traits(follows_results=self.kind != FLAT)

    @property
    def _sides(self) -> list[str]:
        return list(dict.fromkeys(step.side for step in self.steps if step.side))

    @property
    def named_bets(self) -> tuple[str, ...]:
        return tuple(bet for side in self._sides for bet in bets_behind(side))

    def step_at(self, place: int) -> tuple[str | None, str | None]:
        return str(place + 1) if self.kind in (STEPS, MARTINGALE, FIBONACCI) else None, None

    def example_stakes(self, result: int, bets: int) -> tuple[float, ...]:
        if not self.traits.follows_results:
            return ()
        numbers = np.array(self._settings(100), np.int64)
        memory = np.zeros(room_needed(self.kind, np.zeros(2, np.int64), numbers, bets), np.int64)
        stakes, event, stake = list[float](), START, 0
        while len(stakes) < bets:
            following = int(next_stake(self.kind, event, stake, memory, numbers))
            if following == STOP:
                break
            event, stake = result, {RIDE: 2 * stake, ON_PAPER: 0}.get(following, following)
            stakes.append(stake / (100 if self.kind in GIVE_MONEY else 1))
        return tuple(stakes)

    def _settings(self, unit: int) -> list[int]:
        """The ledger's numbers. One more step, which is never left, stands for having stopped."""
        numbers = [unit, *self.numbers] if self.kind in GIVE_MONEY else [*self.numbers]
        end, sides = len(self.steps), self._sides
        for step in (*self.steps, Step(STOP, end, end)) if self.steps else ():
            win, loss = (end if place == STOPPED else place for place in (step.win, step.loss))
            numbers += step.stake, win, loss, sides.index(step.side) if step.side else AS_PICKED
        return numbers

    def staker(self, pick: Pick, main: str | None, context: PlayContext) -> Staker:
        sizing = Sizing(
            self.kind,
            self._settings(context.unit),
            main,
            main_must_pay=main is not None and pick.traits.only_when_positive,
            moves_if_refused=self.moves_if_refused,
            parts=pick.parts,
            sides=[partial(column_backed, side) for side in self._sides],
        )
        return StakerInAdvance(pick.units, sizing)


def _bet(default: str | None, sentence: str = "") -> Parameter:
    meaning = (
        "a bet's id; follow, chop or random; before-last, big-eye-boy, small-road or "
        "cockroach-pig, each also with against- in front. "
        "A size defaults to banker, and positive-ev and kelly to all bets"
    )
    return Parameter("bet", meaning, parse_side, default, sentence)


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


def _up_on_wins(*stakes: int) -> Size:
    """Forward after a win, and back to the first stake after a loss or the last."""
    steps = [Step(100 * stake, (at + 1) % len(stakes), 0) for at, stake in enumerate(stakes)]
    return Progression(STEPS, steps=steps)


def _list(*default: int) -> Parameter:
    def read(text: str) -> tuple[int, ...]:
        return tuple(map(whole(1, 10**6), re.split(r"[\s,;/-]+", text)))

    return Parameter("list", "the starting list, as in list=1-2-3-4", read, default)


_LOSSES = Parameter(
    "losses",
    "go back to 1 after this many losses in a row",
    whole(1, 1000),
    sentence="Also go back to 1 when the run of losses reaches {losses}.",
)
_SIZE = Parameter(
    "size",
    "how much: kelly, a progression, a ladder such as 1-2-4, a system, or a .py file",
    str.lower,
    "flat",
)
_MAX_UNITS = Parameter(
    "max_units", "no stake above so many units; the progression goes on", decimal(0.01, MAX_STAKE)
)
_MAIN = Parameter(
    "main", "a main bet to add where the table demands one, as in main=banker", str.lower
)

EVERY_ROUND: Recipe[Pick] = Recipe(
    "Bet every round", [_bet("banker")], lambda values, _: EveryRound(values["bet"])
)

PICKS: dict[str, Recipe[Pick]] = {
    "positive-ev": Recipe(
        "Make every bet whose exact expected profit for each unit is above {min_ev}",
        [
            _bet(None, "Look at {bet} only."),
            Parameter("min_ev", "the expected profit for each unit to exceed", parse_number, 0.0),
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
        "Bet on {bet} when unseen 6s and 7s are twice as dense as other ranks",
        [_bet("tie")],
        lambda values, _: SixSeven(values["bet"]),
    ),
}

_ADVANCE = "Advance on a win; start again on a loss"
SIZES: dict[str, Recipe[Size]] = {
    "kelly": Recipe(
        "Stake {fraction} times the Kelly stakes, which make a bankroll grow fastest",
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
    "flat": _progression("Stake 1 unit each time", FLAT),
    "martingale": _progression(
        "Multiply the stake by {factor} after a loss; back to 1 after a win",
        MARTINGALE,
        lambda factor, losses: (round(factor * FACTOR_PARTS), 0, losses or 0),
        Parameter("factor", "what a loss multiplies the stake by", decimal(1, 100, 4), 2),
        _LOSSES,
    ),
    "grand-martingale": _progression(
        "Double and add one after a loss; back to 1 after a win",
        MARTINGALE,
        lambda losses: (2 * FACTOR_PARTS, 1, losses or 0),
        _LOSSES,
    ),
    "paroli": Recipe(
        "Double after a win; back to 1 after a loss, or when the run of wins reaches {wins}",
        [Parameter("wins", "go back to 1 after this many wins in a row", whole(1, 30), 3)],
        lambda values, _: _up_on_wins(*(2**won for won in range(values["wins"]))),
    ),
    "fibonacci": _progression(
        "1, 1, 2, 3, 5…: one up after a loss, two down after a win", FIBONACCI, lambda: (1, 1)
    ),
    "dalembert": _progression(
        "Stake {up} more after a loss, {down} less after a win, and never below 1",
        DALEMBERT,
        lambda up, down: (round(100 * up), round(100 * down)),
        Parameter("up", "the units that a loss adds to the stake", decimal(0, 1000), 1),
        Parameter("down", "the units that a win takes off the stake", decimal(0, 1000), 1),
    ),
    "labouchere": _progression(
        "Stake first plus last of the list {list}; a win strikes both, a loss adds the stake",
        LABOUCHERE,
        lambda units: (WON, *units),
        _list(1, 2, 3),
    ),
    "reverse-labouchere": _progression(
        "Stake first plus last of the list {list}; a win adds the stake, a loss strikes both",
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
    "1-3-2-6": Recipe(_ADVANCE, [], lambda *_: _up_on_wins(1, 3, 2, 6)),
    "1-3-2-4": Recipe(_ADVANCE, [], lambda *_: _up_on_wins(1, 3, 2, 4)),
}


NAMES = (*PICKS, *SIZES)


def recipes(name: str, size: str = "flat") -> tuple[Recipe[Pick], Recipe[Size]]:
    """The pick and the size that a name stands for. `size` counts only beside a pick's name."""
    if name in PICKS:
        return PICKS[name], SIZES[size]
    return PICKS["positive-ev"] if name == "kelly" else EVERY_ROUND, SIZES[name]


def parameters_of(name: str, size: str = "flat") -> list[Parameter]:
    pick, sized = recipes(name, size)
    choice_of_size = [_SIZE] if name in PICKS else []
    return [*pick.parameters, *choice_of_size, *sized.parameters, _MAX_UNITS, _MAIN]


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
        check_bet(bet, table)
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


def check_bet(word: str, table: Table) -> None:
    """Refuse a word for a side that is no follower, and no bet of this table."""
    for bet in bets_behind(word):
        if bet not in table.bets:
            raise UsageError(_no_such_bet(bet, table))


def _no_such_bet(bet: str, table: Table) -> str:
    if bet in catalogue():
        return (
            f"the table {quoted(table.name)} has no bet {quoted(bet)}. "
            "`baccarat tables` shows what each table offers."
        )
    if re.fullmatch("[bp]{2,40}", bet):
        hint = f"Did you mean repeat={bet.upper()}? "
    else:
        meant = closest(bet, [*table.bets, *FOLLOWERS])
        hint = f"Did you mean {meant!r}? " if meant else ""
    return (
        f"there is no bet {quoted(bet)}. {hint}A side is banker, player, tie, a side bet's id, "
        f"{listed(list(FOLLOWERS), 'or')}. A rule of your own can be a system file (.toml)."
    )

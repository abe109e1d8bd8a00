"""The keys of a system: their types and limits, and a message for each way to get one wrong.

A system is data, from a file, a dict or a spec, and none of it is run as code. Every value may
also be text, as it is when it comes from a spec.
"""

import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from math import inf
from typing import Annotated, Any, NamedTuple, Self

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    model_validator,
)

from advisor.errors import UsageError, closest, did_you_mean
from advisor.game.counts import PUBLISHED, CountKind, parse_count_kind, parse_number, parse_tags
from advisor.game.roads import COLOURS
from advisor.game.rules import WINNERS
from advisor.ledger.progressions import ON_PAPER, RIDE
from advisor.strategy.catalogue import SIZES, as_in_a_spec, decimal, parse_side, whole
from advisor.strategy.history import FOLLOWERS, LETTERS
from advisor.strategy.protocol import SystemKeyError, at_key
from advisor.text import listed, quoted

FORMAT = 1
MOST_RULES = 50
MOST_PATTERNS = 1000  # in the whole system
LONGEST_PATTERN = 40
LONGEST_TEMPLATE = 200
MOST_STEPS = 500
LONGEST_RUN = 100  # of wins or losses to wait for
MOST_TRIES = 20  # further wins at one step of a ladder
MOST_STAKE = 10**9  # in units
MOST_SHARE = 1000  # of one of several bets
LAST_ROUND = 1000

SECTIONS = ("pick", "stake", "steps", "shoe")
SOURCES = ("after", "repeat", "side", "bets")  # what a rule bets on; it has exactly one
SWITCHES = ("switch_after_losses", "switch_after_wins")
_TRIES = ("ride", "double", "wins_needed")
_MOVES = ("next", "back", "stay", "restart", "stop", "level up", "level down")
_STEP_EXAMPLE = 'one = { stake = 1, win = "one", loss = "two" }'
_TOO_MANY_PATTERNS = f"over the limit of {MOST_PATTERNS:,} patterns. Use fewer, shorter ones."
_TOO_MANY_STEPS = f"over the limit of {MOST_STEPS} steps. Use fewer."
_NO_SOURCE = "give one of after, repeat, side or bets."
_OTHER_WORDS = {
    "bet": "side",
    "pattern": "after",
    "patterns": "after",
    "template": "repeat",
    "sequence": "repeat",
    "wait": "wait_for_losses",
    "switch": "switch_after_losses",
    "units": "ladder",
    "size": "progression",
    "version": "format",
    "title": "name",
    "round": "from_round",
    "total": "winning_total",
    "reset": "restart",
    "max": "max_units",
    "max_bet": "max_units",
    "win_goal": "stop_win",
    "take_profit": "stop_win",
}

# By a bet's id or a follower, in hundredths of the stake. With none, the round is sat out.
Shares = dict[str, int]


class Move(NamedTuple):
    word: str  # one of _MOVES
    steps: int = 1  # how far "next" and "back" go


def _narrow(given: object) -> str:
    """The value as text, with full-width East Asian letters converted to ordinary ones."""
    return unicodedata.normalize("NFKC", str(given)).strip()


def plain_key(key: object) -> str:
    """Normalise a key, so that capitals, dashes and spaces make no difference."""
    return re.sub(r"[\s-]+", "_", _narrow(key).lower())


def _shown(given: object) -> str:
    if isinstance(given, Mapping | list | tuple):
        return "a table of keys" if isinstance(given, Mapping) else "a list"
    return quoted(str(given).lower() if isinstance(given, bool) else str(given))


def _text(given: object) -> str:
    if not isinstance(given, str):
        raise UsageError(f"should be text in quotes, not {_shown(given)}.")
    return _narrow(given)


def _text_up_to(most: int) -> Callable[[object], str]:
    def read(given: object) -> str:
        words = " ".join((str(given) if type(given) in (int, str) else _text(given)).split())
        if len(words) > most:
            raise UsageError(f"is over the limit of {most} characters. Shorten it.")
        return words

    return read


def _choice(given: object, choices: Sequence[str]) -> str:
    """Parse one of `choices`, accepting "yes" and "no" for "true" and "false"."""
    word = _narrow(given).lower()
    word = {"yes": "true", "no": "false"}.get(word, word)
    if word in choices:
        return word
    starting = [choice for choice in choices if word and choice.startswith(word)]
    hint = did_you_mean(starting[0] if len(starting) == 1 else word, choices)
    raise UsageError(f"{_shown(given)} is not one of its choices. {hint}")


def _word_among(*choices: str) -> PlainValidator:
    return PlainValidator(lambda given: _choice(given, choices))


def _hundredths(given: object, most: int = MOST_STAKE) -> int:
    """A number of units, in hundredths of a unit."""
    return round(100 * float(decimal(0.01, most)(given)))


def items(given: object) -> list[Any]:
    """A list, a single value, or text such as `1-2-4`."""
    if isinstance(given, str):
        return re.split(r"(?<=\d)\s*[-–]\s*|[\s,;/]+", given.strip())
    return list(given) if isinstance(given, list | tuple) else [given]


def _pairs(given: object, example: str) -> list[tuple[str, Any]]:
    """A table of keys, or text such as `BBB-P/PPP-B`. `example` is such a text."""
    if isinstance(given, Mapping):
        found = [(str(key), value) for key, value in given.items()]
    else:
        parts = re.split(r"[\s,;/+]+", given.strip()) if isinstance(given, str) else [""]
        # A bet such as before-last holds dashes itself, so a number is split off from the end.
        split = [
            re.fullmatch(r"(.+)[-:]([\d.]+)", part) or re.fullmatch(r"(\w+)(?:->|[-:>])(.+)", part)
            for part in parts
        ]
        found = [(match[1], match[2]) for match in split if match] if all(split) else []
    if not found:
        written = (part.split("-") for part in example.split("/"))
        table = ", ".join(f"{k} = {v}" if v.isdigit() else f'{k} = "{v}"' for k, v in written)
        raise UsageError(f"write it as {{ {table} }}, or in a spec as {example}.")
    return found


def _letters(given: object, most: int) -> str:
    """A run of B and P. Spaces, commas and dashes between the letters are ignored."""
    parts = given if isinstance(given, list | tuple) else [given]
    written = " ".join(map(_text, parts)).upper()
    letters = re.sub(r"[\s,_–-]+", "", written.replace("BANKER", "B").replace("PLAYER", "P"))
    if len(letters) > most:
        raise UsageError(f"over the limit of {most} letters. Shorten it.")
    if not letters or set(letters) - set(LETTERS):
        ties = " Ties are skipped; to go by one, use when = { tie = true }."
        raise UsageError(
            f"write B for Banker and P for Player, as in BBPP, not {quoted(written)}."
            f"{ties if 'T' in letters else ''}"
        )
    return letters


def _bet(given: object) -> str:
    return parse_side(_text(given))


def _side(given: object) -> Shares:
    return {} if (bet := _bet(given)) == "none" else {bet: 100}


def _several_bets(given: object) -> Shares:
    shares: Shares = {}
    for written, share in _pairs(given, "banker-5/tie-1"):
        with at_key(written[:60]):
            if (bet := _bet(written)) in shares:
                raise UsageError(f"{bet} is given twice. Give it once.")
            if bet in FOLLOWERS and shares.keys() & FOLLOWERS:
                raise UsageError("only one of the bets may be chosen by the scoreboard or a coin.")
            shares[bet] = _hundredths(share, MOST_SHARE)
    return shares


def _patterns(given: object) -> dict[str, Shares]:
    pairs = _pairs(given, "BBB-P/PPP-B")
    if len(pairs) > MOST_PATTERNS:
        raise UsageError(_TOO_MANY_PATTERNS)
    patterns: dict[str, Shares] = {}
    for written, bet in pairs:
        with at_key(written[:60]):
            if plain_key(written) in HOME:
                raise UsageError("is no pattern. Move it above the section of patterns.")
            if (pattern := _letters(written, LONGEST_PATTERN)) in patterns:
                raise UsageError(f"the pattern {pattern} is given twice. Give it once.")
            patterns[pattern] = _several_bets(bet) if isinstance(bet, Mapping) else _side(bet)
    return patterns


def _totals(given: object) -> list[int]:
    if not (totals := items(given)):
        raise UsageError("give a total from 0 to 9, or a list such as [8, 9].")
    if isinstance(given, str) and "-" in given:
        raise UsageError("list each total, as in [7, 8, 9], or in a spec 7/8/9.")
    return sorted(set(map(whole(0, 9), totals)))


def _tags(given: object) -> tuple[float, ...]:
    if not isinstance(given, str) or not given[:1].isalpha():
        return parse_tags(given)
    if (name := given.lower()) not in PUBLISHED:
        raise UsageError(f"{quoted(given)} has no published count. {did_you_mean(name, PUBLISHED)}")
    return PUBLISHED[name].tags


def _stake(given: object) -> int:
    if str(given) == "0":
        raise UsageError(
            "only a real bet moves the stake, so a stake of 0 would never be left. "
            "To bet on paper, use wait_for_losses under [pick], or paper = true in a named step."
        )
    return _hundredths(given)


def _stake_or_ride(given: object) -> int:
    if isinstance(given, str) and given.strip()[:1].isalpha():
        _choice(given, ["ride"])
        return RIDE
    return ON_PAPER if str(given) == "0" else _hundredths(given)


def _levels(given: object) -> list[list[int]]:
    written = items(given)
    has_levels = any(isinstance(item, list | tuple) for item in written)
    levels = list(map(items, written)) if has_levels else [written]
    if not all(levels):
        raise UsageError("holds an empty list. Give stakes in units, as in [1, 2, 4].")
    if sum(map(len, levels)) > MOST_STEPS:
        raise UsageError(_TOO_MANY_STEPS)
    return [list(map(_stake, level)) for level in levels]


def _times(given: object) -> int:
    return int(given) if isinstance(given, bool) else whole(0, MOST_TRIES)(given)


def _move(given: object) -> Move:
    words = plain_key(given).replace("_", " ")
    if words in _MOVES:
        return Move(words)
    if far := re.fullmatch(r"(next|back) ?([0-9]{1,9})", words):
        return Move(far[1], whole(1, MOST_STEPS)(far[2]))
    raise UsageError(f"{_shown(given)} is no move. {did_you_mean(words, (*_MOVES, 'back 2'))}")


def _progression(given: object) -> str:
    if (name := _text(given).lower()) not in SIZES:
        raise UsageError(f"there is no progression {quoted(name)}. {did_you_mean(name, SIZES)}")
    return name


Flag = Annotated[
    bool | None, PlainValidator(lambda given: _choice(given, ["true", "false"]) == "true")
]
Number = Annotated[float, PlainValidator(parse_number)]
Units = Annotated[int | None, PlainValidator(lambda given: _hundredths(given))]
RunLength = Annotated[int, PlainValidator(whole(0, LONGEST_RUN))]
RoundOfShoe = Annotated[int | None, PlainValidator(whole(1, LAST_ROUND))]
Lead = Annotated[int | None, PlainValidator(whole(0, LAST_ROUND))]
WhichHands = Annotated[str | None, _word_among("true", "false", "player", "banker", "both")]
Colour = Annotated[str | None, _word_among(*COLOURS)]
StepName = Annotated[str, PlainValidator(_text_up_to(1000))]


class _SystemSection(BaseModel):
    """Unknown keys are refused in `_plain_keys`, where the hint has this section's keys at hand."""

    model_config = ConfigDict(extra="allow", defer_build=True)

    @classmethod
    def known_keys(cls, given: Mapping[str, Any]) -> Collection[str]:
        return cls.model_fields

    @model_validator(mode="before")
    @classmethod
    def _plain_keys(cls, given: object) -> object:
        if not isinstance(given, Mapping):
            return given
        known, values = cls.known_keys(given), dict[str, Any]()
        for written, value in given.items():
            if (key := plain_key(written)) not in known:
                raise SystemKeyError(str(written)[:60], f"no such key. {_hint(key, known)}")
            if key in values:
                raise SystemKeyError(key, "is given twice. Give it once.")
            if value is not None:
                values[key] = value
        return values

    def given(self, keys: Collection[str]) -> list[str]:
        """Those of these keys that were written."""
        return [key for key in keys if key in self.model_fields_set]

    def one_of(self, keys: Collection[str]) -> str | None:
        """The one of these keys that was written, if any was."""
        given = self.given(keys)
        if len(given) > 1:
            raise SystemKeyError(given[1], f"cannot go with {given[0]}. Keep one of them.")
        return given[0] if given else None


class CountKeys(_SystemSection):
    tags: Annotated[tuple[float, ...], PlainValidator(_tags)] = ()
    trigger: Number = -inf
    below: Number = inf
    kind: Annotated[CountKind, PlainValidator(parse_count_kind)] = "true"

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.tags or not self.given(("trigger", "below")):
            example = 'count = { tags = "dragon7", trigger = 4 }'
            raise UsageError(f"give tags, and trigger or below, as in {example}.")
        return self


class WhenKeys(_SystemSection):
    natural: WhichHands = None
    pair: WhichHands = None
    tie: Flag = None
    winner: Annotated[str | None, _word_among(*WINNERS)] = None
    winning_total: Annotated[list[int], PlainValidator(_totals)] = []
    from_round: RoundOfShoe = None
    to_round: RoundOfShoe = None
    streak: Annotated[int | None, PlainValidator(whole(1, LONGEST_PATTERN))] = None
    banker_lead: Lead = None
    player_lead: Lead = None
    big_eye_boy: Colour = None
    small_road: Colour = None
    cockroach_pig: Colour = None
    count: CountKeys | None = None


class BettingKeys(_SystemSection):
    """What to bet and when: the keys that a rule and `[pick]` itself both take."""

    after: Annotated[dict[str, Shares], PlainValidator(_patterns)] = {}
    repeat: Annotated[str, PlainValidator(lambda given: _letters(given, LONGEST_TEMPLATE))] = ""
    side: Annotated[Shares, PlainValidator(_side)] = {"banker": 100}
    bets: Annotated[Shares, PlainValidator(_several_bets)] = {}
    when: WhenKeys | None = None


class RuleKeys(BettingKeys):
    name: Annotated[str, PlainValidator(_text_up_to(40))] = ""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not self.one_of(SOURCES):
            raise UsageError(_NO_SOURCE)
        return self


def _list_of_rules(given: object) -> object:
    if not isinstance(given, list | tuple) or not given:
        raise UsageError("start each rule with [[pick.rules]], in double brackets.")
    if len(given) > MOST_RULES:
        raise UsageError(f"over the limit of {MOST_RULES} rules. Merge some.")
    return given


class PickKeys(BettingKeys):
    rules: Annotated[list[RuleKeys], BeforeValidator(_list_of_rules)] = []
    switch_after_losses: RunLength = 0
    switch_after_wins: RunLength = 0
    wait_for_losses: RunLength = 0
    wait_for_wins: RunLength = 0
    main: Annotated[str | None, PlainValidator(lambda given: _text(given).lower())] = None

    @model_validator(mode="after")
    def _check(self) -> Self:
        self.one_of((*SOURCES, "rules"))
        if sum(len(rule.after) for rule in self.rules) > MOST_PATTERNS:
            raise SystemKeyError("rules", _TOO_MANY_PATTERNS)
        return self


class StakeKeys(_SystemSection):
    """A ladder, or else a built-in progression with its parameters as further keys."""

    # Levels of stakes, in hundredths of a unit. Most ladders have one level.
    ladder: Annotated[list[list[int]], PlainValidator(_levels)] = [[100]]
    on_loss: Annotated[Move, PlainValidator(_move)] = Move("next")
    on_win: Annotated[Move, PlainValidator(_move)] = Move("restart")
    at_end: Annotated[str, _word_among("restart", "stay", "stop")] = "restart"
    ride: Annotated[int, PlainValidator(_times)] = 0
    double: Annotated[int, PlainValidator(_times)] = 0
    wins_needed: Annotated[int, PlainValidator(whole(1, MOST_TRIES))] = 1
    on_loss_after_win: Annotated[Move | None, PlainValidator(_move)] = None
    progression: Annotated[str | None, PlainValidator(_progression)] = None
    max_units: Units = None

    @property
    def tries(self) -> int:
        """The wins in a row that it takes to leave a step by `on_win`."""
        return self.wins_needed + self.ride + self.double

    @property
    def progression_values(self) -> dict[str, Any]:
        """A value for each parameter of the progression."""
        recipe, texts = SIZES[str(self.progression)], self.model_extra or {}
        values = dict(recipe.defaults)
        for parameter in recipe.parameters:
            if parameter.name in texts:
                with at_key(parameter.name):
                    values[parameter.name] = parameter.read(as_in_a_spec(texts[parameter.name]))
        return values

    @classmethod
    def known_keys(cls, given: Mapping[str, Any]) -> Collection[str]:
        if (name := value_at(given, "progression")) is None:
            return cls.model_fields
        with at_key("progression"):
            return [*cls.model_fields, *SIZES[_progression(name)].defaults]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.progression:
            self.one_of(SIZE_KEYS[::-1])
        if not self.one_of(_TRIES) and self.on_loss_after_win:
            problem = f"goes only with {listed(_TRIES, 'or')}. Add one, or remove it."
            raise SystemKeyError("on_loss_after_win", problem)
        for key, move in self:
            if isinstance(move, Move) and move.word.startswith("level") and len(self.ladder) == 1:
                raise SystemKeyError(key, "needs a ladder of levels, as in [[1], [2, 3], [4, 6]].")
        return self


# The keys of `[stake]` that make a size. `max_units` goes with any size, wherever that is from.
SIZE_KEYS = tuple(key for key in StakeKeys.model_fields if key != "max_units")


def _side_of_step(given: object) -> str:
    if (bet := _bet(given)) == "none":
        raise UsageError(
            "only a result moves the step, so one with no bet would never be left. To sit out "
            "a decision, write paper = true, with the same step for win and loss."
        )
    return bet


class StepKeys(_SystemSection):
    # In hundredths of a unit, or else RIDE or ON_PAPER.
    stake: Annotated[int, PlainValidator(_stake_or_ride)] = ON_PAPER
    side: Annotated[str | None, PlainValidator(_side_of_step)] = None
    paper: Flag = None
    win: StepName
    loss: StepName

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.paper:
            self.stake = ON_PAPER
        elif self.stake == ON_PAPER:
            raise SystemKeyError("stake", "is missing or 0. Give units, or else paper = true.")
        return self


def _table_of_steps(given: object) -> object:
    if not isinstance(given, Mapping) or not given:
        raise UsageError(f"write [steps], and below it lines such as {_STEP_EXAMPLE}.")
    if len(given) > MOST_STEPS:
        raise UsageError(_TOO_MANY_STEPS)
    for name, step in given.items():
        if not isinstance(step, Mapping):
            raise SystemKeyError(name[:60], f"write a step as in {_STEP_EXAMPLE}.")
    return given


class ShoeKeys(_SystemSection):
    restart: Flag = False
    stop_win: Units = None
    stop_loss: Units = None
    trailing_stop: Units = None


class SystemKeys(_SystemSection):
    format: Any = FORMAT
    name: Annotated[str, PlainValidator(_text_up_to(100))] = ""
    description: Annotated[str, PlainValidator(_text_up_to(1000))] = ""
    pick: PickKeys = Field(default_factory=PickKeys.model_construct)
    stake: StakeKeys = Field(default_factory=StakeKeys.model_construct)
    steps: Annotated[dict[str, StepKeys], BeforeValidator(_table_of_steps)] = {}
    shoe: ShoeKeys = Field(default_factory=ShoeKeys.model_construct)

    @property
    def uses_pick(self) -> bool:
        """False if every step has a side of its own."""
        return not self.steps or not all(step.side for step in self.steps.values())

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.steps and (given := self.stake.given(SIZE_KEYS)):
            problem = "cannot go with [steps], which say all. Keep one of them."
            raise SystemKeyError(f"stake.{given[0]}", problem)
        return self


# The section of each key, so that a spec can omit it and an error can point a misplaced key to it.
HOME: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(CountKeys.model_fields, ("pick", "when", "count")),
    **dict.fromkeys(WhenKeys.model_fields, ("pick", "when")),
    **dict.fromkeys(PickKeys.model_fields, ("pick",)),
    **dict.fromkeys(StakeKeys.model_fields, ("stake",)),
    **dict.fromkeys(ShoeKeys.model_fields, ("shoe",)),
    **dict.fromkeys(SystemKeys.model_fields, ()),
}


def validate_system(document: Mapping[str, Any]) -> SystemKeys:
    """The keys with their values read. Raises SystemKeyError for the first fault."""
    # A later format may have keys that this one lacks, so its number is looked at first.
    with at_key("format"):
        version = value_at(document, "format")
        if version is not None and whole(1, 10**6)(version) != FORMAT:
            raise UsageError(f"this version reads format {FORMAT}. Upgrade baccarat-advisor.")
    try:
        return SystemKeys.model_validate(document)
    except ValidationError as error:
        fault = error.errors()[0]
    place = ".".join(str(part + 1) if isinstance(part, int) else part[:60] for part in fault["loc"])
    with at_key(place):
        if fault["type"] == "value_error":
            raise fault["ctx"]["error"]
        if fault["type"] == "missing":  # only a step has keys without a default
            raise UsageError(f"is missing. Write a step as in {_STEP_EXAMPLE}.")
        raise UsageError(
            f"should be a section, not {_shown(fault['input'])}. "
            f"Write [{place}] on a line of its own, with its keys below it."
        )


def require_whole_system(document: Mapping[str, Any], keys: SystemKeys) -> None:
    """Refuse an empty file, or a `[pick]` that names no bet. A spec may omit these."""
    if not any(value_at(document, section) for section in SECTIONS):
        fix = 'Start with [pick], and below it a line such as side = "follow".'
        raise SystemKeyError("", f"holds no system. {fix}")
    if keys.uses_pick and keys.given(["pick"]) and not keys.pick.given((*SOURCES, "rules")):
        raise SystemKeyError("pick", _NO_SOURCE)


def _hint(key: str, known: Collection[str]) -> str:
    if _OTHER_WORDS.get(key) in known:
        return f"Did you mean {_OTHER_WORDS[key]!r}?"
    owners = [name for name, size in SIZES.items() if key in size.defaults]
    if owners and "progression" in known:
        return f'It goes with progression = "{owners[0]}".'
    meant = _OTHER_WORDS.get(key, key)
    if meant not in HOME and not closest(key, known):
        meant = closest(key, HOME) or meant
    if meant not in HOME or meant in known:
        return did_you_mean(key, known)
    if meant in SECTIONS:
        return f"Did you mean the section [{meant}]?"
    home = f"under [{'.'.join(HOME[meant])}]" if HOME[meant] else "above the first [section]"
    return f"Did you mean {meant!r} {home}?"


def value_at(document: Any, *place: str) -> Any:
    """The value that these keys lead to, however they are spelt in the document; or None."""
    for part in place:
        is_section = isinstance(document, Mapping)
        document = document.get(key_as_written(document, part)) if is_section else None
    return document


def key_as_written(section: Mapping[str, Any], key: str) -> str:
    if key in section:
        return key
    return next((written for written in section if plain_key(written) == plain_key(key)), key)

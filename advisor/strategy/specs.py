"""From a spec, a file, a dict or a function to a strategy.

A spec is `NAME[:key=value,…]` or `FILE[:key=value,…]`. Any pick goes with any size, whether each
is built in, written as a system or written in Python.
"""

import os
import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from math import inf
from pathlib import Path
from typing import Any, Generic, NamedTuple

from advisor.errors import AdvisorError, DataError, UsageError, closest, did_you_mean
from advisor.files import read_text
from advisor.game.rules import most_rounds
from advisor.game.table import Table
from advisor.ledger.bettor import ShoeRules
from advisor.settings import setting
from advisor.strategy import catalogue
from advisor.strategy.catalogue import EVERY_ROUND, NAMES, PICKS, SIZES, STOPPED, PickOrSize
from advisor.strategy.document import Document, is_system_key, library_files
from advisor.strategy.history import FOLLOWERS
from advisor.strategy.protocol import (
    Description,
    Pick,
    Size,
    Strategy,
    SystemKeyError,
    at_key,
    no_such_parameter,
)
from advisor.strategy.python import PythonPick, PythonSize, ReturnedStakes
from advisor.strategy.rules import (
    build_rules,
    check_bets,
    describe_rules,
    describe_runs,
    unreachable_rules,
)
from advisor.strategy.schema import (
    HOME,
    SIZE_KEYS,
    SOURCES,
    SWITCHES,
    SystemKeys,
    require_whole_system,
    validate_system,
    value_at,
)
from advisor.strategy.steps import (
    describe_ladder,
    describe_steps,
    describe_units,
    ladder_steps,
    named_steps,
)
from advisor.strategy.user_code import UserCode, UserFile, UserFunction, name_of
from advisor.text import printable, quoted

StrategySource = str | os.PathLike[str] | Mapping[str, Any] | Callable[..., Any]
# What a name, a path or a function stands for. Text is the name of a built-in.
_Named = str | Document | UserCode

_FILE_ENDINGS = (".py", ".toml")
_LADDER = re.compile(r"[0-9.]+(-[0-9.]+)+")
_FILE_FIRST = re.compile(
    # Does not match a file that is a parameter, as in count:size=mine.toml.
    rf"(?![\w.-]+:\s*[\w.-]+\s*=)(.*?(?:{'|'.join(map(re.escape, _FILE_ENDINGS))}))(?::(.*))?",
    re.I | re.DOTALL,
)
_MOST_KEYS_NAMED = 8  # in a note
_CANNOT_GO_WITH = "cannot go with a {} that is built in or in Python."
_PICK_UNUSED = "every step has a side of its own. To start by the pick, give the first step none"


def parse_spec(
    source: StrategySource,
    table: Table,
    changes: Mapping[str, str] | None = None,
    *,
    allow_python: bool = True,
) -> Strategy:
    """The strategy for this table. `changes` replace parameters of the spec, and are text too.

    A spec that comes from a stored file must not `allow_python`: loading a strategy runs it.
    """
    spec = _spec_of(source)
    try:
        head, given = split_spec(spec) if isinstance(source, str | os.PathLike) else (spec, {})
        if changes:
            given = {**given, **changes}
            spec = _joined(head, given)
        assembler = _Assembler(printable(spec), table, allow_python)
        return assembler.strategy(head if isinstance(source, str | os.PathLike) else source, given)
    except UsageError as error:
        raise type(error)(f"{setting('strategy')} {spec[:80]}: {error}") from None


def _spec_of(source: StrategySource) -> str:
    if isinstance(source, str | os.PathLike):
        return os.fsdecode(source)
    if isinstance(source, Mapping):
        name = source.get("name")
        return name[:100] if isinstance(name, str) and name.strip() else "system"
    if callable(source):
        return name_of(source)
    raise UsageError(
        f"{setting('strategy')}: give a name, a path, a dict or a function, "
        f"not {quoted(repr(source))}."
    )


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """The name or path, and the text of each parameter. A value may itself hold commas."""
    as_file = _FILE_FIRST.fullmatch(spec.strip())
    head, rest = (as_file[1], as_file[2] or "") if as_file else spec.partition(":")[::2]
    given: dict[str, str] = {}
    for part in filter(str.strip, re.split(r",(?=[^,]*=)", rest)):
        key, equals, value = (text.strip() for text in part.partition("="))
        if not equals:
            raise UsageError(
                f"write parameters as key=value, as in bet=player, not {quoted(part)}."
            )
        key = key.replace("-", "_")
        if key in given:
            raise UsageError(f"{key} is given twice. Give it once.")
        given[key] = value.rstrip(",")
    return head.strip(), given


def _joined(head: str, given: Mapping[str, str]) -> str:
    return f"{head}:{','.join(f'{key}={text}' for key, text in given.items())}"


def own_settings(source: StrategySource) -> set[str]:
    """The keys that a system sets which share their name with a setting of the trip."""
    keys: Any = source
    with suppress(AdvisorError):  # reading the strategy itself will say what is wrong
        if isinstance(source, str | os.PathLike):
            head, given = split_spec(_spec_of(source))
            if "shoe.stop_loss" in given or ("stop_loss" in given and not head.endswith(".py")):
                return {"stop_loss"}
            keys = Document.from_file(Path(head)).keys if head.lower().endswith(".toml") else {}
    return set() if value_at(keys, "shoe", "stop_loss") is None else {"stop_loss"}


def absolute_spec(spec: str) -> str:
    """The same spec, in a form that works from any folder."""

    def absolute(name: str) -> str:
        return str(Path(name).resolve()) if name.lower().endswith(_FILE_ENDINGS) else name

    head, given = split_spec(spec)
    if given.get("size", "").lower().endswith(_FILE_ENDINGS):
        return _joined(absolute(head), {**given, "size": absolute(given["size"])})
    return spec.replace(head, absolute(head), 1)


class _Part(NamedTuple, Generic[PickOrSize]):
    """A pick or a size, with what the finished strategy says about it."""

    value: PickOrSize
    sentences: Sequence[str]
    parameters: Mapping[str, Any] = {}
    unreachable: Sequence[tuple[list[str], str]] = ()  # keys, with the reason
    may_stop: bool = False


@dataclass(frozen=True)
class _Assembler:
    spec: str
    table: Table
    allow_python: bool

    def strategy(
        self, source: str | Mapping[str, Any] | Callable[..., Any], given: Mapping[str, str]
    ) -> Strategy:
        texts = dict(given)
        if isinstance(source, Mapping):
            return self._combine(*self._from_dict(source), texts)
        head = self._named(source, texts, "strategy")
        if isinstance(head, Document):
            return self._combine(head, None, None, texts)
        if isinstance(head, str):
            texts = {key.lower(): text for key, text in texts.items()}
            if _has_only_own_parameters(head, texts):
                return self._built_in(head, texts)
        return self._combine(Document("", {}), head, None, texts)

    def _from_dict(
        self, given: Mapping[str, Any]
    ) -> tuple[Document, UserCode | None, UserCode | None]:
        """The dict's keys, and its pick and its stake where those are functions."""
        code = {
            key: self._code(given[key]) for key in ("pick", "stake") if callable(given.get(key))
        }
        rest = {key: value for key, value in given.items() if key not in code}
        document = Document.from_mapping(rest, self.spec.partition(":")[0])
        if rest and not code:
            self._checked(document)
        return document, code.get("pick"), code.get("stake")

    def _code(self, source: str | Callable[..., Any], role: str = "") -> UserCode:
        if not self.allow_python:
            raise UsageError("this is Python, which is run only when you name it yourself.")
        if callable(source):
            return UserFunction(name_of(source), source)
        return UserFile(str(Path(source)), read_text(Path(source)), role)

    def _named(self, source: str | Callable[..., Any], texts: dict[str, str], role: str) -> _Named:
        """`role` is "strategy" or "size"."""
        if callable(source) or source.lower().endswith(".py"):
            return self._code(source, role)
        name = source.lower()
        if name.endswith(".toml"):
            return self._checked(Document.from_file(Path(source)))
        if name in (NAMES if role == "strategy" else SIZES):
            return name
        if name in library_files():
            return Document.from_file(library_files()[name], name)
        if name == "system":
            return Document(name, {})
        if _LADDER.fullmatch(name):
            _require_ladder_direction(name, texts)
            return Document(name, {"stake": {"ladder": name}})
        raise UsageError(f"there is no {role} {quoted(source)}. {_what_was_meant(source, role)}")

    def _checked(self, document: Document) -> Document:
        """Raise the document's own faults, before a spec changes it. It may name any bet."""
        with _faults_in(document.origin, DataError):
            keys = validate_system(document.keys)
            require_whole_system(document.keys, keys)
            build_rules(keys.pick)
            if keys.steps:
                named_steps(keys.steps)
            else:
                self._written_size(keys)
        return document

    def _built_in(self, name: str, texts: Mapping[str, str]) -> Strategy:
        size = texts.get("size", "flat").lower()
        values = catalogue.read_values(name, catalogue.parameters_of(name, size), texts)
        pick_recipe, size_recipe = catalogue.recipes(name, size)
        pick, sentence = catalogue.build_pick(pick_recipe, values, self.table)
        sized = _Part(size_recipe.build(values, self.table), [size_recipe.describe(values)])
        document = Document("", {"pick": {"main": values["main"] or None}})
        document.put(("stake", "max_units"), values["max_units"])
        with _faults_in("", UsageError):
            return replace(self._build(document, _Part(pick, [sentence]), sized), parameters=values)

    def _combine(
        self,
        document: Document,
        head: str | UserCode | None,
        size: _Named | None,
        texts: dict[str, str],
    ) -> Strategy:
        """The pick and size take their parameters out of `texts`. The rest change `document`."""
        blamed = DataError if head is None and not texts else UsageError
        if texts:
            document.remove("description")  # which may no longer be true
        # A function's own parameter takes precedence over `size` or a system's key of that name.
        pick = _python_pick(head, texts, size) if isinstance(head, UserCode) else None
        if isinstance(head, str) and head in SIZES:
            size = head
        elif "size" in texts:
            size = self._named(texts.pop("size"), texts, "size")
        if isinstance(head, str):
            pick = self._built_in_pick(head, size, texts)
        sized = _python_size(size, texts) if isinstance(size, UserCode) else None
        if size is not None:
            _put_size(document, size, texts)
        for key, text in texts.items():
            document.change(key, text)
        places = ("steps",), *(("stake", key) for key in SIZE_KEYS)
        has_stake = size or any(value_at(document.keys, *place) for place in places)
        if isinstance(head, UserCode) and not has_stake:
            sized = _Part(ReturnedStakes(), ["Stake the money that it returns."])
        with _faults_in(document.origin, blamed):
            return self._build(document, pick, sized)

    def _built_in_pick(
        self, name: str, size: _Named | None, texts: dict[str, str]
    ) -> _Part[Pick] | None:
        """The pick that a name brings with it, unless the spec gives rules in its place."""
        recipe = catalogue.recipes(name)[0]
        has_rules = any(key.partition(".")[0] in (*SOURCES, "pick") for key in texts)
        if recipe is EVERY_ROUND or (name in SIZES and has_rules):
            return None
        values = catalogue.read_values(name, recipe.parameters, _take(texts, recipe.defaults))
        if isinstance(size, Document | UserCode):
            size = size.origin if isinstance(size, Document) else size.name
        values["size"] = size
        pick, sentence = catalogue.build_pick(recipe, values, self.table)
        return _Part(pick, [sentence], values)

    def _build(
        self, document: Document, pick: _Part[Pick] | None, size: _Part[Size] | None
    ) -> Strategy:
        """The document gives the shoe rules, and the pick and the size where none is passed."""
        keys, fits_a_file = validate_system(document.keys), not (pick or size)
        pick_keys = keys.pick.given((*SOURCES, "rules", "when", *SWITCHES))
        if pick and pick_keys:
            raise SystemKeyError(f"pick.{pick_keys[0]}", _CANNOT_GO_WITH.format("pick"))
        if size and (keys.steps or keys.stake.given(SIZE_KEYS)):
            raise SystemKeyError("steps" if keys.steps else "stake", _CANNOT_GO_WITH.format("size"))
        has_pick = pick or pick_keys
        pick, size = pick or self._written_pick(keys), size or self._written_size(keys)
        if not keys.uses_pick:
            unused = [(["pick"], _PICK_UNUSED)] if has_pick else []
            pick = pick._replace(sentences=["Bet on the side of each step."], unreachable=unused)
        elif size.value.named_bets:
            own = "A step with a side of its own bets on that side instead, whatever is said above."
            pick = pick._replace(sentences=[*pick.sentences, own])
        shoe = ShoeRules(keys.pick.wait_for_losses, keys.pick.wait_for_wins, **dict(keys.shoe))
        origin, unreachable = document.origin or self.spec, (*pick.unreachable, *size.unreachable)
        notes = [_unreachable_note(origin, *found) for found in unreachable]
        return Strategy(
            self.spec,
            {**document.parameters(), **pick.parameters, **size.parameters},
            pick.value,
            size.value,
            shoe,
            keys.pick.main,
            keys.stake.max_units,
            self._describe(keys, pick, size, shoe),
            (*notes, *size.value.notes(self.table)),
            document.keys if fits_a_file else None,
        )

    def _written_pick(self, keys: SystemKeys) -> _Part[Pick]:
        pick = build_rules(keys.pick)
        check_bets(pick, self.table)
        longest_shoe = inf if self.table.reshuffles else most_rounds(self.table.decks)
        unreachable = list(unreachable_rules(pick, longest_shoe))
        return _Part(pick, list(describe_rules(pick, self.table)), unreachable=unreachable)

    def _written_size(self, keys: SystemKeys) -> _Part[Size]:
        if keys.stake.progression:
            with at_key("stake"):
                recipe, values = SIZES[keys.stake.progression], keys.stake.progression_values
            return _Part(recipe.build(values, self.table), [recipe.describe(values)])
        steps = named_steps(keys.steps) if keys.steps else ladder_steps(keys.stake)
        for step in steps.steps:
            if step.side:
                with at_key(f"{step.key}.side"):
                    catalogue.check_bet(step.side, self.table)
        sentences = describe_steps(steps, self.table) if keys.steps else describe_ladder(keys.stake)
        missed, reason = steps.unreachable_keys, "no win or loss leads there from the first step"
        unreachable = [(missed, reason)] if missed else []
        return _Part(steps, list(sentences), {}, unreachable, STOPPED in steps.reached)

    def _describe(
        self, keys: SystemKeys, pick: _Part[Pick], size: _Part[Size], shoe: ShoeRules
    ) -> Description:
        on_pick, on_shoe = [*pick.sentences], []
        if runs := describe_runs(shoe.wait_for_losses, shoe.wait_for_wins):
            on_pick.append(
                f"Bet on paper until the pick has had {runs} in this shoe. Then bet for real "
                "until that run ends, and go back to paper."
            )
        if keys.pick.main:
            with at_key("pick.main"):
                if not (main := self.table.bet(keys.pick.main)).is_main:
                    raise UsageError(f"{main.id} is a side bet. Use banker or player.")
            on_pick.append(f"Where the table demands a main bet, add the least on {main.name}.")
        limits = {"up": shoe.stop_win, "down": shoe.stop_loss, "below its peak": shoe.trailing_stop}
        if stops := [f"{describe_units(n)} or more {way}" for way, n in limits.items() if n]:
            on_shoe.append(
                f"Sit out the rest of a shoe once it is {' or '.join(stops)}, commission counted."
            )
        stake_moves = size.value.traits.follows_results and not size.value.traits.runs_user_code
        if stake_moves and shoe.restart:
            also = ", even after it has stopped" if size.may_stop else ""
            on_shoe.append(f"The stake starts again in each shoe{also}.")
        elif stake_moves:
            also = ", so stopping ends the trip" if size.may_stop else ""
            on_shoe.append(f"The stake carries on from one shoe to the next{also}.")
        on_stake = [*size.sentences]
        if keys.stake.max_units:
            also = ", but move on as if there were no limit" if stake_moves else ""
            on_stake.append(
                f"Never stake more than {describe_units(keys.stake.max_units)} on a bet{also}."
            )
        if stake_moves:
            also = ", or while waiting on paper" if runs else ""
            on_stake.append(f"The stake does not move on a push{also}.")
        return Description(keys.name, keys.description, on_pick, on_stake, on_shoe)


def _python_pick(code: UserCode, texts: dict[str, str], size: _Named | None) -> _Part[Pick]:
    own = _take(texts, code.declared)
    if size is None and not any(key == "size" or is_system_key(key) for key in texts):
        own |= texts  # so that the error lists the function's parameters, not a system's keys
    values = code.parameters(own)
    sentence = f"Bet on whatever the Python in {code.name} returns before each round."
    return _Part(PythonPick(code, values), [sentence], values)


def _python_size(code: UserCode, texts: dict[str, str]) -> _Part[Size]:
    values = code.parameters(_take(texts, code.declared))
    sentence = f"Stake what the Python in {code.name} returns."
    return _Part(PythonSize(code, values), [sentence], values)


def _unreachable_note(origin: str, keys: Sequence[str], reason: str) -> str:
    more = len(keys) - _MOST_KEYS_NAMED
    named = ", ".join(keys[:_MOST_KEYS_NAMED]) + (f" and {more} more" if more > 0 else "")
    return f"{origin}: {named} can never be reached: {reason}."


@contextmanager
def _faults_in(origin: str, kind: type[AdvisorError]) -> Iterator[None]:
    try:
        yield
    except SystemKeyError as error:
        raise kind(printable(f"{origin}: {error}" if origin else str(error))) from None


def _take(texts: dict[str, str], names: Container[str]) -> dict[str, str]:
    return {key: texts.pop(key) for key in list(texts) if key in names}


def _has_only_own_parameters(name: str, texts: Mapping[str, str]) -> bool:
    """Whether the catalogue alone can make this strategy. Refuses a key that nothing takes."""
    size = texts.get("size", "flat").lower() if name in PICKS else "flat"
    if size not in SIZES:
        return False
    declared = [parameter.name for parameter in catalogue.parameters_of(name, size)]
    others = [key for key in texts if key not in declared]
    for key in others:
        if not is_system_key(key):
            near_system_key = closest(key, HOME) and not closest(key, declared)
            raise no_such_parameter(name, key, HOME if near_system_key else declared)
    return not others


def _put_size(document: Document, size: _Named, texts: Mapping[str, str]) -> None:
    """Replace the document's own stake. A size that is a system brings its `[shoe]` too."""
    if size != "flat" and any(key.removeprefix("stake.") == "ladder" for key in texts):
        raise UsageError("a ladder is a size of its own. Give the ladder or the other size.")
    document.remove_size()
    if isinstance(size, str) and size != "flat":
        document.put(("stake", "progression"), size)
    elif isinstance(size, Document):
        if steps := value_at(size.keys, "steps"):
            document.put(("steps",), steps)
        for section in ("stake", "shoe"):
            for key, value in (value_at(size.keys, section) or {}).items():
                document.put((section, key), value)


def _require_ladder_direction(ladder: str, texts: Mapping[str, str]) -> None:
    """A list that falls, such as 1-3-2-5, is usually climbed on wins, which is not the default."""
    stakes = [float(stake) for stake in re.findall(r"[0-9]+(?:\.[0-9]+)?", ladder)]
    if any(b < a for a, b in pairwise(stakes)) and not texts.keys() & {"on_win", "on_loss"}:
        raise UsageError(
            f"say when the ladder {ladder} moves on. After wins: add on_win=next,on_loss=restart. "
            "After losses: add on_loss=next."
        )


def _what_was_meant(source: str, role: str) -> str:
    name, own = source.lower(), "Your own is a system file (.toml) or Python (.py)."
    for ending in _FILE_ENDINGS:
        if os.path.isfile(source + ending):  # noqa: PTH113 (never raises)
            return f"Did you mean {quoted(source + ending, 200)}?"
    if os.path.isfile(source):  # noqa: PTH113 (never raises)
        return "If that file is a system, rename it so that it ends in .toml."
    if role == "strategy" and name in (*FOLLOWERS, "banker", "player", "tie"):
        return f"Did you mean 'flat:bet={name}'? {own}"
    if role == "strategy" and re.fullmatch("[bp]{2,40}", name):
        return f"Did you mean 'flat:repeat={name.upper()}'? {own}"
    known = [*(NAMES if role == "strategy" else SIZES), *library_files()]
    hint = (
        did_you_mean(name, known) if closest(name, known) else "`baccarat strategies` lists them."
    )
    return f"{hint} {own}"

"""The strategies on offer, and one of them said back in plain English."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from typing import ClassVar

from advisor.results import IN_JSON_IF_SET, Note, Result

_MOST_KEYS_NAMED = 8


@dataclass(frozen=True, kw_only=True)
class ListedStrategy(Result):
    summary: str
    parameters: Mapping[str, object]  # each with its default
    file: str | None = field(default=None, metadata=IN_JSON_IF_SET)  # of a system in the library


@dataclass(frozen=True, kw_only=True)
class StrategyList(Result):
    strategies: Mapping[str, ListedStrategy]
    parameters: Mapping[str, str]  # what each means


class Why(Enum):
    NO_STEP_LEADS_THERE = "no win or loss leads there from the first step"
    CANNOT_ALL_HOLD = "the conditions cannot all hold at once in a shoe"
    OTHERS_DECIDE_FIRST = "an earlier rule or a longer pattern always decides first"


@dataclass(frozen=True)
class Unreachable(Note):
    system: str
    keys: tuple[str, ...]  # of the rules, patterns or steps
    why: Why

    def __str__(self) -> str:
        named, more = self.keys[:_MOST_KEYS_NAMED], len(self.keys) - _MOST_KEYS_NAMED
        keys = ", ".join(named) + (f" and {more} more" if more > 0 else "")
        return f"{self.system}: {keys} can never be reached: {self.why.value}."


@dataclass(frozen=True, kw_only=True)
class Explanation(Result):
    example_bets: ClassVar[int] = 12  # in a full list of stakes

    name: str  # a system's own, or else the spec
    description: str  # in its author's words; may be empty
    pick: tuple[str, ...]  # sentences on what it bets
    stake: tuple[str, ...]  # on how much
    shoe: tuple[str, ...]  # on what happens within a shoe and between shoes
    # Its stakes in units if every bet loses, and if every bet wins at even money. A list ends
    # early where the system stops, and is empty where stakes do not go by results alone.
    stakes_if_losing: tuple[float, ...]
    stakes_if_winning: tuple[float, ...]
    notes: tuple[Note, ...]

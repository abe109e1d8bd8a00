"""The strategies on offer."""

from collections.abc import Mapping
from dataclasses import dataclass

from advisor.results.base import Result


@dataclass(frozen=True, kw_only=True)
class ListedStrategy(Result):
    summary: str
    parameters: Mapping[str, object]  # each with its default


@dataclass(frozen=True, kw_only=True)
class StrategyList(Result):
    strategies: Mapping[str, ListedStrategy]
    parameters: Mapping[str, str]  # what each means

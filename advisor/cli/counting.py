"""The options that choose a count to keep, live and at the practice table."""

from dataclasses import dataclass
from typing import Annotated, Any

from advisor.cli.options import option


def _option(name: str, metavar: str, text: str) -> Any:
    return option(name, panel="Count", metavar=metavar, help=text)


@dataclass(frozen=True)
class CountOptions:
    count_bet: Annotated[
        str | None,
        _option("--count-bet", "BET", "Keep a count for this bet: its published one, or --tags."),
    ] = None
    tags: Annotated[
        str | None, _option("--tags", "TAGS", "10 or 13 tags from the ace, with commas.")
    ] = None
    trigger: Annotated[str | None, _option("--trigger", "N", "The count to bet at.")] = None
    ramp: Annotated[
        str | None, _option("--ramp", "N-N-N", "Add a unit at each of these counts, as in 4-6-8.")
    ] = None
    count: Annotated[
        str | None, _option("--count", "running|true", "The count that decides. Default: true.")
    ] = None

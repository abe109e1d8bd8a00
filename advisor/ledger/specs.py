"""From `NAME[:key=value,…]` or `FILE.py[:key=value,…]` to a plan that can be played."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from advisor.errors import UsageError, did_you_mean
from advisor.game.money import exact_number
from advisor.game.table import Table
from advisor.ledger.user_file import UserFile
from advisor.odds.kelly import parse_fraction
from advisor.text import printable, quoted
from strategies import catalogue
from strategies.counts import PUBLISHED
from strategies.picks import FOLLOWERS


@dataclass(frozen=True)
class Plan:
    """A strategy with all its parameters settled. It can be sent to a worker."""

    spec: str
    name: str
    parameters: Mapping[str, Any]
    file: UserFile | None = None

    @property
    def parts(self) -> tuple[catalogue.Pick, catalogue.Size]:
        return catalogue.parts(self.name, self.parameters.get("size", "flat"))[:2]

    @property
    def is_kelly(self) -> bool:
        return self.file is None and self.parts[1].kind is None

    @property
    def reads_cards(self) -> bool:
        """Whether a built-in strategy goes by the cards left. Only those can gain an edge."""
        return self.file is None and (self.is_kelly or self.parts[0] is not catalogue.EVERY_ROUND)

    @property
    def named_bets(self) -> tuple[str, ...]:
        """The bets it is tied to; none if it may make any."""
        bet = None if self.file else self.parameters["bet"]
        return () if bet is None else ("banker", "player") if bet in FOLLOWERS else (bet,)

    def bets(self, table: Table) -> set[str]:
        """Every bet that it might make."""
        if not self.named_bets:
            return set(table.bets)
        covered = self.is_kelly and any(table.bets[bet].needs_main_bet for bet in self.named_bets)
        mains = [bet.id for bet in table.bets.values() if bet.is_main and covered]
        return {*self.named_bets, *mains, *filter(None, [self.parameters["main"]])}


def split_spec(spec: str) -> tuple[str, dict[str, str]]:
    """The name or path, and the text of each parameter. A value may itself hold commas."""
    as_file = re.fullmatch(r"(.*?\.py)(?::(.*))?", spec.strip(), re.IGNORECASE | re.DOTALL)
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


def parse_spec(spec: str, table: Table) -> Plan:
    try:
        head, given = split_spec(spec)
        if head.lower().endswith(".py"):
            file = UserFile.read(Path(head))
            return Plan(printable(spec), file.name, file.parameters(given), file)
        return _built_in(spec, head.lower(), {k.lower(): v for k, v in given.items()}, table)
    except UsageError as error:
        raise UsageError(f"--strategy {spec[:80]}: {error}") from None


def _built_in(spec: str, name: str, given: Mapping[str, str], table: Table) -> Plan:
    if name not in catalogue.NAMES:
        hint = did_you_mean(name, catalogue.NAMES)
        raise UsageError(f"there is no strategy {quoted(name)}. {hint} Your own is a .py file.")
    size = given.get("size", "flat").lower()
    if size not in catalogue.SIZES:
        raise UsageError(f"there is no size {quoted(size)}. {did_you_mean(size, catalogue.SIZES)}")
    parameters = dict(catalogue.parts(name, size)[2])
    for key, text in given.items():
        if key not in parameters:
            raise UsageError(
                f"{name} has no parameter {quoted(key)}. {did_you_mean(key, parameters)}"
            )
        try:
            parameters[key] = _READERS[key](text)
        except UsageError as error:
            raise UsageError(f"{key}: {error}") from None
    if name == "count":
        _complete_count(parameters, table, chose_bet="bet" in given)
    plan = Plan(printable(spec), name, parameters)
    for bet in plan.named_bets:
        if bet not in table.bets and (hint := did_you_mean(bet, FOLLOWERS)).startswith("Did"):
            raise UsageError(f"there is no bet {quoted(bet)}. {hint}")
        table.bet(bet)
    if parameters["main"] and not table.bet(parameters["main"]).is_main:
        raise UsageError(f"main: {parameters['main']} is a side bet. Use banker or player.")
    return plan


def _complete_count(parameters: dict[str, Any], table: Table, *, chose_bet: bool) -> None:
    if not chose_bet:
        parameters["bet"] = next((bet for bet in PUBLISHED if bet in table.bets), parameters["bet"])
    published = PUBLISHED.get(parameters["bet"]) if parameters["tags"] is None else None
    if published:
        parameters["tags"] = published.tags
        if parameters["trigger"] is None:
            parameters["trigger"] = published.trigger
    if parameters["tags"] is None or parameters["trigger"] is None:
        raise UsageError(
            f"give both tags and trigger; only {', '.join(PUBLISHED)} have a published count. "
            f"`baccarat study {parameters['bet']}` derives one."
        )


def parse_number(text: str) -> float:
    return float(exact_number(text.replace("−", "-")))


def parse_tags(text: str) -> tuple[float, ...]:
    tags = tuple(map(parse_number, re.split(r"[\s,;/]+", text.strip())))
    if len(tags) != 10:
        raise UsageError(f"give ten tags, ace to ten, not {len(tags)}.")
    if not 0 < max(map(abs, tags)) <= 1000:
        raise UsageError("tags run from -1000 to 1000, and cannot all be 0.")
    return tags


def _whole(most: int) -> Callable[[str], int]:
    def read(text: str) -> int:
        number = exact_number(text)
        if number.denominator != 1 or not 1 <= number <= most:
            raise UsageError(f"use a whole number from 1 to {most:,}, not {quoted(text)}.")
        return int(number)

    return read


_READERS: dict[str, Callable[[str], Any]] = {
    "bet": str.lower,
    "size": str.lower,
    "main": str.lower,
    "min_ev": parse_number,
    "tags": parse_tags,
    "trigger": parse_number,
    "fraction": parse_fraction,
    "losses": _whole(1000),
    "wins": _whole(30),
    "list": lambda text: tuple(map(_whole(10**6), re.split(r"[\s,;/-]+", text))),
}

"""From a study's keywords to its request."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from advisor.errors import UsageError
from advisor.game.counts import make_count, parse_count_kind, parse_number, parse_ramp, parse_tags
from advisor.game.money import parse_money, parse_percent
from advisor.game.table import Table
from advisor.jobs.study.request import StudyRequest
from advisor.jobs.study.whole_table.action import parse_action
from advisor.options import TableKeywords
from advisor.settings import Number, parsed, setting, whole_number

T = TypeVar("T")

_MOST_SEATS = 100
_LARGEST_LEVEL = 20


class StudyKeywords(TableKeywords, total=False):
    tags: str | Sequence[Number] | None
    trigger: Number | None
    count: str | None
    ramp: str | Sequence[Number] | None
    level: int | None
    stake: Number | None
    main_stake: Number | None
    seats: int | None
    rounds_per_hour: int | None
    shuffle_minutes: Number | None
    worth: Number | None
    worth_per_hour: Number | None
    action: Mapping[str, Number | Sequence[Number]] | Sequence[str] | None
    attacked: Number | None


def study_request(table: Table, bet: str | None, options: StudyKeywords) -> StudyRequest:
    given: dict[str, Any] = {key: value for key, value in options.items() if value is not None}
    _refuse_misplaced(given, bet)

    def read(name: str, parse: Callable[[Any], T]) -> T | None:
        return parsed(name, parse, given[name]) if name in given else None

    tags, trigger = read("tags", parse_tags), read("trigger", parse_number)
    kind, ramp = read("count", parse_count_kind), read("ramp", parse_ramp)
    count = None
    if tags and (trigger is not None or ramp):
        count = parsed("ramp", lambda steps: make_count(tags, trigger, kind, steps), ramp)
    attacked = read("attacked", parse_percent)
    return StudyRequest(
        table=table,
        bet=bet and table.bet(bet).id,
        count=count,
        tags=tags,
        count_kind=kind,
        level=whole_number("level", given.get("level", StudyRequest.level), 1, _LARGEST_LEVEL),
        stake=read("stake", parse_money),
        main_stake=read("main_stake", partial(parse_money, allow_zero=True)),
        seats=whole_number("seats", given.get("seats", StudyRequest.seats), 1, _MOST_SEATS),
        rounds_per_hour=whole_number(
            "rounds_per_hour", given.get("rounds_per_hour", StudyRequest.rounds_per_hour), 1, 1000
        ),
        shuffle_minutes=read("shuffle_minutes", _minutes),
        worth=read("worth", partial(_above_zero, example="0.1")) or StudyRequest.worth,
        worth_per_hour=read("worth_per_hour", partial(_above_zero, example="50")),
        action=read("action", partial(parse_action, table)) or (),
        attacked=StudyRequest.attacked if attacked is None else float(attacked),
    )


def _refuse_misplaced(given: Mapping[str, object], bet: str | None) -> None:
    for name in given:
        if bet is None and name in ("trigger", "ramp", "stake", "main_stake"):
            raise UsageError(f"{setting(name)} goes with one bet. Name it.")
        if bet is not None and name in ("action", "attacked"):
            raise UsageError(f"{setting(name)} goes with the study of a whole table. Name no bet.")
        if name in ("trigger", "ramp") and "tags" not in given:
            raise UsageError(
                f"{setting(name)} goes with {setting('tags')}. Give both, or neither to derive a "
                "count."
            )
    if "attacked" in given and "action" not in given:
        raise UsageError(
            f"{setting('attacked')} weighs an attack against the ordinary action. Give that too, "
            f"as in {setting('action', {'banker': 500})}."
        )
    if "worth" in given and "worth_per_hour" in given:
        raise UsageError(f"Give {setting('worth')} or {setting('worth_per_hour')}, not both.")


def _above_zero(given: object, example: str) -> float:
    if (number := parse_number(given)) <= 0:
        raise UsageError(f"use a number above 0, such as {example}.")
    return number


def _minutes(given: object) -> float:
    if (minutes := parse_number(given)) < 0:
        raise UsageError("use 0 or more minutes.")
    return minutes

"""The options of a study."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING, Annotated

from advisor.errors import UsageError
from advisor.game.money import exact_number, parse_money, parse_percent
from advisor.options import CountKeywords, DealingKeywords, PaceKeywords, WorkerKeywords
from advisor.settings import Number, Option, whole

if TYPE_CHECKING:
    from advisor.jobs.shoes import Shoes

_money = partial(Option, panel="Money and time")


def _above_zero(given: object) -> float:
    if (number := exact_number(given)) <= 0:
        raise UsageError("use a number above 0.")
    return float(number)


def _minutes(given: object) -> float:
    if (minutes := exact_number(given)) < 0:
        raise UsageError("use 0 or more minutes.")
    return float(minutes)


class StudyKeywords(DealingKeywords, CountKeywords, PaceKeywords, WorkerKeywords, total=False):
    shoes: Annotated[
        "int | Shoes | None",
        Option("Shoes to deal.", "N", "advisor.jobs.study.api:parse_shoes", 20_000),
    ]
    level: Annotated[
        int | None,
        Option("Largest tag to derive, without --tags.", "N", whole(1, 20), 2, panel="Count"),
    ]
    stake: Annotated[
        Number | None,
        _money("One unit. Default: the most that the table takes.", "AMOUNT", parse_money),
    ]
    main_stake: Annotated[
        Number | None,
        _money(
            "A main bet to pay for. Default: what the table demands.",
            "AMOUNT",
            partial(parse_money, allow_zero=True),
        ),
    ]
    seats: Annotated[
        int | None, _money("Players in the team, each up to the limits.", "N", whole(1, 100), 1)
    ]
    shuffle_minutes: Annotated[
        Number | None, _money("Time between one shoe and the next. Default: 5.", "N", _minutes)
    ]
    worth_per_hour: Annotated[
        Number | None,
        _money("Less an hour is not worth attacking. Default: 50.", "AMOUNT", _above_zero),
    ]
    worth: Annotated[
        Number | None, _money("The same for one bet, in units a shoe.", "UNITS", _above_zero)
    ]
    action: Annotated[
        Mapping[str, Number | Sequence[Number]] | Sequence[str] | None,
        _money("Ordinary stakes a round: banker=500, dragon7=4x10.", "BET=AMOUNT", repeats=True),
    ]
    attacked: Annotated[
        Number | None,
        _money("Hours in which the attackers are there.", "PERCENT", parse_percent, 100),
    ]

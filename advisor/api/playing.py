"""What backtests and sweeps share: the keywords for money, and the way they tell of progress."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any, TypedDict

from advisor.game.money import parse_bankroll, parse_money, parse_percent
from advisor.ledger.terms import WHEN_SHORT, Staking
from advisor.options import ShoeKeywords
from advisor.settings import Number, one_of, parsed

# Takes the shoes done so far, and the number in all.
Progress = Callable[[int, int], None]


class MoneyKeywords(TypedDict, total=False):
    bankroll: Number | None
    unit: Number | None
    when_short: str | None
    stop_loss: Number | None
    win_goal: Number | None
    loss_rebate: Number | None


class PlayKeywords(ShoeKeywords, MoneyKeywords, total=False):
    pass


def staking_of(given: MoneyKeywords) -> Staking:
    def read(name: str, parse: Callable[[Any], Any], default: object = None) -> Any:
        value = given.get(name)
        return default if value is None else parsed(name, parse, value)

    return Staking(
        bankroll=read("bankroll", parse_bankroll, Staking.bankroll),
        unit=read("unit", parse_money, Staking.unit),
        when_short=one_of("when_short", given.get("when_short") or "stop", WHEN_SHORT),
        stop_loss=read("stop_loss", parse_bankroll),
        win_goal=read("win_goal", parse_bankroll),
        loss_rebate=read("loss_rebate", parse_percent, Fraction(0)),
    )


def advancing(progress: Progress | None, total: int) -> Callable[[int], None]:
    """A function that takes each further number of shoes done, and tells `progress` the sum."""
    done = 0

    def advance(shoes: int) -> None:
        nonlocal done
        done += shoes
        if progress:
            progress(done, total)

    advance(0)
    return advance

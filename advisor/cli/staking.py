"""The options that set a strategy's money, live and in backtests."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from advisor.cli.options import given, option

if TYPE_CHECKING:
    from advisor.ledger.terms import Staking


def _option(text: str, metavar: str | None = "AMOUNT") -> Any:
    return option(panel="Money", metavar=metavar, help=text)


@dataclass(frozen=True)
class StakingOptions:
    bankroll: Annotated[str | None, _option("Money at the start. Default: 1000.")] = None
    unit: Annotated[str, _option("The stake that a strategy calls one unit.")] = "10"
    when_short: Annotated[
        Literal["stop", "all-in", "reset"], _option("When the next stake cannot be paid.", None)
    ] = "stop"
    stop_loss: Annotated[str | None, _option("End a trip once this much is lost.")] = None
    win_goal: Annotated[str | None, _option("End a trip once this much is won.")] = None

    def parsed(self) -> Staking:
        from advisor.api.playing import staking_of

        return staking_of(given(self))


LossRebate = Annotated[
    str | None, _option("Pay back this share of each losing trip's net loss.", "PERCENT")
]

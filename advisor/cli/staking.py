"""The options that set a strategy's money, live and in backtests."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any, Literal

from advisor.cli.options import option
from advisor.settings import parsed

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
        from advisor.game.money import parse_bankroll, parse_money
        from advisor.ledger.terms import Staking

        def large(name: str, text: str) -> int:
            return parsed(name, parse_bankroll, text)

        return Staking(
            Staking.bankroll if self.bankroll is None else large("bankroll", self.bankroll),
            parsed("unit", parse_money, self.unit),
            self.when_short,
            None if self.stop_loss is None else large("stop_loss", self.stop_loss),
            None if self.win_goal is None else large("win_goal", self.win_goal),
        )

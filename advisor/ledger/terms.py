"""The bettor's own terms: bankroll, unit, and when a trip ends."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Self

from advisor.options import StakingKeywords
from advisor.settings import Settings, picked

_DEFAULTS = Settings(StakingKeywords, {})


@dataclass(frozen=True)
class Staking:
    """Money is in hundredths."""

    bankroll: int = _DEFAULTS["bankroll"]
    unit: int = _DEFAULTS["unit"]
    when_short: str = _DEFAULTS["when_short"]
    stop_loss: int | None = None
    win_goal: int | None = None
    loss_rebate: Fraction = Fraction(0)  # the share of a losing trip's loss that is paid back

    @classmethod
    def of(cls, given: Mapping[str, object]) -> Self:
        """From a job's keywords, of which it takes its own."""
        return cls(**Settings(StakingKeywords, picked(given, StakingKeywords)).values())


@dataclass(frozen=True)
class RecordFacts:
    """What a strategy must know of the record that it is played on."""

    has_cards: bool = True
    # A backtest refuses a stake that the record cannot settle; live play hands it back.
    must_settle: bool = True
    shoe_names: tuple[str, ...] = ()

    def shoe_name(self, shoe: int) -> str:
        return self.shoe_names[shoe] if self.shoe_names else str(shoe + 1)

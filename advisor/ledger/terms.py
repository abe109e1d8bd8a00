"""The bettor's own terms: bankroll, unit, and when a trip ends."""

from dataclasses import dataclass
from fractions import Fraction

WHEN_SHORT = ("stop", "all-in", "reset")


@dataclass(frozen=True)
class Staking:
    """Money is in hundredths."""

    bankroll: int = 1000_00
    unit: int = 10_00
    when_short: str = "stop"  # one of WHEN_SHORT
    stop_loss: int | None = None
    win_goal: int | None = None
    loss_rebate: Fraction = Fraction(0)  # the share of a losing trip's loss that is paid back


@dataclass(frozen=True)
class RecordFacts:
    """What a strategy must know of the record that it is played on."""

    has_cards: bool = True
    # A backtest refuses a stake that the record cannot settle; live play hands it back.
    must_settle: bool = True
    shoe_names: tuple[str, ...] = ()

    def shoe_name(self, shoe: int) -> str:
        return self.shoe_names[shoe] if self.shoe_names else str(shoe + 1)

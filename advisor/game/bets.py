"""A bet: one pay table, from which come its price, its settlement and its help text."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from advisor.game import cases
from advisor.game.conditions import Condition, OpeningCondition
from advisor.game.rounds import TOTALS_ONLY, WINNER_ONLY, Rounds

PUSH = Fraction(0)
LOSE = Fraction(-1)

_NEVER_CLOSES = 2**31 - 1

Need = Literal["winners", "totals", "cards", "ranks", "suits"]


@dataclass(frozen=True)
class PayLine:
    when: Condition
    pays: Fraction  # to 1, or PUSH, or LOSE

    def __str__(self) -> str:
        if self.pays <= 0:
            return f"{self.when}: {'pushes' if self.pays == PUSH else 'loses'}"
        return f"{self.when}: pays {format_payout(self.pays)}"


def format_payout(pays: Fraction) -> str:
    """As in `8:1`, `0.54:1` or `1:3`."""
    if 10**6 % pays.denominator:
        return f"{pays.numerator}:{pays.denominator}"
    return f"{float(pays):.10g}:1"


@dataclass(frozen=True)
class Bet:
    """The first line that is met decides the bet. If none is, it loses. Money is in hundredths."""

    id: str
    name: str
    lines: tuple[PayLine, ...]
    minimum: int
    maximum: int
    is_main: bool
    commission: bool
    needs_main_bet: bool
    max_share_of_main: Fraction | None
    closes_after_round: int | None

    @property
    def last_round(self) -> int:
        """The last round of a shoe in which it can be placed, as `limits.is_open` takes it."""
        return self.closes_after_round or _NEVER_CLOSES

    @cached_property
    def pay_table(self) -> cases.PayTable:
        return tuple(line.when for line in self.lines)

    @cached_property
    def payouts(self) -> tuple[Fraction, ...]:
        """What each line pays, and last the loss when none is met."""
        return (*(line.pays for line in self.lines), LOSE)

    @property
    def on_opening(self) -> bool:
        """Whether the first four cards decide it, rather than the outcome."""
        return isinstance(self.lines[0].when, OpeningCondition)

    @cached_property
    def needs(self) -> Need:
        """The least that a record must give to settle it on every round."""
        if self.on_opening:
            return "suits" if cases.opening_cases((self.pay_table,)).uses_suits else "ranks"
        unsettled = cases.line_by_result(self.pay_table) == cases.UNSETTLED
        if not unsettled[WINNER_ONLY:].any():
            return "winners"
        return "cards" if unsettled[TOTALS_ONLY:WINNER_ONLY].any() else "totals"

    @property
    def payout_text(self) -> str:
        """As in `8:1` or `12/20:1`."""
        wins = dict.fromkeys(format_payout(pays) for pays in self.payouts if pays > 0)
        return "/".join(wins).replace(":1/", "/")

    def deciding_lines(self, rounds: Rounds) -> NDArray[np.int8]:
        """Indices into `payouts`; UNSETTLED where the record says too little."""
        if not self.on_opening:
            return cases.line_by_result(self.pay_table)[rounds.result]
        label, line = cases.line_by_opening(self.pay_table)
        cards = rounds.cards
        return line[label[cards[:, 0], cards[:, 1]], label[cards[:, 3], cards[:, 4]]]

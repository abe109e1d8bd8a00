"""A bet and its pay table, which defines its price, its settlement and its help text."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

from advisor.game.cases import Cases, Lines, Need, PayTable
from advisor.game.conditions import Condition
from advisor.game.rounds import Rounds

PUSH = Fraction(0)
LOSE = Fraction(-1)

_NEVER_CLOSES = 2**31 - 1


@dataclass(frozen=True)
class PayLine:
    when: Condition
    pays: Fraction  # to 1, or PUSH, or LOSE

    def __str__(self) -> str:
        if self.pays <= 0:
            return f"{self.when}: {'pushes' if self.pays == PUSH else 'loses'}"
        return f"{self.when}: pays {format_payout(self.pays)}"


def format_payout(pays: Fraction) -> str:
    """Format a payout as in `8:1`, `0.54:1` or `1:3`."""
    if 10**6 % pays.denominator:
        return f"{pays.numerator}:{pays.denominator}"
    return f"{float(pays):.10g}:1"


@dataclass(frozen=True)
class Bet:
    """The first line that is met decides the bet. If none is, it loses. Money is in hundredths."""

    id: str
    name: str
    lines: tuple[PayLine, ...]
    family: type[Cases]  # prices and settles its lines
    minimum: int
    maximum: int
    is_main: bool = False
    commission: bool = False
    needs_main_bet: bool = False
    max_share_of_main: Fraction | None = None
    closes_after_round: int | None = None

    @property
    def last_round(self) -> int:
        """The last round of a shoe in which the bet can be placed, for `is_open`."""
        return self.closes_after_round or _NEVER_CLOSES

    @cached_property
    def pay_table(self) -> PayTable:
        return tuple(line.when for line in self.lines)

    @cached_property
    def payouts(self) -> tuple[Fraction, ...]:
        """The payout of each line, followed by the loss when no line is met."""
        return (*(line.pays for line in self.lines), LOSE)

    @cached_property
    def needs(self) -> Need:
        """The least detail that a record needs to settle this bet in every round."""
        return self.family.of(self.pay_table).needs

    @property
    def payout_text(self) -> str:
        """The winning payouts, as in `8:1` or `12/20:1`."""
        wins = dict.fromkeys(format_payout(pays) for pays in self.payouts if pays > 0)
        return "/".join(wins).replace(":1/", "/")

    def deciding_lines(self, rounds: Rounds) -> Lines:
        """Each round's index into `payouts`, or UNSETTLED where the record lacks the detail."""
        return self.family.of(self.pay_table).deciding_lines(rounds)

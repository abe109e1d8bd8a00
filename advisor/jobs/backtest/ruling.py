"""The one-sentence answer about a strategy. Only expected profit can show an edge."""

from dataclasses import dataclass
from enum import Enum, auto
from math import floor, log10

from advisor.ledger.luck_shares import BEYOND_LUCK, Luck
from advisor.results import Estimate, Note

# A result with fewer than this share of players beyond it is called lucky or unlucky.
_NOTABLE = 0.16
_NEARLY_ALL = 0.9


class Ruling(Enum):
    COULD_NOT_PAY = auto()  # no bet: the bankroll was short of the first stake
    REFUSED = auto()  # no bet: no stake could be placed or settled
    NEVER_BET = auto()  # no bet: the strategy asked for none
    BEYOND_LUCK = auto()  # fair shoes do not give this result
    DOUBTFUL_RECORD = auto()  # fair shoes do not give this record
    EDGE = auto()  # from going by the cards
    EDGE_IN_TERMS = auto()  # the table pays too much
    EDGE_IN_LOSS_REBATE = auto()
    UNPROVEN = auto()  # expected to win on these shoes, but they are too few to go by
    ACCIDENT = auto()  # expected to win on these shoes, by a rule that cannot have an edge
    NO_EDGE = auto()


_WHY_NO_BET = {
    Ruling.COULD_NOT_PAY: "the bankroll could not pay the first stake",
    Ruling.REFUSED: "every stake was refused",
    Ruling.NEVER_BET: "its moment never came",
}


@dataclass(frozen=True)
class Verdict(Note):
    ruling: Ruling
    profit: float  # with the loss rebate
    expected_profit: float  # of the stakes, so without it
    luck: Luck
    loss_rebate: float = 0.0
    edge: Estimate | None = None  # in units a shoe; from a loss rebate, in money a trip
    # Whether luck is only that of the stakes as they fell, which other results would have changed.
    luck_of_these_stakes: bool = False
    runs_user_code: bool = False
    is_recorded: bool = False

    @property
    def has_edge(self) -> bool:
        return self.ruling in (Ruling.EDGE, Ruling.EDGE_IN_TERMS, Ruling.EDGE_IN_LOSS_REBATE)

    def __str__(self) -> str:
        if self.ruling in _WHY_NO_BET:
            return f"Made no bet: {_WHY_NO_BET[self.ruling]}."
        if self.ruling is Ruling.BEYOND_LUCK:
            return f"{self._facts()}: beyond luck. {self._what_to_check()}"
        if self.ruling is Ruling.DOUBTFUL_RECORD:
            return f"{self._facts()}, on a record that fair shoes do not give. Check it first."
        luck = self.luck.sentence(
            did_well=self._did_well, same_stakes_only=self.luck_of_these_stakes
        )
        return f"{self._facts()}{self._cause()}. {luck}"

    @property
    def _did_well(self) -> bool:
        return self.profit - self.loss_rebate > self.expected_profit

    def _facts(self) -> str:
        profit, expected = self.profit, round(self.expected_profit, 2)
        real = f"{'Won' if profit > 0 else 'Lost'} {abs(profit):,.2f}" if profit else "Broke even"
        due = f"{'win' if expected > 0 else 'lose'} {abs(expected):,.2f}"
        due = due if expected else "break even"
        if self.loss_rebate:
            rebate = f"{self.loss_rebate:,.2f} of loss rebate"
            return f"{real} with {rebate}; its stakes alone were expected to {due}"
        agree = profit * expected > 0 or profit == expected
        return f"{real}, {'and' if agree else 'but'} was expected to {due}"

    def _cause(self) -> str:
        hidden = ", hidden by bad luck" if self.profit <= 0 else ""
        match self.ruling:
            case Ruling.EDGE:
                return f": a real edge{self._size('units a shoe')}{hidden}"
            case Ruling.EDGE_IN_LOSS_REBATE:
                return f": the rebate gives a real edge{self._size('a trip')}{hidden}"
            case Ruling.EDGE_IN_TERMS:
                unusual = " on these cards" if self.expected_profit <= 0 else ""
                return f"{unusual}: the table's terms give the edge, not the staking"
            case Ruling.UNPROVEN:
                return " on these cards: too few shoes to call it an edge"
            case Ruling.ACCIDENT:
                return " on these cards: an accident of timing, not an edge"
        lost, due = self.loss_rebate - self.profit, -round(self.expected_profit, 2)
        if lost <= 0 or (lost < due / 2 and self.loss_rebate == 0):
            return ": luck" if lost <= 0 else ": the house edge, softened by luck"
        if self.luck.players and self.luck.worse >= _NEARLY_ALL:
            return ": the house edge"  # it ruins nearly everyone, and luck only set the pace
        if lost > 2 * due:
            return ": mostly bad luck, on top of the house edge" if due else ": bad luck"
        if self._did_well:
            return f": the house edge{', softened by luck' if self.luck.better < _NOTABLE else ''}"
        return f": the house edge{', with bad luck' if self.luck.worse < _NOTABLE else ''}"

    def _size(self, unit: str) -> str:
        low, high = self.edge.interval if self.edge and self.edge.interval else (None, None)
        if self.edge is None or low is None or high is None or low <= 0:
            return " (too few shoes to say how large)"
        form = f",.{max(1 - floor(log10(self.edge)), 0)}f"  # two significant digits
        return f" of about {self.edge:{form}} {unit} ({low:{form}} to {high:{form}})"

    def _what_to_check(self) -> str:
        checks = []
        if self.is_recorded:
            checks.append(
                "the record for slips, copied rounds or swapped sides (baccarat patterns can help)"
            )
        if self.runs_user_code:
            checks.append("that the strategy cannot see a result before it bets")
        how = "well" if self._did_well else "badly"
        return (
            f"On fair shoes fewer than 1 player in {1 / BEYOND_LUCK:,.0f} does this {how}. "
            f"Check {', and '.join(checks or ['whether it happens again with another seed'])}."
        )

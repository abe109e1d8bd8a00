"""The cut-card positions that a study reports, and their effect on the table's pace."""

import numpy as np

from advisor.arrays import Floats
from advisor.game.table import Table
from advisor.jobs.study.dealing import DealtShoes, Measured, SumsBySetting
from advisor.jobs.study.request import StudyRequest


def charted_cuts(table: Table, *also: int | None) -> list[int]:
    cuts = {*range(6, 26, 4), *range(26, 52 * table.decks * 3 // 4 + 1, 13), table.cut_card, *also}
    return sorted(cut for cut in cuts if cut is not None and cut <= table.deepest_cut)


def cut_curve(dealt: DealtShoes, values: Floats) -> SumsBySetting:
    return SumsBySetting.of(dealt.by_cut(values), dealt.per_shoe(values))


def rounds_by_cut(dealt: DealtShoes) -> dict[str, Floats]:
    """The total that `Pace` needs."""
    return {"rounds_by_cut": dealt.total_by_cut(np.ones(len(dealt.number)))}


class Pace:
    """Rounds per shoe and shoes an hour, for every position of the cut card."""

    def __init__(self, request: StudyRequest, measured: Measured) -> None:
        self._table = request.table
        self.clock = request.clock(measured.rounds_per_shoe)
        self.rounds: Floats = measured.totals["rounds_by_cut"] / measured.shoes
        self.shoes_an_hour: Floats = np.array(list(map(self.clock.shoes_an_hour, self.rounds)))
        self.shoes_an_hour_now = float(self.shoes_an_hour[request.table.cut_card])

    def rounds_lost(self, cut: int) -> float:
        """The rounds lost at this cut, as a share of those dealt with the table's own cut card."""
        return max(float(1 - self.rounds[cut] / self.rounds[self._table.cut_card]), 0.0)

    def first_cut_under(self, level: float, by_cut: Floats) -> int | None:
        """The smallest cut (in cards from the end) at which `by_cut` is below the level."""
        under = np.flatnonzero(by_cut[: self._table.deepest_cut + 1] < level)
        return int(under[0]) if len(under) else None

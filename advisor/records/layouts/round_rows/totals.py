"""The hands' totals in a table with a row a round."""

import numpy as np
from numpy.typing import NDArray

from advisor.records.containers.column import MISSING
from advisor.records.judge import Judged
from advisor.records.layouts.round_rows.roles import HIGHEST_SUM, Roles
from advisor.records.notes import Step
from advisor.records.schema import SIDES
from advisor.results import Note

# Where sums are not reduced, a third or more are above 9. Far fewer than that are slips.
_FEWEST_SUMS = 0.05


def read_totals(roles: Roles, judged: Judged | None, notes: list[Note]) -> NDArray[np.int8] | None:
    """Player's and Banker's for each row, or MISSING."""
    names = [f"{side}_total" for side in SIDES]
    totals = _totals(roles, names, judged, notes) if all(name in roles for name in names) else None
    if totals is None:
        for name in names:
            roles.found.pop(name, None)
    return totals


def _totals(
    roles: Roles, names: list[str], judged: Judged | None, notes: list[Note]
) -> NDArray[np.int8] | None:
    numbers = np.stack([roles[name].numbers for name in names], axis=1)
    given, too_high = (numbers >= 0).sum(), (numbers > HIGHEST_SUM).sum()
    sums = (numbers > 9).sum() - too_high
    if too_high > 0.2 * given and not roles.is_own:  # they count something else
        return None
    most = HIGHEST_SUM if judged or sums >= _FEWEST_SUMS * given else 9
    totals = np.where((numbers >= 0) & (numbers <= most), numbers % 10, MISSING).astype(np.int8)
    if judged and not roles.is_own:
        both = judged.legal & (totals != MISSING).all(axis=1)
        if both.sum() >= 10 and (totals == judged.totals).all(axis=1)[both].mean() < 0.6:
            notes.append(Step.TOTALS_LEFT_OUT())
            return None
    if sums and most > 9:
        notes.append(Step.TOTALS_REDUCED())
    if (slips := np.flatnonzero((numbers > most).any(axis=1))).size:
        line = roles.grid.cells["line"][int(slips[0])]
        notes.append(Step.TOTALS_TOO_HIGH(most=most, line=line))
    return totals

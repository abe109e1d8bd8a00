"""Statistical tests of a whole record: could fair shoes have produced it?"""

from math import log
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.game.rules import WINNERS
from advisor.records.faults import Implausible
from advisor.records.schema import Recording

# Fair shoes are called implausible less often than this, whatever their number.
FALSE_ALARMS = 1e-6


class _Share(NamedTuple):
    """A fair proportion. The range allows for any number of decks and any cut card."""

    least: float
    usual: float
    most: float


_BANKER_OF_DECIDED = _Share(0.505, 0.5068, 0.509)
_TIES = _Share(0.092, 0.0952, 0.097)


def implausible_counts(
    recording: Recording, winners: NDArray[np.int8]
) -> list[tuple[int, Implausible]]:
    """The implausible files, or else the whole record if it is, each with its first row."""
    files = list(recording.notes)
    first_shoes = {file: shoe for shoe, file in reversed(list(enumerate(recording.shoe_files)))}
    starts = np.searchsorted(recording.frame["shoe"].to_numpy(), [first_shoes[f] for f in files])
    spans = list(zip(files, starts.tolist(), [*starts[1:].tolist(), len(winners)], strict=True))
    # Half of the false alarms are shared out among the files, and half go to the whole.
    for parts in ([spans] if len(files) > 1 else []) + [[("", 0, len(winners))]]:
        level = FALSE_ALARMS / len(parts) / min(len(files), 2)
        tested = [
            (start, judge_counts(_counts(winners[start:stop]), level, file or None))
            for file, start, stop in parts
        ]
        if found := [(start, fault) for start, fault in tested if fault]:
            return found
    return []


def judge_counts(
    counts: tuple[int, int, int], level: float = FALSE_ALARMS, file: str | None = None
) -> Implausible | None:
    banker, player, tie = counts
    surprises: dict[Literal["sides", "ties"], float] = {
        "sides": _surprise(banker, banker + player, _BANKER_OF_DECIDED),
        "ties": _surprise(tie, banker + player + tie, _TIES),
    }
    odd = max(surprises, key=surprises.__getitem__)
    # There are four tails to allow for: too many or too few, of Banker wins or of ties.
    if surprises[odd] < log(4 / level):
        return None
    expected = (_BANKER_OF_DECIDED if odd == "sides" else _TIES).usual
    return Implausible(banker, player, tie, odd, expected, file)


def _counts(winners: NDArray[np.int8]) -> tuple[int, int, int]:
    banker, player, tie = (
        int(np.count_nonzero(winners == WINNERS.index(name)))
        for name in ("banker", "player", "tie")
    )
    return banker, player, tie


def _surprise(hits: int, trials: int, fair: _Share) -> float:
    """Minus the log of Chernoff's bound on the chance of straying this far from `fair`."""
    if not trials:
        return 0
    chance = min(max(hits / trials, fair.least), fair.most)
    outcomes = ((hits, chance), (trials - hits, 1 - chance))
    return sum(count * log(count / (trials * p)) for count, p in outcomes if count)

"""Statistical tests of a whole record: could fair shoes have produced it?"""

from collections.abc import Sequence
from math import log
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from advisor.game.cards import NO_CARD, VALUE_OF_CODE
from advisor.game.rules import WINNERS
from advisor.records.faults import Implausible, ImplausibleCounts, Reshuffled
from advisor.records.schema import Recording

# Each test raises an alarm on fair shoes less often than this, whatever their number.
FALSE_ALARMS = 1e-6
# The share of shoes allowed to be mistyped or run together. It caps the evidence of any one.
_ODD_SHOES = 0.01
# The least, usual and greatest fair share, over any number of decks and any cut card.
_FAIR_SHARES = {"sides": (0.505, 0.5068, 0.509), "ties": (0.092, 0.0952, 0.097)}


def implausible_findings(
    recording: Recording, winners: NDArray[np.int8], evidence: NDArray[np.float64]
) -> list[tuple[int, Implausible]]:
    """Each finding with its first row. `evidence` is `reshuffle_evidence` for every shoe."""
    shoe = recording.frame["shoe"].to_numpy()

    def counts(start: int, stop: int, level: float, file: str | None) -> Implausible | None:
        wins = [int(np.count_nonzero(winners[start:stop] == at)) for at in range(len(WINNERS))]
        return judge_counts(wins, level, file)

    def shuffle(start: int, stop: int, level: float, file: str | None) -> Implausible | None:
        is_found = evidence[shoe[start] : shoe[stop - 1] + 1].sum() > -log(level)
        return Reshuffled(file) if is_found else None

    files = list(recording.notes)
    first_shoes = {file: at for at, file in reversed(list(enumerate(recording.shoe_files)))}
    starts = np.searchsorted(shoe, [first_shoes[file] for file in files]).tolist()
    spans = zip(starts, [*starts[1:], len(shoe)], files, strict=True)
    by_file = list(spans) if len(files) > 1 else []
    # Half of the false alarms are shared out among the files, and half go to the whole.
    level = FALSE_ALARMS / min(len(files), 2)
    findings = []
    for test in (counts, shuffle):
        found = [(row, test(row, stop, level / len(files), file)) for row, stop, file in by_file]
        if not any(finding for _, finding in found):
            found = [(0, test(0, len(shoe), level, None))]
        findings += [(row, finding) for row, finding in found if finding]
    return findings


def reshuffle_evidence(
    cards: NDArray[np.uint8], shoe: NDArray[Any], number: NDArray[Any], decks: int
) -> NDArray[np.float64]:
    """For each shoe, the log of how much likelier its point values are from full shoes.

    If shoes do run down, the ratio averages at most 1, so by Markov's inequality the sum over
    any shoes passes log(1 / a) with a chance below a. `shoe` counts from 0.
    """
    shoes = shoe[-1] + 1
    cells = shoe[:, None] * 11 + np.where(cards == NO_CARD, 10, VALUE_OF_CODE[cards])
    seen = np.bincount(cells.ravel(), minlength=shoes * 11).reshape(shoes, 11)[:, :10]
    full = decks * np.array([16, *[4] * 9])
    drawn = np.minimum(seen, full)
    log_factorial = np.log(np.arange(full.sum() + 1).clip(1)).cumsum()
    running_down = (log_factorial[full] - log_factorial[full - drawn]).sum(axis=1)
    running_down -= log_factorial[-1] - log_factorial[full.sum() - drawn.sum(axis=1)]
    running_down[(seen > full).any(axis=1)] = -np.inf
    from_full = seen @ np.log(full / full.sum())
    evidence = -np.logaddexp(log(1 - _ODD_SHOES) + running_down - from_full, log(_ODD_SHOES))
    # Rounds that were picked for the record, as a counter's bets are, are no fair sample of cards.
    with_cards = np.bincount(shoe, cards[:, 0] != NO_CARD, shoes)
    last_round = np.maximum.reduceat(number, np.searchsorted(shoe, np.arange(shoes)))
    return np.where(with_cards >= 0.8 * last_round, evidence, 0.0)


def judge_counts(
    counts: Sequence[int], level: float = FALSE_ALARMS, file: str | None = None
) -> ImplausibleCounts | None:
    banker, player, tie = counts
    surprises: dict[Literal["sides", "ties"], float] = {
        "sides": _surprise(banker, banker + player, _FAIR_SHARES["sides"]),
        "ties": _surprise(tie, banker + player + tie, _FAIR_SHARES["ties"]),
    }
    odd = max(surprises, key=surprises.__getitem__)
    # There are four tails to allow for: too many or too few, of Banker wins or of ties.
    if surprises[odd] < log(4 / level):
        return None
    _, usual, _ = _FAIR_SHARES[odd]
    return ImplausibleCounts(banker, player, tie, odd, usual, file)


def _surprise(hits: int, trials: int, fair: Sequence[float]) -> float:
    """Minus the log of Chernoff's bound on the chance of straying this far from `fair`."""
    if not trials:
        return 0
    chance = min(max(hits / trials, min(fair)), max(fair))
    outcomes = ((hits, chance), (trials - hits, 1 - chance))
    return sum(count * log(count / (trials * p)) for count, p in outcomes if count)

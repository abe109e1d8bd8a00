"""Find runs of cards that recur in dealing order, as in a copied record or a false shuffle."""

from collections.abc import Iterator
from math import ceil, log

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Indices
from advisor.execution.sources import Sample
from advisor.game.cards import NO_CARD, RANK_OF_CODE, VALUE_OF_CODE
from advisor.game.rounds import DEALING_ORDER
from advisor.jobs.patterns.result import REPEAT_LEVEL, Repeat

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def find_repeats(
    sample: Sample, *, tens_apart: bool, level: float = REPEAT_LEVEL
) -> tuple[Repeat, ...]:
    """The runs so long that fair records of this size hold one less often than `level`.

    Cards are compared by rank, or by point value unless `tens_apart`. The longest run comes first.
    """
    rounds = sample.source.rounds(sample.table)
    codes = rounds.cards[:, DEALING_ORDER]
    cards = (RANK_OF_CODE if tens_apart else VALUE_OF_CODE)[codes[codes != NO_CARD]]
    # Round r's cards are cards[offsets[r] : offsets[r + 1]].
    offsets = np.append(0, (codes != NO_CARD).sum(axis=1).cumsum())
    # Going by the record's own shares keeps a surplus of one rank from passing for a repeat.
    match_chance = float(np.sum((np.bincount(cards) / len(cards)) ** 2))
    if match_chance == 1:
        return ()
    pairs = len(cards) ** 2 / 2
    shortest = ceil(log(level / pairs) / log(match_chance))

    names = sample.shoe_names or [str(shoe + 1) for shoe in range(sample.source.stop)]
    repeats, has_cards = [], rounds.has_cards
    for first, again, length in _recurring_runs(cards, offsets[rounds.starts], shortest):
        # A run is placed by its first whole round, since chance often adds a card at either end.
        again_row = int(offsets.searchsorted(offsets[offsets.searchsorted(again)], "right")) - 1
        row = int(offsets.searchsorted(first + offsets[again_row] - again, "right")) - 1
        end_row = int(offsets.searchsorted(again + length, "right")) - 1
        repeats.append(
            Repeat(
                shoe=names[rounds.shoe[row]],
                round=int(rounds.number[row]),
                again_in_shoe=names[rounds.shoe[again_row]],
                again_at_round=int(rounds.number[again_row]),
                rounds=max(int(has_cards[again_row:end_row].sum()), 1),
                cards=length,
                p_value=pairs * match_chance**length,
            )
        )
    return tuple(sorted(repeats, key=lambda repeat: -repeat.cards))


def _recurring_runs(
    cards: NDArray[np.uint8], shoe_starts: Indices, shortest: int
) -> Iterator[tuple[int, int, int]]:
    """Each run's first place in `cards`, the place where it recurs, and its length."""
    windows = max(len(cards) - shortest + 1, 0)
    hashes = np.zeros(windows, np.uint64)
    for offset in range(shortest if windows else 0):
        hashes *= _HASH_MULTIPLIER
        hashes += cards[offset : offset + windows]
    ordered = np.sort(hashes)
    places = np.flatnonzero(np.isin(hashes, ordered[1:][ordered[1:] == ordered[:-1]]))
    shoe, last_shoe = shoe_starts.searchsorted([places, places + shortest - 1], "right")
    places = places[shoe == last_shoe]
    # Each window is paired only with its first occurrence, so many copies cost no more than two.
    _, firsts, kinds = np.unique(hashes[places], return_index=True, return_inverse=True)
    distances = places - places[firsts[kinds]]
    # The chance of a match is known only for windows that do not overlap.
    places, distances = places[distances >= shortest], distances[distances >= shortest]
    is_start = (np.diff(places, prepend=-2) != 1) | (np.diff(distances, prepend=0) != 0)
    starts = np.flatnonzero(is_start)
    lengths = np.diff(starts, append=len(places)) + shortest - 1
    runs = np.stack([(places - distances)[starts], places[starts], lengths], axis=1)
    for first, again, length in runs.tolist():
        if np.array_equal(cards[first : first + length], cards[again : again + length]):
            yield first, again, length

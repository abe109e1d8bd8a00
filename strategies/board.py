"""A shoe's past hands and roads, as a user's strategy sees them.

They reach the view packed in bytes, which cost next to nothing unless they are looked at and hold
nothing of the rounds to come. Each round has one record, which tells of the round before it.
"""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from strategies.history import History
from strategies.roads import COLOURS

# The places in a record. Every byte is one more than its value, so that 0 means none or unknown.
_CARDS, _TOTALS, _NATURALS, _PAIRS = slice(0, 6), slice(6, 8), slice(8, 10), slice(10, 12)
_WINNER, _ADDED, _IF_BANKER = 12, slice(13, 16), slice(16, 19)
RECORD_BYTES = 19

_WINNERS = (None, "banker", "player", "tie")
_FLAGS = (None, False, True)
_TOTAL = (None, *range(10))
_COLOURS = (None, *COLOURS)
_ROADS = ("big_eye_boy", "small_road", "cockroach_pig")


class Hands(NamedTuple):
    """One finished round. Whatever the record does not give is None, or no cards."""

    winner: str
    player: tuple[str, ...]  # its cards, such as "9h", "K" or "0", in the order dealt
    banker: tuple[str, ...]
    player_total: int | None
    banker_total: int | None
    player_natural: bool | None
    banker_natural: bool | None
    player_pair: bool | None
    banker_pair: bool | None


def pack(
    history: History, winner: NDArray[np.int8], facts: Sequence[NDArray[np.integer[Any]]]
) -> bytes:
    """`facts` are by round: six card codes, and two totals, naturals and pairs. -1 is unknown."""
    own = np.hstack([*facts, winner[:, None], history.roads.added_by(winner)], dtype=np.int8)
    records: NDArray[np.int8] = np.hstack([history.of_last_round(own, -1), history.roads.if_banker])
    return (records + 1).tobytes()


def hands_of(records: bytes, card_names: Sequence[str]) -> tuple[Hands, ...]:
    found = []
    for start in range(0, len(records), RECORD_BYTES):
        record = records[start : start + RECORD_BYTES]
        cards = record[_CARDS]
        hands = (
            tuple(card_names[code - 1] for code in hand if code <= len(card_names))
            for hand in (cards[:3], cards[3:])
        )
        totals = (_TOTAL[each] for each in record[_TOTALS])
        flags = (_FLAGS[each] for each in record[_NATURALS] + record[_PAIRS])
        found.append(Hands._make([_WINNERS[record[_WINNER]], *hands, *totals, *flags]))
    return tuple(found)


class Roads:
    """Each derived road is its colours so far, "red" or "blue", oldest first."""

    def __init__(self, board: bytes) -> None:
        self._board = board

    @cached_property
    def big(self) -> list[tuple[str, int]]:
        """The columns of the big road: each streak's side and length, with ties skipped."""
        sides = (_WINNERS[each] for each in self._board[_WINNER::RECORD_BYTES])
        streaks = groupby(side for side in sides if side in ("banker", "player"))
        return [(str(side), len(list(streak))) for side, streak in streaks]

    @property
    def big_eye_boy(self) -> list[str]:
        return self._colours(0)

    @property
    def small_road(self) -> list[str]:
        return self._colours(1)

    @property
    def cockroach_pig(self) -> list[str]:
        return self._colours(2)

    def next_colours(self, side: str) -> dict[str, str | None]:
        """The colour that each derived road would add if this side won next; None if none."""
        if side not in ("banker", "player"):
            raise ValueError(f'give "banker" or "player", not {side!r}')
        colours = _COLOURS if side == "banker" else (None, *reversed(COLOURS))
        if_banker = self._board[-RECORD_BYTES:][_IF_BANKER]
        return {road: colours[each] for road, each in zip(_ROADS, if_banker, strict=True)}

    def _colours(self, road: int) -> list[str]:
        added = self._board[_ADDED.start + road :: RECORD_BYTES]
        return [COLOURS[each - 1] for each in added if each]

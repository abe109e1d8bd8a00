"""The view that a user's Python strategy receives: the present facts, with no access to the shoe.

The shoe's past reaches the view as a *board*: bytes that are decoded only if they are looked at,
and that hold nothing of the rounds to come. Each round has one record, about the round before it.
"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from itertools import groupby
from random import Random
from typing import Any, NamedTuple

from advisor.game.cards import RANKS
from advisor.game.counts import true_count
from advisor.game.roads import COLOURS
from advisor.game.rules import WINNERS

# The places in a record. Every byte is one more than its value, so that 0 means none or unknown.
_CARDS, _TOTALS, _NATURALS, _PAIRS = slice(0, 6), slice(6, 8), slice(8, 10), slice(10, 12)
_WINNER, _ADDED, _IF_BANKER = 12, slice(13, 16), slice(16, 19)
RECORD_BYTES = 19

_WINNERS = (None, *WINNERS)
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


def hands_of(records: bytes, card_names: Sequence[str]) -> tuple[Hands, ...]:
    found = []
    for start in range(0, len(records), RECORD_BYTES):
        record = records[start : start + RECORD_BYTES]
        cards = record[_CARDS]
        hands = (
            tuple(card_names[code - 1] for code in hand if code <= len(card_names))
            for hand in (cards[:3], cards[3:])
        )
        totals = (_TOTAL[code] for code in record[_TOTALS])
        flags = (_FLAGS[code] for code in record[_NATURALS] + record[_PAIRS])
        found.append(Hands._make([_WINNERS[record[_WINNER]], *hands, *totals, *flags]))
    return tuple(found)


class Roads:
    """Each derived road is its colours so far, "red" or "blue", oldest first."""

    def __init__(self, board: bytes) -> None:
        self._board = board

    @cached_property
    def big(self) -> list[tuple[str, int]]:
        """The columns of the big road: each streak's side and length, with ties skipped."""
        sides = (_WINNERS[code] for code in self._board[_WINNER::RECORD_BYTES])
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
        return {road: colours[code] for road, code in zip(_ROADS, if_banker, strict=True)}

    def _colours(self, road: int) -> list[str]:
        added = self._board[_ADDED.start + road :: RECORD_BYTES]
        return [COLOURS[code - 1] for code in added if code]


class NoCardsError(Exception):
    """The strategy asked about cards, and the record has none."""


class LastBet(NamedTuple):
    """A round in which the strategy had money on the table."""

    stakes: Mapping[str, float]
    profit: float
    result: str  # "won", "lost" or "pushed": by the pay lines, whatever the rebate


class TripFacts:
    """What stays the same from round to round of a trip."""

    def __init__(
        self,
        bets: Sequence[str],
        decks: int,
        unit: float,
        first_shoe: int,
        card_names: Sequence[str],
    ) -> None:
        self.bets, self.decks, self.unit, self.first_shoe = bets, decks, unit, first_shoe
        self.memory: dict[Any, Any] = {}
        self.read_bankroll = False
        self._card_names = card_names
        self._decoded: tuple[bytes, tuple[Hands, ...]] = b"", ()

    @cached_property
    def random(self) -> Random:
        return Random(f"view {self.first_shoe}")

    def hands(self, board: bytes) -> tuple[Hands, ...]:
        """The shoe's rounds so far, reusing those decoded for an earlier view."""
        known, hands = self._decoded if board.startswith(self._decoded[0]) else (b"", ())
        hands += hands_of(board[max(len(known), RECORD_BYTES) :], self._card_names)
        self._decoded = board, hands
        return hands


class View:
    """The past, as a round is about to start."""

    __slots__ = (
        *("_bankroll", "_board", "_cards", "_trip"),
        *("just_settled", "last", "pick", "results", "round"),
    )

    def __init__(
        self,
        trip: TripFacts,
        number: int,
        results: Sequence[str],
        bankroll: int,
        last: LastBet | None,
        just_settled: LastBet | None,
        pick: Mapping[str, float] | None,
        cards: bytes,
        board: bytes,
    ) -> None:
        """`bankroll` is in hundredths; `cards` packs evs, values and ranks as doubles, if known;
        `board` is this shoe so far."""
        self._trip, self._bankroll, self._cards, self._board = trip, bankroll, cards, board
        self.round = number
        """The coming round's number in its shoe, from 1."""
        self.results = results
        """This shoe's winners so far, oldest first: "banker", "player" or "tie"."""
        self.last = last
        """The last bet of this trip, or None. It repeats through rounds with no bet."""
        self.just_settled = just_settled
        """The bet on the round just ended, or None if that round had none."""
        self.pick = pick
        """For a function that is used as a size: the bets picked, each with its share."""

    @property
    def hands(self) -> list[Hands]:
        """This shoe's rounds so far, oldest first, each with its cards and totals."""
        return list(self._trip.hands(self._board))

    @property
    def totals(self) -> list[tuple[int | None, int | None]]:
        """Player's total and Banker's, for each of those rounds."""
        return [(hands.player_total, hands.banker_total) for hands in self._trip.hands(self._board)]

    @property
    def roads(self) -> Roads:
        """This shoe's big road and the three roads derived from it."""
        return Roads(self._board)

    @property
    def unit(self) -> float:
        return self._trip.unit

    @property
    def bankroll(self) -> float:
        self._trip.read_bankroll = True
        return self._bankroll / 100

    @property
    def memory(self) -> dict[Any, Any]:
        """The strategy's own notes. Each trip starts with none."""
        return self._trip.memory

    @property
    def random(self) -> Random:
        """The strategy's own random numbers, the same each time that this trip is played."""
        return self._trip.random

    @property
    def ev(self) -> dict[str, float]:
        """Each bet's exact expected profit per unit."""
        return dict(zip(self._trip.bets, self._known(), strict=False))

    @property
    def unseen(self) -> list[int]:
        """Unseen cards by point value: `unseen[0]` is tens and faces, `unseen[1]` aces."""
        return list(map(int, self._known()[-23:-13]))

    @property
    def ranks(self) -> dict[str, int]:
        """Unseen cards by rank, "A" to "K". A card entered as 0 lowers none of them."""
        return dict(zip(RANKS, map(int, self._known()[-13:]), strict=True))

    def true_count(self, tags: Sequence[float]) -> float:
        """The true count for ten tags (ace to ten) or thirteen (ace to king)."""
        return float(true_count(self.unseen, self._trip.decks, tags, self._known()[-13:]))

    def _known(self) -> Sequence[float]:
        if not self._cards:
            raise NoCardsError
        return memoryview(self._cards).cast("d")

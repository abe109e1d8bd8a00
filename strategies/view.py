"""All that a user's strategy is shown. It holds one moment's facts and no way to the shoe."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random
from typing import Any, NamedTuple

from strategies.board import RECORD_BYTES, Hands, Roads, hands_of
from strategies.counts import true_count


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
        """Rounds that were decoded for an earlier view of this shoe are not decoded again."""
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
        `board` is this shoe so far, as `strategies.board` packs it."""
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
        return [(each.player_total, each.banker_total) for each in self._trip.hands(self._board)]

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
        return dict(zip("A23456789TJQK", map(int, self._known()[-13:]), strict=True))

    def true_count(self, tags: Sequence[float]) -> float:
        """The true count for ten tags (ace to ten) or thirteen (ace to king)."""
        return float(true_count(self.unseen, self._trip.decks, tags, self._known()[-13:]))

    def _known(self) -> Sequence[float]:
        if not self._cards:
            raise NoCardsError
        return memoryview(self._cards).cast("d")

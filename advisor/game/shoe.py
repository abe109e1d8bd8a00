"""The unseen cards of a shoe, as far as they are known."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Self

from advisor.errors import ImpossibleCardError, UsageError
from advisor.game.cards import RANK_SYMBOLS, SOME_TEN, Card, as_card, is_whole_below, parse_cards
from advisor.text import described

MAX_DECKS = 16


def check_decks(decks: int) -> int:
    if isinstance(decks, bool) or not is_whole_below(decks, MAX_DECKS + 1) or decks == 0:
        raise UsageError(f"A shoe has 1 to {MAX_DECKS} decks, as a whole number, not {decks!r}.")
    return int(decks)


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Shoe:
    """The unseen cards. A shoe never changes: `without` gives a new one.

    Cards are counted at three levels: `values` by points (0 to 9), `ranks` from ace to king, and
    `cards` by rank and then suit. A partly known card lowers only the levels that it identifies.
    """

    decks: int
    is_infinite: bool
    values: tuple[int, ...]
    ranks: tuple[int, ...]
    cards: tuple[int, ...]

    def __init__(self, decks: int = 8) -> None:
        decks = check_decks(decks)
        self._set(
            decks=decks,
            is_infinite=False,
            values=(16 * decks,) + (4 * decks,) * 9,
            ranks=(4 * decks,) * 13,
            cards=(decks,) * 52,
        )

    def _set(self, **fields: object) -> Self:
        for name, value in fields.items():
            object.__setattr__(self, name, value)
        return self

    @classmethod
    def _counted(cls, decks: int, *levels: Iterable[int]) -> Self:
        """A shoe from counts that are already validated: by value, by rank and by card."""
        counts = zip(("values", "ranks", "cards"), map(tuple, levels), strict=False)
        return cls(decks)._set(**dict(counts))

    @classmethod
    def infinite(cls) -> Self:
        """An infinite shoe, whose proportions never change."""
        return cls(1)._set(is_infinite=True)

    @classmethod
    def remaining(cls, counts: Mapping[str, int] | Mapping[int, int], decks: int = 8) -> Self:
        """A shoe with just these ranks left, as in `{"A": 4, "K": 2}`.

        `"0"` counts ten-value cards of unknown rank, in place of T, J, Q and K. Ranks may also be
        numbers, from 1 for an ace to 13 for a king: `{0: 10, 2: 5}`.
        """
        if not hasattr(counts, "items"):
            raise UsageError(
                f"Give a dict of counts by rank, as in {{'A': 4, 'K': 2}}, not {described(counts)}."
            )
        decks = check_decks(decks)
        left: dict[int, int] = {}
        for symbol, count in counts.items():
            card = as_card(symbol)
            most = (16 if card.rank == SOME_TEN else 4) * decks
            if card.suit is not None:
                raise UsageError(f"Give ranks without suits: {Card(card.rank)}, not {symbol}.")
            if card.rank in left:
                raise UsageError(f"Rank {card} is given twice. Give each rank once.")
            if not is_whole_below(count, most + 1):
                raise UsageError(
                    f"{symbol}={count!r}: this {decks}-deck shoe holds 0 to {most} of these. "
                    "Use more decks, or 0=N to count all ten-value cards together."
                )
            left[card.rank] = int(count)
        pooled = SOME_TEN in left
        if pooled and max(left) >= 10:
            raise UsageError("Give either 0 for all ten-value cards, or T, J, Q and K; not both.")
        gone = [Card(SOME_TEN)] * (16 * decks - left[SOME_TEN]) if pooled else []
        for rank in range(1, 10 if pooled else 14):
            gone += [Card(rank)] * (4 * decks - left.get(rank, 0))
        return cls(decks).without(gone)

    @property
    def unseen(self) -> int:
        """How many cards have not been seen, face-down ones included."""
        return sum(self.values)

    def without(self, cards: str | Iterable[Card | str]) -> Self:
        """The shoe once these cards are seen, as in `shoe.without("K 9h 0")`."""
        if isinstance(cards, bytes) or not isinstance(cards, Iterable):
            raise UsageError(f"Give cards as a list or as in 'K 9h 0', not {described(cards)}.")
        seen = parse_cards(cards) if isinstance(cards, str) else list(map(as_card, cards))
        if self.is_infinite:
            return self
        values, ranks, whole = list(self.values), list(self.ranks), list(self.cards)
        for card in seen:
            if card.suit is not None:
                self._take(whole, (card.rank - 1) * 4 + card.suit, 1, f"{card} cards")
            if card.rank != SOME_TEN:
                self._take(ranks, card.rank - 1, 4, f"cards of rank {RANK_SYMBOLS[card.rank]}")
            self._take(values, card.value, 4 if card.value else 16, "ten-value cards")
        return self._counted(self.decks, values, ranks, whole)

    def _take(self, counts: list[int], index: int, per_deck: int, what: str) -> None:
        if counts[index] == 0:
            raise ImpossibleCardError(
                f"All {per_deck * self.decks} {what} in this {self.decks}-deck shoe are already "
                "out. Check the card, the earlier ones and the number of decks."
            )
        counts[index] -= 1

    def __repr__(self) -> str:
        if self.is_infinite:
            return "Shoe.infinite()"
        return f"<Shoe of {self.decks} decks, {self.unseen} cards unseen>"

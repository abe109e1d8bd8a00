"""The immutable state of a live shoe after some entries."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, permutations
from typing import NamedTuple, Self

from advisor.game.cards import Card
from advisor.game.entries import Entry
from advisor.game.rounds import SeenRound
from advisor.game.rules import FEWEST_CARDS, ROUND_CARDS, WINNERS, Round, Winner
from advisor.game.shoe import Shoe
from advisor.game.table import Table

_USUAL_CARDS = 4.94
_NO_HANDS = Round()

Stakes = Mapping[str, int]  # hundredths on each bet

# A linked list of (round number, entry, previous link). Positions share it, to save memory.
Link = tuple[int, Entry, "Link | None"]


@dataclass(frozen=True, eq=False)
class ShoeRecord:
    """What is kept of a shoe once the next has begun."""

    rounds: tuple[SeenRound, ...]
    stakes: Mapping[int, Stakes]  # the user's own, by round number


class OwnStakes(NamedTuple):
    by_bet: dict[str, list[int]]  # hundredths for each of `all_rounds`; 0 for no bet
    without_result: int  # stakes on rounds that were missed or are not finished


@dataclass(frozen=True, eq=False)
class Position:
    table: Table
    shoe: Shoe
    shoe_index: int = 0
    number: int = 1  # the round in progress or about to start
    hands: Round = _NO_HANDS
    loose: tuple[Card, ...] = ()  # this round's cards, when entered in any order
    shown: tuple[Card, ...] = ()  # seen outside any known hand since the last recorded round
    face_down: int = 0  # cards that left the shoe without being seen
    missed: int = 0  # rounds with an unknown number of cards, as not all were seen
    rounds: tuple[SeenRound, ...] = ()
    stakes: Mapping[int, Stakes] = field(default_factory=dict)  # the user's own, by round number
    earlier_shoes: tuple[ShoeRecord, ...] = field(default=(), repr=False)
    last_link: Link | None = field(default=None, repr=False)

    @classmethod
    def fresh(
        cls, table: Table, shoe_index: int = 0, earlier_shoes: tuple[ShoeRecord, ...] = ()
    ) -> Self:
        burnt = 0 if table.burn == "shown" else table.burn
        shoe = Shoe(table.decks)
        return cls(table, shoe, shoe_index, face_down=burnt, earlier_shoes=earlier_shoes)

    @property
    def entries(self) -> list[tuple[int, Entry]]:
        """This shoe's entries as corrected, each with its round's number."""
        found, link = [], self.last_link
        while link:
            number, entry, link = link
            found.append((number, entry))
        return found[::-1]

    @cached_property
    def shoes(self) -> tuple[ShoeRecord, ...]:
        """Every shoe so far, with this one last."""
        return (*self.earlier_shoes, ShoeRecord(self.rounds, self.stakes))

    @property
    def all_rounds(self) -> tuple[SeenRound, ...]:
        """The rounds of every shoe whose winner is known."""
        return tuple(chain.from_iterable(shoe.rounds for shoe in self.shoes))

    def own_stakes(self) -> OwnStakes:
        placed = [shoe.stakes.get(seen.number, {}) for shoe in self.shoes for seen in shoe.rounds]
        staked = set(chain.from_iterable(placed))
        bets = [bet for bet in self.table.bets if bet in staked]
        entered = sum(len(stakes) for shoe in self.shoes for stakes in shoe.stakes.values())
        by_bet = {bet: [stakes.get(bet, 0) for stakes in placed] for bet in bets}
        return OwnStakes(by_bet, entered - sum(map(len, placed)))

    @property
    def has_stakes(self) -> bool:
        return any(shoe.stakes for shoe in self.shoes)

    @property
    def coming_round(self) -> int:
        """The number of the first round that has not begun."""
        return self.number + 1 if self.in_round else self.number

    @property
    def coming_stakes(self) -> Stakes:
        return self.stakes.get(self.coming_round, {})

    @property
    def last_stakes(self) -> Stakes:
        """The stakes of the last round that had any, in any shoe, before the coming round."""
        begun = {n: stakes for n, stakes in self.stakes.items() if n < self.coming_round}
        for by_round in (begun, *(shoe.stakes for shoe in reversed(self.earlier_shoes))):
            if staked := [number for number, stakes in by_round.items() if stakes]:
                return by_round[max(staked)]
        return {}

    @property
    def just_finished(self) -> SeenRound | None:
        """The round before this one, if its winner is known."""
        last = self.rounds[-1] if self.rounds else None
        return last if last and last.number == self.number - 1 else None

    @property
    def possible_winners(self) -> list[Winner]:
        return possible_winners(self.loose)

    @property
    def starts(self) -> list[Shoe]:
        """The shoe before each round that has a seen card, including the round in progress."""
        starts, shoe, begun = [], Shoe(self.table.decks), 0
        since: list[Card] = []
        for number, entry in self.entries:
            if entry.kind in ("card", "seen") and number != begun:
                shoe, since, begun = shoe.without(since), [], number
                starts.append(shoe)
            since += entry.cards
        return starts

    @property
    def most_left(self) -> int:
        """Cards physically in the shoe, if each missed round took the fewest it could."""
        return self.shoe.unseen - self.face_down

    @property
    def likely_left(self) -> int:
        return max(0, round(self.most_left - self.missed * (_USUAL_CARDS - FEWEST_CARDS)))

    @property
    def in_round(self) -> bool:
        return bool(self.hands.player or self.loose)

    @property
    def betting_open(self) -> bool:
        return not self.in_round and self.most_left >= ROUND_CARDS

    @property
    def past_cut_card(self) -> bool:
        return self.likely_left <= self.table.cut_card


def possible_winners(cards: tuple[Card, ...]) -> list[Winner]:
    """The winners that are possible if these cards, in some order, make one whole round."""
    deals = {Round.of(order) for order in permutations(cards)}
    whole = (d for d in deals if d.next_card is None and len(d.dealt) == len(cards))
    winners = {deal.outcome.winner for deal in whole}
    return [winner for winner in WINNERS if winner in winners]

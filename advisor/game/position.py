"""The state of a live shoe, and corrections to its entries."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain, permutations
from typing import NamedTuple, Self

from advisor.errors import UsageError
from advisor.game.cards import Card
from advisor.game.entries import Entry
from advisor.game.rounds import SeenRound
from advisor.game.rules import FEWEST_CARDS, ROUND_CARDS, USUAL_CARDS, WINNERS, Round, Winner
from advisor.game.shoe import Shoe
from advisor.game.table import Table

_NO_HANDS = Round()
_without = lru_cache(256)(Shoe.without)  # the live screen asks for `starts` after every key

Stakes = Mapping[str, int]  # hundredths on each bet

# A linked list of (round number, entry, previous link). Positions share it, to save memory.
Link = tuple[int, Entry, "Link | None"]


@dataclass(frozen=True, eq=False)
class ShoeRecord:
    """What is kept of a shoe once the next has begun."""

    rounds: tuple[SeenRound, ...]
    stakes: Mapping[int, Stakes]  # the user's own, by round number
    restarted_at: int = 0  # the round from which a followed strategy last began afresh, if any


class OwnStakes(NamedTuple):
    by_bet: dict[str, list[int]]  # hundredths for each of `all_rounds`; 0 for no bet
    without_result: int  # stakes on rounds that were missed or are not finished


@dataclass(frozen=True, eq=False)
class Position:
    """The state of a live shoe after some entries."""

    table: Table
    shoe: Shoe  # at a table that reshuffles, it lacks only the cards of the round in progress
    number: int = 1  # the round in progress or about to start
    hands: Round = _NO_HANDS
    loose: tuple[Card, ...] = ()  # this round's cards, when entered in any order
    shown: tuple[Card, ...] = ()  # seen outside any known hand since the last recorded round
    face_down: int = 0  # cards that left the shoe without being seen
    missed: int = 0  # rounds with an unknown number of cards, as not all were seen
    rounds: tuple[SeenRound, ...] = ()
    stakes: Mapping[int, Stakes] = field(default_factory=dict)  # the user's own, by round number
    restarted_at: int = 0  # as in `ShoeRecord`
    earlier_shoes: tuple[ShoeRecord, ...] = field(default=(), repr=False)
    last_link: Link | None = field(default=None, repr=False)

    @classmethod
    def fresh(cls, table: Table, earlier_shoes: tuple[ShoeRecord, ...] = ()) -> Self:
        burnt = 0 if table.burn == "shown" or table.reshuffles else table.burn
        return cls(table, Shoe(table.decks), face_down=burnt, earlier_shoes=earlier_shoes)

    @property
    def shoe_index(self) -> int:
        return len(self.earlier_shoes)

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
        return (*self.earlier_shoes, ShoeRecord(self.rounds, self.stakes, self.restarted_at))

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
                shoe, since, begun = _without(shoe, tuple(since)), [], number
                starts.append(shoe)
            since += () if self.table.reshuffles else entry.cards
        return starts

    @property
    def most_left(self) -> int:
        """Cards physically in the shoe, if each missed round took the fewest it could."""
        return self.shoe.unseen - self.face_down

    @property
    def likely_left(self) -> int:
        return max(0, round(self.most_left - self.missed * (USUAL_CARDS - FEWEST_CARDS)))

    @property
    def in_round(self) -> bool:
        return bool(self.hands.player or self.loose)

    @property
    def betting_open(self) -> bool:
        return not self.in_round and self.most_left >= ROUND_CARDS

    @property
    def past_cut_card(self) -> bool:
        return self.likely_left <= self.table.cut_card and not self.table.reshuffles

    @property
    def should_be_over(self) -> bool:
        """Whether the last round began past the cut card, which makes it the shoe's last."""
        used = len(self.just_finished.hands.dealt) if self.just_finished else 0
        began_with = self.likely_left + (used or ROUND_CARDS)
        return self.past_cut_card and self.number > 1 and began_with <= self.table.cut_card


def possible_winners(cards: tuple[Card, ...]) -> list[Winner]:
    """The winners that are possible if these cards, in some order, make one whole round."""
    deals = {Round.of(order) for order in permutations(cards)}
    whole = (d for d in deals if d.next_card is None and len(d.dealt) == len(cards))
    winners = {deal.outcome.winner for deal in whole}
    return [winner for winner in WINNERS if winner in winners]


# --- Corrections: how they rewrite a shoe's entries, and what changes as a result

FOR_THE_COMING_ROUND = ("bet", "restart")
_NOT_PART_OF_A_ROUND = ("burn", "?", "join", "board", *FOR_THE_COMING_ROUND)


def corrected(position: Position, correction: Entry) -> list[Entry]:
    """The shoe's entries with this correction made. All others keep their order."""
    numbered, number = position.entries, correction.number
    entries = [e._replace(number=n) if e.kind in FOR_THE_COMING_ROUND else e for n, e in numbered]
    if number == 0 and not correction.bet:
        return _with_burn(entries, correction)
    of_round = [at for at, (n, entry) in enumerate(numbered) if n == number]
    played = [at for at in of_round if entries[at].kind not in _NOT_PART_OF_A_ROUND]
    may_be_empty = number == position.number and (correction.kind == "insert" or correction.bet)
    if not (played or may_be_empty):
        raise UsageError(f"This shoe has no round {number}. Check the numbers.")
    start = played[0] if played else len(entries)
    if correction.bet:
        same_bet = [at for at in of_round if entries[at].bet == correction.bet]
        stake = Entry("bet", number=number, bet=correction.bet, stake=correction.stake)
        return _spliced(entries, same_bet, start, [stake])
    cards = [at for at in played if entries[at].cards]
    if correction.place or correction.kind == "edit":
        return _with_cards(entries, cards, start, correction)
    if correction.kind == "delete":
        return _spliced(entries, played, start, [])
    if correction.kind == "insert":
        # Insert before this round's stakes, so that they stay with its cards.
        stakes = [at for at in of_round if entries[at].kind == "bet"]
        start = stakes[0] if stakes and _only_stakes_between(entries, stakes[0], start) else start
        return _spliced(entries, [], start, _whole_round(correction, may_be_unfinished=False))
    whole = _whole_round(correction, may_be_unfinished=number == position.number)
    return _spliced(entries, played, start, whole)


def _only_stakes_between(entries: list[Entry], first: int, second: int) -> bool:
    return all(entry.kind in (*FOR_THE_COMING_ROUND, "?") for entry in entries[first:second])


def _spliced(entries: list[Entry], removed: list[int], at: int, added: list[Entry]) -> list[Entry]:
    before = [entry for index, entry in enumerate(entries[:at]) if index not in removed]
    later = [entry for index, entry in enumerate(entries[at:], at) if index not in removed]
    return before + added + later


def _with_burn(entries: list[Entry], correction: Entry) -> list[Entry]:
    others = [entry for entry in entries if entry.kind != "burn"]
    if correction.kind == "delete" and len(others) < len(entries):
        return others
    if len(correction.cards) != 1:
        raise UsageError("Round 0 is the burn. Give its one card, as in fix 0=K.")
    return [Entry("burn", correction.cards), *others]


def _with_cards(entries: list[Entry], cards: list[int], start: int, change: Entry) -> list[Entry]:
    """Apply a correction to single cards. `cards` and `start` are the indices in `entries` of the
    round's cards and of its first entry.
    """
    kind = entries[cards[0]].kind if cards else "card"
    added = [Entry(kind, (card,)) for card in change.cards]
    if change.kind == "edit":
        # The new cards also replace an entry of a winner alone, or of "missed".
        return _spliced(entries, cards or [start], start, added)
    if change.kind == "insert" and change.place == len(cards) + 1:
        return _spliced(entries, [], cards[-1] + 1 if cards else start, added)
    if change.place > len(cards):
        raise UsageError(
            f"This shoe has no card {change.place} in round {change.number}. Check the numbers."
        )
    at = cards[change.place - 1]
    return _spliced(entries, [] if change.kind == "insert" else [at], at, added)


def _whole_round(correction: Entry, *, may_be_unfinished: bool) -> list[Entry]:
    if correction.winners:
        return [Entry("result", winners=correction.winners)]
    if not correction.cards:
        return [Entry("missed")]
    hands = Round.of(correction.cards)
    if hands.dealt != correction.cards or (hands.next_card and not may_be_unfinished):
        raise UsageError("Those cards are not one whole round. Give them in dealing order.")
    return [Entry("card", (card,)) for card in correction.cards]


def cards_entered(position: Position, number: int) -> tuple[Card, ...]:
    """A round's cards in the order of their entry. Round 0 is the burn."""
    return tuple(
        card
        for entry_round, entry in position.entries
        if (0 if entry.kind == "burn" else entry_round) == number
        for card in entry.cards
    )


@dataclass(frozen=True)
class Changes:
    """What a correction did. Round numbers are those from before it."""

    round: int  # the one corrected
    later_rounds: tuple[int, ...]  # later rounds whose cards changed, or that are gone
    winners: tuple[int, ...]  # rounds that had a winner, and now have another or none
    renumbered_by: int  # 1 or -1 if a whole round was inserted or deleted ahead of others
    moved_stakes: tuple[int, ...]  # rounds that now have other stakes
    dropped: tuple[Card, ...]  # no longer counted as seen
    instead: Entry | None  # an insertion that gives the same round, and drops nothing


def changes(before: Position, after: Position, correction: Entry) -> Changes:
    number = correction.number
    shift = 0
    if number and not correction.place and after.number != before.number:
        shift = {"insert": 1, "delete": -1}.get(correction.kind, 0)
    # Each round as it was numbered, with its number now. A deleted round has none.
    numbers = range(1, before.number + 2)
    now = {n: n + shift if n >= number else n for n in numbers}
    if shift < 0:
        del now[number]
    was_played, is_played = rounds_entered(before), rounds_entered(after)
    was_won, is_won = (
        {r.number: r.winner for r in position.rounds} for position in (before, after)
    )
    later = [n for n in now if n > number and n in was_played]
    dropped = _cards(before) - _cards(after)
    stakes_now = {n: after.stakes.get(now[n], {}) for n in now}
    restaked = [n for n in numbers if before.stakes.get(n, {}) != stakes_now.get(n, {})]
    return Changes(
        number,
        tuple(n for n in later if was_played[n] != is_played.get(now[n])),
        tuple(n for n in now if n in was_won and was_won[n] != is_won.get(now[n])),
        shift if later or (shift > 0 and number in was_played) else 0,
        tuple(restaked),
        tuple(dropped.elements()),
        _insertion_for(cards_entered(before, number), correction) if dropped else None,
    )


def rounds_entered(position: Position) -> dict[int, list[Entry]]:
    """The entries that make up each round, by its number."""
    rounds: dict[int, list[Entry]] = {}
    for number, entry in position.entries:
        if entry.kind not in _NOT_PART_OF_A_ROUND:
            rounds.setdefault(number, []).append(entry)
    return rounds


def _cards(position: Position) -> Counter[Card]:
    return Counter(card for _, entry in position.entries for card in entry.cards)


def _insertion_for(entered: tuple[Card, ...], correction: Entry) -> Entry | None:
    """The insertion that the user probably meant by retyping a round with one more card.

    Retyping drops the round's old last cards, which really began the next round.
    """
    if correction.kind != "fix" or correction.place or not correction.number:
        return None
    typed = correction.cards
    for at, card in enumerate(typed[:-1]):
        if typed[:at] + typed[at + 1 :] == entered[: len(typed) - 1]:
            return Entry("insert", (card,), correction.number, at + 1)
    return None

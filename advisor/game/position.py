"""Where a shoe stands after some entries. A position never changes; an entry gives a new one."""

from dataclasses import dataclass, field, replace
from itertools import permutations
from typing import Self

from advisor.errors import UsageError
from advisor.game.cards import Card
from advisor.game.entries import Entry
from advisor.game.rounds import SeenRound
from advisor.game.rules import FEWEST_CARDS, ROUND_CARDS, WINNERS, Round, Winner, cards_burnt
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.text import counted

_USUAL_CARDS = 4.94
_NO_HANDS = Round()


# An entry, its round's number and the link before. Positions share links; copies would add up.
_Link = tuple[int, Entry, "_Link | None"]


@dataclass(frozen=True, eq=False)
class Position:
    table: Table
    shoe: Shoe
    shoe_index: int = 0
    number: int = 1  # the round in progress or about to start
    hands: Round = _NO_HANDS
    loose: tuple[Card, ...] = ()  # this round's cards, when entered in any order
    shown: tuple[Card, ...] = ()  # seen outside any known hand since the last recorded round
    face_down: int = 0  # gone for certain, yet unseen
    missed: int = 0
    rounds: tuple[SeenRound, ...] = ()
    starts: tuple[Shoe, ...] = ()  # the shoe before each round begun, the one in progress too
    earlier: tuple[SeenRound, ...] = ()  # the rounds of earlier shoes
    last_link: _Link | None = field(default=None, repr=False)

    @classmethod
    def fresh(cls, table: Table, shoe_index: int = 0, earlier: tuple[SeenRound, ...] = ()) -> Self:
        burnt = 0 if table.burn == "shown" else table.burn
        return cls(table, Shoe(table.decks), shoe_index, face_down=burnt, earlier=earlier)

    @property
    def entries(self) -> list[tuple[int, Entry]]:
        """This shoe's entries as corrected, each with its round's number."""
        found, link = [], self.last_link
        while link:
            number, entry, link = link
            found.append((number, entry))
        return found[::-1]

    @property
    def just_finished(self) -> SeenRound | None:
        """The round before this one, if its winner is known."""
        last = self.rounds[-1] if self.rounds else None
        return last if last and last.number == self.number - 1 else None

    @property
    def possible_winners(self) -> list[Winner]:
        """Who wins in the orders of the loose cards that make one whole round."""
        deals = {Round.of(order) for order in permutations(self.loose)}
        whole = (d for d in deals if d.next_card is None and len(d.dealt) == len(self.loose))
        winners = {each.outcome.winner for each in whole}
        return [winner for winner in WINNERS if winner in winners]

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

    def after(self, entry: Entry) -> Self:
        """Raises UsageError, with the reason, if the entry cannot be right."""
        if entry.kind == "new":
            return self.fresh(self.table, self.shoe_index + 1, self.earlier + self.rounds)
        if entry.kind == "fix":
            return self._fixed(entry)
        moved = self._moved(entry)
        if moved.most_left < 0:
            raise UsageError(
                f"The shoe has {counted(self.most_left, 'card')} left. Undo, or start a new shoe."
            )
        return replace(moved, last_link=(self.number, entry, self.last_link))

    def _moved(self, entry: Entry) -> Self:
        match entry.kind:
            case "card" | "seen":
                return self._with_card(entry.cards[0], loose=entry.kind == "seen")
            case "?":
                return replace(self, face_down=self.face_down + 1)
            case "burn":
                return self._burnt(entry.cards[0])
            case "missed":
                return self._skipped(1)
            case "join":
                if entry.number <= self.number:
                    raise UsageError(f"This is already round {self.number}. Join at a later one.")
                return self._skipped(entry.number - self.number)
            case _:
                return self._ended(entry.kind)

    def _with_card(self, card: Card, *, loose: bool) -> Self:
        if self.hands.player if loose else self.loose:
            raise UsageError("This round was begun in the other entry mode. Finish it, or undo.")
        if len(self.loose) == ROUND_CARDS:
            raise UsageError("A round has six cards at most. Say who won, or undo.")
        starts = self.starts if self.in_round else (*self.starts, self.shoe)
        dealt = replace(self, shoe=self.shoe.without([card]), starts=starts)
        if loose:
            return replace(dealt, loose=(*self.loose, card))
        hands = self.hands.deal(card)
        if hands.next_card:
            return replace(dealt, hands=hands)
        return dealt._recorded(SeenRound(self.shoe_index, self.number, hands, self.shown))

    def _recorded(self, seen: SeenRound) -> Self:
        return replace(
            self,
            number=self.number + 1,
            hands=Round(),
            loose=(),
            shown=self.loose,
            rounds=(*self.rounds, seen),
        )

    def _burnt(self, card: Card) -> Self:
        if any(entry.kind != "?" for _, entry in self.entries):
            raise UsageError(
                "The burn comes once, before the first round. Start a new shoe first, "
                "or use ? for a card discarded face down."
            )
        face_down = len(self.entries) + cards_burnt(card.value)
        return replace(self, shoe=self.shoe.without([card]), shown=(card,), face_down=face_down)

    def _skipped(self, rounds: int) -> Self:
        """Cards already entered in a round that is then missed stay seen."""
        begun = self.hands.dealt + self.loose
        return replace(
            self,
            number=self.number + rounds,
            hands=Round(),
            loose=(),
            shown=self.shown + begun,
            face_down=self.face_down + FEWEST_CARDS * rounds - min(len(begun), FEWEST_CARDS),
            missed=self.missed + rounds,
        )

    def _ended(self, word: str) -> Self:
        if not self.loose:
            raise UsageError(f"{word!r} ends a round entered in any order. Enter its cards first.")
        winners = self.possible_winners
        possible = [winner for winner in winners if word in (winner, "end")]
        if not possible:
            result = "a whole round" if word == "end" or not winners else f"a {word} result"
            raise UsageError(f"No order of these cards makes {result}. Check them, or undo.")
        if len(possible) > 1:
            return replace(self._skipped(1), missed=self.missed)
        return self._recorded(
            SeenRound(self.shoe_index, self.number, Round(), self.shown, possible[0])
        )

    def _fixed(self, fix: Entry) -> Self:
        """Replay the shoe with the correction. Later cards keep their order."""
        position = self.fresh(self.table, self.shoe_index, self.earlier)
        for entry in self._corrected(fix):
            try:
                position = position.after(entry)
            except UsageError as error:
                raise UsageError(
                    f"That correction fails in round {position.number}: {error}"
                ) from None
        return position

    def _corrected(self, fix: Entry) -> list[Entry]:
        numbered = self.entries
        entries = [entry for _, entry in numbered]
        if fix.number == 0:
            if len(fix.cards) != 1:
                raise UsageError("Round 0 is the burn. Give its one card, as in fix 0=K.")
            return [Entry("burn", fix.cards), *(e for e in entries if e.kind != "burn")]
        played = [
            at
            for at, (number, entry) in enumerate(numbered)
            if number == fix.number and entry.kind not in ("burn", "?", "join")
        ]
        cards = [at for at in played if entries[at].cards]
        if not played or fix.place > len(cards):
            what = f"card {fix.place} in round" if played else "round"
            raise UsageError(f"This shoe has no {what} {fix.number}. Check the numbers.")
        if fix.place:
            at = cards[fix.place - 1]
            entries[at] = entries[at]._replace(cards=fix.cards)
            return entries
        hands = Round.of(fix.cards)
        unfinished = fix.cards and hands.next_card and fix.number < self.number
        if unfinished or hands.dealt != fix.cards:
            raise UsageError("Those cards are not one whole round. Give them in dealing order.")
        later = [entry for at, entry in enumerate(entries) if at > played[0] and at not in played]
        fixed = [Entry("card", (card,)) for card in fix.cards] or [Entry("missed")]
        return entries[: played[0]] + fixed + later

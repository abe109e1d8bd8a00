"""Correct a mistake on screen: pick a round from the list, then edit it."""

import re

from advisor.errors import UsageError
from advisor.game.cards import SUITS, TEN, Card
from advisor.game.corrections import cards_entered
from advisor.game.entries import CORRECTIONS
from advisor.game.position import Position
from advisor.live import keys
from advisor.live.lists import listed_rounds
from advisor.live.prompts import Prompt, Reply, StakePrompt, TypedPrompt

_MOST_CARDS = 12


class RoundPicker(TypedPrompt):
    """Picks a round with the arrows. A correction can be typed instead, with or without `fix`."""

    def __init__(self, position: Position, *, winners_only: bool) -> None:
        self._position, self._winners_only = position, winners_only
        self._numbers = listed_rounds(position)
        if not self._numbers:
            raise UsageError("Nothing is entered in this shoe yet. Undo goes back to the last.")
        self.number = self._numbers[0]

    def press(self, key: str) -> Reply:
        if key in keys.SCROLLS:
            place = self._numbers.index(self.number) + keys.SCROLLS[key]
            self.number, self.typed = self._numbers[min(max(place, 0), len(self._numbers) - 1)], ""
            return self
        if not self.typed:
            match key:
                case "enter":
                    return self.editor(self.number)
                case "delete":
                    return [f"delete {self.number}"]
                case "+" | "insert" if self.number:
                    return self.editor(self.number, inserting=True)
                case "y" | "$" if self.number:
                    return StakePrompt(self._position, self.number)
        reply = super().press(key)
        typed_number = re.match(r"[0-9]{1,3}", self.typed)
        if typed_number and int(typed_number[0]) in self._numbers:
            self.number = int(typed_number[0])
        return reply

    def editor(self, number: int, *, inserting: bool = False) -> "RoundEditor":
        if number not in self._numbers:
            raise UsageError(f"This shoe has no round {number}. Check the numbers.")
        cards = cards_entered(self._position, number)
        stated = any(seen.number == number for seen in self._position.rounds) and not cards
        by_winner = bool(number) and (stated or (self._winners_only and not cards))
        return RoundEditor(number, () if inserting else cards, by_winner, inserting)

    def answer(self, typed: str) -> Reply:
        if re.fullmatch(r"[0-9]{1,3}", typed):
            return self.editor(int(typed))
        return [typed if typed.lower().startswith(CORRECTIONS) else f"fix {typed}"]

    def words(self) -> str:
        if self.typed:
            return f"Fix (12.3=K, insert 12.3=K, delete 12.3, or a round's number): {self.typed}▏"
        return "Fix which round? Pick it with ↑ ↓, or type its number. Esc cancels."


class RoundEditor(Prompt):
    """A round's cards as a line of text with a cursor, or else its winner alone.

    Extra cards spill into the next round, and missing cards are taken from it.
    """

    def __init__(
        self, number: int, cards: tuple[Card, ...], by_winner: bool, inserting: bool
    ) -> None:
        self.number, self.by_winner, self.inserting = number, by_winner, inserting
        self.cards, self.cursor = list(cards), len(cards)
        self._as_entered = list(cards)

    @property
    def item(self) -> str | None:
        """The correction that Enter would make."""
        if self.by_winner or self.cards == self._as_entered:
            return None
        if not self.cards:
            return f"delete {self.number}"
        word = "insert" if self.inserting else "edit"
        return f"{word} {self.number}={'-'.join(map(str, self.cards))}"

    def press(self, key: str) -> Reply:
        whole_round = f"{'insert' if self.inserting else 'fix'} {self.number}"
        if key == "enter":
            return [self.item] if self.item else []
        if key in ("/", "m") and self.number:
            return [f"{whole_round}=missed"]
        if key == "tab" and self.number:
            self.by_winner = not self.by_winner
        elif not self.by_winner:
            self._edit(key)
        elif key in keys.WINNER_KEYS:
            return [f"{whole_round}={keys.WINNER_KEYS[key]}"]
        elif key in ("delete", "backspace") and not self.inserting:
            return [f"delete {self.number}"]
        return self

    def _edit(self, key: str) -> None:
        cards, at = self.cards, self.cursor
        moves = {"left": at - 1, "right": at + 1, "home": 0, "end": len(cards)}
        if key in moves:
            self.cursor = min(max(moves[key], 0), len(cards))
        elif key in keys.CARD_KEYS and len(cards) < _MOST_CARDS:
            cards.insert(at, Card.parse(key))
            self.cursor += 1
        elif key in tuple(SUITS) and at:
            cards[at - 1] = Card(cards[at - 1].rank or TEN, SUITS.index(key))
        elif key in ("backspace", "-") and at:
            del cards[at - 1]
            self.cursor -= 1
        elif key == "delete":
            del cards[at : at + 1]

    def words(self) -> str:
        if self.by_winner:
            return "Who won it? b Banker, p Player, t Tie."
        return "Type a skipped card at the cursor, or take one out. Later cards keep their order."


PICKER_HINTS = (
    ("↑↓", "pick"),
    ("enter", "edit"),
    ("y", "its stakes"),
    ("+", "insert a round before"),
    ("del", "delete the round"),
    ("esc", "cancel"),
)
CARD_EDITOR_HINTS = (
    ("←→", "move"),
    ("0-9 ATJQK", "insert"),
    ("⌫", "take out"),
    ("enter", "save"),
    ("esc", "cancel"),
    ("shdc", "suit"),
    ("tab", "its winner alone"),
    ("/", "not seen"),
)
WINNER_EDITOR_HINTS = (
    ("b p t", "the winner"),
    ("⌫", "delete the round"),
    ("tab", "its cards"),
    ("/", "not seen"),
    ("esc", "cancel"),
)

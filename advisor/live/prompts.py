"""The live screen's questions: entries that take more than one key."""

from advisor.errors import UsageError
from advisor.game.entries import split_items
from advisor.game.money import format_amount
from advisor.game.position import Position
from advisor.live import keys
from advisor.live.typed_stakes import read_stakes
from advisor.odds.summary import stakes_text


class Prompt:
    """A question on the live screen. Esc closes it; a refused answer leaves it open."""

    def press(self, key: str) -> "Reply":
        raise NotImplementedError

    def paste(self, text: str) -> "Reply":
        return self

    def words(self) -> str:
        raise NotImplementedError


# The reply to a key: the prompt to show next, or the items to enter (none just closes it).
Reply = Prompt | list[str]


def _undoes(key: str) -> bool:
    return keys.action_of(keys.LIVE, key) == "undo"


class BurnPrompt(Prompt):
    def press(self, key: str) -> Reply:
        if key in keys.CARD_KEYS:
            return [f"burn {key}"]
        return [] if _undoes(key) else self

    def paste(self, text: str) -> Reply:
        return list(split_items(["burn ", text]))

    def words(self) -> str:
        return "Burn: which card was shown? Esc cancels."


class WinnerPrompt(Prompt):
    """Asks who won, when cards entered in any order allow more than one winner."""

    def press(self, key: str) -> Reply:
        if key == "enter" or key in keys.WINNER_KEYS:
            return [keys.WINNER_KEYS.get(key, "end")]
        return [] if _undoes(key) else self

    def paste(self, text: str) -> Reply:
        return list(split_items([text]))

    def words(self) -> str:
        return "Who won? 1 Player, 2 Banker, 3 Tie, Enter if not known. Esc cancels."


class TypedPrompt(Prompt):
    """Takes a line of text."""

    typed = ""
    _LONGEST = 400

    def press(self, key: str) -> Reply:
        if key in ("enter", "backspace") and not self.typed.strip():
            return []
        if key == "enter":
            return self.answer(self.typed.strip())
        if key == "backspace":
            self.typed = self.typed[:-1]
        elif len(key) == 1 or key == "space":
            self._add({"space": " ", "*": "="}.get(key, key))
        return self

    def paste(self, text: str) -> Reply:
        self._add(" ".join(text.split()))
        return self

    def _add(self, text: str) -> None:
        self.typed = (self.typed + text)[: self._LONGEST]

    def answer(self, typed: str) -> Reply:
        raise NotImplementedError


class JoinPrompt(TypedPrompt):
    def answer(self, typed: str) -> Reply:
        return [f"join {typed.replace(',', ' ')}"]

    def words(self) -> str:
        return f"Join at which round? Or give the board so far, as in bppt: {self.typed}▏"


class StakePrompt(TypedPrompt):
    """Asks for the stakes on the coming round or an earlier one, replacing any entered before."""

    def __init__(self, position: Position, number: int) -> None:
        self._position, self._number = position, number
        self._placed = position.stakes.get(number, {})

    def _read(self) -> dict[str, int]:
        usual = self._placed or self._position.last_stakes
        return read_stakes(self.typed, self._position.table, usual)

    def answer(self, typed: str) -> Reply:
        stakes = dict.fromkeys(self._placed, 0) | self._read()
        amounts = {b: format_amount(s) for b, s in stakes.items() if s != self._placed.get(b)}
        if self._number == self._position.coming_round:
            return [f"bet {bet} {amount}" for bet, amount in amounts.items()]
        return [f"fix {self._number}.{bet}={amount}" for bet, amount in amounts.items()]

    def words(self) -> str:
        asked = f"Your stakes on round {self._number}"
        if not self.typed.strip():
            return f"{asked}, as in b25, p10 t5, or 0 for none. Esc cancels: ▏"
        try:
            meant = stakes_text(self._position.table, self._read()) or "no bet"
        except UsageError:
            return f"{asked}: {self.typed}▏"
        return f"{asked}: {self.typed}▏ Enter takes {meant}."

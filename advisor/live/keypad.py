"""Turn single keys into entries, and choose the message shown in reply."""

from collections.abc import Callable

from advisor.errors import AdvisorError, UsageError
from advisor.game.cards import SUITS
from advisor.game.entries import Entry, split_items
from advisor.live import keys, receipts
from advisor.live.mending import RoundPicker
from advisor.live.prompts import BurnPrompt, JoinPrompt, Prompt, Reply, StakePrompt, WinnerPrompt
from advisor.live.scorekeeper import EntryMode, Scorekeeper
from advisor.text import counted, quoted

_ITEM_OF_ACTION = {"face down": "?"} | {
    word: word for word in ("undo", "redo", "missed", "new", "repeat", "double")
}
_MODE_OF_ACTION: dict[str, EntryMode] = {"order": "any order", "winners": "winners only"}
_MODE_MESSAGES = {
    "dealing order": "Cards in dealing order",
    "any order": "Cards in any order",
    "winners only": "Winners only",
}
_ENTRY_MESSAGES = {
    "?": "One card discarded face down.",
    "missed": "Round missed. Its cards stay among the unseen.",
    "new": "New shoe. Undo brings the last one back.",
    "join": "Joined. The cards before stay among the unseen, so prices are still exact.",
}


class Keypad:
    def __init__(self, keeper: Scorekeeper, note: str = "") -> None:
        self.keeper, self.message, self.refused = keeper, note, False
        self.prompt: Prompt | None = None

    def press(self, key: str) -> None:
        if not self.prompt:
            self._take(lambda: self._command(key))
        else:
            prompt = self.prompt
            self._take(lambda: [] if key == "escape" else prompt.press(key))

    def paste(self, text: str) -> None:
        if prompt := self.prompt:
            self._take(lambda: prompt.paste(text))
            return
        items = list(split_items([text]))
        self._take(lambda: items)
        if not self.refused:
            self.message = f"Pasted {counted(len(items), 'item')}. {self.message}".strip()

    def edit_round(self, number: int) -> None:
        self._take(lambda: self._picker().editor(number))

    def check_journal(self) -> bool:
        """Show any warning about the journal's file, and return whether there was one."""
        warning = self.keeper.journal_news()
        if warning:
            self.message, self.refused = warning, True
        return bool(warning)

    def _take(self, reply: Callable[[], Reply]) -> None:
        self.message, self.refused = "", False
        try:
            given = reply()
            if isinstance(given, Prompt):
                self.prompt = given
                return
            if given:
                self._enter(given)
            self.prompt = None
        except AdvisorError as error:
            self.message, self.refused = str(error), True
            if isinstance(self.prompt, BurnPrompt):  # any other card would be refused too
                self.prompt = None
        if warning := self.keeper.take_warning():
            self.message, self.refused = f"{self.message} {warning}".strip(), True

    def _enter(self, items: list[str]) -> None:
        undone = self.keeper.tracker.last_entry
        entered = self.keeper.enter(*items)
        said = self._acknowledged(entered[0].entry, undone) if len(entered) == 1 else ""
        self.message = " ".join(filter(None, [said, *receipts.receipts_for(entered)]))

    def _acknowledged(self, entry: Entry, undone: Entry | None) -> str:
        latest = self.keeper.tracker.last_entry
        match entry.kind:
            case "undo":
                return f"Took back {_entry_text(undone)}."
            case "redo":
                return f"Restored {_entry_text(latest)}."
            case "burn":
                return f"Entered {latest}."
        return _ENTRY_MESSAGES.get(entry.kind, "")

    def _command(self, key: str) -> Reply:
        keeper, position = self.keeper, self.keeper.position
        if keeper.mode == "winners only" and key in keys.WINNER_KEYS:
            return [f"result {keys.WINNER_KEYS[key]}"]
        if keeper.mode == "winners only" and key in (*keys.CARD_KEYS, *SUITS):
            raise UsageError("Winners only: press b, p or t. w goes back to cards.")
        if key in keys.CARD_KEYS:
            return [key]
        if key in tuple(SUITS):
            return [f"suit {key}"]
        match action := keys.action_of(keys.LIVE, key):
            case str() if action in _ITEM_OF_ACTION:
                return [_ITEM_OF_ACTION[action]]
            case str() if action in _MODE_OF_ACTION:
                self._switch(_MODE_OF_ACTION[action])
            case "burn":
                return BurnPrompt()
            case "join":
                return JoinPrompt()
            case "stake":
                return StakePrompt(position, position.coming_round)
            case "fix":
                return self._picker()
            case "end" if position.loose:
                return WinnerPrompt() if len(position.possible_winners) > 1 else ["end"]
            case None if len(key) == 1:
                raise UsageError(f"{quoted(key)} is no card and no command. Press ? for help.")
        return []

    def _picker(self) -> RoundPicker:
        winners_only = self.keeper.chosen_mode == "winners only"
        return RoundPicker(self.keeper.position, winners_only=winners_only)

    def _switch(self, mode: EntryMode) -> None:
        keeper = self.keeper
        keeper.choose_mode("dealing order" if keeper.chosen_mode == mode else mode)
        when = " from the next round" if keeper.position.in_round else ""
        self.message = f"{_MODE_MESSAGES[keeper.chosen_mode]}{when}."


def _entry_text(entry: Entry | None) -> str:
    """An entry's text for a message. The `?` entry is described, since that key means help here."""
    return "a card face down" if entry and entry.kind == "?" else str(entry)

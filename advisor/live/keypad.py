"""From single keys to entries, with the few questions that take more than one key."""

from advisor.errors import AdvisorError
from advisor.game.cards import SUITS
from advisor.game.entries import split_items
from advisor.live import keys
from advisor.live.session import Session
from advisor.text import counted, quoted

QUESTIONS = {
    "burn": "Burn: which card was shown? Esc cancels.",
    "winner": "Who won? 1 Player, 2 Banker, 3 Tie, Enter if not known. Esc cancels.",
    "join": "Join at which round? Enter takes it, Esc cancels:",
    "fix": "Fix ROUND.CARD=CARD (12.3=K) or ROUND=CARDS (12=9 K K 8), Esc cancels:",
}
_SAID = {
    "?": "One card discarded face down.",
    "missed": "Round missed. Its cards stay among the unseen.",
    "new": "New shoe. Undo brings the last one back.",
    "join": "Joined. The cards before stay among the unseen, so prices are still exact.",
    "fix": "Corrected. Later cards keep their order.",
}
_LONGEST_ANSWER = 40


class Keypad:
    def __init__(self, session: Session, note: str = "") -> None:
        self.session, self.message, self.refused = session, note, False
        self.question: str | None = None
        self.answer = ""

    def press(self, key: str) -> None:
        action = keys.action_of(keys.LIVE, key)
        if self.question in ("join", "fix"):
            self._type(key)
        elif self.question:
            self._choose(key, cancels=key == "escape" or action == "undo")
        elif key in keys.CARD_KEYS:
            self._enter(key)
        elif key in tuple(SUITS):
            self._enter(f"suit {key}")
        elif action in QUESTIONS:
            self.question, self.answer = action, ""
            self._say("")
        elif action == "order":
            self.session.prefers_any_order ^= True
            mode = "any order" if self.session.prefers_any_order else "dealing order"
            self._say(f"Cards in {mode}{' from the next round' * self.session.position.in_round}.")
        elif action == "end":
            self._end_round()
        elif action in ("undo", "redo", "?", "missed", "new"):
            self._enter(action)
        elif len(key) == 1:
            self._say(f"{quoted(key)} is no card and no command. The keys are below.", refused=True)

    def paste(self, text: str) -> None:
        if self.question in ("join", "fix"):
            self.answer = (self.answer + " ".join(text.split()))[:_LONGEST_ANSWER]
            return
        items = list(split_items(["burn " * (self.question == "burn"), text]))
        self.question = None
        try:
            self.session.enter_all(items)
            self._say(f"Pasted {counted(len(items), 'item')}.")
        except AdvisorError as error:
            self._say(str(error), refused=True)

    def _say(self, message: str, *, refused: bool = False) -> None:
        self.message, self.refused = message, refused

    def _enter(self, item: str) -> None:
        """A question stays open when its answer is refused."""
        tracker = self.session.tracker
        before = tracker.last_entry
        try:
            kind = self.session.enter(item).kind
        except AdvisorError as error:
            self._say(str(error), refused=True)
            return
        self.question = None
        said = {"undo": f"Took back {before}.", "redo": f"Restored {tracker.last_entry}."}
        self._say((_SAID | said | {"burn": f"Entered {tracker.last_entry}."}).get(kind, ""))

    def _end_round(self) -> None:
        if len(self.session.position.possible_winners) > 1:
            self.question, self.answer = "winner", ""
            self._say("")
        elif self.session.position.loose:
            self._enter("end")

    def _choose(self, key: str, *, cancels: bool) -> None:
        if cancels:
            self.question = None
            self._say("")
        elif self.question == "burn" and key in keys.CARD_KEYS:
            self._enter(f"burn {key}")
            self.question = None
        elif self.question == "winner" and (key == "enter" or key in keys.WINNER_KEYS):
            self._enter(keys.WINNER_KEYS.get(key, "end"))

    def _type(self, key: str) -> None:
        self._say("")
        if key == "escape" or (key in ("enter", "backspace") and not self.answer):
            self.question = None
        elif key == "enter":
            self._enter(f"{self.question} {self.answer.strip()}")
        elif key == "backspace":
            self.answer = self.answer[:-1]
        elif len(key) == 1 or key == "space":
            typed = {"space": " ", "*": "="}.get(key, key)
            self.answer = (self.answer + typed)[:_LONGEST_ANSWER]

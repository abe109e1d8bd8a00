"""Turn the live screen's keys into entries, through prompts where one key is not enough."""

import re
from collections.abc import Callable, Iterator

from advisor.errors import AdvisorError, UsageError, did_you_mean
from advisor.game.cards import SUITS, TEN, Card
from advisor.game.entries import CORRECTIONS, Entry, parse_stake, split_items
from advisor.game.position import Position, Stakes, cards_entered, rounds_entered
from advisor.game.rules import WINNERS
from advisor.game.table import Table
from advisor.live import keys
from advisor.live.scorekeeper import EntryMode, Scorekeeper, receipts_for, stakes_changed
from advisor.pricing.summary import stakes_text
from advisor.text import counted, quoted

# --- Parse stakes typed in short form: `b25`, `p10 t5`, `dragon 5`, or a side or an amount alone

_AMOUNT = r"[0-9.][0-9.,]*"


def read_stakes(text: str, table: Table, usual: Stakes) -> dict[str, int]:
    """Parse stakes, taking an omitted bet or amount from `usual`. An amount of 0 means no bet."""
    words = text.lower().split()
    main = max(usual, key=lambda bet: (table.bets[bet].is_main, usual[bet]), default=None)
    if len(words) == 1 and re.fullmatch(_AMOUNT, words[0]):
        if not (stake := parse_stake(words[0])):
            return {}
        if main is None:
            raise UsageError(f"Name the bet too, as in b{words[0]}.")
        return {main: stake}
    stakes = {}
    for name, amount in _pairs(words, table):
        bet = _bet_named(name, table)
        like = main if main and table.bets[bet].is_main and table.bets[main].is_main else bet
        if not amount and like not in usual:
            raise UsageError(f"How much on {table.bets[bet].name}? Write it as in {name} 25.")
        stakes[bet] = parse_stake(amount) if amount else usual[like]
    return {bet: stake for bet, stake in stakes.items() if stake}


def _pairs(words: list[str], table: Table) -> Iterator[tuple[str, str]]:
    while words:
        word, *words = words
        if re.fullmatch(_AMOUNT, word):
            raise UsageError(f"Which bet is {word} on? Put the bet first, as in b{word}.")
        joined = re.fullmatch(rf"(.*?)({_AMOUNT})", word.rstrip(","))
        if words and re.fullmatch(_AMOUNT, words[0]):
            yield word, words.pop(0).rstrip(",")
        elif joined and word not in table.bets:
            yield joined[1], joined[2]
        else:
            yield word, ""


def _bet_named(name: str, table: Table) -> str:
    """Find a bet by its id, a prefix or its initials (pp, d7). b, p and t are the main three."""
    for fitting in (
        [bet for bet in table.bets if bet == name or (bet in WINNERS and bet.startswith(name))],
        [bet for bet in table.bets if initials(bet) == name],
        [bet for bet in table.bets if bet.startswith(name)],
    ):
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise UsageError(f"{quoted(name)} could be {' or '.join(fitting[:4])}. Type more.")
    raise UsageError(f"There is no bet {quoted(name)}. {did_you_mean(name, table.bets)}")


def initials(bet: str) -> str:
    return "".join(part[0] for part in re.findall(r"[a-z]+|[0-9]", bet))


# --- Prompts: entries that take more than one key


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
        kind = "bet" if self._number == self._position.coming_round else "fix"
        entries = stakes_changed(self._placed, self._read())
        return [str(entry._replace(kind=kind, number=self._number)) for entry in entries]

    def words(self) -> str:
        asked = f"Your stakes on round {self._number}"
        if not self.typed.strip():
            return f"{asked}, as in b25, p10 t5, or 0 for none. Esc cancels: ▏"
        try:
            meant = stakes_text(self._position.table, self._read()) or "no bet"
        except UsageError:
            return f"{asked}: {self.typed}▏"
        return f"{asked}: {self.typed}▏ Enter takes {meant}."


# --- Correct a mistake on screen: pick a round from the list, then edit it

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


def listed_rounds(position: Position) -> list[int]:
    """The rounds of which anything was entered, latest first. Round 0 is the burn."""
    numbers = {0 for _, entry in position.entries if entry.kind == "burn"}
    return sorted(numbers | rounds_entered(position).keys(), reverse=True)


# --- Turn single keys into entries, and choose the message shown in reply

_ITEM_OF_ACTION = {"face down": "?"} | {
    word: word for word in ("undo", "redo", "missed", "new", "repeat", "double", "take", "restart")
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
        if prompt := self.prompt:
            self._take(lambda: [] if key == "escape" else prompt.press(key))
        else:
            self._take(lambda: self._command(key))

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
        self.message = " ".join(filter(None, [said, *receipts_for(entered)]))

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

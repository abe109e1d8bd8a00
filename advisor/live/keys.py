"""The key bindings of both screens, and the help screen that lists them."""

from collections.abc import Sequence
from textwrap import wrap
from typing import NamedTuple

from rich.text import Text

from advisor.game.cards import RANK_SYMBOLS
from advisor.game.rules import Winner
from advisor.live.app import Box, Frame

# --- Which key does what. The first key of a command is the one shown on screen.

CARD_KEYS = (*RANK_SYMBOLS.lower(), "1")
WINNER_KEYS: dict[str, Winner] = {
    "p": "player",
    "b": "banker",
    "t": "tie",
    "1": "player",
    "2": "banker",
    "3": "tie",
}

_SHORT_NAMES = {"backspace": "⌫", "up": "↑", "down": "↓", "left": "←", "right": "→"}


class KeyCommand(NamedTuple):
    action: str
    keys: tuple[str, ...]
    label: str = ""  # shown in the legend, unless empty
    help: str = ""  # shown on the help screen, unless empty


_TAKE = "Stake what is advised: the strategy's stakes, or else Kelly's"
_RESTART = KeyCommand(
    "restart", ("!",), help="Give the strategy a fresh bankroll and its first step"
)

LIVE = (
    KeyCommand("help", ("?", "f1"), "help"),
    KeyCommand("undo", ("-", "backspace", "u", "ctrl+z"), "undo", "Undo, to any depth"),
    KeyCommand("redo", ("+", "r", "ctrl+y"), "redo", "Redo"),
    KeyCommand(
        "fix", ("f",), "fix", "Fix a slip: pick a round and edit its cards, winner or stakes"
    ),
    KeyCommand("stake", ("y", "$"), "stake", "Your stake on the coming round, as in b25 t5"),
    KeyCommand("take", ("v",), "advice", _TAKE),
    KeyCommand("repeat", ("space", "="), "repeat", "Repeat your last stakes"),
    KeyCommand("double", ("x",), "double", "Double your stakes, or else your last ones"),
    KeyCommand("burn", ("*", "b"), "burn", "The burn card shown at the start of a shoe"),
    KeyCommand("face down", (".", ","), "face down", "One card discarded face down"),
    KeyCommand("missed", ("/", "m"), "missed", "A round not seen, or the rest of this one"),
    KeyCommand("new", ("n",), "new shoe", "New shoe"),
    KeyCommand("quit", ("ctrl+c", "ctrl+q"), "quit", "Quit. Every entry is saved already"),
    KeyCommand(
        "winners", ("w",), "winners only", "Winners only, on or off: b, p or t for each round"
    ),
    KeyCommand("join", ("g",), "join", "Join midway, by the round's number or the board so far"),
    KeyCommand("order", ("o",), "any order", "Any order, on or off: a round's cards, then Enter"),
    KeyCommand("list", ("l", "tab"), "rounds", "List this shoe's rounds in place of the bets"),
    _RESTART,
    KeyCommand("end", ("enter",)),
)

SCROLLS = {"up": -1, "down": 1, "pageup": -6, "pagedown": 6}

# The legends while a round is being corrected.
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

PLAY = (
    KeyCommand("chip", ("space", "+"), "chip", "Add a chip to the bet in focus"),
    KeyCommand("take back", ("-", "backspace"), "back", "Take back the last chip"),
    KeyCommand("deal", ("enter", "d"), help="Deal. After a round, rebet and deal"),
    KeyCommand("rebet and deal", ("r",), help="Rebet and deal"),
    KeyCommand("rebet", ("e", "="), help="Rebet, without dealing"),
    KeyCommand("double", ("x",), help="Double the stakes on the table, or else the last ones"),
    KeyCommand("take", ("s", "v"), help=_TAKE),
    _RESTART,
    KeyCommand("clear", ("c",), help="Clear all bets"),
    KeyCommand("new game", ("n",), help="After a round, clear the table"),
    KeyCommand("advisor", ("a",), "advisor", "Hide or show the advisor"),
    KeyCommand("help", ("?", "f1"), "help"),
    KeyCommand("quit", ("q", "ctrl+c", "ctrl+q"), "quit", "Leave"),
    KeyCommand("bet:banker", ("b",)),
    KeyCommand("bet:player", ("p",)),
    KeyCommand("bet:tie", ("t",)),
    KeyCommand("next", ("right", "tab")),
    KeyCommand("previous", ("left", "shift+tab")),
    KeyCommand("up", ("up",)),
    KeyCommand("down", ("down",)),
    *(KeyCommand(f"value:{place}", (str(place + 1),)) for place in range(9)),
)


def action_of(commands: Sequence[KeyCommand], key: str) -> str | None:
    return next((command.action for command in commands if key in command.keys), None)


def shown_as(key: str) -> str:
    return _SHORT_NAMES.get(key, key.replace("ctrl+", "^"))


def hints(commands: Sequence[KeyCommand]) -> list[tuple[str, str]]:
    return [(shown_as(command.keys[0]), command.label) for command in commands if command.label]


def legend(hints: Sequence[tuple[str, str]], width: int) -> list[Text]:
    """Each key with its label, in as many rows as they need."""
    lines = [Text()]
    for key, label in hints:
        hint = Text.assemble(" ", (key, "bold cyan"), f" {label} ")
        if len(lines[-1]) + len(hint) > width + 1:
            lines.append(Text())
        lines[-1].append_text(hint)
    for line in lines:
        line.rstrip()
    return lines


# --- The help screen: every key, and the terms that need explaining

Topics = Sequence[tuple[str, str]]

_TERMS = (
    ("Edge", "What a bet gains on average for each 100 staked, from the cards unseen."),
    ("Expected", "What your stakes were worth on average. The rest of a result is luck."),
    ("Stake", "The Kelly stake for your bankroll: none unless an edge is positive."),
    (
        "6-and-7 rule",
        "A rule of thumb: bet Tie when the unseen 6s and 7s are twice as common as the other "
        "ranks. It is shown when it fires or misses a positive tie. Believe the exact edge.",
    ),
    (
        "Roads",
        "History, which predicts nothing. A green digit or a small letter marks ties. ● is red and "
        "○ blue; 'if B' and 'if P' give the three derived roads' next marks if that side wins.",
    ),
)


def _keys_of(commands: Sequence[KeyCommand]) -> Topics:
    return [
        (" ".join(map(shown_as, command.keys)), command.help)
        for command in commands
        if command.help
    ]


LIVE_HELP = (
    ("0-9 ATJQK", "The next card, in dealing order. 1 is an ace, 0 any ten"),
    ("s h d c", "The suit of the card just entered"),
    *_keys_of(LIVE),
    ("↑ ↓", "Scroll a long list"),
    ("", ""),
    *_TERMS,
)
PLAY_HELP = (
    ("1-9", "Choose a chip's value"),
    ("b p t", "Add a chip to Banker, Player or Tie. The mouse works too"),
    ("← → ↑ ↓", "Focus a bet, and see its limits"),
    *_keys_of(PLAY),
    ("", ""),
    *_TERMS,
)
_INDENT = 15


class HelpScreen:
    def __init__(self, topics: Topics) -> None:
        self._topics, self._scroll, self.is_open = topics, 0, False

    def open(self) -> None:
        self.is_open, self._scroll = True, 0

    def press(self, key: str) -> None:
        if key in SCROLLS:
            self._scroll = max(self._scroll + SCROLLS[key], 0)
        else:
            self.is_open = False

    def draw(self, frame: Frame) -> None:
        lines = []
        for name, words in self._topics:
            for row, line in enumerate(wrap(words, max(frame.width - _INDENT, 10)) or [""]):
                label = "" if row else f" {name}"
                lines.append(Text.assemble((label.ljust(_INDENT), "bold cyan"), line))
        room = frame.height - 2
        self._scroll = min(self._scroll, max(len(lines) - room, 0))
        frame.row(0, Text(" Help", "bold"))
        frame.put(Box(0, 1, frame.width, room), lines[self._scroll :])
        more = "↑ ↓ scroll for more; any other" if len(lines) > room else "Any"
        frame.message(frame.height - 1, f"{more} key goes back.", "bold reverse")

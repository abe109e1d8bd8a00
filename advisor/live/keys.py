"""Which key does what. The first key of a command is the one shown on screen."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from advisor.game.cards import RANK_SYMBOLS
from advisor.game.rules import Winner

CARD_KEYS = (*RANK_SYMBOLS.lower(), "1")
WINNER_KEYS: dict[str, Winner] = {
    "p": "player",
    "b": "banker",
    "t": "tie",
    "1": "player",
    "2": "banker",
    "3": "tie",
}

# Some terminals name the keypad's keys instead of sending their characters.
_KEYPAD = {"subtract": "-", "add": "+", "multiply": "*", "divide": "/", "decimal": "."}
_MODIFIER = re.compile(
    r"(left|right)_(shift|control|alt|super|hyper|meta)|iso_level._shift|(caps|num|scroll)_lock"
)
_SHORT_NAMES = {"backspace": "⌫", "up": "↑", "down": "↓", "left": "←", "right": "→"}


class KeyCommand(NamedTuple):
    action: str
    keys: tuple[str, ...]
    label: str = ""  # shown in the legend, unless empty
    help: str = ""  # shown on the help screen, unless empty


LIVE = (
    KeyCommand("help", ("?", "f1"), "help"),
    KeyCommand("undo", ("-", "backspace", "u", "ctrl+z"), "undo", "Undo, to any depth"),
    KeyCommand("redo", ("+", "r", "ctrl+y"), "redo", "Redo"),
    KeyCommand(
        "fix", ("f",), "fix", "Fix a slip: pick a round and edit its cards, winner or stakes"
    ),
    KeyCommand("stake", ("y", "$"), "your stake", "Your stake on the coming round, as in b25 t5"),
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
    KeyCommand("end", ("enter",)),
)

SCROLLS = {"up": -1, "down": 1, "pageup": -6, "pagedown": 6}

PLAY = (
    KeyCommand("chip", ("space", "+"), "chip", "Add a chip to the bet in focus"),
    KeyCommand("take back", ("-", "backspace"), "back", "Take back the last chip"),
    KeyCommand("deal", ("enter", "d"), help="Deal. After a round, rebet and deal"),
    KeyCommand("rebet and deal", ("r",), help="Rebet and deal"),
    KeyCommand("rebet", ("e", "="), help="Rebet, without dealing"),
    KeyCommand("double", ("x",), help="Double the stakes on the table, or else the last ones"),
    KeyCommand("follow", ("s",), help="Stake what the strategy says"),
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


def is_modifier(key: str) -> bool:
    """Terminals that use the kitty protocol report a lone Shift, Alt or Caps Lock as a key."""
    return bool(_MODIFIER.fullmatch(key.rpartition("+")[2]))


def key_name(key: str, character: str | None) -> str:
    """A printable key as its character in lower case, whatever Caps Lock says; others by name."""
    if character and character.isprintable() and character != " ":
        return character.lower()
    return _KEYPAD.get(key, key)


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

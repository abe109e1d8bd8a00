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


class Command(NamedTuple):
    action: str
    keys: tuple[str, ...]
    label: str = ""  # in the legend; none keeps it out
    help: str = ""  # on the help screen; likewise


LIVE = (
    Command("help", ("?", "f1"), "help"),
    Command("undo", ("-", "backspace", "u", "ctrl+z"), "undo", "Undo, to any depth"),
    Command("redo", ("+", "r", "ctrl+y"), "redo", "Redo"),
    Command("fix", ("f",), "fix", "Fix a slip: pick a round and edit its cards, winner or stakes"),
    Command("stake", ("y", "$"), "your stake", "Your stake on the coming round, as in b25 t5"),
    Command("repeat", ("space", "="), "repeat", "Repeat your last stakes"),
    Command("double", ("x",), "double", "Double your stakes, or else your last ones"),
    Command("burn", ("*", "b"), "burn", "The burn card shown at the start of a shoe"),
    Command("face down", (".", ","), "face down", "One card discarded face down"),
    Command("missed", ("/", "m"), "missed", "A round not seen, or the rest of this one"),
    Command("new", ("n",), "new shoe", "New shoe"),
    Command("quit", ("ctrl+c", "ctrl+q"), "quit", "Quit. Every entry is saved already"),
    Command("winners", ("w",), "winners only", "Winners only, on or off: b, p or t for each round"),
    Command("join", ("g",), "join", "Join midway, by the round's number or the board so far"),
    Command("order", ("o",), "any order", "Any order, on or off: a round's cards, then Enter"),
    Command("list", ("l", "tab"), "rounds", "List this shoe's rounds in place of the bets"),
    Command("end", ("enter",)),
)

SCROLLS = {"up": -1, "down": 1, "pageup": -6, "pagedown": 6}

PLAY = (
    Command("chip", ("space", "+"), "chip", "Add a chip to the bet in focus"),
    Command("take back", ("-", "backspace"), "back", "Take back the last chip"),
    Command("deal", ("enter", "d"), help="Deal. After a round, rebet and deal"),
    Command("rebet and deal", ("r",), help="Rebet and deal"),
    Command("rebet", ("e", "="), help="Rebet, without dealing"),
    Command("double", ("x",), help="Double the stakes on the table, or else the last ones"),
    Command("follow", ("s",), help="Stake what the strategy says"),
    Command("clear", ("c",), help="Clear all bets"),
    Command("new game", ("n",), help="After a round, clear the table"),
    Command("advisor", ("a",), "advisor", "Hide or show the advisor"),
    Command("help", ("?", "f1"), "help"),
    Command("quit", ("q", "ctrl+c", "ctrl+q"), "quit", "Leave"),
    Command("bet:banker", ("b",)),
    Command("bet:player", ("p",)),
    Command("bet:tie", ("t",)),
    Command("next", ("right", "tab")),
    Command("previous", ("left", "shift+tab")),
    Command("up", ("up",)),
    Command("down", ("down",)),
    *(Command(f"value:{place}", (str(place + 1),)) for place in range(9)),
)


def is_modifier(key: str) -> bool:
    """Terminals that use the kitty protocol report a lone Shift, Alt or Caps Lock as a key."""
    return bool(_MODIFIER.fullmatch(key.rpartition("+")[2]))


def key_name(key: str, character: str | None) -> str:
    """A printable key as its character in lower case, whatever Caps Lock says; others by name."""
    if character and character.isprintable() and character != " ":
        return character.lower()
    return _KEYPAD.get(key, key)


def action_of(commands: Sequence[Command], key: str) -> str | None:
    return next((command.action for command in commands if key in command.keys), None)


def shown_as(key: str) -> str:
    return _SHORT_NAMES.get(key, key.replace("ctrl+", "^"))


def hints(commands: Sequence[Command]) -> list[tuple[str, str]]:
    return [(shown_as(each.keys[0]), each.label) for each in commands if each.label]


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

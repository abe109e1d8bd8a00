"""Which key does what. The first key of a command is the one shown on screen."""

from collections.abc import Sequence
from typing import NamedTuple

from rich.text import Text

from advisor.game.cards import RANK_SYMBOLS

CARD_KEYS = (*RANK_SYMBOLS.lower(), "1")
WINNER_KEYS = {"1": "player", "2": "banker", "3": "tie", "p": "player", "b": "banker", "t": "tie"}

# Some terminals name the keypad's keys instead of sending their characters.
_KEYPAD = {"subtract": "-", "add": "+", "multiply": "*", "divide": "/", "decimal": "."}


class Command(NamedTuple):
    action: str
    keys: tuple[str, ...]
    label: str = ""  # none keeps it off the screen


LIVE = (
    Command("undo", ("-", "backspace", "u", "ctrl+z"), "undo"),
    Command("redo", ("+", "r", "ctrl+y"), "redo"),
    Command("burn", ("*", "b"), "burn"),
    Command("?", (".", ","), "face down"),
    Command("missed", ("/", "m"), "missed"),
    Command("new", ("n",), "new shoe"),
    Command("fix", ("f",), "fix"),
    Command("join", ("g",), "join"),
    Command("order", ("o",), "any order"),
    Command("list", ("l", "tab"), "rounds"),
    Command("quit", ("ctrl+c", "ctrl+q"), "quit"),
    Command("end", ("enter",)),
    Command("up", ("up",)),
    Command("down", ("down",)),
    Command("page up", ("pageup",)),
    Command("page down", ("pagedown",)),
)

PLAY = (
    Command("chip", ("space", "+"), "add chip"),
    Command("take back", ("-", "backspace"), "take back"),
    Command("advisor", ("a",), "advisor"),
    Command("quit", ("q", "ctrl+c", "ctrl+q"), "quit"),
    Command("deal", ("enter", "d")),
    Command("clear", ("c",)),
    Command("new game", ("n",)),
    Command("rebet", ("r",)),
    Command("bet:banker", ("b",)),
    Command("bet:player", ("p",)),
    Command("bet:tie", ("t",)),
    Command("next", ("right", "tab")),
    Command("previous", ("left", "shift+tab")),
    Command("up", ("up",)),
    Command("down", ("down",)),
    *(Command(f"value:{place}", (str(place + 1),)) for place in range(9)),
)


def key_name(key: str, character: str | None) -> str:
    """A printable key as its character in lower case, whatever Caps Lock says; others by name."""
    if character and character.isprintable() and character != " ":
        return character.lower()
    return _KEYPAD.get(key, key)


def action_of(commands: Sequence[Command], key: str) -> str | None:
    return next((command.action for command in commands if key in command.keys), None)


def legend(commands: Sequence[Command], first: Sequence[tuple[str, str]], width: int) -> list[Text]:
    lines = [Text()]
    shown = [(c.keys[0].replace("ctrl+", "^"), c.label) for c in commands if c.label]
    for key, label in (*first, *shown):
        hint = Text.assemble(" ", (key, "bold cyan"), f" {label} ")
        if len(lines[-1]) + len(hint) > width + 1:
            lines.append(Text())
        lines[-1].append_text(hint)
    for line in lines:
        line.rstrip()
    return lines

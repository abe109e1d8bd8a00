"""The help screen: every key, and the terms that need explaining."""

from collections.abc import Sequence
from textwrap import wrap

from rich.text import Text

from advisor.live import keys
from advisor.live.frame import Box, Frame

Topics = Sequence[tuple[str, str]]

_TERMS = (
    ("Edge", "What a bet gains on average for each 100 staked, from the cards unseen."),
    ("Expected", "What your stakes were worth on average. The rest of a result is luck."),
    ("Stake", "The Kelly stake for the bankroll: none unless an edge is positive."),
    (
        "6-and-7 rule",
        "A rule of thumb: bet Tie when the unseen 6s and 7s are twice as common as the other "
        "ranks. It is shown beside the exact edge, which is the one to believe.",
    ),
    (
        "Roads",
        "History, which predicts nothing. A green digit or a small letter marks ties. ● is red and "
        "○ blue; 'if B' and 'if P' give the three derived roads' next marks if that side wins.",
    ),
)


def _keys_of(commands: Sequence[keys.KeyCommand]) -> Topics:
    return [
        (" ".join(map(keys.shown_as, command.keys)), command.help)
        for command in commands
        if command.help
    ]


LIVE_HELP = (
    ("0-9 ATJQK", "The next card, in dealing order. 1 is an ace, 0 any ten"),
    ("s h d c", "The suit of the card just entered"),
    *_keys_of(keys.LIVE),
    ("↑ ↓", "Scroll a long list"),
    ("", ""),
    *_TERMS,
)
PLAY_HELP = (
    ("1-9", "Choose a chip's value"),
    ("b p t", "Add a chip to Banker, Player or Tie. The mouse works too"),
    ("← → ↑ ↓", "Focus a bet, and see its limits"),
    *_keys_of(keys.PLAY),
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
        if key in keys.SCROLLS:
            self._scroll = max(self._scroll + keys.SCROLLS[key], 0)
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

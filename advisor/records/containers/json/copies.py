"""Lists that repeat others, as when a program saves the current shoe beside all its shoes."""

import re
from collections import Counter
from collections.abc import Sequence

from advisor.records.words.lines import tokens_of

# The chance that two rounds have the same winner.
_ALIKE_BY_CHANCE = 0.42
_SHORTEST_COPY = 3
_MOST_TO_COMPARE = 20


def tokens_or_letters(text: str) -> Sequence[str]:
    tokens = tokens_of(text)
    return list(tokens[0]) if len(tokens) == 1 else tokens


def copies_among(lists: Sequence[tuple[str, Sequence[str]]]) -> set[int]:
    """The places of lists that are the whole, the start or the end of one under another key.

    `lists` are keys and rounds. Keys that differ only in a number are one key.
    """
    keys = [re.sub(r"\d+", "", key) for key, _ in lists]
    uses = Counter(keys)
    # Of two that are equal, the one among others of its kind, or else the later, is kept.
    suspects = sorted(range(len(lists)), key=lambda at: uses[keys[at]])[:_MOST_TO_COMPARE]
    copies: set[int] = set()
    for at in suspects:
        own = lists[at][1]
        others = [
            rounds
            for other, (_, rounds) in enumerate(lists)
            if keys[other] != keys[at] and other not in copies
        ]
        is_long = 2 * len(others) * _ALIKE_BY_CHANCE ** len(own) < 0.05
        if len(own) >= _SHORTEST_COPY and any(
            own == each or (is_long and own in (each[: len(own)], each[-len(own) :]))
            for each in others
        ):
            copies.add(at)
    return copies

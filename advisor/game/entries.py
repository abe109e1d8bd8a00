"""What can be entered at a live table, and its text: as typed, and as a journal keeps it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from advisor.errors import InvalidCardError, UsageError, did_you_mean
from advisor.game.cards import Card
from advisor.game.rules import WINNERS
from advisor.text import quoted

ALONE = ("?", "missed", "new", "undo", "redo", "show", "end", *WINNERS)
WITH_ARGUMENT = {"burn": "burn K", "seen": "seen K", "join": "join 23", "fix": "fix 12.3=K"}


class Entry(NamedTuple):
    """`kind` is "card", or a word from ALONE or WITH_ARGUMENT."""

    kind: str
    cards: tuple[Card, ...] = ()
    number: int = 0  # the round to join at or to fix
    place: int = 0  # which card of that round to fix; 0 for all of it

    def __str__(self) -> str:
        cards = "-".join(map(str, self.cards))
        if self.kind == "fix":
            return f"fix {self.number}{f'.{self.place}' * bool(self.place)}={cards or 'missed'}"
        argument = str(self.number) if self.kind == "join" else cards
        return cards if self.kind == "card" else f"{self.kind} {argument}".strip()


def split_items(lines: Iterable[str]) -> Iterator[str]:
    """Items as they arrive. A word that takes an argument is joined to it."""
    waiting = ""
    for line in lines:
        for token in re.findall(r"[^\s,\ufeff]+", line.partition("#")[0]):
            if waiting and token.lower() in (*ALONE, *WITH_ARGUMENT):
                yield waiting
                waiting = ""
            if not waiting and token.lower() in WITH_ARGUMENT:
                waiting = token
            else:
                yield f"{waiting} {token}".strip()
                waiting = ""
    if waiting:
        yield waiting


def parse_entry(item: str, *, any_order: bool = False) -> Entry:
    word, _, argument = item.strip().partition(" ")
    kind = word.lower()
    if kind in ALONE and not argument:
        return Entry(kind)
    if kind not in WITH_ARGUMENT:
        try:
            return Entry("seen" if any_order else "card", (Card.parse(item),))
        except InvalidCardError as error:
            hint = did_you_mean(kind, [*ALONE, *WITH_ARGUMENT])
            raise InvalidCardError(f"{error} {hint}" if hint.startswith("Did") else error) from None
    if kind in ("burn", "seen") and argument:
        return Entry(kind, (Card.parse(argument),))
    if kind == "join" and re.fullmatch(r"[0-9]{1,3}", argument):
        return Entry(kind, number=int(argument))
    fix = re.fullmatch(r"([0-9]{1,3})(?:\.([1-6]))?\s*=\s*(\S.*)", argument)
    if kind == "fix" and fix:
        tokens = [] if fix[3].lower() == "missed" else re.findall(r"[^-\s,]+", fix[3])
        if not fix[2] or len(tokens) == 1:
            return Entry(kind, tuple(map(Card.parse, tokens)), int(fix[1]), int(fix[2] or 0))
    whole_round = ", or fix 12=9-K-K-8 for a whole round" * (kind == "fix")
    raise UsageError(
        f"Cannot read {quoted(item)}. Write it as in {WITH_ARGUMENT[kind]}{whole_round}."
    )

"""What can be entered at a live table, and its text: as typed, and as a journal keeps it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from advisor.errors import InvalidCardError, UsageError, did_you_mean
from advisor.game.cards import SUITS, Card
from advisor.game.rules import WINNERS
from advisor.text import quoted

ALONE = ("?", "missed", "new", "undo", "redo", "show", "end", *WINNERS)
WITH_ARGUMENT = {
    "burn": "burn K",
    "seen": "seen K",
    "suit": "suit h",
    "join": "join 23",
    "fix": "fix 12.3=K, or fix 12=9-K-K-8 for a whole round",
}
_WORDS = (*ALONE, *WITH_ARGUMENT)
_SEPARATORS = re.compile(r"[\s,，\ufeff]+")
_LONGEST_TOKEN = 200


class Entry(NamedTuple):
    """`kind` is "card", or a word from ALONE or WITH_ARGUMENT."""

    kind: str
    cards: tuple[Card, ...] = ()
    number: int = 0  # the round to join at or to fix, or the suit
    place: int = 0  # which card of that round to fix; 0 for all of it

    def __str__(self) -> str:
        cards = "-".join(map(str, self.cards))
        if self.kind == "fix":
            return f"fix {self.number}{f'.{self.place}' * bool(self.place)}={cards or 'missed'}"
        if self.kind == "suit":
            return f"suit {SUITS[self.number]}"
        argument = str(self.number) if self.kind == "join" else cards
        return cards if self.kind == "card" else f"{self.kind} {argument}".strip()


def split_items(text: Iterable[str]) -> Iterator[str]:
    """Items from text that arrives in pieces. A word that takes an argument is joined to it."""
    waiting = ""
    for token in _tokens(text):
        if waiting and token.lower() in _WORDS:
            yield waiting
            waiting = ""
        if not waiting and token.lower() in WITH_ARGUMENT:
            waiting = token
        else:
            yield f"{waiting} {token}".strip()
            waiting = ""
    if waiting:
        yield waiting


def _tokens(text: Iterable[str]) -> Iterator[str]:
    unfinished = ""
    for piece in text:
        *whole, unfinished = _SEPARATORS.split(unfinished[:_LONGEST_TOKEN] + piece)
        yield from filter(None, whole)
    if unfinished:
        yield unfinished


def parse_entry(item: str, *, any_order: bool = False) -> Entry:
    word, _, argument = item.strip().partition(" ")
    kind = word.lower()
    if kind in ALONE and not argument:
        return Entry(kind)
    if kind in ("help", "quit", "exit"):
        raise UsageError(f"Enter cards, or one of: {', '.join(_WORDS)}. Ctrl-C leaves.")
    if kind not in WITH_ARGUMENT:
        try:
            return Entry("seen" if any_order else "card", (Card.parse(item),))
        except InvalidCardError as error:
            hint = did_you_mean(kind[:_LONGEST_TOKEN], _WORDS)
            raise InvalidCardError(f"{error} {hint}" if hint.startswith("Did") else error) from None
    if kind in ("burn", "seen") and argument:
        return Entry(kind, (Card.parse(argument),))
    if kind == "suit" and argument.lower() in tuple(SUITS):
        return Entry(kind, number=SUITS.index(argument.lower()))
    if kind == "join" and re.fullmatch(r"[0-9]{1,3}", argument):
        return Entry(kind, number=int(argument))
    fix = re.fullmatch(r"([0-9]{1,3})(?:\.([1-9]))?\s*=\s*(\S.*)", argument)
    if kind == "fix" and fix:
        number, place = int(fix[1]), int(fix[2] or 0)
        if fix[3].lower() == "missed" and not place:
            return Entry(kind, number=number)
        cards = tuple(map(Card.parse, re.findall(r"[^-\s,]+", fix[3])))
        if cards and (len(cards) == 1 or not place):
            return Entry(kind, cards, number, place)
    raise UsageError(f"Cannot read {quoted(item)}. Write it as in {WITH_ARGUMENT[kind]}.")

"""What can be entered at a live table, and its text: as typed, and as a journal keeps it."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from advisor.errors import InvalidCardError, UsageError, closest
from advisor.game.cards import SUITS, Card
from advisor.game.money import format_amount, parse_money
from advisor.game.rules import WINNERS, Winner
from advisor.text import quoted

WITHOUT_ARGUMENT = (
    "?",
    "missed",
    "new",
    "undo",
    "redo",
    "show",
    "end",
    "repeat",
    "double",
    "take",
    "restart",
    *WINNERS,
)
# The commands that take an argument, each with the example shown in an error.
WITH_ARGUMENT = {
    "burn": "burn K",
    "seen": "seen K",
    "suit": "suit h",
    "result": "result banker",
    "join": "join 23, or join BPPTB with the board so far",
    "bet": "bet banker 25",
    "fix": "fix 12.3=K, fix 12=9-K-K-8 for a whole round, or fix 12.banker=25 for a stake",
    "insert": "insert 12.3=K, or insert 12=banker for a whole round",
    "delete": "delete 12.3, or delete 12 for a whole round",
    "edit": "edit 12=9-K-K-8-2",
}
CORRECTIONS = ("fix", "insert", "delete", "edit")
_WORDS = (*WITHOUT_ARGUMENT, *WITH_ARGUMENT)
_WINNER_OF_LETTER = {winner[0]: winner for winner in WINNERS}

# Commas separate items, but 1,000 is one amount.
_TOKEN = re.compile(r"[0-9]{1,3}(?:,[0-9]{3})+(?![0-9])[^\s,，\ufeff]*|[^\s,，\ufeff]+")
_THOUSANDS = re.compile(r",(?=[0-9]{3}(?![0-9]))")
_CORRECTION = re.compile(r"([0-9]{1,3})(?:\.(?:([1-9])|([a-zA-Z]\w*)))?(?:\s*=\s*(\S.*))?")
_LONGEST_TOKEN = 400


class Entry(NamedTuple):
    """`kind` is "card", or a word from WITHOUT_ARGUMENT or WITH_ARGUMENT."""

    kind: str
    cards: tuple[Card, ...] = ()
    number: int = 0  # the round to join at, to correct or staked on; or the suit
    place: int = 0  # which card of that round to correct; 0 for all of it
    winners: tuple[Winner, ...] = ()  # of rounds known by their winners alone
    bet: str = ""
    stake: int = 0  # in hundredths

    def __str__(self) -> str:
        cards = "-".join(map(str, self.cards))
        stake = format_amount(self.stake).replace(",", "") if self.bet else ""
        if self.kind in CORRECTIONS:
            part = self.place or self.bet
            where = f"{self.kind} {self.number}.{part}" if part else f"{self.kind} {self.number}"
            now = cards or stake or "".join(self.winners) or "missed"
            return where if self.kind == "delete" else f"{where}={now}"
        match self.kind:
            case "card":
                return cards
            case "suit":
                return f"suit {SUITS[self.number]}"
            case "result":
                return f"result {self.winners[0]}"
            case "join":
                return f"join {''.join(w[0] for w in self.winners).upper() or self.number}"
            case "bet":
                return f"bet {self.bet} {stake}"
        return f"{self.kind} {cards}".strip()


def split_items(text: Iterable[str]) -> Iterator[str]:
    """Split streamed text into items: a card, or a command with its arguments."""
    item: list[str] = []
    for token in _tokens(text):
        if item and _starts_another_item(token.lower(), item):
            yield " ".join(item)
            item = []
        item.append(token)
        word = item[0].lower()
        if word not in WITH_ARGUMENT or len(item) == (3 if word == "bet" else 2):
            yield " ".join(item)
            item = []
    if item:
        yield " ".join(item)


def _starts_another_item(token: str, unfinished: list[str]) -> bool:
    may_name_a_winner = len(unfinished) == 1 and unfinished[0].lower() in ("result", "bet")
    return token in _WORDS and not (may_name_a_winner and token in WINNERS)


def _tokens(text: Iterable[str]) -> Iterator[str]:
    unfinished = ""
    for piece in text:
        joined, unfinished = unfinished[:_LONGEST_TOKEN] + piece, ""
        for token in _TOKEN.finditer(joined):
            if token.end() == len(joined):
                unfinished = token[0]
            else:
                yield token[0]
    if unfinished:
        yield unfinished


def parse_entry(item: str, *, any_order: bool = False) -> Entry:
    word, _, argument = item.strip().partition(" ")
    kind = word.lower()
    if kind in WITHOUT_ARGUMENT and not argument:
        return Entry(kind)
    if kind in ("help", "quit", "exit"):
        raise UsageError(f"Enter cards, or one of: {', '.join(_WORDS)}. Ctrl-C leaves.")
    if kind not in WITH_ARGUMENT:
        try:
            return Entry("seen" if any_order else "card", (Card.parse(item),))
        except InvalidCardError as error:
            if meant := closest(kind[:_LONGEST_TOKEN], _WORDS):
                raise InvalidCardError(f"{error} Did you mean {meant!r}?") from None
            raise
    parse = _correction if kind in CORRECTIONS else _with_argument
    if entry := parse(kind, argument.strip()):
        return entry
    raise UsageError(f"Cannot read {quoted(item)}. Write it as in {WITH_ARGUMENT[kind]}.")


def winners_of(letters: str) -> tuple[Winner, ...]:
    """Parse a list of winners written as in BPPTB. Return () for any other text."""
    board = re.sub(r"[-\s]", "", letters.lower())
    if not set(board) <= _WINNER_OF_LETTER.keys():
        return ()
    return tuple(_WINNER_OF_LETTER[letter] for letter in board)


def _with_argument(kind: str, argument: str) -> Entry | None:
    lower = argument.lower()
    if kind in ("burn", "seen") and argument:
        return Entry(kind, (Card.parse(argument),))
    if kind == "suit" and lower in tuple(SUITS):
        return Entry(kind, number=SUITS.index(lower))
    if kind == "result" and lower in (*WINNERS, *_WINNER_OF_LETTER):
        return Entry(kind, winners=winners_of(lower[0]))
    if kind == "join" and re.fullmatch(r"[0-9]{1,3}", argument):
        return Entry(kind, number=int(argument))
    if kind == "join" and (board := winners_of(argument)):
        return Entry(kind, winners=board)
    if kind == "bet" and len(words := lower.split()) == 2:
        return Entry(kind, bet=words[0], stake=parse_stake(words[1]))
    return None


def parse_stake(amount: str) -> int:
    return parse_money(_THOUSANDS.sub("", amount), allow_zero=True)


def _correction(kind: str, argument: str) -> Entry | None:
    found = _CORRECTION.fullmatch(argument)
    if not found or (found[4] is None) != (kind == "delete"):
        return None
    entry = Entry(kind, number=int(found[1]), place=int(found[2] or 0))
    bet, now = found[3], (found[4] or "").lower()
    if bet:
        return entry._replace(bet=bet.lower(), stake=parse_stake(now)) if kind == "fix" else None
    if kind == "delete":
        return entry
    if now in ("missed", *WINNERS) and not entry.place and kind != "edit":
        return entry if now == "missed" else entry._replace(winners=winners_of(now[0]))
    cards = tuple(map(Card.parse, re.findall(r"[^-\s,]+", found[4])))
    if not cards or (entry.place and (len(cards) > 1 or kind == "edit")):
        return None
    return entry._replace(cards=cards)

"""What a user can say about a file when the file itself does not."""

import codecs
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from advisor.errors import UsageError, did_you_mean
from advisor.game.rules import most_rounds
from advisor.options import ReadingKeywords
from advisor.records.headings import ROLES, bets_by_name
from advisor.records.schema import STAKE_ON
from advisor.records.vocabulary import code_key, name_key, read_winner
from advisor.settings import Settings, setting
from advisor.text import quoted

NO_COLUMN = "none"

_STAKE_ROLE = f"{STAKE_ON}[a-z0-9_]+"
_NEXT_ROLE = re.compile(rf",\s*(?=(?:{'|'.join(ROLES)}|{_STAKE_ROLE})\s*=)")


@dataclass(frozen=True)
class ReadOptions:
    decks: int = 8
    decks_are_chosen: bool = False  # if not, a file that gives its own is believed
    bets: Mapping[str, str] = field(default_factory=bets_by_name)  # a plain name → a bet's id

    columns: Mapping[str, str] = field(default_factory=dict)  # role → heading or column number
    codes: Mapping[str, int] = field(default_factory=dict)  # a file's code → index into WINNERS
    burn: str | int | None = None  # of a card stream: "shown", or cards to pass over
    order: str | None = None
    first_hand: str | None = None
    shoe_per: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    # Readers add each keyword that they use, so that an option with no effect can be reported.
    applied: set[str] = field(default_factory=set, compare=False)

    @property
    def longest_shoe(self) -> int:
        return most_rounds(self.decks)

    @property
    def headings(self) -> list[str]:
        """The headings that the user named, in the form of `name_key`."""
        names = self.columns.values()
        return [name_key(name) for name in names if not name.isdigit() and name != NO_COLUMN]

    @property
    def word_codes(self) -> Mapping[str, int]:
        """The codes that show where the sides are. A number could stand for anything."""
        return {code: side for code, side in self.codes.items() if not code.lstrip("-").isdigit()}

    def named(self, role: str) -> str | None:
        """The column that the user named for this role, if any."""
        return None if self.columns.get(role) == NO_COLUMN else self.columns.get(role)

    def sheets_among(self, names: list[str], kind: str) -> list[str]:
        """The sheets or tables to read: the one that the user named, or else all."""
        self.applied.add("sheet")
        if self.sheet is None:
            return names
        alike = [name for name in names if name_key(name) == name_key(self.sheet)]
        if not alike:
            hint = did_you_mean(self.sheet, names)
            raise UsageError(f"{setting('sheet')}: no {kind} {self.sheet!r}. {hint}")
        return [self.sheet] if self.sheet in alike else alike[:1]

    def with_keywords(self, given: Mapping[str, object]) -> Self:
        """These options and some more, given as the API and the command line take them."""
        changes = Settings(ReadingKeywords, given).values()
        return replace(self, columns={**self.columns, **changes.pop("column", {})}, **changes)


def parse_columns(given: object) -> dict[str, str]:
    if isinstance(given, Mapping):
        pairs = [(str(role), str(name)) for role, name in given.items()]
    else:
        listed = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        pieces = [piece for text in listed for piece in _NEXT_ROLE.split(str(text))]
        pairs = [piece.partition("=")[::2] for piece in pieces]
    columns = {}
    for written, name in pairs:
        role = written.strip().lower().replace("-", "_")
        example = setting("column", {"winner": "Result"})
        if role not in ROLES and not re.fullmatch(_STAKE_ROLE, role):
            hint = did_you_mean(role, [*ROLES, f"{STAKE_ON}banker"])
            pair = quoted(f"{written}={name}".rstrip("="))
            raise UsageError(f"{pair} names no role. Write it as in {example}. {hint}")
        if not name.strip():
            raise UsageError(f"{role} needs a column, as in {example}.")
        columns[role] = NO_COLUMN if name.strip().lower() == NO_COLUMN else name.strip()
    return columns


def parse_codes(given: object) -> dict[str, int]:
    if isinstance(given, Mapping):
        pairs = [(str(code), str(name)) for code, name in given.items()]
    else:
        # Spaces may separate the pairs, or belong to a code such as "no winner".
        text = re.sub(r"\s*=\s*", "=", str(given))
        pieces = [
            pair
            for piece in re.split("[,;]", text)
            for pair in (re.findall(r"[^=]+=\S*|\S+", piece) if piece.count("=") > 1 else [piece])
        ]
        pairs = [piece.rpartition("=")[::2] for piece in pieces]
    codes = {}
    for written in pairs:
        code, name = written if read_winner(written[1]) is not None else written[::-1]
        key, winner = code_key(code.strip().strip("\"'")), read_winner(name)
        if winner is None or not key or key in codes:
            example = setting("codes", {0: "player", 1: "banker", 2: "tie"})
            pair = quoted("=".join(written).strip("= "))
            raise UsageError(f"cannot use {pair}. Write it as in {example}.")
        codes[key] = winner
    return codes


def parse_burn(given: object) -> str | int:
    word = str(given).lower()
    word = {"yes": "shown", "true": "shown", "no": "0", "none": "0", "false": "0"}.get(word, word)
    if word != "shown" and not re.fullmatch("[0-9]{1,2}", word):
        raise UsageError(f"use shown, none or a number of cards, not {quoted(str(given))}.")
    return word if word == "shown" else int(word)


def parse_encoding(given: object) -> str:
    try:
        b"a\0".decode(str(given), errors="ignore")
        return codecs.lookup(str(given)).name
    except (LookupError, ValueError):
        raise UsageError(f"{quoted(str(given))} is unknown. Try cp1252, gbk or cp950.") from None

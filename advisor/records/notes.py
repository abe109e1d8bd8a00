"""Notes on how a file was read, and the error that a reader raises when it cannot be sure.

Most notes are plain strings. The classes here are the ones that other code looks for.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from advisor.errors import AdvisorError, DataError, UsageError
from advisor.records.vocabulary import WHAT_A_CARD_IS
from advisor.results import Caution, Note
from advisor.settings import command_line, flag, setting
from advisor.text import counted

Notes = list[Note | str]

MEND_OR_EXPORT = "Mend it, or if the file is cut short, export it again."
_WHAT_IS_READ = (
    "Expected a row a round (with cards, totals, the winner, or a bet's side and whether it won), "
    "under headings such as player, banker and winner; a shoe a line, such as BPPTB; or a stream "
    f"of cards. {WHAT_A_CARD_IS}"
)


def left_out(what: str, lines: Sequence[int] | pl.Series) -> Notes:
    """A note that counts these lines, which gave no round. Empty if there are none."""
    if not len(lines):
        return []
    where = "line" if len(lines) == 1 else "the first on line"
    return [f"Left out: {counted(len(lines), what)} ({where} {lines[0]})."]


@dataclass(frozen=True)
class TitlesLeftOut(Note):
    """Lines that were taken for titles. Many of them suggest that the layout is wrong."""

    lines: tuple[int, ...]

    def __str__(self) -> str:
        return str(left_out("title line", self.lines)[0])


def titles_left_out(lines: Sequence[int] | pl.Series) -> Notes:
    return [TitlesLeftOut(tuple(lines))] if len(lines) else []


class MissingStakes(Caution):
    """Why some or all of a file's stakes were not read. An audit repeats these notes."""


class TornLine(MissingStakes):
    """A journal's last line, which cannot be read. `check` reports it as a warning."""


class Offer(NamedTuple):
    """A reading option to suggest. It stays data until shown, so that it can be tried first."""

    keyword: str
    value: Any
    when: str = ""  # the case that it is right for, such as "if it is the winner"

    @property
    def subject(self) -> object:
        """What it settles. A later offer on the same subject would only replace it."""
        return set(self.value) if self.keyword == "column" else self.keyword

    @property
    def as_flag(self) -> str:
        """As it would be typed. A note uses this form even for a Python caller."""
        value = self.value
        if isinstance(value, Mapping):
            value = ",".join(f"{key}={entry}" for key, entry in value.items())
        typed = command_line([str(value)]).removeprefix("baccarat ")
        return f"{flag(self.keyword)} {typed} {self.when.strip()}".strip()

    def __str__(self) -> str:
        spelt = setting(self.keyword, self.value)
        return self.as_flag if spelt.startswith("--") else f"{spelt} {self.when.strip()}".strip()


def with_offers(cause: str, offers: Iterable[Offer]) -> str:
    """The text of a note that says which options would settle it."""
    listed = ", or ".join(offer.as_flag for offer in offers)
    return f"{cause} Use {listed}." if listed else cause


@dataclass(eq=False)
class AmbiguousFileError(Exception):
    """A reader cannot go on without more information. `loading` makes the user's error of it."""

    cause: str  # in whole sentences
    offers: Sequence[Offer] = ()
    otherwise: str = _WHAT_IS_READ  # the advice to give if no offer works
    is_damage: bool = False  # whether the data is at fault, even if an offer can work around it
    inventory: Sequence[str] = ()  # what the file holds, a line for each column

    def as_error(self, offers: Sequence[Offer]) -> AdvisorError:
        advice = f"Use {', or '.join(map(str, offers))}." if offers else self.otherwise
        lines = [f"{self.cause} It holds:", *self.inventory, advice]
        message = "\n".join(lines) if self.inventory else f"{self.cause} {advice}"
        return (UsageError if offers and not self.is_damage else DataError)(message.strip())


def damaged_file(kind: str) -> DataError:
    return DataError(f"cannot be read as {kind}: it is damaged or cut short. Export it again.")

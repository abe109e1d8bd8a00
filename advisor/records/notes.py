"""Notes on how a file was read, and the error that a reader raises when it cannot be sure.

Most notes are plain strings. The classes here are the ones that other code looks for.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import polars as pl

from advisor.errors import AdvisorError, DataError, UsageError
from advisor.results import Caution, Note
from advisor.settings import command_line, flag, setting
from advisor.text import counted

Notes = list[Note | str]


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


class AmbiguousFileError(Exception):
    """A reader cannot go on without more information. `loading` turns this into the user's error.

    `cause` is whole sentences, and `otherwise` is the advice to give if no offer works.
    `is_damage` says that the data is at fault, even if an offer can work around it.
    """

    def __init__(
        self,
        cause: str,
        offers: Iterable[Offer] = (),
        *,
        otherwise: str = "",
        is_damage: bool = False,
    ) -> None:
        super().__init__(cause)
        self.cause, self.offers = cause, list(offers)
        self.otherwise, self.is_damage = otherwise, is_damage
        self.inventory: list[str] = []  # what the file holds, a line for each column

    def as_error(self, offers: list[Offer]) -> AdvisorError:
        advice = f"Use {', or '.join(map(str, offers))}." if offers else self.otherwise
        lines = [f"{self.cause} It holds:", *self.inventory, advice]
        message = "\n".join(lines) if self.inventory else f"{self.cause} {advice}"
        return (UsageError if offers and not self.is_damage else DataError)(message.strip())


def damaged_file(kind: str) -> DataError:
    return DataError(f"cannot be read as {kind}: it is damaged or cut short. Export it again.")

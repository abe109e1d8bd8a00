"""Notes on how a file was read, and the error that a reader raises when it cannot be sure.

Most notes are plain strings. The classes here are the ones that other code looks for.
"""

import re
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import polars as pl

from advisor.errors import AdvisorError, DataError, UsageError
from advisor.results import Caution, Note
from advisor.settings import setting
from advisor.text import counted, printable

Notes = list[Note | str]

_SAFE_IN_DOUBLE_QUOTES = re.compile(r'[^"$`!\\%]*')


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


@dataclass(frozen=True)
class ColumnsUsed(Note):
    """The columns of a table with a row for each round, by quoted heading or by number."""

    used: Mapping[str, str]  # by role, from left to right
    unused: tuple[str, ...]

    def __str__(self) -> str:
        parts = []
        for role, title in self.used.items():
            name = role.replace("_", " ")
            is_plain = title.lower().replace("_", " ") == repr(name)
            parts.append(name if is_plain else f"{name} = {title}")
        more = f" and {len(self.unused) - 8} more" if len(self.unused) > 8 else ""
        rest = f" Not used: {', '.join(self.unused[:8])}{more}." if self.unused else ""
        return printable(f"A row a round: {', '.join(parts)}.{rest}")


class MissingStakes(Caution):
    """Why some or all of a file's stakes were not read. An audit repeats these notes."""


class TornLine(MissingStakes):
    """A journal's last line, which cannot be read. `check` reports it as a warning."""


def stakes_not_read(cause: str, options: Sequence[str]) -> MissingStakes:
    """A note that the stakes were not read. Any one of `options` would resolve the ambiguity."""
    remedy = f" Say which with {' or '.join(options)}." if options else ""
    return MissingStakes(f"The stakes are not read: {cause}.{remedy}")


class Offer(NamedTuple):
    """A reading option to suggest. It stays data until shown, so that it can be tried first."""

    keyword: str
    value: object
    when: str = ""  # the case that it is right for, such as "if it is the winner"

    def __str__(self) -> str:
        spelt = setting(self.keyword, self.value)
        if spelt.startswith("--"):
            option, _, value = spelt.partition(" ")
            spelt = f"{option} {_shell_quoted(value)}"
        return f"{spelt} {self.when}".strip()


def _shell_quoted(value: str) -> str:
    """Quote text for a shell, preferring double quotes because Windows accepts no others."""
    if re.fullmatch(r"[\w=,.+-]+", value):
        return value
    return f'"{value}"' if _SAFE_IN_DOUBLE_QUOTES.fullmatch(value) else shlex.quote(value)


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

    def as_error(self, offers: list[Offer]) -> AdvisorError:
        if not offers:
            return DataError(f"{self.cause} {self.otherwise}".strip())
        kind = DataError if self.is_damage else UsageError
        return kind(f"{self.cause} Use {', or '.join(map(str, offers))}.")


def ask_for_codes(where: str, counts: Mapping[str, int], *more: Offer) -> AmbiguousFileError:
    """`counts` says how often each code is used. The rarest of three is taken for the tie."""
    codes = sorted(counts)
    listed = ", ".join(code[:20] for code in codes[:6])
    cause = f"{where} gives winners as the codes {listed}, and files differ in what those mean."
    if not 0 < len(codes) <= 3:
        raise UsageError(f"{cause} Say what each means with {setting('codes')}.")
    tie = min(codes[::-1], key=counts.__getitem__) if len(codes) == 3 else None
    sides = [code for code in codes if code != tie]
    offers = []
    for order in (("player", "banker"), ("banker", "player")):
        meaning = dict(zip(sides, order, strict=False)) | ({tie: "tie"} if tie else {})
        when = f"if {sides[0]} is {order[0].title()}"
        offers.append(Offer("codes", dict(sorted(meaning.items())), when))
    return AmbiguousFileError(
        cause, [*offers, *more], otherwise="Write banker, player or tie instead."
    )


def damaged_file(kind: str, advice: str = "") -> DataError:
    cause = f"cannot be read as {kind}: it is damaged, cut short or protected."
    return DataError(f"{cause} Export it again. {advice}".strip())

"""Lines of text, for the layouts that have no fixed columns."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import polars as pl

from advisor.records.notes import LeftOut
from advisor.records.words.spellings import is_marker
from advisor.results import Note

_SPREADSHEET_ERROR = re.compile(r"#(?:N/A|[A-Z/0]+[!?])")
COMMENT = r"^\s*(?:#|//|```)"
_TOKEN = re.compile(r"[^\s,;|:'\"\[\]()>→、，]+")
_LABEL = re.compile(
    r"""\s*( (?:shoe|table|靴) \s?\#?\s? \w+ \s?[:,;\t]  # Shoe 3,
           | (?:shoe|table|靴) (?:\ number|\ no\.?)? \s?\#?\s? \d+ [\s,;]  # Shoe number 3
           | [^,;:]{1,40} :(?!\d)                        # Monday:
           | \d+[.)]\s )                                 # 3.""",
    re.IGNORECASE | re.VERBOSE,
)


class Line(NamedTuple):
    number: int
    text: str
    shoe: str | None = None  # its name, where a column or a key gives one


def lines_of(text: str) -> list[Line]:
    """Several empty lines in a row say no more than one."""
    pairs = enumerate(pairwise(["", *text.split("\n")]), start=1)
    return [Line(number, line) for number, (above, line) in pairs if line or above]


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def split_label(text: str) -> tuple[str | None, str]:
    """A name at the start of a line, as in `Shoe 3: …`, and the rest."""
    if named := _LABEL.match(text):
        return named[1].strip(" \t,;:.)\"'"), text[named.end() :]
    return None, text


def is_comment(text: str) -> bool:
    """A comment that names a new shoe is a marker instead; a rule of dashes is just a comment."""
    if not re.match(COMMENT, text) or _SPREADSHEET_ERROR.match(text):
        return False
    return not (is_marker(text) and any(map(str.isalpha, text)))


def without_comments(lines: Sequence[Line], notes: list[Note]) -> list[Line]:
    """Where most lines start like `#12 BPPT`, the sign belongs to the shoe's number."""
    numbered = sum(bool(re.match(r"\s*#\d", line.text)) for line in lines)
    if numbered * 2 > sum(bool(line.text.strip()) for line in lines):
        lines = [line._replace(text=re.sub(r"^\s*#(?=\d)", "", line.text)) for line in lines]
    comments = [line.number for line in lines if is_comment(line.text)]
    notes += left_out("comment", comments)
    return [line for line in lines if not is_comment(line.text)] if comments else list(lines)


def left_out(what: str, lines: Sequence[int] | pl.Series) -> list[Note]:
    """The note that owns up to lines that gave no round, if there are any."""
    return [LeftOut(what, len(lines), lines[0])] if len(lines) else []


def titles_left_out(lines: Sequence[int] | pl.Series) -> list[Note]:
    return [LeftOut("title line", len(lines), lines[0], is_unexplained=True)] if len(lines) else []

"""Lines of text, and the runs of winners in them, for the layouts without fixed columns."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

from advisor.game.rules import WINNERS
from advisor.records.limits import check_rounds
from advisor.records.notes import Notes, left_out
from advisor.records.vocabulary import is_marker, is_winner, plain, read_winner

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


class TextLine(NamedTuple):
    number: int
    text: str
    shoe: str | None = None  # its name, where a column or a key gives one


def lines_of(text: str) -> list[TextLine]:
    """Numbered lines. Of several empty lines in a row, only the first is kept."""
    pairs = enumerate(pairwise(["", *text.split("\n")]), start=1)
    return [TextLine(number, line) for number, (above, line) in pairs if line or above]


def tokens_of(text: str) -> list[str]:
    return _TOKEN.findall(text)


def split_label(text: str) -> tuple[str | None, str]:
    """A name at the start of a line, as in `Shoe 3: …`, and the rest."""
    if named := _LABEL.match(text):
        return named[1].strip(" \t,;:.)\"'"), text[named.end() :]
    return None, text


def is_comment(text: str) -> bool:
    """Whether a line is a comment. One that announces a new shoe counts as a marker instead."""
    if not re.match(COMMENT, text) or _SPREADSHEET_ERROR.match(text):
        return False
    return not (is_marker(text) and any(map(str.isalpha, text)))


def without_comments(lines: Sequence[TextLine], notes: Notes) -> list[TextLine]:
    """Drop the comments. If most lines start like `#12 BPPT`, `#` introduces a shoe number."""
    numbered = sum(bool(re.match(r"\s*#\d", line.text)) for line in lines)
    if numbered * 2 > sum(bool(line.text.strip()) for line in lines):
        lines = [line._replace(text=re.sub(r"^\s*#(?=\d)", "", line.text)) for line in lines]
    comments = [line.number for line in lines if is_comment(line.text)]
    notes += left_out("comment", comments)
    return [line for line in lines if not is_comment(line.text)] if comments else list(lines)


# --- Several winners in one word, such as BPPTB, B3, 3B2P and B-P-T

UNREADABLE = "?"

_LONGEST_RUN = 200
_LETTER_AND_COUNT = re.compile(r"(\D)(?:[x×*]?(\d+))?")
_DIGIT_OF_LETTER = str.maketrans({name[0]: str(at) for at, name in enumerate(WINNERS)})


class Run(NamedTuple):
    """The winners of consecutive rounds."""

    winners: str = ""  # a character a round: an index into WINNERS, or UNREADABLE
    faults: tuple[str, ...] = ()  # the text of each unreadable round

    @property
    def readable(self) -> int:
        return len(self.winners) - len(self.faults)

    @property
    def is_all_ties(self) -> bool:
        """Whether there are only ties. The Ts are then far more likely tens, or part of a name."""
        return not self.winners.strip(f"{WINNERS.index('tie')}{UNREADABLE}")

    @classmethod
    def unreadable(cls, text: str) -> "Run":
        return cls(UNREADABLE, (text.strip()[:40],))


def joined(runs: list[Run]) -> Run:
    winners = [run.winners for run in runs]
    check_rounds(sum(map(len, winners)))
    return Run("".join(winners), tuple(fault for run in runs for fault in run.faults))


def read_run(token: str, codes: Mapping[str, int]) -> Run:
    if token.isdigit() and not codes:
        return Run.unreadable(token)
    if (winner := read_winner(token, codes)) is not None:
        return Run(str(winner))
    if len(token) > _LONGEST_RUN and not read_run(token[:_LONGEST_RUN], codes).readable:
        return Run.unreadable(token)
    word = plain(token)
    if word and set(word) <= codes.keys():
        return Run("".join(str(codes[letter]) for letter in word))
    if word and set(word) <= set("bpt"):
        return Run(word.translate(_DIGIT_OF_LETTER))
    if len(parts := [part for part in re.split("[-/._]", word) if part]) > 1:
        run = joined([read_run(part, codes) for part in parts])
    else:
        run = _letters(parts[0] if parts else "")
    return run if run.readable >= 0.7 * len(run.winners) > 0 else Run.unreadable(token)


def _letters(word: str) -> Run:
    """Read each letter as one round, or as the number of rounds written next to it."""
    if re.fullmatch(r"(?:\d++[x×*]?[bpt])++", word):
        word = re.sub(r"(\d+)[x×*]?([bpt])", r"\2\1", word)
    if word[:1].isdigit():
        return Run()
    runs = []
    for letter, count in _LETTER_AND_COUNT.findall(word):
        # E is égalité on its own, but inside a word it is too common a letter to trust.
        winner = None if letter == "e" else read_winner(letter)
        length = int(count[:9] or 1)
        if winner is None or not 0 < length <= _LONGEST_RUN:
            runs.append(Run.unreadable(letter + count))
        else:
            runs.append(Run(str(winner) * length))
    return joined(runs)


def is_run(text: str, codes: Mapping[str, int]) -> bool:
    """Whether one cell holds several results."""
    if is_winner(text, codes):
        return False
    run = joined([read_run(token, codes) for token in tokens_of(text[:300])])
    return run.readable >= max(2, 0.75 * len(run.winners)) and not run.is_all_ties

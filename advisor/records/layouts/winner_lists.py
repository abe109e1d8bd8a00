"""Layouts of winners only: a shoe on each line (`BPPTB`, `B3 P2 T`), or a bead plate."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache
from itertools import dropwhile, groupby, pairwise, zip_longest
from typing import NamedTuple

import numpy as np
import polars as pl

from advisor.errors import UsageError
from advisor.game.roads import ROWS
from advisor.game.rules import WINNERS
from advisor.records.layouts.shoe_ends import shoes_as_marked, split_shoes
from advisor.records.limits import check_memory, check_rounds
from advisor.records.lines import (
    UNREADABLE,
    Run,
    TextLine,
    is_run,
    joined,
    read_run,
    split_label,
    tokens_of,
    without_comments,
)
from advisor.records.notes import AmbiguousFileError, Notes, Offer, left_out, titles_left_out
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes
from advisor.records.survey import ask_for_codes
from advisor.records.vocabulary import code_key, is_date, is_marker, is_winner, plain
from advisor.settings import setting

_SEPARATORS = " \t,;|"
_NO_ROUND = re.compile(r"(?i)(?<!has)[ _](?:wins?|won)\b(?! with| by)|\s#.*")
_CELL = re.compile(r"[^,;|\t]+")
_EMPTY_CELL = re.compile(r"(?<=[,;]) ?(?=[,;])")
_LIST = re.compile(r"([^\[\]]{0,30})\[([^\[\]]*+)\]")
_CODED = re.compile(r"(?:[0-3][, ]++)++[0-3]")
_LOST = re.compile(r"(?i)\blos(?:e|es|t|s)\b")
_DAY = re.compile(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)?day\b")
_COUNTED = re.compile(r"(?i)\b([bp])[0-9]\b")


class _ParsedLine(NamedTuple):
    label: str | None
    lead: Run  # words before the first winner: a name, a date, or a typo
    run: Run
    words: int
    is_streak: bool

    @property
    def is_data(self) -> bool:
        is_prose = len(self.lead.winners) >= self.run.readable > 0 and not self.has_number
        return self.run.readable >= 0.6 * len(self.run.winners) > 0 and not is_prose

    @property
    def has_number(self) -> bool:
        """Whether the words before the first winner hold one, as an id or a date does."""
        return any(map(str.isdigit, "".join(self.lead.faults)))


class _DataLine(NamedTuple):
    """A line that gives rounds, with running counts of the markers and blank lines above it."""

    line: TextLine
    name: str | None
    run: Run
    marked: int
    blank: int


def read_winner_lists(lines: Sequence[TextLine], options: ReadOptions) -> FoundShoes | None:
    """Read lists of winners. Return None if the lines hold none."""
    notes: Notes = []
    lines = _without_scores(_split_bracketed_lists(without_comments(lines, notes)), notes)
    losses = sum(bool(_LOST.search(line.text[:2000])) for line in lines[:200])
    if losses * 10 > len(lines[:200]) and not any(map(_LOST.search, options.codes)):
        return None  # the sides in a log of bets are not the winners
    if not options.codes:
        _refuse_bare_codes(lines)
    parse = _parser(options.codes, numbered=_starts_with_ids(lines, options.codes))
    parsed, rounds = [], 0
    for line in lines:
        parsed.append(parse(line.text))
        check_rounds(rounds := rounds + len(parsed[-1].run.winners))
    data = [found for found in parsed if found.is_data]
    body = dropwhile(lambda pair: not pair[1].is_data, zip(lines, parsed, strict=True))
    others = [line for line, found in body if found.words and not found.is_data]
    strays = sum(not is_marker(line.text) for line in others)
    if all(found.run.is_all_ties for found in data) or strays > len(data):
        return None
    # One round, or one streak such as B3, is too little for a shoe.
    singles = sum(len(found.run.winners) == 1 or found.is_streak for found in data)
    has_shoe_lines = singles * 2 <= len(data) or options.shoe_per == "line"
    entries = _data_lines(lines, parsed, notes, has_shoe_lines=has_shoe_lines)
    frame = _frame(entries)
    seem_shoes = has_shoe_lines and not _is_wrapped(entries, options)
    if options.shoe_per == "line" or (options.shoe_per is None and seem_shoes):
        if options.shoe_per is None:
            lists = [entry.run.winners for entry in entries]
            _refuse_other_lists(lists, entries[0].line, options.codes)
        notes.insert(0, "Winners only: each list of them is a shoe.")
        names = [entry.name for entry in entries]
        return shoes_as_marked(frame.with_columns(shoe="entry"), names, options, notes)
    if any(entry.line.shoe for entry in entries):
        ids = pl.Series([entry.line.shoe for entry in entries], dtype=pl.Categorical)
        frame = frame.with_columns(shoe_id=ids.gather(frame["entry"]))
    return split_shoes(frame, options, ["Winners only, in order.", *notes])


def _split_bracketed_lists(lines: list[TextLine]) -> list[TextLine]:
    """Split a line such as `0[B, P, P]1[P, T, B]`. The text before a list is its name."""
    separate = []
    for line in lines:
        lists = _LIST.findall(line.text) if "]" in line.text and not line.shoe else []
        if len(lists) > 1 and _are_lists(line.text, lists):
            for lead, inside in lists:
                name = " ".join(tokens_of(lead)).strip("=") or None
                separate.append(TextLine(line.number, inside, name))
        else:
            separate.append(line)
    return separate


def _are_lists(text: str, lists: list[tuple[str, str]]) -> bool:
    several = sum(is_run(inside, {}) or bool(_CODED.fullmatch(inside)) for _, inside in lists)
    return several * 2 > len(lists) and not _LIST.sub("", text).strip(" ,;")


def _parser(codes: Mapping[str, int], *, numbered: bool) -> Callable[[str], _ParsedLine]:
    read_token = cache(lambda token: read_run(token, codes))

    phrases = sorted((code for code in codes if len(tokens_of(code)) > 1), key=len, reverse=True)

    @cache
    def parse(text: str) -> _ParsedLine:
        for phrase in phrases:
            if phrase in plain(text):
                text = plain(text).replace(phrase, WINNERS[codes[phrase]])
        label, rest = split_label(text)
        if label and _is_results(label, codes):
            label, rest = None, text
        cells = _EMPTY_CELL.sub("-", _NO_ROUND.sub("", rest).strip(_SEPARATORS))
        tokens = [token for cell in _CELL.findall(cells) for token in _words_or_phrase(cell)]
        if numbered and label is None and len(tokens) > 1:
            label, *tokens = tokens
        runs = list(map(read_token, tokens))
        first = next((at for at, run in enumerate(runs) if run.readable), len(runs))
        is_streak = len(tokens) == first + 1 and bool(re.fullmatch(r"\D\d+", tokens[-1]))
        return _ParsedLine(label, joined(runs[:first]), joined(runs[first:]), len(runs), is_streak)

    return parse


def _words_or_phrase(cell: str) -> list[str]:
    """A cell's words, unless together they name one winner, as "It is a tie" does."""
    words = tokens_of(cell)
    is_phrase = len(words) > 1 and not re.search(r"\d", cell) and is_winner(cell)
    return [cell] if is_phrase else words


def _is_results(label: str, codes: Mapping[str, int]) -> bool:
    """Whether what looks like a label is winners before a stray colon, as in `B P: T`."""
    tokens = tokens_of(label)
    return len(tokens) > 1 and all(read_run(token, codes).readable for token in tokens)


def _starts_with_ids(lines: Sequence[TextLine], codes: Mapping[str, int]) -> bool:
    """Whether each line starts with its number, which could pass for a winner's code."""
    rows = [tokens for line in lines[:1000] if (tokens := tokens_of(line.text[:40]))]
    firsts = [code_key(row[0]) for row in rows if row[0].isdigit()]
    distinct = len(set(firsts)) == len(firsts) > 1 and len(firsts) >= len(rows) - 1
    return bool(codes) and distinct and not set(firsts) <= codes.keys()


def _data_lines(
    lines: Sequence[TextLine], parsed: list[_ParsedLine], notes: Notes, *, has_shoe_lines: bool
) -> list[_DataLine]:
    data = [found for found in parsed if found.is_data]
    all_lead = len(data) > 1 and all(found.lead.winners for found in data)
    # Where every list says "Shoe 1:", a line such as "Shoe 2: smudged" is an empty shoe.
    all_say_shoe = has_shoe_lines and all(is_marker(found.label or "") for found in data)
    entries: list[_DataLine] = []
    titles, empty_shoes, marked, blank = [], [], 0, 0
    for line, found in zip(lines, parsed, strict=True):
        text = line.text.strip(_SEPARATORS)
        lead = [word for word in found.lead.faults if word != "-"]
        lead_is_name = all_lead or found.has_number
        if not text:
            blank += 1
        elif not found.is_data and is_marker(text):
            marked += 1
            empty_shoes += [line.number] if all_say_shoe and found.label else []
        elif not found.is_data and not entries and not line.shoe:
            titles.append(line.number)
        elif has_shoe_lines and (not found.words or (text.isdigit() and not found.is_data)):
            empty_shoes.append(line.number)
        elif has_shoe_lines and entries and _is_heading(line, found, entries[-1]):
            titles.append(line.number)
        else:
            name = line.shoe or found.label or (lead[0] if lead and lead_is_name else None)
            run = found.run if lead_is_name or not lead else joined([found.lead, found.run])
            run = run if run.readable else Run.unreadable(text)
            entries.append(_DataLine(line, name, run, marked, blank))
    if any(len(found.lead.winners) > 1 and found.has_number for found in data):
        notes.append("Numbers and words before a line's first winner are not used.")
    notes += titles_left_out(titles) + left_out("empty shoe", empty_shoes)
    return entries


def _is_heading(line: TextLine, parsed: _ParsedLine, above: _DataLine) -> bool:
    """Whether a line is a heading: words between named shoes, or a day between any shoes."""
    if line.shoe or parsed.label or parsed.run.readable:
        return False
    is_day = bool(_DAY.search(line.text)) or is_date(line.text.strip(_SEPARATORS))
    return is_day or bool(above.name and re.search(r"[^\W\d]{3}", line.text))


def _is_wrapped(entries: list[_DataLine], options: ReadOptions) -> bool:
    """Whether shoes run over several lines: between markers, or in even lines between blanks."""
    if any(entry.name for entry in entries):
        return False
    has_markers = entries[0].marked != entries[-1].marked
    blocks = [
        [len(entry.run.winners) for entry in block]
        for _, block in groupby(entries, lambda entry: entry.marked if has_markers else entry.blank)
    ]
    full_lines = [length for block in blocks for length in block[:-1]]
    is_even = len(full_lines) > 2 and len(set(full_lines)) == 1
    fit = all(sum(block) <= options.longest_shoe for block in blocks)
    return len(blocks) > 1 and fit and (is_even or (has_markers and bool(full_lines)))


def _frame(entries: list[_DataLine]) -> pl.DataFrame:
    whole = joined([entry.run for entry in entries])
    check_memory(110 * len(whole.winners))
    marks = np.frombuffer(whole.winners.encode(), np.uint8)
    faulty = np.flatnonzero(marks == ord(UNREADABLE))
    per_line = pl.DataFrame(
        [(entry.line.number, entry.marked, entry.blank) for entry in entries],
        schema=dict.fromkeys(("line", "marked", "blank"), pl.Int32),
        orient="row",
    ).with_row_index("entry")
    rows = np.repeat(np.arange(len(entries)), [len(entry.run.winners) for entry in entries])
    texts = pl.repeat(None, len(marks), dtype=pl.String, eager=True)
    return per_line[rows].with_columns(
        winner=pl.Series(marks - ord("0"), dtype=pl.Int8).scatter(faulty, None),
        winner_text=texts.scatter(faulty, pl.Series(whole.faults, dtype=pl.String)),
    )


def _without_scores(lines: list[TextLine], notes: Notes) -> list[TextLine]:
    """Remove winning totals. Streaks alternate, so if `B9` often follows `B7` they are totals."""
    start = " ".join(line.text[:1000] for line in lines[:200])
    counted = len(_COUNTED.findall(start))
    repeats = len(re.findall(r"(?i)\b([bp])[0-9][ ,;\t]+(?=\1[0-9]\b)", start))
    if repeats >= 2 and repeats * 4 >= counted:
        notes.append("A number after a letter is taken as the winning total, not a run's length.")
        scored = re.compile(r"(?i)\b([bpt])[0-9]\b")
        return [line._replace(text=scored.sub(r"\1", line.text)) for line in lines]
    if counted:
        notes.append("A number after a letter is a run's length: B3 is three Banker wins.")
    return lines


def _refuse_bare_codes(lines: Sequence[TextLine]) -> None:
    labelled = [(line.text, split_label(line.text[:2000])[1]) for line in lines[:500]]
    # A heading such as "Shoe 2 (table 3)" continues in words, and a shoe of codes does not.
    texts = [rest for text, rest in labelled if not (is_marker(text) and re.search("[a-z]", rest))]
    written = [tokens for text in texts if not is_marker(text) and (tokens := tokens_of(text))]
    rows = [row for row in written if row[-1].lstrip("-")[:1].isdigit()]
    if len(rows) * 2 < len(written):
        return
    # The first of several words on each of several lines may be a shoe's number.
    tokens = [token for row in rows for token in (row[1:] if len(row) > 1 < len(rows) else row)]
    coded = [key for key in map(code_key, tokens) if re.fullmatch("-1|[0-3]+", key)]
    digits = re.findall("-1|[0-3]", " ".join(coded))
    if len(digits) > max(1, 4 * (len(tokens) - len(coded))) and len(set(digits)) <= 3:
        raise ask_for_codes("the file", Counter(digits))


# --- Lists of winners that look like shoes but are not

_TIE = str(WINNERS.index("tie"))
_SAMPLE_LISTS = 200
# Fewer lists than this may be short or one-sided by chance.
_FEWEST_FOR_A_PATTERN = 6
_LONGEST_ROW = 4


def _refuse_other_lists(lists: Sequence[str], first: TextLine, codes: Mapping[str, int]) -> None:
    """`lists` has a digit for each winner. `first` is the line that the first list came from."""
    lists = lists[:_SAMPLE_LISTS]
    columns = [at + 1 for at, token in enumerate(tokens_of(first.text)) if is_winner(token, codes)]
    offers = [Offer("column", {"winner": at}, "if that is the winner") for at in columns]
    one_shoe = Offer("shoe_per", "file", "if all are winners, in order")
    if _are_windows(lists):
        cause = "each list of winners is the one above moved on by a round, so they are not shoes."
        raise AmbiguousFileError(cause, offers[-1:])
    sides = [set(winners) - {_TIE} for winners in lists]
    are_many = len(lists) >= _FEWEST_FOR_A_PATTERN
    if are_many and max(map(len, sides)) <= 1 and all(a != b for a, b in pairwise(sides)):
        cause = "each list of winners is one side's streak, as in the big road, and not a shoe."
        raise AmbiguousFileError(cause, [one_shoe])
    # An unreadable word in every line is not a typo but a column of something else.
    has_other_cells = len(lists) > 1 and all(UNREADABLE in winners for winners in lists)
    counts = {len(winners) - winners.count(UNREADABLE) for winners in lists}
    if (has_other_cells or are_many) and len(counts) == 1 and max(counts) <= _LONGEST_ROW:
        cause = f"each line names {max(counts)} sides, too few for a shoe: some may be bets."
        raise AmbiguousFileError(cause, offers + [one_shoe] * (len(columns) in (0, len(lists[0]))))


def _are_windows(lists: Sequence[str]) -> bool:
    """Whether each list is the previous one moved on by a round.

    By chance, a list overlaps the next by n winners about once in 2.4 ** n.
    """
    steps = [(a, b) for a, b in pairwise(lists) if a != b]
    overlaps = [len(b) - 1 for a, b in steps if b[:-1] in (a[1:], a) and len(b) > 1]
    return len(overlaps) >= max(3, 0.8 * len(steps)) and sum(overlaps) >= 9


# --- Bead plates: six rows for each shoe, filled down the columns


def read_bead_plates(lines: Sequence[TextLine], options: ReadOptions) -> FoundShoes | None:
    """Read bead plates, or return None for other lines. The user must give their direction."""
    asked = options.order == "down-columns"
    if not asked and (options.order or options.shoe_per):
        return None
    groups = groupby(lines, lambda line: _is_row(line, options))
    plates = []
    for plate in (list(group) for is_row, group in groups if is_row):
        widths = [len(tokens_of(line.text)) for line in plate[: ROWS + 1]]
        is_even = widths == sorted(widths, reverse=True) and widths[0] - widths[-1] <= 1
        is_plate = len(widths) == ROWS and is_even and widths[-1] * ROWS <= options.longest_shoe
        if asked and not is_plate:
            cause = f"line {plate[0].number} starts no bead plate of six even rows."
            raise UsageError(f"{cause} Leave out {setting('order')}.")
        if not asked and (not is_plate or widths[0] < 3):
            return None
        plates.append(plate)
    if not plates:
        return None
    if not asked:
        cause = f"the six even rows from line {plates[0][0].number} may be a bead plate."
        across = Offer("order", "oldest-first", "if they run left to right")
        raise AmbiguousFileError(cause, [Offer("order", "down-columns", "if so"), across])
    as_lines = replace(options, order=None, shoe_per="line")
    if shoes := read_winner_lists([_as_one_line(plate) for plate in plates], as_lines):
        shoes.notes = ["Bead plates, read down the columns; each block of six rows is a shoe."]
    return shoes


def _is_row(line: TextLine, options: ReadOptions) -> bool:
    tokens = tokens_of(line.text[:400])
    winners = sum(is_winner(token, options.codes) for token in tokens)
    return winners * 2 > len(tokens) and not tokens[0].isdigit()


def _as_one_line(plate: Sequence[TextLine]) -> TextLine:
    columns = zip_longest(*(tokens_of(line.text) for line in plate))
    return plate[0]._replace(text=",".join(cell for column in columns for cell in column if cell))

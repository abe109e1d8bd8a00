"""The layout with a shoe on each line (`BPPTB`, `1,B,P,T`, `B3 P2 T`), or a winner on each."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import dropwhile, groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from advisor.records.layouts.shoe_ends.split import shoes_as_marked, split_shoes
from advisor.records.options import ReadOptions, ask_for_codes
from advisor.records.schema import FoundShoes
from advisor.records.words.lines import Line, left_out, split_label, tokens_of, without_comments
from advisor.records.words.spellings import code_key, is_marker
from advisor.records.words.winner_runs import UNREADABLE, Run, check_length, joined, read_run

_SEPARATORS = " \t,;|"
_NO_ROUND = re.compile(r"(?i)[ _](?:wins?|won)\b|\s#.*")
_EMPTY_CELL = re.compile(r"(?<=[,;]) ?(?=[,;])")
_COUNTED = re.compile(r"(?i)\b([bp])[0-9]\b")


class _Parsed(NamedTuple):
    label: str | None
    lead: Run  # words before the first winner: a name, a date, or a slip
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


class _Entry(NamedTuple):
    """A line that gives rounds, with running counts of the markers and blank lines above it."""

    line: Line
    name: str | None
    run: Run
    marked: int
    blank: int


def read_sequences(lines: Sequence[Line], options: ReadOptions) -> FoundShoes | None:
    """None if the lines hold no winners."""
    notes: list[str] = []
    lines = _without_scores(without_comments(lines, notes), notes)
    if not options.codes:
        _refuse_bare_codes(lines)
    parse = _parser(options.codes, numbered=_starts_with_ids(lines, options.codes))
    parsed, rounds = [], 0
    for line in lines:
        parsed.append(parse(line.text))
        check_length(rounds := rounds + len(parsed[-1].run.winners))
    data = [each for each in parsed if each.is_data]
    if all(each.run.is_all_ties for each in data):
        return None
    body = dropwhile(lambda pair: not pair[1].is_data, zip(lines, parsed, strict=True))
    others = sum(not (each.is_data or is_marker(line.text)) for line, each in body if each.words)
    if others > len(data):
        return None
    singles = sum(_is_single(each) for each in data)
    has_shoe_lines = singles * 2 <= len(data) or options.shoe_per == "line"
    entries = _entries(lines, parsed, notes, has_shoe_lines=has_shoe_lines)
    frame = _frame(entries)
    if options.shoe_per == "line" or (
        options.shoe_per is None and has_shoe_lines and not _is_wrapped(entries, options)
    ):
        notes.insert(0, "Winners only: each list of them is a shoe.")
        if len(entries) > 1:
            notes.append("If a shoe runs over several lines, use --shoe-per block or file.")
        names = [entry.name for entry in entries]
        return shoes_as_marked(frame.with_columns(shoe="entry"), names, options, notes)
    if any(entry.line.shoe for entry in entries):
        ids = pl.Series([entry.line.shoe for entry in entries], dtype=pl.Categorical)
        frame = frame.with_columns(shoe_id=ids.gather(frame["entry"]))
    return split_shoes(frame, options, ["Winners only, in order.", *notes])


def _is_single(line: _Parsed) -> bool:
    """One round, or one streak such as `B3`: too little to be a shoe."""
    return len(line.run.winners) == 1 or line.is_streak


def _parser(codes: Mapping[str, int], *, numbered: bool) -> Callable[[str], _Parsed]:
    read_token = cache(lambda token: read_run(token, codes))

    @cache
    def parse(text: str) -> _Parsed:
        label, rest = split_label(text)
        if label and _is_results(label, codes):
            label, rest = None, text
        cells = _EMPTY_CELL.sub("-", _NO_ROUND.sub("", rest).strip(_SEPARATORS))
        tokens = tokens_of(cells)
        if numbered and label is None and len(tokens) > 1:
            label, *tokens = tokens
        runs = list(map(read_token, tokens))
        first = next((at for at, run in enumerate(runs) if run.readable), len(runs))
        is_streak = len(tokens) == first + 1 and bool(re.fullmatch(r"\D\d+", tokens[-1]))
        return _Parsed(label, joined(runs[:first]), joined(runs[first:]), len(runs), is_streak)

    return parse


def _is_results(label: str, codes: Mapping[str, int]) -> bool:
    """Whether what looks like a label is winners before a stray colon, as in `B P: T`."""
    tokens = tokens_of(label)
    return len(tokens) > 1 and all(read_run(token, codes).readable for token in tokens)


def _starts_with_ids(lines: Sequence[Line], codes: Mapping[str, int]) -> bool:
    """Whether each line starts with its number, which could pass for a winner's code."""
    rows = [tokens for line in lines[:1000] if (tokens := tokens_of(line.text[:40]))]
    firsts = [code_key(row[0]) for row in rows if row[0].isdigit()]
    distinct = len(set(firsts)) == len(firsts) > 1 and len(firsts) >= len(rows) - 1
    return bool(codes) and distinct and not set(firsts) <= codes.keys()


def _entries(
    lines: Sequence[Line], parsed: list[_Parsed], notes: list[str], *, has_shoe_lines: bool
) -> list[_Entry]:
    data = [each for each in parsed if each.is_data]
    all_lead = len(data) > 1 and all(each.lead.winners for each in data)
    entries: list[_Entry] = []
    titles, empty_shoes, marked, blank = [], [], 0, 0
    for line, each in zip(lines, parsed, strict=True):
        text = line.text.strip(_SEPARATORS)
        lead = [word for word in each.lead.faults if word != "-"]
        lead_is_name = all_lead or each.has_number
        if not text:
            blank += 1
        elif not each.is_data and is_marker(text):
            marked += 1
        elif not each.is_data and not entries and not line.shoe:
            titles.append(line.number)
        elif has_shoe_lines and (not each.words or (text.isdigit() and not each.is_data)):
            empty_shoes.append(line.number)
        else:
            name = line.shoe or each.label or (lead[0] if lead and lead_is_name else None)
            run = each.run if lead_is_name or not lead else joined([each.lead, each.run])
            run = run if run.readable else Run.unreadable(text)
            entries.append(_Entry(line, name, run, marked, blank))
    if any(len(each.lead.winners) > 1 and each.has_number for each in data):
        notes.append("Numbers and words before a line's first winner are not used.")
    notes += left_out("title line", titles) + left_out("empty shoe", empty_shoes)
    return entries


def _is_wrapped(entries: list[_Entry], options: ReadOptions) -> bool:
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


def _frame(entries: list[_Entry]) -> pl.DataFrame:
    whole = joined([entry.run for entry in entries])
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


def _without_scores(lines: list[Line], notes: list[str]) -> list[Line]:
    """Runs take turns. Where `B9` often follows `B7`, the number is the winning total."""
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


def _refuse_bare_codes(lines: Sequence[Line]) -> None:
    texts = [split_label(line.text[:2000])[1] for line in lines[:500]]
    written = [tokens for text in texts if not is_marker(text) and (tokens := tokens_of(text))]
    rows = [row for row in written if row[-1].lstrip("-")[:1].isdigit()]
    if len(rows) * 2 < len(written):
        return
    # The first of several words on each of several lines may be a shoe's number.
    tokens = [token for row in rows for token in (row[1:] if len(row) > 1 < len(rows) else row)]
    coded = [key for key in map(code_key, tokens) if re.fullmatch("-1|[0-3]+", key)]
    digits = re.findall("-1|[0-3]", " ".join(coded))
    if len(digits) > max(1, 4 * (len(tokens) - len(coded))) and len(set(digits)) <= 3:
        raise ask_for_codes("the file", set(digits))

"""The layout with a shoe on each line (`BPPTB`, `1,B,P,T`, `B3 P2 T`), or a winner on each."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from itertools import dropwhile, groupby
from typing import NamedTuple

import numpy as np
import polars as pl

from advisor.game.rules import WINNERS
from advisor.records.doubts import ask_for_codes
from advisor.records.layouts.list_doubts import refuse_other_lists
from advisor.records.layouts.shoe_ends.split import shoes_as_marked, split_shoes
from advisor.records.memory import check_room
from advisor.records.notes import Step
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes
from advisor.records.words.lines import (
    Line,
    left_out,
    split_label,
    titles_left_out,
    tokens_of,
    without_comments,
)
from advisor.records.words.spellings import code_key, is_date, is_marker, read_winner
from advisor.records.words.winner_runs import (
    UNREADABLE,
    Run,
    check_length,
    is_run,
    joined,
    read_run,
)
from advisor.results import Note

_SEPARATORS = " \t,;|"
_NO_ROUND = re.compile(r"(?i)(?<!has)[ _](?:wins?|won)\b(?! with| by)|\s#.*")
_CELL = re.compile(r"[^,;|\t]+")
_EMPTY_CELL = re.compile(r"(?<=[,;]) ?(?=[,;])")
_LIST = re.compile(r"([^\[\]]{0,30})\[([^\[\]]*+)\]")
_CODED = re.compile(r"(?:[0-3][, ]++)++[0-3]")
_LOST = re.compile(r"(?i)\blos(?:e|es|t|s)\b")
_DAY = re.compile(r"(?i)\b(?:mon|tues|wednes|thurs|fri|satur|sun)?day\b")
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


def read_winner_lists(lines: Sequence[Line], options: ReadOptions) -> FoundShoes | None:
    """None if the lines hold no winners."""
    notes: list[Note] = []
    lines = _without_scores(_one_list_each(without_comments(lines, notes)), notes)
    if sum(bool(_LOST.search(line.text[:2000])) for line in lines[:200]) * 10 > len(lines[:200]):
        return None  # the sides in a log of bets are not the winners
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
        notes.insert(0, Step.SHOE_A_LIST())
        names = [entry.name for entry in entries]
        if options.shoe_per is None:
            lists = [entry.run.winners for entry in entries]
            refuse_other_lists(lists, entries[0].line, options.codes)
            notes += [] if any(names) else _may_run_on(entries, options)
        return shoes_as_marked(frame.with_columns(shoe="entry"), names, options, notes)
    if any(entry.line.shoe for entry in entries):
        ids = pl.Series([entry.line.shoe for entry in entries], dtype=pl.Categorical)
        frame = frame.with_columns(shoe_id=ids.gather(frame["entry"]))
    return split_shoes(frame, options, [Step.WINNERS_IN_ORDER(), *notes])


def _one_list_each(lines: list[Line]) -> list[Line]:
    """Part lists that stand in one line, as in `0[B, P, P]1[P, T, B]`. What leads one names it."""
    parted = []
    for line in lines:
        lists = _LIST.findall(line.text) if "]" in line.text and not line.shoe else []
        if len(lists) > 1 and _are_lists(line.text, lists):
            named = [
                (" ".join(tokens_of(lead)).strip("=") or None, inside) for lead, inside in lists
            ]
            parted += [Line(line.number, inside, name) for name, inside in named]
        else:
            parted.append(line)
    return parted


def _are_lists(text: str, lists: list[tuple[str, str]]) -> bool:
    several = sum(is_run(inside, {}) or bool(_CODED.fullmatch(inside)) for _, inside in lists)
    return several * 2 > len(lists) and not _LIST.sub("", text).strip(" ,;")


def _may_run_on(entries: list[_Entry], options: ReadOptions) -> list[Note]:
    """The other way to take the lines, if it gives shoes of a possible length."""
    blocks = [list(block) for _, block in groupby(entries, lambda entry: entry.blank)]
    sizes = [sum(len(entry.run.winners) for entry in block) for block in blocks]
    is_marked = entries[0].marked != entries[-1].marked
    if is_marked or len(blocks) == len(entries) or max(sizes) > options.longest_shoe:
        return []
    return [Step.SHOES_MAY_RUN_ON(unit="block" if len(blocks) > 1 else "file")]


def _is_single(line: _Parsed) -> bool:
    """One round, or one streak such as `B3`: too little to be a shoe."""
    return len(line.run.winners) == 1 or line.is_streak


def _parser(codes: Mapping[str, int], *, numbered: bool) -> Callable[[str], _Parsed]:
    read_token = cache(lambda token: read_run(token, codes))

    phrases = sorted((code for code in codes if len(tokens_of(code)) > 1), key=len, reverse=True)

    @cache
    def parse(text: str) -> _Parsed:
        for phrase in phrases:
            text = re.sub(f"(?i){re.escape(phrase)}", WINNERS[codes[phrase]], text)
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
        return _Parsed(label, joined(runs[:first]), joined(runs[first:]), len(runs), is_streak)

    return parse


def _words_or_phrase(cell: str) -> list[str]:
    """A winner may take several words, as in "It is a tie"."""
    words = tokens_of(cell)
    is_phrase = len(words) > 1 and not re.search(r"\d", cell) and read_winner(cell) is not None
    return [cell] if is_phrase else words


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
    lines: Sequence[Line], parsed: list[_Parsed], notes: list[Note], *, has_shoe_lines: bool
) -> list[_Entry]:
    data = [each for each in parsed if each.is_data]
    all_lead = len(data) > 1 and all(each.lead.winners for each in data)
    # Where every list says "Shoe 1:", a line such as "Shoe 2: smudged" heads no rounds below it.
    all_say_shoe = has_shoe_lines and all(is_marker(each.label or "") for each in data)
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
            empty_shoes += [line.number] if all_say_shoe and each.label else []
        elif not each.is_data and not entries and not line.shoe:
            titles.append(line.number)
        elif has_shoe_lines and (not each.words or (text.isdigit() and not each.is_data)):
            empty_shoes.append(line.number)
        elif has_shoe_lines and entries and _is_heading(line, each, entries[-1]):
            titles.append(line.number)
        else:
            name = line.shoe or each.label or (lead[0] if lead and lead_is_name else None)
            run = each.run if lead_is_name or not lead else joined([each.lead, each.run])
            run = run if run.readable else Run.unreadable(text)
            entries.append(_Entry(line, name, run, marked, blank))
    if any(len(each.lead.winners) > 1 and each.has_number for each in data):
        notes.append(Step.LEADING_WORDS())
    notes += titles_left_out(titles) + left_out("empty shoe", empty_shoes)
    return entries


def _is_heading(line: Line, parsed: _Parsed, above: _Entry) -> bool:
    """Words between named shoes, or a day between any. Other words may be rounds mistyped."""
    if line.shoe or parsed.label or parsed.run.readable:
        return False
    is_day = bool(_DAY.search(line.text)) or is_date(line.text.strip(_SEPARATORS))
    return is_day or bool(above.name and re.search(r"[^\W\d]{3}", line.text))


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
    check_room(110 * len(whole.winners))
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


def _without_scores(lines: list[Line], notes: list[Note]) -> list[Line]:
    """Runs take turns. Where `B9` often follows `B7`, the number is the winning total."""
    start = " ".join(line.text[:1000] for line in lines[:200])
    counted = len(_COUNTED.findall(start))
    repeats = len(re.findall(r"(?i)\b([bp])[0-9][ ,;\t]+(?=\1[0-9]\b)", start))
    if repeats >= 2 and repeats * 4 >= counted:
        notes.append(Step.NUMBER_IS_TOTAL())
        scored = re.compile(r"(?i)\b([bpt])[0-9]\b")
        return [line._replace(text=scored.sub(r"\1", line.text)) for line in lines]
    if counted:
        notes.append(Step.NUMBER_IS_RUN())
    return lines


def _refuse_bare_codes(lines: Sequence[Line]) -> None:
    labelled = [(line.text, split_label(line.text[:2000])[1]) for line in lines[:500]]
    # A heading such as "Shoe 2 (table 3)" goes on in words, and a shoe of codes does not.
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

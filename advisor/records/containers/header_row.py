"""Find the row of headings among titles, comments and data."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from advisor.records.words.column_roles import FORECAST, role_of
from advisor.records.words.lines import is_comment, split_label
from advisor.records.words.spellings import is_cards, is_marker, read_winner
from advisor.records.words.stake_words import stake_roles_of
from advisor.records.words.winner_runs import is_run

ROWS_TO_FIND_HEADER = 60
SHOE_HEADING = re.compile(r"(?i)\s*shoe[\W_]*\d+\s*")

Row = Sequence[str | None]

STREAK = re.compile(r"(?i)[bpt]\d+")
# A round's row may name this many sides: the winner, a bet and a prediction.
MOST_WINNERS = 3
_FIRST_CARDS = {"p1", "p2", "b1", "b2"}
_SIDE_NAMES = {"player", "banker", "tie_mark", "player_mark", "banker_mark"}


class Header(NamedTuple):
    row: int = -1
    headings: Sequence[str] = ()
    score: int = 0  # 0 if there is no header


def find_header(rows: Sequence[Row], chosen: Sequence[str] = ()) -> Header:
    """The row that names most. `chosen` are the headings that the user gave, in lower case."""
    best, results_above = Header(), False
    start = [[(cell or "").strip() for cell in row] for row in rows[:ROWS_TO_FIND_HEADER]]
    filled = [(at, row) for at, row in enumerate(start) if any(row)]
    for place, (at, row) in enumerate(filled):
        above = filled[place - 1][1] if place else []
        below = filled[place + 1][1] if place + 1 < len(filled) else []
        if not (_is_like(row, below) or _is_like(row, above) or _fills_winner(row, best)):
            for headings in (row, _under_groups(above, row)):
                score = header_score(headings, chosen)
                # One telling word, such as "Shoe", is no header once the rounds have begun.
                if score > max(best.score, results_above):
                    best = Header(at, headings, score)
        results_above = results_above or any(map(_is_result, row))
    return best


def unknown_header(rows: Sequence[Row]) -> Header:
    """A row of words, one over each cell of the first data, is a header though we know none."""
    above = Header()
    for at, row in enumerate(rows[:ROWS_TO_FIND_HEADER]):
        cells = [(cell or "").strip() for cell in row]
        filled = {place for place, cell in enumerate(cells) if cell}
        if not filled or is_comment(cells[min(filled)]):
            continue
        if all(_is_word(cells[place]) for place in filled) and not is_marker(" ".join(cells)):
            above = Header(at, cells, 1)
            continue
        named = {place for place, heading in enumerate(above.headings) if heading}
        if len(named) == 1:  # a title, unless it warns that these are no winners
            warns = re.search(FORECAST, "".join(above.headings).lower())
            return above if named == filled and warns and _is_result("".join(cells)) else Header()
        return above if len(named & filled) > 1 and filled - {0} <= named else Header()
    return Header()


def is_title_of_shoes(header: Header, rows: Sequence[Row]) -> bool:
    """Whether words parted by spaces stand over whole shoes, and so head no columns.

    A title may well hold a word that could be a heading, as "Friday at the Star" does.
    """

    def is_shoe(words: list[str]) -> bool:
        label, rest = split_label(" ".join(words))
        if label and is_run(rest, {}):
            return True
        fits = len(words) == len(header.headings)
        return not fits and sum(map(_is_result, words)) > MOST_WINNERS and is_run(rest, {})

    below = [words for row in rows[header.row + 1 :] if (words := list(filter(None, row)))]
    with_results = [row for row in below if any(_is_result(w) or is_run(w, {}) for w in row)]
    return sum(map(is_shoe, with_results)) * 2 > len(with_results)


def _is_marker_in_pieces(cells: Sequence[str]) -> bool:
    """As "Shoe number 2" or "Second shoe" is, parted at its spaces. `shoe p1 p2` is a header."""
    has_number = any(cell.strip("#:.").isdigit() for cell in cells)
    is_in_words = all(len(cell) > 1 and not re.search(r"\d", cell) for cell in cells)
    return (has_number or is_in_words) and is_marker(" ".join(cells))


def _is_word(cell: str) -> bool:
    is_data = _is_data(cell) or _is_result(cell) or is_run(cell, {})
    return not is_data and not cell[0].isdigit()


def header_score(row: Row, chosen: Sequence[str] = ()) -> int:
    """How many things this row names. A row of results, such as "Banker, Player", names none."""
    cells = [cell.strip() for cell in row if cell and cell.strip()]
    if sum(bool(SHOE_HEADING.fullmatch(cell)) for cell in cells) > 1:
        return 2
    if len(cells) == 1 and is_marker(cells[0]) and role_of(cells[0]) != "shoe":
        return 0
    if len(cells) > 1 and _is_marker_in_pieces(cells):
        return 0
    if any(len(cell) > 2 and not cell.upper().strip("BPT") for cell in cells):
        return 0
    roles = {role for cell in cells if (role := role_of(cell)) and role not in ("wager", "decks")}
    about_stakes = [
        cell for cell in cells if stake_roles_of(cell) and role_of(cell) in (None, "wager")
    ]
    if len(about_stakes) > 1:
        roles.update(about_stakes)
    if named := sum(cell.lower() in chosen for cell in cells):
        return len(roles) + named
    results = [cell for cell in cells if _is_result(cell)]
    data = sum(map(_is_data, cells))
    repeats = len(set(results)) < len(results)
    if any(map(STREAK.fullmatch, results)) and (repeats or not roles >= _FIRST_CARDS):
        return 0
    is_one_result = read_winner(" ".join(cells)) is not None and "winner" not in map(
        str.lower, cells
    )
    if (repeats and len(results) > 3) or is_one_result:
        return 0
    if roles <= _SIDE_NAMES:
        return 2 if len(roles) > 1 and not data and not repeats else 0
    return len(roles) if data < len(roles) else 0


@lru_cache(maxsize=4096)
def _is_result(cell: str) -> bool:
    return read_winner(cell) is not None or bool(STREAK.fullmatch(cell))


@lru_cache(maxsize=4096)
def _is_data(cell: str) -> bool:
    return role_of(cell) is None and (is_cards(cell[:40], 1) or cell.replace(".", "").isdigit())


def _is_like(row: Sequence[str], other: Sequence[str]) -> bool:
    """Whether words such as "Banker" stand next to more of the same, and so are results too."""
    named = [at for at, cell in enumerate(row) if _is_result(cell)]
    beside = [other[at] for at in named if at < len(other) and other[at]]
    enough = len(beside) >= min(2, len(named)) or sum(map(_is_result, other)) > 1
    return enough and all(map(_is_result, beside)) and any(cell.upper() != "T" for cell in beside)


def _fills_winner(row: Sequence[str], header: Header) -> bool:
    pairs = zip(header.headings, row, strict=False)
    return any(role_of(heading) == "winner" and _is_result(cell) for heading, cell in pairs)


def _under_groups(above: Row, headings: Sequence[str]) -> list[str]:
    """Headings such as "Card 1" joined to the "Player" that stands over them."""
    if not {"player", "banker"} <= {role_of(cell) for cell in above if cell}:
        return []
    if is_marker(" ".join(filter(None, headings))) and "123" not in "".join(headings):
        return []  # the row above is then a shoe's winners
    joined, group = [], ""
    for at, heading in enumerate(headings):
        over = (above[at] if at < len(above) else None) or ""
        group = over or group
        both = f"{group} {heading}"
        is_side = role_of(group) in ("player", "banker") and heading and role_of(both)
        joined.append(both if is_side else heading or over)
    numbers_cards = "".join(headings).count("123") == 2
    is_header = numbers_cards or not any(_is_data(cell) or _is_result(cell) for cell in headings)
    return joined if is_header else []

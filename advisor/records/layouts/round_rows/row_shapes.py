"""Whether a grid's rows look like one round each, as against a shoe or a stretch of cards."""

import re
from collections.abc import Mapping

from advisor.records.containers.grid import Grid
from advisor.records.containers.header_row import MOST_WINNERS, Row
from advisor.records.options import ReadOptions
from advisor.records.stakes import StatedResult
from advisor.records.words.column_roles import role_of
from advisor.records.words.lines import tokens_of
from advisor.records.words.spellings import code_key, is_cards, read_winner
from advisor.records.words.stake_words import read_result
from advisor.records.words.winner_runs import is_run

_ROWS_TO_TELL = 200
_WIDEST_WITHOUT_HEADER = 20


def has_a_round_a_row(grid: Grid, options: ReadOptions) -> bool:
    start = grid.cells[:_ROWS_TO_TELL, : len(grid.headings)].rows()
    rows = [row for row in start if _filled(row)]
    if options.columns or not rows:
        return bool(rows)
    if options.shoe_per == "line":
        return False
    if grid.has_header:
        shoes = sum(_is_shoe_under_header(row, grid.headings, options.codes) for row in rows)
        return shoes * 2 <= len(rows)
    if options.burn is not None and all(is_cards(cell, 1) for cell in _filled(rows[-1])):
        return False
    if any(
        len(cell) > 1 and read_result(cell) == StatedResult.LOST
        for row in rows
        for cell in _filled(row)
    ):
        return True  # a log of bets, in which PUSH is no second winner
    shoes = sum(_is_shoe(row, options.codes) for row in rows)
    is_narrow = max(len(_filled(row)) for row in rows) <= _WIDEST_WITHOUT_HEADER
    return is_narrow and shoes <= 0.1 * len(rows)


def is_header_of_lists(grid: Grid, options: ReadOptions) -> bool:
    """Whether the header, if there is one, leaves the rows free to be lists of winners or cards."""
    named = [heading for heading in grid.headings if heading]
    if options.columns:
        return not named
    if len(named) < 2:
        return all(role_of(heading) != "wager" for heading in named)
    is_series = len(named) > 3 and len(set(map(_series_of, named[1:]))) == 1
    return is_series or not has_a_round_a_row(grid, options)


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and cell.strip()]


def _is_shoe(row: Row, codes: Mapping[str, int]) -> bool:
    return _count_winners(row, codes) > 1 or any(is_run(cell, codes) for cell in _filled(row))


def _is_shoe_under_header(row: Row, headings: list[str], codes: Mapping[str, int]) -> bool:
    """Several winners under no headings, or under one series such as `Hand 1`, `Hand 2`."""
    over = [
        heading
        for heading, cell in zip(headings, row, strict=True)
        if cell and read_winner(cell, codes) is not None
    ]
    kinds = set(map(_series_of, over)) - {""}
    is_series = len(kinds) <= 1 and "wager" not in map(role_of, kinds)
    return len(over) > 1 and is_series and _count_winners(row, codes) > 1


def _series_of(heading: str) -> str:
    return re.sub(r"\d+(?:st|nd|rd|th)?|\s", "", heading.lower())


def _count_winners(row: Row, codes: Mapping[str, int]) -> int:
    """Beside other cards a T is a ten. Codes count only in a row of little else."""
    cells = _filled(row)
    if codes:
        parted = ([cell] if code_key(cell) in codes else tokens_of(cell) for cell in cells)
        tokens = [token for each in parted for token in each]
        coded = sum(read_winner(token, codes) is not None for token in tokens)
        if coded > MOST_WINNERS or coded == len(tokens):
            return coded
    winners = [cell for cell in cells if read_winner(cell) is not None]
    cards = sum(is_cards(cell, 1) for cell in cells if cell not in winners)
    return sum(cell.upper() != "T" for cell in winners) if cards > 1 else len(winners)

"""Whether a grid's rows look like one round each, as against a shoe or a stretch of cards."""

import re
from collections.abc import Mapping

from advisor.records.containers.grid import Grid
from advisor.records.containers.header_row import Row
from advisor.records.options import ReadOptions
from advisor.records.words.lines import tokens_of
from advisor.records.words.spellings import is_cards, read_winner
from advisor.records.words.winner_runs import is_run

_ROWS_TO_TELL = 200
_WIDEST_WITHOUT_HEADER = 20
# A round's row may name this many sides: the winner, a bet and a prediction.
_MOST_WINNERS = 3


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
    shoes = sum(_is_shoe(row, options.codes) for row in rows)
    is_narrow = max(len(_filled(row)) for row in rows) <= _WIDEST_WITHOUT_HEADER
    return is_narrow and shoes <= 0.1 * len(rows)


def _filled(row: Row) -> list[str]:
    return [cell.strip() for cell in row if cell and cell.strip()]


def _is_shoe(row: Row, codes: Mapping[str, int]) -> bool:
    return _count_winners(row, codes) > 1 or any(is_run(cell, codes) for cell in _filled(row))


def _is_shoe_under_header(row: Row, headings: list[str], codes: Mapping[str, int]) -> bool:
    """Many winners; or several under no headings, or under a series such as `Hand 1`, `Hand 2`."""
    if _count_winners(row, {}) > _MOST_WINNERS:
        return True
    over = [
        heading
        for heading, cell in zip(headings, row, strict=True)
        if cell and read_winner(cell, codes) is not None
    ]
    kinds = {re.sub(r"[\d\s]", "", heading) for heading in over}
    return len(over) > 1 and len(kinds - {""}) <= 1 and _count_winners(row, codes) > 1


def _count_winners(row: Row, codes: Mapping[str, int]) -> int:
    """Beside other cards a T is a ten. Codes count only in a row of little else."""
    cells = _filled(row)
    if codes:
        tokens = [token for cell in cells for token in tokens_of(cell)]
        coded = sum(read_winner(token, codes) is not None for token in tokens)
        if coded > _MOST_WINNERS or coded == len(tokens):
            return coded
    winners = [cell for cell in cells if read_winner(cell) is not None]
    cards = sum(is_cards(cell, 1) for cell in cells if cell not in winners)
    return sum(cell.upper() != "T" for cell in winners) if cards > 1 else len(winners)

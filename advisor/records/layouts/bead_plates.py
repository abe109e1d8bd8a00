"""The layout of a bead plate: six rows a shoe, filled down the columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby, zip_longest

from advisor.errors import UsageError
from advisor.game.roads import ROWS
from advisor.records.doubts import Doubt, Offer
from advisor.records.layouts.winner_lists import read_winner_lists
from advisor.records.notes import Step
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes
from advisor.records.words.lines import Line, tokens_of
from advisor.records.words.spellings import read_winner
from advisor.settings import setting


def read_bead_plates(lines: Sequence[Line], options: ReadOptions) -> FoundShoes | None:
    """None unless the lines have that shape. It never shows which way they run, so we ask."""
    asked = options.order == "down-columns"
    if not asked and (options.order or options.shoe_per):
        return None
    plates = []
    for is_row, group in groupby(lines, lambda line: _is_row(line, options)):
        if not is_row:
            continue
        plates.append(list(group))
        widths = [len(tokens_of(line.text)) for line in plates[-1][: ROWS + 1]]
        is_even = widths == sorted(widths, reverse=True) and widths[0] - widths[-1] <= 1
        if len(widths) != ROWS or not is_even or widths[-1] * ROWS > options.longest_shoe:
            if asked:
                place = f"line {plates[-1][0].number}"
                raise UsageError(
                    f"{place} starts no bead plate of six even rows. Leave out {setting('order')}."
                )
            return None
        if not asked and widths[0] < 3:
            return None
    if not plates:
        return None
    if not asked:
        raise Doubt(
            f"the six even rows from line {plates[0][0].number} may be a bead plate.",
            [
                Offer("order", "down-columns", "if so"),
                Offer("order", "oldest-first", "if they run left to right"),
            ],
        )
    as_lines = replace(options, order=None, shoe_per="line")
    shoes = read_winner_lists([_as_one_line(plate) for plate in plates], as_lines)
    if shoes:
        shoes.notes = [Step.BEAD_PLATES()]
    return shoes


def _is_row(line: Line, options: ReadOptions) -> bool:
    tokens = tokens_of(line.text[:400])
    winners = sum(read_winner(token, options.codes) is not None for token in tokens)
    return winners * 2 > len(tokens) and not tokens[0].isdigit()


def _as_one_line(plate: Sequence[Line]) -> Line:
    columns = zip_longest(*(tokens_of(line.text) for line in plate))
    return plate[0]._replace(text=",".join(cell for column in columns for cell in column if cell))

"""Which layout a file has. Each layout's reader returns None for a file that is not its kind."""

from collections.abc import Callable, Sequence

from advisor.records.containers.grid import Grid
from advisor.records.layouts.bead_plates import read_bead_plates
from advisor.records.layouts.card_streams import read_stream
from advisor.records.layouts.round_rows.read import read_round_table
from advisor.records.layouts.shoe_cells import shoes_as_lines
from advisor.records.layouts.winner_lists import read_sequences
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes
from advisor.records.words.lines import Line


def read_grid(
    grid: Grid, options: ReadOptions, lines: Callable[[], Sequence[Line]] | None = None
) -> FoundShoes | None:
    """`lines` gives the text that the grid was cut from, where there is one."""
    for read in (_read_shoe_cells, read_round_table):
        if shoes := read(grid, options):
            return shoes
    return read_lines((lines or grid.as_lines)(), options)


def read_lines(lines: Sequence[Line], options: ReadOptions) -> FoundShoes | None:
    for read in (read_bead_plates, read_sequences, read_stream):
        if shoes := read(lines, options):
            return shoes
    return None


def _read_shoe_cells(grid: Grid, options: ReadOptions) -> FoundShoes | None:
    if not (found := shoes_as_lines(grid, options)):
        return None
    lines, note = found
    if shoes := read_lines(lines, options):
        shoes.notes[:0] = [*grid.notes, note]
    return shoes

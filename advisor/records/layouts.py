"""Which layout a file has. Each layout's reader returns None for a file that is not its kind."""

from collections.abc import Callable, Sequence

from advisor.records.bead_plates import read_bead_plates
from advisor.records.grid import Grid
from advisor.records.lines import Line
from advisor.records.options import ReadOptions
from advisor.records.round_table import read_round_table
from advisor.records.schema import Shoes
from advisor.records.sequences import read_sequences
from advisor.records.shoe_cells import shoes_as_lines
from advisor.records.streams import read_stream


def read_grid(
    grid: Grid, options: ReadOptions, lines: Callable[[], Sequence[Line]] | None = None
) -> Shoes | None:
    """`lines` gives the text that the grid was cut from, where there is one."""
    for read in (_read_shoe_cells, read_round_table):
        if shoes := read(grid, options):
            return shoes
    return read_lines((lines or grid.as_lines)(), options)


def read_lines(lines: Sequence[Line], options: ReadOptions) -> Shoes | None:
    for read in (read_bead_plates, read_sequences, read_stream):
        if shoes := read(lines, options):
            return shoes
    return None


def _read_shoe_cells(grid: Grid, options: ReadOptions) -> Shoes | None:
    if not (found := shoes_as_lines(grid, options)):
        return None
    lines, note = found
    if shoes := read_lines(lines, options):
        shoes.notes[:0] = [*grid.notes, note]
    return shoes

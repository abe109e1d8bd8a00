"""Which layout a file has. Each layout's reader returns None for a file that is not its kind."""

from collections.abc import Sequence

from advisor.records.containers.content import Content
from advisor.records.containers.grid import Grid
from advisor.records.layouts.bead_plates import read_bead_plates
from advisor.records.layouts.card_streams import read_stream
from advisor.records.layouts.evidence import borne_out
from advisor.records.layouts.no_rounds import refuse_ledger
from advisor.records.layouts.round_rows.row_shapes import is_header_of_lists
from advisor.records.layouts.round_rows.table import read_round_table
from advisor.records.layouts.shoe_cells import shoes_as_lines
from advisor.records.layouts.winner_lists import read_winner_lists
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes
from advisor.records.words.lines import Line


def read_content(content: Content, options: ReadOptions) -> FoundShoes | None:
    grid, shoes = content.grid, None
    if grid:
        refuse_ledger(grid)
        shoes = next(filter(None, (read(grid, options) for read in GRID_LAYOUTS)), None)
    # Reading a table as lines drops its header, so the header must be one that fits such lines.
    if not shoes and (not grid or is_header_of_lists(grid, options)):
        lines = content.lines or (grid.as_lines if grid else list)
        shoes = _read_lines(lines(), options)
    return borne_out(shoes) if shoes else None


def _read_lines(lines: Sequence[Line], options: ReadOptions) -> FoundShoes | None:
    return next(filter(None, (read(lines, options) for read in LINE_LAYOUTS)), None)


def _read_shoe_cells(grid: Grid, options: ReadOptions) -> FoundShoes | None:
    if not (found := shoes_as_lines(grid, options)):
        return None
    lines, note = found
    if shoes := _read_lines(lines, options):
        shoes.notes[:0] = [*grid.notes, note]
    return shoes


# Each is tried in turn.
GRID_LAYOUTS = (_read_shoe_cells, read_round_table)
LINE_LAYOUTS = (read_bead_plates, read_winner_lists, read_stream)

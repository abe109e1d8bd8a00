"""Rows and columns of text, whatever they were saved in."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

import polars as pl

from advisor.errors import DataError
from advisor.game.cards import NO_CARD
from advisor.records.headings import role_of
from advisor.records.spellings import read_hand, read_winner

MAX_COLUMNS = 1000
ROWS_TO_FIND_HEADER = 60

SHOE_HEADING = r"(?i)\s*shoe\W*\d+\s*"

Row = Sequence[str | None]


@dataclass
class Grid:
    """`cells` has one text column for each heading, then `line`.

    JSON adds `group`, which changes where a new list of rounds begins, and `event`, which marks
    objects that are no rounds.
    """

    headings: list[str]
    cells: pl.DataFrame
    notes: list[str] = field(default_factory=list)

    def column(self, index: int) -> pl.Series:
        return self.cells.to_series(index)

    def title(self, index: int) -> str:
        heading = " ".join(self.headings[index].split())
        return repr(heading[:40]) if heading else f"column {index + 1}"

    def as_lines(self) -> list[tuple[int, str]]:
        texts = self.cells.select(
            pl.concat_str(
                self.cells.columns[: len(self.headings)], separator=",", ignore_nulls=True
            )
        ).to_series()
        return list(zip(self.cells["line"], texts, strict=True))


def check_width(columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise DataError(f"over the limit of {MAX_COLUMNS:,} columns. Keep only those about rounds.")


def is_data(cell: str) -> bool:
    hand = read_hand(cell[:40])
    return (bool(hand) and max(hand) < NO_CARD) or cell.strip().replace(".", "").isdigit()


def header_score(row: Row, chosen: Sequence[str] = ()) -> int:
    """How many things this row names. A row of results, such as "Banker, Player", names none."""
    cells = [cell.strip() for cell in row if cell and cell.strip()]
    roles = {role_of(cell) for cell in cells if not cell.isdigit()} - {None, "wager"}
    named = sum(cell.lower() in chosen for cell in cells)
    winners = [cell for cell in cells if read_winner(cell) is not None]
    data = [cell for cell in cells if is_data(cell) and role_of(cell) is None]
    if sum(bool(re.fullmatch(SHOE_HEADING, cell)) for cell in cells) > 1:
        return 2
    if len(winners) > 3 or (len(data) >= len(roles) + named and not named):
        return 0
    if roles <= {"player", "banker", "tie_mark", "player_mark", "banker_mark"} and not named:
        return 2 if len(roles) > 1 and len(winners) == len(roles) else 0
    return len(roles) + named


def find_header(rows: Sequence[Row], chosen: Sequence[str] = ()) -> tuple[int, list[str], int]:
    """The header's row, its headings and its score, which is 0 if there is no header."""
    best: tuple[int, list[str], int] = (-1, [], 0)
    for at, row in enumerate(rows[:ROWS_TO_FIND_HEADER]):
        headings = [cell or "" for cell in row]
        candidates = [headings]
        numbers_cards = "".join(map(str.strip, headings)).count("123") == 2
        if at and (numbers_cards or header_score(headings, chosen)):
            candidates.append(_under_groups(rows[at - 1], headings))
        for candidate in candidates:
            if (score := header_score(candidate, chosen)) > best[2]:
                best = at, candidate, score
    return best


def _under_groups(above: Row, headings: Sequence[str]) -> list[str]:
    """Headings such as "Card 1" joined to the "Player" that stands over them."""
    joined, group = [], ""
    for at, heading in enumerate(headings):
        group = (above[at] if at < len(above) else None) or group
        both = f"{group} {heading}"
        is_side = role_of(group) in ("player", "banker") and heading.strip()
        joined.append(both if is_side and role_of(both) else heading)
    return joined


def headed(cells: pl.DataFrame, chosen: Sequence[str]) -> Grid:
    """A grid from cells (and `line`) whose header, if any, is still among the rows."""
    width = cells.width - 1
    check_width(width)
    at, headings, _ = find_header(cells.head(ROWS_TO_FIND_HEADER).drop("line").rows(), chosen)
    notes = (
        [f"Header on line {cells['line'][at]}; the lines above it are left out."] if at > 0 else []
    )
    return Grid(headings or [""] * width, cells.slice(at + 1), notes)

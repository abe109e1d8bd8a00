"""Choose a file's layout, and require evidence for it.

Each layout's reader returns None for a file that is not of its kind.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np
import polars as pl

from advisor.errors import DataError
from advisor.game.cards import NO_CARD
from advisor.game.shoe import MAX_DECKS
from advisor.records.containers.grid import MOSTLY, Column, Content, Grid
from advisor.records.headings import SHOE_HEADING, STREAK, role_of
from advisor.records.layouts.card_streams import read_stream
from advisor.records.layouts.columns import ambiguous, index_of
from advisor.records.layouts.round_table import is_header_of_lists, read_round_table
from advisor.records.layouts.winner_lists import read_bead_plates, read_winner_lists
from advisor.records.lines import TextLine, is_run, tokens_of
from advisor.records.notes import AmbiguousFileError, TitlesLeftOut
from advisor.records.options import ReadOptions
from advisor.records.schema import FoundShoes, card_matrix, judge
from advisor.records.vocabulary import code_key, is_cards, is_empty, plain, whole_number
from advisor.text import counted

_LEDGER_COLUMNS = {"strategy", "trip", "bet", "stake", "expected_profit"}


def read_content(content: Content, options: ReadOptions) -> FoundShoes | None:
    """The shoes in one file, sheet or table. None if no layout fits."""
    decks = _stated_decks(content)
    if decks and not options.decks_are_chosen:
        options = replace(options, decks=decks)
    grid, shoes = content.grid, None
    if grid:
        if set(map(plain, grid.headings)) >= _LEDGER_COLUMNS and not options.columns:
            raise DataError(
                "this is the ledger of a backtest, not shoes: it has only the rounds that were bet "
                "on, once for each stake. Give the shoes that the backtest ran on."
            )
        shoes = _read_shoe_cells(grid, options) or read_round_table(grid, options)
    # Reading a table as lines drops its header, so the header must be one that suits such lines.
    if not shoes and (not grid or is_header_of_lists(grid, options)):
        shoes = _read_lines(content.all_lines(), options)
    if not shoes:
        return None
    # Without column headings, many invalid rounds suggest that the layout was guessed wrongly.
    if not shoes.is_labelled and (lack := lack_of_evidence(shoes)):
        raise AmbiguousFileError(f"no heading says where the results are, and {lack}")
    options.applied.update(("order", "shoe_per"))
    shoes.notes[:0] = content.notes
    if decks:
        shoes.decks = decks
        shoes.notes.append(f"The file gives the number of decks as {decks}.")
    return shoes


def _read_lines(lines: Sequence[TextLine], options: ReadOptions) -> FoundShoes | None:
    if shoes := read_bead_plates(lines, options) or read_winner_lists(lines, options):
        options.applied.add("codes")
    elif shoes := read_stream(lines, options):
        options.applied.add("burn")
    return shoes


# --- The number of decks, where a file states it

_TITLE_LINES = 10
_DECK_WORDS = {"single": 1, "one": 1, "double": 2, "two": 2, "four": 4, "six": 6, "eight": 8}
_DECKS_IN_TITLE = re.compile(
    rf"(?i)\bdecks\s*[:=,;\t][\s,]*(\d\d?)\b(?![.,]\d)"
    rf"|(?<![\d.])\b(\d\d?|{'|'.join(_DECK_WORDS)})[- ]decks?\b"
)
_ABOUT_DEPTH = re.compile(r"(?i)penetration|\bcut|left|remain|dealt|deep")


def _stated_decks(content: Content) -> int | None:
    """The number of decks, if the file states exactly one and that is possible."""
    stated = {content.decks} - {None} or _decks_in_columns(content) or _decks_in_titles(content)
    return stated.pop() if len(stated) == 1 and stated <= set(range(1, MAX_DECKS + 1)) else None


def _decks_in_columns(content: Content) -> set[int | None]:
    named = [grid.columns[at] for at in grid.headed("decks")] if (grid := content.grid) else []
    texts = (text for column in named for text in column.series.drop_nulls().unique().head(50))
    return {whole_number(text) for text in texts if not is_empty(text) and role_of(text) != "decks"}


def _decks_in_titles(content: Content) -> set[int | None]:
    grid = content.grid
    if grid is None or grid.all_rows is None:
        lines = content.lines()[:_TITLE_LINES] if grid is None and content.lines else []
    else:
        first_data = grid.cells["line"].first() if grid.has_header else None
        lines = list(takewhile(lambda line: line.number != first_data, grid.as_lines(_TITLE_LINES)))
    return {
        _DECK_WORDS.get((found[2] or "").lower()) or int(found[1] or found[2])
        for line in lines
        if not _ABOUT_DEPTH.search(title := re.sub(",(?=[A-Za-z])", " ", line.text[:200]))
        for found in _DECKS_IN_TITLE.finditer(title)
    }


# --- Evidence that the layout was guessed rightly

_ROUNDS_WEIGHED = 100_000


def lack_of_evidence(shoes: FoundShoes) -> str | None:
    """The complaint, unless sound rounds outnumber faulty ones and unexplained lines together."""
    frame = shoes.frame.head(_ROUNDS_WEIGHED)
    cards = card_matrix(frame)
    has_totals = pl.col("player_total").is_not_null() & pl.col("banker_total").is_not_null()
    stated, misspelt = frame.select(
        stated=pl.col("winner").is_not_null() | has_totals,
        misspelt=pl.any_horizontal(pl.col("^.*_text$").is_not_null()),
    )
    sound = np.where((cards != NO_CARD).any(axis=1), judge(cards).legal, stated.to_numpy())
    sound &= ~misspelt.to_numpy()
    faulty = frame["line"].filter(~sound)
    titles = sum(len(note.lines) for note in shoes.notes if isinstance(note, TitlesLeftOut))
    # One title line is normal, even above a single round.
    if sound.sum() > len(faulty) + max(titles - 1, 0):
        return None
    example = f" Line {faulty[0]}, for one, does not." if len(faulty) else ""
    items = counted(len(sound) + titles, "item")
    return f"only {sound.sum():,} of {items} read as rounds of baccarat.{example}"


# --- Tables with a whole shoe in one cell, or in a column headed like "Shoe 2"

_CODED_RUN = re.compile(r"[\[\s]*(?:[0-3][,; ]*+){3,}[\]\s]*")


def _read_shoe_cells(grid: Grid, options: ReadOptions) -> FoundShoes | None:
    if not grid.has_header or grid.cells.is_empty():
        return None
    by_shoe = [at for at, heading in enumerate(grid.headings) if SHOE_HEADING.fullmatch(heading)]
    if len(by_shoe) > 1:
        texts = {at: ",".join(cell or "" for cell in grid.columns[at].series) for at in by_shoe}
        lines = [TextLine(grid.cells["line"][0], texts[at], grid.headings[at]) for at in texts]
        note = "Each column is a shoe."
    elif (found := _column_of_shoes(grid, options)) is not None:
        named = [at for at in _columns_for(grid, options, "shoe") if at != found]
        names = grid.columns[named[0]].series.to_list() if named else [None] * len(grid.cells)
        rows = zip(grid.cells["line"], grid.columns[found].series, names, strict=True)
        lines = [TextLine(number, text or "", name) for number, text, name in rows]
        note = f"The rounds are those in {grid.title(found)}."
    else:
        return None
    if shoes := _read_lines(lines, options):
        shoes.notes[:0] = [*grid.notes, note]
        options.applied.add("column")
    return shoes


def _columns_for(grid: Grid, options: ReadOptions, role: str) -> list[int]:
    return [index_of(grid, role, name)] if (name := options.named(role)) else grid.headed(role)


def _column_of_shoes(grid: Grid, options: ReadOptions) -> int | None:
    has_hands, named = bool(grid.headed("p1", "player")), _columns_for(grid, options, "winner")
    found = [at for at in named if _names_runs(grid.columns[at], options, has_hands=has_hands)]
    if not found and not options.named("winner") and not _has_single_results(grid, options):
        unnamed = grid.headed("shoe", "round", None)
        found = [at for at in unnamed if grid.columns[at].share(_is_a_shoe) >= MOSTLY]
    if len(found) > 1:
        raise ambiguous(grid, "winner", found)
    return found[0] if found else None


def _names_runs(column: Column, options: ReadOptions, *, has_hands: bool) -> bool:
    """Whether a winner column has several winners in a cell. A streak may be of length one."""

    def is_several(text: str) -> bool:
        if code_key(text) in options.codes:
            return False
        is_streak = not has_hands and STREAK.fullmatch(text.strip())
        return bool(is_streak or is_run(text, options.codes) or _CODED_RUN.fullmatch(text))

    return column.share(is_several) >= (0.9 if has_hands else 0.3)


def _is_a_shoe(text: str) -> bool:
    if _CODED_RUN.fullmatch(text):
        return len(text) > 20
    start = " ".join(tokens_of(text[:100])[:13])
    return is_run(text, {}) or (not start.isdigit() and is_cards(start, 13))


def _has_single_results(grid: Grid, options: ReadOptions) -> bool:
    """Whether some column has one result a row. Runs beside it are then a history, or names."""
    roles = list(map(role_of, grid.headings))
    return "p1" in roles or any(
        column.share_of_winners(options.word_codes) >= MOSTLY
        or (role == "winner" and bool(options.codes))
        or (role == "player" and column.share(lambda text: is_cards(text, 2)) >= MOSTLY)
        for column, role in zip(grid.columns, roles, strict=True)
    )

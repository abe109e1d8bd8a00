"""The number of decks, where a file states it in a column or a title."""

import re
from itertools import takewhile

from advisor.game.shoe import MAX_DECKS
from advisor.records.containers.content import Content
from advisor.records.words.column_roles import role_of
from advisor.records.words.spellings import whole_number

_TITLE_LINES = 10
_IN_WORDS = {"single": 1, "one": 1, "double": 2, "two": 2, "four": 4, "six": 6, "eight": 8}
_IN_A_TITLE = re.compile(
    rf"(?i)\bdecks\s*[:=,;\t][\s,]*(\d\d?)\b(?![.,]\d)"
    rf"|(?<![\d.])\b(\d\d?|{'|'.join(_IN_WORDS)})[- ]decks?\b"
)
_ABOUT_DEPTH = re.compile(r"(?i)penetration|\bcut|left|remain|dealt|deep")


def stated_decks(content: Content) -> int | None:
    """None unless the file gives one number, and that is a possible one."""
    stated = {content.decks} if content.decks else _in_columns(content) or _in_titles(content)
    return (
        next(iter(stated)) if len(stated) == 1 and stated <= set(range(1, MAX_DECKS + 1)) else None
    )


def _in_columns(content: Content) -> set[int | None]:
    if (grid := content.grid) is None:
        return set()
    named = [grid.columns[at] for at, name in enumerate(grid.headings) if role_of(name) == "decks"]
    texts = (text for column in named for text in column.series.drop_nulls().unique().head(50))
    return {whole_number(text) for text in texts if text.strip() and role_of(text) != "decks"}


def _in_titles(content: Content) -> set[int | None]:
    grid = content.grid
    if grid is None or grid.uncut is None:
        lines = content.lines()[:_TITLE_LINES] if grid is None and content.lines else []
    else:
        first_data = grid.cells["line"].first() if grid.has_header else None
        lines = list(takewhile(lambda line: line.number != first_data, grid.as_lines(_TITLE_LINES)))
    return {
        _IN_WORDS.get((found[2] or "").lower()) or int(found[1] or found[2])
        for line in lines
        if not _ABOUT_DEPTH.search(title := re.sub(",(?=[A-Za-z])", " ", line.text[:200]))
        for found in _IN_A_TITLE.finditer(title)
    }

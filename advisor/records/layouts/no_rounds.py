"""Files that look like shoes and are not, and what to say of a file that gave no round."""

import re
from collections import Counter
from collections.abc import Iterable

from advisor.errors import DataError
from advisor.records.containers.content import Content
from advisor.records.containers.grid import Grid
from advisor.records.doubts import Doubt, Offer, ask_for_codes
from advisor.records.options import ReadOptions
from advisor.records.stakes import StatedResult
from advisor.records.words.column_roles import role_of
from advisor.records.words.spellings import code_key, is_cards, is_date, plain
from advisor.records.words.stake_words import read_result, stake_roles_of
from advisor.text import quoted

_LEDGER_COLUMNS = {"strategy", "trip", "bet", "stake", "expected_profit"}
_LINES_TO_TELL = 200
_EXPECTED = (
    "Expected a row a round (cards, totals or a winner), a shoe a line such as BPPTB, or a stream "
    "of cards."
)


def refuse_ledger(grid: Grid) -> None:
    if set(map(plain, grid.headings)) >= _LEDGER_COLUMNS:
        raise DataError(
            "this is the ledger of a backtest, not shoes: it has only the rounds that were bet on, "
            "once for each stake. Give the shoes that the backtest ran on."
        )


def refuse_numbered_cards(texts: Iterable[str], offers: Iterable[Offer] = ()) -> None:
    """`texts` are where cards should be. Three in four of a deck's numbers are above 13."""
    words = [word for text in texts for word in re.split(r"[\s,;|/\[\]\"]+|(?<=\d)-", text) if word]
    numbers = [int(word) for word in words if re.fullmatch("[0-9]{1,3}", word)]
    high = {number for number in numbers if number > 13}
    is_deck = len(high) > 2 and max(high) <= 52 and len(numbers) > 0.7 * len(words)
    if is_deck and sum(number > 13 for number in numbers) >= 0.2 * len(numbers):
        raise Doubt(
            f"the cards seem to be numbered 1 to 52 (there is a {max(high)}), and programs differ "
            "in which number is which card.",
            offers,
            otherwise="Export them as ranks, such as A, 7 and K, or as 1 to 13.",
            is_damage=True,
        )


def why_no_rounds(content: Content, options: ReadOptions) -> Doubt:
    grid = content.grid
    if grid is None or not grid.has_header:
        lines = grid.as_lines(_LINES_TO_TELL) if grid else content.lines() if content.lines else []
        refuse_numbered_cards(line.text[:2000] for line in lines[:_LINES_TO_TELL])
        return Doubt(f"no rounds found. {_EXPECTED}")
    if grid.cells.is_empty():
        return Doubt("no rounds found: there is nothing under the header.")
    for column in grid.columns:
        refuse_numbered_cards(
            text for text in column.sample if len(text.split()) > 1 and not is_date(text)
        )
    for at, column in enumerate(grid.columns):
        if column.share(lambda text: read_result(text) != StatedResult.NOT_STATED) > 0.9:
            return Doubt(
                f"no rounds found: {grid.title(at)} says how each bet ended, but no column says "
                "which side it was on, or which side won. Add one that does."
            )
        if role_of(grid.headings[at]) == "winner" and not options.codes:
            counts = Counter(map(code_key, column.sample.elements()))
            if 1 < len(counts) <= 3 < counts.total() and not any(is_cards(c, 2) for c in counts):
                return ask_for_codes(grid.title(at), counts)
    suggested = {role for heading in grid.headings for role in stake_roles_of(heading)}
    if {"bet", "stake"} <= suggested:
        return Doubt(
            "no rounds found: this is a log of bets that says neither which side won nor how each "
            "bet ended. Add a column that does."
        )
    named = [quoted(heading, 20) for heading in grid.headings if heading]
    listed = ", ".join(named[:8]) + ("…" if named[8:] else "")
    return Doubt(f"no rounds found under the headings {listed}. {_EXPECTED}")

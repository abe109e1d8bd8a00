"""Where results, notes and progress go."""

from __future__ import annotations

import json
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from advisor.text import printable

if TYPE_CHECKING:
    from rich.console import Console
    from rich.table import Table

    from advisor.game.table import Table as GameTable
    from advisor.odds.prices import Prices
    from reports.wording import Rows

_WIDTH_IN_A_PIPE = 120


def console(*, stderr: bool = False) -> Console:
    """Markup is off, so that brackets in users' text stay brackets."""
    from rich.console import Console

    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _WIDTH_IN_A_PIPE
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(text: str = "", style: str | None = None) -> None:
    """A line or paragraph on standard output, wrapped only on a terminal."""
    console().print(printable(text), style=style, soft_wrap=not sys.stdout.isatty())


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr)


def print_json(value: object) -> None:
    print(json.dumps(value, allow_nan=False), flush=True)


def grid(*headings: str, left: int = 1) -> Table:
    """A table whose first `left` columns are text and the rest figures."""
    from rich import box
    from rich.table import Table

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for place, heading in enumerate(headings):
        table.add_column(heading, justify="left" if place < left else "right", overflow="fold")
    return table


def show_rows(table: Rows) -> None:
    """One of the tables that pages show too."""
    rows = grid(*map(printable, table.headings))
    rows.columns[0].no_wrap = len(table.headings) < 5
    for row in table.rows:
        rows.add_row(*map(printable, row))
    console().print("", rows)


def show_notes(notes: Iterable[object]) -> None:
    for note in notes:
        say(str(note), "dim")


def price_grid(table: GameTable, prices: Prices) -> Table:
    from advisor.odds.summary import percent

    rows = grid("Bet", "Pays", "Chance", "Your edge")
    for bet_id, each in prices.bets.items():
        bet = table.bets[bet_id]
        cells = bet.name, bet.payout_text, f"{each.win_probability:.4%}", percent(each.ev, 4)
        rows.add_row(*cells, style="bold green" if each.ev > 0 else None)
    return rows


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None]]:
    """A bar on standard error, if that is a terminal. Yields the `progress` that the API takes."""
    from rich.progress import Progress

    bar = Progress(console=console(stderr=True), transient=True, disable=not sys.stderr.isatty())
    with bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)

"""`baccarat journals`"""

from __future__ import annotations

from typing import TYPE_CHECKING

from advisor.cli import output
from advisor.cli.options import Json
from advisor.text import counted, printable

if TYPE_CHECKING:
    from advisor.live.journals import JournalSummary


def journals(as_json: Json = False) -> None:
    """List past journals, newest first, with date, table, shoes and the result of your bets.

    For example: baccarat journals
    """
    from advisor.live.journal_list import list_journals

    found = list_journals()
    if as_json:
        output.print_json(found.to_json())
        return
    if not found.journals:
        output.say(f"There is no journal yet. `baccarat live` keeps them in {found.folder}.")
        return
    for each in found.journals:
        output.say(f"{each.date[:16].replace('T', ' ')}  {_described(each)}", "bold")
        # Never wrapped, so that it can be copied.
        print(printable(f"  {each.error or _result(each)}\n  {each.path}"))
    output.say("Go on with one by `baccarat live --record FILE`, or judge it by `baccarat audit`.")


def _described(journal: JournalSummary) -> str:
    latest = "  (latest)" if journal.latest else ""
    if journal.error:
        return f"cannot be read{latest}"
    table = f"{journal.table}, practice" if journal.practice else journal.table
    return f"{table}  {counted(journal.shoes, 'shoe')}, {counted(journal.rounds, 'round')}{latest}"


def _result(journal: JournalSummary) -> str:
    from advisor.game.money import format_money

    if not journal.bets:
        return "No bets of your own."
    won, expected = (
        format_money(100 * amount, signed=True)
        for amount in (journal.profit, journal.expected_profit)
    )
    return f"Result {won} on {counted(journal.bets, 'bet')}, expected {expected}."

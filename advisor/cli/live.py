"""`baccarat live`"""

from __future__ import annotations

import sys
from contextlib import ExitStack
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

from advisor.cli import output
from advisor.cli.options import Cut, Json, KellyFraction, MinEv, TableOptions, option, with_groups
from advisor.cli.staking import StakingOptions
from advisor.errors import UsageError
from advisor.settings import parsed

if TYPE_CHECKING:
    from advisor.live.outlook import Outlook
    from advisor.records.journal import Journal


@with_groups
def live(
    terms: TableOptions,
    money: StakingOptions,
    record: Annotated[
        Path | None, option(metavar="FILE", help="Keep the journal here; continue it if it exists.")
    ] = None,
    resume: Annotated[bool, option("--resume", help="Continue the latest journal.")] = False,
    plain: Annotated[bool, option("--plain", help="Read items by line; no full screen.")] = False,
    as_json: Json = False,
    strategy: Annotated[
        str | None, option(metavar="SPEC", help="Show this strategy's stakes and its bankroll.")
    ] = None,
    min_ev: MinEv = "0",
    kelly_fraction: KellyFraction = "0.5",
    cut: Cut = None,
    any_order: Annotated[
        bool, option("--any-order", help="Enter each round's cards in any order, then who won.")
    ] = False,
    bell: Annotated[bool, option("--bell", help="Ring when the tie is positive.")] = False,
) -> None:
    """Follow a shoe card by card, with exact prices after each.

    Full screen on a terminal. With --plain, --json or piped input it reads items: a card, burn
    CARD, ? (a card face down), missed, undo, redo, new, show, join ROUND, fix ROUND.CARD=CARD.
    """
    from advisor.game.money import exact_number
    from advisor.game.tracker import Tracker
    from advisor.live.follower import Follower
    from advisor.live.outlook import Adviser
    from advisor.live.session import Session, check_same_table
    from advisor.odds.kelly import parse_fraction

    typing = sys.stdin is not None and sys.stdin.isatty()
    full_screen = typing and sys.stdout.isatty() and not (plain or as_json)
    staking = money.parsed()
    level = parsed("min_ev", exact_number, min_ev)
    fraction = parsed("kelly_fraction", parse_fraction, kelly_fraction)
    with ExitStack() as stack:
        journal = _open_journal(record, resume=resume, always=full_screen)
        if journal:
            stack.callback(journal.close)
        tracker = journal.tracker if journal else None
        table = terms.load(recorded=tracker.position.table if tracker else None, cut=cut)
        note = ""
        if journal and tracker:
            check_same_table(journal, tracker.position.table, table)
            table, note = tracker.position.table, _resumed(journal)
        follower = None if strategy is None else Follower(strategy, table, staking)
        bankroll = staking.bankroll if full_screen or money.bankroll is not None else None
        adviser = Adviser(table, level, bankroll, fraction, follower)
        tracker = tracker or (journal.begin(table) if journal else Tracker(table))
        session = Session(tracker, journal, any_order)
        if full_screen:
            from advisor.live.app import run_screen
            from advisor.live.live_screen import LiveScreen

            run_screen(LiveScreen(session, adviser, bell=bell, note=note), stack.close)
            if journal and journal.has_entries:
                output.say(f"Saved in {journal.path}\nGo on with `baccarat live --resume`.")
            return
        from advisor.live.lines import read_items, run_lines

        if note:
            output.warn(note)
        if typing and not as_json:
            output.warn("Enter cards as dealt, or burn CARD, ?, missed, undo, redo, new or show.")
        items = read_items(cast(BufferedIOBase, sys.stdin.buffer) if sys.stdin else BytesIO())
        run_lines(items, session, adviser, as_json=as_json, bell=bell, show_prices=_show_prices)


def _open_journal(record: Path | None, *, resume: bool, always: bool) -> Journal | None:
    from advisor.records.journal import Journal
    from advisor.records.journal_folder import latest_journal_path, new_journal_path

    if record and resume and not record.exists():
        raise UsageError(f"{record}: there is no such journal to resume. Check the path.")
    if record or resume:
        return Journal(
            record or latest_journal_path("Name one with --record FILE, or start afresh.")
        )
    return Journal(new_journal_path(), keep_empty=False) if always else None


def _resumed(journal: Journal) -> str:
    assert journal.tracker is not None
    position = journal.tracker.position
    torn = " Its last line was cut short, and is left out." * journal.torn
    place = f"shoe {position.shoe_index + 1}, round {position.number}"
    return f"Resumed {journal.path.name} at {place}.{torn}"


def _show_prices(outlook: Outlook) -> None:
    if outlook.prices:
        provisional = "" if outlook.position.betting_open else " (provisional)"
        output.say(f"Table {outlook.table.name}: prices for the next round{provisional}", "bold")
        output.console().print(output.price_grid(outlook.table, outlook.prices))

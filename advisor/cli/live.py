"""`baccarat live`"""

from __future__ import annotations

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, cast

import typer

from advisor.cli import output
from advisor.cli.counting import CountOptions
from advisor.cli.options import Cut, Json, KellyFraction, MinEv, TableOptions, option, with_groups
from advisor.cli.staking import StakingOptions
from advisor.text import printable

if TYPE_CHECKING:
    from advisor.live.journal_writer import JournalWriter
    from advisor.live.outlook import Adviser, Outlook
    from advisor.live.scorekeeper import Scorekeeper


@with_groups
def live(
    context: typer.Context,
    terms: TableOptions,
    money: StakingOptions,
    counting: CountOptions,
    record: Annotated[
        Path | None, option(metavar="FILE", help="Keep the journal here; continue it if it exists.")
    ] = None,
    resume: Annotated[
        bool, option("--resume", help="Continue the latest journal, with its strategy.")
    ] = False,
    plain: Annotated[bool, option("--plain", help="Read items by line; no full screen.")] = False,
    as_json: Json = False,
    strategy: Annotated[
        str | None,
        option(metavar="SPEC", help="Show what this strategy would stake and have; none drops it."),
    ] = None,
    min_ev: MinEv = "0",
    kelly_fraction: KellyFraction = "0.5",
    cut: Cut = None,
    any_order: Annotated[
        bool, option("--any-order", help="Enter each round's cards in any order, then who won.")
    ] = False,
    winners_only: Annotated[
        bool | None, option("--winners-only/--cards", help="Enter B, P or T for each round.")
    ] = None,
    bell: Annotated[bool, option("--bell", help="Ring when the tie is positive.")] = False,
) -> None:
    """Follow a shoe card by card with exact prices, and keep your own bets.

    Full screen on a terminal, with help on ?. With --plain, --json or piped input it reads items,
    such as a card, burn K, bet banker 25, result tie, insert 12.3=K, delete 12.3, undo or new.

    For example: baccarat live --table ez --strategy martingale
    """
    from advisor.api import live as api
    from advisor.live import resuming
    from advisor.live.journal_writer import check_same_table

    typing = sys.stdin is not None and sys.stdin.isatty()
    full_screen = typing and sys.stdout.isatty() and not (plain or as_json)
    given = settings_given(context)
    with ExitStack() as stack:
        loaded = stack.enter_context(_loading())
        journal = api.open_journal(record, resume=resume, always=full_screen)
        if journal:
            stack.callback(close_journal, journal)
        found, saved = (journal.found, journal.settings) if journal else (None, {})
        table = terms.load(recorded=found.tracker.position.table if found else None, cut=cut)
        if journal and found:
            check_same_table(journal.path, found, table)
            table = found.tracker.position.table
        followed, problem = api.follow_again(table, saved, given)
        resumed = api.resumed_note(journal, followed, given) if journal and found else ""
        note = " ".join(filter(None, [resumed, problem, followed.remarks]))
        adviser = followed.adviser(table, min_ev, kelly_fraction, stakes=full_screen)
        mode = api.entry_mode(saved, any_order=any_order, winners_only=winners_only)
        keeper = api.scorekeeper(table, journal, mode, resuming.merged(saved, given))
        adviser.outlook(keeper.position)
        loaded()
        if full_screen:
            from advisor.live.app import run_screen
            from advisor.live.live_screen import LiveScreen

            run_screen(LiveScreen(keeper, adviser, bell=bell, note=note), stack.close)
        else:
            if note:
                output.warn(note)
            _run_lines(keeper, adviser, typing=typing, as_json=as_json, bell=bell)
    if full_screen and journal and journal.has_entries:
        _say_result(keeper, adviser)
        audit = ", or judge your bets with `baccarat audit`" if keeper.position.has_stakes else ""
        print(printable(f"Saved in {journal.path}"))
        output.say(f"Go on with `baccarat live --resume`{audit}.")


@contextmanager
def _loading() -> Iterator[Callable[[], None]]:
    """Yields the function to call once the journal is loaded.

    A long journal makes many objects and no garbage. Searching them for some would slow the
    loading, and later hold up a key now and then.
    """

    def loaded() -> None:
        gc.freeze()
        gc.enable()

    gc.disable()
    try:
        yield loaded
    finally:
        gc.unfreeze()
        gc.enable()


def settings_given(context: typer.Context) -> dict[str, str]:
    """Those options that a journal can keep, if they were typed, even at their defaults."""
    from advisor.live.resuming import KEPT

    sources = {key: context.get_parameter_source(key) for key in KEPT}
    typed = [key for key, source in sources.items() if source and source.name != "DEFAULT"]
    return {key: str(context.params[key]) for key in typed}


def close_journal(journal: JournalWriter) -> None:
    journal.close()
    if warning := journal.take_warning():
        output.warn(warning)


def _run_lines(
    keeper: Scorekeeper, adviser: Adviser, *, typing: bool, as_json: bool, bell: bool
) -> None:
    from advisor.live.lines import read_items, run_lines

    if typing and not as_json:
        what = "B, P or T for each round" if keeper.mode == "winners only" else "cards as dealt"
        output.warn(f"Enter {what}, or items such as bet banker 25, undo and new. Or ask for help.")
    items = read_items(cast(BufferedIOBase, sys.stdin.buffer) if sys.stdin else BytesIO())
    try:
        run_lines(items, keeper, adviser, as_json=as_json, bell=bell, show_prices=_show_prices)
    finally:  # Ctrl-C is the usual way to leave
        if not as_json:
            _say_result(keeper, adviser)


def _say_result(keeper: Scorekeeper, adviser: Adviser) -> None:
    from advisor.live.wording import parting_text

    if keeper.position.has_stakes:
        output.say(parting_text(adviser.own_bets.totals(keeper.position)))


def _show_prices(outlook: Outlook) -> None:
    if outlook.prices:
        provisional = "" if outlook.position.betting_open else " (provisional)"
        output.say(f"Table {outlook.table.name}: prices for the next round{provisional}", "bold")
        output.console().print(output.price_grid(outlook.table, outlook.prices))

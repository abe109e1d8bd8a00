"""`baccarat live` and `baccarat play`."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from io import BufferedIOBase, BytesIO
from typing import TYPE_CHECKING, cast

from advisor import reports
from advisor.cli.output import Json, warn
from advisor.errors import UsageError
from advisor.live.options import LiveKeywords, PracticeKeywords, SavedKeywords
from advisor.settings import Settings, no_effect, picked
from advisor.text import printable

if TYPE_CHECKING:
    from advisor.live.journals import JournalWriter
    from advisor.live.outlook import Adviser, Outlook
    from advisor.live.scorekeeper import Scorekeeper


def live(options: LiveKeywords, as_json: Json = False) -> None:
    """Follow a shoe card by card with exact prices, and keep your own bets.

    Full screen on a terminal, with help on ?. With --plain, --json or piped input it reads items,
    such as a card, burn K, bet banker 25, result tie, insert 12.3=K, delete 12.3, undo or new.

    For example: baccarat live --table ez --strategy martingale
    """
    from advisor.live import session
    from advisor.live.journals import check_same_table, merge_settings, own_money
    from advisor.live.outlook import Adviser
    from advisor.tables.load import choose_table

    settings, given = Settings(LiveKeywords, options), picked(options, SavedKeywords)
    typing, bell = sys.stdin is not None and sys.stdin.isatty(), "bell" in settings
    full_screen = typing and sys.stdout.isatty() and not ("plain" in settings or as_json)
    with ExitStack() as stack:
        loaded = stack.enter_context(_loading())
        resume = "resume" in settings
        journal = session.open_journal(settings["record"], resume=resume, always=full_screen)
        if journal:
            stack.callback(_close_journal, journal)
        found, saved = (journal.found, journal.settings) if journal else (None, {})
        table = choose_table(options, found.tracker.position.table if found else None)
        if journal and found:
            check_same_table(journal.path, found, table)
            table = found.tracker.position.table
            given = own_money(saved) | given if found.tracker.position.has_stakes else given
        followed, problem = session.follow_again(table, saved, given)
        resumed = session.resumed_note(journal, followed, given) if journal and found else ""
        adviser = Adviser(
            table, followed, options, "screen" if full_screen else "json" if as_json else "text"
        )
        notes = [resumed, problem, followed.remarks]
        if "kelly_fraction" in settings and not (full_screen or "bankroll" in followed.settings):
            notes.append(no_effect("kelly_fraction", "without --bankroll, except on take"))
        mode = session.entry_mode(
            saved, any_order="any_order" in settings, winners_only=settings["winners_only"]
        )
        keeper = session.scorekeeper(table, journal, mode, merge_settings(saved, given))
        keeper.adviser = adviser
        note = " ".join(filter(None, [*notes, keeper.take_warning()]))
        adviser.outlook(keeper.position)  # plays the journal's shoes, as part of the loading
        loaded()
        if full_screen:
            from advisor.live.app import run_screen
            from advisor.live.live_screen import LiveScreen

            run_screen(LiveScreen(keeper, adviser, bell=bell, note=note), stack.close)
        else:
            if note:
                warn(note)
            _run_lines(keeper, adviser, typing=typing, as_json=as_json, bell=bell)
    if full_screen and journal and journal.has_entries:
        _say_result(keeper, adviser)
        audit = ", or judge your bets with `baccarat audit`" if keeper.position.has_stakes else ""
        print(printable(f"Saved in {journal.path}"))
        reports.terminal.say(f"Go on with `baccarat live --resume`{audit}.")


def play(options: PracticeKeywords) -> None:
    """Practise mini-baccarat for play money, with the advisor beside you or hidden.

    For example: baccarat play --table ez --drill
    """
    from advisor.jobs.shoes import seed_or_new
    from advisor.live import session
    from advisor.live.app import run_screen
    from advisor.live.journals import merge_settings
    from advisor.live.outlook import Adviser
    from advisor.live.play_screen import PlayScreen
    from advisor.live.practice import Drill, Practice
    from advisor.tables.load import choose_table

    settings, drill = Settings(PracticeKeywords, options), "drill" in options
    if drill and "count_bet" not in settings:
        options.setdefault("table", "ez")  # the standard table has no bet with a published count
    table, given = choose_table(options), merge_settings({}, picked(options, SavedKeywords))
    followed = session.follow(table, given, needs_count=drill)
    adviser = Adviser(table, followed, options, "screen")
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("`baccarat play` needs a terminal. For scripts, use `baccarat backtest`.")
    seed, staking = seed_or_new(settings["seed"]), followed.staking
    drilling = Drill(followed.count, staking.unit, seed) if drill and followed.count else None
    with ExitStack() as stack:
        if journal := session.open_journal(settings["record"], resume=False, always=False):
            stack.callback(_close_journal, journal)
        practice = Practice(session.practice_keeper(table, journal), seed, staking.bankroll)
        advised, note = not ("hide_advisor" in settings or drill), followed.remarks
        screen = PlayScreen(practice, adviser, advised=advised, drill=drilling, note=note)
        run_screen(screen, stack.close)
    reports.terminal.say(practice.summary())
    if drilling:
        reports.terminal.say(drilling.summary())
    if journal:
        print(printable(f"Saved in {journal.path}"))


@contextmanager
def _loading() -> Iterator[Callable[[], None]]:
    """Yields the function to call once the journal is loaded.

    A long journal makes many objects and no garbage. The garbage collector would slow the
    loading by searching them, and later hold up a key now and then.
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


def _close_journal(journal: "JournalWriter") -> None:
    journal.close()
    if warning := journal.take_warning():
        warn(warning)


def _run_lines(
    keeper: "Scorekeeper", adviser: "Adviser", *, typing: bool, as_json: bool, bell: bool
) -> None:
    from advisor.live.lines import read_items, run_lines

    if typing and not as_json:
        what = "B, P or T for each round" if keeper.mode == "winners only" else "cards as dealt"
        warn(f"Enter {what}, or items such as bet banker 25, undo and new. Or ask for help.")
    items = read_items(cast(BufferedIOBase, sys.stdin.buffer) if sys.stdin else BytesIO())
    try:
        run_lines(items, keeper, adviser, as_json=as_json, bell=bell, show_prices=_show_prices)
    finally:  # Ctrl-C is the usual way to leave
        if not as_json:
            _say_result(keeper, adviser)


def _say_result(keeper: "Scorekeeper", adviser: "Adviser") -> None:
    from advisor.live.wording import parting_text, warnings

    if (outlook := adviser.outlook(keeper.position)).own:
        reports.terminal.say("\n".join([parting_text(outlook.own), *warnings(outlook)]))


def _show_prices(outlook: "Outlook") -> None:
    if outlook.prices:
        table = outlook.table
        provisional = "" if outlook.position.betting_open else " (provisional)"
        reports.terminal.say(f"Table {table.name}: prices for the next round{provisional}", "bold")
        reports.terminal.show_rows(reports.odds.price_rows(table, outlook.prices))

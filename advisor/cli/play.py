"""`baccarat play`"""

import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from advisor.cli import output
from advisor.cli.counting import CountOptions
from advisor.cli.live import close_journal, settings_given
from advisor.cli.options import Cut, KellyFraction, MinEv, Seed, TableOptions, option, with_groups
from advisor.errors import UsageError
from advisor.settings import seed_or_new
from advisor.text import printable


@with_groups
def play(
    context: typer.Context,
    terms: TableOptions,
    counting: CountOptions,
    seed: Seed = None,
    bankroll: Annotated[str, option(metavar="AMOUNT", help="Play money at the start.")] = "1000",
    unit: Annotated[
        str, option(metavar="AMOUNT", help="The stake that a strategy or a count calls one unit.")
    ] = "10",
    strategy: Annotated[
        str | None, option(metavar="SPEC", help="Prompt with this strategy's stakes.")
    ] = None,
    drill: Annotated[
        bool, option("--drill", help="Be asked for the count or the decision now and then.")
    ] = False,
    record: Annotated[
        Path | None, option(metavar="FILE", help="Keep a journal of cards and stakes here.")
    ] = None,
    hide_advisor: Annotated[
        bool, option("--hide-advisor", help="Start without prices, to test yourself.")
    ] = False,
    cut: Cut = None,
    min_ev: MinEv = "0",
    kelly_fraction: KellyFraction = "0.5",
) -> None:
    """Practise mini-baccarat for play money, with the advisor beside you or hidden.

    For example: baccarat play --table ez --drill
    """
    from advisor.api import live as api
    from advisor.live import resuming
    from advisor.live.app import run_screen
    from advisor.live.drill import Drill
    from advisor.live.play_screen import PlayScreen
    from advisor.live.practice import Practice

    given = resuming.merged({}, settings_given(context))
    if drill and terms.table is None and "count_bet" not in given:
        terms = replace(terms, table="ez")  # the standard table has no bet with a published count
    table = terms.load(cut=cut)
    followed = api.follow(table, given, needs_count=drill)
    adviser = followed.adviser(table, min_ev, kelly_fraction, stakes=True)
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("`baccarat play` needs a terminal. For scripts, use `baccarat backtest`.")
    seed, staking = seed_or_new(seed), followed.staking
    drilling = Drill(followed.count, staking.unit, seed) if drill and followed.count else None
    with ExitStack() as stack:
        if journal := api.open_journal(record, resume=False, always=False):
            stack.callback(close_journal, journal)
        practice = Practice(api.practice_keeper(table, journal), seed, staking.bankroll)
        advised, note = not (hide_advisor or drill), followed.remarks
        screen = PlayScreen(practice, adviser, advised=advised, drill=drilling, note=note)
        run_screen(screen, stack.close)
    output.say(practice.summary())
    if drilling:
        output.say(drilling.summary())
    if journal:
        print(printable(f"Saved in {journal.path}"))

"""`baccarat play`"""

import sys
from typing import Annotated

from advisor.cli import output
from advisor.cli.options import Cut, KellyFraction, MinEv, Seed, TableOptions, option, with_groups
from advisor.errors import UsageError
from advisor.settings import parsed, seed_or_new


@with_groups
def play(
    terms: TableOptions,
    seed: Seed = None,
    bankroll: Annotated[str, option(metavar="AMOUNT", help="Play money at the start.")] = "1000",
    hide_advisor: Annotated[
        bool, option("--hide-advisor", help="Start without prices, to test yourself.")
    ] = False,
    cut: Cut = None,
    min_ev: MinEv = "0",
    kelly_fraction: KellyFraction = "0.5",
) -> None:
    """Practise mini-baccarat for play money, with the advisor beside you or hidden."""
    from advisor.game.money import exact_number, parse_bankroll
    from advisor.live.app import run_screen
    from advisor.live.outlook import Adviser
    from advisor.live.play_screen import PlayScreen
    from advisor.live.practice import Practice
    from advisor.odds.kelly import parse_fraction

    table = terms.load(cut=cut)
    money = parsed("bankroll", parse_bankroll, bankroll)
    level = parsed("min_ev", exact_number, min_ev)
    adviser = Adviser(table, level, money, parsed("kelly_fraction", parse_fraction, kelly_fraction))
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise UsageError("`baccarat play` needs a terminal. For scripts, use `baccarat backtest`.")
    practice = Practice(table, seed_or_new(seed), money)
    run_screen(PlayScreen(practice, adviser, advised=not hide_advisor))
    output.say(practice.summary())

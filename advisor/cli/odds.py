"""`baccarat odds`"""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from advisor.cli import output
from advisor.cli.options import Json, KellyFraction, MinEv, TableOptions, option, with_groups
from advisor.errors import UsageError
from advisor.settings import parsed
from advisor.text import counted, quoted

if TYPE_CHECKING:
    from advisor.game.shoe import Shoe


@with_groups
def odds(
    terms: TableOptions,
    seen: Annotated[
        list[str] | None, option(metavar="CARDS", help='Cards already out, as in "K 9h 0".')
    ] = None,
    remaining: Annotated[
        str | None, option(metavar="A=4,2=4,…", help="The cards left; other ranks have none.")
    ] = None,
    min_ev: MinEv = "0",
    bankroll: Annotated[
        str | None, option(metavar="AMOUNT", help="Advise Kelly stakes for this bankroll.")
    ] = None,
    kelly_fraction: KellyFraction = "0.5",
    round_number: Annotated[
        int, option("--round", min=1, max=1000, metavar="N", help="For bets that close early.")
    ] = 1,
    as_json: Json = False,
) -> None:
    """Price every bet exactly, for a full shoe or what is left of one.

    Here --decks also takes inf, for an infinite shoe.
    """
    from advisor.game.money import exact_number, parse_bankroll
    from advisor.game.shoe import Shoe
    from advisor.odds import summary
    from advisor.odds.kelly import advise, parse_fraction
    from advisor.odds.prices import price

    infinite = (terms.decks or "").lower() in ("inf", "infinite", "∞")
    table = (replace(terms, decks=None) if infinite else terms).load()
    if infinite and (seen or remaining):
        raise UsageError("No card changes an infinite shoe. Give a number of decks instead.")
    shoe = Shoe.infinite() if infinite else Shoe(table.decks)
    if remaining is not None:
        shoe = parsed("remaining", lambda text: _remaining(text, table.decks), remaining)
    shoe = parsed("seen", shoe.without, " ".join(seen or []))
    prices = price(shoe, table)
    alerts = summary.open_bets(
        table, prices.alerts(parsed("min_ev", exact_number, min_ev)), round_number
    )
    fraction = parsed("kelly_fraction", parse_fraction, kelly_fraction)
    advice = None
    if bankroll is not None:
        money = parsed("bankroll", parse_bankroll, bankroll)
        advice = advise(shoe, table, prices, money, fraction, round_number)
    if as_json:
        result = summary.prices_json(prices, alerts) | ({"unseen": None} if infinite else {})
        output.print_json(result | ({"advice": summary.advice_json(advice)} if advice else {}))
        return
    size = f"{counted(table.decks, 'deck')}, {shoe.unseen} cards unseen"
    output.say(f"Table {table.name}: {'infinite shoe' if infinite else size}", "bold")
    output.console().print(output.price_grid(table, prices))
    output.say(summary.headline(table, prices, alerts), "bold green" if alerts else None)
    if advice:
        output.say(summary.advice_text(table, advice))


def _remaining(text: str, decks: int) -> Shoe:
    from advisor.game.shoe import Shoe

    counts: dict[str, int] = {}
    for entry in re.split(r"[\s,;]+", re.sub(r"\s*=\s*", "=", text).strip(" ,;")):
        rank, _, count = entry.partition("=")
        if not count.isdecimal() or len(count) > 9:
            raise UsageError(f"write RANK=COUNT, as in A=4,2=4, not {quoted(entry)}.")
        if rank in counts:
            raise UsageError(f"rank {rank} is given twice. Give each rank once.")
        counts[rank] = int(count)
    return Shoe.remaining(counts, decks)

"""`baccarat odds`"""

from typing import Annotated

from advisor.cli import output
from advisor.cli.options import Json, KellyFraction, MinEv, TableOptions, option, with_groups
from advisor.text import counted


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

    For example: baccarat odds --table ez --seen "K 9 4 4 7" --bankroll 1000
    """
    from advisor.api.odds import run_odds
    from advisor.odds.summary import percent

    result = run_odds(
        seen=seen or (),
        remaining=remaining,
        min_ev=min_ev,
        bankroll=bankroll,
        kelly_fraction=kelly_fraction,
        round_number=round_number,
        **terms.keywords(),
    )
    if as_json:
        output.print_json(result.to_json())
        return
    size = f"{counted(result.decks, 'deck')}, {result.unseen} cards unseen"
    output.say(f"Table {result.table}: {size if result.unseen else 'infinite shoe'}", "bold")
    rows = output.grid("Bet", "Pays", "Chance", "Your edge")
    for bet, each in result.bets.items():
        figures = f"{each.win_probability:.4%}", percent(each.ev, 4)
        style = "bold green" if each.ev > 0 else None
        rows.add_row(result.bet_names[bet], result.payouts[bet], *figures, style=style)
    output.console().print(rows)
    output.say(result.headline, "bold green" if result.alerts else None)
    if result.advice_text:
        output.say(result.advice_text)

"""`baccarat tables`"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, with_groups

if TYPE_CHECKING:
    from advisor.game.table import Table


@with_groups
def tables(
    terms: TableOptions,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME|FILE", help="The table to show in full.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the built-in tables, or show one with its bets, payouts, limits and house edges."""
    from advisor.tables.layers import built_in_names
    from advisor.tables.load import load_table

    if name is not None or terms != TableOptions():
        table = replace(terms, table=name or terms.table).load()
        return output.print_json(_described(table)) if as_json else _show(table)
    built_in = [load_table(each) for each in built_in_names()]
    if as_json:
        return output.print_json({"tables": [_described(table) for table in built_in]})
    rows = output.grid("Table", "What it is", "Bets", left=3)
    for table in built_in:
        bets = ", ".join(table.bets) if len(table.bets) < 15 else f"{len(table.bets)} bets"
        rows.add_row(table.name, table.description, bets)
    output.console().print(rows)
    return output.say("Show one with `baccarat tables NAME`. Your own table is a .toml file.")


def _described(table: Table) -> dict[str, Any]:
    from advisor.game.shoe import Shoe
    from advisor.odds.prices import price
    from advisor.tables.describe import bet_conditions, table_terms

    prices = price(Shoe(table.decks), table).bets
    return {
        "name": table.name,
        "description": table.description,
        "decks": table.decks,
        "cut_card": table.cut_card,
        "terms": table_terms(table),
        "bets": {
            bet.id: {
                "name": bet.name,
                "pays": bet.payout_text,
                "minimum": bet.minimum / 100,
                "maximum": bet.maximum / 100,
                "ev": prices[bet.id].ev,
                "house_edge": -prices[bet.id].ev,
                "rules": [*map(str, bet.lines), *bet_conditions(table, bet)],
            }
            for bet in table.bets.values()
        },
    }


def _show(table: Table) -> None:
    from advisor.tables.describe import limits_text

    described = _described(table)
    output.say(": ".join(filter(None, (table.name, table.description))), "bold")
    output.say(" ".join(described["terms"]))
    rows = output.grid("Bet", "Rules (the first line met decides)", "Limits", "House edge", left=2)
    for bet_id, bet in described["bets"].items():
        limits = limits_text(table.bets[bet_id])
        rows.add_row(bet_id, "\n".join(bet["rules"]), limits, f"{bet['house_edge']:.4%}")
    output.console().print(rows)

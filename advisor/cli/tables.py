"""`baccarat tables`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, with_groups

if TYPE_CHECKING:
    from advisor.jobs.tables_result import BuiltInTables, TableDescription


@with_groups
def tables(
    terms: TableOptions,
    name: Annotated[
        str | None, typer.Argument(metavar="NAME|FILE", help="The table to show in full.")
    ] = None,
    as_json: Json = False,
) -> None:
    """List the built-in tables, or show one with its bets, payouts, limits and house edges.

    For example: baccarat tables macau
    """
    from advisor.api.table_terms import describe_built_in_tables, describe_table

    if name is None and terms == TableOptions():
        built_in = describe_built_in_tables()
        return output.print_json(built_in.to_json()) if as_json else _list(built_in)
    table = describe_table(**terms.keywords() | ({"table": name} if name else {}))
    return output.print_json(table.to_json()) if as_json else _show(table)


def _list(built_in: BuiltInTables) -> None:
    rows = output.grid("Table", "What it is", "Bets", left=3)
    for table in built_in.tables:
        bets = ", ".join(table.bets) if len(table.bets) < 15 else f"{len(table.bets)} bets"
        rows.add_row(table.name, table.description, bets)
    output.console().print(rows)
    output.say("Show one with `baccarat tables NAME`. Your own table is a .toml file.")


def _show(table: TableDescription) -> None:
    output.say(": ".join(filter(None, (table.name, table.description))), "bold")
    output.say(" ".join(table.terms))
    rows = output.grid("Bet", "Rules (the first line met decides)", "Limits", "House edge", left=2)
    for bet_id, bet in table.bets.items():
        rows.add_row(bet_id, "\n".join(bet.rules), bet.limits, f"{bet.house_edge:.4%}")
    output.console().print(rows)

"""Describe tables: their terms, bets and house edges."""

from typing import Unpack

from advisor.game.shoe import Shoe
from advisor.jobs.tables_result import BetDescription, BuiltInTables, TableDescription
from advisor.odds.prices import price
from advisor.options import TableKeywords
from advisor.settings import refuse_unknown
from advisor.tables.choose import choose_table
from advisor.tables.describe import bet_conditions, limits_text, table_terms
from advisor.tables.layers import built_in_names


def describe_table(**terms: Unpack[TableKeywords]) -> TableDescription:
    refuse_unknown(terms, TableKeywords)
    table = choose_table(terms)
    prices = price(Shoe(table.decks), table).bets
    bets = {
        bet.id: BetDescription(
            name=bet.name,
            pays=bet.payout_text,
            minimum=bet.minimum / 100,
            maximum=bet.maximum / 100,
            ev=prices[bet.id].ev,
            house_edge=-prices[bet.id].ev,
            rules=(*map(str, bet.lines), *bet_conditions(table, bet)),
            limits=limits_text(bet),
        )
        for bet in table.bets.values()
    }
    return TableDescription(
        name=table.name,
        description=table.description,
        decks=table.decks,
        cut_card=table.cut_card,
        terms=tuple(table_terms(table)),
        bets=bets,
    )


def describe_built_in_tables() -> BuiltInTables:
    return BuiltInTables(tables=tuple(describe_table(table=name) for name in built_in_names()))

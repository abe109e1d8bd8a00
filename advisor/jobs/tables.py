"""Describe tables: their terms, bets and house edges."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Unpack

from advisor.game.shoe import Shoe
from advisor.game.table import bet_conditions, limits_text, table_terms
from advisor.options import TableKeywords
from advisor.pricing.prices import exact_prices
from advisor.results import NOT_IN_JSON, Result
from advisor.tables.load import built_in_names, choose_table


@dataclass(frozen=True, kw_only=True)
class BetDescription(Result):
    name: str
    pays: str  # as in "12/20:1"
    minimum: float  # its limits, in money
    maximum: float
    ev: float  # per unit staked, from a full shoe
    house_edge: float  # the negative of `ev`
    rules: Sequence[str]  # its pay lines in order, and then the house's conditions
    limits: str = field(metadata=NOT_IN_JSON)  # as in "1 to 1,000"


@dataclass(frozen=True, kw_only=True)
class TableDescription(Result):
    name: str
    description: str
    decks: int
    cut_card: int  # in cards from the end
    terms: Sequence[str]  # sentences on the shoe, the limits and any rebate
    bets: Mapping[str, BetDescription]


@dataclass(frozen=True, kw_only=True)
class BuiltInTables(Result):
    tables: Sequence[TableDescription]


def describe_table(**terms: Unpack[TableKeywords]) -> TableDescription:
    table = choose_table(terms)
    prices = exact_prices(Shoe(table.decks), table).bets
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

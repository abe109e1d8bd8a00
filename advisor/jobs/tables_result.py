"""Tables, as `baccarat tables` describes them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from advisor.results import NOT_IN_JSON, Result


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

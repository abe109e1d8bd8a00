"""Exact baccarat prices. The names in `__all__` are the public API; every submodule is private."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from advisor import siblings
from advisor.errors import (
    AdvisorError,
    DataError,
    ImpossibleCardError,
    InvalidCardError,
    UsageError,
)

if TYPE_CHECKING:
    from advisor.game.cards import Card
    from advisor.game.shoe import Shoe
    from advisor.game.table import Table
    from advisor.odds.batch import price_batch
    from advisor.odds.prices import Price, Prices, price
    from advisor.tables.load import load_table

__all__ = [
    "AdvisorError",
    "Card",
    "DataError",
    "ImpossibleCardError",
    "InvalidCardError",
    "Price",
    "Prices",
    "Shoe",
    "Table",
    "UsageError",
    "load_table",
    "price",
    "price_batch",
]

# Loaded on first use, so that `baccarat --help` does not wait for numpy and scipy.
_MODULE_OF = {
    "Card": "game.cards",
    "Price": "odds.prices",
    "Prices": "odds.prices",
    "Shoe": "game.shoe",
    "Table": "game.table",
    "load_table": "tables.load",
    "price": "odds.prices",
    "price_batch": "odds.batch",
    "read_shoes": "api.shoes",
    "simulate_shoes": "api.shoes",
    "price_rounds": "api.round_prices",
    "run_backtest": "api.backtest",
    "run_sweep": "api.sweep",
    "Estimate": "results.base",
    "Shoes": "api.shoes",
    "View": "staking.python",
    "LastBet": "staking.python",
    "run_study": "api.study",
    "run_patterns": "api.patterns",
    "run_audit": "api.audit",
    "run_rebate": "api.rebate",
}

siblings.give_way()

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'advisor' has no attribute {name!r}")
        siblings.give_way()  # a notebook may have written such a file since
        return getattr(import_module(f"advisor.{_MODULE_OF[name]}"), name)

"""Exact baccarat prices and honest backtests.

The names in `__all__` are the public API; every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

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
    from advisor.jobs.audit.api import run_audit
    from advisor.jobs.backtest.api import run_backtest
    from advisor.jobs.patterns.api import run_patterns
    from advisor.jobs.prices import price, price_batch
    from advisor.jobs.rebate.api import run_rebate
    from advisor.jobs.round_prices import price_rounds
    from advisor.jobs.shoes import Shoes, read_shoes, simulate_shoes
    from advisor.jobs.study.api import run_study
    from advisor.jobs.sweep.api import run_sweep
    from advisor.pricing.prices import Price, Prices
    from advisor.results import Estimate
    from advisor.strategy.library import explain_strategy
    from advisor.strategy.view import LastBet, View
    from advisor.tables.load import load_table

__all__ = [
    "AdvisorError",
    "Card",
    "DataError",
    "Estimate",
    "ImpossibleCardError",
    "InvalidCardError",
    "LastBet",
    "Price",
    "Prices",
    "Shoe",
    "Shoes",
    "Table",
    "UsageError",
    "View",
    "explain_strategy",
    "load_table",
    "price",
    "price_batch",
    "price_rounds",
    "read_shoes",
    "run_audit",
    "run_backtest",
    "run_patterns",
    "run_rebate",
    "run_study",
    "run_sweep",
    "simulate_shoes",
]

# Loaded on first use, so that `baccarat --help` does not wait for numpy and scipy.
_MODULE_OF = {
    "Card": "game.cards",
    "Estimate": "results",
    "LastBet": "strategy.view",
    "Price": "pricing.prices",
    "Prices": "pricing.prices",
    "Shoe": "game.shoe",
    "Shoes": "jobs.shoes",
    "Table": "game.table",
    "View": "strategy.view",
    "explain_strategy": "strategy.library",
    "load_table": "tables.load",
    "price": "jobs.prices",
    "price_batch": "jobs.prices",
    "price_rounds": "jobs.round_prices",
    "read_shoes": "jobs.shoes",
    "run_audit": "jobs.audit.api",
    "run_backtest": "jobs.backtest.api",
    "run_patterns": "jobs.patterns.api",
    "run_rebate": "jobs.rebate.api",
    "run_study": "jobs.study.api",
    "run_sweep": "jobs.sweep.api",
    "simulate_shoes": "jobs.shoes",
}


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'advisor' has no attribute {name!r}")
        return getattr(import_module(f"advisor.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

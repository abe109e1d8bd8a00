"""Exact baccarat prices and honest backtests.

The names in `__all__` are the public API; every submodule is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from advisor.errors import AdvisorError as AdvisorError
    from advisor.errors import DataError as DataError
    from advisor.errors import ImpossibleCardError as ImpossibleCardError
    from advisor.errors import InvalidCardError as InvalidCardError
    from advisor.errors import UsageError as UsageError
    from advisor.game.cards import Card as Card
    from advisor.game.shoe import Shoe as Shoe
    from advisor.game.table import Table as Table
    from advisor.jobs.audit.api import run_audit as run_audit
    from advisor.jobs.backtest.api import run_backtest as run_backtest
    from advisor.jobs.patterns.api import run_patterns as run_patterns
    from advisor.jobs.prices import price as price
    from advisor.jobs.prices import price_batch as price_batch
    from advisor.jobs.rebate.api import run_rebate as run_rebate
    from advisor.jobs.round_prices import price_rounds as price_rounds
    from advisor.jobs.shoes import Shoes as Shoes
    from advisor.jobs.shoes import read_shoes as read_shoes
    from advisor.jobs.shoes import simulate_shoes as simulate_shoes
    from advisor.jobs.study.api import run_study as run_study
    from advisor.jobs.sweep.api import run_sweep as run_sweep
    from advisor.pricing.prices import Price as Price
    from advisor.pricing.prices import Prices as Prices
    from advisor.results import Estimate as Estimate
    from advisor.strategy.library import explain_strategy as explain_strategy
    from advisor.strategy.view import LastBet as LastBet
    from advisor.strategy.view import View as View
    from advisor.tables.load import load_table as load_table

# Loaded on first use, so that `baccarat --help` does not wait for numpy and scipy.
_MODULE_OF = {
    "AdvisorError": "errors",
    "Card": "game.cards",
    "DataError": "errors",
    "Estimate": "results",
    "ImpossibleCardError": "errors",
    "InvalidCardError": "errors",
    "LastBet": "strategy.view",
    "Price": "pricing.prices",
    "Prices": "pricing.prices",
    "Shoe": "game.shoe",
    "Shoes": "jobs.shoes",
    "Table": "game.table",
    "UsageError": "errors",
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
    __all__ = list(_MODULE_OF)

    def __getattr__(name: str) -> Any:
        if name not in _MODULE_OF:
            raise AttributeError(f"module 'advisor' has no attribute {name!r}")
        return getattr(import_module(f"advisor.{_MODULE_OF[name]}"), name)

    def __dir__() -> list[str]:
        return __all__

"""The one way from `advisor` to the `reports` package beside it.

A user's script may have a `reports` module of its own, so ours is never imported by that name.
This module stands in as the package: `reports.audit` here loads `reports/audit.py` as
`advisor.reports.audit`, on first use. That is why the modules there import each other relatively.
"""

from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

__path__ = [str(Path(__file__).parents[1] / "reports")]

if TYPE_CHECKING:
    from reports import audit as audit
    from reports import backtest as backtest
    from reports import backtest_answers as backtest_answers
    from reports import demo as demo
    from reports import listings as listings
    from reports import notebook as notebook
    from reports import odds as odds
    from reports import outline as outline
    from reports import page as page
    from reports import patterns as patterns
    from reports import rebate as rebate
    from reports import records as records
    from reports import shoe as shoe
    from reports import study as study
    from reports import style as style
    from reports import sweep as sweep
    from reports import table_study as table_study
    from reports import terminal as terminal
    from reports import verdict as verdict
else:

    def __getattr__(name: str) -> ModuleType:
        if name.startswith("_"):
            raise AttributeError(name)
        return import_module(f"{__name__}.{name}")

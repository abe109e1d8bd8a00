"""`run_rebate`: the best way to play a rebate on a trip's loss."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Unpack

from advisor.game.money import parse_percent
from advisor.jobs.base import provenance
from advisor.jobs.rebate.advice import advise
from advisor.jobs.rebate.options import RebateKeywords
from advisor.jobs.rebate.result import RebateResult
from advisor.jobs.rebate.wager import place_wager
from advisor.options import TableKeywords
from advisor.settings import Number, Settings, command_line, flag, parsed, picked
from advisor.tables.choose import choose_table


def run_rebate(percent: Number, **options: Unpack[RebateKeywords]) -> RebateResult:
    """When to quit, and what a trip gains, if this percentage of its loss is given back.

    `stake` defaults to 1, or to the least that the table takes if that is more.
    """
    settings, table = Settings(RebateKeywords, options), choose_table(options)
    wager = place_wager(table, parsed("bet", table.bet, settings["bet"].lower()), settings["stake"])
    result = advise(table, wager, float(parse_percent(percent)), settings["min_rounds"])
    return replace(
        result,
        backtest_command=_backtest_command(result, options),
        provenance=provenance(table, None, {"Method": "Optimal stopping; nothing is simulated"}),
    )


def _backtest_command(found: RebateResult, options: Mapping[str, object]) -> str | None:
    """None too if the table was given as an object, which a command cannot name."""
    if not found.replay or not isinstance(options.get("table") or "", str | os.PathLike):
        return None
    mains = "".join(f",main={main}" for main in found.main_stakes)
    settings = {
        "simulate": found.replay.shoes,
        "trip_shoes": found.replay.trip_shoes,
        "strategy": f"flat:bet={found.bet}{mains}",
        "unit": _number(found.stake),
        "bankroll": found.replay.bankroll,
        "stop_loss": _number(found.quit_at_loss),
        "win_goal": _number(found.quit_at_win),
        "loss_rebate": _number(found.percent),
        **dict(sorted(picked(options, TableKeywords).items())),
    }
    words = ["backtest"]
    for name, value in settings.items():
        if isinstance(value, Mapping):
            value = [f"{key}={item}" for key, item in value.items()]
        for item in value if isinstance(value, list | tuple) else [value]:
            words += [flag(name), str(item)]
    return command_line(words)


def _number(value: float) -> str:
    return f"{value:.4f}".rstrip("0").removesuffix(".")

"""The best way to play a rebate on a trip's loss."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Unpack

from advisor.api.presenting import JobResult, provenance
from advisor.game.money import parse_money, parse_percent
from advisor.jobs.rebate.advice import advise
from advisor.jobs.rebate.result import MAX_ROUNDS, RebateFindings
from advisor.jobs.rebate.wager import place
from advisor.options import TableKeywords
from advisor.settings import Number, parsed, picked, refuse_unknown, whole_number
from advisor.tables.choose import choose_table

if TYPE_CHECKING:
    import polars as pl

    from reports.wording import Rows


@dataclass(frozen=True, kw_only=True, repr=False)
class RebateResult(RebateFindings, JobResult):
    job_name = "rebate"

    @cached_property
    def profits(self) -> pl.DataFrame:
        """The rest of a trip from running profits between the quit points, a row each."""
        import polars as pl

        return pl.DataFrame([each.to_json() for each in self.by_profit])

    @cached_property
    def minimums(self) -> pl.DataFrame:
        """The gain at minimums of rounds from 0 until the offer stops paying, a row each."""
        import polars as pl

        return pl.DataFrame([each.to_json() for each in self.by_minimum])

    def _page(self, provenance: Mapping[str, str]) -> str:
        from reports.rebate import rebate_page

        return rebate_page(self, provenance)

    def _digest(self) -> tuple[Sequence[str], Sequence[Rows]]:
        from reports import rebate_words as words

        sentences = [words.subtitle(self), words.answer(self), *words.remarks(self)]
        return [*sentences, *map(str, self.notes)], words.tables(self)


def run_rebate(
    percent: Number,
    *,
    bet: str = "banker",
    stake: Number | None = None,
    min_rounds: int = 0,
    **options: Unpack[TableKeywords],
) -> RebateResult:
    """When to quit, and what a trip gains, if this percentage of its loss is given back.

    `stake` defaults to 1, or to the least that the table takes if that is more.
    """
    refuse_unknown(options, TableKeywords, also=["bet", "stake", "min_rounds"])
    share = float(parse_percent(percent))
    min_rounds = whole_number("min_rounds", min_rounds, 0, MAX_ROUNDS)
    table = choose_table(options)
    wager = place(
        table,
        parsed("bet", table.bet, str(bet).lower()),
        None if stake is None else parsed("stake", parse_money, stake),
    )
    found = advise(table, wager, share, min_rounds)
    found = replace(
        found,
        backtest_command=_backtest_command(found, options),
        provenance=provenance(table, None, {"Method": "Optimal stopping; nothing is simulated"}),
    )
    return RebateResult(**vars(found))


def _backtest_command(found: RebateFindings, options: TableKeywords) -> str | None:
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
    words = ["baccarat", "backtest"]
    for name, value in settings.items():
        if isinstance(value, Mapping):
            value = [f"{key}={each}" for key, each in value.items()]
        for each in value if isinstance(value, list | tuple) else [value]:
            words += [f"--{name.replace('_', '-')}", str(each)]
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)


def _number(value: float) -> str:
    return f"{value:.4f}".rstrip("0").removesuffix(".")

"""A grid of settings on the same shoes, and the winner once more on shoes it has not seen."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import Any

from advisor.backtest.metrics import Figures, Pace
from advisor.backtest.result import fitted_job, strategy_figures
from advisor.backtest.run import Contender, Progress, run
from advisor.errors import UsageError
from advisor.execution.sample import Sample
from advisor.execution.sources import Source
from advisor.execution.workers import Workers
from advisor.game.money import exact_number, parse_bankroll, parse_money
from advisor.game.table import Table
from advisor.ledger.specs import parse_spec, split_spec
from advisor.ledger.terms import Staking
from advisor.tables.load import load_table
from advisor.text import printable, quoted

MAX_SETTINGS = 1000
_TABLE_KEYS = ("cut", "decks", "commission", "rebate")
_MONEY_KEYS = ("bankroll", "unit", "stop_loss", "win_goal")


@dataclass(frozen=True)
class Cell:
    settings: Mapping[str, str]
    table: Table
    contender: Contender


def parse_axis(text: str) -> tuple[str, list[str]]:
    """`KEY=a,b,c`, or `KEY=from:to:step` with both ends included."""
    key, _, listed = (part.strip() for part in printable(text).partition("="))
    if not key or not listed.strip(", "):
        raise UsageError(f"--vary: write KEY=1,2,3 or KEY=1:5:0.5, not {quoted(text)}.")
    key = key.replace("-", "_")
    if "," in listed or listed.count(":") != 2:
        return key, list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
    start, stop, step = map(exact_number, listed.split(":"))
    if step <= 0 or not 0 <= (stop - start) / step < MAX_SETTINGS:
        raise UsageError(f"--vary {text}: count upwards, in at most {MAX_SETTINGS:,} steps.")
    return key, [f"{float(start + step * n):.12g}" for n in range(int((stop - start) / step) + 1)]


def grid(
    axes: Sequence[tuple[str, list[str]]], spec: str, table: Table, staking: Staking
) -> list[Cell]:
    keys = [key for key, _ in axes]
    if len(set(keys)) < len(keys):
        raise UsageError("--vary: a setting is given twice. List all its values in one --vary.")
    if prod(len(values) for _, values in axes) > MAX_SETTINGS:
        raise UsageError(f"--vary: over the limit of {MAX_SETTINGS:,} settings. Use coarser steps.")
    head, given = split_spec(spec)
    tables: dict[tuple[tuple[str, str], ...], Table] = {}
    cells = []
    for values in product(*(values for _, values in axes)):
        settings = dict(zip(keys, values, strict=True))
        of_table = {k: v for k, v in settings.items() if k in _TABLE_KEYS or k.startswith("pays.")}
        of_money = {k: v for k, v in settings.items() if k in _MONEY_KEYS}
        own = given | {k: v for k, v in settings.items() if k not in of_table | of_money}
        try:
            if (terms := tuple(of_table.items())) not in tables:
                tables[terms] = _changed(table, of_table)
            money: dict[str, Any] = {
                key: parse_money(text) if key == "unit" else parse_bankroll(text)
                for key, text in of_money.items()
            }
            listed = ",".join(f"{key}={value}" for key, value in own.items())
            plan = parse_spec(f"{head}:{listed}" if own else head, tables[terms])
        except UsageError as error:
            others = ", ".join((*_TABLE_KEYS, "pays.BET", *_MONEY_KEYS))
            also = f" --vary also takes {others}." * ("no parameter" in str(error))
            raise UsageError(f"{error}{also}") from None
        cells.append(Cell(settings, tables[terms], Contender(plan, replace(staking, **money))))
    return cells


def _changed(table: Table, settings: Mapping[str, str]) -> Table:
    def whole(key: str) -> int | None:
        if key in settings and not re.fullmatch("[0-9]{1,4}", settings[key]):
            raise UsageError(f"--vary {key}: use whole numbers, not {quoted(settings[key])}.")
        return int(settings[key]) if key in settings else None

    return load_table(
        table,
        cut_card=whole("cut"),
        decks=whole("decks"),
        commission=settings.get("commission"),
        rebate=settings.get("rebate"),
        pays={key[5:]: pays for key, pays in settings.items() if key.startswith("pays.")},
    )


@dataclass(frozen=True)
class Sweep:
    data: Sample
    cells: Sequence[Cell]
    trip_shoes: int
    by: str

    @property
    def shoes_to_play(self) -> int:
        seen, unseen = self._halves()
        return len(seen) * len({id(cell.table) for cell in self.cells}) + len(unseen)

    def _halves(self) -> tuple[Source, Source]:
        source = self.data.source
        if source.recorded is None:
            return source, replace(source, first=source.stop, stop=2 * source.stop)
        if len(source) < 2:
            raise UsageError(
                "A sweep needs two shoes or more: some to choose on, some to check on."
            )
        if fixed := {"cut", "decks"} & self.cells[0].settings.keys():
            raise UsageError(
                f"--vary {min(fixed)}: recorded shoes are already dealt. Use --simulate."
            )
        split = len(source) - max(len(source) // 3, 1)
        return source.part(0, split), source.part(split, source.stop)

    def _play(
        self, cells: Sequence[Cell], source: Source, workers: Workers, progress: Progress
    ) -> tuple[list[Figures], list[str]]:
        job, notes = fitted_job(self.data, cells[0].table, [cell.contender for cell in cells])
        job = replace(job, trip_shoes=self.trip_shoes, each_trip=False)
        found = strategy_figures(job, run(job, source, workers, progress), len(source), Pace())
        described = zip(cells, found, strict=True)
        return [{"settings": _as_json(cell.settings), **each} for cell, each in described], notes

    def run(self, workers: Workers, progress: Progress) -> Figures:
        seen, unseen = self._halves()
        found: dict[int, Figures] = {}
        for table in dict.fromkeys(cell.table for cell in self.cells):
            places = [at for at, cell in enumerate(self.cells) if cell.table is table]
            played, _ = self._play([self.cells[at] for at in places], seen, workers, progress)
            found |= zip(places, played, strict=True)
        results = [found[at] for at in range(len(self.cells))]
        best = max(found, key=lambda at: (found[at][self.by] is not None, found[at][self.by], -at))
        (again,), notes = self._play([self.cells[best]], unseen, workers, progress)
        notes += results[best]["remarks"] if results[best]["adjusted_stakes"] else []
        if short := sum(each["ruined"] for each in results):
            notes.append(f"In {short} of {len(results)} settings some trip ran out of money.")
        if any(each["small_sample"] for each in (results[best], again)):
            notes.append("The sample is small, so the ranking and the intervals are rough.")
        return {
            "shoes": len(seen),
            "unseen_shoes": len(unseen),
            "data": self.data.described,
            "seed": seen.seed,
            "trip_shoes": self.trip_shoes,
            "by": self.by,
            "results": results,
            "winner": results[best],
            "winner_on_unseen": again,
            "notes": [*self.data.notes, *notes],
        }


def _as_json(settings: Mapping[str, str]) -> dict[str, str | float]:
    return {
        key: float(text) if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text) else text
        for key, text in settings.items()
    }

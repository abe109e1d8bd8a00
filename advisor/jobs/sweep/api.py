"""`run_sweep`: a grid of settings on the same shoes, and the winner again on unseen shoes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod
from typing import Any, Unpack

from advisor import reports
from advisor.errors import UsageError
from advisor.execution.sources import Sample, Source
from advisor.execution.workers import Workers, open_workers
from advisor.game.money import exact_number
from advisor.game.table import Table
from advisor.jobs.backtest.metrics import strategy_figures
from advisor.jobs.backtest.options import PlayKeywords
from advisor.jobs.backtest.run import Advance, Contender, job_for, run
from advisor.jobs.base import Progress, advancing, provenance
from advisor.jobs.shoes import ShoesOrFiles, sample_of
from advisor.jobs.sweep.options import SweepKeywords
from advisor.jobs.sweep.result import Setting, Sweep, SweptFigures, best_first
from advisor.ledger.bettor import Staking
from advisor.options import ShoeKeywords
from advisor.settings import Settings, declared, no_effect, parsed, picked, setting, texts, whole
from advisor.strategy.protocol import NoSuchParameterError
from advisor.strategy.specs import StrategySource, own_settings, parse_spec
from advisor.tables.load import choose_table, merge
from advisor.tables.schema import TableKeyError, build
from advisor.text import printable

MAX_SETTINGS = 1000
Axes = Mapping[str, Iterable[object] | str] | Sequence[str] | str
# Changes to a table that need no new reading of the shoes.
_TERMS = ("cut", "decks", "commission", "rebate", "rebate_on")
# Alone, a limit is the table's and a closing round is every side bet's. With .BET it is that bet's.
_LIMITS = ("minimum", "maximum", "closes_after_round")
# These names mean the option even where the strategy has a parameter so called, as scripts for
# release 1.1 expect. Any other name means the strategy's parameter first; trip.NAME is the option.
_OPTIONS_FIRST = {
    *("cut", "decks", "commission", "rebate"),
    *("bankroll", "unit", "stop_loss", "win_goal", "loss_rebate"),
}


@dataclass(frozen=True, eq=False)
class Setup:
    """What all the settings that are played in one run have in common."""

    sample: Sample
    options: Settings


@dataclass(frozen=True, eq=False)
class Cell:
    settings: Mapping[str, str]
    setup: Setup
    contender: Contender


def parse_axes(given: Axes) -> dict[str, list[str]]:
    """From values by key, or from texts such as `KEY=a,b,c` and `KEY=from:to:step`."""
    pairs: list[tuple[str, Any]] = (
        list(given.items())
        if isinstance(given, Mapping)
        else [text.partition("=")[::2] for text in parsed("vary", texts, given)]
    )
    axes = {_key(key): _values(key, values) for key, values in pairs}
    if not axes or not all(axes) or not all(axes.values()):
        example = setting("vary", {"trigger": "2,4,6"})
        raise UsageError(f"{setting('vary')}: name a setting and its values, as in {example}.")
    if len(axes) < len(pairs):
        raise UsageError(f"{setting('vary')}: a setting is given twice. List all its values once.")
    if prod(map(len, axes.values())) > MAX_SETTINGS:
        raise UsageError(
            f"{setting('vary')}: over the limit of {MAX_SETTINGS:,} settings. Use coarser steps."
        )
    return axes


def _key(text: str) -> str:
    return printable(text).strip().replace("-", "_")


def _values(key: str, given: object) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(dict.fromkeys(map(str, islice(given, MAX_SETTINGS + 1))))
    listed = printable(str(given))
    if "," in listed or listed.count(":") != 2:
        return list(dict.fromkeys(filter(None, map(str.strip, listed.split(",")))))
    start, stop, step = map(exact_number, listed.split(":"))
    if step <= 0 or not 0 <= (stop - start) / step < MAX_SETTINGS:
        raise UsageError(
            f"{setting('vary')} {key}={listed}: count upwards, in at most {MAX_SETTINGS:,} steps."
        )
    return [f"{float(start + step * n):.12g}" for n in range(int((stop - start) / step) + 1)]


class SweepGrid:
    """Every mix of the values to vary, each with its shoes and strategy."""

    def __init__(
        self,
        axes: Mapping[str, list[str]],
        shoes: "ShoesOrFiles | None",
        strategy: StrategySource,
        given: Mapping[str, object],
    ) -> None:
        self._shoes, self._strategy, self._given = shoes, strategy, picked(given, PlayKeywords)
        self._given.setdefault("trip_shoes", 1)
        self.sample = sample_of(shoes, given)
        if shoes is None:
            self._given["seed"] = self.sample.source.seed  # every setting gets the same shoes
        self._setups: dict[tuple[tuple[str, str], ...], Setup] = {}
        # The option that each varied key names. The other keys are the table's or the strategy's.
        self.options = {
            key: key.removeprefix("trip.")
            for key, values in axes.items()
            if self._names_an_option(key, values[0])
        }
        fixed = {"cut", "decks"}.intersection(self.options.values())
        if fixed and self.sample.source.recorded is not None:
            raise UsageError(
                f"{setting('vary')} {min(fixed)}: recorded shoes are already dealt. "
                f"Use {setting('simulate')}."
            )
        mixes = (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))
        self.cells = list(map(self._cell, mixes))

    def _names_an_option(self, key: str, value: str) -> bool:
        if key.removeprefix("trip.") not in declared(PlayKeywords):
            return False
        if key.startswith("trip.") or key in _OPTIONS_FIRST:
            return key not in own_settings(self._strategy)  # a system's own stop_loss prevails
        try:
            parse_spec(self._strategy, self.sample.table, {key: value})
        except NoSuchParameterError:
            return True
        return False

    def _cell(self, settings: dict[str, str]) -> Cell:
        varied = {name: settings[key] for key, name in self.options.items()}
        of_table = {key: text for key, text in settings.items() if _is_table_key(key)}
        own = {key: text for key, text in settings.items() if key not in (*self.options, *of_table)}
        # Settings that differ only in their money or their strategy are played in one run.
        shared = {name: text for name, text in varied.items() if not hasattr(Staking, name)}
        if (key := (*shared.items(), *of_table.items())) not in self._setups:
            self._setups[key] = self._setup(shared, of_table)
        setup = self._setups[key]
        try:
            strategy = parse_spec(self._strategy, setup.sample.table, own)
        except NoSuchParameterError as error:
            limits = (f"{limit}[.BET]" for limit in _LIMITS)
            others = ", ".join(("pays.BET", *limits, "any option of a backtest"))
            raise UsageError(f"{error} {setting('vary')} also takes {others}.") from None
        return Cell(settings, setup, Contender(strategy, Staking.of(self._given | varied)))

    def _setup(self, varied: Mapping[str, str], of_table: Mapping[str, str]) -> Setup:
        options, sample = Settings(PlayKeywords, {**self._given, **varied}), self.sample
        if picked(varied, ShoeKeywords).keys() - _TERMS:
            sample = sample_of(self._shoes, options.given)
        terms: dict[str, object] = {name: varied[name] for name in _TERMS if name in varied}
        terms["pays"] = {
            key.removeprefix("pays."): payout
            for key, payout in of_table.items()
            if key.startswith("pays.")
        }
        table = _with_limits(choose_table(terms, sample.table), of_table)
        return Setup(replace(sample, table=table), options)


def _is_table_key(key: str) -> bool:
    return key.startswith("pays.") or key.partition(".")[0] in _LIMITS


def _with_limits(table: Table, settings: Mapping[str, str]) -> Table:
    document = table.document
    # A bet's own setting is applied last, so that it takes precedence.
    for key in sorted(settings, key=lambda key: "." in key):
        limit, _, bet = key.partition(".")
        if limit not in _LIMITS:
            continue
        closes = limit == "closes_after_round"
        change = {limit: parsed("vary", whole(0, 9999), settings[key]) if closes else settings[key]}
        side_bets = [bet.id for bet in table.bets.values() if not bet.is_main]
        bets = [table.bet(bet).id] if bet else side_bets
        layer = {"bets": dict.fromkeys(bets, change)} if bet or closes else {"limits": change}
        document = merge(document, layer)
    try:
        return table if document is table.document else build(document)
    except TableKeyError as error:
        raise UsageError(f"{setting('vary')}: {error}") from None


def run_sweep(
    shoes: "ShoesOrFiles | None" = None,
    strategy: StrategySource | None = None,
    vary: Axes = (),
    *,
    progress: Progress | None = None,
    **options: Unpack[SweepKeywords],
) -> Sweep:
    """Try a strategy with every mix of some settings, then the best on shoes it has not seen.

    `vary` gives the values by setting, as in `{"trigger": [2, 4, 6], "cut": [14, 52]}`. The other
    keywords are the options of `baccarat sweep`.
    """
    settings = Settings(SweepKeywords, options)
    if strategy is None:
        raise UsageError(f"Give the strategy to vary, as in {setting('strategy', 'martingale')}.")
    grid = SweepGrid(parse_axes(vary), shoes, strategy, options)
    runs: dict[Setup, list[Cell]] = {}
    for cell in grid.cells:
        runs.setdefault(cell.setup, []).append(cell)
    sizes = [list(map(len, _seen_and_unseen(setup))) for setup in runs]
    total = sum(seen for seen, _ in sizes) + max(unseen for _, unseen in sizes)
    by_cell: dict[Cell, SweptFigures] = {}
    with open_workers(settings["workers"], settings["scheduler"], total) as workers:
        advance = advancing(progress, total)
        for cells in runs.values():
            played, _ = _play(cells, workers, advance, on_unseen=False)
            by_cell |= zip(cells, played, strict=True)
        results = tuple(by_cell[cell] for cell in grid.cells)
        winner = best_first(results, settings["by"])[0]
        best = grid.cells[results.index(winner)]
        (again,), notes = _play([best], workers, advance, on_unseen=True)
    overridden = (name for name in grid.options.values() if name in settings)
    idle = (no_effect(name, f"beside --vary {name}") for name in overridden)
    rough = [reports.sweep.rough_ranking()] if winner.small_sample or again.small_sample else []
    sample, (seen, unseen) = grid.sample, _seen_and_unseen(best.setup)
    return Sweep(
        shoes=len(seen),
        unseen_shoes=len(unseen),
        data=best.setup.sample.described,
        seed=seen.seed,
        trip_shoes=best.setup.options["trip_shoes"],
        by=settings["by"],
        results=results,
        winner=winner,
        winner_on_unseen=again,
        notes=(*notes, *idle, *winner.adjustments, *rough),
        provenance=provenance(sample.table, sample.source.seed, sample.facts),
        _inputs=sample.paths,
    )


def _seen_and_unseen(setup: Setup) -> tuple[Source, Source]:
    source = setup.sample.source
    if source.recorded is None:
        return source, replace(source, first=source.stop, stop=2 * source.stop)
    if len(source) < 2:
        raise UsageError("A sweep needs two shoes or more: some to choose on, some to check on.")
    split = len(source) - max(len(source) // 3, 1)
    return source.part(0, split), source.part(split, source.stop)


def _play(
    cells: Sequence[Cell], workers: Workers, advance: Advance, *, on_unseen: bool
) -> tuple[list[SweptFigures], list[str]]:
    """Play cells that share a setup. Only the winner, on unseen shoes, has its luck simulated."""
    setup = cells[0].setup
    sample = replace(setup.sample, source=_seen_and_unseen(setup)[on_unseen])
    job, notes = job_for(setup.sample, [cell.contender for cell in cells], setup.options)
    # Only the bankroll needed for some risk calls for every trip's ending.
    job = replace(job, each_trip="risk" in setup.options)
    tallied = run(job, sample.source, workers, advance)
    played = strategy_figures(job, sample, tallied, replay=on_unseen)
    return [
        SweptFigures(**vars(figures), settings={k: _typed(v) for k, v in cell.settings.items()})
        for cell, figures in zip(cells, played, strict=True)
    ], notes


def _typed(text: str) -> Setting:
    return float(text) if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text) else text

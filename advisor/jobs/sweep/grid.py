"""The grid of a sweep: every mix of the values to vary, each with its shoes and strategy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod
from typing import Any

from advisor.errors import UsageError
from advisor.execution.sources import Sample
from advisor.game.money import exact_number
from advisor.game.table import Table
from advisor.jobs.backtest.metrics import Reporting
from advisor.jobs.backtest.options import PlayKeywords
from advisor.jobs.backtest.run import Contender
from advisor.jobs.shoes import ShoesOrFiles, sample_of
from advisor.ledger.terms import Staking
from advisor.options import ShoeKeywords
from advisor.settings import Settings, declared, parsed, picked, setting, texts, whole
from advisor.strategy.protocol import NoSuchParameterError
from advisor.strategy.specs import StrategySource, own_settings, parse_spec
from advisor.tables import layers
from advisor.tables.build import build
from advisor.tables.choose import choose_table
from advisor.tables.schema import TableKeyError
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
    trip_shoes: int
    reporting: Reporting
    keeps_trips: bool  # only the bankroll needed for some risk calls for every trip's ending


@dataclass(frozen=True)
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


class Grid:
    def __init__(
        self,
        axes: Mapping[str, list[str]],
        shoes: "ShoesOrFiles | None",
        strategy: StrategySource,
        given: Mapping[str, object],
    ) -> None:
        self._shoes, self._strategy, self._given = shoes, strategy, picked(given, PlayKeywords)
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
        settings, sample = Settings(PlayKeywords, {**self._given, **varied}), self.sample
        if picked(varied, ShoeKeywords).keys() - _TERMS:
            sample = sample_of(self._shoes, settings.given)
        terms: dict[str, object] = {name: varied[name] for name in _TERMS if name in varied}
        terms["pays"] = {
            key.removeprefix("pays."): payout
            for key, payout in of_table.items()
            if key.startswith("pays.")
        }
        table = _with_limits(choose_table(terms, sample.table), of_table)
        reporting = Reporting(settings["rounds_per_hour"], settings["risk"])
        trip_shoes = settings["trip_shoes"] or 1
        return Setup(replace(sample, table=table), trip_shoes, reporting, "risk" in settings)


def _is_table_key(key: str) -> bool:
    return key.startswith("pays.") or key.partition(".")[0] in _LIMITS


def _with_limits(table: Table, settings: Mapping[str, str]) -> Table:
    document = table.document
    # A bet's own setting comes last, so that it prevails.
    for key in sorted(settings, key=lambda key: "." in key):
        limit, _, bet = key.partition(".")
        if limit not in _LIMITS:
            continue
        closes = limit == "closes_after_round"
        change = {limit: parsed("vary", whole(0, 9999), settings[key]) if closes else settings[key]}
        side_bets = [bet.id for bet in table.bets.values() if not bet.is_main]
        bets = [table.bet(bet).id] if bet else side_bets
        layer = {"bets": dict.fromkeys(bets, change)} if bet or closes else {"limits": change}
        document = layers.merge(document, layer)
    try:
        return table if document is table.document else build(document)
    except TableKeyError as error:
        raise UsageError(f"{setting('vary')}: {error}") from None

"""`run_study`: whether a bet, or a whole table, can be beaten."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from advisor.api.presenting import JobResult, provenance
from advisor.api.shoes import Shoes, SimulatedShoes, sample_of, simulate_shoes
from advisor.api.study_keywords import StudyKeywords, study_request
from advisor.errors import UsageError
from advisor.execution.sources import Sample
from advisor.execution.workers import open_workers
from advisor.files import atomic_path, check_output
from advisor.game.table import Table
from advisor.jobs.backtest.notes import RebateOnEveryLostBet
from advisor.jobs.study.one_bet.study import study_bet
from advisor.jobs.study.result import BetStudyFindings, WorthIsForOneBet
from advisor.jobs.study.table_result import TableStudyFindings
from advisor.jobs.study.whole_table.study import study_table
from advisor.options import FilePath, TableKeywords
from advisor.results import Estimate, Note, Result
from advisor.settings import picked, refuse_unknown, setting
from advisor.tables.choose import choose_table
from advisor.tables.layers import catalogue
from advisor.text import counted

if TYPE_CHECKING:
    import polars as pl

    from reports.wording import Rows

_USUAL_SHOES = 20_000


@dataclass(frozen=True, kw_only=True, repr=False)
class BetStudy(JobResult, BetStudyFindings):
    """The study of one bet."""

    job_name = "study"

    @property
    def summary(self) -> pl.DataFrame:
        """A row for perfect play and for each count: its figures in units, and then in money."""
        plays = {
            "perfect": (self.perfect, self.net.perfect),
            "count": (self.count, self.net.count),
            "running_count": (self.running_count, self.net.running_count),
        }
        return _frame(
            [
                {"play": name} | _cells(play) | _cells(net, prefix="net_")
                for name, (play, net) in plays.items()
                if play and net
            ]
        )

    @property
    def by_cut_card(self) -> pl.DataFrame:
        """`cut_card_curve`, a row a position."""
        return _frame(list(map(_cells, self.cut_card_curve)))

    def write_sheet(self, path: FilePath = "count-sheet.html") -> Path:
        """Write one page to print: the tags, and the running count to bet at by round."""
        from reports.study_sheet import bet_sheet

        return _write_sheet(path, bet_sheet(self) if self.has_count else None)

    def _page(self, provenance: Mapping[str, str]) -> str:
        from reports.study import bet_page

        return bet_page(self, provenance)

    def _digest(self) -> tuple[Sequence[str], Sequence[Rows]]:
        from reports import study_words as words

        return [words.bet_title(self), *words.verdict(self)], [
            words.tag_rows(self),
            words.play_rows(self),
        ]


@dataclass(frozen=True, kw_only=True, repr=False)
class TableStudy(JobResult, TableStudyFindings):
    """The study of a whole table."""

    job_name = "study"

    @property
    def summary(self) -> pl.DataFrame:
        """A row a bet, in the order of `ranking`: perfect play on it in money, and in units."""
        return _frame([_cells(each) | _cells(each.perfect) for each in self.ranking])

    @property
    def by_protection(self) -> pl.DataFrame:
        """`protections`, a row each."""
        rows = [_cells(each) | {"setting": str(each.setting)} for each in self.protections]
        return _frame(rows)

    @property
    def by_cut_card(self) -> pl.DataFrame:
        """`cut_card_curve`, a row a position."""
        return _frame(list(map(_cells, self.cut_card_curve)))

    def write_sheet(self, path: FilePath = "count-sheet.html") -> Path:
        """Write one page to print: the tags, and each bet's running count to bet at by round."""
        from reports.study_sheet import table_sheet

        return _write_sheet(path, table_sheet(self) if self.has_count else None)

    def _page(self, provenance: Mapping[str, str]) -> str:
        from reports.study_table import table_page

        return table_page(self, provenance)

    def _digest(self) -> tuple[Sequence[str], Sequence[Rows]]:
        from reports import study_table_words as words

        return [words.table_title(self), *words.verdict(self)], [words.money_rows(self)]


def run_study(
    *subject: str | Shoes | None,
    bet: str | None = None,
    shoes: int | Shoes | None = None,
    seed: int | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[StudyKeywords],
) -> BetStudy | TableStudy:
    """Study one bet, or with none the whole table, on shoes dealt for the purpose.

    `run_study("dragon7", table="ez", shoes=5000, seed=1)` is the same as
    `run_study(simulate_shoes(5000, seed=1, table="ez"), "dragon7")`. Other keywords are the
    command's options. Ctrl-C gives the result so far, marked `interrupted`.
    """
    refuse_unknown(options, StudyKeywords, also=["bet", "shoes", "seed", "workers", "scheduler"])
    bet, shoes = _bet_and_shoes(subject, bet, shoes)
    sample = _sample(bet, shoes, seed, picked(options, TableKeywords))
    request, source = study_request(sample.table, bet, options), sample.source
    request.check_clock(source.rounds_a_shoe(sample.table))
    work = len(source) * (1 if bet else len(sample.table.bets))
    with open_workers(workers, scheduler, work) as opened:
        found = (study_bet if bet else study_table)(request, source, opened, progress)
    facts = {"Data": counted(found.shoes, "simulated shoe")}
    figures: dict[str, Any] = vars(found) | {
        "notes": tuple(_notes(sample.table, bet, options)),
        "provenance": provenance(sample.table, source.seed, facts),
    }
    return BetStudy(**figures) if bet else TableStudy(**figures)


def _notes(table: Table, bet: str | None, options: StudyKeywords) -> Iterator[Note]:
    if table.rebate.rate and table.rebate.on == "lost":
        yield RebateOnEveryLostBet(float(table.rebate.rate * 100))
    if bet is None and options.get("worth") is not None:
        yield WorthIsForOneBet()


def _bet_and_shoes(
    subject: Sequence[object], bet: object, shoes: object
) -> tuple[str | None, int | SimulatedShoes]:
    for each in subject:
        if isinstance(each, str) and bet is None:
            bet = each
        elif not isinstance(each, str) and shoes is None:
            shoes = each
        elif each is not None:
            raise UsageError("Give run_study one bet and one set of shoes, each once.")
    if bet is not None and not (isinstance(bet, str) and bet.strip()):
        raise UsageError(f'Name one bet by its id, as in "dragon7", or none; not {bet!r:.40}.')
    if not isinstance(shoes, SimulatedShoes | Integral | float | None):
        raise UsageError(
            "shoes: a study deals its own shoes to the very end, so give a number or the result "
            'of simulate_shoes. For recorded shoes, backtest the strategy "positive-ev".'
        )
    chosen: Any = _USUAL_SHOES if shoes is None else shoes
    return bet.strip().lower() if bet else None, chosen


def _sample(
    bet: str | None, shoes: int | SimulatedShoes, seed: int | None, terms: TableKeywords
) -> Sample:
    is_table_named = "table" in terms or (isinstance(shoes, Shoes) and "table" in shoes.chosen)
    if not is_table_named and bet in catalogue() and bet not in choose_table({}).bets:
        terms = terms | {"table": "all"}  # a bet from the catalogue needs no table named
    if not isinstance(shoes, Shoes):
        shoes, seed = simulate_shoes(shoes, seed=seed), None
    keywords: Any = {**terms, "seed": seed}
    return sample_of(shoes, keywords)


def check_sheet_path(path: Path, page: Path | None = None) -> None:
    check_output(path, ())
    if page and path.resolve() == page.resolve():
        raise UsageError(f"{setting('sheet')} {path}: the report goes there. Choose another name.")
    if path.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"{setting('sheet', keyword='path')} {path}: the name must end in .html.")


def _write_sheet(path: FilePath, page: str | None) -> Path:
    target = Path(path)
    check_sheet_path(target)
    if page is None:
        raise UsageError("No count serves here, so there is no sheet to write.")
    with atomic_path(target) as draft:
        draft.write_text(page, encoding="utf-8", errors="replace")
    return target


def _cells(result: Result, prefix: str = "") -> dict[str, Any]:
    """The single figures and words of a result. Each estimate is followed by its error."""
    cells: dict[str, Any] = {}
    for each in fields(result):
        value, name = getattr(result, each.name), prefix + each.name
        if isinstance(value, Estimate):
            cells |= {name: float(value), f"{name}_error": value.error}
        elif isinstance(value, str | int | float):
            cells[name] = value
    return cells


def _frame(rows: list[dict[str, Any]]) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame(rows, infer_schema_length=None)

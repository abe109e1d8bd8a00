"""Every command but `live` and `play`. A docstring here is the command's help."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar, cast

import typer

from advisor import reports
from advisor.cli.output import (
    Details,
    Json,
    OutputKeywords,
    PageKeywords,
    page_path,
    present,
    progress_bar,
    show,
    warn,
    written,
)
from advisor.errors import UsageError
from advisor.jobs.audit.options import AuditKeywords
from advisor.jobs.backtest.options import BacktestKeywords
from advisor.jobs.odds.options import OddsKeywords
from advisor.jobs.patterns.options import PatternKeywords
from advisor.jobs.rebate.options import RebateKeywords
from advisor.jobs.study.options import StudyKeywords
from advisor.jobs.sweep.options import SweepKeywords
from advisor.options import DealingKeywords, RecordKeywords, TermKeywords, strategy_option
from advisor.settings import Option

Command = TypeVar("Command")

_FILES_HELP = "Shoe files, folders or patterns; - is standard input."
Files = Annotated[list[str], typer.Argument(metavar="FILE", help=_FILES_HELP)]
OptionalFiles = Annotated[list[str] | None, typer.Argument(metavar="FILE", help=_FILES_HELP)]
ShoeFile = Annotated[str, Option("Ends in .csv or .parquet.", "FILE", flags=["-o", "--output"])]


def _without(*names: str) -> Callable[[Command], Command]:
    """Leave out of a command those options of its groups that mean nothing to it."""

    def mark(command: Command) -> Command:
        vars(command)["left_out"] = names
        return command

    return mark


def demo(page: PageKeywords) -> None:
    """Replay a sample shoe up to a positive tie, then backtest sample shoes into a report.

    For example: baccarat demo --open
    """
    from advisor.jobs.demo import chosen_shoe, sample_backtest

    output = cast(OutputKeywords, page)
    path = page_path("demo", output)
    reports.terminal.show(chosen_shoe())
    reports.terminal.say("\n2. Three strategies, on simulated shoes that were not chosen", "bold")
    present(sample_backtest(), path, output)
    reports.terminal.say("Next: `baccarat live`, `baccarat play`, or `baccarat backtest --help`.")


def odds(options: OddsKeywords, details: Details = False, as_json: Json = False) -> None:
    """Price every bet exactly, for a full shoe or what is left of one.

    Here --decks also takes inf, for an infinite shoe.

    For example: baccarat odds --table ez --seen "K 9 4 4 7" --bankroll 1000
    """
    from advisor.jobs.odds.api import run_odds

    show(run_odds(**options), reports.odds.outline, as_json, details)


def journals(as_json: Json = False) -> None:
    """List past journals, newest first, with date, table, shoes and the result of your bets.

    For example: baccarat journals
    """
    from advisor.live.journals import list_journals

    show(list_journals(), reports.listings.journals_outline, as_json)


@_without("cut")
def shoe(
    files: OptionalFiles = None,
    *,
    shoe: Annotated[
        str | None, Option("Its id, or its place from 1. Default: the last.", "ID")
    ] = None,
    output: OutputKeywords,
    options: RecordKeywords,
) -> None:
    """Report on one shoe of a journal or a file: each bet's edge round by round, and the roads.

    With no file, it takes the latest journal.

    For example: baccarat shoe shoes.csv --shoe 3
    """
    from advisor.jobs.shoe import run_shoe

    path = page_path("shoe", output)
    present(run_shoe(files or None, shoe, **options), path, output)


def backtest(
    files: OptionalFiles = None,
    *,
    strategy: Annotated[
        list[str] | None,
        strategy_option(
            "A name, a system file (.toml) or Python (.py), with any :key=value,… "
            "See baccarat strategies.",
            repeats=True,
        ),
    ] = None,
    options: BacktestKeywords,
    output: OutputKeywords,
) -> None:
    """Play strategies on recorded or simulated shoes, with expected profit beside real profit.

    With no file and no --simulate, it takes the latest journal.

    For example: baccarat backtest shoes.csv --strategy martingale:bet=follow
    """
    from advisor.jobs.backtest.api import run_backtest

    path = page_path("backtest", output)
    with progress_bar("Playing") as progress:
        result = run_backtest(
            files or None, strategy or (), charts=path is not None, progress=progress, **options
        )
    present(result, path, output)


def sweep(
    files: OptionalFiles = None,
    *,
    strategy: Annotated[str, strategy_option("The strategy to vary.")],
    vary: Annotated[
        list[str],
        Option(
            "A strategy's parameter, any option of a backtest, or pays.BET, minimum.BET, "
            "maximum.BET or closes_after_round; as in trigger=2,4,6 or trigger=2:6:0.5.",
            "KEY=VALUES",
            repeats=True,
        ),
    ],
    options: SweepKeywords,
    output: OutputKeywords,
) -> None:
    """Try a grid of settings, then rerun the winner on shoes it has not seen.

    For example: baccarat sweep --simulate 5000 --table ez --strategy count --vary trigger=2:6:1
    """
    from advisor.jobs.sweep.api import run_sweep

    path = page_path("sweep", output)
    with progress_bar("Sweeping") as progress:
        result = run_sweep(files or None, strategy, vary, progress=progress, **options)
    present(result, path, output)


def strategies(
    strategy: Annotated[
        str | None,
        typer.Argument(
            metavar="FILE|SPEC", help="A system file, name or spec to say back in plain English."
        ),
    ] = None,
    *,
    copy: Annotated[
        str | None, Option("Write it as a new .toml system file, to edit.", "FILE")
    ] = None,
    details: Details = False,
    as_json: Json = False,
    terms: TermKeywords,
) -> None:
    """List the strategies and the library of systems, or say one back in plain English.

    For example: baccarat strategies guetting --copy mine.toml
    """
    from advisor.strategy.library import copy_strategy, explain_strategy, list_strategies

    if strategy is None and copy:
        raise UsageError(f"Name what to copy, as in: baccarat strategies guetting --copy {copy}")
    if strategy is None:
        return show(list_strategies(), reports.listings.strategies_outline, as_json, details)
    explanation = explain_strategy(strategy, **terms)
    if copy is not None:
        warn(f"Wrote {copy_strategy(strategy, copy, **terms)}. Run it with --strategy {copy}")
    return show(explanation, reports.listings.strategy_outline, as_json, details)


def simulate(
    *,
    path: ShoeFile,
    shoes: Annotated[int, Option("How many. Default: 100.", "N")] = 100,
    options: DealingKeywords,
    as_json: Json = False,
) -> None:
    """Deal shuffled shoes into a CSV or Parquet file.

    For example: baccarat simulate --shoes 1000 --seed 1 -o shoes.csv
    """
    from advisor.jobs.shoe_files import run_simulate

    with progress_bar("Dealing") as progress:
        done = run_simulate(path, shoes, progress=progress, **options)
    show(done, reports.records.simulation_outline, as_json)


@_without("cut", "on_problem")
def check(
    files: Files,
    *,
    show_all: Annotated[bool, Option("List every problem.", flags=["--all"])] = False,
    details: Annotated[bool, Option("Say in full how each file was read.")] = False,
    as_json: Json = False,
    options: RecordKeywords,
) -> None:
    """Count the rounds of shoe files, find their faults, and show how they were read.

    For example: baccarat check night.csv
    """
    from advisor.jobs.shoe_files import run_check

    found = run_check(files, **options)
    show(found, partial(reports.records.check_outline, details=details, show_all=show_all), as_json)
    raise typer.Exit(1 if found.errors else 0)


def patterns(
    files: OptionalFiles = None, *, options: PatternKeywords, output: OutputKeywords
) -> None:
    """Ask whether a record looks fair: streaks, chops, patterns, roads and cards, against chance.

    For example: baccarat patterns shoes.csv --after BBB
    """
    from advisor.jobs.patterns.api import run_patterns

    path = page_path("patterns", output)
    with progress_bar("Counting") as progress:
        result = run_patterns(files or None, progress=progress, **options)
    present(result, path, output)


@_without("cut")
def audit(files: OptionalFiles = None, *, options: AuditKeywords, output: OutputKeywords) -> None:
    """Judge real bets: luck and cost, whether they followed the edge, and wrong payouts.

    With no file, it takes the latest journal.

    For example: baccarat audit bets.csv --table ez
    """
    from advisor.jobs.audit.api import run_audit

    path = page_path("audit", output)
    with progress_bar("Auditing") as progress:
        result = run_audit(files or None, progress=progress, **options)
    present(result, path, output)


@_without("cut", "on_problem")
def convert(
    files: Files, *, path: ShoeFile, as_json: Json = False, options: RecordKeywords
) -> None:
    """Write shoe files as one CSV or Parquet file, with their stakes and any faulty rounds.

    For example: baccarat convert night.xlsx -o night.csv
    """
    from advisor.jobs.shoe_files import run_convert

    done = run_convert(files, path, **options)
    show(done, reports.records.check_outline, as_json)
    for note in reports.records.conversion_notes(done):
        warn(note)
    raise typer.Exit(1 if done.errors else 0)


def study(
    bet: Annotated[
        str | None, typer.Argument(metavar="BET", help="A bet's id. With none, the whole table.")
    ] = None,
    *,
    options: StudyKeywords,
    sheet: Annotated[
        str | None, Option("Also write the count as one page to print.", "FILE.html", panel="Count")
    ] = None,
    output: OutputKeywords,
) -> None:
    """Find what a bet or a whole table can lose to a counter, and what would protect it.

    Ctrl-C gives the result so far.

    For example: baccarat study dragon7 --table ez
    """
    from advisor.jobs.base import check_page_path
    from advisor.jobs.study.api import run_study

    path = page_path("study", output)
    if sheet is not None:
        check_page_path(Path(sheet), option="sheet")
        if path and Path(sheet).resolve() == path.resolve():
            raise UsageError(f"--sheet {sheet}: the report goes there. Choose another name.")
    with progress_bar("Dealing") as progress:
        result = run_study(bet=bet, progress=progress, **options)
    sheet_path = result.write_sheet(sheet) if sheet and result.has_count else None
    present(result, path, output)
    if sheet:
        warn(
            f"Count sheet: {written(sheet_path)}" if sheet_path else "No count serves, so no sheet."
        )
    raise typer.Exit(130 if result.interrupted else 0)


def rebate(
    percent: Annotated[
        str, typer.Argument(metavar="PERCENT", help="The share of a trip's loss given back, as 15.")
    ],
    options: RebateKeywords,
    output: OutputKeywords,
) -> None:
    """Find when to quit, and what a trip gains, if the house gives back part of a trip's loss.

    For example: baccarat rebate 15 --stake 100 --min-rounds 20
    """
    from advisor.jobs.rebate.api import run_rebate

    path = page_path("rebate", output)
    present(run_rebate(percent, **options), path, output)


def tables(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME|FILE", help="The table to show.")
    ] = None,
    *,
    terms: TermKeywords,
    details: Details = False,
    as_json: Json = False,
) -> None:
    """List the built-in tables, or show one with its bets, payouts, limits and house edges.

    For example: baccarat tables macau
    """
    from advisor.jobs.tables import describe_built_in_tables, describe_table

    if name is None and not terms:
        return show(describe_built_in_tables(), reports.odds.tables_outline, as_json, details)
    if name:
        terms["table"] = name
    return show(describe_table(**terms), reports.odds.table_outline, as_json, details)

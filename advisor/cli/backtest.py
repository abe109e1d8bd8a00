"""`baccarat backtest`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, given, option, with_groups
from advisor.cli.reading import FileOptions, OptionalFiles
from advisor.cli.running import PageOptions, ShoeOptions, WorkerOptions
from advisor.cli.staking import LossRebate, StakingOptions
from advisor.settings import MAX_SHOES, ROUNDS_PER_HOUR
from advisor.text import printable

if TYPE_CHECKING:
    from advisor.api.backtest import Backtest
    from advisor.jobs.backtest.shown import ShownShoe


_MONEY = ("Stake", "Won", "Balance")


@with_groups
def backtest(
    files: OptionalFiles = None,
    *,
    strategy: Annotated[
        list[str] | None,
        option(
            metavar="SPEC",
            help="A name, a system file (.toml) or Python (.py), with any :key=value,… Repeats. "
            "See `strategies`.",
        ),
    ] = None,
    shoes: ShoeOptions,
    trip_shoes: Annotated[
        int | None,
        option(min=1, max=MAX_SHOES, metavar="N", help="A fresh bankroll every N shoes."),
    ] = None,
    risk: Annotated[
        str, option(metavar="PERCENT", help="Risk for which to find the bankroll needed.")
    ] = "5",
    rounds_per_hour: Annotated[
        int, option(min=1, max=1000, metavar="N", help="Pace of play.")
    ] = ROUNDS_PER_HOUR,
    ledger: Annotated[
        Path | None, option(metavar="FILE", help="Write every stake to a .csv or .parquet file.")
    ] = None,
    show_shoe: Annotated[
        str | None,
        option(metavar="SHOE", help="Show this shoe round by round; give its id or its place."),
    ] = None,
    page: PageOptions,
    working: WorkerOptions,
    as_json: Json = False,
    money: StakingOptions,
    loss_rebate: LossRebate = None,
    terms: TableOptions,
    reading: FileOptions,
) -> None:
    """Play strategies on recorded or simulated shoes, with expected profit beside real profit.

    For example: baccarat backtest shoes.csv --strategy martingale:bet=follow
    """
    from advisor.api.backtest import run_backtest

    path = page.path("backtest", as_json=as_json)
    with output.progress_bar("Playing") as progress:
        result = run_backtest(
            files or None,
            strategy or (),
            trip_shoes=trip_shoes,
            risk=risk,
            rounds_per_hour=rounds_per_hour,
            loss_rebate=loss_rebate,
            ledger=ledger,
            show_shoe=show_shoe,
            charts=path is not None,
            progress=progress,
            **given(shoes, working, money, reading),
            **terms.keywords(),
        )
    with page.reporting(path, result):
        output.print_json(result.to_json()) if as_json else _show(result)


def _show_rounds(shown: "ShownShoe") -> None:
    from reports.rounds_shown_words import shown_about, shown_rows, shown_title

    for play in shown.strategies:
        output.say(shown_title(shown, play), "bold")
        output.say(shown_about(play))
        table = shown_rows(play)
        rows = output.grid(*table.headings, left=sum(each not in _MONEY for each in table.headings))
        rows.padding = (0, 1, 0, 0)  # so that nine columns fit in 80
        for row in table.rows:
            rows.add_row(*map(printable, row))
        output.console().print("", rows, "")


def _show(result: "Backtest") -> None:
    from reports.backtest_words import backtest_subtitle, money_terms, strategy_rows

    if result.shown_shoe:
        _show_rounds(result.shown_shoe)
    output.say(backtest_subtitle(result), "bold")
    output.say(money_terms(result))
    strategies, across = result.strategies, max((output.console().width - 36) // 28, 1)
    for start in range(0, len(strategies), across):
        output.show_rows(strategy_rows(result, strategies[start : start + across], headline=True))
    output.say()
    for each in strategies:
        output.say(f"{each.name}: {each.verdict}", "bold green" if each.has_edge else "bold")
        for remark in each.remarks:
            output.say(f"  {remark}")
    output.show_notes(result.notes)
    if result.shoes > 1:
        output.show_notes(["Brackets hold 95% intervals."])

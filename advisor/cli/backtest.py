"""`baccarat backtest`"""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, option, with_groups
from advisor.cli.reading import FileOptions, OptionalFiles
from advisor.cli.running import PageOptions, ShoeOptions, WorkerOptions, provenance
from advisor.cli.staking import StakingOptions
from advisor.errors import UsageError
from advisor.settings import MAX_SHOES, parsed
from advisor.text import counted

if TYPE_CHECKING:
    from advisor.backtest.run import Job, OnPlay

MAX_STRATEGIES = 50
_BASELINE = "flat:bet=banker"


@with_groups
def backtest(
    files: OptionalFiles = None,
    *,
    strategy: Annotated[
        list[str] | None,
        option(
            metavar="SPEC", help="NAME, NAME:key=value,… or FILE.py. Repeats. See `strategies`."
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
    ] = 80,
    ledger: Annotated[
        Path | None, option(metavar="FILE", help="Write every stake to a .csv or .parquet file.")
    ] = None,
    page: PageOptions,
    working: WorkerOptions,
    as_json: Json = False,
    money: StakingOptions,
    terms: TableOptions,
    reading: FileOptions,
) -> None:
    """Play strategies on recorded or simulated shoes, with expected profit beside real profit.

    For example: baccarat backtest shoes.csv --strategy martingale:bet=follow
    """
    from advisor.backtest.metrics import Pace
    from advisor.backtest.result import backtest_json, chart_series, fitted_job
    from advisor.backtest.run import Contender, run
    from advisor.cli.findings import show_backtest
    from advisor.game.money import parse_percent
    from advisor.ledger.specs import parse_spec

    if not strategy or len(strategy) > MAX_STRATEGIES:
        raise UsageError(
            f"Give 1 to {MAX_STRATEGIES} strategies, as in --strategy flat:bet=banker. "
            "`baccarat strategies` lists them."
        )
    staking, pace = (
        money.parsed(),
        Pace(rounds_per_hour, float(parsed("risk", parse_percent, risk))),
    )
    if not 0 < pace.risk < 1:
        raise UsageError("--risk: use a percentage above 0 and below 100.")
    data, table, inputs = shoes.load(files, reading, terms)
    plans = [parse_spec(spec, table) for spec in strategy]
    path = page.path("backtest", inputs, as_json=as_json)
    if path and "banker" in table.bets:
        baseline = parse_spec(_BASELINE, table)
        alike = any(
            (plan.name, plan.parameters) == (baseline.name, baseline.parameters) for plan in plans
        )
        can_settle = (
            data.source.recorded is None
            or table.bets["banker"].deciding_lines(data.source.recorded).min() >= 0
        )
        plans += [baseline] * bool(can_settle and not alike)
    job, notes = fitted_job(data, table, [Contender(plan, staking) for plan in plans])
    job = replace(job, trip_shoes=trip_shoes, charts=path is not None)
    with ExitStack() as stack:
        on_play = _ledger_writer(stack, ledger, inputs, job, len(strategy)) if ledger else None
        workers = stack.enter_context(working.open(len(data.source)))
        advance = stack.enter_context(output.progress("Playing", len(data.source)))
        outcome = run(job, data.source, workers, advance, on_play)
    result = backtest_json(job, data, outcome, pace, notes)
    everyone = result["strategies"]
    result["strategies"] = everyone[: len(strategy)]

    def build() -> str:
        from reports.backtest import backtest_page

        ran = provenance(table, data.source.seed, _facts(result, money))
        series = chart_series(job, data.source, outcome)
        return backtest_page(result, everyone[len(strategy) :], series, ran)

    with page.publishing(path, build):
        output.print_json(result) if as_json else show_backtest(result)


def _ledger_writer(
    stack: ExitStack, path: Path, inputs: list[Path], job: "Job", asked: int
) -> "OnPlay":
    from advisor.backtest.ledger_file import ledger_rows
    from advisor.files import check_output
    from advisor.records.write import frame_writer

    check_output(path, inputs)
    write = stack.enter_context(frame_writer(path))

    def on_play(contender: int, *played: Any) -> None:
        if contender < asked:
            write(ledger_rows(job, contender, *played))

    return on_play


def _listed(parameters: dict[str, Any]) -> str:
    given = (f"{key}={value}" for key, value in parameters.items() if value is not None)
    return ", ".join(given) or "defaults"


def _facts(result: dict[str, Any], money: StakingOptions) -> dict[str, str]:
    trips = (
        f"trips of {counted(result['trip_shoes'], 'shoe')}" if result["trip_shoes"] else "one trip"
    )
    terms = [f"bankroll {result['bankroll']:,.2f}", f"unit {result['unit']:,.2f}", trips]
    terms += [f"when short: {money.when_short}"]
    terms += [
        f"{name} {value}"
        for name, value in (("stop-loss", money.stop_loss), ("win goal", money.win_goal))
        if value
    ]
    strategies = (
        f"{each['name']} ({_listed(each['parameters'])})" for each in result["strategies"]
    )
    return {
        "Data": result["data"],
        "Skipped": f"{result['skipped_rounds']:,} rounds; {result['skipped_shoes']:,} whole shoes",
        "Strategies": "; ".join(strategies),
        "Money": ", ".join(terms),
    }

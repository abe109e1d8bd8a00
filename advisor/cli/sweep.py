"""`baccarat sweep`"""

from typing import Annotated, Literal

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, option, with_groups
from advisor.cli.reading import FileOptions, OptionalFiles
from advisor.cli.running import PageOptions, ShoeOptions, WorkerOptions, provenance
from advisor.cli.staking import StakingOptions
from advisor.settings import MAX_SHOES


@with_groups
def sweep(
    files: OptionalFiles = None,
    *,
    strategy: Annotated[str, option(metavar="SPEC", help="The strategy to vary.")],
    vary: Annotated[
        list[str],
        option(
            metavar="KEY=VALUES",
            help="A strategy parameter, or cut, decks, commission, rebate, pays.BET, unit, "
            "bankroll, stop_loss or win_goal; as in trigger=2,4,6 or trigger=2:6:0.5. Repeats.",
        ),
    ],
    by: Annotated[
        Literal["expected_profit", "profit", "desirability_index"],
        option(help="What the winner has most of."),
    ] = "expected_profit",
    shoes: ShoeOptions,
    trip_shoes: Annotated[
        int, option(min=1, max=MAX_SHOES, metavar="N", help="A fresh bankroll every N shoes.")
    ] = 1,
    page: PageOptions,
    working: WorkerOptions,
    as_json: Json = False,
    money: StakingOptions,
    terms: TableOptions,
    reading: FileOptions,
) -> None:
    """Try a grid of settings, then rerun the winner on shoes it has not seen.

    For example: baccarat sweep --simulate 5000 --table ez --strategy count --vary trigger=2:6:1
    """
    from advisor.backtest.sweep import Sweep, grid, parse_axis
    from advisor.cli.findings import show_sweep

    axes, staking = list(map(parse_axis, vary)), money.parsed()
    data, table, inputs = shoes.load(files, reading, terms)
    planned = Sweep(data, grid(axes, strategy, table, staking), trip_shoes, by)
    path, total = page.path("sweep", inputs, as_json=as_json), planned.shoes_to_play
    with working.open(total) as workers, output.progress("Sweeping", total) as advance:
        result = planned.run(workers, advance)

    def build() -> str:
        from reports.sweep import sweep_page

        facts = {"Data": data.described, "Skipped": f"{data.skipped_rounds:,} rounds"}
        return sweep_page(result, provenance(table, data.source.seed, facts))

    with page.publishing(path, build):
        output.print_json(result) if as_json else show_sweep(result)

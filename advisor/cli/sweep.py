"""`baccarat sweep`"""

from typing import Annotated, Literal

from advisor.cli import output
from advisor.cli.options import Json, TableOptions, given, option, with_groups
from advisor.cli.reading import FileOptions, OptionalFiles
from advisor.cli.running import PageOptions, ShoeOptions, WorkerOptions
from advisor.cli.staking import LossRebate, StakingOptions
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
            help="A strategy parameter, or cut, decks, commission, rebate, pays.BET, minimum.BET, "
            "maximum.BET, closes_after_round, unit, bankroll, stop_loss, win_goal or loss_rebate; "
            "as in trigger=2,4,6 or trigger=2:6:0.5. Repeats.",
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
    loss_rebate: LossRebate = None,
    terms: TableOptions,
    reading: FileOptions,
) -> None:
    """Try a grid of settings, then rerun the winner on shoes it has not seen.

    For example: baccarat sweep --simulate 5000 --table ez --strategy count --vary trigger=2:6:1
    """
    from advisor.api.sweep import run_sweep
    from reports.sweep_words import sweep_rows, sweep_subtitle, winner_rows

    path = page.path("sweep", as_json=as_json)
    with output.progress_bar("Sweeping") as progress:
        result = run_sweep(
            files or None,
            strategy,
            vary,
            by=by,
            trip_shoes=trip_shoes,
            loss_rebate=loss_rebate,
            progress=progress,
            **given(shoes, working, money, reading),
            **terms.keywords(),
        )
    with page.reporting(path, result):
        if as_json:
            output.print_json(result.to_json())
            return
        output.say(sweep_subtitle(result), "bold")
        output.show_rows(sweep_rows(result))
        output.show_rows(winner_rows(result))
        output.say(f"\n{result.verdict}", "bold")
        output.show_notes([*result.notes, "Brackets hold 95% intervals."])

"""`baccarat simulate`"""

from typing import Annotated

from advisor.cli import output
from advisor.cli.options import Cut, Json, Output, Seed, TableOptions, option, with_groups
from advisor.settings import MAX_SHOES
from advisor.text import counted


@with_groups
def simulate(
    path: Output,
    terms: TableOptions,
    shoes: Annotated[int, option(min=1, max=MAX_SHOES, metavar="N", help="How many.")] = 100,
    seed: Seed = None,
    cut: Cut = None,
    as_json: Json = False,
) -> None:
    """Deal shuffled shoes into a CSV or Parquet file.

    For example: baccarat simulate --shoes 1000 --seed 1 -o shoes.csv
    """
    from advisor.api.shoe_files import run_simulate

    with output.progress_bar("Dealing") as progress:
        done = run_simulate(path, shoes, seed=seed, cut=cut, progress=progress, **terms.keywords())
    if as_json:
        output.print_json(done.to_json())
    else:
        dealt = f"{counted(done.shoes, 'simulated shoe')}, {counted(done.rounds, 'round')}"
        output.say(f"Wrote {dealt} to {done.file} (seed {done.seed}).")

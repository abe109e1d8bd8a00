"""`baccarat simulate`"""

from typing import Annotated

from advisor.cli import output
from advisor.cli.options import Cut, Json, Output, Seed, TableOptions, option, with_groups
from advisor.settings import MAX_SHOES, seed_or_new
from advisor.text import counted

_SHOES_AT_ONCE = 4000


@with_groups
def simulate(
    path: Output,
    terms: TableOptions,
    shoes: Annotated[int, option(min=1, max=MAX_SHOES, metavar="N", help="How many.")] = 100,
    seed: Seed = None,
    cut: Cut = None,
    as_json: Json = False,
) -> None:
    """Deal shuffled shoes into a CSV or Parquet file."""
    from advisor.records.dealer import deal
    from advisor.records.schema import frame_of
    from advisor.records.write import frame_writer, own_layout

    table, seed, written = terms.load(cut=cut), seed_or_new(seed), 0
    with frame_writer(path) as write, output.progress("Dealing", shoes) as advance:
        for first in range(0, shoes, _SHOES_AT_ONCE):
            rounds = deal(table, seed, first, min(_SHOES_AT_ONCE, shoes - first))
            frame = frame_of(rounds)
            write(own_layout(frame, frame["shoe"] + 1, rounds.winner))
            written += len(rounds)
            advance(rounds.shoe_count)
    if as_json:
        output.print_json({"shoes": shoes, "rounds": written, "seed": seed, "file": str(path)})
    else:
        dealt = f"{counted(shoes, 'simulated shoe')}, {counted(written, 'round')}"
        output.say(f"Wrote {dealt} to {path} (seed {seed}).")

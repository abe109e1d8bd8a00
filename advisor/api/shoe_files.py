"""The jobs behind `check`, `convert` and `simulate`."""

from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Unpack

from advisor.api.shoes import RecordedShoes, read_shoes, simulate_shoes
from advisor.files import check_output
from advisor.jobs.shoe_files_result import CheckFindings, Conversion, Simulation, StakeCounts
from advisor.options import FilePath, Files, RecordKeywords, TableKeywords
from advisor.records.checks import by_cause
from advisor.records.write import check_ending


def run_check(files: Files, **options: Unpack[RecordKeywords]) -> CheckFindings:
    return _findings(read_shoes(files, **options))


def run_convert(files: Files, output: FilePath, **options: Unpack[RecordKeywords]) -> Conversion:
    # Before the reading, which may take long.
    check_ending(Path(output))
    check_output(Path(output))
    shoes = read_shoes(files, **options)
    written, found = shoes.write(output), _findings(shoes)
    return Conversion(
        **{each.name: getattr(found, each.name) for each in fields(found)},
        file=str(written),
        loses_table=bool(shoes.checked.recording.tables),
    )


def run_simulate(
    output: FilePath,
    shoes: int = 100,
    *,
    seed: int | None = None,
    progress: Callable[[int, int], None] | None = None,
    **options: Unpack[TableKeywords],
) -> Simulation:
    dealt = simulate_shoes(shoes, seed=seed, **options)
    rounds = dealt.write_counting(Path(output), progress)
    return Simulation(shoes=len(dealt), rounds=rounds, seed=dealt.seed, file=str(output))


def _findings(shoes: RecordedShoes) -> CheckFindings:
    checked = shoes.checked
    stakes = checked.recording.stakes.drop_nulls("amount")
    counts = StakeCounts(
        bets=len(stakes),
        bettors=stakes["bettor"].n_unique(),
        wagered=float(stakes["amount"].cast(float).sum()) / 100,
    )
    return CheckFindings(
        shoes=len(shoes),
        rounds=len(checked.recording.frame),
        banker=checked.wins_of("banker"),
        player=checked.wins_of("player"),
        tie=checked.wins_of("tie"),
        rounds_with_cards=checked.rounds_with_cards,
        stakes=counts if counts.bets else None,
        read_as=shoes.read_as,
        notes=tuple(checked.notes),
        problems=shoes.problems,
        problems_by_cause=by_cause(checked),
        errors=len(checked.errors),
    )

"""The jobs behind `check`, `convert` and `simulate`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Unpack

from advisor.files import check_output
from advisor.jobs.base import Progress
from advisor.jobs.shoes import RecordedShoes, read_shoes, simulate_shoes
from advisor.options import DealingKeywords, FilePath, Files, RecordKeywords
from advisor.records.checks import by_cause
from advisor.records.faults import Problem
from advisor.records.write import check_ending, first_rounds
from advisor.results import IN_JSON_IF_SET, NOT_IN_JSON, Note, Result


@dataclass(frozen=True, kw_only=True)
class StakeCounts(Result):
    bets: int  # stakes that could be read
    bettors: int
    wagered: float


@dataclass(frozen=True, kw_only=True)
class RoundAsRead(Result):
    shoe: str
    round: int
    player: str  # the cards, or else the total, or else empty
    banker: str
    winner: str | None
    stakes: list[dict[str, Any]]  # each with its bettor, bet and stake


@dataclass(frozen=True, kw_only=True)
class CheckFindings(Result):
    """Counts are as recorded: with faulty rounds, and by the stated winner where there is one."""

    shoes: int
    rounds: int
    banker: int
    player: int
    tie: int
    rounds_with_cards: int
    stakes: StakeCounts | None = field(metadata=IN_JSON_IF_SET)  # None if none is recorded
    first_rounds: list[RoundAsRead]
    read_as: Mapping[str, tuple[Note | str, ...]]  # by file or sheet
    notes: tuple[Note | str, ...]  # on the files and the table together
    # A record can have millions of problems, so these sequences describe each only on demand.
    problems: Sequence[Problem]
    problems_by_cause: Mapping[str, Sequence[Problem]] = field(metadata=NOT_IN_JSON)
    implausible: tuple[Note, ...] = field(metadata=NOT_IN_JSON)  # problems of a whole record
    errors: int = field(metadata=NOT_IN_JSON)  # the other problems are warnings
    faulty_rounds: int = field(metadata=NOT_IN_JSON)  # a round may have several errors


@dataclass(frozen=True, kw_only=True)
class Conversion(CheckFindings):
    file: str  # the one written
    loses_table: bool = field(metadata=NOT_IN_JSON)  # a journal has one, and a shoe file has not


@dataclass(frozen=True, kw_only=True)
class Simulation(Result):
    shoes: int
    rounds: int
    seed: int
    file: str  # the one written


def run_check(files: Files, **options: Unpack[RecordKeywords]) -> CheckFindings:
    return _findings(read_shoes(files, **options))


def run_convert(files: Files, output: FilePath, **options: Unpack[RecordKeywords]) -> Conversion:
    # Before the reading, which may take long.
    check_ending(Path(output))
    check_output(Path(output))
    shoes = read_shoes(files, **options)
    written, found = shoes.write(output), _findings(shoes)
    return Conversion(
        **{member.name: getattr(found, member.name) for member in fields(found)},
        file=str(written),
        loses_table=bool(shoes.checked.recording.tables),
    )


def run_simulate(
    output: FilePath,
    shoes: int = 100,
    *,
    progress: Progress | None = None,
    **options: Unpack[DealingKeywords],
) -> Simulation:
    dealt = simulate_shoes(shoes, **options)
    rounds = dealt.write_counting(Path(output), progress)
    return Simulation(shoes=len(dealt), rounds=rounds, seed=dealt.seed, file=str(output))


def _findings(shoes: RecordedShoes) -> CheckFindings:
    checked = shoes.checked
    stakes = checked.recording.stakes.drop_nulls("amount")
    shown = first_rounds(checked.recording, checked.winners)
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
        first_rounds=[RoundAsRead(**played) for played in shown],
        implausible=checked.implausible,
        read_as=shoes.read_as,
        notes=tuple(checked.notes),
        problems=shoes.problems,
        problems_by_cause=by_cause(checked),
        errors=len(checked.errors),
        faulty_rounds=checked.errors["row"].n_unique(),
    )

"""What checking, converting and simulating shoe files give."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from advisor.records.faults import Problem
from advisor.results import IN_JSON_IF_SET, NOT_IN_JSON, Note, Result


@dataclass(frozen=True, kw_only=True)
class StakeCounts(Result):
    bets: int  # stakes that could be read
    bettors: int
    wagered: float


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
    read_as: Mapping[str, tuple[Note | str, ...]]  # by file or sheet
    notes: tuple[Note | str, ...]  # on the files and the table together
    # A record can have millions of problems, so these sequences describe each only on demand.
    problems: Sequence[Problem] = field(metadata=NOT_IN_JSON)
    problems_by_cause: Mapping[str, Sequence[Problem]] = field(metadata=NOT_IN_JSON)
    errors: int = field(metadata=NOT_IN_JSON)  # the other problems are warnings

    def to_json(self) -> dict[str, Any]:
        return super().to_json() | {"problems": [problem.to_json() for problem in self.problems]}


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

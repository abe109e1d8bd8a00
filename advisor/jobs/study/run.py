"""Run the measurements of either kind of study on the workers."""

from collections.abc import Callable, Iterable
from functools import reduce
from operator import add
from typing import Protocol, TypedDict

from advisor.execution.sources import Source
from advisor.execution.workers import Workers
from advisor.jobs.study.dealing import Measured
from advisor.jobs.study.request import StudyRequest

Progress = Callable[[int, int], None]


class Plan(Protocol):
    """What to measure. It is sent to the workers."""

    def measurer(self) -> Callable[[Source], Measured]:
        """A function that measures one batch of shoes. It may be slow to build, and is reused."""


class CommonFields(TypedDict):
    """The fields of `Study`."""

    table: str
    decks: int
    cut_card: int
    shoes: int
    seed: int
    interrupted: bool
    rounds_per_shoe: float
    rounds_per_hour: float
    shuffle_minutes: float
    seats: int


def measure_part(plan: Plan, part: Source) -> Measured:
    return reduce(add, map(plan.measurer(), part.pieces()))


def measure_all(
    plan: Plan, parts: Iterable[Source], shoes: int, workers: Workers, progress: Progress | None
) -> Measured:
    """Measure all the parts. Ctrl-C returns the sums so far, if there are any."""
    measured: Measured | None = None
    try:
        for part in workers.map(measure_part, ((plan, part) for part in parts)):
            measured = measured + part if measured else part
            if progress:
                progress(measured.shoes, shoes)
    except KeyboardInterrupt:
        if measured is None:
            raise
    assert measured is not None
    return measured


def common_fields(request: StudyRequest, source: Source, measured: Measured) -> CommonFields:
    assert source.seed is not None
    return CommonFields(
        table=request.table.name,
        decks=request.table.decks,
        cut_card=request.table.cut_card,
        shoes=measured.shoes,
        seed=source.seed,
        interrupted=measured.shoes < len(source),
        rounds_per_shoe=measured.rounds_per_shoe,
        rounds_per_hour=request.rounds_per_hour,
        shuffle_minutes=request.clock(measured.rounds_per_shoe).shuffle_minutes,
        seats=request.seats,
    )

"""Play strategies through shoes: batch by batch, and trip by trip across workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from advisor.backtest.compiled import compiled_engine
from advisor.backtest.tally import FAN_STEPS, Keeping, Tally
from advisor.execution.sources import SHOES_A_BATCH, Source
from advisor.execution.workers import Workers
from advisor.game.table import Table
from advisor.ledger.bettor import Bettor, Played, plain_engine
from advisor.ledger.priced import Market, Priced
from advisor.ledger.specs import Plan
from advisor.ledger.terms import Recorded, Staking

# From here on, loading the compiled loop is quicker than playing in plain Python.
_ROUNDS_WORTH_COMPILING = 20_000
# With fewer trips than this, shoes make the better independent unit.
_ENOUGH_TRIPS = 30
_BOTTOMLESS = 2**59

OnPlay = Callable[[int, Priced, Played, int], None]  # contender, rounds, their play, first trip
Progress = Callable[[int], None]


class Contender(NamedTuple):
    plan: Plan
    staking: Staking


@dataclass(frozen=True)
class Job:
    table: Table
    contenders: Sequence[Contender]
    record: Recorded = field(default_factory=Recorded)
    left_out: frozenset[str] = frozenset()  # bets that the record cannot settle
    trip_shoes: int | None = None
    each_trip: bool = True
    charts: bool = False
    # Set by `run`:
    first_shoe: int = 0
    keeping: Keeping = field(default_factory=Keeping)
    compiled: bool = False
    token: str = ""


@dataclass
class Outcome:
    rounds: int
    tallies: list[Tally]


def run(
    job: Job,
    source: Source,
    workers: Workers,
    progress: Progress = lambda shoes: None,
    on_play: OnPlay | None = None,
) -> Outcome:
    """Many trips are shared out whole. One trip is played in order, so workers only price it."""
    job = _planned(job, source)
    assert job.trip_shoes is not None
    total: Outcome | None = None
    for outcome in _parts(job, source, workers, progress, on_play):
        if total is None:
            total = outcome
            continue
        total.rounds += outcome.rounds
        for tally, later in zip(total.tallies, outcome.tallies, strict=True):
            tally.merge(later)
    assert total is not None
    return total


def _planned(job: Job, source: Source) -> Job:
    trip_shoes = min(job.trip_shoes or len(source), len(source))
    trips, rounds_a_shoe = -(-len(source) // trip_shoes), source.rounds_a_shoe(job.table)
    stride = -(-round(trip_shoes * rounds_a_shoe) // FAN_STEPS) if job.charts and trips > 1 else 0
    return replace(
        job,
        trip_shoes=trip_shoes,
        first_shoe=source.first,
        keeping=Keeping(trips >= _ENOUGH_TRIPS, job.each_trip and trips > 1, job.charts, stride),
        compiled=len(source) * rounds_a_shoe * len(job.contenders) > _ROUNDS_WORTH_COMPILING,
        token=uuid4().hex,
    )


def _parts(
    job: Job, source: Source, workers: Workers, progress: Progress, on_play: OnPlay | None
) -> Iterator[Outcome]:
    assert job.trip_shoes is not None
    if workers.submit and on_play is None and len(source) >= job.trip_shoes * 2:
        outcomes = workers.map(_play_part, ((job, part) for part in source.tasks(job.trip_shoes)))
        for part, outcome in zip(source.tasks(job.trip_shoes), outcomes, strict=True):
            progress(len(part))
            yield outcome
    else:
        for part in source.tasks(job.trip_shoes):
            yield _play_part(job, part, workers, progress, on_play)


_markets: dict[str, Market] = {}


def _market(job: Job) -> Market:
    """Built once for each job in each process."""
    if job.token not in _markets:
        _markets.clear()
        plans = [each.plan for each in job.contenders]
        _markets[job.token] = Market(job.table, plans, job.left_out, compiled=job.compiled)
    return _markets[job.token]


def _price(job: Job, batch: Source, needed: bool) -> Priced | int:
    """The priced rounds or, once nobody is playing, just how many there are."""
    rounds = batch.rounds(job.table)
    return _market(job).price(rounds) if needed else len(rounds)


class _Seat:
    """A contender at the table, and where wanted its twin, who never runs short of money."""

    def __init__(self, job: Job, contender: Contender) -> None:
        market, (plan, staking) = _market(job), contender
        engine = compiled_engine if job.compiled else plain_engine
        self.bettor = Bettor(plan, market, staking, job.record, engine)
        self.tally = Tally(market.ids, staking.bankroll, job.keeping)
        self.twin = None
        if job.keeping.each_trip and not plan.file and not plan.is_kelly:
            self.twin = Bettor(
                plan, market, replace(staking, bankroll=_BOTTOMLESS), job.record, engine
            )

    def play(self, priced: Priced, trip: np.ndarray, *, trip_ends: bool) -> Played:
        played = self.bettor.play(priced, trip)
        if self.twin:
            played.accounts["needed"] = self.twin.play(priced, trip).accounts["needed"]
        self.tally.add(priced, played, int(trip[0]), trip_ends=trip_ends)
        self.tally.reads_bankroll = self.bettor.policy.reads_bankroll
        return played


def _play_part(
    job: Job,
    part: Source,
    workers: Workers | None = None,
    progress: Progress = lambda shoes: None,
    on_play: OnPlay | None = None,
) -> Outcome:
    """Play whole trips."""
    assert job.trip_shoes is not None
    seats = [_Seat(job, contender) for contender in job.contenders]
    may_end_early = len(part) <= job.trip_shoes and job.keeping == Keeping(curve=job.charts)
    rounds, over = 0, False

    def tasks() -> Iterable[tuple[Job, Source, bool]]:
        return ((job, batch, not over) for batch in part.pieces(SHOES_A_BATCH))

    priced_batches = (workers or Workers()).map(_price, tasks())
    for batch, priced in zip(part.pieces(SHOES_A_BATCH), priced_batches, strict=True):
        rounds += priced if isinstance(priced, int) else len(priced)
        if isinstance(priced, Priced) and not over:
            trip = (priced.shoe - job.first_shoe) // job.trip_shoes
            ends = batch.stop == part.stop or (batch.stop - job.first_shoe) % job.trip_shoes == 0
            for index, seat in enumerate(seats):
                played = seat.play(priced, trip, trip_ends=ends)
                if on_play:
                    on_play(index, priced, played, int(trip[0]))
            if may_end_early and not ends and all(seat.bettor.account["stopped"] for seat in seats):
                over = True
                for seat in seats:
                    seat.tally.add_trips(np.array([seat.bettor.account]))
        progress(len(batch))
    return Outcome(rounds, [seat.tally for seat in seats])

"""Play strategies through shoes: batch by batch, and trip by trip across workers."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple
from uuid import uuid4

import numpy as np

from advisor import reports
from advisor.arrays import Floats, Integers
from advisor.errors import DataError
from advisor.execution.sources import SHOES_A_BATCH, Sample, Source
from advisor.execution.workers import Workers
from advisor.game.cards import NO_CARD
from advisor.game.cases import UNSETTLED
from advisor.game.rounds import Rounds
from advisor.game.table import Bet, Table
from advisor.jobs.backtest.tally import FAN_STEPS, Detail, Tally
from advisor.ledger.bettor import Bettor, Played, RecordFacts, Staking
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.settings import Settings, setting
from advisor.strategy.protocol import PlayContext, Strategy, pricer_for
from advisor.text import counted

# With fewer trips than this, intervals treat shoes as the independent unit.
_ENOUGH_TRIPS = 30
_UNLIMITED_BANKROLL = 2**59


class PlayedBatch(NamedTuple):
    contender: int  # its place in the job
    priced: PricedRounds
    played: Played
    first_trip: int


OnPlay = Callable[[PlayedBatch], None]
# Called with the number of shoes just finished.
Advance = Callable[[int], None]


class Contender(NamedTuple):
    strategy: Strategy
    staking: Staking


@dataclass(frozen=True)
class Job:
    table: Table
    contenders: Sequence[Contender]
    record: RecordFacts = field(default_factory=RecordFacts)
    left_out: frozenset[str] = frozenset()  # bets that the record cannot settle
    trip_shoes: int | None = None  # None for one trip
    # These two change the figures, but not the play.
    rounds_per_hour: int = 0
    risk: float = 0.0  # the share of trips that may run short with the bankroll needed
    each_trip: bool = True  # whether to keep every trip's ending
    charts: bool = False
    compares: bool = False  # whether to keep `Tallied.shared_luck`

    def pricer(self, *, job_rounds: int = 0) -> RoundPricer:
        strategies = [contender.strategy for contender in self.contenders]
        return pricer_for(self.table, strategies, self.left_out, job_rounds=job_rounds)


def job_for(
    sample: Sample, contenders: Sequence[Contender], settings: Settings
) -> tuple[Job, list[str]]:
    """A job that keeps to what the sample can settle, and what a reader should know of both."""
    table, strategies = sample.table, [contender.strategy for contender in contenders]
    options = {name: settings[name] for name in ("trip_shoes", "rounds_per_hour", "risk")}
    job, lacking = _within_record(Job(table, contenders, **options), sample)
    own = dict.fromkeys(note for strategy in strategies for note in strategy.notes)
    notes = [*map(str, sample.notes), *own, *reports.backtest.rebate_notes(table), *lacking]
    if table.reshuffles and any(strategy.traits.reads_cards for strategy in strategies):
        notes.append(reports.backtest.no_card_matters())
    return job, notes


def _within_record(job: Job, sample: Sample) -> tuple[Job, list[str]]:
    """The job less the bets that the record cannot settle, with notes on what the record lacks.

    A strategy that needs more data is refused.
    """
    if (rounds := sample.source.recorded) is None:
        return job, []
    table, strategies = job.table, [contender.strategy for contender in job.contenders]
    has_cards = rounds.tracks_cards
    for strategy in strategies:
        if strategy.traits.reads_cards and not (has_cards or table.reshuffles):
            raise DataError(
                f"{strategy.spec} goes by the cards left in the shoe, and these shoes were "
                "recorded without cards. Use a progression, a file with cards, or "
                f"{setting('simulate')}."
            )
        if need := strategy.pick.unmet_need(rounds):
            raise DataError(
                f"{strategy.spec} goes by {need}, which these shoes do not always give. "
                f"Use a fuller record, or {setting('simulate')}."
            )
        for bet in map(table.bet, strategy.named_bets):
            if lacking := _unsettled(bet, rounds):
                raise DataError(
                    f"{strategy.spec}: {bet.name} cannot be settled without {bet.needs}, which "
                    f"{lacking:,} of {counted(len(rounds), 'round')} lack. Choose another bet, or "
                    "a fuller record."
                )
    notes: list[str] = []
    if not has_cards:
        notes.append(reports.backtest.no_cards())
    elif without_cards := int((~rounds.has_cards).sum()):
        notes.append(reports.backtest.some_cards_unknown(without_cards))
    left_out = frozenset(bet.id for bet in table.bets.values() if _is_left_out(bet, rounds))
    # A user's code gets an error if it stakes such a bet; other strategies skip the bet.
    if left_out and any(not s.pick.named_bets and not s.traits.runs_user_code for s in strategies):
        ids = tuple(bet for bet in table.bets if bet in left_out)
        if len(left_out) == len(table.bets):
            listed = ", ".join(ids)
            raise DataError(f"The record says too little to settle any of these bets: {listed}.")
        notes.append(reports.backtest.bets_left_out(ids))
    record = RecordFacts(has_cards=has_cards, shoe_names=sample.shoe_names)
    return replace(job, record=record, left_out=left_out), notes


def _unsettled(bet: Bet, rounds: Rounds) -> int:
    return int((bet.deciding_lines(rounds) == UNSETTLED)[~rounds.joined].sum())


def _is_left_out(bet: Bet, rounds: Rounds) -> bool:
    """Whether to leave a bet out of the whole run. If only some cards lack rank or suit, the ledger
    decides shoe by shoe instead, as it does live.
    """
    if not (rounds.has_cards | rounds.joined).all():
        return _unsettled(bet, rounds) > 0
    dealt = rounds.cards[rounds.cards != NO_CARD]
    return bet.needs == "suits" and bool((dealt >= 52).all())


@dataclass(frozen=True)
class _Plan:
    """A job, with the settings derived from its shoes."""

    job: Job
    trip_shoes: int
    first_shoe: int
    detail: Detail
    job_rounds: int
    token: str  # identifies the job, so that a worker can reuse its pricer


@dataclass
class Tallied:
    rounds: int  # in the shoes, played or not
    tallies: list[Tally]  # one a contender
    shared_luck: Floats  # by two contenders: the products of their luck in each round, summed


def run(
    job: Job,
    source: Source,
    workers: Workers,
    advance: Advance = lambda shoes: None,
    on_play: OnPlay | None = None,
) -> Tallied:
    """Run a backtest. Workers play whole trips, or only price the rounds of a single trip."""
    parts = _parts(_planned(job, source), source, workers, advance, on_play)
    total = next(parts)
    for part in parts:
        total.rounds += part.rounds
        total.shared_luck += part.shared_luck
        for tally, later in zip(total.tallies, part.tallies, strict=True):
            tally.merge(later)
    return total


def _planned(job: Job, source: Source) -> _Plan:
    trip_shoes = min(job.trip_shoes or len(source), len(source))
    trips, rounds_a_shoe = -(-len(source) // trip_shoes), source.rounds_a_shoe(job.table)
    stride = -(-round(trip_shoes * rounds_a_shoe) // FAN_STEPS) if job.charts and trips > 1 else 0
    by_trip = trips >= _ENOUGH_TRIPS or any(
        contender.staking.loss_rebate for contender in job.contenders
    )
    return _Plan(
        job,
        trip_shoes,
        source.first,
        Detail(by_trip, job.each_trip and trips > 1, job.charts, stride),
        job_rounds=round(len(source) * rounds_a_shoe) * len(job.contenders),
        token=uuid4().hex,
    )


def _parts(
    plan: _Plan, source: Source, workers: Workers, advance: Advance, on_play: OnPlay | None
) -> Iterator[Tallied]:
    if workers.submit and on_play is None and len(source) >= plan.trip_shoes * 2:
        done = workers.map(_play_part, ((plan, part) for part in source.tasks(plan.trip_shoes)))
        for part, tallied in zip(source.tasks(plan.trip_shoes), done, strict=True):
            advance(len(part))
            yield tallied
    else:
        for part in source.tasks(plan.trip_shoes):
            yield _play_part(plan, part, workers, advance, on_play)


_latest_pricer: tuple[str, RoundPricer] | None = None


def _pricer(plan: _Plan) -> RoundPricer:
    """The job's pricer, built once per job in each process."""
    global _latest_pricer
    latest = _latest_pricer
    if latest is None or latest[0] != plan.token:
        latest = _latest_pricer = plan.token, plan.job.pricer(job_rounds=plan.job_rounds)
    return latest[1]


def _price(plan: _Plan, batch: Source, needed: bool) -> PricedRounds | int:
    """Price a batch, or only count its rounds once every strategy has stopped."""
    rounds = batch.rounds(plan.job.table)
    return _pricer(plan).price(rounds) if needed else len(rounds)


class _Seat:
    """A contender at the table, with its tally."""

    def __init__(self, plan: _Plan, contender: Contender) -> None:
        pricer, (strategy, staking) = _pricer(plan), contender
        context = PlayContext(pricer, staking.unit, plan.job.record)
        self.bettor = Bettor(strategy.staker(context), pricer, staking)
        self.tally = Tally(pricer.ids, staking, plan.detail)
        # The same play with an unlimited bankroll shows how much each trip would have needed.
        self._never_short = None
        traits = strategy.traits
        if plan.detail.each_trip and not (traits.runs_user_code or traits.reads_bankroll):
            endless = replace(staking, bankroll=_UNLIMITED_BANKROLL)
            self._never_short = Bettor(strategy.staker(context), pricer, endless)

    def play(self, priced: PricedRounds, trip: Integers, *, trip_ends: bool) -> Played:
        played = self.bettor.play(priced, trip)
        if self._never_short:
            unlimited = self._never_short.play(priced, trip, valued=False)
            played.accounts["needed"] = unlimited.accounts["needed"]
        self.tally.add(self.bettor.pricer, priced, played, int(trip[0]), trip_ends=trip_ends)
        self.tally.read_bankroll = self.bettor.staker.read_bankroll
        return played


def _play_part(
    plan: _Plan,
    part: Source,
    workers: Workers | None = None,
    advance: Advance = lambda shoes: None,
    on_play: OnPlay | None = None,
) -> Tallied:
    """Play whole trips."""
    seats = [_Seat(plan, contender) for contender in plan.job.contenders]
    may_end_early = len(part) <= plan.trip_shoes and plan.detail == Detail(curve=plan.job.charts)
    rounds, over = 0, False
    shared_luck = np.zeros((len(seats) * plan.job.compares,) * 2)
    # A generator, so that each task is made with the latest value of `over`.
    tasks = ((plan, batch, not over) for batch in part.pieces(SHOES_A_BATCH))
    priced_batches = (workers or Workers()).map(_price, tasks)
    for batch, priced in zip(part.pieces(SHOES_A_BATCH), priced_batches, strict=True):
        rounds += priced if isinstance(priced, int) else len(priced)
        if isinstance(priced, PricedRounds) and not over:
            trip = (priced.shoe - plan.first_shoe) // plan.trip_shoes
            ends = batch.stop == part.stop or (batch.stop - plan.first_shoe) % plan.trip_shoes == 0
            luck = np.zeros((len(shared_luck), len(priced)))
            for index, seat in enumerate(seats):
                played = seat.play(priced, trip, trip_ends=ends)
                if on_play:
                    on_play(PlayedBatch(index, priced, played, int(trip[0])))
                if plan.job.compares:
                    luck[index] = played.rounds["profit"] - played.rounds["expected"]
            shared_luck += np.einsum("ar,br->ab", luck, luck)
            if may_end_early and not ends and all(seat.bettor.account["stopped"] for seat in seats):
                over = True
                for seat in seats:
                    seat.tally.add_trips(np.array([seat.bettor.account]))
        advance(len(batch))
    return Tallied(rounds, [seat.tally for seat in seats], shared_luck)

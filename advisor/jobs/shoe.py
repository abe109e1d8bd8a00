"""The report on one shoe of a record, with each bet's price before each round."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Unpack

from advisor import reports
from advisor.game.roads import all_roads
from advisor.game.rounds import States
from advisor.game.rules import WINNERS
from advisor.game.stakes import is_open
from advisor.game.table import Bet
from advisor.jobs.base import JobResult, provenance
from advisor.jobs.shoes import ShoesOrFiles, sample_of
from advisor.options import RecordKeywords
from advisor.pricing.prices import BatchPricer
from advisor.records.journal import latest_journal_path
from advisor.results import NOT_IN_JSON, Result
from advisor.settings import Settings


@dataclass(frozen=True, kw_only=True)
class ShoeRound(Result):
    round: int
    player: tuple[str, ...]
    banker: tuple[str, ...]
    winner: str
    unseen_by_value: tuple[int, ...]  # before the round, by point value from 0
    ev: Mapping[str, float]  # before the round, by bet
    closed: tuple[str, ...]  # the bets that could no longer be placed

    def offers_edge(self, bet: str) -> bool:
        return self.ev[bet] > 0 and bet not in self.closed


@dataclass(frozen=True, kw_only=True)
class BetInShoe(Result):
    """Its figures are over the rounds in which it could be placed, and None if there were none."""

    name: str
    pays: str
    positive_rounds: int
    best_ev: float | None
    best_round: int | None


@dataclass(frozen=True, kw_only=True)
class RoadMark(Result):
    column: int
    row: int
    kind: str  # a winner; in a derived road, "red" or "blue"
    ties: int


@dataclass(frozen=True, kw_only=True, repr=False)
class ShoeReport(JobResult):
    job_name = "shoe"
    shoe: str  # its id
    table: str
    has_cards: bool
    rounds: int
    banker: int  # wins
    player: int
    tie: int
    bets: Mapping[str, BetInShoe]
    by_round: tuple[ShoeRound, ...]
    roads: Mapping[str, tuple[RoadMark, ...]]
    notes: tuple[str, ...]
    reshuffles: bool = field(metadata=NOT_IN_JSON)
    place: int = field(metadata=NOT_IN_JSON)  # among the record's shoes, from 1
    shoes: int = field(metadata=NOT_IN_JSON)  # in the record

    def _outline(self) -> reports.outline.Outline:
        return reports.shoe.outline(self)


# More than any real shoe has; a record without shoe marks can run to millions.
_MOST_ROUNDS = 250


def run_shoe(
    shoes: ShoesOrFiles | None = None,
    shoe: str | int | None = None,
    **options: Unpack[RecordKeywords],
) -> ShoeReport:
    """One shoe, by its id or place. The defaults are the latest journal and its last shoe."""
    Settings(RecordKeywords, options)
    sample = sample_of(latest_journal_path() if shoes is None else shoes, options)
    index = sample.find_shoe(shoe)
    table, bets = sample.table, list(sample.table.bets.values())
    rounds, pricer = sample.source.part(index, index + 1).rounds(table), BatchPricer(table, bets)
    states = States.before(rounds, table, suits=pricer.needs_suits)[:_MOST_ROUNDS]
    evs, winners = pricer.ev(states), [WINNERS[winner] for winner in rounds.winner[:_MOST_ROUNDS]]
    played = tuple(
        ShoeRound(
            round=number,
            player=tuple(map(str, rounds.hands(row).player)),
            banker=tuple(map(str, rounds.hands(row).banker)),
            winner=winners[row],
            unseen_by_value=tuple(states.values[row].tolist()),
            ev=dict(zip(table.bets, evs[row].tolist(), strict=True)),
            closed=tuple(bet.id for bet in bets if not is_open(bet.last_round, number)),
        )
        for row, number in enumerate(rounds.number[:_MOST_ROUNDS].tolist())
    )
    banker, player, tie = (int((rounds.winner == winner).sum()) for winner in range(len(WINNERS)))
    return ShoeReport(
        shoe=sample.shoe_names[index] if sample.shoe_names else str(index + 1),
        table=table.name,
        has_cards=rounds.tracks_cards,
        rounds=len(rounds),
        banker=banker,
        player=player,
        tie=tie,
        bets={bet.id: _bet_in_shoe(bet, played) for bet in bets},
        by_round=played,
        roads={
            road: tuple(RoadMark(**mark._asdict()) for mark in marks)
            for road, marks in all_roads(winners).items()
        },
        notes=tuple(map(str, sample.notes)),
        provenance=provenance(table, sample.source.seed, sample.facts),
        _inputs=sample.paths,
        reshuffles=table.reshuffles,
        place=index + 1,
        shoes=len(sample.source),
    )


def _bet_in_shoe(bet: Bet, played: tuple[ShoeRound, ...]) -> BetInShoe:
    while_open = [row for row in played if bet.id not in row.closed]
    best = max(while_open, key=lambda row: row.ev[bet.id], default=None)
    return BetInShoe(
        name=bet.name,
        pays=bet.payout_text,
        positive_rounds=sum(row.offers_edge(bet.id) for row in played),
        best_ev=best.ev[bet.id] if best else None,
        best_round=best.round if best else None,
    )

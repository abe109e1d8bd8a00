"""A strategy that follows a live shoe, through the ledger that backtests use."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Self

import numpy as np

from advisor.errors import AdvisorError
from advisor.game.position import Position
from advisor.game.rounds import Rounds, SeenRound
from advisor.game.rules import ROUND_CARDS, Round
from advisor.game.table import Table
from advisor.ledger.bettor import Bettor, Played
from advisor.ledger.given import Totals
from advisor.ledger.layout import STOPS
from advisor.ledger.terms import RecordFacts, Staking
from advisor.staking.protocol import Seating, pricer_for
from advisor.staking.specs import parse_spec


@dataclass(frozen=True, kw_only=True)
class Standing(Totals):
    """A strategy's account, and its stakes on the current round. Money is in hundredths."""

    name: str
    bankroll: int
    stakes: Mapping[str, int] = field(default_factory=dict)
    max_drawdown: int = 0
    rounds_played: int = 0
    stopped_because: str | None = None
    error: str | None = None

    def after(self, played: Played) -> Self:
        account = played.accounts[-1]
        return replace(
            super().after(played),
            bankroll=int(account["bankroll"]),
            max_drawdown=int(account["max_drawdown"]),
            rounds_played=int(account["rounds"]),
            stopped_because=STOPS[account["stopped"]],
        )


class Follower:
    def __init__(self, spec: str, table: Table, staking: Staking) -> None:
        self._strategy, self._staking = parse_spec(spec, table), staking
        self._pricer = pricer_for(table, [self._strategy])
        self._asked: object = None
        self._start_again()
        self._answer = self._account

    def _start_again(self) -> None:
        seating = Seating(self._pricer, self._staking.unit, RecordFacts(must_settle=False))
        self._bettor = Bettor(self._strategy.staker(seating), self._pricer, self._staking)
        self._account = Standing(name=self._strategy.spec, bankroll=self._staking.bankroll)
        self._played: list[SeenRound] = []
        self._rehearsed: SeenRound | None = None

    def standing(self, position: Position) -> Standing:
        coming = []
        if position.betting_open or position.in_round:
            coming = [SeenRound(position.shoe_index, position.number, Round(), position.shown)]
        asked = position.earlier, position.rounds, coming
        if asked != self._asked:
            self._asked = asked
            rounds = _priceable([*position.earlier, *position.rounds, *coming], position.table)
            try:
                self._answer = self._follow(rounds, coming[0] if coming else None)
            except AdvisorError as error:
                self._answer = replace(self._account, error=str(error))
                self._start_again()
        return self._answer

    def _follow(self, rounds: list[SeenRound], coming: SeenRound | None) -> Standing:
        if not self._goes_on_to(rounds):
            self._start_again()
        finished = len(rounds) - (bool(rounds) and rounds[-1] is coming)
        first = 0
        for index, (_, group) in enumerate(groupby(rounds, lambda seen: seen.shoe)):
            shoe = list(group)
            start, first = first, first + len(shoe)
            if first <= len(self._played):
                continue
            arrays = Rounds.of(shoe)
            priced = self._pricer.price(replace(arrays, shoe=arrays.shoe + index))
            trip = np.zeros(len(shoe), np.int64)
            rows = range(len(self._played) - start, min(first, finished) - start)
            if rows:
                self._account = self._account.after(self._bettor.play(priced, trip, rows))
                self._played += shoe[rows.start : rows.stop]
                self._rehearsed = None
            if first > finished:
                self._rehearsed = coming
                return self._with_stakes(self._bettor.rehearse(priced, trip, len(shoe) - 1))
        return self._account

    def _goes_on_to(self, rounds: Sequence[SeenRound]) -> bool:
        """Whether history has only grown, and by the round that the strategy was asked about."""
        done = len(self._played)
        if rounds[:done] != self._played:
            return False
        # Only a user's function can remember a rehearsal.
        if self._rehearsed is None or not self._strategy.traits.runs_user_code:
            return True
        following = [SeenRound(r.shoe, r.number, Round(), r.shown) for r in rounds[done : done + 1]]
        return following == [self._rehearsed]

    def _with_stakes(self, rehearsed: Played) -> Standing:
        stakes = {self._pricer.ids[e["bet"]]: int(e["stake"]) for e in rehearsed.entries}
        # A rehearsal's result is made up, so only a stop that came before any stake is real.
        stop = None if stakes else STOPS[rehearsed.accounts[-1]["stopped"]]
        return replace(self._account, stakes=stakes, stopped_because=stop)


def _priceable(rounds: Sequence[SeenRound], table: Table) -> list[SeenRound]:
    """Without the rounds begun with too few unseen cards to have a price."""
    kept = []
    for _, shoe in groupby(rounds, lambda seen: seen.shoe):
        unseen = 52 * table.decks
        for seen in shoe:
            unseen -= len(seen.shown)
            if unseen >= ROUND_CARDS:
                kept.append(seen)
            unseen -= len(seen.hands.player) + len(seen.hands.banker)
    return kept

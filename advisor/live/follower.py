"""A strategy that follows a live shoe, through the ledger that backtests use."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import NamedTuple, Self

import numpy as np

from advisor.errors import AdvisorError
from advisor.game.position import Position, ShoeRecord
from advisor.game.rounds import SeenRound
from advisor.game.rules import Round
from advisor.game.table import Table
from advisor.ledger.bettor import Bettor, Played
from advisor.ledger.given import Totals
from advisor.ledger.layout import STOPS
from advisor.ledger.terms import RecordFacts, Staking
from advisor.live.priceable import Priceable, priceable, priceable_shoe
from advisor.staking.protocol import Seating, Strategy, pricer_for

_ANSWERS_KEPT = 256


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


class _Snapshot(NamedTuple):
    """The strategy once it has played these rounds of a shoe, and all shoes before."""

    rounds: tuple[SeenRound, ...]
    bettor: Bettor
    standing: Standing
    shoe: int  # this shoe's number for the ledger, which counts only shoes that have a round


class Follower:
    """Undo and corrections go back to a snapshot, and play on from there.

    A user's Python can remember anything anywhere, so it has to start again from the first shoe.
    """

    def __init__(self, strategy: Strategy, table: Table, staking: Staking) -> None:
        self._strategy, self._table, self._staking = strategy, table, staking
        self.name, self._pricer = strategy.spec, pricer_for(table, [strategy])
        self._answer = lru_cache(_ANSWERS_KEPT)(self._work_out)
        self._start_again()

    def _start_again(self) -> None:
        seating = Seating(self._pricer, self._staking.unit, RecordFacts(must_settle=False))
        bettor = Bettor(self._strategy.staker(seating), self._pricer, self._staking)
        standing = Standing(name=self.name, bankroll=self._staking.bankroll)
        self._played_shoes: list[ShoeRecord] = []
        self._shoe_starts = [_Snapshot((), bettor, standing, 0)]  # one more than the shoes played
        self._in_shoe: list[_Snapshot] = []  # of the shoe after those
        self._rehearsed: SeenRound | None = None

    def standing(self, position: Position) -> Standing:
        coming = None
        if position.betting_open or position.in_round:
            coming = SeenRound(position.shoe_index, position.number, Round(), position.shown)
        return self._answer(position.earlier_shoes, position.rounds, coming)

    @property
    def _latest(self) -> _Snapshot:
        return self._in_shoe[-1] if self._in_shoe else self._shoe_starts[-1]

    def _work_out(
        self,
        earlier: tuple[ShoeRecord, ...],
        rounds: tuple[SeenRound, ...],
        coming: SeenRound | None,
    ) -> Standing:
        self._rewind(earlier, rounds, coming)
        try:
            for shoe in earlier[len(self._played_shoes) :]:
                self._play(shoe.rounds, priceable_shoe(shoe, self._table))
                end = self._latest
                self._shoe_starts.append(end._replace(rounds=(), shoe=end.shoe + bool(end.rounds)))
                self._played_shoes.append(shoe)
                self._in_shoe = []
            so_far = (*rounds, coming) if coming else rounds
            return self._play(rounds, priceable(so_far, self._table))
        except AdvisorError as error:
            failed = replace(self._latest.standing, error=str(error))
            self._start_again()
            return failed

    def _rewind(
        self,
        earlier: tuple[ShoeRecord, ...],
        rounds: tuple[SeenRound, ...],
        coming: SeenRound | None,
    ) -> None:
        """Forget the snapshots that are not part of this history."""
        latest = self._latest
        while self._played_shoes != list(earlier[: len(self._played_shoes)]):
            self._played_shoes.pop()
            self._shoe_starts.pop()
            self._in_shoe = []
        at = len(self._played_shoes)
        shoe, after = (earlier[at].rounds, None) if at < len(earlier) else (rounds, coming)
        while self._in_shoe and self._latest.rounds != shoe[: len(self._latest.rounds)]:
            self._in_shoe.pop()
        following = (*shoe, after)[len(self._latest.rounds)]
        as_asked = following and SeenRound(
            following.shoe, following.number, Round(), following.shown
        )
        goes_on = self._latest is latest and self._rehearsed in (None, as_asked)
        if self._strategy.traits.runs_user_code and not goes_on:
            self._start_again()

    def _play(self, rounds: tuple[SeenRound, ...], shoe: Priceable) -> Standing:
        """Play the rest of these finished rounds. If `shoe` holds one more, ask about that."""
        start = self._latest
        if not shoe.seen:
            return start.standing
        priced = self._pricer.price(replace(shoe.arrays, shoe=shoe.arrays.shoe + start.shoe))
        trip, finished = np.zeros(len(priced), np.int64), min(len(rounds), len(priced))
        if rows := range(len(start.rounds), finished):
            bettor = copy(start.bettor)
            standing = start.standing.after(bettor.play(priced, trip, rows))
            self._in_shoe.append(_Snapshot(rounds, bettor, standing, start.shoe))
            self._rehearsed = None
        if finished == len(priced):
            return self._latest.standing
        self._rehearsed = shoe.seen[-1]
        return self._with_stakes(self._latest.bettor.rehearse(priced, trip, finished))

    def _with_stakes(self, rehearsed: Played) -> Standing:
        stakes = {self._pricer.ids[e["bet"]]: int(e["stake"]) for e in rehearsed.entries}
        # A rehearsal's result is made up, so only a stop that came before any stake is real.
        stop = None if stakes else STOPS[rehearsed.accounts[-1]["stopped"]]
        return replace(self._latest.standing, stakes=stakes, stopped_because=stop)

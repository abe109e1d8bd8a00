"""The accounts kept during live play: the user's own stakes, and a strategy that is followed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import compress
from typing import NamedTuple, Self

import numpy as np

from advisor.arrays import Mask
from advisor.errors import AdvisorError
from advisor.game.cases import UNSETTLED
from advisor.game.detail import detail_levels, undecided_levels
from advisor.game.position import Position, ShoeRecord
from advisor.game.rounds import Rounds, SeenRound
from advisor.game.rules import ROUND_CARDS, Round
from advisor.game.table import Table
from advisor.ledger.bettor import Bettor, Played, RecordFacts, Staking, Totals, settle_stakes
from advisor.ledger.kernel import MODES, NOT_SETTLED, STOPS
from advisor.ledger.priced import PricedRounds, RoundPricer
from advisor.strategy.protocol import PlayContext, Strategy, pricer_for

# --- Convert a live table's rounds for the ledger

ShoeRecords = tuple[ShoeRecord, ...]

_SHOES_AT_ONCE = 12
_LATEST_SINGLY = 2


class Priceable(NamedTuple):
    """Rounds for the ledger, omitting those that began with too few unseen cards to price."""

    seen: list[SeenRound]
    arrays: Rounds


def priceable(shoes: Iterable[Sequence[SeenRound]], table: Table) -> Priceable:
    kept = []
    for rounds in shoes:
        unseen = 52 * table.decks
        for seen in rounds:
            unseen -= len(seen.shown)
            if unseen >= ROUND_CARDS or table.reshuffles:
                kept.append(seen)
            unseen -= len(seen.hands.player) + len(seen.hands.banker)
    return Priceable(kept, Rounds.of(kept))


@lru_cache(128)
def priceable_batch(batch: ShoeRecords, table: Table) -> Priceable:
    """`priceable` for finished shoes, cached for a strategy and the user's stakes to share."""
    return priceable((shoe.rounds for shoe in batch), table)


def shoe_batches(shoes: ShoeRecords, done: int) -> Iterator[ShoeRecords]:
    """Batch the shoes after the first `done`. Large batches play faster, but undo can only return
    to the end of a batch, so the latest shoes come one at a time.
    """
    while done < len(shoes):
        size = _SHOES_AT_ONCE if len(shoes) - done >= _SHOES_AT_ONCE + _LATEST_SINGLY else 1
        yield shoes[done : done + size]
        done += size


# --- The rule of `game/detail.py`. It judges the whole record: a new round can unsettle old ones.

Undecided = frozenset[tuple[int, str]]  # levels of detail, each with a bet that it fails to settle


@lru_cache(4)
def _undecided(earlier: ShoeRecords, rounds: tuple[SeenRound, ...], table: Table) -> Undecided:
    finished = (priceable_batch(batch, table) for batch in shoe_batches(earlier, 0))
    parts = (*finished, priceable([rounds], table))
    return frozenset().union(*(_undecided_in(part.arrays, table) for part in parts))


@lru_cache(128)
def _undecided_in(rounds: Rounds, table: Table) -> Undecided:
    bets = list(table.bets.values())
    found = np.argwhere(undecided_levels(rounds, bets)).tolist()
    return frozenset((level, bets[column].id) for level, column in found)


def _left_out(rounds: Rounds, bets: Sequence[str], undecided: Undecided) -> Mask:
    """By round and bet: whether a stake stays unsettled, even if its own round would decide it."""
    levels, left_out = detail_levels(rounds), np.zeros((len(rounds), len(bets)), dtype=bool)
    for level, bet in undecided:
        if bet in bets:
            left_out[levels == level, bets.index(bet)] = True
    return left_out


def _price(pricer: RoundPricer, rounds: Rounds, undecided: Undecided) -> PricedRounds:
    priced = pricer.price(rounds)
    priced.decided[_left_out(rounds, pricer.ids, undecided)] = UNSETTLED
    return priced


@dataclass(frozen=True)
class Account(Totals):
    lacks_detail: frozenset[str] = frozenset()  # bets whose stakes more detail would have settled

    def after_rounds(self, priced: PricedRounds, played: Played) -> Self:
        unsettled = (played.wanted != 0) & (priced.decided == UNSETTLED)
        columns = np.flatnonzero(unsettled[played.rounds["age"] > 0].any(axis=0))
        bets = {priced.bets[column] for column in columns if played.reasons[NOT_SETTLED]}
        return replace(self.after(played), lacks_detail=self.lacks_detail | bets)


# --- The user's own stakes, settled and valued by the ledger that backtests use


class OwnBets:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._pricer = cache(lambda bets: RoundPricer(table, bets, reads_prices=False))
        self._after_finished = lru_cache(256)(self._after)
        self._asked: object = None
        self._answer = Account()

    def totals(self, position: Position) -> Account:
        """The totals of the user's stakes on finished rounds."""
        if not position.has_stakes:
            return Account()
        shoes, rounds = position.earlier_shoes, position.rounds
        over = {n: stakes for n, stakes in position.stakes.items() if n < position.number}
        if (asked := (shoes, rounds, over)) != self._asked:
            totals, undecided = Account(), _undecided(shoes, rounds, self._table)
            for batch in shoe_batches(shoes, 0):
                totals = self._after_finished(totals, batch, undecided)
            self._answer = self._after(totals, (ShoeRecord(rounds, over),), undecided)
            self._asked = asked
        return self._answer

    def _after(self, totals: Account, batch: ShoeRecords, undecided: Undecided) -> Account:
        entered = sum(len(stakes) for shoe in batch for stakes in shoe.stakes.values())
        if not entered:
            return totals
        rounds, arrays = priceable_batch(batch, self._table)
        by_shoe = {shoe.rounds[0].shoe: shoe.stakes for shoe in batch if shoe.rounds}
        placed = [by_shoe[seen.shoe].get(seen.number, {}) for seen in rounds]
        if any(placed):
            pricer = self._pricer(frozenset().union(*placed))
            stakes = np.array([[by_bet.get(bet, 0) for bet in pricer.ids] for by_bet in placed])
            priced = _price(pricer, arrays, undecided)
            totals = totals.after_rounds(priced, settle_stakes(pricer, priced, stakes))
        without_result = entered - sum(map(len, placed))
        return replace(totals, not_settled=totals.not_settled + without_result)


# --- A strategy that follows a live shoe, through the ledger that backtests use

_CACHE_SIZE = 256


@dataclass(frozen=True, kw_only=True)
class Standing(Account):
    """A strategy's account, and its stakes on the current round. Money is in hundredths."""

    name: str
    bankroll: int
    stakes: Mapping[str, int] = field(default_factory=dict)
    mode: str = "real"  # how it plays that round: one of MODES
    picked: tuple[str, ...] = ()  # the bets that it wants in that round, if only on paper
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
    """The strategy's state after these shoes, and these rounds of the next shoe."""

    shoes: ShoeRecords
    rounds: tuple[SeenRound, ...]
    bettor: Bettor
    standing: Standing
    next_shoe: int  # its number for the ledger, which counts only shoes that have a round


class _Terms(NamedTuple):
    """What all the snapshots rest on. The strategy is played again when this changes."""

    undecided: Undecided = frozenset()
    # What was dealt before the last restart: whole shoes, and rounds of the next.
    shoes: ShoeRecords = ()
    rounds: tuple[SeenRound, ...] = ()


class StrategyFollower:
    """Plays a strategy along a live shoe. Undo and corrections resume from a snapshot.

    A user's Python strategy may keep state anywhere, so it is replayed from the first shoe instead.
    """

    def __init__(self, strategy: Strategy, table: Table, staking: Staking) -> None:
        self._strategy, self._table, self._staking = strategy, table, staking
        self.name, self._pricer = strategy.spec, pricer_for(table, [strategy])
        self._answer = lru_cache(_CACHE_SIZE)(self._compute)
        self._start_again(_Terms())

    def _start_again(self, terms: _Terms) -> None:
        context = PlayContext(self._pricer, self._staking.unit, RecordFacts(must_settle=False))
        bettor = Bettor(self._strategy.staker(context), self._pricer, self._staking)
        standing = Standing(name=self.name, bankroll=self._staking.bankroll)
        next_shoe = sum(1 for shoe in terms.shoes if shoe.rounds)
        self._snapshots = [_Snapshot(terms.shoes, terms.rounds, bettor, standing, next_shoe)]
        self._terms = terms
        self._rehearsed: SeenRound | None = None

    def standing(self, position: Position) -> Standing:
        coming = None
        if position.betting_open or position.in_round:
            coming = SeenRound(position.shoe_index, position.number, Round(), position.shown)
        earlier, rounds = position.earlier_shoes, position.rounds
        terms = _Terms(_undecided(earlier, rounds, self._table))
        if restarts := [at for at, shoe in enumerate(position.shoes) if shoe.restarted_at]:
            shoe = position.shoes[restarts[-1]]
            playable = priceable([shoe.rounds], self._table).seen
            before = tuple(seen for seen in playable if seen.number < shoe.restarted_at)
            terms = terms._replace(shoes=earlier[: restarts[-1]], rounds=before)
        if self._strategy.traits.runs_user_code and not self._answer.cache_info().currsize:
            # On resuming, evaluate round by round, so that undo finds each answer in the cache.
            for done, seen in enumerate(rounds):
                if seen.number >= position.restarted_at:
                    self._answer(terms, earlier, rounds[:done], _undealt(seen))
        return self._answer(terms, earlier, rounds, coming)

    @property
    def _latest(self) -> _Snapshot:
        return self._snapshots[-1]

    def _compute(
        self,
        terms: _Terms,
        earlier: ShoeRecords,
        rounds: tuple[SeenRound, ...],
        coming: SeenRound | None,
    ) -> Standing:
        if terms != self._terms:
            self._start_again(terms)
        self._rewind(earlier, rounds, coming)
        try:
            for batch in shoe_batches(earlier, len(self._latest.shoes)):
                self._finish(batch)
            return self._play_current_shoe(rounds, coming)
        except AdvisorError as error:
            failed = replace(self._latest.standing, error=str(error))
            self._start_again(terms)
            return failed

    def _rewind(
        self, earlier: ShoeRecords, rounds: tuple[SeenRound, ...], coming: SeenRound | None
    ) -> None:
        """Forget the snapshots that are not part of this history."""
        latest = self._latest
        while len(self._snapshots) > 1 and not self._is_part_of(earlier, rounds):
            self._snapshots.pop()
        done = len(self._latest.shoes)
        shoe = (*earlier[done].rounds, None) if done < len(earlier) else (*rounds, coming)
        then = shoe[len(self._latest.rounds)]
        as_asked = then and _undealt(then)
        goes_on = self._latest is latest and self._rehearsed in (None, as_asked)
        if self._strategy.traits.runs_user_code and not goes_on:
            self._start_again(self._terms)

    def _is_part_of(self, earlier: ShoeRecords, rounds: tuple[SeenRound, ...]) -> bool:
        """Whether this history begins with the latest snapshot's, and settles it alike."""
        shoes, played = self._latest.shoes, self._latest.rounds
        whole = earlier[len(shoes)].rounds if len(shoes) < len(earlier) else rounds
        if earlier[: len(shoes)] != shoes or whole[: len(played)] != played:
            return False
        # The first ten entered without its rank lowers the detail of the shoe's earlier rounds.
        then, now = (
            _left_out(Rounds.of(seen), self._pricer.ids, self._terms.undecided)
            for seen in (played, whole)
        )
        return np.array_equal(then, now[: len(then)])

    def _finish(self, batch: ShoeRecords) -> None:
        """Play to the end of these shoes, and keep only the snapshot at their end."""
        start, rounds = self._latest, priceable_batch(batch, self._table)
        end = self._played(self._priced(rounds), len(rounds.seen)) if rounds.seen else start
        while self._latest.rounds and len(self._snapshots) > 1:
            self._snapshots.pop()
        next_shoe = start.next_shoe + rounds.arrays.shoe_count
        self._snapshots.append(
            end._replace(shoes=start.shoes + batch, rounds=(), next_shoe=next_shoe)
        )

    def _play_current_shoe(
        self, rounds: tuple[SeenRound, ...], coming: SeenRound | None
    ) -> Standing:
        """Play this shoe's remaining rounds, and get the stakes for the coming round."""
        so_far = priceable([(*rounds, coming) if coming else rounds], self._table)
        if not so_far.seen:
            return self._latest.standing
        priced, finished = self._priced(so_far), min(len(rounds), len(so_far.seen))
        if finished > len(self._latest.rounds):
            self._snapshots.append(
                self._played(priced, finished)._replace(rounds=rounds[:finished])
            )
        if finished == len(priced):
            return self._latest.standing
        self._rehearsed = coming
        return self._with_stakes(priced, finished)

    def _priced(self, rounds: Priceable) -> PricedRounds:
        numbered = rounds.arrays.shoe + self._latest.next_shoe
        return _price(self._pricer, replace(rounds.arrays, shoe=numbered), self._terms.undecided)

    def _played(self, priced: PricedRounds, stop: int) -> _Snapshot:
        """The latest snapshot, with its bettor and standing moved on to row `stop`."""
        start = self._latest
        if not (rows := range(len(start.rounds), stop)):
            return start
        bettor, self._rehearsed = copy(start.bettor), None
        played = bettor.play(priced, np.zeros(len(priced), np.int64), rows)
        return start._replace(bettor=bettor, standing=start.standing.after_rounds(priced, played))

    def _with_stakes(self, priced: PricedRounds, row: int) -> Standing:
        """The latest standing, with what the strategy will do in this round, not yet dealt."""
        bettor, ids = self._latest.bettor, self._pricer.ids
        rehearsed = bettor.rehearse(priced, np.zeros(len(priced), np.int64), row)
        stakes = {ids[entry["bet"]]: int(entry["stake"]) for entry in rehearsed.entries}
        return replace(
            self._latest.standing,
            stakes=stakes,
            mode=MODES[bettor.approach(int(priced.shoe[row]))[0]],
            picked=tuple(compress(ids, rehearsed.wanted[row])),
            # A rehearsal has a dummy result, so only a stop that came before any stake is real.
            stopped_because=None if stakes else STOPS[rehearsed.accounts[-1]["stopped"]],
        )


def _undealt(seen: SeenRound) -> SeenRound:
    """A round as it was known before its first card."""
    return SeenRound(seen.shoe, seen.number, Round(), seen.shown)

"""One strategy with its bankroll, playing priced rounds in order."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from advisor.errors import DataError
from advisor.game.limits import Counts
from advisor.game.money import MAX_STAKE
from advisor.game.settlement import Records
from advisor.ledger import kernel
from advisor.ledger.kernel import ACCOUNT, ENTRY, NO_LIMIT, REASONS, ROUND, RULES, Book, Deal, Terms
from advisor.ledger.policies import KellyStaker, Picker, Turn
from advisor.ledger.priced import Market, Priced
from advisor.ledger.specs import Plan
from advisor.ledger.terms import WHEN_SHORT, Recorded, Staking
from advisor.ledger.user_policy import UserStaker
from strategies.progressions import room_needed

# Takes the arrays of a run, and gives the function that plays a range of its rows.
Engine = Callable[[Terms, Deal, Book], Callable[[int, int, int], int]]


def plain_engine(terms: Terms, deal: Deal, book: Book) -> Callable[[int, int, int], int]:
    return lambda start, stop, entries: kernel.play(terms, deal, book, start, stop, entries)


class Played(NamedTuple):
    rounds: Records  # a row for each row priced
    entries: Records
    trip: Counts  # by row, an index into `accounts`
    accounts: Records  # of the trips that these rows touch; the last may go on
    reasons: Counts


class Bettor:
    def __init__(
        self,
        plan: Plan,
        market: Market,
        staking: Staking,
        record: Recorded,
        engine: Engine = plain_engine,
    ) -> None:
        self.plan, self.market, self.staking, self._engine = plan, market, staking, engine
        self.policy: Picker | UserStaker
        progression, numbers, main = kernel.GIVEN, np.zeros(0, np.int64), -1
        if plan.file:
            self.policy = UserStaker(plan, market, staking.unit, record)
        elif plan.is_kelly:
            self.policy = KellyStaker(plan, market)
        else:
            self.policy, size = Picker(plan, market), plan.parts[1]
            assert size.kind is not None
            progression = size.kind
            numbers = np.array(size.numbers(*map(plan.parameters.get, size.defaults)), np.int64)
            main = market.ids.index(plan.parameters["main"]) if plan.parameters["main"] else -1
        rules = (
            progression,
            staking.unit,
            MAX_STAKE * 100 // staking.unit + 1,
            main,
            WHEN_SHORT.index(staking.when_short),
            staking.bankroll,
            staking.bankroll - staking.stop_loss if staking.stop_loss else -1,
            staking.bankroll + staking.win_goal if staking.win_goal else NO_LIMIT,
        )
        self._terms = Terms(
            np.array([rules], RULES),
            numbers,
            market.limits,
            market.lines,
            market.family_of,
            market.family_starts,
            market.case_lines,
        )
        self._memory = np.zeros(2, np.int64)
        self._trip = -1
        self.account = self._fresh_accounts(1)[0]

    def _fresh_accounts(self, trips: int) -> Records:
        accounts = np.zeros(trips, ACCOUNT)
        accounts["bankroll"] = accounts["peak"] = self.staking.bankroll
        return accounts

    def play(self, priced: Priced, trip: Counts, rows: range | None = None) -> Played:
        """Play these rows, all by default. `trip` numbers each row's trip."""
        played, self._memory = self._run(priced, trip, rows or range(len(priced)), rehearsal=False)
        self._trip, self.account = int(trip[-1]), played.accounts[-1]
        if not self.staking.win_goal and (played.accounts["stopped"] == kernel.WIN_GOAL).any():
            raise DataError(f"{self.plan.spec} won more than can be counted. Lower the stakes.")
        return played

    def rehearse(self, priced: Priced, trip: Counts, row: int) -> Played:
        """What would be staked on a round not yet dealt. The account stays as it is."""
        return self._run(priced, trip, range(row, row + 1), rehearsal=True)[0]

    def _run(
        self, priced: Priced, trip: Counts, rows: range, *, rehearsal: bool
    ) -> tuple[Played, Counts]:
        terms, local_trip = self._terms, trip - trip[0]
        accounts = self._fresh_accounts(int(local_trip[-1]) + 1)
        if trip[0] == self._trip:
            accounts[0] = self.account
        room = room_needed(terms.rules[0]["progression"], self._memory, terms.numbers, len(rows))
        memory = np.zeros(room, np.int64)
        memory[: len(self._memory)] = self._memory[:room]
        width = max(*self.market.case_lines.shape, self.market.lines.shape[1])
        book = Book(
            accounts,
            np.zeros(len(priced), ROUND),
            np.empty(len(rows) * len(self.market.bets), ENTRY),
            np.zeros((2, len(REASONS)), np.int64),
            memory,
            np.zeros((3, width), np.int64),
        )
        decided = np.zeros_like(priced.decided) if rehearsal else priced.decided
        wanted = self.policy.wanted(priced)
        deal = Deal(local_trip, priced.shoe, priced.number, priced.chances, decided, wanted)
        play, entries = self._engine(terms, deal, book), 0

        def advance(start: int, stop: int) -> int:
            nonlocal entries
            entries = play(start, stop, entries)
            return entries

        self.policy.drive(Turn(priced, deal, book, rows, advance, rehearsal))
        played = Played(book.rounds, book.entries[:entries], local_trip, accounts, book.reasons[0])
        return played, memory

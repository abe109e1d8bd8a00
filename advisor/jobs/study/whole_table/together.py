"""The stakes that make most from all of a table's bets at once. Money is in hundredths.

Once the main bet is fixed, every positive bet takes its maximum, best ev first, until the table's
maximum is reached. So each main bet that could be best is tried in turn. The compulsory main bet
goes on one side only; backing both sides to raise a side bet's cap is not tried.
"""

from bisect import bisect_right
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers, Mask
from advisor.game.limits import is_open, least_stake, limit_records
from advisor.game.table import Table
from advisor.jobs.study.wagers import largest_wager, wager_of

# Where a side bet has no more stakes than this to choose from, each one's main bet is tried.
_FEW_STAKES = 20


class BestStakes:
    """Finds the best stakes from evs with one row per round and one column per bet of the table."""

    def __init__(self, table: Table) -> None:
        self._table, self._bets = table, list(table.bets.values())
        self._limits = limit_records(table, self._bets)
        self._main_stakes = sorted(set(self._main_stakes_to_try()))

    def profit(self, ev: Floats, number: NDArray[Any]) -> Floats:
        """What perfect play expects to make in each round."""
        profit: Floats = np.einsum("rb,rb->r", self.stakes(ev, number), ev)
        return profit

    def stakes(self, ev: Floats, number: NDArray[Any]) -> Integers:
        offered = is_open(self._limits["last_round"], number[:, None])
        stakes = np.zeros(ev.shape, np.int64)
        rows = np.flatnonzero((offered & (ev > 0)).any(axis=1))
        ev, offered = ev[rows], offered[rows]
        best, most = stakes[rows], np.zeros(len(rows))
        for main, main_stake in [(None, 0), *self._main_stakes]:
            tried = self._beside(main, main_stake, ev, offered)
            profit = np.einsum("rb,rb->r", tried, ev)
            better = profit > most
            best[better], most[better] = tried[better], profit[better]
        stakes[rows] = best
        return stakes

    def _beside(self, main: int | None, main_stake: int, ev: Floats, offered: Mask) -> Integers:
        """The best stakes that include at least `main_stake` on the bet in column `main`."""
        table, limits = self._table, self._limits
        compulsory = np.zeros(len(limits), np.int64)
        if main is not None:
            compulsory[main] = main_stake
        added = np.where(offered & (ev > 0), self._caps(main_stake) - compulsory, 0)
        room = table.maximum - main_stake
        crowded = np.flatnonzero(added.sum(axis=1) > room)
        if len(crowded):
            added[crowded] = self._best_first(added[crowded], ev[crowded], room, compulsory)
        stakes: Integers = added + compulsory
        short = np.maximum(-((stakes.sum(axis=1) - table.minimum) // table.step), 0) * table.step
        if main is None:
            stakes[short > 0] = 0
        else:
            stakes[:, main] += short
            too_much = (stakes[:, main] > limits["maximum"][main]) | (
                stakes.sum(axis=1) > table.maximum
            )
            stakes[too_much | ~offered[:, main]] = 0
        return stakes

    def _caps(self, main_stake: int) -> Integers:
        """The most that each bet takes beside this main bet."""
        limits, step = self._limits, self._table.step
        by_share = main_stake * limits["share"] // limits["share_per"]
        caps = np.minimum(limits["maximum"], np.where(limits["share"], by_share, limits["maximum"]))
        caps = caps // step * step
        is_refused = (caps < limits["minimum"]) | ((limits["needs_main"] == 1) & (main_stake == 0))
        return np.where(is_refused, 0, caps)

    def _best_first(
        self, wanted: Integers, ev: Floats, room: int, compulsory: Integers
    ) -> Integers:
        """Allocate the room under the table's maximum, best ev first."""
        step, rows = self._table.step, np.arange(len(wanted))
        given, left = np.zeros_like(wanted), np.full(len(wanted), room // step * step)
        for bet in np.argsort(np.where(wanted > 0, -ev, np.inf), axis=1, kind="stable").T:
            if not (stake := np.minimum(wanted[rows, bet], left)).any():
                break
            stake[stake + compulsory[bet] < self._limits["minimum"][bet]] = 0
            given[rows, bet] = stake
            left -= stake
        return given

    def _main_stakes_to_try(self) -> Iterator[tuple[int, int]]:
        """The columns of main bets, each with a stake at which some side bet's cap changes."""
        table, step, ids = self._table, self._table.step, list(self._table.bets)
        sides = [bet for bet in self._bets if not bet.is_main]
        if not any(bet.needs_main_bet or bet.maximum < table.minimum for bet in sides):
            return
        for column, main in enumerate(self._bets):
            if main.is_main and (least := least_stake(table, main, alone=False)) <= main.maximum:
                yield column, least
                yield from (
                    (column, stake) for stake in self._filling_the_table(least, main.maximum)
                )
        for bet in sides:
            if bet.max_share_of_main and (largest := largest_wager(table, bet)):
                stakes = range(least_stake(table, bet, alone=False), largest.stake + 1, step)
                for stake in stakes if len(stakes) <= _FEW_STAKES else (stakes[0], stakes[-1]):
                    wager = wager_of(table, bet, stake)
                    mains = wager.main_stakes if wager else {}
                    yield from ((ids.index(main), least) for main, least in mains.items())

    def _filling_the_table(self, least: int, most: int) -> Iterator[int]:
        """The largest main bets that leave room for one, two… side bets at their share of it."""
        table = self._table
        capped_by_share = np.flatnonzero(self._limits["share"])
        stakes = range(least, most + 1, table.step)
        for count in range(1, len(capped_by_share) + 1):
            sides = capped_by_share[:count]
            fitting = bisect_right(
                stakes, table.maximum, key=lambda main: main + self._caps(main)[sides].sum()
            )
            if fitting:
                yield stakes[fitting - 1]

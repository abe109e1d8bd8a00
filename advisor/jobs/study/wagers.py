"""The stakes that an attacker places: on one bet with its main bet, or on all bets at once."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers, Mask
from advisor.errors import UsageError
from advisor.game.money import format_amount
from advisor.game.stakes import is_open, least_main_stake, least_stake, limit_records
from advisor.game.table import Bet, Table
from advisor.pricing.prices import full_shoe_ev
from advisor.settings import setting

# --- A stake on one bet, with the main bet that has to go beside it. Money is in hundredths.


@dataclass(frozen=True)
class Wager:
    stake: int
    # Alternative main bets, each as `_main_bet_on` places it. Empty if no main bet is needed.
    main_stakes: Mapping[str, Mapping[str, int]]

    @property
    def least_main_stake(self) -> int:
        return min((sum(stakes.values()) for stakes in self.main_stakes.values()), default=0)


class PricedBets:
    """The evs of some bets, one row per round, and what wagers on them are expected to make."""

    def __init__(self, bets: Sequence[Bet], ev: Floats, number: NDArray[Any]) -> None:
        self.bets, self.number = {bet.id: bet for bet in bets}, number
        self.ev = dict(zip(self.bets, np.ascontiguousarray(ev.T), strict=True))

    def main_profit(self, wager: Wager, main: str | None = None) -> Floats:
        """The expected profit of `main`, or of each round's cheapest; -inf if none is open."""
        best = np.full(len(self.number), -np.inf if wager.main_stakes else 0.0)
        for main_id, stakes in wager.main_stakes.items():
            if main in (None, main_id):
                offered = is_open(min(self.bets[side].last_round for side in stakes), self.number)
                profit = sum(stake * self.ev[side] for side, stake in stakes.items())
                np.maximum(best, profit, out=best, where=offered)
        return best

    def profit(self, bet: str, wager: Wager, main: str | None = None) -> Floats:
        """The expected profit of the bet and its main bet; 0 where the table refuses them."""
        profit = wager.stake * self.ev[bet] + self.main_profit(wager, main)
        is_taken = is_open(self.bets[bet].last_round, self.number) & np.isfinite(profit)
        return np.where(is_taken, profit, 0.0)

    def perfect_profit(self, bet: str, wager: Wager) -> Floats:
        """The expected profit from betting only when the edge exceeds the cost of the main bet."""
        return np.where(self.ev[bet] > 0, np.maximum(self.profit(bet, wager), 0), 0.0)


def full_shoe_profit(table: Table, bet: Bet, wager: Wager) -> float:
    """What the wager expects from a full shoe, with the cheapest main bet beside it."""
    mains = (
        sum(stake * full_shoe_ev(table, table.bets[side]) for side, stake in stakes.items())
        for stakes in wager.main_stakes.values()
    )
    return wager.stake * full_shoe_ev(table, bet) + max(mains, default=0)


def _main_bet_on(table: Table, main: Bet, amount: int) -> dict[str, int]:
    """Any excess over its maximum goes on the other side, if allowed. Empty if it cannot fit."""
    excess = amount - main.maximum // table.step * table.step
    if excess <= 0:
        return {main.id: amount}
    for other in table.main_bets if table.both_sides else ():
        rest = max(excess, least_stake(table, other, alone=False))
        if other.id != main.id and rest <= min(other.maximum, amount - main.minimum):
            return {main.id: amount - rest, other.id: rest}
    return {}


def wager_of(table: Table, bet: Bet, stake: int, main_stake: int | None = None) -> Wager | None:
    """This stake with the least main bet, or with `main_stake`; None if the table refuses it."""
    if not least_stake(table, bet, alone=bet.is_main) <= stake <= min(bet.maximum, table.maximum):
        return None
    mains = table.main_bets
    side, *main_limits = limit_records(table, [bet, *mains])
    # A stake under the table's minimum is taken only if a main bet makes up the difference.
    side["needs_main"] |= stake < table.minimum or bool(main_stake)
    if not side["needs_main"]:
        return Wager(stake, {})
    taken = {}
    for main, limit in zip(mains, main_limits, strict=True):
        least = least_main_stake(stake, side, limit)
        placed = least if main_stake is None else main_stake
        if least <= placed <= table.maximum - stake and (fit := _main_bet_on(table, main, placed)):
            taken[main.id] = fit
    return Wager(stake, taken) if taken else None


def largest_wager(table: Table, bet: Bet, main_stake: int | None = None) -> Wager | None:
    """The most that the table takes on this bet; None if its limits leave nothing."""
    stakes = range(
        least_stake(table, bet, alone=bet.is_main), min(bet.maximum, table.maximum) + 1, table.step
    )
    if stakes and (whole := wager_of(table, bet, stakes[-1], main_stake)):
        return whole
    refused = bisect_left(stakes, True, key=lambda s: not wager_of(table, bet, s, main_stake))
    return wager_of(table, bet, stakes[refused - 1], main_stake) if refused else None


def ramp_wagers(
    table: Table, bet: Bet, steps: int, stake: int | None, main_stake: int | None
) -> tuple[Wager, ...]:
    """The wagers of 1, 2, … `steps` units. By default the last is the most that the table takes."""
    _check_given(table, bet, stake, main_stake)
    largest = largest_wager(table, bet, main_stake) or _refuse(table, bet, main_stake)
    least = least_stake(table, bet, alone=bet.is_main)
    unit = stake or max(largest.stake // steps // table.step * table.step, least)
    if not least <= unit <= largest.stake:
        if main_stake is not None and wager_of(table, bet, unit):
            _refuse(table, bet, main_stake, unit)
        raise UsageError(
            f"{setting('stake')}: {bet.name} takes at least {format_amount(least)} and at most "
            f"{format_amount(largest.stake)} here."
        )
    stakes = (min(unit * units, largest.stake) for units in range(1, steps + 1))
    return tuple(
        wager_of(table, bet, amount, main_stake) or _refuse(table, bet, main_stake, amount)
        for amount in stakes
    )


def _check_given(table: Table, bet: Bet, stake: int | None, main_stake: int | None) -> None:
    if main_stake and (bet.is_main or not table.main_bets):
        raise UsageError(
            f"{setting('main_stake')} goes with a side bet, at a table that has a main bet."
        )
    for name, amount in (("stake", stake), ("main_stake", main_stake)):
        if amount and amount % table.step:
            raise UsageError(
                f"{setting(name)}: this table's stakes go in steps of {format_amount(table.step)}."
            )


def _refuse(table: Table, bet: Bet, main_stake: int | None, stake: int | None = None) -> NoReturn:
    demanded = wager_of(table, bet, stake or least_stake(table, bet, alone=bet.is_main))
    if main_stake is None or demanded is None:
        raise UsageError(
            f"No stake on {bet.name} fits the limits of table {table.name}. Check its minimums, "
            "maximums and step."
        )
    if main_stake < demanded.least_main_stake:
        raise UsageError(
            f"{setting('main_stake')}: beside a stake of {format_amount(demanded.stake)} this "
            f"table demands at least {format_amount(demanded.least_main_stake)}."
        )
    raise UsageError(
        f"{setting('main_stake')}: the table does not take {format_amount(main_stake)} on a main "
        f"bet beside {bet.name}. Check the main bets' limits and the table's."
    )


# --- The stakes that make most from all of a table's bets at once. Money is in hundredths.
#
# Once the main bet is fixed, every positive bet takes its maximum, best ev first, until the table's
# maximum is reached. So each main bet that could be best is tried in turn.

# Where a side bet has no more stakes than this to choose from, each one's main bet is tried.
_FEW_STAKES = 20


class BestStakes:
    """Finds the best stakes from evs with one row per round and one column per bet of the table."""

    def __init__(self, table: Table) -> None:
        self._table, self._bets = table, list(table.bets.values())
        self._limits = limit_records(table, self._bets)
        tries = sorted(set(self._main_stakes_to_try()))
        self._main_stakes = [
            (main, stake) for main, stake in tries if _main_bet_on(table, self._bets[main], stake)
        ]
        # The sets of bets that may be made together. Every side is 0 if both may be bet.
        sides = self._limits["side"]
        self._allowed = [sides >= 0, sides <= 0] if sides.any() else [sides == 0]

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
        for (main, main_stake), allowed in product([(None, 0), *self._main_stakes], self._allowed):
            tried = self._beside(main, main_stake, ev, offered & allowed)
            profit = np.einsum("rb,rb->r", tried, ev)
            better = profit > most
            best[better], most[better] = tried[better], profit[better]
        stakes[rows] = best
        return stakes

    def _beside(self, main: int | None, main_stake: int, ev: Floats, offered: Mask) -> Integers:
        """The best stakes that include at least `main_stake` on the bet in column `main`."""
        table, limits = self._table, self._limits
        placed = {} if main is None else _main_bet_on(table, self._bets[main], main_stake)
        compulsory = np.array([placed.get(bet, 0) for bet in table.bets], np.int64)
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
            stakes[too_much | ((stakes > 0) & ~offered).any(axis=1)] = 0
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
                for most in {main.maximum, sum(side.maximum for side in table.main_bets)}:
                    yield from ((column, stake) for stake in self._filling_the_table(least, most))
        for bet in sides:
            if bet.max_share_of_main and (largest := largest_wager(table, bet)):
                stakes = range(least_stake(table, bet, alone=False), largest.stake + 1, step)
                for stake in stakes if len(stakes) <= _FEW_STAKES else (stakes[0], stakes[-1]):
                    wager = wager_of(table, bet, stake)
                    mains = wager.main_stakes if wager else {}
                    yield from ((ids.index(main), sum(mains[main].values())) for main in mains)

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

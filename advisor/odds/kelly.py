"""Stakes by fractional Kelly, over all of a table's bets at once.

The stakes maximise the expected logarithm of `fraction × bankroll` plus the round's profit. Bets
within a family have their exact joint chances; the two families are taken to be independent.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.errors import UsageError
from advisor.game.bets import Bet
from advisor.game.cases import Floats
from advisor.game.limits import REASONS, apply_limits, limit_records
from advisor.game.money import exact_number, format_amount
from advisor.game.settlement import line_records, settle
from advisor.game.shoe import Shoe
from advisor.game.table import Table
from advisor.odds.groups import BetGroup, joint_groups
from advisor.odds.prices import Prices

Stakes = NDArray[np.int64]

DEFAULT_FRACTION = 0.5
# Bounds the search over which bets to drop and which to raise to their minimum.
_MOST_SOLVES = 40
# Below this share of the bankroll the logarithm goes on as a line, so the solver can find its way
# back from stakes that would lose everything.
_NEARLY_BROKE = 1e-6


def parse_fraction(given: object) -> float:
    fraction = exact_number(given)
    if not 0 < fraction <= 1:
        raise UsageError(f"{given} is out of range. Use above 0 and up to 1; 0.5 is half Kelly.")
    return float(fraction)


@dataclass(frozen=True)
class Advice:
    """Stakes in hundredths by bet or, when there are none, the reason."""

    stakes: Mapping[str, int] = field(default_factory=dict)
    expected_profit: float = 0.0
    reason: str | None = None


class Kelly:
    """The stake problem for some bets of a table."""

    def __init__(self, table: Table, bets: Sequence[Bet], families: Sequence[BetGroup]) -> None:
        self.table, self.bets, self.families = table, bets, families
        self.limits, self.lines = limit_records(table, bets), line_records(table, bets)
        cases = np.indices([len(family.returns) for family in families]).reshape(len(families), -1)
        self.returns = np.zeros((cases.shape[1], len(bets)))
        self.line_of = np.zeros(self.returns.shape, np.intp)
        for family, case in zip(families, cases, strict=True):
            self.returns[:, family.columns] = family.returns[case]
            self.line_of[:, family.columns] = family.cases.lines[case]

    def advise(
        self,
        chances: Sequence[Floats],
        ev: Floats,
        bankroll: int,
        fraction: float,
        number: int,
        offered: NDArray[np.bool_] | None = None,
    ) -> Advice:
        """`chances` are those of each family's cases; `offered` narrows the bets to use."""
        is_open = self.limits["last_round"] >= number
        usable = is_open if offered is None else is_open & offered
        if not (ev[usable] > 0).any():
            closed = (ev[~is_open] > 0).any()
            return Advice(reason=f"no {'open ' * bool(closed)}bet has a positive expectation")
        joint = reduce(np.multiply.outer, chances).ravel()
        search = _Search(self, joint, bankroll * fraction, number)
        stakes = search.best(ev, usable)
        if not stakes.any():
            return Advice(reason=self._why_not(np.where(usable, ev, -1), usable))
        placed = {bet.id: int(stake) for bet, stake in zip(self.bets, stakes, strict=True) if stake}
        return Advice(placed, float(joint @ self.profits(stakes)))

    def profits(self, stakes: Stakes) -> NDArray[np.int64]:
        """What these stakes really make in each joint case."""
        total = np.zeros(len(self.line_of), np.int64)
        for bet in np.flatnonzero(stakes):
            by_line = np.array([settle(int(stakes[bet]), line)[0] for line in self.lines[bet]])
            total += by_line[self.line_of[:, bet]]
        return total

    def _why_not(self, ev: Floats, usable: NDArray[np.bool_]) -> str:
        best = self.bets[int(ev.argmax())]
        if best.needs_main_bet:
            if not (usable & (self.limits["is_main"] == 1)).any():
                return f"{best.name} is positive, but no main bet can go with it"
            return f"{best.name} is positive, but the compulsory main bet eats the gain"
        least = format_amount(max(best.minimum, self.table.minimum, self.table.step))
        return f"{best.name} is positive, but the minimum stake of {least} eats the gain"


class _Search:
    """Branch and bound over the minimums, around a smooth problem that SLSQP solves."""

    def __init__(self, kelly: Kelly, chances: Floats, wealth: float, number: int) -> None:
        self.kelly, self.limits, self.wealth, self.number = kelly, kelly.limits, wealth, number
        self.possible = chances > 1e-18
        self.chances, self.returns = chances[self.possible], kelly.returns[self.possible]
        step = kelly.table.step
        self.minimum = -(-self.limits["minimum"] // step) * step
        self.stakes, self.growth = np.zeros(len(self.limits), np.int64), 0.0

    def best(self, ev: Floats, usable: NDArray[np.bool_]) -> Stakes:
        needs_main = self.limits["needs_main"] == 1
        self._explore(ev, usable & ~needs_main, np.zeros_like(usable))
        if (ev[usable & needs_main] > 0).any():
            for main in np.flatnonzero(usable & (self.limits["is_main"] == 1)):
                self._explore(ev, usable, np.arange(len(usable)) == main)
        return self.stakes

    def _explore(self, ev: Floats, allowed: NDArray[np.bool_], forced: NDArray[np.bool_]) -> None:
        pending = [(allowed, forced)]
        for _ in range(_MOST_SOLVES):
            if not pending:
                return
            allowed, forced = pending.pop()
            if not (ev[allowed] > 0).any():
                continue
            stakes, bound = self._relaxed(allowed, forced, (allowed & (ev > 0)) | forced)
            if bound <= self.growth:
                continue
            self._try_rounding(stakes)
            short = (stakes > 1e-3) & (stakes < self.minimum - 1e-3) & ~forced
            if short.any():
                share = np.where(short, stakes / self.minimum, 2)
                bet = np.arange(len(stakes)) == share.argmin()
                branches = [(allowed, forced | bet), (allowed & ~bet, forced)]
                pending += branches if share.min() < 0.5 else branches[::-1]

    def _log(self, profit: Floats) -> tuple[float, Floats]:
        """Expected log growth, and its slope in each case."""
        share = profit / self.wealth
        safe = np.maximum(share, _NEARLY_BROKE - 1)
        growth = self.chances @ (np.log1p(safe) + (share - safe) / _NEARLY_BROKE)
        return float(growth), self.chances / (1 + safe) / self.wealth

    def _relaxed(
        self, allowed: NDArray[np.bool_], forced: NDArray[np.bool_], active: NDArray[np.bool_]
    ) -> tuple[Floats, float]:
        """The best stakes when only forced bets keep their minimum. Hedges join as they pay."""
        if self.limits["share"][active].any():
            active = active | (allowed & (self.limits["is_main"] == 1))
        while True:
            stakes = np.zeros(len(active))
            stakes[active] = self._solve(active, (self.minimum * forced)[active])
            growth, slope = self._log(self.returns @ stakes)
            hedges = allowed & ~active & (slope @ self.returns * self.wealth > 1e-9)
            if not hedges.any():
                return stakes, growth
            active = active | hedges

    def _solve(self, active: NDArray[np.bool_], least: NDArray[Any]) -> Floats:
        from scipy import optimize

        returns, limits, table = self.returns[:, active], self.limits[active], self.kelly.table
        most = np.maximum(np.minimum(limits["maximum"], self.wealth), least)
        # Stakes are measured in standard deviations and growth in its likely size, so that
        # every problem looks alike to the solver.
        spread = np.sqrt(self.chances @ returns**2) + 1e-3
        edge = max(float((self.chances @ returns / spread).max()), 1e-9)
        unit = np.minimum(self.wealth * edge / spread, most)
        size = float((unit * spread).max()) / self.wealth * edge

        def loss(scaled: Floats) -> tuple[float, Floats]:
            growth, slope = self._log(returns @ (scaled * unit))
            return -growth / size, -(slope @ returns) * unit / size

        capped = np.flatnonzero(limits["share"])
        shares = (limits["share"] / limits["share_per"])[capped, None] * limits["is_main"]
        ones = np.ones((1, len(limits)))
        rows = np.vstack([-ones, ones, shares - np.eye(len(limits))[capped]]) * unit / unit.max()
        room = np.zeros(len(rows))
        room[:2] = np.array([min(table.maximum, self.wealth), -table.minimum]) / unit.max()
        solved = optimize.minimize(  # type: ignore[call-overload]
            loss,
            least / unit,
            jac=True,
            method="SLSQP",
            bounds=optimize.Bounds(least / unit, most / unit),
            constraints={"type": "ineq", "fun": lambda x: rows @ x + room, "jac": lambda x: rows},
            options={"ftol": 1e-12, "maxiter": 200},
        )
        return np.asarray(np.clip(np.nan_to_num(solved.x * unit), least, most))

    def _try_rounding(self, stakes: Floats) -> None:
        """Round to stakes that the table takes, and keep them if they are the best so far."""
        step = self.kelly.table.step
        down = (stakes / step + 1e-3).astype(np.int64) * step
        best = self._judged(down)
        for bet in np.flatnonzero(stakes > 1e-3):
            raised = down.copy()
            raised[bet] += step
            if (judged := self._judged(raised))[0] > best[0]:
                best, down = judged, raised
        if best[0] > self.growth:
            self.growth, self.stakes = best

    def _judged(self, wanted: Stakes) -> tuple[float, Stakes]:
        stakes, reasons = wanted.copy(), np.zeros(len(REASONS), np.int64)
        apply_limits(stakes, self.limits, self.number, int(self.wealth), reasons)
        return self._log(self.kelly.profits(stakes)[self.possible].astype(np.float64))[0], stakes


@lru_cache(maxsize=8)
def _problem(table: Table) -> Kelly:
    bets = list(table.bets.values())
    return Kelly(table, bets, joint_groups(table, bets, range(len(bets))))


def advise(
    shoe: Shoe, table: Table, prices: Prices, bankroll: int, fraction: float, number: int = 1
) -> Advice:
    """Stakes for round `number` from this shoe, whose prices are `prices`."""
    kelly, chances = _problem(table), []
    for family in kelly.families:
        ways, out_of = family.cases.ways(shoe)
        chances.append(np.array([each / out_of for each in ways.tolist()]))
    ev = np.array([each.ev for each in prices.bets.values()])
    return kelly.advise(chances, ev, bankroll, fraction, number)

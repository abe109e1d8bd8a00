"""The sums kept of one strategy's play, which can be added across batches and workers."""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers, Records
from advisor.execution.statistics import Moments
from advisor.game.stakes import LOST, RESULTS, exact_sum
from advisor.jobs.backtest.result import Course
from advisor.ledger.bettor import Played, Staking
from advisor.ledger.kernel import ACCOUNT, REASONS, SHORT, STOPS, WIN_GOAL
from advisor.ledger.luck import StakeGroups
from advisor.ledger.priced import PricedRounds, RoundPricer

# --- A run's profit over time, in a bounded number of points that keep its peaks and troughs

MOST_POINTS = 1000

Points = dict[str, NDArray[Any]]

# How each series is reduced over a stretch of rounds. The others keep their last value.
_EXTREMES: dict[str, np.ufunc] = {
    "low": np.minimum,
    "high": np.maximum,
    "drawdown": np.maximum,
    "stake": np.maximum,
}
# Each running total, and the series whose last value it carries on from.
_RUNNING = {name: name for name in ("round", "profit", "expected", "variance")}
_RUNNING |= {"low": "profit", "high": "profit"}


class RunningTotals:
    """Running totals by rounds played, from zero."""

    def __init__(self) -> None:
        self.points: Points = {name: np.zeros(1) for name in _RUNNING | _EXTREMES}

    def add_rounds(self, played: Records, stakes: Integers) -> None:
        totals = {
            name: np.cumsum(played[name], dtype=np.float64)  # floats cannot overflow
            for name in ("profit", "expected", "variance")
        }
        extremes = {"low": totals["profit"], "high": totals["profit"], "stake": stakes}
        rounds = np.arange(1, len(played) + 1)
        self.extend({"round": rounds, "drawdown": played["drawdown"], **totals, **extremes})

    def extend(self, later: Points) -> None:
        joined = {}
        for name, series in self.points.items():
            start = self.points[_RUNNING[name]][-1] if name in _RUNNING else 0
            joined[name] = np.concatenate([series, later[name] + start])
        width = 1 << int(max(joined["round"][-1] - 1, 0) // MOST_POINTS).bit_length()
        stretch = (joined["round"].astype(np.int64) - 1) // width
        starts = np.flatnonzero(np.diff(stretch, prepend=-2))
        ends = np.append(starts[1:], len(stretch)) - 1
        self.points = {
            name: _EXTREMES[name].reduceat(series, starts) if name in _EXTREMES else series[ends]
            for name, series in joined.items()
        }

    def course(self) -> Course:
        money = {name: series / 100 for name, series in self.points.items()}
        del money["round"], money["variance"]
        spread = np.sqrt(self.points["variance"]) / 100
        return Course(round=self.points["round"], spread=spread, **money)


# --- Everything else that is kept

FAN_TRIPS = 10_000
FAN_STEPS = 50
_LOSSES_KEPT = 100

_AS_IN_THE_ACCOUNT = ("needed", "rounds", "max_drawdown")
TRIP = np.dtype([("bankroll", "i8"), ("ruined", "?"), *((n, "i8") for n in _AS_IN_THE_ACCOUNT)])
# Summed for each shoe or trip. `worth` is expected profit with any loss rebate.
_SUMS = ("shoes", "rounds", "staked", "profit", "expected", "variance", "worth")
_STAKED, _PROFIT, _EXPECTED = map(_SUMS.index, ("staked", "profit", "expected"))


@dataclass(frozen=True)
class Detail:
    """How much a tally keeps."""

    by_trip: bool = False  # whether intervals take trips as independent, or else shoes
    each_trip: bool = False  # every trip's ending
    curve: bool = False
    fan_stride: int = 0  # rounds between the points of a trip's path; 0 for no paths


def loss_rebates(profits: Integers, share: Fraction) -> Integers:
    """Each trip's loss rebate, rounded down to a hundredth."""
    # Dividing first keeps the product inside 64 bits.
    whole, rest = np.divmod(np.maximum(-profits, 0), share.denominator)
    return np.asarray(whole * share.numerator + rest * share.numerator // share.denominator)


class Tally:
    """One strategy's sums, in hundredths. They are Python integers, which cannot overflow."""

    def __init__(self, bets: tuple[str, ...], staking: Staking, detail: Detail) -> None:
        self.bets, self.staking, self.detail = bets, staking, detail
        self.counts: Counter[str] = Counter()
        self.most: Counter[str] = Counter()
        self.by_bet: list[Counter[str]] = [Counter() for _ in bets]  # bets, wagered and profit
        self.expected_by_bet = np.zeros(len(bets))
        self.expected_squares = 0.0  # of each round's expected profit
        self.largest_worth = 0.0  # the largest absolute `worth` of one shoe or trip
        self.moments = Moments.of({name: np.zeros(0) for name in _SUMS})
        self.trip_moments = Moments.of({"trips": np.zeros(0), "profit": np.zeros(0)})
        self.stake_groups = StakeGroups.none(len(bets))
        self.last_account = np.zeros(1, ACCOUNT)[0]
        self.last_losses: list[int] = []  # the stakes of the latest lost rounds, to explain a bust
        self.read_bankroll = False
        self.trips: list[Records] = []
        self.curve = RunningTotals()
        # Blocks of bankrolls by trip and stride, each with its first trip. NaN where not reached.
        self.paths: list[tuple[int, Floats]] = []
        self._unfinished_trip = np.zeros((len(_SUMS) - 1, 0))

    def add(
        self,
        pricer: RoundPricer,
        priced: PricedRounds,
        played: Played,
        first_trip: int,
        *,
        trip_ends: bool,
    ) -> None:
        """Add a batch of play. `trip_ends` says whether the last row of `priced` ends its trip."""
        log, entries = played.rounds, played.entries
        if len(entries):
            self._add_stakes(entries)
            self.stake_groups += StakeGroups.of(pricer, played)
        self.counts.update(dict(zip(REASONS, played.reasons.tolist(), strict=True)))
        expected = log["expected"].copy()
        self.counts["rounds_bet"] += int(np.count_nonzero(log["staked"]))
        self.counts["rounds_expected_to_lose"] += int(np.count_nonzero(expected < 0))
        self.expected_squares += float(expected @ expected)
        self._add_moments(priced, played, trip_ends=trip_ends)
        self.add_trips(played.accounts if trip_ends else played.accounts[:-1])
        if not first_trip:
            lost = log["staked"][log["result"] == LOST][-_LOSSES_KEPT:]
            self.last_losses = [*self.last_losses, *lost.tolist()][-_LOSSES_KEPT:]
        if self.detail.curve:
            stakes, live = np.zeros(len(log), np.int64), log["age"] > 0
            np.maximum.at(stakes, entries["row"], entries["stake"])
            self.curve.add_rounds(*((log, stakes) if live.all() else (log[live], stakes[live])))
        if (stride := self.detail.fan_stride) and first_trip < FAN_TRIPS:
            self._add_paths(played, first_trip, stride)

    def _add_stakes(self, entries: Records) -> None:
        bet, stake, profit = (entries[name].copy() for name in ("bet", "stake", "profit"))
        for column, bets in enumerate(np.bincount(bet).tolist()):
            if bets:
                own = slice(None) if bets == len(bet) else np.flatnonzero(bet == column)
                money = {"wagered": exact_sum(stake[own]), "profit": exact_sum(profit[own])}
                self.by_bet[column].update(money, bets=bets)
        self.expected_by_bet += np.bincount(bet, entries["expected"], len(self.bets))
        for result, stakes in enumerate(np.bincount(entries["result"] + 1).tolist(), -1):
            self.counts[RESULTS[result]] += stakes
        for name in ("commission", "rebate"):
            self.counts[name] += exact_sum(entries[name].copy())
        self.most["stake"] = max(self.most["stake"], int(stake.max()))

    def _add_moments(self, priced: PricedRounds, played: Played, *, trip_ends: bool) -> None:
        log, starts = played.rounds, priced.shoe_starts
        rounds = np.add.reduceat(log["age"] > 0, starts, dtype=np.int64)
        money = [np.add.reduceat(log[name], starts) for name in _SUMS[_STAKED:-1]]
        sums = np.array([rounds > 0, rounds, *money], np.float64)
        if self.detail.by_trip:
            trip_starts = np.flatnonzero(np.diff(played.trip[starts], prepend=-1))
            sums = np.add.reduceat(sums, trip_starts, axis=1)
            sums[:, 0] += self._unfinished_trip.sum(axis=1)
            finished = sums.shape[1] if trip_ends else sums.shape[1] - 1
            sums, self._unfinished_trip = np.split(sums, [finished], axis=1)
        sums = sums[:, sums[0] > 0]
        # There is a loss rebate only where these sums are by trip.
        rebates = loss_rebates(sums[_PROFIT].astype(np.int64), self.staking.loss_rebate)
        sums[_PROFIT] += rebates
        worth = sums[_EXPECTED] + rebates
        self.moments += Moments.of(dict(zip(_SUMS, [*sums, worth], strict=True)))
        self.largest_worth = max(self.largest_worth, float(np.abs(worth).max(initial=0)))
        self.counts["units_with_a_stake"] += int(np.count_nonzero(sums[_STAKED]))

    def add_trips(self, accounts: Records) -> None:
        """Add the accounts of finished trips."""
        if not len(accounts):
            return
        profits = accounts["bankroll"] - self.staking.bankroll
        rebates = loss_rebates(profits, self.staking.loss_rebate)
        ruined = (accounts["stopped"] == SHORT) & (profits < 0)
        stops = np.bincount(accounts["stopped"], minlength=len(STOPS)).tolist()
        self.counts.update(dict(zip(map(str, STOPS[1:]), stops[1:], strict=True)))
        self.counts["trips"] += len(accounts)
        self.counts["sat_out"] += int(accounts["sat_out"].sum())
        self.counts["ruined"] += int(ruined.sum())
        self.counts["short_but_ahead"] += stops[SHORT] - int(ruined.sum())
        self.counts["ahead"] += int((profits > 0).sum())
        self.counts["loss_rebate"] += exact_sum(rebates)
        self.counts["profit_without_goal"] += exact_sum(
            (profits + rebates)[accounts["stopped"] != WIN_GOAL]
        )
        self.trip_moments += Moments.of(
            {"trips": np.ones(len(profits)), "profit": profits + rebates}
        )
        for name in ("max_drawdown", "longest_losing_run"):
            self.most[name] = max(self.most[name], int(accounts[name].max()))
        self.last_account = accounts[-1:].copy()[0]
        if self.detail.each_trip:
            trips = np.empty(len(accounts), TRIP)
            trips["bankroll"], trips["ruined"] = accounts["bankroll"] + rebates, ruined
            for name in _AS_IN_THE_ACCOUNT:
                trips[name] = accounts[name]
            self.trips.append(trips)

    def _add_paths(self, played: Played, first_trip: int, stride: int) -> None:
        age = played.rounds["age"]
        rows = np.flatnonzero((age > 0) & (age % stride == 0) & (age < stride * FAN_STEPS))
        paths = np.full((len(played.accounts), FAN_STEPS + 1), np.nan)
        paths[:, 0], paths[:, -1] = self.staking.bankroll, played.accounts["bankroll"]
        paths[played.trip[rows], age[rows] // stride] = played.rounds["bankroll"][rows]
        self.paths.append((first_trip, paths[: FAN_TRIPS - first_trip]))

    def merge(self, later: Self) -> None:
        self.counts.update(later.counts)
        self.most |= later.most
        for sums, more in zip(self.by_bet, later.by_bet, strict=True):
            sums.update(more)
        self.expected_by_bet += later.expected_by_bet
        self.expected_squares += later.expected_squares
        self.largest_worth = max(self.largest_worth, later.largest_worth)
        self.moments += later.moments
        self.trip_moments += later.trip_moments
        self.stake_groups += later.stake_groups
        self.last_account = later.last_account
        self.read_bankroll |= later.read_bankroll
        self.trips += later.trips
        self.paths += later.paths
        if self.detail.curve:
            self.curve.extend(later.curve.points)

    def total(self, name: str) -> int:
        """`bets`, `wagered` or `profit`, over all bets. No loss rebate is in this profit."""
        return sum(sums[name] for sums in self.by_bet)

"""What is kept of one strategy's play: sums that can be added across batches and workers."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from advisor.backtest.curve import Curve
from advisor.execution.statistics import Moments
from advisor.game.settlement import Records
from advisor.ledger.bettor import Played
from advisor.ledger.kernel import ACCOUNT, REASONS, SHORT, STOPS
from advisor.ledger.priced import Priced

FAN_TRIPS = 2000
FAN_STEPS = 50

TRIP = np.dtype([("bankroll", "i8"), ("needed", "i8"), ("rounds", "i8"), ("ruined", "?")])
_UNIT = ("shoes", "rounds", "staked", "profit", "expected", "variance")
_BY_BET = ("bets", "wagered", "profit", "wins")


@dataclass(frozen=True)
class Keeping:
    """How much to keep."""

    trips_are_units: bool = False  # or else shoes are the independent units
    each_trip: bool = False
    curve: bool = False
    fan_stride: int = 0  # rounds between the points of a trip's path; 0 for no paths


class Tally:
    def __init__(self, bets: tuple[str, ...], bankroll: int, keeping: Keeping) -> None:
        self.bets, self.bankroll, self.keeping = bets, bankroll, keeping
        self.counts: Counter[str] = Counter()
        self.most: Counter[str] = Counter()
        self.by_bet = np.zeros((len(_BY_BET), len(bets)), dtype=object)
        self.expected_by_bet = np.zeros(len(bets))
        self.expected_squares = 0.0
        self.moments = Moments.of({name: np.zeros(0) for name in _UNIT})
        self.last_account = np.zeros(1, ACCOUNT)[0]
        self.reads_bankroll = False
        self.trips: list[Records] = []
        self.curve = Curve()
        self.paths: dict[int, NDArray[np.float64]] = {}  # bankrolls at each stride, by trip
        self._open_unit = np.zeros((len(_UNIT), 0))

    def add(self, priced: Priced, played: Played, first_trip: int, *, trip_ends: bool) -> None:
        """`trip_ends` says whether the last row of `priced` is the last of its trip."""
        log, entries = played.rounds, played.entries
        self._add_stakes(entries)
        self.counts.update(dict(zip(REASONS, played.reasons.tolist(), strict=True)))
        self.counts["rounds_bet"] += int(np.count_nonzero(log["staked"]))
        self.expected_squares += float(log["expected"] @ log["expected"])
        self._add_units(priced, played, trip_ends=trip_ends)
        self.add_trips(played.accounts if trip_ends else played.accounts[:-1])
        if self.keeping.curve:
            stakes, live = np.zeros(len(log), np.int64), log["age"] > 0
            np.maximum.at(stakes, entries["row"], entries["stake"])
            self.curve.add_rounds(*((log, stakes) if live.all() else (log[live], stakes[live])))
        if (stride := self.keeping.fan_stride) and first_trip < FAN_TRIPS:
            self._add_paths(played, first_trip, stride)

    def _add_stakes(self, entries: Records) -> None:
        if not len(entries):
            return
        bet, stake, profit = (entries[name].copy() for name in ("bet", "stake", "profit"))
        expected, rebate = entries["expected"].copy(), entries["rebate"].copy()
        for column in np.flatnonzero(np.bincount(bet)):
            own = bet == column
            sums = own.sum(), stake @ own, profit @ own, np.count_nonzero(own & (profit > rebate))
            self.by_bet[:, column] += list(map(int, sums))
        self.expected_by_bet += np.bincount(bet, expected, len(self.bets))
        self.counts["commission"] += int(entries["commission"].sum())
        self.counts["rebate"] += int(rebate.sum())
        self.counts["positive_stakes"] += int(np.count_nonzero(expected > 0))
        self.most["stake"] = max(self.most["stake"], int(stake.max()))

    def _add_units(self, priced: Priced, played: Played, *, trip_ends: bool) -> None:
        log, starts = played.rounds, priced.shoe_starts
        rounds = np.add.reduceat(log["age"] > 0, starts, dtype=np.int64)
        sums = [np.add.reduceat(log[name], starts) for name in _UNIT[2:]]
        units = np.array([rounds > 0, rounds, *sums], np.float64)
        if self.keeping.trips_are_units:
            trip_starts = np.flatnonzero(np.diff(played.trip[starts], prepend=-1))
            units = np.add.reduceat(units, trip_starts, axis=1)
            units[:, 0] += self._open_unit.sum(axis=1)
            units, self._open_unit = np.split(units, [units.shape[1] - (not trip_ends)], axis=1)
        self.moments += Moments.of(dict(zip(_UNIT, units[:, units[0] > 0], strict=True)))

    def add_trips(self, accounts: Records) -> None:
        """Trips that are over."""
        if not len(accounts):
            return
        final = accounts["bankroll"]
        ruined = (accounts["stopped"] == SHORT) & (final < self.bankroll)
        stops = np.bincount(accounts["stopped"], minlength=len(STOPS)).tolist()
        self.counts.update(dict(zip(map(str, STOPS[1:]), stops[1:], strict=True)))
        self.counts["trips"] += len(accounts)
        self.counts["ruined"] += int(ruined.sum())
        self.counts["ahead"] += int((final > self.bankroll).sum())
        for name in ("max_drawdown", "longest_losing_run"):
            self.most[name] = max(self.most[name], int(accounts[name].max()))
        self.last_account = accounts[-1:].copy()[0]
        if self.keeping.each_trip:
            trips = np.empty(len(accounts), TRIP)
            for name in ("bankroll", "needed", "rounds"):
                trips[name] = accounts[name]
            trips["ruined"] = ruined
            self.trips.append(trips)

    def _add_paths(self, played: Played, first_trip: int, stride: int) -> None:
        age = played.rounds["age"]
        rows = np.flatnonzero((age > 0) & (age % stride == 0) & (age < stride * FAN_STEPS))
        for trip in range(min(len(played.accounts), FAN_TRIPS - first_trip)):
            path = self.paths.setdefault(first_trip + trip, np.full(FAN_STEPS + 1, np.nan))
            own = rows[slice(*np.searchsorted(played.trip[rows], (trip, trip + 1)))]
            path[0], path[-1] = self.bankroll, played.accounts[trip]["bankroll"]
            path[age[own] // stride] = played.rounds["bankroll"][own]

    def merge(self, later: Self) -> None:
        self.counts.update(later.counts)
        self.most |= later.most
        self.by_bet += later.by_bet
        self.expected_by_bet += later.expected_by_bet
        self.expected_squares += later.expected_squares
        self.moments += later.moments
        self.last_account = later.last_account
        self.reads_bankroll |= later.reads_bankroll
        self.trips += later.trips
        self.paths |= later.paths
        if self.keeping.curve:
            self.curve.extend(later.curve.points)

    def total(self, name: str) -> int:
        """One of `bets`, `wagered`, `profit` and `wins`, over all bets."""
        return int(self.by_bet[_BY_BET.index(name)].sum())

    def of_bet(self, column: int) -> dict[str, Any]:
        return dict(zip(_BY_BET, self.by_bet[:, column], strict=True))

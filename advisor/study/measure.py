"""Sums of exact evs over dealt shoes. No bet is ever won or lost here, so luck plays no part."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from advisor.execution.sources import Source
from advisor.execution.statistics import Moments
from advisor.game.bets import Bet
from advisor.game.states import States
from advisor.game.table import Table
from advisor.odds.batch import BatchPricer
from advisor.odds.blocks import Floats
from advisor.records.dealer import deal_with_depth, shuffle
from advisor.tables.load import load_table
from strategies.counts import Count, six_seven_fires, true_count

Flags = NDArray[np.bool_]

TIE_PAYOUTS = (8, 9)
# True counts beyond this many steps from zero are charted at its edge.
COUNT_STEPS = 200


@dataclass(frozen=True)
class Subject:
    """What to measure. Stakes are in hundredths."""

    table: Table
    bets: tuple[str, ...]
    compiled: bool = False
    in_depth: bool = False  # the rest applies to the study of one bet
    count: Count | None = None
    stake: int = 100
    main_stake: int = 0

    @property
    def count_step(self) -> float:
        return max(map(abs, self.count.tags)) / 2 if self.count else 1.0


@dataclass(frozen=True)
class Measured:
    moments: Mapping[str, Moments]  # by bet
    series: Mapping[str, Floats]

    def __add__(self, other: Self) -> Self:
        return type(self)(
            {bet: each + other.moments[bet] for bet, each in self.moments.items()},
            {name: each + other.series[name] for name, each in self.series.items()},
        )


class _Dealt:
    """Shoes dealt to the very end, so that one pass serves every position of the cut card."""

    def __init__(self, table: Table, to_the_end: Table, batch: Source, *, suits: bool) -> None:
        assert batch.seed is not None
        rounds, left = deal_with_depth(
            to_the_end, shuffle(table.decks, batch.seed, batch.first, len(batch))
        )
        self.size, self.shoes = 52 * table.decks, len(batch)
        self.shoe, self.number, self.starts = rounds.shoe, rounds.number, rounds.starts
        self.states = States.before(rounds, table.decks, suits=suits)
        # A round is dealt if the one before it began with more cards than the cut card's figure.
        self.deepest_cut = np.where(rounds.number == 1, self.size, np.roll(left, 1) - 1)
        self.dealt = self.deepest_cut >= table.cut_card

    def per_shoe(self, values: Any) -> Floats:
        return np.add.reduceat(np.where(self.dealt, values, 0.0), self.starts)

    def by_cut(self, values: Floats) -> Floats:
        """For each position of the cut card, the sum and the sum of squares over shoes."""
        width, rows = self.size + 1, np.flatnonzero(values)
        place = self.shoe[rows] * width + self.size - self.deepest_cut[rows]
        totals = (
            np.bincount(place, values[rows], self.shoes * width).reshape(-1, width).cumsum(axis=1)
        )
        return np.array([totals.sum(axis=0), np.einsum("sc,sc->c", totals, totals)])[:, ::-1]


class _Measurer:
    def __init__(self, subject: Subject) -> None:
        self.subject, table = subject, subject.table
        pricer = partial(BatchPricer, compiled=subject.compiled)
        self.to_the_end = load_table(table, cut_card=0)
        self.pricers = {bet: pricer(table, [table.bets[bet]]) for bet in subject.bets}
        mains = [bet for bet in table.bets.values() if bet.is_main]
        self.mains = pricer(table, mains) if subject.main_stake else None
        self.ties = {}
        if subject.in_depth and subject.bets == ("tie",) and len(table.bets["tie"].lines) == 1:
            tables = {pays: load_table(table, pays={"tie": pays}) for pays in TIE_PAYOUTS}
            self.ties = {pays: pricer(each, [each.bets["tie"]]) for pays, each in tables.items()}

    def measure(self, batch: Source) -> Measured:
        subject = self.subject
        suits = any(each.needs_suits for each in [*self.pricers.values(), self.mains] if each)
        dealt = _Dealt(subject.table, self.to_the_end, batch, suits=suits)
        always = {"shoes": np.ones(dealt.shoes), "rounds": dealt.per_shoe(1.0)}
        moments: dict[str, Moments] = {}
        series: dict[str, Floats] = {}
        for bet_id, pricer in self.pricers.items():
            (chances,), evs = pricer.joint(dealt.states)
            ev, square = evs[:, 0], chances @ pricer.families[0].returns[:, 0] ** 2
            is_open = _is_open(subject.table.bets[bet_id], dealt)
            plays = {"perfect": is_open & (ev > 0)}
            if subject.count:
                count = true_count(dealt.states.values, subject.table.decks, subject.count.tags)
                plays["count"] = is_open & (count >= subject.count.trigger)
                series["by_count"] = _by_count(count / subject.count_step, ev, dealt.dealt)
            columns = dict(always)
            for name, marks in plays.items():
                columns |= _play_columns(name, dealt.per_shoe, marks, ev, square)
            if subject.in_depth:
                series |= {
                    f"{name}_by_cut": dealt.by_cut(ev * marks) for name, marks in plays.items()
                }
                columns |= self._net_columns(dealt, plays, ev, series) | self._tie_columns(
                    dealt, is_open
                )
            moments[bet_id] = Moments.of(columns)
        return Measured(moments, series)

    def _net_columns(
        self, dealt: _Dealt, plays: Mapping[str, Flags], ev: Floats, series: dict[str, Floats]
    ) -> dict[str, Floats]:
        """In units of the side stake, with the cheapest main bet beside it."""
        if self.mains is None:
            return {}
        cost = (
            self.mains.ev(dealt.states).max(axis=1) * self.subject.main_stake / self.subject.stake
        )
        net = {name: (ev + cost) * marks for name, marks in plays.items()}
        net["perfect"] = np.maximum(net["perfect"], 0)
        series["net_by_cut"] = dealt.by_cut(net["perfect"])
        every_round = {f"{name}_every_round": ev * marks + cost for name, marks in plays.items()}
        named = {f"{name}_net": each for name, each in net.items()} | every_round
        return {name: dealt.per_shoe(each) for name, each in named.items()}

    def _tie_columns(self, dealt: _Dealt, is_open: Flags) -> dict[str, Floats]:
        if not self.ties:
            return {}
        fires = is_open & six_seven_fires(dealt.states.values)
        columns = {"rule_bets": dealt.per_shoe(fires)}
        for pays, pricer in self.ties.items():
            ev = pricer.ev(dealt.states)[:, 0]
            positive = is_open & (ev > 0)
            parts = {
                "rule": ev * fires,
                "right": fires & positive,
                "positive": positive,
                "best": ev * positive,
            }
            columns |= {f"{name}_{pays}": dealt.per_shoe(each) for name, each in parts.items()}
        return columns


def _is_open(bet: Bet, dealt: _Dealt) -> Flags:
    return dealt.number <= (bet.closes_after_round or dealt.size)


def _play_columns(
    name: str, per_shoe: Callable[[Any], Floats], marks: Flags, ev: Floats, square: Floats
) -> dict[str, Floats]:
    bets = per_shoe(marks)
    return {
        f"{name}_bets": bets,
        f"{name}_shoes": np.minimum(bets, 1),
        f"{name}_ev": per_shoe(ev * marks),
        f"{name}_squares": per_shoe(square * marks),
    }


def _by_count(steps: Floats, ev: Floats, dealt: Flags) -> Floats:
    place = np.clip(np.floor(steps[dealt]), -COUNT_STEPS, COUNT_STEPS).astype(np.intp) + COUNT_STEPS
    weights = (np.ones(len(place)), steps[dealt], ev[dealt], ev[dealt] ** 2)
    return np.array([np.bincount(place, each, 2 * COUNT_STEPS + 1) for each in weights])


def measure(subject: Subject, part: Source) -> Measured:
    return reduce(add, map(_Measurer(subject).measure, part.pieces()))

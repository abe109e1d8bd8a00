"""Shoes followed one card at a time in plain Python, sharing no code with `advisor.jobs.study`."""

from dataclasses import dataclass
from functools import cache
from math import sqrt
from statistics import fmean, stdev

import pytest

import advisor

DRAGON = (0, 0, 0, -1, -1, -1, -1, 2, 2, 0)
HOW_BY_RANK = (1, 0, -1, -1, -1, 0, 0, -1, 2, 0, 0, 1, 1)
RANKS = "A23456789TJQK"


def text(tags):
    return ",".join(map(str, tags))


@dataclass
class Round:
    number: int
    seen: tuple[int, ...]  # before it, by rank
    ev: dict[str, float]

    def running(self, tags):
        return sum(n * tags[min(rank, len(tags) - 1)] for rank, n in enumerate(self.seen))

    @property
    def unseen(self):
        return 416 - sum(self.seen)

    def count(self, tags, kind):
        return self.running(tags) * (52 / self.unseen if kind == "true" else 1)

    def units(self, tags, kind, steps):
        return sum(self.count(tags, kind) >= step - 1e-9 for step in steps)


def played(table, shoes, seed, cut=None):
    """A list of rounds for each eight-deck shoe."""
    table = advisor.load_table(table, cut_card=cut)
    states = _states(shoes, seed, table.cut_card)
    unseen = [[32 - n for n in seen] for shoe in states for seen in shoe]
    prices = advisor.price_batch(unseen, table)
    evs = (dict(zip(prices, evs, strict=True)) for evs in zip(*prices.values(), strict=True))
    return [[Round(n, seen, next(evs)) for n, seen in enumerate(shoe, 1)] for shoe in states]


@cache
def _states(shoes, seed, cut):
    found = []
    for row in advisor.simulate_shoes(shoes, seed=seed, cut=cut).rounds.iter_rows(named=True):
        if row["round"] == 1:
            seen = [0] * 13
            seen[RANKS.index(row["burn"][0])] += 1
            found.append([])
        found[-1].append(tuple(seen))
        for card in f"{row['player']} {row['banker']}".split():
            seen[RANKS.index(card[0])] += 1
    return found


def by_shoe(shoes, figure):
    return [sum(map(figure, shoe)) for shoe in shoes]


def assert_is_mean(estimate, values, times=1):
    """The figure and its standard error are those of these values, a shoe each."""
    assert estimate == pytest.approx(times * fmean(values), abs=1e-9)
    assert estimate.error == pytest.approx(times * stdev(values) / sqrt(len(values)), abs=1e-7)
    assert stdev(values) > 0

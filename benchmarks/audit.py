"""The audit's timing test: its power, its false alarms, and its p-values far into the tail.

Run with `python -m benchmarks.audit`. It takes about seven minutes on one core.
"""

import argparse
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers
from advisor.execution.workers import one_blas_thread
from advisor.jobs.audit.result import ALARM_LEVEL
from advisor.jobs.audit.timing import Edges, TimingTest, above_usual, other_shoes
from advisor.records.dealer import deal
from advisor.tables.load import load_table
from benchmarks.audit_bettors import INNOCENT, Bettor, Scene, at_random, counter

_ROUNDS_IN_EVERY_SHOE = 70

Style = tuple[str, NDArray[np.int16]]  # a bet, and the stake on it in every round


class Trials:
    """Fair shoes, cut into logs that share none."""

    def __init__(self, shoes: int, seed: int, bets: tuple[str, ...] = (), cut: int = 14) -> None:
        table = load_table({"extends": "ez", "cut_card": cut, "bets": {"player_pair": {}}})
        chosen = [bet for bet in table.bets.values() if not bets or bet.id in bets]
        rounds = deal(table, seed, 0, shoes)
        others = other_shoes(table, chosen, like=rounds)
        self.table, self.edges = table, Edges.of(rounds, table, chosen)
        self.yardsticks = {bet.id: others.scorer(bet) for bet in chosen}
        self.tests = {
            bet: TimingTest(self.edges, yardstick) for bet, yardstick in self.yardsticks.items()
        }
        self.random = np.random.default_rng(seed)

    def stakes(self, bettor: Bettor, bet: str) -> Integers:
        return bettor(Scene(self.table, self.edges, bet, self.random))

    def p_values(self, bettor: Bettor, bet: str, shoes: int, logs: int) -> Floats:
        stakes, ends = self.stakes(bettor, bet), self.edges.starts[::shoes][: logs + 1]
        each_log = map(np.arange, ends[:-1], ends[1:])
        tested = (self.tests[bet].of(rows, stakes[rows]) for rows in each_log)
        return np.array([timing.p_value if timing else 1.0 for timing in tested])

    def pooled_p_values(self, styles: list[Style], shoes: int, logs: int) -> Floats:
        """The least p-value of all bettors as one, as `CardTests.together` finds it, at each table.

        A table has 2 to 7 of the `styles`. Every bettor has a unit of
        1 to 100, and half of them come and go at random rounds.
        """
        ends, found = self.edges.starts[::shoes][: logs + 1], []
        for rows in map(np.arange, ends[:-1], ends[1:]):
            pooled = {bet: np.zeros(len(rows), np.int64) for bet, _ in styles}
            for style in self.random.choice(len(styles), self.random.integers(2, 8), replace=False):
                (bet, stakes), unit = styles[style], self.random.choice([1, 2, 5, 20, 100])
                visit = slice(*np.sort(self.random.integers(len(rows), size=2)))
                stay = visit if self.random.random() < 0.5 else slice(None)
                pooled[bet][stay] += unit * stakes[rows[stay]]
            tested = [self.tests[bet].of(rows, own) for bet, own in pooled.items() if own.any()]
            found.append(min([1, *(len(tested) * bet.p_value for bet in tested if bet)]))
        return np.array(found)

    def far_tail(self, bet: str, shoes: int, draws: int) -> Iterator[tuple[float, float]]:
        """How rare some logs really are, among `draws` with the same stakes, and their p-values.

        Each log has the same stakes, on shoes drawn at random.
        """
        edges, places = self.edges, np.arange(1, _ROUNDS_IN_EVERY_SHOE)
        rows = edges.starts[:-1, None] + places
        stakes = self.stakes(at_random, bet)[rows[:shoes]]
        weights = above_usual(stakes.ravel(), np.tile(places, shoes), shoes).reshape(shoes, -1)
        sums = weights @ self.yardsticks[bet].score(edges)[rows].T
        # Only the logs with the largest sums are kept.
        kept, totals = np.zeros((0, shoes), np.int64), np.zeros(0)
        for _ in range(draws // 100_000):
            drawn = self.random.integers(len(rows), size=(100_000, shoes))
            totals = np.append(totals, sums[np.arange(shoes), drawn].sum(axis=1))
            largest = np.argsort(-totals)[: draws // 1000]
            kept, totals = np.vstack([kept, drawn])[largest], totals[largest]
        for rarity in (1e-3, 1e-4, 1e-5, 1e-6):
            if (rank := round(rarity * draws)) >= 10:
                tested = self.tests[bet].of(rows[kept[rank - 1]].ravel(), stakes.ravel())
                yield rarity, tested.p_value if tested else 1.0


def honest_tables(trials: Trials) -> None:
    print("Tables of honest bettors, tested as one: false alarms, and the share with p <= 0.05")
    styles = [
        (bet, trials.stakes(bettor, bet).astype(np.int16))
        for bettors in INNOCENT.values()
        for bettor, bet in bettors
    ]
    for shoes, logs in ((1, 8000), (5, 3000), (30, 1000), (1000, 30)):
        p = trials.pooled_p_values(styles, shoes, logs)
        alarms, leaning = int((p <= ALARM_LEVEL).sum()), np.mean(p <= 0.05)
        print(f"  {shoes} shoes: {alarms} in {len(p):,}, {leaning:.1%}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--shoes", type=int, default=30_000)
    parser.add_argument("--seed", type=int, default=2)
    parser.add_argument("--cut", type=int, default=14)
    parser.add_argument("--tables-only", action="store_true", help="only all bettors as one")
    given = parser.parse_args()
    trials = Trials(given.shoes, given.seed, cut=given.cut)
    honest_tables(trials)
    if given.tables_only:
        return
    trials.random = np.random.default_rng(given.seed)  # so that what follows repeats by itself

    print("Counters who skip a fifth of their chances: found alone, and among 20 tests")
    for bet in ("dragon7", "panda8"):
        for shoes in (1, 5, 10, 20, 30):
            p = trials.p_values(counter, bet, shoes, logs=1000)
            alone, among = (np.mean(p * tests <= ALARM_LEVEL) for tests in (1, 20))
            print(f"  {bet}, {shoes} shoes, {len(p):,} logs: {alone:.1%}, {among:.1%}", flush=True)

    print("The far tail: a log's real rarity, and the p-value that it is given")
    for bet, shoes in (("dragon7", 3), ("dragon7", 30), ("player_pair", 3), ("tie", 10)):
        found = (f"{real:.0e}: {p:.1e}" for real, p in trials.far_tail(bet, shoes, 10_000_000))
        print(f"  {bet}, {shoes} shoes: {', '.join(found)}", flush=True)

    print("Bettors who know nothing of the cards: false alarms, and the share with p <= 0.05")
    for kind, bettors in INNOCENT.items():
        for shoes, logs in ((1, 4000), (5, 1000), (30, 1000), (1000, 30)):
            p = np.concatenate([trials.p_values(*bettor, shoes, logs) for bettor in bettors])
            alarms, leaning = int((p <= ALARM_LEVEL).sum()), np.mean(p <= 0.05)
            print(f"  {kind}, {shoes} shoes: {alarms} in {len(p):,}, {leaning:.1%}", flush=True)


if __name__ == "__main__":
    with one_blas_thread():
        main()

"""Work on one core, in microseconds of processor time: the best of several runs."""

import time
from collections.abc import Callable, Sequence
from itertools import count
from math import perm
from pathlib import Path
from tempfile import TemporaryDirectory

from advisor import (
    Card,
    Shoe,
    load_table,
    price,
    price_batch,
    run_backtest,
    run_study,
    simulate_shoes,
)
from advisor.execution.sources import Source
from advisor.execution.workers import Workers
from advisor.game.rounds import States
from advisor.jobs.backtest.run import Contender, Job, run
from advisor.ledger.bettor import Staking
from advisor.records.dealer import deal
from advisor.strategy.catalogue import SIZES
from advisor.strategy.specs import parse_spec
from advisor.tables.load import TableSource
from benchmarks.walk import walk

PROGRESSIONS = [name for name in SIZES if name != "kelly"]
NINE_BETS = {
    "extends": "standard",
    "bets": {bet: {} for bet in ("either_pair", "perfect_pair", "player_bonus", "banker_bonus")},
}
THIRTY_NINE_BETS = {"extends": "all", "remove": list(load_table("all").bets)[39:]}

_RUNS = 5
_SHORT_RUN = 260  # shoes
_EVERY_ROUND = """
def strategy(view):
    side = "player" if view.results[-1:] == ["player"] else "banker"
    return {side: view.unit * (2 if view.last and view.last.result == "lost" else 1)}
"""


def _microseconds(work: Callable[[], object], items: int, runs: int = _RUNS) -> float:
    times = []
    for _ in range(runs):  # the first may load or compile, and is then not the best
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) / items * 1e6


def _states(shoes: int) -> States:
    """Distinct states: the one before each round of some dealt shoes."""
    return States.before(deal(load_table(), 1, 0, shoes), load_table(), suits=True)


def baseline() -> float:
    states = _states(10)
    for row in range(0, len(states), 7):
        shoe = states.shoe(row)
        exact = [
            probability * perm(shoe.unseen, 6) for probability in price(shoe).probabilities.values()
        ]
        assert walk(states.values[row]).tolist() == exact, "the baseline and the engine disagree"
    return _microseconds(lambda: [walk(values) for values in states.values], len(states))


def batch(source: TableSource, bets: Sequence[str] | None) -> float:
    states, table = _states(2000), load_table(source)
    counts = states.ranks if bets or states.cards is None else states.cards
    return _microseconds(lambda: price_batch(counts, table, bets), len(states), 5 if bets else 2)


def one_state(source: TableSource, *, suits: bool) -> float:
    states, table = _states(5), load_table(source)
    shoes = [states.shoe(row) for row in range(len(states))]
    if not suits:
        gone = (
            [Card(r + 1) for r, left in enumerate(s.ranks) for _ in range(32 - left)] for s in shoes
        )
        shoes = [Shoe().without(cards) for cards in gone]

    def work() -> object:
        return [[bet.ev for bet in price(shoe, table).bets.values()] for shoe in shoes]

    return _microseconds(work, len(shoes))


def whole_backtest(strategy: str, source: TableSource, shoes: int) -> float:
    """A round's share of a backtest in trips of ten shoes, with its start-up and verdict taken out
    by subtracting a short run. Kelly has the usual bankroll, whose small stakes make
    it work hardest; the rest have one that lasts."""
    table = load_table(source)
    bankroll = 1000 if strategy == "kelly" else 1_000_000

    def timed(count: int) -> float:
        def work() -> object:
            dealt = simulate_shoes(count, seed=1, table=table)
            return run_backtest(
                dealt,
                strategy,
                table=table,
                bankroll=bankroll,
                trip_shoes=10,
                charts=False,
                workers=1,
            )

        return _microseconds(work, 1, runs=3)

    return (timed(_SHORT_RUN + shoes) - timed(_SHORT_RUN)) / len(deal(table, 1, _SHORT_RUN, shoes))


def study(bet: str) -> float:
    """Seconds for the usual number of shoes."""
    run_study(bet, shoes=2000, seed=1, workers=1)
    start = time.process_time()
    run_study(bet, seed=1, workers=1)
    return time.process_time() - start


def backtest(specs: Sequence[str], shoes: int = 4000) -> float:
    """Deal, price, stake, settle and tally, with a bankroll that never runs short."""
    table, seeds = load_table(), count()
    job = Job(table, [Contender(parse_spec(spec, table), Staking(10**14)) for spec in specs])
    rounds = run(job, Source(0, shoes, next(seeds)), Workers()).rounds
    return _microseconds(lambda: run(job, Source(0, shoes, next(seeds)), Workers()), rounds)


def further_progression() -> float:
    return (backtest(["positive-ev", *PROGRESSIONS]) - backtest(["positive-ev"])) / len(
        PROGRESSIONS
    )


def user_strategy() -> float:
    with TemporaryDirectory() as folder:
        (path := Path(folder) / "every_round.py").write_text(_EVERY_ROUND, encoding="utf-8")
        return backtest([str(path)], 1000)

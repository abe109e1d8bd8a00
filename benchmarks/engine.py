"""Work on one core, in microseconds of processor time: the best of several runs."""

import time
from collections.abc import Callable, Sequence
from itertools import count
from math import perm
from pathlib import Path
from tempfile import TemporaryDirectory

from advisor import Card, Shoe, load_table, price, price_batch
from advisor.backtest.run import Contender, Job, run
from advisor.execution.sources import Source
from advisor.execution.workers import Workers
from advisor.game.states import States
from advisor.ledger.terms import Staking
from advisor.records.dealer import deal
from advisor.staking.catalogue import SIZES
from advisor.staking.specs import parse_spec
from benchmarks.walk import walk

PROGRESSIONS = [name for name in SIZES if name != "kelly"]
_RUNS = 7
_EVERY_ROUND = """
def strategy(view):
    side = "player" if view.results[-1:] == ["player"] else "banker"
    return {side: view.unit * (2 if view.last and view.last.result == "lost" else 1)}
"""


def _microseconds(work: Callable[[], object], items: int) -> float:
    work()
    times = []
    for _ in range(_RUNS):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) / items * 1e6


def _states(shoes: int) -> States:
    """Distinct states: the one before each round of some dealt shoes."""
    return States.before(deal(load_table(), 1, 0, shoes), 8, suits=True)


def baseline() -> float:
    states = _states(10)
    for row in range(0, len(states), 7):
        shoe = states.shoe(row)
        exact = [each * perm(shoe.unseen, 6) for each in price(shoe).probabilities.values()]
        assert walk(states.values[row]).tolist() == exact, "the baseline and the engine disagree"
    return _microseconds(lambda: [walk(values) for values in states.values], len(states))


def batch(table: str, bets: Sequence[str] | None) -> float:
    states = _states(2500)
    counts = states.ranks if bets or states.cards is None else states.cards
    return _microseconds(lambda: price_batch(counts, table, bets), len(states))


def one_state(*, suits: bool) -> float:
    states, table = _states(10), load_table("all")
    shoes = [states.shoe(row) for row in range(len(states))]
    if not suits:
        gone = (
            [Card(r + 1) for r, left in enumerate(s.ranks) for _ in range(32 - left)] for s in shoes
        )
        shoes = [Shoe().without(cards) for cards in gone]

    def work() -> object:
        return [[bet.ev for bet in price(shoe, table).bets.values()] for shoe in shoes]

    return _microseconds(work, len(shoes))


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

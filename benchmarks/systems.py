"""What one more system adds to a backtest, beside one more built-in progression.

Each is added alone to a backtest of `positive-ev`, so that it shares no work with its like.
"""

import time
from statistics import mean
from typing import NamedTuple

from advisor import load_table
from advisor.execution.sources import Source
from advisor.execution.workers import Workers
from advisor.jobs.backtest.run import Contender, Job, run
from advisor.ledger.bettor import Staking
from advisor.records.dealer import deal
from advisor.strategy.catalogue import SIZES
from advisor.strategy.document import library_files
from advisor.strategy.specs import parse_spec

_SHOES, _RUNS = 512, 15
_PROGRESSIONS = [name for name in SIZES if name != "kelly"]


class Costs(NamedTuple):
    """In microseconds of processor time a round."""

    progression: float  # the mean of the built-in ones
    mean: float  # of the library's systems
    dearest: float
    dearest_name: str


def further_costs() -> dict[str, float]:
    """The best of several runs, taken in turns so that a busy moment weighs on all alike."""
    table, names = load_table(), ["", *_PROGRESSIONS, *library_files()]
    rounds = deal(table, 1, 0, _SHOES)
    best = dict.fromkeys(names, float("inf"))
    for _ in range(_RUNS):
        for name in names:
            strategies = [parse_spec(spec, table) for spec in ("positive-ev", name) if spec]
            job = Job(table, [Contender(strategy, Staking(10**14)) for strategy in strategies])
            start = time.process_time()
            run(job, Source(0, _SHOES, recorded=rounds), Workers())
            best[name] = min(best[name], time.process_time() - start)
    return {name: (best[name] - best[""]) / len(rounds) * 1e6 for name in names[1:]}


def measure(costs: dict[str, float] | None = None) -> Costs:
    costs = costs or further_costs()
    systems = {name: costs[name] for name in library_files()}
    dearest = max(systems, key=systems.__getitem__)
    progression = mean(costs[name] for name in _PROGRESSIONS)
    return Costs(progression, mean(systems.values()), systems[dearest], dearest)


if __name__ == "__main__":
    each_cost = further_costs()
    found = measure(each_cost)
    print("| Added | µs a round | Against the mean progression |\n| --- | --- | --- |")
    for label, cost in (*each_cost.items(), ("the mean system", found.mean)):
        print(f"| {label} | {cost:.3f} | {cost / found.progression:.2f} |")

"""Print the tables of docs/reference/performance.md. `--scale` adds the million-shoe runs."""

import os
import platform
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import partial

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from benchmarks import first_run, processes, reading, screen

Row = tuple[str, ...]


def _print_table(headings: Row, rows: Iterable[Row]) -> None:
    print(f"\n| {' | '.join(headings)} |\n|{'---|' * len(headings)}", flush=True)
    for row in rows:
        print(f"| {' | '.join(row)} |", flush=True)


def _whole_commands() -> Iterator[Row]:
    for words in ("--help", "odds", "odds --next 9,?,6-9", "odds --table all", "demo --no-report"):
        yield f"`baccarat {words}`", f"{processes.command(words, runs=3)[0]:.2f} s"
    for words in ("live", "live --table all"):
        first_frame, repaint = screen.measure(*words.split()[1:])
        work = f"`{words}`: first frame; key to repaint, 95th percentile"
        yield work, f"{first_frame:.2f} s; {repaint:.0f} ms"
    resume, undo = screen.measure_long_journal()
    yield "`live`, 200 shoes with a strategy: resume; undo", f"{resume:.1f} s; {undo:.0f} ms"
    rounds, seconds, megabytes = reading.measure()
    yield f"`check`, {rounds:,} rounds of CSV", f"{seconds:.1f} s, {megabytes:.0f} MB"
    processes.command(f"{processes.BACKTEST} 150000 --workers 1")  # so that nothing below compiles
    for work, words in (
        ("one trip", f"{processes.BACKTEST} 150000"),
        ("many trips", f"{processes.BACKTEST} 150000 --trip-shoes 10"),
        ("a study", "study player_pair --seed 1 --json --shoes 300000"),
    ):
        yield f"Two workers against one: {work}", f"{processes.two_workers(words):.2f} times"
    for shoes in (100_000, 1_000_000) if "--scale" in sys.argv else ():
        seconds, megabytes = processes.command(f"{processes.BACKTEST} {shoes} --workers 1")
        yield f"`backtest`, {shoes:,} shoes, one worker", f"{seconds:.0f} s, {megabytes:.0f} MB"


def _one_core() -> None:
    from advisor.jit import Compiled, can_compile
    from benchmarks import engine

    # These short runs stand for long ones, which repay every loop.
    Compiled.repays = lambda self, job_work: job_work > 0 and can_compile()  # type: ignore[method-assign]
    walk = engine.baseline()
    print(f"\nW is {walk:.0f} µs.")

    def against_walk(jobs: dict[str, Callable[[], float]]) -> Iterator[Row]:
        for work, measure in jobs.items():
            took = measure()
            share = f"W / {walk / took:.3g}" if took < walk else f"{took / walk:.2g} W"
            yield work, f"{took:.3g}", share

    whole, wide = engine.whole_backtest, engine.THIRTY_NINE_BETS
    backtests: dict[str, Callable[[], float]] = {
        "`count` on `ez`": partial(whole, "count", "ez", 12_000),
        "`positive-ev` on `standard`": partial(whole, "positive-ev", "standard", 6000),
        "`positive-ev` on nine bets": partial(whole, "positive-ev", engine.NINE_BETS, 4000),
        "`positive-ev` on 39 bets": partial(whole, "positive-ev", wide, 2500),
        "`positive-ev` on `all`": partial(whole, "positive-ev", "all", 260),
        "`kelly` on `ez`": partial(whole, "kelly", "ez", 4000),
        "`kelly` on 39 bets": partial(whole, "kelly", wide, 260),
    }
    _print_table(("Backtest", "µs a round", "Against W"), against_walk(backtests))
    parts: dict[str, Callable[[], float]] = {
        "`price_batch`: Banker, Player, Tie": partial(
            engine.batch, "standard", ["banker", "player", "tie"]
        ),
        "`price_batch`: 39 bets": partial(engine.batch, wide, None),
        "`price_batch`: `all`": partial(engine.batch, "all", None),
        "`price`: 39 bets, suits known": partial(engine.one_state, wide, suits=True),
        "`price`: 39 bets, ranks only": partial(engine.one_state, wide, suits=False),
        "`price`: `all`, ranks only": partial(engine.one_state, "all", suits=False),
        "Each further progression in a backtest": engine.further_progression,
        "A Python strategy that always bets": engine.user_strategy,
    }
    _print_table(("Work", "µs a state or round", "Against W"), against_walk(parts))
    print(f"\n`study lucky_match` takes {engine.study('lucky_match'):.0f} s on one core.")


def _other_jobs() -> None:
    from benchmarks import patterns, study, systems

    print(f"\nA study of a table with limits: {study.measure()}")
    print(f"Patterns on 25,000 shoes from CSV to page: {patterns.speed():.1f} s")
    print(f"Each further strategy, in µs a round: {systems.measure()}")


print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
# Commands go first: a child's peak memory counts that of its parent at the time.
_print_table(("Command", "Measured"), _whole_commands())
_print_table(("Command", "First run", "Uncompiled", "Ratio"), first_run.measure())
_one_core()
_other_jobs()

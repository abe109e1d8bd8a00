"""Print the tables of docs/performance.md. `--scale` adds the million-shoe runs."""

import os
import platform
import sys
from collections.abc import Callable

os.environ["OPENBLAS_NUM_THREADS"] = "1"

from benchmarks import processes, reading, screen

# What the fastest public calculators take for a state, in microseconds.
_PUBLIC_WALK = 250


def _row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def _one_core() -> None:
    from benchmarks import engine

    walk = engine.baseline()
    print(f"\nW = {walk:.0f} µs a state\n")
    _row("Work", "µs", "Against W", "Goal", f"Goal in µs if W is {_PUBLIC_WALK}")
    _row(*["---"] * 5)
    jobs: tuple[tuple[str, Callable[[], float], int], ...] = (
        (
            "Batch: Banker, Player, Tie",
            lambda: engine.batch("standard", ["banker", "player", "tie"]),
            150,
        ),
        ("Batch: the `all` table", lambda: engine.batch("all", None), 12),
        ("One state: `all`, suits known", lambda: engine.one_state(suits=True), 1),
        ("One state: `all`, ranks only", lambda: engine.one_state(suits=False), 1),
        (
            "A round of `positive-ev`, `standard` table",
            lambda: engine.backtest(["positive-ev"]),
            80,
        ),
        ("A round of each further progression", engine.further_progression, 500),
        ("A round of a user's strategy that always bets", engine.user_strategy, 25),
    )
    for work, measure, goal in jobs:
        took = measure()
        _row(
            work,
            f"{took:.3g}",
            f"W / {walk / took:.3g}",
            f"W / {goal}",
            f"{_PUBLIC_WALK / goal:.3g}",
        )


def _whole_commands() -> None:
    _row("Command", "Measured")
    _row("---", "---")
    for words in ("--help", "odds", "demo --no-report"):
        _row(f"`baccarat {words}`", f"{processes.command(words, runs=5)[0]:.2f} s")
    first_frame, repaint = screen.measure()
    _row(
        "`live`: first frame; key to repaint, 95th percentile",
        f"{first_frame:.2f} s; {repaint:.0f} ms",
    )
    rounds, seconds, megabytes = reading.measure()
    _row(f"`check`, {rounds:,} rounds of CSV", f"{seconds:.1f} s, {megabytes:.0f} MB")
    for work, words in (
        ("one trip", f"{processes.BACKTEST} 300000"),
        ("many trips", f"{processes.BACKTEST} 300000 --trip-shoes 10"),
        ("a study", "study player_pair --seed 1 --json --shoes 1000000"),
    ):
        _row(f"Two workers against one: {work}", f"{processes.two_workers(words):.2f} times")
    for shoes in (100_000, 1_000_000) if "--scale" in sys.argv else ():
        seconds, megabytes = processes.command(f"{processes.BACKTEST} {shoes} --workers 1")
        _row(f"`backtest`, {shoes:,} shoes, one worker", f"{seconds:.0f} s, {megabytes:.0f} MB")


print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
# Commands go first: a child's peak memory counts that of its parent at the time.
_whole_commands()
_one_core()

"""Whole commands, in seconds on the clock."""

import os
import subprocess
import sys
import time

_PROGRAM = [sys.executable, "-P", "-c", "from advisor.cli.main import run; run()"]
# An installed program has its bytecode cached.
_ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}

BACKTEST = "backtest --seed 1 --strategy positive-ev --bankroll 1e9 --json --simulate"


def command(
    words: str, runs: int = 1, variables: dict[str, str] | None = None, folder: str | None = None
) -> tuple[float, float]:
    """The best time, and the peak memory in MB where the system tells it."""
    times, peak = [], float("nan")
    for _ in range(runs):
        start = time.perf_counter()
        process = subprocess.Popen(
            [*_PROGRAM, *words.split()],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,  # each job's closing line would break up the tables
            env=_ENVIRONMENT | (variables or {}),
            cwd=folder,
        )
        if hasattr(os, "wait4"):
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            peak = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        if process.wait():
            raise RuntimeError(f"baccarat {words} failed")
        times.append(time.perf_counter() - start)
    return min(times), peak


def two_workers(words: str) -> float:
    return command(f"{words} --workers 1")[0] / command(f"{words} --workers 2")[0]

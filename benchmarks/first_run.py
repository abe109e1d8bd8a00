"""What a first run pays for the compiler: an empty cache against no compiler at all."""

import os
import random
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.processes import command

_COMMANDS = (
    "demo",
    "backtest score-cards.csv --strategy martingale",
    "study dragon7 --shoes 2000 --seed 1",
    "backtest --simulate 300 --table ez --strategy kelly --seed 1",
)


def _score_cards() -> str:
    """120 shoes of winners alone."""
    winners = random.Random(1).choices(["banker", "player", "tie"], [459, 446, 95], k=120 * 76)
    return "shoe,result\n" + "".join(f"{n // 76},{winner}\n" for n, winner in enumerate(winners))


def _seconds(words: str, variables: dict[str, str]) -> float:
    """Processor time, which other programs on the machine disturb least."""
    with TemporaryDirectory() as folder:
        Path(folder, "score-cards.csv").write_text(_score_cards(), "utf-8")
        before = os.times()
        command(words, variables=variables | {"NUMBA_CACHE_DIR": folder}, folder=folder)
        after = os.times()
    user = after.children_user - before.children_user
    return user + after.children_system - before.children_system


def measure() -> Iterator[tuple[str, ...]]:
    """For each command: the first run, the run without a compiler, and their ratio."""
    for words in _COMMANDS:
        first = _seconds(words, {})
        plain = _seconds(words, {"NUMBA_DISABLE_JIT": "1"})
        yield f"`{words}`", f"{first:.1f} s", f"{plain:.1f} s", f"{first / plain:.2f}"


if __name__ == "__main__":
    for row in measure():
        print(*row, sep=" | ", flush=True)

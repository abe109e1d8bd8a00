"""The study of a whole table with real limits, on one core: `python -m benchmarks.study`."""

import time

from advisor.jobs.study.api import run_study
from advisor.jobs.study.result import TableStudy

_SIDE_BETS = {
    "tie": 500,
    "dragon7": 100,
    "panda8": 100,
    "lucky6": 200,
    "player_pair": 200,
    "banker_pair": 200,
}
# docs/reference/studies.md gives this table's results.
FLOOR = {
    "name": "floor",
    "extends": "ez",
    "step": 1,
    "limits": {"minimum": 25},
    "side_bets": {"needs_main_bet": True, "minimum": 5},
    "bets": {"banker": {"minimum": 25}, "player": {"minimum": 25}}
    | {bet: {"maximum": most} for bet, most in _SIDE_BETS.items()},
}


def measure() -> str:
    """Processor time for the usual number of shoes, and the error bars that they give."""
    start = time.process_time()
    result = run_study(table=FLOOR, seed=1, workers=1)
    seconds = time.process_time() - start
    assert isinstance(result, TableStudy)
    perfect, count = (
        (money.standard_error or 0) / money.money_per_shoe
        for money in (result.together.perfect, result.together.count)
    )
    return (
        f"{seconds:.0f} s for {result.shoes:,} shoes; one standard error is {perfect:.1%} of "
        f"perfect play's money and {count:.1%} of the count's"
    )


if __name__ == "__main__":
    print(measure())

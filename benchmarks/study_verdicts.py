"""How often a study's verdict is wrong: `python -m benchmarks.study_verdicts`."""

from dataclasses import replace

from advisor.jobs.study.api import run_study
from advisor.jobs.study.result import BetStudy

_SEEDS = range(100, 220)
# Perfect play on Dragon 7 at 1,000 a bet, from 200,000 other shoes of 81.28 rounds.
_TRUE_PER_HOUR = 0.692 * 1000 * 80 / 81.28


def main() -> None:
    tags = (0, 0, 0, -1, -1, -1, -1, 2, 2, 0)
    results = [
        run_study("dragon7", shoes=1000, seed=seed, tags=tags, trigger=4, workers=1)
        for seed in _SEEDS
    ]
    for share in (0.8, 0.99, 1.01, 1.2):
        wrong = unwarned = 0
        for result in results:
            assert isinstance(result, BetStudy)
            judged = replace(result, least_per_hour=share * _TRUE_PER_HOUR)
            if judged.worth_attacking != (share < 1):
                wrong += 1
                unwarned += not judged._outline().notes
        print(f"Level {share:.0%} of the truth: {wrong} wrong, {unwarned} with no warning")


if __name__ == "__main__":
    main()

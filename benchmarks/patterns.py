"""The figures of docs/reference/patterns.md.

`python -m benchmarks.patterns [speed|power|alarms|reshuffled|repeats]`
"""

import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from advisor.execution.sources import Sample, Source
from advisor.game.cards import NO_CARD, RANK_OF_CODE
from advisor.game.rounds import WINNER_ONLY, Rounds
from advisor.game.table import Table
from advisor.jobs.patterns.api import count_record, overall_p_value, run_patterns
from advisor.jobs.patterns.chance import TIE, fair_chances
from advisor.jobs.patterns.repeats import find_repeats
from advisor.jobs.patterns.result import ALARM_LEVEL, REPEAT_LEVEL
from advisor.jobs.shoes import simulate_shoes
from advisor.records.dealer import deal_with_depth, shuffle
from advisor.tables.load import load_table

TABLE = load_table("standard")
FAIR = fair_chances(TABLE.decks)
LEVELS = (0.05, 0.01, ALARM_LEVEL)
_ROUNDS_A_SHOE = 80

Maker = Callable[[int, int], Rounds]  # from a number of shoes and a seed


def sample(rounds: Rounds) -> Sample:
    return Sample(Source(0, rounds.shoe_count, recorded=rounds), TABLE, "")


def score_cards(
    shoes: int, seed: int, *, banker: float = FAIR.banker, repeats: float | None = None
) -> Rounds:
    """Winners alone, with this share of decisions to Banker or else repeating the last."""
    random, shape = np.random.default_rng(seed), (shoes, _ROUNDS_A_SHOE)
    is_tie = random.random(shape) < FAIR.of_round[TIE]
    if repeats is None:
        side = random.random(shape) >= banker
    else:
        changes = (random.random(shape) >= repeats) & ~is_tie
        side = (changes.cumsum(axis=1) + random.integers(2, size=(shoes, 1))) % 2 == 1
    shoe, place = np.indices(shape).reshape(2, -1)
    return Rounds(
        shoe,
        place + 1,
        np.full((len(shoe), 6), NO_CARD, np.uint8),
        (WINNER_ONLY + np.where(is_tie, TIE, side)).ravel().astype(np.int16),
        np.zeros(0, np.int64),
        np.zeros(0, np.uint8),
    )


def short_of_nines(shoes: int, seed: int, missing: int = 8) -> Rounds:
    """Dealt from shoes that each lack this many nines."""
    cards = shuffle(TABLE.decks, seed, 0, shoes)
    # Which nines go must not depend on where they lie, or the rest would not be shuffled.
    lots = np.random.default_rng(seed).random(cards.shape) + (RANK_OF_CODE[cards] != 9)
    kept = lots.argsort(axis=1).argsort(axis=1) >= missing
    return deal_with_depth(TABLE, cards[kept].reshape(shoes, -1))[0]


def fair_p_values(shoes: int, seeds: Iterable[int], table: Table = TABLE) -> NDArray[np.float64]:
    """A row a fair record: its overall p-value with its cards, and from its winners alone."""
    rows = []
    for seed in seeds:
        counts = count_record(Sample(Source(0, shoes, seed), table, ""))
        assert counts.ranks and counts.hands
        of_winners, of_cards = counts.winners.tests(), counts.ranks.tests() + counts.hands.tests()
        rows.append((overall_p_value(of_winners + of_cards), overall_p_value(of_winners)))
    return np.array(rows)


def repeat_p_values(
    shoes: int, seeds: Iterable[int], table: Table = TABLE, *, tens_apart: bool = True
) -> NDArray[np.float64]:
    """Of each fair record's longest run, under a level so lax that runs do turn up."""
    samples = (Sample(Source(0, shoes, seed), table, "") for seed in seeds)
    found = (find_repeats(fair, tens_apart=tens_apart, level=0.5) for fair in samples)
    return np.array([repeats[0].p_value if repeats else 1 for repeats in found])


def share_caught(make: Maker, shoes: int, records: int) -> float:
    tests = (count_record(sample(make(shoes, seed))).tests() for seed in range(records))
    return sum(overall_p_value(test) < ALARM_LEVEL for test in tests) / records


def speed(shoes: int = 25_000) -> float:
    """Processor seconds to read a CSV of shoes with cards, test them and write the page."""
    with TemporaryDirectory() as folder:
        file = Path(folder, "shoes.csv")
        simulate_shoes(shoes, seed=1).rounds.write_csv(file)
        start = time.process_time()
        run_patterns(file, workers=1).report(Path(folder, "patterns.html"))
        return time.process_time() - start


def _print_repeats() -> None:
    print("| Shoes | Records | Runs found at 20%, 2% and the real level | Seconds a record |")
    kinds = {
        "": (TABLE, True, ((2, 10_000), (100, 2_000), (2_500, 400), (25_000, 100))),
        ", point values": (TABLE, False, ((100, 2_000),)),
        ", one deck": (load_table(decks=1), True, ((100, 5_000),)),
        ", reshuffled": (load_table(shuffle="round"), True, ((100, 2_000),)),
    }
    for name, (table, tens_apart, sizes) in kinds.items():
        for shoes, records in sizes:
            start = time.process_time()
            p_values = repeat_p_values(shoes, range(records), table, tens_apart=tens_apart)
            seconds = (time.process_time() - start) / records
            rates = (f"{np.mean(p_values < level):.2%}" for level in (0.2, 0.02, REPEAT_LEVEL))
            print(f"| {shoes:,}{name} | {records:,} | {', '.join(rates)} | {seconds:.3f} |")


def _print_alarms(table: Table, sizes: Iterable[tuple[int, int]]) -> None:
    print("| Shoes | Records | With cards: alarms at 5%, 1%, 0.1% | Winners only |")
    for shoes, records in sizes:
        p_values = fair_p_values(shoes, range(shoes * 100_000, shoes * 100_000 + records), table)
        rates = (", ".join(f"{np.mean(p < level):.2%}" for level in LEVELS) for p in p_values.T)
        print(f"| {shoes:,} | {records:,} | {' | '.join(rates)} |", flush=True)


def _print_power(records: int = 400) -> None:
    biases: dict[str, tuple[Maker, tuple[int, ...]]] = {
        "55% repeats": (lambda n, seed: score_cards(n, seed, repeats=0.55), (20, 40, 150)),
        "55% Banker": (lambda n, seed: score_cards(n, seed, banker=0.55), (20, 50, 150)),
        "8 nines short": (short_of_nines, (1, 2, 3)),
        "1 nine short": (lambda n, seed: short_of_nines(n, seed, 1), (20, 50, 150)),
    }
    for name, (make, sizes) in biases.items():
        caught = (f"{share_caught(make, shoes, records):.0%} in {shoes}" for shoes in sizes)
        print(f"| {name} | {', '.join(caught)} |", flush=True)


if __name__ == "__main__":
    parts = sys.argv[1:] or ["speed", "power", "alarms", "reshuffled", "repeats"]
    if "speed" in parts:
        print(f"25,000 shoes with cards, from CSV to page: {speed():.1f} s")
    with threadpool_limits(1):
        if "power" in parts:
            _print_power()
        if "alarms" in parts:
            _print_alarms(TABLE, ((1, 20_000), (10, 15_000), (2_000, 500)))
        if "reshuffled" in parts:
            _print_alarms(load_table(shuffle="round"), ((10, 3_000), (500, 200)))
        if "repeats" in parts:
            _print_repeats()

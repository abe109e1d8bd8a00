from typing import NamedTuple

import numpy as np

from advisor.ledger.bettor import run_plainly

RECORD = np.dtype([("count", "i8"), ("share", "f8")])


class Arrays(NamedTuple):
    few: np.ndarray
    many: np.ndarray
    grid: np.ndarray
    numbers: np.ndarray


def loop(arrays, rows):
    for row in range(rows):
        record = arrays.many[row * 7]
        record["count"] += arrays.grid[row % 2, 1]["count"] * arrays.numbers[row, 0]
        arrays.numbers[row, 1] = record["count"]
        arrays.few[row % len(arrays.few)]["share"] += row / len(arrays.many)
    return rows


def arrays():
    grid = np.array([[(1, 0), (2, 0)], [(3, 0), (4, 0)]], RECORD)
    return Arrays(np.zeros(3, RECORD), np.ones(500, RECORD), grid, np.arange(40).reshape(20, 2))


def test_a_loop_reads_and_writes_as_it_does_on_the_arrays_themselves():
    ours, theirs = arrays(), arrays()
    assert run_plainly(loop, ours, 20) == loop(theirs, 20)
    assert ours.many[7]["count"] == 1 + 4 * 2
    assert all(np.array_equal(*pair) for pair in zip(ours, theirs, strict=True))

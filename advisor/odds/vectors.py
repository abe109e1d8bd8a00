"""Vector operations for code that runs both compiled and uncompiled.

Each has two forms: a numpy call, and a loop for numba. numba could compile the numpy call, but
takes several times as long to do so, and then allocates an array at every step. Loops run over the
first argument, and the others must be at least as long.
"""

from math import log1p
from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats, Integers
from advisor.jit import in_numpy

Vector = NDArray[Any]


@in_numpy(lambda target, value: target.fill(value))
def fill(target: Vector, value: float) -> None:
    for at in range(len(target)):
        target[at] = value


@in_numpy(lambda one, other: float(one.dot(other)), fastmath={"contract", "reassoc"})
def dot(one: Floats, other: Floats) -> float:
    total = 0.0
    for at in range(len(one)):
        total += one[at] * other[at]
    return total


@in_numpy(lambda values: float(values.min()))
def smallest(values: Floats) -> float:
    found = np.inf
    for at in range(len(values)):
        found = min(found, values[at])
    return found


@in_numpy(lambda target, source, times: np.add(target, source * times, target))
def add_multiple(target: Floats, source: Floats, times: float) -> Any:
    for at in range(len(target)):
        target[at] += source[at] * times


@in_numpy(lambda target, one, other: np.multiply(one, other, target))
def multiply(target: Floats, one: Floats, other: Floats) -> Any:
    for at in range(len(target)):
        target[at] = one[at] * other[at]


@in_numpy(lambda target, top, bottom, least: np.divide(top, np.maximum(bottom, least), target))
def divide(target: Floats, top: Floats, bottom: Floats, least: float) -> Any:
    """Divide elementwise, with `bottom` raised to at least `least`."""
    for at in range(len(target)):
        target[at] = top[at] / max(bottom[at], least)


@in_numpy(lambda target, source, places: source.take(places, out=target, mode="clip"))
def gather(target: Vector, source: Vector, places: Integers) -> Any:
    for at in range(len(target)):
        target[at] = source[np.uint64(places[at])]


@in_numpy(lambda source, places, target: np.add.at(target, places, source))
def add_at(source: Floats, places: Integers, target: Floats) -> None:
    for at in range(len(source)):
        target[np.uint64(places[at])] += source[at]


@in_numpy(
    lambda target, first, digits, run: np.add(first, np.arange(len(target)) // run % digits, target)
)
def count_in_runs(target: Integers, first: int, digits: int, run: int) -> Any:
    """Write one digit of a mixed-radix counter: `digits` values from `first`, each `run` times."""
    digit = repeats = 0
    for at in range(len(target)):
        target[at] = first + digit
        repeats += 1
        if repeats == run:
            digit, repeats = digit + 1 if digit + 1 < digits else 0, 0


def _refine_labels_in_numpy(
    labels: Integers, by: Integers, values: int, examples: Integers, scratch: Integers
) -> int:
    _, firsts, labels[:] = np.unique(labels * values + by, return_index=True, return_inverse=True)
    examples[: len(firsts)] = firsts
    return len(firsts)


@in_numpy(_refine_labels_in_numpy)
def refine_labels(
    labels: Integers, by: Integers, values: int, examples: Integers, scratch: Integers
) -> int:
    """Refine `labels` in place, keeping their order, so that they also distinguish `by`.

    Values of `by` are below `values`. Return the number of labels, and write the first index of
    each to `examples`. `scratch` needs one element for each old label and value.
    """
    for key in range(len(scratch)):
        scratch[key] = -1
    for at in range(len(labels) - 1, -1, -1):
        labels[at] = labels[at] * values + by[at]
        scratch[np.uint64(labels[at])] = at
    found = 0
    for key in range(len(scratch)):
        if scratch[key] >= 0:
            examples[found], scratch[key] = scratch[key], found
            found += 1
    for at in range(len(labels)):
        labels[at] = scratch[np.uint64(labels[at])]
    return found


def _mean_log_in_numpy(chances: Floats, gains: Floats, least: float) -> float:
    safe = np.maximum(gains, least - 1)
    # This decides between stakes a hundredth apart, so it must round as the compiled loop does:
    # with the C library's logarithm, which numpy's is not, and adding in order.
    logs = np.fromiter(map(log1p, safe.tolist()), np.float64, len(safe))
    return float(np.cumsum(chances * (logs + (gains - safe) / least))[-1])


@in_numpy(_mean_log_in_numpy)
def mean_log(chances: Floats, gains: Floats, least: float) -> float:
    """The mean of log(1 + gain), extended linearly where 1 + gain is below `least`."""
    total = 0.0
    for at in range(len(chances)):
        safe = max(gains[at], least - 1)
        total += chances[at] * (np.log1p(safe) + (gains[at] - safe) / least)
    return total

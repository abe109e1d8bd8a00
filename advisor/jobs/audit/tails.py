"""The upper tail of a sum of independent draws, without the normal approximation."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats

# Chances below this are dropped from the ends of a distribution. It is far below any that is shown.
_NEGLIGIBLE = 1e-30
_STEPS_IN_THE_SUM = 200  # grid steps per standard deviation of the sum, for few draws
_STEPS_IN_A_DRAW = 4  # the fewest grid steps per standard deviation of a typical draw


class _Distribution(NamedTuple):
    """The chances of the whole numbers from `least` up."""

    least: int
    chances: Floats

    def plus(self, other: "_Distribution") -> "_Distribution":
        # A direct convolution adds only positive terms, so tiny chances keep their precision.
        chances = np.convolve(self.chances, other.chances)
        kept = np.flatnonzero(chances > _NEGLIGIBLE)
        return _Distribution(
            self.least + other.least + int(kept[0]), chances[kept[0] : kept[-1] + 1]
        )


def chance_of_at_least(observed: NDArray[Any], others: Floats, less: float = 0) -> float:
    """The chance that one draw from each row of `others` sums to `observed.sum() - less` or more.

    Each observed value is added to its own row. If it is exchangeable with the others, this is an
    exact permutation test, however few the rows. All values are first rounded to the same fine
    grid, which keeps the test exact.
    """
    values = np.column_stack([observed, others])
    spread = float(np.sqrt(values.var(axis=1).sum()))
    if spread == 0:
        return 1.0
    step = spread / max(_STEPS_IN_THE_SUM, _STEPS_IN_A_DRAW * len(values) ** 0.5)
    steps = np.rint(values / step).astype(np.int64)
    laws = [
        _Distribution(int(least), np.bincount(row - least) / len(row))
        for row, least in zip(steps, steps.min(axis=1), strict=True)
    ]
    while len(laws) > 1:
        odd_one = laws[-1:] if len(laws) % 2 else []
        laws = [a.plus(b) for a, b in zip(laws[::2], laws[1::2], strict=False)] + odd_one
    reached = int(steps[:, 0].sum()) - int(less / step)
    return min(float(laws[0].chances[max(reached - laws[0].least, 0) :].sum()), 1.0)

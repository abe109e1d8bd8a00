"""Tallies that can be added, so that a record can be counted in pieces."""

from collections import Counter
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray


@dataclass(frozen=True, eq=False)
class AdditiveTally:
    """Adds field by field. A field that is None is not being counted."""

    def __add__(self, other: Self) -> Self:
        pairs = ((getattr(self, field.name), getattr(other, field.name)) for field in fields(self))
        return type(self)(*(None if own is None else own + more for own, more in pairs))


def frequencies(values: NDArray[Any]) -> Counter[int]:
    """How often each value occurs."""
    distinct, times = np.unique(values, return_counts=True)
    return Counter(dict(zip(distinct.tolist(), times.tolist(), strict=True)))

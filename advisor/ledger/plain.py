"""Run the ledger's loops faster when they are not compiled.

Python is several times slower on numpy's scalars and records than on its own numbers and dicts. So,
during a call, records are replaced by dicts and other arrays by memoryviews. A loop may only index
an array and take its length.
"""

from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from advisor.arrays import Records

T = TypeVar("T")

# With fewer rounds than this, the conversion costs more than it saves.
ROUNDS_WORTH_CONVERTING = 20
_FEW_RECORDS = 100


class _RecordsAsUsed(dict[Any, dict[str, Any]]):
    """Converts a record when it is first asked for."""

    def __init__(self, array: Records) -> None:
        self._array, self._names = array, array.dtype.names or ()

    def __missing__(self, index: Any) -> dict[str, Any]:
        record = self[index] = dict(zip(self._names, self._array.item(index), strict=True))
        return record

    def __len__(self) -> int:
        return len(self._array)


def run_plainly(loop: Callable[..., T], *arguments: Any) -> T:
    """Call `loop` with arrays, named tuples of arrays and numbers. It may write to the arrays."""
    converted: list[tuple[Records, Any]] = []

    def stand_in(given: Any) -> Any:
        if isinstance(given, tuple):
            return type(given)(*map(stand_in, given))
        if not isinstance(given, np.ndarray):
            return given
        if not (names := given.dtype.names):
            return given.data if given.size else given
        records: Any = _RecordsAsUsed(given)
        if given.ndim == 1 and len(given) <= _FEW_RECORDS:
            records = [dict(zip(names, values, strict=True)) for values in given.tolist()]
        converted.append((given, records))
        return records

    result = loop(*map(stand_in, arguments))
    for array, records in converted:
        if array.flags.writeable:
            for index, record in enumerate(records) if type(records) is list else records.items():
                array[index] = tuple(record.values())
    return result

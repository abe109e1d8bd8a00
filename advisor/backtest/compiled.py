"""The ledger's loop, compiled. It is the same source that live play runs uncompiled."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

import numpy as np

from advisor.game import limits, settlement
from advisor.jit import compile_cached
from advisor.ledger import kernel
from advisor.ledger.kernel import Book, Deal, Terms
from strategies import progressions

_MODULES = (kernel, limits, settlement, progressions)


@cache
def _compiled() -> Any:
    from numba.extending import register_jitable

    # The loop allocates nothing, so reference counting would be pure cost.
    options = {"_nrt": False, "error_model": "numpy"}
    for module in _MODULES:
        for _, function in inspect.getmembers(module, inspect.isfunction):
            if function.__module__ == module.__name__:
                register_jitable(forceinline=True, **options)(function)
    source = hashlib.sha256("".join(map(inspect.getsource, _MODULES)).encode()).hexdigest()

    def play(terms: Any, deal: Any, book: Any, start: int, stop: int, entries: int) -> int:
        return kernel.play(Terms(*terms), Deal(*deal), Book(*book), start, stop, entries)

    # numba watches this file only; naming the cache after the other sources keeps it fresh.
    play.__qualname__ = f"play_{source[:16]}"
    return compile_cached(play, **options)


def compiled_engine(terms: Terms, deal: Deal, book: Book) -> Callable[[int, int, int], int]:
    # Every call then has the same array types, so the one compiled version can be entered
    # without numba's check of them, which a user's strategy would pay for in every round.
    arrays = [
        tuple(np.require(each, requirements=["C", "W"]) for each in group)
        for group in (terms, deal, book)
    ]
    play = _compiled()
    if not play.overloads:
        play(*arrays, 0, 0, 0)
    (version,) = play.overloads.values()
    return partial(version.entry_point, *arrays)

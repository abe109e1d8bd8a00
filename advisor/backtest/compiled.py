"""The ledger's loop, compiled. It is the same source that live play runs uncompiled."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache, partial
from typing import Any

from advisor.game import limits, settlement
from advisor.ledger import kernel
from advisor.ledger.kernel import Book, Deal, Terms
from strategies import progressions

_MODULES = (kernel, limits, settlement, progressions)


@cache
def _compiled() -> Any:
    import numba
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
    try:
        return numba.njit(cache=True, **options)(play)
    except RuntimeError:  # neither the install nor the user's cache folder can be written
        return numba.njit(**options)(play)


def compiled_engine(terms: Terms, deal: Deal, book: Book) -> Callable[[int, int, int], int]:
    arrays = tuple(terms), tuple(deal), tuple(book)
    play = _compiled()
    play(*arrays, 0, 0, 0)
    # A user's strategy calls this once a round; its own entry point skips the check of types.
    signature = tuple(map(play.typeof_pyval, (*arrays, 0, 0, 0)))
    return partial(play.overloads[signature].entry_point, *arrays)

"""Compile a function with numba, on demand and cached. Only long runs come here."""

from collections.abc import Callable
from typing import Any


def compile_cached(function: Callable[..., Any], **options: Any) -> Any:
    """The cache goes beside the source or, in a read-only install, in the user's cache folder."""
    import numba

    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # neither place can be written
        return numba.njit(**options)(function)

"""Refuse a file that will not fit in memory. Polars cannot fail politely: it ends the process."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from advisor.errors import DataError

# What the program takes before it reads anything. Its threads reserve far more than they use.
_RESERVED, _USED = 1_300_000_000, 200_000_000
_ALWAYS_FITS = 200_000_000
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_room(needed: float) -> None:
    """`needed` is an estimate in bytes, from measurements of the reader that asks."""
    if needed > _ALWAYS_FITS and needed > (room := _room()):
        raise DataError(
            f"reading this takes about {needed / 1e9:.1f} GB of memory, and only "
            f"{max(room, 0) / 1e9:.1f} GB is to be had. Split it, or allow more memory."
        )


def _room() -> float:
    """The least that the machine, a container and `ulimit -v` leave. Windows pages instead."""
    rooms = [float("inf")]
    if sys.platform != "win32":
        import resource

        if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            rooms.append(cap - _RESERVED)
        with suppress(OSError, ValueError):
            rooms.append(os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") - _USED)
        with suppress(OSError, ValueError):
            rooms.append(int(_CONTAINER_LIMIT.read_text()) - _USED)
    return min(rooms)

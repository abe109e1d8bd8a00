"""The limits on what is read. Input past one is refused before the slow work begins."""

import os
import sys
from contextlib import suppress
from pathlib import Path

from advisor.errors import DataError

MAX_FILES = 50_000
MAX_ROUNDS = 30_000_000
MAX_COLUMNS = 1000
MAX_CELLS = 500_000_000
MAX_SHEET_CELLS = 50_000_000
MAX_FILE_BYTES = 1_000_000_000
MAX_WORKBOOK_BYTES = 500_000_000  # unpacked
MAX_JSON_BYTES = 300_000_000
MAX_JSON_DEPTH = 32
MAX_LINES_BYTES = 100_000_000
MAX_NAME_LENGTH = 100  # longer names of shoes and bettors are cut

# The program's own memory before it reads anything. Its threads reserve far more than they use.
_RESERVED_BYTES, _USED_BYTES = 1_300_000_000, 200_000_000
_ALWAYS_FITS = 200_000_000
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def check_size(size: int, limit: int, what: str) -> None:
    if size > limit:
        raise DataError(
            f"over the limit of {limit // 10**6:,} MB for {what}. Split it, or save it as CSV."
        )


def check_rounds(rounds: int) -> None:
    if rounds > MAX_ROUNDS:
        raise DataError(f"over the limit of {MAX_ROUNDS:,} rounds. Read fewer at once.")


def check_shape(rows: int, columns: int, other_bytes: int = 0) -> None:
    """`other_bytes` is the memory that the container needs in addition to the cells."""
    if columns > MAX_COLUMNS:
        raise DataError(f"over the limit of {MAX_COLUMNS:,} columns. Keep only those about rounds.")
    if rows * columns > MAX_CELLS:
        raise DataError(f"over the limit of {MAX_CELLS:,} cells. Split it, or keep fewer columns.")
    check_memory(rows * (50 + 7 * columns) + other_bytes)


def check_memory(needed: float) -> None:
    """Refuse work that will not fit, because polars aborts the process when memory runs out.

    `needed` is an estimate in bytes, from measurements of the calling reader.
    """
    if needed > _ALWAYS_FITS and needed > (available := _available_memory()):
        raise DataError(
            f"reading this takes about {needed / 1e9:.1f} GB of memory, and only "
            f"{max(available, 0) / 1e9:.1f} GB is available. Split it, or allow more memory."
        )


def _available_memory() -> float:
    """The smallest allowance of the machine, its container and `ulimit -v`. Windows has none."""
    allowances = [float("inf")]
    if sys.platform != "win32":
        import resource

        if (cap := resource.getrlimit(resource.RLIMIT_AS)[0]) != resource.RLIM_INFINITY:
            allowances.append(cap - _RESERVED_BYTES)
        with suppress(OSError, ValueError):
            physical = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
            allowances.append(physical - _USED_BYTES)
        with suppress(OSError, ValueError):
            allowances.append(int(_CONTAINER_LIMIT.read_text()) - _USED_BYTES)
    return min(allowances)

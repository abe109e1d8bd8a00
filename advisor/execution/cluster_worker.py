"""What runs on a Dask worker. Dask compares its own versions between machines, but not ours.

The names of this module and its two functions are how releases recognise each other: keep them.
"""

import hashlib
import sys
import threading
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from advisor.events import COMPILING

COMPILING_TOPIC = "baccarat-advisor-compiling"

# Tasks share buffers and the random module, so a threaded worker runs them one at a time.
_ONE_AT_A_TIME = threading.Lock()


@cache
def identity() -> str:
    """The version and source hash that every machine must share, since checkouts can differ."""
    root, digest = Path(__file__).parents[2], hashlib.sha256()
    sources = [path for name in ("advisor", "reports") for path in (root / name).rglob("*.py")]
    sources += (root / "advisor" / "data").rglob("*.toml")
    for name in sorted(path.relative_to(root).as_posix() for path in sources):
        if "/." not in name:  # left by an editor or a notebook
            digest.update(name.encode() + (root / name).read_bytes().replace(b"\r\n", b"\n"))
    try:
        release = version("baccarat-advisor")
    except PackageNotFoundError:
        release = "of unknown version"
    python = f"{sys.version_info.major}.{sys.version_info.minor}"
    return f"baccarat-advisor {release} (code {digest.hexdigest()[:8]}) on Python {python}"


def run_if_same(expected: str, task: bytes) -> bytes | None:
    """The packed outcome, or None from a worker that differs. Workers may join at any time."""
    if identity() != expected:
        return None

    import numpy  # noqa: F401 (BLAS must be loaded before it can be limited)
    from distributed import get_worker

    from advisor.execution.packing import run_task
    from advisor.execution.workers import one_blas_thread

    def tell_client() -> None:
        get_worker().log_event(COMPILING_TOPIC, expected)

    with _ONE_AT_A_TIME, one_blas_thread(), COMPILING.heard_by(tell_client):
        return run_task(task)

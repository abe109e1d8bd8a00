"""Work is shared out by process. Threads inside numerical libraries would only compete with it."""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

# Each library reads its variable as it loads. For Apple's Accelerate there is no other way.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "MKL_NUM_THREADS"), "1"
)

_lock = threading.Lock()
_limit = ExitStack()
_holders = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit the libraries already loaded. When jobs overlap, the last to end lifts the limit."""
    from threadpoolctl import threadpool_limits

    global _holders
    with _lock:
        if not _holders:
            _limit.enter_context(threadpool_limits(1))
        _holders += 1
    try:
        yield
    finally:
        with _lock:
            _holders -= 1
            if not _holders:
                _limit.close()

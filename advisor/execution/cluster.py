"""The same tasks on Dask distributed. Its scheduler reruns those that a lost worker held."""

import logging
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from threadpoolctl import threadpool_limits

from advisor.errors import AdvisorError, UsageError

_PATIENCE_SECONDS = 4
# Tasks share buffers and the random module, so a worker with many threads takes them in turn.
_ONE_AT_A_TIME = threading.Lock()


def _alone(work: Callable[..., Any], *task: Any) -> Any:
    with _ONE_AT_A_TIME, threadpool_limits(1):
        return work(*task)


@contextmanager
def connect(address: str) -> Iterator[tuple[Callable[..., Any], int]]:
    """Yields the function that submits a task, and the number of workers."""
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise UsageError("--scheduler needs Dask. Install this package with [cluster].") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        if ":" not in address:
            raise ValueError(address)
        client = Client(address, timeout=_PATIENCE_SECONDS, set_as_default=False)
    except (OSError, ValueError, RuntimeError, OverflowError):
        raise UsageError(
            f"--scheduler: no Dask scheduler answers at {address!r}. Start one with "
            "`dask scheduler`, and give the tcp://HOST:PORT address that it prints."
        ) from None
    with client:
        try:
            client.wait_for_workers(1, timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            raise UsageError(
                f"--scheduler: it has no workers. Run `dask worker {address}`."
            ) from None
        try:
            yield (lambda *call: client.submit(_alone, *call, pure=False)), len(client.nthreads())
        except (CancelledError, CommClosedError, KilledWorker) as error:
            raise AdvisorError(
                f"The cluster dropped the work ({type(error).__name__}). Check that the scheduler "
                "is up and that every worker has this version of baccarat-advisor."
            ) from None

"""Run tasks in this process, in worker processes or on a cluster, and return results in order.

Tasks are cut up without regard to the number of workers, so any number gives the same result.
"""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, wait
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from advisor.errors import AdvisorError, UsageError
from advisor.events import COMPILING
from advisor.execution.packing import NotSendableError, pack_task, run_task, unpack_result
from advisor.settings import setting

Result = TypeVar("Result")
# Starts a packed task, and returns the function that waits for its result.
Submit = Callable[[bytes], Callable[[], Any]]

# Below this many shoes, starting processes costs more than it saves.
_SHOES_WORTH_SHARING = 20_000

# Work is shared out by process, and threads inside numerical libraries would compete with that.
# Each library reads its variable as it loads. For Apple's Accelerate there is no other way.
ONE_BLAS_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "VECLIB_MAXIMUM_THREADS", "MKL_NUM_THREADS"), "1"
)
# Loading the libraries makes many objects and no garbage. At Python's default of 700, the garbage
# collector takes a fifth of a short command's time.
OBJECTS_BETWEEN_COLLECTIONS = 10_000
_WORKER_ENVIRONMENT = ONE_BLAS_THREAD | {
    "POLARS_MAX_THREADS": "1",
    "PYTHONSAFEPATH": "1",  # a user's `random.py` in the current folder must not replace Python's
    "LOKY_MAX_MEMORY_LEAK_SIZE": "1e15",  # loky would take a large table for a leak, and warn
    # Each result is copied a few times on its way out. glibc would map fresh memory for each copy.
    "MALLOC_MMAP_THRESHOLD_": str(2**25),
    "MALLOC_TRIM_THRESHOLD_": str(2**27),
}
# A terminal sends these to every process. Only the main one acts on them, and it ends the others.
_STOP_SIGNALS = {signal.SIGINT, signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}


@dataclass(frozen=True)
class Workers:
    """Where tasks run. With no `submit`, they run in this process."""

    submit: Submit | None = None
    count: int = 1
    # The user did not ask for these workers, so a task that cannot be sent to them runs here.
    optional: bool = False

    def map(
        self, work: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """Only a few tasks are in flight at once, so memory does not grow with their number."""
        if self.submit is None:
            yield from (work(*task) for task in tasks)
            return
        pending: deque[Callable[[], Result]] = deque()
        for task in tasks:
            try:
                pending.append(self.submit(pack_task(work, task)))
            except NotSendableError:
                if not self.optional:
                    raise
                pending.append(partial(work, *task))
            if len(pending) > 2 * self.count:
                yield pending.popleft()()
        while pending:
            yield pending.popleft()()


@contextmanager
def open_workers(count: int | None, scheduler: str | None, shoes: int) -> Iterator[Workers]:
    """`count` defaults to every core, if there are enough shoes to be worth it."""
    if count is not None and scheduler is not None:
        raise UsageError(f"Give {setting('workers')} or {setting('scheduler')}, not both.")
    optional = count is None
    if count is None:
        count = min(_cores(), 16) if shoes >= _SHOES_WORTH_SHARING else 1
    with one_blas_thread():
        if scheduler is not None:
            from advisor.execution.cluster import connect

            with connect(scheduler) as (submit, count):
                yield Workers(submit, count)
        elif count == 1:
            yield Workers()
        else:
            with closing(_ProcessPool(count)) as pool:
                yield Workers(pool.submit, count, optional)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _ProcessPool:
    """Worker processes on this machine. Unlike `multiprocessing`, loky does not run the caller's
    script again in each of them, and gives them an environment of their own."""

    def __init__(self, count: int) -> None:
        from multiprocessing import resource_tracker

        from loky import ProcessPoolExecutor
        from loky.backend import get_context

        context = get_context("loky")
        with _pool_errors_explained():
            # loky needs two helper processes. Starting either one unblocks some signals.
            with _stop_signals_blocked(), _without_leak_warning():
                self._compilations = context.Semaphore(0)  # counts those not yet announced
            if os.name == "posix":
                with _stop_signals_blocked():
                    resource_tracker.ensure_running()
            self._lifeline = context.Pipe(duplex=False)
            self._executor = ProcessPoolExecutor(
                count,
                context=context,
                initializer=_prepare_worker,
                initargs=(self._lifeline[0], self._compilations),
                env=_WORKER_ENVIRONMENT,
            )

    def submit(self, task: bytes) -> Callable[[], Any]:
        with _pool_errors_explained(), _stop_signals_blocked():  # this may start the workers
            return partial(self._result, self._executor.submit(run_task, task))

    def close(self) -> None:
        # No result is needed any more, and a task may be minutes from its end.
        self._executor.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()

    def _result(self, future: Future[bytes]) -> Any:
        is_done = False
        while not is_done:
            is_done = bool(wait([future], timeout=0.5).done)
            while self._compilations.acquire(False):
                COMPILING.announce()
        with _pool_errors_explained():
            packed = future.result()
        return unpack_result(packed)


@contextmanager
def _pool_errors_explained() -> Iterator[None]:
    advice = f"Try {setting('workers', 1)}."
    try:
        yield
    except BrokenExecutor:
        raise AdvisorError(f"A worker died, perhaps out of memory. {advice}") from None
    except OSError as error:
        raise AdvisorError(f"A worker could not start ({error.strerror}). {advice}") from None


@contextmanager
def _stop_signals_blocked() -> Iterator[None]:
    """A process started meanwhile inherits the block, so it is safe from its first instant."""
    with ExitStack() as stack:
        if sys.platform != "win32":
            before = signal.pthread_sigmask(signal.SIG_BLOCK, _STOP_SIGNALS)
            stack.callback(signal.pthread_sigmask, signal.SIG_SETMASK, before)
        yield


@contextmanager
def _without_leak_warning() -> Iterator[None]:
    """If the main process is killed outright, loky's helper process frees its semaphores, with a
    warning that a user cannot act on. The helper takes its `-W` options from this list."""
    sys.warnoptions.append("ignore:resource_tracker")
    try:
        yield
    finally:
        sys.warnoptions.pop()


_worker_lifetime = ExitStack()  # never closed


def _prepare_worker(lifeline: Any, compilations: Any) -> None:
    def exit_with_main_process() -> None:
        """The pipe closes if the main process is killed outright. loky would not notice."""
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    threading.Thread(target=exit_with_main_process, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows cannot block it
    _worker_lifetime.enter_context(COMPILING.heard_by(compilations.release))
    # A strategy must not read the user's keys, or print into the command's JSON.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    with suppress(OSError):  # a windowed program has no standard error
        os.dup2(2, 1)


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_jobs_limiting_blas = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit the libraries already loaded. When jobs overlap, the last to end lifts the limit."""
    from threadpoolctl import threadpool_limits

    global _jobs_limiting_blas
    with _blas_lock:
        if not _jobs_limiting_blas:
            _blas_limit.enter_context(threadpool_limits(1))
        _jobs_limiting_blas += 1
    try:
        yield
    finally:
        with _blas_lock:
            _jobs_limiting_blas -= 1
            if not _jobs_limiting_blas:
                _blas_limit.close()

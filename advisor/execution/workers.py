"""Run tasks here, in worker processes or on a cluster, and hand back results in order.

Tasks are cut up without regard to the number of workers, so any number gives the same result.
"""

import itertools
import multiprocessing
import os
import pickle
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple, TypeVar

from threadpoolctl import threadpool_limits

from advisor.errors import AdvisorError

Result = TypeVar("Result")

# Below this many shoes, starting processes costs more than it saves.
_SHOES_WORTH_SHARING = 20_000


@dataclass(frozen=True)
class Workers:
    """With no `submit`, tasks run in this process."""

    submit: Callable[..., Any] | None = None
    count: int = 1

    def map(
        self, work: Callable[..., Result], tasks: Iterable[tuple[Any, ...]]
    ) -> Iterator[Result]:
        """Only a few tasks are in flight at once, so memory does not grow with their number."""
        if self.submit is None:
            yield from (work(*task) for task in tasks)
            return
        pending: deque[Any] = deque()
        for task in tasks:
            pending.append(self.submit(work, *task))
            if len(pending) > 2 * self.count:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


@contextmanager
def open_workers(count: int | None, scheduler: str | None, shoes: int) -> Iterator[Workers]:
    """`count` defaults to every core, if there are enough shoes to be worth it."""
    if count is None:
        count = min(_cores(), 16) if shoes >= _SHOES_WORTH_SHARING else 1
    with threadpool_limits(1):
        if scheduler is not None:
            from advisor.execution.cluster import connect

            with connect(scheduler) as (submit, count):
                yield Workers(submit, count)
        elif count == 1:
            yield Workers()
        else:
            with _processes(count) as submit:
                yield Workers(submit, count)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class _Spooled(NamedTuple):
    """A result on its way through a file, which is several times faster than through a pipe."""

    written: Future[None]
    path: Path

    def result(self) -> Any:
        self.written.result()
        with self.path.open("rb") as file:
            result = pickle.load(file)
        self.path.unlink()
        return result


def _spool(path: Path, work: Callable[..., Any], *task: Any) -> None:
    result = work(*task)
    with path.open("wb") as file:
        pickle.dump(result, file, pickle.HIGHEST_PROTOCOL)


@contextmanager
def _processes(count: int) -> Iterator[Callable[..., Any]]:
    others, names = set(multiprocessing.active_children()), itertools.count()
    with (
        TemporaryDirectory(prefix="baccarat-") as folder,
        ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _start_worker) as pool,
    ):

        def submit(work: Callable[..., Any], *task: Any) -> _Spooled:
            path = Path(folder, str(next(names)))
            with _interrupt_deferred():
                return _Spooled(pool.submit(_spool, path, work, *task), path)

        try:
            yield submit
        except BrokenExecutor:
            raise AdvisorError("A worker died, perhaps out of memory. Try --workers 1.") from None
        finally:
            # Nothing a worker holds is needed any more, and a task may be minutes from its end.
            for worker in set(multiprocessing.active_children()) - others:
                worker.kill()


@contextmanager
def _interrupt_deferred() -> Iterator[None]:
    """A worker started in here is deaf to Ctrl-C from its first instant."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    import numpy  # noqa: F401 (BLAS must be loaded before it can be limited)

    threadpool_limits(1)
    threading.Thread(target=_leave_with_parent, daemon=True).start()


def _leave_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)

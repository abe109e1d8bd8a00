"""Run tasks here, in worker processes or on a cluster, and hand back results in order.

Tasks are cut up without regard to the number of workers, so any number gives the same result.
"""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from advisor.errors import UsageError
from advisor.execution.packing import NotSendableError, pack_task
from advisor.execution.processes import local_processes
from advisor.execution.threads import one_blas_thread
from advisor.settings import setting, whole_number

Result = TypeVar("Result")

MAX_WORKERS = 61
# Below this many shoes, starting processes costs more than it saves.
_SHOES_WORTH_SHARING = 20_000


@dataclass(frozen=True)
class Workers:
    """With no `submit`, tasks run in this process."""

    # Starts a packed task, and returns the function that waits for its result.
    submit: Callable[[bytes], Callable[[], Any]] | None = None
    count: int = 1
    # Nobody asked for these workers, so a task that cannot be sent to them runs here.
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
    count = whole_number("workers", count, 1, MAX_WORKERS)
    with one_blas_thread():
        if scheduler is not None:
            from advisor.execution.cluster import connect

            with connect(scheduler) as (submit, count):
                yield Workers(submit, count)
        elif count == 1:
            yield Workers()
        else:
            with local_processes(count) as submit:
                yield Workers(submit, count, optional)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1

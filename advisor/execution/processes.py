"""A pool of worker processes on this machine.

They are fresh interpreters. `multiprocessing` would run the caller's script again in each of them,
and could give them their thread limits only by changing the caller's environment.
"""

import itertools
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from advisor.errors import AdvisorError
from advisor.events import COMPILING
from advisor.execution.packing import unpack
from advisor.execution.threads import ONE_BLAS_THREAD
from advisor.execution.worker_process import IS_COMPILING, READY, SPOOLED, Request, send
from advisor.settings import setting

_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[1:]; "
    "from advisor.execution.worker_process import serve; serve()"
)


@contextmanager
def local_processes(count: int) -> Iterator[Callable[[bytes], Callable[[], Any]]]:
    """Yields the function that submits a packed task, which returns one that waits for it."""
    with ExitStack() as stack:
        folder = None
        with suppress(OSError):  # results can do without it
            temporary = TemporaryDirectory(prefix="baccarat-", ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(temporary))
        pool = _Pool(count, folder)
        stack.callback(pool.close)
        yield pool.submit


class _Pool:
    """Each thread starts one process when first needed, and passes tasks and replies for it."""

    def __init__(self, count: int, folder: Path | None) -> None:
        self._threads = ThreadPoolExecutor(count, "baccarat-worker")
        self._folder, self._names = folder, itertools.count()
        self._processes: dict[int, subprocess.Popen[bytes]] = {}
        self._starting, self._closed = threading.Lock(), False

    def submit(self, task: bytes) -> Callable[[], Any]:
        spool = self._folder / str(next(self._names)) if self._folder else None
        reply = self._threads.submit(self._exchange, Request(task, spool))
        return lambda: _result(reply, spool)

    def close(self) -> None:
        # Nothing a worker holds is needed any more, and a task may be minutes from its end.
        with self._starting:
            self._closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process in self._processes.values():
            process.kill()
        self._threads.shutdown()
        for process in self._processes.values():
            with suppress(OSError), process:  # closes its pipes and waits for it
                pass

    def _exchange(self, request: Request) -> str | bytes:
        process = self._processes.get(threading.get_ident())
        is_new = process is None
        process = process or self._start()
        assert process.stdin and process.stdout
        try:
            send(process.stdin, request)
            if is_new and not any(line.endswith(READY) for line in process.stdout):
                raise EOFError
            reply: str | bytes
            while (reply := pickle.load(process.stdout)) == IS_COMPILING:
                COMPILING.announce()
        except (EOFError, OSError, pickle.UnpicklingError):
            raise AdvisorError(
                f"A worker died, perhaps out of memory. Try {setting('workers', 1)}."
            ) from None
        return reply

    def _start(self) -> subprocess.Popen[bytes]:
        # A process inherits this thread's mask, so it is deaf to Ctrl-C from its first instant.
        if hasattr(signal, "pthread_sigmask"):
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        with self._starting:
            if self._closed:
                raise AdvisorError("The work was stopped.")
            try:
                process = self._processes[threading.get_ident()] = subprocess.Popen(
                    [sys.executable, "-P", "-c", _PROGRAM, *map(str, sys.path)],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=None if sys.__stderr__ else subprocess.DEVNULL,
                    env={**os.environ, **ONE_BLAS_THREAD, "POLARS_MAX_THREADS": "1"},
                    creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
                )
            except OSError as error:
                raise AdvisorError(
                    f"A worker could not start ({error.strerror}). Try {setting('workers', 1)}."
                ) from None
        return process


def _result(reply: Future[str | bytes], spool: Path | None) -> Any:
    while not wait([reply], timeout=0.5).done:  # on Windows, Ctrl-C cannot end an endless wait
        pass
    packed = reply.result()
    if isinstance(packed, bytes):
        return unpack(packed).result()
    assert spool and packed == SPOOLED
    try:
        with spool.open("rb") as file:
            finished = pickle.load(file)
        spool.unlink()
    except OSError as error:
        raise AdvisorError(
            f"A worker's result was lost from the temporary folder {spool.parent} "
            f"({error.strerror}). Set TMPDIR to another folder, or use {setting('workers', 1)}."
        ) from None
    return finished.result()

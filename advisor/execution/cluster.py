"""Run tasks on a Dask cluster. Its scheduler reruns those that a lost worker held."""

import logging
import pickle
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from advisor.errors import AdvisorError, UsageError
from advisor.events import COMPILING
from advisor.execution.cluster_worker import COMPILING_TOPIC, identity, run_if_same
from advisor.execution.packing import unpack_result
from advisor.execution.workers import Submit
from advisor.settings import setting
from advisor.text import quoted

# How long to wait: for a scheduler and its first worker, for a worker to take the place of the
# last one lost, for an answer from busy machines, and for a finished result to arrive.
_CONNECT_SECONDS = 4
_REPLACEMENT_SECONDS = 15
_ANSWER_SECONDS = 30
_FETCH_SECONDS = 60


@contextmanager
def connect(address: str) -> Iterator[tuple[Submit, int]]:
    """Yields the function that submits a packed task, and the number of workers."""
    try:
        from distributed import Client
    except ImportError:
        raise UsageError(
            f"{setting('scheduler')} needs Dask. Install this package with [cluster]."
        ) from None
    with _dask_logging_silenced():
        try:
            if not isinstance(address, str) or ":" not in address:
                raise ValueError(address)
            client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, RuntimeError, OverflowError):
            raise UsageError(
                f"{setting('scheduler')}: no Dask scheduler answers at {quoted(str(address))}. "
                "Start one with `dask scheduler`, and give the tcp://HOST:PORT address that it "
                "prints."
            ) from None
        try:
            cluster = _Cluster(client, address)
            count = cluster.check_at_start()
            yield cluster.submit, count
        finally:
            with suppress(OSError):  # the scheduler may already be gone
                client.close(timeout=_CONNECT_SECONDS)


@contextmanager
def _dask_logging_silenced() -> Iterator[None]:
    """A failure gets one message of ours, in place of Dask's logs and warnings."""
    loggers = {
        logger: logger.level
        for logger in map(logging.getLogger, ("distributed", "distributed.client", "tornado"))
    }
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module=r"distributed\.")
        try:
            for logger in loggers:
                logger.setLevel(logging.CRITICAL)
            yield
        finally:
            for logger, level in loggers.items():
                logger.setLevel(level)


@dataclass(frozen=True)
class _Call:
    """A call that is made by unpickling it.

    Dask is handed `pickle.loads` and plain bytes. The scheduler, which unpickles what it is handed,
    then needs none of our code, and a worker that lacks it fails the task in the ordinary way.
    """

    function: Callable[..., Any]
    arguments: tuple[Any, ...] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return self.function, self.arguments


class _Cluster:
    def __init__(self, client: Any, address: str) -> None:
        self._client, self._address, self._identity = client, address, identity()

    def check_at_start(self) -> int:
        """The number of workers, once all are known to run this very code."""
        with self._scheduler_errors_explained():
            try:
                self._client.wait_for_workers(1, timeout=_CONNECT_SECONDS)
            except TimeoutError:
                raise UsageError(
                    f"{setting('scheduler')}: it has no workers. Run `dask worker {self._address}`."
                ) from None
            self._check_worker_versions()
            self._client.subscribe_topic(COMPILING_TOPIC, lambda event: COMPILING.announce())
            return max(self._worker_count(), 1)

    def submit(self, task: bytes) -> Callable[[], Any]:
        call = pickle.dumps(_Call(run_if_same, (self._identity, task)))
        with self._scheduler_errors_explained():
            future = self._client.submit(pickle.loads, call, pure=False)
        return lambda: unpack_result(self._outcome(future))

    def _outcome(self, future: Any) -> bytes:
        from distributed import KilledWorker

        with self._scheduler_errors_explained():
            try:
                outcome = self._await(future)
            except KilledWorker:
                raise AdvisorError(
                    "One task killed every worker that tried it, perhaps for lack of memory. "
                    "The workers' logs will say."
                ) from None
            except (ImportError, AttributeError):  # `run_if_same` is not there
                outcome = None
            if outcome is None:
                self._check_worker_versions()
                raise self._version_error("that has since left", "had another version, or none")
            return outcome

    def _await(self, future: Any) -> bytes | None:
        """Wait for a task, but stop if no worker is left. Dask itself would wait for ever."""
        last_seen = time.monotonic()
        while True:
            with suppress(TimeoutError):
                future.exception(timeout=1)  # returns once the task has ended, either way
                # The fetch has a limit too: the worker that holds the result may yet be lost.
                outcome: bytes | None = future.result(timeout=_FETCH_SECONDS)
                return outcome
            if self._worker_count():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > _REPLACEMENT_SECONDS:
                raise AdvisorError(
                    f"The cluster lost its last worker, and none came within "
                    f"{_REPLACEMENT_SECONDS} seconds. Run `dask worker {self._address}`, "
                    "then start again."
                )

    def _worker_count(self) -> int:
        return len(self._client.nthreads(callback_timeout=_ANSWER_SECONDS))

    def _check_worker_versions(self) -> None:
        """A worker that does not answer is accepted here, since each task checks again."""
        answers = {}
        with suppress(TimeoutError):
            answers = self._client.run(
                pickle.loads,
                pickle.dumps(_Call(identity)),
                on_error="return",
                callback_timeout=_ANSWER_SECONDS,
            )
        for worker, answer in sorted(answers.items()):
            if isinstance(answer, ModuleNotFoundError) and answer.name == "advisor":
                raise self._version_error(f"at {worker}", "does not have baccarat-advisor")
            if isinstance(answer, ImportError | AttributeError):
                raise self._version_error(f"at {worker}", "has another version of baccarat-advisor")
            if isinstance(answer, str) and answer != self._identity:
                raise self._version_error(f"at {worker}", f"has another version, {answer}")

    @contextmanager
    def _scheduler_errors_explained(self) -> Iterator[None]:
        try:
            yield
        except AdvisorError:
            raise
        except Exception as error:
            gone = isinstance(error, OSError | CancelledError) or self._client.status != "running"
            what = "stopped answering" if gone else f"dropped the work ({error!r:.200})"
            raise AdvisorError(
                f"The Dask scheduler at {self._address} {what}. Check that it is running, with "
                "the same version of Dask as here, then start again."
            ) from error

    def _version_error(self, which: str, fault: str) -> UsageError:
        return UsageError(
            f"{setting('scheduler')}: the worker {which} {fault}. This machine has "
            f"{self._identity}. Install the same on every worker, and restart them."
        )

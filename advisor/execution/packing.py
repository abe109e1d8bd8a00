"""Turn tasks and their results into bytes for another process.

A user's own functions are sent whole, with the values that they use. So a worker never runs the
user's script, and lambdas, closures and notebook cells work like any other function.
"""

import io
import marshal
import pickle
import random
import sys
import traceback
from collections.abc import Callable
from contextlib import nullcontext, suppress
from functools import cache, lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from advisor.errors import UsageError
from advisor.settings import in_a_command, setting, spelt_as_options

_CachedFunction: Any = type(cache(abs))


class NotSendableError(UsageError):
    """A task holds something that exists in this process only, such as an open file."""


class WorkerTraceback(Exception):
    """Where on a worker an error arose. It is shown as that error's cause."""


def pack_task(work: Callable[..., Any], arguments: tuple[Any, ...]) -> bytes:
    # The first byte lets an error on a worker name options or keywords, as it would here.
    header = bytes([in_a_command()])
    # A user's module that cannot be sent whole may still be importable on the worker.
    with suppress(Exception):
        return header + _UserModulePickler.dumps((work, arguments))
    try:
        return header + _Pickler.dumps((work, arguments))
    except Exception as error:
        raise NotSendableError(
            f"A strategy cannot be sent to workers ({error}). Create that object inside the "
            f"function, or use {setting('workers', 1)}."
        ) from error


def run_task(packed: bytes) -> bytes:
    """Run a packed task on a worker, and pack its value or the error that ended it."""
    try:
        with spelt_as_options() if packed[0] else nullcontext():
            work, arguments = _unpack_task(packed[1:])
            return _Pickler.dumps((work(*arguments), None, ""))
    except BaseException as error:
        return _Pickler.dumps((None, _sendable(error), traceback.format_exc()))
    finally:
        with suppress(OSError, AttributeError):  # the worker is killed, not asked to exit
            sys.stdout.flush()


def unpack_result(packed: bytes) -> Any:
    """Return a task's value, or raise its error."""
    value, error, worker_traceback = pickle.loads(packed)
    if error is not None:
        raise error from WorkerTraceback(worker_traceback)
    return value


def _unpack_task(packed: bytes) -> Any:
    try:
        return pickle.loads(packed)
    except ImportError as error:
        raise UsageError(
            f"A strategy needs a module that a worker lacks ({error}). Install it there, "
            f"or use {setting('workers', 1)}."
        ) from error


def _sendable(error: BaseException) -> BaseException:
    """A picklable form of the error. One with its own `__init__` may not survive pickling."""
    try:
        pickle.loads(_Pickler.dumps(error))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error


def _shared_random() -> object:
    """The generator behind the functions of the `random` module."""
    return random.seed.__self__  # type: ignore[attr-defined]


def _with_cache(function: Callable[..., Any], parameters: dict[str, Any]) -> Any:
    return lru_cache(**parameters)(function)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    @classmethod
    def dumps(cls, value: object) -> bytes:
        file = io.BytesIO()
        cls(file, pickle.HIGHEST_PROTOCOL).dump(value)
        return file.getvalue()

    def reducer_override(self, value: Any) -> Any:
        # After `from random import choice`, a copy would escape the seeding of each trip.
        if value is _shared_random():
            return _shared_random, ()
        if isinstance(value, CodeType):  # cloudpickle drops its file's name, which errors need
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


class _UserModulePickler(_Pickler):
    """Also sends what comes from the user's own files.

    A worker elsewhere could not import them, and one here would miss any value set since import.
    """

    def dump(self, value: object) -> None:
        self._registered: list[ModuleType] = []
        try:
            super().dump(value)
        finally:
            for module in self._registered:
                cloudpickle.unregister_pickle_by_value(module)

    def reducer_override(self, value: Any) -> Any:
        # cloudpickle sends a cached function by name, so it would miss values set since import.
        if isinstance(value, _CachedFunction) and not _is_installed(value.__module__):
            return _with_cache, (value.__wrapped__, value.cache_parameters())
        is_definition = isinstance(value, type | FunctionType)
        module = sys.modules.get(value.__module__) if is_definition else value
        if (
            isinstance(module, ModuleType)
            and str(getattr(module, "__file__", "")).endswith(".py")
            and not _is_installed(module.__name__)
            and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ):
            cloudpickle.register_pickle_by_value(module)
            self._registered.append(module)
        return super().reducer_override(value)


def _is_installed(module_name: str) -> bool:
    """Whether a module is part of Python, of this product or of an installed package."""
    package = str(module_name).partition(".")[0]
    if package == "advisor" or package in sys.stdlib_module_names:
        return True
    file = Path(getattr(sys.modules.get(module_name), "__file__", None) or "")
    return package != "__main__" and not {"site-packages", "dist-packages"}.isdisjoint(file.parts)

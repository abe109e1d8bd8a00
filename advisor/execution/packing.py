"""Turn tasks and their results into bytes for another process.

A user's own functions travel whole, with the values that they use. So a worker never runs the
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
from dataclasses import dataclass
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import IO, Any

import cloudpickle

from advisor.errors import UsageError
from advisor.settings import setting, spelt_as_options


class NotSendableError(UsageError):
    """A task holds something that exists in this process only, such as an open file."""


class WorkerTraceback(Exception):
    """Where on a worker an error arose. It is shown as that error's cause."""


def pack(value: object) -> bytes:
    # A user's module that cannot travel whole may still be imported at the other end.
    with suppress(Exception):
        return _packed(value, _WithUsersModules)
    try:
        return _packed(value, _Pickler)
    except Exception as error:
        raise NotSendableError(
            f"A strategy cannot be sent to workers ({error}). Create that object inside the "
            f"function, or use {setting('workers', 1)}."
        ) from error


def unpack(packed: bytes) -> Any:
    return pickle.loads(packed)


@dataclass(frozen=True)
class Finished:
    """What came of a task: its value, or the error that ended it."""

    value: Any = None
    error: BaseException | None = None
    traceback: str = ""

    def write(self, file: IO[bytes]) -> None:
        _Pickler(file, pickle.HIGHEST_PROTOCOL).dump(self)

    def packed(self) -> bytes:
        return _packed(self, _Pickler)

    def result(self) -> Any:
        if self.error is not None:
            raise self.error from WorkerTraceback(self.traceback)
        return self.value


def pack_task(work: Callable[..., Any], arguments: tuple[Any, ...]) -> bytes:
    # An error on a worker names options or keywords, just as it would here.
    in_a_command = setting("workers").startswith("--")
    return bytes([in_a_command]) + pack((work, arguments))


def run_task(packed: bytes) -> Finished:
    try:
        with spelt_as_options() if packed[0] else nullcontext():
            work, arguments = _unpack_task(packed[1:])
            return Finished(work(*arguments))
    except BaseException as error:
        return Finished(error=_sendable(error), traceback=traceback.format_exc())


def _unpack_task(packed: bytes) -> Any:
    try:
        return unpack(packed)
    except ImportError as error:
        raise UsageError(
            f"A strategy needs a module that a worker lacks ({error}). Install it there, "
            f"or use {setting('workers', 1)}."
        ) from error


def _sendable(error: BaseException) -> BaseException:
    """Not every exception survives pickling: one with an `__init__` of its own may not."""
    try:
        unpack(_packed(error, _Pickler))
    except Exception:
        return RuntimeError(f"{type(error).__name__}: {error}")
    return error


def _packed(value: object, pickler: type["_Pickler"]) -> bytes:
    file = io.BytesIO()
    pickler(file, pickle.HIGHEST_PROTOCOL).dump(value)
    return file.getvalue()


def _shared_random() -> object:
    """The generator behind the functions of the `random` module."""
    return random.seed.__self__  # type: ignore[attr-defined]


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # After `from random import choice`, a copy would escape the seeding of each trip.
        if value is _shared_random():
            return _shared_random, ()
        if isinstance(value, CodeType):  # cloudpickle drops its file's name, which errors need
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


class _WithUsersModules(_Pickler):
    """Also sends what comes from the user's loose files.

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
        defined = isinstance(value, type | FunctionType)
        module = sys.modules.get(value.__module__) if defined else value
        if (
            isinstance(module, ModuleType)
            and _is_loose(module)
            and module.__name__ not in cloudpickle.list_registry_pickle_by_value()
        ):
            cloudpickle.register_pickle_by_value(module)
            self._registered.append(module)
        return super().reducer_override(value)


def _is_loose(module: ModuleType) -> bool:
    """Whether it is a Python file that is neither installed nor ours."""
    package, file = module.__name__.partition(".")[0], str(getattr(module, "__file__", ""))
    if package == "advisor" or package in sys.stdlib_module_names or not file.endswith(".py"):
        return False
    installed = {"site-packages", "dist-packages"}.intersection(Path(file).parts)
    return not installed

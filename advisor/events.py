"""Events that a command may report as they happen. The library itself prints nothing."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Generic, ParamSpec

Facts = ParamSpec("Facts")


class Event(Generic[Facts]):
    def __init__(self) -> None:
        self._listeners: list[Callable[Facts, None]] = []

    @contextmanager
    def heard_by(self, listener: Callable[Facts, None]) -> Iterator[None]:
        self._listeners.append(listener)
        try:
            yield
        finally:
            self._listeners.remove(listener)

    def announce(self, *facts: Facts.args, **named: Facts.kwargs) -> None:
        for listener in self._listeners:
            listener(*facts, **named)


# A wait for the compiler begins, here or on a worker.
COMPILING: Event[[]] = Event()
# An output has taken the place of an earlier file.
FILE_REPLACED: Event[[Path]] = Event()

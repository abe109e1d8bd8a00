"""What keeps a cache of compiled code true: a key over all that went in, and a check for damage."""

import hashlib
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from enum import Enum
from pathlib import Path
from types import CodeType, FunctionType, ModuleType

import numpy as np

_DIGITS = 16


class Ingredients:
    """Everything that the compiler freezes into a function's machine code.

    That is its own code, the code of the helpers that it calls, and the value of every constant
    and table that any of them reads, in whichever module that was defined.
    """

    def __init__(self, entry: FunctionType, helper_modules: Collection[str]) -> None:
        self.helpers: list[FunctionType] = []
        self._helper_modules = helper_modules
        self._hash = hashlib.sha256(sys.version.encode())
        # numba compiles afresh after any change to the entry's file, so the key changes then too.
        with suppress(OSError):
            self._hash.update(Path(entry.__code__.co_filename).read_bytes())
        self._add_function(entry)

    def key(self, *circumstances: object) -> str:
        whole = self._hash.digest() + repr(circumstances).encode()
        return hashlib.sha256(whole).hexdigest()[:_DIGITS]

    def _add_function(self, function: FunctionType) -> None:
        names = sorted(set(_names_in(function.__code__)))
        self._add((function.__code__, function.__defaults__))
        read = [function.__globals__[name] for name in names if name in function.__globals__]
        read += [cell.cell_contents for cell in function.__closure__ or ()]
        # `limits.MOST` shows in code as two names. The list grows as modules in it are opened.
        opened = set()
        for value in read:
            if not isinstance(value, ModuleType):
                self._add(value)
            elif value not in opened and not _is_library(value):
                opened.add(value)
                read += [vars(value)[name] for name in names if name in vars(value)]

    def _add(self, value: object) -> None:
        if isinstance(value, FunctionType) and value.__module__ in self._helper_modules:
            self._note((value.__module__, value.__qualname__))
            if value not in self.helpers:
                self.helpers.append(value)
                self._add_function(getattr(value, "__wrapped__", value))
        elif isinstance(value, CodeType):
            self._add((value.co_code, value.co_names, value.co_varnames, value.co_consts))
        elif isinstance(value, np.ndarray):
            self._note((value.dtype, value.shape))
            self._hash.update(value.tobytes())
        elif isinstance(value, tuple):
            self._note((len(value), getattr(value, "_fields", None)))
            for each in value:
                self._add(each)
        elif isinstance(value, frozenset):
            self._note(sorted(map(repr, value)))
        elif isinstance(value, type) and issubclass(value, Enum):
            self._note(list(value))
        elif isinstance(value, type):
            self._note((value.__module__, value.__qualname__))
            self._add(getattr(value, "_fields", None))
            self._note(getattr(value, "_field_defaults", None))
        else:
            self._note(getattr(value, "__name__", value))

    def _note(self, value: object) -> None:
        self._hash.update(f"{value!r}\n".encode())


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _is_library(module: ModuleType) -> bool:
    """The compiler brings its own versions of these modules' functions."""
    return module.__name__.partition(".")[0] in {"numpy", *sys.stdlib_module_names}


class CacheEntry:
    """The files that hold one compiled function.

    numba neither syncs nor checks them, and damaged machine code crashes the process. So each is
    trusted only while an empty file beside it bears its checksum as a name.
    """

    _MARK = ".whole"

    def __init__(self, folder: Path, function_name: str) -> None:
        self._folder, self._name = folder, function_name

    def is_whole(self) -> bool:
        try:
            marks = self._marks_due()
        except OSError:
            return False
        return bool(marks) and marks == {path for path in self._files() if self._is_mark(path)}

    def mark_whole(self) -> None:
        due = self._marks_due()
        for path in self._files():
            if self._is_mark(path) and path not in due:
                path.unlink(missing_ok=True)
        for path in due:
            if not path.exists():
                path.touch()

    def discard(self) -> None:
        for path in self._files():
            path.unlink(missing_ok=True)

    def _files(self) -> list[Path]:
        """Another process's draft is left alone."""
        return [path for path in self._folder.glob(f"*{self._name}*") if ".tmp." not in path.name]

    def _is_mark(self, path: Path) -> bool:
        return path.suffix == self._MARK

    def _marks_due(self) -> set[Path]:
        contents = (path.read_bytes() for path in self._files() if not self._is_mark(path))
        checksums = (hashlib.sha256(each).hexdigest()[:_DIGITS] for each in contents)
        return {self._folder / f"{self._name}.{each}{self._MARK}" for each in checksums}

"""Compile inner loops with numba when the work repays it, and cache the machine code.

This is the only module that imports numba, which is optional. Every compiled loop has a plain
equivalent with the same results, so the choice between them affects speed alone.
"""

import hashlib
import os
import shutil
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from functools import cache, partial, wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, ParamSpec, TypeVar

from advisor.events import COMPILING

Loop = Callable[..., Any]
P = ParamSpec("P")
R = TypeVar("R")

# Times are from the machine in docs/reference/performance.md. Only their ratios matter.
_SECONDS_TO_START_NUMBA = 0.6
_SECONDS_TO_WAIT_FOR_LOCK = 120

_PACKAGE = Path(__file__).parent
# Compiled code cannot import these, so editing them need not make the cache stale.
_UPPER_LAYERS = {"cli", "execution", "jobs", "live", "records"}


@cache
def can_compile() -> bool:
    """Whether numba is installed, working and switched on. Asking imports it, which is slow."""
    try:
        import numba
    except (ImportError, OSError):  # missing, or built for another numpy or system
        return False
    return not getattr(numba.config, "DISABLE_JIT", False)


def in_numpy(at_once: Callable[P, R], **options: Any) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Marks a helper that is spelt out in loops for the compiler. Uncompiled, such loops are far
    too slow, so there `at_once` runs in its place: the same work in whole-array operations.
    `options` go to numba for this helper alone."""

    def either(loops: Callable[P, R]) -> Callable[P, R]:
        @wraps(loops)
        def helper(*arguments: P.args, **keywords: P.kwargs) -> R:
            return at_once(*arguments, **keywords)

        vars(helper)["jit_options"] = options
        return helper

    return either


class Compiled:
    """A function that is compiled at its first call. Ask `repays` before calling it.

    It may call the plain functions of its own module and of `helper_modules`, which are inlined.
    It takes `compile_seconds` to compile, and then saves `saves_microseconds` on each unit of work.
    Division by zero follows numpy and raises nothing. Pass `allocates=False` for a loop that
    creates no array, to spare it reference counting. Other `options` go to `numba.njit`.

    Each mix of argument types and array layouts is compiled separately, so keep to one.
    """

    def __init__(
        self,
        entry: Loop,
        *helper_modules: ModuleType,
        compile_seconds: float,
        saves_microseconds: float,
        allocates: bool = True,
        **options: Any,
    ) -> None:
        self._entry, self._name = entry, f"{entry.__module__}.{entry.__name__}"
        self._modules = sys.modules[entry.__module__], *helper_modules
        self._compile_seconds, self._saves_microseconds = compile_seconds, saves_microseconds
        self._allocates, self._options = allocates, {"error_model": "numpy", **options}
        self._versions: dict[object, Loop] = {}
        self._plain_seconds = 0.0

    def repays(self, job_work: float) -> bool:
        """Whether a job with this much work in all should use the compiled loop.

        It should if that saves more time than it takes to get the loop: little if the loop is
        cached, and nothing if it is loaded. Many short jobs in one process count too, once they
        have taken twice that time. A job with no stated work, such as live play, never waits.
        """
        if not job_work:
            return False
        if self._versions:
            return True
        saving = max(job_work * self._saves_microseconds / 1e6, self._plain_seconds / 2)
        cost = 0.0 if "numba" in sys.modules else _SECONDS_TO_START_NUMBA
        if saving > cost and not self._is_cached():
            cost += self._compile_seconds
        return saving > cost and can_compile()

    def timing(self, plain: Callable[P, R]) -> Callable[P, R]:
        """Wrap the loop's plain equivalent, so that `repays` knows how long it has taken."""

        def timed(*arguments: P.args, **keywords: P.kwargs) -> R:
            start = time.thread_time()
            result = plain(*arguments, **keywords)
            self._plain_seconds += time.thread_time() - start
            return result

        return timed

    def __call__(self, *arguments: Any) -> Any:
        return self.bind(*arguments)()

    def bind(self, *fixed: Any, then: Sequence[Any] = ()) -> Loop:
        """The function with its first arguments fixed, cheap enough to call once a round.

        `then` shows the remaining arguments by example. Their types are not checked again.
        """
        if not can_compile():
            return partial(self._entry, *fixed)
        kinds = _kind(arguments := (*fixed, *then))
        if kinds not in self._versions:
            import numba

            self._versions[kinds] = self._load_or_compile(tuple(map(numba.typeof, arguments)))
        return partial(self._versions[kinds], *fixed)

    @property
    def _folder(self) -> Path:
        return _cache_folder() / self._name

    def _is_cached(self) -> bool:
        return os.access(self._folder, os.W_OK) and any(self._folder.glob("*/*.nbc"))

    def _load_or_compile(self, signature: tuple[Any, ...]) -> Loop:
        import sqlite3

        import numba

        for module in self._modules:
            for value in vars(module).values():
                if isinstance(value, FunctionType) and value.__module__ == module.__name__:
                    _allow_in_compiled_code(value)
        options = self._options if self._allocates else self._options | _no_reference_counts()
        with ExitStack() as stack:
            try:
                # While one process compiles, the others wait and then load what it stored. An
                # SQLite transaction is a file lock that works everywhere and ends with its holder.
                self._folder.mkdir(parents=True, exist_ok=True)
                lock = sqlite3.connect(f"{self._folder}.lock", _SECONDS_TO_WAIT_FOR_LOCK)
                stack.enter_context(closing(lock)).execute("BEGIN EXCLUSIVE")
                dispatcher = _caching_in(self._folder, self._entry, options)
            except (OSError, sqlite3.Error, RuntimeError):  # the cache cannot be used
                COMPILING.announce()
                return _compiled(numba.njit(**options)(self._entry), signature)
            if self._is_cached():
                with suppress(Exception):  # a damaged file can raise nearly anything
                    return _compiled(dispatcher, signature)
                shutil.rmtree(self._folder, ignore_errors=True)
            COMPILING.announce()
            _remove_stale_caches()
            with suppress(OSError):  # it is compiled by then, though it could not be stored
                return _compiled(dispatcher, signature)
            return _compiled(dispatcher, signature)


def _compiled(dispatcher: Any, signature: tuple[Any, ...]) -> Loop:
    """The machine code itself. The dispatcher would compute the arguments' types at each call."""
    entry_point: Loop = dispatcher.compile(signature)
    return entry_point


def _caching_in(folder: Path, entry: Loop, options: dict[str, Any]) -> Any:
    """A dispatcher with its cache in this folder. The user's own numba settings are put back."""
    import numba

    config: Any = numba.config
    before = config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES
    config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = str(folder), "UserProvidedCacheLocator"
    try:
        return numba.njit(cache=True, **options)(entry)
    finally:
        config.CACHE_DIR, config.CACHE_LOCATOR_CLASSES = before


@cache
def _cache_folder() -> Path:
    """Named by a hash of the source files. numba itself would notice a change to a loop's own
    file, but not to the helpers and constants that are compiled into it."""
    from importlib.metadata import distributions

    from platformdirs import user_cache_path

    versions = [sys.version, *(found.version for found in distributions(name="numba"))]
    digest = hashlib.sha256(f"{_PACKAGE} {versions}".encode())
    for path in sorted(_PACKAGE.rglob("[!.]*.py")):
        if path.relative_to(_PACKAGE).parts[0] not in _UPPER_LAYERS:
            digest.update(path.read_bytes())
    is_writable = os.access(_PACKAGE, os.W_OK)
    usual = _PACKAGE / "__pycache__" if is_writable else user_cache_path("baccarat-advisor")
    return Path(os.environ.get("NUMBA_CACHE_DIR") or usual, f"compiled-{digest.hexdigest()[:16]}")


def _remove_stale_caches() -> None:
    """Only beside the package: any other folder may be shared with other installations."""
    for folder in _PACKAGE.glob("__pycache__/compiled-*"):
        if folder.name != _cache_folder().name:
            shutil.rmtree(folder, ignore_errors=True)


def _kind(argument: Any) -> object:
    """A key that distinguishes the same arguments as `numba.typeof`, but much faster."""
    if isinstance(argument, tuple):
        return type(argument), *map(_kind, argument)
    if hasattr(argument, "flags"):
        return type(argument), argument.dtype, argument.ndim, argument.flags.num
    return type(argument)


@cache
def _allow_in_compiled_code(helper: Loop) -> None:
    from numba.extending import overload

    # It takes any other options from the function that calls it.
    loops = getattr(helper, "__wrapped__", helper)
    options = {"forceinline": True, **getattr(helper, "jit_options", {})}
    overload(helper, jit_options=options, strict=False)(lambda *_, **__: loops)


def _no_reference_counts() -> dict[str, bool]:
    """Switch off reference counting. The option is private; without it, loops are only slower."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {"_nrt": False} if hasattr(CPUTargetOptions, "_nrt") else {}

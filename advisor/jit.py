"""The one place that touches numba: loops compiled on demand and cached. Only long runs come here.

numba is optional. Ask `can_compile` before choosing a compiled loop over its numpy equivalent.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial, wraps
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, ParamSpec, TypeVar

from advisor.events import COMPILING
from advisor.jit_cache import CacheEntry, Ingredients

Loop = Callable[..., Any]
P = ParamSpec("P")
R = TypeVar("R")


@cache
def can_compile() -> bool:
    """Whether numba is installed, working and switched on. Asking imports it, which is slow."""
    try:
        import numba
    except (ImportError, OSError):  # missing, or built for another numpy or system
        return False
    return not getattr(numba.config, "DISABLE_JIT", False)


def in_numpy(at_once: Callable[P, R]) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Marks a helper that is spelt out in loops for the compiler. Uncompiled, such loops are far
    too slow, so there `at_once` runs in its place: the same work in whole-array operations."""

    def either(loops: Callable[P, R]) -> Callable[P, R]:
        @wraps(loops)
        def helper(*arguments: P.args, **keywords: P.kwargs) -> R:
            return at_once(*arguments, **keywords)

        return helper

    return either


class Compiled:
    """A plain function that is compiled at its first call, or runs as it is without numba.

    It may call the plain functions of its own module and of `helper_modules`, which are inlined.
    Division by zero follows numpy and raises nothing. Say `allocates=False` of a loop that creates
    no array, to spare it reference counting. Other `options` go to `numba.njit`.

    Each mix of argument types and array layouts is compiled separately, so keep to one.
    """

    def __init__(
        self, entry: Loop, *helper_modules: ModuleType, allocates: bool = True, **options: Any
    ) -> None:
        assert isinstance(entry, FunctionType)
        self._entry = entry
        self._module_names = {entry.__module__, *(module.__name__ for module in helper_modules)}
        self._options = {"error_model": "numpy", **options}
        self._allocates = allocates
        self._versions: dict[object, Loop] = {}

    def __call__(self, *arguments: Any) -> Any:
        return self._version_for(arguments)(*arguments)

    def bind(self, *fixed: Any, then: Sequence[Any] = ()) -> Loop:
        """The function with its first arguments fixed, cheap enough to call once a round.

        `then` shows the remaining arguments by example. Their types are not checked again.
        """
        version = self._version_for((*fixed, *then))
        # The dispatcher works out every argument's type at each call. The way past it is not part
        # of numba's documented interface, so the dispatcher remains as the fall-back.
        with suppress(AttributeError, ValueError):
            (only,) = version.overloads.values()  # type: ignore[attr-defined]
            version = only.entry_point
        return partial(version, *fixed)

    def _version_for(self, arguments: tuple[Any, ...]) -> Loop:
        if not can_compile():
            return self._entry
        kinds = _kind(arguments)
        if kinds not in self._versions:
            self._versions[kinds] = self._build(arguments)
        return self._versions[kinds]

    def _build(self, arguments: tuple[Any, ...]) -> Loop:
        import numba

        ingredients = Ingredients(self._entry, self._module_names)
        for helper in ingredients.helpers:
            _allow_in_compiled_code(helper)
        signature = tuple(map(numba.typeof, arguments))
        options = self._options if self._allocates else self._options | _no_reference_counts()
        # numba would notice a change to the entry's own file only. It names its cache files after
        # the function, so a name made from everything that is compiled in keeps them fresh.
        key = ingredients.key(numba.__version__, signature, options)
        entry = _renamed(self._entry, f"{self._entry.__name__}_{key}")
        if cached := _through_cache(entry, signature, options):
            return cached
        COMPILING.announce()
        uncached: Loop = numba.njit(signature, **options)(entry)
        return uncached


def _through_cache(entry: Loop, signature: tuple[Any, ...], options: dict[str, Any]) -> Loop | None:
    """Load it, or compile and store it. None if the cache is of no use.

    The cache goes beside the source or, in a read-only install, in the user's cache folder.
    """
    import numba

    try:
        dispatcher = numba.njit(cache=True, **options)(entry)
        stored = CacheEntry(Path(dispatcher.stats.cache_path), entry.__qualname__)
        if not stored.is_whole():
            stored.discard()
            COMPILING.announce()
    except (RuntimeError, OSError, AttributeError):
        return None
    try:
        dispatcher.compile(signature)
        stored.mark_whole()
    except Exception:
        # Reading or writing the cache can raise nearly anything. An error in the function itself
        # is not hidden: it comes again from the attempt without a cache.
        with suppress(OSError):
            stored.discard()
    return dispatcher if dispatcher.signatures else None


def _kind(argument: Any) -> object:
    """Tells apart the arguments that `numba.typeof` does, in a fraction of its time."""
    if isinstance(argument, tuple):
        return type(argument), *map(_kind, argument)
    if hasattr(argument, "flags"):
        return type(argument), argument.dtype, argument.ndim, argument.flags.num
    return type(argument)


@cache
def _allow_in_compiled_code(helper: Loop) -> None:
    from numba.extending import overload

    # It takes its other options from the function that calls it.
    loops = getattr(helper, "__wrapped__", helper)
    overload(helper, jit_options={"forceinline": True}, strict=False)(lambda *_, **__: loops)


def _no_reference_counts() -> dict[str, bool]:
    """The option is private to numba. Should it go, loops are slower but still right."""
    try:
        from numba.core.cpu import CPUTargetOptions
    except ImportError:
        return {}
    return {"_nrt": False} if hasattr(CPUTargetOptions, "_nrt") else {}


def _renamed(function: FunctionType, name: str) -> FunctionType:
    copy = FunctionType(
        function.__code__, function.__globals__, name, function.__defaults__, function.__closure__
    )
    copy.__qualname__ = name
    return copy

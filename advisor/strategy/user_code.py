"""A user's Python: a file, loaded by path and never through `sys.path`, or a plain function."""

import ast
import builtins
import inspect
import random
import sys
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, redirect_stdout
from dataclasses import dataclass
from functools import cached_property, lru_cache
from types import CodeType, ModuleType
from typing import Any

from advisor.errors import DataError, UsageError
from advisor.game.money import exact_number
from advisor.strategy import view
from advisor.strategy.protocol import no_such_parameter
from advisor.text import quoted

_MODULE = "baccarat_user_strategy"


class StrategyError(DataError):
    """A user's strategy failed, or returned something that is not a stake."""


class OwnRandom:
    """One strategy's state of the `random` module, apart from the caller's and every other's."""

    def __init__(self) -> None:
        self._state = random.Random(0).getstate()

    @contextmanager
    def in_place(self) -> Iterator[None]:
        outside = random.getstate()
        random.setstate(self._state)
        try:
            yield
        finally:
            self._state = random.getstate()
            random.setstate(outside)


@dataclass(frozen=True)
class UserCode(ABC):
    name: str  # the path, or the function's name

    @abstractmethod
    def load(self) -> Callable[..., Any]:
        """The function, for a new trip."""

    @abstractmethod
    def holds(self, filename: str) -> bool:
        """Whether a frame of a traceback with this file name is the user's."""

    def printing(self) -> AbstractContextManager[object]:
        """A context that directs whatever the user's code prints."""
        return nullcontext()

    def describe(self, error: BaseException, when: str = "") -> str:
        """The error, with the user's line that it came from."""
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if self.holds(frame.filename)]
        what = str(error)
        if isinstance(error, SyntaxError) and self.holds(error.filename or ""):
            lines, what = [error.lineno], error.msg
        place = f"{self.name}, line {lines[-1]}" if lines else self.name
        return f"{place}{when}: {type(error).__name__}: {what}"

    @cached_property
    def declared(self) -> dict[str, object]:
        """The function's parameters after the view, each with its default."""
        with OwnRandom().in_place(), self.printing():
            function = self.load()
        try:
            _, *declared = _signature(function).parameters.values()
        except ValueError:
            raise StrategyError(
                f"{self.name}: a strategy takes the view, as in `def strategy(view):`."
            ) from None
        named = (p for p in declared if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL))
        return {parameter.name: parameter.default for parameter in named}

    def __getstate__(self) -> dict[str, Any]:
        """A default may be anything, so it is not sent to workers."""
        return {key: value for key, value in vars(self).items() if key != "declared"}

    def parameters(self, given: Mapping[str, str]) -> dict[str, Any]:
        """Values for those of the function's parameters that are given as text."""
        named = self.declared
        for key in given.keys() - named.keys():
            raise no_such_parameter("it", key, named)
        for key, default in named.items():
            if default is inspect.Parameter.empty and key not in given:
                raise UsageError(f"{key} has no default. Give it one, or a value as in {key}=1.")
        return {key: _parse_like(named[key], key, text) for key, text in given.items()}


@dataclass(frozen=True)
class UserFile(UserCode):
    """A strategy file. It carries its text, so that a remote worker runs the same code."""

    source: str
    role: str = "strategy"  # the function to look for first

    def load(self) -> Callable[..., Any]:
        """Run the file anew, so that no trip inherits state from another."""
        module = sys.modules[_MODULE] = ModuleType(_MODULE)
        vars(module).update(__file__=self.name, __builtins__=vars(builtins) | _OWN_IMPORT)
        try:
            exec(_compiled(self.source, self.name), vars(module))
        except (Exception, SystemExit) as error:
            raise StrategyError(self.describe(error)) from error
        function: Callable[..., Any] | None = getattr(module, self.role, None)
        if not callable(function):
            function = getattr(module, "strategy", None)
        if not callable(function):
            raise StrategyError(
                f"{self.name}: no {self.role} here. Define `def {self.role}(view):`."
            )
        return function

    def holds(self, filename: str) -> bool:
        return filename == self.name

    def printing(self) -> AbstractContextManager[object]:
        """Redirect the file's prints, since standard output is reserved for a command's results."""
        return redirect_stdout(sys.stderr)


@dataclass(frozen=True)
class UserFunction(UserCode):
    function: Callable[..., Any]

    def load(self) -> Callable[..., Any]:
        return self.function

    def holds(self, filename: str) -> bool:
        code = getattr(getattr(self.function, "func", self.function), "__code__", None)
        return code is not None and filename == code.co_filename


def name_of(function: Callable[..., Any]) -> str:
    inner = getattr(function, "func", function)  # functools.partial has no name of its own
    return str(getattr(inner, "__name__", type(inner).__name__))


def _signature(function: Callable[..., Any]) -> inspect.Signature:
    if sys.version_info >= (3, 14):
        # Annotations would be evaluated here, and may name a class that only type checkers import.
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)


def _import_in_file(
    name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
) -> ModuleType:
    """`import` within a strategy file, and nowhere else. `from strategies import View` gives our
    class even where the name `strategies` belongs to a module of the user's."""
    asks_for_ours = name == "strategies" and fromlist and {"View", "LastBet"}.issuperset(fromlist)
    if asks_for_ours and not all(hasattr(sys.modules.get(name), wanted) for wanted in fromlist):
        return view
    return __import__(name, globals, locals, fromlist, level)


_OWN_IMPORT = {"__import__": _import_in_file}


@lru_cache(maxsize=64)
def _compiled(source: str, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


def _parse_like(default: object, key: str, text: str) -> Any:
    """Read the text as a value of the same type as the default."""
    if isinstance(default, str):
        return text
    if isinstance(default, bool):
        if text.lower() not in ("true", "false", "yes", "no", "1", "0"):
            raise UsageError(f"{key}: use true or false, not {quoted(text)}.")
        return text.lower() in ("true", "yes", "1")
    if isinstance(default, int | float):
        number = exact_number(text)
        return (
            int(number) if isinstance(default, int) and number.denominator == 1 else float(number)
        )
    try:
        return ast.literal_eval(text)
    except (ValueError, SyntaxError):
        return text

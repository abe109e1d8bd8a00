"""A user's strategy file. It is loaded by path; its folder never goes on `sys.path`."""

import ast
import inspect
import random
import sys
import traceback
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any, Self

from advisor.errors import DataError, UsageError, did_you_mean
from advisor.files import read_text
from advisor.game.money import exact_number
from advisor.text import quoted

_MODULE = "baccarat_user_strategy"


class StrategyError(DataError):
    """A user's strategy failed, or asked for a stake that is none."""


@lru_cache(maxsize=64)
def _compiled(source: str, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


@dataclass(frozen=True)
class UserFile:
    """The text travels with the path, so that a worker on another machine runs the same code."""

    path: str
    source: str

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(str(path), read_text(path))

    @property
    def name(self) -> str:
        return Path(self.path).name

    def load(self, trip: int = 0) -> Callable[..., Any]:
        """Run the file anew, so that no trip inherits state or random numbers from another."""
        module = sys.modules[_MODULE] = ModuleType(_MODULE)
        module.__file__ = self.path
        random.seed(trip)
        try:
            with redirect_stdout(sys.stderr):
                exec(_compiled(self.source, self.path), vars(module))
        except (Exception, SystemExit) as error:
            raise StrategyError(self.describe(error)) from None
        function: Callable[..., Any] | None = getattr(module, "strategy", None)
        if not callable(function) or not inspect.signature(function).parameters:
            raise StrategyError(f"{self.path}: no strategy here. Define `def strategy(view):`.")
        return function

    def describe(self, error: BaseException, when: str = "") -> str:
        """The error, with the line of this file that it came from."""
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == self.path]
        what = str(error)
        if isinstance(error, SyntaxError) and error.filename == self.path:
            lines, what = [error.lineno], error.msg
        place = f"{self.path}, line {lines[-1]}" if lines else self.path
        return f"{place}{when}: {type(error).__name__}: {what}"

    def parameters(self, given: Mapping[str, str]) -> dict[str, Any]:
        """The function's parameters after the view: its defaults, changed by those given."""
        _, *declared = inspect.signature(self.load()).parameters.values()
        named = {p.name: p for p in declared if p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)}
        for key in given.keys() - named.keys():
            raise UsageError(f"it has no parameter {quoted(key)}. {did_you_mean(key, named)}")
        for key, parameter in named.items():
            if parameter.default is parameter.empty and key not in given:
                raise UsageError(f"{key} has no default. Give it, as in {self.name}:{key}=1.")
        return {key: _like(named[key].default, key, text) for key, text in given.items()}


def _like(default: object, key: str, text: str) -> Any:
    """The text, as the kind of value that the default is."""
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

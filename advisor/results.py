"""What all results share: a figure with its uncertainty, and the way to JSON."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import Any, ClassVar, NoReturn, Self, get_args, get_type_hints

from advisor.text import printable

Interval = tuple[float | None, float | None]

# Metadata for the fields of a result.
NOT_IN_JSON = {"json": "never"}
IN_JSON_IF_SET = {"json": "if set"}


@dataclass(frozen=True)
class Note(ABC):
    """The facts of one kind of remark, so that code can depend on its class, not its words."""

    @abstractmethod
    def __str__(self) -> str:
        """The remark, in whole sentences."""


@dataclass(frozen=True)
class Caution(Note):
    """A remark on how a file was read that the user may have to act on."""

    message: str

    def __str__(self) -> str:
        return printable(self.message)


class Estimate(float):
    """A figure measured on a sample. It is a float, and also knows how sure it is.

    `error` is one standard error and `interval` holds the truth 95 times in 100. Either is None
    where the sample is too small to give it; so is an end of the interval that lies out of reach.
    """

    __slots__ = ("error", "interval")
    error: float | None
    interval: Interval | None

    def __new__(
        cls, value: float, error: float | None = None, interval: Interval | None = None
    ) -> Self:
        estimate = super().__new__(cls, value)
        object.__setattr__(estimate, "error", error)
        object.__setattr__(estimate, "interval", interval)
        return estimate

    @property
    def value(self) -> float:
        return float(self)

    def __setattr__(self, name: str, value: object) -> NoReturn:
        raise AttributeError("An estimate cannot be changed.")

    def __reduce__(self) -> tuple[type[Self], tuple[float, float | None, Interval | None]]:
        return type(self), (self.value, self.error, self.interval)

    def __repr__(self) -> str:
        return f"Estimate({self.value}, error={self.error}, interval={self.interval})"

    def __str__(self) -> str:
        return str(self.value)


@dataclass(frozen=True, kw_only=True)
class Result:
    """Some figures. Their names are the keys of the JSON."""

    # Properties that the JSON holds beside the fields.
    json_properties: ClassVar[tuple[str, ...]] = ()

    def to_json(self) -> dict[str, Any]:
        """Plain data, equal to what the command prints with `--json`."""
        names = [
            field.name
            for field in fields(self)
            if field.metadata != NOT_IN_JSON
            and (field.metadata != IN_JSON_IF_SET or getattr(self, field.name) is not None)
        ]
        return {name: _plain(getattr(self, name)) for name in (*names, *self.json_properties)}

    def _estimates(self) -> dict[str, Estimate | None]:
        kind: type = type(self)
        return {name: getattr(self, name) for name in _estimate_fields(kind)}


@dataclass(frozen=True, kw_only=True)
class ResultWithErrors(Result):
    """Figures whose JSON gathers their standard errors under one key."""

    json_properties = ("standard_errors",)

    @property
    def standard_errors(self) -> dict[str, float | None]:
        found = self._estimates().items()
        return {name: None if estimate is None else estimate.error for name, estimate in found}


@cache
def _estimate_fields(kind: type) -> list[str]:
    hints = get_type_hints(kind)
    return [name for name, hint in hints.items() if hint is Estimate or Estimate in get_args(hint)]


def _plain(value: Any) -> Any:
    if isinstance(value, Result):
        return value.to_json()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return [_plain(item) for item in value]
    if isinstance(value, float):
        return float(value)
    return str(value) if isinstance(value, str | Note) else value

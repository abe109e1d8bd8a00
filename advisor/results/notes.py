"""Things that a result says in words. Each is a typed value until it is shown."""

from abc import ABC, abstractmethod
from dataclasses import dataclass


@dataclass(frozen=True)
class Note(ABC):
    """A subclass holds the facts of one kind of remark. Code goes by the class, never the words."""

    @abstractmethod
    def __str__(self) -> str:
        """The remark, in whole sentences."""

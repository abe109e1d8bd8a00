"""Errors that are the user's to mend. Each message names the place, the cause and the fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class AdvisorError(ValueError):
    """Base of every error raised for bad input."""


class UsageError(AdvisorError):
    """An option, argument or path is wrong."""


class DataError(AdvisorError):
    """The content of a file is wrong."""


class InvalidCardError(UsageError):
    """The text is not a card."""


class ImpossibleCardError(UsageError):
    """The shoe holds no such card any more."""


class UnknownKeywordError(UsageError, TypeError):
    """A function was given a keyword that it does not take."""


def closest(word: str, choices: Iterable[str]) -> str | None:
    """The choice that this word is probably a slip for."""
    return next(iter(get_close_matches(word.lower(), list(choices), n=1)), None)


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """A sentence that offers the closest choice, or all of them."""
    known = list(choices)
    if close := closest(word, known):
        return f"Did you mean {close!r}?"
    return f"Choose from: {', '.join(known)}." if known else "There are none to choose from."

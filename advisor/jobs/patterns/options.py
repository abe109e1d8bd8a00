"""The options of a test of fairness."""

from collections.abc import Sequence
from typing import Annotated

from advisor.errors import UsageError
from advisor.options import ShoeKeywords, WorkerKeywords
from advisor.settings import Option, setting, texts
from advisor.text import quoted

MAX_PATTERNS = 50
MAX_PATTERN_LENGTH = 30


def _patterns(given: object) -> list[str]:
    if len(written := texts(given)) > MAX_PATTERNS:
        raise UsageError(f"give at most {MAX_PATTERNS} patterns.")
    return list(dict.fromkeys(map(_pattern, written)))


def _pattern(text: str) -> str:
    letters = "".join(text.upper().replace("-", " ").split())
    if not letters or set(letters) - {"B", "P"}:
        why = " Patterns skip ties, so leave T out." if set(letters) - {"B", "P"} == {"T"} else ""
        raise UsageError(
            f"{quoted(text)} is not one pattern of B and P, oldest first, as in "
            f"{setting('after', 'BBPP')}.{why}"
        )
    if len(letters) > MAX_PATTERN_LENGTH:
        raise UsageError(f"{quoted(text)} is too long. Use at most {MAX_PATTERN_LENGTH} letters.")
    return letters


class PatternKeywords(ShoeKeywords, WorkerKeywords, total=False):
    after: Annotated[
        str | Sequence[str] | None,
        Option("Test what followed this pattern, as in BBPP.", "PATTERN", _patterns, repeats=True),
    ]
    winners_only: Annotated[
        bool | None, Option("Set the cards aside; take the winners as recorded.")
    ]

"""The list of past journals, for `baccarat journals`."""

from dataclasses import dataclass

from advisor.results import Result


@dataclass(frozen=True, kw_only=True)
class JournalSummary(Result):
    """One journal. Money is that of the user's own stakes, in the table's currency."""

    path: str
    date: str  # of its first entry, in ISO 8601 with the local offset
    latest: bool  # whether commands take this one when given no file
    error: str | None = None  # why it cannot be read; the rest is then empty
    table: str | None = None
    practice: bool = False  # kept by `baccarat play`
    shoes: int = 0  # those with a finished round
    rounds: int = 0  # those whose winner is known
    bets: int = 0
    wagered: float = 0.0
    profit: float = 0.0
    expected_profit: float = 0.0


@dataclass(frozen=True, kw_only=True)
class JournalList(Result):
    folder: str  # where journals are kept unless another place is named
    journals: tuple[JournalSummary, ...]  # the newest first

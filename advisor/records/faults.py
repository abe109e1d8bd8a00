"""What can be wrong with recorded rounds: a problem and its place, and implausible counts."""

from dataclasses import dataclass, field
from typing import Literal

from advisor.results import NOT_IN_JSON, Note, Result

Severity = Literal["error", "warning"]

# The kinds of problem that do not stop a job.
WARNINGS = ("duplicate", "missing_round", "pair_mismatch", "bad_stake", "implausible")


@dataclass(frozen=True)
class Implausible(Note):
    """Counts of winners that fair shoes almost never give. It concerns the whole record."""

    banker: int
    player: int
    tie: int
    odd: Literal["sides", "ties"]  # which share is furthest out
    expected: float  # Banker's share of the rounds that are no tie, or else the share of ties
    file: str | None = None  # None if the counts are those of all the files together

    def __str__(self) -> str:
        decided, rounds = self.banker + self.player, self.banker + self.player + self.tie
        if self.odd == "sides":
            share = f"Banker won {self.banker / decided:.1%} of the rounds that were no tie"
        else:
            share = f"{self.tie / rounds:.1%} of the rounds were ties"
        advice = "Check how the file was read, and whether rounds were picked, lost or mistyped."
        if self.odd == "ties" and not self.tie:
            advice = "If ties were not written down, figures by the round and Tie bets are wrong."
        where = f" in {self.file}" if self.file else ""
        return (
            f"Fair shoes cannot give Banker {self.banker:,}, Player {self.player:,}, Tie "
            f"{self.tie:,}{where}: {share}, where {self.expected:.1%} is expected, and chance "
            f"strays that far less than once in a million records. {advice}"
        )


@dataclass(frozen=True, kw_only=True)
class Problem(Result):
    """A fault and its location. A fault of a whole record is reported at its first round."""

    json_properties = ("severity", "message")

    file: str
    line: int | None  # None where the source has no lines
    shoe: str
    round: int  # as the file numbers it
    kind: str
    fault: Note | str = field(metadata=NOT_IN_JSON)  # the sentence, or the finding that gives it

    @property
    def severity(self) -> Severity:
        return "warning" if self.kind in WARNINGS else "error"

    @property
    def message(self) -> str:
        return str(self.fault)

    def described(self, *, with_file: bool = True) -> str:
        if isinstance(self.fault, Implausible):
            return self.message
        place = [self.file] if with_file else []
        place += [f"line {self.line}"] if self.line else []
        place += [f"shoe {self.shoe}", f"round {self.round}"]
        return f"{', '.join(place)}: {self.message}"

    def __str__(self) -> str:
        return self.described()

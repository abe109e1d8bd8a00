"""What can be wrong with recorded rounds: a problem and its place, and implausible records."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from advisor.results import NOT_IN_JSON, Note, Result

Severity = Literal["error", "warning"]

# Each kind of problem, as the JSON names it, with the words that count it for a reader.
ERRORS = {
    "drawing_rule": "against the drawing rules",
    "winner_mismatch": "with a winner that the cards or totals contradict",
    "total_mismatch": "with totals that the cards contradict",
    "bad_card": "with something that is no card",
    "no_result": "without a readable result",
    "too_many_cards": "where a shoe has more of a card than its decks hold",
}
WARNINGS = {
    "duplicate": "repeating an earlier round or shoe",
    "missing_round": "after a gap in the round numbers",
    "pair_mismatch": "with a pair flag that the cards contradict",
    "bad_stake": "with a stake that cannot be read",
    "implausible": "on the counts of winners",
    "reshuffled": "on the shuffle",
    "torn_line": "before a journal's torn last line",
}


@dataclass(frozen=True)
class Implausible(Note):
    """A whole record that the table's shoes cannot have dealt. No job may find an edge in it."""

    kind: ClassVar[str]


@dataclass(frozen=True)
class Reshuffled(Implausible):
    """Cards that come up as if each round were dealt from a full shoe."""

    kind = "reshuffled"
    file: str | None = None  # None if it takes all the files together to show it

    def __str__(self) -> str:
        return (
            f"The cards{f' in {self.file}' if self.file else ''} do not run down as a shoe's "
            "would, so no edge found by counting them is real. If the game reshuffles every "
            "round, use --shuffle round; if not, check --decks and where shoes end."
        )


@dataclass(frozen=True)
class ImplausibleCounts(Implausible):
    """Counts of winners that fair shoes almost never give."""

    kind = "implausible"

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

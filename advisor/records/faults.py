"""What can be wrong with recorded rounds: a class for each fault, and a problem to place it."""

from dataclasses import dataclass, field
from typing import ClassVar, Literal

from advisor.results import NOT_IN_JSON, Note, Result
from advisor.text import counted, quoted

Severity = Literal["error", "warning"]

# The kinds that stop no job.
WARNINGS = ("duplicate", "missing_round", "pair_mismatch", "bad_stake", "implausible")


@dataclass(frozen=True)
class Fault(Note):
    """Several classes may share a `kind`, which is the word that the JSON gives."""

    kind: ClassVar[str]


@dataclass(frozen=True)
class MisspeltHand(Fault):
    kind = "bad_card"
    side: str
    text: str

    def __str__(self) -> str:
        return (
            f"{self.side.title()}'s hand {quoted(self.text)} is not all cards. "
            "Use A, 2 to 10, J, Q or K."
        )


@dataclass(frozen=True)
class HandIsDate(Fault):
    kind = "bad_card"
    side: str
    text: str

    def __str__(self) -> str:
        return (
            f"{self.side.title()}'s hand {quoted(self.text)} is a date: a spreadsheet turns a hand "
            "such as 3-5 into one. Format the column as text, and type the hand again."
        )


@dataclass(frozen=True)
class WrongHandSize(Fault):
    kind = "drawing_rule"
    side: str
    cards: int
    text: str | None = None  # of a hand that is too long to be kept as cards

    def __str__(self) -> str:
        shown = f" ({quoted(self.text)})" if self.text else ""
        held = counted(self.cards, "card")
        return f"{self.side.title()} has {held}{shown}; a hand has two or three."


@dataclass(frozen=True)
class WrongDraw(Fault):
    kind = "drawing_rule"
    player: str  # the hands, as recorded
    banker: str
    side: str
    must_draw: bool
    total: int  # of this side's first two cards
    natural: int | None  # the total that ended the round, if one did
    players_third: int | None  # its points, if Player drew

    def __str__(self) -> str:
        hands, name = f"Player {self.player}, Banker {self.banker}", self.side.title()
        if self.natural is not None:
            return f"{hands}: a natural {self.natural} ends the round, but {name} drew."
        if self.side == "player":
            against = ""
        elif self.players_third is None:
            against = " when Player stands"
        else:
            against = f" against a third card of {self.players_third}"
        must = "draw" if self.must_draw else "stand"
        return f"{hands}: {name} must {must} on {self.total}{against}."


@dataclass(frozen=True)
class WinnerMismatch(Fault):
    kind = "winner_mismatch"
    stated: str
    totals: tuple[int, int]  # Player's and Banker's
    winner: str

    def __str__(self) -> str:
        return (
            f"recorded as {self.stated}, but Player {self.totals[0]} against Banker "
            f"{self.totals[1]} makes it {self.winner}."
        )


@dataclass(frozen=True)
class TotalMismatch(Fault):
    kind = "total_mismatch"
    stated: tuple[int, int]  # Player's and Banker's
    totals: tuple[int, int]

    def __str__(self) -> str:
        return (
            f"the totals are recorded as Player {self.stated[0]}, Banker {self.stated[1]}, but the "
            f"cards make {self.totals[0]} and {self.totals[1]}."
        )


@dataclass(frozen=True)
class ExtraCell(Fault):
    kind = "no_result"
    cell: str

    def __str__(self) -> str:
        return (
            f"the row has more cells than the header ({quoted(self.cell)}). "
            "Split it, or quote the cell."
        )


@dataclass(frozen=True)
class UnknownWinner(Fault):
    kind = "no_result"
    text: str

    def __str__(self) -> str:
        return (
            f"{quoted(self.text)} is no winner. Write banker, player or tie in its place or, if "
            "it is no round, remove it."
        )


@dataclass(frozen=True)
class NoWinner(Fault):
    kind = "no_result"

    def __str__(self) -> str:
        return "no winner is given or follows from the rest. Fill it in, or remove the row."


@dataclass(frozen=True)
class TooManyCards(Fault):
    kind = "too_many_cards"
    cards: str  # as in "ten-value cards"
    most: int
    decks: int

    def __str__(self) -> str:
        return (
            f"more {self.cards} than the {self.most} in {counted(self.decks, 'deck')}. "
            "Check the number of decks, and where shoes end."
        )


@dataclass(frozen=True)
class MissingRounds(Fault):
    kind = "missing_round"
    rounds: int

    def __str__(self) -> str:
        missing = counted(self.rounds, "round")
        return f"{missing} missing before this one; their cards count as unseen."


@dataclass(frozen=True)
class RepeatedShoe(Fault):
    kind = "duplicate"
    original: str

    def __str__(self) -> str:
        return f"this shoe repeats shoe {self.original}, round for round."


@dataclass(frozen=True)
class RepeatedRound(Fault):
    kind = "duplicate"

    def __str__(self) -> str:
        return "this round number is already used in this shoe. Remove the row if it is a copy."


@dataclass(frozen=True)
class PairMismatch(Fault):
    kind = "pair_mismatch"
    side: str
    flagged: bool

    def __str__(self) -> str:
        said, dealt = ("a pair", "none") if self.flagged else ("no pair", "one")
        return (
            f"{self.side.title()} is marked as having {said}, but the first two cards are {dealt}. "
            "Bets are settled by the cards."
        )


@dataclass(frozen=True)
class UnreadableStake(Fault):
    kind = "bad_stake"
    text: str

    def __str__(self) -> str:
        return (
            f"{quoted(self.text)} is not a bet with its amount, so this stake is left out. "
            "Name the bet, and write the amount as in 25 or 12.50."
        )


@dataclass(frozen=True)
class Implausible(Fault):
    """Counts of winners that fair shoes all but never give. It is about no one round."""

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
    """A fault and its place. One that is about a whole record stands at its first round."""

    json_properties = ("severity", "kind", "message")

    file: str
    line: int | None  # None where the source has no lines
    shoe: str
    round: int  # as the file numbers it
    fault: Fault = field(metadata=NOT_IN_JSON)

    @property
    def kind(self) -> str:
        return self.fault.kind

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

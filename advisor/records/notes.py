"""How a file was read, and what a job on recorded shoes should repeat about them."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum, unique

from advisor.results import Note
from advisor.text import counted, printable


@unique
class Step(Enum):
    """Each thing that a reader may have done. Calling one with its facts gives the note."""

    ENCODING = "Text in {encoding}."
    SEPARATOR = "Cells are separated by {separator}."
    ONE_COLUMN = "One column."
    CELLS_SPAN_LINES = "Quoted cells run over several lines, the first from line {line}."
    JSON = "JSON."
    KEYS_NOT_SEARCHED = "Not searched for rounds: {keys}."
    PARQUET = "Parquet; a line is a row."
    FRAME = "A frame; a line is a row."
    DATABASE = "SQLite, table {table!r}; a line is a row."
    JOURNAL = "A live journal, of table {table}."
    PARTS_LEFT_OUT = "Left out as hidden or without rounds: {names}."
    DECKS = "The file gives the number of decks as {decks}."

    SHOE_A_COLUMN = "Each column is a shoe."
    SHOE_A_CELL = "The rounds are those in {column}."
    SHOE_A_LIST = "Winners only: each list of them is a shoe."
    SHOES_MAY_RUN_ON = "If a shoe runs over several lines, use --shoe-per {unit}."
    WINNERS_IN_ORDER = "Winners only, in order."
    LEADING_WORDS = "Numbers and words before a line's first winner are not used."
    NUMBER_IS_TOTAL = "A number after a letter is taken as the winning total, not a run's length."
    NUMBER_IS_RUN = "A number after a letter is a run's length: B3 is three Banker wins."
    BEAD_PLATES = "Bead plates, read down the columns; each block of six rows is a shoe."
    STREAM = "A stream of cards in dealing order."
    STREAM_WITHOUT_BURN = "Each line is one whole round, so there is no burn."
    STREAM_SHOES = "Read as {shoes}; --shoe-per can say otherwise."
    CARDS_LEFT_OVER = "Left over after the last whole round: {cards}."

    CARD_ORDER = "Order of the cards: {order}."
    CARD_ORDER_BY_RULES = "Order of the cards: {order}, as the drawing rules show."
    ZERO_IS_NO_CARD = "A third card of 0 means no card."
    ZERO_BY_RULES = "A third card of 0 means no card, or a ten where the rules call for a card."
    TENS_POOLED = "There is no jack, queen or king, so 10 stands for any ten-value card."
    BURN_IS_A_CARD = "The burn is read as the card shown. If it is a count, use --column burn=none."
    CODES_BY_HANDS = "Winner codes, as the hands show: {codes}."
    TOTALS_REDUCED = "Totals above 9 count by their last digit: 15 is 5."
    TOTALS_TOO_HIGH = "Totals above {most} count as not given, the first on line {line}."
    TOTALS_LEFT_OUT = "The totals are not those of the finished hands, and are left out."
    WINNERS_BY_BETS = "Each winner follows from the side that was bet and how the bet ended."
    NO_PUSHES = "No bet is a push, so any tie was left out or is taken for a win of the other side."
    ROWS_SHARE_ROUNDS = "Some rounds have a row for each stake: {rows} make {rounds}."

    BOTTOM_UP = "Read from the bottom up."
    IDS_TAKE_TURNS = "Rows with the same id lie apart, as when tables take turns."
    ROUNDS_SORTED = "Some rounds were out of order; they are taken by their numbers."
    ROUNDS_RENUMBERED = "The round column is no count of rounds, so they are numbered in order."
    SHOES_TOLD_APART = "Shoes are told apart by {signs}."
    ONE_SHOE = "Nothing marks a new shoe, so a file or sheet is one shoe."
    ONE_SHOE_ID = "All the rounds have one shoe id."
    BLANKS_END_SHOES = "If the blank lines mean nothing, use --shoe-per file."
    SHOE_OF_ONE_ROUND = "Line {line} makes a shoe of one round: is its id mistyped?"
    SHOE_TOO_LONG = "That is more rounds than a shoe holds: add a shoe column to tell them apart."
    SOME_SHOES_TOO_LONG = (
        "Shoe {name} has {rounds:,} rounds, more than a shoe holds{others}. If it is several run "
        "together, give each its own id in a shoe column."
    )
    COLUMN_MAY_END_SHOES = "If {column} tells shoes apart, use --column table={number}."

    def __call__(self, **facts: object) -> "StepTaken":
        return StepTaken(self, facts)


@dataclass(frozen=True)
class StepTaken(Note):
    step: Step
    facts: Mapping[str, object]

    def __str__(self) -> str:
        return printable(self.step.value.format_map(self.facts))


@dataclass(frozen=True)
class LeftOut(Note):
    """Lines that gave no round."""

    what: str  # one of them, as in "comment"
    count: int
    first_line: int
    is_unexplained: bool = False  # as a title is, which may be a header or a round not understood

    def __str__(self) -> str:
        where = "line" if self.count == 1 else "the first on line"
        return f"Left out: {counted(self.count, self.what)} ({where} {self.first_line})."


@dataclass(frozen=True)
class ColumnsUsed(Note):
    """The columns of a table with a row a round, each by its quoted heading or its number."""

    used: Mapping[str, str]  # by role, from left to right
    unused: tuple[str, ...]

    def __str__(self) -> str:
        parts = []
        for role, title in self.used.items():
            name = role.replace("_", " ")
            is_plain = title.lower().replace("_", " ") == repr(name)
            parts.append(name if is_plain else f"{name} = {title}")
        more = f" and {len(self.unused) - 8} more" if len(self.unused) > 8 else ""
        rest = f" Not used: {', '.join(self.unused[:8])}{more}." if self.unused else ""
        return printable(f"A row a round: {', '.join(parts)}.{rest}")


@dataclass(frozen=True)
class StakesNotRead(Note):
    """A file has stakes, but they cannot be read beyond doubt. Its rounds are read all the same."""

    cause: str
    remedies: tuple[str, ...] = ()  # options, any one of which settles it

    def __str__(self) -> str:
        remedy = f" Say which with {' or '.join(self.remedies)}." if self.remedies else ""
        return printable(f"The stakes are not read: {self.cause}.{remedy}")


@dataclass(frozen=True)
class StakesWithoutResult(Note):
    stakes: int

    def __str__(self) -> str:
        return f"Left out: {counted(self.stakes, 'stake')} on missed or unfinished rounds."


@dataclass(frozen=True)
class StakesLeftOut(Note):
    unreadable: int
    on_skipped_rounds: int

    def __str__(self) -> str:
        counts = {"cannot be read": self.unreadable, "on skipped rounds": self.on_skipped_rounds}
        listed = ", ".join(f"{count:,} {why}" for why, count in counts.items() if count)
        left_out = counted(sum(counts.values()), "stake")
        return f"The figures leave out {left_out} ({listed}); `baccarat check` says why."


@dataclass(frozen=True)
class SkippedForErrors(Note):
    rounds: int
    errors: Mapping[str, int]  # by kind

    def __str__(self) -> str:
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.errors.items())
        return f"Skipped {counted(self.rounds, 'round')} for errors ({kinds})."


@dataclass(frozen=True)
class SkippedForFewCards(Note):
    rounds: int

    def __str__(self) -> str:
        return f"Skipped {counted(self.rounds, 'round')} begun with under six cards."


@dataclass(frozen=True)
class HasWarnings(Note):
    warnings: int

    def __str__(self) -> str:
        return f"The data has {counted(self.warnings, 'warning')}; `baccarat check` lists them."


@dataclass(frozen=True)
class ShoesRunTogether(Note):
    rounds: int

    def __str__(self) -> str:
        return (
            f"One shoe has {self.rounds:,} rounds, so it is several run together; "
            "see `baccarat check`."
        )


@dataclass(frozen=True)
class DecksDiffer(Note):
    file: str
    stated: int
    used: int

    def __str__(self) -> str:
        return (
            f"{self.file} says that the shoe has {counted(self.stated, 'deck')}, but the table has "
            f"{self.used}. To go by the file, use --decks {self.stated}."
        )

"""What a user can say about a file when the file itself does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from advisor.errors import UsageError
from advisor.game.rules import most_rounds


class AmbiguousFileError(UsageError):
    """The file can be read in more than one way. The message names the option that settles it."""


@dataclass(frozen=True)
class ReadOptions:
    decks: int = 8
    columns: Mapping[str, str] = field(default_factory=dict)  # role → heading or column number
    codes: Mapping[str, int] = field(default_factory=dict)  # a file's code → index into WINNERS
    burn: str | int | None = None  # of a card stream: "shown", or cards to pass over
    order: str | None = None
    first_hand: str | None = None
    shoe_per: str | None = None
    encoding: str | None = None
    sheet: str | None = None

    @property
    def longest_shoe(self) -> int:
        return most_rounds(self.decks)

    @property
    def headings(self) -> list[str]:
        """Those that the user named, in lower case."""
        return [name.lower() for name in self.columns.values() if not name.isdigit()]


def ask_for_codes(where: str, codes: set[str]) -> AmbiguousFileError:
    listed = sorted(code[:20] for code in codes)[:6]
    pairs = zip(listed, ("player", "banker", "tie"), strict=False)
    return AmbiguousFileError(
        f"{where} gives winners as the codes {', '.join(listed)}, and files differ in what those "
        f"mean. Say it with --codes, as in --codes {','.join(map('='.join, pairs))}."
    )

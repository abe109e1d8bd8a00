"""What a user can say about a file when the file itself does not."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from advisor.errors import UsageError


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

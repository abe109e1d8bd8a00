"""Stakes that people really made, as a log or a journal records them."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Integers, Mask

# In place of an amount that the record does not give.
NOT_RECORDED = np.iinfo(np.int64).min


class StatedResult(IntEnum):
    """How a log says that a stake ended."""

    NOT_STATED = -1
    LOST = 0
    PUSHED = 1
    WON = 2


@dataclass(frozen=True, eq=False)
class Slips:
    """A slip is one line of a log: what one bettor staked on one round, and what came of it.

    It holds one stake where the log has a row for each, several where the log has a column for
    each bet, and none where the line only gives a balance. Slips are in the order of the rounds.
    Money is in hundredths, and just as recorded: logs differ in whether a payout includes the
    stake, and in whether a balance is taken before or after the round is settled.
    """

    row: Integers  # an index into the rounds
    bettor: Integers  # an index into `RecordedStakes.bettors`
    payout: Integers  # for all the slip's stakes together, or NOT_RECORDED
    balance: Integers  # or NOT_RECORDED
    stated_result: NDArray[np.int8]  # a StatedResult
    # Whether this bettor's previous slip here is also the previous one in the log. If not, as
    # after a skipped round or in a new file, the two balances cannot be compared.
    follows_on: Mask
    file: Integers  # an index into `RecordedStakes.files`
    line: Integers  # 0 where the source has no lines

    def __len__(self) -> int:
        return len(self.row)


@dataclass(frozen=True, eq=False)
class RecordedStakes:
    """The recorded stakes. Each array has one element per stake, in the order of the rounds."""

    bettors: tuple[str, ...]  # a log that names nobody has one, with an empty name
    bets: tuple[str, ...]  # ids, as the log gives them: the table may not offer them all
    files: tuple[str, ...]
    slips: Slips
    slip: Integers  # an index into `slips`
    bet: Integers  # an index into `bets`
    amount: Integers  # in hundredths, above 0

    def __len__(self) -> int:
        return len(self.slip)

    @property
    def row(self) -> Integers:
        """An index into the rounds."""
        return self.slips.row[self.slip]

    @property
    def bettor(self) -> Integers:
        """An index into `bettors`."""
        return self.slips.bettor[self.slip]

"""The options of the search for the best way to play a loss rebate."""

from typing import Annotated

from advisor.game.money import parse_money
from advisor.options import TableKeywords
from advisor.settings import Number, Option, whole

# The largest minimum of rounds that is computed.
MAX_ROUNDS = 10_000


class RebateKeywords(TableKeywords, total=False):
    bet: Annotated[str | None, Option("The bet to make.", "BET", str, "banker")]
    stake: Annotated[
        Number | None,
        Option("On every round. Default: 1, or the table's minimum.", "AMOUNT", parse_money),
    ]
    min_rounds: Annotated[
        int | None,
        Option("Rounds that must be played to earn the rebate.", "N", whole(0, MAX_ROUNDS), 0),
    ]

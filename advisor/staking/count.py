"""The pick that bets by a card count."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from advisor.errors import UsageError
from advisor.game.counts import parse_number, parse_tags
from advisor.game.settlement import Integers
from advisor.game.table import Table
from advisor.ledger.priced import PricedRounds
from advisor.staking.composed import Pick, Recipe
from advisor.staking.parameters import bet_parameter
from advisor.staking.picks import EveryRound
from advisor.staking.protocol import Parameter, Traits
from strategies.counts import PUBLISHED
from strategies.picks import count


@dataclass(frozen=True)
class CountPick(EveryRound):
    tags: tuple[float, ...]
    trigger: float

    traits = Traits(reads_cards=True)

    def units(self, priced: PricedRounds) -> Integers:
        return count(priced.past, self.bet, self.tags, self.trigger).astype(np.int64)


class _Unchosen(str):
    """The default bet, which gives way to a bet with a published count that the table offers."""


def _build(values: dict[str, Any], table: Table) -> Pick:
    if isinstance(values["bet"], _Unchosen):
        values["bet"] = next((bet for bet in PUBLISHED if bet in table.bets), str(values["bet"]))
    if values["tags"] is None and (published := PUBLISHED.get(values["bet"])):
        values["tags"] = published.tags
        if values["trigger"] is None:
            values["trigger"] = published.trigger
    if values["tags"] is None or values["trigger"] is None:
        raise UsageError(
            f"give both tags and trigger; only {', '.join(PUBLISHED)} have a published count. "
            f"`baccarat study {values['bet']}` derives one."
        )
    return CountPick(values["bet"], values["tags"], values["trigger"])


COUNT: Recipe[Pick] = Recipe(
    f"Bet at or above a true count; knows {', '.join(PUBLISHED)}",
    [
        bet_parameter(_Unchosen("dragon7")),
        Parameter(
            "tags", "ten numbers, ace to ten, as in tags=0,0,0,-1,-1,-1,-1,2,2,0", parse_tags
        ),
        Parameter("trigger", "the true count at which to bet", parse_number),
    ],
    _build,
)

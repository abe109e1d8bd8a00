"""The count that a person would keep for one bet, read off a live position."""

from dataclasses import dataclass
from typing import NamedTuple

from advisor.game.counts import Count, CountKind
from advisor.game.limits import is_open
from advisor.game.position import Position


class CountReading(NamedTuple):
    bet: str
    kind: CountKind  # the kind of count that is compared with the trigger
    running: float
    value: float  # the count of that kind
    trigger: float
    units: int  # what the count says to bet on the next round
    is_open: bool  # whether the table still takes the bet then


@dataclass(frozen=True)
class KeptCount:
    bet: str
    count: Count

    def read(self, position: Position) -> CountReading:
        count, shoe = self.count, position.shoe
        offered = bool(is_open(position.table.bets[self.bet].last_round, position.coming_round))
        return CountReading(
            self.bet,
            count.kind,
            float(count.running(shoe)),
            float(count.value(shoe)),
            count.trigger,
            int(count.units(shoe)) if offered and position.betting_open else 0,
            offered,
        )

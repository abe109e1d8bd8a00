"""The base of the families that are counted over all six cards."""

from abc import abstractmethod
from functools import cached_property
from typing import Any

from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.counting.six_cards import SixCardCounter
from advisor.game.cases import Averager, Cases
from advisor.game.shoe import Shoe
from advisor.game.states import States


class SixCardCases(Cases):
    @abstractmethod
    def _new_counter(self) -> SixCardCounter: ...

    @cached_property
    def _counter(self) -> SixCardCounter:
        return self._new_counter()

    def ways(self, shoe: Shoe) -> tuple[NDArray[Any], int]:
        return self._counter.ways(shoe)

    def chances(self, states: States, *, job_rounds: int = 0) -> Floats:
        return self._counter.chances(states, job_rounds=job_rounds)

    def shortcut(self, values: Floats) -> Averager | None:
        return self._counter.shortcut(values)

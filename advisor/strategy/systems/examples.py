"""The stakes that a strategy makes in a run of losses or of wins, to check it by."""

import numpy as np

from advisor.ledger.progressions import RIDE, START, STOP, next_stake, room_needed
from advisor.strategy.composed import Composed, Progression
from advisor.strategy.explanation import Explanation
from advisor.strategy.protocol import Strategy
from advisor.strategy.systems.steps import Steps

_BETS = Explanation.example_bets


def example_stakes(strategy: Strategy, result: int) -> tuple[float, ...]:
    """In units, with wins paid at even money. Empty unless they go by its results alone."""
    if not isinstance(strategy, Composed) or not strategy.size.traits.follows_results:
        return ()
    size, unit = strategy.size, 1
    if isinstance(size, Steps):
        size, unit = size.progression(100), 100
    if not isinstance(size, Progression):
        return ()
    numbers = np.array(size.numbers, np.int64)
    memory = np.zeros(room_needed(size.kind, np.zeros(2, np.int64), numbers, _BETS), np.int64)
    stakes = [int(next_stake(size.kind, START, 0, memory, numbers))]
    while len(stakes) < _BETS:
        stake = int(next_stake(size.kind, result, stakes[-1], memory, numbers))
        if stake == STOP:
            break
        stakes.append(2 * stakes[-1] if stake == RIDE else stake)
    return tuple(stake / unit for stake in stakes)

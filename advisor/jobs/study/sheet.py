"""Convert a true count for pencil and paper: the running count to bet at in each round."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from advisor.arrays import Floats
from advisor.execution.sources import Source
from advisor.game.counts import Count
from advisor.game.states import States
from advisor.game.table import Table

# Always the same shoes, so that a count has one sheet whatever the study's seed.
_SHOES = Source(0, 1000, seed=0)


def usual_unseen(table: Table) -> Floats:
    """How many cards are unseen, on average, as each round of a shoe begins."""
    rounds = _SHOES.rounds(table)
    unseen = States.before(rounds, table.decks).unseen
    return np.bincount(rounds.number - 1, unseen) / np.bincount(rounds.number - 1)


def running_counts_by_round(count: Count, unseen: Floats) -> Floats:
    """The least running count that reaches each of `count.steps`: one row per round."""
    decks_left = unseen / 52 if count.kind == "true" else np.ones(len(unseen))
    reached = np.outer(decks_left, count.steps)
    per_point = 1 if all(tag == int(tag) for tag in count.tags) else 100
    return np.asarray(np.ceil(np.round(reached * per_point, 6)) / per_point + 0.0)


def units_by_round(by_round: Floats, running: Floats, number: NDArray[Any]) -> NDArray[Any]:
    """The units that a sheet calls for. Its last row also covers any later round."""
    row = np.minimum(number, len(by_round)) - 1
    return np.asarray((running[:, None] >= by_round[row]).sum(axis=1))

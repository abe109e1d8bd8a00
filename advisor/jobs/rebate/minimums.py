"""What an offer is worth when it demands a minimum number of rounds."""

from dataclasses import dataclass

import numpy as np

from advisor.arrays import Floats
from advisor.jobs.rebate.options import MAX_ROUNDS
from advisor.jobs.rebate.stopping import Prospects, QuitRule
from advisor.jobs.rebate.walk import Walk

# An offer rarely still pays with a minimum of this many times its best trip's mean length.
_FIRST_HORIZON = 9
# Bounds on the size of the grid, and on its cells × moves × rounds.
_MOST_CELLS = 200_000
_MOST_WORK = 1e9


@dataclass(frozen=True, eq=False)
class Minimums:
    """The gain per trip in hundredths, for each minimum from 0 until none pays or MAX_ROUNDS."""

    played_out: Floats  # the minimum is played whatever happens; then the quit points apply
    fixed: Floats  # exactly that many rounds are played
    free_to_leave: Floats  # the player may leave sooner, and so give up the rebate
    asked: Prospects  # of a whole trip that plays out the minimum that was asked about
    is_exact: bool


def minimums(rule: QuitRule, asked: int) -> Minimums:
    usual = rule.prospects(np.zeros(1)).rounds.item()
    horizon = min(max(round(_FIRST_HORIZON * (usual + 1)), asked), MAX_ROUNDS)
    while (found := _up_to(rule, asked, horizon)).free_to_leave[-1] > 0 and horizon < MAX_ROUNDS:
        horizon = min(2 * horizon, MAX_ROUNDS)
    return found


def _up_to(rule: QuitRule, asked: int, horizon: int) -> Minimums:
    walk = _affordable_walk(rule, horizon)
    low, high = walk.reach(horizon)
    profits = walk.profits(np.arange(low, high + 1))
    prospects = rule.prospects(profits)
    # The future gain once the minimum is played: by following the quit points, or by quitting at
    # once.
    to_come = np.array([prospects.gain(rule.wager), rule.rebate_at(profits)])

    chances, best = (profits == 0).astype(float), to_come[0]
    gains, free_to_leave = np.empty((horizon + 1, 2)), np.empty(horizon + 1)
    for rounds in range(horizon + 1):
        gains[rounds] = to_come @ chances + rounds * rule.wager.mean
        free_to_leave[rounds] = best[-low]
        if rounds == asked:
            of_trip = Prospects(*(np.array(prospects) @ chances)[:, None])
        chances = walk.moved(chances)
        # `best` is the future gain with this many rounds still required. Leaving now gains 0.
        best = np.maximum(walk.averaged(best) + rule.wager.mean, 0)
    played_out, fixed = gains.T
    of_trip = of_trip._replace(rounds=of_trip.rounds + asked)
    return Minimums(played_out, fixed, free_to_leave, of_trip, walk.is_exact)


def _affordable_walk(rule: QuitRule, horizon: int) -> Walk:
    exact = Walk.of(rule.wager)
    low, high = exact.reach(horizon)
    cells = min(_MOST_CELLS, _MOST_WORK / (horizon * len(exact.moves)))
    if high - low <= cells:
        return exact
    # A coarser grid has twice the moves, so it gets half the cells.
    return Walk.of(rule.wager, 2 * (high - low) * exact.cell / cells)

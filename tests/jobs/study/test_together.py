"""The best stakes on all bets at once, against an integer programme and the table's own limits."""

import numpy as np
import pytest
from scipy.optimize import Bounds, LinearConstraint, milp

from advisor import load_table
from advisor.game.stakes import refusal
from advisor.jobs.study.wagers import BestStakes

MAINS = {"banker": {"minimum": 25, "maximum": 2000}, "player": {"minimum": 50, "maximum": 1000}}
TABLES = {
    "no conditions": {},
    "a main bet": {"side_bets": {"needs_main_bet": True, "maximum": 100}},
    "shares in steps": {"step": 25, "side_bets": {"max_share_of_main": 0.3, "maximum": 100}},
    "unlike shares": {
        "side_bets": {"max_share_of_main": 0.5, "minimum": 20, "maximum": 300},
        "bets": MAINS | {"tie": {"max_share_of_main": 0.2, "maximum": 150}},
    },
    "a table minimum": {"limits": {"minimum": 60}, "side_bets": {"maximum": 10}},
    "a table maximum": {"limits": {"maximum": 1500}, "side_bets": {"needs_main_bet": True}},
    "a maximum and shares": {"limits": {"maximum": 1200}, "side_bets": {"max_share_of_main": 0.25}},
    "shares of both sides": {"side_bets": {"max_share_of_main": 0.1, "maximum": 260}},
    "shares of one side": {"both_sides": False, "side_bets": {"max_share_of_main": 0.1}},
    "one side": {"both_sides": False},
    "closing": {"side_bets": {"closes_after_round": 5, "needs_main_bet": True}},
}


def most_profit(table, ev, number):
    """Unknowns: each bet's stake in steps, and whether it is made."""
    bets, step, n = list(table.bets.values()), table.step, len(table.bets)
    stake, made = np.eye(2 * n)[:n] * step, np.eye(2 * n)[n:]
    rules = [LinearConstraint(stake.sum(axis=0), table.minimum, table.maximum)]
    for row, bet in enumerate(bets):
        most = bet.maximum if number <= bet.last_round else 0
        rules.append(LinearConstraint(stake[row] - most * made[row], ub=0))
        rules.append(LinearConstraint(stake[row] - bet.minimum * made[row], lb=0))
    mains = [row for row, bet in enumerate(bets) if bet.is_main]
    if not table.both_sides:
        rules.append(LinearConstraint(made[mains].sum(axis=0), ub=1))
    for row, bet in enumerate(bets):
        if bet.needs_main_bet:
            rules.append(LinearConstraint(made[row] - made[mains].sum(axis=0), ub=0))
        if share := bet.max_share_of_main:
            carried = float(share) * stake[mains].sum(axis=0)
            rules.append(LinearConstraint(stake[row] - carried, ub=0))
    solved = milp(
        -ev @ stake,
        constraints=rules,
        integrality=1,
        bounds=Bounds(0, [np.inf] * n + [1] * n),
        options={"mip_rel_gap": 0},
    )
    return max(-solved.fun, 0)


@pytest.mark.parametrize("name", TABLES)
def test_stakes_are_legal_and_the_best(name):
    table = load_table({"extends": "ez", "step": 5, "bets": MAINS} | TABLES[name])
    random = np.random.default_rng(1)
    is_main = np.array([bet.is_main for bet in table.bets.values()])
    ev = np.where(is_main, random.normal(-0.008, 0.008, (15, 5)), random.normal(0, 0.04, (15, 5)))
    number = random.integers(1, 9, len(ev))
    all_stakes = BestStakes(table).stakes(ev, number)
    assert all_stakes.any()
    for stakes, evs, at in zip(all_stakes, ev, number, strict=True):
        placed = {bet: int(stake) for bet, stake in zip(table.bets, stakes, strict=True) if stake}
        assert not placed or refusal(table, placed, at) is None
        assert stakes @ evs == pytest.approx(most_profit(table, evs, at), abs=1e-4)

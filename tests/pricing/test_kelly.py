from collections import Counter
from itertools import product
from math import log
from pathlib import Path

import numpy as np
import pytest
from scipy import optimize

from advisor import Shoe, UsageError, price, run_backtest
from advisor.game.rounds import States
from advisor.game.stakes import refusal
from advisor.jit import can_compile
from advisor.jobs.odds.api import run_odds
from advisor.pricing.kelly import Kelly, advise
from advisor.pricing.kelly_solver import JointCases, Limits, Newton, maximise_growth
from advisor.pricing.prices import BatchPricer
from advisor.pricing.summary import advice_text
from advisor.records.dealer import deal
from tests import oracle
from tests.conftest import LONG_JOB
from tests.pricing.every_stake import Game, random_game
from tests.shoes import shoe_of, table_of

NO_PAIRS = 'remove = ["player_pair", "banker_pair"]\n'
BANKER_ONLY = "\nbets.player.closes_after_round = 1"
RICH = Shoe.remaining({"0": 10, "2": 2, "4": 2, "6": 2, "8": 2})


def advice(text, bankroll, fraction=1.0, shoe=RICH, number=1):
    table = table_of(NO_PAIRS + text)
    found = advise(shoe, table, price(shoe, table), bankroll * 100, fraction, number)
    assert not found.stakes or refusal(table, found.stakes, number) is None
    return found


@pytest.mark.parametrize("fraction", [1.0, 0.25])
def test_one_bet_gets_edge_over_odds(fraction):
    assert advice("", 10_000, fraction).stakes == {"tie": pytest.approx(49_969.7 * fraction, abs=1)}


def test_full_shoe_has_no_bet():
    assert advice("", 1000, shoe=Shoe()).reason == "no bet has a positive expectation"


def test_limits_and_steps():
    assert advice("", 10**6).stakes == {"tie": 1000_00}
    assert advice("step = 15", 1000).stakes == {"tie": 45_00}
    assert advice("[limits]\nmaximum = 30", 1000).stakes == {"tie": 30_00}


def test_minimum_is_staked_only_while_it_still_grows_the_bankroll():
    assert advice("[bets.tie]\nminimum = 80", 1000).stakes == {"tie": 80_00}
    assert (
        advice("[bets.tie]\nminimum = 150", 1000).reason
        == "Tie is positive, but the minimum stake of 150 eats the gain"
    )


def test_compulsory_main_bet():
    terms = "side_bets.needs_main_bet = true\nbets.player.minimum = {0}\nbets.banker.minimum = {0}"
    assert advice(terms.format(10), 1000).stakes.keys() == {"tie", "banker"}
    assert (
        advice(terms.format(480), 1000).reason
        == "Tie is positive, but the compulsory main bet eats the gain"
    )
    shared = advice("[side_bets]\nmax_share_of_main = 0.5", 1000).stakes
    assert shared["tie"] > 20_00
    assert shared.get("banker", 0) + shared.get("player", 0) >= 2 * shared["tie"]


def test_closed_bet_is_not_advised():
    assert advice("[bets.tie]\ncloses_after_round = 50", 1000, number=51).stakes == {}


def test_certain_win_stakes_up_to_the_bankroll():
    assert advice("", 500, shoe=Shoe.remaining({"K": 6})).stakes == {"tie": 500_00}


def test_overlapping_bets_match_a_search_of_every_stake():
    cards = [(13, 0)] * 5 + [(6, 0)] * 3 + [(3, 0), (3, 0), (2, 0), (8, 0)]
    bets, joint = ("tie", "tie_6", "lucky6"), Counter()
    for player, banker, chance in oracle.deals(cards):
        joint[tuple(oracle.profits(player, banker)[bet] for bet in bets)] += float(chance)

    def growth(stakes):
        return sum(
            chance * log(1 + sum(s * x for s, x in zip(stakes, case, strict=True)) / 200)
            for case, chance in joint.items()
        )

    found = advice("step = 1\n[bets.tie_6]\n[bets.lucky6]", 200, shoe=shoe_of(cards)).stakes
    best = max(map(growth, product(range(25), repeat=3)))
    assert len(found) > 1
    assert growth([found.get(bet, 0) / 100 for bet in bets]) == pytest.approx(best, rel=2e-3)


@pytest.mark.parametrize("seed", range(40))
def test_no_stakes_that_the_table_takes_grow_faster(seed):
    found, best = random_game(seed).growths()
    assert found >= 0.999 * best - 1e-12


@pytest.mark.parametrize(
    ("both_sides", "stakes", "growth"), [(True, [10, 10, 5], 0.01210), (False, [0, 10, 5], 0.00872)]
)
def test_losing_bets_make_up_a_table_minimum_where_that_is_cheaper(both_sides, stakes, growth):
    bets = {"banker": {"minimum": 10}, "player": {"minimum": 10}, "tie": {"pays": 12, "minimum": 5}}
    table = {"step": 5, "limits": {"minimum": 10}, "both_sides": both_sides, "bets": bets}
    game = Game({9: 3, 10: 6, 4: 6}, table, 100)
    assert game.advised().tolist() == stakes
    assert game.growths() == pytest.approx((growth, growth), abs=5e-6)


@pytest.mark.parametrize(("fraction", "stake"), [("1", 499.70), ("0.5", 249.85), ("0.1", 49.97)])
def test_the_fraction_reaches_odds(baccarat, fraction, stake):
    # A tie at 8:1 with an ev of 39.9758% gets ev / 8 of the bankroll at full Kelly.
    Path("ties.toml").write_text("[bets.tie]", encoding="utf-8")
    cards = "0=10,2=2,4=2,6=2,8=2"
    words = ["odds", "--table", "ties.toml", "--bankroll", "10000", "--json", "--remaining"]
    found = baccarat(*words, cards, "--kelly-fraction", fraction).json["advice"]
    assert found["stakes"] == {"tie": pytest.approx(stake, abs=0.011)}
    assert found["expected_profit"] == pytest.approx(stake * 0.399758, abs=0.01)


@pytest.mark.parametrize("fraction", [1, 0.25])
def test_the_fraction_reaches_a_backtest(fraction):
    spec = f"kelly:bet=dragon7,fraction={fraction}"
    ledger = run_backtest(simulate=12, seed=3, table="ez", strategy=spec, bankroll=9000).ledger
    before = ledger["bankroll"] - ledger["profit"]
    edge_over_odds = (fraction * before * ledger["ev"] / 40).clip(1, 1000)
    assert len(ledger) > 30
    assert ledger["stake"].to_list() == pytest.approx(edge_over_odds.to_list(), abs=0.011)


def test_the_main_bet_is_the_least_that_the_table_demands():
    # At 30% in steps of 25, a tie of 50 needs 175 beside it; the smooth answer rounds to 200.
    terms = "step = 25\nside_bets.max_share_of_main = 0.3\nbets.tie.maximum = 60"
    assert advice(terms + BANKER_ONLY, 20_000, number=2).stakes == {"banker": 175_00, "tie": 50_00}


def test_a_main_bet_can_make_up_the_table_minimum():
    stakes = advice(
        "limits.minimum = 50\nbets.tie.maximum = 20" + BANKER_ONLY, 20_000, number=2
    ).stakes
    assert stakes == {"banker": 30_00, "tie": 20_00}


def test_bets_on_any_card_are_not_taken_for_independent_of_the_outcome():
    # No 6 to 9 is left, so Low Tie wins just when Tie does. Paid alike, they share one stake.
    shoe = Shoe.remaining({"0": 10, "2": 2, "4": 2})
    alone = advice("", 1000, shoe=shoe).stakes["tie"]
    both = advice("[bets.low_tie]\npays = 8", 1000, shoe=shoe).stakes
    assert both.get("tie", 0) + both.get("low_tie", 0) == pytest.approx(alone, abs=2)


def test_a_table_too_wide_is_refused(monkeypatch):
    monkeypatch.setattr("advisor.pricing.kelly.MOST_JOINT_RETURNS", 8)
    with pytest.raises(UsageError, match="can end in 3 ways for the 3 of table"):
        advice("", 1000)


@pytest.mark.parametrize("seed", range(12))
def test_the_solver_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    bets, cases = rng.integers(1, 7), 12
    chances = rng.dirichlet(np.ones(cases))
    wins = rng.random((bets, cases)) < rng.uniform(0.1, 0.6, (bets, 1))
    wins[:, :2] = [True, False]
    returns = wins * rng.uniform(0.9, 1.4, (bets, 1)) / (wins @ chances)[:, None] - 1
    returns[-1] = returns[: max(bets - 1, 1)].mean(axis=0)  # one bet is a mix of the others
    least, most = (rng.random(bets) < 0.3) * 0.004, rng.uniform(0.01, 0.15, bets)
    # A maximum in all, and the first bet at most 0.004 above half the last.
    rows = np.array([np.ones(bets), np.eye(bets)[0] - np.eye(bets)[-1] / 2])
    room = np.array([rng.uniform(0.03, 0.3), 0.004])

    def growth(stakes):
        return chances @ np.log1p(stakes @ returns)

    best = optimize.minimize(
        lambda stakes: -100 * growth(stakes),
        least,
        method="SLSQP",
        bounds=optimize.Bounds(least, most),
        constraints=optimize.LinearConstraint(rows, ub=room),
        options={"ftol": 1e-11, "maxiter": 500},
    )
    assert best.success
    joint = JointCases(np.array([bets, cases]), np.arange(bets), chances, returns, None)
    stakes = least.copy()
    maximise_growth(joint, Limits(least, most, rows, room), 2, stakes, Newton.allocate(joint))
    assert (least <= stakes).all() and (stakes <= most).all()
    assert (rows @ stakes <= room + 1e-12).all()
    assert growth(stakes) == pytest.approx(growth(best.x), abs=1e-9)


@pytest.mark.skipif(not can_compile(), reason="needs numba")
@pytest.mark.parametrize("terms", ["", "both_sides = false\nlimits.minimum = 5"])
def test_compiled_and_plain_stakes_agree(terms):
    terms += "\nstep = 0.5\nbets.lucky6.max_share_of_main = 0.5\n[bets.tie_7]"
    table = table_of(terms, "macau")
    bets, rounds = list(table.bets.values()), deal(table, 1, 0, 3)
    states, kelly = States.before(rounds, table), Kelly(table, bets)
    ev = BatchPricer(table, bets).ev(states)
    given = kelly.chances(states), ev, np.ones(ev.shape, bool), rounds.number, np.arange(len(ev))
    plain, compiled = np.zeros((2, *ev.shape), np.int64)
    for stakes in (plain, compiled):
        size = kelly.sizer(*given, stakes, job_rounds=LONG_JOB if stakes is compiled else 0)
        for row in range(len(ev)):
            size(row, 3000e2)
    assert ((plain > 0).sum(axis=1) > 1).sum() > 10
    assert compiled.tolist() == plain.tolist()


def test_the_advice_says_why_it_stakes_on_a_losing_bet():
    def advice(remaining, **sides):
        bets = {bet: {"minimum": 25} for bet in ("banker", "player")}
        bets |= {bet: {"maximum": most} for bet, most in sides.items()}
        table = {"extends": "ez", "step": 1, "side_bets": {"needs_main_bet": True}, "bets": bets}
        odds = run_odds(table=table, remaining=remaining, bankroll=10_000)
        return advice_text(odds.table, odds.kelly, odds.prices)

    hedged = advice("0=10,2=2,4=2,6=2,8=2", panda8=100, lucky6=200)
    assert "on Player (a losing bet, as a hedge)" in hedged
    assert hedged.count("(") == 1
    forced = advice("K=32,9=4,5=4,2=4", player_pair=20, banker_pair=20, tie=20)
    assert "(the compulsory main bet)" in forced


@pytest.mark.parametrize("both_sides", [True, False])
def test_a_backtest_stakes_both_sides_only_where_the_table_allows(both_sides):
    table = {"extends": "ez", "both_sides": both_sides, "side_bets": {"max_share_of_main": 0.1}}
    result = run_backtest(simulate=4, seed=1, table=table, strategy="kelly", bankroll=20_000)
    mains = result.ledger.filter(result.ledger["bet"].is_in(["banker", "player"]))
    assert len(mains) > 10
    assert mains.select("shoe", "round").is_duplicated().any() == both_sides
    assert not result.strategies[0].to_json()["adjusted_stakes"]
    said = "may be bet together" if both_sides else "takes one side only"
    assert sum(said in note for note in result.notes) == 1

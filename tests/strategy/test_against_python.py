"""Steps with sides, waits, leads, stops, the coin and scaled sizes, against separate Python."""

from fractions import Fraction
from itertools import groupby
from math import floor

import numpy as np
import pytest

import advisor
from advisor.jobs.backtest import metrics
from tests.strategy.by_hand import OTHER, SIDE, decisions, result

UNIT = Fraction("7.35")
STEPS = {
    "pick": {"after": {"BB": "P"}},
    "steps": {
        "one": {"stake": 1, "win": "one", "loss": "two"},
        "two": {"side": "chop", "stake": 2.5, "win": "one", "loss": "rest"},
        "rest": {"side": "P", "paper": True, "win": "tie", "loss": "rest"},
        "tie": {"side": "tie", "stake": 1, "win": "one", "loss": "one"},
    },
    "shoe": {"restart": True},
}


def money(units):
    return floor(100 * UNIT * Fraction(units)) / 100


def steps(view):
    step, seen = "one", ""
    for winner in [*view.results, None]:
        letter = {
            "one": "P" if seen.endswith("BB") else None,
            "two": OTHER.get(seen[-1:]),
            "rest": "P",
            "tie": "T",
        }[step]
        if winner is None:
            break
        if letter == "T" or (letter and winner != "tie"):
            moves = STEPS["steps"][step]
            step = moves["win" if winner[0].upper() == letter else "loss"]
        seen += {"banker": "B", "player": "P", "tie": ""}[winner]
    if letter and step != "rest":
        return {SIDE.get(letter, "tie"): money("2.5" if step == "two" else 1)}
    return None


def steps_after_a_python_pick(view):
    return steps(view)


def after_two_bankers(view):
    # The bet just settled is that round's alone, even if a step placed it unasked.
    assert not view.just_settled or len(view.just_settled.stakes) == 1
    return {"player": view.unit} if decisions(view).endswith("BB") else None


def wait_for_wins(view):
    seen = decisions(view)
    return {SIDE[seen[-1]]: view.unit} if seen[-3:] in ("BBB", "PPP") else None


def against_the_leader(view):
    lead = view.results.count("banker") - view.results.count("player")
    return {"player": view.unit} if lead >= 3 else {"banker": view.unit} if lead <= -2 else None


def trailing_stop(view):
    balance = round(view.bankroll * 100)
    view.memory["peak"] = max(view.memory["peak"], balance) if view.results else balance
    return {"banker": view.unit} if view.memory["peak"] - balance < 450 * UNIT else None


def coin(view):
    shoe = view.memory["shoe"] = view.memory.get("shoe", -1) + (view.round == 1)
    bits = (shoe * 2**32 + view.round) * 0x9E3779B97F4A7C15 % 2**64
    for shift, factor in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        bits = (bits ^ (bits >> shift)) * factor % 2**64
    return {"player" if bits >= 2**63 else "banker": view.unit}


def martingale(view):
    units = view.memory.get("units", 1)
    units = {"won": 1, "lost": units * Fraction("2.2")}.get(result(view), units)
    view.memory["units"] = units
    return {"banker": money(min(units, 300))}


def dalembert(view):
    change = {"won": -1, "lost": Fraction("1.5")}.get(result(view), 0)
    units = view.memory["units"] = max(view.memory.get("units", 1) + change, 1)
    return {"player": money(min(units, Fraction("12.5")))}


SYSTEMS = {
    steps: STEPS,
    steps_after_a_python_pick: STEPS | {"pick": after_two_bankers},
    wait_for_wins: {"pick": {"side": "follow", "wait_for_wins": 2}},
    against_the_leader: {
        "pick": {
            "rules": [
                {"side": "P", "when": {"banker_lead": 3}},
                {"side": "B", "when": {"player_lead": 2}},
            ]
        }
    },
    trailing_stop: {"shoe": {"trailing_stop": 4.5}},
    coin: {"pick": {"side": "random"}},
    martingale: {"stake": {"progression": "martingale", "factor": 2.2, "max_units": 300}},
    dalembert: {
        "pick": {"side": "P"},
        "stake": {"progression": "dalembert", "up": 1.5, "down": 1, "max_units": 12.5},
    },
}


@pytest.fixture(autouse=True)
def _no_other_players(monkeypatch):
    monkeypatch.setattr(metrics, "other_players", lambda job, *_: [None] * len(job.contenders))


@pytest.mark.parametrize("compiled", [False, True])
def test_equals_python_stake_for_stake(compiled, monkeypatch):
    monkeypatch.setattr("advisor.ledger.bettor._COMPILED_PLAY.repays", lambda _: compiled)
    files = [keys | {"name": f"{code.__name__} keys"} for code, keys in SYSTEMS.items()]
    shoes = advisor.simulate_shoes(8, seed=26)
    ledger = advisor.run_backtest(shoes, [*files, *SYSTEMS], unit=7.35, bankroll=10**6).ledger
    for code in SYSTEMS:
        of_keys, of_python = (
            ledger.filter(strategy=name).select("shoe", "round", "bet", "stake", "bankroll")
            for name in (f"{code.__name__} keys", code.__name__)
        )
        assert len(of_keys) > 100 and of_keys.equals(of_python), code.__name__


@pytest.mark.parametrize("size", ["flat", "kelly", "1-20", "own.py", "fibonacci", "ride-once"])
def test_max_units_limits_any_size(system, size):
    system("def strategy(view): return {'tie': 50 * view.unit}", "own.py")
    spec = f"positive-ev:size={size}" if size != "own.py" else size
    specs = [spec, f"{spec}{',' if ':' in spec else ':'}max_units=0.5"]
    options = {"simulate": 3, "seed": 1, "table": "egalite", "bankroll": 10**5, "workers": 1}
    free, limited = advisor.run_backtest(None, specs, **options).strategies
    assert free.largest_stake > limited.largest_stake == 5


def test_the_coin_is_fair_and_the_same_in_any_pieces(monkeypatch):
    def sides(**options):
        found = advisor.run_backtest(shoes, "flat:bet=random", bankroll=10**6, **options)
        return (found.ledger["bet"] == "banker").to_numpy()

    shoes = advisor.simulate_shoes(100, seed=1)
    whole = sides()
    monkeypatch.setattr("advisor.jobs.backtest.run.SHOES_A_BATCH", 7)
    assert np.array_equal(whole, sides(trip_shoes=3))
    runs = sum(1 for _ in groupby(whole))
    assert [whole.mean(), runs / len(whole)] == pytest.approx([0.5, 0.5], abs=0.02)

"""A strategy plays the same however it was written, and whatever idle keys it is given."""

import random
from pathlib import Path

import numpy as np
import pytest

import advisor
from advisor.jobs.backtest import metrics
from advisor.strategy.catalogue import SIZES
from advisor.strategy.document import library_files

# It refuses late side bets and small stakes, and caps large ones.
AWKWARD = {
    "extends": "ez",
    "side_bets": {"closes_after_round": 40},
    "limits": {"minimum": 12, "maximum": 200},
}
IDLE = ["stop_win=1000000", "stop_loss=1000000", "wait_for_losses=0", "restart=false", "name=x"]
IDLE += ["trailing_stop=1000000", "wait_for_wins=0", "max_units=1000000"]
IDLE_BESIDE_RULES = ["from_round=1", "to_round=1000", "switch_after_losses=100"]


@pytest.fixture
def ledgers(monkeypatch):
    monkeypatch.setattr(metrics, "other_players", lambda job, *_: [None] * len(job.contenders))

    def play(strategies, seed, table, **money):
        shoes = advisor.simulate_shoes(3, seed=seed, table=advisor.load_table(table))
        ledger = advisor.run_backtest(shoes, strategies, workers=1, **money).ledger
        names = [getattr(strategy, "__name__", strategy) for strategy in strategies]
        names = [name["name"] if isinstance(name, dict) else name for name in names]
        return [ledger.filter(strategy=name).drop("strategy") for name in names]

    return play


@pytest.mark.parametrize("seed", range(4))
def test_a_key_that_never_applies_changes_nothing(ledgers, seed):
    Path("odd.py").write_text('def strategy(view): return {"player": 12.34, "dragon7": 13.57}')
    draw = random.Random(seed)
    bets = ["dragon7", "panda8", "banker", "follow"]
    with_rules = [f"{size}:bet={draw.choice(bets)}" for size in draw.sample(sorted(SIZES), 6)]
    with_rules = [spec for spec in with_rules if not spec.startswith("kelly")]
    with_rules += ["dalembert:bet=dragon7", "1-2-4:bet=panda8"]
    # Three systems of the library set one of the keys themselves.
    with_rules += draw.sample(
        sorted({*library_files()} - {"before-last-to-five", "wait-for-three", "rest-after-two"}), 3
    )
    others = [f"{pick}:size={draw.choice(sorted(SIZES))}" for pick in ("count", "odd.py")]
    idle_keys = dict.fromkeys(with_rules, IDLE + IDLE_BESIDE_RULES[:2])
    idle_keys |= dict.fromkeys([*others, "odd.py", "kelly"], IDLE)
    idle_keys["oscar:bet=chop"] = IDLE_BESIDE_RULES
    specs = []
    for spec, keys in idle_keys.items():
        specs += [spec, f"{spec}{',' if ':' in spec else ':'}{draw.choice(keys)}"]
    when_short = draw.choice(["stop", "all-in", "reset"])
    played = ledgers(specs, seed, AWKWARD, unit=draw.choice([7, 15]), when_short=when_short)
    assert sum(map(len, played)) > 1000
    for spec, plain, with_idle_key in zip(specs[1::2], played[::2], played[1::2], strict=True):
        assert with_idle_key.equals(plain), spec


def _steps(**idle):
    one, two = (
        {"stake": 2, "win": "one", "loss": "two"},
        {"stake": 3.5, "win": "one", "loss": "one"},
    )
    steps = {"one": one, "two": two | idle.pop("two", {}), **idle.pop("further", {})}
    return {"pick": {"side": "chop"}, "steps": steps, **idle}


def test_each_idle_key_of_a_step_or_a_size_changes_nothing(ledgers):
    unreached = {"x": {"side": "dragon7", "paper": True, "win": "one", "loss": "x"}}
    leads = [{"side": "chop", "when": {lead: 0}} for lead in ("banker_lead", "player_lead")]
    systems = [
        _steps(),
        _steps(two={"side": "chop"}),
        _steps(two={"paper": False}),
        _steps(further=unreached),
        _steps(stake={"max_units": 3.5}),
        _steps(shoe={"trailing_stop": 10**9}),
        _steps(pick={"rules": leads}),
        _steps(pick={"rules": [{"side": "T", "when": {"player_lead": 99}}, {"side": "chop"}]}),
    ]
    systems = [system | {"name": str(place)} for place, system in enumerate(systems)]
    specs = ["martingale", "martingale:factor=2.0", "dalembert", "dalembert:up=1,down=1.00"]
    played = ledgers([*specs, *systems], 1, AWKWARD, unit=7, bankroll=300, when_short="reset")
    assert played[0].equals(played[1]) and played[2].equals(played[3])
    assert len(played[4]) > 100 and all(ledger.equals(played[4]) for ledger in played[5:])


def test_a_built_in_progression_moves_on_a_refused_stake_however_it_is_written(bets):
    table = {"bets": {"banker": {}, "tie": {"closes_after_round": 1}}}
    as_dict = {"pick": {"side": "tie"}, "stake": {"progression": "dalembert"}}
    for strategy in ("dalembert:bet=tie", "dalembert:bet=tie,stop_win=1000000", as_dict):
        assert bets(strategy, "BBB B", table=table) == "T1 T4"


def test_a_built_in_progression_stands_still_on_paper_and_while_sitting_out(bets):
    assert bets("dalembert:wait_for_losses=2", "PPPBPPP") == "B1 B2 B1"
    assert bets("dalembert:stop_loss=3", "PPPP P") == "B1 B2 B3"


@pytest.mark.parametrize(
    ("shares", "shoes", "expected"),
    [
        ("banker-5/tie-1", "PTPB", "B5 T1 " * 4),  # the tie nets a win, which ends the run
        ("banker-1/tie-2", "BBB", "B1 T2 B1 T2 P1 T2"),  # Banker wins, but the round is lost
        ("banker-1/tie-1", "PBPB", "B1 T1 " * 3 + "P1 T1"),  # a net of nothing does not count
    ],
)
def test_switching_goes_by_the_net(bets, shares, shoes, expected):
    assert bets(f"flat:bets={shares},switch_after_losses=2", shoes) == expected.strip()


def test_switching_equals_python_stake_for_stake(ledgers):
    def by_hand(view):
        notes = view.memory
        if view.round == 1:
            notes.update(side="banker", run=0)
        elif profit := view.just_settled.profit:
            sign = np.sign(profit)
            notes["run"] = notes["run"] + sign if np.sign(notes["run"]) == sign else sign
            if notes["run"] in (-2, 3):
                notes.update(side="player" if notes["side"] == "banker" else "banker", run=0)
        return {notes["side"]: 30, "tie": 10, "panda8": 10}

    spec = "flat:bets=banker-3/tie-1/panda8-1,switch_after_losses=2,switch_after_wins=3"
    of_keys, of_python = ledgers([spec, by_hand], 5, "ez", bankroll=10**5)
    assert len(of_keys) > 600
    assert of_keys.equals(of_python)


def test_a_dict_keeps_its_other_keys_beside_functions(bets):
    functions = {"pick": lambda view: {"banker": view.unit}, "stake": lambda view: view.unit}
    assert bets({**functions, "shoe": {"stop_loss": 2}}, "PPPP") == "B1 B1"
    with pytest.raises(advisor.AdvisorError, match="Did you mean 'shoe'"):
        bets({**functions, "sho": {"stop_loss": 2}}, "PPPP")

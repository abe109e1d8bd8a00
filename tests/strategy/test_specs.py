"""Any pick with any size, specs with no file, and the commands that run a system."""

import io
import json
import sys
from itertools import product
from pathlib import Path

import pytest

import advisor
from advisor.strategy.specs import absolute_spec, parse_spec

SHOES = "BBPPPBTPBBBP PPPBPB"
FOLLOW = """def strategy(view):
    seen = [each for each in view.results if each != "tie"]
    return {seen[-1]: view.unit} if seen else None
"""
DOUBLING = """def size(view, most=4):
    assert list(view.pick.values()) == [1]
    if not view.last or view.last.result == "won":
        return view.unit
    (stake,) = view.last.stakes.values()
    if view.last.result == "pushed":
        return stake
    return 2 * stake if stake < most * view.unit else view.unit
"""


@pytest.fixture
def parts(system):
    system(FOLLOW, "follow.py")
    system(DOUBLING, "size.py")
    system('[pick] | side = "follow" | [stake] | ladder = [9]', "follow.toml")
    system('[pick] | side = "tie" | [stake] | ladder = [1, 2, 4]', "size.toml")


@pytest.mark.usefixtures("parts")
@pytest.mark.parametrize("extra", ["", ",wait_for_losses=1,stop_loss=3"])
def test_any_pick_with_any_size(bets, extra):
    expected = bets(f"1-2-4:bet=follow{extra}", SHOES)
    assert expected.startswith("P1 B1 B1 P2 B4 B1 P2" if extra else "B1 B1 P2 P1 P1 B2 B2 P4 B1")
    sizes = ("martingale,losses=3", "1-2-4", "size.toml", "size.py")
    for pick, size in product(("follow.toml", "follow.py", "follow-five-steps"), sizes):
        assert bets(f"{pick}:size={size}{extra}", SHOES) == expected, (pick, size)
    assert bets(f"martingale:bet=follow,losses=3{extra}", SHOES) == expected


@pytest.mark.usefixtures("parts")
def test_picks_by_the_cards_with_any_size_and_any_pick_with_kelly(system):
    system('def strategy(view): return {"dragon7": view.unit}', "dragon.py")
    system('[pick] | side = "dragon7"', "dragon.toml")
    specs = [f"count:size={size}" for size in ("martingale,losses=3", "size.toml", "size.py")]
    specs += ["kelly:bet=dragon7", "dragon.toml:size=kelly", "dragon.py:size=kelly"]
    shoes = advisor.simulate_shoes(8, seed=4, table="ez")
    played = advisor.run_backtest(shoes, specs, bankroll=10**5).strategies
    figures = [(figures.bets, figures.wagered, figures.profit) for figures in played]
    assert figures[0][0] > 10 and figures[3][0] > 10
    assert figures[:3] == [figures[0]] * 3
    assert figures[3:5] == [figures[3]] * 2
    assert played[5].by_bet["dragon7"].bets == played[3].by_bet["dragon7"].bets


@pytest.mark.parametrize(
    ("spec", "expected"),
    [
        ("flat:repeat=BPP", "B1 P1 P1 B1 P1"),
        ("martingale:after=B-B/PP-P", "B1 B1 P2"),
        ("system:after=bp:b,ladder=3", "B3"),
        ("guetting:progression=dalembert", "B1 B1 B1 B2 B3"),
        ("1-2-4", "B1 B1 B1 B2 B4"),
        ("1-3-2:on_win=next,on_loss=back-2,bet=B", "B1 B3 B2 B1 B1"),
        ("flat:bets=before-last-2/tie-1", "B2 T1 B2 T1 P2 T1"),
        ("paroli:stop_win=2", "B1 B2"),
        ("martingale:bet=P,factor=3", "P1 P3 P9 P1 P1"),
        ("rest-after-two:steps.rest.stake=0", "B1 B1 B1 B1"),
        ("guetting:max_units=1.5,progression=dalembert", "B1 B1 B1 B1.5 B1.5"),
    ],
)
def test_specs_need_no_file_and_no_quoting(bets, spec, expected):
    assert bets(spec, "BBPPB") == expected


def test_a_dict_and_functions_in_it(bets):
    pick, stake = {"side": "follow"}, {"ladder": (1, 2, 4)}
    functions = {}
    exec(FOLLOW + DOUBLING, functions)
    expected = bets("1-2-4:bet=follow", SHOES)
    for pair in product((pick, functions["strategy"]), (stake, functions["size"])):
        assert bets(dict(zip(("pick", "stake"), pair, strict=True)), SHOES) == expected
    assert bets({}, SHOES) == bets("flat", SHOES)
    assert (pick, stake) == ({"side": "follow"}, {"ladder": (1, 2, 4)})


def test_a_function_keeps_its_own_parameters(system, bets):
    system('def strategy(view, size=1, stop_win=0): return {"tie": size * view.unit}', "own.py")
    assert bets("own.py:size=3,stop_win=1", "TT") == "T3 T3"


@pytest.mark.usefixtures("parts")
@pytest.mark.parametrize("spec", ["follow.py", "follow.toml:size=size.py", "count:size=size.py"])
def test_a_stored_spec_runs_no_python(system, spec):
    for name in ("follow.py", "size.py"):
        system("open('ran', 'w').close()", name)
    with pytest.raises(advisor.UsageError, match="this is Python"):
        parse_spec(spec, advisor.load_table("ez"), allow_python=False)
    assert not Path("ran").exists()


@pytest.mark.usefixtures("parts")
def test_an_absolute_spec_works_from_another_folder(bets, tmp_path_factory, monkeypatch):
    specs = [absolute_spec(spec) for spec in ("follow.toml:size=size.toml", "31:size=size.toml")]
    monkeypatch.chdir(tmp_path_factory.mktemp("elsewhere"))
    assert [bets(spec, "PBP") for spec in specs] == ["P1 B2", "B1 B2 B1"]


@pytest.mark.parametrize(
    ("key", "value", "before", "after"),
    [
        ("wait_for_losses", "2", "losses = 1", "losses = 2"),
        ("shoe.stop_win", "3", "stop_win = 9", "stop_win = 3"),
        ("stop_loss", "2", "stop_loss = 8", "stop_loss = 2"),
        ("steps.two.stake", "5", "stake = 2", "stake = 5"),
        ("from_round", "30", "from_round = 5", "from_round = 30"),
        ("rules.1.bets.tie", "2", "tie = 1", "tie = 2"),
    ],
)
def test_a_sweep_of_a_number_equals_editing_it(system, key, value, before, after):
    text = """[pick]
        wait_for_losses = 1
        rules = [{ bets = { banker = 4, tie = 1 }, when = { from_round = 5 } }]
        [steps]
        one = { stake = 1, win = "one", loss = "two" }
        two = { stake = 2, win = "one", loss = "one" }
        [shoe]
        stop_win = 9
        stop_loss = 8"""
    shoes = advisor.simulate_shoes(6, seed=5)

    def wagered(text, vary):
        return advisor.run_sweep(shoes, system(text), vary, workers=1).results[0].wagered

    edited, as_it_is = (wagered(t, {"unit": [10]}) for t in (text.replace(before, after), text))
    assert wagered(text, {key: [value]}) == edited != as_it_is


@pytest.mark.usefixtures("parts")
@pytest.mark.parametrize(
    "spec", ["follow.toml:size=size.toml", "follow.py:size=size.toml", "follow.toml:size=size.py"]
)
def test_live_stakes_as_a_backtest_does(baccarat, monkeypatch, spec):
    spec += ",wait_for_losses=1"
    items = "".join(f"result {side}\n" for side in ("banker", "player", "banker", "tie", "player"))
    typed = io.BytesIO(f"{items}result player\nundo\n".encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(typed))
    done = baccarat("live", "--json", "--strategy", spec)
    stakes = [json.loads(line)["strategy"]["stakes"] for line in done.out.splitlines()[-7:]]
    assert stakes == [
        {},
        {"player": 10},
        {"banker": 20},
        {"banker": 20},
        {"player": 40},
        {},
        {"player": 40},
    ]


def test_workers_give_the_same(system):
    shoes, mine = advisor.simulate_shoes(600, seed=6), system('[pick] | repeat = "BPP"')
    specs = [f"{mine}:size=guetting,stop_win=9", "follow-natural:wait_for_losses=1"]
    specs += ["pbppbb:steps.two.side=random"]
    one, two = (advisor.run_backtest(shoes, specs, trip_shoes=3, workers=n) for n in (1, 2))
    assert one.to_json() == two.to_json()


@pytest.mark.parametrize(
    ("spec", "follows_results", "reads_cards"),
    [
        ("template-bbpp", False, False),
        ("switch-after-two", False, False),
        ("follow-natural", False, False),
        ("1-2:on_loss=stay", False, False),
        ("ride-once", True, False),
        ("flat:ladder=1,at_end=stop", True, False),
        ("flat:wait_for_losses=1", True, False),
        ("before-last-to-five", False, False),  # only a stop that applies follows results
        ("flat:wait_for_wins=1", True, False),
        ("pbppbb", True, False),
        ("flat:bet=random,max_units=1", False, False),
        ("flat:tags=dragon7,trigger=4", False, True),
    ],
)
def test_traits(spec, follows_results, reads_cards):
    traits = parse_spec(spec, advisor.load_table()).traits
    assert (traits.follows_results, traits.reads_cards) == (follows_results, reads_cards)

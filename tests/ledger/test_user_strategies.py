import gc
import json
from pathlib import Path

import numpy as np
import pytest

SHOE = "shoe,round,player,banker\nA,1,9 K,K 8\nA,2,K K,9 K\nB,1,8 K,8 Q\n"


@pytest.fixture
def run(baccarat):
    def backtest(source, *options, parameters="", shoe=SHOE):
        Path("shoe.csv").write_text(shoe)
        Path("strategies.py").write_text(source)
        return baccarat(
            "backtest", "shoe.csv", "--strategy", f"strategies.py{parameters}", "--json", *options
        )

    return backtest


def test_what_a_strategy_sees(run):
    done = run("""import json
def strategy(view):
    view.memory["calls"] = view.memory.get("calls", 0) + 1
    seen = view.round, view.results, view.bankroll, view.last, view.unseen[0], view.ranks["K"]
    print(json.dumps([*seen, view.memory["calls"], round(view.ev["player_pair"], 4)]))
    return {"banker": view.unit}
""")
    assert [json.loads(line) for line in done.err.splitlines()] == [
        [1, [], 1000, None, 128, 32, 1, -0.1036],
        [2, ["player"], 990, [{"banker": 10}, -10, "lost"], 126, 30, 2, -0.1035],
        [1, [], 999.5, [{"banker": 10}, 9.5, "won"], 128, 32, 3, -0.1036],
    ]
    assert done.json["strategies"][0]["profit"] == -0.5


def test_no_array_can_be_reached_from_the_view(run, monkeypatch):
    views = []
    monkeypatch.setattr(json, "kept_by_test", views, raising=False)
    run("import json\ndef strategy(view): json.kept_by_test.append(view)")
    reached, seen = list(views), set()
    while reached:
        value = reached.pop()
        assert not isinstance(value, np.ndarray) and not callable(value)
        if id(value) not in seen:
            seen.add(id(value))
            reached += [part for part in gc.get_referents(value) if not isinstance(part, type)]
    assert len(views) == 3


def test_parameters_take_the_type_of_their_default(run):
    source = "def strategy(view, side='banker', units=1, on=False): return {side: units * on * 1.1}"
    found = run(source, parameters=":side=player,units=3,on=true").json["strategies"][0]
    assert found["by_bet"].keys() == {"player"}
    assert found["largest_stake"] == 3.3
    assert "Did you mean 'units'?" in run(source, parameters=":unit=3").err


def test_each_trip_loads_the_file_afresh(run):
    source = "calls = []\ndef strategy(view):\n    calls.append(1)\n    return {'tie': len(calls)}"
    assert run(source).json["strategies"][0]["wagered"] == 1 + 2 + 3
    assert run(source, "--trip-shoes", 1).json["strategies"][0]["wagered"] == 1 + 2 + 1


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 1 / (view.round - 2) and None", "line 2, at shoe A, round 2: ZeroDivisionError"),
        ("raise SystemExit", "line 2, at shoe A, round 1: SystemExit"),
        ("return {", "line 2: SyntaxError"),
        ("return {'banker': -1}", "round 1: the stake on banker is '-1'"),
        ("return {'banker': float('nan')}", "the stake on banker is 'nan'"),
        ("return {'banker': float('inf')}", "the stake on banker is 'inf'"),
        ("return {'banker': '10'}", "Use a number"),
        ("return {'bankr': 1}", "Did you mean 'banker'?"),
        ("return 'banker'", "Return stakes by bet"),
    ],
)
def test_errors_name_the_place(run, body, words):
    done = run(f"def strategy(view):\n    {body}\n")
    assert (done.code, done.out) == (1, "")
    assert words in done.err


@pytest.mark.parametrize(
    ("body", "words"), [("view.ev", "without cards"), ("{'player_pair': 1}", "needs ranks")]
)
def test_asking_for_what_the_file_lacks(run, body, words):
    assert words in run(f"def strategy(view): return {body}", shoe="winner\nbanker\nplayer\n").err


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("martingal", "Did you mean 'martingale'?"),
        ("flat:bett=tie", "Did you mean 'bet'?"),
        ("flat:bet=folow", "Did you mean 'follow'?"),
        ("flat:bet=dragon7", "has no bet 'dragon7'"),
        ("flat:banker", "key=value"),
        ("count:bet=tie", "give both tags and trigger"),
        ("count:bet=tie,tags=1,2,trigger=1", "ten tags"),
        ("kelly:fraction=nan", "not a number"),
        ("paroli:wins=0", "from 1 to 30"),
        ("nowhere.py", "cannot read it"),
    ],
)
def test_bad_specs(baccarat, spec, words):
    done = baccarat("backtest", "--simulate", 1, "--strategy", spec)
    assert done.code == 2
    assert words in done.err

"""The Python API, as an analyst would use it."""

import dataclasses
import pickle
import random
from functools import partial
from pathlib import Path

import polars as pl
import pytest

import advisor
from advisor import DataError, Estimate, UsageError, run_backtest, run_sweep, simulate_shoes

NIGHT = "shoe,round,player,banker\nA,1,9 K,K 8\nA,2,K K,9 K\nB,1,8 K,8 Q\nB,2,9 Q,K 8\n"


@pytest.fixture
def night(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("night.csv").write_text(NIGHT)
    return advisor.read_shoes("night.csv")


def on_player(view, units=1):
    return {"player": units * view.unit}


def test_to_json_is_what_the_command_prints(baccarat):
    words = "--simulate 8 --seed 3 --table ez --trip-shoes 2 --unit 7.5 --stop-loss 200 --json"
    shoes = simulate_shoes(8, seed=3, table="ez")
    same = {"trip_shoes": 2, "unit": 7.5, "stop_loss": 200}
    printed = baccarat("backtest", *words.split(), "--strategy", "count", "--strategy", "paroli")
    assert run_backtest(shoes, ["count", "paroli"], **same).to_json() == printed.json
    printed = baccarat("sweep", *words.split(), "--strategy", "count", "--vary", "trigger=2,4")
    assert run_sweep(shoes, "count", {"trigger": [2, 4]}, **same).to_json() == printed.json


def test_every_json_key_is_an_attribute_of_a_frozen_result(night):
    result = run_backtest(night, "flat", trip_shoes=1)
    (flat,) = result.strategies
    for typed in (result, flat, flat.trips):
        for key, value in typed.to_json().items():
            held = getattr(typed, key)
            assert isinstance(value, dict | list) or held == value
        with pytest.raises(dataclasses.FrozenInstanceError):
            typed.count = 0


def test_an_estimate_is_a_float_that_knows_its_uncertainty():
    estimate = pickle.loads(pickle.dumps(Estimate(1.5, 0.25, (1.0, 2.0))))
    assert (estimate + 1, estimate.error, estimate.interval, f"{estimate}") == (
        2.5,
        0.25,
        (1, 2),
        "1.5",
    )
    with pytest.raises(AttributeError):
        estimate.error = 0


def test_functions_dicts_and_frames(night):
    frame = pl.read_csv("night.csv")
    table = {"extends": "standard", "bets": {"player": {"pays": 2}}}
    result = run_backtest(frame, [on_player, partial(on_player, units=3), "flat"], table=table)
    assert result.summary.select("name", "profit", "wins", "losses", "pushes").rows() == [
        ("on_player", 30, 2, 1, 1),
        ("on_player", 90, 2, 1, 1),
        ("flat", -10.5, 1, 2, 1),
    ]
    ledger = result.ledger.filter(strategy="flat")
    assert ledger.select("shoe", "round", "result", "profit", "bankroll").rows() == [
        ("A", 1, "lost", -10, 990),
        ("A", 2, "won", 9.5, 999.5),
        ("B", 1, "pushed", 0, 999.5),
        ("B", 2, "lost", -10, 989.5),
    ]


def test_a_long_backtest_gives_its_ledger_too(monkeypatch):
    asked = simulate_shoes(6, seed=1), ["oscar", on_player]
    kept = run_backtest(*asked).ledger
    monkeypatch.setattr("advisor.jobs.backtest.api._MOST_TO_KEEP", 0)
    assert run_backtest(*asked).ledger.equals(kept)


def test_a_function_can_be_swept(night):
    swept = run_sweep(
        night, on_player, {"units": range(1, 4), "rebate": [0]}, rebate_on="lost", rebate=1
    )
    assert swept.summary.select("units", "wagered").rows() == [(1, 20), (2, 40), (3, 60)]


def test_prices_stand_before_their_round_and_join_to_it(night):
    for shoes in (night, simulate_shoes(2, seed=1)):
        priced = advisor.price_rounds(shoes, table="ez")
        joined = shoes.rounds.join(
            priced, on=["shoe", "round"], suffix="_ev", maintain_order="left"
        )
        assert len(joined) == len(shoes.rounds)
        first, second = joined.head(2).rows(named=True)
        seen = f"{first['burn'] or ''} {first['player']} {first['banker']}"
        exact = advisor.price(advisor.Shoe().without(seen), "ez").bets
        assert second["dragon7"] == pytest.approx(exact["dragon7"].ev, abs=1e-13)
        assert second["banker_ev"] == pytest.approx(exact["banker"].ev, abs=1e-13)


def test_it_prints_nothing_and_leaves_random_alone(night, capsys):
    random.seed(5)
    before = random.getstate()
    result = run_backtest(night, lambda view: {"tie": random.randint(1, 9)})
    assert result.report("page.html") == Path("page.html")
    assert random.getstate() == before
    assert capsys.readouterr() == ("", "")


def test_each_strategy_has_its_own_random_numbers():
    def by_module(view):
        return {"tie": random.randint(1, 99)}

    def by_view(view):
        return {"tie": view.random.randint(1, 99)}

    def wagered(*strategies):
        shoes = simulate_shoes(300, seed=1, decks=1)  # more than one batch
        result = run_backtest(shoes, strategies, bankroll=10**7, trip_shoes=290)
        return [strategy.wagered for strategy in result.strategies]

    (module_alone,), (view_alone,) = wagered(by_module), wagered(by_view)
    assert wagered(by_view, by_module, by_module) == [view_alone, module_alone, module_alone]


def test_a_notebook_shows_users_text_as_text(night):
    def strategy(view):
        return None

    strategy.__name__ = "<b>$x$"
    result = run_backtest(night, strategy)
    assert "&lt;b&gt;$x$: Made no bet" in result._repr_html_()
    assert repr(result).startswith("Backtest. 2 shoes, 4 rounds")


@pytest.mark.parametrize(
    ("keywords", "option", "in_python", "in_a_command"),
    [
        ({"stop_loss": -1}, "--stop-loss=-1", "stop_loss: -1 is out", "--stop-loss: -1 is out"),
        (
            {"trip_shoes": 0},
            "--trip-shoes=0",
            "trip_shoes: use a whole",
            "--trip-shoes: use a whole",
        ),
        ({"rebate_on": "lost"}, "--rebate-on=lost", "as in rebate=1.2", "as in --rebate 1.2"),
        ({"risk": 100}, "--risk=100", "risk: use", "--risk: use"),
    ],
)
def test_errors_name_a_keyword_or_an_option(
    night, baccarat, keywords, option, in_python, in_a_command
):
    with pytest.raises(UsageError, match=in_python) as raised:
        run_backtest(night, "flat", **keywords)
    assert "--" not in str(raised.value)
    assert in_a_command in baccarat("backtest", "night.csv", "--strategy", "flat", option).err


def test_slips(night):
    with pytest.raises(TypeError, match="Did you mean 'bankroll'"):
        run_backtest(night, "flat", bankrol=5)
    with pytest.raises(UsageError, match="a name, a path"):
        run_backtest(night, [7])
    with pytest.raises(UsageError, match="same table"):
        run_backtest(simulate_shoes(1, table="ez"), "flat", decks=6)
    with pytest.raises(
        DataError, match=r"<lambda>, line \d+, at shoe A, round 1: ZeroDiv"
    ) as raised:
        run_backtest(night, lambda view: 1 / 0)
    assert isinstance(raised.value.__cause__, ZeroDivisionError)

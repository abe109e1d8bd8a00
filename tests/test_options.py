"""An option is declared once, and the command, the keyword, a sweep and a journal follow."""

from pathlib import Path

import pytest

import advisor
from advisor import AdvisorError, run_backtest, run_sweep, simulate_shoes
from advisor.jobs.backtest.options import PlayKeywords
from advisor.live.journals import KEPT
from advisor.options import MoneyKeywords, ReadingKeywords
from advisor.settings import declared

BASE = {"simulate": 4, "seed": 1, "trip_shoes": 1, "bankroll": 200}
# For each option that can change a figure, a value other than its default.
OTHER_VALUE = {
    "table": "ez",
    "decks": 6,
    "shuffle": "round",
    "pays": "banker=2",
    "commission": 4,
    "rebate": 2,
    "rebate_on": "staked",
    "cut": 350,
    "seed": 2,
    "simulate": 3,
    "bankroll": 500,
    "unit": 5,
    "when_short": "reset",
    "stop_loss": 30,
    "win_goal": 30,
    "strict_stop_loss": True,
    "trip_rounds": 5,
    "loss_rebate": 10,
    "rounds_per_hour": 40,
    "trip_shoes": 2,
    "risk": 50,
}


def test_the_sweeps_below_cover_every_option_that_simulated_shoes_have():
    assert OTHER_VALUE.keys() == declared(PlayKeywords).keys() - {
        *declared(ReadingKeywords),
        "on_problem",
    }


@pytest.mark.parametrize(("name", "value"), OTHER_VALUE.items())
def test_a_swept_option_gives_the_figures_of_a_backtest_with_it(name, value):
    base = BASE | {"rebate": 1, "rebate_on": "lost"}
    if name == "strict_stop_loss":
        base["stop_loss"] = 40

    def figures(strategy):
        trips = strategy.trips
        return strategy.profit, strategy.units_per_hour, trips.count, trips.risk

    (swept,) = run_sweep(None, "martingale", {name: [value]}, **base).results
    (changed,) = run_backtest(None, "martingale", **base | {name: value}).strategies
    (usual,) = run_backtest(None, "martingale", **base).strategies
    assert figures(swept) == figures(changed) != figures(usual)


def test_a_way_of_reading_can_be_swept(tmp_path):
    (file := tmp_path / "shoes.txt").write_text("BBBBPPPBPBPP\n" * 3)
    swept = run_sweep(file, "martingale", {"order": ["oldest-first", "newest-first"]})
    assert [setting.largest_stake for setting in swept.results] == [80, 80]
    assert len({setting.profit for setting in swept.results}) == 2


def test_a_strategys_parameter_comes_before_an_option_of_its_name():
    def strategy(view, risk=1):
        return {"player": risk}

    def wagered(key):
        return [s.largest_stake for s in run_sweep(None, strategy, {key: [2, 3]}, **BASE).results]

    assert (wagered("risk"), wagered("trip.risk")) == ([2, 3], [1, 1])


def test_a_journal_saves_every_option_for_money():
    assert declared(MoneyKeywords).keys() <= set(KEPT)


@pytest.mark.parametrize(
    ("command", "note"),
    [
        ("odds --kelly-fraction 1", "--kelly-fraction has no effect without --bankroll."),
        ("backtest --simulate 1 --strategy flat --risk 1", "--risk has no effect without --trip"),
        ("sweep --simulate 1 --strategy flat --unit 5 --vary unit=1,2", "--unit has no effect"),
    ],
)
def test_an_option_without_effect_gets_a_note(baccarat, command, note):
    assert any(note in said for said in baccarat(*command.split(), "--json").json["notes"])


def test_an_option_with_effect_gets_no_note(baccarat):
    assert "no effect" not in baccarat("odds", "--kelly-fraction", 1, "--bankroll", 10).out


@pytest.mark.parametrize(
    "wrong", [object(), 1.5, [None], {"x": None}, b"x"], ids=lambda v: type(v).__name__
)
def test_a_wrong_argument_raises_an_advisor_error(wrong, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shoes = simulate_shoes(2, seed=1)
    calls = [
        lambda: run_backtest(wrong, "flat"),
        lambda: run_backtest(shoes, [wrong]),
        lambda: run_backtest(shoes, "flat", progress=wrong),
        lambda: run_backtest(shoes, "flat").report(wrong),
        lambda: run_sweep(shoes, "flat", wrong),
        lambda: advisor.run_study(wrong),
        lambda: advisor.run_study("tie", shoes=2, tags=wrong),
        lambda: advisor.run_study(shoes=2, action=wrong),
        lambda: advisor.run_patterns(shoes, after=wrong),
        lambda: advisor.run_audit(wrong),
        lambda: advisor.run_rebate(15, bet=wrong),
        lambda: advisor.price_rounds(shoes, bets=wrong),
        lambda: advisor.explain_strategy(wrong),
        lambda: simulate_shoes(wrong),
        lambda: shoes.write(wrong),
    ]
    for name in ("table", "pays", "trip_shoes", "when_short", "ledger", "workers", "show_shoe"):
        calls.append(lambda name=name: run_backtest(shoes, "flat", **{name: wrong}))
    for call in calls:
        with pytest.raises(AdvisorError):
            call()
    assert not list(Path().iterdir())

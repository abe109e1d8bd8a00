"""What a backtest or a sweep says first, and the figures behind it."""

import io
import sys
from pathlib import Path

import pytest

from advisor import run_backtest, run_sweep, simulate_shoes
from tests.conftest import screen_lines

BANKER, PLAYER = 0.458597, 0.446247
LONG = "paroli:bet=before-last,stop_win=100,stop_loss=100,wins="
SYSTEMS = ("martingale", "flat", "1-3-2-6", "fibonacci:bet=follow", "against-three")


def each(*specs):
    return " ".join(f"--strategy {spec}" for spec in specs)


@pytest.fixture(autouse=True)
def _few_other_players(monkeypatch):
    """Simulating them would take most of the time."""
    monkeypatch.setattr("advisor.jobs.backtest.other_players._MOST_PLAYERS", 20)


@pytest.fixture
def said(baccarat, monkeypatch):
    """The default output on a terminal of 80 columns, which must fit it."""
    monkeypatch.setenv("COLUMNS", "80")

    def run(words):
        done = baccarat(*words.split(), "--no-report")
        assert done.code == 0, done.err
        assert screen_lines(done.out) <= 22
        return " ".join(done.out.split())

    return run


@pytest.fixture
def backtest(tmp_path):
    def run(shoes, strategies, **options):
        (path := tmp_path / "shoes.txt").write_text("\n".join(shoes.split()))
        return run_backtest(path, strategies, shoe_per="line", **options)

    return run


@pytest.mark.parametrize(
    ("words", "phrases"),
    [
        (
            f"backtest --simulate 3 --trip-shoes 1 --win-goal 100 {each(*SYSTEMS)}",
            ["None has an edge", "Flat Banker costs", "more than 91% of the time", *SYSTEMS],
        ),
        (
            "backtest --simulate 30 --strategy martingale --win-goal 900 --stop-loss 990",
            ["6 times in a row, staking 10, 20, 40, 80, 160 and 320", "As 30 trips of one shoe"],
        ),
        (
            "backtest --simulate 20 --trip-shoes 1 --strategy against-three",
            ["You need a bankroll of ", "of trips ended ahead", "only because it stakes less"],
        ),
        (
            f"backtest --simulate 1 --unit 900 {each(*(f'{LONG}{n}' for n in range(1, 12)))}",
            ["more.", "wins=1"],
        ),
        (
            "backtest --simulate 2 --shuffle round --table ez --strategy count",
            ["Made no bet", "reshuffles every round"],
        ),
        (
            "backtest --simulate 2 --trip-shoes 1 --trip-rounds 200 --strategy flat",
            ["To play 200, raise --trip-shoes"],
        ),
        (
            "sweep --simulate 2 --strategy flat --vary unit=1:30:1",
            ["No setting wins", "unit=1 ", "more."],
        ),
    ],
    ids=["five", "bust", "bankroll", "many", "reshuffled", "short trips", "sweep"],
)
def test_the_answer_fits_one_screen(said, words, phrases):
    output = said(f"{words} --seed 1")
    assert [phrase for phrase in phrases if phrase not in output] == []
    assert not any(term in output.lower() for term in ("interval", "desirability", "units"))


def test_the_ranking_goes_by_expected_profit_and_not_by_luck(backtest):
    result = backtest("TPT", ["flat:bet=tie", "flat:bet=player", "flat"])
    assert result.comparison.ranking == ("flat", "flat:bet=player", "flat:bet=tie")
    assert "flat:bet=tie won most here; chance alone" in result.comparison.conclusion


def test_flat_banker_is_the_yardstick_unasked(backtest):
    conclusion = backtest("BP" * 20, "flat:bet=player", unit=25).comparison.conclusion
    assert "it loses 1.24 of every 100" in conclusion
    assert "Flat Banker, at 25 for 40 rounds, costs 10.58 (1.06 per 100)" in conclusion


@pytest.mark.parametrize(
    ("rival", "chance"),
    [
        ("flat:bet=player,stop_win=99", PLAYER),  # the same stakes are no second chance
        ("flat:bet=banker", PLAYER + BANKER),
    ],
)
def test_the_best_of_several_allows_for_how_alike_they_are(backtest, rival, chance):
    """Banker wins 9.50 on the one round. Player would have won as much, had it come."""
    winner = "B" if "banker" in rival else "P"
    comparison = backtest(winner, ["flat:bet=player", rival]).comparison
    assert comparison.chance_of_such_a_best == pytest.approx(chance, abs=0.01)


def test_a_trip_that_ends_early_is_played_again_as_short_trips():
    shoes = simulate_shoes(5, seed=1)
    bust, whole = run_backtest(shoes, ["martingale", "flat"]).to_json()["strategies"]
    (asked,) = run_backtest(shoes, "martingale", trip_shoes=1).to_json()["strategies"]
    assert bust["as_trips"] == asked["trips"]
    assert "as_trips" not in whole | asked


def test_the_goal_its_ceiling_and_the_loss_when_it_is_missed(backtest):
    result = backtest("PP BBB BPB", "flat:bet=player", trip_shoes=1, bankroll=60, win_goal=20)
    assert result.to_json()["goal_ceiling"] == 0.75
    assert "20 up on 33% of trips, and loses about 20 when it does not" in repr(result)
    assert "player in" not in result.strategies[0].verdict
    assert "goal_ceiling" not in backtest("PP", "flat").to_json()


def test_a_bust_that_most_players_share_is_the_doing_of_the_staking(backtest):
    (found,) = backtest("BBB" + "BP" * 20, "martingale:bet=player", bankroll=70).strategies
    assert "the staking's doing" in found.verdict
    assert "3 times in a row, staking 10, 20 and 40" in found.remarks[0]
    (slow,) = backtest("BBP" * 6, "flat:bet=player", bankroll=70).strategies
    assert "sunk bit by bit from 70" in slow.remarks[0]


def test_settings_that_the_sample_cannot_tell_apart_are_level():
    swept = run_sweep(None, "count", "trigger=1,3,4,12", simulate=300, seed=1, table="ez")
    assert len(swept.to_json()["level_with_winner"]) == 1
    assert "For trigger, 3 and 4 are level" in swept.verdict


def test_with_no_file_it_takes_the_latest_journal_and_stakes_no_joined_round(baccarat, monkeypatch):
    asked = ("backtest", "--strategy", "martingale", "--json")
    assert "--simulate 1000" in baccarat(*asked).err
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"join PPPPP p b")))
    assert baccarat("live", "--winners-only", "--record", Path("night.jsonl")).code == 0
    (found,) = baccarat(*asked).json["strategies"]
    assert (found["bets"], found["wagered"], found["profit"]) == (2, 30, 9)

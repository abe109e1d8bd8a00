"""Simulated figures are held to the published ones within three standard errors."""

from math import hypot
from pathlib import Path

import pytest

from advisor.game.counts import PUBLISHED


@pytest.fixture
def study(baccarat):
    return lambda *words, shoes=2400: (
        baccarat("study", *words, "--shoes", shoes, "--seed", 7, "--json").json
    )


def assert_near(found, key, published, rounding):
    assert abs(found[key] - published) < 3 * hypot(found["standard_errors"][key], rounding)


def published(bet):
    return "--tags", ",".join(map(str, PUBLISHED[bet].tags)), "--trigger", PUBLISHED[bet].trigger


@pytest.mark.parametrize(
    ("bet", "frequency", "average_ev", "units", "correlation"),
    [
        ("dragon7", 0.0915, 0.0805, 0.599, 0.9642),
        ("panda8", 0.0461, 0.0632, 0.237, 0.9943),
        ("tie_7", 0.224, 0.1185, 2.16, None),
    ],
)
def test_published_counts(study, bet, frequency, average_ev, units, correlation):
    count = study(bet, *published(bet))["count"]
    assert_near(count, "frequency", frequency, 0.0003)
    assert_near(count, "average_ev", average_ev, 0.0001)
    assert_near(count, "units_per_shoe", units, 0.002)
    assert correlation in (None, round(count["correlation"], 4))


@pytest.mark.parametrize(
    ("bet", "tags", "trigger", "bets_a_shoe", "units"),
    [
        ("dragon7", "1,0,0,-1,-1,-1,-1,2,2,0", 33, 6.93, 0.542),
        ("panda8", "1,0,0,-1,-1,0,0,0,2,0", 35, 1.93, 0.088),
        ("panda8", "1,0,-1,-1,-1,0,0,-1,2,0,0,1,1", 35, 3.73, 0.153),
    ],
)
def test_published_running_counts(study, bet, tags, trigger, bets_a_shoe, units):
    """Stephen How's tags, against an independent simulation of them."""
    found = study(bet, "--cut", 16, "--tags", tags, "--trigger", trigger, "--count", "running")
    assert_near(found["count"], "frequency", bets_a_shoe / found["rounds_per_shoe"], 0.0003)
    assert_near(found["count"], "units_per_shoe", units, 0.002)


def test_ranking_and_perfect_play(study):
    ranking = {ranked["bet"]: ranked["perfect"] for ranked in study("--pays", "tie=9")["ranking"]}
    assert list(ranking)[:3] == ["player_pair", "banker_pair", "tie"]
    for bet, frequency, units in (
        ("player_pair", 0.0214, 0.187),
        ("tie", 0.0266, 0.0754),
        ("banker", 0.002, 0.0006),
    ):
        assert_near(ranking[bet], "frequency", frequency, 0.00005)
        assert_near(ranking[bet], "units_per_shoe", units, 0.00005)


@pytest.mark.parametrize(
    ("bet", "millionths"),
    [
        ("banker", [44.04, 52.23, 64.92, 115.72, -82.69, -113.24, -82.72, -50.15, -23.14, 18.76]),
        (
            "tie",
            [
                129.25,
                -239.24,
                -214.06,
                -292.36,
                -264.40,
                -1159.53,
                -1091.41,
                654.25,
                425.98,
                512.88,
            ],
        ),
    ],
)
def test_effects_of_removal(study, bet, millionths):
    effects = study(bet, *published("dragon7"), shoes=1)["effects_of_removal"]
    assert list(effects) == list("A23456789T")
    assert [round(effect * 1e6, 2) for effect in effects.values()] == millionths


def test_derived_true_and_running_counts_match_the_published_ones(study):
    derived, given = study("dragon7"), study("dragon7", *published("dragon7"))
    assert max(map(abs, derived["count"]["tags"])) == 2
    assert derived["count"]["units_per_shoe"] >= given["count"]["units_per_shoe"]
    running = derived["running_count"]
    assert (running["kind"], running["tags"]) == ("running", [1, 0, 0, -1, -1, -1, -1, 2, 2, 0])
    assert_near(derived["perfect"], "units_per_shoe", 0.695, 0.002)


def test_no_linear_count_for_pairs(study):
    found = study("player_pair", shoes=50)
    assert found["count"] is None
    assert "No linear count serves" in found["count_note"]


def test_six_seven_rule(study):
    rule = study("tie", *published("tie_7"))["six_seven"]
    assert_near(rule["9:1"], "frequency", 0.00455, 0.00001)
    assert_near(rule["9:1"], "false_alarms", 0.15, 0.005)
    assert_near(rule["9:1"], "misses", 0.85, 0.005)
    assert_near(rule["8:1"], "false_alarms", 0.88, 0.005)
    assert_near(rule["8:1"], "average_ev", -0.055, 0.0005)


def test_cut_card_curve_equals_dealing_to_each_cut(study, baccarat):
    found = study("dragon7", *published("dragon7"), shoes=200)
    curve = {point["cut_card"]: point for point in found["cut_card_curve"]}
    for cut in (14, 52):
        words = ("--simulate", 200, "--seed", 7, "--cut", cut, "--table", "ez", "--bankroll", 10**6)
        played = baccarat(
            "backtest",
            *words,
            "--strategy",
            "positive-ev:bet=dragon7",
            "--strategy",
            "count",
            "--json",
        )
        for key, strategy in zip(("perfect", "count"), played.json["strategies"], strict=True):
            assert curve[cut][key] == pytest.approx(strategy["expected_units_per_shoe"])
    limit, (low, high) = found["not_worth_from_cut"], found["not_worth_from_cut_interval"]
    assert low < limit < high
    before, at = (
        study("dragon7", *published("dragon7"), "--cut", cut, shoes=200)
        for cut in (limit - 1, limit)
    )
    assert at["perfect"]["units_per_shoe"] < 0.1 <= before["perfect"]["units_per_shoe"]


def test_net_of_a_compulsory_main_bet_equals_the_ledger(study, baccarat):
    Path("t.toml").write_text(
        'extends = "ez"\nremove = ["player"]\n[side_bets]\nmaximum = 25\nmax_share_of_main = 0.25\n'
        "closes_after_round = 75"
    )
    net = study("dragon7", "--table", "t.toml", *published("dragon7"), shoes=100)["net"]
    assert (net["stake"], net["main_stake"]) == (25, 100)
    words = ("--simulate", 100, "--seed", 7, "--table", "t.toml", "--unit", 25, "--bankroll", 10**6)
    (played,) = baccarat("backtest", *words, "--strategy", "count:main=banker", "--json").json[
        "strategies"
    ]
    assert net["count"]["profit_per_shoe"] == pytest.approx(played["expected_profit"] / 100)
    assert net["count"]["with_main_bet_every_round"] < 0


def test_the_verdict_flags_a_bet_that_needs_no_count_and_one_that_needs_a_finer_one(baccarat):
    faces = '[bets.faces]\nlines = [{ player = { ranks_in = ["J", "Q", "K"] }, pays = 20 }]'
    Path("t.toml").write_text(f'extends = "standard"\n{faces}')
    said = baccarat("study", "faces", "--table", "t.toml", "--shoes", 20, "--details").out
    assert "Faces pays too much: at +10.94% from a full shoe" in said  # 21 × 96·95 / (416·415) − 1
    assert " J " in next(
        line for line in said.splitlines() if line.startswith("Card")
    )  # the derived count has 13 tags

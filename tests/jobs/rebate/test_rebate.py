import shlex
from collections import defaultdict
from functools import cache
from math import sqrt
from pathlib import Path

import pytest

import advisor
from advisor.jobs.rebate import api, stopping
from tests.conftest import screen_lines

# Of all eight-deck sequences of six cards.
BANKER, PLAYER, TIE = (
    ways / 4_998_398_275_503_360
    for ways in (2_292_252_566_437_888, 2_230_518_282_592_256, 475_627_426_473_216)
)
DRAGON = (1 - 0.076113) / 41  # from its house edge at 40 to 1
ON_BANKER = ((95, BANKER), (-100, PLAYER), (0, TIE))
NEEDS_MAIN = {
    "extends": "ez",
    "side_bets": {"needs_main_bet": True},
    "bets": {"banker": {"minimum": 3}, "player": {"minimum": 3}, "player_pair": {}},
}


def paid(profit, percent):
    return profit * (1 - percent / 100) if profit < 0 else profit


def best_by_induction(moves, percent, horizon):
    """The best mean result from a profit, with some rounds still owed. Money is in hundredths."""

    @cache
    def best(profit, owed=0, free_to_leave=False, left=horizon):
        if not left or abs(profit) > 4000:
            return paid(profit, percent)
        terms = max(owed - 1, 0), free_to_leave and owed > 1, left - 1
        playing = sum(chance * best(profit + move, *terms) for move, chance in moves)
        if not owed:
            return max(playing, paid(profit, percent))
        return max(playing, profit) if free_to_leave else playing

    return best


def trips_by_enumeration(moves, result):
    """The chance of each final profit, and the mean rounds, by following the advice."""
    low, high = -round(100 * result.quit_at_loss), round(100 * result.quit_at_win)
    playing, ended, rounds, played = {0: 1.0}, defaultdict(float), 0, 0
    while sum(playing.values()) > 1e-12:
        rounds, played, later = rounds + sum(playing.values()), played + 1, defaultdict(float)
        for profit, chance in playing.items():
            for move, its_chance in moves:
                goes_on = low < profit + move < high or played < result.min_rounds
                (later if goes_on else ended)[profit + move] += chance * its_chance
        playing = later
    return ended, rounds


@pytest.mark.parametrize(
    ("bet", "percent", "loss", "win", "gain"),
    [
        ("banker", 10, 1.75, 1.70, 0.052964),
        ("banker", 15, 2.95, 2.80, 0.122472),
        ("banker", 20, 4.25, 3.95, 0.225319),
        ("player", 10, 2, 2, 0.048141),
        ("player", 15, 3, 3, 0.111423),
        ("player", 20, 4, 4, 0.203628),
    ],
)
def test_the_known_quit_points_and_gains(bet, percent, loss, win, gain):
    result = advisor.run_rebate(percent, bet=bet)
    assert (result.quit_at_loss, result.quit_at_win, round(result.gain, 6)) == (loss, win, gain)
    assert result.exact


def test_a_fixed_number_of_rounds_last_pays_where_it_is_known_to():
    found = [advisor.run_rebate(percent).pays_up_to.fixed_rounds for percent in (10, 15, 20)]
    assert found == [13, 32, 61]


@pytest.mark.parametrize(
    ("percent", "options", "moves"),
    [
        (15, {}, ON_BANKER),
        (15, {"min_rounds": 20}, ON_BANKER),
        (1, {"min_rounds": 3}, ON_BANKER),
        (10, {"stake": "1.33"}, ((126, BANKER), (-133, PLAYER), (0, TIE))),
        (45, {"bet": "tie"}, ((800, TIE), (-100, 1 - TIE))),
        (
            5,
            {"stake": 10, "rebate": 0.5, "rebate_on": "staked"},
            ((955, BANKER), (-995, PLAYER), (5, TIE)),
        ),
        (
            15,
            {"bet": "dragon7", "table": NEEDS_MAIN},
            ((4000, DRAGON), (200, BANKER - DRAGON), (-400, PLAYER), (-100, TIE)),
        ),
    ],
)
def test_every_figure_is_that_of_following_the_advice(percent, options, moves):
    result = advisor.run_rebate(percent, **options)
    ended, rounds = trips_by_enumeration(moves, result)

    def mean(value):
        return sum(value(profit / 100) * chance for profit, chance in ended.items())

    gain = mean(lambda profit: paid(profit, percent))
    truth = {
        "gain": gain,
        "rounds": rounds,
        "chance_of_win": mean(lambda profit: profit > 0),
        "chance_of_loss": mean(lambda profit: profit < 0),
        "expected_profit": mean(lambda profit: profit),
        "expected_rebate": mean(lambda profit: max(-profit, 0) * percent / 100),
        "standard_deviation": sqrt(mean(lambda profit: (paid(profit, percent) - gain) ** 2)),
    }
    assert {key: getattr(result, key) for key in truth} == pytest.approx(truth, rel=2e-5)


def test_no_rule_does_better_on_a_long_shot():
    best = best_by_induction(((800, TIE), (-100, 1 - TIE)), 45, 200)
    result = advisor.run_rebate(45, bet="tie")
    assert result.gain == pytest.approx(best(0) / 100)
    for row in result.profits.to_dicts():
        profit = round(100 * row["profit"])
        worth = (best(profit) - paid(profit, 45)) / 100
        assert row["worth_of_playing_on"] == pytest.approx(worth, abs=1e-6)


def test_each_kind_of_minimum_is_worth_what_induction_gives():
    best = best_by_induction(((100, PLAYER), (-100, BANKER), (0, TIE)), 10, 110)
    result = advisor.run_rebate(10, bet="player", min_rounds=8)
    played_out, free = ([best(0, n, leave) / 100 for n in range(26)] for leave in (False, True))
    assert result.minimums["played_out"].to_list() == pytest.approx(played_out, abs=1e-9)
    assert result.minimums["free_to_leave"].to_list() == pytest.approx(free, abs=1e-9)
    assert (result.gain, result.gain_if_free_to_leave) == pytest.approx((played_out[8], free[8]))
    assert played_out[result.stops_paying_at] <= 0 < played_out[result.stops_paying_at - 1]
    assert result.pays_up_to.played_out == result.stops_paying_at - 1
    assert free[result.pays_up_to.free_to_leave] > 0 == free[result.pays_up_to.free_to_leave + 1]


def test_a_rebate_below_the_break_even_of_one_round_is_not_played():
    # A rebate on stakes lost breaks even at 2.3707% on Banker.
    below, above = advisor.run_rebate(2.37), advisor.run_rebate(2.371)
    assert (below.gain, below.rounds, below.stops_paying_at) == (0, 0, 0)
    assert below.backtest_command is None
    assert "does not pay" in repr(below)
    assert above.gain > 0


def test_a_coarse_grid_is_said_so_and_is_as_good_as_it_says(monkeypatch):
    options = {"stake": "1.37", "min_rounds": 30}
    exact = advisor.run_rebate(20, **options)
    monkeypatch.setattr(stopping, "_MOST_CELLS", 400)
    monkeypatch.setattr(api, "_MOST_CELLS", 12_000)
    coarse = advisor.run_rebate(20, **options)
    assert (exact.exact, coarse.exact, len(coarse.notes)) == (True, False, 1)
    assert "the figures come from a coarser grid" in coarse.notes[0]
    assert coarse.gain == pytest.approx(exact.gain, abs=0.001 * exact.expected_rebate)


def test_a_compulsory_main_bet_is_added_and_named():
    result = advisor.run_rebate(30, bet="player_pair", table=NEEDS_MAIN)
    assert result.main_stakes == {"banker": 3}
    main_bet, approximate = result.notes
    assert "each round also has 3 on Banker" in main_bet
    assert approximate == "The figures are approximate: the two bets are taken as independent."
    assert result.expected_profit / result.rounds == pytest.approx(-0.103614 - 3 * 0.010183, 1e-4)


def test_the_default_stake_is_the_least_that_the_table_takes():
    assert advisor.run_rebate(15, table=NEEDS_MAIN).stake == 3


@pytest.mark.parametrize("arguments", ["20 --stake 100", "30 --bet dragon7 --table main.toml"])
def test_the_backtest_that_it_prints_agrees_with_it(baccarat, arguments):
    Path("main.toml").write_text(
        'extends = "ez"\n[side_bets]\nneeds_main_bet = true\n[bets.banker]\nminimum = 3\n'
        "[bets.player]\nminimum = 3\n"
    )
    advice = baccarat("rebate", *arguments.split(), "--json").json
    words = shlex.split(advice["backtest_command"])[1:]
    shoes, a_trip = (int(words[words.index(flag) + 1]) for flag in ("--simulate", "--trip-shoes"))
    to_stand_out = (8 * advice["standard_deviation"] / advice["gain"]) ** 2  # by 8 standard errors
    assert min(to_stand_out, 200_000 // a_trip) <= shoes / a_trip <= 2 * to_stand_out
    trips = 2500
    words[words.index("--simulate") + 1] = trips * a_trip
    (played,) = baccarat(*words, "--seed", 1, "--workers", 1, "--json").json["strategies"]
    low, high = played["trips"]["mean_profit_interval"]
    assert low < advice["gain"] < high
    assert (high - low) / 2 == pytest.approx(1.96 * advice["standard_deviation"] / 50, rel=0.05)
    assert played["loss_rebate"] / trips == pytest.approx(advice["expected_rebate"], rel=0.06)
    assert played["expected_profit"] / trips == pytest.approx(advice["expected_profit"], rel=0.06)


def test_the_command_prints_the_apis_json_and_writes_a_page(baccarat):
    found = baccarat("rebate", "15%", "--stake", 100, "--pays", "tie=9", "--json").json
    assert found == advisor.run_rebate(15, stake=100, pays={"tie": 9}).to_json()
    assert found["backtest_command"].endswith("--loss-rebate 15 --pays tie=9")
    shown = baccarat("rebate", 15, "--stake", 100, "--details").out
    for text in (shown, Path("rebate.html").read_text(encoding="utf-8")):
        assert "Quit on being 295.00 down or 280.00 up. That gains 12.25 a trip" in text
        assert "stops paying at a minimum of 37 rounds" in text
        assert "chances of a full shoe" in text


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("100", "below 100"),
        ("101", "not a percentage"),
        ("15 --stake 20000", "Banker takes 1 to 10,000"),
        ("15 --bet bankr", "Did you mean 'banker'"),
        ("15 --min-rounds 10001", "0 to 10,000"),
        ("15 --commission 0", "no house edge"),
        ("15 --stake 100 --rebate 1.05 --rebate-on staked", "over 100,000 rounds"),
    ],
)
def test_refusals(baccarat, arguments, words):
    done = baccarat("rebate", *arguments.split())
    assert done.code == 2
    assert words in done.err


def test_the_best_bet_is_the_best_of_every_bet_asked_for_alone():
    table = {"extends": "standard", "bets": {"tie_7": {"maximum": 50}}}
    offer = {"table": table, "min_rounds": 40}
    result = advisor.run_rebate(15, stake=100, **offer)
    stakes = dict.fromkeys(advisor.load_table(table).bets, 100) | {"tie_7": 50}
    gains = {
        bet: advisor.run_rebate(15, bet=bet, stake=stake, **offer).gain
        for bet, stake in stakes.items()
    }
    assert result.gain < 0 < max(gains.values())
    assert result.to_json()["best_bet"] == {
        "bet": max(gains, key=gains.get),
        "stake": 50,
        "gain": pytest.approx(max(gains.values())),
    }
    assert "A flat 100 on Banker does not pay" in repr(result)
    assert "(--bet tie_7)" in repr(result)
    assert "Only flat stakes were searched" in repr(result)


def test_a_bet_with_no_best_time_to_quit_is_named_and_not_ranked():
    result = advisor.run_rebate(1, pays={"tie": 10})
    assert result.bets_left_out == ("tie",)
    assert "leaving out tie" in repr(result)


def test_the_backtest_of_a_reshuffled_game_has_its_shuffle_and_its_longer_shoes():
    command = advisor.run_rebate(15, decks=1, shuffle="round").backtest_command
    assert "--trip-shoes 2 " in command
    assert command.endswith("--shuffle round")


@pytest.mark.parametrize(
    "arguments", ["15", "1", "30 --bet player_pair --table main.toml --min-rounds 50"]
)
def test_the_default_is_one_screen(baccarat, arguments):
    Path("main.toml").write_text(
        'extends = "standard"\n[side_bets]\nneeds_main_bet = true\ncloses_after_round = 50\n'
    )
    shown = baccarat("rebate", *arguments.split()).out
    assert 3 < screen_lines(shown) <= 23
    assert "deviation" not in shown

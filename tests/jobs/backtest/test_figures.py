"""Each reported figure against its value worked out another way."""

from math import sqrt

import numpy as np
import pytest
from scipy import stats

from advisor import Shoe, price, run_backtest, simulate_shoes

BANKER, PLAYER, TIE = (
    ways / 4_998_398_275_503_360
    for ways in (2_292_252_566_437_888, 2_230_518_282_592_256, 475_627_426_473_216)
)


@pytest.fixture
def backtest(tmp_path):
    """Winners only, a shoe a line, so that every round has the published chances."""

    def run(shoes, strategy="flat:bet=player", **options):
        (path := tmp_path / "shoes.txt").write_text("\n".join(shoes.split()))
        return run_backtest(path, strategy, shoe_per="line", **options)

    return run


def test_rates_and_their_intervals(backtest):
    (found,) = backtest("PPB BBBT PPPPBB", rounds_per_hour=60, unit=5).strategies
    assert (found.profit, found.wagered, found.rounds_played, found.shoes_played) == (0, 65, 13, 3)
    assert found.expected_return_on_staked == pytest.approx(PLAYER - BANKER)
    assert found.expected_units_per_shoe == pytest.approx((PLAYER - BANKER) * 13 / 3)
    assert found.expected_units_per_hour == pytest.approx((PLAYER - BANKER) * 60)
    assert found.units_per_shoe.interval == pytest.approx(
        stats.ttest_1samp([1, -3, 2], 0).confidence_interval()
    )
    variance = 1 - TIE - (PLAYER - BANKER) ** 2
    assert found.standard_deviation == pytest.approx(5 * sqrt(13 * variance))
    (won,) = backtest("PPB PPPT", rounds_per_hour=70).strategies
    assert (won.units_per_shoe, won.units_per_hour) == pytest.approx((2, 40))


def test_a_steady_sample_does_not_shrink_the_interval(backtest):
    (found,) = backtest("PPB PBP BPP").strategies
    known = sqrt(9 * (1 - TIE - (PLAYER - BANKER) ** 2)) / 3
    assert found.units_per_shoe.error == pytest.approx(known)


def test_score_is_the_desirability_index_squared(backtest):
    (found,) = backtest("BPTB", "flat:bet=tie", pays={"tie": 20}).strategies
    mean, spread = 21 * TIE - 1, 21 * sqrt(TIE * (1 - TIE))
    assert found.desirability_index == pytest.approx(1000 * mean / spread)
    assert found.score == pytest.approx(1e6 * mean**2 / spread**2)
    assert found.n0 == pytest.approx(spread**2 / mean**2)


def test_rounds_without_a_bet_count_as_watched(backtest):
    (found,) = backtest("TPPB", "flat:bet=follow").strategies
    assert (found.bets, found.bet_frequency, found.by_bet["player"].profit) == (2, 0.5, 0)


def test_how_trips_end(backtest):
    shoes = "BBBP PPPB PBPB BPTP TBPB"
    result = backtest(shoes, trip_shoes=1, bankroll=25, win_goal=30, risk=20)
    (found,) = result.strategies
    profits = [-20, 30, 0, 10, -10]
    assert {k: v for k, v in found.trips.stopped.items() if v} == {"short": 0.2, "win_goal": 0.2}
    assert (found.trips.ahead, found.trips.risk_of_ruin, found.final_bankroll) == (0.4, 0.2, 27)
    assert found.trips.mean_profit.interval == pytest.approx(
        stats.ttest_1samp(profits, 0).confidence_interval()
    )
    assert found.trips.ahead.interval == pytest.approx(stats.binomtest(2, 5).proportion_ci())
    assert found.trips.bankroll_needed == 20  # the trips need 40, 10, 10, 20 and 20
    assert str(found.remarks[0]) == (
        "Of 5 trips, 1 ended in ruin (20%), 1 reached the win goal (20%), "
        "3 played to the end (60%)."
    )


def test_a_loss_rebate_is_paid_on_each_losing_trip_and_is_no_luck(backtest):
    asked = {"shoes": "BBBP PPPB BBBT PB", "trip_shoes": 1, "unit": 1.11}
    (plain,), (rebated,) = (backtest(**asked, loss_rebate=rate).strategies for rate in (None, 15))
    assert (rebated.loss_rebate, rebated.profit) == (0.82, -2.51)  # 0.33 of 2.22; 0.49 of 3.33
    assert rebated.trips.mean_profit == rebated.units_per_shoe * 1.11 == pytest.approx(-2.51 / 4)
    assert rebated.trips.final_bankroll_percentiles["5"] == 997.16
    assert (rebated.expected_profit, rebated.luck) == (plain.expected_profit, plain.luck)


def test_a_rebate_on_lost_bets_is_not_taken_for_one_on_trips(backtest):
    notes = backtest("BP", rebate=15, rebate_on="lost").to_json()["notes"]
    assert any("every lost bet" in note and "--loss-rebate" in note for note in notes)


@pytest.mark.parametrize("fraction", [0.25, 1])
def test_kelly_stakes_its_fraction(fraction):
    shoes = simulate_shoes(1, seed=1, pays={"tie": 12})
    ledger = run_backtest(shoes, f"kelly:bet=tie,fraction={fraction}", bankroll=10_000).ledger
    tie = price(Shoe().without(shoes.rounds["burn"][0]), shoes.table).bets["tie"]
    assert ledger["stake"][0] == pytest.approx(fraction * 10_000 * tie.ev / 12, abs=0.011)


def test_drawdown_and_commission_follow_from_the_ledger():
    result = run_backtest(simulate_shoes(3, seed=2), "fibonacci", bankroll=10**5)
    (found,), ledger = result.strategies, result.ledger
    path = np.append(10**5, ledger["bankroll"])
    assert found.max_drawdown == pytest.approx((np.maximum.accumulate(path) - path).max())
    assert found.commission == pytest.approx(0.05 * ledger.filter(result="won")["stake"].sum())
    assert found.largest_stake == ledger["stake"].max()


def test_each_bet_has_its_own_totals(backtest):
    (found,) = backtest("BBPT", lambda view: {"banker": 20, "tie": 5}).strategies
    totals = {
        bet: (totals.bets, totals.wagered, totals.profit) for bet, totals in found.by_bet.items()
    }
    assert totals == {"banker": (4, 80, 19 + 19 - 20), "tie": (4, 20, 40 - 15)}
    assert found.by_bet["tie"].expected_profit == pytest.approx(20 * (9 * TIE - 1))


def test_a_stop_says_what_was_left(backtest):
    (found,) = backtest("BBBBB", bankroll=35).strategies
    assert "round 4 of 5 (shoe 1, round 4): 5.00 could not pay a stake of 10.00" in str(
        found.remarks[0]
    )


@pytest.mark.parametrize(("trips", "needed"), [(19, None), (20, 20)])
def test_a_bankroll_for_5_percent_risk_needs_twenty_trips(backtest, trips, needed):
    (found,) = backtest("BB " * trips, trip_shoes=1).strategies
    assert found.trips.bankroll_needed == needed

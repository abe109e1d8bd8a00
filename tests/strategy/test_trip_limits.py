"""A trip that is measured in rounds, and a stop-loss that is never passed."""

import pytest

import advisor


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"stop_loss": 16}, "B1 B2 B4 B8 B16"),
        ({"stop_loss": 16, "strict_stop_loss": "false"}, "B1 B2 B4 B8 B16"),
        ({"stop_loss": 16, "strict_stop_loss": True}, "B1 B2 B4 B8"),
        ({"stop_loss": 31, "strict_stop_loss": True}, "B1 B2 B4 B8 B16"),
        (
            {"stop_loss": 5, "strict_stop_loss": True, "bankroll": 5, "when_short": "all-in"},
            "B1 B2 B2",
        ),
        (
            {"stop_loss": 5, "strict_stop_loss": True, "bankroll": 6, "when_short": "reset"},
            "B1 B2 B1",
        ),
        ({"trip_rounds": 3}, "B1 B2 B4"),
        ({"trip_rounds": 5}, "B1 B2 B4 B8 B16"),
        ({"trip_rounds": 2, "trip_shoes": 1}, "B1 B2 B1 B2"),
    ],
)
def test_stakes(bets, options, expected):
    assert bets("martingale", "PPPP PPPP", unit=1, **options) == expected


def test_a_strict_stop_loss_is_never_passed_and_is_no_ruin():
    money = {"bankroll": 200, "stop_loss": 160, "strict_stop_loss": True}
    found = advisor.run_backtest(None, "martingale", simulate=20, seed=1, trip_shoes=1, **money)
    (played,) = found.strategies
    assert 40 <= found.ledger["bankroll"].min() < 100
    assert played.trips.stopped["stop_loss"] > 0.5 and not played.ruined


def test_a_trip_of_rounds_counts_those_without_a_bet(baccarat):
    command = "backtest --simulate 3 --seed 1 --strategy against-three --trip-rounds 100 --json"
    (played,) = baccarat(*command.split()).json["strategies"]
    assert (played["stopped_because"], played["rounds_played"]) == ("rounds", 100)
    assert played["bets"] < 50


def test_a_sweep_reads_the_flag_as_text():
    money = {"simulate": 6, "seed": 1, "stop_loss": 160}
    off, on = advisor.run_sweep(None, "martingale", "strict_stop_loss=false,true", **money).results
    assert on.largest_stake < off.largest_stake
    with pytest.raises(advisor.UsageError, match="'maybe' is not one of its choices"):
        advisor.run_sweep(None, "martingale", "strict_stop_loss=maybe", **money)


def test_only_a_stop_that_applies_changes_the_figure_for_luck():
    specs = ["flat", "flat:stop_win=1000,stop_loss=60", "flat:stop_loss=2"]
    plain, idle, stopping = advisor.run_backtest(None, specs, simulate=2, seed=1).strategies
    assert (idle.chance_of_worse, idle.verdict) == (plain.chance_of_worse, plain.verdict)
    # Only a figure that comes from simulated players has an interval.
    intervals = [played.to_json()["intervals"] for played in (idle, stopping)]
    assert [bool(found.get("chance_of_worse")) for found in intervals] == [False, True]

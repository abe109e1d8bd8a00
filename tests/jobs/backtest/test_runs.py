from pathlib import Path

import numpy as np
import polars as pl
import pytest

from advisor import load_table, run_backtest
from advisor.execution.sources import Source
from advisor.execution.statistics import Moments, quantile_ranks, share_of
from advisor.execution.workers import Workers
from advisor.jobs.backtest.run import Contender, Job, run
from advisor.jobs.backtest.tally import MOST_POINTS
from advisor.ledger.bettor import Staking
from advisor.strategy.specs import parse_spec


def strategies(*specs):
    return [word for spec in specs for word in ("--strategy", spec)]


def test_a_simulated_file_gives_the_same_backtest(baccarat):
    baccarat("simulate", "--shoes", 20, "--seed", 4, "-o", "s.csv")
    asked = (*strategies("positive-ev", "fibonacci:bet=chop"), "--table", "all", "--json")
    from_file = baccarat("backtest", "s.csv", *asked).json
    assert (
        from_file["strategies"]
        == baccarat("backtest", "--simulate", 20, "--seed", 4, *asked).json["strategies"]
    )


def test_trip_figures_follow_from_the_ledger(baccarat):
    asked = (
        "backtest",
        "--simulate",
        600,
        "--seed",
        2,
        "--trip-shoes",
        3,
        "--json",
        *strategies("dalembert"),
    )
    found = baccarat(*asked, "--ledger", "l.parquet").json["strategies"][0]
    ledger = pl.read_parquet("l.parquet")
    finals = np.sort(ledger.group_by("trip").agg(pl.col("bankroll").last().cast(float))["bankroll"])
    assert (found["bets"], found["profit"]) == (len(ledger), float(ledger["profit"].sum()))
    assert found["final_bankroll"] == pytest.approx(finals.mean())
    assert found["trips"]["ahead"] == (finals > 1000).mean()
    assert found["trips"]["final_bankroll_percentiles"]["25"] == finals[49]
    assert (found["ruined"], found["stopped_because"]) == (True, None)
    assert found == baccarat(*asked).json["strategies"][0]

    needed = found["trips"]["bankroll_needed"]
    enough, less = (
        baccarat(*asked, "--bankroll", f"{needed - lack:.2f}").json["strategies"][0]["trips"]
        for lack in (0, 0.01)
    )
    assert enough["stopped"]["short"] <= 0.05 < less["stopped"]["short"]


def test_rounds_are_counted_after_everyone_has_stopped(baccarat):
    asked = ("--simulate", 700, "--seed", 1, "--json")
    result = baccarat("backtest", *asked, *strategies("martingale")).json
    assert (
        result["rounds"]
        == baccarat("simulate", "--shoes", *asked[1:], "-o", "s.parquet").json["rounds"]
    )
    (found,) = result["strategies"]
    assert f"round {found['rounds_played'] + 1:,} of {result['rounds']:,}" in found["remarks"][0]
    assert found["as_trips"]["count"] == 700
    assert found["final_bankroll"] == 1000 + found["profit"]


def test_curve_keeps_true_peaks_and_troughs():
    table, paths = load_table(), []
    job = Job(table, [Contender(parse_spec("martingale", table), Staking(10**12))], charts=True)
    outcome = run(
        job, Source(0, 600, 1), Workers(), on_play=lambda batch: paths.append(batch.played.rounds)
    )
    points, profit = outcome.tallies[0].curve.points, np.concatenate(paths)["bankroll"] - 10**12
    assert MOST_POINTS / 2 <= len(points["round"]) <= MOST_POINTS + 1
    assert (points["low"].min(), points["high"].max()) == (profit.min(), profit.max())
    assert points["profit"][1:].tolist() == profit[points["round"][1:].astype(int) - 1].tolist()
    assert points["drawdown"].max() == outcome.tallies[0].most["max_drawdown"]


def test_intervals_cover_the_truth_for_a_forty_to_one_bet():
    """Flat Dragon 7 is worth its published edge; its count, the published units a shoe."""
    seeds, covered = 60, np.zeros(4)
    asked = {
        "strategies": ["flat:bet=dragon7", "count"],
        "table": load_table("ez"),
        "bankroll": 1e10,
    }
    for seed in range(seeds):
        result = run_backtest(simulate=1000, seed=seed, charts=False, **asked)
        flat, count = (strategy.intervals for strategy in result.strategies)
        claims = [(flat[f"{kind}return_on_staked"], -0.076113) for kind in ("", "expected_")]
        claims += [(count[f"{kind}units_per_shoe"], 0.599) for kind in ("", "expected_")]
        covered += [low <= truth <= high for (low, high), truth in claims]
    assert covered.min() >= 52  # a true 95% falls lower one time in 350
    assert covered.sum() < 4 * seeds


def test_ratio_error_equals_the_textbook_formula():
    top, bottom = np.array([3.0, 8, 1, 9, 4]), np.array([2.0, 5, 2, 4, 3])
    moments = Moments.of({"top": top[:2], "bottom": bottom[:2]}) + Moments.of(
        {"top": top[2:], "bottom": bottom[2:]}
    )
    error = np.std(top - 25 / 16 * bottom, ddof=1) / 5**0.5 / bottom.mean()
    ratio = moments.ratio("top", "bottom")
    assert (ratio, ratio.error) == pytest.approx((25 / 16, error))
    assert ratio.interval[1] == pytest.approx(25 / 16 + 2.776445 * error)


def test_intervals_for_shares_and_quantiles():
    assert share_of(0, 100).interval == pytest.approx([0, 1 - 0.025**0.01])
    assert share_of(5, 100).interval == pytest.approx([0.01643, 0.11283], abs=1e-5)
    assert quantile_ranks(100, 0.5) == (49, 39, 60)


WINNERS_ONLY = "shoe,winner\n1,banker\n1,player\n1,tie\n"


def test_winners_only_uses_full_shoe_prices_and_says_so(baccarat):
    Path("w.csv").write_text(WINNERS_ONLY)
    result = baccarat("backtest", "w.csv", "--strategy", "flat", "--json").json
    assert result["strategies"][0]["expected_profit"] == pytest.approx(-30 * 0.010579058)
    assert result["prices"] == "full_shoe"
    assert "full-shoe prices" in result["notes"][0]


@pytest.mark.parametrize(
    ("content", "spec", "words"),
    [
        (WINNERS_ONLY, "positive-ev", "recorded without cards"),
        (WINNERS_ONLY, "flat:bet=tie_7", "without totals"),
        ("player total,banker total\n3,7\n", "flat:bet=dragon7", "without cards"),
        ("player,banker\n0 0,9 0\n", "flat:bet=player_pair", "without ranks"),
        ("player,banker\n9 9,9 K\n", "flat:bet=perfect_pair", "without suits"),
    ],
)
def test_what_the_record_lacks_is_refused(baccarat, content, spec, words):
    Path("s.csv").write_text(content)
    done = baccarat("backtest", "s.csv", "--table", "all", "--strategy", spec)
    assert done.code == 1
    assert words in done.err


def test_a_skipped_round_takes_no_bet_and_its_cards_stay_unseen(baccarat):
    Path("s.csv").write_text("shoe,player,banker\n1,7 7 7,7 K 7\n1,9 K,K 8\n2,9 K,K 8\n")
    asked = ("backtest", "s.csv", "--strategy", "flat", "--json")
    assert "--on-problem" in baccarat(*asked).err
    by_round, by_shoe = (
        baccarat(*asked, "--on-problem", how).json for how in ("skip-round", "skip-shoe")
    )
    assert (by_round["rounds"], by_round["skipped_rounds"], by_shoe["shoes"]) == (2, 1, 1)
    assert by_round["strategies"][0]["expected_profit"] == pytest.approx(-20 * 0.010579058)


def test_outputs_never_replace_an_input(baccarat):
    Path("w.csv").write_text(WINNERS_ONLY)
    assert baccarat("backtest", "w.csv", "--strategy", "flat", "--ledger", "./w.csv").code == 2
    assert Path("w.csv").read_text() == WINNERS_ONLY


def test_sweep_cells_equal_backtests_and_the_winner_meets_new_shoes(baccarat):
    shared = ("--simulate", 40, "--seed", 1, "--table", "ez", "--trip-shoes", 1, "--json")
    varied = ("--vary", "trigger=4:12:8", "--vary", "cut=14,200", "--vary", "pays.dragon7=40,41")
    result = baccarat("sweep", *shared, "--strategy", "count", *varied).json
    assert len(result["results"]) == 8
    assert result["winner"]["settings"] == {"trigger": 4, "cut": 14, "pays.dragon7": 41}
    same = (*shared, "--strategy", "count", "--pays", "dragon7=41")
    first, both = (
        baccarat("backtest", *same, "--simulate", n).json["strategies"][0] for n in (40, 80)
    )
    assert result["winner"]["profit"] == first["profit"]
    assert result["winner_on_unseen"]["wagered"] == both["wagered"] - first["wagered"]


def test_sweep_of_a_file_holds_back_a_third(baccarat):
    baccarat("simulate", "--shoes", 9, "--seed", 1, "-o", "s.csv")
    asked = ("sweep", "s.csv", "--strategy", "flat", "--json", "--vary")
    result = baccarat(*asked, "bet=tie,banker").json
    assert (result["shoes"], result["unseen_shoes"], result["winner"]["settings"]) == (
        6,
        3,
        {"bet": "banker"},
    )
    assert "already dealt" in baccarat(*asked, "cut=14,20").err

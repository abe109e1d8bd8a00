"""Verdicts are statistical tests, so their error rates are counted, in both directions."""

from itertools import product
from math import prod

import polars as pl
import pytest
from scipy import stats

from advisor import Shoe, price, reports, run_backtest, run_sweep, simulate_shoes
from advisor.jobs.backtest.result import Ruling
from advisor.ledger.luck import Luck
from benchmarks.verdicts import EDGE, NO_EDGE, runs

CHANCE = {
    side[0].upper(): float(probability) for side, probability in price(Shoe()).probabilities.items()
}


# Hundreds of short runs are quicker compiled.
pytestmark = pytest.mark.usefixtures("always_compiled")


@pytest.fixture
def judge(tmp_path):
    def run(winners, strategy="flat:bet=player", **options):
        (path := tmp_path / "shoes.txt").write_text("\n".join(winners.split()))
        return run_backtest(path, strategy, shoe_per="line", **options).strategies[0]

    return run


@pytest.mark.parametrize("case", NO_EDGE[:5], ids=lambda case: case.label)
def test_no_edge_is_seldom_called_one(case):
    called = sum(run.has_edge for shoes in (1, 12) for run in runs(case, shoes, 20))
    assert called <= 2  # of 40; at 2.5%, more come one time in 13


@pytest.mark.parametrize("case", EDGE[:4], ids=lambda case: case.label)
def test_a_real_edge_is_granted_once_the_data_show_it(case):
    assert all(run.has_edge for run in runs(case, 150, 2))


def test_a_few_positive_stakes_prove_nothing():
    (rule,) = run_backtest(simulate=5, seed=34, strategy="six-seven").strategies
    assert rule.expected_profit > 0
    assert rule.judgement.ruling is Ruling.UNPROVEN

    def late(view):
        return {"tie": 1} if view.round == 70 else None

    (steady,) = run_backtest(simulate=9, seed=1, strategy=late, pays={"tie": 99}).strategies
    assert steady.expected_units_per_shoe > 3 * steady.expected_units_per_shoe.error
    assert steady.judgement.ruling is Ruling.UNPROVEN
    assert run_backtest(simulate=30, seed=1, strategy=late, pays={"tie": 99}).strategies[0].has_edge


def test_stakes_that_can_jump_must_also_outweigh_one_bad_shoe(judge):
    def uneven(view):
        return {"tie": 10 if view.results == ["banker"] else 1} if view.round == 2 else None

    # Each shoe's expected profit is in proportion to its one stake.
    stakes = [10, 1] * 6
    plain, guarded = (
        stats.ttest_1samp(sample, 0, alternative="greater").pvalue
        for sample in (stakes, [*stakes, -10])
    )
    assert plain < 0.01 < guarded
    assert judge("BP PB " * 6, uneven, pays={"tie": 99}).judgement.ruling is Ruling.UNPROVEN
    assert judge("BP PB " * 12, uneven, pays={"tie": 99}).has_edge


def test_a_loss_rebate_earns_its_verdict_from_the_trips():
    asked = {"unit": 100, "stop_loss": 295, "win_goal": 280, "trip_shoes": 1, "seed": 1}
    (found,) = run_backtest(simulate=2000, strategy="flat", loss_rebate=15, **asked).strategies
    assert found.judgement.ruling is Ruling.EDGE_IN_LOSS_REBATE
    assert found.judgement.edge == pytest.approx(12.2472, abs=3 * found.judgement.edge.error)
    (small,) = run_backtest(simulate=2000, strategy="flat", loss_rebate=3, **asked).strategies
    assert not small.has_edge


def test_a_rebate_paid_on_bad_luck_is_no_evidence_of_an_edge(judge):
    """A trip is worth 1.50 × 90.5% less 1.44, or -0.079. Each of these seems to gain 0.06."""
    trips = {"trip_shoes": 1, "stop_loss": 10, "win_goal": 10, "loss_rebate": 15}
    found = judge("BT PT " * 6, "flat:bet=tie", **trips)
    assert found.expected_profit + found.loss_rebate > 0
    assert found.judgement.ruling is Ruling.UNPROVEN
    low, high = found.trips.mean_profit.interval
    assert low < -0.079 < high


def test_no_interval_is_given_where_it_would_not_cover():
    def intervals(spec, shoes):
        return run_backtest(simulate=shoes, seed=1, strategy=spec).strategies[0].intervals

    assert not any(intervals("flat", 2).values())
    assert not any(intervals("positive-ev:bet=tie,min_ev=5", 20).values())  # it makes no bet
    rare = intervals("positive-ev:bet=tie", 60)
    assert rare["units_per_shoe"] and rare["expected_units_per_shoe"] is None


def test_one_large_shoe_widens_the_interval_of_expected_profit(judge):
    def stakes(view):
        return {"player": 1000 if view.results == ["tie"] else 1} if view.round == 2 else None

    rate = judge("BP PB " * 20 + "TB", stakes, bankroll=5000).expected_units_per_shoe
    assert rate.interval[1] - rate == pytest.approx(5 * 100 * (CHANCE["B"] - CHANCE["P"]) / 41)


def test_kellys_interval_allows_for_the_rare_shoe_that_a_sample_lacks():
    result = run_backtest(simulate=500, seed=1, strategy="kelly:bet=tie", trip_shoes=1)
    low, high = result.strategies[0].expected_units_per_shoe.interval
    assert low < 0.0117 < high  # the mean of 500,000 shoes; these 500 give only 0.0032


def test_no_edge_is_claimed_where_the_cards_do_not_run_down():
    rounds = simulate_shoes(90, seed=1, shuffle="round").rounds.filter(pl.col("round") <= 40)
    asked = {"shoes": rounds, "table": "egalite", "bankroll": 10**5, "on_problem": "skip-shoe"}
    result = run_backtest(**asked, strategy="positive-ev")
    assert result.strategies[0].expected_profit > 0
    assert not result.strategies[0].has_edge
    assert "expected to win" not in repr(result) and "--shuffle round" in repr(result)
    assert "No setting" in run_sweep(**asked, strategy="positive-ev", vary="unit=5,10").verdict
    assert not run_backtest(**asked, strategy="positive-ev", shuffle="round").strategies[0].bets


def test_luck_of_a_few_rounds_equals_the_sum_over_every_way_they_could_go(judge):
    def stakes(view):
        return {"banker": 7 * view.round, "tie": 1.5}

    def profit(winners):
        main = {"B": 0.95, "P": -1, "T": 0}
        return sum(7 * n * main[w] + (12 if w == "T" else -1.5) for n, w in enumerate(winners, 1))

    for winners in ("PPBTP", "BBBBB", "PPPPP"):
        ways = (w for w in product("BPT", repeat=5) if profit(w) <= profit(winners) + 1e-9)
        worse = sum(prod(map(CHANCE.get, way)) for way in ways)
        assert judge(winners, stakes).chance_of_worse == pytest.approx(worse, abs=1e-4)


@pytest.mark.parametrize("shoes", [1, 300])
def test_luck_holds_for_rare_wins(shoes):
    for seed in range(1, 5):
        (found,) = run_backtest(
            simulate=shoes, seed=seed, strategy="flat:bet=tie_2", table="egalite", bankroll=10**6
        ).strategies
        hits = stats.binom(found.bets, (1 + found.expected_return_on_staked) / 226)
        assert found.chance_of_worse == pytest.approx(hits.cdf(found.wins), abs=0.003)
        assert found.judgement.luck.better == pytest.approx(hits.sf(found.wins - 1), abs=0.003)


def test_a_martingale_is_compared_with_players_who_met_other_results(judge):
    """From 70, three losses are ruin. With the same stakes that would look like 1 in 10."""

    def profit(winners):
        bankroll, stake = 70, 10
        for winner in winners:
            if stake <= bankroll and winner != "T":
                won = winner == "P"
                bankroll, stake = (bankroll + stake, 10) if won else (bankroll - stake, 2 * stake)
        return bankroll - 70

    seen = "PPBBBPPB"
    ways = (way for way in product("BPT", repeat=8) if profit(way) <= profit(seen))
    found = judge(seen, "martingale:bet=player", bankroll=70)
    assert found.profit == profit(seen)
    worse = sum(prod(map(CHANCE.get, way)) for way in ways)
    assert found.chance_of_worse == pytest.approx(worse, abs=3 * found.chance_of_worse.error)


def test_a_strategy_that_reads_the_results_is_beyond_luck():
    shoes = simulate_shoes(1, seed=1)
    winners = shoes.rounds["winner"]
    (cheat,) = run_backtest(shoes, lambda view: {winners[view.round - 1]: 1}).strategies
    assert (cheat.beyond_luck, cheat.has_edge) == (True, False)
    assert "cannot see a result" in cheat.verdict


def test_a_record_that_cannot_be_true_is_not_put_down_to_luck(judge):
    lopsided = " ".join("BBPB" * 9 + "B" * (9 + n) + "TP" for n in range(6))
    flat = judge(lopsided, "flat")
    assert flat.beyond_luck
    assert "Check the record" in flat.verdict
    assert judge(lopsided, "martingale:bet=player").judgement.ruling is Ruling.DOUBTFUL_RECORD


def test_beyond_luck_begins_at_about_one_in_a_hundred_thousand(judge):
    assert CHANCE["P"] ** 14 > 1e-5 > 2 * CHANCE["P"] ** 16
    assert [judge("P" * wins).beyond_luck for wins in (14, 16)] == [False, True]


def test_the_worst_run_of_a_martingale_without_limits_is_still_luck():
    table = {
        "extends": "standard",
        "limits": {"maximum": 10**9},
        "bets": {"player": {"maximum": 10**9}},
    }
    asked = {"strategy": "martingale:bet=player", "table": table, "unit": 1, "bankroll": 2**18}
    for seed in (1, 2, 3):
        (found,) = run_backtest(simulate=6000, seed=seed, charts=False, **asked).strategies
        assert not found.beyond_luck


@pytest.mark.parametrize(
    ("winners", "options", "words"),
    [
        ("BBBB", {}, "mostly bad luck"),
        ("BP" * 40 + "B", {}, "the house edge."),
        ("PPB", {}, "but was expected to lose 0.37: luck."),
        ("BP BP", {"bankroll": 5, "trip_shoes": 1}, "could not pay"),
        ("BP", {"unit": 0.5}, "every stake was refused"),
    ],
)
def test_the_cause_fits_the_result(judge, winners, options, words):
    assert words in judge(winners, **options).verdict


@pytest.mark.parametrize(
    ("share", "words"),
    [(0.21, "About 1 player in 5 "), (0.7, "About 7 players in 10 "), (0.0031, "1 player in 320 ")],
)
def test_luck_in_words(share, words):
    assert words in reports.verdict.luck_sentence(Luck(share, 1 - share, False), did_well=False)


def test_a_unit_under_the_minimum_is_told_the_minimum(judge):
    table = {"extends": "standard", "bets": {"player": {"minimum": 25}}}
    assert "takes is 25; raise --unit" in str(judge("BP", table=table).remarks[0])


def test_a_small_sample_is_the_shoes_that_were_played_and_is_noted_once():
    asked = {"simulate": 1000, "seed": 1, "bankroll": 10**5}
    assert not run_backtest(strategy="flat", **asked).notes
    result = run_backtest(strategies=["flat", "flat:bet=player"], stop_loss=10, **asked)
    assert [note.split(",")[0] for note in result.notes] == ["The sample is small"]


def test_a_setting_that_never_bet_does_not_win_a_sweep():
    swept = run_sweep(simulate_shoes(20, seed=1), "martingale", {"bankroll": [5, 100, 1000]})
    assert swept.winner.settings == {"bankroll": 100}
    assert swept.verdict.startswith("No setting wins")

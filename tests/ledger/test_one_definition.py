"""Rules that several commands apply must give the same answer in each."""

from pathlib import Path

import polars as pl
import pytest

from advisor import price_rounds, run_backtest, run_sweep, simulate_shoes
from advisor.game.tracker import Tracker
from advisor.jobs.shoe import run_shoe
from advisor.live.practice import Practice
from advisor.live.scorekeeper import Scorekeeper
from tests.shoes import table_of

HIGH_MAIN = """
    side_bets.needs_main_bet = true
    bets = { banker.minimum = 300, player.minimum = 300, dragon7.maximum = 25 }
"""


def test_a_win_that_the_commission_eats_is_still_a_win(tmp_path):
    (shoe := tmp_path / "s.csv").write_text("player,banker\n9 K,K 8\nK K,9 K\n9 Q,Q 8\n")
    seen = []

    def banker(view):
        seen.append(view.last and view.last.result)
        return {"banker": 1}

    table = table_of("commission.minimum = 1")
    result = run_backtest(shoe, [banker, "martingale"], table=table, unit=0.5)
    mine = result.ledger.filter(strategy="banker")
    assert mine.select("result", "profit").rows() == [("lost", -1), ("won", 0), ("lost", -1)]
    assert seen == [None, "lost", "won"]
    first, martingale = result.strategies
    assert (first.wins, first.losses, first.pushes, first.longest_losing_run) == (1, 2, 0, 1)
    assert martingale.largest_stake == 1


def test_a_rebate_does_not_break_a_losing_run(tmp_path):
    (shoe := tmp_path / "s.txt").write_text("PPTPB")
    (found,) = run_backtest(shoe, "flat", rebate=100, rebate_on="staked").strategies
    assert (found.longest_losing_run, found.wins, found.losses, found.pushes) == (3, 1, 3, 1)


def test_a_rebate_does_not_make_a_win_of_a_round_lost_on_balance(tmp_path):
    def both_sides(view):
        return {"banker": 10, "player": 10}

    (shoe := tmp_path / "s.txt").write_text("BBB")
    (found,) = run_backtest(shoe, both_sides, rebate=5, rebate_on="staked").strategies
    # Each round wins 9.50 and loses 10, and then 1.00 comes back.
    assert (found.longest_losing_run, found.profit) == (3, 1.5)


def test_a_rebate_does_not_ride_with_the_winnings(tmp_path):
    (shoe := tmp_path / "s.txt").write_text("BB")
    (found,) = run_backtest(shoe, "ride-once", rebate=10, rebate_on="staked").strategies
    assert found.largest_stake == 19.5


@pytest.mark.parametrize(
    ("terms", "main_stake"),
    [
        ("step = 25\nside_bets = { maximum = 25, max_share_of_main = 0.3 }", 100),
        ("limits.minimum = 60\nside_bets.needs_main_bet = true", 35),
    ],
)
def test_the_compulsory_main_bet_is_the_least_that_the_table_takes(terms, main_stake):
    shoes = simulate_shoes(1, seed=1, table=table_of(terms, "ez"))
    ledger = run_backtest(shoes, "flat:bet=dragon7,main=banker", unit=25).ledger
    assert ledger.select("bet", "stake").head(2).rows() == [("banker", main_stake), ("dragon7", 25)]


def test_positive_ev_bets_only_when_the_whole_round_is_positive():
    shoes = simulate_shoes(20, seed=1, table=table_of(HIGH_MAIN, "ez"))
    played = run_backtest(shoes, "positive-ev:bet=dragon7,main=banker", unit=25, bankroll=10**6)
    prices = price_rounds(shoes)
    worth_it = prices.filter(25 * prices["dragon7"] + 300 * prices["banker"] > 0)
    staked = played.ledger.filter(bet="dragon7")
    assert 0 < len(staked) == len(worth_it) < (prices["dragon7"] > 0).sum()
    assert staked["round"].to_list() == worth_it["round"].to_list()
    assert played.strategies[0].adjusted_stakes.keys() == {"not_worth_main_bet"}


def test_a_closed_bet_is_never_the_best_of_a_shoe():
    shoes = simulate_shoes(3, seed=1, table="ez")
    closing = table_of("side_bets.closes_after_round = 10", "ez")
    always, early = run_shoe(shoes), run_shoe(shoes, table=closing)
    assert always.bets["dragon7"].best_round > 10
    first_ten = [row.ev["dragon7"] for row in always.by_round[:10]]
    assert early.bets["dragon7"].best_ev == max(first_ten)
    assert early.bets["dragon7"].positive_rounds == sum(ev > 0 for ev in first_ten)
    assert "Dragon 7" not in repr(early)


def test_the_practice_table_settles_as_a_backtest_does():
    table = table_of('commission.minimum = 0.25\nrebate = { percent = 2, on = "lost" }')
    practice, shoes = (
        Practice(Scorekeeper(Tracker(table)), 4, 1000_00),
        simulate_shoes(1, seed=4, table=table),
    )
    for _ in range(len(shoes.rounds)):
        practice.add_chip("banker")
        practice.deal()
    (found,) = run_backtest(shoes, "flat", unit=1).strategies
    assert (practice.totals.profit / 100, practice.totals.bets) == (found.profit, found.bets)
    assert practice.totals.expected_profit / 100 == pytest.approx(found.expected_profit)


def test_sums_beyond_64_bits_equal_the_ledger(baccarat):
    limit = "maximum = 1000000000"
    Path("t.toml").write_text(
        f'extends = "standard"\n[limits]\n{limit}\n[bets.tie]\npays = 100000\n{limit}'
    )
    words = "--simulate 256 --seed 1 --unit 1e9 --bankroll 1e12 --trip-shoes 1 --ledger l.parquet"
    done = baccarat(
        "backtest", "--table", "t.toml", "--strategy", "flat:bet=tie", "--json", *words.split()
    )
    profit = sum(pl.read_parquet("l.parquet")["profit"].to_list())
    assert profit * 100 > 2**63
    assert done.json["strategies"][0]["profit"] == float(profit)


def test_a_sweep_of_limits_equals_backtests_at_those_tables():
    shoes = simulate_shoes(4, seed=1, table="ez")
    varied = {"maximum.dragon7": [15, 50], "closes_after_round": [30], "minimum": [20]}
    swept = run_sweep(shoes, "martingale:bet=dragon7", varied)
    for most, result in zip((15, 50), swept.results, strict=True):
        terms = (
            f"limits.minimum = 20\nside_bets.closes_after_round = 30\nbets.dragon7.maximum = {most}"
        )
        (alone,) = run_backtest(
            shoes, "martingale:bet=dragon7", table=table_of(terms, "ez"), trip_shoes=1
        ).strategies
        assert (result.wagered, result.adjusted_stakes) == (alone.wagered, alone.adjusted_stakes)
    assert [result.largest_stake for result in swept.results] == [0, 50]

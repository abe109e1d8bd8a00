"""Ledgers worked out step by step."""

from fractions import Fraction
from pathlib import Path

import pytest

from tests import oracle

HANDS = {"B": "K K,9 K", "P": "9 K,K 8", "T": "8 K,8 Q"}


@pytest.fixture
def play(baccarat):
    def backtest(results, spec, *options, table=""):
        rows = [f"1,{number},{HANDS[result]}" for number, result in enumerate(results, 1)]
        Path("shoe.csv").write_text("\n".join(["shoe,round,player,banker", *rows]))
        Path("t.toml").write_text(f'extends = "standard"\n{table}')
        done = baccarat(
            "backtest", "shoe.csv", "--table", "t.toml", "--strategy", spec, "--json", *options
        )
        return done.json["strategies"][0]

    return backtest


def pick(found, *keys):
    return tuple(found[key] for key in keys)


def test_flat_banker(play):
    found = play("BPPTB", "flat")  # 1009.50, 999.50, 989.50, 989.50, 999.00
    assert pick(found, "bets", "wagered", "profit", "final_bankroll") == (5, 50, -1, 999)
    assert pick(found, "max_drawdown", "commission", "longest_losing_run", "wins") == (20, 1, 2, 2)
    assert pick(found, "stopped_because", "ruined", "return_on_staked") == (None, False, -0.02)


def test_three_thirty_pays_three_stakes_of_one_ten(play):
    found = play("PPPP", "flat", "--bankroll", "3.30", "--unit", "1.10")
    assert pick(found, "bets", "final_bankroll", "stopped_because", "ruined") == (
        3,
        0,
        "short",
        True,
    )


@pytest.mark.parametrize(
    ("when_short", "expected", "adjusted"),
    [
        ("stop", (3, 30, "short", True), {}),
        ("all-in", (5, 70, None, False), {"all_in": 1}),
        ("reset", (5, 50, None, False), {"progression_reset": 1}),
    ],
)
def test_when_the_eighty_cannot_be_paid(play, when_short, expected, adjusted):
    found = play("BBBPP", "martingale:bet=player", "--bankroll", 100, "--when-short", when_short)
    assert pick(found, "rounds_played", "final_bankroll", "stopped_because", "ruined") == expected
    assert found["adjusted_stakes"] == adjusted


def test_all_in_and_lost_is_ruin(play):
    found = play("BBBBB", "martingale:bet=player", "--bankroll", 100, "--when-short", "all-in")
    assert pick(found, "bets", "final_bankroll", "ruined") == (4, 0, True)


def test_short_but_ahead_is_not_ruin(play):
    found = play("P" * 9 + "BBB", "martingale:bet=player", "--bankroll", 10)
    assert pick(found, "final_bankroll", "stopped_because") == (30, None)
    found = play("P" * 9 + "BBBB", "martingale:bet=player", "--bankroll", 10)
    assert pick(found, "final_bankroll", "stopped_because", "ruined") == (30, "short", False)
    assert "Stopped at round 13 of 13" in found["remarks"][0]


@pytest.mark.parametrize(
    ("option", "results", "final"), [("stop_loss", "BBPP", 980), ("win_goal", "PPBB", 1020)]
)
def test_stop_loss_and_win_goal(play, option, results, final):
    found = play(results, "flat:bet=player", f"--{option.replace('_', '-')}", 20)
    assert pick(found, "rounds_played", "final_bankroll", "stopped_because") == (2, final, option)
    assert not found["ruined"]


def test_progression_goes_on_past_limits(play):
    found = play(
        "BBBBP", "martingale:bet=player", table="[bets.player]\nminimum = 15\nmaximum = 50"
    )
    assert pick(found, "bets", "wagered", "profit") == (4, 20 + 40 + 50 + 50, -60)
    assert found["adjusted_stakes"] == {"capped_at_maximum": 2, "below_minimum": 1}


def test_house_conditions(play):
    table = "[side_bets]\nmax_share_of_main = 0.25\ncloses_after_round = 2"
    alone = play("TPP", "flat:bet=tie", table=table)
    assert pick(alone, "bets", "adjusted_stakes") == (0, {"no_main_bet": 2, "closed": 1})
    covered = play("TPP", "flat:bet=tie,main=player", table=table)
    assert pick(covered, "wagered", "profit") == (100, 80 - 10 + 40)


def test_expected_profit_counts_commission_minimum_and_rebate(play):
    table = '[commission]\nminimum = 1\n[rebate]\npercent = 2\non = "lost"'
    found = play("P", "flat", table=table)
    banker, player = 2_292_252_566_437_888, 2_230_518_282_592_256
    assert found["expected_profit"] == pytest.approx(
        (9 * banker - 9.8 * player) / 4_998_398_275_503_360
    )
    assert pick(found, "profit", "rebate") == (-9.8, 0.2)


def test_each_round_is_priced_before_its_own_cards(play):
    shoe = [(min(rank, 10), 0) for rank in range(1, 14) for _ in range(4)]
    first = oracle.chances(shoe)["tie"]
    for rank in (8, 10, 8, 10):
        shoe.remove((rank, 0))
    found = play("TP", "flat:bet=tie", "--decks", 1)
    assert found["expected_profit"] == pytest.approx(
        float(90 * (first + oracle.chances(shoe)["tie"]) - 20)
    )


def test_luck_and_score_use_the_joint_variance(play):
    Path("both.py").write_text('def strategy(view): return {"banker": 10, "player": 10, "tie": 1}')
    found = play("T", "both.py")
    ways = {-1.5: 2_292_252_566_437_888, -1: 2_230_518_282_592_256, 8: 475_627_426_473_216}
    chance = {profit: Fraction(count, sum(ways.values())) for profit, count in ways.items()}
    mean = sum(profit * weight for profit, weight in chance.items())
    spread = sum((profit - mean) ** 2 * weight for profit, weight in chance.items()) ** 0.5
    assert found["luck"] == pytest.approx((8 - mean) / spread)
    assert found["desirability_index"] == pytest.approx(1000 * mean / spread)
    assert found["n0"] == pytest.approx((spread / mean) ** 2)
    assert found["score"] is None


def test_a_winning_progression_is_called_luck(play):
    found = play("PBPB", "martingale")
    assert found["verdict"].startswith("Won 18.00, but was expected to lose 0.6")
    assert ": luck. " in found["verdict"]
    assert not found["has_edge"]


def test_an_edge_from_the_terms_is_not_credited_to_the_staking(play):
    found = play("BB", "martingale", "--commission", 0)
    assert "the table's terms give the edge, not the staking" in found["verdict"]


def test_positive_expectation_by_accident_is_no_edge(baccarat):
    Path("s.csv").write_text("shoe,player,banker\n1,8 K,8 Q\n1,8 J,2 3")
    nines = "[bets.nines]\nlines = [{ player = { has_rank = 9 }, pays = 5.6 }]"
    Path("t.toml").write_text(f'extends = "standard"\ndecks = 1\n{nines}')
    found = baccarat(
        "backtest", "s.csv", "--table", "t.toml", "--strategy", "flat:bet=nines", "--json"
    )
    assert found.json["strategies"][0]["expected_profit"] > 0
    assert "accident of timing" in found.json["strategies"][0]["verdict"]

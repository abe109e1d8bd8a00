import pytest

from advisor import UsageError
from advisor.game.cards import parse_cards
from advisor.game.cases import UNSETTLED
from advisor.game.money import parse_money
from advisor.game.rounds import Rounds, SeenRound
from advisor.game.rules import Round
from advisor.game.stakes import profits, refusal
from tests.shoes import table_of


@pytest.mark.parametrize(
    ("terms", "stake", "win_push_loss"),
    [
        ("", 10_00, [9_50, 0, -10_00]),
        ("", 1_10, [1_04, 0, -1_10]),
        ("[commission]\nround_to = 0.25", 6_00, [5_50, 0, -6_00]),
        ('[commission]\nround_to = 0.25\nrounding = "down"', 9_00, [8_75, 0, -9_00]),
        ('[commission]\nround_to = 0.25\nrounding = "nearest"', 7_00, [6_75, 0, -7_00]),
        ('[commission]\nround_to = 0.25\nrounding = "nearest"', 8_00, [7_50, 0, -8_00]),
        ("[commission]\nminimum = 1", 5_00, [4_00, 0, -5_00]),
        ("[commission]\nminimum = 9", 5_00, [0, 0, -5_00]),
        ('[rebate]\npercent = 1.5\non = "staked"', 10_00, [9_65, 15, -9_85]),
        ('[rebate]\npercent = 1.5\non = "resolved"', 10_00, [9_65, 0, -9_85]),
        ('[rebate]\npercent = 1.5\non = "lost"', 1_00, [95, 0, -99]),
        ('[bets.banker]\npays = "1:3"\ncommission = false', 1_00, [33, 0, -1_00]),
    ],
)
def test_banker_settlement(terms, stake, win_push_loss):
    table = table_of(terms)
    assert profits(table, table.bets["banker"], stake) == win_push_loss


@pytest.mark.parametrize(
    "text", ["nan", "inf", "-1", "0", "1e999999999", "1.001", "1,5", "", "1e10"]
)
def test_bad_money(text):
    with pytest.raises(UsageError):
        parse_money(text)


@pytest.mark.parametrize(
    ("bet", "dealt", "line"),
    [
        ("player_pair", "K 9 K 0", 0),
        ("player_pair", "K 9 Q 0", 1),
        ("player_pair", "K 9 0 0", UNSETTLED),
        ("player_pair", "9 9 0 0", 1),
        ("perfect_pair", "9 9 K Q", 1),
        ("perfect_pair", "4 9 4h Q", UNSETTLED),
        ("either_pair", "4 0 4 0", 0),
    ],
)
def test_cards_known_in_part_settle_only_what_they_decide(bet, dealt, line):
    rounds = Rounds.of([SeenRound(0, 1, Round.of(parse_cards(dealt)))])
    assert table_of("", "all").bets[bet].deciding_lines(rounds).tolist() == [line]


@pytest.mark.parametrize(
    ("stakes", "number", "reason"),
    [
        ({"banker": 100_00, "tie": 25_00}, 50, None),
        ({"banker": 100_00, "tie": 25_00}, 51, "Tie closes after round 50."),
        ({"tie": 5_00}, 1, "Tie needs a main bet beside it."),
        ({"tie": 30_00, "banker": 100_00}, 1, "Tie takes at most 25% of the main bet."),
        ({"player": 10_005_00}, 1, "Player takes 1 to 10,000."),
        ({"player": 17_00}, 1, "Stakes go in steps of 5."),
        ({"player": 5_00}, 1, "The table takes 10 to 15,000 in all."),
        ({"player": 9_000_00, "banker": 9_000_00}, 1, "The table takes 10 to 15,000 in all."),
    ],
)
def test_refusals(stakes, number, reason):
    table = table_of("""
        step = 5
        limits = { minimum = 10, maximum = 15000 }
        side_bets = { max_share_of_main = 0.25, closes_after_round = 50 }
    """)
    assert refusal(table, stakes, number) == reason


@pytest.mark.parametrize(
    ("bets", "refused"),
    [
        ("banker player", True),
        ("player banker_ez", True),
        ("banker banker_no_commission", False),
        ("banker player_bonus tie", False),
    ],
)
def test_a_table_may_take_one_side_only(bets, refused):
    stakes = dict.fromkeys(bets.split(), 10_00)
    reason = "The table takes Banker or Player, but not both." if refused else None
    assert refusal(table_of("both_sides = false", "all"), stakes, 1) == reason
    assert refusal(table_of("", "all"), stakes, 1) is None

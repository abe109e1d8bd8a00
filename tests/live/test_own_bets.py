import pytest

from advisor import Shoe, UsageError, load_table, price
from advisor.live.keypad import read_stakes
from tests.live.helpers import STANDARD


def ev(bet, seen=""):
    return price(Shoe(8).without(seen), STANDARD).bets[bet].ev


def test_stakes_are_settled_and_valued_on_the_cards_seen_before_them(states):
    lines = states(
        "9 K K 8  bet banker 20 bet tie 5 bet player 9 bet player 0  K 9 8 K  double 7 7 K K"
    )
    assert "own" not in lines[3]
    assert (lines[7]["own"]["bets"], lines[7]["own"]["stakes"]) == (0, {"banker": 20, "tie": 5})
    assert not any(line["own"]["not_settled"] for line in lines[4:])
    first, second = "9 K K 8", "9 K K 8 K 9 8 K"
    expected = sum(
        times * (20 * ev("banker", seen) + 5 * ev("tie", seen))
        for times, seen in ((1, first), (2, second))
    )
    own = lines[-1]["own"]
    assert (own["bets"], own["wagered"], own["profit"]) == (4, 75, 19 - 5 + 0 + 80)
    assert own["expected_profit"] == pytest.approx(expected)


def test_the_result_follows_undo_and_corrections_across_shoes(states):
    evening = "bet player 10 result player new repeat result banker new repeat result player"
    assert states(evening)[-1]["own"]["profit"] == 10
    back = " undo" * 3
    assert states(f"{evening}{back}")[-1]["own"]["profit"] == 0
    mended = states(f"{evening}{back} fix 1=player new repeat result player")[-1]["own"]
    assert (mended["bets"], mended["profit"]) == (3, 30)
    assert mended["expected_profit"] == pytest.approx(30 * ev("player"))


def test_a_stake_outside_the_limits_is_pointed_out_and_never_clipped(states):
    placed, settled = states("bet tie 5000 result tie")
    assert "Kept as entered, but: Tie takes 1 to 1,000." in placed["message"]
    assert settled["own"]["profit"] == 40_000


@pytest.mark.parametrize(
    "items", ["bet tie 5 missed", "bet player_pair 5 result tie", "bet player_pair 5 0 9 0 9"]
)
def test_a_stake_that_the_entries_do_not_decide_is_not_settled(states, items):
    own = states(items)[-1]["own"]
    assert (own["bets"], own["profit"], own["not_settled"]) == (0, 0, 1)


def test_a_stake_on_a_round_never_dealt_is_taken_off(states):
    _, new, after = states("bet tie 5 new result tie")
    assert ("taken off" in new["message"], "own" in after) == (True, False)


def test_the_result_is_given_on_leaving(live):
    said = live("bet player 100 result player").out
    assert "won 100.00 and were expected to lose 1.24. The rest, +101.24, is luck." in said


@pytest.mark.parametrize(
    ("typed", "stakes"),
    [
        ("b25", {"banker": 25}),
        ("P 1,000, t2.5", {"player": 1000, "tie": 2.5}),
        ("p", {"player": 50}),
        ("75", {"banker": 75}),
        ("b dragon7", {"banker": 50, "dragon7": 5}),
        ("d7 10 bp1", {"dragon7": 10, "banker_pair": 1}),
        ("pan3", {"panda8": 3}),
        ("0", {}),
    ],
)
def test_stakes_in_few_keys(typed, stakes):
    read = read_stakes(typed, load_table("all"), {"dragon7": 5_00, "banker": 50_00})
    assert read == {bet: 100 * stake for bet, stake in stakes.items()}


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("25", "Name the bet"),
        ("t", "How much on Tie"),
        ("25 b", "Put the bet first"),
        ("b2,5", "not a number"),
        ("tig5", "could be"),
        ("z5", "no bet 'z'"),
    ],
)
def test_unclear_stakes_are_refused(typed, reason):
    with pytest.raises(UsageError, match=reason):
        read_stakes(typed, load_table("all"), {})

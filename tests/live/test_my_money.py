"""The player's own balance, and a system that is joined, taken and restarted."""

import re
from pathlib import Path

import pytest

from tests.live.helpers import ONE_DECK, TO_A_POSITIVE_TIE, live_screen, shown

PLAYER_WINS, BANKER_WINS = "9 K K 8", "K 9 8 K"
POSITIVE = " ".join(TO_A_POSITIVE_TIE)


@pytest.mark.parametrize("spec", ["martingale", "doubles.py"])
@pytest.mark.parametrize("slip", ["", "insert 2=player", "fix 2=9-K-K-8", "delete 1"])
def test_joined_rounds_cost_a_strategy_nothing_live_or_in_a_backtest(spec, slip, states, baccarat):
    Path("doubles.py").write_text(
        "def strategy(view):\n    return {'banker': 10 + max(1000 - view.bankroll, 0)}"
    )
    options = ("--table", "ez", "--record", "j.jsonl", "--strategy", spec)
    joined, *_, last = states(f"join PPBPP {slip} {PLAYER_WINS} {BANKER_WINS}", *options)
    assert (joined["strategy"]["bankroll"], joined["strategy"]["stakes"]) == (1000, {"banker": 10})
    tested = baccarat("backtest", "j.jsonl", "--strategy", spec, "--json").json["strategies"][0]
    for ledger in (last["strategy"], tested):
        assert (ledger["bets"], ledger["wagered"], ledger["profit"]) == (2, 30, 10)


def test_joined_rounds_feed_the_pick(states):
    assert states("join BP", "--strategy", "flat:bet=follow")[0]["strategy"]["stakes"] == {
        "player": 10
    }
    Path("waits.toml").write_text('[pick]\nside = "banker"\nwait_for_losses = 3')
    two, three = states("join PP join P", "--strategy", "waits.toml")
    assert (two["strategy"]["stakes"], three["strategy"]["stakes"]) == ({}, {"banker": 10})


def test_kelly_goes_by_my_balance_once_i_stake(states):
    options = ("--decks", 1, "--bankroll", 1000)
    *_, lost = states(f"bet banker 900 result player {POSITIVE}", *options, "--strategy", "flat")
    assert (lost["own"]["bankroll"], lost["strategy"]["bankroll"] > 900) == (100, True)
    assert lost["advice"] == states(POSITIVE, "--decks", 1, "--bankroll", 100)[-1]["advice"]
    screen = live_screen(ONE_DECK)
    text = shown(screen, "yb900", ["enter"], "wpw", TO_A_POSITIVE_TIE)
    assert ("Bankroll 100.00" in text, "Kelly on 100:" in text) == (True, True)


def test_my_own_money_outlasts_a_change_of_strategy(states):
    states("bet player 50 result banker", "--record", "j.jsonl", "--bankroll", 300)
    assert states("show", "--resume", "--strategy", "flat")[0]["own"]["bankroll"] == 250


@pytest.mark.parametrize(
    ("option", "winner", "words"),
    [("--stop-loss", "b", "stop-loss of 50: you are down"), ("--win-goal", "p", "win goal of 50")],
)
def test_a_limit_warns_and_blocks_nothing(states, live, option, winner, words):
    items, options = f"bet player 25 {winner} " * 3, ("--winners-only", option, 50)
    lines = states(items, *options)
    assert [words in (line["notice"] or "") for line in lines] == [False] * 3 + [True] * 3
    assert lines[-1]["own"]["bets"] == 3
    assert live(items, *options).out.count(words) == 3  # after two rounds, and on leaving
    screen = live_screen(**{option[2:].replace("-", "_"): "50"})
    assert words in shown(screen, "wyp50", ["enter"], winner)


@pytest.mark.parametrize("options", [(), ("--bankroll", 1000), ("--strategy", "kelly")])
def test_take_stakes_whole_chips(states, options):
    Path("chips.toml").write_text('extends = "standard"\ndecks = 1\nchips = [5, 25]')
    exact = states(POSITIVE, "--decks", 1, "--bankroll", 1000)[-1]["advice"]["stakes"]
    taken = states(f"{POSITIVE} bet banker 7 take", "--table", "chips.toml", *options)[-1]
    assert taken["own"]["stakes"].keys() == exact.keys()
    for bet, stake in taken["own"]["stakes"].items():
        assert (stake % 5, exact[bet] % 1 > 0, abs(stake - exact[bet]) < 5) == (0, True, True)


def test_the_screen_advises_the_whole_chips_that_its_key_takes():
    screen = live_screen(ONE_DECK)
    advised = re.search(r"★Tie .*% +(\d+)\n", shown(screen, TO_A_POSITIVE_TIE))
    shown(screen, "v")
    assert screen.keeper.position.coming_stakes["tie"] == 100 * int(advised[1])
    assert "Betting is closed, so" in shown(screen, "5v")
    assert "No strategy is followed" in shown(screen, "!")


def test_a_system_is_taken_through_a_bust_and_a_restart_and_the_audit_agrees(states, baccarat):
    options = ("--table", "ez", "--record", "j.jsonl", "--strategy", "martingale")
    bust = states(f"take {PLAYER_WINS} " * 4, *options, "--bankroll", 100)[-1]
    assert (bust["strategy"]["stopped_because"], bust["own"]["bankroll"]) == ("short", 30)
    fresh, undone, _ = (line["strategy"] for line in states("restart undo redo", *options))
    assert (fresh["bankroll"], fresh["stakes"], fresh["bets"]) == (100, {"banker": 10}, 0)
    assert undone == bust["strategy"] | {"expected_profit": undone["expected_profit"]}
    last = states(f"take {PLAYER_WINS} delete 4 new take {BANKER_WINS}", "--resume")[-1]
    assert (last["strategy"]["bankroll"], last["own"]["bankroll"]) == (110, 40)
    audited = baccarat("audit", "--json").json["bettors"][0]
    for key in ("bets", "wagered", "profit", "expected_profit"):
        assert audited[key] == pytest.approx(last["own"][key], abs=0.005)


def test_a_restart_keeps_the_board_for_the_pick_and_counts_rounds_afresh(states):
    options = ("--winners-only", "--strategy", "martingale:bet=follow", "--trip-rounds", 2)
    *_, stopped, fresh, playing = (line["strategy"] for line in states("b b p restart b", *options))
    assert (stopped["stopped_because"], fresh["stakes"]) == ("rounds", {"player": 10})
    assert (playing["stakes"], playing["rounds_played"]) == ({"banker": 20}, 1)


@pytest.mark.parametrize(
    ("items", "bet", "settled", "advice"),
    [
        ("b|b|b|p", "banker", 0, "To settle Banker, enter the cards as dealt."),
        ("p|new|b|new|p", "banker", 0, "To settle Banker"),
        (f"p|b|{PLAYER_WINS}|new|{BANKER_WINS}", "banker", 2, "To settle Banker"),
        ("9 K K 8|0 9 0 9", "player_pair", 0, "with T, J, Q or K for a ten"),
        ("0 9 0 9|new|9 K K 8|9 0 0 8|new|9 K K 8", "player_pair", 1, "for a ten"),
    ],
)
def test_stakes_that_settle_only_when_they_lose_are_left_out_everywhere(
    states, baccarat, items, bet, settled, advice
):
    rounds = [f"result {part}" if len(part) == 1 else part for part in items.split("|")]
    staked = " ".join(part if part == "new" else f"bet {bet} 10 {part}" for part in rounds)
    table = "ez" if bet == "banker" else "standard"
    options = ("--table", table, "--record", "j.jsonl", "--strategy", f"flat:bet={bet}")
    last = states(f"bet player 1 {staked}", *options)[-1]
    left_out = staked.count("bet") - settled
    assert advice in last["notice"]
    for account in (last["strategy"], states("show", "--resume")[0]["strategy"]):
        assert (account["bets"], account["not_settled"]) == (settled, left_out)
    audited = baccarat("audit", "--json").json["bettors"][0]
    (listed,) = baccarat("journals", "--json").json["journals"]
    for account in (last["own"], listed):
        assert (account["bets"], account["not_settled"]) == (settled + 1, left_out)
        assert (account["bets"], account["profit"]) == (audited["bets"], audited["profit"])


def test_a_martingale_that_cannot_see_its_wins_does_not_climb(live):
    items = "bet banker 100 b repeat b repeat b repeat p p p"
    said = live(items, "--table", "ez", "--winners-only", "--strategy", "martingale").out
    assert said.splitlines()[-3].startswith("martingale would have 1,000.00 (0.00): 10.00 on")
    assert said.splitlines()[-2] == "No bet of yours was settled. 4 stakes not settled."
    assert said.count("To settle Banker, enter the cards") == 2  # at first, and on leaving


def test_joined_rounds_do_not_use_up_a_trip_of_rounds(states):
    options = ("--strategy", "flat", "--trip-rounds", "2")
    *_, after_one, after_two = states("join PPBPP result banker result banker", *options)
    assert after_one["strategy"]["stopped_because"] is None
    assert (after_two["strategy"]["stopped_because"], after_two["strategy"]["bets"]) == (
        "rounds",
        2,
    )


@pytest.mark.parametrize(("stake", "is_warned"), [(40, False), (41, True)])
def test_a_stake_above_my_balance_is_pointed_out_and_kept(states, stake, is_warned):
    last = states(f"bet banker 60 result player bet banker {stake}", "--bankroll", "100")[-1]
    assert last["own"]["stakes"] == {"banker": stake}
    assert ("more than your bankroll of 40.00" in (last["notice"] or "")) == is_warned

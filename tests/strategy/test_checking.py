"""The two ways to check that it is one's own system: in plain English, and round by round."""

from pathlib import Path

import pytest

import advisor
from advisor.strategy.document import library_files
from tests.conftest import screen_lines

MINE = """name = "Mine"
[pick]
after = { BB = "P", PBB = "B" }
wait_for_losses = 1
[stake]
ladder = [1, 2, 4]
on_win = "back"
at_end = "stop"
[shoe]
restart = true
stop_loss = 3"""


def test_said_back(system, baccarat):
    said = " ".join(baccarat("strategies", system(MINE)).out.split())
    for words in (
        "after B B, bet on Player. after P B B, bet on Banker. The longest pattern",
        "on paper until the pick has had 1 loss in this shoe",
        "1, 2, 4 units. After a win, go back 1 step",
        "After a loss, go to the next step. Past the last step, stop betting.",
        "If every bet loses: 1, 2, 4, and it stops.",
        "once it is 3 units or more down",
        "starts again in each shoe",
    ):
        assert words in said
    spec = baccarat("strategies", "paroli:bet=chop", "--json").json
    assert spec["pick"] == ["Bet on the side that lost the last decision."]
    assert spec["stakes_if_winning"][:4] == [1, 2, 4, 1]


def test_sides_paper_and_limits_are_said_back(baccarat):
    spec = (
        "rest-after-two:bet=random,steps.two.side=chop,steps.two.stake=9,max_units=4,"
        "player_lead=2,wait_for_wins=3,trailing_stop=5"
    )
    said = " ".join(baccarat("strategies", spec, "--details").out.split())
    for words in (
        "When Player leads Banker by 2 or more in this shoe, bet on the side that a coin picks",
        "on paper until the pick has had 3 wins in a row",
        '"two": 9 units on the side that lost the last decision. If it wins, "one"; if it loses',
        '"rest": a paper bet. If it wins, "one"',
        "Never stake more than 4 units",
        "If every bet loses: 1, 4, paper, paper",
        "5 units or more below its peak",
    ):
        assert words in said
    assert "by 2.5 after a loss" in advisor.explain_strategy("martingale:factor=2.5").stake[0]
    assert (
        "1.5 more after a loss, 2 less"
        in advisor.explain_strategy("dalembert:up=1.5,down=2").stake[0]
    )


def test_the_list_and_each_system_fit_one_screen(baccarat, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    listed, names = baccarat("strategies"), baccarat("strategies", "--json").json["strategies"]
    assert screen_lines(listed.out + listed.err) <= 23
    assert names.keys() <= set(listed.out.replace(",", " ").split())
    assert "no stake above so many units" in baccarat("strategies", "--details").out
    for name in library_files():
        said = baccarat("strategies", name)
        assert screen_lines(said.out) <= 23 and not said.err


def test_a_long_system_is_cut_at_one_screen_and_whole_in_the_details(system, baccarat):
    steps = [f'{n} = {{ stake = {n}, win = "back", loss = "next" }}' for n in range(1, 41)]
    mine = system("\n".join(["[steps]", *steps, "x = { stake = 1, win = 1, loss = 1 }"]))
    mine += ":steps.40.loss=1"
    short, whole = baccarat("strategies", mine), baccarat("strategies", mine, "--details")
    assert screen_lines(short.out + short.err) <= 23
    assert "--details" in short.err and "steps.x can never be reached" in short.out
    assert '"39": 39 units. If it wins, "38"; if it loses, "40".' in whole.out


def test_steps_with_sides_round_by_round(baccarat):
    Path("shoe.txt").write_text("PBPTPBB")
    spec = "rest-after-two:steps.two.side=chop,steps.rest.side=P,trailing_stop=2"
    shown = baccarat(
        "backtest",
        "shoe.txt",
        "--strategy",
        spec + ",steps.one.side=tie",
        "--show-shoe",
        1,
        "--json",
    )
    rows = shown.json["shown_shoe"]["strategies"][0]["rounds"]
    assert [[*row["pick"], row["step"], row["mode"], row["result"]] for row in rows] == [
        ["tie", "one", "real", "lost"],
        ["banker", "two", "real", "won"],
        ["tie", "one", "real", "lost"],
        ["banker", "two", "real", "pushed"],
        ["banker", "two", "real", "lost"],
        [None, "trailing_stop", None],
        [None, "trailing_stop", None],
    ]
    shown = baccarat(
        "backtest",
        "shoe.txt",
        "--strategy",
        spec + ",side=tie,max_units=0.5",
        "--show-shoe",
        1,
        "--json",
    )
    paper = shown.json["shown_shoe"]["strategies"][0]["rounds"][5]
    assert (paper["pick"], paper["mode"], paper["result"]) == ({"player": 1}, "paper", "lost")


def test_round_by_round(system, baccarat):
    winners = {"B": "banker", "P": "player", "T": "tie"}
    rows = ["x,banker", *(f"<y>,{winners[letter]}" for letter in "BBBTBBP")]
    Path("shoes.csv").write_text("\n".join(["shoe,winner", *rows]))
    command = ("backtest", "shoes.csv", "--strategy", system(MINE), "--show-shoe", "<y>")
    shown = baccarat(*command, "--json").json["shown_shoe"]
    keys = ("winner", "pick", "rule", "step", "mode", "stakes", "result", "balance")
    assert [tuple(map(row.get, keys)) for row in shown["strategies"][0]["rounds"]] == [
        ("banker", {}, None, "1", "no_pick", {}, None, 1000),
        ("banker", {}, None, "1", "no_pick", {}, None, 1000),
        ("banker", {"player": 1}, "after BB", "1", "paper", {}, "lost", 1000),
        ("tie", {"player": 1}, "after BB", "1", "real", {"player": 10}, "pushed", 1000),
        ("banker", {"player": 1}, "after BB", "1", "real", {"player": 10}, "lost", 990),
        ("banker", {"player": 1}, "after BB", "2", "real", {"player": 20}, "lost", 970),
        ("player", {}, None, None, "stop_loss", {}, None, 970),
    ]
    assert "6 Banker player after BB 2 real 20 -20.00 970.00" in " ".join(
        baccarat(*command).out.split()
    )
    page = Path("backtest.html").read_text(encoding="utf-8")
    assert "shoe &lt;y&gt;, round by round" in page and "after BB" in page
    refused = baccarat(*command[:-1], 3)
    assert refused.code == 2 and "--show-shoe" in refused.err


def _python(view):
    return {"tie": view.random.randint(0, 2) * view.unit}


@pytest.mark.parametrize("shoe", [1, 6])
def test_the_shoe_shown_is_the_one_that_was_played(shoe):
    strategies = ["guetting:bet=follow", "labouchere", "count", "kelly", _python]
    shoes = advisor.simulate_shoes(7, seed=4, table="ez")
    played = advisor.run_backtest(shoes, strategies, trip_shoes=3, bankroll=3000, show_shoe=shoe)
    assert played.shown_shoe.strategies[0].rounds[5].stakes
    for strategy in played.shown_shoe.strategies:
        ledger = played.ledger.filter(strategy=strategy.name, shoe=str(shoe))
        shown = [
            (r.round, *stake, r.balance) for r in strategy.rounds for stake in r.stakes.items()
        ]
        assert shown == ledger.select("round", "bet", "stake", "bankroll").rows()


def test_the_page_of_a_system_shows_its_first_shoe_unasked():
    played = advisor.run_backtest(advisor.simulate_shoes(2, seed=1), ["31", "flat"])
    page = played.report().read_text(encoding="utf-8")
    assert "31: shoe 1, round by round" in page and "flat: shoe 1" not in page
    assert "shown_shoe" not in played.to_json()

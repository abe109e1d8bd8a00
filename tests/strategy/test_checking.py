"""The two ways to check that it is one's own system: in plain English, and round by round."""

from pathlib import Path

import pytest

import advisor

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

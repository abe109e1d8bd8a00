"""The player's own balance, and a system that is joined, taken and restarted."""

from pathlib import Path

import pytest

PLAYER_WINS, BANKER_WINS = "9 K K 8", "K 9 8 K"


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

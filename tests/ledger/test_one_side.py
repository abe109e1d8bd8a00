"""`both_sides = false` reaches everything that places or checks stakes."""

import io
import sys
from pathlib import Path

import pytest

from advisor import run_backtest

ONE_SIDE = {"extends": "standard", "both_sides": False}


def test_a_backtest_places_only_the_first_side():
    result = run_backtest(
        simulate=1, seed=1, table=ONE_SIDE, strategy=lambda view: {"player": 5, "banker": 5}
    )
    [figures] = result.to_json()["strategies"]
    assert set(result.ledger["bet"]) == {"banker"}
    assert figures["adjusted_stakes"] == {"both_sides": len(result.ledger)}


@pytest.mark.parametrize(
    ("both_sides", "placed"),
    [(True, {"banker": 20, "player": 10, "tie": 10}), (False, {"player": 20, "tie": 10})],
)
def test_the_compulsory_main_bet_goes_on_the_side_that_is_wanted(tmp_path, both_sides, placed):
    system = tmp_path / "mine.toml"
    system.write_text('[pick]\nbets = { player = 1, tie = 1 }\nmain = "banker"', encoding="utf-8")
    table = ONE_SIDE | {"both_sides": both_sides, "side_bets": {"max_share_of_main": 0.5}}
    ledger = run_backtest(simulate=1, seed=1, table=table, strategy=str(system)).ledger
    assert dict(ledger.filter(round=1).select("bet", "stake").rows()) == placed


def test_live_entry_and_the_audit_point_out_both_sides(baccarat, monkeypatch):
    Path("one.toml").write_text('extends = "standard"\nboth_sides = false', encoding="utf-8")
    typed = io.BytesIO(b"bet banker 10 bet player 10 9 K K 8")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(typed))
    live = baccarat("live", "--table", "one.toml", "--record", "night.jsonl", "--json")
    assert "Banker or Player, but not both" in live.out
    assert "Banker or Player, but not both" in baccarat("audit", "night.jsonl", "--json").out

"""What `odds` and `tables` print: one screen by default, and everything under --details."""

import io
import shlex
from pathlib import Path

import pytest

from advisor import load_table
from advisor.tables.load import built_in_names
from tests.conftest import screen_lines

RICH = "--remaining 0=30,8=2,9=2,7=8,4=8,3=8,6=9 --bankroll 10000"
LONG_BET = """
[bets.a_bet_with_a_very_long_id_number_{0}]
name = "A side bet whose name goes on for a long time, number {0}"
lines = [{1}]
"""


@pytest.fixture
def printed(baccarat, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = ", ".join(f"{{ margin = {margin}, pays = 100.25 }}" for margin in range(10))
    suited = "{ either = { suited = true }, pays = 1 }"
    bets = (LONG_BET.format(bet, suited if bet % 2 else lines) for bet in range(30))
    Path("long.toml").write_text('extends = "ez"' + "".join(bets), encoding="utf-8")
    shares = 'extends = "ez"\nboth_sides = {}\nside_bets.max_share_of_main = 0.1'
    for name, both_sides in (("both.toml", "true"), ("one.toml", "false")):
        Path(name).write_text(shares.format(both_sides), encoding="utf-8")

    def run(words):
        done = baccarat(*shlex.split(words))
        assert done.code == 0, done.err
        return done.out + done.err

    return run


@pytest.mark.parametrize(
    "words",
    [
        "tables",
        *(f"tables {name}" for name in built_in_names()),
        "tables long.toml",
        "odds --table all",
        f"odds --table egalite {RICH}",
        f"odds --table all {RICH} --next '? 6-9' --pays tie=9 --commission 4",
        "odds --table egalite --shuffle round --seen 9 --next 9 --bankroll 100000",
        "odds --table long.toml --next 9 --bankroll 100",
    ],
)
def test_the_default_fits_one_screen(printed, words):
    shown = printed(words)
    assert screen_lines(shown) <= 23, shown
    assert shown.endswith("More figures: --details.\n")


def test_a_long_table_shows_its_best_bets_and_the_details_have_all(printed):
    shown = printed("odds --table all")
    assert "No bet. The cheapest, Banker EZ, costs 1.02% of the stake." in shown
    assert shown.index("Tie ") < shown.index("Cover All") < shown.index("Tie on 7")
    assert "Tiger Tie" not in shown and "39 more are not shown" in shown
    prices, rules = printed("odds --table all --details"), printed("tables all --details")
    for bet in load_table("all").bets.values():
        assert f"\n{bet.name} " in prices and f"\n{bet.id} " in rules
    assert "Banker wins 45.86%, Player 44.62%, and 9.52% are ties." in prices
    assert "tie_9" in printed("tables --details")


def test_a_table_names_its_cheapest_bet_or_one_that_wins(printed):
    assert "The cheapest bet, Banker, costs 1.02 of every 100 staked." in printed("tables ez")
    assert "Tie favours the bettor: it gains 4.67 on" in printed("tables ez --pays tie=10")


def test_known_cards_give_the_chances_now(printed):
    # Player has 7 and Banker 6, so both stand.
    assert "Banker wins 0.00%, Player 100.00%" in printed("odds --next '3 K 4 6'")


def test_the_details_list_stakes_that_are_too_many_for_the_screen(printed, baccarat):
    words = f"odds --table all {RICH}0"
    stakes, details = baccarat(*words.split(), "--json").json, printed(f"{words} --details")
    for bet, stake in stakes["advice"]["stakes"].items():
        assert f"{stake:,.2f} on {load_table('all').bets[bet].name}" in details


def test_kelly_says_what_it_assumed_about_betting_both_sides(printed):
    both, one = (printed(f"odds --table {name}.toml {RICH}") for name in ("both", "one"))
    assert "on Banker (the compulsory main bet)" in both and "on Player (the compulsory" in both
    assert "assumes that Banker and Player may be bet together" in both
    assert "on Player" in one and "on Banker" not in one
    assert "keeps to Banker or Player" in one
    assert "Banker and Player" not in printed(f"odds --table ez {RICH}")


def test_live_keeps_to_one_side_and_says_so(printed, monkeypatch):
    rounds = "9 K K 8 8 Q Q 9 " * 10  # without eights and nines, Dragon 7 is positive
    for name, said in (("both", "may be bet together"), ("one", "takes one side only")):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(rounds.encode())))
        last = printed(f"live --table {name}.toml --bankroll 10000").rpartition("Kelly:")[2]
        assert said in last
        assert ("on Banker" in last and "on Player" in last) == (name == "both")

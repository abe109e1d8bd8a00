import io
import json
import re
import subprocess
import tempfile

import pytest

from advisor import load_table
from advisor.live.lines import read_items
from advisor.strategy.catalogue import NAMES
from tests.conftest import PROGRAM
from tests.live.helpers import TO_A_POSITIVE_TIE, dealt_rounds

POSITIVE = " ".join(TO_A_POSITIVE_TIE)
# Naturals without a 6 or a 7, until the 6-and-7 rule fires; then a round to bet on.
SIX_SEVEN = " 9 A K 2  8 3 Q 4" * 8 + " 6 7 T T"
REMEMBERS = """
def strategy(view):
    view.memory["calls"] = view.memory.get("calls", 0) + 1
    side = "player" if view.results[-1:] == ["player"] else "banker"
    return {side: view.memory["calls"] % 7 + view.round + view.unseen[0] / 100}
"""


def test_each_item_prints_the_state_with_the_prices_of_odds(states, baccarat):
    lines = states("burn 5, 9 K\nK 8", "--bankroll", 100)
    assert [line["next_card"] for line in lines] == ["player", "banker"] * 2 + ["player"]
    assert [line["betting_open"] for line in lines] == [True, False, False, False, True]
    assert lines[3]["round_chances"]["banker"] == 0
    assert (lines[4]["round"], lines[4]["round_chances"]) == (2, None)
    hands = {"player": ["9", "K"], "banker": ["K", "8"], "player_total": 9, "banker_total": 8}
    assert lines[4]["last_round"] == hands | {"winner": "player"}
    odds = baccarat("odds", "--seen", "5 9 K K 8", "--bankroll", 100, "--json").json
    assert {key: lines[4][key] for key in odds} == odds


def test_a_refused_item_changes_nothing(states):
    good, *refused = states(b"K " * 32 + b"K x \xff\xfe # \x1b[2J burn")[31:]
    assert len(refused) == 6
    assert all(line["error"] and line | {"error": None} == good for line in refused)


def test_a_positive_tie_is_flagged_only_while_it_can_be_bet(states, live):
    *_, before, during = states(f"{POSITIVE} 0", "--decks", 1, "--bankroll", 1000)
    assert "tie" in before["alerts"]
    assert before["advice"]["stakes"]["tie"] > 0
    assert during["bets"]["tie"]["ev"] > 0
    assert (during["alerts"], during["advice"]["stakes"]) == ([], {})
    assert states(POSITIVE, "--decks", 1, "--min-ev", 9)[-1]["alerts"] == []
    text = live(f"show {POSITIVE}", "--decks", 1, "--bell")
    assert "No bet. The cheapest, Banker" in text.out
    assert "*** TIE IS POSITIVE" in text.out
    assert "\a" in text.err


def test_the_end_of_the_shoe(states):
    lines = states("A 2 3 4 5 6 7 8 9 T J Q K " * 4, "--decks", 1, "--strategy", "flat")
    assert not any(line["error"] or line["strategy"]["error"] for line in lines)
    assert all(bool(line["bets"]) == (line["unseen"] >= 6) for line in lines)
    assert all(bool(line["notice"]) == (6 <= line["unseen"] <= 14) for line in lines)


def test_any_order_prices_the_same_cards(states):
    loose = states("8 K 9 K player", "--any-order")[-1]
    assert loose["bets"] == states("9 K K 8")[-1]["bets"]
    assert (loose["round"], loose["last_round"]["winner"]) == (2, "player")


def test_resume_keeps_the_table_and_refuses_another(states, live):
    assert "no journal yet" in live("", "--resume").err
    last = states("9 K K 8 2 undo", "--record", "j.jsonl", "--pays", "tie=9", "--decks", 6)[-1]
    assert states("show", "--resume") == states("show", "--resume", "--decks", 6) == [last]
    assert states("redo", "--record", "j.jsonl")[0]["unseen"] == 307
    refused = live("9", "--resume", "--decks", 8)
    assert (refused.code, "change its decks" in refused.err) == (2, True)


def test_wrong_usage_leaves_no_journal(live, tmp_path):
    assert live("9", "--record", "j.jsonl", "--strategy", "nonsense").code == 2
    assert not (tmp_path / "j.jsonl").exists()


def eventful_items():
    table, items = load_table("ez", decks=2), []
    for shoe in range(2):
        rounds = [" ".join(cards) for cards in dealt_rounds(table, 5, shoe)[:13]]
        rounds[2] += " undo undo redo redo"
        rounds[4] = "missed"
        rounds[6] = f"{rounds[6][:2]} missed ?"
        rounds[9] += " fix 2=missed undo new undo"
        items += [*rounds, "new"]
    return " ".join(items)


@pytest.mark.parametrize("spec", [*NAMES, "martingale:bet=follow", "mine.py"])
def test_backtesting_the_journal_gives_the_same_ledger(spec, states, baccarat, tmp_path):
    (tmp_path / "mine.py").write_text(REMEMBERS)
    terms = ("--strategy", spec, "--bankroll", 5000)
    table = ("--table", "ez", "--decks", 2, "--pays", "tie=9")
    lines = states(eventful_items() + SIX_SEVEN, "--record", "j.jsonl", *table, *terms)
    assert not any(line["error"] for line in lines)
    ours = lines[-1]["strategy"]
    theirs = baccarat("backtest", "j.jsonl", *terms, "--json").json["strategies"][0]
    assert ours["bets"] > 0
    assert ours["bankroll"] == theirs["final_bankroll"]
    assert ours["expected_profit"] == pytest.approx(theirs["expected_profit"], abs=0.005)
    for key in ("bets", "wagered", "profit", "max_drawdown", "rounds_played"):
        assert ours[key] == theirs[key], key


def test_the_stake_shown_is_the_stake_settled(states):
    lines = states("9 K K 8 9 K K 8 K 9 8 K", "--strategy", "martingale")[3::4]
    seen = [(line["strategy"]["stakes"], line["strategy"]["bankroll"]) for line in lines]
    assert seen == [({"banker": 20}, 990), ({"banker": 40}, 970), ({"banker": 10}, 1008)]


def test_a_failing_strategy_loses_no_cards(states, tmp_path):
    (tmp_path / "mine.py").write_text(
        "def strategy(view):\n    return {'tie': 1 / (2 - view.round)}"
    )
    *_, failed, undone = states("9 K K 8 undo", "--strategy", "mine.py")
    assert "line 2" in failed["strategy"]["error"]
    assert (failed["error"], failed["unseen"], undone["strategy"]["error"]) == (None, 412, None)


def test_a_script_is_answered_item_by_item_without_heavy_imports():
    command = [
        PROGRAM[0],
        "-X",
        "importtime",
        *PROGRAM[1:],
        "live",
        "--json",
        "--strategy",
        "kelly",
    ]
    with tempfile.TemporaryFile() as log:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log}
        with subprocess.Popen(command, bufsize=0, **pipes) as process:
            for unseen, item in ((415, b"9\n"), (414, b"K ")):
                process.stdin.write(item)
                assert json.loads(process.stdout.readline())["unseen"] == unseen
        log.seek(0)
        imported = set(re.findall(r"\| +(\w+)", log.read().decode()))
    assert "numpy" in imported
    assert not imported & {"numba", "polars", "textual"}


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-8-sig"])
def test_items_may_come_as_windows_saves_them(states, encoding):
    text = "burn 5\r\n9♥ K K 8\r\n"
    assert states(text.encode(encoding)) == states(text)
    assert states(f"\ufeff{text}".encode(encoding)) == states(text)


def test_items_may_arrive_a_byte_at_a_time():
    class Slow(io.BytesIO):
        def read1(self, _):
            return self.read(1)

    assert list(read_items(Slow("9 burn K".encode("utf-16")))) == ["9", "burn K"]


def test_a_correction_says_what_it_changed_and_dropped(states, live):
    slipped = "2 t 8 2 j k q 4 a 8 8 2 9 7"
    retyped = live(f"{slipped} fix 1=2-8-t-8-2").out
    assert "No later round changed. Dropped: J K." in retyped
    assert "undo and enter: insert 1.2=8" in retyped
    inserted = states(f"{slipped} insert 1.2=8")[-1]
    assert "differently in rounds 2 and 3. The winner changed in round 2." in inserted["message"]
    assert (inserted["correction"]["later_rounds"], inserted["unseen"]) == ([2, 3], 401)


def test_winners_alone_drive_a_progression_and_leave_the_cards_unseen(states):
    options = ("--strategy", "martingale", "--record", "j.jsonl")
    *_, last, card = states("p PLAYER t bp 9", "--winners-only", *options)
    assert (last["round"], last["unseen"], last["next_card"]) == (6, 416, None)
    assert last["tally"] == {"banker": 1, "player": 3, "tie": 1}
    assert last["strategy"]["profit"] == -10 - 20 + 38 - 10
    assert "only winners are kept" in card["error"]
    assert states("t", "--resume")[0]["last_round"]["winner"] == "tie"
    assert states("t", "--resume", "--cards")[0]["unseen"] == 415


@pytest.mark.parametrize(
    ("options", "running", "value", "units"),
    [
        ("--strategy count", 16, 16 * 52 / 400, 0),
        ("--count-bet dragon7 --count running --ramp 8-16-17", 16, 16, 2),
        ("--tags 0,0,0,0,0,0,0,0,0,0,0,1,-3 --trigger -2.6", -24, -24 * 52 / 400, 0),
        ("--tags 0,0,0,0,0,0,0,0,0,0,0,1,-2 --trigger -2.6", -16, -16 * 52 / 400, 1),
    ],
)
def test_a_count_is_shown_beside_the_exact_answer(states, live, options, running, value, units):
    cards, options = "9 K K 8 " * 4, ("--table", "ez", *options.split())
    count = states(cards, *options)[-1]["count"]
    assert (count["running"], count["value"]) == pytest.approx((running, value))
    assert (count["bet"], count["units"]) == ("dragon7", units)
    said = live(cards, *options).out.splitlines()
    assert any(
        re.match(rf"Dragon 7 count: running \{running:+}.* Exact -\d", line) for line in said
    )


def test_a_faulty_count_names_its_options(live):
    assert "--count-bet: give both tags and trigger" in live("", "--count-bet", "tie").err

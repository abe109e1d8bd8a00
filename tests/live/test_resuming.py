import json
import os
from pathlib import Path

import pytest

from advisor.game.tracker import Tracker
from advisor.live.scorekeeper import Scorekeeper
from tests.live.helpers import STANDARD, adviser_of, dealt_rounds

LEAVES_A_MARK = "open('ran', 'w').close()\ndef strategy(view):\n    return {'banker': 1}"
REMEMBERS = """
calls = []
def strategy(view):
    calls.append(view.round)
    return {"banker": len(calls)}
"""


def test_the_strategy_comes_back_with_its_money_and_its_count(states):
    options = ("--strategy", "martingale", "--unit", 25, "--bankroll", 500, "--table", "ez")
    last = states("9 K K 8", "--record", "j.jsonl", "--count-bet", "panda8", *options)[-1]
    assert states("show", "--resume") == [last]
    assert states("show", "--resume", "--unit", 10)[0]["strategy"]["stakes"] == {"banker": 20}
    other = states("show", "--resume", "--strategy", "flat")[0]["strategy"]
    assert (other["name"], other["bankroll"]) == ("flat", 990)
    assert "strategy" not in states("show", "--resume", "--strategy", "none")[0]
    assert "strategy" not in states("show", "--resume")[0]


@pytest.mark.parametrize(
    "spec", ["mine.py", "MINE.PY", " mine.py :a=1", "flat:size=mine.py", "count:size=mine.py"]
)
def test_a_journal_never_causes_python_to_run(live, baccarat, spec):
    for name in ("mine.py", "MINE.PY"):
        Path(name).write_text(LEAVES_A_MARK)
    live("9 K K 8", "--record", "j.jsonl")
    with Path("j.jsonl").open("a") as journal:
        print(json.dumps({"settings": {"strategy": spec, "unit": "5"}}), file=journal)
    resumed = live("9", "--resume", "--json")
    assert ("Not brought back" in resumed.err, "strategy" in resumed.json) == (True, False)
    assert baccarat("journals").code == 0
    assert not Path("ran").exists()


def test_python_runs_again_when_it_is_named_again(live, states):
    Path("mine.py").write_text(LEAVES_A_MARK)
    live("9 K K 8", "--record", "j.jsonl", "--strategy", "mine.py")
    assert "run only when you name it yourself" in live("", "--resume").err
    assert states("show", "--resume", "--strategy", "mine.py")[0]["strategy"]["profit"] == -1


@pytest.mark.parametrize("spec", ["labouchere:bet=follow", "oscar", "remembers.py"])
def test_after_undo_a_strategy_stands_where_it_would_have_without_the_detour(spec, tmp_path):
    (tmp_path / "remembers.py").write_text(REMEMBERS)
    settings = {"strategy": str(tmp_path / spec) if "." in spec else spec, "bankroll": "90000"}
    shoes = [[" ".join(cards) for cards in dealt_rounds(STANDARD, 2, n)[:6]] for n in range(3)]
    steps = [*shoes[0], "new", "new", *shoes[1], "new", shoes[2][0], "undo " * 14, "missed"]
    steps += [shoes[2][1], "delete 1.1", "undo", "undo " * 40, *shoes[2], "new", *shoes[1]]
    steps += ["restart", shoes[0][0], "delete 1.1", "undo", "new", "9 restart K K 8", "undo " * 12]
    adviser = adviser_of(STANDARD, **settings)
    keeper = Scorekeeper(Tracker(STANDARD), adviser=adviser)
    for step in steps:
        keeper.enter(*([step] if step.startswith("delete") else step.split()))
        ours = vars(adviser.outlook(keeper.position).standing)
        afresh = vars(adviser_of(STANDARD, **settings).outlook(keeper.position).standing)
        assert ours == afresh | {"expected_profit": pytest.approx(afresh["expected_profit"])}


def test_a_long_journal_resumes_to_what_was_shown_as_it_was_entered(states):
    shoes = [[" ".join(cards) for cards in dealt_rounds(STANDARD, 2, n)[:2]] for n in range(18)]
    items = " new ".join(f"{first} bet tie {n} {second}" for n, (first, second) in enumerate(shoes))
    lines = states(f"new {items}", "--record", "j.jsonl", "--strategy", "fibonacci:bet=follow")
    resumed = states("show" + " undo" * 60, "--resume")
    for back, line in enumerate(resumed, 1):
        for key in ("own", "strategy"):
            expected = pytest.approx(lines[-back][key]["expected_profit"])
            assert line[key] == lines[-back][key] | {"expected_profit": expected}


def test_a_failure_far_into_a_resumed_journal_names_its_shoe(states):
    Path("mine.py").write_text(REMEMBERS.replace("len(calls)}", "1 / (15 - len(calls))}"))
    states(" new ".join(["9 K K 8"] * 16), "--record", "j.jsonl")
    failed = states("show", "--resume", "--strategy", "mine.py")[0]["strategy"]
    assert "at shoe 15, round 1" in failed["error"]


def test_journals_are_listed_newest_first_with_their_results(live, baccarat):
    assert "no journal yet" in baccarat("journals").out
    home = Path(os.environ["BACCARAT_HOME"])
    (home / "old.jsonl").write_bytes(
        (Path(__file__).parents[1] / "formats/journal-1.jsonl")
        .read_bytes()
        .replace(b"2026-", b"2020-")
    )
    (home / "notes.jsonl").write_text("{}")
    (home / "spoilt.jsonl").write_bytes((home / "old.jsonl").read_bytes().replace(b'"9",', b'"X",'))
    os.utime(home / "spoilt.jsonl", (10**9, 10**9))
    live("result tie", "--record", "gone.jsonl")
    Path("gone.jsonl").unlink()
    live("result tie new bet player 100 result player new", "--record", "j.jsonl", "--table", "ez")
    latest, old, spoilt = baccarat("journals", "--json").json["journals"]
    facts = [(e["table"], e["shoes"], e["rounds"], e["profit"], e["latest"]) for e in (latest, old)]
    assert facts == [("ez", 2, 2, 100, True), ("standard", 2, 5, 0, False)]
    assert (old["date"][:7], "line 3" in spoilt["error"]) == ("2020-12", True)
    listed = baccarat("journals").out
    assert "ez  2 shoes, 2 rounds  (latest)\n  Result +100.00 on 1 bet, expected -1.24." in listed
    assert str(Path("j.jsonl").resolve()) in listed

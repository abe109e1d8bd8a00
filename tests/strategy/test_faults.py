"""Faulty systems, and rules and steps that can never be reached."""

import re
import sys
import tomllib
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import advisor
from advisor import explain_strategy
from advisor.strategy import schema
from advisor.strategy.library import copy_strategy

STEP = '[steps] | a = { stake = 1, win = "a", loss = "a" }'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "holds no system"),
        ("format = 2 | [new]", "format: this version reads format 1"),
        ('[pik] | side = "B"', "pik: no such key. Did you mean 'pick'?"),
        ('side = "B"', "side: no such key. Did you mean 'side' under [pick]?"),
        ('pick = "B"', "pick: should be a section"),
        ("[pick] | wait_for_losses = 2", "pick: give one of after, repeat, side or bets"),
        ('[pick] | side = "B" | repeat = "BP"', "pick.side: cannot go with repeat"),
        ("[pick] | side = banker", "line 2: 'side = banker' is not valid TOML"),
        ('[pick] | side = "folow"', "pick.side: there is no bet 'folow'. Did you mean 'follow'?"),
        ('[pick] | side = "dragon7"', "pick.side: the table 'standard' has no bet 'dragon7'"),
        ("[pick] | side = \"__import__('os')\"", "pick.side: there is no bet"),
        ('[pick] | side = "none"', "pick: never bets"),
        ('[pick] | after = { BXB = "P" }', "pick.after.BXB: write B for Banker"),
        ('[pick] | after = { BT = "P" }', "Ties are skipped"),
        ('[pick] | after = { BB = "P", bb = "B" }', "the pattern BB is given twice"),
        ('[pick] | after = "BBB"', 'pick.after: write it as { BBB = "P", PPP = "B" }'),
        (f'[pick] | after = {{ {"B" * 41} = "P" }}', "over the limit of 40 letters"),
        ('[pick] | repeat = ""', "pick.repeat: write B for Banker"),
        ("[pick] | bets = { tie = 0 }", "pick.bets.tie: use a number from 0.01 to"),
        ('[pick] | side = "B" | wait_for_losses = -1', "wait_for_losses: use a whole number"),
        ('[pick] | side = "T" | switch_after_losses = 1', "no side to switch"),
        ('[pick] | side = "B" | when.natrual = true', "Did you mean 'natural'?"),
        ('[pick] | side = "B" | when.small_road = "bleu"', "Did you mean 'blue'?"),
        ('[pick] | side = "B" | when.count.tags = "dragon7"', "give tags, and trigger or below"),
        ('[pick] | side = "B" | main = "tie"', "pick.main"),
        ('[pick.rules] | side = "B"', "in double brackets"),
        ("[[pick.rules]] | side = 'B' | " * 51, "over the limit of 50 rules"),
        ("[stake] | lader = [1]", "stake.lader: no such key. Did you mean 'ladder'?"),
        ("[stake] | stop_win = 5", "Did you mean 'stop_win' under [shoe]?"),
        ("[stake] | ladder = []", "stake.ladder: holds an empty list"),
        ("[stake] | ladder = [1, 0]", "use wait_for_losses"),
        ("[stake] | ladder = [1, nan]", "stake.ladder: 'nan' is not a number"),
        ("[stake] | ladder = [1, true]", "stake.ladder: 'True' is not a number"),
        (f"[stake] | ladder = {[1] * 5000}", "over the limit of 500 steps"),
        ('[stake] | on_loss = "nxt"', "stake.on_loss: 'nxt' is no move. Did you mean 'next'?"),
        ('[stake] | at_end = "stpo"', "Did you mean 'stop'?"),
        ('[stake] | on_loss = "level down"', "needs a ladder of levels"),
        ("[stake] | ride = 1 | double = 1", "cannot go with ride"),
        ('[stake] | progression = "evil.py"', "there is no progression 'evil.py'"),
        ('[stake] | progression = "paroli" | wins = 0', "stake.wins: use a whole number"),
        (f"[stake] | ladder = [1] | {STEP}", "stake.ladder: cannot go with [steps]"),
        ('[steps] | one = { stake = 1, win = "on", loss = "one" }', "Did you mean 'one'?"),
        ('[steps] | a = { stake = 1, win = "a" }', "steps.a.loss: is missing"),
        ('[steps] | a = { stake = "ride", win = "a", loss = "a" }', "no winnings to ride"),
        ('[steps] | a = { win = "a", loss = "a" }', "steps.a.stake: is missing"),
        (STEP.replace("stake = 1", "paper = true"), "steps: never bet for real"),
        (STEP.replace("{", '{ side = "none",'), "steps.a.side: only a result moves the step"),
        (STEP.replace("{", '{ side = "kill",'), "steps.a.side: the table 'standard' has no bet"),
        (
            STEP.replace("{", '{ side = "up",'),
            "A side is banker, player, tie, a side bet's id, fol",
        ),
        (
            '[steps] | a = { paper = true, win = "b", loss = "a" } '
            '| b = { stake = "ride", win = "a", loss = "a" }',
            "steps.a.win: this win leaves nothing to ride",
        ),
        ('[stake] | progression = "martingale" | factor = 0.5', "factor: use a number from 1"),
        ("[stake] | factor = 3", 'It goes with progression = "martingale"'),
        (STEP.replace("1", "0"), "steps.a.stake: is missing or 0"),
        ("[stake] | max_units = 0", "stake.max_units: use a number from 0.01 to"),
        ('[shoe] | restart = "maybe"', "shoe.restart: 'maybe' is not one of its choices"),
        ("[shoe] | stop_loss = -10", "shoe.stop_loss: use a number from 0.01 to"),
        ("a = " + "[" * 5000 + "]" * 5000, "nested too deeply"),
    ],
)
def test_a_fault_names_the_file_the_key_and_the_fix(system, baccarat, text, words):
    done = baccarat("backtest", "--simulate", 1, "--strategy", system(text), "--no-report")
    assert (done.code, done.out) == (1, "")
    assert "mine.toml" in done.err and words in " ".join(done.err.split())


@pytest.mark.parametrize(
    ("spec", "words"),
    [
        ("gueting", "Did you mean 'guetting'? Your own is a system file"),
        ("follow", "Did you mean 'flat:bet=follow'?"),
        ("flat:bet=BBP", "Did you mean repeat=BBP"),
        ("flat:bet=zigzag", "can be a system file"),
        ("mine", "Did you mean 'mine.toml'?"),
        ("1-3-2-5", "say when the ladder 1-3-2-5 moves on"),
        ("mine.toml:stop_wn=3", "Did you mean 'stop_win'?"),
        ("flat:stop_wn=3", "Did you mean 'stop_win'?"),
        ("mine.toml:stop_win=x", "shoe.stop_win: 'x' is not a number"),
        ("31:ladder.10=3", "from 1 to 9"),
        ("martingale:ladder=1-2", "a ladder is a size of its own"),
        ("pbppbb:size=martingale", "its steps say what to bet as well as how much"),
        ("rest-after-two:ladder=1-2", "its steps say what to bet as well as how much"),
        ("six-seven:repeat=BP", "cannot go with a pick that is built in"),
        ("mine.toml:size=martingal", "Did you mean 'martingale'?"),
        ("nowhere.toml", "cannot read it"),
    ],
)
def test_a_faulty_spec(system, baccarat, spec, words):
    system('[pick] | side = "B"')
    done = baccarat("strategies", spec)
    assert done.code == 2 and words in " ".join(done.err.split())


def test_an_unknown_side_lists_words_and_not_bets(baccarat):
    said = baccarat("strategies", "flat:side=zigzag").err
    assert "against-before-last" in said and "random" in said and "dragon7" not in said


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_pasted_from_a_forum(bets, encoding):
    text = (
        "[Pick]\r\nAfter = { “b b” = “Player” }\r\n[STAKE]\r\nladder\xa0= “1–2”\r\non-loss = ‘Next’"
    )
    Path("Mine.TOML").write_bytes(f"```toml\n{text}\nat_end = 'ｓｔａｙ'\n```".encode(encoding))
    assert bets("Mine.TOML", "BBBP") == "P1 P2"


def _rules(*rules):
    return {"pick": {"rules": [{"side": "B", "when": r} if "when" not in r else r for r in rules]}}


@pytest.mark.parametrize(
    ("written", "unreachable"),
    [
        ({"stake": {"ladder": [1, 2, 4], "on_loss": "restart"}}, "stake.ladder.2 stake.ladder.3"),
        ({"stake": {"ladder": [1, 2, 4], "on_loss": "next 2"}}, "stake.ladder.2"),
        ({"steps": {n: {"stake": 1, "win": "a", "loss": "b"} for n in "abc"}}, "steps.c"),
        (_rules({}, {"tie": True}), "pick.rules.2"),
        (_rules({"natural": True}, {"natural": False}, {"pair": True}), ""),
        (_rules({"natural": True}, {"natural": False}, {"winning_total": 7}), "pick.rules.3"),
        (_rules({"to_round": 9}, {"from_round": 10}, {"pair": True}), "pick.rules.3"),
        (_rules({"to_round": 9}, {"from_round": 11}, {"pair": True}), ""),
        (_rules({"natural": True, "winning_total": 5}), "pick.rules.1"),
        (_rules({"from_round": 9, "to_round": 8}), "pick.rules.1"),
        (_rules({"banker_lead": 1, "player_lead": 0}), "pick.rules.1"),
        (_rules({"banker_lead": 1}, {"player_lead": 0}, {"pair": True}), "pick.rules.3"),
        (_rules({"banker_lead": 1}, {"player_lead": 1}, {"pair": True}), ""),
        (_rules({"side": "random", "when": {}}, {"to_round": 1}), "pick.rules.2"),
        (_rules({}) | {"steps": {"a": {"side": "P", "stake": 1, "win": "a", "loss": "a"}}}, "pick"),
        (_rules({"from_round": 200}), "pick.rules.1"),
        (_rules({"streak": 2}, {"after": {"BB": "P"}, "when": {}}), "pick.rules.2.after.BB"),
        (_rules({"side": "follow", "when": {}}, {"repeat": "BP", "when": {}}), ""),
        (_rules({"after": {"BP": "B"}, "when": {"winner": "banker"}}), "pick.rules.1.after.BP"),
        (_rules(*({"count": {"tags": "dragon7", "trigger": n}} for n in (4, 6))), "pick.rules.2"),
        (_rules(*({"count": {"tags": "dragon7", "trigger": n}} for n in (6, 4))), ""),
        # A shoe may open with B, so the longer patterns do not hide it.
        ({"pick": {"after": {"B": "P", "BB": "B", "PB": "B"}}}, ""),
    ],
)  # fmt: skip
def test_what_can_never_be_reached(written, unreachable):
    notes = explain_strategy(written).notes
    named = [re.fullmatch("system: (.*) can never be reached: .*", note)[1] for note in notes]
    assert ", ".join(named) == unreachable.replace(" ", ", ")


def test_a_backtest_points_it_out_and_runs(system, baccarat):
    mine = system('[stake] | ladder = [1, 2] | on_loss = "stay"')
    for command in (("backtest", "--simulate", 1, "--no-report", "--strategy"), ("strategies",)):
        done = baccarat(*command, mine)
        assert done.code == 0 and "mine.toml: stake.ladder.2 can never be reached" in done.out


_WORDS = ["B", "BP", "follow", "ride", "next", "stop", "red", "1-2", "dragon7", "", "a"]
_VALUES = st.recursive(
    st.sampled_from(_WORDS) | st.integers(-1, 4) | st.booleans() | st.floats(),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from([*_WORDS, *schema.HOME, "win", "loss"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)


@settings(max_examples=100, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(schema.HOME)), _VALUES)
def test_any_value_at_any_key_is_read_or_refused(key, value):
    written = section = {"pick": {} if key in (*schema.SOURCES, "rules") else {"side": "B"}}
    for part in schema.HOME[key]:
        section = section.setdefault(part, {})
    section[key] = value
    try:
        assert explain_strategy(written).pick
    except advisor.AdvisorError as error:
        assert key in str(error) or "pick" in str(error)


def test_a_table_is_read_as_a_system_is(system):
    assert advisor.load_table(system("```toml | extends\xa0= “ez” | ```")).bets["dragon7"]
    assert advisor.load_table(system('extends = "ez" | name = "“Lucky” – 8"')).name == "“Lucky” – 8"


@pytest.mark.parametrize("read", [explain_strategy, advisor.load_table])
@pytest.mark.parametrize("part", ["a.", '"a" . ', "'.'.", "“a”."])
def test_a_huge_dotted_key_is_refused_before_it_is_parsed(system, monkeypatch, read, part):
    def loads(text):
        assert len(text) < 50_000 or "“" in text  # at a curly quote, tomllib stops at once
        return real_loads(text)

    real_loads = tomllib.loads
    monkeypatch.setattr(tomllib, "loads", loads)
    with pytest.raises(advisor.DataError, match=r"mine\.toml: .* nested too deeply"):
        read(system(part * 40_000 + "a = 1"))


@pytest.mark.parametrize(
    "wrong", [5, None, b"flat", ["flat"], {1: 2}, {"pick": len, "shoe": 5}, {"steps": {1: 2}}, int]
)
def test_a_wrong_argument_is_refused(wrong):
    for call in (
        lambda: explain_strategy(wrong),
        lambda: copy_strategy(wrong, "new.toml"),
        lambda: copy_strategy("31", wrong),
    ):
        with pytest.raises(advisor.AdvisorError):
            call()


@pytest.mark.skipif(sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14")
def test_an_annotation_that_only_type_checkers_import(system):
    text = (
        "from typing import TYPE_CHECKING | if TYPE_CHECKING: from advisor import View"
        " | def strategy(view: View, units=1): pass"
    )
    assert explain_strategy(system(text, "typed.py") + ":units=2").pick

"""What a study says by default, and how it obeys the table's shuffle and `both_sides`."""

import re
from pathlib import Path

import pytest

import advisor
from tests.conftest import screen_lines
from tests.jobs.study.by_hand import DRAGON, assert_is_mean, by_shoe, played, text

HIGH_LIMIT = {
    "extends": "standard",
    "limits": {"maximum": 250_000},
    "rebate": {"percent": 1.25, "on": "lost"},
    "bets": {"banker": {"maximum": 250_000}, "player": {"maximum": 250_000}},
}
# Banker and Player take 300 each, and Dragon 7 a tenth of what is on them.
SMALL_MAINS = {
    "extends": "ez",
    "step": 1,
    "remove": ["tie", "panda8"],
    "side_bets": {"max_share_of_main": 0.1, "maximum": 50},
    "bets": {"banker": {"maximum": 300}, "player": {"maximum": 300}},
}
AWKWARD = """
extends = "ez"
name = "The high-limit salon on the second floor"
rebate = { percent = 1, on = "lost" }
side_bets = { needs_main_bet = true }
bets.dragon7.name = "Three-card Banker seven bonus"
"""
SENTENCE_END = re.compile(r"\.(?: |$)")
TERMS = re.compile(r"desirability|standard error|\bev\b|6-and-7|linear|units a shoe", re.IGNORECASE)


@pytest.mark.parametrize(
    "words",
    [
        f"tie --tags {text(DRAGON)}",
        "player_pair",
        f"dragon7 --table t.toml --seats 3 --tags {text(DRAGON)} --ramp 4-6-8",
        f"--table t.toml --seats 3 --tags {text(DRAGON)}",
        f"--table t.toml --tags {text(DRAGON)} --action banker=500 --attacked 30",
    ],
)
def test_the_answer_fits_one_screen_in_plain_words(baccarat, monkeypatch, words):
    monkeypatch.setenv("COLUMNS", "80")
    Path("t.toml").write_text(AWKWARD)
    done = baccarat("study", *words.split(), "--shoes", 30, "--seed", 1)
    assert done.code == 0
    assert screen_lines(done.out + done.err) <= 23
    assert not TERMS.search(done.out)
    if words.startswith("--table") and "--action" not in words:
        assert "--action banker=500 --action dragon7=40" in done.out.splitlines()[0]


def test_a_bet_is_judged_in_money():
    rich = advisor.run_study("banker", table=HIGH_LIMIT, shoes=200, seed=1, tags=DRAGON, trigger=4)
    assert rich.perfect.units_per_shoe < 0.01
    assert rich.worth_attacking and rich.safe_cut.cut_card > rich.cut_card
    assert "Yes, Banker can be beaten" in repr(rich)
    assert f"about {rich.net.perfect.profit_per_hour:,.0f} an hour" in repr(rich)
    assert f"cut card {rich.safe_cut.cut_card} from the end" in repr(rich)

    poor = advisor.run_study("dragon7", shoes=200, seed=1, stake=10, tags=DRAGON, trigger=4)
    assert poor.perfect.units_per_shoe > 0.5
    assert not poor.worth_attacking and poor.safe_cut.cut_card == 0
    assert "No, Dragon 7 is not worth attacking" in repr(poor)
    assert "not worth keeping" in repr(poor) and "+2 for each 8 or 9" not in repr(poor)

    in_units = advisor.run_study("dragon7", shoes=200, seed=1, stake=10, tags=DRAGON, worth=0.3)
    assert in_units.least_per_hour == pytest.approx(0.3 * 10 * 80 / in_units.rounds_per_shoe)
    assert in_units.worth_attacking


def test_a_count_worth_keeping_is_given_within_three_sentences():
    result = advisor.run_study("dragon7", shoes=100, seed=1, tags=DRAGON, trigger=4)
    said = " ".join(answer.text for answer in result._outline().answers)
    assert "counting +2 for each 8 or 9 and -1 for each 4, 5, 6 or 7" in said
    assert len(SENTENCE_END.findall(said)) == 3


def test_no_protection_wraps_at_80_columns(baccarat, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    words = f"study --table ez --shoes 30 --seed 1 --tags {text(DRAGON)} --action dragon7=40"
    said = baccarat(*words.split(), "--details").out
    tables = re.findall(r"^Protection, an hour .*\n─+\n((?:.+\n)+)", said, re.MULTILINE)
    rows = "".join(tables).splitlines()
    assert len(rows) > 40
    assert all(re.match("(Put|Close|Lower|Reshuffle|Cap|Pay) ", row) for row in rows)


def test_a_ramp_is_shown_on_one_footing(baccarat):
    words = f"study dragon7 --shoes 50 --seed 1 --tags {text(DRAGON)} --ramp 4-6-8 --details"
    said = baccarat(*words.split()).out

    def figures(label):
        row = re.search(rf"^{label}  .*", said, re.MULTILINE)[0]
        return [float(figure) for figure in re.findall(r"([\d.]+)%? ±", row)]

    (share,) = figures("Share of perfect play")
    for perfect, count in map(figures, ("Units a shoe", "Profit an hour")):
        assert 100 * count / perfect == pytest.approx(share, abs=0.1)


@pytest.mark.parametrize("bet", ["dragon7", "tie", None])
def test_no_card_matters_at_a_table_that_reshuffles(bet):
    shoes = advisor.simulate_shoes(5, seed=1, table="ez", shuffle="round")
    result = advisor.run_study(shoes, bet, tags=DRAGON)
    assert (result.shuffle, result.rounds_per_shoe) == ("round", 80)
    assert not result.worth_attacking and not result.has_count
    assert "no card matters" in repr(result)
    if bet:
        assert result.perfect.frequency == 0 and result.six_seven is None
    else:
        assert result.together.perfect.money_per_hour == 0
        assert {offered.kind for offered in result.protections} == {"maximum"}


def test_reshuffling_does_not_protect_a_bet_that_pays_too_much():
    terms = {"table": "ez", "pays": {"dragon7": 50}, "shoes": 5, "seed": 1, "tags": DRAGON}
    an_hour = 80 * 1000 * (51 * (1 - 0.076113) / 41 - 1)  # from the published edge at 40:1
    alone = advisor.run_study("dragon7", shuffle="round", **terms)
    assert alone.net.perfect.profit_per_hour == pytest.approx(an_hour, rel=1e-4)
    assert "Yes, Dragon 7 can be beaten" in repr(alone)
    reshuffled = advisor.run_study(**terms).protections[-1]
    assert (reshuffled.kind, reshuffled.is_enough) == ("shuffle", False)
    assert reshuffled.money_per_hour == pytest.approx(an_hour, rel=1e-4)


@pytest.mark.parametrize(
    ("both_sides", "stake", "rest", "said"), [(True, 50, 200, "may"), (False, 30, 0, "cannot")]
)
def test_the_main_bet_goes_on_both_sides_only_where_the_table_allows(both_sides, stake, rest, said):
    table = SMALL_MAINS | {"both_sides": both_sides}
    terms = {"table": table, "shoes": 60, "seed": 11, "tags": DRAGON}
    alone, whole = advisor.run_study("dragon7", **terms), advisor.run_study(**terms)

    def profit(dealt):
        dearer, cheaper = sorted((dealt.ev["banker"], dealt.ev["player"]))
        net = stake * dealt.ev["dragon7"] + 300 * cheaper + rest * dearer
        return float(max(net, 0) if dealt.ev["dragon7"] > 0 else 0)

    assert (alone.net.stake, alone.net.main_stake) == (stake, 300 + rest)
    assert_is_mean(alone.net.perfect.profit_per_shoe, by_shoe(played(table, 60, 11), profit))
    count = whole.together.count
    dragon, banker = count.triggers
    assert (count.main_bet, dragon.direction, banker.direction) == ("Player", "above", "below")

    def counted(dealt):
        ev, true_count = dealt.ev, dealt.count(DRAGON, "true")
        if true_count >= dragon.trigger:
            return stake * ev["dragon7"] + 300 * ev["player"] + rest * ev["banker"]
        return 300 * ev["banker"] if true_count <= banker.trigger else 0.0

    assert_is_mean(count.money_per_shoe, by_shoe(played(table, 60, 11), counted))
    for result in (alone, whole):
        assert result.to_json()["both_sides"] is both_sides
        (shown,) = (section for section in result._outline().sections if section.main)
        assert f"Banker and Player {said} be bet together." in shown.lines[0]

"""The pages in a real browser."""

import re
from pathlib import Path

import pytest

from advisor.jobs.demo import SAMPLES
from tests.reports.reading import axis_range, chart, hover, point_in, row, trace

HOSTILE = "<img src=x onerror=alert(1)></script><b>&%{y}"
BACKTEST = "backtest --simulate 30 --seed 1 --strategy martingale:bet=follow --strategy positive-ev"
TRIPS = "backtest --simulate 600 --seed 1 --table ez --trip-shoes 5"
TRIPS += " --strategy martingale --strategy count"


def test_backtest_page_shows_the_figures_of_the_json(opened):
    page, result = opened(*BACKTEST.split())
    for label, key in (
        ("Profit", "profit"),
        ("Expected profit", "expected_profit"),
        ("Bets", "bets"),
        ("Worst drawdown", "max_drawdown"),
    ):
        assert row(page, label)[:2] == [
            round(strategy[key], 2) for strategy in result["strategies"]
        ]
    for strategy in result["strategies"]:
        own = chart(page, "Real against expected", strategy["name"])
        assert trace(own, "Real")[-1] == pytest.approx(strategy["final_bankroll"])
        assert trace(own, "Expected")[-1] == pytest.approx(1000 + strategy["expected_profit"])
        assert strategy["verdict"] in page.inner_text("main")
    assert page.locator(".verdict").first.inner_text() == result["comparison"]["conclusion"]
    assert "flat Banker (baseline)" in page.locator("thead").nth(1).text_content()
    assert page.locator(".command").inner_text().startswith(f"baccarat {BACKTEST}")


def test_a_bust_is_marked_with_its_reason(opened):
    Path("s.txt").write_text("BTPPPPPPBBPBPBBPBPPB")  # 1,009.50, less 10 to 320, leaves 379.50
    page, _ = opened("backtest", "s.txt", "--strategy", "martingale", unfold=True)
    course = chart(page, "Real against expected")
    said = "Could not pay 640.00shoe 1, round 9; 12 rounds unplayed"
    assert course.locator(".annotation").text_content() == said
    assert trace(course, "Stopped") == [379.5]
    assert axis_range(course, "x")[1] > 16
    words, plot = (course.locator(part).bounding_box() for part in (".annotation", ".nsewdrag"))
    assert words["y"] + words["height"] <= plot["y"] + 1
    assert "Below the peak : 630.00" in hover(page, chart(page, "Drawdown"), 0.999)
    staked = hover(page, chart(page, "Stakes, and profit by bet"), 0.9)
    assert "Round 8" in staked and "martingale : staked 320" in staked


def test_a_martingale_stays_in_a_band_of_its_own_kind_until_its_bust(opened):
    words = ("--strategy", "martingale:bet=player", "--bankroll", 2000)
    page, _ = opened("backtest", SAMPLES / "simulated-shoes.csv", *words, width=1280)
    course = chart(page, "Real against expected")
    real, highest = trace(course, "Real"), trace(course, "Luck")
    assert sum(ours > limit for ours, limit in zip(real, highest, strict=True)) < 0.05 * len(real)
    assert highest[-1] <= 2000 + 10 * 398  # no Martingale wins more than a unit a round
    round_shown, *values = hover(page, course, 0.45).split(" | ")
    assert int(round_shown) < 398
    assert f"Real : {real[int(round_shown)]:,.0f}" in values


def test_a_win_goal_has_its_own_mark_and_long_names_are_told_apart(opened):
    Path("s.txt").write_text("BBBB")
    names = [f"martingale:bet=banker,stop_loss=1000,stop_win=100{digit}" for digit in "12"]
    words = [word for name in names for word in ("--strategy", name)]
    page, _ = opened("backtest", "s.txt", *words, "--win-goal", 15, unfold=True)
    course = chart(page, "Real against expected")
    assert course.evaluate("box => box.data.at(-1).marker.symbol") == "star"
    legend = chart(page, "Stakes, and profit by bet").locator(".legendtext").all_text_contents()
    assert [label[-4:] for label in legend] == ["1001", "1002"]


def test_a_closed_bet_is_not_counted_as_positive(opened):
    Path("t.toml").write_text('extends = "ez"\nside_bets.closes_after_round = 50')
    words = "--simulate 20 --seed 1 --table t.toml --strategy positive-ev:bet=dragon7"
    page, result = opened("backtest", *words.split(), "--bankroll", 10**6)
    share = result["strategies"][0]["bets"] / result["rounds"]
    title = f"Dragon 7: positive on {share:.2%} of rounds; closed after round 50"
    assert title in page.locator("figcaption").all_text_contents()


def test_exploring_a_backtest(opened):
    page, result = opened(*TRIPS.split(), width=1280, unfold=True)
    trips = result["strategies"][0]["trips"]
    ruin = page.locator("td").get_by_text(f"{trips['risk_of_ruin']:.0%}", exact=True)
    assert ruin.bounding_box()["y"] < 700
    assert "120 trips of 5 shoes: bankroll 1,000" in page.inner_text("header")

    course = chart(page, "Real against expected", "martingale")
    whole, reset = axis_range(course, "x"), course.locator("xpath=../button")
    page.mouse.move(*point_in(course, 0.2, 0.2))
    page.mouse.down()
    page.mouse.move(*point_in(course, 0.5, 0.8), steps=3)
    page.mouse.up()
    reset.wait_for()
    assert axis_range(course, "x")[1] < 0.6 * whole[1]
    reset.click()
    assert (axis_range(course, "x"), reset.is_visible()) == (whole, False)

    number = r"[-−]?[\d,]+(\.\d+)?"
    assert re.search(rf"Luck : {number} to {number}", hover(page, course, 0.5))
    fell = rf"Fell by {number} or more.*martingale : [\d.]+%"
    assert re.search(fell, hover(page, chart(page, "Drawdown"), 0.5))
    finals = chart(page, "How a trip ends", "Final")
    assert re.search(r"Ended within .*martingale : [\d.]+%", hover(page, finals, 0.3))
    median = trips["final_bankroll_percentiles"]["50"]
    assert f"Median : {median:,.12g} at the end" in hover(
        page, chart(page, "How a trip goes"), 0.999
    )
    latest = re.search(
        r"of (\d+) shoes", hover(page, chart(page, "Edge by depth in the shoe"), 0.999)
    )
    assert 100 <= int(latest[1]) < 600

    ruined, by_bet = chart(page, "How a trip ends", "Ruin"), page.locator('[aria-label$="by bet"]')
    assert trace(ruined, "martingale")[-1] == trips["risk_of_ruin"]
    finals.locator(".legendtoggle").first.click()
    course.wait_for(state="hidden")
    page.wait_for_selector("body[data-drawn]")
    assert by_bet.locator(".point").count() == 2  # the count's bar and its diamond
    assert axis_range(chart(page, "Stakes, and profit by bet"), "y")[1] < 3.5
    page.get_by_label("martingale", exact=True).check()
    course.locator(".js-line").first.wait_for(state="attached")
    assert by_bet.locator(".point").count() == 4


def test_drawdowns_of_trips_are_counted(opened):
    Path("s.txt").write_text("BBBBB\nBPPBB\nPPPPB\nPPBBB")  # flat Banker falls by 0, 20, 40 and 20
    words = "backtest s.txt --shoe-per line --strategy flat --trip-shoes 1"
    page, _ = opened(*words.split(), unfold=True)
    falls = chart(page, "Drawdown")
    assert axis_range(falls, "x") == [0, 40]
    assert trace(falls, "flat") == [1] + [0.75] * 50 + [0.25] * 50


def test_a_phone_scrolls_and_dark_mode_is_followed(opened):
    phone = {"has_touch": True, "is_mobile": True, "color_scheme": "dark"}
    page, _ = opened(*TRIPS.split(), "--unit", 1000, "--bankroll", 10**7, **phone)
    first = page.locator(".chart").first
    assert first.evaluate("box => box._fullLayout.dragmode") is False
    column = "cell => getComputedStyle(cell, '::before').content"
    profit = page.locator('tr:has(th > span:text-is("Profit (sum)")) td').first
    assert profit.evaluate(column) == '"martingale"'

    def grounds():
        body = page.evaluate("getComputedStyle(document.body).backgroundColor")
        return body, first.locator(".main-svg").first.evaluate("svg => svg.style.background")

    assert grounds() == ("rgb(20, 24, 29)",) * 2
    page.emulate_media(color_scheme="light")
    page.wait_for_selector('.main-svg[style*="255, 255, 255"]')
    assert grounds() == ("rgb(255, 255, 255)",) * 2


def test_many_strategies(opened):
    more = [word for unit in range(1, 9) for word in ("--strategy", f"paroli:wins={unit}")]
    page, result = opened(*BACKTEST.replace("30", "200").split(), *more, "--trip-shoes", 1)
    assert row(page, "Risk of ruin")[0] == round(
        100 * result["strategies"][0]["trips"]["risk_of_ruin"], 2
    )
    assert page.locator(".switches input").count() == 8
    assert "Charts show the first 8" in page.inner_text("#answer")


@pytest.mark.parametrize(
    ("options", "charts", "verdict"),
    [
        ("--strategy flat", 6, "Lost 10.00"),
        ("--strategy positive-ev", 2, "Made no bet: its moment never came."),
        ("--strategy flat --bankroll 5", 1, "Made no bet: the bankroll could not pay the first"),
    ],
)
def test_one_round_no_bets_and_ruin_at_once(opened, options, charts, verdict):
    Path("one.csv").write_text("shoe,round,player,banker,winner\n1,1,9 K,K 8,player\n")
    page, _ = opened("backtest", "one.csv", *options.split(), unfold=True)
    assert page.locator(".chart").count() == charts
    assert page.locator(".verdict").first.inner_text().startswith(verdict)
    assert "nan" not in page.locator("main").inner_text().lower().split()


def test_names_from_files_stay_text(opened):
    Path("t.toml").write_text(
        f'extends = "standard"\nname = "{HOSTILE}"\nbets.tie.name = "<b>x</b>"'
    )
    Path("s.csv").write_text(f"shoe,player,banker\n{HOSTILE},9 K,K 8\n")
    Path("own.py").write_text("def strategy(view, note=''): return {'tie': 1}")
    words = ("s.csv", "--table", "t.toml")
    page, _ = opened("backtest", *words, "--strategy", "own.py:note=<i>y</i>", unfold=True)
    assert HOSTILE in page.locator("header").inner_text()
    assert {"<b>x</b>", "own.py:note=<i>y</i>"} <= set(
        page.locator(".chart text").all_text_contents()
    )
    page, _ = opened("shoe", *words)
    assert page.locator("h1").inner_text() == f"Shoe {HOSTILE}"


def test_sweep_page(opened):
    words = "sweep --simulate 1 --seed 1 --strategy flat --vary unit=1,2 --vary cut=14,200"
    page, result = opened(*words.split())
    sides = [result[key]["profit"] for key in ("winner", "winner_on_unseen")]
    assert row(page, "Profit") == sides
    expected = [item["expected_profit"] for item in result["results"]]
    assert any(-1 < value < 0 for value in expected)
    cells = chart(page, "The grid").locator(".heatmap-label").all_text_contents()
    assert sorted(cells) == sorted(f"{value:.2f}" for value in expected)
    curve = chart(page, "One setting at a time", "unit")
    (low, high), drawn = axis_range(curve, "y"), trace(curve, "Expected profit")
    assert max(drawn) - min(drawn) > 0.6 * (high - low)


def test_study_pages(opened):
    words = ("--pays", "tie=9", "--shoes", 300, "--seed", 1, "--worth-per-hour", 20)
    page, result = opened("study", "tie", *words, width=1280)
    counts = sorted((result["count"], result["running_count"]), key=lambda c: -c["units_per_shoe"])
    assert row(page, "Units a shoe") == [
        round(play["units_per_shoe"], 4) for play in (result["perfect"], *counts)
    ]
    effects = chart(page, "Which cards matter", "Effects")
    assert trace(effects, "Effect") == list(result["effects_of_removal"].values())
    tags = page.locator(".tags").first
    assert list(map(int, tags.locator("b").all_inner_texts())) == counts[0]["tags"]
    assert tags.bounding_box()["y"] < 700
    page, result = opened("study", "--table", "ez", "--shoes", 300, "--seed", 1)
    assert round(result["ranking"][0]["money_per_shoe"], 2) in row(page, "Dragon 7")


def test_shoe_page(opened):
    page, result = opened("shoe", SAMPLES / "simulated-chosen-shoe.csv")
    tie = chart(page, "Each bet's edge, round by round", "Tie")
    assert tie.evaluate("box => box.data[0].y") == [
        item["ev"]["tie"] for item in result["by_round"]
    ]
    assert tie.locator(".shapelayer path").count() == 1
    beads = page.locator(".roads svg").first.locator("circle")
    assert beads.count() == result["rounds"]
    assert page.locator(".roads svg").nth(1).locator("circle").first.bounding_box()["width"] >= 14
    played = result["by_round"][39]
    listed = page.locator("section", has_text="Every round").locator("tbody tr").nth(39)
    assert listed.locator("td").all_inner_texts()[:2] == [
        " ".join(played[side]) for side in ("player", "banker")
    ]


@pytest.mark.parametrize(
    "words", ["patterns --simulate 20 --seed 1", "rebate 15", "audit bets.csv"], ids=str
)
def test_the_other_pages_on_a_dark_phone(opened, words):
    Path("bets.csv").write_text("shoe,player,banker,stake_banker\n1,9 K,K 8,25\n1,K K,9 K,50\n")
    page, _ = opened(*words.split(), color_scheme="dark")
    assert page.locator(".chart").count() > 0
    assert page.locator(".verdict").first.bounding_box()["y"] < 300

"""The pages in a real browser."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from advisor.cli.demo import SAMPLES

HOSTILE = "<img src=x onerror=alert(1)></script><b>&%{y}"
BACKTEST = "backtest --simulate 30 --seed 1 --strategy martingale:bet=follow --strategy positive-ev"


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "no Chromium on PATH or in $CHROMIUM, so the pages were not tested in a browser"
        )
    with sync_playwright() as playwright:
        flags = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=path, args=flags)


@pytest.fixture
def opened(browser, baccarat):
    """Run a command, open its page and check what must hold for all; give the page and the JSON."""
    pages = []

    def open_page(*words, charts):
        result = baccarat(*words, "--json", "--report", "page.html").json
        path, page, trouble = Path("page.html").resolve(), browser.new_page(), []
        pages.append(page)
        page.set_viewport_size({"width": 380, "height": 800})
        page.on(
            "console", lambda said: said.type in ("error", "warning") and trouble.append(said.text)
        )
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on("request", lambda asked: asked.url != path.as_uri() and trouble.append(asked.url))
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-drawn]", timeout=90_000)
        assert trouble == []
        assert path.stat().st_size < 7_000_000
        assert page.locator(".chart").count() == charts
        assert page.locator(".chart:has(.js-line, .point, .hm image)").count() == charts
        assert page.locator(".modebar-btn, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 380
        return page, result

    yield open_page
    for page in pages:
        page.close()


def row(page, label):
    cells = (
        page.locator(f'tr:has(th > span:text-is("{label}"))').first.locator("td").all_inner_texts()
    )
    return [float(cell.split()[0].replace(",", "").rstrip("%")) for cell in cells]


def trace(page, chart, name):
    script = (
        "([at, name]) => [...document.querySelectorAll('.chart')[at]._fullData.find(t => "
        "t.name == name).y]"
    )
    return page.evaluate(script, [chart, name])


def test_backtest_page_shows_the_figures_of_the_json(opened):
    page, result = opened(*BACKTEST.split(), charts=10)
    for label, key in (
        ("Profit", "profit"),
        ("Expected profit", "expected_profit"),
        ("Bets", "bets"),
        ("Worst drawdown", "max_drawdown"),
    ):
        assert row(page, label)[:2] == [round(each[key], 2) for each in result["strategies"]]
    for chart, each in enumerate(result["strategies"]):
        assert trace(page, chart, "Real")[-1] == pytest.approx(each["final_bankroll"])
        assert trace(page, chart, "Expected")[-1] == pytest.approx(1000 + each["expected_profit"])
    assert page.locator(".verdict").all_inner_texts() == [
        each["verdict"] for each in result["strategies"]
    ]
    assert "flat Banker (baseline)" in page.locator("thead").first.inner_text()
    assert page.locator(".command").inner_text().startswith(f"baccarat {BACKTEST}")


def test_many_trips_and_many_strategies(opened):
    more = [word for unit in range(1, 9) for word in ("--strategy", f"paroli:wins={unit}")]
    page, result = opened(
        *BACKTEST.replace("30", "800").split(), *more, "--trip-shoes", 2, charts=25
    )
    ruin = result["strategies"][0]["trips"]["risk_of_ruin"]
    assert row(page, "Risk of ruin")[0] == round(100 * ruin, 2)
    assert trace(page, 20, "martingale:bet=follow")[-1] == ruin


@pytest.mark.parametrize(
    ("options", "charts", "verdict"),
    [
        ("--strategy flat", 6, "Lost 10.00"),
        ("--strategy positive-ev", 6, "Made no bet: its moment never came."),
        ("--strategy flat --bankroll 5", 1, "Made no bet: the bankroll could not pay the first."),
    ],
)
def test_one_round_no_bets_and_ruin_at_once(opened, options, charts, verdict):
    Path("one.csv").write_text("shoe,round,player,banker,winner\n1,1,9 K,K 8,player\n")
    page, _ = opened("backtest", "one.csv", *options.split(), charts=charts)
    assert page.locator(".verdict").inner_text().startswith(verdict)
    assert "nan" not in page.locator("main").inner_text().lower().split()


def test_names_from_files_stay_text(opened):
    Path("t.toml").write_text(
        f'extends = "standard"\nname = "{HOSTILE}"\nbets.tie.name = "<b>x</b>"'
    )
    Path("s.csv").write_text(f"shoe,player,banker\n{HOSTILE},9 K,K 8\n")
    Path("own.py").write_text("def strategy(view, note=''): return {'tie': 1}")
    page, _ = opened(
        "backtest", "s.csv", "--table", "t.toml", "--strategy", "own.py:note=<i>y</i>", charts=7
    )
    assert HOSTILE in page.locator("header").inner_text()
    assert {"<b>x</b>", "own.py:note=<i>y</i>"} <= set(
        page.locator(".chart text").all_text_contents()
    )
    page, _ = opened("shoe", "s.csv", "--table", "t.toml", charts=6)
    assert page.locator("h1").inner_text() == f"Shoe {HOSTILE}"


def test_sweep_page(opened):
    words = (
        "sweep --simulate 30 --seed 1 --table ez --strategy count --vary trigger=2,4,6 "
        "--vary cut=14,52"
    )
    page, result = opened(*words.split(), charts=3)
    assert row(page, "Profit") == [result[key]["profit"] for key in ("winner", "winner_on_unseen")]
    grid = page.evaluate("document.querySelector('.chart').data[0].z")
    assert sorted(grid[0] + grid[1]) == sorted(
        each["expected_profit"] for each in result["results"]
    )


def test_study_pages(opened):
    page, result = opened("study", "tie", "--pays", "tie=9", "--shoes", 300, "--seed", 1, charts=3)
    assert row(page, "Units a shoe") == [
        round(result[k]["units_per_shoe"], 4) for k in ("perfect", "count")
    ]
    assert trace(page, 0, "Effect") == list(result["effects_of_removal"].values())
    assert list(map(int, page.locator(".tags b").all_inner_texts())) == result["count"]["tags"]
    page, result = opened("study", "--table", "ez", "--shoes", 300, "--seed", 1, charts=1)
    assert row(page, "Dragon 7")[3] == round(result["ranking"][0]["perfect"]["units_per_shoe"], 4)


def test_shoe_page(opened):
    page, result = opened("shoe", SAMPLES / "simulated-chosen-shoe.csv", charts=6)
    tie = page.evaluate("document.querySelector('.chart').data[0]")
    assert tie["y"] == [each["ev"]["tie"] for each in result["by_round"]]
    assert f"Player {' '.join(result['by_round'][0]['player'])}" in tie["text"][0]
    assert page.locator(".chart").first.locator(".shapelayer path").count() == 1
    assert page.locator(".roads svg").first.locator("circle").count() == result["rounds"]

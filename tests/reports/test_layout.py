"""What every page does with wide tables, sliders and long names."""

from pathlib import Path

import pytest

from advisor import reports
from advisor.jobs.demo import SAMPLES
from reports.outline import Outline, Rows, Section
from tests.reports.reading import chart

# The text of the cells that can be read, with whether all of each is inside the table's box.
READABLE = """box => [...box.querySelectorAll("tbody tr:first-child td:not(.cut)")].map(cell => {
  const own = cell.getBoundingClientRect(), names = cell.parentElement.cells[0];
  const left = names.getBoundingClientRect().right, right = box.getBoundingClientRect().right;
  return [cell.textContent, own.left >= left - 3 && own.right <= right + 3];
})"""


@pytest.mark.parametrize("width", [390, 1280])
def test_a_wide_table_shows_whole_numbers_its_headings_and_a_sign(browser, width):
    rows = [[f"Row {row}", *(f"-4,531.{column:02}" for column in range(20))] for row in range(40)]
    table = Rows(["", *(f"Column {column}" for column in range(20))], rows)
    page = browser.new_page(viewport={"width": width, "height": 800})
    page.set_content(reports.page.render(Outline("Wide", sections=[Section("", "", table)]), {}))
    box = page.locator(".scroll.overflows")
    cells = box.evaluate(READABLE)
    assert cells and all(is_whole for _, is_whole in cells)
    assert page.inner_text(".more") == f"Scroll sideways for {20 - len(cells)} more →"

    box.evaluate("box => box.scrollTo(9999, 9999)")
    page.get_by_text("← Scroll sideways").wait_for()
    cells = box.evaluate(READABLE)
    assert cells[-1] == ["-4,531.19", True] and all(is_whole for _, is_whole in cells)
    heading = page.get_by_text("Column 19").bounding_box()
    assert heading["y"] == pytest.approx(box.bounding_box()["y"], abs=2)
    page.close()


MIXED = Rows(
    ["Round", "Finding", "Profit", "Hand", "Gain", "Positive"],
    [
        ["1", "counts cards", "-4,531.00", "9h 4s", "never", ""],
        ["2", "–", "+2.00 (1 to 3)", "9 K", "8:1", "Tie +2%"],
        ["3", "luck", "0", "8 2 7", "< 0.1%", ""],
    ],
)
SIDES = ["left", "left", "right", "left", "right", "left"]


@pytest.mark.parametrize("render", ["page", "notebook"])
def test_text_is_aligned_left_and_figures_right(browser, render):
    outline = Outline("Mixed", sections=[Section("", table=MIXED, main=True)])
    html = (
        reports.page.render(outline, {}) if render == "page" else reports.notebook.as_html(outline)
    )
    page = browser.new_page()
    page.set_content(html)
    aligned = "cells => cells.map(cell => getComputedStyle(cell).textAlign)"
    assert page.locator("th, td").evaluate_all(aligned) == SIDES * 4
    page.close()


def test_a_terminal_aligns_text_left_and_figures_right(capsys):
    reports.terminal.show_rows(MIXED)
    headings, _, *lines = capsys.readouterr().out.splitlines()
    for line, row in zip(lines, MIXED.rows, strict=True):
        for heading, side, cell in zip(MIXED.headings, SIDES, row, strict=True):
            start = headings.index(heading)
            if side == "left":
                assert line[start:].startswith(cell)
            else:
                assert line[: start + len(heading)].endswith(cell)


def test_a_reset_keeps_the_shoe_that_the_slider_chose(opened):
    bettors = Path(__file__).parents[1] / "released" / "inputs" / "bettors.csv"
    page, _ = opened("audit", bettors, "--table", "ez", width=1280, unfold=True)
    box = page.locator('.chart[aria-label$="Through one shoe"]').first
    shown = "box => [box.layout.sliders[0].active, [...box._fullData[1].y]]"
    first = box.evaluate(shown)
    box.locator(".slider-rail-touch-rect").click()  # the middle of five shoes
    page.wait_for_function("box => box.layout.sliders[0].active == 2", arg=box.element_handle())
    third = box.evaluate(shown)
    box.evaluate("box => Plotly.relayout(box, {'xaxis.range[0]': 5, 'xaxis.range[1]': 9})")
    box.locator("xpath=../button").click()
    assert box.evaluate(shown) == third != first


def test_a_shoes_page_shows_the_bet_that_it_names_and_marks_a_closing(opened):
    Path("t.toml").write_text('extends = "all"\nside_bets.closes_after_round = 75')
    page, result = opened("shoe", SAMPLES / "simulated-chosen-shoe.csv", "--table", "t.toml")
    best = max(result["bets"].values(), key=lambda bet: bet["best_ev"])
    assert f"The best was {best['name']}" in page.inner_text(".verdict")
    named = chart(page, "Each bet's edge, round by round", f"{best['name']} {best['pays']}")
    assert named.locator(".annotation").text_content() == "closed after round 75"


@pytest.mark.parametrize(
    "names",
    [
        [
            "martingale:bet=follow,stop_win=10,stop_loss=20",
            "martingale:bet=follow,stop_win=10,stop_loss=25",
        ],
        ["x" * 40 + middle + "y" * 40 for middle in "ab"],
        ["x" * 40 + a + "y" * 40 + b for a in "ab" for b in "ab"],
    ],
)
def test_long_names_stay_distinct(names):
    short = reports.style.shortened(names, 20)
    assert len(set(short)) == len(names)
    assert max(map(len, short)) <= 23

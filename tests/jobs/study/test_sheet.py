"""The count sheet, and what the pages of a study lead with."""

import re
from html import unescape
from pathlib import Path

import advisor
from tests.jobs.study.by_hand import HOW_BY_RANK, text


def cells(html, table_class):
    table = re.search(rf'<table class="{table_class}">(.*?)</table>', html, re.DOTALL)[1]
    return [cell for cell in re.findall(r"<td>(.*?)</td>", table) if cell]


def test_the_sheet_has_the_tags_and_every_rounds_running_count(baccarat):
    name = "<b>Panda</b>"
    Path("t.toml").write_text(f'extends = "ez"\n[bets.panda8]\nname = "{name}"')
    words = f"study panda8 --table t.toml --shoes 20 --tags {text(HOW_BY_RANK)} --ramp 4-8 --json"
    count = baccarat(*words.split(), "--sheet", "sheet.html").json["count"]
    html = Path("sheet.html").read_text(encoding="utf-8")
    assert tuple(map(int, cells(html, "tags"))) == HOW_BY_RANK
    printed = [list(map(int, cell.split("/"))) for cell in cells(html, "rounds")]
    assert printed == count["running_count_by_round"]
    assert printed[0] == [32, 64]  # 415 cards are unseen
    assert name not in html and name in unescape(html)


def test_no_sheet_without_a_count_and_none_over_the_report(baccarat):
    done = baccarat("study", "player_pair", "--shoes", 5, "--no-report", "--sheet", "s.html")
    assert (done.code, list(Path().iterdir())) == (0, [])
    assert "No count serves" in done.err
    assert "the report goes there" in baccarat("study", "--sheet", "study.html").err


def test_pairs_get_no_chart_of_effects(tmp_path):
    page = advisor.run_study("player_pair", shoes=20, seed=1).report(tmp_path / "page.html")
    html = page.read_text(encoding="utf-8")
    assert "Effects of removal" not in html
    assert "safe from" in html

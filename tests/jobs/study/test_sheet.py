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
    printed = {}
    for label, row in re.findall(r'<th scope="row">(.*?)</th>(.*?)</tr>', html):
        printed.setdefault(label, []).extend(map(int, re.findall(r"<td>(.*?)</td>", row)))
    assert list(printed) == ["Bet 1 unit at or above", "Bet 2 units at or above"]
    by_round = list(map(list, zip(*printed.values(), strict=True)))
    assert by_round == count["running_count_by_round"]
    assert by_round[0] == [32, 64]  # 415 cards are unseen
    assert "Bet when the true count is at or above 4" in html
    assert "use the <b>running</b> count" in html
    assert name not in html and name in unescape(html)


def test_a_sheet_of_two_counts_says_which_to_use(tmp_path):
    result = advisor.run_study("dragon7", shoes=100, seed=1)
    html = result.write_sheet(tmp_path / "sheet.html").read_text(encoding="utf-8")
    first, second = re.findall(r"<h1>(.*?)</h1>", html)
    better = max((result.count, result.running_count), key=lambda count: count.units_per_shoe)
    assert first.startswith(f"{better.kind.title()} count") and "use this one" in first
    assert "second best" in second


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

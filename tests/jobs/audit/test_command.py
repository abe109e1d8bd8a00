"""The command, its page and its frames."""

import io
import json
import re

import pytest

import advisor
from advisor.records.journal import new_journal_path
from tests.conftest import screen_lines
from tests.jobs.audit.logs import dealt, true_count, write
from tests.jobs.audit.test_timing import TABLE

TABLE_FILE = 'extends = "ez"\n[bets.player_pair]\n'
NAME = "<b>Seat\x1b[31m 1</b>"


@pytest.fixture(scope="module")
def log(tmp_path_factory):
    def stakes(row):
        dragon = 10 * (true_count(row) >= 4)
        others = [{"bettor": f"seat {seat}", "stake_player_pair": seat} for seat in range(2, 6)]
        return [{"bettor": NAME, "stake_dragon7": dragon}, *(others if row["round"] == 9 else [])]

    folder = tmp_path_factory.mktemp("audit")
    (folder / "table.toml").write_text(TABLE_FILE)
    return write(folder / "log.csv", dealt(25, seed=5), stakes)


def test_the_json_is_the_results_and_the_page_draws_each_shoe(baccarat, log, tmp_path):
    table = log.with_name("table.toml")
    printed = baccarat("audit", log, "--table", table, "--json", "--report", "page.html").json
    steps = []
    result = advisor.run_audit(log, table=table, progress=lambda *step: steps.append(step))
    assert printed == result.to_json()
    assert steps == sorted(steps)
    assert steps[-1][0] == steps[-1][1]
    first = next(bettor for bettor in printed["bettors"] if "Seat" in bettor["name"])
    assert first["timing"]["dragon7"]["follows_edge"] is True
    keys = "name bets wagered profit expected_profit beyond_luck wrong_payouts timing verdict"
    assert set(keys.split()) <= set(first)
    assert result.summary.filter("follows_edge")["bettor"].to_list() == [first["name"]]
    assert result.wrong_payouts.is_empty()
    assert "<b>Seat" not in result._repr_html_()

    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert "<b>Seat" not in page
    figures = json.loads(re.search(r'id="figures"[^>]*>(.*?)</script>', page)[1])
    (slider,) = next(
        figure["layout"]["sliders"] for figure in figures if "sliders" in figure["layout"]
    )
    stakes, edges = (
        [value for step in slider["steps"] for value in step["args"][0]["y"][trace]]
        for trace in (0, 1)
    )
    assert sum(stakes) == first["wagered"]
    prices = advisor.price_rounds(log, table=TABLE)
    drawn = prices["shoe"].cast(str).is_in([step["label"] for step in slider["steps"]])
    assert edges == pytest.approx(prices.filter(drawn)["dragon7"].to_list(), abs=1e-6)


def test_the_terminal_gives_three_answers_and_keeps_names_as_text(baccarat, log):
    command = "audit", log, "--table", log.with_name("table.toml"), "--no-report"
    brief, full = baccarat(*command).out, baccarat(*command, "--details").out
    assert "\x1b" not in brief + full
    assert re.search("<b>Seat.*: The Dragon 7 stakes followed the edge", brief)
    assert screen_lines(brief) <= 22
    assert "p-value" not in brief
    for said in (": the result", ": the timing", "a true count of 4", "no payout or balance"):
        assert said in full
    assert "Of 5 bettors, 4 are given in full" in full


def test_stakes_taken_on_ties_lead_the_terminal_and_the_page(baccarat, tmp_path):
    lines = "B,100,95\nT,30,-30\nP,200,-200\nT,20,-20\nB,20,19\nT,10,-10\n"
    (tmp_path / "log.csv").write_text(f"winner,stake_banker,payout\n{lines}")
    said = (
        "Lost 146.00 by the record, but should have lost 86.00: the stake was taken on all three "
        "ties."
    )
    assert f"\n\n{said}\n" in baccarat("audit", "log.csv").out
    page = (tmp_path / "audit.html").read_text(encoding="utf-8")
    assert page.index(said) < page.index("<table")
    (tmp_path / "log.csv").write_text(f"winner,stake_banker,payout\n{lines}T,5,0\nT,40,-4\n")
    said = "taken on 3 of 5 ties and the record differs from the table's payouts in 1 other round."
    assert said in baccarat("audit", "log.csv").out


@pytest.mark.parametrize("bettors", [1, 12])
def test_a_record_with_every_fault_fits_one_screen(baccarat, tmp_path, monkeypatch, bettors):
    monkeypatch.setenv("COLUMNS", "80")
    names = [f"The gentleman in the grey suit at seat {seat}" for seat in range(bettors)]
    sides = dict.fromkeys(("stake_lucky6", "stake_dragon7", "stake_small", "stake_big"), 5)

    def stakes(row):
        return [
            {"bettor": name, f"stake_{row['winner']}": 900_000, **sides} for name in names * 2
        ] + [{"bettor": names[-1], "stake_banker": 10, "payout": 1}]

    log = write(tmp_path / "log.csv", dealt(1, 4), stakes, cards=False)
    brief, full = (
        baccarat("audit", log, "--table", "all", *more).out for more in ([], ["--details"])
    )
    assert screen_lines(brief) <= 22  # the last line, which names the page, is on standard error
    assert "beyond luck" in brief
    for said in ("should have refused", "leaves out", "same bettor, bet and round"):
        assert said in " ".join(full.split())
    if bettors > 1:
        rows = full[full.index("All bettors") :].split("─\n")[1].split("\n\n")[0]
        assert len(set(re.findall(r"seat \d+", rows))) == bettors


def test_wrong_payouts_and_limits_are_listed(baccarat, tmp_path):
    (tmp_path / "log.csv").write_text(
        "winner,stake_banker,payout\n" + "B,20000,20000\nP,5,-5\n" * 102
    )
    out = baccarat("audit", "log.csv", "--details").out
    assert re.search(r"Shoe 1, round 3 +Banker +20,000.00 +\+19,000.00 +\+20,000.00 +payout", out)
    assert "3 more" in out
    assert "Banker takes 1 to 10,000. (102 rounds" in out
    assert "Payouts that differ" in (tmp_path / "audit.html").read_text(encoding="utf-8")


def test_no_file_means_the_latest_journal_and_its_table(baccarat, monkeypatch):
    assert "no journal yet" in baccarat("audit").err
    evenings = ("bet player 5 result player", "bet tie 10 result tie bet tie 10 result banker")
    for number, entered in enumerate(evenings):
        journal = new_journal_path().with_stem(f"evening-{number}")
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(entered.encode())))
        assert baccarat("live", "--pays", "tie=9", "--record", journal).code == 0
    (own,) = baccarat("audit", "--json").json["bettors"]
    assert (own["bets"], own["profit"]) == (2, 80)

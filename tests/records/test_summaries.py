from pathlib import Path

import pytest

ROUNDS = "Hand,Winner\n1,Banker\n2,Player\n3,Banker\n4,Banker\n5,Tie\n6,Player\n"
DATED = "Date,Shoe,Hand,Winner\nMay 1,1,1,B\n,,2,P\n,,3,B\n,,4,B\n,,5,T\n,,6,P\n"


@pytest.mark.parametrize(
    "text", [ROUNDS + "\nTotals\n3,Banker\n2,Player\n1,Tie\n", DATED + "\nTotal,,6,\n"]
)
def test_totals_under_the_rounds_are_no_rounds(baccarat, text):
    Path("s.csv").write_text(text)
    found = baccarat("check", "s.csv", "--json").json
    assert [found[key] for key in ("shoes", "banker", "player", "tie", "problems")] == [
        1,
        3,
        2,
        1,
        [],
    ]
    assert "summary row" in " ".join(found["read_as"]["s.csv"])


def test_rounds_after_a_total_are_kept(baccarat):
    Path("s.csv").write_text(ROUNDS + "Total\n1,Banker\n2,Player\n3,Tie\n4,Tie\n")
    assert baccarat("check", "s.csv", "--json").json["rounds"] == 10


def test_a_backtest_says_when_shoes_run_together(baccarat):
    Path("s.csv").write_text("Result\n" + "B\nP\nP\nB\nT\nB\nP\nB\nB\nP\n" * 15)
    notes = baccarat("backtest", "s.csv", "--strategy", "flat", "--json").json["notes"]
    assert "Shoe 1 has 150 rounds, more than a shoe holds" in notes[0]

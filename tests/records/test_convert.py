import csv
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests import oracle
from tests.records.samples import OWN, Read, write

card = st.tuples(st.integers(1, 13), st.integers(0, 3))
names = st.sampled_from(
    [
        "=1+1",
        "@x",
        "-2",
        "+A",
        "#3",
        "//a",
        "'q",
        'a"b',
        "a,b",
        "\x1b[2J",
        "shoe",
        "NA",
        "1.0",
        "01",
    ]
) | st.text(st.characters(exclude_categories=["Cs"]), max_size=8)


@st.composite
def rounds(draw):
    """The cells player, banker, winner, burn and the two totals."""
    player, banker = oracle.play(draw(st.lists(card, min_size=6, max_size=6)))
    spell = draw(
        st.sampled_from(
            [
                lambda rank, suit: "A23456789TJQK"[rank - 1] + "shdc"[suit],
                lambda rank, suit: str(rank),
                lambda rank, suit: str(rank if rank < 10 else 0),
            ]
        )
    )
    hands = [" ".join(spell(*held) for held in hand) for hand in (player, banker)]
    winner, totals = oracle.winner(player, banker), [oracle.points(player), oracle.points(banker)]
    burn = draw(st.sampled_from(["", "", "Kh", "0", "4 5"]))
    return draw(
        st.sampled_from(
            [
                [*hands, winner, burn, "", ""],
                [*hands, "", burn, *totals],
                ["", "", "", burn, *totals],
                ["", "", winner, burn, "", ""],
                [*hands, "tie", burn, "", ""],
                [*hands, "=void", burn, "", ""],
                [hands[0] + " 2 2", hands[1], winner, burn, "", ""],
                [hands[0], "=Z 3", winner, burn, "", ""],
                [*hands[::-1], "", burn, "", ""],
                ["", "", "", burn, "", ""],
            ]
        )
    )


shoe = st.tuples(names, st.integers(1, 150), st.lists(rounds(), min_size=1, max_size=5))
files = st.lists(st.lists(shoe, min_size=1, max_size=3), min_size=1, max_size=3)


def save(name, shoes):
    with Path(name).open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            ["shoe", "round", "player", "banker", "winner", "burn", "player_total", "banker_total"]
        )
        writer.writerow(["first", 1, "9 K", "K 8", "player"])
        for title, first, cells in shoes:
            writer.writerows([title, first + at, *row] for at, row in enumerate(cells))
    return name


def all_that_is_used(found):
    checked = found.checked
    arrays = checked.cards, checked.result, checked.winners, checked.shown_before
    return {
        "names": found.names,
        "counts": checked.rounds_with_cards,
        "places": found.frame.select("shoe", "number", "burn").rows(),
        "arrays": [array.tolist() for array in arrays],
        "errors": checked.errors.rows(),
    }


@pytest.mark.parametrize("ending", ["csv", "parquet"])
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=10)
@given(files=files)
def test_converting_loses_nothing(baccarat, ending, files):
    inputs = [save(f"in{at}.csv", shoes) for at, shoes in enumerate(files)]
    order = {"order": "oldest-first"}
    before = Read(*inputs, **order)
    result = baccarat("convert", *inputs, "-o", f"out.{ending}", "--order", "oldest-first")
    assert result.code == (1 if len(before.checked.errors) else 0)
    assert all_that_is_used(Read(f"out.{ending}", **order)) == all_that_is_used(before)
    if ending == "csv":
        text = Path("out.csv").read_text(encoding="utf-8")
        cells = [cell for row in csv.reader(text.split("\n")) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
        assert "\x1b" not in text


@pytest.mark.parametrize(
    "text",
    [
        "BPXT\nPPB",
        "shoe,winner\n1,B\n1,P,B\n1,T\n",
        "p1,p2,p3,b1,b2,b3\n9,,K,K,8,\n9,K,,K,8,\n9,K,,8,,\n",
        "p1,p2,p3,b1,b2,b3\n" + "9,10,,10,8,\n" * 4,
        "table,shoe,hand,player,banker\nA,1,5001,9,8\nB,1,77,2,3\nA,1,5002,0,0\n",
    ],
)
def test_other_layouts_survive_conversion(baccarat, text):
    baccarat("convert", write(text), "-o", "out.csv")
    assert all_that_is_used(Read("out.csv")) == all_that_is_used(Read("shoes.txt"))


def test_the_own_format(baccarat):
    assert baccarat("convert", write(OWN.upper()), "-o", "out.csv").code == 0
    lines = Path("out.csv").read_text().splitlines()
    assert lines[:2] == ["shoe,round,player,banker,winner,burn", "1,1,9 K,K 8,player,"]


@pytest.mark.parametrize(
    ("source", "target"), [("in.csv", "in.csv"), (".", "in.csv"), ("in.csv", "out.txt")]
)
def test_a_refused_conversion_touches_nothing(baccarat, source, target):
    write(OWN, "in.csv")
    assert baccarat("convert", source, "-o", target).code == 2
    assert {path.name: path.read_text() for path in Path().iterdir()} == {"in.csv": OWN}

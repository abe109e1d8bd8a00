"""A shoe a line, and streams of cards."""

from pathlib import Path

import pytest

from advisor.errors import DataError, UsageError
from tests.records.samples import HANDS, TWO_SHOES, Read, read, rows, workbook

CODES = "0=player,1=banker,2=tie"


@pytest.mark.parametrize(
    "text",
    [
        "PPB\nTBP",
        "ppb\n\ntbp\n",
        "P,P,B\nT,B,P,,\n",
        "P P B\nT B P",
        "P-P-B\nT-B-P",
        "1,P,P,B\n2,T,B,P",
        '"1","P","P","B"\n"2","T","B","P"',
        "1,P,P,B\n#DIV/0!,T,B,P",
        "#1 PPB\n#2 TBP",
        "1. PPB\n2. TBP",
        "P2 B\nT B P",
        "P2 B1\nT1 B1 P1",
        "P2B\nTBP",
        "2P1B\n1T1B1P",
        "Px2 B\nT B P",
        "Shoe 1: PPB\nShoe 2: TBP",
        "Shoe 1 PPB\nShoe 2 TBP",
        "Shoe 1\nPPB\nShoe 2\nTBP",
        "Shoe 1\nPP\nB\nShoe 2\nTB\nP",
        "Monday PPB\nTuesday TBP",
        "2024-05-01 20:15,P,P,B\n2024-05-01 21:30,T,B,P",
        "My results\n# from the hotel\nPPB # short\nTBP",
        "player, player, banker win\ntie, Banker, PLAYER",
        "闲闲庄\n和莊閒",
        "shoe,results\n1,PPB\n2,TBP",
        "shoe,date,results,predictions\n1,2024-05-01,P P B,BBB\n2,2024-05-02,T B P,BBB",
        'id;sequence\n1;"P,P,B"\n2;"T,B,P"',
        "shoe,results\n1,P,P,B\n2,T,B,P",
        "shoe,1,2,3\n1,P,P,B\n2,T,B,P",
        "Shoe,Hand 1,Hand 2,Hand 3\n1,P,P,B\n2,T,B,P",
        "shoe,r1,r2,r3,r4\n1,P,P,B,\n2,T,B,P,",
        "Hand,Shoe 1,Shoe 2\n1,P,T\n2,P,B\n3,B,P",
        "shoe,result\n1,P2\n1,B1\n2,T1\n2,B\n2,P1",
    ],
)
def test_a_shoe_a_line(text):
    found = read(text)
    assert (found.winners, found.faults) == (TWO_SHOES, [])


@pytest.mark.parametrize(
    "text",
    [
        "0,0,1\n2,1,0",
        "001\n210",
        "0\n0\n1\n\n2\n1\n0",
        'shoe,results\n1,"0,0,1"\n2,"2,1,0"',
    ],
)
def test_codes_are_asked_for_and_then_used(text):
    with pytest.raises(UsageError, match="--codes"):
        read(text)
    assert read(text, codes=CODES).winners == TWO_SHOES


@pytest.mark.parametrize(
    "text",
    [
        "1,P,P,B\n2,T,B,P",
        "Shoe,1,2,3\n1,P,P,B\n2,T,B,P",
        "Shoe 1,Shoe 2\nP,T\nP,B\nB,P",
        "PPB\nTBP",
    ],
)
def test_a_shoe_a_line_in_a_workbook(text):
    assert Read(workbook(Sheet=text)).winners == TWO_SHOES


@pytest.mark.parametrize(
    "text",
    ["7,0,0,1,1,0,2,1\n8,2,1,0,0,1,1,0", "[[0, 0, 1, 1, 0, 2, 1], [2, 1, 0, 0, 1, 1, 0]]"],
)
def test_codes_beside_numbers_and_in_lists(text):
    assert read(text, codes=CODES).winners == "PPBBPTB TBPPBBP"


def test_runs_are_not_taken_for_headings():
    assert read("B3 P2 T\nP1 B2 P3").winners == "BBBPPT PBBPPP"
    assert read("P1 B1 P2 B2\nB1 P2 B2 P1").winners == "PBPPBB BPPBBP"
    assert read("B3\nP2\nT\nB").winners == "BBBPPTB"


def test_numbers_that_cannot_be_runs_are_totals():
    found = read("B9 B7 P8 P6 T5 B6")
    assert found.winners == "BBPPTB"
    assert "winning total" in found.notes


@pytest.mark.parametrize(
    ("text", "winners"),
    [
        ("BPPXBT\nPPB", "BPP?BT PPB"),
        ("B,P,,B,T\nP,P,B", "BP?BT PPB"),
        ("bnaker,player,banker,tie\nplayer,tie", "?PBT PT"),
        ("BPPB\noops\nPPB", "BPPB ? PPB"),
        ("B P 7 B P", "BP?BP"),
    ],
)
def test_a_slip_is_one_faulty_round(text, winners):
    found = read(text)
    assert (found.winners, [kind for kind, _ in found.faults]) == (winners, ["no_result"])


def test_names_order_and_shoes_over_several_lines():
    assert read("7,P,P,B\n9,T,B,P").names == ["7", "9"]
    newest = read("9,P,B,T\n7,B,P,P", order="newest-first")
    assert (newest.winners, newest.names) == (TWO_SHOES, ["7", "9"])
    assert read("PP\nB\n\nTB\nP", shoe_per="block").winners == TWO_SHOES
    assert read("PP\nB\n\nTB\nP", shoe_per="file").winners == "PPBTBP"


def test_even_lines_between_blanks_are_one_wrapped_shoe():
    assert read("BPPB\nBBPT\nPP\n\nTBPP\nBPBP\nB").winners == "BPPBBBPTPP TBPPBPBPB"


def test_a_very_long_line_is_read():
    assert read("B,P," * 3000).winners == "BP" * 3000


STREAM = rows("{dealt}").split()


@pytest.mark.parametrize("per_line", [1, 3, 5, 6, 7, 100])
@pytest.mark.parametrize("separator", [" ", ","])
def test_a_stream_asks_for_its_burn_however_it_is_wrapped(per_line, separator):
    cards = ["2", "K", "K", *STREAM]
    lines = [cards[at : at + per_line] for at in range(0, len(cards), per_line)]
    text = "\n".join(map(separator.join, lines))
    with pytest.raises(UsageError, match="--burn shown"):
        read(text)
    found = read(text, burn="shown")
    assert (found.hands, found.frame["burn"].to_list()) == (HANDS, ["2"] + [None] * 5)
    assert read(text, burn="3").hands == HANDS


def test_streams_by_block_and_in_other_containers():
    first, second = " ".join(STREAM[:14]), " ".join(STREAM[14:])
    for content in (
        f"Cards as dealt\n{first}\n\n{second} 5 5\n",
        f"shoe,cards\n1,{first}\n2,{second}\n",
        {"shoes": [{"id": 1, "cards": STREAM[:14]}, {"id": 2, "cards": STREAM[14:]}]},
        [STREAM[:14], STREAM[14:]],
        f"Shoe 1: {first}\nShoe 2: {second}",
    ):
        found = read(content, burn="none")
        assert (found.winners, found.hands) == (TWO_SHOES, HANDS), content


def test_numbers_of_lines_are_not_cards():
    assert read(rows("{count} {dealt}"), burn="none").hands == HANDS


def test_a_round_a_line_needs_no_option():
    found = read(rows("{dealt}", between=""))
    assert (found.winners, found.hands) == (TWO_SHOES, HANDS)


@pytest.mark.parametrize("text", ["9 K K 8 2 2 3\n2 Z K 7 A Q 3", "9 Z\n9 K K 8 2 2 3 2 K"])
def test_a_bad_card_stops_a_stream(text):
    with pytest.raises(DataError, match=r"line \d: 'Z' is not a card"):
        read(text, burn="none")


def test_a_bead_plate_is_asked_about_and_then_read_down_its_columns(baccarat):
    plates = "Shoe 1\nB,B,T\nP,B,P\nB,P\nP,P\nB,B\nP,T\n\nShoe 2\n" + "B,P,P\n" * 6
    Path("bead.csv").write_text(plates)
    assert "--order down-columns" in baccarat("check", "bead.csv").err
    baccarat("convert", "bead.csv", "--order", "down-columns", "-o", "out.csv")
    rounds = [line.split(",") for line in Path("out.csv").read_text().splitlines()[1:]]
    shoes = ["".join(dealt[4][0] for dealt in rounds if dealt[0] == shoe) for shoe in "12"]
    assert shoes == ["bpbpbpbbppbttp", "b" * 6 + "p" * 12]
    assert baccarat("check", "bead.csv", "--order", "oldest-first", "--json").json["rounds"] == 32


@pytest.mark.parametrize(
    "title",
    [
        "Friday at the Star",
        "Results at table 3",
        "My shoe results from the casino on Friday night with all the winners",
        "Friday, at the Star",
        "Date and time unknown",
    ],
)
@pytest.mark.parametrize("label", ["Shoe {}: ", "Shoe {} ", "{}. ", ""])
@pytest.mark.parametrize("between", [" ", "", ","])
def test_a_title_of_several_words_heads_no_columns(title, label, between):
    shoes = ["BBPTBPPPBBBBPBPTPPB", "PPBPBBTBPPPBBPBP"]
    lines = [label.format(at) + between.join(shoe) for at, shoe in enumerate(shoes, 1)]
    found = read("\n".join([title, *lines]))
    assert (found.winners.split(), found.faults) == (shoes, [])


@pytest.mark.parametrize(
    ("heading", "label"),
    [
        *((heading, "Shoe {}: ") for heading in ("Saturday", "After dinner", "3 May")),
        *((heading, "") for heading in ("Saturday at the Star", "Day 2", "2024-05-03")),
    ],
)
def test_a_heading_between_shoes_is_left_out(heading, label):
    shoes = ["BBPTBP", "PPBPBB", "TBPPB"]
    lines = [label.format(at) + shoe for at, shoe in enumerate(shoes, 1)]
    found = read("\n".join([*lines[:2], heading, lines[2]]))
    assert (found.winners.split(), found.faults) == (shoes, [])
    assert "1 title line (line 3)" in found.notes


def test_a_named_shoe_that_cannot_be_read_is_no_heading():
    assert read("Shoe 1: BBPTBP\nSecond: smudged\nShoe 3: PPBPB").winners == "BBPTBP ? PPBPB"


def test_a_numbered_shoe_without_rounds_is_said_to_be_left_out():
    found = read("Shoe 1: BBPTBP\nShoe 2: smudged\nShoe 3: PPBPB")
    assert found.winners == "BBPTBP PPBPB"
    assert "1 empty shoe (line 2)" in found.notes
    assert "empty" not in read("Shoe 1: Monday\nBBPTBP\nShoe 2: Tuesday\nPPBPB").notes

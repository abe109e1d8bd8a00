"""A row a round."""

import pytest

from advisor.errors import DataError, UsageError
from tests.records.samples import HANDS, OWN, ROUNDS, TWO_SHOES, read, rows

SIX = "{p[0]},{p[1]},{p[2]},{b[0]},{b[1]},{b[2]}"

WITH_CARDS = {
    "own": OWN,
    "six columns": rows("{shoe}," + SIX, "Shoe,P1,P2,P3,B1,B2,B3"),
    "six columns and no id": rows(SIX, "P1,P2,P3,B1,B2,B3", between=""),
    "six in any order": rows(
        "{b[2]},{p[0]},{b[0]},{shoe},{p[2]},{b[1]},{p[1]}",
        "banker_3rd,Player Card 1,bcard1,shoe_no,player third card,Banker2,pcard2",
        none="NA",
    ),
    "zero for no card": rows("{shoe}," + SIX, "shoe,p1,p2,p3,b1,b2,b3", none="0"),
    "minus one for no card": rows("{shoe}," + SIX, "shoe,p1,p2,p3,b1,b2,b3", none="-1"),
    "dash for no card": rows("{shoe}," + SIX, "shoe,p1,p2,p3,b1,b2,b3", none="-"),
    "two header rows": rows("{shoe}," + SIX, "Shoe,Player,,,Banker,,\n,1,2,3,1,2,3", none="x"),
    "two header rows of words": rows(
        "{shoe},{player},{pt},{banker},{bt}", ",Player,,Banker,\nShoe,Cards,Total,Cards,Total"
    ),
    "numbered cards": rows("{shoe},{dealt}", "shoe,card1,card2,card3,card4,card5,card6", sep=","),
    "one list as dealt": rows("{shoe},{dealt},{w}", "shoe,cards,result"),
    "quoted lists": rows('{shoe},"[{banker}]","[{player}]"', "shoe,Banco,Punto", sep=", "),
    "dashes": rows("{round};{player};{banker}", "Coup;Player hand;Banker hand", sep="-"),
    "run together": rows("{round}|{player}|{banker}", "hand|player_cards|banker_cards", sep=""),
    "unnamed hands": rows("{shoe},{banker},{player}", "shoe,left,right"),
    "no header": rows("{shoe},{round},{player},{banker},{winner}"),
    "no header, Banker first": rows("{round}\t{banker}\t{player}"),
    "no header, six columns": rows("{shoe},{round}," + SIX + ",{pt},{bt},{w}"),
    "no header, only cards": rows(SIX, between=""),
    "markdown": rows(
        "| {shoe} | {player} | {banker} |", "| Shoe | Player | Banker |\n|:--|---|---|"
    ),
    "a sign between the hands": rows("{player} - {banker}", between=""),
    "slashes": rows("{player} / {banker} / {w}", between=""),
    "chinese": rows("{shoe},{player},{banker}", "靴号,闲家牌,庄家牌"),
    "aligned": rows(
        "{shoe}   {p[0]} {p[1]} {p[2]}   {b[0]} {b[1]} {b[2]}", "shoe p1 p2 p3 b1 b2 b3", none="-"
    ),
}


@pytest.mark.parametrize("name", WITH_CARDS)
def test_cards_are_read(name):
    found = read(WITH_CARDS[name])
    assert (found.winners, found.hands, found.faults) == (TWO_SHOES, HANDS, [])


WINNERS_ONLY = {
    "id": rows("{shoe},{winner}", "shoe_id,outcome"),
    "id on the first row only": "shoe,result\n1,P\n,P\n,B\n2,T\n,B\n,P\n",
    "ids left out": "shoe,round,result\nNaN,1,P\n1,2,P\n1.0,3,B\n,1,T\n２,2,B\n2,3,P\n",
    "ids with a sign": rows("#{shoe},{w}", "shoe,result"),
    "table": rows("B{shoe},{w}", "table,result"),
    "table and session": rows("A,{shoe},{w}", "table,session,result"),
    "a game is a shoe": rows("{shoe},{w}", "game,winner"),
    "counter": rows("{round},{w}", "#,Winner"),
    "counter from zero": "round,winner\n0,P\n1,P\n2,B\n0,T\n1,B\n2,P\n",
    "running counter": rows("{shoe},{count},{w}", "shoe,hand,winner"),
    "blank line": rows("{winner}", "result", between=""),
    "blank cells": rows("{winner},no", "result,tipped", between=","),
    "marker": rows("{w}", "winner", between="NEW SHOE"),
    "marker of dashes": rows("{w},1", "winner,stake", between="-----"),
    "marker in a comment": rows("{w}", "winner", between="# shoe 2"),
    "header again": rows("{w},5", "winner,stake", between="winner,stake"),
    "interleaved": "table,winner\nA,P\nB,T\nA,P\nB,B\nB,P\nA,B\n",
    "interleaved, counted together": "table,hand,winner\nA,1,P\nB,2,T\nA,3,P\nB,4,B\nB,5,P\nA,6,B",
    "out of order": "shoe,round,winner\n1,2,P\n1,1,P\n1,3,B\n2,1,T\n2,3,P\n2,2,B\n",
    "unknown heading": rows("{shoe},{winner}", "shoe,Sieger"),
    "bet beside the winner": rows("{shoe},banker,{winner}", "shoe,bet,winner"),
    "flags beside the winner": rows("{shoe},T,{winner}", "shoe,seen,who"),
    "history beside the winner": rows("{shoe},BPPB,{winner}", "shoe,history,who"),
    "ticks": "Shoe,Player,Banker,Tie\n1,x,,\n1,x,,\n1,,x,\n2,,,x\n2,,x,\n2,x,,\n",
    "ones and zeros": "shoe,P,B,T\n1,1,0,0\n1,1,0,0\n1,0,1,0\n2,0,0,1\n2,0,1,0\n2,1,0,0\n",
    "letters as ticks": "No,P,B,T\n1,P,,\n2,P,,\n3,,B,\n1,,,T\n2,,B,\n3,P,,\n",
    "totals": rows("{shoe},{bt},{pt}.0", "shoe,banker_score,player_score"),
    "totals under the sides": rows("{shoe},{pt},{bt}", "shoe,Player,Banker"),
    "codes that the totals settle": rows("{shoe},{pt},{bt},{code}", "shoe,player,banker,winner"),
    "no header": rows("{shoe},{round},{w}"),
    "no header, an id": rows("s{shoe},{winner}"),
    "no header, a counter": rows("{round} {w}"),
    "no header, one column": rows("{winner}", between=""),
    "no header, markers": "Shoe 1\n" + rows("{w}", between="Shoe 2"),
    "no header, two words": rows("{winner} win", between=""),
    "no header, times": rows("2024-05-01 20:1{count}:00,{winner}", between=""),
    "a log": rows("[20:1{count}] Hand {round}: {winner} wins", between="New shoe"),
    "summary row": rows("{shoe},{w}", "shoe,winner") + "Total,6\n",
}


@pytest.mark.parametrize("name", WINNERS_ONLY)
def test_winners_and_boundaries_are_read(name):
    found = read(WINNERS_ONLY[name])
    assert (found.winners, found.faults) == (TWO_SHOES, [])
    assert found.frame["number"].to_list() == [1, 2, 3, 1, 2, 3]


def test_totals_are_kept():
    frame = read(WINNERS_ONLY["totals"]).frame
    assert frame.select("player_total", "banker_total").rows() == [r[4:6] for r in ROUNDS]


def test_point_values_write_tens_as_zero_and_none_as_zero():
    found = read("p1,p2,p3,b1,b2,b3\n9,0,0,0,8,0\n2,3,0,2,2,0\n0,0,0,0,0,0\n")
    assert found.hands == ["9 0/0 8", "2 3 0/2 2", "0 0 0/0 0 0"]
    assert "or a ten where the rules call for a card" in found.notes


def test_tens_without_any_face_card_are_point_values():
    found = read("p1,p2,p3,b1,b2,b3\n" + "9,10,,10,8,\n" * 4)
    assert found.hands == ["9 0/0 8"] * 4


def test_a_marker_ends_the_shoe_at_its_own_table():
    found = read("table,result\nA,P\nB,T\nA,shuffle\nB,B\nA,B\nB,P\n")
    assert found.winners == "P TBP B"


def test_an_id_used_again_for_a_whole_shoe_is_another_shoe():
    found = read("shoe,winner\n" + "1,B\n" * 30 + "2,P\n" * 30 + "1,T\n" * 30)
    assert found.winners == f"{'B' * 30} {'P' * 30} {'T' * 30}"
    assert found.names == ["1", "2", "1 (2)"]


def test_long_ids_that_differ_only_at_the_end_stay_apart():
    assert read(rows("x" * 150 + "{shoe},{w}", "shoe,winner")).winners == TWO_SHOES


def test_a_mistyped_id_is_pointed_out():
    assert "Line 3 makes a shoe of one round" in read("shoe,winner\n1,B\nl,P\n1,B\n").notes


def test_long_ids_and_times_that_never_repeat():
    lines = [f"shoe-number-{at:05},2024-05-01 {at // 60:02}:{at % 60:02},B\n" for at in range(150)]
    assert read("shoe,time,winner\n" + "".join(lines)).winners == " ".join("B" * 150)
    with pytest.raises(UsageError, match="times run backwards"):
        read("ticket,time,winner\n" + "".join(reversed(lines)))


def test_unnamed_tables_taking_turns_are_not_guessed_to_be_tiny_shoes():
    text = "".join(f"{table},{n},{'BP'[table % 2]}\n" for n in range(1, 41) for table in (1, 2, 3))
    assert "120 rounds, more than a shoe holds" in read(text).notes
    assert read(text, column=["table=1"]).winners == f"{'P' * 40} {'B' * 40} {'P' * 40}"


def test_stray_blank_rows_do_not_make_shoes():
    assert read(OWN.replace("\n1,2", "\n\n1,2")).winners == TWO_SHOES
    assert read("winner\n\nB\n\nP\n\nB\n\nT\n").winners == "BPBT"
    found = read("winner\n" + "B\n" * 200 + "\n" + "P\n" * 200)
    assert len(found.names) == 1
    assert "1 blank row (line 202)" in found.notes


def test_one_mistyped_number_is_no_restart():
    numbers = [10, 11, 12, 1, 14, 15]
    assert read("round,winner\n" + "".join(f"{n},B\n" for n in numbers)).winners == "BBBBBB"


def test_a_shoe_joined_late_keeps_its_place():
    found = read("shoe,round,winner\n1,40,B\n1,41,P\n2,7,B\n2,9,B\n")
    assert found.frame["number"].to_list() == [40, 41, 7, 9]


@pytest.mark.parametrize(
    ("text", "burn_cards"),
    [
        ("shoe,burn,winner\n1,Kh,B\n1,,P\n2,4c,B\n", ["Kh", None, "4c"]),
        ("shoe,burn,winner\n1,Kh,B\n1,Kh,P\n2,4c,B\n", ["Kh", None, "4c"]),
        ("shoe,burn,winner\n1,Kh,\n1,,B\n1,,P\n2,4c,\n2,,B\n", ["Kh", None, "4c"]),
    ],
)
def test_a_burn_is_seen_once_before_its_shoe(text, burn_cards):
    found = read(text)
    assert (found.winners, found.frame["burn"].to_list(), found.faults) == ("BP B", burn_cards, [])


@pytest.mark.parametrize(
    ("text", "asks", "options", "winners"),
    [
        (rows("{code}", "result"), "--codes", {"codes": "0=P,1=B,2=T"}, "PPBTBP"),
        (rows("{code}"), "--codes", {"codes": "0=B,1=P,2=T"}, "BBPTPB"),
        ("shoe,who,what\n1,B,P\n1,P,P\n", "--column winner", {"column": ["winner=what"]}, "PP"),
        ("winner,result\nB,P\nP,P\n", "--column winner", {"column": ["winner=1"]}, "BP"),
        ("shoe,bet\n1,B\n1,P\n", "--column winner=bet", {"column": ["winner=bet"]}, "BP"),
        ("round,winner\n3,B\n2,P\n1,P\n", "--order", {"order": "newest-first"}, "PPB"),
        ("time,winner\n10:03,B\n10:02,P\n10:01,P\n", "--order", {"order": "oldest-first"}, "BPP"),
        ("shoe,winner\n3,B\n2,P\n2,T\n1,P\n", "--order", {"order": "newest-first"}, "P TP B"),
        ("shoe,x,y\n1,9 K,K 8\n1,4 4,5 2\n", "--first-hand", {"first_hand": "banker"}, "BB"),
        ("winner\n庄\n闲\n".encode("gbk"), "--encoding", {"encoding": "gbk"}, "BP"),
    ],
)
def test_what_is_ambiguous_names_the_option_that_settles_it(text, asks, options, winners):
    with pytest.raises(UsageError, match=asks):
        read(text)
    assert read(text, **options).winners == winners


def test_the_users_columns_and_boundaries_win():
    text = rows("{shoe},{banker},{player},{w}", "a,first,second,d")
    found = read(text, column=["shoe=a", "player=second", "banker=2"])
    assert (found.winners, found.hands) == (TWO_SHOES, HANDS)
    assert read(OWN, shoe_per="file").winners == "PPBTBP"
    with pytest.raises(UsageError, match="Did you mean 'winner'"):
        read(OWN, column=["winner=winer"])


@pytest.mark.parametrize(
    ("text", "winners", "faults"),
    [
        ("shoe,winner\n1,B\n1,P,B\n1,T\n", "B?T", [("no_result", 3)]),
        ("shoe,winner\n1,B\n1,P,a fine hand, really\n1,T,,,,\n", "BPT", []),
        (OWN + "2,4,9 K,K", "PPB TBP?", [("drawing_rule", 8), ("no_result", 8)]),
        (OWN + "2,4,9 K,K 8,pla", "PPB TBPP", [("no_result", 8)]),
        (OWN + "2", "PPB TBP?", [("no_result", 8)]),
        (OWN + "2,4,---,---,---", "PPB TBP?", [("no_result", 8)]),
        (OWN.split()[0] + "\n1,1,9 K,Z Z,player", "P", [("bad_card", 2)]),
        (OWN.split()[0] + "\n1,1,Y Y,Z Z,player", "P", [("bad_card", 2)]),
        (OWN.split()[0] + "\n1,1,9 K,,player", "P", [("drawing_rule", 2)]),
        (OWN.split()[0] + "\n1,1,9 K,K 8,nobody", "P", [("no_result", 2)]),
        (OWN.split()[0] + "\n1,1,,,", "?", [("no_result", 2)]),
        ("9 K,K Z,\n2 3 K,2 2,P\n7 Q,A 3 5,B", "?PB", [("bad_card", 1)]),
        ("winner\nB\nbnaker\nP\n", "B?P", [("no_result", 3)]),
        ("B\nbnaker\nP\n", "B?P", [("no_result", 2)]),
        ("player,banker\n9,8\n12,3\n" + "4,5\n" * 10, "P?" + "B" * 10, [("no_result", 3)]),
    ],
)
def test_a_broken_row_is_a_fault_and_not_dropped(text, winners, faults):
    found = read(text)
    assert (found.winners, found.faults) == (winners, faults)


def test_a_stray_quote_cannot_swallow_rows():
    with pytest.raises(DataError, match="quote opens on line 2"):
        read('winner,note\nB,"oops\nP,\nT,"fine"\n')


def test_lines_are_counted_through_titles_comments_and_quoted_breaks():
    found = read('My shoes\n\nwinner,note\nB,"two\nlines"\n# rest\nP,5" heels\nQ,\n')
    assert (found.winners, found.faults) == ("BP?", [("no_result", 8)])
    assert "1 title line (line 1)" in found.notes
    assert "1 comment (line 6)" in found.notes


def test_the_shoe_that_is_too_long_is_named():
    text = "table,winner\n" + "a,B\n" * 60 + "b,P\n" * 114 + "c,B\n" * 70
    assert "Shoe b has 114 rounds, more than a shoe holds. " in read(text).notes
    assert "(the first of 2 such shoes)" in read(text + "d,P\n" * 120).notes


@pytest.mark.parametrize("empty", ["", "-", "—", "n/a", "None", "NULL", "0", "no"])
@pytest.mark.parametrize("tick", ["x", "✓", "1"])
def test_any_spelling_of_an_empty_cell_is_no_tick(empty, tick):
    rows = [[tick if side == winner else empty for side in "PBT"] for winner in "BPPTB"]
    assert read("Player,Banker,Tie\n" + "\n".join(map(",".join, rows))).winners == "BPPTB"

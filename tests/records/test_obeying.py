"""What the user names is used, whatever the readers would have guessed."""

import csv
import io
import random
import sqlite3
import unicodedata
from contextlib import closing
from decimal import Decimal

import polars as pl
import pytest
import xlsxwriter

from tests.records.samples import Read, read, write
from tests.records.test_offers import Night

# Names that mean nothing, and names that would lead a guess astray.
HEADINGS = ["a", "zq", "kolom_7", "ผล", "Größe", "two words", "tip", "prediction", "result", "bet"]
HEADINGS += ["stake", "Player", "Banker", "p1", "shoe", "round", "time", "big_road", "summary"]
HEADINGS += ["last_bet", "burn", "decks", "pair", "payout", "name", "id", "BPT", "new shoe"]
WORDS = ["rouge", "bleu", "x", "o", "z9", "เจ้ามือ", "เสมอ", "红", "nhà cái", "no one", "win", "lose"]
WORDS += ["banker", "player", "tie", "p", "b", "7", "8", "9"]
ROLES = ("shoe", "round", "player", "banker", "winner", "bettor", "bet", "stake", "payout")


def true_rows(seed):
    night, chance = Night(seed), random.Random(seed)
    rounds = zip(night.cards(0), night.cards(1), night.winners[:12], strict=False)
    return [
        (at // 6 + 1, at % 6 + 1, *played, bettor, chance.choice("BPT"), stake, -stake)
        for at, played in enumerate(rounds)
        for bettor in ("Ann", "Bo")[: chance.randint(1, 2)]
        for stake in [chance.randint(1, 40) * 5]
    ]


def as_csv(rows, names):
    text = io.StringIO()
    csv.writer(text).writerows([names.values(), *([row[role] for role in names] for row in rows)])
    return text.getvalue(), names


def as_flat_json(rows, names):
    return {"log": [{names[role]: row[role] for role in names} for row in rows]}, names


def as_nested_json(rows, names):
    """Shoes hold rounds, which hold a list of cards for each hand and a list of bets."""
    shoes = {}
    for row in rows:
        played = shoes.setdefault(row["shoe"], {}).setdefault(row["round"], {"q": {"w": []}})
        played |= {names[role]: row[role] for role in ("round", "winner") if role in names}
        for side in {"player", "banker"} & names.keys():
            played[names[side]] = [{"k": card, "n": 1} for card in row[side].split()]
        played["q"]["w"].append({names[role]: row[role] for role in ROLES[5:]})
    content = [{names["shoe"]: key, "r": list(rounds.values())} for key, rounds in shoes.items()]
    paths = {side: f"{names[side]}.k" for side in {"player", "banker"} & names.keys()}
    return content, names | paths | {"bet": f"q.w.{names['bet']}"}


@pytest.mark.parametrize("layout", [as_csv, as_flat_json, as_nested_json])
@pytest.mark.parametrize("seed", range(8))
def test_a_renamed_file_gives_the_same_rounds_and_stakes(layout, seed):
    chance = random.Random(seed)
    roles = [role for role in ROLES if seed % 2 or role not in ("player", "banker")]
    rows = [dict(zip(ROLES, row, strict=True)) for row in true_rows(seed)]
    plain = read(as_csv(rows, {role: role for role in roles})[0]).shoes
    assert len(plain.stakes) == len(rows)

    chance.shuffle(roles)
    words = dict(zip("BPT", chance.sample(WORDS, 3), strict=True))
    renamed = [row | {role: words[row[role]] for role in ("winner", "bet")} for row in rows]
    names = dict(zip(roles, chance.sample(HEADINGS, len(roles)), strict=True))
    content, column = layout(renamed, names)
    found = read(content, column=column, codes={word: side for side, word in words.items()})
    assert found.faults == []
    assert found.shoes.rounds.equals(plain.rounds)
    assert found.shoes.stakes.equals(plain.stakes)
    payouts = [shoes.checked.recording.stakes["payout"] for shoes in (found.shoes, plain)]
    assert payouts[0].equals(payouts[1])


ODD = [{"win": True, "roadFormat": won, "roadRandom": "P", "seen": ["B", "B"]} for won in "BPPT"]


@pytest.mark.parametrize(
    ("content", "name"),
    [
        ({"stats": {"banker": 1}, "totalRound": ODD}, "roadFormat"),
        ({"summary": {"list": ODD}, "rounds": [{"winner": "B"}] * 9}, "summary.list[].roadFormat"),
        ({"winner": "B", "big_road": list("BPPT")}, "big_road"),
        ({"tips": {str(at): item for at, item in enumerate(ODD)}}, "roadFormat"),
        ([{"x": {"y": won}, "y": "B"} for won in "BPPT"], "x.y"),
        ("player,won\n9 K,B\n4 4,P\n5 2,P\n8 8,T\n", "won"),
        ("player,banker,won\n44 2,31 9,B\n50 1,17 3,P\n22 5,41 7,P\n9 33,2 28,T\n", "won"),
    ],
)
def test_named_winners_are_used_whatever_is_beside_them(content, name):
    found = read(content, column={"winner": name})
    assert (found.winners, found.faults, found.checked.notes) == ("BPPT", [], [])


def test_named_totals_are_used_even_against_the_cards():
    text = "player,banker,a,b\n" + "9 K,K 8,9,7\n4 4,5 2,8,6\n" * 5
    found = read(text, column={"player_total": "a", "banker_total": "b"})
    assert {kind for kind, _ in found.faults} == {"total_mismatch"}


def test_names_that_differ_only_in_unicode_form_are_one():
    joined, apart = (unicodedata.normalize(form, "José") for form in ("NFC", "NFD"))
    text = f"shoe,name,bet,stake,{apart}\n{joined},{joined},B,5,B\n{apart},{apart},B,5,P\n"
    found = read(text + f"{apart},Ｊｏｓé,P,5,P\n", column={"winner": joined})
    assert (found.winners, set(found.shoes.stakes["bettor"])) == ("BPP", {joined})


def typed_files():
    rows = [("B", 4.875, "P"), ("P", 25.125, "P")]
    frame = pl.DataFrame(rows, schema=["bet", "stake", "winner"], orient="row")
    frame.write_parquet("floats.parquet")
    frame.write_json("numbers.json")
    frame.with_columns(stake=pl.Series([Decimal("4.875"), Decimal("25.125")])).write_parquet("d.pq")
    with closing(sqlite3.connect("log.db")) as database, database:
        database.execute("CREATE TABLE t (bet, stake, winner)")
        database.executemany("INSERT INTO t VALUES (?, ?, ?)", rows)
    with xlsxwriter.Workbook("book.xlsx") as book:
        sheet = book.add_worksheet()
        for at, row in enumerate([frame.columns, *rows]):
            sheet.write_row(at, 0, row)
    return ["floats.parquet", "numbers.json", "d.pq", "log.db", "book.xlsx"]


@pytest.mark.parametrize("decimal", [None, "comma"])
def test_a_typed_number_is_never_ambiguous(decimal):
    for name in typed_files():
        stakes = Read(name, decimal=decimal).shoes.stakes["stake"]
        assert list(map(str, stakes)) == ["4.88", "25.13"], name
    as_text = Read(write([{"bet": "B", "stake": "25.000", "winner": "P"}]))
    assert "--decimal comma" in as_text.notes


@pytest.mark.parametrize("empty", ["-", "NULL", "n/a", "undefined", "(blank)"])
def test_any_spelling_of_an_empty_cell_is_a_blank(empty):
    text = "shoe,round,winner,name,bet,stake,decks\n1,1,B,A,B,25,6\n,,,,T,5,\n,2,P,,,,\n"
    spelt = "\n".join(",".join(c or empty for c in row.split(",")) for row in text.split())
    blank, found = read(text).shoes, read(spelt).shoes
    assert (found.rounds.equals(blank.rounds), found.stakes.equals(blank.stakes)) == (True, True)
    assert (len(found.rounds), len(found.stakes), found.table.decks) == (2, 2, 6)

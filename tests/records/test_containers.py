import gzip
import io
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import polars as pl
import pytest
import xlsxwriter

import advisor
from advisor.errors import DataError, UsageError
from advisor.records.containers import sources
from tests.records.samples import (
    HANDS,
    OWN,
    ROUNDS,
    TWO_SHOES,
    Read,
    journal,
    read,
    workbook,
    write,
)

FORMATS = Path(__file__).parents[1] / "formats"

AS_SAVED = {
    "tabs": OWN.replace(",", "\t"),
    "semicolons": "sep=;\n" + OWN.replace(",", ";"),
    "bars": OWN.replace(",", "|"),
    "byte-order mark": OWN.encode("utf-8-sig"),
    "utf-16": OWN.replace("\n", "\r\n").encode("utf-16"),
    "utf-16 without a mark": OWN.encode("utf-16-be"),
    "old line ends": OWN.replace("\n", "\r"),
    "titles": "Baccarat, table 4\nPlayer: me\n\n" + OWN,
    "stray spaces": OWN.replace(",", " , "),
    "trailing separators": OWN.replace("\n", ",,\n"),
    "comments": "# by hand\n" + OWN.replace("\n1,2", '\n// a "long" one, 1,2\n#1,9,9 K,K 8,P\n1,2'),
    "all quoted": '"' + OWN.strip().replace(",", '","').replace("\n", '"\n"') + '"',
    "upper case": OWN.upper(),
}


@pytest.mark.parametrize("name", AS_SAVED)
def test_text_as_really_saved(name):
    found = read(AS_SAVED[name])
    assert (found.winners, found.hands, found.faults) == (TWO_SHOES, HANDS, [])


def test_a_workbook_gives_every_visible_sheet_of_rounds():
    book = workbook(
        Notes="Nothing here",
        May="\n\nMy shoes\n" + OWN + "2,4,,,oops",
        June="winner\nB",
        Tally="Banker,2\nPlayer,3\nTie,1",
        Old=OWN,
        hidden=["Old"],
    )
    found = Read(book)
    assert (found.winners, found.hands[:6]) == ("PPB TBP? B", HANDS)
    assert found.names == ["1", "2", "June"]
    assert (found.problems[0].file, found.problems[0].line) == ("book.xlsx [May]", 11)
    assert "'Notes', 'Tally', 'Old'" in found.notes
    assert Read(book, sheet="Old").winners == TWO_SHOES
    with pytest.raises(UsageError, match="no sheet 'Mai'"):
        Read(book, sheet="Mai")


def test_a_far_cell_is_refused_before_the_sheet_is_loaded():
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", "winner")
        sheet.write("XFD1048576", "B")
    with pytest.raises(DataError, match="reaches cell XFD1048576"):
        Read("far.xlsx")


def test_parquet_with_lists_structs_and_numbers():
    pl.DataFrame(
        {
            "shoe": [float(each[0]) for each in ROUNDS],
            "player": [{"cards": each[2], "total": each[4]} for each in ROUNDS],
            "banker": [[*each[3], None][:3] for each in ROUNDS],
            "blob": [b"\xff"] * 6,
            "nothing": [None] * 6,
        }
    ).write_parquet("shoes.parquet")
    found = Read("shoes.parquet")
    assert (found.winners, found.hands, found.names) == (TWO_SHOES, HANDS, ["1", "2"])


def test_folders_and_patterns_give_a_shoe_a_file_in_natural_order():
    Path("logs").mkdir()
    for name, text in {
        "10.txt": "TBP",
        "9.txt": "P\nP\nB",
        ".hidden.txt": "B",
        "a.png": "",
    }.items():
        write(text, f"logs/{name}")
    for names in (["logs"], ["logs/*.txt"], ["logs/9.txt", "logs"]):
        found = Read(*names)
        assert (found.winners, found.names) == (TWO_SHOES, ["9", "10"])


def test_the_same_id_in_two_files_is_two_shoes():
    assert Read(write(OWN, "a.csv"), write(OWN, "b.csv")).names == ["1", "2", "1 (2)", "2 (2)"]


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(OWN.encode())))
    assert Read("-").hands == HANDS


def test_a_journal():
    journal("burn 4", *"9KK8", "missed", *"2232K", "new", *"4542", "7", table="ez")
    found = Read("night.jsonl")
    assert (found.winners, found.hands) == ("PP P", [HANDS[0], HANDS[1], HANDS[5]])
    assert found.frame.select("number", "burn").rows() == [(1, "4"), (3, None), (1, None)]


@pytest.mark.parametrize("name", ["shoes-1.csv", "shoes-1.parquet"])
def test_files_written_by_version_1_still_open(name):
    found = Read(str(FORMATS / name))
    assert (found.winners, found.names, found.faults) == ("PPB TBP", ["1", "=night"], [])
    assert found.hands == ["9h Ks/Kd 8c", "2 3 0/2 2", "7 Q/A 3 5", "A 4 6/J 6 5", "/", "/"]
    assert found.frame["burn"].to_list() == ["4d", None, None, "K", None, None]
    assert found.frame["player_total"].to_list() == [None] * 4 + [1, None]
    assert found.frame["number"].to_list() == [1, 2, 3, 11, 12, 13]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        ("shoe,round,player,banker,winner\n", "no rounds found"),
        ("Dear diary,\nnothing happened today.\n", "no rounds found"),
        ("table_id,result\nt1,\nt2,\n", "no rounds found"),
        ("Banker,Player,Tie\n45,40,5\n38,31,9\n", "no rounds found"),
        ("shoe,banker_wins,player_wins,ties\n1,40,35,5\n2,30,41,9\n", "no rounds found"),
        ("Player 8,Banker 5\nPlayer 2,Banker 7\n", "no rounds found"),
        ("name,age\nAnn,31\nBob,45\n", "no rounds found"),
        (bytes(range(256)) * 4, "binary"),
        (gzip.compress(OWN.encode(), mtime=0), "compressed"),
        (b"PK\x03\x04" + b"x" * 50, "damaged"),
        (b"PAR1" + b"x" * 50, "damaged"),
        (OWN.encode("utf-16")[:-1], "cut short"),
        ("winner" + ",x" * 1000 + "\nB\n", "limit of 1,000 columns"),
        ("B200P200" * 20 + "\n" + ("B200P200" * 20 + "\n") * 4000, "limit of 30,000,000 rounds"),
    ],
    ids=lambda value: ascii(value[:12]),
)
def test_what_holds_no_shoes_gets_a_message(baccarat, content, message):
    result = baccarat("check", write(content))
    assert (result.code, result.out) == (1, "")
    assert result.err.startswith("Error: shoes.txt: ")
    assert message in result.err


def test_a_file_over_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(sources, "MAX_BYTES", 100)
    with pytest.raises(DataError, match="over the limit"):
        read(OWN)


@pytest.mark.parametrize(
    "arguments",
    [
        ["missing.csv"],
        ["shoes.txt", "--codes", "0=nobody"],
        ["shoes.txt", "--burn", "maybe"],
        ["shoes.txt", "--encoding", "klingon"],
        ["shoes.txt", "--encoding", "hex"],
        ["shoes.txt", "--column", "winer=1"],
    ],
)
def test_wrong_usage_exits_2_and_names_its_cause(baccarat, arguments):
    write(OWN)
    result = baccarat("check", *arguments)
    assert result.code == 2
    assert arguments[:2][-1] in result.err


@pytest.mark.parametrize("corner", [(0, 0), (2, 1)])
def test_a_failed_formula_is_a_fault_as_it_is_in_the_same_csv(corner):
    cells = ["Result", "P", "#N/A", "B", "#REF!", "T", "#DIV/0!"]
    with xlsxwriter.Workbook("book.xlsx") as book:
        book.add_worksheet("Empty")
        sheet = book.add_worksheet("Night")
        for at, cell in enumerate(cells):
            place = corner[0] + at, corner[1]
            sheet.write_formula(*place, "=1/0", None, cell) if "#" in cell else sheet.write(
                *place, cell
            )
    found, as_csv = Read("book.xlsx"), read("\n" * corner[0] + "\n".join(cells))
    assert (found.winners, found.faults) == ("P?B?T?", as_csv.faults)


def test_a_failed_formula_in_opendocument():
    hidden = ' office:string-value="" calcext:value-type="error"'
    rows = "".join(
        '<table:table-row><table:table-cell office:value-type="string"'
        f"{hidden if '#' in cell else ''}>"
        f"<text:p>{cell}</text:p></table:table-cell></table:table-row>"
        for cell in ("Result", "P", "#REF!", "B")
    )
    with zipfile.ZipFile("book.ods", "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", "<manifest:manifest></manifest:manifest>")
        book.writestr("content.xml", f'<table:table table:name="Night">{rows}</table:table>')
    assert Read("book.ods").winners == "P?B"


def test_a_far_cell_that_is_only_formatted_does_no_harm():
    with xlsxwriter.Workbook("far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_column("A1", ["winner", "B", "P"])
        sheet.write_blank("XFD1048576", None, book.add_format({"bold": True}))
    assert Read("far.xlsx").winners == "BP"


def test_sqlite_is_read_in_the_order_stored_and_left_untouched():
    with closing(sqlite3.connect("log.db")) as database:
        database.executescript(
            """
            PRAGMA journal_mode = WAL;
            CREATE TABLE users (name); INSERT INTO users VALUES ('me');
            CREATE TABLE "a ""b" (shoe_id, winner); CREATE INDEX i ON "a ""b" (winner, shoe_id);
            INSERT INTO "a ""b" VALUES (x'ff', 'P'), (x'ff', 'B'), (2, 'T'), (2, 'B');
            CREATE VIEW later AS SELECT * FROM "a ""b" NOT INDEXED WHERE shoe_id = 2;
            """
        )
        assert Read("log.db").winners == "PB TB"  # while its writer has it open
    before = {path: path.read_bytes() for path in Path().iterdir()}
    found = Read(".")
    assert (found.winners, found.names) == ("PB TB", ["ff", "2"])
    assert "'users', 'later'" in found.notes
    assert Read("log.db", sheet="later").winners == "TB"
    with pytest.raises(UsageError, match=r"no table 'latr'\. Did you mean 'later'"):
        Read("log.db", sheet="latr")
    assert {path: path.read_bytes() for path in Path().iterdir()} == before
    with pytest.raises(DataError, match="damaged"):
        read(Path("log.db").read_bytes()[:5000])


def test_a_view_that_never_ends_is_given_up(monkeypatch):
    monkeypatch.setattr("advisor.records.containers.sqlite._MOST_STEPS_OF_A_VIEW", 0)
    with closing(sqlite3.connect("log.db")) as database:
        endless = "WITH RECURSIVE n(x) AS (SELECT 1 UNION ALL SELECT x FROM n) SELECT x FROM n"
        database.execute(f"CREATE VIEW v AS {endless}")
    with pytest.raises(DataError, match="takes too long"):
        Read("log.db", sheet="v")


def test_reading_and_checking_in_pieces_changes_nothing(monkeypatch):
    text = advisor.simulate_shoes(3, seed=1).rounds.write_csv()
    first_shoe = "".join(
        line.replace("1,", "4,", 1) for line in text.splitlines(True) if line[:2] == "1,"
    )
    text += first_shoe + "5,1,2 3,K 7,tie,Kh\n5,3,9 K,K 8,player,\n"
    whole = read(text)
    monkeypatch.setattr("advisor.records.containers.delimited._BYTES_AT_ONCE", 1000)
    monkeypatch.setattr("advisor.records.checks.faults._ROUNDS_AT_ONCE", 50)
    pieces = read(text)
    kinds = ["duplicate", "drawing_rule", "winner_mismatch", "missing_round"]
    assert ([kind for kind, _ in pieces.faults], pieces.problems) == (kinds, whole.problems)
    assert pieces.shoes.rounds.equals(whole.shoes.rounds)
    assert pieces.checked.shown_before.tolist() == whole.checked.shown_before.tolist()


@pytest.mark.parametrize("content", [OWN, "BPPTB", [{"winner": "B"}]])
def test_a_file_too_large_for_the_memory_is_refused(monkeypatch, content):
    monkeypatch.setattr("advisor.records.memory._ALWAYS_FITS", 0)
    assert read(content).faults == []
    monkeypatch.setattr("advisor.records.memory._room", lambda: 10)
    with pytest.raises(DataError, match="GB of memory"):
        read(content)
